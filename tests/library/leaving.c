// Paths that go from hit to hit by bxw_ray_leaving.
#include <boxwood/device.h>

#include "probes.h"

#include "model_reference.h"
#include "random.h"

// Paths start at the centre, which is given in the solid's frame, and aim at its vertices and
// edges.
static void assert_no_path_leaks(model *described, vec centre, format how) {
    enum { BOUNCE_COUNT = 12 };
    build_model_on(suite.context, described, suite.build_options, how);
    const placed_faces all = place_faces(described);
    const pose forward = all.faces->forward;
    const vec origin = map_point(forward, centre);
    const batch rays = batch_with_room(RAYS, sized(150, 2000));
    for (int i = 0; i < rays.count; i++) {
        const triangle at = all.faces[random_below(all.count)].corners;
        const vec target = triangle_point(at, i % 3 ? random_between(0, 1) : 0, 0);
        rays.queries[i] = ray(ZERO, map_direction(forward, subtract(target, centre)));
        rays.queries[i].origin = origin;
    }
    probe *probes = probes_of(&rays, origin);
    for (int i = 0; i < rays.count; i++) {
        probes[i].bounce_count = i % 4 == 3 ? 1 : BOUNCE_COUNT;
        probes[i].leaves = i % 2;
    }
    const probe *finished = run_probes(inline_runner(), described->tree, probes, rays.count);
    for (const probe *path = finished; path < finished + rays.count; path++) {
        assert_int_equal(path->inside_hit_count, path->bounce_count + !path->leaves);
        assert_int_equal(path->answer.found, !path->leaves);
    }
}

// Its sharpest edge is of a little over 5 degrees.
static part wedge(void) {
    const mesh shape = unit_cube();
    for (int i = 0; i < shape.vertex_count; i++) {
        shape.vertices[i].z *= 0.09375;
        shape.vertices[i].x += shape.vertices[i].z > 0;
    }
    return part_of(shape);
}

TEST(no_path_leaks_from_a_convex_solid_or_returns_once_it_has_left) {
    const vec ends[] = {{0, 0, 0}, {1, 1, 1}}, middle = {0.5, 0.5, 0.5};
    const struct {
        part solid;
        vec centre;
    } cases[] = {{part_of(unit_cube()), middle},
                 {part_of(sphere(400)), ZERO},
                 {wedge(), {1, 0.5, 0.046875}},
                 {single_face(BXW_SHAPE_BOXES, ends, 0), {0.5, 0.25, 0.5}},
                 {single_face(BXW_SHAPE_CAPSULES, ends, 0.5), {0.5, 0.25, 0.5}}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        model *placed = model_of(cases[i].solid);
        const pose poses[] = {random_pose(i == 2 ? EVEN : SHEARED, 2), random_pose(EVEN, 30),
                              compose(pose_at(SITE), random_pose(RIGID, 0))};
        for (int depth = 0; depth <= COUNT_OF(poses); depth++) {
            note_case("solid %d in %d instances", i, depth);
            if (depth) {
                placed = scene_of(&placed, 1, 1);
                placed->instances->pose = poses[depth - 1];
            }
            assert_no_path_leaks(placed, cases[i].centre,
                                 depth == COUNT_OF(poses) ? IN_DOUBLE : PLAIN);
        }
    }
}

// Rays from above hit a strip at random, and the next rays must start near their hits.
TEST_ON(ONE_TREE | CPU_ONLY, a_ray_leaves_a_thin_face_near_its_hit) {
    for (int halvings = 0; halvings < 20; halvings++) {
        const double width = ldexp(8, -halvings);
        note_case("width %g", width);
        const vec corners[] = {{0, 0, 0}, {8, 0, 0}, {8, width, 0}, {0, width, 0}};
        const bxw_tree *tree = build_model(model_of(single_face(BXW_SHAPE_QUADS, corners, 0)));
        const bxw_tree_view view = bxw_tree_view_of(tree);
        for (int i = 0; i < 200; i++) {
            const vec above = xyz(random_between(0, 8), random_between(0, width), 1);
            const bxw_ray down = bxw_ray_make(narrow(above), bxw_vec_make(0, 0, -1));
            const bxw_answer hit = bxw_raycast(view, &down, bxw_no_hooks());
            const bxw_vec next = bxw_ray_leaving(view, &down, &hit, bxw_vec_make(0, 0, 1)).origin;
            assert_true(hit.found && next.z > 0 && next.y >= 0 && next.y <= width);
            assert_true(length(subtract(widen(next), widen(hit.point))) < 8 * 0x1p-15 * 10);
        }
    }
}

TEST_ON(ONE_TREE | CPU_ONLY, a_ray_from_afar_leaves_a_procedural_ball) {
    const vec ends[] = {{-1, -1, -1}, {1, 1, 1}};
    const bxw_tree_view view =
        bxw_tree_view_of(build_model(model_of(single_face(BXW_SHAPE_PROCEDURAL, ends, 0))));
    const bxw_hooks hooks = {.measure = probe_measure, .user = &(probe){.task = PROBE_RAY}};
    for (int i = 0; i < 200; i++) {
        const bxw_vec out = bxw_normalise(narrow(random_vec()));
        const bxw_ray in = bxw_ray_make(bxw_scale(out, 3000), bxw_scale(out, -1));
        const bxw_answer hit = bxw_raycast(view, &in, hooks);
        const bxw_ray back = bxw_ray_leaving(view, &in, &hit, out);
        assert_true(hit.found && !bxw_occluded(view, &back, hooks));
    }
}
