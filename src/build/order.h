// Puts faces, or query points, in Morton order.
//
// Keys have 32 bits. Where too many items share one, as beside a far outlier or in a dense cluster,
// each run of equal keys is keyed again within its own bounds, and sorted again. The device decides
// how many such rounds it takes, so the host never waits.
#ifndef BOXWOOD_BUILD_ORDER_H
#define BOXWOOD_BUILD_ORDER_H

#include "build/mesh.h"
#include "build/morton.h"

enum {
    ORDER_CROWD = 256,   // a run this long calls for another round
    ORDER_MIN_RUN = 16,  // which keys every run this long again
    ORDER_ROUNDS = 32,   // at most; enough for the whole range of floats
    ORDER_KEY_BITS = 32, //
    // The levels of later rounds would pass the depth limit, so their runs split by position.
    ORDER_RANKED_ROUNDS = 3,
    ORDER_FIRST_POSITION_LEVEL = ORDER_RANKED_ROUNDS * ORDER_KEY_BITS,
};

// A box as six integers that only go down as it grows.
typedef struct order_bounds {
    uint32_t words[6];
} order_bounds;

typedef struct bxw_order_job {
    uint32_t count;
    bxw_mesh mesh;    // the faces to order, if it has a header
    bxw_array points; // or else these, in the frame of `origin`
    const bxw_vec64 *origin;

    uint32_t *items; // the result
    // Optional result. joints[i] >> 1 is the level at which items i - 1 and i part: the lower, the
    // nearer the root. The lowest bit is left clear for atomic_meet.
    uint32_t *joints;

    // Scratch.
    bxw_vec *centres;
    uint32_t *keys[2], *spare_items;
    order_bounds *runs; // count / ORDER_MIN_RUN + 1
    uint32_t *settled;  // for each round, 0 if it left a crowd
    void *team;         // the back end's
} bxw_order_job;

