// The collision queries that have an answer for each pose.
#include "api/batch.h"
#include "api/collide/operands.h"
#include "api/collide/parts.h"
#include "api/solid.h"
#include "query/collide/nested.h"

enum {
    CPU_QUEUE = 1 << 14,
    GPU_QUEUE = 1 << 20,
    CPU_NESTED_GROUPS = 1 << 5,
    GPU_NESTED_GROUPS = 1 << 15
};

typedef struct pose_query {
    bxw_batch batch;
    bxw_query query;
    const bxw_tree *trees[2];
    bxw_clearance_job job;
} pose_query;

static uint32_t at_most(uint64_t count, uint32_t most) {
    return count < most ? (uint32_t)count : most;
}

static bool on_cpu(const bxw_call *call) {
    return call->context->options.device.kind == BXW_DEVICE_CPU;
}

static bool search_surfaces(bxw_call *call, bxw_clearance_job *job) {
    const uint64_t faces = (uint64_t)job->sides[0].count + job->sides[1].count;
    const int mark = call->block_count;
    job->capacity = at_most(faces * job->pose_count, on_cpu(call) ? CPU_QUEUE : GPU_QUEUE);
    job->queues = bxw_scratch(call, BXW_MEMORY_DEVICE, 2 * sizeof *job->queues * job->capacity);
    job->queue_sizes = bxw_scratch(call, BXW_MEMORY_DEVICE, CLEARANCE_ROUNDS * sizeof(uint32_t));
    bool going = BXW_RUN(call, clearance_begin, job, job->pose_count);
    for (job->round = 0; going && job->round < CLEARANCE_ROUNDS; job->round++) {
        going = BXW_RUN(call, clearance, job, job->round ? job->capacity : job->pose_count);
    }
    bxw_call_rewind(call, mark);
    return going;
}

static bool search_solids(bxw_call *call, const pose_query *asked) {
    const uint32_t poses = asked->job.pose_count;
    bxw_nested_job job = {.search = asked->job,
                          .wanted = bxw_scratch(call, BXW_MEMORY_DEVICE, sizeof(uint32_t))};
    const int mark = call->block_count;
    bool going =
        bxw_clear(call, job.wanted, 0, sizeof(uint32_t)) && BXW_RUN(call, nested_gate, &job, poses);
    for (job.side = 0; going && job.side < 2; job.side++) {
        job.holder = bxw_tree_view_of(asked->trees[job.side ^ 1U]).data;
        job.parts = bxw_parts_of(call, asked->trees[job.side], job.wanted);
        const uint64_t faces = job.search.sides[job.side].count;
        job.item_count =
            NESTED_GROUP * at_most(poses * (1 + (faces / NESTED_GROUP)),
                                   on_cpu(call) ? CPU_NESTED_GROUPS : GPU_NESTED_GROUPS);
        going = job.parts && BXW_RUN(call, nested, &job, job.item_count);
        bxw_call_rewind(call, mark);
    }
    return going;
}

static bool search(bxw_call *call, const bxw_query *query) {
    pose_query *asked = (pose_query *)query->batch;
    bxw_clearance_job *job = &asked->job;
    job->pose_count = asked->batch.count;
    job->states = bxw_scratch(call, BXW_MEMORY_DEVICE, job->pose_count * sizeof *job->states);
    return search_surfaces(call, job) && (!job->solids.data || search_solids(call, asked)) &&
           BXW_RUN(call, clearance_finish, job, job->pose_count);
}

static bool begin(bxw_call *call, const bxw_encounter *encounter, pose_query *asked) {
    bxw_binding poses[BXW_POSE_BINDINGS];
    asked->query = (bxw_query){.rows_each = 1, .batch = &asked->batch, .search = search};
    if (!bxw_encounter_bind(call, encounter, true, &asked->query.count, &asked->job.poses, poses)) {
        return false;
    }
    bxw_query_bind(&asked->query, poses, BXW_LENGTH(poses));
    asked->query.tree = asked->trees[0] = encounter->first;
    asked->job.self = !encounter->second;
    asked->trees[1] = asked->job.self ? encounter->first : encounter->second;
    asked->job.sides[0] = bxw_operand_of(encounter->first);
    asked->job.sides[1] = bxw_operand_of(asked->trees[1]);
    return true;
}

bxw_status bxw_tree_clearance(bxw_context *context, const bxw_encounter *encounter,
                              bxw_view max_distance, const bxw_clearance *clearance,
                              bxw_error *error) {
    bxw_call call;
    pose_query asked = {.job.max_distance.constant = INFINITY};
    bxw_clearance_job *job = &asked.job;
    if (bxw_call_begin(&call, context, error) && begin(&call, encounter, &asked) &&
        bxw_require(&call, clearance, "clearance")) {
        const bxw_role out = BXW_ROLE_OUTPUT;
        const bxw_binding bindings[] = {
            {"max_distance", max_distance, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &job->max_distance},
            {"distance", clearance->distance, 1, BXW_KIND_REAL, out, &job->distance},
            {"first_face", clearance->first_face, 1, BXW_KIND_ID, out, &job->first_face},
            {"second_face", clearance->second_face, 1, BXW_KIND_ID, out, &job->second_face},
            {"first_point", clearance->first_point, 3, BXW_KIND_REAL, out, &job->first_point},
            {"second_point", clearance->second_point, 3, BXW_KIND_REAL, out, &job->second_point},
        };
        job->names = clearance->first_face.data || clearance->second_face.data ||
                     clearance->first_point.data || clearance->second_point.data;
        bxw_query_bind(&asked.query, bindings, BXW_LENGTH(bindings));
        bxw_query_run(&call, &asked.query);
    }
    return bxw_call_end(&call);
}

static bool prepare_solids(bxw_call *call, const pose_query *asked) {
    return (!asked->job.self || bxw_fail(call, BXW_ERROR_ARGUMENT, "solids need a second tree")) &&
           bxw_solid_prepare(call, asked->trees[0]) && bxw_solid_prepare(call, asked->trees[1]);
}

bxw_status bxw_tree_collide(bxw_context *context, const bxw_encounter *encounter,
                            const bxw_collisions *collisions, bxw_error *error) {
    bxw_call call;
    pose_query asked = {.job.max_distance.constant = 0};
    if (bxw_call_begin(&call, context, error) && begin(&call, encounter, &asked) &&
        bxw_require(&call, collisions, "collisions") &&
        (!collisions->solids.data || prepare_solids(&call, &asked))) {
        const bxw_binding bindings[] = {
            {"surfaces", collisions->surfaces, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT,
             &asked.job.surfaces},
            {"solids", collisions->solids, 1, BXW_KIND_FLAG, BXW_ROLE_OUTPUT, &asked.job.solids},
        };
        bxw_query_bind(&asked.query, bindings, BXW_LENGTH(bindings));
        bxw_query_run(&call, &asked.query);
    }
    return bxw_call_end(&call);
}
