// Triangles that share an edge are built as one, which changes no answer.
#include "model_reference.h"
#include "random.h"

static bxw_build_options with_pairing(bxw_pairing pairing) {
    bxw_build_options options = suite.build_options;
    options.pairing = pairing;
    return options;
}

static int64_t pair_count(const mesh *shape, bxw_pairing pairing) {
    return describe(build_with(shape, with_pairing(pairing))).pair_count;
}

// The cube's two lowest faces, with `gap` - 1 unrelated faces between them.
static mesh parted_pair(int gap) {
    mesh shape = mesh_with_room(gap + 1);
    const mesh cube = unit_cube(), others = soup(gap);
    add_triangle(&shape, mesh_triangle(&cube, 0));
    for (int i = 1; i < gap; i++) {
        add_triangle(&shape, mesh_triangle(&others, i));
    }
    add_triangle(&shape, mesh_triangle(&cube, 1));
    shape.faces[gap][0] = 0;
    shape.faces[gap][1] = 2;
    return shape;
}

TEST(pairs_share_an_edge_and_lie_within_31_faces) {
    const mesh grid = square_grid(12), apart = soup(100), near = parted_pair(31),
               far = parted_pair(32);
    if (is_compact()) {
        assert_build_fails(geometry_of(&grid, PLAIN), with_pairing(BXW_PAIRING_ON),
                           BXW_ERROR_ARGUMENT, "pairing");
        assert_int_equal(pair_count(&grid, BXW_PAIRING_AUTO), 0);
        return;
    }
    assert_int_equal(pair_count(&grid, BXW_PAIRING_ON), 144);
    assert_int_equal(pair_count(&grid, BXW_PAIRING_OFF), 0);
    assert_int_equal(pair_count(&grid, BXW_PAIRING_AUTO),
                     suite.build_options.builder == BXW_BUILDER_SAH ? 144 : 0);
    assert_int_equal(pair_count(&apart, BXW_PAIRING_ON), 0);
    assert_int_equal(pair_count(&near, BXW_PAIRING_ON), 1);
    assert_int_equal(pair_count(&far, BXW_PAIRING_ON), 0);
    assert_build_fails(geometry_of(&grid, PLAIN), with_pairing(BXW_PAIRING_ON + 1),
                       BXW_ERROR_ARGUMENT, "pairing");
}

// Faces over a few vertices, so that edges have many faces, in either direction, and some repeat.
static mesh tangle(int face_count) {
    const mesh shape = soup(face_count);
    for (int i = 0; i < 3 * face_count; i++) {
        const int first = i / 60 * 6;
        shape.faces[i / 3][i % 3] = first + random_below(6);
    }
    return shape;
}

static bxw_build_options paired(void) {
    return with_pairing(is_compact() ? BXW_PAIRING_AUTO : BXW_PAIRING_ON);
}

TEST_ON(EVERY_TREE, pairing_changes_no_bit_through_refits_and_rebuilds) {
    const mesh shapes[] = {sphere(sized(400, 6000)), tangle(200), unit_cube(), square_grid(1)};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        note_case("mesh %d", i);
        mesh shape = shapes[i];
        bxw_tree *tree = build_with(&shape, paired());
        assert_true(is_compact() || describe(tree).pair_count > shape.face_count / 8);
        assert_matches_baseline(suite.context, tree, &shape, sized(100, 1000));
        transform_mesh(&shape, -2, xyz(0, 0, 0));
        refit(tree, &shape, RESIDENT);
        assert_matches_baseline(suite.context, tree, &shape, sized(100, 1000));
        shape.face_count--;
        rebuild(tree, &shape, RESIDENT, NULL);
        assert_matches_baseline(suite.context, tree, &shape, sized(100, 1000));
    }
}

TEST(half_of_a_pair_may_be_inactive_or_ignored_in_a_joined_tree) {
    const part grid = part_of(square_grid(6)), ball = part_of(sphere(100));
    model *all = joined(
        (part[]){grid, random_part(BXW_SHAPE_QUADS, 15), ball, random_part(BXW_SHAPE_CAPSULES, 15)},
        4);
    all->parts[2].flags = BXW_ONE_SIDED;
    grid.vertices[8].x = NAN;
    assert_int_equal(describe(build_model_on(suite.context, all, paired(), PLAIN)).inactive_count,
                     6);
    assert_model_is_right(all, PLAIN);
    grid.vertices[8].x = 1;
    update_model(all, PLAIN);
    assert_model_is_right(all, PLAIN);
}
