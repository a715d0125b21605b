// The least distance between two meshes for each pose, or within one mesh.
//
// The work goes in rounds. A task that has used up its steps hands what it has left to the next
// round, as tasks of their own. So one pose of large meshes soon fills a device, and among many
// poses a hard one does not keep the others waiting. The tasks of a pose share its bound.
#ifndef BOXWOOD_QUERY_COLLIDE_CLEARANCE_H
#define BOXWOOD_QUERY_COLLIDE_CLEARANCE_H

#include "query/collide/corners.h"
#include "query/collide/descent.h"
#include "query/collide/gap.h"

enum { CLEARANCE_ROUNDS = 8 };

typedef struct pose_state {
    // One more than the bits of the least distance so far, or of the limit. 0 ends the search.
    unsigned long long rank;
    unsigned long long pair; // the winner's first record above its second, or NO_PAIR
    uint32_t nested;         // a part of one mesh is inside the other
} pose_state;

typedef struct BXW_ALIGN16 clearance_task {
    uint32_t pose;
    descent_frame frame;
} clearance_task;

typedef struct bxw_clearance_job {
    operand sides[2];
    bxw_pose_arrays poses;
    bxw_array max_distance;
    bool self;
    bool names; // it matters which pair wins
    uint32_t pose_count;
    pose_state *states;

    uint32_t round;
    uint32_t capacity;      // of a queue
    clearance_task *queues; // two, which take turns
    uint32_t *queue_sizes;  // for each round; one may be beyond the capacity

    bxw_array distance, first_face, second_face, first_point, second_point;
    bxw_array surfaces, solids;
} bxw_clearance_job;

BXW_SHARED bxw_pose clearance_pose(const bxw_clearance_job *job, uint32_t index) {
    const bxw_pose identity = {bxw_identity64(), {0, 0, 0}};
    return pose_arrays_exist(&job->poses) ? pose_read(&job->poses, index) : identity;
}

BXW_SHARED unsigned long long distance_rank(double distance) {
    return double_bits(distance + 0.0) + 1;
}

BXW_SHARED double rank_distance(unsigned long long rank) {
    double distance;
    rank -= rank != 0;
    memcpy(&distance, &rank, sizeof distance);
    return distance;
}

BXW_SHARED void clearance_begin_step(const bxw_clearance_job *job, uint32_t index) {
    const bxw_pose pose = clearance_pose(job, index);
    const double limit = bxw_array_real(&job->max_distance, index, 0);
    const pose_state state = {pose_is_valid(&pose) && limit >= 0 ? distance_rank(limit) : 0,
                              NO_PAIR, 0};
    job->states[index] = state;
    for (uint32_t round = 0; !index && round < CLEARANCE_ROUNDS; round++) {
        job->queue_sizes[round] = 0;
    }
}

// ---- Pairs

typedef struct triangle_pair {
    bxw_triangle64 first, second;
} triangle_pair;

BXW_SHARED triangle_pair clearance_triangles(const bxw_clearance_job *job, const bxw_pose *pose,
                                             unsigned long long pair) {
    const triangle_pair both = {
        pose_move_triangle(pose, operand_primitive(&job->sides[0], (uint32_t)(pair >> 32)).corners),
        operand_primitive(&job->sides[1], (uint32_t)pair).corners};
    return both;
}

// A pair's rank, or the greatest if it is inactive, or apart when that is of no interest.
OUT_OF_LINE unsigned long long clearance_measure(const bxw_clearance_job *job, const bxw_pose *pose,
                                                 unsigned long long pair, bool may_meet,
                                                 bool may_be_apart) {
    const triangle_pair both = clearance_triangles(job, pose, pair);
    if (!triangle_in_range(both.first)) {
        return ~0ULL;
    }
    if (job->self && share_corner(both.first, both.second)) {
        return neighbours_meet(both.first, both.second) ? distance_rank(0) : ~0ULL;
    }
    if (may_meet && triangles_meet(both.first, both.second)) {
        return distance_rank(0);
    }
    // Only triangles that meet are at 0, in an output of either type.
    return may_be_apart
               ? distance_rank(bxw_max64(triangle_gap(both.first, both.second).distance, FLT_MIN))
               : ~0ULL;
}

// The lower wins a tie.
BXW_SHARED unsigned long long clearance_faces(const bxw_clearance_job *job,
                                              unsigned long long pair) {
    return (unsigned long long)operand_face(&job->sides[0], (uint32_t)(pair >> 32)) << 32 |
           operand_face(&job->sides[1], (uint32_t)pair);
}

typedef struct contender {
    unsigned long long rank, pair, faces;
} contender;

BXW_SHARED bool contender_beats(contender one, contender other) {
    return one.rank < other.rank || (one.rank == other.rank && one.faces < other.faces);
}

// No atomic holds a distance and two faces, so the holder's distance is measured again. That is
// rare: once a task, and only if its best is the best so far.
BXW_SHARED void clearance_claim(const bxw_clearance_job *job, const bxw_pose *pose,
                                pose_state *state, contender own) {
    contender holder = {~0ULL, NO_PAIR, NO_PAIR};
    while (contender_beats(own, holder)) {
        const unsigned long long seen = atomic_replace64(&state->pair, holder.pair, own.pair);
        if (seen == holder.pair || !job->names) {
            return;
        }
        holder.rank = clearance_measure(job, pose, seen, true, true);
        holder.pair = seen;
        holder.faces = clearance_faces(job, seen);
    }
}

