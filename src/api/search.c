// The batch queries of neighbours, overlaps and tetrahedra.
#include "boxwood/search.h"

#include <inttypes.h>

#include "api/batch.h"
#include "query/search/job.h"

enum { FOUND_OUTPUTS = 4 }; // `distance` is the last

typedef struct search {
    bxw_search_job job;
    bxw_query query;
    bxw_item_binding outputs[FOUND_OUTPUTS];
} search;

static bool is_cloud(const bxw_tree *tree) {
    return !tree->scene && tree->site->geometry_count == 1 && tree->parts &&
           bxw_tag_shape(tree->parts->tag) == BXW_SHAPE_POINTS;
}

static void begin(search *work, const bxw_tree *tree, const bxw_found *found) {
    static const bxw_found nothing;
    found = found ? found : &nothing;
    bxw_batch *batch = &work->job.batch;
    *work =
        (search){.job = {.max_distance.constant = INFINITY,
                         .radius = INFINITY,
                         .cloud = is_cloud(tree),
                         .point_count = is_cloud(tree) ? tree->site->count : 0},
                 .query = {.tree = tree,
                           .rows_each = 1,
                           .obstacles = BXW_TRAIT_SOLIDS | BXW_TRAIT_QUADS,
                           .lacks_winners = true,
                           .batch = batch},
                 .outputs = {{"face", &found->face, 1, BXW_KIND_ID, &batch->face},
                             {"geometry", &found->geometry, 1, BXW_KIND_ID, &batch->geometry},
                             {"instance", &found->instance, bxw_imax(tree->nesting, 1), BXW_KIND_ID,
                              &batch->instance},
                             {"distance", &found->distance, 1, BXW_KIND_REAL, &batch->measure}}};
}

static void bind_input(search *work, const char *name, bxw_view view, bxw_array *array) {
    bxw_query_bind(&work->query,
                   &(bxw_binding){name, view, 3, BXW_KIND_REAL, BXW_ROLE_REQUIRED, array}, 1);
    work->query.precise_input |= view.type == BXW_FLOAT64;
}

static void bind_limits(search *work, bxw_view max_distance) {
    bxw_query_bind(&work->query,
                   &(bxw_binding){"max_distance", max_distance, 1, BXW_KIND_REAL, BXW_ROLE_OPTIONAL,
                                  &work->job.max_distance},
                   1);
}

static bool bind_points(bxw_call *call, search *work, const bxw_points *points) {
    if (!bxw_require(call, points, "points")) {
        return false;
    }
    work->query.count = points->count;
    bind_input(work, "positions", points->positions, &work->job.positions);
    bind_limits(work, points->max_distance);
    bxw_query_bind_selections(&work->query, &points->selections);
    return true;
}

static bool bind_self(bxw_call *call, search *work, bxw_view max_distance) {
    work->job.self = true;
    work->query.count = work->query.tree->site->count;
    bind_limits(work, max_distance);
    return is_cloud(work->query.tree) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT,
                    "only a tree of one geometry of points can be searched against itself");
}

// Finds the positions of a chunk's queries, and their order.
static bool prepare(bxw_call *call, void *argument) {
    search *work = argument;
    bxw_search_job *job = &work->job;
    const uint32_t count = job->list.row_count;
    if (job->self) {
        job->positions = bxw_array_packed(NULL, job->batch.precise ? BXW_FLOAT64 : BXW_FLOAT32, 3);
        job->positions.data =
            bxw_scratch(call, BXW_MEMORY_DEVICE, (size_t)(count * job->positions.row_stride));
        if (!BXW_RUN(call, own_points, job, count)) {
            return false;
        }
    }
    job->order = bxw_query_order(call, work->query.tree, job->positions, count);
    return call->status == BXW_OK;
}

static uint32_t words_of(const search *work) {
    return work->job.measure_words + work->query.tree->nesting + 1;
}

static bxw_kernel near_kernel(const search *work) {
    return work->job.cloud ? BXW_KERNEL_cloud_list : BXW_KERNEL_near;
}

// As in closest points, only a fault that all worlds share fails a call.
static void check_even(bxw_call *call, const search *work, bool waits) {
    const uint32_t *uneven = work->job.batch.tree.uneven;
    uint32_t first = BXW_NONE;
    if (call->status == BXW_OK && uneven && !work->job.face_boxes &&
        (waits || bxw_query_waits(call->context, &work->query)) &&
        bxw_copy_now(call, &first, &uneven[1], sizeof first)) {
        bxw_check_even(call, first);
    }
}

