#include "shard.h"

// A call of the library has told all ranks already.
static bool passed(rank_group *ranks, bxw_status status) {
    ranks->stopped = status != BXW_OK;
    return !ranks->stopped;
}

static bool open_device(rank_group *ranks, device_request request, bxw_context **context) {
    bxw_context_options options = bxw_context_defaults();
    int gpu_count = 0;
    bxw_error error;
    if (request.automatic) {
        bxw_cuda_device_count(&gpu_count, NULL); // No GPU is no fault here.
    }
    options.device = (bxw_device){BXW_DEVICE_CUDA, -1};
    if (bxw_ranks_any(ranks, gpu_count > 0)) {
        if (bxw_mpi_context_create(ranks->communicator, &options, context, &error) == BXW_OK) {
            return true;
        }
        if (ranks->rank == 0) {
            report("warning: passing over the GPUs: %s", error.message);
        }
    }
    if (request.device.kind == BXW_DEVICE_CPU || request.numbered) {
        options.device = request.device;
    }
    if (!passed(ranks, bxw_mpi_context_create(ranks->communicator, &options, context, &error))) {
        bxw_ranks_fail(ranks, error.status, "cannot use %s: %s",
                       options.device.index < 0 ? "cuda" : device_name(options.device).text,
                       error.message);
    }
    return !ranks->stopped;
}

// Rank 0 has all of it, until the build deals it out. A saved tree is unpacked on the CPU.
static void read_whole(rank_group *ranks, const char *operand, mesh_scene *scene) {
    bool failed = ranks->rank == 0 &&
                  !(scene_open(scene, operand, (device_request){0}) && scene_unpack(scene));
    if (bxw_ranks_any(ranks, failed)) {
        bxw_ranks_fail(ranks, BXW_ERROR_FILE, "%s", "");
        ranks->stopped = true;
    }
}

// Ids keep the order of the triangles. In a share those of a polygon follow each other, while the
// labels of a saved tree may be in any order.
static int64_t *name_triangles(rank_group *ranks, mesh_shard *shard, const triangle_mesh *mesh,
                               int64_t first_face) {
    int64_t *ids = bxw_ranks_allocate(ranks, mesh->triangle_count, sizeof *ids);
    if (shard->was_whole) {
        for (int64_t k = 0; ids && k < mesh->triangle_count; k++) {
            ids[k] = k << 32 | mesh_file_face(mesh, k);
        }
        return ids;
    }
    int64_t most = 1;
    for (int64_t k = 1; ids && k < mesh->triangle_count; k++) {
        ids[k] = mesh_file_face(mesh, k) == mesh_file_face(mesh, k - 1) ? ids[k - 1] + 1 : 0;
        most = ids[k] < most ? most : ids[k] + 1;
    }
    shard->ids_a_face = ranks_total(ranks, most, MPI_MAX);
    for (int64_t k = 0; ids && k < mesh->triangle_count; k++) {
        ids[k] += (first_face + mesh_file_face(mesh, k)) * shard->ids_a_face;
    }
    return ids;
}

static void build(rank_group *ranks, mesh_shard *shard, bxw_context *context,
                  const mesh_scene *scene, int64_t first_face, const bxw_mpi_options *options) {
    bool has_polygons = bxw_ranks_any(ranks, scene->mesh.faces != NULL);
    shard->ids_a_face = 1;
    int64_t *ids = has_polygons ? name_triangles(ranks, shard, &scene->mesh, first_face) : NULL;
    bxw_geometry geometry = mesh_geometry(&scene->mesh);
    geometry.flags = (uint32_t)ranks_total(ranks, scene->flags, MPI_MAX);
    bxw_error error;
    if (!ranks->stopped &&
        !passed(ranks, bxw_mpi_tree_build(ranks->communicator, context, &geometry,
                                          bxw_host_view(ids, BXW_INT64, 1), options, &shard->tree,
                                          &error))) {
        bxw_ranks_fail(ranks, error.status, "cannot build the tree: %s", error.message);
    }
}

void shard_open(rank_group *ranks, mesh_shard *shard, const shard_request *request) {
    bxw_context *context = NULL;
    mesh_scene scene = {0};
    int64_t first_face = 0;
    if (open_device(ranks, request->device, &context) &&
        !share_read(ranks, request->path, &scene.mesh, &first_face)) {
        read_whole(ranks, request->operand, &scene);
        shard->was_whole = true;
    }
    if (request->samples && !ranks->stopped) {
        samples_draw(ranks, &scene.mesh, &shard->samples);
    }
    build(ranks, shard, context, &scene, first_face, &request->tree);
    scene_close(&scene);
    bxw_context_destroy(context);
}
