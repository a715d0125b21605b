// The library's objects, as Python holds them.
#ifndef BOXWOOD_PYTHON_TREE_HPP
#define BOXWOOD_PYTHON_TREE_HPP

#include <boxwood/saved.h>
#include <boxwood/scene.h>

#include <map>

#include "array.hpp"

namespace boxwood {

struct Tree : Owned<bxw_tree, bxw_tree_destroy> {
    using Owned::Owned;

    bxw_tree_outline outline = bxw_tree_outline_of(get());
    std::vector<bxw_geometry> geometries; // their counts, shapes and flags
    // Of the arrays on its device that it was last made from. It serves a call that has none.
    nb::object framework = numpy_framework();
    bool borrows = false;
    std::map<std::string, Array> borrowed;

    // A quad counts as two.
    int64_t face_count() const {
        int64_t count = 0;
        for (const bxw_geometry &geometry : geometries) {
            count += geometry.face_count * (geometry.shape == BXW_SHAPE_QUADS ? 2 : 1);
        }
        return count;
    }
};

struct Workspace : Owned<bxw_workspace, bxw_workspace_destroy> {
    using Owned::Owned;
};

struct Pattern : Owned<bxw_pattern, bxw_pattern_destroy> {
    using Owned::Owned;

    Shape shape;
};

struct ShapeName {
    const char *name;
    int64_t corner_count;
};

// In the order of bxw_shape.
inline constexpr ShapeName SHAPES[] = {
    {"triangles", 3}, {"quads", 4}, {"spheres", 1},    {"capsules", 2},
    {"points", 1},    {"boxes", 2}, {"procedural", 2}, {"tetrahedra", 4},
};

void bind_builds(nb::module_ &module);
void bind_storage(nb::module_ &module);
void bind_inspection(nb::module_ &module);
void bind_queries(nb::module_ &module);
void bind_collisions(nb::module_ &module);

} // namespace boxwood

#endif
