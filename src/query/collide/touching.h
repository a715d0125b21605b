// The lists of pairs. Each face of the first tree is a probe, which finds the faces of the second
// whose boxes touch its own, and tests them as its kind of query asks.
//
// Probes take their turns in the order of the first tree's records, so neighbours go together.
#ifndef BOXWOOD_QUERY_COLLIDE_TOUCHING_H
#define BOXWOOD_QUERY_COLLIDE_TOUCHING_H

#include "build/atomic.h"
#include "query/collide/cloth.h"

typedef enum touch_kind {
    TOUCH_RECORDS, // boxes, where those of the records are exact and in one frame
    TOUCH_BOXES,
    TOUCH_TRIANGLES,
    TOUCH_VERTICES,
    TOUCH_EDGES,
} touch_kind;

// use(constant), for the constant that equals `kind`.
#define FOR_TOUCH_KIND(kind, use)                                                                  \
    ((kind) == TOUCH_RECORDS     ? use(TOUCH_RECORDS)                                              \
     : (kind) == TOUCH_BOXES     ? use(TOUCH_BOXES)                                                \
     : (kind) == TOUCH_TRIANGLES ? use(TOUCH_TRIANGLES)                                            \
     : (kind) == TOUCH_VERTICES  ? use(TOUCH_VERTICES)                                             \
                                 : use(TOUCH_EDGES))

typedef struct bxw_touch_job {
    bxw_list_job list;
    touch_kind kind;
    bool self;
    bool symmetric; // all rows are in one chunk, and the test is the same both ways
    uint32_t first_pose, turn_count; // of the poses that have rows in this chunk
    operand first, second;
    // The second's tree or, if that has ends, one whose face k is the swept box of its place k.
    bxw_tree_data searched;
    bxw_pose_arrays poses;

    cloth_rule rule;
    cloth_side first_cloth, second_cloth;
    bxw_triangle *swept_boxes;

    bxw_array faces, vertices;
} bxw_touch_job;

// A count may then meet each pair once, from its later record, and credit the lower face.
BXW_SHARED bool touching_halves(const bxw_touch_job *job) {
    return job->symmetric && !job->list.items;
}

BXW_SHARED bool touch_is_cloth(touch_kind kind) {
    return kind >= TOUCH_VERTICES;
}

BXW_SHARED uint32_t touch_words(touch_kind kind) {
    return touch_is_cloth(kind) ? (uint32_t)CLOTH_WORDS : 1;
}

typedef struct touch_probe {
    uint32_t row; // BXW_NONE if it is another chunk's
    uint32_t record, face;
    uint32_t ceiling; // it wants only the records below this
    bxw_box box;      // in the searched tree's frame; empty if there is nothing to find
    list_sink sink;
    box64 exact;
    bxw_triangle64 corners;
    uint32_t owned;
} touch_probe;

// Rounds as the second's records were rounded. That keeps order, so boxes that touch still do.
BXW_SHARED bxw_box touching_narrow(const bxw_touch_job *job, box64 box) {
    // A tree takes no larger box, but a float64 tree may reach twice as far from its origin.
    const float reach = (job->second_cloth.ends.data ? 1.0F : 4.0F) * (float)BXW_MAX_COORDINATE;
    const bxw_vec most = {reach, reach, reach};
    const bxw_vec least = {-reach, -reach, -reach};
    const bxw_vec64 origin = operand_origin(&job->second);
    const bxw_vec lower = bxw_narrow(bxw_subtract64(box.lower, origin));
    const bxw_vec upper = bxw_narrow(bxw_subtract64(box.upper, origin));
    return bxw_box_make(bxw_least(bxw_greatest(lower, least), most),
                        bxw_least(bxw_greatest(upper, least), most));
}

BXW_SHARED void swept_box_step(const bxw_touch_job *job, uint32_t place) {
    const uint32_t record = job->second.first_record + place;
    const bxw_box box =
        operand_is_active(&job->second, record)
            ? touching_narrow(job,
                              element_box(cloth_face(&job->second, &job->second_cloth, record)))
            : bxw_box_empty();
    const bxw_triangle corners = {box.lower, box.upper, box.upper};
    job->swept_boxes[place] = corners;
}

