// Closest points on the GPU. A warp takes 32 neighbouring queries and pools their work.
//
// One query may need a hundred times the steps of the next, and steps are of three kinds, so a
// query a lane leaves most lanes idle. Here the nodes to visit, the faces to screen and the faces
// to measure wait in three heaps in shared memory, each tagged with its query, and the warp does 32
// of one kind at a time.
#ifndef BOXWOOD_CUDA_POINT_POOL_CUH
#define BOXWOOD_CUDA_POINT_POOL_CUH

#include "cuda/gpu.cuh"
#include "query/points.h"

constexpr uint32_t POINT_WARPS = 4;
constexpr uint32_t BRANCH_CAPACITY = 384;

struct BXW_ALIGN16 pooled_query {
    bxw_vec point;
    uint32_t record; // the winner's
};

struct BXW_ALIGN16 tagged_faces {
    bxw_faces faces;
    uint32_t query;
};

struct __attribute__((aligned(8))) tagged_record {
    uint32_t record, query;
};

// A step adds at most one entry a lane to the next heap, and runs only while that holds under 32.
struct pool {
    pooled_query queries[WARP];
    // The winner's distance above its face, so that the least is the winner by bxw_winner_offer's
    // rule.
    unsigned long long winners[WARP];
    tagged_faces faces[2 * WARP];
    tagged_record candidates[2 * WARP];
    bxw_branch branches[BRANCH_CAPACITY];
    uint8_t branch_queries[BRANCH_CAPACITY];
};

// The size of a heap, which every lane knows. All lanes make each call.
struct heap {
    uint32_t size = 0;

    // A place for each lane that wants one.
    __device__ __forceinline__ uint32_t push(bool wanted) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, wanted);
        const uint32_t place = size + bxw_count_bits(lanes & bxw_bits_below(warp_lane()));
        size += bxw_count_bits(lanes);
        return place;
    }

    // One of the top places for each lane that wants one, or BXW_NONE when they run out.
    __device__ __forceinline__ uint32_t pop(bool wanted) {
        const uint32_t lanes = __ballot_sync(ALL_LANES, wanted);
        const uint32_t rank = bxw_count_bits(lanes & bxw_bits_below(warp_lane()));
        const uint32_t count = bxw_umin(bxw_count_bits(lanes), size);
        size -= count;
        return wanted && rank < count ? size + rank : BXW_NONE;
    }
};

// The mesh that a query is in. Unless Meshes::MOVED, it has no `forward` and both factors are 1.
struct pooled_mesh {
    const bxw_tree_data *tree;
    float stretch, slack;
    const bxw_matrix *forward;
};

