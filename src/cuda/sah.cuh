// The SAH builder's schedule: a level at a time. Faces start in Morton order and keep it within
// each node, so those in a row mostly share a bin, and a thread adds a whole run of them to it at
// once.
#ifndef BOXWOOD_CUDA_SAH_CUH
#define BOXWOOD_CUDA_SAH_CUH

#include "cuda/sah_small.cuh"

enum { SAH_ROW = 32 };

// The node that a range of this size is, or BXW_NONE.
BXW_SHARED uint32_t sah_node_of(uint32_t first, uint32_t count) {
    return count > SAH_SMALL ? first / SAH_SMALL : BXW_NONE;
}

BXW_SHARED void sah_open(const bxw_build_job *job, const sah_state *state, sah_node *nodes,
                         sah_range range) {
    if (range.count > SAH_SMALL) {
        nodes[range.first / SAH_SMALL].range = range;
        nodes[range.first / SAH_SMALL].centres = bxw_atomic_box_make(bxw_box_empty());
        flag_clear(job, range.level);
    } else if (range.count > 1) {
        state->smalls[atomic_add(state->small_count, 1)] = range;
    }
}

BXW_SHARED sah_bin *sah_bins(const sah_state *state, sah_range range) {
    return state->bins + (3 * (size_t)(range.first / 4));
}

BXW_SHARED sah_grid sah_grid_of(const bxw_build_job *job, const sah_state *state, uint32_t node) {
    const sah_range range = state->nodes[node].range;
    sah_grid grid =
        sah_grid_make(bxw_atomic_box_read(state->nodes[node].centres), sah_bin_count(job, range));
    grid.bins = sah_bins(state, range);
    return grid;
}

BXW_SHARED void sah_begin_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const sah_state *state = (const sah_state *)shared;
    const bxw_box box = pairs_item_box(job, job->items[place]);
    state->faces[place] = bxw_binary_make(box, job->items[place], sah_node_of(0, state->count));
    state->lefts[place] = 0;
    job->joints[place] = place ? order_joint(job, place, BXW_NONE) : 0;
}

BXW_SHARED void sah_clear_step(const bxw_build_job *job, const void *shared, uint32_t node) {
    (void)job;
    const sah_state *state = (const sah_state *)shared;
    state->nodes[node].range.level = state->next_nodes[node].range.level = BXW_NONE;
}

// The next run of faces in one node, within a chunk. Its count is 0 if there is none.
BXW_SHARED bxw_link sah_next_run(const sah_state *state, uint32_t chunk, uint32_t place) {
    const uint32_t end = bxw_umin((chunk + 1) * TEAM_CHUNK, state->count);
    while (place < end && state->faces[place].count == BXW_NONE) {
        place++;
    }
    bxw_link run = {place, 0};
    if (place < end) {
        const sah_range range = state->nodes[state->faces[place].count].range;
        run.count = bxw_umin(range.first + range.count, end) - place;
    }
    return run;
}

#define SAH_EACH_RUN(run, state, chunk)                                                            \
    for (bxw_link run = sah_next_run(state, chunk, (chunk) * TEAM_CHUNK); (run).count;             \
         (run) = sah_next_run(state, chunk, (run).first + (run).count))

// Finds the bounds of each node's centres, and clears its bins.
BXW_SHARED void sah_centres_step(const bxw_build_job *job, const void *shared, uint32_t chunk) {
    const sah_state *state = (const sah_state *)shared;
    const sah_bin empty = {bxw_atomic_box_make(bxw_box_empty()), 0};
    SAH_EACH_RUN(run, state, chunk) {
        sah_node *node = &state->nodes[state->faces[run.first].count];
        const sah_range range = node->range;
        bxw_box centres = bxw_box_empty();
        for (uint32_t place = run.first; place < run.first + run.count; place++) {
            centres = bxw_box_extend(centres, bxw_box_centre(bxw_binary_box(state->faces[place])));
        }
        shared_box_merge(&node->centres, centres, NULL, 0);
        const uint32_t end =
            bxw_umin(run.first + run.count - range.first, sah_bin_count(job, range));
        for (uint32_t bin = 3 * (run.first - range.first); bin < 3 * end; bin++) {
            sah_bins(state, range)[bin] = empty;
        }
    }
}

