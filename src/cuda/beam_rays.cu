// Rays that run together, a tile a warp: through one wide8 mesh of triangles, or one level of
// instances of such meshes. The rays of a tile that would take too long are listed, for the kernels
// that give a ray to each lane.
#include "cuda/beam_walk.cuh"
#include "cuda/heap.cuh"

namespace {

enum : uint32_t { BEAM_WARPS = 4 };

struct tile {
    const ray_launch &launch;
    tiling plan;
    tiling::pixel corner;

    __device__ __forceinline__ uint32_t row(uint32_t part) const {
        return plan.ray_at(corner, part);
    }

    __device__ __forceinline__ uint32_t row_or_any(uint32_t part) const {
        return bxw_umin(row(part), plan.ray_count - 1);
    }

    // Calls store(part, row) for this lane's rays that have no field in `left`, and lists the
    // others.
    template <typename Store>
    __device__ __forceinline__ void hand_in(uint32_t left, const Store &store) const {
        const bool lists = __any_sync(ALL_LANES, left != 0);
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            if (row(part) != BXW_NONE && !field(left, part)) {
                store(part, row(part));
            }
            if (lists) {
                list(row(part), field(left, part));
            }
        }
    }

    __device__ __forceinline__ void list(uint32_t own, bool wanted) const {
        heap listed;
        const uint32_t place = listed.push(wanted);
        uint32_t first = 0;
        if (warp_lane() == 0) {
            first = atomicAdd(&launch.progress->left_count, listed.size);
        }
        first = warp_get(first, 0);
        if (wanted) {
            launch.left[first + place] = own;
        }
    }

    // read(row) gives a mesh_ray.
    template <typename Read>
    __device__ __forceinline__ bxw_ray_walk start(uint32_t part, const Read &read) const {
        mesh_ray ray = read(row_or_any(part));
        ray.valid &= row(part) != BXW_NONE;
        bxw_ray_walk walk;
        rays_start(&ray, &walk);
        return walk;
    }
};

template <bool bare> struct mesh_tracer {
    static constexpr uint32_t BLOCKS = 6; // on each multiprocessor
    beam_store store;

    __device__ __forceinline__ void trace(const tile &own, beam_walk &walk) {
        const bxw_ray_job *job = walk.job;
        const auto rays = [&](uint32_t part) {
            return own.start(part, [&](uint32_t row) { return rays_in_mesh(bare, job, row); });
        };
        own.hand_in(walk.trace(rays, rays_mesh(bare, job), bxw_root_start()),
                    [&](uint32_t part, uint32_t row) {
                        rays_store_in_mesh(bare, BXW_LAYOUT_WIDE8, job, row, walk.winner(part), 0,
                                           job->occluded.data);
                    });
    }
};

// A beam first finds the entries that it meets. Its rays then enter those, nearest first, and make
// a new beam in each.
struct scene_tracer {
    static constexpr uint32_t BLOCKS = 5;
    beam_store store;
    flat_best bests[PARTS][WARP];
    uint32_t entries[WARP];
    int32_t keys[WARP];

    __device__ __forceinline__ flat_best &best(uint32_t part) {
        return bests[part][warp_lane()];
    }

    // Adds a world's entries to the `count` so far. Returns more than WARP if it gives up.
    __device__ __forceinline__ uint32_t collect(beam_walk &walk, const bxw_world *world,
                                                uint32_t count) {
        const uint32_t *own = walk.job->batch.tree.entries + world->first;
        if (world->count == 1 && count < WARP && warp_lane() == 0) {
            entries[count] = *own;
            keys[count] = key_of(0, count);
        }
        heap found = {count + (world->count == 1)};
        for (walk.begin({world->count > 1 ? 0 : BXW_NONE, {}}); walk.node_count; __syncwarp()) {
            if (found.size > WARP || walk.is_spent()) {
                return WARP + 1;
            }
            const met_child child = walk.visit(world->nodes, BXW_SCENE_SLACK + BEAM_SLACK);
            const uint32_t place = found.push(child.leaf.count != 0);
            if (child.leaf.count && place < WARP) {
                entries[place] = own[world->faces[child.leaf.first]];
                keys[place] = key_of(child.depth, place);
            }
        }
        return found.size;
    }

    // The t up to which this lane's ray in a part can still win. Negative if it cannot.
    __device__ __forceinline__ float limit(const bxw_ray_job *job, uint32_t members,
                                           uint32_t part) {
        const bool done =
            !field(members, part) || (job->occluded.data && best(part).record != BXW_NONE);
        return done ? -1 : best(part).measure;
    }

