// One level of the SAH builder: bins a range of faces, finds the best plane, and moves the faces.
#ifndef BOXWOOD_CPU_STAGES_SAH_BINS_H
#define BOXWOOD_CPU_STAGES_SAH_BINS_H

#include "cpu/stages/sah_small.h"

// A range is in the one of two arrays that its level's lowest bit names.
typedef struct sah_faces {
    bxw_binary_child *boxes[2]; // with the face in `link`
    uint32_t *bin_words;        // each face's bin on each axis, a byte each
} sah_faces;

// How a node is split. If no plane parts its centres, it is cut in half.
typedef struct sah_cut {
    sah_choice plane;
    uint32_t left_count;
} sah_cut;

// A bin has its upper corner negated, so that one minimum adds a box. Its fourth lane counts the
// faces, as the bits of a negative float, which the minimum with a link leaves alone.
#define SAH_NO_FACES 0x80800000U
#define SAH_UPPER_SIGNS ((u32x8){0, 0, 0, 0, 1U << 31, 1U << 31, 1U << 31, 0})

BXW_SHARED uint32_t sah_bin_faces(const f32x8 *bin) {
    return ((u32x8)*bin)[3] - SAH_NO_FACES;
}

BXW_SHARED void sah_bin_add(f32x8 *bin, f32x8 box, uint32_t count) {
    *bin = min8((f32x8)((u32x8)*bin + (u32x8){0, 0, 0, count}), box);
}

BXW_SHARED void sah_bin_face(f32x8 *const bins[3], const bxw_binary_child *face, uint32_t word) {
    const f32x8 box = (f32x8)((u32x8)load8(face) ^ SAH_UPPER_SIGNS);
    BXW_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t bin = axis < 2 ? word >> (8 * axis) & 0xffU : word >> 16;
        sah_bin_add(&bins[axis][bin], box, 1);
    }
}

// Bins a range of at least eight faces.
static void sah_fill_bins(const sah_faces *all, const sah_grid *shared, sah_range range,
                          f32x8 *bins) {
    const sah_grid grid = *shared;
    const bxw_binary_child *faces = all->boxes[range.level % 2] + range.first;
    uint32_t *words = all->bin_words + range.first;
    const f32x4 far = with_word(vbox_empty().lower, SAH_NO_FACES);
    for (uint32_t bin = 0; bin < 3 * grid.bin_count; bin++) {
        bins[bin] = join8(far, far);
    }
    for (uint32_t next = 0; next < range.count; next += 8) {
        const size_t first = bxw_umin(next, range.count - 8);
        box_rows rows;
        rows_load(&rows, faces + first);
        EACH_OF(8, l) {
            const bxw_binary_child face = rows_child(&rows, l);
            words[first + l] = sah_bin_of(&grid, face, 0) | sah_bin_of(&grid, face, 1) << 8 |
                               sah_bin_of(&grid, face, 2) << 16;
        }
    }
    f32x8 *const axes[3] = {bins, bins + grid.bin_count, bins + (2 * (size_t)grid.bin_count)};
    // Faces in a row mostly share a bin, and would wait for each other.
    const size_t quarter = range.count / 4;
    for (size_t face = 0; face < quarter; face++) {
        BXW_UNROLL
        for (size_t part = 0; part < 4; part++) {
            sah_bin_face(axes, &faces[face + (part * quarter)], words[face + (part * quarter)]);
        }
    }
    for (size_t face = 4 * quarter; face < range.count; face++) {
        sah_bin_face(axes, &faces[face], words[face]);
    }
}

BXW_SHARED uint32_t sah_faces_left(const f32x8 *bins, uint32_t bin_count, sah_choice plane) {
    uint32_t count = 0;
    for (uint32_t bin = 0; bin < plane.left; bin++) {
        count += sah_bin_faces(&bins[(plane.axis * bin_count) + bin]);
    }
    return count;
}

