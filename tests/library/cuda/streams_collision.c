// The collision queries in a CUDA graph.
#include "contacts.h"
#include "graphs.h"

#include <boxwood/solid.h>

TEST_ON(GPU_ONLY, captured_collision_queries_replay_on_moved_vertices) {
    const format how = {.real_output = BXW_FLOAT64, .placement = ON_DEVICE};
    cudaStream_t stream = suite.context_options.stream;
    const mesh ball = sphere(500), start = soup(500), moved = soup(500);
    const bxw_tree *fixed = build(&ball);
    bxw_tree *tree = build(&start);
    pose poses[] = {random_pose(RIGID, 1), scaled_pose(xyz(0.25, 0.25, 0.25), ZERO)};
    const bxw_encounter posed = encounter_of(tree, fixed, poses, 2, how);
    const bxw_view vertices = vertices_of(&moved, how), ends = vertices_of(&start, how);
    const pair_query queries[] = {{CANDIDATES, .encounter.first = tree},
                                  {INTERSECTING, .encounter = posed},
                                  {VERTEX_FACE, .encounter.first = tree, .ends[0] = ends},
                                  {EDGE_EDGE, {.first = tree, .second = fixed}, .margin = 0.02}};
    pair_call lists[COUNT_OF(queries)];
    for (int k = 0; k < COUNT_OF(queries); k++) {
        lists[k] = prepare_pairs(queries[k], 1 << 20, how);
    }
    const verdict_call verdicts = prepare_verdicts(posed, INFINITY, how);
    assert_ok(bxw_tree_prepare_winding(suite.context, tree, &last_error));
    assert_ok(bxw_tree_prepare_winding(suite.context, fixed, &last_error));

    begin_capture();
    bool failed = bxw_tree_refit(suite.context, tree, vertices, moved.vertex_count, &last_error) ||
                  issue_verdicts(suite.context, &verdicts);
    for (int k = 0; k < COUNT_OF(lists); k++) {
        failed = failed || issue_pairs(suite.context, &lists[k]);
    }
    cudaGraphExec_t graph = end_capture(failed);
    assert_cuda(cudaGraphLaunch(graph, stream));
    assert_cuda(cudaGraphLaunch(graph, stream));
    assert_cuda(cudaStreamSynchronize(stream));

    assert_same_verdicts(read_verdicts(&verdicts),
                         ask_verdicts(suite.context, posed, INFINITY, how), 2);
    for (int k = 0; k < COUNT_OF(lists); k++) {
        const pair_list expected = ask_pairs(queries[k]);
        assert_true(expected.count > 0);
        assert_same_pairs(read_pairs(&lists[k]), expected);
    }
}
