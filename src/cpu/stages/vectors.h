// Boxes in vector registers, in two forms: one box as two vectors, for unions, and eight boxes as a
// row for each coordinate. A loop over the lanes of such rows becomes vector code, so it can call
// the same functions as a GPU's thread does.
#ifndef BOXWOOD_CPU_STAGES_VECTORS_H
#define BOXWOOD_CPU_STAGES_VECTORS_H

#include "build/job.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef float f32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef float f32x8 __attribute__((vector_size(32)));
typedef uint32_t u32x8 __attribute__((vector_size(32)));

#define EACH_OF(count, lane) BXW_EACH_SLOT for (uint32_t lane = 0; (lane) < (count); (lane)++)
#define LANE_NUMBERS ((u32x8){0, 1, 2, 3, 4, 5, 6, 7})
#define ROW_ALIGN __attribute__((aligned(32)))

#ifdef __clang__
#define SHUFFLE4(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE4(a, b, ...) __builtin_shuffle(a, b, (i32x4){__VA_ARGS__})
#endif

// As with bxw_min and bxw_max, a NaN in `a` gives `b`.
#ifdef __SSE2__
#define min4 _mm_min_ps
#define max4 _mm_max_ps
#define signs4(a) ((uint32_t)_mm_movemask_ps((f32x4)(a)))
#else
BXW_SHARED f32x4 select4(i32x4 mask, f32x4 a, f32x4 b) {
    return (f32x4)((mask & (i32x4)a) | (~mask & (i32x4)b));
}
#define min4(a, b) select4((a) < (b), a, b)
#define max4(a, b) select4((a) > (b), a, b)
BXW_SHARED uint32_t signs4(i32x4 a) {
    const i32x4 bits = (a >> 31) & (i32x4){1, 2, 4, 8};
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
}
#endif

#define zip_low4(a, b) SHUFFLE4(a, b, 0, 4, 1, 5)
#define zip_high4(a, b) SHUFFLE4(a, b, 2, 6, 3, 7)

// Eight lanes are two halves of four, and no operation but these three moves a value between them.
#ifdef __AVX__
#define low8 _mm256_castps256_ps128
#define high8(a) _mm256_extractf128_ps(a, 1)
#define join8(low, high) _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1)
#define BY_HALVES(name, instruction)                                                               \
    BXW_SHARED f32x8 name##8(f32x8 a, f32x8 b) {                                                   \
        return _mm256_##instruction##_ps(a, b);                                                    \
    }
#else
typedef union two_halves {
    f32x4 half[2];
    f32x8 whole;
} two_halves;
#define low8(a) ((two_halves){.whole = (a)}.half[0])
#define high8(a) ((two_halves){.whole = (a)}.half[1])
#define join8(low, high) ((two_halves){{low, high}}.whole)
#define BY_HALVES(name, instruction)                                                               \
    BXW_SHARED f32x8 name##8(f32x8 a, f32x8 b) {                                                   \
        return join8(name##4(low8(a), low8(b)), name##4(high8(a), high8(b)));                      \
    }
#endif

BY_HALVES(min, min)
BY_HALVES(max, max)
BY_HALVES(zip_low, unpacklo)
BY_HALVES(zip_high, unpackhi)

BXW_SHARED f32x4 load4(const void *source) {
    f32x4 value;
    memcpy(&value, source, sizeof value);
    return value;
}

BXW_SHARED f32x8 load8(const void *source) {
    f32x8 value;
    memcpy(&value, source, sizeof value);
    return value;
}

BXW_SHARED uint32_t signs8(u32x8 a) {
    return signs4((i32x4)low8((f32x8)a)) | signs4((i32x4)high8((f32x8)a)) << 4;
}

#define BY_LANES(type, name)                                                                       \
    BXW_SHARED type name##4(type a, type b) {                                                      \
        type result;                                                                               \
        EACH_OF(4, l) {                                                                            \
            result[l] = bxw_##name(a[l], b[l]);                                                    \
        }                                                                                          \
        return result;                                                                             \
    }

BY_LANES(u32x4, umax)
BY_LANES(i32x4, imin)
BY_LANES(i32x4, imax)

BXW_SHARED uint32_t greatest4(u32x4 a) {
    a = umax4(a, SHUFFLE4(a, a, 2, 3, 0, 1));
    return umax4(a, SHUFFLE4(a, a, 1, 0, 3, 2))[0];
}

BXW_SHARED uint32_t greatest8(u32x8 a) {
    return greatest4(umax4((u32x4)low8((f32x8)a), (u32x4)high8((f32x8)a)));
}

// Transposes each half.
BXW_SHARED void transpose(f32x8 a, f32x8 b, f32x8 c, f32x8 d, f32x8 rows[4]) {
    rows[0] = zip_low8(zip_low8(a, c), zip_low8(b, d));
    rows[1] = zip_high8(zip_low8(a, c), zip_low8(b, d));
    rows[2] = zip_low8(zip_high8(a, c), zip_high8(b, d));
    rows[3] = zip_high8(zip_high8(a, c), zip_high8(b, d));
}

// Turns the four floats at `offset` in each of eight sources into four rows.
BXW_SHARED void gather_rows(const void *const sources[8], size_t offset, f32x8 rows[4]) {
#define PAIR(k)                                                                                    \
    join8(load4((const char *)sources[k] + offset), load4((const char *)sources[(k) + 4] + offset))
    transpose(PAIR(0), PAIR(1), PAIR(2), PAIR(3), rows);
#undef PAIR
}

// The same for eight sources that lie `stride` bytes apart.
BXW_SHARED void load_rows(const void *first, size_t stride, f32x8 rows[4]) {
    const void *sources[8];
    BXW_UNROLL
    for (size_t k = 0; k < 8; k++) {
        sources[k] = (const char *)first + (k * stride);
    }
    gather_rows(sources, 0, rows);
}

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
    gather_rows(children, index * sizeof(vbox), rows->lower);
    gather_rows(children, (index * sizeof(vbox)) + sizeof(f32x4), rows->upper);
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
    transpose(rows->lower[0], rows->lower[1], rows->lower[2], rows->lower[3], lower);
    transpose(rows->upper[0], rows->upper[1], rows->upper[2], rows->upper[3], upper);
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
