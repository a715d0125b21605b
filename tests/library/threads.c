// Threads, instruction sets and processes.
#define _GNU_SOURCE
#include "calls.h"
#include "gpu.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKER_COUNT = 6, ROUND_COUNT = 3 };

typedef struct worker {
    bxw_context *context;
    const bxw_tree *tree;
    const bxw_geometry *geometry; // if not NULL, each round builds a tree of its own
    batch queries;
    call prepared;
    bxw_error error;
} worker;

static void *work(void *argument) {
    worker *self = argument;
    for (int round = 0; round < ROUND_COUNT && self->error.status == BXW_OK; round++) {
        bxw_tree *own = NULL;
        if (!self->geometry || bxw_tree_build(self->context, self->geometry, &suite.build_options,
                                              &own, &self->error) == BXW_OK) {
            issue_call(self->context, own ? own : self->tree, &self->prepared, &self->error);
        }
        bxw_tree_destroy(own);
    }
    return NULL;
}

static void check_workers(bool share_context, bool share_tree) {
    const mesh shape = soup(sized(300, 10000));
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    const bxw_tree *tree = build(&shape);
    worker workers[WORKER_COUNT] = {0};
    for (int i = 0; i < WORKER_COUNT; i++) {
        bxw_context_options options = suite.context_options;
        options.stream = on_gpu() ? defer(gpu.destroy_stream, gpu.create_stream()) : NULL;
        workers[i] =
            (worker){.context = share_context ? suite.context : new_context(&options),
                     .tree = tree,
                     .geometry = share_tree ? NULL : &geometry,
                     .queries = random_batch(i % QUERY_KIND_COUNT, &shape, sized(100, 5000))};
        workers[i].prepared = prepare_call(&workers[i].queries, PLAIN);
    }
    pthread_t threads[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
    for (const worker *done = workers; done < workers + WORKER_COUNT; done++) {
        assert_string_equal(done->error.message, "");
        assert_same_answers(&done->queries, read_answers(&done->prepared),
                            ask(tree, &done->queries));
    }
}

TEST(threads_query_one_tree_through_one_context) {
    check_workers(true, true);
}

TEST_ON(ONE_TREE, threads_query_one_tree_through_their_own_contexts) {
    check_workers(false, true);
}

TEST(threads_build_trees_on_one_context) {
    check_workers(true, false);
}

static void check_context(bxw_context *context, const mesh *shape, int query_count) {
    const bxw_tree *tree = build_on(context, geometry_of(shape, PLAIN), &suite.build_options);
    assert_matches_baseline(context, tree, shape, query_count);
}

TEST_ON(CPU_ONLY, the_thread_count_changes_no_bit) {
    static const int counts[] = {2, 3, 7, 32};
    const mesh shape = soup(sized(5000, 50000));
    for (int i = 0; i < COUNT_OF(counts); i++) {
        note_case("%d threads", counts[i]);
        check_context(cpu_context(counts[i]), &shape, sized(2000, 20000));
    }
}

static int process_thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        count += entry->d_name[0] != '.';
    }
    assert_true(tasks && closedir(tasks) == 0);
    return count;
}

// Threads of earlier tests may still be listed at first, so only those that are added count.
static void assert_build_starts_at_most(bxw_context *context, int thread_count) {
    const mesh shape = soup(20000);
    const int before = process_thread_count();
    build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
    assert_true(process_thread_count() - before <= thread_count);
    assert_true(process_thread_count() > thread_count);
}

TEST_ON(CPU_ONLY | ONE_TREE, a_context_keeps_to_its_thread_count) {
    assert_build_starts_at_most(cpu_context(1), 0);
    assert_build_starts_at_most(cpu_context(3), 2);
    assert_build_starts_at_most(cpu_context(40), 39);
}

TEST_ON(CPU_ONLY | ONE_TREE, by_default_a_context_keeps_to_the_affinity) {
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    bxw_device_info info = {0};
    bxw_device_describe((bxw_device){BXW_DEVICE_CPU, 0}, &info, NULL);
    bxw_context *context = cpu_context(0);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(info.processor_count, 1);
    assert_build_starts_at_most(context, 0);
}

enum { SCHEDULED_PARTS = 5 };

typedef struct scheduled_part {
    void (*part)(void *job, int index);
    void *job;
    int index;
} scheduled_part;

