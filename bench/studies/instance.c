// What a query pays for reaching a mesh through a scene of one identity instance.
#include "../check.h"
#include "../support.h"
#include "study.h"

#include <math.h>

// Of the mesh's diagonal. A scene measures distances in its own frame, with other roundings.
static const float DISTANCE_TOLERANCE = 1e-6F;

static bool run_instance(const bench *self, const scene *input) {
    static const float identity[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    bxw_build_options high =
        with_overrides((bxw_build_options){.quality = BXW_QUALITY_HIGH}, &self->settings);
    bxw_tree *mesh =
        build_or_die(self->context, geometry_of(&input->vertices, &input->faces), &high);
    bxw_tree *placed = place_or_die(self->context, mesh, &identity, 1, 0);
    float tolerance = DISTANCE_TOLERANCE * bxw_length(bxw_box_size(scene_bounds(input)));

    bool passed = true;
    for (const workload *work = workloads; work->name; work++) {
        if (work->timed != TIME_QUERY) {
            continue;
        }
        cell bare = cell_run_on(work, input, self->context, mesh);
        cell instanced = cell_run_on(work, input, self->context, placed);
        double bare_ms = answers_are_right(&bare) ? bare.ms : NAN;
        bool same = answers_match(&instanced, &bare, work->query == QUERY_CLOSEST ? tolerance : 0);
        double instanced_ms = same ? instanced.ms : NAN;
        double figures[] = {bare_ms, instanced_ms, instanced_ms / bare_ms};
        passed &= study_print(self, input->name, work->name, figures, COUNT_OF(figures));
        cell_destroy(&bare);
        cell_destroy(&instanced);
    }
    bxw_tree_destroy(placed);
    bxw_tree_destroy(mesh);
    return passed;
}

const study INSTANCE_STUDY = {
    .name = "instance",
    .columns = "bare\tinstanced\tratio",
    .run_on_scene = run_instance,
};
