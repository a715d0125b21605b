// The points near a point on the GPU. A wide8 cloud is searched in packets, and any other a query a
// thread.
#include "cuda/packet.cuh"

namespace {

// A block is one warp, so that a slow packet holds up no other.
// On each multiprocessor. Only those of sm_80, sm_90 and sm_10x hold 32 blocks.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ / 100 == 9 ||                 \
    __CUDA_ARCH__ / 100 == 10
enum : uint32_t { PACKET_BLOCKS = 32 };
#else
enum : uint32_t { PACKET_BLOCKS = 16 };
#endif

struct packet_job {
    bxw_search_job job;
    uint32_t width; // queries in a packet
};

template <bool precise> struct packet_lane {
    bool asked;
    cloud_query query;

    __device__ __forceinline__ explicit packet_lane(const packet_job &packets) {
        const uint32_t turn = (blockIdx.x * packets.width) + warp_lane();
        asked = warp_lane() < packets.width && turn < packets.job.list.row_count;
        query = cloud_read(precise, &packets.job, asked ? turn : blockIdx.x * packets.width);
    }
};

// ---- Lists of any length

template <bool precise> struct sink_keeper {
    const bxw_search_job *job;
    list_sink sink;

    __device__ __forceinline__ void put(cloud_query *query, const list_item &item) {
        near_keep(precise, job, &query->near, &sink, item);
    }
};

template <bool precise>
__global__ void __launch_bounds__(WARP, PACKET_BLOCKS)
    list_kernel(const __grid_constant__ packet_job packets) {
    __shared__ packet_room room;
    const bxw_search_job *job = &packets.job;
    const packet_lane<precise> lane(packets);
    const near_query near = lane.query.near;
    sink_keeper<precise> keeper = {job, near_open(precise, job, &near)};
    packet_search<precise, sink_keeper<precise>>{room, &job->batch.tree, keeper, lane.query,
                                                 lane.asked && list_is_wanted(&keeper.sink) &&
                                                     near.limit >= 0}
        .run(job->list.length, job->point_count);
    if (lane.asked) {
        list_close(&job->list, near.row, &keeper.sink);
    }
}

// ---- The few nearest

// An item that is fetched whole.
template <bool precise> struct __attribute__((aligned(precise ? 4 : 8))) few_key {
    static constexpr uint32_t WORDS = precise ? 3 : 2;
    uint32_t words[WORDS];

    static __device__ __forceinline__ few_key of(const list_item &item) {
        few_key key;
        BXW_UNROLL
        for (uint32_t k = 0; k < WORDS; k++) {
            key.words[k] = item.words[k];
        }
        return key;
    }

    __device__ __forceinline__ list_item item() const {
        return list_read(words, WORDS, 0);
    }

    __device__ __forceinline__ bool operator<(const few_key &other) const {
        const list_item mine = item();
        const list_item theirs = other.item();
        return list_precedes(&mine, &theirs, WORDS);
    }
};

// A keeper leaves its k keys in order, in its lane's column of a table.
template <bool precise> using few_row = few_key<precise>[WARP];

// In order, in registers. The places before the last k hold keys that nothing precedes.
template <bool precise, uint32_t MOST> struct row_keeper {
    using key = few_key<precise>;
    few_row<precise> *table;
    uint32_t k;
    key keys[MOST];

    __device__ __forceinline__ void begin() {
        BXW_UNROLL
        for (uint32_t place = 0; place < MOST; place++) {
            keys[place] = key::of(place + k < MOST ? list_item{} : list_no_item());
        }
    }

    __device__ __forceinline__ void put(cloud_query *query, const list_item &item) {
        key moving = key::of(item);
        const key fresh = moving;
        BXW_UNROLL
        for (key &kept : keys) {
            const key old = kept;
            const bool moves = fresh < old;
            kept = moves ? moving : old;
            moving = moves ? old : moving;
        }
        const list_item greatest = keys[MOST - 1].item();
        cloud_shrink(precise, query, &greatest);
    }

    __device__ __forceinline__ void end() {
        BXW_UNROLL
        for (uint32_t place = 0; place < MOST; place++) {
            if (place + k >= MOST) {
                table[place + k - MOST][warp_lane()] = keys[place];
            }
        }
    }
};

// A heap in the table, whose greatest is first. A column is in one bank, so lanes never conflict.
template <bool precise, uint32_t MOST> struct heap_keeper {
    using key = few_key<precise>;
    few_row<precise> *table;
    uint32_t k;

    __device__ __forceinline__ key &at(uint32_t place) const {
        return table[place][warp_lane()];
    }

    __device__ __forceinline__ void begin() {
        for (uint32_t place = 0; place < k; place++) {
            at(place) = key::of(list_no_item());
        }
    }

    __device__ __forceinline__ void replace_greatest(uint32_t size, key fresh) {
        uint32_t place = 0;
        for (uint32_t child = 1; child < size; child = (2 * place) + 1) {
            const key left = at(child);
            const key right = at(bxw_umin(child + 1, size - 1));
            const key greater = left < right ? right : left;
            if (!(fresh < greater)) {
                break;
            }
            at(place) = greater;
            place = child + (left < right);
        }
        at(place) = fresh;
    }

    __device__ __forceinline__ void put(cloud_query *query, const list_item &item) {
        if (key::of(item) < at(0)) {
            replace_greatest(k, key::of(item));
            const list_item greatest = at(0).item();
            cloud_shrink(precise, query, &greatest);
        }
    }

    __device__ __forceinline__ void end() {
        for (uint32_t size = k - 1; size; size--) {
            const key last = at(size);
            at(size) = at(0);
            replace_greatest(size, last);
        }
    }
};

template <bool precise, uint32_t MOST, template <bool, uint32_t> typename Keeper>
__global__ void __launch_bounds__(WARP, MOST <= 8 ? PACKET_BLOCKS : 16)
    few_kernel(const __grid_constant__ packet_job packets) {
    __shared__ packet_room room;
    __shared__ few_row<precise> table[MOST];
    const bxw_search_job *job = &packets.job;
    const uint32_t k = job->list.length;
    const packet_lane<precise> lane(packets);
    Keeper<precise, MOST> keeper;
    keeper.table = table;
    keeper.k = k;
    keeper.begin();
    packet_search<precise, Keeper<precise, MOST>>{room, &job->batch.tree, keeper, lane.query,
                                                  lane.asked && lane.query.near.limit >= 0}
        .run(k, job->point_count);
    keeper.end();
    __syncwarp();

    // The rows of one query lie together, so lanes in a row write them.
    constexpr uint32_t GROUP = MOST < 8 ? MOST : 8;
    const uint32_t count = warp_count(lane.asked);
    for (uint32_t first = 0; first < count; first += WARP / GROUP) {
        const uint32_t column = first + (warp_lane() / GROUP);
        const uint32_t row = warp_get(lane.query.near.row, column);
        for (uint32_t place = warp_lane() % GROUP; column < count && place < k; place += GROUP) {
            const list_item item = table[place][column].item();
            found_point(job, (row * k) + place, item.words, item_measure_words(precise));
        }
    }
}

using packet_kernel = void (*)(packet_job);

packet_kernel few_kernel_for(bool precise, uint32_t k) {
    if (precise) {
        return k <= 16 ? few_kernel<true, 16, heap_keeper>
                       : few_kernel<true, SEARCH_FEW, heap_keeper>;
    }
    if (k <= 8) {
        return k == 1 ? few_kernel<false, 1, row_keeper> : few_kernel<false, 8, row_keeper>;
    }
    if (k <= 32) {
        return k <= 16 ? few_kernel<false, 16, heap_keeper> : few_kernel<false, 32, heap_keeper>;
    }
    return few_kernel<false, SEARCH_FEW, heap_keeper>;
}

// A small batch gets narrow packets, which keep more of the GPU busy.
bool launch_packets(bxw_call *call, packet_kernel kernel, const bxw_search_job *job,
                    uint32_t count) {
    const uint32_t warps = gpu_of(call->context)->multiprocessor_count * PACKET_BLOCKS;
    const uint32_t width = bxw_umin(blocks_for(count, warps), WARP);
    return launch(call, kernel, packet_job{*job, width}, blocks_for(count, width), WARP);
}

} // namespace

CUDA_KERNEL(cloud_list) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    return job->batch.tree.layout == BXW_LAYOUT_WIDE8
               ? launch_packets(call,
                                near_is_in_double(job) ? list_kernel<true> : list_kernel<false>,
                                job, count)
               : launch_each<bxw_search_job, cloud_list_step>(call, job, count);
}

CUDA_KERNEL(cloud_few) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    return launch_packets(call, few_kernel_for(near_is_in_double(job), job->list.length), job,
                          count);
}
