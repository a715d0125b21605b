// A lidar on each of many robots. Each robot has a world of its own, and all share one terrain.
#include "../common/example.h"
#include "lidar.h"

#include <stdio.h>
#include <stdlib.h>

enum { TERRAIN_CELLS = 708, HOUSING_GROUP = 0 };
static const float CELL_SIDE = 0.25F;

typedef struct simulation {
    const example *run;
    int link_count;
    link_state *links; // on the device; one more, which never moves, places the terrain
    bxw_tree *scene;
    bxw_sensors sensors;
    bxw_hits hits;
} simulation;

static bxw_tree *terrain_build(const example *run) {
    enum { SIDE = TERRAIN_CELLS + 1, FACE_COUNT = 2 * TERRAIN_CELLS * TERRAIN_CELLS };
    bxw_vec *vertices = allocate(sizeof *vertices * SIDE * SIDE);
    int32_t (*cells)[6] = allocate(sizeof *cells * TERRAIN_CELLS * TERRAIN_CELLS);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            int32_t i = row * SIDE + column;
            float x = CELL_SIDE * ((float)column - TERRAIN_CELLS / 2.0F);
            float y = CELL_SIDE * ((float)row - TERRAIN_CELLS / 2.0F);
            vertices[i] = bxw_vec_make(x, y, terrain_height(x, y));
            if (row < TERRAIN_CELLS && column < TERRAIN_CELLS) {
                int32_t cell[6] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
                memcpy(cells[row * TERRAIN_CELLS + column], cell, sizeof cell);
            }
        }
    }
    bxw_tree *tree = mesh_build(run, vertices, SIDE * SIDE, cells[0], FACE_COUNT);
    free(vertices);
    free(cells);
    return tree;
}

// The poses of every `period`-th link, read where the simulation keeps them.
static bxw_poses link_poses(const example *run, const link_state *first, size_t period) {
    return (bxw_poses){
        .positions = device_rows(run, &first->position, BXW_FLOAT32, period * sizeof *first),
        .quaternions = device_rows(run, first->quaternion, BXW_FLOAT32, period * sizeof *first),
    };
}

static bxw_tree *scene_build(const example *run, const link_state *links, int link_count) {
    bxw_tree *meshes[MESH_COUNT];
    int64_t mesh_bytes = 0;
    for (int i = 0; i < MESH_COUNT; i++) {
        meshes[i] = i == MESH_TERRAIN
                        ? terrain_build(run)
                        : ellipsoid_build(run, LINK_SHAPES[i].radius, LINK_SHAPES[i].half_height);
        mesh_bytes += tree_bytes(run, meshes[i]);
    }
    struct label {
        int32_t mesh, world, group;
    } *labels = allocate((link_count + 1) * sizeof *labels);
    for (int i = 0; i < link_count; i++) {
        int part = i % ROBOT_LINKS;
        labels[i] = (struct label){part_mesh(part), i / ROBOT_LINKS,
                                   part < FIRST_LIMB ? HOUSING_GROUP : -1};
    }
    labels[link_count] = (struct label){MESH_TERRAIN, .world = -1, .group = -1};

    bxw_instances instances = {
        .count = link_count + 1,
        .trees = (const bxw_tree *const *)meshes,
        .tree_count = MESH_COUNT,
        .tree_indices = bxw_host_view(&labels->mesh, BXW_INT32, 3),
        .poses = link_poses(run, links, 1),
        .worlds = bxw_host_view(&labels->world, BXW_INT32, 3),
        .groups = bxw_host_view(&labels->group, BXW_INT32, 3),
    };
    bxw_tree *scene = NULL;
    bxw_error error;
    require(bxw_scene_build(run->context, &instances, NULL, &scene, &error), &error);
    printf("memory    %lld bytes for %d instances, %lld bytes for %d meshes\n",
           (long long)tree_bytes(run, scene), link_count + 1, (long long)mesh_bytes, MESH_COUNT);
    free(labels);
    for (int i = 0; i < MESH_COUNT; i++) {
        bxw_tree_destroy(meshes[i]); // The scene keeps them alive.
    }
    return scene;
}

static void cast(void *state) {
    const simulation *self = state;
    bxw_error error;
    require(bxw_tree_sense(self->run->context, self->scene, &self->sensors, &self->hits, &error),
            &error);
}

