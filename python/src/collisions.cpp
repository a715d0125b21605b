// The queries between two trees, or of a tree against itself.
#include <boxwood/collide.h>

#include "call.hpp"

namespace boxwood {

namespace {

// NULL if there is none.
Tree *read_other(Call &call) {
    const nb::handle given = call.take("other");
    Tree *other = given ? nb::cast<Tree *>(given) : nullptr;
    if (other) {
        call.use(*other, "the other tree");
    }
    return other;
}

// Binds the inputs. The encounter points at `poses`.
bxw_encounter read_encounter(Call &call, const bxw_tree *tree, bxw_poses *poses) {
    const Tree *other = read_other(call);
    const bool is_posed = call.poses(poses);
    const int64_t count = call.bind(is_posed ? call.batch() : Shape{});
    return {tree, other ? other->get() : nullptr, is_posed ? poses : nullptr, is_posed ? count : 0};
}

template <auto search> void face_pairs(Call &call, const bxw_tree *tree) {
    bxw_poses poses = {};
    const bxw_encounter encounter = read_encounter(call, tree, &poses);
    bxw_view faces = {};
    const bxw_list list =
        call.list(size_of(call.rows()) * call.tree().face_count(),
                  [&](const Shape &rows) { faces = call.output("second", Out::id, rows); });
    call.run(search, &encounter, &list, &faces);
}

void clearance(Call &call, const bxw_tree *tree) {
    bxw_poses poses = {};
    bxw_view max_distance = {};
    call.input(&max_distance, "max_distance", In::real);
    const bxw_encounter encounter = read_encounter(call, tree, &poses);
    const Shape &rows = call.rows();
    const bxw_clearance found = {
        call.output("distance", Out::real, rows),
        call.output("first_face", Out::id, rows),
        call.output("second_face", Out::id, rows),
        call.output("first_point", Out::real, rows, {3}),
        call.output("second_point", Out::real, rows, {3}),
    };
    call.run(bxw_tree_clearance, &encounter, max_distance, &found);
}

void collide(Call &call, const bxw_tree *tree) {
    bxw_poses poses = {};
    const bxw_encounter encounter = read_encounter(call, tree, &poses);
    const bxw_collisions found = {call.output("surfaces", Out::flag, call.rows()),
                                  call.output("solids", Out::flag, call.rows())};
    call.run(bxw_tree_collide, &encounter, &found);
}

void read_ends(Call &call, const char *name, const Tree &tree, bxw_view *ends) {
    int64_t count = 0;
    for (const bxw_geometry &geometry : tree.geometries) {
        count += geometry.vertex_count;
    }
    call.input(ends, name, In::coordinates, {3});
    const Shape rows = call.batch();
    call.bind(size_of(rows) == count ? rows : Shape{count});
}

template <auto search> void near_pairs(Call &call, const bxw_tree *tree) {
    const Tree *other = read_other(call);
    bxw_proximity proximity = {tree, other ? other->get() : nullptr, 0, {}, {}};
    call.option("margin", &proximity.margin);
    read_ends(call, "ends", call.tree(), &proximity.first_ends);
    read_ends(call, "other_ends", other ? *other : call.tree(), &proximity.second_ends);
    bxw_near_pairs pairs = {};
    const bxw_list list = call.list(call.tree().face_count(), [&](const Shape &rows) {
        pairs = {call.output("vertices", Out::id, rows, {4}), call.output("face", Out::id, rows)};
    });
    call.run(search, &proximity, &list, &pairs);
}

} // namespace

void bind_collisions(nb::module_ &module) {
    bind_query(module, "candidate_pairs", face_pairs<bxw_tree_candidate_pairs>);
    bind_query(module, "intersecting_pairs", face_pairs<bxw_tree_intersecting_pairs>);
    bind_query(module, "clearance", clearance);
    bind_query(module, "collide", collide);
    bind_query(module, "vertex_face_pairs", near_pairs<bxw_tree_vertex_face_pairs>);
    bind_query(module, "edge_pairs", near_pairs<bxw_tree_edge_pairs>);
}

} // namespace boxwood
