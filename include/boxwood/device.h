// Queries from the user's own code: a CUDA kernel, also under NVRTC, or a loop in C or C++. All is
// inline, and so are hooks that are named at the call. The types are in single.h.
//
// Answers have the bits of the batch queries under the compilers' default flags, and not under
// their fast-math flags.
#ifndef BOXWOOD_DEVICE_H
#define BOXWOOD_DEVICE_H

#include "boxwood/detail/answer.h"
#include "boxwood/detail/cast.h"
#include "boxwood/detail/closest.h"
#include "boxwood/detail/leaving.h"
#include "boxwood/detail/overlap.h"

BXW_SHARED bxw_answer bxw_raycast(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    const bxw_vec origin = bxw_tree_position(view.data, ray->anchor, ray->origin);
    const bxw_trail trail = bxw_cast(BXW_ANY_MESH, view.data, origin, ray, hooks, false, NULL);
    return bxw_ray_answer(view.data, origin, ray, &trail);
}

BXW_SHARED bool bxw_occluded(bxw_tree_view view, const bxw_ray *ray, bxw_hooks hooks) {
    const bxw_vec origin = bxw_tree_position(view.data, ray->anchor, ray->origin);
    return bxw_cast(BXW_ANY_MESH, view.data, origin, ray, hooks, true, NULL).record != BXW_NONE;
}

// The distance is NaN in a world that scales a sphere, capsule or procedural face unevenly.
BXW_SHARED bxw_answer bxw_closest_point(bxw_tree_view view, const bxw_point *point,
                                        bxw_hooks hooks) {
    const bxw_vec position = bxw_tree_position(view.data, point->anchor, point->position);
    const bxw_trail trail = bxw_closest_search(BXW_ANY_MESH, view.data, position,
                                               point->max_distance, point->selection, hooks, NULL);
    return bxw_point_answer(view.data, position, point, &trail);
}

// Visits each face whose box meets the region's, touching included; the two halves of a quad are
// visited one by one. In an instance, the face's box is the one in its own mesh's frame, and a face
// is visited unless an axis of that frame or of the scene's parts the two boxes.
BXW_SHARED void bxw_overlap(bxw_tree_view view, const bxw_region *region, bxw_visitor *visit,
                            void *user) {
    bxw_overlap_search(view.data, region, visit, user);
}

// The next ray of a path, with the selection of `ray`, which found `hit`. It starts just off the
// surface, on the side that `direction` points to, and just inside the face's edges. Rounding then
// cannot put it behind this face, or behind a neighbour that meets it at 5 degrees or more.
// docs/device-code.md gives the distances, and the limits for thin and for procedural faces.
BXW_SHARED bxw_ray bxw_ray_leaving(bxw_tree_view view, const bxw_ray *ray, const bxw_answer *hit,
                                   bxw_vec direction) {
    bxw_ray next = bxw_ray_make(bxw_leaving_position(view.data, ray, hit, direction), direction);
    next.selection = ray->selection;
    next.anchor = bxw_tree_anchor(view.data);
    return next;
}

#endif
