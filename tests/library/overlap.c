// The faces whose boxes meet a region.
#include "probes.h"

#include "model_reference.h"
#include "random.h"
#include "reference.h"

typedef struct extent {
    vec centre, half;
} extent;

// The widest gap along an axis of the frame that `to` maps `from` into.
static double gap_between(extent from, pose to, extent other) {
    const vec offset = subtract(map_point(to, from.centre), other.centre);
    const double offsets[] = {offset.x, offset.y, offset.z},
                 halves[] = {other.half.x, other.half.y, other.half.z};
    double gap = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const vec axis = to.rows[i].axis;
        gap = fmax(gap,
                   (fabs(offsets[i]) - halves[i] - dot(absolute(axis), from.half)) / length(axis));
    }
    return gap;
}

static extent extent_of(triangle at, double radius) {
    const vec lower = lower_of(at.a, lower_of(at.b, at.c));
    const vec upper = upper_of(at.a, upper_of(at.b, at.c));
    return (extent){scale(add(lower, upper), 0.5),
                    along(xyz(radius, radius, radius), subtract(upper, lower), 0.5)};
}

// Removes one visit to the face, if there was one.
static bool take_visit(probe *finished, const placed_face *face) {
    for (bxw_name *name = finished->names; name < finished->names + finished->name_count; name++) {
        bool same = name->face == face->face && name->geometry == face->geometry;
        for (int level = 0; level < BXW_MAX_NESTING; level++) {
            same = same && name->instances[level] == instance_id(face, level);
        }
        if (same) {
            *name = finished->names[--finished->name_count];
            return true;
        }
    }
    return false;
}

static void assert_visits(const placed_faces *all, const query *asked, probe *finished) {
    const vec lower = widen(finished->region.box.lower), upper = widen(finished->region.box.upper);
    const extent region = extent_of((triangle){lower, upper, upper}, 0);
    for (int surely = 1; surely >= 0; surely--) {
        for (const placed_face *face = all->faces; face < all->faces + all->count; face++) {
            const extent own = extent_of(face->corners, face->radius);
            const double gap = fmax(gap_between(own, face->forward, region),
                                    gap_between(region, face->inverse, own) / face->stretch);
            const double slack =
                4 * SLACK * face->condition * (all->spread + length(region.centre) + face->reach);
            if (is_selected(face, asked) && (surely ? gap < -slack : fabs(gap) <= slack)) {
                assert_true(take_visit(finished, face) || !surely);
            }
        }
    }
    assert_int_equal(finished->name_count, 0);
}

static void visits_each_face_once(probe_runner *run, const model *described) {
    const placed_faces all = place_faces(described);
    const batch centres = model_batch(POINTS, described, 60);
    probe *probes = probes_of(&centres, ZERO);
    for (int i = 0; i < centres.count; i++) {
        const vec centre = centres.queries[i].origin,
                  half = scale(absolute(random_vec()), i % 8 ? 0.25 : 0);
        probes[i].task = PROBE_REGION;
        probes[i].region = bxw_region_make(
            bxw_box_make(narrow(subtract(centre, half)), narrow(add(centre, half))));
        probes[i].region.selection = probes[i].point.selection;
        probes[i].name_limit = PROBE_NAME_COUNT;
    }
    probe *finished = run_probes(run, described->tree, probes, centres.count);
    int visit_count = 0;
    for (int i = 0; i < centres.count; i++) {
        if (finished[i].name_count < PROBE_NAME_COUNT) {
            visit_count += finished[i].name_count;
            assert_visits(&all, &centres.queries[i], &finished[i]);
        }
    }
    assert_true(visit_count > centres.count);
}

TEST(overlap_visits_each_face_whose_box_meets_the_region_once) {
    with_each_runner(visits_each_face_once, every_shape(60), PLAIN);
    with_each_runner(visits_each_face_once, sheared_scene(), PLAIN);
    with_each_runner(visits_each_face_once, nested_scene(3), PLAIN);
}

static void counts_faces_of_the_cube(probe_runner *run, const model *described) {
    const bxw_box everything = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    const struct {
        bxw_box box;
        int limit, count;
    } cases[] = {{everything, 99, 12},
                 {everything, 5, 5},
                 {{{-INFINITY, -INFINITY, -1}, everything.upper}, 99, 12},
                 {{{-INFINITY, -INFINITY, 5}, everything.upper}, 99, 0},
                 {{{100, -1, -1}, {1e10F, 1, 1}}, 99, 0},
                 {{{1, 1, 1}, {2, 2, 2}}, 99, 6},
                 {{{0.25F, 0.25F, 0.25F}, {0.75F, 0.75F, 0.75F}}, 99, 0},
                 {bxw_box_empty(), 99, 0},
                 {{{NAN, 0, 0}, {1, 1, 1}}, 99, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const probe asked = {.task = PROBE_REGION,
                             .region = bxw_region_make(cases[i].box),
                             .name_limit = cases[i].limit};
        assert_int_equal(run_probes(run, described->tree, &asked, 1)->name_count, cases[i].count);
    }
}

TEST(overlap_includes_touching_takes_any_box_and_ends_when_told) {
    model *cube = model_of(part_of(unit_cube()));
    with_each_runner(counts_faces_of_the_cube, cube, PLAIN);
    with_each_runner(counts_faces_of_the_cube, scene_of(&cube, 1, 1), PLAIN);
}

static void finds_the_cube_in_a_half_space(probe_runner *run, const model *described) {
    const bxw_box above = {{-INFINITY, -INFINITY, -1}, {INFINITY, INFINITY, INFINITY}};
    const probe asked = {.task = PROBE_REGION, .region = bxw_region_make(above), .name_limit = 99};
    assert_int_equal(run_probes(run, described->tree, &asked, 1)->name_count, 12);
}

TEST(an_unbounded_region_finds_small_and_much_sheared_instances) {
    model *scene = scene_of((model *[]){model_of(part_of(unit_cube()))}, 1, 1);
    const pose small = scaled_pose(xyz(0x1p-12, 0x1p-12, 0x1p-12), ZERO);
    const pose sheared = {{{{1, 20, 0}, 0}, {{1, 20.125, 0}, 0}, {{0, 0, 1}, 0}}};
    for (int round = 0; round < 2; round++) {
        scene->instances->pose = round ? compose(small, sheared) : small;
        with_each_runner(finds_the_cube_in_a_half_space, scene, PLAIN);
    }
}
