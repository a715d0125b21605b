// The many nearest points of one query, in a wide8 cloud, with a child or a point in each lane.
//
// All points within the bound are gathered, and sorted when there is no room for more. The last
// query's ball mostly gives a bound so tight that one sort at the end is enough.
#ifndef BOXWOOD_CUDA_LONE_SEARCH_CUH
#define BOXWOOD_CUDA_LONE_SEARCH_CUH

#include "cuda/bucket_sort.cuh"
#include "cuda/heap.cuh"

template <bool precise, uint32_t CAPACITY> struct lone_search : packet_piles {
    using key = few_key<precise>;
    bucket_room<precise, CAPACITY> &found;
    cloud_query query;
    uint32_t k;
    heap kept = {};
    key greatest = key::of(list_no_item()); // that can still be kept

    // The nearest inner child goes on top.
    __device__ __forceinline__ void open_nodes() {
        bxw_binary_child child;
        const bool present = take_child(&child);
        const float squared = packet_squared_distance(bxw_binary_box(child), query.near.position);
        const bool wanted = present && squared <= cloud_limit(&query);
        put_off_records({child.link, wanted ? child.count : 0});
        const bool inner = wanted && !child.count;
        const bool nearest = warp_least(inner ? squared : INFINITY) == squared && inner;
        heap nodes = {node_count};
        const uint32_t lower = nodes.push(inner && !nearest);
        const uint32_t upper = nodes.push(nearest);
        node_count = nodes.size;
        __syncwarp();
        if (inner) {
            shared.nodes[nearest ? upper : lower] = child.link;
        }
    }

    __device__ __forceinline__ void test_points() {
        uint32_t record;
        const bool own = warp_lane() < take_records(&record);
        const bxw_corner point = cloud_point(BXW_LAYOUT_WIDE8, tree, record);
        const uint32_t face = tree->faces[record];
        list_item item = {};
        const bool wanted = own && cloud_screen(&query, point.position, cloud_limit(&query)) &&
                            cloud_measure(precise, tree, &query, point, face, &item) &&
                            key::of(item) < greatest;
        const uint32_t place = kept.push(wanted);
        if (wanted) {
            found.keys[place] = key::of(item);
        }
    }

    __device__ __forceinline__ void keep_nearest() {
        found.sort(kept.size, k);
        if (kept.size >= k) {
            kept.size = k;
            greatest = found.keys[k - 1];
            const list_item item = greatest.item();
            cloud_shrink(precise, &query, &item);
        }
    }

    // Leaves the kept points in order.
    __device__ __forceinline__ void run() {
        start(query.near.limit >= 0);
        for (bool going = true; going; __syncwarp()) {
            going = node_count || record_count;
            if (!going || kept.size > CAPACITY - WARP) {
                keep_nearest();
            } else if (wants_nodes()) {
                open_nodes();
            } else {
                test_points();
            }
        }
    }
};

#endif
