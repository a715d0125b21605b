// All hits of a ray: each crossing counts once.
#include "random.h"
#include "searches.h"

static lists hits_in(mesh shape, query asked) {
    return search_one(model_of(part_of(shape)), (search){.kind = ALL_HITS}, asked);
}

TEST(a_ray_through_two_corners_of_the_cube_crosses_twice) {
    const lists found = hits_in(unit_cube(), ray(xyz(-1, -1, -1), xyz(1, 1, 1)));
    assert_int_equal(found.count, 2);
    assert_exactly(found.items[0].value, 1);
    assert_exactly(found.items[1].value, 2);
    assert_true(found.items[0].front && !found.items[1].front);
}

TEST(a_ray_through_a_shared_edge_or_vertex_crosses_once) {
    for (int i = 0; i < 2; i++) {
        const lists found = hits_in(square_grid(2), ray(xyz(1, i ? 1 : 0.5, 3), xyz(0, 0, -1)));
        assert_int_equal(found.count, 1);
        assert_exactly(found.items->value, 3);
    }
}

TEST(hits_keep_to_the_range_of_their_ray) {
    query down = ray(xyz(0.25, 0.5, 3), xyz(-0.0, -0.0, -4));
    assert_items(hits_in(unit_cube(), down), 2, (int[]){3, 0}, (double[]){0.5, 0.75});
    down.limit = 0.5;
    assert_items(hits_in(unit_cube(), down), 1, (int[]){3}, (double[]){0.5});
    down.limit = 0.4;
    assert_int_equal(hits_in(unit_cube(), down).count, 0);
    down.limit = down.t_min = 0.75;
    assert_items(hits_in(unit_cube(), down), 1, (int[]){0}, (double[]){0.75});

    query leaving = ray(xyz(0.25, 0.5, 1), xyz(0, 0, -1));
    leaving.ignore = 3;
    assert_items(hits_in(unit_cube(), leaving), 1, (int[]){0}, (double[]){1});
    assert_int_equal(hits_in(unit_cube(), ray(xyz(0.25, 0.5, 1), ZERO)).count, 0);
}

TEST(a_solid_gives_its_entry_and_its_exit) {
    model *ball = model_of(single_face(BXW_SHAPE_SPHERES, &ZERO, 2));
    const search all = {.kind = ALL_HITS};
    assert_items(search_one(ball, all, ray(xyz(0, 0, 5), xyz(0, 0, -1))), 2, (int[]){0, 0},
                 (double[]){3, 7});
    assert_items(search_one(ball, all, ray(ZERO, xyz(0, 0, -1))), 1, (int[]){0}, (double[]){2});
}

TEST(a_ray_has_no_cap_on_its_hits) {
    const int count = sized(700, 5000);
    const lists found = hits_in(stacked_triangles(count), ray(xyz(1, 1, 3), xyz(0, 0, -1)));
    assert_int_equal(found.count, count);
    for (int i = 0; i < count; i++) {
        assert_exactly(found.items[i].face, i);
        assert_close(found.items[i].value, 3 + i);
    }
}

// The rays aim at vertices and edges, and those from outside often graze.
TEST(the_count_is_odd_from_inside_a_closed_mesh_and_even_from_outside) {
    const mesh shapes[] = {sphere(400), unit_cube()};
    for (int k = 0; k < 2 * COUNT_OF(shapes); k++) {
        const mesh *shape = &shapes[k / 2];
        model *placed = model_of(part_of(*shape));
        model *described = k % 2 ? scene_of(&placed, 1, 1) : placed;
        const search asked = {ALL_HITS, .queries = batch_with_room(RAYS, sized(500, 5000))};
        for (int i = 0; i < asked.queries.count; i++) {
            const triangle face = mesh_triangle(shape, random_below(shape->face_count));
            const vec inside = scale(xyz(1 + random_below(4), 1 + random_below(4), 1), 0.125);
            const vec from = i % 2 ? inside : xyz(random_below(4) - 1, random_below(4) - 1, 2);
            asked.queries.queries[i] =
                ray(from, subtract(triangle_point(face, 0.5 * random_below(2), 0), from));
        }
        build_model(described);
        const lists found = search_model(described, asked, PLAIN);
        for (int i = 0; i < found.rows; i++) {
            note_case("case %d, ray %d", k, i);
            assert_int_equal((int)(found.offsets[i + 1] - found.offsets[i]) % 2, i % 2);
        }
    }
}
