// What a query pays for reaching a mesh through an identity instance: the scene's only one, or one
// of two, which makes the query walk the scene.
#include "../check.h"
#include "../support.h"
#include "study.h"

#include <math.h>

// Of the mesh's diagonal. A scene measures distances in its own frame, with other roundings.
static const float DISTANCE_TOLERANCE = 1e-6F;

static bool run_instance(const bench *self, const scene *input) {
    // The second is singular, so it changes no answer.
    static const float poses[2][3][4] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    bxw_build_options high =
        with_overrides((bxw_build_options){.quality = BXW_QUALITY_HIGH}, &self->settings);
    bxw_tree *mesh =
        build_or_die(self->context, geometry_of(&input->vertices, &input->faces), &high);
    bxw_tree *scenes[] = {place_or_die(self->context, mesh, poses, 1, 0),
                          place_or_die(self->context, mesh, poses, 2, 0)};
    float tolerance = DISTANCE_TOLERANCE * bxw_length(bxw_box_size(input->bounds));

    bool passed = true;
    for (const workload *work = workloads; work->name; work++) {
        if (work->timed != TIME_QUERY) {
            continue;
        }
        cell bare = cell_run_on(work, input, self->context, mesh);
        double figures[1 + 2 * COUNT_OF(scenes)] = {answers_are_right(&bare) ? bare.ms : NAN};
        for (size_t k = 0; k < COUNT_OF(scenes); k++) {
            cell placed = cell_run_on(work, input, self->context, scenes[k]);
            bool same = answers_match(&placed, &bare, work->query == QUERY_CLOSEST ? tolerance : 0);
            figures[1 + 2 * k] = same ? placed.ms : NAN;
            figures[2 + 2 * k] = figures[1 + 2 * k] / figures[0];
            cell_destroy(&placed);
        }
        passed &= study_print(self, input->name, work->name, figures, COUNT_OF(figures));
        cell_destroy(&bare);
    }
    bxw_tree_destroy(scenes[0]);
    bxw_tree_destroy(scenes[1]);
    bxw_tree_destroy(mesh);
    return passed;
}

const study INSTANCE_STUDY = {
    .name = "instance",
    .columns = "bare\tone\tone_ratio\ttwo\ttwo_ratio",
    .run_on_scene = run_instance,
};
