// The bottom of the SAH builder: a range of up to 32 faces is split all the way down, by the best
// of all the planes between its faces.
//
// The faces are sorted once along each axis. A set of them is then a word for each axis, with a bit
// for each rank, so a split moves nothing. One loop sweeps all axes from both ends.
#ifndef BOXWOOD_CPU_STAGES_SAH_SMALL_H
#define BOXWOOD_CPU_STAGES_SAH_SMALL_H

#include "build/sah.h"
#include "cpu/stages/boxes.h"

typedef struct sah_choice {
    uint32_t axis, left; // `left` faces or bins go to the left; 0 if no plane has a finite cost
} sah_choice;

// The best plane among `count` faces or bins. costs[k] has, for each axis, the cost of the first
// k + 1 in its low half and of the last k + 1 in its high half.
//
// A plane's bid is its cost, with its distance from the middle and its axis in place of the lowest
// bits. So a tie goes to the more even split, and identical boxes form a shallow tree.
BXW_SHARED sah_choice sah_choose(const f32x8 *costs, uint32_t count, uint32_t spare_bits) {
    const u32x4 axes = {0, 1, 2, INT32_MAX};
    i32x4 before_middle = (i32x4){0} + (4 * ((int32_t)count - 2));
    i32x4 after_middle = 4 - before_middle;
    i32x4 least = (i32x4){0} + INT32_MAX;
    for (uint32_t left = 1; left < count; left++, before_middle -= 8, after_middle += 8) {
        const u32x4 cost = (u32x4)(low8(costs[left - 1]) + high8(costs[count - left - 1]));
        const u32x4 bid = (cost & (INT32_MAX & ~bxw_bits_below(spare_bits))) | axes |
                          (u32x4)imax4(before_middle, after_middle);
        least = imin4(least, (i32x4)bid);
    }
    least = imin4(least, SHUFFLE4(least, least, 2, 3, 0, 1));
    const uint32_t bid = (uint32_t)imin4(least, SHUFFLE4(least, least, 1, 0, 3, 2))[0];
    const uint32_t distance = (bid & bxw_bits_below(spare_bits)) >> 2;
    const uint32_t left = pick((count + distance) % 2, count + distance - 1, count - distance) / 2;
    return (sah_choice){bid & 3U, bid < bxw_float_bits(INFINITY) ? left : 0};
}

typedef struct sah_ranking {
    bxw_binary_child faces[3][SAH_SMALL];
    // The set of all faces up to each rank. Its high half counts the ranks from the other end.
    u32x8 up_to[3][SAH_SMALL];
} sah_ranking;

// Inactive faces come last.
BXW_SHARED void sah_rank(sah_ranking *ranking, const bxw_binary_child *faces, uint32_t count,
                         f32x4 lowest) {
    int32_t keys[3][SAH_SMALL] ROW_ALIGN;
    int32_t ranks[3][SAH_SMALL] ROW_ALIGN = {0};
    memset(keys, 0, sizeof keys);
    for (uint32_t face = 0; face < count; face++) {
        const i32x4 offset = (i32x4)(vbox_centre(vbox_load(&faces[face])) - lowest);
        const i32x4 key = (offset & (INT32_MAX - (SAH_SMALL - 1))) | (int32_t)face;
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            keys[axis][face] = key[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t other = 0; other < count; other++) {
            for (int face = 0; face < SAH_SMALL; face++) {
                ranks[axis][face] += keys[axis][other] < keys[axis][face];
            }
        }
    }
    for (uint32_t face = 0; face < count; face++) {
        const u32x4 own = {ranks[0][face], ranks[1][face], ranks[2][face], 0};
        const u32x8 bits = ((u32x8){0} + 1) << (u32x8)join8((f32x4)own, (f32x4)(31 - own));
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            vbox_store(&ranking->faces[axis][own[axis]], vbox_load(&faces[face]));
            ranking->up_to[axis][own[axis]] = bits;
        }
    }
    u32x8 sets[3] = {0};
    for (uint32_t rank = 0; rank < count; rank++) {
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            ranking->up_to[axis][rank] = sets[axis] |= ranking->up_to[axis][rank];
        }
    }
}

