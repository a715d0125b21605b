#include "api/saved/hierarchy.h"

#include "api/views.h"
#include "build/site.h"

// A depth-first walk over wide nodes in host memory, and over their hierarchy.
typedef struct wide_walk {
    const bxw_hierarchy *hierarchy;
    bxw_build_job job; // its plan, count, nodes and faces
    uint32_t node, record;
    uint32_t next[BXW_WIDE_MAX_DEPTH + 2]; // the first node of each level that has no parent yet
} wide_walk;

static uint32_t child_count(uint32_t present) {
    return bxw_count_bits(present & BXW_INNER_BITS);
}

static uint32_t record_count(uint32_t present) {
    return bxw_count_bits(present & ~BXW_INNER_BITS);
}

// Left out is a hierarchy that is as quick to build as to restore, or that refits may have spoilt.
void bxw_hierarchy_outline(const bxw_tree *tree, const bxw_snapshot *snapshot, saved_tree *saved) {
    const bxw_header *header = &snapshot->header;
    if (snapshot->layout == BXW_LAYOUT_COMPACT || header->measured || tree->site->count < 2) {
        return;
    }
    const bool binary = snapshot->layout == BXW_LAYOUT_BINARY;
    saved->node_count = binary ? tree->site->count - 1 : (uint32_t)snapshot->node_count;
    saved->pair_count = tree->store->plan.pairs ? header->pair_count : 0;
    saved->crowded = header->crowded;
    saved->length_factor = header->length_factor;
}

static void extract_wide(wide_walk *walk, uint32_t node) {
    const bxw_wide_links links = *wide_links(&walk->job, node);
    walk->hierarchy->present[walk->node++] = links.present;
    for (uint32_t k = 0; k < record_count(links.present); k++) {
        walk->hierarchy->faces[walk->record++] = walk->job.faces[links.first_record + k];
    }
    for (uint32_t k = 0; k < child_count(links.present); k++) {
        extract_wide(walk, links.first_child + k);
    }
}

bool bxw_hierarchy_extract(bxw_call *call, const bxw_tree *tree, const bxw_snapshot *snapshot,
                           const bxw_hierarchy *hierarchy) {
    bxw_build_job job = bxw_tree_job(tree);
    job.nodes = (void *)snapshot->view.nodes;
    job.faces = (uint32_t *)snapshot->view.faces;
    if (hierarchy->present) {
        extract_wide(&(wide_walk){.hierarchy = hierarchy, .job = job}, 0);
    } else if (hierarchy->levels) {
        const uint32_t *joints = bxw_fetch(call, job.joints, job.count * sizeof *joints);
        for (uint32_t place = 1; joints && place < job.count; place++) {
            hierarchy->levels[place - 1] = (uint8_t)(joints[place] >> 1);
        }
        memcpy(hierarchy->faces, job.faces, job.count * sizeof *job.faces);
    }
    return call->status == BXW_OK;
}

static bool refuse(bxw_call *call, const char *how) {
    return bxw_fail(call, BXW_ERROR_TREE, "its hierarchy %s", how);
}

static bool check_faces(bxw_call *call, const uint32_t *faces, uint32_t count) {
    uint8_t *seen = bxw_scratch(call, BXW_MEMORY_HOST, count);
    if (!seen) {
        return false;
    }
    memset(seen, 0, count);
    for (uint32_t place = 0; place < count; place++) {
        if (faces[place] >= count || seen[faces[place]]++) {
            return refuse(call, "does not hold each face once");
        }
    }
    return true;
}

static bool is_node(uint32_t present, bxw_layout layout) {
    bool valid = present != 0;
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        const uint32_t bits = present >> (4 * slot) & 15U;
        valid &= !bits || (slot < bxw_layout_width(layout) &&
                           (bits == 1 || bits == 3 || bits == 7 || bits == 8));
    }
    return valid;
}

// Also links the nodes, if the job has any. Without, it leaves the sizes of the levels in `next`.
static bool restore_wide(wide_walk *walk, uint32_t node, uint32_t parent, int level) {
    if (level == BXW_WIDE_MAX_DEPTH || walk->node == walk->hierarchy->tree->node_count) {
        return false;
    }
    const uint32_t present = walk->hierarchy->present[walk->node++];
    const bxw_wide_links links = {walk->next[level + 1], walk->record, present, parent};
    if (walk->job.nodes) {
        *wide_links(&walk->job, node) = links;
    }
    walk->record += record_count(present);
    walk->next[level + 1] += child_count(present);
    bool valid = walk->record <= walk->job.count && is_node(present, walk->job.plan.layout);
    for (uint32_t k = 0; k < child_count(present) && valid; k++) {
        valid = restore_wide(walk, links.first_child + k, node, level + 1);
    }
    return valid;
}

