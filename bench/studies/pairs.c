// What pairing triangles does to each builder's time and tree.
#include "../check.h"
#include "../support.h"
#include "study.h"

#include <math.h>

typedef struct outcome {
    double build_ms, bounce_ms;
    bxw_tree_info info;
} outcome;

static outcome measure(const bench *self, const scene *input, workload work, bxw_pairing pairing) {
    work.options = with_overrides(work.options, &self->settings);
    work.options.pairing = pairing;
    cell built = cell_run(&work, input, self->context);
    outcome result = {.build_ms = cell_is_right(&built) ? built.ms : NAN};
    bxw_error error;
    require(bxw_tree_describe(self->context, built.tree, &result.info, &error), &error);

    workload bounce = {work.name, TIME_QUERY, QUERY_FIRST_HIT, SET_BOUNCE, work.options};
    cell traced = cell_run_on(&bounce, input, self->context, built.tree);
    result.bounce_ms = answers_are_right(&traced) ? traced.ms : NAN;
    cell_destroy(&traced);
    cell_destroy(&built);
    return result;
}

static bool run_pairs(const bench *self, const scene *input) {
    static const struct {
        const char *name;
        bxw_build_options options;
    } trees[] = {
        {"lbvh", {.quality = BXW_QUALITY_MEDIUM, .builder = BXW_BUILDER_LBVH}},
        {"ploc", {.quality = BXW_QUALITY_MEDIUM, .builder = BXW_BUILDER_PLOC}},
        {"sah", {.quality = BXW_QUALITY_MEDIUM, .builder = BXW_BUILDER_SAH}},
        {"high", {.quality = BXW_QUALITY_HIGH}},
    };
    if (self->settings.overrides.pairing != BXW_PAIRING_AUTO) {
        die("the study pairs sets the pairing itself");
    }
    bool passed = true;
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        workload build = {trees[i].name, TIME_BUILD, QUERY_CLOSEST, SET_NEAR, trees[i].options};
        outcome off = measure(self, input, build, BXW_PAIRING_OFF);
        outcome on = measure(self, input, build, BXW_PAIRING_ON);
        double figures[] = {
            1 - (double)on.info.pair_count / (double)on.info.face_count,
            off.build_ms,
            on.build_ms,
            on.build_ms / off.build_ms,
            off.info.sah_cost,
            on.info.sah_cost,
            off.bounce_ms,
            on.bounce_ms,
            on.bounce_ms / off.bounce_ms,
        };
        passed &= study_print(self, input->name, build.name, figures, COUNT_OF(figures));
    }
    return passed;
}

const study PAIRS_STUDY = {
    .name = "pairs",
    .columns = "references\tbuild_off\tbuild_on\tbuild_ratio\tsah_off\tsah_on\t"
               "bounce_off\tbounce_on\tbounce_ratio",
    .run_on_scene = run_pairs,
};
