// The binary tree that builders make: joining children, forming leaves, and fitting its boxes.
#ifndef BOXWOOD_BUILD_BINARY_H
#define BOXWOOD_BUILD_BINARY_H

#include "build/faces.h"
#include "build/team.h"

// Marks a link to a node whose faces are cheaper as one leaf, until a layout makes them one.
#define BINARY_WHOLE 0x40000000U

// What a visit to a node costs, in tests of a face.
BXW_SHARED float binary_node_cost(bxw_layout layout) {
    const float wide = layout == BXW_LAYOUT_WIDE4 ? 2 : 3;
    return layout == BXW_LAYOUT_BINARY ? 1 : wide;
}

BXW_SHARED bxw_binary_child *binary_seat(const bxw_build_job *job, uint32_t seat) {
    return &job->binary[seat / 2].children[seat % 2];
}

// Keeps the parent link of a leaf or node.
BXW_SHARED void binary_note_seat(const bxw_build_job *job, uint32_t link, uint32_t seat) {
    if (job->seats) {
        job->seats[(link & BXW_LINK_INDEX) + (link & BXW_LEAF ? job->count : 0)] = seat;
    }
}

BXW_SHARED void binary_put(const bxw_build_job *job, uint32_t seat, bxw_binary_child child) {
    *binary_seat(job, seat) = child;
    binary_note_seat(job, child.link, seat);
}

// Fills the seats of node 0 that the root does not take.
BXW_SHARED void binary_begin(const bxw_build_job *job) {
    for (uint32_t seat = job->count ? 1 : 0; seat < 2; seat++) {
        *binary_seat(job, seat) = bxw_binary_make(bxw_box_empty(), BXW_LEAF, 0);
    }
}

BXW_SHARED bxw_binary_child binary_leaf(const bxw_record *record, uint32_t place) {
    return bxw_binary_make(bxw_record_box(record), BXW_LEAF | place, 1);
}

BXW_SHARED bxw_binary_child binary_leaf_at(const bxw_build_job *job, uint32_t place) {
    const bxw_record record = faces_record(&job->mesh, job->items[place]);
    return binary_leaf(&record, place);
}

BXW_SHARED float binary_box_area(const bxw_build_job *job, bxw_box box) {
    return bxw_box_scaled_area(box, job->header->length_factor);
}

BXW_SHARED float binary_area(const bxw_build_job *job, bxw_binary_child child) {
    return binary_box_area(job, bxw_binary_box(child));
}

// What splitting `count` faces may cost beyond its node, in tests of a face.
BXW_SHARED float binary_spare(const bxw_plan *plan, uint32_t count) {
    return (plan->cost_limit * (float)count) - binary_node_cost(plan->layout);
}

// Whether two children that fit one leaf are cheaper so. `area` is their parent's.
BXW_SHARED bool binary_is_whole(const bxw_plan *plan, float area, float a_area, uint32_t a_count,
                                float b_area, uint32_t b_count) {
    const float spare = binary_spare(plan, a_count + b_count);
    const float split = (a_area * (float)a_count) + (b_area * (float)b_count);
    return !(spare > 0 && split < spare * area);
}

// The child that stands for `node`, whose own children are `a` and `b`.
BXW_SHARED bxw_binary_child binary_join(const bxw_build_job *job, bxw_binary_child a,
                                        bxw_binary_child b, uint32_t node) {
    const bxw_plan *plan = &job->plan;
    bxw_binary_child parent = bxw_binary_make(bxw_box_union(bxw_binary_box(a), bxw_binary_box(b)),
                                              node, a.count + b.count);
    if (parent.count <= plan->leaf_size) {
        // With nothing to spare, as in most leaves of a wide tree, the areas do not matter.
        const bool whole = !(binary_spare(plan, parent.count) > 0) ||
                           binary_is_whole(plan, binary_area(job, parent), binary_area(job, a),
                                           a.count, binary_area(job, b), b.count);
        parent.link |= whole ? BINARY_WHOLE : 0;
    }
    return parent;
}

// The first of two siblings to come gets false and stops; the second gets the first.
BXW_SHARED bool binary_meet(const bxw_build_job *job, uint32_t seat, bxw_binary_child *sibling) {
    if (!seat || !atomic_meet(&job->joints[seat / 2])) {
        return false;
    }
    load_fresh(sibling, binary_seat(job, seat ^ 1U), sizeof *sibling);
    return true;
}

// Gives the leaf at `place` its box, and fits the ancestors whose other child is done. The links of
// a finished layout stay; otherwise counts and leaves are worked out again.
BXW_SHARED void binary_fit(const bxw_build_job *job, uint32_t place, bxw_box box, bool finished) {
    bxw_binary_child child = bxw_binary_make(box, BXW_LEAF | place, 1);
    for (uint32_t seat = job->seats[job->count + place];; seat = job->seats[seat / 2]) {
        child.link = finished ? binary_seat(job, seat)->link : child.link;
        *binary_seat(job, seat) = child;
        bxw_binary_child sibling;
        if (!binary_meet(job, seat, &sibling)) {
            return;
        }
        child = binary_join(job, child, sibling, seat / 2);
    }
}

#endif
