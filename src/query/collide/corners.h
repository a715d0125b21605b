// What the faces of one mesh share: a hash table gives each corner the lowest face that has the
// same vertex, edge or position. From that follow the owners of vertices and edges, and the mesh's
// connected parts.
#ifndef BOXWOOD_QUERY_COLLIDE_CORNERS_H
#define BOXWOOD_QUERY_COLLIDE_CORNERS_H

#include "build/atomic.h"
#include "query/collide/operand.h"
#include "query/solid/hash.h"

// An edge is that from the corner to the next. It and a vertex go by index.
typedef enum corner_match { MATCH_VERTEX, MATCH_EDGE, MATCH_POSITION } corner_match;

enum { CORNER_SLOTS_A_FACE = 4 };

#define NO_PAIR (~0ULL)

typedef struct bxw_corner_job {
    operand mesh;
    corner_match match;
    const uint32_t *wanted; // optional; if it is 0, nothing is done
    // A slot is NO_PAIR, or a face above four times its place plus a corner.
    unsigned long long *slots;

    uint8_t *owned; // for each place, a bit for each corner

    uint32_t *parents; // for each face: a lower one of its part, or BXW_NONE
    int64_t *ranks;    // for each place and one more: the parts before it
    uint32_t *parts;   // their count, and then the record of each one's lowest face, rising
} bxw_corner_job;

// Stores `value` if the word is `expected`. Returns what it held.
BXW_SHARED unsigned long long
atomic_replace64(unsigned long long *word, unsigned long long expected, unsigned long long value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(word, expected, value);
#else
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

BXW_SHARED uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

BXW_SHARED bxw_corner record_corner(const bxw_record *record, uint32_t corner) {
    const bxw_corner later = corner == 1 ? record->corners[1] : record->corners[2];
    return corner ? later : record->corners[0];
}

// Corners match if their keys are the same point.
BXW_SHARED bxw_vec64 corner_key(const bxw_corner_job *job, uint32_t name) {
    const bxw_record record = operand_record(&job->mesh, job->mesh.first_record + (name / 4));
    const bxw_corner own = record_corner(&record, name % 4);
    if (job->match == MATCH_POSITION) {
        const bxw_mesh *mesh = &job->mesh.tree.mesh;
        return mesh->origin ? bxw_array_vec64(&mesh->vertices, own.vertex)
                            : bxw_widen(own.position);
    }
    const uint32_t next =
        job->match == MATCH_EDGE ? record_corner(&record, ((name % 4) + 1) % 3).vertex : own.vertex;
    return bxw_vec_make64(bxw_umin(own.vertex, next), bxw_umax(own.vertex, next), 0);
}

// Enters a corner, and returns the lowest entry that matches it so far.
BXW_SHARED unsigned long long corner_enter(const bxw_corner_job *job, unsigned long long entry) {
    const bxw_vec64 key = corner_key(job, (uint32_t)entry);
    const uint64_t hash =
        hash_mix(hash_mix(hash_mix(double_bits(key.x + 0.0)) ^ double_bits(key.y + 0.0)) ^
                 double_bits(key.z + 0.0));
    const uint64_t size = (uint64_t)job->mesh.count * CORNER_SLOTS_A_FACE;
    for (uint64_t at = hash_place((uint32_t)hash, size);; at = at + 1 < size ? at + 1 : 0) {
        unsigned long long *slot = &job->slots[at];
        unsigned long long seen = atomic_peek64(slot);
        seen = seen == NO_PAIR ? atomic_replace64(slot, NO_PAIR, entry) : seen;
        if (seen == NO_PAIR || seen == entry) {
            return entry;
        }
        if (same_point(corner_key(job, (uint32_t)seen), key)) {
            if (entry < seen) {
                atomic_lower64(slot, entry);
            }
            return seen < entry ? seen : entry;
        }
    }
}

// The entry of a face's first corner, or NO_PAIR if there is nothing to do for it.
BXW_SHARED unsigned long long corners_of(const bxw_corner_job *job, uint32_t place) {
    const uint32_t record = job->mesh.first_record + place;
    return (!job->wanted || *job->wanted) && operand_is_active(&job->mesh, record)
               ? (unsigned long long)operand_face(&job->mesh, record) << 32 | (4ULL * place)
               : NO_PAIR;
}

BXW_SHARED void corners_enter_step(const bxw_corner_job *job, uint32_t place) {
    const unsigned long long first = corners_of(job, place);
    KEEP_ROLLED
    for (uint32_t corner = 0; corner < 3 && first != NO_PAIR; corner++) {
        corner_enter(job, first + corner);
    }
}

BXW_SHARED void corners_own_step(const bxw_corner_job *job, uint32_t place) {
    const unsigned long long first = corners_of(job, place);
    uint32_t owned = 0;
    KEEP_ROLLED
    for (uint32_t corner = 0; corner < 3 && first != NO_PAIR; corner++) {
        owned |= (uint32_t)(corner_enter(job, first + corner) == first + corner) << corner;
    }
    job->owned[place] = (uint8_t)owned;
}

// A parent only ever falls, so one that is out of date still leads into the same part.
BXW_SHARED uint32_t part_root(uint32_t *parents, uint32_t face) {
    for (uint32_t parent = atomic_peek(&parents[face]); parent != BXW_NONE;) {
        const uint32_t above = atomic_peek(&parents[parent]);
        if (above != BXW_NONE) {
            atomic_lower(&parents[face], above);
        }
        face = parent;
        parent = above;
    }
    return face;
}

BXW_SHARED void parts_unite(uint32_t *parents, uint32_t one, uint32_t other) {
    while (one != other) {
        const uint32_t one_root = part_root(parents, one);
        const uint32_t other_root = part_root(parents, other);
        one = bxw_umin(one_root, other_root);
        other = bxw_umax(one_root, other_root);
        other = one == other ? one : atomic_claim(&parents[other], one);
    }
}

BXW_SHARED void corners_join_step(const bxw_corner_job *job, uint32_t place) {
    const unsigned long long first = corners_of(job, place);
    KEEP_ROLLED
    for (uint32_t corner = 0; corner < 3 && first != NO_PAIR; corner++) {
        parts_unite(job->parents, (uint32_t)(first >> 32),
                    (uint32_t)(corner_enter(job, first + corner) >> 32));
    }
}

// Runs first without `parts` to mark each part's place, and again once the marks are summed.
BXW_SHARED void corners_list_step(const bxw_corner_job *job, uint32_t place) {
    const unsigned long long first = corners_of(job, place);
    const bool leads = first != NO_PAIR && job->parents[first >> 32] == BXW_NONE;
    if (!job->parts) {
        job->ranks[place] = leads;
    } else if (leads) {
        job->parts[1 + job->ranks[place]] = job->mesh.first_record + place;
        if (job->ranks[place] == 0) {
            job->parts[0] = (uint32_t)job->ranks[job->mesh.count];
        }
    }
}

#endif
