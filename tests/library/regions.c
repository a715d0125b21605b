// The faces that meet boxes and spheres.
#include "contact_reference.h"
#include "random.h"
#include "searches.h"

static const search BOX = {.kind = IN_BOXES};

TEST(a_box_meets_a_face_and_not_only_its_box) {
    model *face = model_of(part_of(stacked_triangles(1)));
    const query beside = box_query(xyz(3, 3, -1), xyz(4, 4, 1));
    assert_int_equal(search_one(face, BOX, beside).count, 0);
    assert_int_equal(search_one(face, (search){IN_BOXES, .face_boxes = true}, beside).count, 1);
    assert_int_equal(search_one(face, BOX, box_query(xyz(2, 2, 0), xyz(4, 4, 1))).count, 1);
}

TEST(a_box_may_be_infinite_and_a_reversed_one_meets_nothing) {
    model *cube = model_of(part_of(unit_cube()));
    model *both[] = {cube, scene_of(&cube, 1, 1)};
    const vec far = {INFINITY, INFINITY, INFINITY};
    for (int k = 0; k < COUNT_OF(both); k++) {
        assert_int_equal(search_one(both[k], BOX, box_query(scale(far, -1), far)).count, 12);
        assert_items(search_one(both[k], BOX, box_query(xyz(-INFINITY, -INFINITY, 1), far)), 10,
                     (int[]){2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, NULL);
        assert_int_equal(search_one(both[k], BOX, box_query(xyz(0, 1, 0), xyz(1, 0, 1))).count, 0);
    }
}

TEST(a_solid_includes_its_inside_in_overlaps_alone) {
    const vec corners[] = {{-4, -4, -4}, {4, 4, 4}};
    const part solids[] = {single_face(BXW_SHAPE_SPHERES, &ZERO, 4),
                           single_face(BXW_SHAPE_CAPSULES, corners, 4),
                           single_face(BXW_SHAPE_BOXES, corners, 0)};
    for (int k = 0; k < COUNT_OF(solids); k++) {
        model *solid = model_of(solids[k]);
        const query inside = box_query(xyz(1, 0, 0), xyz(2, 1, 1));
        assert_int_equal(search_one(solid, BOX, inside).count, 1);
        assert_int_equal(search_one(solid, (search){IN_SPHERES, .radius = 1}, inside).count, 1);
        assert_int_equal(search_one(solid, (search){WITHIN, .radius = 1}, inside).count, 0);
    }
}

// On a small lattice, what does not touch is far further apart than the margin.
TEST(touching_counts_on_a_lattice) {
    model *faces = model_of(part_of(lattice_mesh(200, 8, 4)));
    build_model(faces);
    const search asked = {IN_BOXES, .queries = batch_with_room(RAYS, sized(100, 1000))};
    for (int i = 0; i < asked.queries.count; i++) {
        const vec lower = xyz(random_below(8), random_below(8), random_below(8));
        asked.queries.queries[i] =
            box_query(lower, add(lower, xyz(random_below(3), random_below(3), random_below(3))));
    }
    const lists found = search_model(faces, asked, PLAIN);
    trial test = trial_of(faces, RAYS, PLAIN);
    int item = 0;
    for (int i = 0; i < found.rows; i++) {
        test.asked = &asked.queries.queries[i];
        for (int face = 0; face < test.all.count; face++) {
            if (meets_box(&test, &test.all.faces[face], 1e-7)) {
                assert_true(item < found.count && found.items[item].face == face);
                item++;
            }
        }
        assert_exactly(found.offsets[i + 1], item);
    }
}

TEST(the_faces_whose_boxes_meet_include_those_that_meet) {
    model *models[] = {model_of(part_of(soup(300))), every_shape(40), sheared_scene()};
    for (int k = 0; k < COUNT_OF(models); k++) {
        build_model(models[k]);
        search asked = random_search(IN_BOXES, models[k], 100);
        const lists exact = search_model(models[k], asked, PLAIN);
        asked.face_boxes = true;
        const lists loose = search_model(models[k], asked, PLAIN);
        assert_true(exact.count > 0 && loose.count > exact.count);
        for (int row = 0, next = 0; row < exact.rows; row++) {
            for (int i = (int)loose.offsets[row]; i < loose.offsets[row + 1]; i++) {
                const answer *own = &loose.items[i], *wanted = &exact.items[next];
                next += next < exact.offsets[row + 1] && own->face == wanted->face &&
                        own->geometry == wanted->geometry &&
                        own->instances[0] == wanted->instances[0];
            }
            assert_exactly(next, exact.offsets[row + 1]);
        }
    }
}
