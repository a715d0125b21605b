// Runs the stages of builds and refits on the CPU.
#include "build/site.h"
#include "cpu/cpu.h"

// Going left to right, a cluster in a left seat waits on a stack for the sibling that comes next.
// Only those whose sibling reaches outside the range need to meet it through an atomic.
BXW_SHARED void lbvh_range(const bxw_build_job *job, uint32_t first, uint32_t end, bool as_layout) {
    lbvh_cluster waiting[BXW_BINARY_MAX_DEPTH];
    size_t waiting_count = 0;
    for (uint32_t place = first; place < end; place++) {
        lbvh_cluster cluster = lbvh_leaf(job, place, as_layout);
        while (cluster.seat % 2 && waiting_count) {
            lbvh_join(job, &cluster, waiting[--waiting_count].child, as_layout);
        }
        if (cluster.seat % 2) {
            lbvh_climb(job, &cluster, as_layout);
        } else {
            waiting[waiting_count++] = cluster;
        }
    }
    while (waiting_count) {
        lbvh_climb(job, &waiting[--waiting_count], as_layout);
    }
}

static void lbvh_task(const void *job, uint32_t first, uint32_t end) {
    lbvh_range(job, first, end, false);
}

static void lbvh_layout_task(const void *job, uint32_t first, uint32_t end) {
    lbvh_range(job, first, end, true);
}

static void climb(const bxw_team *team, bxw_task *task) {
    binary_begin(team->job);
    bxw_pool_run(team->pool, task, team->job, team->job->count, BXW_CPU_GRAIN);
}

static void lbvh_stage(const bxw_team *team) {
    climb(team, lbvh_task);
}

static void lbvh_layout_stage(const bxw_team *team) {
    climb(team, lbvh_layout_task);
}

// Merges the clusters of a range's two halves, with the steps of the schedule of rounds.
static void ploc_reduce(const bxw_build_job *job, const ploc_climb_state *climb_state,
                        ploc_range range) {
    bxw_binary_child children[2 * PLOC_KEPT];
    uint32_t names[2 * PLOC_KEPT];
    uint32_t choices[2 * PLOC_KEPT];
    uint32_t places[2 * PLOC_KEPT];
    // Survivors only move down, and past no cluster that is still to be read.
    ploc_round_state state = {{children, names}, {children, names}, choices, places, 0, 0};
    for (uint32_t slot = 0; slot < 2 * PLOC_KEPT; slot++) {
        const ploc_cluster cluster = ploc_fetch(job, climb_state, range, slot);
        ploc_store(state.from, state.count, cluster);
        state.count += cluster.name != BXW_NONE;
    }
    while (state.count > (ploc_is_root(job, range) ? 1 : PLOC_KEPT)) {
        for (uint32_t index = 0; index < state.count; index++) {
            ploc_choose_step(job, &state, index);
        }
        uint32_t survivors = 0;
        for (uint32_t index = 0; index < state.count; index++) {
            places[index] = survivors;
            survivors += ploc_survives(&state, index);
            ploc_merge_step(job, &state, index);
        }
        state.count = survivors;
    }
    for (uint32_t slot = 0; slot < PLOC_KEPT; slot++) {
        const ploc_cluster none = {.name = BXW_NONE};
        ploc_hand_on(job, climb_state, range, slot,
                     slot < state.count ? ploc_load(state.from, slot) : none);
    }
}

static void ploc_task(const void *argument, uint32_t first, uint32_t end) {
    const bxw_build_job *job = argument;
    bxw_arena arena = {job->stage, 0};
    const ploc_climb_state state = ploc_climb_divide(&arena, job->count);
    if (!state.ends || !state.kept.children || !state.kept.names) {
        __builtin_unreachable(); // Only an arena that merely counts gives NULL.
    }
    while (first < end && !ploc_is_border(job, first)) {
        first++;
    }
    while (first < end) {
        ploc_range range = {first, 0, first + 1};
        while (!ploc_is_border(job, range.end)) {
            range.end++;
        }
        first = range.middle = range.end;
        for (bool root = false;
             !root && (ploc_is_root(job, range) || ploc_meet(job, &state, &range));) {
            ploc_reduce(job, &state, range);
            root = ploc_is_root(job, range);
        }
    }
}

static void ploc_stage(const bxw_team *team) {
    climb(team, ploc_task);
}

#define PROGRAM(name, threads, waits) name##_stage,
static void (*const programs[])(const bxw_team *) = {BXW_STAGES(PROGRAM)};

bool bxw_cpu_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job) {
    programs[stage](&(bxw_team){job, bxw_cpu_pool(call->context)});
    return true;
}

static void many_task(const void *argument, uint32_t first, uint32_t end) {
    const bxw_many_job *many = argument;
    bxw_pool alone;
    bxw_pool_open(&alone, 1);
    for (uint32_t index = first; index < end; index++) {
        bxw_build_job job = {0};
        site_build_job(&many->plan, &many->sites[index], 1, &job);
        for (uint32_t stages = many->stages; stages; stages &= stages - 1) {
            programs[bxw_lowest_bit(stages)](&(bxw_team){&job, &alone});
        }
    }
}

bool bxw_cpu_build_many(bxw_call *call, const bxw_many_job *many) {
    bxw_pool_run(bxw_cpu_pool(call->context), many_task, many, many->count, 1);
    return true;
}
