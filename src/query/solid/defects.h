// The defects of a mesh. Its edges meet in a hash table, by position.
#ifndef BOXWOOD_QUERY_SOLID_DEFECTS_H
#define BOXWOOD_QUERY_SOLID_DEFECTS_H

#include "boxwood/solid.h"
#include "build/atomic.h"
#include "query/solid/faces.h"
#include "query/solid/hash.h"

// Counts are kept in several copies, so that few threads wait for one.
enum { DEFECT_SLOTS_A_FACE = 4, DEFECT_COPIES = 64 };

typedef struct defect_counts {
    uint32_t edges, open_edges, branched_edges, flipped_faces, zero_area_faces;
} defect_counts;

typedef struct bxw_defect_job {
    mesh_faces faces;
    uint32_t *owners;    // of each slot: three times a place, plus a corner; or BXW_NONE
    uint32_t (*uses)[2]; // of each slot's edge, from its lesser end and from its greater
    defect_counts *counts;
    bxw_array defects;
} bxw_defect_job;

typedef struct defect_edge {
    bxw_vec64 lesser, greater;
    bool reversed;
} defect_edge;

BXW_SHARED bool defect_same(bxw_vec64 a, bxw_vec64 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

BXW_SHARED defect_edge defect_edge_of(bxw_triangle64 face, uint32_t corner) {
    const bxw_vec64 corners[4] = {face.a, face.b, face.c, face.a};
    const bxw_vec64 from = corners[corner];
    const bxw_vec64 to = corners[corner + 1];
    const bool reversed =
        from.x > to.x || (from.x == to.x && (from.y > to.y || (from.y == to.y && from.z > to.z)));
    const defect_edge edge = {reversed ? to : from, reversed ? from : to, reversed};
    return edge;
}

// A double is two floats, near enough for a hash.
BXW_SHARED uint64_t defect_hash(bxw_vec64 position) {
    const bxw_vec rough = bxw_narrow(position);
    return hash_position(rough) +
           (3 * hash_position(bxw_narrow(bxw_subtract64(position, bxw_widen(rough)))));
}

// The slot of an edge, which `name` owns if it is the first to come.
BXW_SHARED uint64_t defect_slot(const bxw_defect_job *job, defect_edge edge, uint32_t name) {
    const uint64_t count = (uint64_t)DEFECT_SLOTS_A_FACE * job->faces.count;
    const uint64_t hash = hash_edge(defect_hash(edge.lesser), defect_hash(edge.greater));
    for (uint64_t slot = hash_place((uint32_t)hash, count);;
         slot = slot + 1 < count ? slot + 1 : 0) {
        const uint32_t owner = atomic_claim(&job->owners[slot], name);
        const defect_edge theirs =
            owner == name ? edge
                          : defect_edge_of(faces_at(&job->faces, owner / 3).corners, owner % 3);
        if (defect_same(edge.lesser, theirs.lesser) && defect_same(edge.greater, theirs.greater)) {
            return slot;
        }
    }
}

// A face with two corners in one place is an edge run both ways, and is no one's neighbour.
BXW_SHARED uint32_t defect_edge_count(bxw_triangle64 face) {
    return defect_same(face.a, face.b) || defect_same(face.b, face.c) || defect_same(face.c, face.a)
               ? 0
               : 3;
}

BXW_SHARED void defect_meet_step(const bxw_defect_job *job, uint32_t place) {
    const bxw_triangle64 face = faces_at(&job->faces, place).corners;
    for (uint32_t corner = 0; corner < defect_edge_count(face); corner++) {
        const defect_edge edge = defect_edge_of(face, corner);
        atomic_add(&job->uses[defect_slot(job, edge, (3 * place) + corner)][edge.reversed], 1);
    }
}

BXW_SHARED void defect_count(uint32_t *count, uint32_t amount) {
    if (amount) {
        atomic_add(count, amount);
    }
}

BXW_SHARED void defect_judge_step(const bxw_defect_job *job, uint32_t place) {
    const mesh_face face = faces_at(&job->faces, place);
    defect_counts *counts = &job->counts[place / 256 % DEFECT_COPIES];
    uint32_t defects =
        face.active && faces_twice_area(face.corners) == 0 ? BXW_DEFECT_ZERO_AREA : 0;
    defect_counts own = {0, 0, 0, 0, 0};
    for (uint32_t corner = 0; corner < defect_edge_count(face.corners); corner++) {
        const uint32_t name = (3 * place) + corner;
        const uint64_t slot = defect_slot(job, defect_edge_of(face.corners, corner), name);
        const uint32_t uses = job->uses[slot][0] + job->uses[slot][1];
        defects |= uses == 1 ? BXW_DEFECT_OPEN : 0;
        defects |= uses > 1 && uses != 2 * job->uses[slot][0] ? BXW_DEFECT_FLIPPED : 0;
        defects |= uses > 2 ? BXW_DEFECT_BRANCHED : 0;
        own.edges += job->owners[slot] == name;
        own.open_edges += uses == 1;
        own.branched_edges += uses > 2 && job->owners[slot] == name;
    }
    defect_count(&counts->edges, own.edges);
    defect_count(&counts->open_edges, own.open_edges);
    defect_count(&counts->branched_edges, own.branched_edges);
    defect_count(&counts->flipped_faces, (defects & BXW_DEFECT_FLIPPED) != 0);
    defect_count(&counts->zero_area_faces, (defects & BXW_DEFECT_ZERO_AREA) != 0);
    array_set_integer(&job->defects, face.primitive, 0, (int32_t)defects);
}

#endif
