// The collision queries that list pairs: of faces, and for cloth.
#include "api/collide/operands.h"
#include "api/list.h"
#include "build/site.h"
#include "query/collide/touching.h"

// A chunk's rows may start and end within a pose.
static bool prepare_chunk(bxw_call *call, void *argument) {
    bxw_touch_job *job = argument;
    const bxw_list_job *list = &job->list;
    const int64_t faces = job->first.count;
    const int64_t last_pose = (list->first_row + list->row_count - 1) / faces;
    job->first_pose = (uint32_t)(list->first_row / faces);
    job->turn_count = (uint32_t)((last_pose + 1 - job->first_pose) * faces);
    job->symmetric = job->self && !touch_is_cloth(job->kind) && list->row_count == faces;
    return !job->symmetric || BXW_RUN(call, touching_clear, job, list->row_count);
}

static bxw_touch_job job_for(touch_kind kind, const bxw_tree *first, const bxw_tree *second) {
    bxw_touch_job job = {.kind = kind,
                         .self = !second,
                         .first = bxw_operand_of(first),
                         .second = bxw_operand_of(second ? second : first)};
    job.searched = job.second.tree;
    return job;
}

// Inputs whose rows are not those of the lists are on the device whole.
static bool open_inputs(bxw_call *call, const bxw_binding *inputs, size_t count, int64_t rows,
                        bool *waits) {
    bool going = true;
    for (size_t k = 0; k < count && going; k++) {
        *waits |= bxw_view_is_foreign(call->context, inputs[k].view);
        going = bxw_binding_check(call, &inputs[k], rows) &&
                bxw_binding_open(call, &inputs[k], 0, rows);
    }
    return going;
}

// The outputs may be NULL.
static void list_pairs(bxw_call *call, bxw_touch_job *job, int64_t pose_count, const bxw_list *list,
                       const bxw_view *faces, const bxw_view *vertices, bool waits) {
    static const bxw_view absent = {0};
    const bxw_item_binding outputs[] = {
        {"faces", faces ? faces : &absent, 1, BXW_KIND_ID, &job->faces},
        {"vertices", vertices ? vertices : &absent, CLOTH_WORDS - 1, BXW_KIND_ID, &job->vertices},
    };
    const bxw_listing listing = {.list = list,
                                 .count = pose_count * job->first.count,
                                 .words = touch_words(job->kind),
                                 .outputs = outputs,
                                 .output_count = BXW_LENGTH(outputs),
                                 .job = job,
                                 .list_job = &job->list,
                                 .search = BXW_KERNEL_touching,
                                 .finish = BXW_KERNEL_touching_finish,
                                 .prepare = prepare_chunk};
    if (bxw_listing_run(call, &listing) && waits) {
        call->context->backend->wait(call);
    }
}

// ---- Faces

static bool has_exact_records(const bxw_tree *tree) {
    return !tree || !(tree->site->framed || tree->traits & BXW_TRAIT_ROUND);
}

static void find_face_pairs(bxw_call *call, touch_kind kind, const bxw_encounter *encounter,
                            const bxw_list *list, const bxw_view *faces) {
    bxw_pose_arrays poses = {0};
    bxw_binding inputs[BXW_POSE_BINDINGS];
    int64_t count = 0;
    bool waits = false;
    if (!bxw_encounter_bind(call, encounter, kind == TOUCH_TRIANGLES, &count, &poses, inputs) ||
        !open_inputs(call, inputs, BXW_LENGTH(inputs), count, &waits)) {
        return;
    }
    const bool plain = kind == TOUCH_BOXES && !encounter->poses &&
                       has_exact_records(encounter->first) && has_exact_records(encounter->second);
    bxw_touch_job job = job_for(plain ? TOUCH_RECORDS : kind, encounter->first, encounter->second);
    job.poses = poses;
    list_pairs(call, &job, count, list, faces, NULL, waits);
}

bxw_status bxw_tree_candidate_pairs(bxw_context *context, const bxw_encounter *encounter,
                                    const bxw_list *list, const bxw_view *faces, bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        find_face_pairs(&call, TOUCH_BOXES, encounter, list, faces);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_intersecting_pairs(bxw_context *context, const bxw_encounter *encounter,
                                       const bxw_list *list, const bxw_view *faces,
                                       bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        find_face_pairs(&call, TOUCH_TRIANGLES, encounter, list, faces);
    }
    return bxw_call_end(&call);
}

// ---- Cloth

