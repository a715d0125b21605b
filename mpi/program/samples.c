// The samples that choose a sign. Each rank draws those that fall in its part of the area.
#include "shard.h"

#include <boxwood/part.h>
#include <math.h>

// 0 for an inactive one.
static double twice_area(const triangle_mesh *mesh, int64_t face) {
    double sides[2][3];
    for (int axis = 0; axis < 3; axis++) {
        double corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = mesh_coordinate(mesh, mesh->indices[(3 * face) + k], axis);
            if (!(fabs(corners[k]) <= BXW_MAX_COORDINATE)) {
                return 0;
            }
        }
        sides[0][axis] = corners[1] - corners[0];
        sides[1][axis] = corners[2] - corners[0];
    }
    double squares = 0;
    for (int x = 0; x < 3; x++) {
        double normal =
            (sides[0][x] * sides[1][(x + 1) % 3]) - (sides[1][x] * sides[0][(x + 1) % 3]);
        squares += normal * normal;
    }
    return sqrt(squares);
}

// A tree of the one face puts the sample where a tree of all would.
static void draw_on(rank_group *ranks, bxw_context *context, const triangle_mesh *mesh,
                    int64_t face, int index, surface_samples *samples) {
    double corners[9];
    for (int k = 0; k < 9; k++) {
        corners[k] = mesh_coordinate(mesh, mesh->indices[(3 * face) + (k / 3)], k % 3);
    }
    bxw_geometry geometry = {bxw_host_view(corners, BXW_FLOAT64, 3), 3, .face_count = 1};
    surface_samples all = {0};
    bxw_samples wanted = {.count = index + 1,
                          .point = bxw_host_view(all.points, BXW_FLOAT64, 3),
                          .normal = bxw_host_view(all.normals, BXW_FLOAT64, 3)};
    bxw_tree *tree = NULL;
    if (RANKS_CALL(ranks, bxw_tree_build, context, &geometry, NULL, &tree) &&
        RANKS_CALL(ranks, bxw_tree_sample, context, tree, &wanted)) {
        memcpy(samples->points[index], all.points[index], sizeof *all.points);
        memcpy(samples->normals[index], all.normals[index], sizeof *all.normals);
    }
    bxw_tree_destroy(tree);
}

// The first place whose running sum is above the target, or else the last.
static int64_t find_sum(const double *sums, int64_t count, double target) {
    int64_t first = 0;
    for (int64_t last = count - 1; first < last;) {
        int64_t middle = (first + last) / 2;
        if (sums[middle] > target) {
            last = middle;
        } else {
            first = middle + 1;
        }
    }
    return first;
}

void samples_draw(rank_group *ranks, const triangle_mesh *mesh, surface_samples *samples) {
    double *sums = bxw_ranks_allocate(ranks, mesh->triangle_count, sizeof *sums);
    double *rank_sums = bxw_ranks_allocate(ranks, ranks->size, sizeof *rank_sums);
    for (int64_t face = 0; rank_sums && face < mesh->triangle_count; face++) {
        sums[face] = rank_sums[ranks->rank] += twice_area(mesh, face);
    }
    if (!bxw_ranks_reduce(ranks, rank_sums, ranks->size, MPI_DOUBLE, MPI_SUM) || !rank_sums) {
        return;
    }
    for (int rank = 1; rank < ranks->size; rank++) {
        rank_sums[rank] += rank_sums[rank - 1];
    }
    double total = rank_sums[ranks->size - 1];
    bxw_context *context = NULL;
    RANKS_DO(ranks, bxw_context_create, &(bxw_context_options){.thread_count = 1}, &context);
    // All bits set are a NaN, and leave the bits of the rank that draws the sample.
    memset(samples, 0xff, sizeof *samples);
    for (int index = 0; index < PROBE_COUNT && total > 0; index++) {
        double target = bxw_sample_fraction(0, index) * total;
        if (find_sum(rank_sums, ranks->size, target) == ranks->rank && mesh->triangle_count > 0) {
            target -= ranks->rank ? rank_sums[ranks->rank - 1] : 0;
            draw_on(ranks, context, mesh, find_sum(sums, mesh->triangle_count, target), index,
                    samples);
        }
    }
    bxw_context_destroy(context);
    bxw_ranks_release(ranks, sums);
    bxw_ranks_reduce(ranks, samples, sizeof *samples / sizeof(uint64_t), MPI_UINT64_T, MPI_BAND);
}
