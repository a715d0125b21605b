// Samples of a surface, and the report of its defects.
#include "random.h"
#include "signs.h"

static answer *draw(bxw_context *context, const bxw_tree *tree, int count, uint64_t seed,
                    format how) {
    const batch room = batch_with_room(POINTS, count);
    how.omitted = 1U << OUTPUT_VALUE;
    const call prepared = prepare_call(&room, how);
    const array *out = prepared.outputs;
    const bxw_samples samples = {count,
                                 seed,
                                 out[OUTPUT_POINT].view,
                                 out[OUTPUT_FACE].view,
                                 out[OUTPUT_UV].view,
                                 out[OUTPUT_NORMAL].view,
                                 out[OUTPUT_GEOMETRY].view};
    assert_ok(bxw_tree_sample(context, tree, &samples, &last_error));
    assert_ok(bxw_context_wait(context, &last_error));
    return read_answers(&prepared);
}

static void assert_drawn_evenly(int found, double chance, int count) {
    assert_near(found, chance * count, 5 * sqrt(chance * count) + (chance > 0));
}

TEST(samples_lie_on_their_faces_and_fall_evenly_by_area) {
    enum { FACES = 40, COUNT = 20000 };
    mesh shape = soup(FACES);
    shape.faces[3][1] = shape.faces[3][0];
    transform_mesh(&shape, 1, SITE);
    shape.vertices[(int)shape.faces[5][0]].x = NAN;
    const answer *found = draw(suite.context, build_as(&shape, IN_DOUBLE), COUNT, 1, IN_DOUBLE);
    int counts[FACES] = {0}, corners[3] = {0};
    for (const answer *own = found; own < found + COUNT; own++) {
        const triangle face = mesh_triangle(&shape, (int)own->face);
        assert_true(own->u >= 0 && own->v >= 0 && own->u + own->v <= 1);
        assert_near(distance(own->point, triangle_point(face, own->u, own->v)), 0, 1e-8);
        assert_near(distance(own->normal, unit(triangle_normal(face))), 0, 1e-9);
        counts[(int)own->face]++;
        corners[0] += own->u + own->v < 0.5;
        corners[1] += own->u > 0.5;
        corners[2] += own->v > 0.5;
    }
    double areas[FACES], total = 0;
    for (int face = 0; face < FACES; face++) {
        total += areas[face] = face == 5 ? 0 : length(triangle_normal(mesh_triangle(&shape, face)));
    }
    for (int face = 0; face < FACES; face++) {
        assert_drawn_evenly(counts[face], areas[face] / total, COUNT);
        assert_drawn_evenly(corners[face % 3], 0.25, COUNT);
    }
}

TEST(a_sample_depends_on_the_seed_and_its_number_alone) {
    const mesh shape = mixed_sizes(sized(500, 50000));
    const bxw_tree *tree = build(&shape);
    bxw_context *context = cpu_context(1);
    const bxw_build_options options = baseline_options();
    const answer *found = draw(suite.context, tree, 1000, 7, RESIDENT);
    assert_memory_equal(
        found,
        draw(context, build_on(context, geometry_of(&shape, PLAIN), &options), 500, 7, PLAIN),
        500 * sizeof *found);
    assert_true(found->u != draw(suite.context, tree, 1, 8, PLAIN)->u);
}