static void *run_scheduled_part(void *argument) {
    const scheduled_part *own = argument;
    own->part(own->job, own->index);
    return NULL;
}

// The threads have little more than the stack that the header asks for.
static void run_on_new_threads(void *user, void (*part)(void *, int), void *job, int count) {
    assert_in_range(count, 1, SCHEDULED_PARTS);
    ++*(int *)user;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (128 + 16) << 10), 0);
    pthread_t threads[SCHEDULED_PARTS];
    scheduled_part parts[SCHEDULED_PARTS];
    for (int i = 0; i < count; i++) {
        parts[i] = (scheduled_part){part, job, i};
        assert_int_equal(pthread_create(&threads[i], &attributes, run_scheduled_part, &parts[i]),
                         0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_attr_destroy(&attributes);
}

static void run_backwards(void *user, void (*part)(void *, int), void *job, int count) {
    assert_in_range(count, 1, SCHEDULED_PARTS);
    ++*(int *)user;
    while (count) {
        part(job, --count);
    }
}

TEST_ON(CPU_ONLY, the_callers_scheduler_runs_builds_and_queries) {
    int runs = 0;
    const bxw_scheduler schedulers[] = {{run_backwards, &runs}, {run_on_new_threads, &runs}};
    const mesh shape = sphere(20000);
    for (int i = 0; i < COUNT_OF(schedulers); i++) {
        bxw_context_options options = bxw_context_defaults();
        options.thread_count = SCHEDULED_PARTS;
        options.scheduler = schedulers[i];
        bxw_context *context = new_context(&options);
        if (schedulers[i].run == run_backwards) {
            assert_build_starts_at_most(context, 0);
        }
        runs = 0;
        const bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
        assert_true(runs > 0);
        runs = 0;
        assert_matches_baseline(context, tree, &shape, 2000);
        assert_true(runs > 0);
    }
}

// Faces that coincide, or lie far away, make nodes that no plane parts, and very uneven ones.
TEST_ON(CPU_ONLY | EVERY_TREE, the_thread_count_changes_no_tree) {
    const mesh shape = sphere(sized(12000, 70000));
    for (int i = 0; i < shape.face_count / 3; i++) {
        memcpy(shape.faces[i], shape.faces[0], sizeof shape.faces[i]);
    }
    shape.vertices[(int)shape.faces[shape.face_count - 1][0]].x = 1e6;
    const bxw_geometry geometry = geometry_of(&shape, PLAIN);
    const bxw_tree_info alone = describe(build_on(cpu_context(1), geometry, &suite.build_options));
    const bxw_tree_info shared = describe(build_on(cpu_context(7), geometry, &suite.build_options));
    assert_int_equal(shared.node_count, alone.node_count);
    assert_int_equal(shared.depth, alone.depth);
    assert_true(shared.sah_cost == alone.sah_cost);
}

TEST_ON(CPU_ONLY, the_instruction_set_changes_no_bit) {
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    for (int i = 0; i < COUNT_OF(sets); i++) {
        bxw_context *context = context_capped_at(sets[i]);
        for (const mesh_kind *kind = awkward_meshes; kind->name; kind++) {
            note_case("%s, %s", sets[i], kind->name);
            const mesh shape = kind->make(1000);
            check_context(context, &shape, sized(500, 2000));
        }
    }
}

TEST_ON(CPU_ONLY | ONE_TREE, forked_workers_query_after_the_parent_has) {
    enum { SECONDS_TO_CALL_A_HANG = 120 };
    const mesh shape = soup(5000);
    bxw_context *context = cpu_context(4);
    const bxw_tree *tree = build_on(context, geometry_of(&shape, PLAIN), &suite.build_options);
    assert_matches_baseline(context, tree, &shape, 10000);
    pid_t children[2];
    for (int i = 0; i < COUNT_OF(children); i++) {
        children[i] = fork();
        assert_true(children[i] >= 0);
        if (children[i] == 0) {
            // A failure must end the child, not send it on to the next test.
            setenv("CMOCKA_TEST_ABORT", "1", 1);
            alarm(SECONDS_TO_CALL_A_HANG);
            assert_matches_baseline(context, tree, &shape, 10000);
            release_to(0);
            _exit(0);
        }
    }
    for (int i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        assert_int_equal(status, 0);
    }
}
