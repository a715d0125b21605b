// Rays that have nothing in common, many in flight at once. Each round takes every ray one node
// further, and then tests the faces that they met, a face in each lane. A ray's next node is
// fetched while the others have their turns, and no branch depends on what a ray hits.
#ifndef BOXWOOD_CPU_LANES_RAY_STREAM_H
#define BOXWOOD_CPU_LANES_RAY_STREAM_H

#include "cpu/lanes/ray_lanes.h"
#include "query/search/hits.h"

enum { FLIGHTS = 64, BLOCKS = FLIGHTS / LANES, NODE_FACES = BXW_WIDE_SLOTS * BXW_WIDE_LEAF_SIZE };

// What the test of a face reads of a ray.
typedef struct flight {
    bxw_vec origin;
    int32_t axis;
    float slope_x, slope_y, t_per_depth, t_min;
    bxw_winner winner;
    float depth_per_t;
    uint32_t ignored, row, index, unused[2];
} flight;

// A value for each ray in flight.
typedef union flight_reals {
    lanes blocks[BLOCKS];
    float each[FLIGHTS];
} flight_reals;

typedef union flight_words {
    lane_words blocks[BLOCKS];
    uint32_t each[FLIGHTS];
} flight_words;

typedef struct ray_stream {
    const bxw_ray_job *job;
    const bxw_tree_data *tree;
    list_sink *sinks;         // one for each flight if all hits are wanted, and else NULL
    uint64_t active, stopped; // a bit for each flight
    // As in bxw_ray_walk. Depths are in BXW_DEPTH_UNIT. An idle flight sits at the root, and hits
    // nothing.
    flight_reals origin[3], inverse[3], from, to;
    flight_words first, bits, size;
    flight_words first_record, pending, stored;
    const void *nodes[FLIGHTS];
    flight flights[FLIGHTS];
    bxw_branch stack[BXW_WIDE_MAX_DEPTH + 2][FLIGHTS]; // the first row is under all, and is empty
} ray_stream;

BXW_SHARED void stream_park(ray_stream *stream, uint32_t index) {
    stream->nodes[index] = stream->tree->nodes;
    stream->to.each[index] = -1;
    stream->bits.each[index] = stream->size.each[index] = 0;
}

static void stream_open(ray_stream *stream, const bxw_ray_job *job) {
    memset(stream, 0, offsetof(ray_stream, nodes));
    memset(stream->stack, 0, sizeof *stream->stack);
    stream->job = job;
    stream->tree = rays_mesh(job->batch.bare, job);
    for (uint32_t index = 0; index < FLIGHTS; index++) {
        stream_park(stream, index);
    }
}

// Where a node's planes lie along one axis: at the depth code * unit + base.
typedef struct stream_axis {
    lanes unit, near_base, far_base;
    lane_ints near[2], far[2]; // four codes each
} stream_axis;

BXW_SHARED stream_axis stream_axis_of(const void *const nodes[LANES], int axis, lanes offset,
                                      lanes cell, lanes pad, lanes inverse) {
    lanes codes[4];
    lanes_gather(nodes, offsetof(bxw_wide8_node, planes) + (sizeof(float[4]) * axis), codes);
    const lanes depth = offset * inverse;
    const lanes margin = lanes_fma(cell, lanes_constant(BXW_BYTE_PAD), pad) * lanes_fabs(inverse);
    stream_axis own = {
        .unit = cell * inverse, .near_base = depth - margin, .far_base = depth + margin};
    BXW_UNROLL
    for (int half = 0; half < 2; half++) {
        own.near[half] = (lane_ints)lanes_select(inverse < 0, codes[2 + half], codes[half]);
        own.far[half] = (lane_ints)lanes_select(inverse < 0, codes[half], codes[2 + half]);
    }
    return own;
}