// On a GPU nothing here waits for the device, so a graph can capture it.
static void step(void *state) {
    const simulation *self = state;
    if (self->run->on_gpu) {
        ON_GPU(links_move_on_gpu(self->links, self->link_count, self->run->stream));
    } else {
        for (int i = 0; i < self->link_count; i++) {
            link_move(self->links, i);
        }
    }
    bxw_poses poses = link_poses(self->run, self->links, 1);
    bxw_error error;
    require(bxw_scene_update(self->run->context, self->scene, &poses, (bxw_view){0},
                             self->link_count + 1, &error),
            &error);
    cast(state);
}

#ifdef EXAMPLE_CUDA
typedef struct replay {
    cudaGraphExec_t graph;
    cudaStream_t stream;
} replay;

static void launch(void *state) {
    const replay *self = state;
    ON_GPU(cudaGraphLaunch(self->graph, self->stream));
}
#endif

static double time_steps(simulation *self) {
#ifdef EXAMPLE_CUDA
    if (self->run->on_gpu) {
        replay steps = {.stream = self->run->stream};
        cudaGraph_t graph = NULL;
        ON_GPU(cudaStreamBeginCapture(steps.stream, cudaStreamCaptureModeGlobal));
        step(self);
        ON_GPU(cudaStreamEndCapture(steps.stream, &graph));
        ON_GPU(cudaGraphInstantiateWithFlags(&steps.graph, graph, 0));
        double ms = median_ms(self->run, launch, &steps);
        ON_GPU(cudaGraphExecDestroy(steps.graph));
        ON_GPU(cudaGraphDestroy(graph));
        return ms;
    }
#endif
    return median_ms(self->run, step, self);
}

// `links` and `ranges` are on the device.
static void simulate(const example *run, link_state *links, float *ranges) {
    int world_count = (int)run->size;
    int32_t (*selections)[2] = allocate(world_count * sizeof *selections);
    for (int world = 0; world < world_count; world++) {
        selections[world][0] = world;
        selections[world][1] = HOUSING_GROUP;
    }
    int32_t *selected = device_borrow(run, selections, world_count * sizeof *selections);
    bxw_pattern *pattern = NULL;
    bxw_error error;
    require(bxw_pattern_create(run->context, &LIDAR, &pattern, &error), &error);

    simulation self = {.run = run, .link_count = world_count * ROBOT_LINKS, .links = links};
    self.scene = scene_build(run, links, self.link_count);
    // The lidar is inside the head. It sees through head and body, but not through the legs.
    self.sensors = (bxw_sensors){
        .count = world_count,
        .pattern = pattern,
        .poses = link_poses(run, &links[HEAD], ROBOT_LINKS),
        .selections.worlds = device_rows(run, selected, BXW_INT32, sizeof *selections),
        .selections.ignore_groups = device_rows(run, selected + 1, BXW_INT32, sizeof *selections),
        .max_range = MAX_RANGE,
        .has_miss_value = true,
        .miss_value = MAX_RANGE,
    };
    self.hits.t = device_rows(run, ranges, BXW_FLOAT32, sizeof *ranges);
    printf("cast      %.3f ms\n", median_ms(run, cast, &self));
    printf("step      %.3f ms to move, update and cast\n", time_steps(&self));

    bxw_tree_destroy(self.scene);
    bxw_pattern_destroy(pattern);
    device_return(run, selections, selected, world_count * sizeof *selections);
    free(selections);
}

int main(int argc, char **argv) {
    example run = example_start(argc, argv, (example_sizes){"WORLDS", 64, 4096, 1 << 16});
    int world_count = (int)run.size, link_count = world_count * ROBOT_LINKS;
    printf("worlds    %d, each of %d links and %d rays\n", world_count, ROBOT_LINKS, WORLD_RAYS);
    size_t link_bytes = (link_count + 1) * sizeof(link_state);
    size_t range_bytes = sizeof(float) * WORLD_RAYS * world_count;
    link_state *links = allocate(link_bytes);
    float *ranges = allocate(range_bytes);
    for (int i = 0; i < link_count; i++) {
        links[i] = link_at(i, 0);
    }
    links[link_count] = (link_state){.quaternion = {0, 0, 0, 1}};

    link_state *device_links = device_borrow(&run, links, link_bytes);
    float *device_ranges = device_borrow(&run, ranges, range_bytes);
    simulate(&run, device_links, device_ranges);
    device_return(&run, links, device_links, link_bytes);
    device_return(&run, ranges, device_ranges, range_bytes);

    bool moved = links[link_count - 1].seconds > STEP_SECONDS;
    bool right = ranges_are_right(links, ranges, world_count) && moved;
    free(links);
    free(ranges);
    example_finish(&run);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