static bool check_proximity(bxw_call *call, const bxw_proximity *asked) {
    return bxw_require(call, asked, "proximity") &&
           bxw_operands_check(call, asked->first, asked->second, true) &&
           ((asked->margin >= 0 && asked->margin <= BXW_MAX_COORDINATE) ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "margin is %g; it must be from 0 to %g",
                     asked->margin, BXW_MAX_COORDINATE)) &&
           (asked->second || !asked->second_ends.data ||
            bxw_fail(call, BXW_ERROR_ARGUMENT, "second_ends need a second tree"));
}

static bool open_ends(bxw_call *call, const char *name, bxw_view ends, const operand *mesh,
                      cloth_side *target, bool *waits) {
    const bxw_binding input = {name, ends, 3, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &target->ends};
    const int64_t rows = mesh->tree.mesh.vertex_count;
    return bxw_check_count(call, "the count of vertices", rows, INT32_MAX) &&
           open_inputs(call, &input, 1, rows, waits);
}

static bool find_owners(bxw_call *call, touch_kind kind, const operand *mesh, cloth_side *target) {
    bxw_corner_job job = {.mesh = *mesh,
                          .match = kind == TOUCH_EDGES ? MATCH_EDGE : MATCH_VERTEX,
                          .owned = bxw_scratch(call, BXW_MEMORY_DEVICE, mesh->count)};
    target->owned = job.owned;
    const int mark = call->block_count;
    const bool found =
        bxw_corners_match(call, &job) && BXW_RUN(call, corners_own, &job, mesh->count);
    bxw_call_rewind(call, mark);
    return found;
}

// The tree's own boxes would have to grow by the longest move of any vertex, so the faces' swept
// boxes get a tree of their own, in scratch.
static bool build_swept(bxw_call *call, bxw_touch_job *job) {
    const bxw_build_options options = {.quality = BXW_QUALITY_LOW};
    const uint32_t count = job->second.count;
    bxw_build_job build = {0};
    bxw_site site = {.count = count, .face_capacity = count, .geometry_count = 1};
    bxw_plan_make(call, &options, &build.plan);
    site.data = bxw_scratch(call, BXW_MEMORY_DEVICE, site_divide_tree(&site, &build));
    const int mark = call->block_count;
    job->swept_boxes = bxw_scratch(call, BXW_MEMORY_DEVICE, count * sizeof *job->swept_boxes);
    site.mesh.vertices = bxw_array_packed(job->swept_boxes, BXW_FLOAT32, 3);
    site.mesh.vertex_count = 3 * count;
    site.scratch =
        bxw_scratch(call, BXW_MEMORY_DEVICE, bxw_scratch_bytes(call->context, &build.plan, &site));
    const bool built =
        BXW_RUN(call, swept_box, job, count) && bxw_run_build(call, &build.plan, &site, NULL, NULL);
    bxw_call_rewind(call, mark);
    site_divide_tree(&site, &build);
    job->searched = built ? report_tree_data(&build) : job->searched;
    return built;
}

static void find_near_pairs(bxw_call *call, touch_kind kind, const bxw_proximity *asked,
                            const bxw_list *list, const bxw_near_pairs *pairs) {
    if (!check_proximity(call, asked)) {
        return;
    }
    bxw_touch_job job = job_for(kind, asked->first, asked->second);
    job.rule =
        (cloth_rule){asked->margin, asked->first_ends.data || asked->second_ends.data, job.self};
    bool waits = false;
    bool going =
        open_ends(call, "first_ends", asked->first_ends, &job.first, &job.first_cloth, &waits) &&
        open_ends(call, "second_ends", asked->second_ends, &job.second, &job.second_cloth,
                  &waits) &&
        find_owners(call, kind, &job.first, &job.first_cloth);
    if (job.self) {
        job.second_cloth = job.first_cloth;
    } else if (kind == TOUCH_EDGES) {
        going = going && find_owners(call, kind, &job.second, &job.second_cloth);
    }
    if (going && (!job.second_cloth.ends.data || build_swept(call, &job))) {
        list_pairs(call, &job, 1, list, pairs ? &pairs->faces : NULL,
                   pairs ? &pairs->vertices : NULL, waits);
    }
}

bxw_status bxw_tree_vertex_face_pairs(bxw_context *context, const bxw_proximity *proximity,
                                      const bxw_list *list, const bxw_near_pairs *pairs,
                                      bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        find_near_pairs(&call, TOUCH_VERTICES, proximity, list, pairs);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_edge_pairs(bxw_context *context, const bxw_proximity *proximity,
                               const bxw_list *list, const bxw_near_pairs *pairs,
                               bxw_error *error) {
    bxw_call call;
    if (bxw_call_begin(&call, context, error)) {
        find_near_pairs(&call, TOUCH_EDGES, proximity, list, pairs);
    }
    return bxw_call_end(&call);
}
