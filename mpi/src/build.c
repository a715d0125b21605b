// Takes the ranks' parts, finds the origin of the whole, and builds a tree on each rank.
#include "keys.h"
#include "top.h"
#include "views.h"

#include <inttypes.h>

#define MAX_ROUND_BYTES ((int64_t)1 << 30)

static bool check_options(rank_group *ranks, const bxw_mpi_options *options) {
    return RANKS_REQUIRE(ranks, (unsigned)options->placement <= BXW_MPI_AS_GIVEN,
                         "placement %d is not one of: auto, replicate, curve, as given",
                         (int)options->placement) &&
           RANKS_REQUIRE(ranks, (uint64_t)options->round_bytes <= MAX_ROUND_BYTES,
                         "round_bytes is %" PRId64 "; it must be from 0 to 2^30",
                         options->round_bytes) &&
           RANKS_REQUIRE(ranks, !options->allocator.allocate == !options->allocator.release,
                         "the allocator needs both of its functions, or neither");
}

static bool check_part(rank_group *ranks, const bxw_geometry *part, bxw_view ids) {
    const int64_t count = part->face_count;
    return RANKS_REQUIRE(ranks, (uint64_t)count <= BXW_MAX_FACES,
                         "face_count is %" PRId64 "; it must be from 0 to 2^30", count) &&
           RANKS_REQUIRE(ranks,
                         part->shape == BXW_SHAPE_TRIANGLES || part->shape == BXW_SHAPE_POINTS,
                         "a tree over ranks takes triangles or points") &&
           (!count || RANKS_REQUIRE(ranks, part->vertices.data, "vertices is NULL")) &&
           bxw_view_suits(ranks, "vertices", part->vertices, count, 3, READS_REALS) &&
           bxw_view_suits(ranks, "indices", part->indices, count, 3, READS_INTEGERS) &&
           bxw_view_suits(ranks, "radii", part->radii, count, 1, IS_REFUSED) &&
           bxw_view_suits(ranks, "ids", ids, count, 1, READS_INTEGERS);
}

// An empty part has a say only if all are empty.
static bool agree_on_kind(bxw_mpi_tree *tree, const bxw_geometry *part) {
    rank_group *ranks = &tree->ranks;
    const bool counts = !bxw_ranks_any(ranks, part->face_count > 0) || part->face_count > 0;
    tree->kind.shape = (bxw_shape)bxw_ranks_same(ranks, "their shape", counts, part->shape);
    tree->kind.flags = (uint32_t)bxw_ranks_same(ranks, "their flags", counts, part->flags);
    tree->kind.type = (bxw_type)bxw_ranks_same(ranks, "the type of their vertices",
                                               part->face_count > 0, part->vertices.type);
    tree->faces = faces_make(&tree->kind);
    return !ranks->stopped;
}

static void copy_face(bxw_mpi_tree *tree, const bxw_geometry *part, int64_t index, int64_t id) {
    const int corner_count = kind_corner_count(&tree->kind);
    packed_face face = {.id = id};
    for (int corner = 0; corner < corner_count; corner++) {
        const int64_t vertex =
            bxw_view_integer(part->indices, index, corner, (index * corner_count) + corner);
        if (vertex < 0 || vertex >= part->vertex_count) {
            bxw_ranks_fail(&tree->ranks, BXW_ERROR_GEOMETRY,
                           "face %" PRId64 " uses vertex %" PRId64 ", but the part has %" PRId64,
                           index, vertex, part->vertex_count);
            return;
        }
        for (int axis = 0; axis < 3; axis++) {
            const double value = view_real(part->vertices, vertex, axis, 0);
            if (tree->kind.type == BXW_FLOAT32) {
                face.corners.narrow[(3 * corner) + axis] = (float)value;
            } else {
                face.corners.wide[(3 * corner) + axis] = value;
            }
        }
    }
    if (RANKS_REQUIRE(&tree->ranks, id >= 0, "face %" PRId64 " has the negative id %" PRId64, index,
                      id)) {
        bxw_faces_add(&tree->ranks, &tree->faces, &face);
    }
}