TEST_ON(ONE_TREE, samples_of_quads_name_their_geometry) {
    const vec small[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    const vec large[] = {{0, 0, 1}, {3, 0, 1}, {3, 1, 1}, {0, 1, 1}};
    const part parts[] = {single_face(BXW_SHAPE_QUADS, small, 0),
                          single_face(BXW_SHAPE_QUADS, large, 0)};
    model *both = joined(parts, 2);
    const answer *found = draw(suite.context, build_model(both), 4000, 0, named(both, PLAIN));
    int on_large = 0;
    for (const answer *own = found; own < found + 4000; own++) {
        assert_near(
            distance(own->point, xyz(own->u * (1 + 2 * own->geometry), own->v, own->geometry)), 0,
            1e-6);
        on_large += own->geometry == 1 && own->face == 0;
    }
    assert_drawn_evenly(on_large, 0.75, 4000);
}

TEST(a_mesh_without_area_has_no_samples) {
    mesh line = mesh_with_room(1);
    assert_exactly(draw(suite.context, build(&line), 2, 0, PLAIN)->face, -1);
    add_triangle(&line, (triangle){{0, 0, 0}, {1, 0, 0}, {2, 0, 0}});
    assert_true(isnan(draw(suite.context, build(&line), 2, 0, PLAIN)->point.x));
}

static bxw_mesh_report report_of(const mesh *shape, format how, double *defects) {
    const table values = {defects, sizeof *defects, shape->face_count, 1};
    const array result = defects ? output_array(values, BXW_UINT8, how) : (array){0};
    bxw_mesh_report report;
    assert_ok(
        bxw_tree_report(suite.context, build_as(shape, how), &report, result.view, &last_error));
    if (defects) {
        read_array(&result, values);
    }
    return report;
}

static void assert_report(mesh shape, format how, bxw_mesh_report expected) {
    const bxw_mesh_report found = report_of(&shape, how, NULL);
    assert_memory_equal(&found, &expected, sizeof found);
}

TEST(simple_meshes_have_their_known_defects) {
    mesh cube = unit_cube();
    assert_report(mesh_with_room(0), PLAIN, (bxw_mesh_report){0});
    assert_report(shuffled_mesh(&cube), PLAIN, (bxw_mesh_report){.edge_count = 18});
    assert_report(square_grid(2), PLAIN, (bxw_mesh_report){.edge_count = 16, .open_edge_count = 8});
    // Float32 could not tell these vertices apart.
    mesh speck = unit_cube();
    for (int i = 0; i < speck.vertex_count; i++) {
        speck.vertices[i].x = 1 + speck.vertices[i].x * 0x1p-40;
    }
    assert_report(speck, IN_DOUBLE, (bxw_mesh_report){.edge_count = 18});
    flip_faces(&cube, 0, 1);
    assert_report(cube, PLAIN, (bxw_mesh_report){.edge_count = 18, .flipped_face_count = 4});
}

static vec corner_of(const mesh *shape, int face, int index) {
    return shape->vertices[(int)shape->faces[face][index % 3]];
}

static bool has_edges(const mesh *shape, int face) {
    const triangle own = mesh_triangle(shape, face);
    return distance(own.a, own.b) * distance(own.b, own.c) * distance(own.c, own.a) > 0;
}

static int uses_of(const mesh *shape, vec from, vec to) {
    int uses = 0;
    for (int edge = 0; edge < 3 * shape->face_count; edge++) {
        uses += distance(from, corner_of(shape, edge / 3, edge)) == 0 &&
                distance(to, corner_of(shape, edge / 3, edge + 1)) == 0 &&
                has_edges(shape, edge / 3);
    }
    return uses;
}

TEST(the_defects_of_a_tangle_match_the_brute_force) {
    enum { FACES = 300 };
    mesh tangle = mesh_with_room(FACES);
    for (int face = 0; face < FACES; face++) {
        vec corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = xyz(random_below(4), random_below(4), random_below(2));
            corners[k].z *= corners[k].z == 0 && random_below(2) ? -1 : 1;
        }
        add_triangle(&tangle, (triangle){corners[0], corners[1], corners[2]});
    }
    double defects[FACES], edges = 0, branched = 0;
    const bxw_mesh_report found = report_of(&tangle, RESIDENT, defects);
    bxw_mesh_report expected = {0};
    for (int face = 0; face < FACES; face++) {
        int own = length(triangle_normal(mesh_triangle(&tangle, face))) ? 0 : BXW_DEFECT_ZERO_AREA;
        for (int k = 0; k < 3 && has_edges(&tangle, face); k++) {
            const vec from = corner_of(&tangle, face, k), to = corner_of(&tangle, face, k + 1);
            const int with = uses_of(&tangle, from, to), uses = with + uses_of(&tangle, to, from);
            own |= (uses == 1) * BXW_DEFECT_OPEN | (uses > 2) * BXW_DEFECT_BRANCHED |
                   (uses > 1 && 2 * with != uses) * BXW_DEFECT_FLIPPED;
            edges += 1.0 / uses;
            branched += uses > 2 ? 1.0 / uses : 0;
            expected.open_edge_count += uses == 1;
        }
        assert_exactly(defects[face], own);
        expected.flipped_face_count += (own & BXW_DEFECT_FLIPPED) != 0;
        expected.zero_area_face_count += (own & BXW_DEFECT_ZERO_AREA) != 0;
    }
    expected.edge_count = lround(edges);
    expected.branched_edge_count = lround(branched);
    assert_true(expected.open_edge_count && expected.zero_area_face_count && branched > 0);
    assert_memory_equal(&found, &expected, sizeof found);
}

TEST_ON(ONE_TREE, scenes_and_solids_are_refused) {
    model *balls = model_of(random_part(BXW_SHAPE_SPHERES, 3));
    bxw_mesh_report report;
    assert_fails(bxw_tree_report(suite.context, build_model(scene_of(&balls, 1, 1)), &report,
                                 (bxw_view){0}, &last_error),
                 BXW_ERROR_ARGUMENT, "scene");
    assert_fails(bxw_tree_sample(suite.context, balls->tree, &(bxw_samples){0}, &last_error),
                 BXW_ERROR_ARGUMENT, "triangles and quads");
}
