// The linear builder's schedule. A block of places is merged in rounds: each joins the clusters on
// both sides of every joint that is deeper than its neighbours. No join of a round waits for
// another, and no branch follows the tree's shape. Only the clusters whose siblings reach outside
// the block go on to climb through atomics.
#ifndef BOXWOOD_CPU_STAGES_LBVH_H
#define BOXWOOD_CPU_STAGES_LBVH_H

#include "build/lbvh.h"
#include "cpu/stages/faces.h"

enum { LBVH_BLOCK = 1024, LBVH_PLACE_BITS = 16 };

// A joint as a number that is greater the deeper it is, and on a tie the earlier.
BXW_SHARED uint32_t lbvh_mark(int32_t level, uint32_t place_in_block) {
    return (uint32_t)(level + 1) << LBVH_PLACE_BITS |
           (bxw_bits_below(LBVH_PLACE_BITS) - place_in_block);
}

BXW_SHARED uint32_t lbvh_marked_place(uint32_t start, uint32_t mark) {
    return start + (~mark & bxw_bits_below(LBVH_PLACE_BITS));
}

// lbvh_seat_of, for the cluster between two marks.
BXW_SHARED uint32_t lbvh_marked_seat(uint32_t start, uint32_t left, uint32_t right) {
    const uint32_t first = lbvh_marked_place(start, left);
    return (int32_t)right > (int32_t)left ? 2 * lbvh_marked_place(start, right)
                                          : (2 * first) + (first != 0);
}

BXW_SHARED void lbvh_leaf_loop(face_reader reader, const bxw_build_job *job, uint32_t start,
                               uint32_t count, const uint32_t *seats, bool as_layout) {
    const uint32_t *items = job->items + start;
    bxw_record *records = job->records + start;
    bxw_binary_child *children = binary_seats(job);
    const uint32_t rest = job->count - start;
    for (uint32_t k = 0; k < count; k++) {
        face_prefetch(&reader, items, k, rest);
        const vbox box = face_read(&reader, items[k], as_layout ? &records[k] : NULL);
        vbox_store(children + seats[k], vbox_child(box, BXW_LEAF | (start + k), 1));
    }
}

BXW_SHARED void lbvh_seat_leaves(const bxw_build_job *job, uint32_t start, uint32_t count,
                                 const uint32_t *marks, uint32_t *room, bool as_layout) {
    uint32_t *seats = job->seats ? job->seats + job->count + start : room;
    for (size_t k = 0; k < count; k++) {
        seats[k] = lbvh_marked_seat(start, marks[k], marks[k + 1]);
    }
    WITH_READER(lbvh_leaf_loop, &job->mesh, job, start, count, seats, as_layout);
}

// Joins the clusters on both sides of eight marks. Each of `before` points at the mark before one.
BXW_SHARED void lbvh_join_eight(const bxw_build_job *job, uint32_t start,
                                const void *const before[8], bool as_layout) {
    f32x8 marks[4];
    gather_rows8(before, 0, marks);
    uint32_t nodes[8] ROW_ALIGN;
    uint32_t seats[8] ROW_ALIGN;
    const void *sources[8];
    BXW_UNROLL
    for (int k = 0; k < 8; k++) {
        sources[k] = &job->binary[lbvh_marked_place(start, ((const uint32_t *)before[k])[1])];
    }
    box_rows left;
    box_rows right;
    box_rows parents;
    rows_gather(&left, sources, 0);
    rows_gather(&right, sources, 1);
    EACH_OF(8, l) {
        const uint32_t first_mark = bxw_float_bits(marks[0][l]);
        nodes[l] = lbvh_marked_place(start, bxw_float_bits(marks[1][l]));
        seats[l] = lbvh_marked_seat(start, first_mark, bxw_float_bits(marks[2][l]));
        bxw_binary_child parent =
            binary_join(job, rows_child(&left, l), rows_child(&right, l), nodes[l]);
        const uint32_t leaf = BXW_LEAF | lbvh_marked_place(start, first_mark);
        parent.link = as_layout && parent.link & BINARY_WHOLE ? leaf : parent.link;
        rows_set_child(&parents, l, parent);
    }
    rows_scatter(&parents, binary_seats(job), seats);
    for (int k = 0; k < 8 && job->seats; k++) {
        job->seats[nodes[k]] = seats[k];
    }
}

