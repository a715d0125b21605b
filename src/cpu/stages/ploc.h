// The hierarchical schedule of PLOC. The clusters of a range's two halves bid eight at a time.
#ifndef BOXWOOD_CPU_STAGES_PLOC_H
#define BOXWOOD_CPU_STAGES_PLOC_H

#include "build/ploc.h"
#include "cpu/stages/lbvh.h"

enum { PLOC_MOST = 2 * PLOC_KEPT, PLOC_BLOCK = 1024 };

typedef struct ploc_window {
    bxw_binary_child children[PLOC_MOST + PLOC_KEPT] ROW_ALIGN;
    uint32_t names[PLOC_MOST + PLOC_KEPT];
    uint32_t count;
} ploc_window;

// ploc_choose, for each cluster.
BXW_SHARED void ploc_choose_all(const bxw_build_job *job, const ploc_window *window,
                                uint32_t choices[PLOC_MOST]) {
    const float factor = job->header->length_factor;
    const uint32_t count = window->count;
    const uint32_t radius = job->plan.radius;
    float sides[6][PLOC_MOST + PLOC_KEPT] ROW_ALIGN;
    uint32_t bids[PLOC_KEPT][PLOC_KEPT + PLOC_MOST] ROW_ALIGN; // for each gap, after none
    for (size_t first = 0; first < count + radius; first += 8) {
        box_rows rows;
        rows_load(&rows, &window->children[first]);
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            memcpy(&sides[axis][first], &rows.lower[axis], sizeof(f32x8));
            memcpy(&sides[3 + axis][first], &rows.upper[axis], sizeof(f32x8));
        }
    }
#define PLOC_BOX(k)                                                                                \
    (bxw_box) {                                                                                    \
        {sides[0][k], sides[1][k], sides[2][k]}, {                                                 \
            sides[3][k], sides[4][k], sides[5][k]                                                  \
        }                                                                                          \
    }
    for (size_t gap = 1; gap <= radius; gap++) {
        memset(bids[gap - 1], 0xff, PLOC_KEPT * sizeof(uint32_t));
        for (size_t first = 0; first < count; first += 8) {
            EACH_OF(8, l) {
                const bxw_box both = bxw_box_union(PLOC_BOX(first + l), PLOC_BOX(first + gap + l));
                const uint32_t bid =
                    ploc_bid_of(bxw_box_scaled_area(both, factor), l, (uint32_t)gap);
                bids[gap - 1][PLOC_KEPT + first + l] =
                    bid | -(uint32_t)((int32_t)l >= (int32_t)(count - first - gap));
            }
        }
    }
#undef PLOC_BOX
    for (size_t first = 0; first < count; first += 8) {
        u32x8 least = ~(u32x8){0};
        for (size_t gap = 1; gap <= radius; gap++) {
            const uint32_t *row = &bids[gap - 1][PLOC_KEPT + first];
            EACH_OF(8, l) {
                least[l] = bxw_umin(least[l], bxw_umin(row[l], (row - gap)[l] - 1));
            }
        }
        EACH_OF(8, l) {
            choices[first + l] = ploc_choice(least[l], (uint32_t)first + l);
        }
    }
}

// binary_join, for children of `a_count` and `b_count` faces.
BXW_SHARED vbox vbox_join(const bxw_plan *plan, float length_factor, vbox a, uint32_t a_count,
                          vbox b, uint32_t b_count, uint32_t *link) {
    const vbox both = vbox_union(a, b);
    const uint32_t count = a_count + b_count;
    bool whole = count <= plan->leaf_size;
    if (binary_spare(plan, bxw_umin(count, plan->leaf_size)) > 0 && whole) {
        const f32x4 sides[3] = {both.upper - both.lower, a.upper - a.lower, b.upper - b.lower};
        const f32x4 low = zip_low4(sides[0], sides[2]);
        const f32x4 x = zip_low4(low, zip_low4(sides[1], sides[1]));
        const f32x4 y = zip_high4(low, zip_low4(sides[1], sides[1]));
        const f32x4 z = zip_low4(zip_high4(sides[0], sides[2]), zip_high4(sides[1], sides[1]));
        f32x4 areas;
        EACH_OF(4, l) {
            areas[l] = bxw_box_scaled_area((bxw_box){.upper = {x[l], y[l], z[l]}}, length_factor);
        }
        whole = binary_is_whole(plan, areas[0], areas[1], a_count, areas[2], b_count);
    }
    *link |= whole ? BINARY_WHOLE : 0;
    return both;
}

// One round: the left one of each mutual pair takes in the right one.
BXW_SHARED void ploc_merge_all(const bxw_build_job *job, ploc_window *window) {
    uint32_t choices[PLOC_MOST] ROW_ALIGN;
    ploc_choose_all(job, window, choices);
    uint32_t mutual = 0;
    uint32_t gone = 0;
    for (uint32_t index = 0; index < window->count; index++) {
        mutual |= (uint32_t)(choices[choices[index]] == index) << index;
    }
    while (mutual) {
        const uint32_t index = bxw_lowest_bit(mutual);
        bxw_binary_child *left = &window->children[index];
        const bxw_binary_child *right = &window->children[choices[index]];
        uint32_t link = window->names[choices[index]];
        binary_put(job, 2 * link, *left);
        binary_put(job, (2 * link) + 1, *right);
        const vbox box = vbox_join(&job->plan, job->header->length_factor, vbox_load(left),
                                   left->count, vbox_load(right), right->count, &link);
        vbox_store(left, vbox_child(box, link, left->count + right->count));
        gone |= 1U << choices[index];
        mutual &= (mutual - 1) & ~gone;
    }
    uint32_t count = 0;
    for (uint32_t kept = (BXW_NONE >> (PLOC_MOST - window->count)) ^ gone; kept; kept &= kept - 1) {
        vbox_store(&window->children[count], vbox_load(&window->children[bxw_lowest_bit(kept)]));
        window->names[count++] = window->names[bxw_lowest_bit(kept)];
    }
    window->count = count;
}

