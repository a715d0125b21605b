#include "locations.h"

#include "random.h"

location_call prepare_locations(const batch *points, format how) {
    how.omitted = ~(1U << OUTPUT_FACE | 1U << OUTPUT_GEOMETRY | 1U << OUTPUT_INSTANCES);
    return (location_call){
        prepare_call(points, how),
        output_array((table){.rows = points->count, .columns = 4}, how.real_output, how)};
}

bxw_status issue_locations(const bxw_tree *tree, const location_call *prepared) {
    const bxw_hits names = hits_of(&prepared->names);
    const bxw_location outputs = {names.face, prepared->weights.view, names.geometry,
                                  names.instance};
    return bxw_tree_locate(suite.context, tree, &prepared->names.points, &outputs, &last_error);
}

location *read_locations(const location_call *finished) {
    assert_ok(bxw_context_wait(suite.context, &last_error));
    const int count = (int)finished->names.points.count;
    const answer *names = read_answers(&finished->names);
    location *found = scratch(count, sizeof *found);
    read_array(&finished->weights, (table){found->weights, sizeof *found, count, 4});
    for (int i = 0; i < count; i++) {
        found[i].name = names[i];
    }
    return found;
}

location *locate(const model *described, const batch *points, format how) {
    const location_call prepared = prepare_locations(points, named(described, how));
    assert_ok(issue_locations(described->tree, &prepared));
    return read_locations(&prepared);
}

part tetrahedral_grid(int side, double jitter) {
    const int row = side + 1, steps[] = {1, row, row * row};
    part made = {BXW_SHAPE_TETRAHEDRA, .vertex_count = row * row * row};
    made.vertices = scratch(made.vertex_count, sizeof(vec));
    made.indices = scratch(made.vertex_count, sizeof(double[6][4]));
    for (int i = 0; i < made.vertex_count; i++) {
        const int x = i % row, y = i / row % row, z = i / row / row;
        const bool inner = x % side && y % side && z % side;
        made.vertices[i] = rounded(along(xyz(x, y, z), random_vec(), inner ? jitter : 0));
        // Each way along three edges to the opposite corner is a tetrahedron.
        for (int way = 0; way < 6 && x < side && y < side && z < side; way++) {
            double *indices = made.indices + (size_t)4 * made.face_count++;
            indices[0] = i;
            const int axis = way / 2;
            indices[1] = i + steps[axis];
            indices[2] = indices[1] + steps[(axis + 1 + way % 2) % 3];
            indices[3] = i + steps[0] + steps[1] + steps[2];
        }
    }
    return made;
}
