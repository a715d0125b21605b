// What the collision queries refuse, and what they do without memory.
#include "contacts.h"
#include "ledger.h"
#include "model.h"

static void assert_pairs_fail(pair_query asked, const char *words) {
    assert_fails(issue_pairs(suite.context, &(pair_call){.asked = asked}), BXW_ERROR_ARGUMENT,
                 words);
}

static void assert_verdicts_fail(bxw_encounter encounter, const char *words) {
    assert_fails(issue_verdicts(suite.context, &(verdict_call){.encounter = encounter}),
                 BXW_ERROR_ARGUMENT, words);
}

TEST_ON(ONE_TREE, trees_that_a_query_cannot_take_are_named) {
    model *cube = model_of(part_of(unit_cube()));
    const bxw_tree *scene = build_model(scene_of(&cube, 1, 2));
    const bxw_tree *spheres = build_model(model_of(random_part(BXW_SHAPE_SPHERES, 3)));
    const mesh shape = unit_cube();
    const bxw_tree *tree = build(&shape);
    for (pair_kind kind = CANDIDATES; kind <= EDGE_EDGE; kind++) {
        assert_pairs_fail((pair_query){kind, .encounter.second = tree}, "first tree is NULL");
        assert_pairs_fail((pair_query){kind, .encounter = {.first = tree, .second = scene}},
                          "second tree is a scene");
        if (kind != CANDIDATES) {
            assert_pairs_fail((pair_query){kind, .encounter.first = spheres}, "neither triangles");
        }
    }
    uint8_t flag = 0;
    assert_fails(bxw_tree_collide(suite.context, &(bxw_encounter){.first = tree},
                                  &(bxw_collisions){.solids = bxw_host_view(&flag, BXW_UINT8, 1)},
                                  &last_error),
                 BXW_ERROR_ARGUMENT, "solids need a second tree");
    assert_verdicts_fail((bxw_encounter){.first = scene, .second = tree}, "first tree is a scene");
    assert_verdicts_fail((bxw_encounter){.first = tree, .second = spheres}, "neither triangles");
    if (on_gpu()) {
        const bxw_tree *elsewhere = build_on(cpu_context(1), geometry_of(&shape, PLAIN), NULL);
        assert_verdicts_fail((bxw_encounter){.first = tree, .second = elsewhere},
                             "second tree is on device cpu");
    }
}

TEST_ON(ONE_TREE, bad_poses_margins_and_arrays_are_named) {
    const mesh shape = unit_cube();
    const bxw_tree *tree = build(&shape);
    const int32_t numbers[24] = {0};
    const bxw_view integers = bxw_host_view(numbers, BXW_INT32, 3);
    const bxw_poses none = {0}, whole = {.positions = integers};
    assert_pairs_fail((pair_query){.encounter = {tree, NULL, &whole, 1}}, "need a second tree");
    assert_pairs_fail((pair_query){.encounter = {tree, tree, &none, 1}}, "either matrices");
    assert_pairs_fail((pair_query){.encounter = {tree, tree, &whole, 1}},
                      "positions must be float");
    assert_verdicts_fail((bxw_encounter){tree, tree, &whole, 1}, "positions must be float");
    assert_verdicts_fail((bxw_encounter){tree, tree, &whole, -1}, "pose_count is -1");
    assert_pairs_fail((pair_query){EDGE_EDGE, {.first = tree}, .margin = -1}, "margin is -1");
    assert_pairs_fail((pair_query){EDGE_EDGE, {.first = tree}, .margin = NAN}, "margin is");
    assert_pairs_fail((pair_query){EDGE_EDGE, {.first = tree}, .ends[0] = integers},
                      "first_ends must");
    assert_pairs_fail((pair_query){EDGE_EDGE, {.first = tree}, .ends[1] = integers},
                      "need a second tree");

    bxw_context *context = suite.context;
    const bxw_encounter both = {.first = tree, .second = tree};
    const bxw_status bad = BXW_ERROR_ARGUMENT;
    assert_fails(bxw_tree_candidate_pairs(context, NULL, NULL, NULL, &last_error), bad,
                 "encounter");
    assert_fails(bxw_tree_candidate_pairs(context, &both, NULL, NULL, &last_error), bad, "list");
    assert_fails(bxw_tree_edge_pairs(context, NULL, NULL, NULL, &last_error), bad, "proximity");
    assert_fails(bxw_tree_clearance(context, &both, integers, NULL, &last_error), bad, "clearance");
    assert_fails(bxw_tree_collide(context, &both, NULL, &last_error), bad, "collisions");
    assert_fails(
        bxw_tree_collide(context, &both, &(bxw_collisions){.surfaces = integers}, &last_error), bad,
        "surfaces must be uint8");
}

TEST_ON(ONE_TREE, each_allocation_of_a_collision_query_may_fail) {
    ledger *book = NULL;
    bxw_context *context = counted_context(&book);
    const mesh shape = unit_cube();
    const bxw_tree *tree = build(&shape);
    pose poses[] = {pose_at(xyz(0.5, 0.5, 0.5)), pose_at(xyz(3, 0, 0))};
    const bxw_encounter posed = encounter_of(tree, tree, poses, 2, PLAIN);
    const bxw_view ends = vertices_of(&shape, PLAIN);
    const pair_call lists[] = {
        prepare_pairs((pair_query){INTERSECTING, .encounter = posed}, 20, PLAIN),
        prepare_pairs((pair_query){EDGE_EDGE, {.first = tree, .second = tree}, 0, {ends, ends}}, 20,
                      PLAIN)};
    const verdict_call verdicts = prepare_verdicts(posed, 5, PLAIN);
    // The tree keeps what this makes.
    assert_ok(issue_verdicts(suite.context, &verdicts));
    const ledger start = *book;
    for (int k = 0; k <= COUNT_OF(lists); k++) {
        bxw_status status = BXW_ERROR_MEMORY;
        int failing = 0;
        while (status != BXW_OK) {
            note_case("call %d, allocation %d", k, ++failing);
            book->failing_allocation = book->allocation_count + failing;
            status = k < COUNT_OF(lists) ? issue_pairs(context, &lists[k])
                                         : issue_verdicts(context, &verdicts);
            assert_int_equal(status, book->allocation_count < book->failing_allocation
                                         ? BXW_OK
                                         : BXW_ERROR_MEMORY);
            assert_true(same_bytes(book, &start));
        }
        assert_true(failing > 2);
    }
}
