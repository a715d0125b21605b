// Closest points on the GPU. A warp takes 32 neighbouring queries and pools their work.
//
// One query may need a hundred times the steps of the next, and steps are of three kinds, so a
// query a lane leaves most lanes idle. Here the nodes to visit, the faces to screen and the faces
// to measure wait in three heaps in shared memory, each tagged with its query, and the warp does 32
// of one kind at a time.
#ifndef BOXWOOD_CUDA_POINT_POOL_CUH
#define BOXWOOD_CUDA_POINT_POOL_CUH

#include "cuda/half_visit.cuh"
#include "cuda/heap.cuh"
#include "cuda/scouts.cuh"
#include "query/points.h"

// With half as many, a fifth of the visits of distant points would run short of lanes.
constexpr uint32_t BRANCH_ROOM = 256;

struct BXW_ALIGN16 pooled_query {
    bxw_vec point;
    uint32_t bound; // the bits of the winner's distance
};

struct BXW_ALIGN16 tagged_faces {
    bxw_faces faces;
    uint32_t query;
};

struct __attribute__((aligned(8))) tagged_record {
    uint32_t record, query;
};

// A step adds at most one entry a lane to the next heap, and runs only while that holds under 32.
template <bxw_layout layout> struct pool {
    static constexpr uint32_t BRANCH_CAPACITY =
        BRANCH_ROOM + (layout == BXW_LAYOUT_BINARY ? BXW_BINARY_MAX_DEPTH : BXW_WIDE_MAX_DEPTH);
    pooled_query queries[WARP];
    uint32_t winning_faces[WARP], winning_records[WARP];
    tagged_faces faces[2 * WARP];
    tagged_record candidates[2 * WARP];
    bxw_branch branches[BRANCH_CAPACITY];
    uint8_t branch_queries[BRANCH_CAPACITY];
};

// The mesh that a query is in. Unless Meshes::MOVED, it has no `forward` and both factors are 1.
struct pooled_mesh {
    const bxw_tree_data *tree;
    float stretch, slack;
    const bxw_matrix *forward;
};

