// The faces of one wide8 mesh whose boxes meet a box, a few at a time.
#ifndef BOXWOOD_QUERY_SEARCH_WAITING_H
#define BOXWOOD_QUERY_SEARCH_WAITING_H

#include "boxwood/detail/overlap.h"
#include "query/search/job.h"

// Which faces need no further test.
typedef enum waiting_sure { SURE_OF_NONE, SURE_OF_HELD_CORNERS, SURE_OF_ALL } waiting_sure;

// Rounding keeps order, so such a point is inside the box in double too.
BXW_SHARED bool waiting_holds_strictly(bxw_box box, bxw_vec point) {
    const bxw_vec room = bxw_least(bxw_subtract(point, box.lower), bxw_subtract(box.upper, point));
    return bxw_min(bxw_min(room.x, room.y), room.z) > 0;
}

BXW_SHARED bool waiting_is_sure(waiting_sure sure, bxw_box box, bxw_triangle triangle) {
    return sure == SURE_OF_HELD_CORNERS ? waiting_holds_strictly(box, triangle.a) ||
                                              waiting_holds_strictly(box, triangle.b) ||
                                              waiting_holds_strictly(box, triangle.c)
                                        : sure == SURE_OF_ALL;
}

// Walks on until `waiting` is full or the walk is over, and returns how many records it has. Sure
// faces go to the sink instead. `sure` is a constant.
BXW_SHARED uint32_t waiting_gather(waiting_sure sure, const bxw_frame *frame, bxw_box box,
                                   bxw_nearest_walk *walk, bxw_stack *stack, list_sink *sink,
                                   uint32_t waiting[SEARCH_WAITING]) {
    uint32_t count = 0;
    while (count < SEARCH_WAITING && search_goes_on(walk)) {
        if (!walk->faces.pending) {
            bxw_overlap_step(BXW_LAYOUT_WIDE8, walk, stack, frame);
        }
        while (count < SEARCH_WAITING && walk->faces.pending) {
            const uint32_t index = bxw_faces_take(&walk->faces);
            const bxw_record record = bxw_tree_record(BXW_LAYOUT_WIDE8, frame->tree, index);
            const bool meets = bxw_box_overlaps(bxw_record_box(&record), box);
            waiting[count] = index;
            if (meets && waiting_is_sure(sure, box, bxw_record_triangle(&record))) {
                search_put_face(sink, frame->tree, index);
            } else {
                count += meets;
            }
        }
    }
    return count;
}

#endif
