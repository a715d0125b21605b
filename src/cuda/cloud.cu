// The points near a point on the GPU. A wide8 cloud is searched in packets, or for many neighbours
// a query a warp, and any other a query a thread.
#include "cuda/lone_search.cuh"

namespace {

using packet_job = shared_job<bxw_search_job>;

template <bool precise> struct packet_lane {
    bool asked;
    cloud_query query;

    __device__ __forceinline__ explicit packet_lane(const packet_job &packets) {
        const uint32_t turn = packets.shares.turn();
        asked = turn != BXW_NONE;
        query = cloud_read(precise, &packets.job, asked ? turn : 0);
    }

    template <typename Keeper>
    __device__ __forceinline__ void search(const packet_job &packets, Keeper &keeper,
                                           bool wanted) const {
        __shared__ packet_room room;
        const bxw_search_job *job = &packets.job;
        packet_search<precise, Keeper> search = {
            {room, &job->batch.tree}, keeper, query, asked && wanted && query.near.limit >= 0};
        search.run(job->list.length, job->point_count, packets.shares.seed());
        if (packets.shares.is_scout() && search.nearest != BXW_NONE) {
            packets.shares.leave(
                {cloud_point(BXW_LAYOUT_WIDE8, &job->batch.tree, search.nearest).position,
                 search.nearest});
        }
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
__global__ void __launch_bounds__(WARP, WARP_BLOCKS)
    list_kernel(const __grid_constant__ packet_job packets) {
    const bxw_search_job *job = &packets.job;
    const packet_lane<precise> lane(packets);
    const near_query near = lane.query.near;
    sink_keeper<precise> keeper = {job, near_open(precise, job, &near)};
    lane.search(packets, keeper, list_is_wanted(&keeper.sink));
    if (lane.asked) {
        list_close(&job->list, near.row, &keeper.sink);
    }
}

// ---- The few nearest

// A keeper leaves its k keys in order, in its lane's column of a table, from the row that `end`
// returns.
template <bool precise> using few_row = few_key<precise>[WARP];

// The items lie in the table in no order, with one place to spare. Registers keep the order, as
// tags: an item's first word, with its place in the lowest bits. Only tags that tie need the items.
template <bool precise, uint32_t MOST> struct tag_keeper {
    using key = few_key<precise>;
    static constexpr uint32_t PLACES = (2 * MOST) - 1; // a mask
    few_row<precise> *table;
    uint32_t k;
    uint32_t tags[MOST + 1];

    __device__ __forceinline__ key &at(uint32_t tag) const {
        return table[tag & PLACES][warp_lane()];
    }

    static __device__ __forceinline__ bool ties(uint32_t a, uint32_t b) {
        return (a ^ b) <= PLACES;
    }

    // The places before the last k hold items that nothing precedes.
    __device__ __forceinline__ void begin() {
        BXW_UNROLL
        for (uint32_t place = 0; place <= MOST; place++) {
            const bool pads = place + k < MOST;
            tags[place] = place + (pads ? 0 : (place - MOST - 1) * (PLACES + 1));
            at(place) = key::of(pads ? list_item{} : list_no_item());
        }
    }

    __device__ __forceinline__ void put_in_order(uint32_t first, uint32_t second) const {
        const key greater = at(first);
        if (at(second) < greater) {
            at(first) = at(second);
            at(second) = greater;
        }
    }

    __device__ __forceinline__ void put(cloud_query *query, const list_item &item) {
        at(tags[MOST]) = key::of(item);
        const uint32_t fresh = (item.words[0] & ~PLACES) | (tags[MOST] & PLACES);
        tags[MOST] = bxw_umax(tags[MOST - 1], fresh);
        BXW_UNROLL
        for (uint32_t rank = MOST - 1; rank; rank--) {
            tags[rank] = bxw_umin(tags[rank], bxw_umax(tags[rank - 1], fresh));
        }
        tags[0] = bxw_umin(tags[0], fresh);
        if (ties(tags[MOST - 1], tags[MOST])) {
            for (uint32_t place = 0; place <= MOST; place++) {
                put_in_order(place, tags[MOST]);
            }
        }
        list_item greatest = list_no_item();
        greatest.words[0] = tags[MOST - 1] | PLACES;
        cloud_shrink(precise, query, &greatest);
    }

    __device__ __forceinline__ const few_row<precise> *end() {
        key keys[MOST];
        bool tied = false;
        BXW_UNROLL
        for (uint32_t rank = 0; rank < MOST; rank++) {
            keys[rank] = at(tags[rank]);
            tied |= rank + k > MOST - 1 && rank && ties(tags[rank - 1], tags[rank]);
        }
        BXW_UNROLL
        for (uint32_t rank = 0; rank < MOST; rank++) {
            at(rank) = keys[rank];
        }
        for (uint32_t rank = 1; tied && rank < MOST; rank++) {
            for (uint32_t place = rank; place && at(place) < at(place - 1); place--) {
                put_in_order(place - 1, place);
            }
        }
        return table + (MOST - k);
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

    __device__ __forceinline__ const few_row<precise> *end() {
        for (uint32_t size = k - 1; size; size--) {
            const key last = at(size);
            at(size) = at(0);
            replace_greatest(size, last);
        }
        return table;
    }
};

template <bool precise, uint32_t MOST, template <bool, uint32_t> typename Keeper>
__global__ void __launch_bounds__(WARP, MOST <= 8 ? WARP_BLOCKS : 16)
    few_kernel(const __grid_constant__ packet_job packets) {
    __shared__ few_row<precise> table[MOST + 1];
    const bxw_search_job *job = &packets.job;
    const uint32_t k = job->list.length;
    const packet_lane<precise> lane(packets);
    Keeper<precise, MOST> keeper;
    keeper.table = table;
    keeper.k = k;
    keeper.begin();
    lane.search(packets, keeper, true);
    const few_row<precise> *kept = keeper.end();
    __syncwarp();

    // The rows of one query lie together, so lanes in a row write them.
    constexpr uint32_t GROUP = MOST < 8 ? MOST : 8;
    const uint32_t count = warp_count(lane.asked);
    for (uint32_t first = 0; first < count; first += WARP / GROUP) {
        const uint32_t column = first + (warp_lane() / GROUP);
        const uint32_t row = warp_get(lane.query.near.row, column);
        for (uint32_t place = warp_lane() % GROUP; column < count && place < k; place += GROUP) {
            const list_item item = kept[place][column].item();
            found_point(job, (row * k) + place, item.words, item_measure_words(precise));
        }
    }
}

// ---- The many nearest

// The warp takes its queries one after the other.
template <bool precise, uint32_t MOST>
__global__ void __launch_bounds__(WARP, 16)
    many_kernel(const __grid_constant__ packet_job packets) {
    __shared__ packet_room room;
    __shared__ bucket_room<precise, 2 * MOST> found;
    const bxw_search_job *job = &packets.job;
    const uint32_t k = job->list.length;
    const packet_lane<precise> lane(packets);
    const uint32_t count = warp_count(lane.asked);
    cloud_ball last = {{0, 0, 0}, INFINITY};
    for (uint32_t turn = 0; turn < count; turn++) {
        lone_search<precise, 2 * MOST> search = {
            {room, &job->batch.tree}, found, warp_get(lane.query, turn), k};
        const float given = search.query.near.bound;
        cloud_borrow(&search.query, cloud_reach_over(&search.query, last));
        search.run();
        last = cloud_ball_of(&search.query, given);
        for (uint32_t place = warp_lane(); place < k; place += WARP) {
            const list_item item =
                place < search.kept.size ? found.keys[place].item() : list_no_item();
            found_point(job, (search.query.near.row * k) + place, item.words,
                        item_measure_words(precise));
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
        return k == 1 ? few_kernel<false, 1, tag_keeper> : few_kernel<false, 8, tag_keeper>;
    }
    if (k <= 32) {
        return k <= 16 ? few_kernel<false, 16, tag_keeper> : few_kernel<false, 32, heap_keeper>;
    }
    return few_kernel<false, SEARCH_FEW, heap_keeper>;
}

packet_kernel many_kernel_for(bool precise, uint32_t k) {
    if (k <= 128) {
        return precise ? many_kernel<true, 128> : many_kernel<false, 128>;
    }
    if (precise) {
        return many_kernel<true, SEARCH_MANY>;
    }
    return k <= 256 ? many_kernel<false, 256> : many_kernel<false, SEARCH_MANY>;
}

} // namespace

CUDA_KERNEL(cloud_list) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    return job->batch.tree.layout == BXW_LAYOUT_WIDE8
               ? launch_warps(call, near_is_in_double(job) ? list_kernel<true> : list_kernel<false>,
                              job, count, false)
               : launch_each<bxw_search_job, cloud_list_step>(call, job, count);
}

CUDA_KERNEL(cloud_few) {
    const bxw_search_job *job = static_cast<const bxw_search_job *>(argument);
    const bool precise = near_is_in_double(job);
    const uint32_t k = job->list.length;
    return k <= SEARCH_FEW ? launch_warps(call, few_kernel_for(precise, k), job, count, job->order)
                           : launch_warps(call, many_kernel_for(precise, k), job, count, false);
}
