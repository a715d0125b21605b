// Lists of pairs on the GPU.
//
// Within one tree, the 32 probes of a warp are neighbours and need mostly the same nodes, so they
// walk as a packet: each lane takes one child of one node, and each face is loaded once for all.
#include "cuda/gpu.cuh"
#include "query/collide/corners.h"
#include "query/collide/touching.h"

namespace {

constexpr uint32_t PACKET_WARPS = 4;
constexpr uint32_t TOUCH_THREADS = PACKET_WARPS * WARP;
// With more nodes waiting than this, a step takes just one. The walk is then depth first, and puts
// off fewer than 8 a level.
constexpr uint32_t CROWDED_NODES = 48;
constexpr uint32_t NODE_CAPACITY = CROWDED_NODES + WARP + (7 * BXW_WIDE_MAX_DEPTH);

struct BXW_ALIGN16 named_box {
    bxw_vec lower;
    uint32_t record;
    bxw_vec upper;
    uint32_t face;
};

// A step adds at most a leaf a lane, and runs only while fewer than 32 records wait.
template <uint32_t LEAF_SIZE, uint32_t POOL_SIZE> struct packet {
    named_box boxes[WARP];
    uint32_t nodes[NODE_CAPACITY];
    uint32_t records[WARP * (1 + LEAF_SIZE)];
    uint16_t pool[POOL_SIZE]; // a probe's lane and a place in `boxes`; then whether they meet
};

// Without short cuts, which would be branches. An empty box touches no finite one.
__device__ __forceinline__ bool touches(bxw_box box, bxw_vec lower, bxw_vec upper) {
    return (box.lower.x <= upper.x) & (box.lower.y <= upper.y) & (box.lower.z <= upper.z) &
           (lower.x <= box.upper.x) & (lower.y <= box.upper.y) & (lower.z <= box.upper.z);
}

// A `layout` of BXW_LAYOUT_AUTO is the tree's, at run time.
template <touch_kind kind, bool halves, bxw_layout fixed_layout> struct packet_walk {
    using room =
        packet<fixed_layout == BXW_LAYOUT_WIDE8 ? +BXW_WIDE_LEAF_SIZE : +BXW_BINARY_LEAF_SIZE,
               kind == TOUCH_TRIANGLES ? WARP * WARP : 1>;
    const bxw_touch_job &job;
    room &shared;
    touch_probe own = {};
    bxw_box bounds = {};  // of all the probes
    uint32_t ceiling = 0; // the highest of theirs
    uint32_t node_count = 1, record_count = 0;

    __device__ __forceinline__ bxw_layout layout() const {
        return fixed_layout == BXW_LAYOUT_AUTO ? job.searched.layout : fixed_layout;
    }

    __device__ __forceinline__ void start() {
        probe_start(kind, halves, &job, grid_thread(), &own);
        bounds = own.box;
        BXW_UNROLL
        for (uint32_t flip = 1; flip < WARP; flip *= 2) {
            bounds = bxw_box_union(bounds, warp_get(bounds, warp_lane() ^ flip));
        }
        ceiling = halves ? job.first.first_record + (grid_thread() | (WARP - 1)) : BXW_NONE;
        shared.nodes[0] = 0;
        node_count = !bxw_box_is_empty(bounds);
    }

    // Of the lanes that offer a box, those whose box some probe touches. The packet's bounds alone
    // would admit all that lies between probes that are far apart.
    __device__ __forceinline__ uint32_t confirm(bool offers, bxw_box box) {
        const uint32_t offered = __ballot_sync(ALL_LANES, offers);
        shared.boxes[warp_lane()] = {box.lower, 0, box.upper, 0};
        __syncwarp();
        uint32_t confirmed = 0;
        for (uint32_t left = offered; left;) {
            const uint32_t lane = bxw_highest_bit(left);
            const named_box theirs = shared.boxes[lane];
            left ^= 1U << lane;
            confirmed |= __any_sync(ALL_LANES, touches(own.box, theirs.lower, theirs.upper))
                             ? 1U << lane
                             : 0;
        }
        return confirmed;
    }

    __device__ __forceinline__ void visit_nodes() {
        const uint32_t width = bxw_layout_width(layout());
        const uint32_t taken = node_count > CROWDED_NODES ? 1 : bxw_umin(node_count, WARP / width);
        node_count -= taken;
        child_box found = {bxw_box_empty(), {0, 0}, 0};
        if (warp_lane() / width < taken) {
            const uint32_t node = shared.nodes[node_count + (warp_lane() / width)];
#define PACKET_CHILD(layout) child_load(layout, &job.searched, node, warp_lane() % width)
            found = BXW_FOR_LAYOUT(layout(), PACKET_CHILD);
        }
        const bool near =
            touches(bounds, found.box.lower, found.box.upper) && found.first_record < ceiling;
        const uint32_t inner = confirm(near && !found.link.count, found.box);
        if (inner >> warp_lane() & 1U) {
            shared.nodes[node_count + bxw_count_bits(inner & bxw_bits_below(warp_lane()))] =
                found.link.first;
        }
        node_count += bxw_count_bits(inner);
        const uint32_t count = near && found.link.first < ceiling ? found.link.count : 0;
        if (__any_sync(ALL_LANES, count)) {
            const uint32_t end = record_count + warp_running_sum(count);
            KEEP_ROLLED
            for (uint32_t k = 0; k < count; k++) {
                shared.records[end - count + k] = found.link.first + k;
            }
            record_count = warp_get(end, WARP - 1);
        }
    }

    // Those of a probe's hits whose triangles meet its own. The tests are long, and one large probe
    // may have all the hits, so the lanes share them out.
    __device__ __forceinline__ uint32_t meeting(uint32_t hits) {
        const uint32_t end = warp_running_sum(bxw_count_bits(hits));
        const uint32_t total = warp_get(end, WARP - 1);
        for (uint32_t left = hits, at = end; left; left &= left - 1) {
            shared.pool[--at] = (warp_lane() * WARP) + bxw_lowest_bit(left);
        }
        __syncwarp();
        const uint32_t first = job.first.first_record + grid_thread() - warp_lane();
        for (uint32_t at = warp_lane(); at < total; at += WARP) {
            const uint32_t other = shared.boxes[shared.pool[at] % WARP].record;
            shared.pool[at] = neighbours_meet(
                operand_primitive(&job.first, first + (shared.pool[at] / WARP)).corners,
                operand_primitive(&job.first, other).corners);
        }
        __syncwarp();
        for (uint32_t left = hits, at = end; left; left &= left - 1) {
            hits ^= shared.pool[--at] ? 0 : 1U << bxw_lowest_bit(left);
        }
        return hits;
    }

    __device__ __forceinline__ void test_faces() {
        constexpr bool pools = kind == TOUCH_TRIANGLES;
        constexpr uint32_t GROUP = 8;
        const uint32_t taken = bxw_umin(record_count, WARP);
        record_count -= taken;
        named_box loaded = {{}, BXW_NONE, {}, 0}; // that no probe wants
        if (warp_lane() < taken) {
            const uint32_t index = shared.records[record_count + warp_lane()];
            const bxw_record record = bxw_tree_record(layout(), &job.searched, index);
            const bxw_box box = bxw_record_box(&record);
            loaded = {box.lower, index, box.upper, bxw_tree_face(layout(), &job.searched, index)};
        }
        shared.boxes[warp_lane()] = loaded;
        __syncwarp();
        uint32_t hits = 0;
        BXW_UNROLL
        for (uint32_t first = 0; first < WARP; first += GROUP) {
            if (first < taken) {
                BXW_UNROLL
                for (uint32_t k = first; k < first + GROUP; k++) {
                    const named_box theirs = shared.boxes[k];
                    if (touches(own.box, theirs.lower, theirs.upper) &
                        (pools && !halves ? theirs.face > own.face : theirs.record < own.ceiling)) {
                        hits |= 1U << k;
                    }
                }
            }
        }
        if constexpr (pools) {
            hits = meeting(hits);
        }
        while (hits) {
            const uint32_t k = bxw_highest_bit(hits);
            hits ^= 1U << k;
            probe_take(pools ? TOUCH_RECORDS : kind, halves, &job, &own, shared.boxes[k].record,
                       shared.boxes[k].face);
        }
    }

    __device__ __forceinline__ void run() {
        start();
        while (node_count || record_count) {
            __syncwarp();
            if (record_count >= WARP || !node_count) {
                test_faces();
            } else {
                visit_nodes();
            }
        }
        probe_end(halves, &job, &own);
    }
};

template <touch_kind kind, bool halves, bxw_layout layout>
__global__ void __launch_bounds__(TOUCH_THREADS, kind == TOUCH_RECORDS ? 8 : 4)
    packet_kernel(const __grid_constant__ bxw_touch_job job) {
    using walk = packet_walk<kind, halves, layout>;
    __shared__ typename walk::room rooms[PACKET_WARPS];
    walk{job, rooms[threadIdx.x / WARP]}.run();
}

template <touch_kind kind>
__global__ void __launch_bounds__(TOUCH_THREADS, 4)
    probe_kernel(const __grid_constant__ bxw_touch_job job) {
    touching_search(kind, &job, grid_thread());
}

using touch_kernel = void (*)(bxw_touch_job);

template <touch_kind kind, bxw_layout layout> touch_kernel packet_for(const bxw_touch_job *job) {
    if constexpr (kind < TOUCH_VERTICES) {
        if (touching_halves(job)) {
            return packet_kernel<kind, true, layout>;
        }
    }
    return packet_kernel<kind, false, layout>;
}

touch_kernel kernel_for(const bxw_touch_job *job) {
#define PROBE_KERNEL(kind) probe_kernel<kind>
#define PACKET_KERNEL(kind) packet_for<kind, BXW_LAYOUT_AUTO>(job)
    if (!job->self) {
        return FOR_TOUCH_KIND(job->kind, PROBE_KERNEL);
    }
    return job->kind == TOUCH_RECORDS && job->searched.layout == BXW_LAYOUT_WIDE8
               ? packet_for<TOUCH_RECORDS, BXW_LAYOUT_WIDE8>(job)
               : FOR_TOUCH_KIND(job->kind, PACKET_KERNEL);
}

} // namespace

CUDA_KERNEL(touching) {
    (void)count;
    const bxw_touch_job *job = static_cast<const bxw_touch_job *>(argument);
    return launch(call, kernel_for(job), *job, blocks_for(job->turn_count, TOUCH_THREADS),
                  TOUCH_THREADS);
}

CUDA_EACH(touching_clear, bxw_touch_job)
CUDA_EACH(touching_finish, bxw_touch_job)
CUDA_EACH(swept_box, bxw_touch_job)
CUDA_EACH(corners_enter, bxw_corner_job)
CUDA_EACH(corners_own, bxw_corner_job)
CUDA_EACH(corners_join, bxw_corner_job)
CUDA_EACH(corners_list, bxw_corner_job)
