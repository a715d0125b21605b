// Making trees, scenes and patterns, and changing them.
#include <boxwood/solid.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "call.hpp"

namespace boxwood {

namespace {

using Geometries = std::vector<bxw_geometry>;
using TreePointer = std::unique_ptr<Tree>;

const char *shape_name(bxw_shape shape) {
    return static_cast<size_t>(shape) < std::size(SHAPES) ? SHAPES[shape].name : nullptr;
}

template <typename Enum>
void read_choice(Call &call, const char *name, const char *(*names)(Enum), Enum *value) {
    if (const nb::handle given = call.take(name)) {
        *value = Call::choice<Enum>(name, given, names);
    }
}

bxw_build_options read_options(Call &call) {
    bxw_build_options options = bxw_build_defaults();
    read_choice(call, "quality", bxw_quality_name, &options.quality);
    read_choice(call, "builder", bxw_builder_name, &options.builder);
    read_choice(call, "layout", bxw_layout_name, &options.layout);
    if (call.take("pairing")) {
        bool pairs = false;
        call.option("pairing", &pairs);
        options.pairing = pairs ? BXW_PAIRING_ON : BXW_PAIRING_OFF;
    }
    if (call.take("bounds")) {
        std::array<std::array<double, 3>, 2> bounds = {};
        call.option("bounds", &bounds);
        options.has_bounds = true;
        std::copy(bounds[0].begin(), bounds[0].end(), options.lower);
        std::copy(bounds[1].begin(), bounds[1].end(), options.upper);
    }
    call.option("search_radius", &options.search_radius);
    call.option("bin_count", &options.bin_count);
    call.option("max_leaf_size", &options.max_leaf_size);
    call.option("cost_limit", &options.cost_limit);
    call.option("group_size", &options.group_size);
    call.option("fixed_groups", &options.fixed_groups);
    call.option("borrow", &options.borrow);
    call.option("face_capacity", &options.face_capacity);
    call.option("vertex_capacity", &options.vertex_capacity);
    call.option("deferred", &options.deferred);
    call.option("timed", &options.timed);
    return options;
}

void read_vertices(Call &call, nb::handle given, In role, bxw_geometry *geometry) {
    call.input(&geometry->vertices, "vertices", given, role, {3});
    geometry->vertex_count = call.bind();
}

bxw_geometry read_geometry(Call &call, nb::handle given, In role) {
    if (!nb::hasattr(given, "one_sided")) {
        fail(PyExc_TypeError, "each geometry must be a boxwood.Geometry, not %R",
             given.type().ptr());
    }
    bxw_geometry geometry = {};
    geometry.shape = Call::choice<bxw_shape>("shape", given.attr("shape"), shape_name);
    geometry.flags = (nb::bool_(given.attr("one_sided")) ? BXW_ONE_SIDED : 0) |
                     (nb::bool_(given.attr("opaque")) ? BXW_OPAQUE : 0);
    const auto [name, corners] = SHAPES[geometry.shape];
    const nb::object vertices = given.attr("vertices");
    const nb::object faces = given.attr("faces");
    if (vertices.is_none()) {
        fail(PyExc_TypeError, "vertices must not be None");
    }
    read_vertices(call, vertices, role, &geometry);
    Shape rows = corners == 1 ? call.rows() : Shape{geometry.vertex_count / corners};
    if (!faces.is_none()) {
        call.input(&geometry.indices, "faces", faces, In::integer,
                   corners == 1 ? Shape{} : Shape{corners});
        rows = call.batch();
    } else if (geometry.vertex_count % corners) {
        fail(PyExc_ValueError, "without faces, %s take %lld vertices each, but there are %lld",
             name, static_cast<long long>(corners), static_cast<long long>(geometry.vertex_count));
    }
    call.input(&geometry.radii, "radii", given.attr("radii"), In::real, {});
    geometry.face_count = call.bind(rows);
    return geometry;
}

Geometries read_geometries(Call &call, const nb::list &given, In role) {
    Geometries geometries;
    for (const nb::handle geometry : given) {
        geometries.push_back(read_geometry(call, geometry, role));
    }
    return geometries;
}

int64_t count_of(const Geometries &geometries) {
    return static_cast<int64_t>(geometries.size());
}

TreePointer adopt(Call &call, bxw_tree *handle, Geometries geometries, bool borrows) {
    auto tree = std::make_unique<Tree>(call.device(), handle, call.left_default_stream());
    tree->geometries = std::move(geometries);
    tree->borrows = borrows;
    call.mark(*tree);
    return tree;
}

TreePointer build(int device, const nb::list &given, const nb::kwargs &arguments) {
    Call call(device, arguments);
    const bxw_build_options options = read_options(call);
    const Geometries geometries = read_geometries(call, given, In::coordinates);
    bxw_tree *handle = nullptr;
    call.collect();
    call.run(bxw_tree_build_joined, geometries.data(), count_of(geometries), &options, &handle);
    return adopt(call, handle, geometries, options.borrow);
}

std::vector<TreePointer> build_many(int device, const nb::list &given,
                                    const nb::kwargs &arguments) {
    Call call(device, arguments);
    const bxw_build_options options = read_options(call);
    const Geometries geometries = read_geometries(call, given, In::coordinates);
    std::vector<bxw_tree *> handles(geometries.size());
    call.collect();
    call.run(bxw_tree_build_many, geometries.data(), count_of(geometries), &options,
             handles.data());
    std::vector<TreePointer> trees(handles.size());
    for (size_t k = 0; k < trees.size(); k++) {
        trees[k] = adopt(call, handles[k], {geometries[k]}, options.borrow);
    }
    return trees;
}

// Each of `moves` is the vertices and the radii of a geometry.
void refit(Tree &tree, const nb::list &moves) {
    Call call(tree);
    call.change(tree);
    if (moves.size() != tree.geometries.size()) {
        fail(PyExc_ValueError, "the tree has %zu geometries, not %zu", tree.geometries.size(),
             moves.size());
    }
    Geometries geometries(moves.size());
    for (size_t k = 0; k < geometries.size(); k++) {
        const bxw_geometry &built = tree.geometries[k];
        const nb::object vertices = moves[k][0];
        if (!vertices.is_none()) {
            read_vertices(call, vertices, In::stored, &geometries[k]);
            // An empty array may have no address, and would then count as absent.
            if (!geometries[k].vertex_count && built.vertex_count) {
                fail(PyExc_ValueError, "a refit needs the %lld vertices of the build, not 0",
                     static_cast<long long>(built.vertex_count));
            }
        }
        call.input(&geometries[k].radii, "radii", moves[k][1], In::real, {});
        const Shape rows = call.batch();
        call.bind(size_of(rows) == built.face_count ? rows : Shape{built.face_count});
    }
    call.run(bxw_tree_refit_joined, tree.get(), geometries.data(), count_of(geometries));
    call.mark(tree);
}

void rebuild(Tree &tree, const nb::list &given, Workspace *workspace) {
    Call call(tree);
    call.change(tree);
    if (workspace) {
        call.use(*workspace, "the workspace");
    }
    const Geometries geometries = read_geometries(call, given, In::stored);
    call.run(bxw_tree_rebuild_joined, tree.get(), geometries.data(), count_of(geometries),
             workspace ? workspace->get() : nullptr);
    for (size_t k = 0; k < geometries.size(); k++) {
        tree.geometries[k].vertex_count = geometries[k].vertex_count;
        tree.geometries[k].face_count = geometries[k].face_count;
    }
    call.mark(tree);
}

std::unique_ptr<Workspace> create_workspace(Tree &tree) {
    Call call(tree);
    call.change(tree);
    bxw_workspace *handle = nullptr;
    call.collect();
    call.run(bxw_workspace_create, tree.get(), &handle);
    return std::make_unique<Workspace>(tree.device, handle, call.left_default_stream());
}

TreePointer build_scene(const std::vector<Tree *> &trees, int device, const nb::kwargs &arguments) {
    Call call(device == ANY_GPU && !trees.empty() && trees[0]->device == CPU ? 0 : device,
              arguments);
    const bxw_build_options options = read_options(call);
    std::vector<const bxw_tree *> handles;
    for (Tree *tree : trees) {
        call.use(*tree, "a mesh of the scene");
        handles.push_back(tree->get());
    }
    bxw_instances instances = {};
    instances.trees = handles.data();
    instances.tree_count = static_cast<int64_t>(handles.size());
    call.poses(&instances.poses);
    call.input(&instances.tree_indices, "mesh_index", In::integer);
    call.input(&instances.ids, "ids", In::integer);
    call.input(&instances.masks, "mask", In::integer);
    call.input(&instances.worlds, "world", In::integer);
    call.input(&instances.groups, "group", In::integer);
    call.input(&instances.open_levels, "open_levels", In::integer);
    instances.count =
        call.bind(call.take("mesh_index") ? call.batch() : Shape{instances.tree_count});
    bxw_tree *handle = nullptr;
    call.collect();
    call.run(bxw_scene_build, &instances, &options, &handle);
    TreePointer scene = adopt(call, handle, {}, false);
    if (!trees.empty() && scene->framework.is(numpy_framework())) {
        scene->framework = trees[0]->framework;
    }
    return scene;
}

void update_scene(Tree &scene, const nb::kwargs &arguments) {
    Call call(scene, arguments);
    call.change(scene);
    bxw_poses poses = {};
    bxw_view masks = {};
    const bool moves = call.poses(&poses, In::stored);
    call.input(&masks, "mask", In::integer);
    const Shape rows = call.batch();
    const int64_t count = call.bind(rows.empty() ? Shape{scene.outline.instance_count} : rows);
    call.run(bxw_scene_update, scene.get(), moves ? &poses : nullptr, masks, count);
    call.mark(scene);
}

void read_pair(Call &call, const char *name, double *pair) {
    std::array<double, 2> values = {};
    call.option(name, &values);
    std::copy(values.begin(), values.end(), pair);
}

const char *pattern_name(bxw_pattern_kind kind) {
    const char *const names[] = {"pinhole", "lidar", "grid", "custom", nullptr};
    return names[kind];
}

std::unique_ptr<Pattern> create_pattern(int device, const nb::kwargs &arguments) {
    Call call(device, arguments);
    bxw_pattern_options options = {};
    read_choice(call, "kind", pattern_name, &options.kind);
    call.option("width", &options.width);
    call.option("height", &options.height);
    call.option("z_depth", &options.z_depth);
    read_pair(call, "focal", options.focal);
    read_pair(call, "centre", options.centre);
    read_pair(call, "lower", options.lower);
    read_pair(call, "upper", options.upper);
    Shape shape = {options.height, options.width};
    if (options.kind == BXW_PATTERN_CUSTOM) {
        call.required(&options.directions, "directions", In::coordinates, {3});
        call.input(&options.origins, "origins", In::coordinates, {3});
        const int64_t count = std::min<int64_t>(call.bind(), BXW_MAX_PATTERN_RAYS + 1);
        shape = call.rows();
        options.width = static_cast<int>(shape.size() == 2 ? std::min(shape[1], count) : count);
        options.height = static_cast<int>(shape.size() == 2 ? std::min(shape[0], count) : 1);
    }
    bxw_pattern *handle = nullptr;
    call.collect();
    call.run(bxw_pattern_create, &options, &handle);
    auto pattern = std::make_unique<Pattern>(call.device(), handle, call.left_default_stream());
    pattern->shape = shape;
    return pattern;
}

} // namespace

void bind_builds(nb::module_ &module) {
    module.def("build", build);
    module.def("build_many", build_many);
    module.def("refit", refit);
    module.def("rebuild", rebuild, nb::arg(), nb::arg(), nb::arg().none());
    module.def("create_workspace", create_workspace);
    module.def("build_scene", build_scene);
    module.def("update_scene", update_scene);
    module.def("create_pattern", create_pattern);
    module.def("prepare_winding",
               [](Tree &tree) { Call(tree).run(bxw_tree_prepare_winding, tree.get()); });
}

} // namespace boxwood
