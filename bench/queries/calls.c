// The library call behind each query, and their table.
#include "calls.h"

#include "../workload.h"
#include "inputs.h"

#include <boxwood/collide.h>
#include <boxwood/search.h>
#include <boxwood/solid.h>
#include <math.h>

enum { GRID_SIDE = 256, BAND_CELLS = 3 };

static bxw_points points_of(const trial *self, query_set set) {
    const array *positions = &self->stage->input->sets[set];
    return (bxw_points){.count = positions->row_count, .positions = array_view(positions)};
}

static int64_t face_count(const trial *self) {
    return self->stage->input->faces.row_count;
}

static bxw_view reals(trial *self, int64_t count) {
    return trial_output(self, count, 1, BXW_FLOAT32);
}

static bxw_view ids(trial *self, int64_t count) {
    return trial_output(self, count, 1, BXW_INT32);
}

static bxw_view flags(trial *self, int64_t count) {
    return trial_output(self, count, 1, BXW_UINT8);
}

// ---- Searches

static bxw_status ask_all_hits(trial *self) {
    const array *rows = &self->stage->input->sets[SET_BOUNCE];
    bxw_rays rays = rays_from_rows(array_view(rows), rows->row_count);
    bxw_list list = trial_list(self, rays.count);
    bxw_hits hits = {.t = reals(self, list.capacity)};
    hits.face = ids(self, list.capacity);
    return bxw_tree_all_hits(self->context, self->tree, &rays, &list, &hits, self->error);
}

static bxw_found neighbours(trial *self, int64_t count) {
    bxw_view distance = reals(self, count);
    return (bxw_found){.distance = distance, .face = ids(self, count)};
}

static bxw_status nearest(trial *self, int k) {
    bxw_points points = points_of(self, SET_NEAR);
    bxw_found found = neighbours(self, points.count * k);
    return bxw_tree_nearest(self->context, self->tree, &points, k, &found, self->error);
}

static bxw_status ask_knn8(trial *self) {
    return nearest(self, 8);
}

static bxw_status ask_knn64(trial *self) {
    return nearest(self, 64);
}

static bxw_status ask_self_knn8(trial *self) {
    bxw_found found = neighbours(self, self->stage->input->vertices.row_count * 8);
    return bxw_tree_self_nearest(self->context, self->tree, (bxw_view){0}, 8, &found, self->error);
}

static bxw_status ask_radius(trial *self) {
    bxw_points points = points_of(self, SET_NEAR);
    bxw_list list = trial_list(self, points.count);
    bxw_found found = neighbours(self, list.capacity);
    return bxw_tree_within(self->context, self->tree, &points, 2 * self->stage->edge, &list, &found,
                           self->error);
}

static bxw_status ask_boxes(trial *self) {
    bxw_view rows = trial_input(self, make_boxes);
    bxw_boxes boxes = {.count = self->made.row_count, .lower = rows, .upper = from_column(rows, 3)};
    bxw_list list = trial_list(self, boxes.count);
    bxw_found found = {.face = ids(self, list.capacity)};
    return bxw_tree_overlap_boxes(self->context, self->tree, &boxes, &list, &found, self->error);
}

static bxw_status ask_spheres(trial *self) {
    bxw_points centres = points_of(self, SET_NEAR);
    bxw_list list = trial_list(self, centres.count);
    bxw_found found = {.face = ids(self, list.capacity)};
    return bxw_tree_overlap_spheres(self->context, self->tree, &centres, self->stage->edge, &list,
                                    &found, self->error);
}

static bxw_status ask_locate(trial *self) {
    bxw_points points = points_of(self, SET_FAR);
    bxw_location location = {.face = ids(self, points.count)};
    location.weights = trial_output(self, points.count, 4, BXW_FLOAT32);
    return bxw_tree_locate(self->context, self->tree, &points, &location, self->error);
}

// ---- Solids

