// Streams and graphs, which only a real GPU has.
#include "graphs.h"
#include "model_reference.h"
#include "sensors.h"

#include <semaphore.h>
#include <time.h>

// A rebuild if there is a workspace, then a refit, then rays and points.
typedef struct frame {
    bxw_tree *tree;
    bxw_workspace *workspace;
    bxw_geometry geometry;
    bxw_view vertices;
    batch batches[QUERY_KIND_COUNT];
    call calls[QUERY_KIND_COUNT];
} frame;

static frame frame_over(const mesh *shape, int point_count) {
    frame made = {
        .tree = build(shape),
        .geometry = geometry_of(shape, ON_GPU),
        .vertices = vertices_of(shape, ON_GPU),
        .batches = {random_batch(RAYS, shape, 1000), random_batch(POINTS, shape, point_count)}};
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        made.calls[kind] = prepare_call(&made.batches[kind], ON_GPU);
    }
    return made;
}

static cudaGraphExec_t capture(const frame *work) {
    cudaStream_t stream = suite.context_options.stream;
    bxw_context *context = suite.context;
    bxw_tree *tree = work->tree;
    assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const bool failed =
        (work->workspace &&
         bxw_tree_rebuild(context, tree, &work->geometry, work->workspace, &last_error)) ||
        bxw_tree_refit(context, tree, work->vertices, work->geometry.vertex_count, &last_error) ||
        issue_call(context, tree, &work->calls[RAYS], &last_error) ||
        issue_call(context, tree, &work->calls[POINTS], &last_error);
    return end_capture(failed);
}

// Moves the mesh a little, for the refit.
static void replay(cudaGraphExec_t executable, const frame *work, mesh *shape) {
    transform_mesh(shape, 1, xyz(0.0625, 0, 0));
    round_mesh(shape);
    copy_vertices(work->vertices, vertices_of(shape, ON_GPU), shape->vertex_count);
    assert_cuda(cudaGraphLaunch(executable, suite.context_options.stream));
    assert_ok(bxw_tree_check(suite.context, work->tree, &last_error));
    assert_ok(bxw_tree_validate(suite.context, work->tree, &last_error));
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        assert_same_answers(&work->batches[kind], read_answers(&work->calls[kind]),
                            baseline_answers(shape, &work->batches[kind], PLAIN));
    }
}

// This test is the first to be linked, so the process's first queries happen in the capture.
TEST_ON(GPU_ONLY, a_captured_refit_and_query_replay_on_moved_vertices) {
    mesh shape = sphere(sized(500, 20000));
    const frame work = frame_over(&shape, sized(1000, 100000));
    cudaGraphExec_t executable = capture(&work);
    replay(executable, &work, &shape);
    replay(executable, &work, &shape);
}

// Each soup is unrelated to the last, so a refit alone would leave a far costlier tree.
TEST_ON(GPU_ONLY | EVERY_TREE, a_captured_rebuild_refit_and_query_replay_on_new_vertices) {
    mesh shape = soup(sized(1500, 20000));
    frame work = frame_over(&shape, 1000);
    work.workspace = new_workspace(suite.context, work.tree);
    cudaGraphExec_t executable = capture(&work);
    for (int round = 0; round < 2; round++) {
        shape = round ? soup(shape.face_count) : mixed_sizes(shape.face_count);
        copy_vertices(work.geometry.vertices, vertices_of(&shape, ON_GPU), shape.vertex_count);
        replay(executable, &work, &shape);
        assert_true(describe(work.tree).sah_cost <
                    1.25 * sah_cost_with(&shape, suite.build_options));
    }
}

TEST_ON(GPU_ONLY, a_captured_step_of_refit_update_and_sensors_replays_on_new_poses) {
    mesh shape = sphere(500);
    model *ball = model_of(part_of(shape)), *scene = random_scene(&ball, 1, sized(40, 300), EVEN);
    label_instances(scene, 2);
    scene->instances->open_levels = 2;
    bxw_tree *tree = build_model(scene);
    const bxw_pattern_options lidar = {
        .kind = BXW_PATTERN_LIDAR, .width = 64, .height = 4, .lower = {0, -1}, .upper = {6, 1}};
    const rig sensing =
        rig_of(suite.context, &lidar, random_sensors(4, RIGID), 4, named(scene, ON_GPU));
    const batch points = model_batch(POINTS, scene, 200);
    const call asking = prepare_call(&points, named(scene, ON_GPU));
    const bxw_view vertices = vertices_of(&shape, ON_GPU);
    const bxw_instances given = instances_of(scene, ON_GPU);

    bxw_context *context = suite.context;
    assert_cuda(cudaStreamBeginCapture(suite.context_options.stream, cudaStreamCaptureModeGlobal));
    cudaGraphExec_t executable = end_capture(
        bxw_tree_refit(context, ball->tree, vertices, shape.vertex_count, &last_error) ||
        bxw_scene_update(context, tree, &given.poses, given.masks, given.count, &last_error) ||
        issue_rig(context, tree, &sensing) || issue_call(context, tree, &asking, &last_error));
    for (int round = 0; round < 2; round++) {
        transform_mesh(&shape, 2, ZERO);
        for (int i = 0; i < scene->instance_count; i++) {
            scene->instances[i].pose = i == 1 + round ? (pose){0} : random_pose(SHEARED, 6);
        }
        copy_vertices(vertices, vertices_of(&shape, ON_GPU), shape.vertex_count);
        // A pose is four rows of three.
        copy_vertices(given.poses.matrices, poses_of(scene, ON_GPU).matrices,
                      4 * scene->instance_count);
        assert_cuda(cudaGraphLaunch(executable, suite.context_options.stream));
        assert_sound(tree);
        assert_int_equal(describe(tree).inactive_count, 1);
        assert_true(assert_right_model_answers(scene, &sensing.rays, read_rig(&sensing), PLAIN) >
                    100);
        assert_true(assert_right_model_answers(scene, &points, read_answers(&asking), PLAIN) > 100);
    }
}