// Returns how many of a set of `count` faces go to the left, and which.
BXW_SHARED uint32_t sah_split_set(const sah_ranking *ranking, const u32x8 *set, uint32_t count,
                                  float shrink, u32x8 *left_set) {
    f32x8 costs[SAH_SMALL];
    uint8_t ranks[SAH_SMALL][4];
    uint32_t ahead[3] = {(*set)[0], (*set)[1], (*set)[2]};
    uint32_t behind[3] = {(*set)[4], (*set)[5], (*set)[6]};
    const f32x8 far = (f32x8){0} + INFINITY;
    f32x8 lower[3] = {far, far, far};
    f32x8 upper[3] = {-far, -far, -far};
    f32x8 taken = {0};
    for (uint32_t k = 0; k + 1 < count; k++) {
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const size_t rank = bxw_lowest_bit(ahead[axis]);
            const vbox next = vbox_load(&ranking->faces[axis][rank]);
            const vbox last = vbox_load(&ranking->faces[axis][31] - bxw_lowest_bit(behind[axis]));
            ranks[k][axis] = (uint8_t)rank;
            ahead[axis] &= ahead[axis] - 1;
            behind[axis] &= behind[axis] - 1;
            lower[axis] = min8(lower[axis], join8(next.lower, last.lower));
            upper[axis] = max8(upper[axis], join8(next.upper, last.upper));
        }
        f32x8 sizes[4];
        transpose8(upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2],
                   upper[2] - lower[2], sizes);
        taken += 1;
        costs[k] = rows_areas(sizes, shrink) * taken;
    }
    sah_choice choice = sah_choose(costs, count, 7);
    choice = choice.left ? choice : (sah_choice){0, count / 2};
    *left_set = *set & ranking->up_to[choice.axis][ranks[choice.left - 1][choice.axis]];
    return choice.left;
}

// `faces` are the range's boxes, with the face in `link`. Sets the range's items and joints; that
// between a last two stays by position, which is below any other.
static void sah_split_small(const bxw_build_job *job, const bxw_binary_child *faces,
                            sah_range whole) {
    uint32_t *items = job->items;
    if (whole.count <= 2 || whole.level >= order_position_level(job)) {
        for (uint32_t face = 0; face < whole.count; face++) {
            items[whole.first + face] = faces[face].link;
        }
        return;
    }
    vbox bounds = vbox_empty();
    for (uint32_t face = 0; face < whole.count; face++) {
        bounds = vbox_union(bounds, vbox_load(&faces[face]));
    }
    const float shrink = bxw_normaliser(bxw_magnitude(bxw_box_size(vbox_plain(bounds))));
    sah_ranking ranking;
    sah_rank(&ranking, faces, whole.count, with_word(bounds.lower, 0));

    // A queue of the sets that have more than two faces.
    u32x8 sets[SAH_SMALL];
    sah_range ranges[SAH_SMALL];
    sets[0] = ranking.up_to[0][whole.count - 1];
    ranges[0] = whole;
    for (uint32_t next = 0, end = 1; next < end; next++) {
        const sah_range range = ranges[next];
        u32x8 sides[2];
        const uint32_t left = sah_split_set(&ranking, &sets[next], range.count, shrink, sides);
        sides[1] = sets[next] ^ sides[0];
        job->joints[range.first + left] = order_joint(job, range.first + left, range.level);
        BXW_UNROLL
        for (int side = 0; side < 2; side++) {
            const sah_range part = sah_side_range(range, left, side);
            items[part.first] = ranking.faces[0][bxw_lowest_bit(sides[side][0])].link;
            items[part.first + part.count - 1] =
                ranking.faces[0][31 - bxw_lowest_bit(sides[side][4])].link;
            sets[end] = sides[side];
            ranges[end] = part;
            end += part.count > 2;
        }
    }
}

#endif
