// The features from device and from host memory, in batches of any size, beside the peer.
#include "../check.h"
#include "../queries/trial.h"
#include "../support.h"
#include "generated.h"
#include "study.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Enough to check a build by.
enum { CHECKING_QUERIES = 1000 };

// The features whose work grows with the mesh alone, and those that take a batch.
static const char *const of_mesh[] = {"build-fast",     "build-wide", "build-sah",      "refit",
                                      "selfpairs",      "self-knn8",  "self-intersect", "report",
                                      "cloth-vertices", "band",       "clearance",      NULL};
static const char *const of_batch[] = {"scan",    "bounce",   "shadow", "far",      "near",
                                       "sdf",     "contains", "knn8",   "all-hits", "radius",
                                       "spheres", "locate",   "sample", NULL};

// A CPU tree would take longer to check a large mesh than all that is timed.
static timing time_workload(stage *on, workload work) {
    stage_prepare(on, OF_MESH);
    work.options = with_overrides(work.options, on->settings);
    cell result = work.timed == TIME_QUERY
                      ? cell_run_on(&work, on->input, on->context, on->trees[OF_MESH])
                      : cell_run(&work, on->input, on->context);
    cell reference = cell_answers(&work, on->input, on->context, on->checking_trees[OF_MESH]);
    timing taken = {NAN, 0};
    if (answers_match(&result, &reference, 0)) {
        taken = (timing){result.ms, peer_cell_ms(on->peer, &result)};
    }
    cell_destroy(&reference);
    cell_destroy(&result);
    return taken;
}

static timing time_feature(stage *on, const scene *input, const char *name) {
    on->input = input;
    for (const workload *work = workloads; work->name; work++) {
        if (strcmp(work->name, name) == 0) {
            return time_workload(on, *work);
        }
    }
    const query *asked = queries;
    while (strcmp(asked->name, name) != 0) {
        asked++;
    }
    return trial_time(on, asked);
}

static bool run_features(const bench *self, stage *on, const char *const *names, int64_t count) {
    const scene *mesh = on->input;
    scene input = *mesh;
    // Under the mesh's own name, its recorded checksums would be held against other queries.
    snprintf(input.name, sizeof input.name, "%.40s with %lld", mesh->name, (long long)count);
    generate_queries(&input, count, count, &self->settings);
    const scene on_host = scene_on_host(input);
    bool passed = true;
    for (const char *const *name = names; *name; name++) {
        if (!options_choose(&self->settings, *name)) {
            continue;
        }
        const timing device = time_feature(on, &input, *name);
        const timing host = time_feature(on, &on_host, *name);
        const double figures[] = {device.ms, host.ms, device.peer_ms, host.peer_ms};
        char batch[64];
        snprintf(batch, sizeof batch, "%s/%lld", *name, (long long)count);
        passed &= study_print(self, mesh->name, names == of_batch ? batch : *name, figures,
                              COUNT_OF(figures));
    }
    scene_destroy_queries(&input);
    on->input = mesh;
    return passed;
}

static bool run_sizes(const bench *self, const scene *input) {
    stage on = stage_create(input, &self->settings, self->context);
    on.peer = peer_create(input, &self->settings);
    bool passed = run_features(self, &on, of_mesh, CHECKING_QUERIES);
    for (const int *count = self->settings.query_counts; *count; count++) {
        passed &= run_features(self, &on, of_batch, *count);
    }
    peer_destroy(on.peer);
    stage_destroy(&on);
    return passed;
}

const study SIZES_STUDY = {
    .name = "sizes",
    .columns = "device_ms\thost_ms\tpeer_device_ms\tpeer_host_ms",
    .run_on_scene = run_sizes,
};
