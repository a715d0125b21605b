// The linear builder: the binary tree of an order and its joints, with its boxes, in one pass up
// from the faces. After Apetrei, "Fast and Simple Agglomerative LBVH Construction", 2014.
//
// Node i is the one whose children part between places i - 1 and i. With `as_layout` the result is
// the binary layout: records are stored, and a subtree that is cheaper whole becomes a leaf. Its
// nodes stay, out of the queries' sight, for refits to climb through.
#ifndef BOXWOOD_BUILD_LBVH_H
#define BOXWOOD_BUILD_LBVH_H

#include "build/binary.h"

// A finished subtree over the places from `first` on.
typedef struct lbvh_cluster {
    bxw_binary_child child;
    uint32_t first, seat;
} lbvh_cluster;

// The level of the joint before `place`; the two ends are above all.
BXW_SHARED int32_t lbvh_level(const bxw_build_job *job, uint32_t place) {
    return place && place < job->count ? (int32_t)(atomic_peek(&job->joints[place]) >> 1) : -1;
}

// A range joins the side where its neighbour is more alike.
BXW_SHARED uint32_t lbvh_seat_of(const bxw_build_job *job, uint32_t first, uint32_t end) {
    return lbvh_level(job, end) > lbvh_level(job, first) ? 2 * end : (2 * first) + (first != 0);
}

BXW_SHARED void lbvh_seat(const bxw_build_job *job, lbvh_cluster *cluster, bool as_layout) {
    cluster->seat = lbvh_seat_of(job, cluster->first, cluster->first + cluster->child.count);
    binary_note_seat(job, cluster->child.link, cluster->seat);
    if (as_layout && cluster->child.link & BINARY_WHOLE) {
        cluster->child.link = BXW_LEAF | cluster->first;
    }
    *binary_seat(job, cluster->seat) = cluster->child;
}

BXW_SHARED lbvh_cluster lbvh_leaf(const bxw_build_job *job, uint32_t place, bool as_layout) {
    const bxw_record record = faces_record(&job->mesh, job->items[place]);
    if (as_layout) {
        job->records[place] = record;
    }
    lbvh_cluster cluster = {binary_leaf(&record, place), place, 0};
    lbvh_seat(job, &cluster, as_layout);
    return cluster;
}

BXW_SHARED void lbvh_join(const bxw_build_job *job, lbvh_cluster *cluster, bxw_binary_child sibling,
                          bool as_layout) {
    cluster->first -= cluster->seat % 2 ? sibling.count : 0;
    cluster->child = binary_join(job, cluster->child, sibling, cluster->seat / 2);
    lbvh_seat(job, cluster, as_layout);
}

BXW_SHARED void lbvh_climb(const bxw_build_job *job, lbvh_cluster *cluster, bool as_layout) {
    bxw_binary_child sibling;
    while (binary_meet(job, cluster->seat, &sibling)) {
        lbvh_join(job, cluster, sibling, as_layout);
    }
}

// The whole builder as a plain step. The back ends have faster schedules.
BXW_SHARED void lbvh_step(const bxw_build_job *job, const void *unused, uint32_t place) {
    (void)unused;
    lbvh_cluster cluster = lbvh_leaf(job, place, false);
    lbvh_climb(job, &cluster, false);
}

#endif
