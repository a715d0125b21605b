// The bottom of the SAH builder: one thread splits a small range all the way down, trying every
// plane between its faces. With so few, that is less work than clearing bins.
#ifndef BOXWOOD_CUDA_SAH_SMALL_CUH
#define BOXWOOD_CUDA_SAH_SMALL_CUH

#include "build/sah.h"

// Orders a few faces by their centres on an axis. Inactive ones go last.
BXW_SHARED void sah_small_sort(const bxw_binary_child *faces, uint8_t *order, uint32_t count,
                               int axis) {
    float keys[SAH_SMALL];
    for (uint32_t next = 0; next < count; next++) {
        const float key =
            bxw_min(bxw_component(bxw_box_centre(bxw_binary_box(faces[next])), axis), INFINITY);
        uint32_t place = next;
        for (; place && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            order[place] = order[place - 1];
        }
        keys[place] = key;
        order[place] = (uint8_t)next;
    }
}

// A tie goes to the more even split, so that identical boxes form a shallow tree.
BXW_SHARED void sah_offer(sah_split *best, float cost, int axis, uint32_t left, uint32_t count) {
    if (cost < best->cost ||
        (cost == best->cost && left * (count - left) > best->left * (count - best->left))) {
        const sah_split split = {cost, axis, left};
        *best = split;
    }
}

BXW_SHARED void sah_small_sweep(const bxw_binary_child *faces, const uint8_t *order, uint32_t count,
                                int axis, float shrink, sah_split *best) {
    float right_costs[SAH_SMALL];
    bxw_box box = bxw_box_empty();
    for (uint32_t left = count - 1; left; left--) {
        box = bxw_box_union(box, bxw_binary_box(faces[order[left]]));
        right_costs[left] = bxw_box_scaled_area(box, shrink) * (float)(count - left);
    }
    box = bxw_box_empty();
    for (uint32_t left = 1; left < count; left++) {
        box = bxw_box_union(box, bxw_binary_box(faces[order[left - 1]]));
        sah_offer(best, (bxw_box_scaled_area(box, shrink) * (float)left) + right_costs[left], axis,
                  left, count);
    }
}

// Moves the faces in `left_faces`, a bit each, to the front, and keeps the order on each side.
BXW_SHARED void sah_small_partition(uint8_t *order, uint32_t count, uint32_t left_faces) {
    uint8_t right[SAH_SMALL];
    uint32_t left_count = 0;
    uint32_t right_count = 0;
    for (uint32_t place = 0; place < count; place++) {
        if (left_faces >> order[place] & 1U) {
            order[left_count++] = order[place];
        } else {
            right[right_count++] = order[place];
        }
    }
    for (uint32_t place = 0; place < right_count; place++) {
        order[left_count + place] = right[place];
    }
}

// `faces` are the range's boxes, with the face in `link`. Sets the range's items and joints.
BXW_SHARED void sah_small(const bxw_build_job *job, const bxw_binary_child *faces,
                          sah_range whole) {
    uint8_t orders[3][SAH_SMALL];
    bxw_box bounds = bxw_box_empty();
    for (uint32_t face = 0; face < whole.count; face++) {
        bounds = bxw_box_union(bounds, bxw_binary_box(faces[face]));
    }
    const float shrink = bxw_normaliser(bxw_magnitude(bxw_box_size(bounds)));
    for (int axis = 0; axis < 3; axis++) {
        sah_small_sort(faces, orders[axis], whole.count, axis);
    }
    // Each bit starts a range. The leftmost that has two faces or more is split next.
    uint64_t starts = 1ULL | 1ULL << whole.count;
    uint8_t levels[SAH_SMALL];
    levels[0] = (uint8_t)whole.level;
    for (uint32_t first = 0; first < whole.count;) {
        const uint32_t count = bxw_lowest_bit((uint32_t)(starts >> (first + 1))) + 1;
        if (count == 1) {
            job->items[whole.first + first] = faces[orders[0][first]].link;
            first++;
            continue;
        }
        sah_split best = {INFINITY, 0, count / 2};
        for (int axis = 0; axis < 3 && count > 2; axis++) {
            sah_small_sweep(faces, orders[axis] + first, count, axis, shrink, &best);
        }
        uint32_t left_faces = 0;
        for (uint32_t place = first; place < first + best.left; place++) {
            left_faces |= 1U << orders[best.axis][place];
        }
        for (int axis = 0; axis < 3 && count > 2; axis++) {
            sah_small_partition(orders[axis] + first, count, left_faces);
        }
        const uint32_t middle = first + best.left;
        job->joints[whole.first + middle] = order_joint(job, whole.first + middle, levels[first]);
        starts |= 1ULL << middle;
        levels[middle] = ++levels[first];
    }
}

#endif