// Returns the better of `best` and the pair.
BXW_SHARED contender clearance_try(const bxw_clearance_job *job, const bxw_pose *pose,
                                   pose_state *state, contender best, face_pair found) {
    contender own = {distance_rank(0), (unsigned long long)found.first << 32 | found.second, 0};
    own.faces = job->names || job->self ? clearance_faces(job, own.pair) : 0;
    if (!contender_beats(own, best) || (job->self && own.faces >> 32 >= (uint32_t)own.faces)) {
        return best;
    }
    const unsigned long long bound = atomic_peek64(&state->rank);
    own.rank = clearance_measure(job, pose, own.pair, found.least <= 0, bound > distance_rank(0));
    if (own.rank > bound || !contender_beats(own, best)) {
        return best;
    }
    atomic_lower64(&state->rank, own.rank == distance_rank(0) && !job->names ? 0 : own.rank);
    return own;
}

// ---- Tasks

BXW_SHARED clearance_task *clearance_queue(const bxw_clearance_job *job, uint32_t round) {
    return job->queues + ((size_t)(round % 2) * job->capacity);
}

BXW_SHARED uint32_t clearance_task_count(const bxw_clearance_job *job) {
    return job->round ? bxw_umin(job->queue_sizes[job->round], job->capacity) : job->pose_count;
}

// Makes a task of each child on the stack, the nearest first, as far as the next round has room.
BXW_SHARED void clearance_hand_over(const bxw_clearance_job *job, uint32_t pose, descent *walk,
                                    descent_frame stack[]) {
    uint32_t *size = &job->queue_sizes[job->round + 1];
    if (job->round + 1 == CLEARANCE_ROUNDS || atomic_peek(size) >= job->capacity) {
        return;
    }
    uint32_t count = 0;
    for (uint32_t level = 0; level < walk->size; level++) {
        count += bxw_count_bits(stack[level].bits & BXW_INNER_BITS);
    }
    for (uint32_t place = atomic_add(size, count); walk->size && place < job->capacity; place++) {
        descent_frame *top = &stack[walk->size - 1];
        const uint32_t slots = top->bits & BXW_INNER_BITS;
        const uint32_t others = slots & (slots - 1);
        const clearance_task task = {pose, {top->node, top->held, top->bits ^ others}};
        clearance_queue(job, job->round + 1)[place] = task;
        top->bits ^= slots ^ others;
        walk->size -= !others;
    }
}

// `budget` is in visits to nodes.
BXW_SHARED void clearance_run(const bxw_clearance_job *job, uint32_t index, uint32_t budget) {
    clearance_task task = {index, descent_frame_make(1, 0, BXW_NONE, 0)};
    task = job->round ? clearance_queue(job, job->round)[index] : task;
    pose_state *state = &job->states[task.pose];
    const bxw_pose pose = clearance_pose(job, task.pose);
    frame_map into[2];
    frame_maps_make(job->sides, &pose, into);
    descent_frame stack[DESCENT_DEPTH];
    stack[0] = task.frame;
    descent walk;
    memset(&walk, 0, sizeof walk);
    walk.size = 1;
    contender best = {~0ULL, NO_PAIR, NO_PAIR};
    // The inner loop lets the lanes of a GPU come together for the costly test of a pair.
    for (;;) {
        face_pair found = {0, 0, NAN};
        bool passes = false;
        while (!passes && (walk.faces.pending || walk.size)) {
            const unsigned long long rank = atomic_peek64(&state->rank);
            const float bound = (float)rank_distance(rank) * (1 + 0x1p-20F);
            if (!rank) {
                walk.faces.pending = walk.size = 0;
            } else if (walk.faces.pending) {
                found = descent_take(&walk, job->sides, into);
                passes = found.least <= bound;
            } else if (budget--) {
                descent_visit(&walk, stack, job->sides, into, bound);
            } else {
                clearance_hand_over(job, task.pose, &walk, stack);
            }
        }
        if (!passes) {
            break;
        }
        best = clearance_try(job, &pose, state, best, found);
    }
    if (best.pair != NO_PAIR && (!job->names || best.rank == atomic_peek64(&state->rank))) {
        clearance_claim(job, &pose, state, best);
    }
}

BXW_SHARED void clearance_finish_step(const bxw_clearance_job *job, uint32_t index) {
    const pose_state state = job->states[index];
    const bxw_pose pose = clearance_pose(job, index);
    const bool found = state.pair != NO_PAIR;
    shortest_way least = {pose_is_valid(&pose) ? INFINITY : NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
    if (found && (job->first_point.data || job->second_point.data)) {
        const triangle_pair both = clearance_triangles(job, &pose, state.pair);
        if (state.rank == distance_rank(0)) {
            least.from = least.to = common_point(both.first, both.second);
        } else {
            least = triangle_gap(both.first, both.second);
        }
    }
    const unsigned long long faces = found ? clearance_faces(job, state.pair) : NO_PAIR;
    array_set_real(&job->distance, index, 0, found ? rank_distance(state.rank) : least.distance);
    array_set_integer(&job->first_face, index, 0, (int32_t)(faces >> 32));
    array_set_integer(&job->second_face, index, 0, (int32_t)faces);
    array_set_vec(&job->first_point, index, least.from);
    array_set_vec(&job->second_point, index, least.to);
    array_set_integer(&job->surfaces, index, 0, found);
    array_set_integer(&job->solids, index, 0, found || state.nested);
}

#endif
