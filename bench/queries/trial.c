#include "trial.h"

#include "../checksum.h"
#include "../support.h"
#include "inputs.h"

#include <math.h>
#include <stdio.h>

stage stage_create(const scene *input, const options *settings, bxw_context *context) {
    return (stage){.input = input,
                   .settings = settings,
                   .context = context,
                   .diagonal = bxw_length(bxw_box_size(input->bounds)),
                   .edge = median_edge(input)};
}

void stage_destroy(stage *self) {
    for (int kind = 0; kind < SUBJECT_COUNT; kind++) {
        bxw_tree_destroy(self->trees[kind]);
        bxw_tree_destroy(self->checking_trees[kind]);
    }
}

bxw_view trial_input(trial *self, array (*make)(const trial *self)) {
    if (!self->made.host) {
        self->made = make(self);
        array_upload(&self->made);
    }
    return array_view(&self->made);
}

bxw_view trial_output(trial *self, int64_t row_count, int column_count, bxw_type type) {
    array *output = &self->outputs[self->output_count++];
    if (!output->host && row_count) {
        *output = array_create(row_count, column_count, type, self->stage->input->device);
        array_fill(output, 0);
    }
    return array_view(output);
}

bxw_list trial_list(trial *self, int64_t row_count) {
    return (bxw_list){.offsets = trial_output(self, row_count + 1, 1, BXW_INT64),
                      .capacity = self->total};
}

static void poison(void *state) {
    const trial *self = state;
    for (int k = 0; k < self->output_count; k++) {
        array_poison(&self->outputs[k]);
    }
}

static void run(void *state) {
    trial *self = state;
    self->output_count = 0;
    require(self->asked->call(self), self->error);
    wait_until_idle(self->context);
}

// A list gets its items from the second run on.
static void run_first(trial *self) {
    run(self);
    const array *first = &self->outputs[0];
    if (first->type == BXW_INT64 && self->output_count > 1) {
        array_download(first);
        self->total = ((const int64_t *)first->host)[first->row_count - 1];
        run(self);
    }
}

static bool outputs_agree(const query *asked, const array *output, const array *expected) {
    if (arrays_equal(output, expected)) {
        return true;
    }
    if (output->row_count != expected->row_count || asked->tolerance + asked->doubtful == 0) {
        return false;
    }
    array_download(output);
    array_download(expected);
    double differing = 0;
    for (int64_t i = 0; i < output->row_count; i++) {
        float answer = answer_at(output, i), other = answer_at(expected, i);
        differing += answer != other && !(fabsf(answer - other) <= asked->tolerance);
    }
    return differing <= asked->doubtful * (double)output->row_count;
}

// The timed outputs were poisoned and the others zeroed, so what is never written differs.
static bool is_right(const trial *timed, const trial *other) {
    const char *name = timed->asked->name, *scene_name = timed->stage->input->name;
    for (int k = 0; k < timed->output_count; k++) {
        if (!outputs_agree(timed->asked, &timed->outputs[k], &other->outputs[k])) {
            fprintf(stderr, "FAILED %s on %s: output %d differs on another tree\n", name,
                    scene_name, k);
            return false;
        }
    }
    return query_matches_peers(name, scene_name, &timed->outputs[0]);
}

void stage_prepare(stage *self, subject kind) {
    if (!self->trees[kind]) {
        bxw_build_options high = {.quality = BXW_QUALITY_HIGH};
        self->trees[kind] = subject_tree(self, kind, with_overrides(high, self->settings));
        self->checking_trees[kind] = subject_tree(
            self, kind,
            (bxw_build_options){.quality = BXW_QUALITY_MEDIUM, .layout = BXW_LAYOUT_WIDE4});
    }
}

timing trial_time(stage *self, const query *asked) {
    const subject kind = asked->subject;
    stage_prepare(self, kind);
    bxw_error error;
    trial timed = {.asked = asked, .stage = self, .context = self->context, .error = &error};
    trial other = timed;
    other.tree = self->checking_trees[kind];
    run_first(&other);
    timed.tree = self->trees[kind];
    timed.made = other.made;
    timed.total = other.total;
    double ms = median_ms(poison, run, &timed);
    timing taken = {NAN, 0};
    if (is_right(&timed, &other)) {
        taken = (timing){ms, peer_query_ms(self->peer, asked->name, self->input, timed.outputs)};
    }
    array_destroy(&timed.made);
    for (int k = 0; k < MOST_OUTPUTS; k++) {
        array_destroy(&timed.outputs[k]);
        array_destroy(&other.outputs[k]);
    }
    return taken;
}