static bxw_status signed_distance(trial *self, bxw_sign sign) {
    bxw_points points = points_of(self, SET_FAR);
    bxw_closest closest = {.distance = reals(self, points.count)};
    return bxw_tree_signed_distance(self->context, self->tree, &points, sign, &closest,
                                    self->error);
}

static bxw_status ask_sdf(trial *self) {
    return signed_distance(self, BXW_SIGN_WINDING);
}

static bxw_status ask_side(trial *self) {
    return signed_distance(self, BXW_SIGN_SIDE);
}

static bxw_status ask_contains(trial *self) {
    bxw_points points = points_of(self, SET_FAR);
    return bxw_tree_contains(self->context, self->tree, &points, flags(self, points.count),
                             self->error);
}

static bxw_status ask_winding(trial *self) {
    bxw_points points = points_of(self, SET_FAR);
    return bxw_tree_winding_number(self->context, self->tree, &points, reals(self, points.count),
                                   self->error);
}

static bxw_status distance_grid(trial *self, int band_cells) {
    bxw_grid grid = {0};
    for (int axis = 0; axis < 3; axis++) {
        double size = bxw_component(bxw_box_size(self->stage->input->bounds), axis);
        grid.shape[axis] = GRID_SIDE;
        grid.spacing[axis] = 1.2 * size / (GRID_SIDE - 1);
        grid.origin[axis] = bxw_component(self->stage->input->bounds.lower, axis) - 0.1 * size;
        grid.band = fmax(grid.band, band_cells * grid.spacing[axis]);
    }
    bxw_view distance = reals(self, (int64_t)GRID_SIDE * GRID_SIDE * GRID_SIDE);
    return bxw_tree_distance_grid(self->context, self->tree, &grid, distance, self->error);
}

static bxw_status ask_grid(trial *self) {
    return distance_grid(self, 0);
}

static bxw_status ask_band(trial *self) {
    return distance_grid(self, BAND_CELLS);
}

static bxw_status ask_sample(trial *self) {
    bxw_samples samples = {.count = points_of(self, SET_FAR).count};
    samples.point = trial_output(self, samples.count, 3, BXW_FLOAT32);
    return bxw_tree_sample(self->context, self->tree, &samples, self->error);
}

static bxw_status ask_report(trial *self) {
    bxw_mesh_report report;
    return bxw_tree_report(self->context, self->tree, &report, flags(self, face_count(self)),
                           self->error);
}

// ---- Collision

// The tree against itself or, with poses, against its copies.
static bxw_encounter encounter_of(trial *self, bxw_poses *poses) {
    if (!self->asked->pose_count) {
        return (bxw_encounter){.first = self->tree, .pose_count = 1};
    }
    *poses = poses_from_rows(trial_input(self, make_poses));
    return (bxw_encounter){self->tree, self->tree, poses, self->asked->pose_count};
}

static bxw_status count_candidates(trial *self) {
    bxw_encounter encounter = {.first = self->tree};
    bxw_list list = trial_list(self, face_count(self));
    return bxw_tree_candidate_pairs(self->context, &encounter, &list, NULL, self->error);
}

static bxw_status list_candidates(trial *self) {
    bxw_encounter encounter = {.first = self->tree};
    bxw_list list = trial_list(self, face_count(self));
    bxw_view faces = ids(self, list.capacity);
    return bxw_tree_candidate_pairs(self->context, &encounter, &list, &faces, self->error);
}

bxw_status ask_intersections(trial *self) {
    bxw_poses poses;
    bxw_encounter encounter = encounter_of(self, &poses);
    bxw_list list = trial_list(self, encounter.pose_count * face_count(self));
    bxw_view faces = ids(self, list.capacity);
    return bxw_tree_intersecting_pairs(self->context, &encounter, &list, &faces, self->error);
}

