// Closest points in packets of neighbours, for a mesh or for a scene of meshes.
#include "query/points.h"
#include "cpu/lanes/point_walk.h"
#include "cpu/lanes/tasks.h"

// Estimates say little about a mesh that is stretched more unevenly.
#define MOST_ANISOTROPY 16.0F

BXW_SHARED uint32_t row_of(const bxw_point_job *job, uint32_t turn) {
    return job->order ? job->order[turn] : turn;
}

// Reads up to a packet of the queries before `end`, and returns their count.
BXW_SHARED uint32_t read_queries(point_packet *own, const bxw_point_job *job, uint32_t first,
                                 uint32_t end) {
    const uint32_t count = bxw_umin(PACKET_POINTS, end - first);
    for (uint32_t index = 0; index < PACKET_POINTS; index++) {
        const point_query query =
            index < count ? points_query(job, first + index) : (point_query){.max_distance = -1};
        packet_set_query(own, index, query.position, query.max_distance);
    }
    own->fetched = first + count;
    own->fetch_end = bxw_umin(first + count + PACKET_POINTS, job->batch.count);
    return count;
}

// The point whose winner is a hint for the next packet.
BXW_SHARED size_t hint_point(size_t hint) {
    return PACKET_POINTS - 1 - (hint * LANES);
}

void CPU_NAME(search_in_lanes)(const void *argument, uint32_t first, uint32_t end) {
    // In a copy, the compiler knows that no store changes the arrays' descriptions.
    const bxw_point_job job = *(const bxw_point_job *)argument;
    point_packet own;
    own.tree = &((const bxw_point_job *)argument)->batch.tree;
    own.job = argument;
    own.forward = NULL;
    own.margins = estimate_margins_make(1, 1, 1);
    uint32_t hints[PACKET_HINTS] = {BXW_NONE, BXW_NONE};
    for (; first < end; first += PACKET_POINTS) {
        const uint32_t count = read_queries(&own, &job, first, end);
        packet_search(&own, bxw_root_start(), hints);
        for (uint32_t index = 0; index < count; index++) {
            batch_store_winner(BXW_LAYOUT_WIDE8, &job.batch, row_of(&job, first + index),
                               packet_winner(&own, index));
        }
        for (size_t k = 0; k < PACKET_HINTS; k++) {
            hints[k] = own.winners[hint_point(k)];
        }
    }
}

// A packet in the scene's frame. The measure of an invalid query is negative.
typedef struct scene_packet {
    bxw_vec positions[PACKET_POINTS];
    bxw_trail best[PACKET_POINTS];
    bxw_trail hints[PACKET_HINTS];
    float bound; // the greatest measure
} scene_packet;

// Searches the mesh that the walk has handed out. False if packets cannot.
static bool search_instance(point_packet *own, scene_packet *all, bxw_scene_walk *scene) {
    const bxw_instance *instance = &scene->frames[0].tree->instances[scene->trail.path[0]];
    const bxw_placement at = bxw_closest_placement(scene);
    bool suits = instance->anisotropy <= MOST_ANISOTROPY;
    for (size_t index = 0; index < PACKET_POINTS; index++) {
        bxw_placement point = bxw_unplaced(all->positions[index], bxw_vec_make(0, 0, 0));
        bxw_placement_enter(&point, instance);
        packet_set_query(own, index, point.position, all->best[index].measure);
        suits &= bxw_in_range(point.position) || all->best[index].measure < 0;
    }
    if (!suits) {
        return false;
    }
    uint32_t hints[PACKET_HINTS];
    for (size_t k = 0; k < PACKET_HINTS; k++) {
        const bxw_trail *hint = &all->hints[k];
        hints[k] = hint->path[0] == scene->trail.path[0] ? hint->record : BXW_NONE;
    }
    own->tree = scene->trail.mesh;
    own->forward = &at.forward;
    own->margins =
        estimate_margins_make(bxw_closest_slack(scene), at.stretch, instance->anisotropy);
    packet_search(own, bxw_scene_mesh_start(BXW_WIDE8_TRIANGLES, scene), hints);
    own->forward = NULL;
    all->bound = 0;
    for (size_t index = 0; index < PACKET_POINTS; index++) {
        const bxw_winner winner = packet_winner(own, index);
        if (winner.measure <= FLT_MAX) {
            bxw_scene_offer(scene, &all->best[index], winner);
        }
        all->bound = bxw_max(all->best[index].measure, all->bound);
    }
    return true;
}

// One point walks the scene for the packet, from its centre and as much further as its radius.
static bool search_scene(point_packet *own, scene_packet *all, const bxw_tree_data *tree,
                         bxw_selection selection) {
    bxw_box box = bxw_box_empty();
    all->bound = 0;
    for (size_t index = 0; index < PACKET_POINTS; index++) {
        const float *query = own->queries[index];
        const bxw_vec position = bxw_vec_make(query[0], query[1], query[2]);
        const bool valid = bxw_nearest_is_valid(position, query[3]);
        all->positions[index] = position;
        all->best[index] = bxw_no_trail();
        all->best[index].measure = valid ? fabsf(query[3]) : -1;
        all->bound = bxw_max(all->best[index].measure, all->bound);
        box = valid ? bxw_box_extend(box, position) : box;
    }
    const bxw_vec centre = bxw_box_centre(box);
    const bxw_vec corner =
        bxw_greatest(bxw_subtract(box.upper, centre), bxw_subtract(centre, box.lower));
    const float radius = bxw_dot(bxw_normalise(corner), corner);
    bxw_scene_walk scene;
    bxw_scene_start(&scene, tree, centre, bxw_vec_make(0, 0, 0), selection, !bxw_box_is_empty(box));
    while (bxw_closest_advance(&scene, (all->bound + radius) * (1 + 0x1p-10F))) {
        if (!search_instance(own, all, &scene)) {
            return false;
        }
    }
    return true;
}

// Whether some queries all have one selection.
BXW_SHARED bool select_alike(const bxw_point_job *job, uint32_t first, uint32_t count,
                             bxw_selection *shared) {
    *shared = batch_selection(&job->batch, row_of(job, first));
    for (uint32_t turn = first + 1; turn < first + count; turn++) {
        const bxw_selection own = batch_selection(&job->batch, row_of(job, turn));
        if (own.mask != shared->mask || own.world != shared->world ||
            own.ignore_group != shared->ignore_group) {
            return false;
        }
    }
    return true;
}

void CPU_NAME(search_scene_in_lanes)(const void *argument, uint32_t first, uint32_t end) {
    const bxw_point_job *job = argument;
    point_packet own;
    own.job = job;
    scene_packet all;
    for (size_t k = 0; k < PACKET_HINTS; k++) {
        all.hints[k] = bxw_no_trail();
    }
    for (; first < end; first += PACKET_POINTS) {
        const uint32_t count = read_queries(&own, job, first, end);
        bxw_selection selection;
        if (!select_alike(job, first, count, &selection) ||
            !search_scene(&own, &all, job->batch.data, selection)) {
            CPU_NAME(search_singly)(job, first, first + count);
            continue;
        }
        for (uint32_t index = 0; index < count; index++) {
            batch_store_trail(&job->batch, row_of(job, first + index), &all.best[index]);
        }
        for (size_t k = 0; k < PACKET_HINTS; k++) {
            all.hints[k] = all.best[hint_point(k)];
        }
    }
}