static sah_cut sah_sweep_bins(const sah_grid *grid, const f32x8 *bins, uint32_t face_count) {
    const float shrink = grid->shrink;
    f32x8 costs[BXW_MAX_BINS];
    u32x8 counts[BXW_MAX_BINS];
    const f32x8 far = (f32x8){0} + INFINITY;
    f32x8 lower[3] = {far, far, far};
    f32x8 negated_upper[3] = {far, far, far};
    u32x8 count = {0};
    for (size_t k = 0; k + 1 < grid->bin_count; k++) {
        const size_t y = grid->bin_count;
        const f32x8 *next = &bins[k];
        const f32x8 *last = &bins[y - 1 - k];
        box_rows rows;
        rows_gather(&rows,
                    (const void *[]){next, next + y, next + (2 * y), next, last, last + y,
                                     last + (2 * y), last},
                    0);
        f32x8 sizes[3];
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            lower[axis] = min8(lower[axis], rows.lower[axis]);
            negated_upper[axis] = min8(negated_upper[axis], rows.upper[axis]);
            sizes[axis] = -negated_upper[axis] - lower[axis];
        }
        counts[k] = count += (u32x8)rows.lower[3] - SAH_NO_FACES;
        const f32x8 areas = rows_areas(sizes, shrink);
        EACH_OF(8, l) {
            costs[k][l] = count[l] ? areas[l] * (float)(int32_t)count[l] : INFINITY;
        }
    }
    const sah_choice plane = sah_choose(costs, grid->bin_count, 9);
    return (sah_cut){plane, plane.left ? counts[plane.left - 1][plane.axis] : face_count / 2};
}

// How many faces of a part of a node go to the left of a cut in half.
BXW_SHARED uint32_t sah_faces_before(sah_range part, uint32_t middle) {
    return bxw_umin(bxw_umax(middle, part.first) - part.first, part.count);
}

BXW_SHARED uint64_t sah_bits_below(uint32_t count) {
    return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

// A bit for each of up to 64 faces that goes to the left of a plane.
BXW_SHARED uint64_t sah_lefts(const uint32_t *words, size_t count, sah_choice plane) {
    const uint32_t mask = 0xffU << (8 * plane.axis);
    const uint32_t limit = plane.left << (8 * plane.axis);
    uint64_t lefts = 0;
    for (size_t next = 0; next < count; next += 8) {
        const ptrdiff_t first = next + 8 <= count ? (ptrdiff_t)next : (ptrdiff_t)count - 8;
        const uint64_t bits = signs8(((u32x8)load8(words + first) & mask) - limit);
        lefts |= bits >> ((ptrdiff_t)next - first) << next;
    }
    return lefts;
}

// Appends the faces that `bits` names, and adds their centres to the bounds.
BXW_SHARED bxw_binary_child *sah_send(bxw_binary_child *target, const bxw_binary_child *faces,
                                      uint64_t bits, vbox *centres) {
    for (; bits; bits &= bits - 1) {
        const vbox box = vbox_load(&faces[__builtin_ctzll(bits)]);
        const f32x4 centre = vbox_centre(box);
        vbox_store(target++, box);
        *centres = vbox_union(*centres, (vbox){centre, centre});
    }
    return target;
}

// Sends a range of at least eight faces, in their order, to `targets` in the other array;
// `left_count` go to the first. Finds the bounds of each side's centres.
static void sah_move(const sah_faces *all, sah_range range, sah_cut cut, const uint32_t targets[2],
                     vbox centres[2]) {
    const bxw_binary_child *faces = all->boxes[range.level % 2] + range.first;
    const uint32_t *words = all->bin_words + range.first;
    bxw_binary_child *left = all->boxes[!(range.level % 2)] + targets[0];
    bxw_binary_child *right = all->boxes[!(range.level % 2)] + targets[1];
    vbox bounds[2] = {vbox_empty(), vbox_empty()};
    for (uint32_t first = 0; first < range.count; first += 64) {
        const sah_range run = {first, bxw_umin(range.count - first, 64), 0};
        const uint32_t before = sah_faces_before(run, cut.left_count);
        const uint64_t lefts = cut.plane.left ? sah_lefts(words + first, run.count, cut.plane)
                                              : sah_bits_below(before);
        left = sah_send(left, faces + first, lefts, &bounds[0]);
        right = sah_send(right, faces + first, lefts ^ sah_bits_below(run.count), &bounds[1]);
    }
    centres[0] = bounds[0];
    centres[1] = bounds[1];
}

#endif
