// Sends each group of rays to a packet if they run close together, and else to the stream.
#include "cpu/lanes/ray_packet.h"
#include "cpu/lanes/ray_stream.h"
#include "cpu/lanes/tasks.h"

enum { LEAST_MEMBERS = 4, LONGEST_PAUSE = 64 };

typedef struct tracer {
    ray_stream stream;
    float size; // of the mesh
    // After a packet that was given up, this many groups try none. It doubles each time.
    uint32_t pause, next_pause;
} tracer;

// Makes a packet of the rays in `left` that are like the first of them, and returns those.
BXW_SHARED uint32_t gather_packet(packet *own, uint32_t left) {
    const uint32_t first = bxw_lowest_bit(left);
    const ray_lanes *leader = &own->rays[first / LANES];
    own->axis = (uint32_t)leader->line.axis[first % LANES];
    own->octant = (uint32_t)leader->octant[first % LANES];
    uint32_t members = 0;
    EACH_VECTOR(k) {
        const ray_lanes *rays = &own->rays[k];
        own->members[k] = rays->valid & (rays->line.axis == (int32_t)own->axis) &
                          (rays->octant == (int32_t)own->octant);
        members |= lanes_bits(own->members[k]) << (k * LANES);
    }
    return members;
}

BXW_SHARED bool is_narrow(const packet *own, float size) {
    bool narrow = true;
    for (int axis = 0; axis < 3; axis++) {
        narrow &= fabsf(own->near.origin[axis] - own->far.origin[axis]) <= size / 4 &&
                  fabsf((BXW_DEPTH_UNIT / own->near.inverse[axis]) -
                        (BXW_DEPTH_UNIT / own->far.inverse[axis])) <= 0.5F;
    }
    return narrow;
}

// Returns those of the valid rays that are still to be traced.
BXW_SHARED uint32_t trace_packets(tracer *work, ray_lanes *rays, uint32_t valid) {
    uint32_t unfinished = valid;
    if (work->pause) {
        work->pause--;
        return unfinished;
    }
    for (uint32_t left = valid, round = 0; left && round < 3; round++) {
        packet own = {.rays = rays};
        const uint32_t members = gather_packet(&own, left);
        left ^= members;
        if (bxw_count_bits(members) < LEAST_MEMBERS) {
            continue;
        }
        packet_bound(&own);
        if (is_narrow(&own, work->size) &&
            packet_trace(&own, work->stream.tree, bxw_count_bits(members),
                         work->stream.job->occluded.data != NULL)) {
            unfinished ^= members;
        }
    }
    const bool failed = unfinished == valid;
    EACH_VECTOR(k) {
        unfinished &= ~(lanes_bits(rays[k].best == -INFINITY) << (k * LANES)); // found occluded
    }
    work->pause = failed ? work->next_pause : 0;
    work->next_pause = failed ? bxw_umin((2 * work->next_pause) + 1, LONGEST_PAUSE) : 0;
    return unfinished;
}

static void trace_tiles(const void *argument, uint32_t first, uint32_t end) {
    const tiling *plan = argument;
    tracer work;
    stream_open(&work.stream, plan->job);
    work.size = image_mesh_size(work.stream.tree);
    work.pause = work.next_pause = 0;
    for (; first < end; first++) {
        const tile own = tiling_at(plan, first);
        ray_lanes rays[PACKET_VECTORS];
        uint32_t valid = 0;
        for (uint32_t k = 0; k < PACKET_VECTORS; k++) {
            rays_load(&rays[k], plan->job, own, k * LANES);
            valid |= lanes_bits(rays[k].valid) << (k * LANES);
        }
        const uint32_t unfinished = trace_packets(&work, rays, valid);
        rays_put_some(plan->job, rays, own, own.present & ~unfinished);
        EACH_BIT(index, unfinished) {
            stream_add(&work.stream, &rays[index / LANES], index % LANES, tile_row(own, index));
        }
    }
    stream_finish(&work.stream);
}

void CPU_NAME(trace_in_lanes)(bxw_pool *pool, const bxw_ray_job *job) {
    const tiling plan = tiling_of(job);
    const uint32_t count = tiling_count(&plan);
    // The last rays of a task have few others to hide their waits behind, so tasks are long.
    const uint32_t share = count / (4 * (uint32_t)pool->thread_count);
    bxw_pool_run(pool, trace_tiles, &plan, count, bxw_umin(bxw_umax(share, 8), 256));
}

void CPU_NAME(list_hits_in_lanes)(const void *argument, uint32_t first, uint32_t end) {
    const bxw_ray_job *job = argument;
    list_sink sinks[FLIGHTS];
    ray_stream stream;
    stream_open(&stream, job);
    stream.sinks = sinks;
    for (; first < end; first += TILE_RAYS) {
        const tile own = tile_of_run(first, end);
        ray_lanes rays;
        EACH_BIT(index, own.present) {
            if (index % LANES == 0) {
                rays_load(&rays, job, own, index);
            }
            const list_sink sink = list_open(&job->list, first + index, hits_words(false, 0));
            if (rays.valid[index % LANES] && list_is_wanted(&sink)) {
                sinks[stream_add(&stream, &rays, index % LANES, first + index)] = sink;
            } else {
                list_close(&job->list, first + index, &sink);
            }
        }
    }
    stream_finish(&stream);
}
