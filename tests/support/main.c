// Runs the registered tests on one device, once for each tree in their scope.
#define _GNU_SOURCE

#include "gpu.h"
#include "random.h"
#include "suite.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, MAX_RUNS = 8192 };

#define MEDIUM(maker, shape)                                                                       \
    .quality = BXW_QUALITY_MEDIUM, .builder = BXW_BUILDER_##maker, .layout = BXW_LAYOUT_##shape

// A test runs for the first of these, the first four, or all.
static const struct {
    const char *name;
    bxw_build_options options;
} trees[] = {
    {"lbvh:wide8", {MEDIUM(LBVH, WIDE8)}}, // the default
    {"ploc:binary", {MEDIUM(PLOC, BINARY)}},
    {"sah:wide4", {MEDIUM(SAH, WIDE4)}},
    {"layered:compact", {MEDIUM(LAYERED, COMPACT)}},
    {"lbvh:binary", {MEDIUM(LBVH, BINARY)}},
    {"lbvh:wide4", {MEDIUM(LBVH, WIDE4)}},
    {"ploc:wide4", {MEDIUM(PLOC, WIDE4)}},
    {"ploc:wide8", {MEDIUM(PLOC, WIDE8)}},
    {"sah:binary", {MEDIUM(SAH, BINARY)}},
    {"sah:wide8", {MEDIUM(SAH, WIDE8)}},
    {"ploc:binary:radius24", {MEDIUM(PLOC, BINARY), .search_radius = 24}},
    {"high", {.quality = BXW_QUALITY_HIGH}},
};

typedef struct run {
    char name[160]; // file/test:tree
    void (*body)(void);
    unsigned scope;
    const bxw_build_options *options;
} run;

static run runs[MAX_RUNS];
static int run_count;

static int tree_count(unsigned scope) {
    if (scope & EVERY_TREE) {
        return COUNT_OF(trees);
    }
    return scope & ONE_TREE ? 1 : 4;
}

void register_test(const char *file, const char *name, unsigned scope, void (*body)(void)) {
    const char *group = strrchr(file, '/') + 1;
    for (int i = 0; i < tree_count(scope); i++) {
        assert_true(run_count < MAX_RUNS);
        run *next = &runs[run_count++];
        *next = (run){.body = body, .scope = scope, .options = &trees[i].options};
        snprintf(next->name, sizeof next->name, "%.*s/%s:%s", (int)strcspn(group, "."), group, name,
                 trees[i].name);
    }
}

static void start_test(void **state) {
    const run *current = *state;
    suite.build_options = *current->options;
    random_restart();
    current->body();
    note_case("%s", "");
}

static int end_test(void **state) {
    (void)state;
    if (*noted_case()) {
        print_error("in the case: %s\n", noted_case());
        note_case("%s", "");
    }
    release_to(0);
    return 0;
}

static int run_matching(const char *pattern) {
    static struct CMUnitTest tests[MAX_RUNS];
    size_t count = 0;
    for (int i = 0; i < run_count; i++) {
        if (!(runs[i].scope & (on_gpu() ? CPU_ONLY : GPU_ONLY)) &&
            fnmatch(pattern, runs[i].name, FNM_EXTMATCH) == 0) {
            tests[count++] =
                (struct CMUnitTest){runs[i].name, start_test, NULL, end_test, &runs[i]};
        }
    }
    if (count == 0) {
        fprintf(stderr, "no test for this device matches %s\n", pattern);
        return EXIT_USAGE;
    }
    return _cmocka_run_group_tests("boxwood", tests, count, NULL, NULL) ? EXIT_FAILURE
                                                                        : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    suite.small = argc > 2 && strcmp(argv[2], "--small") == 0;
    const int pattern_index = suite.small ? 3 : 2;
    if (argc < 2 || argc > pattern_index + 1 ||
        (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "cuda") != 0)) {
        fprintf(stderr, "usage: %s cpu|cuda [--small] ['file/test:tree' with wildcards]\n",
                argv[0]);
        return EXIT_USAGE;
    }
    suite.context_options = bxw_context_defaults();
    if (strcmp(argv[1], "cuda") == 0) {
        int count = 0;
        if (bxw_cuda_device_count(&count, &last_error) != BXW_OK) {
            printf("skipped: %s\n", last_error.message);
            return EXIT_SKIPPED;
        }
        suite.context_options.device.kind = BXW_DEVICE_CUDA;
        suite.context_options.stream = gpu.create_stream();
    }
    if (bxw_context_create(&suite.context_options, &suite.context, &last_error) != BXW_OK) {
        fprintf(stderr, "%s\n", last_error.message);
        return EXIT_FAILURE;
    }
    const int status = run_matching(argc > pattern_index ? argv[pattern_index] : "*");
    bxw_context_destroy(suite.context);
    if (on_gpu()) {
        gpu.destroy_stream(suite.context_options.stream);
    }
    return status;
}
