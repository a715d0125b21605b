// The winding number of a point in one mesh, which must have its shell.
//
// A closed mesh needs the signed crossings of one ray, and one with a short boundary also a term
// for each edge of that. Any other sums its clusters. Each comes with a bound on its error, and the
// sum is taken again, finer, until the bounds together are small enough for what is asked.
#ifndef BOXWOOD_QUERY_SOLID_WINDING_H
#define BOXWOOD_QUERY_SOLID_WINDING_H

#include "boxwood/detail/scene_walk.h"
#include "query/solid/angles.h"
#include "query/solid/shell.h"

#define WINDING_ERROR 0.009F // of the 0.01 that is promised; the rest is for rounding

// Terms that come in no fixed order are summed as integers, of this many a turn.
#define WINDING_UNITS 0x1p30F

// A way along an axis, and the frame in which it is +z.
typedef struct winding_way {
    int axis;
    float sign;
} winding_way;

// The shortest way out of the bounds.
BXW_SHARED winding_way winding_way_out(bxw_box bounds, bxw_vec point) {
    winding_way way = {2, 1};
    float least = INFINITY;
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float up = bxw_component(bxw_subtract(bounds.upper, point), axis);
        const float down = bxw_component(bxw_subtract(point, bounds.lower), axis);
        if (bxw_min(up, down) < least) {
            least = bxw_min(up, down);
            way.axis = axis;
            way.sign = up <= down ? 1 : -1;
        }
    }
    return way;
}

BXW_SHARED bxw_vec winding_offset(winding_way way, bxw_vec vertex, bxw_vec point) {
    const bxw_vec offset = bxw_axis_last(bxw_subtract(vertex, point), way.axis);
    return bxw_vec_make(offset.x, offset.y, offset.z * way.sign);
}

// -1 if that frame is mirrored.
BXW_SHARED float winding_handedness(winding_way way) {
    return way.axis == 2 ? way.sign : -way.sign;
}

BXW_SHARED bool winding_solid_holds(bxw_primitive solid, bxw_vec point) {
    const bxw_span span = bxw_ray_solid(point, bxw_vec_make(0, 0, 1), solid);
    return span.enter <= 0 && span.exit >= 0;
}

// The solids that hold the point and, if wanted, the triangles that the way leaves through, less
// those that it enters through.
BXW_SHARED float winding_count(bxw_layout layout, const bxw_tree_data *mesh, bxw_vec point,
                               winding_way way, bool solids, bool triangles) {
    bxw_ray_walk walk;
    bxw_stack stack;
    int32_t crossings = 0;
    int32_t holders = 0;
    bxw_ray_limit(&walk, 0, triangles ? INFINITY : 0);
    bxw_ray_aim(&walk, point, bxw_axis_last(bxw_vec_make(0, 0, way.sign), way.axis), BXW_NONE);
    for (bxw_ray_enter(&walk, bxw_root_start()); !bxw_ray_done(&walk);) {
        if (!walk.faces.pending) {
#define WINDING_VISIT(constant)                                                                    \
    bxw_ray_visit_node(constant, &walk, &stack, mesh, solids ? BXW_SOLID_SLACK : 1)
            BXW_FOR_LAYOUT(layout, WINDING_VISIT);
        }
        while (walk.faces.pending) {
            const bxw_record record = bxw_tree_record(layout, mesh, bxw_faces_take(&walk.faces));
            const bxw_primitive face = bxw_record_primitive(&record);
            if (solids && !bxw_shape_is_flat(face.shape)) {
                holders += winding_solid_holds(face, point);
            } else if (triangles && bxw_ray_triangle(walk.line, face.corners).measure >= 0) {
                crossings += bxw_shadow_crossing(bxw_project(walk.line, face.corners));
            }
        }
    }
    return fmaf((float)crossings, winding_handedness(way), (float)holders);
}

BXW_SHARED float winding_of_units(int64_t units, winding_way way) {
    return (float)units * (1 / WINDING_UNITS) * winding_handedness(way);
}

BXW_SHARED float winding_of_edges(const bxw_shell *shell, bxw_vec point, winding_way way) {
    int64_t sum = 0;
    for (uint32_t index = 0; index < shell->edge_count; index++) {
        const shell_edge edge = shell->edges[index];
        sum += (int32_t)(WINDING_UNITS * angle_of_edge(winding_offset(way, edge.from, point),
                                                       winding_offset(way, edge.to, point)));
    }
    return winding_of_units(sum, way);
}

