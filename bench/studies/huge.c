// A mesh so large that memory is the limit. Walking its tree on the host would take far longer than
// the rest, so the allocator gives its size and the rays alone check it.
#include "../support.h"
#include "meter.h"
#include "study.h"
#include "terrain.h"

#include <math.h>

enum { DEFAULT_FACE_COUNT = 200000000, RAY_COUNT = 1 << 22 };

typedef struct huge_job {
    bxw_context *context;
    bxw_build_options options;
    terrain land;
    probes aimed;
    bxw_tree *tree;
} huge_job;

static void destroy_tree(void *state) {
    huge_job *job = state;
    bxw_tree_destroy(job->tree);
    job->tree = NULL;
    wait_until_idle(job->context);
}

static void build_tree(void *state) {
    huge_job *job = state;
    job->tree = build_or_die(job->context, geometry_of(&job->land.vertices, &job->land.faces),
                             &job->options);
    wait_until_idle(job->context);
}

static void poison_hits(void *state) {
    array_poison(&((huge_job *)state)->aimed.t);
}

static void cast_rays(void *state) {
    huge_job *job = state;
    probes_cast(&job->aimed, 0, job->context, job->tree);
    wait_until_idle(job->context);
}

static bool run_huge(const bench *self) {
    bxw_build_options own = bxw_build_defaults();
    own.builder = BXW_BUILDER_LAYERED;
    own.borrow = true;
    meter counts = {0};
    huge_job job = {
        .context = metered_context(self->settings.context, &counts),
        .options = with_overrides(own, &self->settings),
        .land = terrain_create(&self->settings, DEFAULT_FACE_COUNT),
    };
    job.aimed = probes_create(&job.land, 1, RAY_COUNT);

    size_t context_bytes = counts.live_bytes;
    double build_ms = median_ms(destroy_tree, build_tree, &job);
    size_t tree_bytes = counts.live_bytes - context_bytes;
    double rays_ms = median_ms(poison_hits, cast_rays, &job);

    double face_count = (double)job.land.faces.row_count;
    double figures[] = {
        face_count,
        build_ms,
        (double)tree_bytes / face_count,
        (double)counts.peak_bytes,
        (double)(array_bytes(&job.land.vertices) + array_bytes(&job.land.faces)),
        probes_are_right(&job.aimed) ? rays_ms : NAN,
    };
    destroy_tree(&job);
    probes_destroy(&job.aimed);
    terrain_destroy(&job.land);
    bxw_context_destroy(job.context);
    return study_print(self, "terrain", "layered/compact", figures, COUNT_OF(figures));
}

const study HUGE_STUDY = {
    .name = "huge",
    .columns = "faces\tbuild\tbytes\tpeak_bytes\tmesh_bytes\trays",
    .run_alone = run_huge,
};
