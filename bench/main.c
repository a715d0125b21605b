// The timing program. It prints a tab-separated row for each cell that passes its check.
#include "check.h"
#include "options.h"
#include "peers/embree.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct bench {
    options settings;
    bxw_device_info device;
    bxw_context *context;
} bench;

static void print_row(const bench *self, const cell *result, double peer_ms) {
    printf("%s\t%s\t%s\t%.4f\t", self->device.name, result->work->name, result->input->name,
           result->ms);
    if (peer_ms > 0) {
        printf("%.4f", peer_ms);
    }
    putchar('\n');
    fflush(stdout);
}

static workload with_overrides(workload work, const options *settings) {
    if (settings->builder != BXW_BUILDER_AUTO) {
        work.builder = settings->builder;
    }
    if (settings->layout != BXW_LAYOUT_AUTO) {
        work.layout = settings->layout;
    }
    return work;
}

// Returns how many cells failed their check.
static int run_scene(const bench *self, const char *folder) {
    scene input = scene_read(folder, self->settings.context.device.kind);
#ifdef BENCH_EMBREE
    int thread_count = self->settings.context.thread_count;
    embree *peer =
        embree_create(&input, thread_count ? thread_count : self->device.processor_count);
#endif
    int failure_count = 0;
    for (int i = 0; workloads[i].name; i++) {
        if (!(self->settings.chosen >> i & 1)) {
            continue;
        }
        workload work = with_overrides(workloads[i], &self->settings);
        cell result = cell_run(&work, &input, self->context);
        if (cell_is_right(&result)) {
            double peer_ms = 0;
#ifdef BENCH_EMBREE
            peer_ms = input.device == BXW_DEVICE_CPU ? embree_best_ms(peer, &result) : 0;
#endif
            print_row(self, &result, peer_ms);
        } else {
            failure_count++;
        }
        cell_destroy(&result);
    }
#ifdef BENCH_EMBREE
    embree_destroy(peer);
#endif
    scene_destroy(&input);
    return failure_count;
}

int main(int argc, char **argv) {
    bench self = {.settings = options_parse(argc, argv)};
    bxw_error error;
    require(bxw_device_describe(self.settings.context.device, &self.device, &error), &error);
    require(bxw_context_create(&self.settings.context, &self.context, &error), &error);

    puts("device\tworkload\tscene\tms\tpeer_ms");
    int failure_count = 0;
    for (char **folder = self.settings.folders; *folder; folder++) {
        failure_count += run_scene(&self, *folder);
    }
    bxw_context_destroy(self.context);
    return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