static bool copy_part(bxw_mpi_tree *tree, const bxw_geometry *part, bxw_view ids) {
    rank_group *ranks = &tree->ranks;
    const int64_t count = part->face_count;
    const bool named = bxw_ranks_same(ranks, "whether they give ids", count > 0, ids.data != NULL);
    int64_t end = 0;
    if (ranks->stopped || !bxw_ranks_check(ranks, MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM,
                                                           ranks->communicator))) {
        return false;
    }
    bxw_faces_reserve(ranks, &tree->faces, count);
    for (int64_t k = 0; k < count && ranks_ok(ranks); k++) {
        copy_face(tree, part, k, bxw_view_integer(ids, k, 0, end - count + k));
    }
    const bool sorted = bxw_faces_sort(ranks, &tree->faces);
    tree->greatest_id = ranks_total(ranks, sorted ? faces_id(&tree->faces, count - 1) : 0, MPI_MAX);
    int64_t repeated = -1;
    if (named) {
        bxw_keys_distinct(ranks, &tree->faces.ids, &repeated);
    }
    return !ranks->stopped &&
           RANKS_REQUIRE(ranks, repeated < 0, "two faces have the id %" PRId64, repeated);
}

// Gives every rank the faces that a build of the whole would look at.
static bool gather_samples(bxw_mpi_tree *tree, triangle samples[BXW_ORIGIN_SAMPLES]) {
    rank_group *ranks = &tree->ranks;
    const face_list *faces = &tree->faces;
    const int64_t count = faces_count(faces);
    int64_t ranges[BXW_ORIGIN_SAMPLES][2];
    int64_t ends[2 * BXW_ORIGIN_SAMPLES]; // the first and the last place, and then their ids
    bxw_origin_ranges(ranks_total(ranks, count, MPI_SUM), ranges);
    for (int k = 0; k < 2 * BXW_ORIGIN_SAMPLES; k++) {
        ends[k] = ranges[k / 2][k % 2] - (k % 2);
    }
    if (!bxw_keys_select(ranks, faces->ids.items, count, ends, 2 * BXW_ORIGIN_SAMPLES)) {
        return false;
    }
    int64_t offers[BXW_ORIGIN_SAMPLES];
    int64_t chosen[BXW_ORIGIN_SAMPLES];
    for (size_t k = 0; k < BXW_ORIGIN_SAMPLES; k++) {
        int64_t index = ranges[k][0] < ranges[k][1]
                            ? bxw_keys_below(faces->ids.items, count, ends[2 * k])
                            : count;
        while (index < count && faces_id(faces, index) <= ends[(2 * k) + 1] &&
               !bxw_faces_is_active(faces, index)) {
            index++;
        }
        offers[k] = index < count && faces_id(faces, index) <= ends[(2 * k) + 1] ? index : -1;
        chosen[k] = offers[k] < 0 ? INT64_MAX : faces_id(faces, index);
    }
    bxw_ranks_reduce(ranks, chosen, BXW_ORIGIN_SAMPLES, MPI_INT64_T, MPI_MIN);
    // All bits set are a NaN, and leave the bits of the rank that has the sample.
    memset(samples, 0xff, BXW_ORIGIN_SAMPLES * sizeof *samples);
    for (int k = 0; k < BXW_ORIGIN_SAMPLES; k++) {
        if (faces_id(faces, offers[k]) == chosen[k]) {
            samples[k] = faces_triangle(faces, offers[k]);
        }
    }
    return bxw_ranks_reduce(ranks, samples, BXW_ORIGIN_SAMPLES * 9, MPI_UINT64_T, MPI_BAND);
}

static bool is_active(const void *faces, int64_t index) {
    return bxw_faces_is_active(faces, index);
}

