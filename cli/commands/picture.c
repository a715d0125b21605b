// `render` and `demo`: a picture, with the device and the times on standard error.
#include "commands/commands.h"
#include "io/png_file.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    KNOT_RINGS = 2400,
    KNOT_SIDES = 100,
    // Of the demo's cube of points.
    GPU_GRID_SIDE = 100,
    CPU_GRID_SIDE = 50,
};

static void print_time(const char *label, double seconds) {
    fprintf(stderr, "%-16s%9.1f ms", label, 1e3 * seconds);
}

static void print_tally(const char *label, query_tally tally, const char *noun) {
    if (tally.count > 0) {
        print_time(label, tally.seconds);
        fprintf(stderr, "%11" PRId64 " %-10s%8.2f million a second\n", tally.count, noun,
                1e-6 * (double)tally.count / tally.seconds);
    }
}

// Finds the closest point to each cell centre of a grid around the mesh.
static bool query_grid(const mesh_scene *scene, int side, query_tally *tally) {
    int count = side * side * side;
    float *positions = allocate((size_t)count, sizeof(float[3]));
    float *results = allocate((size_t)count, sizeof(float[3]));
    bool ok = positions && results;
    if (ok) {
        for (int i = 0; i < count; i++) {
            int cell[3] = {i % side, i / side % side, i / side / side};
            for (int axis = 0; axis < 3; axis++) {
                positions[(3 * i) + axis] =
                    (1.5F * ((float)cell[axis] + 0.5F) / (float)side) - 0.75F;
            }
        }
        bxw_points points = {.count = count, .positions = bxw_host_view(positions, BXW_FLOAT32, 3)};
        bxw_closest closest = {.point = bxw_host_view(results, BXW_FLOAT32, 3)};
        bxw_error error;
        double start = now();
        ok = succeeded(
            bxw_tree_closest_point(scene->context, scene->tree, &points, &closest, &error), &error);
        tally_add(tally, count, start);
    }
    free(positions);
    free(results);
    return ok;
}

// CUDA loads each kernel at its first launch. A small job first keeps that out of the real times.
static bool warm_up(mesh_scene *scene, const command_options *options) {
    enum { SIDE = 16 };
    uint8_t pixels[SIDE * SIDE * 3];
    render_options small = options->render;
    small.width = small.height = SIDE;
    bool ok = mesh_make_knot(&scene->mesh, KNOT_RINGS / 10, KNOT_SIDES / 4) &&
              mesh_normalize(&scene->mesh) && scene_build(scene, &options->build) &&
              render(scene, &small, pixels, &(render_tally){0}) &&
              query_grid(scene, SIDE, &(query_tally){0});
    scene_clear(scene);
    return ok;
}

static bool start_device(mesh_scene *scene, const command_options *options) {
    double start = now();
    device_text description;
    bxw_error error;
    if (!device_open(options->device, &scene->device, &scene->context) ||
        !(device_describe(scene->device, &description, &error) || FAIL("%s", error.message))) {
        return false;
    }
    fprintf(stderr, "%-16s%s: %s\n", "device", device_name(scene->device).text, description.text);
    if (scene->device.kind == BXW_DEVICE_CPU) {
        return true;
    }
    bool ok = warm_up(scene, options);
    if (ok) {
        print_time("CUDA start-up", now() - start);
        fputs("    once a process\n", stderr);
    }
    return ok;
}

// In the unit ball, float32 rays and fixed offsets suit a mesh of any size, anywhere.
static bool prepare_mesh(mesh_scene *scene, const command_options *options) {
    const char *path = options->operands[0];
    triangle_mesh *mesh = &scene->mesh;
    double start = now();
    if (!(path ? scene_read(scene, path) && scene_unpack(scene)
               : mesh_make_knot(mesh, KNOT_RINGS, KNOT_SIDES)) ||
        !mesh_normalize(mesh)) {
        return false;
    }
    print_time(path ? "read mesh" : "make mesh", now() - start);
    fprintf(stderr, "    %s\n", path ? path : "a trefoil knot");
    if (!scene_build(scene, &options->build)) {
        return false;
    }
    print_tally("build tree", (query_tally){mesh->triangle_count, scene->build_seconds},
                "triangles");
    return true;
}

static bool draw(const mesh_scene *scene, const render_options *options, output_file *output) {
    uint8_t *pixels = allocate((size_t)options->width * (size_t)options->height, 3);
    render_tally tally = {0};
    double start = now();
    bool ok = pixels && render(scene, options, pixels, &tally) &&
              png_file_write(output, pixels, options->width, options->height);
    free(pixels);
    if (ok) {
        print_tally("first hit", tally.camera, "rays");
        print_tally("occlusion", tally.occlusion, "rays");
        print_time("shade and save",
                   now() - start - tally.camera.seconds - tally.occlusion.seconds);
        fprintf(stderr, "    %s, %dx%d\n", output->name, options->width, options->height);
    }
    return ok;
}

static bool run_picture(const command_options *options, output_file *output, bool with_points) {
    mesh_scene scene = {0};
    query_tally points = {0};
    bool ok =
        png_file_supported() && start_device(&scene, options) && prepare_mesh(&scene, options);
    int side = scene.device.kind == BXW_DEVICE_CPU ? CPU_GRID_SIDE : GPU_GRID_SIDE;
    ok = ok && (!with_points || query_grid(&scene, side, &points));
    if (ok) {
        print_tally("closest point", points, "points");
        ok = draw(&scene, &options->render, output);
    }
    scene_close(&scene);
    return ok;
}

static bool run_render(const command_options *options, output_file *output) {
    return run_picture(options, output, false);
}

static bool run_demo(const command_options *options, output_file *output) {
    return run_picture(options, output, true);
}

const command RENDER_COMMAND = {
    .name = "render",
    .synopsis = " MESH -o OUT.png",
    .summary = "Draw a mesh",
    .details = "The camera frames the mesh. Modes: ao is ambient occlusion; depth is white at the\n"
               "front; normals shows x, y, z as red, green, blue; heat is the cost of each ray.\n",
    .min_operands = 1,
    .max_operands = 1,
    .groups = OPTIONS_TREE | OPTIONS_PICTURE,
    .needs_output = true,
    .run = run_render,
};

const command DEMO_COMMAND = {
    .name = "demo",
    .synopsis = " [MESH]",
    .summary = "Time a build, rays and closest points, and draw the mesh",
    .details = "Without MESH it makes a knot. Without -o the picture goes to demo.png.\n",
    .max_operands = 1,
    .groups = OPTIONS_TREE | OPTIONS_PICTURE,
    .default_output = "demo.png",
    .run = run_demo,
};
