// Boxes in vector registers, in two forms: one box as two vectors, for unions, and eight boxes as a
// row for each coordinate. A loop over the lanes of such rows becomes vector code, so it can call
// the same functions as a GPU's thread does.
#ifndef BOXWOOD_CPU_STAGES_BOXES_H
#define BOXWOOD_CPU_STAGES_BOXES_H

#include "build/job.h"
#include "cpu/vectors.h"

// A choice that the processor could not foresee is cheaper without a branch.
BXW_SHARED uint32_t pick(bool condition, uint32_t a, uint32_t b) {
    return b ^ ((a ^ b) & -(uint32_t)condition);
}

// A copy of a job for weighing boxes. The compiler can see that no store changes it, and without
// that it would vectorise no loop that reads it.
BXW_SHARED bxw_build_job job_in_registers(const bxw_build_job *shared, bxw_header *header) {
    bxw_build_job job = *shared;
    header->length_factor = shared->header->length_factor;
    job.header = header;
    return job;
}

// The children of the binary tree, by their seats.
BXW_SHARED bxw_binary_child *binary_seats(const bxw_build_job *job) {
    return (bxw_binary_child *)job->binary;
}

// ---- One box. In memory it is a bxw_binary_child; a union leaves the last lanes meaningless.

typedef struct vbox {
    f32x4 lower, upper;
} vbox;

BXW_SHARED vbox vbox_load(const bxw_binary_child *child) {
    return (vbox){load4(child), load4((const char *)child + sizeof(f32x4))};
}

BXW_SHARED void vbox_store(bxw_binary_child *child, vbox box) {
    memcpy(child, &box.lower, sizeof(f32x4));
    memcpy((char *)child + sizeof(f32x4), &box.upper, sizeof(f32x4));
}

BXW_SHARED vbox vbox_make(bxw_box box) {
    return (vbox){{box.lower.x, box.lower.y, box.lower.z, 0},
                  {box.upper.x, box.upper.y, box.upper.z, 0}};
}

BXW_SHARED bxw_box vbox_plain(vbox box) {
    return (bxw_box){{box.lower[0], box.lower[1], box.lower[2]},
                     {box.upper[0], box.upper[1], box.upper[2]}};
}

BXW_SHARED vbox vbox_empty(void) {
    return vbox_make(bxw_box_empty());
}

// NaNs in `other` are passed over.
BXW_SHARED vbox vbox_union(vbox box, vbox other) {
    return (vbox){min4(other.lower, box.lower), max4(other.upper, box.upper)};
}

BXW_SHARED f32x4 with_word(f32x4 a, uint32_t word) {
    u32x4 words = (u32x4)a;
    words[3] = word;
    return (f32x4)words;
}

BXW_SHARED vbox vbox_child(vbox box, uint32_t link, uint32_t count) {
    return (vbox){with_word(box.lower, link), with_word(box.upper, count)};
}

// The last lane is cleared first: as a float it may be a denormal, which is slow to multiply.
BXW_SHARED f32x4 vbox_centre(vbox box) {
    return (f32x4)((i32x4)(box.lower + box.upper) & (i32x4){-1, -1, -1, 0}) * 0.5F;
}

// ---- Eight boxes

typedef struct box_rows {
    f32x8 lower[4], upper[4]; // x, y and z, and then the bits of the links or the counts
} box_rows;

// Takes the child at `index` from each of eight arrays.
BXW_SHARED void rows_gather(box_rows *rows, const void *const children[8], size_t index) {
    gather_rows8(children, index * sizeof(vbox), rows->lower);
    gather_rows8(children, (index * sizeof(vbox)) + sizeof(f32x4), rows->upper);
}

BXW_SHARED void rows_load(box_rows *rows, const bxw_binary_child children[8]) {
    load_rows(&children->lower, sizeof *children, rows->lower);
    load_rows(&children->upper, sizeof *children, rows->upper);
}

BXW_SHARED bxw_vec rows_vec(const f32x8 rows[3], uint32_t lane) {
    return bxw_vec_make(rows[0][lane], rows[1][lane], rows[2][lane]);
}

BXW_SHARED bxw_box rows_box(const box_rows *rows, uint32_t lane) {
    return bxw_box_make(rows_vec(rows->lower, lane), rows_vec(rows->upper, lane));
}

BXW_SHARED bxw_binary_child rows_child(const box_rows *rows, uint32_t lane) {
    return bxw_binary_make(rows_box(rows, lane), bxw_float_bits(rows->lower[3][lane]),
                           bxw_float_bits(rows->upper[3][lane]));
}

BXW_SHARED void rows_set_child(box_rows *rows, uint32_t lane, bxw_binary_child child) {
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        rows->lower[axis][lane] = bxw_component(child.lower, axis);
        rows->upper[axis][lane] = bxw_component(child.upper, axis);
    }
    rows->lower[3][lane] = bxw_bits_float(child.link);
    rows->upper[3][lane] = bxw_bits_float(child.count);
}

// Stores each lane's child at its index in `children`.
BXW_SHARED void rows_scatter(const box_rows *rows, bxw_binary_child *children,
                             const uint32_t indices[8]) {
    f32x8 lower[4];
    f32x8 upper[4];
    transpose8(rows->lower[0], rows->lower[1], rows->lower[2], rows->lower[3], lower);
    transpose8(rows->upper[0], rows->upper[1], rows->upper[2], rows->upper[3], upper);
    BXW_UNROLL
    for (int k = 0; k < 4; k++) {
        vbox_store(&children[indices[k]], (vbox){low8(lower[k]), low8(upper[k])});
        vbox_store(&children[indices[k + 4]], (vbox){high8(lower[k]), high8(upper[k])});
    }
}

// The scaled areas of eight boxes, from their sides.
BXW_SHARED f32x8 rows_areas(const f32x8 sizes[3], float factor) {
    f32x8 areas;
    EACH_OF(8, l) {
        areas[l] = bxw_box_scaled_area((bxw_box){.upper = rows_vec(sizes, l)}, factor);
    }
    return areas;
}

#endif