// As bxw_children_load and bxw_ray_children.
BXW_SHARED lane_words stream_hits(const ray_stream *stream, uint32_t block) {
    const void *const *nodes = stream->nodes + ((size_t)block * LANES);
    lanes grid[4];
    lanes_gather(nodes, offsetof(bxw_wide8_node, grid), grid);
    lanes offsets[3];
    lanes cells[3];
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        offsets[axis] = grid[axis] - stream->origin[axis].blocks[block];
        cells[axis] = (lanes)((lane_words)grid[3] << (21 - (10 * axis)) & 0x7fe00000U);
    }
    const lanes pad = lanes_fma(lanes_magnitude(lanes_vec_make(offsets[0], offsets[1], offsets[2])),
                                lanes_constant(BXW_PAD_PER_DISTANCE),
                                lanes_fma(lanes_max3(cells[0], cells[1], cells[2]),
                                          lanes_constant(BXW_PAD_PER_SIZE * BXW_WIDE_CELLS),
                                          lanes_constant(BXW_PAD_FLOOR)));
    stream_axis axes[3];
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = stream_axis_of(nodes, axis, offsets[axis], cells[axis], pad,
                                    stream->inverse[axis].blocks[block]);
    }
    lane_words hits = {0};
    BXW_UNROLL
    for (int slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        lanes entry = stream->from.blocks[block];
        lanes exit = stream->to.blocks[block];
        BXW_UNROLL
        for (const stream_axis *axis = axes; axis < axes + 3; axis++) {
            entry = lanes_max(lanes_fma(lanes_of_byte(axis->near[slot / 4], slot % 4), axis->unit,
                                        axis->near_base),
                              entry);
            exit = lanes_min(
                lanes_fma(lanes_of_byte(axis->far[slot / 4], slot % 4), axis->unit, axis->far_base),
                exit);
        }
        hits |= (lane_words)(entry <= exit) & bxw_slot_bits((uint32_t)slot);
    }
    return hits & (lane_words)((lane_ints)grid[3] != 0);
}

// What a round has found for each flight, and what its stack is to do.
typedef struct stream_turn {
    flight_words first, bits; // the branch below the node
    flight_words places;      // of the top of the stack
    bxw_branch branches[FLIGHTS];
} stream_turn;

BXW_SHARED void stream_visit(ray_stream *stream, stream_turn *turn, uint32_t block) {
    lanes links[4];
    const lane_words boxes = stream_hits(stream, block);
    lanes_gather(stream->nodes + ((size_t)block * LANES), offsetof(bxw_wide8_node, links), links);
    const lane_words present = (lane_words)links[2];
    const lane_words hits = boxes & present;
    stream->first_record.blocks[block] = (lane_words)links[1];
    stream->pending.blocks[block] = hits & ~BXW_INNER_BITS;
    stream->stored.blocks[block] = present & ~BXW_INNER_BITS;
    turn->first.blocks[block] = (lane_words)links[0];
    turn->bits.blocks[block] = (hits & BXW_INNER_BITS) | (present & BXW_INNER_BITS) >> 3;
    turn->places.blocks[block] =
        (stream->size.blocks[block] * FLIGHTS) + (lane_words)lanes_index() + (block * LANES);
}

// Every flight writes its branch above its stack and reads the top, whichever it will need.
BXW_SHARED void stream_exchange(ray_stream *stream, stream_turn *turn, uint32_t block) {
    bxw_branch *stack = &stream->stack[0][0];
    EACH_LANE(lane) {
        const uint32_t index = (block * LANES) + lane;
        bxw_branch *top = stack + turn->places.each[index];
        top[FLIGHTS] = (bxw_branch){stream->first.each[index], stream->bits.each[index]};
        turn->branches[index] = *top;
    }
}

BXW_SHARED lane_words lanes_pick(lane_ints mask, lane_words a, lane_words b) {
    return (lane_words)lanes_select_int(mask, (lane_ints)a, (lane_ints)b);
}

