// Rough winding numbers of an open mesh for a box of points, which are enough for most signs.
//
// The clusters and faces are chosen once for the box, with one in each lane. A box of many points
// sums those that are far into a field, and leaves the others to its halves. A box of few sums all
// that are left at its points.
#ifndef BOXWOOD_CPU_LANES_WINDING_SIFT_H
#define BOXWOOD_CPU_LANES_WINDING_SIFT_H

#include "cpu/lanes/lists.h"
#include "cpu/lanes/winding/far_field.h"

// Shares of the tolerance for what goes into a field, where a term is cheap and cannot be refined.
#define FIELD_SHARE_OF_TERMS 0.125F
#define FIELD_SHARE_OF_FIT 0x1p-5F

enum {
    CLUSTER_CHILDREN = 1 << CLUSTER_CHILD_BITS,
    CLUSTER_FACES = 1 << CLUSTER_FACE_BITS,
    SIFT_CLUSTERS = 128, // are summed at a time
    SIFT_FACES = 64,
    // A box that needs more is too wide to gain from sharing them.
    MOST_SIFTED = 1 << 14,
};

// Places among all clusters, or in the order of the faces. What lies from `end` to `limit` is free
// for the list of a smaller box.
typedef struct source_list {
    uint32_t *first, *end, *limit;
} source_list;

// A field, and the clusters and faces that are not in it. Together they hold every face once.
typedef struct side_sources {
    far_field field;
    source_list clusters, faces;
} side_sources;

typedef struct side_sift {
    const bxw_tree_data *mesh;
    side_group *group;
    side_sources *left; // where the group is the nodes of a field, and else NULL
    float spread;
    lanes error; // of the field
    uint32_t sifted, taken_count, face_count;
    uint32_t taken[SIFT_CLUSTERS + LANES];
    float remainders[SIFT_CLUSTERS + LANES];
    uint32_t places[SIFT_FACES + LANES];
    bxw_triangle faces[SIFT_FACES + 1];
} side_sift;

// Without room, the sift fails.
BXW_SHARED void sift_leave(side_sift *sift, source_list *list, const uint32_t *places,
                           uint32_t bits) {
    if (list->limit - list->end < LANES) {
        sift->sifted = MOST_SIFTED;
        return;
    }
    lane_ints all;
    memcpy(&all, places, sizeof all);
    list->end += lanes_put_some(list->end, all, bits);
}

// Returns those of the wanted faces, from `first` on, that go into the field.
BXW_SHARED uint32_t sift_far_faces(side_sift *sift, uint32_t first, uint32_t wanted) {
    const lanes error =
        field_error_of_faces(triangles_of(sift->faces + first), sift->group->box, sift->spread);
    const lane_ints fits =
        (error <= sift->group->tolerance * FIELD_SHARE_OF_FIT) & lanes_of_bits(wanted);
    sift->error += lanes_select(fits, error, lanes_constant(0));
    sift_leave(sift, &sift->left->faces, sift->places + first, wanted & ~lanes_bits(fits));
    return lanes_bits(fits);
}

static void sift_sum_faces(side_sift *sift) {
    side_group *group = sift->group;
    bxw_triangle *faces = sift->faces;
    uint32_t kept = 0;
    for (uint32_t first = 0; first < sift->face_count; first += LANES) {
        const uint32_t wanted = bxw_bits_below(bxw_umin(sift->face_count - first, LANES));
        EACH_BIT(lane, sift->left
                           ? sift_far_faces(sift, first, wanted)
                           : sum_dipoles(group, dipoles_of(triangles_of(faces + first)), wanted)) {
            faces[kept++] = faces[first + lane];
        }
    }
    for (uint32_t first = 0; first < kept; first += CLUSTER_FACES) {
        for (uint32_t k = 0; k < group->vectors; k++) {
            sum_faces(faces + first, bxw_umin(kept - first, CLUSTER_FACES), group->points[k],
                      &group->sums[k]);
        }
    }
    sift->sifted += sift->face_count;
    sift->face_count = 0;
}

