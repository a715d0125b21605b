// The layered builder and its compact layout: the ordered faces are the lowest layer, and each
// layer above groups consecutive nodes of the one below. After the Chroma photon simulator.
//
// The leaves end the array, each layer stands before the one below it, and the root is node 0.
#ifndef BOXWOOD_BUILD_LAYERED_H
#define BOXWOOD_BUILD_LAYERED_H

#include <float.h>

#include "boxwood/detail/children.h"
#include "build/mean.h"
#include "build/team.h"

// Groups are chosen within windows of up to 32 nodes, a thread each.
BXW_SHARED uint32_t layered_window(const bxw_plan *plan) {
    return 32 / plan->group_size * plan->group_size;
}

// The least average size of a window's groups, which bounds the tree's memory.
BXW_SHARED uint32_t layered_least_group(const bxw_plan *plan) {
    return plan->fixed_groups ? plan->group_size : bxw_umax(plan->group_size / 2, 2);
}

// Where the leaves start: after the root, and the most that the layers between can take.
BXW_SHARED uint32_t layered_first_leaf(const bxw_plan *plan, uint32_t count) {
    const uint32_t window = layered_window(plan);
    const uint32_t least = layered_least_group(plan);
    uint32_t first = 1;
    while (count > plan->group_size) {
        count = (count / window * divide_up(window, least)) + divide_up(count % window, least);
        first += count;
    }
    return first;
}

// A query reads eight nodes from the start of any group.
BXW_SHARED size_t layered_node_limit(const bxw_plan *plan, uint32_t count) {
    return (size_t)layered_first_leaf(plan, count) + count + BXW_WIDE_SLOTS;
}

typedef struct layered_state {
    uint32_t *starts; // for each window, a bit for each node that starts a group
    uint32_t *places; // and where its groups go in the layer above
    uint32_t first, count, above_first;
    bxw_compact_grid grid;
    bool is_new; // the leaves take their faces from the order, and not from themselves
} layered_state;

BXW_SHARED void layered_divide(layered_state *state, bxw_arena *arena, uint32_t count) {
    state->starts = ARENA_TAKE(arena, uint32_t, (count / 16) + 1);
    state->places = ARENA_TAKE(arena, uint32_t, (count / 16) + 1);
}

BXW_SHARED bxw_compact_node *layered_nodes(const bxw_build_job *job) {
    return (bxw_compact_node *)job->nodes;
}

BXW_SHARED bxw_compact_node layered_empty(uint32_t link) {
    const bxw_compact_node node = {{BXW_COMPACT_CELLS, BXW_COMPACT_CELLS, BXW_COMPACT_CELLS}, link};
    return node;
}

BXW_SHARED bxw_compact_node layered_union(bxw_compact_node node, bxw_compact_node other) {
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        node.axes[axis] = bxw_umin(node.axes[axis] & 0xffffU, other.axes[axis] & 0xffffU) |
                          (bxw_umax(node.axes[axis], other.axes[axis]) & 0xffff0000U);
    }
    return node;
}

BXW_SHARED float layered_side(uint32_t axis, float cell) {
    return (float)((axis >> 16) - (axis & 0xffffU)) * cell;
}

BXW_SHARED bxw_vec layered_size(bxw_vec cell, bxw_compact_node node) {
    return bxw_vec_make(layered_side(node.axes[0], cell.x), layered_side(node.axes[1], cell.y),
                        layered_side(node.axes[2], cell.z));
}

// With the grid's longest cell as the unit.
BXW_SHARED float layered_area(const bxw_compact_grid *grid, bxw_compact_node node) {
    const bxw_vec size = layered_size(bxw_tame(grid->cell), node);
    return bxw_compact_is_empty(node) ? 0 : (size.x * (size.y + size.z)) + (size.y * size.z);
}

BXW_SHARED bxw_box layered_box_step(const bxw_build_job *job, const void *unused, uint32_t face) {
    (void)unused;
    return bxw_mesh_box(&job->mesh, face);
}

// Rounds outwards, to within the padding of the queries.
BXW_SHARED void layered_leaf_step(const bxw_build_job *job, const void *shared, uint32_t place) {
    const layered_state *state = (const layered_state *)shared;
    bxw_compact_node *leaf = layered_nodes(job) + state->first + place;
    bxw_compact_node node =
        layered_empty(state->is_new ? BXW_LEAF | job->items[place] : leaf->link);
    const bxw_box box = bxw_mesh_box(&job->mesh, node.link & BXW_LINK_INDEX);
    if (state->is_new && (node.link & BXW_LINK_INDEX) % mean_stride(job->count) == 0) {
        mean_add(&job->header->built_sizes.faces, box);
    }
    const bxw_vec lower = bxw_subtract(box.lower, state->grid.origin);
    const bxw_vec upper = bxw_subtract(box.upper, state->grid.origin);
    const float cells = BXW_COMPACT_CELLS;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float cell = bxw_component(state->grid.cell, axis);
        if (!bxw_box_is_empty(box)) {
            node.axes[axis] = (uint32_t)bxw_min(bxw_component(lower, axis) / cell, cells) |
                              (uint32_t)bxw_min(ceilf(bxw_component(upper, axis) / cell), cells)
                                  << 16;
        }
    }
    *leaf = node;
}

