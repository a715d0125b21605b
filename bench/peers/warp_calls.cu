#include "warp_calls.h"

#include "../gpu.h"

#include <warp.h>

#include <float.h>

namespace wp {
// Defined in Warp's mesh.cu, and in none of its headers.
void bvh_refit_with_solid_angle_device(BVH &bvh, Mesh &mesh);
} // namespace wp

// Warp's defaults.
static constexpr float ACCURACY = 2, THRESHOLD = 0.5F;

uint64_t warp_build(void *vertices, int vertex_count, void *faces, int face_count, bool sah,
                    int leaf_size) {
    return wp_mesh_create_device(nullptr, {(wp::vec3 *)vertices, vertex_count}, {},
                                 {(int *)faces, 3 * face_count}, vertex_count, face_count, false,
                                 sah ? BVH_CONSTRUCTOR_SAH : BVH_CONSTRUCTOR_LBVH, nullptr,
                                 leaf_size, {});
}

void warp_refit(uint64_t mesh) {
    wp_mesh_refit_device(mesh);
}

void warp_destroy(uint64_t mesh) {
    wp_mesh_destroy_device(mesh);
}

static wp::Mesh *address_of(uint64_t mesh) {
    return (wp::Mesh *)mesh; // NOLINT(performance-no-int-to-ptr): Warp's handles are addresses
}

static wp::Mesh fetch(uint64_t mesh) {
    wp::Mesh fetched;
    gpu_finish(cudaMemcpy(&fetched, address_of(mesh), sizeof fetched, cudaMemcpyDeviceToHost));
    return fetched;
}

uint64_t warp_add_winding(uint64_t mesh) {
    wp::Mesh extended = fetch(mesh), *handle;
    if (cudaMalloc(&extended.solid_angle_props,
                   2 * sizeof(wp::SolidAngleProps) * extended.num_tris) != cudaSuccess) {
        cudaGetLastError();
        return 0;
    }
    wp::bvh_refit_with_solid_angle_device(extended.bvh, extended);
    gpu_require(cudaMalloc(&handle, sizeof extended));
    gpu_finish(cudaMemcpy(handle, &extended, sizeof extended, cudaMemcpyHostToDevice));
    return (uint64_t)handle;
}

void warp_drop_winding(uint64_t mesh) {
    gpu_require(cudaFree(fetch(mesh).solid_angle_props));
    gpu_require(cudaFree(address_of(mesh)));
}

static __device__ float distance_to(uint64_t mesh, wp::vec3 point, wp::mesh_query_point_t found) {
    return found.result ? length(point - wp::mesh_eval_position(mesh, found.face, found.u, found.v))
                        : INFINITY;
}

static __device__ float later_neighbours(uint64_t mesh, int face) {
    const wp::Mesh whole = wp::mesh_get(mesh);
    wp::mesh_query_aabb_t walk = wp::mesh_query_aabb(mesh, whole.lowers[face], whole.uppers[face]);
    int count = 0;
    for (int other; wp::mesh_query_aabb_next(walk, other);) {
        count += other > face;
    }
    return (float)count;
}

template <warp_query QUERY>
static __global__ void ask(uint64_t mesh, const wp::vec3 *rows, int count, void *answers) {
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i >= count) {
        return;
    }
    const size_t ray = 2 * (size_t)i;
    float *reals = (float *)answers;
    uint8_t *flags = (uint8_t *)answers;
    if constexpr (QUERY == WARP_FIRST_HIT) {
        const auto hit = wp::mesh_query_ray(mesh, rows[ray], rows[ray + 1], FLT_MAX, -1);
        reals[i] = hit.result ? hit.t : INFINITY;
    } else if constexpr (QUERY == WARP_OCCLUDED) {
        flags[i] = wp::mesh_query_ray_anyhit(mesh, rows[ray], rows[ray + 1], FLT_MAX);
    } else if constexpr (QUERY == WARP_CLOSEST) {
        reals[i] = distance_to(mesh, rows[i], wp::mesh_query_point_no_sign(mesh, rows[i], FLT_MAX));
    } else if constexpr (QUERY == WARP_SIDE) {
        const auto found = wp::mesh_query_point_sign_normal(mesh, rows[i], FLT_MAX);
        reals[i] = found.sign * distance_to(mesh, rows[i], found);
    } else if constexpr (QUERY == WARP_PAIRS) {
        reals[i] = later_neighbours(mesh, i);
    } else if constexpr (QUERY == WARP_SIGNED) {
        const auto found =
            wp::mesh_query_point_sign_winding_number(mesh, rows[i], FLT_MAX, ACCURACY, THRESHOLD);
        reals[i] = found.sign * distance_to(mesh, rows[i], found);
    } else if constexpr (QUERY == WARP_CONTAINS) {
        flags[i] = fabsf(wp::mesh_query_winding_number(mesh, rows[i], ACCURACY)) > THRESHOLD;
    } else {
        reals[i] = wp::mesh_query_winding_number(mesh, rows[i], ACCURACY);
    }
}

void warp_ask(warp_query query, uint64_t mesh, const void *queries, int count, void *answers) {
    static constexpr decltype(&ask<WARP_FIRST_HIT>) kernels[] = {
        ask<WARP_FIRST_HIT>, ask<WARP_OCCLUDED>, ask<WARP_CLOSEST>,  ask<WARP_SIDE>,
        ask<WARP_PAIRS>,     ask<WARP_SIGNED>,   ask<WARP_CONTAINS>, ask<WARP_WINDING>};
    const int block_count = (count + WP_TILE_BLOCK_DIM - 1) / WP_TILE_BLOCK_DIM;
    kernels[query]<<<block_count, WP_TILE_BLOCK_DIM>>>(mesh, (const wp::vec3 *)queries, count,
                                                       answers);
    gpu_require(cudaGetLastError());
}