// A thread that has the whole node needs no atomics.
BXW_SHARED void sah_add(sah_bin *bin, bxw_box box, uint32_t count, bool alone) {
    if (alone) {
        const bxw_atomic_box other = bxw_atomic_box_make(box);
        BXW_UNROLL
        for (int k = 0; k < 6; k++) {
            bin->box.words[k] = bxw_umin(bin->box.words[k], other.words[k]);
        }
        bin->count += count;
    } else {
        shared_box_merge(&bin->box, box, &bin->count, count);
    }
}

// Takes one axis of one chunk. A warp's worth of chunks in a row take the same axis.
BXW_SHARED void sah_bin_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    const sah_state *state = (const sah_state *)shared;
    const int axis = (int)(index / SAH_ROW % 3);
    SAH_EACH_RUN(run, state, (index / (3 * SAH_ROW) * SAH_ROW) + (index % SAH_ROW)) {
        const uint32_t node = state->faces[run.first].count;
        const sah_grid grid = sah_grid_of(job, state, node);
        const bool alone = run.count == state->nodes[node].range.count;
        sah_bin *bins = grid.bins + ((size_t)axis * grid.bin_count);
        uint32_t bin = 0;
        uint32_t count = 0;
        bxw_box box = bxw_box_empty();
        for (uint32_t place = run.first; place < run.first + run.count; place++) {
            const bxw_binary_child face = state->faces[place];
            const uint32_t own = sah_bin_of(&grid, face, axis);
            if (count && own != bin) {
                sah_add(&bins[bin], box, count, alone);
                box = bxw_box_empty();
                count = 0;
            }
            bin = own;
            box = bxw_box_union(box, bxw_binary_box(face));
            count++;
        }
        sah_add(&bins[bin], box, count, alone);
    }
}

BXW_SHARED sah_split sah_sweep(const sah_grid *grid, int axis, uint32_t face_count) {
    const sah_bin *bins = grid->bins + ((size_t)axis * grid->bin_count);
    float right_costs[BXW_MAX_BINS];
    bxw_box box = bxw_box_empty();
    uint32_t count = 0;
    for (uint32_t left = grid->bin_count - 1; left; left--) {
        const sah_bin bin = bins[left];
        box = bxw_box_union(box, bxw_atomic_box_read(bin.box));
        count += bin.count;
        right_costs[left] = bxw_box_scaled_area(box, grid->shrink) * (float)count;
    }
    sah_split best = {INFINITY, -1, 0};
    box = bxw_box_empty();
    count = 0;
    for (uint32_t left = 1; left < grid->bin_count; left++) {
        const sah_bin bin = bins[left - 1];
        box = bxw_box_union(box, bxw_atomic_box_read(bin.box));
        count += bin.count;
        if (count && count < face_count) {
            const float cost =
                (bxw_box_scaled_area(box, grid->shrink) * (float)count) + right_costs[left];
            sah_offer(&best, cost, axis, left, grid->bin_count);
        }
    }
    return best;
}

BXW_SHARED void sah_sweep_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    const sah_state *state = (const sah_state *)shared;
    sah_node *node = &state->nodes[index / 3];
    if (node->range.level == state->level) {
        const sah_grid grid = sah_grid_of(job, state, index / 3);
        node->splits[index % 3] = sah_sweep(&grid, (int)(index % 3), node->range.count);
    }
}

BXW_SHARED sah_split sah_best(const sah_node *node) {
    const sah_split best =
        node->splits[1].cost < node->splits[0].cost ? node->splits[1] : node->splits[0];
    return node->splits[2].cost < best.cost ? node->splits[2] : best;
}

