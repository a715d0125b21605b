// Boxes in double, and how far the library's float32 tests can be from them.
#ifndef BOXWOOD_MPI_SPACE_H
#define BOXWOOD_MPI_SPACE_H

#include <math.h>

typedef struct region {
    double lower[3], upper[3];
} region;

#define NO_REGION ((region){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// Unlike fmin and fmax, these are one instruction. With a NaN they give `b`.
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

// The greatest difference along an axis.
static inline double gap_between(const double a[3], const double b[3]) {
    return greater(greater(fabs(a[0] - b[0]), fabs(a[1] - b[1])), fabs(a[2] - b[2]));
}

static inline void region_merge(region *box, const region *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->lower[axis] = lesser(box->lower[axis], other->lower[axis]);
        box->upper[axis] = greater(box->upper[axis], other->upper[axis]);
    }
}

// A test errs by less than the slack of the query's position plus that of a box around the face.
// Each is at least twice what docs/architecture.md derives, and covers the move to the origin too.
static inline double slack_at(const double position[3], const double origin[3]) {
    return (0x1p-18 * gap_between(position, origin)) + 0x1p-99;
}

static inline double slack_of(const region *box, const double origin[3]) {
    return (0x1p-16 * gap_between(box->lower, box->upper)) +
           greater(slack_at(box->lower, origin), slack_at(box->upper, origin));
}

#endif