static bool measure_active(bxw_mpi_tree *tree) {
    bxw_faces_filter(&tree->faces, is_active, &tree->faces);
    tree->bounds = NO_REGION;
    for (int64_t k = 0; k < faces_count(&tree->faces); k++) {
        const region box = faces_region(&tree->faces, k);
        region_merge(&tree->bounds, &box);
    }
    tree->info.face_count = ranks_total(&tree->ranks, faces_count(&tree->faces), MPI_SUM);
    return bxw_ranks_reduce(&tree->ranks, tree->bounds.lower, 3, MPI_DOUBLE, MPI_MIN) &&
           bxw_ranks_reduce(&tree->ranks, tree->bounds.upper, 3, MPI_DOUBLE, MPI_MAX);
}

static void build(bxw_mpi_tree *tree, const bxw_geometry *part, bxw_view ids,
                  const bxw_mpi_options *options) {
    rank_group *ranks = &tree->ranks;
    triangle samples[BXW_ORIGIN_SAMPLES];
    tree->info.placement =
        (bxw_mpi_placement)bxw_ranks_same(ranks, "their placement", true, options->placement);
    if (!agree_on_kind(tree, part) || !copy_part(tree, part, ids) ||
        !gather_samples(tree, samples) || !measure_active(tree)) {
        return;
    }
    tree->kind.origin = bxw_origin_choose((const double *)samples, tree->kind.type);
    tree->curve = bxw_curve_make(tree->bounds, samples);
    if (bxw_place_faces(tree)) {
        tree->info.own_face_count = faces_count(&tree->faces);
        tree->own = bxw_faces_build(ranks, tree->context, &tree->faces, &options->build);
        if (!is_replicated(tree)) {
            bxw_top_build(tree);
        }
    }
}

bxw_mpi_options bxw_mpi_defaults(void) {
    return (bxw_mpi_options){.build = bxw_build_defaults()};
}

bxw_status bxw_mpi_tree_build(MPI_Comm communicator, bxw_context *context, const bxw_geometry *part,
                              bxw_view ids, const bxw_mpi_options *options, bxw_mpi_tree **tree,
                              bxw_error *error) {
    const bxw_mpi_options chosen = options ? *options : bxw_mpi_defaults();
    rank_group ranks = bxw_ranks_open(communicator);
    bxw_mpi_tree *made = NULL;
    if (tree) {
        *tree = NULL;
    }
    if (RANKS_NEED(&ranks, context) && RANKS_NEED(&ranks, part) && RANKS_NEED(&ranks, tree) &&
        check_options(&ranks, &chosen) && check_part(&ranks, part, ids)) {
        ranks.allocator = chosen.allocator;
        ranks.round_bytes = chosen.round_bytes ? chosen.round_bytes : ranks.round_bytes;
        made = bxw_ranks_allocate(&ranks, 1, sizeof *made);
    }
    // With a communicator of its own, the tree's traffic cannot meet the caller's.
    if (!ranks_agree(&ranks) || !made ||
        !bxw_ranks_check(&ranks, MPI_Comm_dup(communicator, &ranks.communicator))) {
        bxw_ranks_close(&ranks);
        return bxw_ranks_finish(&ranks, error);
    }
    made->ranks = ranks;
    made->ranks.traffic = &made->info.traffic;
    bxw_context_share(context, &made->context, &made->ranks.error);
    build(made, part, ids, &chosen);
    const bxw_status status = bxw_ranks_finish(&made->ranks, error);
    if (status == BXW_OK) {
        *tree = made;
    } else {
        bxw_mpi_tree_destroy(made);
    }
    return status;
}

void bxw_mpi_tree_destroy(bxw_mpi_tree *tree) {
    if (tree) {
        rank_group ranks = tree->ranks;
        bxw_tree_destroy(tree->own);
        bxw_tree_destroy(tree->two_sided);
        bxw_context_destroy(tree->context);
        MPI_Comm_free(&ranks.communicator);
        bxw_ranks_close(&ranks);
    }
}

bxw_mpi_info bxw_mpi_tree_describe(const bxw_mpi_tree *tree) {
    return tree ? tree->info : (bxw_mpi_info){0};
}