// Meshes::of(query, room) gives a pooled_mesh, whose tree may be a few fields of `room`.
template <bxw_layout layout, typename Meshes> struct warp_search {
    pool &shared;
    Meshes meshes;
    heap branches = {}, faces = {}, candidates = {};
    // A lane goes on with the nearest child of the node that it visited, for that node's query.
    uint32_t node = BXW_NONE, query = 0;

    __device__ __forceinline__ float bound(uint32_t of) const {
        return bxw_bits_float(static_cast<uint32_t>(shared.winners[of] >> 32));
    }

    __device__ __forceinline__ void put_off(bxw_branch branch) {
        const uint32_t place = branches.push(branch.bits);
        if (branch.bits) {
            shared.branches[place] = branch;
            shared.branch_queries[place] = static_cast<uint8_t>(query);
        }
    }

    __device__ __forceinline__ void put_off(tagged_faces tagged) {
        const uint32_t place = faces.push(tagged.faces.pending);
        if (tagged.faces.pending) {
            shared.faces[place] = tagged;
        }
    }

    // Each lane that visits may add a branch. As the heap fills, fewer do, down to the first lane
    // alone, whose depth-first walk needs no more than one entry a level.
    __device__ __forceinline__ void visit_nodes() {
        constexpr uint32_t ROOM =
            BRANCH_CAPACITY -
            (layout == BXW_LAYOUT_BINARY ? BXW_BINARY_MAX_DEPTH : BXW_WIDE_MAX_DEPTH);
        const bool visits = warp_lane() == 0 || branches.size + warp_lane() < ROOM;
        const uint32_t place = branches.pop(visits && node == BXW_NONE);
        bxw_branch rest = {0, 0};
        if (place != BXW_NONE) {
            rest = shared.branches[place];
            query = shared.branch_queries[place];
            node = bxw_branch_take_any(layout, &rest);
        }
        __syncwarp();
        put_off(rest);
        bxw_nearest_visit visit = {};
        if (visits && node != BXW_NONE) {
            bxw_tree_data room;
            const pooled_mesh mesh = meshes.of(query, &room);
            visit = bxw_nearest_visit_node(layout, mesh.tree, node, shared.queries[query].point,
                                           bound(query) * mesh.stretch, mesh.slack);
            node = visit.nearest;
        }
        put_off(visit.others);
        put_off(tagged_faces{visit.faces, query});
    }

    __device__ __forceinline__ void screen_faces() {
        const uint32_t place = faces.pop(true);
        tagged_faces tagged = {};
        uint32_t record = BXW_NONE;
        bool passes = false;
        if (place != BXW_NONE) {
            tagged = shared.faces[place];
            record = bxw_faces_take(&tagged.faces);
            const pooled_query asker = shared.queries[tagged.query];
            bxw_tree_data room;
            const pooled_mesh mesh = meshes.of(tagged.query, &room);
            passes = bxw_nearest_screen(bxw_tree_triangle(layout, mesh.tree, record), asker.point,
                                        bound(tagged.query) * mesh.stretch, mesh.slack) &&
                     record != asker.record;
        }
        __syncwarp();
        put_off(tagged);
        const uint32_t candidate = candidates.push(passes);
        if (passes) {
            shared.candidates[candidate] = {record, tagged.query};
        }
    }

    // Returns the closest point of the record, or NaN for a lane that has none.
    __device__ __forceinline__ bxw_vec measure(tagged_record tagged) {
        bxw_vec closest = {NAN, NAN, NAN};
        unsigned long long offer = ~0ULL;
        if (tagged.record != BXW_NONE) {
            bxw_tree_data room;
            const pooled_mesh mesh = meshes.of(tagged.query, &room);
            const uint32_t face = bxw_tree_face(layout, mesh.tree, tagged.record);
            const bxw_triangle triangle = bxw_tree_triangle(layout, mesh.tree, tagged.record);
            bxw_placement at = bxw_unplaced(shared.queries[tagged.query].point, {0, 0, 0});
            at.moved = Meshes::MOVED;
            at.forward = Meshes::MOVED ? *mesh.forward : at.forward;
            const bxw_contact contact =
                bxw_nearest_on(&at, {BXW_SHAPE_TRIANGLES, triangle, 0}).contact;
            closest = bxw_triangle_point(triangle, contact.u, contact.v);
            // The bits of a NaN are above those of any bound.
            offer = static_cast<unsigned long long>(bxw_float_bits(contact.measure)) << 32 | face;
        }
        const bool better = offer < shared.winners[tagged.query];
        __syncwarp();
        if (better) {
            atomicMin(&shared.winners[tagged.query], offer);
        }
        __syncwarp();
        if (better && shared.winners[tagged.query] == offer) {
            shared.queries[tagged.query].record = tagged.record;
        }
        __syncwarp();
        return closest;
    }

    // Each lane tries its own guess, and then the neighbour's guess that came nearest to its point.
    __device__ __forceinline__ void guess(bxw_vec point) {
        bxw_tree_data room;
        const bxw_tree_data *tree = meshes.of(warp_lane(), &room).tree;
        const bool valid = node != BXW_NONE;
        const uint32_t own = valid ? bxw_nearest_guess(layout, tree, node, point) : BXW_NONE;
        const bxw_vec closest = measure({own, warp_lane()});
        pooled_query *guesses = reinterpret_cast<pooled_query *>(shared.faces);
        guesses[warp_lane()] = {closest, own};
        __syncwarp();
        float least = INFINITY;
        uint32_t nearest = warp_lane();
        for (uint32_t lane = 0; lane < WARP; lane++) {
            const pooled_query theirs = guesses[lane];
            const bxw_vec gap = bxw_subtract(theirs.point, point);
            if (bxw_dot(gap, gap) < least && theirs.record != own) {
                least = bxw_dot(gap, gap);
                nearest = lane;
            }
        }
        bxw_tree_data their_room;
        const bool usable = valid && nearest != warp_lane() &&
                            meshes.of(nearest, &their_room).tree->nodes == tree->nodes;
        measure({usable ? guesses[nearest].record : BXW_NONE, warp_lane()});
    }

    // Full warps of the later kinds go first, since they tighten the bounds.
    __device__ __forceinline__ void run() {
        for (;;) {
            const bool nodes_left = branches.size || __any_sync(ALL_LANES, node != BXW_NONE);
            if (candidates.size >= WARP || (candidates.size && !faces.size && !nodes_left)) {
                const uint32_t place = candidates.pop(true);
                measure(place != BXW_NONE ? shared.candidates[place] : tagged_record{BXW_NONE, 0});
            } else if (faces.size >= WARP || (faces.size && !nodes_left)) {
                screen_faces();
            } else if (nodes_left) {
                visit_nodes();
            } else {
                return;
            }
            __syncwarp();
        }
    }

    // Searches for all lanes, each from its own start and within its own bound.
    __device__ __forceinline__ bxw_winner find(bxw_vec point, float limit, bxw_start start) {
        query = warp_lane();
        node = start.node;
        __syncwarp();
        shared.queries[query] = {point, BXW_NONE};
        shared.winners[query] =
            static_cast<unsigned long long>(bxw_float_bits(limit)) << 32 | BXW_NONE;
        __syncwarp();
        guess(point);
        put_off(tagged_faces{start.faces, query});
        __syncwarp();
        run();
        return {bound(warp_lane()), shared.queries[warp_lane()].record};
    }
};

// The search of a batch that is not bare.
bool bxw_cuda_closest(bxw_call *call, const bxw_point_job *job);

#endif
