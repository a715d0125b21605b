// Linear maps, included once for each precision (see geometry.h).

typedef struct {
    BXW_R(vec) x, y, z; // rows
} BXW_R(matrix);

BXW_SHARED BXW_R(matrix) BXW_R(matrix_make)(BXW_R(vec) x, BXW_R(vec) y, BXW_R(vec) z) {
    const BXW_R(matrix) matrix = {x, y, z};
    return matrix;
}

BXW_SHARED BXW_R(matrix) BXW_R(identity)(void) {
    const BXW_R(matrix) matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return matrix;
}

BXW_SHARED BXW_R(vec) BXW_R(apply)(BXW_R(matrix) m, BXW_R(vec) a) {
    return BXW_R(vec_make)(BXW_R(dot)(m.x, a), BXW_R(dot)(m.y, a), BXW_R(dot)(m.z, a));
}

BXW_SHARED BXW_R(matrix) BXW_R(transpose)(BXW_R(matrix) m) {
    const BXW_R(matrix)
        turned = {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
    return turned;
}

// The map that applies `b` and then `a`.
BXW_SHARED BXW_R(matrix) BXW_R(compose)(BXW_R(matrix) a, BXW_R(matrix) b) {
    const BXW_R(matrix) columns = BXW_R(transpose)(b);
    return BXW_R(matrix_make)(BXW_R(apply)(columns, a.x), BXW_R(apply)(columns, a.y),
                              BXW_R(apply)(columns, a.z));
}

BXW_SHARED BXW_R(matrix) BXW_R(matrix_absolute)(BXW_R(matrix) m) {
    return BXW_R(matrix_make)(BXW_R(absolute)(m.x), BXW_R(absolute)(m.y), BXW_R(absolute)(m.z));
}

// Not finite if there is none.
BXW_SHARED BXW_R(matrix) BXW_R(invert)(BXW_R(matrix) m) {
    const BXW_R(vec) first = BXW_R(cross)(m.y, m.z);
    const BXW_REAL factor = 1 / BXW_R(dot)(m.x, first);
    return BXW_R(transpose)(BXW_R(matrix_make)(BXW_R(scale)(first, factor),
                                               BXW_R(scale)(BXW_R(cross)(m.z, m.x), factor),
                                               BXW_R(scale)(BXW_R(cross)(m.x, m.y), factor)));
}
