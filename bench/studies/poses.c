// How the time of the queries between two meshes depends on the count of poses and on the gap.
#include "../queries/calls.h"
#include "../support.h"
#include "study.h"

#include <stdio.h>

static bool run_poses(const bench *self, const scene *input) {
    static const char *const names[PLACEMENT_COUNT] = {"scattered", "apart", "near", "touching"};
    static const query asked[] = {{"surfaces", .call = ask_surfaces},
                                  {"solids", ask_solids, .doubtful = 0.002},
                                  {"clearance", .call = ask_clearance}};
    const int most = self->settings.pose_count;
    stage on = stage_create(input, &self->settings, self->context);
    bool passed = true;
    for (placement where = 0; where < PLACEMENT_COUNT; where++) {
        const int counts[] = {1, (most + 99) / 100, most};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            double figures[COUNT_OF(asked)];
            for (size_t k = 0; k < COUNT_OF(asked); k++) {
                query posed = asked[k];
                posed.placement = where;
                posed.pose_count = counts[i];
                figures[k] = trial_time(&on, &posed).ms;
            }
            char name[32];
            snprintf(name, sizeof name, "%s-%d", names[where], counts[i]);
            passed &= study_print(self, input->name, name, figures, COUNT_OF(figures));
        }
    }
    stage_destroy(&on);
    return passed;
}

const study POSES_STUDY = {
    .name = "poses",
    .columns = "surfaces\tsolids\tclearance",
    .run_on_scene = run_poses,
};