// ---- The k nearest

static bool needs_no_list(const bxw_call *call, const search *work, uint32_t k) {
    const bool on_cpu = call->context->options.device.kind == BXW_DEVICE_CPU;
    return work->job.cloud && work->query.tree->store->plan.layout == BXW_LAYOUT_WIDE8 &&
           k <= (on_cpu ? SEARCH_FEW : SEARCH_MANY);
}

static bool search_nearest(bxw_call *call, const bxw_query *query) {
    search *work = (search *)query->batch;
    bxw_search_job *job = &work->job;
    const uint32_t k = (uint32_t)query->rows_each;
    job->list = (bxw_list_job){.first_row = job->batch.first,
                               .row_count = job->batch.count / k,
                               .words = words_of(work),
                               .length = k,
                               .item_count = job->batch.count};
    if (!prepare(call, work)) {
        return false;
    }
    if (needs_no_list(call, work, k)) {
        return BXW_RUN(call, cloud_few, job, job->list.row_count);
    }
    job->list.items = bxw_scratch(call, BXW_MEMORY_DEVICE,
                                  (size_t)job->batch.count * job->list.words * sizeof(uint32_t));
    return bxw_run(call, near_kernel(work), job, job->list.row_count) &&
           BXW_RUN(call, list_sort, &job->list, job->list.row_count) &&
           BXW_RUN(call, found, job, job->batch.count);
}

static void find_nearest(bxw_call *call, search *work, int64_t k) {
    if (k < 1 || k > BXW_MAX_NEIGHBOURS) {
        bxw_fail(call, BXW_ERROR_ARGUMENT, "k is %" PRId64 "; it must be from 1 to %d", k,
                 BXW_MAX_NEIGHBOURS);
        return;
    }
    work->job.measure_words = item_measure_words(bxw_query_is_precise(&work->query));
    work->query.rows_each = k;
    work->query.search = search_nearest;
    bxw_query_bind_outputs(&work->query, work->outputs, FOUND_OUTPUTS, BXW_ROLE_OUTPUT);
    bxw_query_run(call, &work->query);
    check_even(call, work, false);
}

// Follows bxw_tree_call_begin.
static bool begin_nearest(bxw_call *call, search *work, const bxw_tree *tree,
                          const bxw_found *found) {
    begin(work, tree, found);
    return bxw_require(call, found, "found");
}

bxw_status bxw_tree_nearest(bxw_context *context, const bxw_tree *tree, const bxw_points *points,
                            int64_t k, const bxw_found *found, bxw_error *error) {
    bxw_call call;
    search work;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        begin_nearest(&call, &work, tree, found) && bind_points(&call, &work, points)) {
        find_nearest(&call, &work, k);
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_self_nearest(bxw_context *context, const bxw_tree *tree, bxw_view max_distance,
                                 int64_t k, const bxw_found *found, bxw_error *error) {
    bxw_call call;
    search work;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        begin_nearest(&call, &work, tree, found) && bind_self(&call, &work, max_distance)) {
        find_nearest(&call, &work, k);
    }
    return bxw_call_end(&call);
}

// ---- Lists

static void find_lists(bxw_call *call, search *work, const bxw_list *list, bxw_kernel kernel) {
    const bool measures = work->job.measure_words != 0;
    if (!measures && work->outputs[FOUND_OUTPUTS - 1].view->data) {
        bxw_fail(call, BXW_ERROR_ARGUMENT, "distance is not an output of an overlap");
        return;
    }
    if (bxw_query_list(call, &work->query,
                       (bxw_listing){.list = list,
                                     .words = words_of(work),
                                     .outputs = work->outputs,
                                     .output_count = FOUND_OUTPUTS - !measures,
                                     .list_job = &work->job.list,
                                     .search = kernel,
                                     .finish = BXW_KERNEL_found,
                                     .prepare = prepare})) {
        check_even(call, work,
                   list->total || list->reserve ||
                       bxw_view_is_foreign(call->context, list->offsets));
    }
}

static void find_within(bxw_call *call, search *work, double radius, const bxw_list *list,
                        bool measures) {
    work->job.radius = radius;
    work->job.measure_words = measures ? item_measure_words(bxw_query_is_precise(&work->query)) : 0;
    if (radius >= 0) {
        find_lists(call, work, list, near_kernel(work));
    } else {
        bxw_fail(call, BXW_ERROR_ARGUMENT, "radius is %g; it must be 0 or more", radius);
    }
}