BXW_SHARED uint32_t order_ordinal(float value) {
    const uint32_t bits = bxw_float_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

BXW_SHARED float order_value(uint32_t ordinal) {
    return bxw_bits_float(ordinal >> 31 ? ordinal & 0x7fffffffU : ~ordinal);
}

BXW_SHARED order_bounds order_bounds_make(bxw_box box) {
    const order_bounds bounds = {{order_ordinal(box.lower.x), order_ordinal(box.lower.y),
                                  order_ordinal(box.lower.z), order_ordinal(-box.upper.x),
                                  order_ordinal(-box.upper.y), order_ordinal(-box.upper.z)}};
    return bounds;
}

BXW_SHARED bxw_box order_bounds_box(order_bounds bounds) {
    const uint32_t *words = bounds.words;
    return bxw_box_make(
        bxw_vec_make(order_value(words[0]), order_value(words[1]), order_value(words[2])),
        bxw_vec_make(-order_value(words[3]), -order_value(words[4]), -order_value(words[5])));
}

BXW_SHARED void order_bounds_merge(order_bounds *bounds, bxw_box box) {
    const order_bounds other = order_bounds_make(box);
    BXW_UNROLL
    for (int k = 0; k < 6; k++) {
        atomic_lower(&bounds->words[k], other.words[k]);
    }
}

// Stores and returns an item's centre, which is NaN if the item is inactive.
BXW_SHARED bxw_vec order_centre_step(const bxw_order_job *job, uint32_t item) {
    bxw_vec centre;
    if (job->mesh.header) {
        const bxw_record record = mesh_record(&job->mesh, item);
        centre = bxw_box_centre(record_box(&record));
    } else {
        centre = array_position(&job->points, item, job->origin);
        centre = bxw_in_range(centre) ? centre : bxw_vec_make(NAN, NAN, NAN);
    }
    job->centres[item] = centre;
    return centre;
}

BXW_SHARED bool order_active(bxw_vec centre) {
    return fabsf(centre.x) < INFINITY;
}

// What every step of a round is given.
typedef struct order_round {
    uint32_t index;
    morton_grid grid; // over all items
} order_round;

BXW_SHARED uint32_t *order_keys(const bxw_order_job *job, uint32_t round) {
    return round & 1U ? job->keys[1] : job->keys[0];
}

// Inactive items go last, where they form a subtree that no query enters.
BXW_SHARED void order_key_step(const bxw_order_job *job, const order_round *round, uint32_t item) {
    const bxw_vec centre = job->centres[item];
    job->keys[0][item] =
        order_active(centre) ? bxw_umin(morton_key(&round->grid, centre), BXW_NONE - 1) : BXW_NONE;
    job->items[item] = item;
    if (job->mesh.header && !order_active(centre)) {
        mesh_report(&job->mesh, item);
    }
}

// Reads the sorted keys: sets the joint before `place`, and looks for a crowd.
BXW_SHARED void order_joint_step(const bxw_order_job *job, const order_round *round,
                                 uint32_t place) {
    const uint32_t *keys = order_keys(job, round->index);
    const uint32_t key = keys[place];
    if (job->joints && place && round->index < ORDER_RANKED_ROUNDS &&
        (!round->index || job->joints[place] >> 1 >= ORDER_FIRST_POSITION_LEVEL)) {
        // Equal keys compare by position, so coincident faces still form a shallow tree.
        const uint32_t change = key ^ keys[place - 1];
        const uint32_t level = change
                                   ? (round->index * ORDER_KEY_BITS) + 31 - bxw_highest_bit(change)
                                   : ORDER_FIRST_POSITION_LEVEL + 29 - bxw_lowest_bit(place);
        job->joints[place] = level << 1;
    }
    if (place >= ORDER_CROWD && key == keys[place - ORDER_CROWD]) {
        const bxw_vec centre = job->centres[job->items[place]];
        const bxw_vec before = job->centres[job->items[place - 1]];
        if (order_active(centre) && bxw_magnitude(bxw_subtract(centre, before)) > 0) {
            atomic_lower(&job->settled[round->index], 0);
        }
    }
}

// How many of the `room` keys after `key`, in `direction`, equal it.
BXW_SHARED uint32_t order_run_reach(const uint32_t *key, int64_t direction, uint32_t room) {
    uint32_t reach = 0;
    uint32_t leap = 1;
    while (leap <= room && key[direction * leap] == *key) {
        reach = leap;
        leap *= 2;
    }
    for (leap = reach / 2; leap; leap /= 2) {
        if (reach + leap <= room && key[direction * (reach + leap)] == *key) {
            reach += leap;
        }
    }
    return reach;
}

// The places that shared a key with `place` in the round before.
BXW_SHARED bxw_link order_run(const bxw_order_job *job, const order_round *round, uint32_t place) {
    const uint32_t *key = order_keys(job, round->index - 1) + place;
    const uint32_t before = order_run_reach(key, -1, place);
    const bxw_link run = {place - before,
                          before + 1 + order_run_reach(key, 1, job->count - 1 - place)};
    return run;
}

BXW_SHARED void order_clear_step(const bxw_order_job *job, const order_round *round, uint32_t run) {
    (void)round;
    job->runs[run] = order_bounds_make(bxw_box_empty());
}

BXW_SHARED void order_run_bounds_step(const bxw_order_job *job, const order_round *round,
                                      uint32_t place) {
    const bxw_link run = order_run(job, round, place);
    if (run.count >= ORDER_MIN_RUN) {
        order_bounds_merge(&job->runs[run.first / ORDER_MIN_RUN],
                           bxw_box_extend(bxw_box_empty(), job->centres[job->items[place]]));
    }
}

// Each place owns an equal share of all keys, and a run takes the largest aligned range that is
// sure to fit in its places' shares. Sorting then moves items within their runs alone.
BXW_SHARED void order_rekey_step(const bxw_order_job *job, const order_round *round,
                                 uint32_t place) {
    const uint32_t share_bits = 31 - bxw_highest_bit(job->count);
    const bxw_link run = order_run(job, round, place);
    uint32_t key = place << share_bits;
    if (run.count >= ORDER_MIN_RUN) {
        const uint32_t bits = bxw_highest_bit(run.count) + share_bits - 1;
        const morton_grid grid =
            morton_grid_make(order_bounds_box(job->runs[run.first / ORDER_MIN_RUN]));
        key = ((run.first << share_bits) + bxw_bits_below(bits)) & ~bxw_bits_below(bits);
        key |= morton_key(&grid, job->centres[job->items[place]]) >> (32 - bits);
    }
    order_keys(job, round->index)[place] = key;
}

// Clears what the rounds will lower.
BXW_SHARED void order_begin(const bxw_order_job *job) {
    for (int round = 0; round < ORDER_ROUNDS; round++) {
        job->settled[round] = 1;
    }
    if (job->mesh.header) {
        const bxw_faults none = {~0ULL, ~0ULL, ~0ULL};
        job->mesh.header->faults = none;
        job->mesh.header->origin = bxw_vec_make64(0, 0, 0);
    }
}

// Moves the tree's origin to the nearest point of `bounds`. A mesh around zero stays where it is.
BXW_SHARED void order_move_origin(const bxw_order_job *job, bxw_box bounds) {
    if (!bxw_box_is_empty(bounds)) {
        const bxw_vec shift = bxw_vec_make(bxw_min(bxw_max(bounds.lower.x, 0), bounds.upper.x),
                                           bxw_min(bxw_max(bounds.lower.y, 0), bounds.upper.y),
                                           bxw_min(bxw_max(bounds.lower.z, 0), bounds.upper.z));
        job->mesh.header->origin = bxw_add_scaled64(job->mesh.header->origin, bxw_widen(shift), 1);
    }
}

#endif
