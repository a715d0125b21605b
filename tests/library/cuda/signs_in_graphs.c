// Signs in CUDA graphs.
#include "graphs.h"
#include "random.h"
#include "signs.h"

TEST_ON(GPU_ONLY, a_captured_refit_that_tears_the_mesh_changes_its_signs) {
    const mesh ball = spiky_ball(600);
    mesh shape = shuffled_mesh(&ball);
    bxw_tree *tree = build(&shape);
    const bxw_view vertices = vertices_of(&shape, ON_GPU);
    const batch points = points_around(&shape, 300, 1);
    const sign_call asked = prepare_signs(&points, ON_GPU);
    assert_ok(bxw_tree_prepare_winding(suite.context, tree, &last_error));
    begin_capture();
    cudaGraphExec_t graph = end_capture(
        bxw_tree_refit(suite.context, tree, vertices, shape.vertex_count, &last_error) ||
        issue_signs(suite.context, tree, &asked, &last_error));
    for (int torn = 0; torn < shape.vertex_count; torn = 100 * torn + 10) {
        for (int i = 0; i < torn; i++) {
            shape.vertices[i] = rounded(along(shape.vertices[i], random_vec(), 0.25));
        }
        copy_vertices(vertices, vertices_of(&shape, ON_GPU), shape.vertex_count);
        assert_cuda(cudaGraphLaunch(graph, suite.context_options.stream));
        assert_ok(bxw_context_wait(suite.context, &last_error));
        assert_right_signs(model_of(part_of(shape)), &points, read_signs(&asked), 0.01);
    }
}

TEST_ON(GPU_ONLY | ONE_TREE, a_graph_that_would_leave_signs_stale_is_named) {
    const mesh cube = unit_cube();
    bxw_tree *tree = build(&cube);
    const bxw_view vertices = vertices_of(&cube, ON_GPU);
    const batch points = points_around(&cube, 8, 1);
    const sign_call asked = prepare_signs(&points, ON_GPU);
    begin_capture();
    const bxw_status captured = issue_signs(suite.context, tree, &asked, NULL);
    end_capture(bxw_tree_refit(suite.context, tree, vertices, cube.vertex_count, &last_error));
    assert_int_equal(captured, BXW_ERROR_ARGUMENT);
    assert_fails(issue_signs(suite.context, tree, &asked, &last_error), BXW_ERROR_ARGUMENT,
                 "bxw_tree_prepare_winding");
    assert_ok(bxw_tree_prepare_winding(suite.context, tree, &last_error));
    assert_ok(issue_signs(suite.context, tree, &asked, &last_error));
    assert_ok(bxw_context_wait(suite.context, &last_error));
}