// As bxw_ray_visit_node chooses. Returns the lanes that have a next node.
BXW_SHARED uint32_t stream_choose(ray_stream *stream, const stream_turn *turn, uint32_t block,
                                  lane_words *next) {
    lane_words first;
    lane_words bits;
    lanes_split(turn->branches + ((size_t)block * LANES), &first, &bits);
    const lane_ints has_own = (stream->bits.blocks[block] & BXW_INNER_BITS) != 0;
    const lane_ints has_new = (turn->bits.blocks[block] & BXW_INNER_BITS) != 0;
    first = lanes_pick(has_new, turn->first.blocks[block],
                       lanes_pick(has_own, stream->first.blocks[block], first));
    bits = lanes_pick(has_new, turn->bits.blocks[block],
                      lanes_pick(has_own, stream->bits.blocks[block], bits));
    lane_words choice = bits & BXW_INNER_BITS;
    const lane_ints goes_on = choice != 0;
    // It grows with both, and shrinks with neither.
    stream->size.blocks[block] += (lane_words)((-1 - has_own - has_new) & goes_on);
    const uint32_t lower_slots[3] = {0x0f0f0f0fU, 0x00ff00ffU, 0x0000ffffU};
    BXW_UNROLL
    for (int axis = 2; axis >= 0; axis--) {
        const lane_words preferred =
            choice & ((lane_words)(stream->inverse[axis].blocks[block] < 0) ^ lower_slots[axis]);
        choice = lanes_pick(preferred == 0, choice, preferred);
    }
    const lane_words before = bits & (BXW_INNER_BITS >> 3) & ((choice >> 3) - 1);
    *next = (first + ((before * 0x11111111U) >> 28)) & (lane_words)goes_on;
    stream->first.blocks[block] = first;
    stream->bits.blocks[block] = bits ^ choice;
    return lanes_bits(goes_on);
}

// As hits_test_bare, for a face that the ray meets.
static void stream_list(ray_stream *stream, const flight *ray, float t, uint32_t record) {
    const bxw_line line = {ray->origin, ray->slope_x, ray->slope_y, ray->t_per_depth, ray->axis};
    const bxw_triangle face = bxw_tree_triangle(BXW_LAYOUT_WIDE8, stream->tree, record);
    list_sink *sink = &stream->sinks[ray->index];
    if (t > ray->winner.measure || !bxw_shadow_crossing(bxw_project(line, face))) {
        return;
    }
    if (list_only_counts(sink)) {
        sink->count++;
        return;
    }
    const list_item item = hits_bare_item(stream->tree, t, record);
    list_put(sink, &item);
}

BXW_SHARED void stream_offer(ray_stream *stream, flight *ray, float t, uint32_t record) {
    const bxw_tree_data *tree = stream->tree;
    if (ray->ignored != BXW_NONE && tree->faces[record] == ray->ignored) {
        return;
    }
    if (stream->sinks) {
        stream_list(stream, ray, t, record);
        return;
    }
    bxw_winner_offer(BXW_LAYOUT_WIDE8, &ray->winner, tree, t, record);
    stream->to.each[ray->index] = fabsf(ray->winner.measure) * ray->depth_per_t * BXW_DEPTH_UNIT;
    stream->stopped |= (uint64_t)(ray->winner.record != BXW_NONE) << ray->index;
}

BXW_SHARED void stream_test(ray_stream *stream, const void *const rays[LANES],
                            const void *const records[LANES], uint32_t count) {
    lanes start[4];
    lanes aim[4];
    lanes_gather(rays, offsetof(flight, origin), start);
    lanes_gather(rays, offsetof(flight, slope_x), aim);
    const lanes_line line = {
        {start[0], start[1], start[2]}, aim[0], aim[1], aim[2], (lane_ints)start[3]};
    const lanes t = lanes_ray_triangle(line, lanes_gather_triangle(records)).measure;
    EACH_BIT(lane, lanes_bits(t >= aim[3]) & bxw_bits_below(count)) {
        stream_offer(stream, (flight *)rays[lane], t[lane],
                     (uint32_t)((const bxw_record *)records[lane] - stream->tree->records));
    }
}

// Each pass takes one face of each flight that has any.
BXW_SHARED void stream_test_faces(ray_stream *stream, uint64_t holders) {
    const void *rays[(FLIGHTS * NODE_FACES) + LANES];
    const void *records[(FLIGHTS * NODE_FACES) + LANES];
    const bxw_record *all = stream->tree->records;
    size_t total = 0;
    while (holders) {
        flight_words taken;
        uint64_t left = 0;
        for (uint32_t block = 0; block < BLOCKS; block++) {
            const lane_words pending = stream->pending.blocks[block];
            taken.blocks[block] = stream->stored.blocks[block] & ~pending & (pending - 1);
            stream->pending.blocks[block] = pending & (pending - 1);
            left |= (uint64_t)lanes_bits((lane_ints)stream->pending.blocks[block] > 0)
                    << (block * LANES);
        }
        for (; holders; holders &= holders - 1) {
            const size_t index = (size_t)__builtin_ctzll(holders);
            const bxw_record *record =
                all + (stream->first_record.each[index] + bxw_count_bits(taken.each[index]));
            __builtin_prefetch(record);
            __builtin_prefetch((const char *)(record + 1) - 1);
            rays[total] = &stream->flights[index];
            records[total++] = record;
        }
        holders = left;
    }
    for (size_t lane = 0; total && lane < LANES; lane++) {
        rays[total + lane] = rays[0];
        records[total + lane] = records[0];
    }
    for (size_t first = 0; first < total; first += LANES) {
        stream_test(stream, rays + first, records + first,
                    bxw_umin((uint32_t)(total - first), LANES));
    }
}

