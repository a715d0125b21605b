// The queries of search.h in a CUDA graph.
#include "graphs.h"
#include "locations.h"
#include "random.h"
#include "searches.h"

static void shake(const part *moved, bxw_view vertices) {
    for (int i = 0; i < moved->vertex_count; i++) {
        moved->vertices[i] = rounded(along(moved->vertices[i], random_vec(), 0.05));
    }
    copy_vertices(vertices, part_geometry(moved, ON_GPU).vertices, moved->vertex_count);
}

static void replay(cudaGraphExec_t graph) {
    assert_cuda(cudaGraphLaunch(graph, suite.context_options.stream));
    assert_ok(bxw_context_wait(suite.context, &last_error));
}

static bxw_status refit_to(const model *described, bxw_view vertices) {
    return bxw_tree_refit(suite.context, described->tree, vertices, described->parts->vertex_count,
                          &last_error);
}

// The buffers are too short, and the batches large enough to be ordered.
static void assert_replays(model *described, search asked) {
    const bxw_view vertices = part_geometry(described->parts, ON_GPU).vertices;
    const search_call prepared = prepare_search(asked, 500, ON_GPU);
    build_model(described);
    begin_capture();
    cudaGraphExec_t graph =
        end_capture(refit_to(described, vertices) ||
                    issue_search(suite.context, described->tree, &prepared, NULL));
    for (int turn = 0; turn < 2; turn++) {
        shake(described->parts, vertices);
        replay(graph);
        const lists found = read_lists(&prepared);
        assert_true(found.count >= 500);
        assert_same_lists(found, search_on(suite.context, build_model(model_of(*described->parts)),
                                           asked, PLAIN));
    }
}

TEST_ON(GPU_ONLY, captured_searches_replay_on_moved_vertices) {
    for (search_kind kind = 0; kind < SEARCH_KIND_COUNT; kind++) {
        note_case("search %d", kind);
        model *faces = model_of(random_part(BXW_SHAPE_TRIANGLES, 400));
        assert_replays(faces, random_search(kind, faces, 1 << 15));
        if (kind == NEAREST || kind == WITHIN) {
            model *cloud = model_of(random_part(BXW_SHAPE_POINTS, 400));
            assert_replays(cloud, random_search(kind, cloud, 1 << 15));
            assert_replays(cloud, self_search(kind, cloud));
        }
    }
}

TEST_ON(GPU_ONLY | ONE_TREE, a_list_that_would_wait_is_refused_in_a_capture) {
    model *cloud = model_of(random_part(BXW_SHAPE_POINTS, 9));
    const search_call prepared = prepare_search(self_search(WITHIN, cloud), 9, ON_GPU);
    int64_t total;
    build_model(cloud);
    begin_capture();
    const bxw_status status =
        issue_search(suite.context, cloud->tree, &prepared, &(bxw_list){.total = &total});
    const bxw_error refusal = last_error;
    end_capture(false);
    last_error = refusal;
    assert_fails(status, BXW_ERROR_ARGUMENT, "capture");
}

TEST_ON(GPU_ONLY, a_captured_location_replays_on_moved_vertices) {
    model *grid = model_of(tetrahedral_grid(4, 0));
    const batch points = batch_with_room(POINTS, 1 << 15);
    for (int i = 0; i < points.count; i++) {
        points.queries[i] = point(along(xyz(2, 2, 2), random_vec(), 2));
    }
    const bxw_view vertices = part_geometry(grid->parts, ON_GPU).vertices;
    const location_call prepared = prepare_locations(&points, named(grid, ON_GPU));
    build_model(grid);
    begin_capture();
    cudaGraphExec_t graph =
        end_capture(refit_to(grid, vertices) || issue_locations(grid->tree, &prepared));
    shake(grid->parts, vertices);
    replay(graph);
    build_model(grid);
    assert_memory_equal(read_locations(&prepared), locate(grid, &points, PLAIN),
                        points.count * sizeof(location));
}
