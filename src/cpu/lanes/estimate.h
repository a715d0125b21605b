// Bounds on the distance from a vector of points to one face, for a small part of the exact test's
// work.
//
// A face gets a frame at the corner opposite its longest edge, with x along that edge and y towards
// it. The face is then two right triangles, one on each side of the y axis. Frames are made for a
// vector of faces at once, and each then serves many points.
#ifndef BOXWOOD_CPU_LANES_ESTIMATE_H
#define BOXWOOD_CPU_LANES_ESTIMATE_H

#include "cpu/lanes/lanes.h"

// An estimate and the exact test together err by under 40 roundings of the distance and 100 of the
// longest edge. In squares, that is under 130 of the one and 200 of the other. The first margin
// covers two faces, or a face and a box.
#define ESTIMATE_PER_SQUARE 0x1.4p-16F
#define ESTIMATE_PER_SIZE 0x1p-16F
// Shorter lengths count as zero, as their squares are not normal. The floor covers that.
#define ESTIMATE_LEAST 0x1p-60F
#define ESTIMATE_FLOOR 0x1p-98F

enum { FRAMED_FACES = 32 };

typedef union frame_row {
    lanes vectors[FRAMED_FACES / LANES];
    float faces[FRAMED_FACES];
} frame_row;

typedef struct frame_rows {
    frame_row x, y, z;
} frame_rows;

typedef struct face_frames {
    frame_rows apex, x, y, z;
    frame_row height, inverse_height;
    frame_row widths[2], inverse_squares[2]; // of each half's base and slope, for negative x first
    frame_row lower_pad, upper_pad;
} face_frames;

BXW_SHARED void frame_rows_set(frame_rows *rows, size_t vector, lanes_vec a) {
    rows->x.vectors[vector] = a.x;
    rows->y.vectors[vector] = a.y;
    rows->z.vectors[vector] = a.z;
}

BXW_SHARED lanes_vec frame_rows_at(const frame_rows *rows, size_t face) {
    return lanes_constant_vec(
        bxw_vec_make(rows->x.faces[face], rows->y.faces[face], rows->z.faces[face]));
}

// Estimates are in a mesh's units, and distances may be in a scene's.
typedef struct estimate_margins {
    float slack;      // the factor on every rounding error
    float stretch;    // from a distance to the most that it can be in the mesh
    float per_square; // from the square of a distance to the greatest that can tie with it
    float per_size;
} estimate_margins;

BXW_SHARED estimate_margins estimate_margins_make(float slack, float stretch, float anisotropy) {
    const float rounding = fmaf(slack, ESTIMATE_PER_SQUARE, 1);
    return (estimate_margins){slack, stretch * sqrtf(rounding), rounding * anisotropy * anisotropy,
                              ESTIMATE_PER_SIZE * slack};
}

// The greatest estimate of a face that can tie with a distance.
BXW_SHARED lanes estimate_limit(const estimate_margins *margins, lanes distance) {
    const lanes reach = distance * margins->stretch;
    return lanes_fma(reach, reach, lanes_constant(ESTIMATE_FLOOR));
}

// `otherwise` stands in for a vector that is too short to have a direction.
BXW_SHARED lanes_vec estimate_direction(lanes_vec a, lanes_vec otherwise) {
    a = lanes_choose(lanes_dot(a, a) > ESTIMATE_LEAST * ESTIMATE_LEAST, a, otherwise);
    return lanes_scale(a, 1 / lanes_length(a));
}

