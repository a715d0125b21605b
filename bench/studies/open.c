// What entering meshes below their roots gains, where large instances overlap.
#include "../check.h"
#include "../support.h"
#include "study.h"

#include <math.h>
#include <stdio.h>

enum { COPY_COUNT = 4, MOST_LEVELS = 2 };
static const float SHIFT = 0.2F; // at most, along each axis, of the mesh's diagonal

typedef float pose[3][4];

// Turns about the mesh's centre, and shifts. Copy 0 stays, so the bounce rays start on its faces.
static void make_pose(int copy, bxw_box bounds, pose rows) {
    bxw_vec draws[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 0}};
    for (int i = 0; copy > 0 && i < 3; i++) {
        uint64_t draw = 9 * copy + 3 * i;
        draws[i] =
            bxw_vec_make(2 * (float)random_share(draw) - 1, 2 * (float)random_share(draw + 1) - 1,
                         2 * (float)random_share(draw + 2) - 1);
    }
    bxw_vec x = bxw_normalise(draws[0]), z = bxw_normalise(bxw_cross(x, draws[1]));
    bxw_vec axes[3] = {x, bxw_cross(z, x), z};
    bxw_vec centre = bxw_box_centre(bounds);
    bxw_vec target = bxw_add_scaled(centre, draws[2], SHIFT * bxw_length(bxw_box_size(bounds)));
    for (int row = 0; row < 3; row++) {
        memcpy(rows[row], &axes[row], sizeof axes[row]);
        rows[row][3] = bxw_component(target, row) - bxw_dot(axes[row], centre);
    }
}

// All the copies as one mesh. It borrows the queries of `input`.
static scene flatten(const scene *input, pose poses[COPY_COUNT]) {
    int64_t vertex_count = input->vertices.row_count, index_count = 3 * input->faces.row_count;
    scene flat = *input;
    snprintf(flat.name, sizeof flat.name, "copies");
    flat.vertices = array_create(COPY_COUNT * vertex_count, 3, BXW_FLOAT32, input->device);
    flat.faces = array_create(COPY_COUNT * input->faces.row_count, 3, BXW_INT32, input->device);
    const bxw_vec *own_vertices = input->vertices.host;
    const int32_t *own_indices = input->faces.host;
    float *coordinate = flat.vertices.host;
    int32_t *index = flat.faces.host;
    for (int copy = 0; copy < COPY_COUNT; copy++) {
        for (int64_t i = 0; i < 3 * vertex_count; i++) {
            const float *row = poses[copy][i % 3];
            *coordinate++ =
                bxw_dot(bxw_vec_make(row[0], row[1], row[2]), own_vertices[i / 3]) + row[3];
        }
        for (int64_t i = 0; i < index_count; i++) {
            *index++ = own_indices[i] + (int32_t)(copy * vertex_count);
        }
    }
    array_upload(&flat.vertices);
    array_upload(&flat.faces);
    return flat;
}

// Closed instances must agree with the flat mesh but for rounding, and open ones with them exactly.
static void time_rays(const bench *self, const scene *flat, const workload *work,
                      bxw_tree *const *placed, bxw_tree *flat_tree, double *ms) {
    cell joined = cell_run_on(work, flat, self->context, flat_tree);
    ms[MOST_LEVELS + 1] = answers_are_right(&joined) ? joined.ms : NAN;
    cell closed = cell_run_on(work, flat, self->context, placed[0]);
    ms[0] = checksums_match(&closed, &joined) ? closed.ms : NAN;
    for (int levels = 1; levels <= MOST_LEVELS; levels++) {
        cell opened = cell_run_on(work, flat, self->context, placed[levels]);
        ms[levels] = answers_match(&opened, &closed, 0) ? opened.ms : NAN;
        cell_destroy(&opened);
    }
    cell_destroy(&closed);
    cell_destroy(&joined);
}

static bool run_open(const bench *self, const scene *input) {
    static const char *const cases[] = {"levels-0", "levels-1", "levels-2", "flat"};
    pose poses[COPY_COUNT];
    bxw_box bounds = input->bounds;
    for (int copy = 0; copy < COPY_COUNT; copy++) {
        make_pose(copy, bounds, poses[copy]);
    }
    scene flat = flatten(input, poses);
    bxw_build_options high =
        with_overrides((bxw_build_options){.quality = BXW_QUALITY_HIGH}, &self->settings);
    bxw_tree *flat_tree =
        build_or_die(self->context, geometry_of(&flat.vertices, &flat.faces), &high);
    bxw_tree *mesh =
        build_or_die(self->context, geometry_of(&input->vertices, &input->faces), &high);
    bxw_tree *placed[MOST_LEVELS + 1];
    for (int levels = 0; levels <= MOST_LEVELS; levels++) {
        placed[levels] = place_or_die(self->context, mesh, poses, COPY_COUNT, levels);
    }

    double bounce[COUNT_OF(cases)], scan[COUNT_OF(cases)];
    time_rays(self, &flat, &(workload){"bounce", TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, high},
              placed, flat_tree, bounce);
    time_rays(self, &flat, &(workload){"scan", TIME_QUERY, QUERY_FIRST_HIT, SET_SCAN, high}, placed,
              flat_tree, scan);
    bool passed = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double figures[] = {bounce[i], bounce[i] / bounce[0], scan[i], scan[i] / scan[0]};
        passed &= study_print(self, input->name, cases[i], figures, COUNT_OF(figures));
    }

    for (int levels = 0; levels <= MOST_LEVELS; levels++) {
        bxw_tree_destroy(placed[levels]);
    }
    bxw_tree_destroy(mesh);
    bxw_tree_destroy(flat_tree);
    array_destroy(&flat.vertices);
    array_destroy(&flat.faces);
    return passed;
}

const study OPEN_STUDY = {
    .name = "open",
    .columns = "bounce\tbounce_ratio\tscan\tscan_ratio",
    .run_on_scene = run_open,
};
