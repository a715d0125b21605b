// The timing program. It prints a tab-separated row for each cell that passes its check.
#include "check.h"
#include "options.h"
#include "peers/peer.h"
#include "queries/trial.h"
#include "studies/study.h"
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_row(const bench *self, const char *name, const scene *input, double ms,
                      double peer_ms) {
    printf("%s\t%s\t%s\t%.4f\t", self->device.name, name, input->name, ms);
    if (peer_ms > 0) {
        printf("%.4f", peer_ms);
    }
    putchar('\n');
    fflush(stdout);
}

// These return how many cells failed their check.
static int run_queries(const bench *self, const scene *input, peer *other) {
    stage on = stage_create(input, &self->settings, self->context);
    on.peer = other;
    int failure_count = 0;
    for (const query *asked = queries; asked->name; asked++) {
        if (!options_choose(&self->settings, asked->name)) {
            continue;
        }
        timing taken = trial_time(&on, asked);
        if (isnan(taken.ms)) {
            failure_count++;
        } else {
            print_row(self, asked->name, input, taken.ms, taken.peer_ms);
        }
    }
    stage_destroy(&on);
    return failure_count;
}

static int run_scene(const bench *self, const char *folder) {
    scene input = scene_read(folder, self->settings.context.device.kind);
    peer *other = peer_create(&input, &self->settings);
    int failure_count = 0;
    for (int i = 0; workloads[i].name; i++) {
        if (!options_choose(&self->settings, workloads[i].name)) {
            continue;
        }
        workload work = workloads[i];
        work.options = with_overrides(work.options, &self->settings);
        cell result = cell_run(&work, &input, self->context);
        if (cell_is_right(&result)) {
            print_row(self, work.name, &input, result.ms, peer_cell_ms(other, &result));
        } else {
            failure_count++;
        }
        cell_destroy(&result);
    }
    failure_count += run_queries(self, &input, other);
    peer_destroy(other);
    scene_destroy(&input);
    return failure_count;
}

static bool run_workloads(const bench *self) {
    puts("device\tworkload\tscene\tms\tpeer_ms");
    int failure_count = 0;
    for (char **folder = self->settings.folders; *folder; folder++) {
        failure_count += run_scene(self, *folder);
    }
    return failure_count == 0;
}

int main(int argc, char **argv) {
    bench self = {.settings = options_parse(argc, argv)};
    bxw_error error;
    require(bxw_device_describe(self.settings.context.device, &self.device, &error), &error);
    require(bxw_context_create(&self.settings.context, &self.context, &error), &error);
    limit_runs(self.settings.run_count);
    bool passed =
        self.settings.study ? study_run(self.settings.study, &self) : run_workloads(&self);
    bxw_context_destroy(self.context);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