BXW_SHARED void sift_face(side_sift *sift, uint32_t place) {
    const bxw_tree_data *mesh = sift->mesh;
    sift->places[sift->face_count] = place;
    sift->face_count += shell_triangle(mesh->layout, mesh, mesh->shell->first_record + place,
                                       &sift->faces[sift->face_count]);
    if (sift->face_count == SIFT_FACES) {
        sift_sum_faces(sift);
    }
}

static void sift_sum_taken(side_sift *sift) {
    // A field counts its clusters' errors for the whole box.
    if (sift->left) {
        memset(sift->remainders, 0, sizeof sift->remainders);
    }
    sum_taken(sift->group, sift->mesh->shell->clusters, sift->taken, sift->remainders,
              sift->taken_count);
    sift->sifted += sift->taken_count;
    sift->taken_count = 0;
}

typedef struct cluster_view {
    lanes inverse_radius;
    lanes near;      // the radius over the distance to the centre
    lanes remainder; // the error, over the fifth power of that
    lanes error;
} cluster_view;

// As in take_cluster, for the worst point of a box.
BXW_SHARED cluster_view view_clusters(const void *const clusters[LANES], bxw_box box) {
    const lanes zero = lanes_constant(0);
    lanes ball[4];
    lanes sizes[4];
    lanes_gather(clusters, offsetof(shell_cluster, centre), ball);
    lanes_gather(clusters, offsetof(shell_cluster, spread), sizes);
    const lanes_vec lower = lanes_gather_vec(clusters, offsetof(shell_cluster, box.lower));
    const lanes_vec upper = lanes_gather_vec(clusters, offsetof(shell_cluster, box.upper));
    const lanes_vec centre = {ball[0], ball[1], ball[2]};
    const lanes_vec least =
        lanes_scale(lanes_subtract(centre, lanes_constant_vec(box.upper)), ball[3]);
    const lanes_vec most =
        lanes_scale(lanes_subtract(centre, lanes_constant_vec(box.lower)), ball[3]);
    const lanes_vec way = lanes_least(lanes_greatest(least, (lanes_vec){zero, zero, zero}), most);
    const lanes near = lanes_rough_inverse_sqrt(lanes_dot(way, way));
    const lanes near_squared = near * near;
    const lanes lean = lanes_min(least.x * upper.x, most.x * lower.x) +
                       lanes_min(least.y * upper.y, most.y * lower.y) +
                       lanes_min(least.z * upper.z, most.z * lower.z);
    const lanes gap = lanes_max(lanes_fma(lean, near_squared, zero + 1), 1 - near);
    const lanes remainder = sizes[0] * lanes_fma(gap, zero + 3, zero + 1) / (gap * gap);
    return (cluster_view){ball[3], near, remainder,
                          lanes_select(gap > 0x1p-6F,
                                       remainder * near_squared * near_squared * near,
                                       lanes_constant(INFINITY))};
}

// Takes or leaves what it can of up to a vector of clusters, and returns those to be opened.
BXW_SHARED uint32_t sift_clusters(side_sift *sift, const uint32_t places[LANES], uint32_t count) {
    const void *clusters[LANES];
    EACH_LANE(lane) {
        clusters[lane] = &sift->mesh->shell->clusters[places[lane]];
    }
    const float tolerance = sift->group->tolerance;
    const cluster_view view = view_clusters(clusters, sift->group->box);
    const lane_ints wanted = (view.inverse_radius != 0) & (lanes_index() < (int32_t)count);
    lane_ints taken = wanted & (view.error <= tolerance);
    lane_ints opened = wanted & ~taken;
    if (sift->left) {
        const lanes spread = view.inverse_radius * sift->spread;
        const lanes error = field_error_of_clusters(clusters, view.near, spread);
        const lane_ints fine = view.error <= tolerance * FIELD_SHARE_OF_TERMS;
        const lane_ints smooth = error <= tolerance * FIELD_SHARE_OF_FIT;
        // One that is not much larger than the box may yet be good enough for its parts.
        opened = (opened & (spread < 0.25F)) | (taken & smooth & ~fine);
        taken &= fine & smooth;
        sift->error += lanes_select(taken, view.error + error, lanes_constant(0));
        sift_leave(sift, &sift->left->clusters, places, lanes_bits(wanted & ~taken & ~opened));
    }
    lane_ints all;
    memcpy(&all, places, sizeof all);
    lanes_put_some(sift->remainders + sift->taken_count, (lane_ints)view.remainder,
                   lanes_bits(taken));
    sift->taken_count += lanes_put_some(sift->taken + sift->taken_count, all, lanes_bits(taken));
    if (sift->taken_count >= SIFT_CLUSTERS) {
        sift_sum_taken(sift);
    }
    return lanes_bits(opened);
}