static bxw_status list_near(bxw_context *context, const bxw_tree *tree, const bxw_points *points,
                            double radius, const bxw_list *list, const bxw_found *found,
                            bool measures, bxw_error *error) {
    bxw_call call;
    search work;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        begin(&work, tree, found);
        if (bind_points(&call, &work, points)) {
            find_within(&call, &work, radius, list, measures);
        }
    }
    return bxw_call_end(&call);
}

bxw_status bxw_tree_within(bxw_context *context, const bxw_tree *tree, const bxw_points *points,
                           double radius, const bxw_list *list, const bxw_found *found,
                           bxw_error *error) {
    return list_near(context, tree, points, radius, list, found, true, error);
}

bxw_status bxw_tree_overlap_spheres(bxw_context *context, const bxw_tree *tree,
                                    const bxw_points *centres, double radius, const bxw_list *list,
                                    const bxw_found *found, bxw_error *error) {
    return list_near(context, tree, centres, radius, list, found, false, error);
}

bxw_status bxw_tree_self_within(bxw_context *context, const bxw_tree *tree, bxw_view max_distance,
                                double radius, const bxw_list *list, const bxw_found *found,
                                bxw_error *error) {
    bxw_call call;
    search work;
    if (bxw_tree_call_begin(&call, context, tree, error)) {
        begin(&work, tree, found);
        if (bind_self(&call, &work, max_distance)) {
            find_within(&call, &work, radius, list, true);
        }
    }
    return bxw_call_end(&call);
}

// In float32, points and boxes are their own boxes.
static bool has_only_boxes(const search *work) {
    const bxw_tree *tree = work->query.tree;
    bool only = !tree->scene && tree->parts && !bxw_query_is_precise(&work->query);
    for (uint32_t k = 0; only && k < tree->site->geometry_count; k++) {
        const bxw_shape shape = bxw_tag_shape(tree->parts[k].tag);
        only = shape == BXW_SHAPE_POINTS || shape == BXW_SHAPE_BOXES;
    }
    return only;
}

bxw_status bxw_tree_overlap_boxes(bxw_context *context, const bxw_tree *tree,
                                  const bxw_boxes *boxes, const bxw_list *list,
                                  const bxw_found *found, bxw_error *error) {
    bxw_call call;
    search work;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, boxes, "boxes")) {
        begin(&work, tree, found);
        bind_input(&work, "lower", boxes->lower, &work.job.positions);
        bind_input(&work, "upper", boxes->upper, &work.job.upper);
        bxw_query_bind_selections(&work.query, &boxes->selections);
        work.job.face_boxes = boxes->face_boxes || has_only_boxes(&work);
        work.query.count = boxes->count;
        work.query.obstacles = BXW_TRAIT_QUADS | (work.job.face_boxes ? 0 : BXW_TRAIT_SOLIDS);
        find_lists(&call, &work, list, BXW_KERNEL_boxes);
    }
    return bxw_call_end(&call);
}

// ---- Tetrahedra

static bool search_location(bxw_call *call, const bxw_query *query) {
    search *work = (search *)query->batch;
    work->job.list.row_count = work->job.batch.count;
    return prepare(call, work) && BXW_RUN(call, locate, &work->job, work->job.batch.count);
}

static void locate(bxw_call *call, const bxw_tree *tree, const bxw_points *points,
                   const bxw_location *location) {
    const bxw_found names = {
        .face = location->face, .geometry = location->geometry, .instance = location->instance};
    search work;
    begin(&work, tree, &names);
    work.outputs[FOUND_OUTPUTS - 1] =
        (bxw_item_binding){"weights", &location->weights, 4, BXW_KIND_REAL, &work.job.weights};
    bxw_query_bind_outputs(&work.query, work.outputs, FOUND_OUTPUTS, BXW_ROLE_OUTPUT);
    work.query.locates = true;
    work.query.obstacles = 0;
    work.query.search = search_location;
    if (bind_points(call, &work, points) &&
        (!points->max_distance.data ||
         bxw_fail(call, BXW_ERROR_ARGUMENT, "bxw_tree_locate takes no max_distance"))) {
        bxw_query_run(call, &work.query);
    }
}

bxw_status bxw_tree_locate(bxw_context *context, const bxw_tree *tree, const bxw_points *points,
                           const bxw_location *location, bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        bxw_require(&call, location, "location")) {
        locate(&call, tree, points, location);
    }
    return bxw_call_end(&call);
}
