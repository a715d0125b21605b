// The queries of a surface as a whole: samples, and the report of its defects.
#include "api/batch.h"
#include "api/scan.h"
#include "boxwood/part.h"
#include "query/solid/defects.h"
#include "query/solid/sample.h"

static bool open_faces(bxw_call *call, const bxw_tree *tree, mesh_faces *faces) {
    if (!bxw_check_not_scene(call, tree, "the meshes that it places")) {
        return false;
    }
    *faces =
        (mesh_faces){bxw_tree_view_of(tree).data, bxw_tree_first_record(tree), tree->site->count};
    return !(tree->traits & BXW_TRAIT_SOLIDS) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "the tree must hold only triangles and quads");
}

static bool draw(bxw_call *call, const bxw_query *query) {
    bxw_sample_job *job = (bxw_sample_job *)query->batch;
    const bool drawn = BXW_RUN(call, sample_draw, job, job->batch.count);
    job->first += job->batch.count;
    return drawn;
}

static size_t divide_weights(bxw_sample_job *job, void *block) {
    bxw_arena arena = {block, 0};
    job->largest = ARENA_TAKE(&arena, unsigned long long, 1);
    job->weights = ARENA_TAKE(&arena, int64_t, job->faces.count + 1);
    job->places = ARENA_TAKE(&arena, uint32_t, job->faces.count);
    return arena.used;
}

static void sample(bxw_call *call, const bxw_tree *tree, const bxw_samples *samples) {
    bxw_sample_job job = {.seed = samples->seed};
    bxw_query query = {.tree = tree,
                       .count = samples->count,
                       .rows_each = 1,
                       .wants_detail = true,
                       .batch = &job.batch,
                       .search = draw};
    const bxw_binding bindings[] = {
        {"point", samples->point, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.point},
        {"face", samples->face, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.face},
        {"uv", samples->uv, 2, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.uv},
        {"normal", samples->normal, 3, BXW_KIND_REAL, BXW_ROLE_OUTPUT, &job.batch.normal},
        {"geometry", samples->geometry, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT, &job.batch.geometry},
    };
    bxw_query_bind(&query, bindings, BXW_LENGTH(bindings));
    bxw_block block;
    if (!open_faces(call, tree, &job.faces) ||
        !bxw_allocate(call, &block, BXW_MEMORY_DEVICE, divide_weights(&job, NULL))) {
        return;
    }
    divide_weights(&job, block.pointer);
    const uint32_t count = job.faces.count;
    if (bxw_clear(call, job.largest, 255, sizeof *job.largest) &&
        BXW_RUN(call, sample_measure, &job, count) && BXW_RUN(call, sample_weigh, &job, count) &&
        bxw_scan(call, bxw_array_packed(job.weights, BXW_INT64, 1), count, NULL)) {
        bxw_query_run(call, &query);
    }
    bxw_release(call->context, block);
}

bxw_status bxw_tree_sample(bxw_context *context, const bxw_tree *tree, const bxw_samples *samples,
                           bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_require(&call, samples, "samples")) {
        sample(&call, tree, samples);
    }
    return bxw_call_end(&call);
}

double bxw_sample_fraction(uint64_t seed, int64_t index) {
    return sample_random(&(bxw_sample_job){.seed = seed, .first = index}, 0, 0);
}

static void inspect(bxw_call *call, const bxw_tree *tree, bxw_mesh_report *report,
                    bxw_view defects) {
    bxw_defect_job job = {0};
    const bxw_binding output = {"defects",     defects,         1,
                                BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &job.defects};
    const uint32_t count = tree->site->count;
    if (!open_faces(call, tree, &job.faces) || !bxw_binding_check(call, &output, count) ||
        !bxw_binding_open(call, &output, 0, count)) {
        return;
    }
    const size_t slot_count = (size_t)DEFECT_SLOTS_A_FACE * count;
    defect_counts copies[DEFECT_COPIES];
    job.owners = bxw_scratch(call, BXW_MEMORY_DEVICE, slot_count * sizeof *job.owners);
    job.uses = bxw_scratch(call, BXW_MEMORY_DEVICE, slot_count * sizeof *job.uses);
    job.counts = bxw_scratch(call, BXW_MEMORY_DEVICE, sizeof copies);
    if (bxw_clear(call, job.owners, 255, slot_count * sizeof *job.owners) &&
        bxw_clear(call, job.uses, 0, slot_count * sizeof *job.uses) &&
        bxw_clear(call, job.counts, 0, sizeof copies) && BXW_RUN(call, defect_meet, &job, count) &&
        BXW_RUN(call, defect_judge, &job, count) && bxw_binding_close(call, &output, 0, count) &&
        bxw_copy_now(call, copies, job.counts, sizeof copies)) {
        *report = (bxw_mesh_report){0};
        for (int k = 0; k < DEFECT_COPIES; k++) {
            report->edge_count += copies[k].edges;
            report->open_edge_count += copies[k].open_edges;
            report->branched_edge_count += copies[k].branched_edges;
            report->flipped_face_count += copies[k].flipped_faces;
            report->zero_area_face_count += copies[k].zero_area_faces;
        }
    }
}

bxw_status bxw_tree_report(bxw_context *context, const bxw_tree *tree, bxw_mesh_report *report,
                           bxw_view defects, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, report, "report")) {
        inspect(&call, tree, report, defects);
    }
    return bxw_call_end(&call);
}
