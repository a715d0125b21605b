// One of the two trees of a collision query, and its faces as the caller gave them.
#ifndef BOXWOOD_QUERY_COLLIDE_OPERAND_H
#define BOXWOOD_QUERY_COLLIDE_OPERAND_H

#include "poses.h"
#include "query/batch.h"
#include "query/collide/meet.h"

// A "place" counts records from the first.
typedef struct operand {
    bxw_tree_data tree;
    uint32_t count, first_record;
} operand;

BXW_SHARED uint32_t operand_face(const operand *of, uint32_t record) {
    return bxw_tree_face(of->tree.layout, &of->tree, record);
}

BXW_SHARED bxw_record operand_record(const operand *of, uint32_t record) {
    return bxw_tree_record(of->tree.layout, &of->tree, record);
}

BXW_SHARED bool operand_is_active(const operand *of, uint32_t record) {
    return !isnan(operand_record(of, record).corners[0].position.x);
}

// Of the frame that its nodes and records are in.
BXW_SHARED bxw_vec64 operand_origin(const operand *of) {
    return of->tree.mesh.origin ? *of->tree.mesh.origin : bxw_vec_make64(0, 0, 0);
}

// The record must be active.
BXW_SHARED bxw_primitive64 operand_primitive(const operand *of, uint32_t record) {
    const bxw_trail trail = {&of->tree, 0, record, 0, {0, 0, 0, 0}};
    bxw_primitive64 face = batch_primitive64(&trail);
    if (of->tree.mesh.origin) {
        face.corners = triangle_make(orient_input(face.corners.a), orient_input(face.corners.b),
                                     orient_input(face.corners.c));
    }
    return face;
}

BXW_SHARED bool pose_arrays_exist(const bxw_pose_arrays *poses) {
    return poses->matrices.data || poses->positions.data;
}

// This defines a moved vertex, bit for bit.
BXW_SHARED bxw_vec64 pose_move(const bxw_pose *pose, bxw_vec64 point) {
    return orient_input(bxw_add64(bxw_apply64(pose->matrix, point), pose->translation));
}

BXW_SHARED bxw_triangle64 pose_move_triangle(const bxw_pose *pose, bxw_triangle64 t) {
    return triangle_make(pose_move(pose, t.a), pose_move(pose, t.b), pose_move(pose, t.c));
}

BXW_SHARED bool triangle_in_range(bxw_triangle64 t) {
    return bxw_in_range64(t.a) && bxw_in_range64(t.b) && bxw_in_range64(t.c);
}

BXW_SHARED box64 primitive_box(bxw_primitive64 face) {
    const bxw_triangle64 ends = triangle_make(face.corners.a, face.corners.b, face.corners.b);
    return bxw_shape_is_flat(face.shape) ? box64_of(face.corners)
                                         : box64_enlarge(box64_of(ends), face.radius);
}

// Returns whether all its corners stay in range.
BXW_SHARED bool pose_move_box(const bxw_pose *pose, box64 *box) {
    const box64 own = *box;
    bool valid = true;
    KEEP_ROLLED
    for (uint32_t corner = 0; corner < 8; corner++) {
        const bxw_vec64 point =
            pose_move(pose, bxw_vec_make64(corner & 1U ? own.upper.x : own.lower.x,
                                           corner & 2U ? own.upper.y : own.lower.y,
                                           corner & 4U ? own.upper.z : own.lower.z));
        const box64 speck = {point, point};
        *box = corner ? box64_union(*box, speck) : speck;
        valid &= bxw_in_range64(point);
    }
    return valid;
}

// ---- One child of a node, for traversals that pick a slot at run time

typedef struct child_box {
    bxw_box box; // padded; empty or reversed if the slot holds nothing active
    bxw_link link;
    uint32_t first_record; // none below the node is lower
} child_box;

BXW_SHARED bxw_box slot_box(bxw_layout layout, const bxw_children *children, uint32_t slot) {
    float sides[2][3];
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        sides[k / 3][k % 3] =
            bxw_rank_float(bxw_children_plane(layout, children, k % 3, k / 3, slot, 1));
    }
    return bxw_box_make(bxw_vec_make(sides[0][0], sides[0][1], sides[0][2]),
                        bxw_vec_make(sides[1][0], sides[1][1], sides[1][2]));
}

BXW_SHARED uint32_t children_first_record(bxw_layout layout, const bxw_children *children) {
    return bxw_layout_is_wide(layout) ? children->wide.first_record : 0;
}

BXW_SHARED child_box child_of(bxw_layout layout, const bxw_children *children, uint32_t slot) {
    child_box found = {bxw_box_empty(), bxw_children_link(layout, children, slot),
                       children_first_record(layout, children)};
    if (BXW_DEVICE_OR_HOST(layout == BXW_LAYOUT_WIDE8, true)) {
        found.box = slot_box(layout, children, slot);
    } else {
        // An index that is not constant would move the children out of a GPU's registers.
        BXW_UNROLL
        for (uint32_t each = 0; each < bxw_layout_width(layout); each++) {
            found.box = each == slot ? slot_box(layout, children, each) : found.box;
        }
    }
    found.box = children->present & bxw_slot_bits(slot) ? found.box : bxw_box_empty();
    return found;
}

BXW_SHARED child_box child_load(bxw_layout layout, const bxw_tree_data *tree, uint32_t node,
                                uint32_t slot) {
    bxw_children children;
    bxw_children_load(layout, &children, tree, node, bxw_vec_make(0, 0, 0), 1);
    return child_of(layout, &children, slot);
}

#endif