// Gives the probe of an active face its exact box. Returns whether it has one.
BXW_SHARED bool probe_place(touch_kind kind, const bxw_touch_job *job, touch_probe *own,
                            uint32_t row) {
    if (touch_is_cloth(kind)) {
        own->owned = job->first_cloth.owned[own->record - job->first.first_record];
        own->exact = element_owned_box(cloth_face(&job->first, &job->first_cloth, own->record),
                                       kind == TOUCH_EDGES, own->owned);
        return own->owned != 0;
    }
    const bxw_primitive64 face = operand_primitive(&job->first, own->record);
    own->corners = face.corners;
    own->exact = primitive_box(face);
    if (!pose_arrays_exist(&job->poses)) {
        return true;
    }
    const bxw_pose pose = pose_read(&job->poses, row);
    if (kind == TOUCH_BOXES && !bxw_shape_is_flat(face.shape)) {
        return pose_move_box(&pose, &own->exact);
    }
    own->corners = pose_move_triangle(&pose, face.corners);
    own->exact = box64_of(own->corners);
    return triangle_in_range(own->corners);
}

// A turn past the last gives a probe without a row.
BXW_SHARED void probe_start(touch_kind kind, bool halves, const bxw_touch_job *job, uint32_t turn,
                            touch_probe *own) {
    memset(own, 0, sizeof *own);
    own->row = BXW_NONE;
    own->box = bxw_box_empty();
    if (turn >= job->turn_count) {
        return;
    }
    const uint32_t pose = kind == TOUCH_RECORDS ? 0 : turn / job->first.count;
    own->record = job->first.first_record + turn - (pose * job->first.count);
    own->face = operand_face(&job->first, own->record);
    const uint64_t row = (((uint64_t)job->first_pose + pose) * job->first.count) + own->face -
                         (uint64_t)job->list.first_row;
    if (row >= job->list.row_count) {
        return;
    }
    own->row = (uint32_t)row;
    own->ceiling = halves ? own->record : BXW_NONE;
    if (!halves) {
        own->sink = list_open(&job->list, own->row, touch_words(kind));
    }
    if (!list_is_wanted(&own->sink)) {
        return;
    }
    if (kind == TOUCH_RECORDS) {
        const bxw_record record = operand_record(&job->first, own->record);
        own->box = bxw_record_box(&record);
    } else if (operand_is_active(&job->first, own->record) &&
               probe_place(kind, job, own, job->first_pose + pose)) {
        // The second term covers the rounding of the margin, and of any radius.
        const double size =
            bxw_max64(bxw_magnitude64(own->exact.lower), bxw_magnitude64(own->exact.upper));
        const double margin = job->rule.margin;
        own->box =
            touching_narrow(job, box64_enlarge(own->exact, fma(size + margin, 0x1p-48, margin)));
    }
}

BXW_SHARED void probe_take_cloth(bool edges, const bxw_touch_job *job, touch_probe *own,
                                 uint32_t record, uint32_t face) {
    const uint32_t owned = edges ? job->second_cloth.owned[record - job->second.first_record] : 1;
    if (owned) {
        cloth_list(&own->sink, job->rule, edges,
                   cloth_face(&job->first, &job->first_cloth, own->record), own->owned,
                   cloth_face(&job->second, &job->second_cloth, record), owned, face);
    }
}

BXW_SHARED bool probe_accepts(touch_kind kind, const bxw_touch_job *job, const touch_probe *own,
                              uint32_t record) {
    if (kind == TOUCH_RECORDS) {
        return true;
    }
    const bxw_primitive64 other = operand_primitive(&job->second, record);
    if (kind == TOUCH_BOXES) {
        return box64_touches(own->exact, primitive_box(other));
    }
    return job->self ? neighbours_meet(own->corners, other.corners)
                     : triangles_meet(own->corners, other.corners);
}

BXW_SHARED unsigned long long *touching_count(const bxw_touch_job *job, uint32_t row) {
    return (unsigned long long *)list_offset(&job->list, row);
}

// For a face of the searched tree that is below the ceiling, and whose box touches the probe's.
BXW_SHARED void probe_take(touch_kind kind, bool halves, const bxw_touch_job *job, touch_probe *own,
                           uint32_t record, uint32_t face) {
    if (touch_is_cloth(kind) && job->second_cloth.ends.data) {
        record = job->second.first_record + face;
        face = operand_face(&job->second, record);
    }
    if (!halves && kind != TOUCH_VERTICES && job->self && face <= own->face) {
        return;
    }
    if (touch_is_cloth(kind)) {
        probe_take_cloth(kind == TOUCH_EDGES, job, own, record, face);
    } else if (probe_accepts(kind, job, own, record)) {
        const list_item item = {{face}};
        if (halves && face < own->face) {
            atomic_add64(touching_count(job, face), 1);
        } else {
            list_put(&own->sink, &item);
        }
    }
}

