// Threads, instruction sets and processes.
#include "calls.h"
#include "gpu.h"

#include <pthread.h>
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

// The cap is read when a context is made, so the baseline's own contexts must not see it.
static bxw_context *context_capped_at(const char *instruction_set) {
    const char *outer = getenv("BOXWOOD_CPU");
    const char *kept = defer(free, strdup(outer ? outer : "avx512"));
    setenv("BOXWOOD_CPU", instruction_set, 1);
    bxw_context *context = cpu_context(0);
    setenv("BOXWOOD_CPU", kept, 1);
    return context;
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