// Meshes::of(query, room) gives a pooled_mesh, whose tree may be a few fields of `room`.
template <bxw_layout layout, typename Meshes> struct warp_search {
    pool<layout> &shared;
    Meshes meshes;
    heap branches = {}, faces = {}, candidates = {};
    // A lane goes on with the nearest child of the node that it visited, for that node's query.
    uint32_t node = BXW_NONE, query = 0;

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
        const bool visits = warp_lane() == 0 || branches.size + warp_lane() < BRANCH_ROOM;
        const uint32_t place = branches.pop_if(visits && node == BXW_NONE);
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
            const pooled_query asker = shared.queries[query];
            const float reach = bxw_bits_float(asker.bound) * mesh.stretch;
            visit = layout == BXW_LAYOUT_WIDE8
                        ? half_visit(mesh.tree, node, asker.point, reach, mesh.slack)
                        : bxw_nearest_visit_node(layout, mesh.tree, node, asker.point, reach,
                                                 mesh.slack);
            node = visit.nearest;
        }
        put_off(visit.others);
        put_off(tagged_faces{visit.faces, query});
    }

    __device__ __forceinline__ void screen_faces() {
        uint32_t place;
        const bool own = faces.pop(&place);
        tagged_faces tagged = shared.faces[place];
        const uint32_t record = bxw_faces_take(&tagged.faces);
        tagged.faces.pending = own ? tagged.faces.pending : 0;
        __syncwarp();
        put_off(tagged);
        const pooled_query asker = shared.queries[tagged.query];
        bxw_tree_data room;
        const pooled_mesh mesh = meshes.of(tagged.query, &room);
        const bool fresh = own & (record != shared.winning_records[tagged.query]);
        const bool passes =
            fresh & bxw_nearest_screen(bxw_tree_triangle(layout, mesh.tree, record), asker.point,
                                       bxw_bits_float(asker.bound) * mesh.stretch, mesh.slack);
        const uint32_t candidate = candidates.push(passes);
        if (passes) {
            shared.candidates[candidate] = {record, tagged.query};
        }
    }

    // bxw_winner_offer for all lanes at once. The bits of a NaN are above those of any bound.
    __device__ __forceinline__ void offer(tagged_record tagged, uint32_t distance, uint32_t face) {
        uint32_t *bound = &shared.queries[tagged.query].bound;
        uint32_t *winning_face = &shared.winning_faces[tagged.query];
        const bool nearer = distance < *bound;
        __syncwarp();
        if (nearer) {
            atomicMin(bound, distance);
            atomicExch(winning_face, BXW_NONE);
        }
        __syncwarp();
        const bool nearest = distance == *bound;
        if (nearest) {
            atomicMin(winning_face, face);
        }
        __syncwarp();
        if (nearest && *winning_face == face) {
            shared.winning_records[tagged.query] = tagged.record;
        }
        __syncwarp();
    }

    // Returns the closest point of the record, or NaN for a lane that has none.
    __device__ __forceinline__ bxw_vec measure(tagged_record tagged) {
        bxw_vec closest = {NAN, NAN, NAN};
        uint32_t distance = BXW_NONE;
        uint32_t face = BXW_NONE;
        if (tagged.record != BXW_NONE) {
            bxw_tree_data room;
            const pooled_mesh mesh = meshes.of(tagged.query, &room);
            face = bxw_tree_face(layout, mesh.tree, tagged.record);
            const bxw_triangle triangle = bxw_tree_triangle(layout, mesh.tree, tagged.record);
            bxw_placement at = bxw_unplaced(shared.queries[tagged.query].point, {0, 0, 0});
            at.moved = Meshes::MOVED;
            at.forward = Meshes::MOVED ? *mesh.forward : at.forward;
            const bxw_contact contact =
                bxw_nearest_on(&at, {BXW_SHAPE_TRIANGLES, triangle, 0}).contact;
            closest = bxw_triangle_point(triangle, contact.u, contact.v);
            distance = bxw_float_bits(contact.measure);
        }
        offer(tagged, distance, face);
        return closest;
    }

    // Each lane tries the seed that comes nearest to its point. Where the warp is given none, the
    // lanes' own guesses are the seeds.
    __device__ __forceinline__ void guess(bxw_vec point, point_seed seed) {
        bxw_tree_data room;
        const bxw_tree_data *tree = meshes.of(warp_lane(), &room).tree;
        const bool valid = node != BXW_NONE;
        const bool given = __any_sync(ALL_LANES, seed.record != BXW_NONE);
        uint32_t own = BXW_NONE;
        if (!given) {
            own = valid ? bxw_nearest_guess(layout, tree, node, point) : BXW_NONE;
            seed = {measure({own, warp_lane()}), own};
        }
        point_seed *seeds = reinterpret_cast<point_seed *>(shared.faces);
        const uint32_t nearest = nearest_seed(seeds, seed, given ? SCOUT_SEEDS : WARP, point, own);
        bxw_tree_data their_room;
        const bool usable = valid && nearest != BXW_NONE &&
                            meshes.of(nearest, &their_room).tree->nodes == tree->nodes;
        measure({usable ? seeds[nearest].record : BXW_NONE, warp_lane()});
    }

    // Full warps of the later kinds go first, since they tighten the bounds.
    __device__ __forceinline__ void run() {
        for (;;) {
            const bool nodes_left = __any_sync(ALL_LANES, branches.size || node != BXW_NONE);
            if (candidates.size >= WARP || (candidates.size && !faces.size && !nodes_left)) {
                uint32_t place;
                const bool own = candidates.pop(&place);
                const tagged_record tagged = shared.candidates[place];
                measure({own ? tagged.record : BXW_NONE, tagged.query});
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
    __device__ __forceinline__ bxw_winner find(bxw_vec point, float limit, bxw_start start,
                                               point_seed seed) {
        query = warp_lane();
        node = start.node;
        __syncwarp();
        shared.queries[query] = {point, bxw_float_bits(limit)};
        shared.winning_faces[query] = shared.winning_records[query] = BXW_NONE;
        __syncwarp();
        guess(point, seed);
        put_off(tagged_faces{start.faces, query});
        __syncwarp();
        run();
        return {bxw_bits_float(shared.queries[warp_lane()].bound),
                shared.winning_records[warp_lane()]};
    }

    // The same in one mesh, from its root, for the warp's share of a batch.
    __device__ __forceinline__ bxw_winner find_share(const warp_shares &shares, bxw_vec point,
                                                     float limit, bool valid) {
        const bxw_winner winner =
            find(point, limit, {valid ? 0 : BXW_NONE, {0, 0, 0}}, shares.seed());
        if (shares.is_scout()) {
            shares.leave({measure({winner.record, warp_lane()}), winner.record});
        }
        return winner;
    }
};

using point_work = shared_job<bxw_point_job>;

// The search of a batch that is not bare.
bool bxw_cuda_closest(bxw_call *call, const bxw_point_job *job);

#endif
