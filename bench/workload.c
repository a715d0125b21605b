#include "workload.h"

#include "support.h"

#include <boxwood/scene.h>

#define DEFAULTS .quality = BXW_QUALITY_MEDIUM
#define HIGH .quality = BXW_QUALITY_HIGH

const workload workloads[] = {
    {"build-fast", TIME_BUILD, QUERY_CLOSEST, SET_NEAR, {.quality = BXW_QUALITY_LOW}},
    {"build-wide",
     TIME_BUILD,
     QUERY_CLOSEST,
     SET_NEAR,
     {DEFAULTS, .builder = BXW_BUILDER_PLOC, .layout = BXW_LAYOUT_WIDE8}},
    {"build-sah", TIME_BUILD, QUERY_CLOSEST, SET_NEAR, {DEFAULTS, .builder = BXW_BUILDER_SAH}},
    {"refit", TIME_REFIT, QUERY_CLOSEST, SET_NEAR, {DEFAULTS}},
    {"scan", TIME_QUERY, QUERY_FIRST_HIT, SET_SCAN, {HIGH}},
    {"bounce", TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, {HIGH}},
    {"shadow", TIME_QUERY, QUERY_OCCLUDED, SET_BOUNCE, {HIGH}},
    {"far", TIME_QUERY, QUERY_CLOSEST, SET_FAR, {HIGH}},
    {"near", TIME_QUERY, QUERY_CLOSEST, SET_NEAR, {HIGH}},
    {"job-rays", TIME_BUILD | TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, {DEFAULTS}},
    {"job-points", TIME_BUILD | TIME_QUERY, QUERY_CLOSEST, SET_FAR, {DEFAULTS}},
    {0},
};

bxw_geometry geometry_of(const array *vertices, const array *faces) {
    return (bxw_geometry){.vertices = array_view(vertices),
                          .vertex_count = vertices->row_count,
                          .indices = array_view(faces),
                          .face_count = faces->row_count};
}

bxw_tree *build_or_die(bxw_context *context, bxw_geometry geometry,
                       const bxw_build_options *options) {
    bxw_tree *tree;
    bxw_error error;
    require(bxw_tree_build(context, &geometry, options, &tree, &error), &error);
    return tree;
}

bxw_tree *place_or_die(bxw_context *context, const bxw_tree *mesh, const void *poses, int count,
                       int32_t open_levels) {
    const int32_t first = 0;
    bxw_instances instances = {
        .count = count,
        .trees = &mesh,
        .tree_count = 1,
        .tree_indices = {.data = &first, .type = BXW_INT32},
        .poses.matrices = bxw_host_view(poses, BXW_FLOAT32, 12),
        .open_levels = {.data = &open_levels, .type = BXW_INT32},
    };
    bxw_tree *placed;
    bxw_error error;
    require(bxw_scene_build(context, &instances, NULL, &placed, &error), &error);
    return placed;
}

array workload_answers(const workload *work, int64_t count, bxw_device_kind device) {
    return array_create(count, 1, work->query == QUERY_OCCLUDED ? BXW_UINT8 : BXW_FLOAT32, device);
}

bxw_rays rays_from_rows(bxw_view rows, int64_t count) {
    bxw_rays rays = {.count = count, .origins = rows, .directions = rows};
    rays.directions.data = (const float *)rows.data + 3;
    return rays;
}

void workload_query(const workload *work, bxw_context *context, const bxw_tree *tree,
                    bxw_view queries, const array *answers) {
    bxw_view output = array_view(answers);
    bxw_error error;
    bxw_status status;
    if (work->query == QUERY_CLOSEST) {
        bxw_points points = {.count = answers->row_count, .positions = queries};
        bxw_closest closest = {.distance = output};
        status = bxw_tree_closest_point(context, tree, &points, &closest, &error);
    } else {
        bxw_rays rays = rays_from_rows(queries, answers->row_count);
        bxw_hits hits = {.t = output};
        status = work->query == QUERY_OCCLUDED
                     ? bxw_tree_occluded(context, tree, &rays, output, &error)
                     : bxw_tree_raycast(context, tree, &rays, &hits, &error);
    }
    require(status, &error);
}