    // Returns false if it gives up.
    __device__ __forceinline__ bool enter(const tile &own, beam_walk &walk, uint32_t members,
                                          uint32_t entry) {
        const bxw_ray_job *job = walk.job;
        const bxw_instance *instances = job->batch.tree.instances;
        const bxw_instance *instance = &instances[bxw_entry_instance(entry)];
        const bxw_tree_data *mesh = instance->gate.tree;
        const auto rays = [&](uint32_t part) {
            return own.start(part, [&](uint32_t row) {
                mesh_ray ray = rays_in_instance(job, rays_read(job, row), instance, mesh);
                ray.t_max = limit(job, members, part);
                ray.valid &= ray.t_max >= 0;
                return ray;
            });
        };
        const uint32_t left =
            walk.trace(rays, mesh, bxw_entry_start(BXW_LAYOUT_WIDE8, mesh, entry));
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            flat_best_offer(&best(part), instances, bxw_entry_instance(entry), walk.winner(part));
        }
        return !__any_sync(ALL_LANES, left != 0);
    }

    // Takes the beam that the walk is aimed with through two worlds. Returns false if it gives up.
    __device__ __forceinline__ bool pass(const tile &own, beam_walk &walk, uint32_t world) {
        const bxw_tree_data *scene = &walk.job->batch.tree;
        const uint32_t members = walk.members;
        // No ray is at a depth before (depth - lead) * pace.
        const float lead = fmaf(walk.spread, 2, walk.frame.pad);
        float pace = INFINITY;
        BXW_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            const float t_per_depth = fabsf(walk.line_at(part, warp_lane()).t_per_depth);
            pace = field(members, part) ? bxw_min(pace, t_per_depth) : pace;
        }
        pace = warp_least(pace);

        uint32_t count = 0;
#pragma unroll 1
        for (uint32_t turn = 0; turn < (world < scene->world_count ? 2 : 1); turn++) {
            count = collect(walk, &scene->worlds[turn ? world + 1 : 0], count);
        }
        int32_t key = warp_lane() < count ? keys[warp_lane()] : NO_KEY;
        for (; count && count <= WARP; count--) {
            const int32_t next = take_least_key(&key);
            const float first_t = (bxw_rank_float(next & ~LANE_BITS) - lead) * pace;
            bool wanted = false;
            BXW_UNROLL
            for (uint32_t part = 0; part < PARTS; part++) {
                wanted |= limit(walk.job, members, part) >= bxw_max(first_t, 0);
            }
            if (!__any_sync(ALL_LANES, wanted)) {
                return true;
            }
            if (!enter(own, walk, members, entries[next & LANE_BITS])) {
                return false;
            }
        }
        return !count;
    }

    __device__ __forceinline__ void trace(const tile &own, beam_walk &walk) {
        const bxw_ray_job *job = walk.job;
        const int32_t world = rays_read(job, warp_get(own.row_or_any(0), 0)).selection.world;
        uint32_t strangers = 0; // rays of other worlds
        const auto rays = [&](uint32_t part) {
            return own.start(part, [&](uint32_t row) {
                const bxw_ray ray = rays_read(job, row);
                strangers |= ray.selection.world != world ? 15U << (4 * part) : 0;
                return rays_outside(ray, BXW_NONE);
            });
        };
        uint32_t left = ~0U;
        for (uint32_t beam = 0;
             beam < BEAMS_A_TILE && __any_sync(ALL_LANES, (left & ~strangers) != 0); beam++) {
            left &= walk.load(rays);
            for (uint32_t part = 0; part < PARTS && !beam; part++) {
                best(part) = {walk.winner(part).measure, BXW_NONE, 0};
            }
            if (!__any_sync(ALL_LANES, (left & ~strangers) != 0)) {
                break;
            }
            walk.aim(left & ~strangers, image_size(&job->batch), BXW_SCENE_SLACK + BEAM_SLACK);
            const uint32_t members = walk.members;
            if (!pass(own, walk, static_cast<uint32_t>(world))) {
                break;
            }
            left &= ~members;
        }
        own.hand_in(left,
                    [&](uint32_t part, uint32_t row) { rays_store_best(job, row, best(part), 0); });
    }
};

template <typename Tracer>
__global__ void __launch_bounds__(BEAM_WARPS *WARP, Tracer::BLOCKS)
    beam_kernel(const __grid_constant__ ray_launch launch) {
    __shared__ Tracer tracers[BEAM_WARPS];
    if (!launch.progress->tiled) {
        return;
    }
    Tracer &tracer = tracers[threadIdx.x / WARP];
    const tiling plan(launch);
    const uint32_t count = plan.tile_count();
    for (uint32_t index = grid_thread() / WARP; index < count;) {
        beam_walk walk = {{&launch.job, tracer.store}};
        tracer.trace({launch, plan, plan.corner_of(index)}, walk);
        if (warp_lane() == 0) {
            index = (gridDim.x * BEAM_WARPS) + atomicAdd(&launch.progress->claimed_tiles, 1U);
        }
        index = warp_get(index, 0);
    }
}

template <typename Tracer> bool launch_beams(bxw_call *call, const ray_launch &rays) {
    return launch(call, beam_kernel<Tracer>, rays,
                  gpu_of(call->context)->multiprocessor_count * Tracer::BLOCKS, BEAM_WARPS * WARP);
}

} // namespace

bool bxw_cuda_beam_rays(bxw_call *call, const ray_launch &rays) {
    const bxw_batch *batch = &rays.job.batch;
    const auto in_mesh =
        batch->bare ? launch_beams<mesh_tracer<true>> : launch_beams<mesh_tracer<false>>;
    return launch_survey(call, rays) &&
           (batch->bare || batch->sole.nodes ? in_mesh : launch_beams<scene_tracer>)(call, rays);
}