// Lists the marks between the first and marks[count]: those that are deeper than both neighbours in
// `deepest`, and the others in `kept`. Returns how many are the former.
BXW_SHARED uint32_t lbvh_sift(const uint32_t *marks, uint32_t count, const void **deepest,
                              uint32_t *kept) {
    uint32_t joins = 0;
    *kept++ = marks[0];
    for (uint32_t first = 1; first < count; first += 64) {
        const uint32_t *own = marks + first;
        const uint64_t all = ~0ULL >> (64 - bxw_umin(count - first, 64));
        uint64_t bits = 0;
        BXW_UNROLL
        for (size_t k = 0; k < 64; k += 8) {
            const u32x8 middle = (u32x8)load8(own + k);
            const u32x8 above_both =
                ((u32x8)load8(own + k - 1) - middle) & ((u32x8)load8(own + k + 1) - middle);
            bits |= (uint64_t)signs8(above_both) << k;
        }
        for (uint64_t rest = all & bits; rest; rest &= rest - 1) {
            deepest[joins++] = own + __builtin_ctzll(rest) - 1;
        }
        for (uint64_t rest = all & ~bits; rest; rest &= rest - 1) {
            *kept++ = own[(uint32_t)__builtin_ctzll(rest)];
        }
    }
    *kept = marks[count];
    return joins;
}

BXW_SHARED void lbvh_block(const bxw_build_job *shared, uint32_t start, uint32_t count,
                           bool as_layout) {
    bxw_header header;
    const bxw_build_job job = job_in_registers(shared, &header);
    uint32_t lists[2][LBVH_BLOCK + 66] = {0};
    const void *deepest[(LBVH_BLOCK / 2) + 8];
    uint32_t *marks = lists[0];
    // Other threads meet only at the joints at the block's ends.
    marks[0] = lbvh_mark(lbvh_level(&job, start), 0);
    for (size_t k = 1; k < count; k++) {
        marks[k] = lbvh_mark((int32_t)(job.joints[start + k] >> 1), (uint32_t)k);
    }
    marks[count] = lbvh_mark(lbvh_level(&job, start + count), count);
    lbvh_seat_leaves(shared, start, count, marks, lists[1], as_layout);
    for (uint32_t round = 1;; round++) {
        const uint32_t joins = lbvh_sift(marks, count, deepest, lists[round % 2]);
        if (!joins) {
            break;
        }
        for (size_t k = 0; k < 8; k++) {
            deepest[joins + k] = deepest[0];
        }
        for (uint32_t k = 0; k < joins; k += 8) {
            lbvh_join_eight(&job, start, deepest + k, as_layout);
        }
        marks = lists[round % 2];
        count -= joins;
    }
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t seat = lbvh_marked_seat(start, marks[k], marks[k + 1]);
        lbvh_cluster cluster = {*binary_seat(&job, seat), lbvh_marked_place(start, marks[k]), seat};
        lbvh_climb(shared, &cluster, as_layout);
    }
}

static void lbvh_task(const void *job, uint32_t first, uint32_t end) {
    lbvh_block(job, first, end - first, false);
}

static void lbvh_layout_task(const void *job, uint32_t first, uint32_t end) {
    lbvh_block(job, first, end - first, true);
}

static void lbvh_stage(const bxw_team *team) {
    binary_begin(team->job);
    bxw_pool_run(team->pool, lbvh_task, team->job, team->job->count, LBVH_BLOCK);
}

static void lbvh_layout_stage(const bxw_team *team) {
    binary_begin(team->job);
    bxw_pool_run(team->pool, lbvh_layout_task, team->job, team->job->count, LBVH_BLOCK);
}

#endif