// Sifts a cluster's faces, or writes its children and returns their count.
BXW_SHARED uint32_t sift_open(side_sift *sift, uint32_t place, uint32_t *children) {
    const bxw_shell *shell = sift->mesh->shell;
    const uint32_t *firsts = shell->level_firsts;
    if (place < firsts[1]) {
        const uint32_t end = bxw_umin((place + 1) * CLUSTER_FACES, shell->face_count);
        for (uint32_t face = place * CLUSTER_FACES; face < end; face++) {
            sift_face(sift, face);
        }
        return 0;
    }
    while (place >= firsts[2]) {
        firsts++;
    }
    const uint32_t first = firsts[0] + ((place - firsts[1]) * CLUSTER_CHILDREN);
    for (uint32_t k = 0; k < CLUSTER_CHILDREN; k++) {
        children[k] = bxw_umin(first + k, firsts[1]);
    }
    return bxw_umin(firsts[1] - first, CLUSTER_CHILDREN);
}

// False if the box is too wide.
static bool sift_sources(side_sift *sift, const side_sources *sources) {
    // A vector of clusters gives way to their children, which are a level lower.
    uint32_t stack[(CLUSTER_MAX_LEVELS + 1) * CLUSTER_CHILDREN * LANES];
    memset(stack, 0, sizeof(lanes));
    const uint32_t *next = sources->clusters.first;
    for (uint32_t size = 0; (size || next < sources->clusters.end) && sift->sifted < MOST_SIFTED;) {
        for (; size < LANES && next < sources->clusters.end; size++) {
            stack[size] = *next++;
        }
        const uint32_t count = bxw_umin(size, LANES);
        uint32_t places[LANES];
        size -= count;
        memcpy(places, stack + size, sizeof places);
        EACH_BIT(lane, sift_clusters(sift, places, count)) {
            size += sift_open(sift, places[lane], stack + size);
        }
    }
    for (next = sources->faces.first; next < sources->faces.end; next++) {
        sift_face(sift, *next);
    }
    sift_sum_taken(sift);
    sift_sum_faces(sift);
    return sift->sifted < MOST_SIFTED;
}

// Sets the group's sums, unless its box is too wide. A sum that overflows is not finite.
static bool sum_roughly(side_group *group, const bxw_tree_data *mesh, const side_sources *sources) {
    for (uint32_t k = 0; k < group->vectors; k++) {
        group->sums[k] = (lanes_winding){field_at(&sources->field, group->points[k]),
                                         lanes_constant(sources->field.error)};
    }
    return sift_sources(&(side_sift){.mesh = mesh, .group = group}, sources);
}

// The sources for a box within that of `outer`.
__attribute__((noinline)) static side_sources
narrow_sources(const side_sources *outer, const bxw_tree_data *mesh, bxw_box box, float tolerance) {
    side_sources inner = *outer;
    inner.clusters.first = outer->clusters.end;
    inner.faces.first = outer->faces.end;
    side_group nodes = {.tolerance = tolerance};
    side_sift sift = {.mesh = mesh, .group = &nodes, .left = &inner};
    sift.spread = field_open(&inner.field, &nodes, box);
    if (!sift_sources(&sift, outer)) {
        return *outer;
    }
    float error = 0;
    EACH_LANE(lane) {
        error += sift.error[lane];
    }
    field_close(&inner.field, &nodes, &outer->field, error);
    return inner;
}

#endif
