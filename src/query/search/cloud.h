// The points near a point, in a tree of nothing else. `precise` is a constant.
#ifndef BOXWOOD_QUERY_SEARCH_CLOUD_H
#define BOXWOOD_QUERY_SEARCH_CLOUD_H

#include "query/search/near.h"

typedef struct cloud_query {
    near_query near;
    bxw_vec64 exact; // if precise: the position as it was given
    float margin;
} cloud_query;

BXW_SHARED uint32_t cloud_words(bool precise) {
    return item_measure_words(precise) + 1;
}

BXW_SHARED cloud_query cloud_read(bool precise, const bxw_search_job *job, uint32_t turn) {
    const near_query near = near_read(precise, job, turn);
    const cloud_query query = {
        near, precise ? bxw_array_vec64(&job->positions, near.row) : bxw_vec_make64(0, 0, 0),
        near_margin(precise, &near)};
    return query;
}

// No point that can still be kept is further away in float32.
BXW_SHARED float cloud_reach(const cloud_query *query) {
    return (query->near.bound + query->margin) * (1 + BXW_PAD_PER_DISTANCE);
}

// Its square. Overflow and underflow only make it cull less.
BXW_SHARED float cloud_limit(const cloud_query *query) {
    return fmaf(cloud_reach(query), cloud_reach(query), FLT_MIN);
}

// False for a point that is inactive, or beyond the limit.
BXW_SHARED bool cloud_screen(const cloud_query *query, bxw_vec point, float limit) {
    const bxw_vec gap = bxw_subtract(query->near.position, point);
    return bxw_dot(gap, gap) <= limit;
}

// A point's first corner is all that is read of its record.
BXW_SHARED bxw_corner cloud_point(bxw_layout layout, const bxw_tree_data *tree, uint32_t record) {
    if (layout == BXW_LAYOUT_COMPACT) {
        return bxw_tree_record(layout, tree, record).corners[0];
    }
    bxw_corner corner;
    bxw_load(&corner, &tree->records[record], sizeof corner);
    return corner;
}

// Returns whether an active point belongs in the query's list. The distances are near_measure's.
BXW_SHARED bool cloud_measure(bool precise, const bxw_tree_data *tree, const cloud_query *query,
                              bxw_corner point, uint32_t face, list_item *item) {
    if (!precise) {
        const float distance = near_length(bxw_subtract(query->near.position, point.position));
        *item = item_of_float(distance, face);
        return distance <= query->near.bound && face != query->near.own;
    }
    const bxw_vec64 exact = tree->mesh.origin ? bxw_array_vec64(&tree->mesh.vertices, point.vertex)
                                              : bxw_widen(point.position);
    const bxw_vec64 gap = bxw_subtract64(query->exact, exact);
    const double shrink = bxw_normaliser64(bxw_magnitude64(gap));
    const double distance = bxw_length64(bxw_scale64(gap, shrink)) * bxw_normaliser64(shrink);
    *item = item_of_double(distance, face);
    return distance <= query->near.limit && face != query->near.own;
}

// Keeps the search within the greatest of k items. That of list_no_item is a NaN, and no bound.
BXW_SHARED void cloud_shrink(bool precise, cloud_query *query, const list_item *greatest) {
    const float bound = precise ? near_bound(true, item_measure(greatest->words, 2))
                                : bxw_bits_float(greatest->words[0]);
    query->near.bound = bxw_min(bound, query->near.bound);
}

// It holds k points besides any that its query leaves out, or its radius is infinite.
typedef struct BXW_ALIGN16 cloud_ball {
    bxw_vec centre;
    float radius;
} cloud_ball;

// `given` is the bound that the query began with.
BXW_SHARED cloud_ball cloud_ball_of(const cloud_query *query, float given) {
    const cloud_ball ball = {query->near.position,
                             query->near.bound < given ? cloud_reach(query) : INFINITY};
    return ball;
}

// How far a query must reach to hold another's ball; NaN if that overflows.
BXW_SHARED float cloud_reach_over(const cloud_query *query, cloud_ball ball) {
    const bxw_vec gap = bxw_subtract(query->near.position, ball.centre);
    return bxw_rough_sqrt(bxw_dot(gap, gap) + FLT_MIN) + ball.radius;
}

// Takes such a reach, with room for its roundings, as a bound.
BXW_SHARED void cloud_borrow(cloud_query *query, float reach) {
    query->near.bound =
        bxw_min(fmaf(reach, 1 + (4 * NEAR_MARGIN), query->margin), query->near.bound);
}

// ---- One query in one thread

BXW_SHARED void cloud_list(bool precise, const bxw_search_job *job, uint32_t turn) {
    const bxw_tree_data *tree = &job->batch.tree;
    cloud_query query = cloud_read(precise, job, turn);
    list_sink sink = near_open(precise, job, &query.near);
    bxw_stack stack;
    bxw_nearest_walk walk = near_start(&sink, &query.near);
    while (walk.node != BXW_NONE) {
#define CLOUD_VISIT(layout)                                                                        \
    bxw_nearest_step(layout, &walk, &stack, tree, query.near.position, cloud_reach(&query), 1)
        BXW_FOR_LAYOUT(tree->layout, CLOUD_VISIT);
        while (walk.faces.pending) {
            const uint32_t record = bxw_faces_take(&walk.faces);
            const bxw_corner point = cloud_point(tree->layout, tree, record);
            list_item item;
            if (cloud_screen(&query, point.position, cloud_limit(&query)) &&
                cloud_measure(precise, tree, &query, point,
                              bxw_tree_face(tree->layout, tree, record), &item)) {
                near_keep(precise, job, &query.near, &sink, item);
            }
        }
    }
    list_close(&job->list, query.near.row, &sink);
}

BXW_SHARED void cloud_list_step(const bxw_search_job *job, uint32_t turn) {
    if (near_is_in_double(job)) {
        cloud_list(true, job, turn);
    } else {
        cloud_list(false, job, turn);
    }
}

#endif