BXW_SHARED void probe_end(bool halves, const bxw_touch_job *job, const touch_probe *own) {
    if (halves && own->sink.count) {
        atomic_add64(touching_count(job, own->row), (unsigned long long)own->sink.count);
    } else if (!halves && own->row != BXW_NONE) {
        list_close(&job->list, own->row, &own->sink);
    }
}

BXW_SHARED void touching_clear_step(const bxw_touch_job *job, uint32_t row) {
    *touching_count(job, row) = 0;
}

BXW_SHARED void touching_finish_step(const bxw_touch_job *job, uint32_t place) {
    if (!list_holds(&job->list, place)) {
        return;
    }
    const list_item item = list_item_at(&job->list, place);
    const uint32_t face = touch_is_cloth(job->kind) ? item.words[CLOTH_WORDS - 1] : item.words[0];
    array_set_integer(&job->faces, place, 0, (int32_t)face);
    BXW_UNROLL
    for (int column = 0; column < CLOTH_WORDS - 1; column++) {
        array_set_integer(&job->vertices, place, column, (int32_t)item.words[column]);
    }
}

// ---- A probe's search in one thread

typedef struct probe_walk {
    bxw_nearest_walk steps;
    bxw_vec centre, half;
} probe_walk;

BXW_SHARED void probe_visit(bxw_layout layout, const bxw_tree_data *tree, probe_walk *walk,
                            bxw_stack *stack, uint32_t ceiling) {
    bxw_children children;
    bxw_children_load(layout, &children, tree, walk->steps.node, walk->centre, 1);
    const uint32_t slots = children_first_record(layout, &children) < ceiling
                               ? bxw_box_children(layout, &children, walk->half)
                               : 0;
    const uint32_t inner = slots & BXW_INNER_BITS;
    const bxw_nearest_visit visit = {
        inner ? bxw_children_link(layout, &children, bxw_lowest_bit(inner) / 4).first : BXW_NONE,
        bxw_children_branch(layout, &children, inner & (inner - 1)),
        bxw_children_faces(layout, &children, slots)};
    bxw_nearest_follow(layout, &walk->steps, stack, visit);
}

// The next record whose box touches the probe's, or BXW_NONE.
BXW_SHARED uint32_t probe_next(const bxw_tree_data *tree, const touch_probe *own, probe_walk *walk,
                               bxw_stack *stack) {
    while (walk->steps.faces.pending || walk->steps.node != BXW_NONE) {
        if (!walk->steps.faces.pending) {
#define PROBE_VISIT(layout) probe_visit(layout, tree, walk, stack, own->ceiling)
            BXW_FOR_LAYOUT(tree->layout, PROBE_VISIT);
            continue;
        }
        const uint32_t index = bxw_faces_take(&walk->steps.faces);
        if (index < own->ceiling) {
            const bxw_record record = bxw_tree_record(tree->layout, tree, index);
            if (bxw_box_overlaps(bxw_record_box(&record), own->box)) {
                return index;
            }
        }
    }
    return BXW_NONE;
}

BXW_SHARED void touching_search(touch_kind kind, const bxw_touch_job *job, uint32_t turn) {
    const bxw_tree_data *tree = &job->searched;
    const bool halves = touching_halves(job);
    touch_probe own;
    probe_start(kind, halves, job, turn, &own);
    const bxw_vec centre = bxw_box_centre(own.box);
    probe_walk walk = {
        {bxw_box_is_empty(own.box) ? BXW_NONE : 0, 0, {0, 0, 0}},
        centre,
        bxw_greatest(bxw_subtract(own.box.upper, centre), bxw_subtract(centre, own.box.lower))};
    bxw_stack stack;
    for (;;) {
        const uint32_t record = probe_next(tree, &own, &walk, &stack);
        if (record == BXW_NONE) {
            break;
        }
        probe_take(kind, halves, job, &own, record, bxw_tree_face(tree->layout, tree, record));
    }
    probe_end(halves, job, &own);
}

#endif
