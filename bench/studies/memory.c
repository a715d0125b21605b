// The bytes a face that a tree holds, and that its build needs at its peak.
#include "../support.h"
#include "meter.h"
#include "study.h"

#include <boxwood/solid.h>

static bool run_quality(const bench *self, const scene *input, bxw_quality quality) {
    meter counts = {0};
    bxw_context *context = metered_context(self->settings.context, &counts);
    const size_t empty = counts.live_bytes;
    bxw_build_options own =
        with_overrides((bxw_build_options){.quality = quality}, &self->settings);
    bxw_tree *tree = build_or_die(context, geometry_of(&input->vertices, &input->faces), &own);
    wait_until_idle(context);
    const meter built = counts;

    const workload far = {.query = QUERY_CLOSEST};
    array answers = workload_answers(&far, input->sets[SET_FAR].row_count, input->device);
    workload_query(&far, context, tree, array_view(&input->sets[SET_FAR]), &answers);
    wait_until_idle(context);
    const size_t with_distances = counts.live_bytes;
    bxw_error error;
    require(bxw_tree_prepare_winding(context, tree, &error), &error);

    const double faces = (double)input->faces.row_count;
    const double figures[] = {
        faces,
        (double)input->vertices.row_count,
        (double)(built.live_bytes - empty) / faces,
        (double)(with_distances - built.live_bytes) / faces,
        (double)(counts.live_bytes - with_distances) / faces,
        (double)(built.peak_bytes - empty) / faces,
    };
    array_destroy(&answers);
    bxw_tree_destroy(tree);
    bxw_context_destroy(context);
    return study_print(self, input->name, bxw_quality_name(quality), figures, COUNT_OF(figures));
}

static bool run_memory(const bench *self, const scene *input) {
    bool passed = true;
    for (bxw_quality quality = BXW_QUALITY_LOW; bxw_quality_name(quality); quality++) {
        passed &= run_quality(self, input, quality);
    }
    return passed;
}

const study MEMORY_STUDY = {
    .name = "memory",
    .columns = "faces\tvertices\ttree\tdistances\tsigns\tpeak",
    .run_on_scene = run_memory,
};
