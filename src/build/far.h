// Tells whether a mesh is so far from zero, for its size, that it needs an origin (see origin.h).
// A few pairs of faces vote. Unlike the bounds of the order, that is the same for every builder,
// and stray faces do not sway it.
#ifndef BOXWOOD_BUILD_FAR_H
#define BOXWOOD_BUILD_FAR_H

#include "build/job.h"

enum {
    // Any nearer, and float32 keeps 16 bits of a place on the mesh. A cup in a room is nearer.
    FAR_SIZES = 256,
    FAR_TRIES = 16, // of a voter, to find two active faces
};

// How far through the faces a draw falls, of 2^32. Steps of the golden ratio lie far apart, and
// fall in with no pattern of the faces.
BXW_SHARED uint64_t far_fraction(uint32_t draw) {
    return (uint32_t)(draw * 0x9e3779b9U);
}

// 1 if the box around a voter's faces is far, -1 if it is not, and 0 without such faces. If
// `drawn`, the mesh is just the face of each draw.
BXW_SHARED int8_t far_vote(const bxw_build_job *job, uint32_t voter, bool drawn) {
    bxw_box box = bxw_box_empty();
    uint32_t found = 0;
    for (uint32_t turn = 0; turn < FAR_TRIES && job->count; turn++) {
        const uint32_t draw = (voter * FAR_TRIES) + turn;
        const bxw_box own = bxw_mesh_box(
            &job->mesh, drawn ? draw : (uint32_t)(far_fraction(draw) * job->count >> 32));
        found += !bxw_box_is_empty(own);
        box = bxw_box_is_empty(own) ? box : bxw_box_union(box, own);
        const float size = bxw_magnitude(bxw_subtract(box.upper, box.lower));
        if (found >= 2 && size > 0) {
            return bxw_magnitude(box.lower) > FAR_SIZES * size ? 1 : -1;
        }
    }
    return 0;
}

BXW_SHARED void far_vote_step(const bxw_build_job *job, const void *unused, uint32_t voter) {
    (void)unused;
    job->report->far_votes[voter] = far_vote(job, voter, false);
}

// Pairs that happen to be neighbours vote far, so that takes two thirds.
BXW_SHARED bool far_is_elected(const bxw_report *report) {
    int lead = 0;
    for (int voter = 0; voter < BXW_VOTERS; voter++) {
        lead += report->far_votes[voter] < 0 ? -2 : report->far_votes[voter];
    }
    return lead > 0;
}

#endif