bxw_status ask_clearance(trial *self) {
    bxw_poses poses;
    bxw_encounter encounter = encounter_of(self, &poses);
    bxw_clearance clearance = {.distance = reals(self, encounter.pose_count)};
    clearance.first_point = trial_output(self, encounter.pose_count, 3, BXW_FLOAT32);
    clearance.second_point = trial_output(self, encounter.pose_count, 3, BXW_FLOAT32);
    return bxw_tree_clearance(self->context, &encounter, (bxw_view){0}, &clearance, self->error);
}

bxw_status ask_surfaces(trial *self) {
    bxw_poses poses;
    bxw_encounter encounter = encounter_of(self, &poses);
    bxw_collisions collisions = {.surfaces = flags(self, encounter.pose_count)};
    return bxw_tree_collide(self->context, &encounter, &collisions, self->error);
}

bxw_status ask_solids(trial *self) {
    bxw_poses poses;
    bxw_encounter encounter = encounter_of(self, &poses);
    bxw_collisions collisions = {.solids = flags(self, encounter.pose_count)};
    return bxw_tree_collide(self->context, &encounter, &collisions, self->error);
}

static bxw_status near_pairs(trial *self, bool edges, bool swept) {
    bxw_proximity proximity = {.first = self->tree, .margin = self->stage->edge / 10};
    proximity.first_ends = swept ? trial_input(self, make_ends) : proximity.first_ends;
    bxw_list list = trial_list(self, face_count(self));
    bxw_near_pairs pairs = {.vertices = trial_output(self, list.capacity, 4, BXW_INT32)};
    return (edges ? bxw_tree_edge_pairs : bxw_tree_vertex_face_pairs)(self->context, &proximity,
                                                                      &list, &pairs, self->error);
}

static bxw_status ask_vertices(trial *self) {
    return near_pairs(self, false, false);
}

static bxw_status ask_edges(trial *self) {
    return near_pairs(self, true, false);
}

static bxw_status ask_swept_vertices(trial *self) {
    return near_pairs(self, false, true);
}

static bxw_status ask_swept_edges(trial *self) {
    return near_pairs(self, true, true);
}

// An open mesh's winding number is within 0.01 on each tree, so its sign may differ near 0.5.
#define BY_WINDING .doubtful = 0.002

const query queries[] = {
    {"sdf", ask_sdf, OF_MESH, BY_WINDING},
    {"knn8", ask_knn8, .subject = OF_VERTICES},
    {"selfpairs", .call = count_candidates},
    {"selfpairs-list", .call = list_candidates},
    {"all-hits", .call = ask_all_hits},
    {"knn64", ask_knn64, .subject = OF_VERTICES},
    {"self-knn8", ask_self_knn8, .subject = OF_VERTICES},
    {"radius", ask_radius, .subject = OF_VERTICES},
    {"boxes", .call = ask_boxes},
    {"spheres", .call = ask_spheres},
    {"locate", ask_locate, .subject = OF_TETRAHEDRA},
    {"contains", ask_contains, OF_MESH, BY_WINDING},
    {"winding", ask_winding, OF_MESH, .tolerance = 0.02},
    {"side", .call = ask_side},
    {"grid", ask_grid, OF_MESH, BY_WINDING},
    {"band", ask_band, OF_MESH, BY_WINDING},
    {"sample", .call = ask_sample},
    {"report", .call = ask_report},
    {"self-intersect", .call = ask_intersections},
    {"intersect", ask_intersections, .placement = TOUCHING, .pose_count = 1},
    {"clearance", ask_clearance, .placement = NEAR, .pose_count = 1},
    {"collide", ask_surfaces, .placement = SCATTERED, .pose_count = 100000},
    {"collide-solids", ask_solids, BY_WINDING, .placement = SCATTERED, .pose_count = 1000},
    {"cloth-vertices", .call = ask_vertices},
    {"cloth-edges", .call = ask_edges},
    {"swept-vertices", .call = ask_swept_vertices},
    {"swept-edges", .call = ask_swept_edges},
    {0},
};
