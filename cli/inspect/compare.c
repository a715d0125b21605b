#include "inspect/inspect.h"
#include "inspect/trial.h"
#include "io/record.h"
#include "report.h"

#include <math.h>

typedef struct comparison {
    mesh_scene *scene;
    record out;
    trial trials[TRIAL_KIND_COUNT];
} comparison;

typedef struct contender {
    const char *choice; // a quality's name, "pair" or "custom"
    bxw_tree_info tree;
    double build_ms;
    double rates[TRIAL_KIND_COUNT];
} contender;

static void put_rates(record *out, const double rates[TRIAL_KIND_COUNT]) {
    record_number(out, "rays_per_second", round(rates[TRIAL_RAYS]));
    record_number(out, "points_per_second", round(rates[TRIAL_POINTS]));
}

static void put_contender(record *out, const contender *row) {
    const bxw_tree_info *tree = &row->tree;
    if (!out->json) {
        fprintf(out->stream, "%-8s%-9s%-8s%10.2f%12.1f%10.2f%10.3f%11.3f\n", row->choice,
                bxw_builder_name(tree->builder), bxw_layout_name(tree->layout), row->build_ms,
                (double)(tree->bytes + tree->mesh_bytes) / (double)tree->face_count, tree->sah_cost,
                1e-6 * row->rates[TRIAL_RAYS], 1e-6 * row->rates[TRIAL_POINTS]);
        fflush(out->stream);
        return;
    }
    record_open(out, NULL, '{');
    record_string(out, "choice", row->choice);
    record_string(out, "builder", bxw_builder_name(tree->builder));
    record_string(out, "layout", bxw_layout_name(tree->layout));
    record_number(out, "build_ms", three_decimals(row->build_ms));
    record_number(out, "bytes", (double)tree->bytes);
    record_number(out, "mesh_bytes", (double)tree->mesh_bytes);
    record_number(out, "sah_cost", three_decimals(tree->sah_cost));
    put_rates(out, row->rates);
    record_close(out, '}');
}

static bool time_trials(const comparison *self, const mesh_scene *scene, double *rates) {
    return trial_time(&self->trials[TRIAL_RAYS], scene, &rates[TRIAL_RAYS]) &&
           trial_time(&self->trials[TRIAL_POINTS], scene, &rates[TRIAL_POINTS]);
}

static bool try_tree(comparison *self, const char *choice, const bxw_build_options *options) {
    contender row = {.choice = choice};
    if (!scene_build_warm(self->scene, options) || !time_trials(self, self->scene, row.rates) ||
        !scene_describe(self->scene, &row.tree)) {
        return false;
    }
    if (!trial_agrees(&self->trials[TRIAL_RAYS]) || !trial_agrees(&self->trials[TRIAL_POINTS])) {
        return FAIL("the %s tree in the %s layout gives other answers than the first tree",
                    bxw_builder_name(row.tree.builder), bxw_layout_name(row.tree.layout));
    }
    row.build_ms = 1e3 * self->scene->build_seconds;
    put_contender(&self->out, &row);
    return true;
}

static bool try_all_trees(comparison *self) {
    bool ok = true;
    bxw_build_options options = bxw_build_defaults();
    for (options.quality = 0; ok && bxw_quality_name(options.quality); options.quality++) {
        ok = try_tree(self, bxw_quality_name(options.quality), &options);
    }
    options = bxw_build_defaults();
    for (options.builder = BXW_BUILDER_LBVH; bxw_builder_name(options.builder); options.builder++) {
        for (options.layout = BXW_LAYOUT_BINARY; ok && bxw_layout_name(options.layout);
             options.layout++) {
            bool paired =
                (options.builder == BXW_BUILDER_LAYERED) == (options.layout == BXW_LAYOUT_COMPACT);
            ok = !paired || try_tree(self, "pair", &options);
        }
    }
    return ok;
}

// The speed of a tree with no triangles is that of the calls and their copies alone.
static bool put_limit(comparison *self) {
    mesh_scene empty = *self->scene;
    empty.tree = NULL;
    empty.mesh.triangle_count = 0;
    double rates[TRIAL_KIND_COUNT];
    bool ok = scene_build(&empty, NULL) && time_trials(self, &empty, rates);
    bxw_tree_destroy(empty.tree);
    if (ok && self->out.json) {
        record_open(&self->out, "empty_tree", '{');
        put_rates(&self->out, rates);
        record_close(&self->out, '}');
    } else if (ok) {
        fprintf(self->out.stream,
                "\nTimes are of whole calls on host arrays, so on a GPU they include the copies.\n"
                "Those alone, on an empty tree, run at %.0f Mrays/s and %.0f Mpoints/s.\n",
                1e-6 * rates[TRIAL_RAYS], 1e-6 * rates[TRIAL_POINTS]);
    }
    return ok;
}

static void put_heading(comparison *self) {
    record *out = &self->out;
    record_open(out, NULL, '{');
    record_string(out, "device", device_name(self->scene->device).text);
    record_number(out, "triangles", (double)self->scene->mesh.triangle_count);
    record_number(out, "rays", (double)self->trials[TRIAL_RAYS].count);
    record_number(out, "hits", (double)trial_found_count(&self->trials[TRIAL_RAYS]));
    record_number(out, "points", (double)self->trials[TRIAL_POINTS].count);
    record_open(out, "trees", '[');
    if (!out->json) {
        fprintf(out->stream, "\n%-8s%-9s%-8s%10s%12s%10s%10s%11s\n", "choice", "builder", "layout",
                "build ms", "bytes/tri", "SAH cost", "Mrays/s", "Mpoints/s");
    }
}

// The first tree gives the bounds and the expected answers, and warms the device up.
static bool prepare_trials(comparison *self, const bxw_build_options *options) {
    bxw_tree_info tree;
    return scene_build(self->scene, options) && scene_describe(self->scene, &tree) &&
           (tree.inactive_count < tree.face_count ||
            FAIL("the mesh has no finite triangle to compare trees on")) &&
           trial_create(&self->trials[TRIAL_RAYS], TRIAL_RAYS, self->scene, &tree) &&
           trial_create(&self->trials[TRIAL_POINTS], TRIAL_POINTS, self->scene, &tree);
}

bool inspect_compare(mesh_scene *scene, const command_options *options, output_file *output) {
    comparison self = {.scene = scene, .out = {.stream = output->stream, .json = options->json}};
    bool ok = prepare_trials(&self, &options->build);
    if (ok) {
        put_heading(&self);
        ok = try_all_trees(&self) &&
             (!options->custom_build || try_tree(&self, "custom", &options->build));
    }
    if (ok) {
        record_close(&self.out, ']');
        ok = put_limit(&self);
        record_close(&self.out, '}');
    }
    trial_free(&self.trials[TRIAL_RAYS]);
    trial_free(&self.trials[TRIAL_POINTS]);
    return ok;
}