// Of the face at a place in the order of the leaves.
BXW_SHARED float winding_of_face(bxw_layout layout, const bxw_tree_data *mesh, uint32_t place,
                                 bxw_vec point) {
    bxw_triangle triangle;
    return shell_triangle(layout, mesh, mesh->shell->first_record + place, &triangle)
               ? angle_of_triangle(triangle, point)
               : 0;
}

// With `together`, a GPU's warp makes the call as one, and reads each cluster once for all its
// lanes. What a lane gets does not depend on the others.
BXW_SHARED bool winding_any(bool together, bool vote) {
    return together ? BXW_DEVICE_OR_HOST(__any_sync(~0U, vote), vote) : vote;
}

BXW_SHARED bxw_winding winding_of_clusters(bxw_layout layout, const bxw_tree_data *mesh,
                                           bxw_vec point, float tolerance, bool together,
                                           bool wanted) {
    const bxw_shell *shell = mesh->shell;
    const uint32_t count = wanted || together ? shell->face_count : 0;
    bxw_winding sum = {0, 0};
    uint32_t done = wanted ? 0 : BXW_NONE; // the faces before this are in the sum
    for (uint32_t first = 0, level = shell->level_count - 1; first < count;) {
        const uint32_t end = first + (1U << cluster_span_bits(level));
        if (done == first) {
            shell_cluster cluster;
            bxw_load(&cluster, shell_cluster_at(shell, level, first), sizeof cluster);
            done = bxw_take_cluster(&sum, &cluster, point, tolerance, true) ? end : done;
        }
        if (level && winding_any(together, done == first)) {
            level--;
            continue;
        }
        if (done == first) {
            for (; done < bxw_umin(end, count); done++) {
                sum.number += winding_of_face(layout, mesh, done, point);
            }
        }
        first = end;
        level = cluster_level_from(first);
    }
    return sum;
}

// All but the clusters.
BXW_SHARED float winding_exact_part(bxw_layout layout, const bxw_tree_data *mesh, bxw_vec point,
                                    bool solids) {
    const bxw_shell *shell = mesh->shell;
    const bool triangles = !shell_has_clusters(shell);
    const winding_way way = winding_way_out(bxw_atomic_box_read(shell->bounds), point);
    const float count =
        solids || triangles ? winding_count(layout, mesh, point, way, solids, triangles) : 0;
    return triangles ? count + winding_of_edges(shell, point, way) : count;
}

// Whether the number itself is asked for, or only whether the point is inside.
typedef enum winding_need { WINDING_NUMBER, WINDING_SIDE } winding_need;

BXW_SHARED float winding_first_tolerance(winding_need need) {
    return need == WINDING_NUMBER ? 0x1p-16F : 0x1p-9F;
}

// The tolerance to try next, or -1 if the sum will do.
BXW_SHARED float winding_next_tolerance(bxw_winding sum, float tolerance, winding_need need) {
    const float allowed =
        WINDING_ERROR + (need == WINDING_SIDE ? fabsf(fabsf(sum.number) - 0.5F) : 0);
    // The error falls about as the square root of the tolerance.
    const float share = allowed / sum.error;
    return sum.error > allowed ? tolerance * share * share * 0.5F : -1;
}

BXW_SHARED bool winding_is_inside(float number) {
    return fabsf(number) > 0.5F;
}

// For a valid point, if `wanted`. `solids` says whether the mesh may have any.
BXW_SHARED float winding_in_mesh(bxw_layout layout, const bxw_tree_data *mesh, bxw_vec point,
                                 bool solids, winding_need need, bool together, bool wanted) {
    const float exact = wanted ? winding_exact_part(layout, mesh, point, solids) : 0;
    float number = exact;
    float tolerance =
        wanted && shell_has_clusters(mesh->shell) ? winding_first_tolerance(need) : -1;
    while (winding_any(together, tolerance >= 0)) {
        bxw_winding sum =
            winding_of_clusters(layout, mesh, point, tolerance, together, tolerance >= 0);
        if (tolerance >= 0) {
            number = sum.number += exact;
            tolerance = winding_next_tolerance(sum, tolerance, need);
        }
    }
    return number;
}

// Whether a point is inside a mesh of any layout and shapes.
BXW_SHARED bool winding_holds(const bxw_tree_data *mesh, bxw_vec point, bool together) {
    return winding_is_inside(winding_in_mesh(mesh->layout, mesh, point, mesh->shell->has_solids,
                                             WINDING_SIDE, together, bxw_in_range(point)));
}

#endif