// Lays the grid over the mesh, and puts the leaves on it.
TEAM_FUNCTION void layered_fit_leaves(const bxw_team *team, layered_state *state) {
    const bxw_build_job *job = team->job;
    bxw_box bounds;
    TEAM_BOUNDS(bounds, team, layered_box_step, NULL, job->count);
    if (bxw_box_is_empty(bounds)) {
        bounds.lower = bounds.upper = bxw_vec_make(0, 0, 0);
    }
    const bxw_vec cell = bxw_scale(bxw_box_size(bounds), 1.0F / BXW_COMPACT_CELLS);
    const float least = bxw_max(bxw_magnitude(cell) * 0x1p-24F, FLT_MIN);
    state->grid.origin = bounds.lower;
    state->grid.cell =
        bxw_vec_make(bxw_max(cell.x, least), bxw_max(cell.y, least), bxw_max(cell.z, least));
    if (team_leads(team)) {
        job->header->grid = state->grid;
        // A refit may borrow other vertices.
        job->header->data.mesh = job->plan.borrow ? job->mesh : job->header->data.mesh;
    }
    state->first = layered_first_leaf(&job->plan, job->count);
    state->count = job->count;
    TEAM_DO(team, layered_leaf_step, state, job->count);
}

// The cuts that give the groups the least area together. Joining nodes across a jump in the order
// costs far more than any other choice, so the cuts fall on the jumps. Only the last group may have
// fewer than `least` nodes.
BXW_SHARED uint32_t layered_cut(const bxw_build_job *job, const layered_state *state,
                                const bxw_compact_node *nodes, uint32_t count, uint32_t least) {
    float costs[33];
    uint8_t sizes[33];
    costs[0] = 0;
    for (uint32_t end = 1; end <= count; end++) {
        bxw_compact_node group = layered_empty(0);
        float best = INFINITY;
        sizes[end] = 1;
        for (uint32_t size = 1; size <= bxw_umin(job->plan.group_size, end); size++) {
            group = layered_union(group, nodes[end - size]);
            const float cost = costs[end - size] + layered_area(&state->grid, group);
            if (cost <= best && (size >= least || end == count)) {
                best = cost;
                sizes[end] = (uint8_t)size;
            }
        }
        costs[end] = best;
    }
    uint32_t starts = 0;
    while (count) {
        count -= sizes[count];
        starts |= 1U << count;
    }
    return starts;
}

BXW_SHARED void layered_group_step(const bxw_build_job *job, const void *shared, uint32_t window) {
    const layered_state *state = (const layered_state *)shared;
    const uint32_t first = window * layered_window(&job->plan);
    const uint32_t count = bxw_umin(layered_window(&job->plan), state->count - first);
    const uint32_t least = layered_least_group(&job->plan);
    uint32_t starts = 0;
    if (job->plan.fixed_groups) {
        for (uint32_t start = 0; start < count; start += job->plan.group_size) {
            starts |= 1U << start;
        }
    } else {
        const bxw_compact_node *nodes = layered_nodes(job) + state->first + first;
        starts = layered_cut(job, state, nodes, count, 1);
        if (bxw_count_bits(starts) > divide_up(count, least)) {
            starts = layered_cut(job, state, nodes, count, least);
        }
    }
    state->starts[window] = starts;
    state->places[window] = bxw_count_bits(starts);
}

// Gives a node the union of its children.
BXW_SHARED void layered_fit(bxw_compact_node *nodes, uint32_t index, uint32_t link) {
    bxw_compact_node node = layered_empty(link);
    bxw_compact_node child = layered_empty(0);
    for (uint32_t next = link & BXW_LINK_INDEX; !(child.link & BXW_LAST_SIBLING); next++) {
        child = nodes[next];
        node = layered_union(node, child);
    }
    nodes[index] = node;
}

BXW_SHARED void layered_adopt(bxw_compact_node *nodes, uint32_t parent, uint32_t first,
                              uint32_t end) {
    nodes[end - 1].link |= BXW_LAST_SIBLING;
    layered_fit(nodes, parent, first);
}

BXW_SHARED void layered_parent_step(const bxw_build_job *job, const void *shared, uint32_t window) {
    const layered_state *state = (const layered_state *)shared;
    const uint32_t first = state->first + (window * layered_window(&job->plan));
    const uint32_t end = bxw_umin(first + layered_window(&job->plan), state->first + state->count);
    uint32_t parent = state->above_first + state->places[window];
    for (uint32_t starts = state->starts[window]; starts;) {
        const uint32_t start = first + bxw_lowest_bit(starts);
        starts &= starts - 1;
        layered_adopt(layered_nodes(job), parent++, start,
                      starts ? first + bxw_lowest_bit(starts) : end);
    }
}

// The nodes that queries read past the last leaf are inactive. With no faces, they are the root's.
BXW_SHARED void layered_finish(const bxw_build_job *job, const layered_state *state) {
    bxw_compact_node *nodes = layered_nodes(job);
    const uint32_t end = layered_first_leaf(&job->plan, job->count) + job->count;
    for (uint32_t spare = end; spare < end + BXW_WIDE_SLOTS; spare++) {
        nodes[spare] = layered_empty(BXW_LEAF | BXW_LAST_SIBLING);
    }
    layered_adopt(nodes, 0, state->first, state->first + bxw_umax(state->count, 1));
}

TEAM_FUNCTION void layered_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    layered_state state;
    bxw_arena arena = {job->stage, 0};
    layered_divide(&state, &arena, job->count);
    state.is_new = true;
    layered_fit_leaves(team, &state);
    uint32_t *sizes = job->header->level_sizes;
    for (; state.count > job->plan.group_size; sizes++) {
        const uint32_t windows = divide_up(state.count, layered_window(&job->plan));
        TEAM_DO(team, layered_group_step, &state, windows);
        const uint32_t groups = team_scan(team, state.places, windows);
        state.above_first = state.first - groups;
        TEAM_DO(team, layered_parent_step, &state, windows);
        state.first = state.above_first;
        state.count = groups;
        if (team_leads(team)) {
            *sizes = groups;
        }
    }
    if (team_leads(team)) {
        *sizes = 0;
        layered_finish(job, &state);
    }
}

#endif
