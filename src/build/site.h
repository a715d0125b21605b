// Where a tree's arrays lie. A site is small, and a job is worked out from it when needed, so a
// host that builds thousands of meshes does little more for each than count its bytes.
#ifndef BOXWOOD_BUILD_SITE_H
#define BOXWOOD_BUILD_SITE_H

#include "build/stages.h"

// The most nodes that a tree of `count` faces can need.
BXW_SHARED size_t site_node_limit(const bxw_plan *plan, uint32_t count) {
    if (plan->layout == BXW_LAYOUT_BINARY) {
        return bxw_umax(count, 1);
    }
    return plan->layout == BXW_LAYOUT_COMPACT ? layered_node_limit(plan, count)
                                              : collapse_node_limit(plan, count);
}

BXW_SHARED void site_divide_mesh(const bxw_site *site, bxw_build_job *job, bxw_arena *arena) {
    const bool indexed = job->plan.layout == BXW_LAYOUT_COMPACT || site->gathered;
    const bool keeps = !job->plan.borrow && (indexed || site->framed);
    const size_t vertex_bytes = site->precise ? sizeof(bxw_vec64) : sizeof(bxw_vec);
    job->kept_vertices = arena_take(arena, keeps ? vertex_bytes * site->vertex_capacity : 0);
    job->kept_indices =
        ARENA_TAKE(arena, uint32_t, keeps &&indexed ? 3ULL * site->face_capacity : 0);
    job->geometry_count = site->geometry_count;
    job->tag = bxw_tag_make(0, site->flags, BXW_SHAPE_TRIANGLES);
    if (site->gathered) {
        job->mesh.tags = job->tags = ARENA_TAKE(arena, uint32_t, site->face_capacity + 1);
        job->firsts = ARENA_TAKE(arena, uint32_t, site->geometry_count + 1);
        job->mesh = report_kept_mesh(job);
    }
}

// Fills in all of a job but its plan and a build's scratch, and returns the bytes of the site's
// data.
BXW_SHARED size_t site_divide_tree(const bxw_site *site, bxw_build_job *job) {
    const bxw_layout layout = job->plan.layout;
    const bool compact = layout == BXW_LAYOUT_COMPACT;
    const size_t count = site->face_capacity;
    bxw_arena arena = {site->data, 0};
    job->count = site->count;
    job->mesh = site->mesh;
    job->report = site->report;
    job->header = ARENA_TAKE(&arena, bxw_header, 1);
    job->precise = site->precise;
    job->mesh.origin = site->framed && job->header ? &job->header->origin : NULL;
    job->nodes = site->nodes ? site->nodes
                             : arena_take(&arena, site_node_limit(&job->plan, site->face_capacity) *
                                                      bxw_node_bytes(layout));
    job->records = ARENA_TAKE(&arena, bxw_record, compact ? 0 : count);
    job->faces = ARENA_TAKE(&arena, uint32_t, compact ? 0 : count);
    // Enough for the bounds that a refit takes.
    job->team = (uint32_t *)ARENA_TAKE(&arena, bxw_box, compact ? site->parts : 0);
    job->origin_scratch = ARENA_TAKE(&arena, origin_state, site->framed);
    if (layout == BXW_LAYOUT_BINARY) {
        job->binary = (bxw_binary_node *)job->nodes;
        job->items = job->faces;
        job->joints = ARENA_TAKE(&arena, uint32_t, count);
        job->seats = ARENA_TAKE(&arena, uint32_t, 2 * count);
    }
    site_divide_mesh(site, job, &arena);
    return arena.used;
}

BXW_SHARED void site_keep_most(size_t *most, bxw_arena *arena) {
    *most = arena->used > *most ? arena->used : *most;
    arena->used = 0;
}

// The most that any stage of the plan divides. Flattening needs less than ordering.
BXW_SHARED size_t site_stage_bytes(const bxw_plan *plan, uint32_t count) {
    size_t most = 0;
    bxw_arena arena = {NULL, 0};
    order_state order;
    layered_state layered;
    order_divide(&order, &arena, count);
    site_keep_most(&most, &arena);
    if (plan->builder == BXW_BUILDER_SAH) {
        sah_divide(&arena, NULL, count);
    } else if (plan->builder == BXW_BUILDER_LAYERED) {
        layered_divide(&layered, &arena, count);
    } else if (plan->builder == BXW_BUILDER_PLOC && plan->radius > PLOC_KEPT) {
        ploc_round_divide(&arena, count);
    } else if (plan->builder == BXW_BUILDER_PLOC) {
        ploc_climb_divide(&arena, count);
    }
    site_keep_most(&most, &arena);
    if (plan->pairs) {
        pairs_divide(&arena, count);
        site_keep_most(&most, &arena);
    }
    if (plan->improve) {
        reinsert_divide(&arena, count);
        reinsert_divide_lists(&arena, count);
        site_keep_most(&most, &arena);
        budget_divide(&arena, count);
        site_keep_most(&most, &arena);
    }
    return most;
}

// Adds a build's scratch to a job, for a team of `parts`, and returns its bytes.
BXW_SHARED size_t site_divide_scratch(const bxw_site *site, uint32_t parts, bxw_build_job *job) {
    const bxw_layout layout = job->plan.layout;
    const uint32_t count = site->count;
    bxw_arena arena = {site->scratch, 0};
    job->team = ARENA_TAKE(&arena, uint32_t, (size_t)parts *BXW_TEAM_WORDS);
    job->flags = ARENA_TAKE(&arena, uint32_t, BXW_FLAG_COUNT);
    if (layout != BXW_LAYOUT_BINARY) {
        job->items = ARENA_TAKE(&arena, uint32_t, count);
    }
    if (bxw_layout_is_wide(layout)) {
        job->joints = ARENA_TAKE(&arena, uint32_t, count);
        job->binary = ARENA_TAKE(&arena, bxw_binary_node, bxw_umax(count, 1));
        job->seats = ARENA_TAKE(&arena, uint32_t, job->plan.improve ? 2ULL * count : 0);
    }
    if (job->plan.pairs) {
        // The pairs are undone before any seat is written.
        job->references = layout == BXW_LAYOUT_BINARY || job->plan.improve
                              ? job->seats
                              : ARENA_TAKE(&arena, uint32_t, (size_t)count + divide_up(count, 4));
        job->partners = job->references ? (int8_t *)(job->references + count) : NULL;
    }
    // The records are written last, so until then their memory is free.
    const size_t bytes = site_stage_bytes(&job->plan, count);
    const bool fits =
        layout != BXW_LAYOUT_COMPACT && bytes <= site->face_capacity * sizeof(bxw_record);
    job->stage = (char *)(fits ? job->records : arena_take(&arena, bytes));
    return arena.used;
}

// The job must be all zeros.
BXW_SHARED void site_build_job(const bxw_plan *plan, const bxw_site *site, uint32_t parts,
                               bxw_build_job *job) {

    job->plan = *plan;
    site_divide_tree(site, job);
    site_divide_scratch(site, parts, job);
}

#endif
