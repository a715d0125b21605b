// boxwood._core. The package's Python files are its only users.
#include "call.hpp"

namespace boxwood {

namespace {

// The shape, vertex count, face count and flags of each geometry.
nb::list outline_of(const Tree &tree) {
    nb::list all;
    for (const bxw_geometry &geometry : tree.geometries) {
        all.append(nb::make_tuple(SHAPES[geometry.shape].name, geometry.vertex_count,
                                  geometry.face_count, (geometry.flags & BXW_ONE_SIDED) != 0,
                                  (geometry.flags & BXW_OPAQUE) != 0));
    }
    return all;
}

void bind_objects(nb::module_ &module) {
    nb::class_<Tree>(module, "Tree")
        .def_prop_ro("device", [](const Tree &tree) { return tree.device; })
        .def_prop_ro("nesting", [](const Tree &tree) { return tree.outline.nesting; })
        .def_prop_ro("instance_count", [](const Tree &tree) { return tree.outline.instance_count; })
        .def_prop_ro("face_count", &Tree::face_count)
        .def_prop_ro("outline", outline_of)
        .def_rw("framework", &Tree::framework);
    nb::class_<Pattern>(module, "Pattern")
        .def_prop_ro("device", [](const Pattern &pattern) { return pattern.device; })
        .def_prop_ro("shape", [](const Pattern &pattern) { return tuple_of(pattern.shape); });
    const nb::class_<Workspace> workspace(module, "Workspace");
}

} // namespace

void bind_query(nb::module_ &module, const char *name, void (*query)(Call &, const bxw_tree *)) {
    module.def(name, [query](Tree &tree, const nb::dict &outputs, const nb::kwargs &arguments) {
        Call call(tree, arguments, outputs);
        query(call, tree.get());
        return outputs;
    });
}

} // namespace boxwood

NB_MODULE(_core, module) {
    using namespace boxwood;
    // Daemon threads and frameworks' caches may hold trees at exit, which is no fault.
    nb::set_leak_warnings(false);
    Call::main_thread = nb::cast<unsigned long>(
        nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    module.attr("VERSION") = BXW_VERSION;
    module.def("address_of", [](const nb::ndarray<> &array) {
        return reinterpret_cast<uintptr_t>(array.data());
    });
    bind_devices(module);
    bind_objects(module);
    bind_builds(module);
    bind_storage(module);
    bind_inspection(module);
    bind_queries(module);
    bind_collisions(module);
}