BXW_SHARED void estimate_frames(face_frames *frames, const estimate_margins *margins, size_t vector,
                                lanes_triangle face) {
    const lanes zero = lanes_constant(0);
    const lanes_vec ab = lanes_subtract(face.b, face.a);
    const lanes_vec bc = lanes_subtract(face.c, face.b);
    const lanes_vec ca = lanes_subtract(face.a, face.c);
    const lanes longer = lanes_max(lanes_dot(ab, ab), lanes_dot(bc, bc));
    const lanes longest = lanes_max(longer, lanes_dot(ca, ca));
    const lane_ints at_a = lanes_dot(bc, bc) > lanes_dot(ab, ab);
    const lane_ints at_b = lanes_dot(ca, ca) > longer;
    const lanes_vec base = lanes_choose(at_b, ca, lanes_choose(at_a, bc, ab));
    const lanes_vec side = lanes_choose(at_b, bc, lanes_choose(at_a, ab, ca));
    frame_rows_set(&frames->apex, vector,
                   lanes_choose(at_b, face.b, lanes_choose(at_a, face.a, face.c)));

    const lanes_vec x = estimate_direction(base, lanes_vec_make(zero + 1, zero, zero));
    const lanes_vec across = lanes_choose(lanes_fabs(x.x) > 0.5F, lanes_vec_make(-x.y, x.x, zero),
                                          lanes_vec_make(zero, -x.z, x.y));
    // Kahan's products keep z square to x, however thin the face.
    const lanes_vec z = estimate_direction(lanes_cross(x, side), across);
    const lanes_vec y = lanes_cross(z, x);
    frame_rows_set(&frames->x, vector, x);
    frame_rows_set(&frames->y, vector, y);
    frame_rows_set(&frames->z, vector, z);

    const lanes height = lanes_max(lanes_dot(side, y), lanes_constant(ESTIMATE_LEAST));
    const lanes start = lanes_dot(side, x);
    const lanes widths[2] = {-start, start + lanes_dot(base, x)};
    frames->height.vectors[vector] = height;
    frames->inverse_height.vectors[vector] = 1 / height;
    for (int half = 0; half < 2; half++) {
        const lanes width = lanes_max(widths[half], zero);
        frames->widths[half].vectors[vector] = width;
        frames->inverse_squares[half].vectors[vector] =
            1 / lanes_fma(width, width, height * height);
    }
    // Where products may overflow, the bounds say nothing.
    const lanes pad = lanes_select(
        longest < 0x1p120F,
        lanes_fma(longest, lanes_constant(margins->per_size), lanes_constant(ESTIMATE_FLOOR)),
        lanes_constant(INFINITY));
    frames->lower_pad.vectors[vector] = -pad;
    frames->upper_pad.vectors[vector] = pad * (2 * margins->per_square);
}

// Of squared distances. A face cannot win or tie if its `lower` is above another's `upper`. Either
// may be NaN.
typedef struct estimate {
    lanes lower, upper;
} estimate;

BXW_SHARED estimate estimate_distances(const face_frames *frames, size_t face, lanes_vec points,
                                       lanes per_square) {
#define OWN(row) lanes_constant(frames->row.faces[face])
    const lanes_vec offset = lanes_subtract(points, frame_rows_at(&frames->apex, face));
    const lanes x = lanes_dot(offset, frame_rows_at(&frames->x, face));
    const lanes y = lanes_dot(offset, frame_rows_at(&frames->y, face));
    const lanes z = lanes_dot(offset, frame_rows_at(&frames->z, face));
    const lanes width = lanes_by_sign(x, OWN(widths[0]), OWN(widths[1]));
    const lanes inverse = lanes_by_sign(x, OWN(inverse_squares[0]), OWN(inverse_squares[1]));
    // The closest point is on the cut along x at this share of the height: that of the foot on the
    // slope for a point beyond it, and else the point's own.
    const lanes foot = lanes_fma(lanes_fabs(x), width, y * OWN(height)) * inverse;
    const lanes share = lanes_saturate(lanes_max(foot, y * OWN(inverse_height)));
    const lanes gap_x = lanes_max(lanes_fma(-share, width, lanes_fabs(x)), lanes_constant(0));
    const lanes gap_y = lanes_fma(-share, OWN(height), y);
    const lanes lower =
        lanes_fma(gap_x, gap_x, lanes_fma(gap_y, gap_y, lanes_fma(z, z, OWN(lower_pad))));
    return (estimate){lower, lanes_fma(lower, per_square, OWN(upper_pad))};
#undef OWN
}

#endif
