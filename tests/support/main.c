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

// A run is repeated with each of these seeds, until one fails.
static unsigned first_seed, round_count = 1;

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
    for (suite.seed = first_seed; suite.seed < first_seed + round_count; suite.seed++) {
        suite.build_options = *current->options;
        random_restart();
        current->body();
        note_case("%s", "");
        release_to(0);
    }
}

static int end_test(void **state) {
    (void)state;
    if (round_count > 1 && suite.seed < first_seed + round_count) {
        print_error("with --seed %u\n", suite.seed);
    }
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

static bool read_number(const char *text, unsigned *number) {
    char *end = NULL;
    const long value = text ? strtol(text, &end, 10) : -1;
    *number = (unsigned)value;
    return value >= 0 && value <= INT32_MAX && end != text && !*end;
}

// Returns the pattern, or NULL if the words are wrong.
static const char *read_options(char **words) {
    for (; *words && **words == '-'; words++) {
        if (strcmp(*words, "--small") == 0) {
            suite.small = true;
        } else if ((strcmp(*words, "--seed") == 0 && read_number(words[1], &first_seed)) ||
                   (strcmp(*words, "--rounds") == 0 && read_number(words[1], &round_count) &&
                    round_count > 0)) {
            words++;
        } else {
            return NULL;
        }
    }
    if (!*words) {
        return "*";
    }
    return words[1] ? NULL : *words;
}

int main(int argc, char **argv) {
    const char *pattern = argc > 1 ? read_options(argv + 2) : NULL;
    if (!pattern || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "cuda") != 0)) {
        fprintf(stderr,
                "usage: %s cpu|cuda [--small] [--seed N] [--rounds N] ['file/test:tree' with "
                "wildcards]\n",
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
    const int status = run_matching(pattern);
    bxw_context_destroy(suite.context);
    if (on_gpu()) {
        gpu.destroy_stream(suite.context_options.stream);
    }
    return status;
}
