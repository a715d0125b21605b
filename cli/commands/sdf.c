// `sdf`: a grid of distances as NPY, with its placement and a picture beside it.
#include "commands/commands.h"
#include "distance/slice.h"
#include "io/npy.h"
#include "io/png_file.h"
#include "io/record.h"
#include "report.h"

#include <stdlib.h>

enum { SLAB_CELLS = 1 << 22 }; // enough to fill a GPU; a slab is never less than one plane

// The files beside the grid. Their names start with all of its, so a model's texture is safe. One
// that is not written has no stream.
enum { PLACEMENT, PICTURE, COMPANION_COUNT };

typedef struct companion_files {
    char paths[COMPANION_COUNT][PATH_MAX + sizeof ".json"];
    output_file files[COMPANION_COUNT];
} companion_files;

static bool open_companions(companion_files *beside, const command_options *options,
                            const output_file *grid) {
    static const char *const suffixes[] = {[PLACEMENT] = ".json", [PICTURE] = ".png"};
    for (int i = 0; grid->is_file && i < COMPANION_COUNT; i++) {
        snprintf(beside->paths[i], sizeof beside->paths[i], "%s%s", grid->name, suffixes[i]);
        if (i == PICTURE && !PNG_FILE_AVAILABLE) {
            report("warning: no picture of a slice, as this program was built without libpng");
        } else if (!output_open(&beside->files[i], beside->paths[i], options->inputs)) {
            return false;
        }
    }
    return true;
}

static bool close_companions(companion_files *beside, bool complete) {
    for (int i = 0; i < COMPANION_COUNT; i++) {
        complete = complete && (!beside->files[i].stream || output_flush(&beside->files[i]));
    }
    for (int i = 0; i < COMPANION_COUNT; i++) {
        complete = beside->files[i].stream ? output_close(&beside->files[i], complete) : complete;
    }
    return complete;
}

// Cubic cells that cover the padded bounds, and share their centre.
static bool lay_out(const mesh_scene *scene, const grid_options *options, bxw_grid *grid) {
    bxw_tree_info info;
    if (!scene_describe(scene, &info)) {
        return false;
    }
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        longest = fmax(longest, info.upper[axis] - info.lower[axis]);
    }
    if (longest == 0) {
        return FAIL("the mesh is empty or a single point, so it has no bounds to lay a grid over");
    }
    double margins = 2 * options->padding * longest;
    double side = longest + margins, spacing = side / options->resolution;
    if (side > BXW_MAX_COORDINATE) {
        return FAIL("the grid would be over %g wide; lower --padding", BXW_MAX_COORDINATE);
    }
    for (int axis = 0; axis < 3; axis++) {
        double share = (info.upper[axis] - info.lower[axis] + margins) / side;
        double count = fmax(ceil(share * options->resolution), 1);
        grid->shape[axis] = (int64_t)count;
        grid->spacing[axis] = spacing;
        grid->origin[axis] = (info.lower[axis] + info.upper[axis] - ((count - 1) * spacing)) / 2;
    }
    return true;
}

static bool write_cells(const mesh_scene *scene, const bxw_grid *grid, grid_slice *slice,
                        output_file *output) {
    int64_t plane_cells = grid->shape[1] * grid->shape[2];
    int64_t slab_planes = plane_cells < SLAB_CELLS ? SLAB_CELLS / plane_cells : 1;
    float *cells = allocate((size_t)(slab_planes * plane_cells), sizeof(float));
    bool ok = cells && npy_write_header(output, sizeof *cells, 3, grid->shape);
    for (int64_t first = 0; ok && first < grid->shape[0]; first += slab_planes) {
        progress_show((double)first / (double)grid->shape[0], first * plane_cells, "cells");
        int64_t left = grid->shape[0] - first;
        bxw_grid slab = *grid;
        slab.origin[0] += (double)first * grid->spacing[0];
        slab.shape[0] = left < slab_planes ? left : slab_planes;
        bxw_error error;
        ok = succeeded(bxw_tree_distance_grid(scene->context, scene->tree, &slab,
                                              bxw_host_view(cells, BXW_FLOAT32, 1), &error),
                       &error) &&
             output_write(output, cells, (size_t)(slab.shape[0] * plane_cells) * sizeof(float));
        slice_gather(slice, cells, first, slab.shape[0]);
    }
    progress_clear();
    free(cells);
    return ok && output_flush(output);
}

static void put_placement(record out, const bxw_grid *grid) {
    double shape[] = {(double)grid->shape[0], (double)grid->shape[1], (double)grid->shape[2]};
    record_open(&out, NULL, '{');
    record_numbers(&out, "shape", shape, 3);
    record_numbers(&out, "origin", grid->origin, 3);
    record_number(&out, "spacing", grid->spacing[0]);
    record_string(&out, "sign", sign_word(grid->sign));
    record_number(&out, "band", grid->band > 0 ? grid->band : NAN);
    record_close(&out, '}');
}

static bool run_sdf(const command_options *options, output_file *output) {
    companion_files beside = {0};
    output_file *placement = &beside.files[PLACEMENT], *picture = &beside.files[PICTURE];
    mesh_scene scene = {0};
    bxw_grid grid = {.sign = BXW_SIGN_NONE, .band = options->grid.band};
    grid_slice slice = {0};
    bool ok = open_companions(&beside, options, output) &&
              scene_open(&scene, options->operands[0], options->device) &&
              scene_prepare(&scene, &options->build, options->custom_build) &&
              lay_out(&scene, &options->grid, &grid) &&
              (options->wants_unsigned || sign_choose(&scene, options->sign, &grid.sign)) &&
              slice_create(&slice, grid.shape, options->grid.slice_axis) &&
              write_cells(&scene, &grid, &slice, output) &&
              (!picture->stream || slice_write_png(&slice, picture));
    if (ok) {
        put_placement((record){.stream = stderr}, &grid);
    }
    if (ok && placement->stream) {
        put_placement((record){.stream = placement->stream, .json = true}, &grid);
    }
    slice_free(&slice);
    scene_close(&scene);
    return close_companions(&beside, ok);
}

const command SDF_COMMAND = {
    .name = "sdf",
    .synopsis = " MESH -o GRID.npy",
    .summary = "Write a grid of signed distances",
    .details = "The grid is float32, with cell [i, j, k] at origin + (i, j, k) * spacing. Those\n"
               "two go to GRID.npy.json, and the middle slice to GRID.npy.png.\n",
    .min_operands = 1,
    .max_operands = 1,
    .groups = OPTIONS_TREE | OPTIONS_GRID,
    .needs_output = true,
    .run = run_sdf,
};
