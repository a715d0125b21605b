// The samples of the manual, as tests/samples.cmake takes them from its pages.
#include <boxwood/collide.h>
#include <boxwood/device.h>

#include <c-c.inc>
#include <collision-c.inc>
#include <device-code-c.inc>
#include <scenes-c.inc>

// After the samples, whose names these would be shadowed by.
#include "gpu.h"
#include "kernels.h"
#include "saved.h"

static void *on_device(const void *values, size_t size) {
    void *copy = defer(gpu.release, gpu.allocate(size));
    gpu.copy(copy, values, size);
    return copy;
}

TEST_ON(ONE_TREE, the_samples_of_the_c_page_work) {
    bxw_context *context = NULL;
    assert_ok(open_best(&context, &last_error));
    bxw_context_destroy(context);

    mesh cube = unit_cube();
    const bxw_geometry geometry = geometry_of(&cube, PLAIN);
    const char *path = path_in(new_folder(), "cube.bxw");
    bxw_tree *tree = NULL;
    assert_ok(load_or_build(suite.context, path, &geometry, &tree, &last_error));
    bxw_tree_destroy(tree);
    assert_ok(load_or_build(suite.context, path, NULL, &tree, &last_error));
    adopt(suite.context, tree);

    transform_mesh(&cube, 2, xyz(0, 0, 0));
    const bxw_geometry moved = geometry_of(&cube, PLAIN);
    assert_ok(follow_mesh(suite.context, tree, &moved, &last_error));
    particle particles[] = {{{1, 1, 0.25}, 0}, {{1, 1, 5}, 0}};
    assert_ok(measure_depths(suite.context, tree, particles, 2, &last_error));
    assert_exactly(particles[0].depth, -0.25);
    assert_exactly(particles[1].depth, 3);
}

TEST_ON(ONE_TREE, the_samples_of_the_collision_page_work) {
    const mesh cube = unit_cube();
    const bxw_tree *tree = build(&cube);
    const float matrices[2][16] = {{1, 0, 0, 3, 0, 1, 0, 0, 0, 0, 1, 0},
                                   {0.5F, 0, 0, 0.25F, 0, 0.5F, 0, 0.25F, 0, 0, 0.5F, 0.25F}};
    uint8_t blocked[2] = {1, 0};
    assert_ok(check_path(suite.context, tree, tree, matrices, 2, blocked, &last_error));
    assert_true(!blocked[0] && blocked[1]);

    mesh cross = mesh_with_room(2);
    add_triangle(&cross, (triangle){{0, 0, 0}, {4, 0, 0}, {0, 4, 0}});
    add_triangle(&cross, (triangle){{1, 1, -1}, {1, 1, 1}, {2, 1, 1}});
    tree = build(&cross);
    int64_t offsets[3], total = 0;
    int32_t items[4] = {0};
    assert_ok(self_intersections(suite.context, tree, offsets, items, 1, &total, &last_error));
    assert_true(total == 1 && offsets[1] == 1 && items[0] == 1);

    const bxw_list list = {.capacity = 1, .total = &total};
    assert_ok(swept_edges(suite.context, tree, vertices_of(&cross, PLAIN), 10, &list,
                          bxw_host_view(items, BXW_INT32, 4), &last_error));
    assert_true(total == 9 && items[1] == 1 && items[3] == 4);
}

static bxw_tree *two_balls_on_floors(void) {
    bxw_tree *tree = NULL, *scene = NULL;
    assert_ok(build_ball_on_floor(suite.context, &tree, &last_error));
    assert_ok(place_two(suite.context, adopt(suite.context, tree), &scene, &last_error));
    return adopt(suite.context, scene);
}

TEST_ON(ONE_TREE, the_sample_scene_has_two_balls) {
    const model scene = {.tree = two_balls_on_floors()};
    const answer hit = ask_model_one(&scene, RAYS, ray(xyz(20, 0, 5), xyz(0, 0, -1)));
    assert_close(hit.value, 3);
    assert_true(hit.instances[0] == 200 && hit.geometry == 1);
}

TEST_ON(GPU_ONLY | ONE_TREE, the_sample_camera_sees_a_floor_that_has_moved) {
    bxw_tree *scene = two_balls_on_floors();
    const float state[2][13] = {{0, 0, -1, 0, 0, 0, 1}, {20, 0, 0, 0, 0, 0, 1}};
    assert_ok(follow_bodies(suite.context, scene, on_device(state, sizeof state), 2, &last_error));
    const float looking_down[16] = {1, 0, 0, 3, 0, -1, 0, 3, 0, 0, -1, 4};
    const int32_t world = 0;
    float depths[48][64] = {0};
    float *image = on_device(depths, sizeof depths);
    assert_ok(render_depths(suite.context, scene, on_device(looking_down, sizeof looking_down),
                            on_device(&world, sizeof world), 1, image, &last_error));
    assert_ok(bxw_context_wait(suite.context, &last_error));
    gpu.copy(depths, image, sizeof depths);
    assert_near(depths[24][32], 5, 1e-5);
    assert_exactly(depths[24][63], 0);
}

TEST_ON(CPU_ONLY | ONE_TREE, the_sample_loops_and_hooks_work) {
    const mesh cube = unit_cube(), corner = stacked_triangles(1);
    const bxw_tree *box = build(&cube);
    const bxw_vec down = {0, 0, -1};
    const bxw_ray inside = bxw_ray_make((bxw_vec){0.5F, 0.25F, 0.5F}, (bxw_vec){1, 2, 3});
    assert_int_equal(count_reflections(bxw_tree_view_of(box), inside, 50), 50);
    assert_int_equal(
        count_reflections(bxw_tree_view_of(box), bxw_ray_make((bxw_vec){0.5F, 0.25F, 2}, down), 50),
        1);
    assert_int_equal(count_nearby(bxw_tree_view_of(box), (bxw_vec){0.5F, 0.5F, 1}, 0.1F), 2);
    assert_exactly(distance_to(box, (bxw_vec){0.5F, 0.5F, 3}), 2);

    const vec sides[] = {{10, 10, 0}, {12, 12, 1}};
    const part parts[] = {part_of(corner), single_face(BXW_SHAPE_PROCEDURAL, sides, 0)};
    const bxw_tree_view view = bxw_tree_view_of(build_model(joined(parts, 2)));
    const bxw_vec starts[] = {{1, 2, 3}, {2, 1, 3}, {11, 11.5F, 3}, {11.9F, 11.9F, 3}};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        const bxw_ray falling = bxw_ray_make(starts[i], down);
        assert_int_equal(is_shadowed(view, &falling), i % 2 == 0);
    }
}

TEST_ON(GPU_ONLY | ONE_TREE, the_sample_kernels_work) {
    const mesh cube = unit_cube();
    const bxw_vec starts[] = {{0.5F, 0.25F, 3}, {2, 0, 5}};
    float heights[2] = {0};
    bxw_atomic_box bounds = bxw_atomic_box_make(bxw_box_empty());
    float *found = on_device(heights, sizeof heights);
    bxw_atomic_box *grown = on_device(&bounds, sizeof bounds);
    run_sample_kernels(bxw_tree_view_of(build(&cube)), on_device(starts, sizeof starts), 2, found,
                       grown);
    gpu.copy(heights, found, sizeof heights);
    gpu.copy(&bounds, grown, sizeof bounds);
    assert_true(heights[0] == 2 && heights[1] == INFINITY);
    assert_true(bxw_atomic_box_read(bounds).lower.z == 3 &&
                bxw_atomic_box_read(bounds).upper.x == 2);
}