static bool upload_wide(bxw_call *call, const bxw_build_job *job, const bxw_hierarchy *hierarchy,
                        bxw_header *header) {
    const uint32_t count = hierarchy->tree->node_count;
    const wide_walk start = {hierarchy, {.plan = job->plan, .count = job->count}, .next = {1}};
    wide_walk walk = start;
    if (count > site_node_limit(&job->plan, job->count) || !restore_wide(&walk, 0, 0, 0) ||
        walk.node != count || walk.record != job->count) {
        return refuse(call, "is not a tree within the limits of its layout");
    }
    memcpy(header->level_sizes, walk.next, sizeof walk.next);
    walk = start;
    for (int level = 1; level <= BXW_WIDE_MAX_DEPTH; level++) {
        walk.next[level] = (level > 1 ? walk.next[level - 1] : 0) + header->level_sizes[level - 1];
    }
    const size_t bytes = count * bxw_node_bytes(job->plan.layout);
    walk.job.nodes = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    return walk.job.nodes &&
           restore_wide(&walk, 0, header->crowded ? BXW_CROWDED_ROOT : BXW_NONE, 0) &&
           bxw_copy_now(call, job->nodes, walk.job.nodes, bytes);
}

// Levels define a tree if a lower one stands between any two that are equal.
static bool are_levels(const uint8_t *levels, uint32_t count) {
    uint8_t rising[BXW_BINARY_MAX_DEPTH];
    int height = 0;
    for (uint32_t k = 0; k < count; k++) {
        while (height && rising[height - 1] > levels[k]) {
            height--;
        }
        if (levels[k] >= BXW_BINARY_MAX_DEPTH - 1 || (height && rising[height - 1] == levels[k])) {
            return false;
        }
        rising[height++] = levels[k];
    }
    return true;
}

static bool upload_binary(bxw_call *call, const bxw_build_job *job,
                          const bxw_hierarchy *hierarchy) {
    if (hierarchy->tree->node_count != job->count - 1 ||
        !are_levels(hierarchy->levels, job->count - 1)) {
        return refuse(call, "is not a binary tree within the depth limit");
    }
    uint32_t *joints = bxw_scratch(call, BXW_MEMORY_HOST, job->count * sizeof *joints);
    for (uint32_t place = 0; joints && place < job->count; place++) {
        joints[place] = place ? (uint32_t)hierarchy->levels[place - 1] << 1 : 0;
    }
    bxw_binary_node top = {0};
    binary_begin(&(bxw_build_job){.binary = &top});
    return joints && bxw_copy_now(call, job->joints, joints, job->count * sizeof *joints) &&
           bxw_copy_now(call, job->nodes, &top, sizeof top);
}

static bool fit_boxes(bxw_call *call, const bxw_build_job *job) {
    const bxw_backend *backend = call->context->backend;
    const bool framed = job->mesh.origin != NULL;
    return (!framed || backend->stage(call, BXW_STAGE_origin, job)) &&
           (job->plan.layout == BXW_LAYOUT_BINARY
                ? backend->stage(call, BXW_STAGE_lbvh_layout, job)
                : backend->stage(call, BXW_STAGE_records, job) &&
                      backend->stage(call, BXW_STAGE_refit_wide, job)) &&
           (!framed || job->tags || backend->stage(call, BXW_STAGE_keep, job));
}

bool bxw_hierarchy_restore(bxw_call *call, const bxw_plan *plan, const bxw_site *site,
                           const bxw_hierarchy *hierarchy) {
    const saved_tree *saved = hierarchy->tree;
    if (plan->layout != saved->options.layout || plan->layout == BXW_LAYOUT_COMPACT ||
        site->count < 2 || saved->pair_count > site->count / 2) {
        return refuse(call, "does not fit its faces or its layout");
    }
    bxw_build_job job = {0};
    site_build_job(plan, site, call->context->backend->team_parts(call->context, site->count),
                   &job);
    bxw_report report;
    report_begin(&(bxw_build_job){.report = &report});
    report.node_count = saved->node_count;
    // It counts as measured while the boxes are fitted, since there are none to measure before.
    bxw_header header = {.data = report_tree_data(&job),
                         .pair_count = saved->pair_count,
                         .crowded = saved->crowded,
                         .measured = true,
                         .length_factor = saved->length_factor};
    return check_faces(call, hierarchy->faces, job.count) &&
           (hierarchy->levels ? upload_binary(call, &job, hierarchy)
                              : upload_wide(call, &job, hierarchy, &header)) &&
           bxw_copy_now(call, job.faces, hierarchy->faces, job.count * sizeof *job.faces) &&
           bxw_copy_now(call, job.header, &header, sizeof header) &&
           bxw_copy_now(call, job.report, &report, sizeof report) && fit_boxes(call, &job) &&
           bxw_clear(call, &job.header->measured, false, sizeof header.measured);
}