// A node whose centres no plane parts is cut in half.
BXW_SHARED void sah_side_step(const bxw_build_job *job, const void *shared, uint32_t chunk) {
    const sah_state *state = (const sah_state *)shared;
    SAH_EACH_RUN(run, state, chunk) {
        const sah_node *node = &state->nodes[state->faces[run.first].count];
        const sah_grid grid = sah_grid_of(job, state, state->faces[run.first].count);
        const sah_split split = sah_best(node);
        const uint32_t half = node->range.first + (node->range.count / 2);
        for (uint32_t place = run.first; place < run.first + run.count; place++) {
            state->lefts[place] =
                split.axis < 0 ? place < half
                               : sah_bin_of(&grid, state->faces[place], split.axis) < split.left;
        }
    }
}

// Moves a face to its side. The first face of a node also opens its children.
BXW_SHARED void sah_move_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const sah_state *state = (const sah_state *)shared;
    bxw_binary_child face = state->faces[place];
    uint32_t target = place;
    if (face.count != BXW_NONE) {
        const sah_range range = state->nodes[face.count].range;
        const uint32_t *lefts = state->lefts;
        const uint32_t before = lefts[place] - lefts[range.first];
        const uint32_t left_count = lefts[range.first + range.count] - lefts[range.first];
        const sah_range left = sah_side_range(range, left_count, 0);
        const sah_range right = sah_side_range(range, left_count, 1);
        const bool goes_left = lefts[place + 1] != lefts[place];
        target = goes_left ? range.first + before : place + left.count - before;
        face.count =
            goes_left ? sah_node_of(left.first, left.count) : sah_node_of(right.first, right.count);
        if (place == range.first) {
            job->joints[right.first] = order_joint(job, right.first, range.level);
            sah_open(job, state, state->next_nodes, left);
            sah_open(job, state, state->next_nodes, right);
        }
    }
    state->next_faces[target] = face;
}

BXW_SHARED void sah_item_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    job->items[place] = ((const sah_state *)shared)->faces[place].link;
}

BXW_SHARED void sah_small_step(const bxw_build_job *job, const void *shared, uint32_t index) {
    const sah_state *state = (const sah_state *)shared;
    const sah_range range = state->smalls[index];
    sah_small(job, state->faces + range.first, range);
}

TEAM_FUNCTION void sah_level(const bxw_team *team, sah_state *state) {
    const uint32_t count = state->count;
    const uint32_t chunks = divide_up(count, TEAM_CHUNK);
    TEAM_DO(team, sah_centres_step, state, chunks);
    TEAM_DO(team, sah_bin_step, state, 3 * SAH_ROW * divide_up(chunks, SAH_ROW));
    TEAM_DO(team, sah_sweep_step, state, 3 * sah_node_count(count));
    TEAM_DO(team, sah_side_step, state, chunks);
    // Only differences within a node are read, so what other places hold does not matter.
    team_scan(team, state->lefts, count + 1);
    TEAM_DO(team, sah_move_step, state, count);

    bxw_binary_child *faces = state->faces;
    state->faces = state->next_faces;
    state->next_faces = faces;
    sah_node *nodes = state->nodes;
    state->nodes = state->next_nodes;
    state->next_nodes = nodes;
    state->level++;
}

// Nodes that are still open at the deepest level keep their joints by position.
TEAM_FUNCTION void sah_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    sah_state state = sah_divide(&arena, job->binary, pairs_item_count(job));
    TEAM_EACH(team, flag_reset_step, NULL, BXW_FLAG_COUNT);
    TEAM_EACH(team, sah_clear_step, &state, sah_node_count(state.count));
    TEAM_DO(team, sah_begin_step, &state, state.count);
    if (team_leads(team)) {
        const sah_range root = {0, state.count, 0};
        *state.small_count = state.lefts[state.count] = 0;
        sah_open(job, &state, state.nodes, root);
    }
    team_wait(team);
    while (!job->flags[state.level] && state.level < order_position_level(job)) {
        sah_level(team, &state);
    }
    TEAM_DO(team, sah_item_step, &state, state.count);
    TEAM_EACH(team, sah_small_step, &state, *state.small_count);
}

#endif