// Stands for a slow kernel: it holds up the stream until it is opened.
typedef struct gate {
    sem_t opened;
    bool gave_up;
} gate;

static void wait_at(void *argument) {
    gate *self = argument;
    const struct timespec deadline = {.tv_sec = time(NULL) + sized(1, 20)};
    self->gave_up = sem_timedwait(&self->opened, &deadline) != 0;
}

static void open_gate(void *argument) {
    sem_post(&((gate *)argument)->opened);
    gpu.wait(suite.context_options.stream);
}

// Builds, rebuilds, refits, queries and drops a tree, none of which waits.
static void queue_job(const bxw_geometry *geometry, const call *prepared) {
    bxw_build_options options = suite.build_options;
    options.deferred = true;
    bxw_tree *tree = NULL;
    assert_ok(bxw_tree_build(suite.context, geometry, &options, &tree, &last_error));
    assert_ok(bxw_tree_rebuild(suite.context, tree, geometry, NULL, &last_error));
    assert_ok(bxw_tree_refit(suite.context, tree, geometry->vertices, geometry->vertex_count,
                             &last_error));
    assert_ok(issue_call(suite.context, tree, prepared, &last_error));
    bxw_tree_destroy(tree);
}

TEST_ON(GPU_ONLY, work_follows_the_callers_stream_and_does_not_wait_for_it) {
    const mesh shape = soup(sized(500, 20000)), other = soup(shape.face_count);
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const bxw_geometry geometry = geometry_of(&other, ON_GPU);
        const bxw_view wanted = vertices_of(&shape, ON_GPU), unwanted = vertices_of(&other, ON_GPU);
        const batch queries = random_batch(kind, &shape, sized(1000, 50000));
        const call prepared = prepare_call(&queries, ON_GPU),
                   spare = prepare_call(&queries, ON_GPU);
        // CUDA itself may wait when it first loads a kernel or grows a pool.
        queue_job(&geometry, &spare);
        assert_ok(bxw_context_wait(suite.context, &last_error));

        gate *hold = scratch(1, sizeof *hold);
        sem_init(&hold->opened, 0, 0);
        const size_t mark = lifetime_mark();
        assert_cuda(
            cudaLaunchHostFunc(suite.context_options.stream, wait_at, defer(open_gate, hold)));
        copy_vertices(geometry.vertices, wanted, shape.vertex_count);
        queue_job(&geometry, &prepared);
        // The second job reuses the input and the first tree's memory.
        copy_vertices(geometry.vertices, unwanted, shape.vertex_count);
        queue_job(&geometry, &spare);
        release_to(mark);

        // Under compute-sanitizer, launches may wait.
        assert_true(suite.small || !hold->gave_up);
        assert_same_answers(&queries, read_answers(&prepared),
                            baseline_answers(&shape, &queries, PLAIN));
    }
}

TEST_ON(GPU_ONLY | ONE_TREE, work_on_another_stream_leaves_a_capture_whole) {
    const mesh shape = soup(500);
    const batch queries = random_batch(RAYS, &shape, 1000);
    const bxw_tree *tree = build(&shape);
    const call captured = prepare_call(&queries, ON_GPU), beside = prepare_call(&queries, PLAIN);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    bxw_context_options options = suite.context_options;
    options.stream = defer(gpu.destroy_stream, gpu.create_stream());

    // The other context makes a pool, pins memory, waits, and frees all that again.
    begin_capture();
    bxw_context *other = NULL;
    bxw_tree *other_tree = NULL;
    const bool failed = bxw_context_create(&options, &other, &last_error) ||
                        bxw_tree_build(other, &geometry, NULL, &other_tree, &last_error) ||
                        issue_call(other, other_tree, &beside, &last_error) ||
                        issue_call(suite.context, tree, &captured, &last_error);
    bxw_tree_destroy(other_tree);
    bxw_context_destroy(other);
    assert_cuda(cudaGraphLaunch(end_capture(failed), suite.context_options.stream));
    assert_ok(bxw_context_wait(suite.context, &last_error));
    assert_same_answers(&queries, read_answers(&captured), read_answers(&beside));
}

TEST_ON(GPU_ONLY | ONE_TREE, a_tree_may_be_destroyed_while_its_stream_is_captured) {
    const mesh shape = soup(500);
    const batch queries = random_batch(RAYS, &shape, 1000);
    const bxw_tree *tree = build(&shape);
    const call captured = prepare_call(&queries, ON_GPU);
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    bxw_tree *dropped = NULL;
    assert_ok(bxw_tree_build(suite.context, &geometry, NULL, &dropped, &last_error));

    begin_capture();
    bxw_tree_destroy(dropped);
    const bool failed = issue_call(suite.context, tree, &captured, &last_error);
    assert_cuda(cudaGraphLaunch(end_capture(failed), suite.context_options.stream));
    assert_ok(bxw_context_trim(suite.context, &last_error));
    assert_same_answers(&queries, read_answers(&captured),
                        baseline_answers(&shape, &queries, PLAIN));
}