#define EACH_BUSY_BLOCK(block, stream)                                                             \
    for (uint32_t block = 0; (block) < BLOCKS; (block)++)                                          \
        if ((stream)->active >> ((block) * LANES) & bxw_bits_below(LANES))

static void stream_round(ray_stream *stream) {
    const bxw_wide8_node *nodes = stream->tree->nodes;
    stream_turn turn;
    uint64_t holders = 0;
    uint64_t going = 0;
    EACH_BUSY_BLOCK(block, stream) {
        stream_visit(stream, &turn, block);
        holders |= (uint64_t)lanes_bits((lane_ints)stream->pending.blocks[block] > 0)
                   << (block * LANES);
    }
    EACH_BUSY_BLOCK(block, stream) {
        stream_exchange(stream, &turn, block);
    }
    flight_words next;
    EACH_BUSY_BLOCK(block, stream) {
        going |= (uint64_t)stream_choose(stream, &turn, block, &next.blocks[block])
                 << (block * LANES);
    }
    EACH_BUSY_BLOCK(block, stream) {
        EACH_LANE(lane) {
            const bxw_wide8_node *node = nodes + next.each[(block * LANES) + lane];
            __builtin_prefetch(node);
            __builtin_prefetch((const char *)(node + 1) - 1);
            stream->nodes[(block * LANES) + lane] = node;
        }
    }
    stream->stopped = 0;
    stream_test_faces(stream, holders);
    going &= stream->job->occluded.data ? ~stream->stopped : going;
    for (uint64_t done = stream->active & ~going; done; done &= done - 1) {
        const uint32_t index = (uint32_t)__builtin_ctzll(done);
        const flight *ray = &stream->flights[index];
        if (stream->sinks) {
            list_close(&stream->job->list, ray->row, &stream->sinks[index]);
        } else {
            rays_put(stream->job, ray->row, ray->winner);
        }
        stream_park(stream, index);
    }
    stream->active &= going;
}

// Returns the ray's flight.
BXW_SHARED uint32_t stream_add(ray_stream *stream, const ray_lanes *rays, uint32_t lane,
                               uint32_t row) {
    while (stream->active == UINT64_MAX) {
        stream_round(stream);
    }
    const uint32_t index = (uint32_t)__builtin_ctzll(~stream->active);
    stream->active |= 1ULL << index;
    const lanes_line *line = &rays->line;
    flight *ray = &stream->flights[index];
    stream->origin[0].each[index] = ray->origin.x = line->origin.x[lane];
    stream->origin[1].each[index] = ray->origin.y = line->origin.y[lane];
    stream->origin[2].each[index] = ray->origin.z = line->origin.z[lane];
    stream->inverse[0].each[index] = rays->inverse.x[lane];
    stream->inverse[1].each[index] = rays->inverse.y[lane];
    stream->inverse[2].each[index] = rays->inverse.z[lane];
    ray->axis = line->axis[lane];
    ray->slope_x = line->slope_x[lane];
    ray->slope_y = line->slope_y[lane];
    ray->t_per_depth = line->t_per_depth[lane];
    ray->t_min = rays->t_min[lane];
    ray->winner = (bxw_winner){rays->best[lane], (uint32_t)rays->record[lane]};
    ray->depth_per_t = rays->depth_per_t[lane];
    ray->ignored = (uint32_t)rays->ignored[lane];
    ray->row = row;
    ray->index = index;
    stream->from.each[index] = ray->t_min * ray->depth_per_t * BXW_DEPTH_UNIT;
    stream->to.each[index] = fabsf(ray->winner.measure) * ray->depth_per_t * BXW_DEPTH_UNIT;
    return index;
}

BXW_SHARED void stream_finish(ray_stream *stream) {
    while (stream->active) {
        stream_round(stream);
    }
}

#endif
