// What a tree is like.
#include <boxwood/single.h>
#include <boxwood/solid.h>

#include "call.hpp"

namespace boxwood {

namespace {

template <typename Number> nb::tuple numbers(const Number *values, int count) {
    nb::list all;
    for (int k = 0; k < count; k++) {
        all.append(values[k]);
    }
    return nb::tuple(all);
}

nb::dict describe(Tree &tree) {
    bxw_tree_info info;
    Call(tree).run(bxw_tree_describe, tree.get(), &info);
    nb::dict phases;
    for (int phase = 0; phase < BXW_PHASE_COUNT; phase++) {
        phases[bxw_phase_name(static_cast<bxw_phase>(phase))] = info.phase_ms[phase];
    }
    nb::dict fields;
    fields["builder"] = bxw_builder_name(info.builder);
    fields["layout"] = bxw_layout_name(info.layout);
    fields["geometry_count"] = info.geometry_count;
    fields["face_count"] = info.face_count;
    fields["inactive_count"] = info.inactive_count;
    fields["pair_count"] = info.pair_count;
    fields["instance_count"] = info.instance_count;
    fields["world_count"] = info.world_count;
    fields["nesting"] = info.nesting;
    fields["node_count"] = info.node_count;
    fields["leaf_count"] = info.leaf_count;
    fields["bytes"] = info.bytes;
    fields["mesh_bytes"] = info.mesh_bytes;
    fields["depth"] = info.depth;
    fields["sah_cost"] = info.sah_cost;
    fields["lower"] = numbers(info.lower, 3);
    fields["upper"] = numbers(info.upper, 3);
    fields["level_offsets"] = numbers(info.level_offsets, info.level_count + 1);
    fields["level_areas"] = numbers(info.level_areas, info.level_count);
    fields["phase_ms"] = phases;
    return fields;
}

nb::dict export_nodes(Tree &tree) {
    Call call(tree);
    bxw_tree_info info;
    call.run(bxw_tree_describe, tree.get(), &info);
    const int64_t rows = info.node_count + info.leaf_count;
    nb::dict fields;
    const auto add = [&](const char *name, bxw_type type, const Shape &shape) {
        NewArray made = new_host_array(type, shape);
        fields[name] = made.array;
        return made;
    };
    const bxw_tree_arrays arrays = {
        rows,
        info.face_count,
        add("boxes", BXW_FLOAT64, {rows, 2, 3}).data<double[2][3]>(),
        add("parents", BXW_INT64, {rows}).data<int64_t>(),
        add("children", BXW_INT64, {rows, 2}).data<int64_t[2]>(),
        add("ranges", BXW_INT64, {rows, 2}).data<int64_t[2]>(),
        add("joined_areas", BXW_FLOAT64, {rows}).data<double>(),
        add("faces", BXW_INT64, {info.face_count}).data<int64_t>(),
    };
    call.run(bxw_tree_export, tree.get(), &arrays);
    return fields;
}

nb::dict report(Tree &tree) {
    const NewArray defects = new_host_array(BXW_UINT8, {tree.face_count()});
    bxw_mesh_report found;
    Call(tree).run(bxw_tree_report, tree.get(), &found, defects.view);
    nb::dict fields;
    fields["edge_count"] = found.edge_count;
    fields["open_edge_count"] = found.open_edge_count;
    fields["branched_edge_count"] = found.branched_edge_count;
    fields["flipped_face_count"] = found.flipped_face_count;
    fields["zero_area_face_count"] = found.zero_area_face_count;
    fields["defects"] = defects.array;
    return fields;
}

double degradation(Tree &tree) {
    double factor = 1;
    Call(tree).run(bxw_tree_degradation, tree.get(), &factor);
    return factor;
}

// The user's kernel may run on any stream.
uintptr_t device_view(Tree &tree) {
    tree.left_default_stream = true;
    return reinterpret_cast<uintptr_t>(bxw_tree_view_of(tree.get()).data);
}

} // namespace

void bind_inspection(nb::module_ &module) {
    module.def("describe", describe);
    module.def("export_nodes", export_nodes);
    module.def("report", report);
    module.def("degradation", degradation);
    module.def("device_view", device_view);
    module.def("check", [](Tree &tree) { Call(tree).run(bxw_tree_check, tree.get()); });
    module.def("validate", [](Tree &tree) { Call(tree).run(bxw_tree_validate, tree.get()); });
}

} // namespace boxwood
