// Conditions, included once for each precision (see geometry.h). The tests of triangles are also
// compiled for vectors of floats, with a query in each lane. So they join conditions with & and |,
// and act on them through these.

typedef bool BXW_R(mask);
typedef int BXW_R(integer);
typedef BXW_REAL BXW_R(number); // of one lane

BXW_SHARED BXW_REAL BXW_R(constant)(BXW_REAL value) {
    return value;
}

BXW_SHARED BXW_REAL BXW_R(select)(bool mask, BXW_REAL a, BXW_REAL b) {
    return mask ? a : b;
}

BXW_SHARED bool BXW_R(negation)(bool mask) {
    return !mask;
}

BXW_SHARED bool BXW_R(any)(bool mask) {
    return mask;
}

// As any, for a condition that some lane nearly always has. A vector does not ask.
BXW_SHARED bool BXW_R(likely_any)(bool mask) {
    return mask;
}
