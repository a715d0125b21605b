// The linear builder: topology and boxes in one pass up from the ordered faces.
// After Apetrei, "Fast and Simple Agglomerative LBVH Construction", 2014.
//
// Node i is the one whose children part between places i - 1 and i.
#ifndef BOXWOOD_BUILD_LBVH_H
#define BOXWOOD_BUILD_LBVH_H

#include "build/binary.h"

// A finished subtree over the places from `first` on.
typedef struct lbvh_cluster {
    bxw_binary_child child;
    uint32_t first, seat;
} lbvh_cluster;

// Seats the cluster on the side where its neighbour's key is more alike.
BXW_SHARED void lbvh_seat(const bxw_binary_job *job, lbvh_cluster *cluster) {
    const uint32_t first = cluster->first;
    const uint32_t end = first + cluster->child.count;
    const int32_t before = first ? (int32_t)(atomic_peek(&job->joints[first]) >> 1) : -1;
    const int32_t after = end < job->count ? (int32_t)(atomic_peek(&job->joints[end]) >> 1) : -1;
    cluster->seat = after > before ? 2 * end : (2 * first) + (first != 0);
    *binary_seat(job, cluster->seat) = cluster->child;
    if (job->seats) {
        const uint32_t link = cluster->child.link;
        job->seats[link & BXW_LEAF ? job->count + first : link] = cluster->seat;
    }
}

BXW_SHARED lbvh_cluster lbvh_leaf(const bxw_binary_job *job, uint32_t place) {
    const bxw_record record = mesh_record(&job->mesh, job->faces[place]);
    if (job->records) {
        job->records[place] = record;
    }
    lbvh_cluster cluster = {bxw_binary_make(record_box(&record), BXW_LEAF | place, 1), place, 0};
    lbvh_seat(job, &cluster);
    return cluster;
}

BXW_SHARED void lbvh_join(const bxw_binary_job *job, lbvh_cluster *cluster,
                          bxw_binary_child sibling) {
    cluster->first -= cluster->seat % 2 ? sibling.count : 0;
    cluster->child = binary_join(cluster->child, sibling, cluster->seat);
    lbvh_seat(job, cluster);
}

BXW_SHARED void lbvh_climb(const bxw_binary_job *job, lbvh_cluster *cluster) {
    bxw_binary_child sibling;
    while (binary_meet(job, cluster->seat, &sibling)) {
        lbvh_join(job, cluster, sibling);
    }
}

// Fills the seats of node 0 that no cluster takes.
BXW_SHARED void lbvh_begin(const bxw_binary_job *job) {
    for (uint32_t seat = job->count ? 1 : 0; seat < 2; seat++) {
        *binary_seat(job, seat) = bxw_binary_make(bxw_box_empty(), BXW_LEAF, 0);
    }
}

#endif
