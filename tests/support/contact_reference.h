// How two triangles meet or keep apart, by other means than the library's.
#ifndef TESTS_CONTACT_REFERENCE_H
#define TESTS_CONTACT_REFERENCE_H

#include "mesh.h"
#include "pose.h"

#include <stdbool.h>

// Exact, for whole coordinates up to 1000. In one mesh, what their shared corners span does not
// count, unless that is a triangle with area.
bool lattice_triangles_meet(triangle s, triangle t, bool one_mesh);

// 0 if they meet. An edge or a vertex is a triangle that repeats its last corner.
double triangle_distance(triangle s, triangle t);

// The most that their boxes are apart along an axis; not above 0 if those touch.
double box_gap(triangle s, triangle t);

triangle moved_triangle(pose map, triangle face);

// Faces between points of a cube of whole numbers up to `side`, none wider than `reach`. Small
// values make most of them coplanar, collinear or the same in some way. Positions may repeat.
mesh lattice_mesh(int face_count, int side, int reach);
// One of the 48 turns and reflections that keep whole numbers whole, and a shift of up to `reach`.
pose lattice_pose(int reach);
mesh copied_mesh(const mesh *shape);
mesh triangle_mesh(triangle face);

#endif
