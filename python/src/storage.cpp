// Trees to and from files, bytes, other devices and arrays; and meshes from files.
#include <boxwood/files.h>
#include <nanobind/stl/unique_ptr.h>

#include <cstring>

#include "call.hpp"

namespace boxwood {

namespace {

using TreePointer = std::unique_ptr<Tree>;

const char *path_of(const nb::bytes &path) {
    if (std::strlen(path.c_str()) != path.size()) {
        fail(PyExc_ValueError, "the path has a null byte");
    }
    return path.c_str();
}

// For a tree that was not built here.
TreePointer adopt(int device, bxw_tree *handle) {
    auto tree = std::make_unique<Tree>(device, handle, false);
    tree->geometries.resize(static_cast<size_t>(tree->outline.geometry_count));
    if (!tree->geometries.empty()) {
        Call(*tree).run(bxw_tree_geometries, handle, tree->geometries.data());
    }
    return tree;
}

template <typename Function, typename... Arguments>
TreePointer load_with(int device, Function function, Arguments... arguments) {
    Call call(device, {});
    bxw_tree *handle = nullptr;
    call.collect();
    call.run(function, arguments..., &handle);
    return adopt(call.device(), handle);
}

TreePointer load(const nb::bytes &path, int device) {
    return load_with(device, bxw_tree_load, path_of(path));
}

TreePointer from_bytes(const nb::bytes &bytes, int device) {
    return load_with(device, bxw_tree_read, bytes.data(), bytes.size());
}

TreePointer copy(Tree &tree, int device) {
    Call target(device, {});
    bxw_tree *handle = nullptr;
    target.collect();
    Call(tree).run(bxw_tree_copy, tree.get(), target.context(), &handle);
    return adopt(target.device(), handle);
}

void save(Tree &tree, const nb::bytes &path) {
    Call(tree).run(bxw_tree_save, tree.get(), path_of(path));
}

bool append(void *user, const void *bytes, size_t size) {
    try {
        static_cast<std::string *>(user)->append(static_cast<const char *>(bytes), size);
    } catch (const std::bad_alloc &) {
        return false;
    }
    return true;
}

nb::bytes to_bytes(Tree &tree) {
    std::string bytes;
    Call(tree).run(bxw_tree_write, tree.get(), bxw_writer{append, &bytes});
    return nb::bytes(bytes.data(), bytes.size());
}

nb::list scene_trees(Tree &scene) {
    nb::list trees;
    for (int64_t index = 0; index < scene.outline.tree_count; index++) {
        bxw_tree *handle = bxw_scene_tree(scene.get(), index);
        trees.append(adopt(scene.device, handle));
    }
    return trees;
}

// The vertices, faces and radii of each.
nb::list geometry_arrays(Tree &tree) {
    const bxw_type real = tree.outline.precise ? BXW_FLOAT64 : BXW_FLOAT32;
    std::vector<bxw_geometry> geometries;
    nb::list all;
    for (const bxw_geometry &built : tree.geometries) {
        const int64_t corners = SHAPES[built.shape].corner_count;
        const bool is_round = built.shape == BXW_SHAPE_SPHERES || built.shape == BXW_SHAPE_CAPSULES;
        const NewArray vertices = new_host_array(real, {built.vertex_count}, {3});
        const NewArray faces =
            new_host_array(BXW_INT64, {built.face_count}, corners > 1 ? Shape{corners} : Shape{});
        const NewArray radii =
            is_round ? new_host_array(real, {built.face_count}) : NewArray{nb::none(), {}};
        bxw_geometry &geometry = geometries.emplace_back(built);
        geometry.vertices = vertices.view;
        geometry.indices = faces.view;
        geometry.radii = radii.view;
        all.append(nb::make_tuple(vertices.array, faces.array, radii.array));
    }
    if (!geometries.empty()) {
        Call(tree).run(bxw_tree_geometries, tree.get(), geometries.data());
    }
    return all;
}

nb::object copy_of(const void *data, bxw_type type, int64_t rows, const Shape &columns) {
    const NewArray copy = new_host_array(type, {rows}, columns);
    if (rows) {
        std::memcpy(copy.data<void>(), data, static_cast<size_t>(rows * copy.view.row_stride));
    }
    return copy.array;
}

nb::object labels(Tree &tree) {
    const Call reading(tree);
    int64_t count = 0;
    const uint32_t *kept = bxw_tree_labels(tree.get(), &count);
    return count ? copy_of(kept, BXW_UINT32, count, {}) : nb::none();
}

void set_labels(Tree &tree, const nb::ndarray<const uint32_t, nb::c_contig> &given) {
    Call call(tree);
    call.change(tree);
    call.run(bxw_tree_set_labels, tree.get(), given.data(), static_cast<int64_t>(given.size()));
}

struct File {
    bxw_file_mesh mesh = {};
    bxw_file_tree tree = {};

    File() = default;
    File(const File &) = delete;
    File &operator=(const File &) = delete;
    ~File() {
        bxw_file_mesh_free(&mesh);
        std::free(tree.data);
    }

    nb::object vertices() const {
        return copy_of(mesh.vertices, mesh.vertex_type, mesh.vertex_count, {3});
    }
};

// The vertices, the triangles, and the file's face for each or None; or the bytes of a saved tree.
nb::object read_mesh(const nb::bytes &path) {
    File file;
    check(call_released(bxw_file_read_mesh_or_tree, path_of(path), &file.mesh, &file.tree));
    if (file.tree.data) {
        return nb::bytes(file.tree.data, file.tree.size);
    }
    const bxw_file_mesh &mesh = file.mesh;
    return nb::make_tuple(
        file.vertices(), copy_of(mesh.indices, BXW_UINT32, mesh.triangle_count, {3}),
        mesh.faces ? copy_of(mesh.faces, BXW_UINT32, mesh.triangle_count, {}) : nb::none());
}

nb::object read_points(const nb::bytes &path) {
    File file;
    check(call_released(bxw_file_read_points, path_of(path), &file.mesh));
    return file.vertices();
}

} // namespace

void bind_storage(nb::module_ &module) {
    module.def("load", load);
    module.def("save", save);
    module.def("from_bytes", from_bytes);
    module.def("to_bytes", to_bytes);
    module.def("copy", copy);
    module.def("scene_trees", scene_trees);
    module.def("geometry_arrays", geometry_arrays);
    module.def("labels", labels);
    module.def("set_labels", set_labels);
    module.def("read_mesh", read_mesh);
    module.def("read_points", read_points);
}

} // namespace boxwood