// ploc_fetch, for all the slots of the half of a range from `first` to `end`.
BXW_SHARED void ploc_fetch_half(const bxw_build_job *job, const face_reader *reader,
                                const ploc_climb_state *state, uint32_t first, uint32_t end,
                                ploc_window *window) {
    bxw_binary_child *children = &window->children[window->count];
    uint32_t *names = &window->names[window->count];
    if (end - first > PLOC_KEPT) {
        memcpy(children, &state->kept.children[first], PLOC_KEPT * sizeof *children);
        memcpy(names, &state->kept.names[first], PLOC_KEPT * sizeof *names);
        uint32_t count = 0;
        // Unrolled, GCC 12 for AArch64 gets the sign of this sum wrong.
        EACH_OF(PLOC_KEPT, slot) {
            count += state->kept.names[(size_t)first + slot] != BXW_NONE;
        }
        window->count += count;
        return;
    }
    for (uint32_t place = first; place < end; place++) {
        face_prefetch(reader, job->items, place, job->count);
        const vbox box = face_read(reader, job->items[place], NULL);
        vbox_store(children++, vbox_child(box, BXW_LEAF | place, 1));
        *names++ = place;
    }
    window->count += end - first;
}

BXW_SHARED void ploc_reduce(const bxw_build_job *job, const face_reader *reader,
                            const ploc_climb_state *state, ploc_range range, ploc_window *window) {
    const bool root = ploc_is_root(job, range);
    window->count = 0;
    ploc_fetch_half(job, reader, state, range.first, range.middle, window);
    ploc_fetch_half(job, reader, state, range.middle, range.end, window);
    while (window->count > (root ? 1 : PLOC_KEPT)) {
        ploc_merge_all(job, window);
    }
    if (root) {
        binary_put(job, 0, window->children[0]);
        return;
    }
    memcpy(&state->kept.children[range.first], window->children,
           PLOC_KEPT * sizeof *window->children);
    for (uint32_t slot = 0; slot < PLOC_KEPT; slot++) {
        state->kept.names[(size_t)range.first + slot] =
            window->names[slot] | -(uint32_t)(slot >= window->count);
    }
}

// ploc_is_border, for a block of places from `first` and PLOC_KEPT more.
BXW_SHARED void ploc_find_borders(const bxw_build_job *job, uint32_t first, uint32_t count,
                                  uint8_t borders[PLOC_BLOCK + PLOC_KEPT]) {
    int8_t levels[PLOC_BLOCK + (3 * PLOC_KEPT)];
    for (uint32_t k = 0; k < count + (3 * PLOC_KEPT); k++) {
        levels[k] = (int8_t)lbvh_level(job, first + k - PLOC_KEPT);
    }
    for (size_t k = 0; k < count + PLOC_KEPT; k++) {
        const int8_t *level = &levels[k + PLOC_KEPT];
        uint8_t before = 1;
        uint8_t after = 1;
        uint8_t size = 2;
#pragma GCC unroll 16
        for (int reach = 1; reach < PLOC_KEPT; reach++) {
            before &= level[-reach] > *level;
            after &= level[reach] > *level;
            size += before + after;
        }
        borders[k] = (*level < 0) | (size > PLOC_KEPT);
    }
}

static void ploc_task(const void *argument, uint32_t start, uint32_t end) {
    const bxw_build_job job = *(const bxw_build_job *)argument;
    const face_reader reader = face_reader_make(&((const bxw_build_job *)argument)->mesh);
    bxw_arena arena = {job.stage, 0};
    const ploc_climb_state state = ploc_climb_divide(&arena, job.count);
    if (!state.ends || !state.kept.children || !state.kept.names) {
        __builtin_unreachable(); // Only an arena that merely counts gives NULL.
    }
    uint8_t borders[PLOC_BLOCK + PLOC_KEPT];
    ploc_find_borders(&job, start, end - start, borders);
    uint32_t places[PLOC_BLOCK + PLOC_KEPT + 1];
    uint32_t count = 0;
    for (uint32_t k = 0; k < end - start + PLOC_KEPT; k++) {
        places[count] = start + k;
        count += borders[k];
    }
    ploc_window window = {0};
    for (uint32_t k = 0; k + 1 < count && places[k] < end; k++) {
        ploc_range range = {places[k], places[k + 1], places[k + 1]};
        for (bool root = false;
             !root && (ploc_is_root(&job, range) || ploc_meet(&job, &state, &range));) {
            ploc_reduce(&job, &reader, &state, range, &window);
            root = ploc_is_root(&job, range);
        }
    }
}

static void ploc_stage(const bxw_team *team) {
    binary_begin(team->job);
    bxw_pool_run(team->pool, ploc_task, team->job, team->job->count, PLOC_BLOCK);
}

#endif
