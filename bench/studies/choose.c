// Every kind of tree on one scene: what it costs to make and keep, and how fast it answers.
#include "../check.h"
#include "../support.h"
#include "study.h"

#include <math.h>
#include <stdio.h>

static bool run_tree(const bench *self, const scene *input, const char *name,
                     bxw_build_options own) {
    workload build = {name, TIME_BUILD, QUERY_CLOSEST, SET_NEAR,
                      with_overrides(own, &self->settings)};
    cell built = cell_run(&build, input, self->context);
    double build_ms = cell_is_right(&built) ? built.ms : NAN;
    bxw_tree_info info;
    bxw_error error;
    require(bxw_tree_describe(self->context, built.tree, &info, &error), &error);
    cell_destroy(&built);

    double figures[] = {
        build_ms,
        study_time(self, input, (workload){name, TIME_REBUILD, QUERY_CLOSEST, SET_NEAR, own}),
        study_time(self, input, (workload){name, TIME_REFIT, QUERY_CLOSEST, SET_NEAR, own}),
        (double)info.bytes / (double)info.face_count,
        info.sah_cost,
        study_time(self, input, (workload){name, TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, own}),
        study_time(self, input, (workload){name, TIME_QUERY, QUERY_FIRST_HIT, SET_SCAN, own}),
        study_time(self, input, (workload){name, TIME_QUERY, QUERY_CLOSEST, SET_FAR, own}),
    };
    return study_print(self, input->name, name, figures, COUNT_OF(figures));
}

static bool run_choose(const bench *self, const scene *input) {
    bool passed = true;
    bxw_build_options own = bxw_build_defaults();
    for (own.quality = BXW_QUALITY_LOW; bxw_quality_name(own.quality); own.quality++) {
        passed &= run_tree(self, input, bxw_quality_name(own.quality), own);
    }
    own = bxw_build_defaults();
    for (own.builder = BXW_BUILDER_LBVH; bxw_builder_name(own.builder); own.builder++) {
        for (own.layout = BXW_LAYOUT_BINARY; bxw_layout_name(own.layout); own.layout++) {
            if ((own.builder == BXW_BUILDER_LAYERED) == (own.layout == BXW_LAYOUT_COMPACT)) {
                char name[32];
                snprintf(name, sizeof name, "%s/%s", bxw_builder_name(own.builder),
                         bxw_layout_name(own.layout));
                passed &= run_tree(self, input, name, own);
            }
        }
    }
    own = bxw_build_defaults();
    own.builder = BXW_BUILDER_LAYERED;
    own.fixed_groups = true;
    return run_tree(self, input, "layered/fixed", own) && passed;
}

const study CHOOSE_STUDY = {
    .name = "choose",
    .columns = "build\trebuild\trefit\tbytes\tsah\tbounce\tscan\tfar",
    .run_on_scene = run_choose,
};
