// Closest points for a packet of neighbouring points, which take one walk.
//
// Each child of a node is tested against every point, and each face is screened likewise. Few
// points pass any one face, so those pairs wait in a queue until they fill vectors for the full
// test.
#include "query/points.h"
#include "cpu/lanes/slots.h"
#include "cpu/lanes/tasks.h"

enum {
    PACKET_POINTS = 32,
    PACKET_VECTORS = PACKET_POINTS / LANES,
    QUEUE = (1 + BXW_WIDE_LEAF_SIZE) * PACKET_POINTS
};

// `vectors` is a constant in each caller.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define EACH_VECTOR(k) _Pragma("GCC unroll 8") for (int k = 0; (k) < vectors; (k)++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct packet {
    lanes_vec points[PACKET_VECTORS];
    lanes bounds[PACKET_VECTORS]; // on each answer; NaN for a lane without a query
    eight centre;
    const bxw_tree_data *tree;
    bxw_corner positions[PACKET_POINTS];
    // The measure above the face, so the least is the winner of bxw_winner_offer.
    uint64_t ranks[PACKET_POINTS];
    uint32_t records[PACKET_POINTS];
    uint32_t pair_count;
    uint8_t pair_points[QUEUE];
    uint32_t pair_records[QUEUE];
} packet;

// A node on the way down.
typedef struct level {
    lanes squares[BXW_WIDE_SLOTS][PACKET_VECTORS]; // of the distance to each child's box
    eight order;
    bxw_wide_links links;
    float pad;
    uint32_t left; // the children that are still to be visited
} level;

// Covers what bxw_children_load and bxw_nearest_limit pad by, along all three axes.
#define REACH_PER_BOUND (1 + (4 * BXW_PAD_PER_DISTANCE))
#define REACH_PER_SIZE (2 * BXW_PAD_PER_SIZE)
#define REACH_FLOOR 0x1p-62F // its square is a normal float

// Tests the last `count` pairs of the queue.
static void test_pairs(int vectors, packet *own, uint32_t count) {
    own->pair_count -= count;
    uint8_t *points = own->pair_points + own->pair_count;
    uint32_t *records = own->pair_records + own->pair_count;
    lanes distances[(QUEUE / LANES) + 1];
    for (uint32_t first = 0; first < count; first += LANES) {
        const void *point_rows[LANES];
        const void *record_rows[LANES];
        EACH_LANE(lane) {
            point_rows[lane] = &own->positions[points[first + lane]];
            record_rows[lane] = &own->tree->records[records[first + lane]];
        }
        distances[first / LANES] = lanes_point_triangle(lanes_gather_vec(point_rows, 0),
                                                        lanes_gather_triangle(record_rows))
                                       .measure;
    }
    const uint32_t *faces = own->tree->faces;
    for (size_t pair = 0; pair < count; pair++) {
        const size_t index = points[pair];
        const uint32_t record = records[pair];
        const uint64_t rank =
            (uint64_t)bxw_float_bits(((const float *)distances)[pair]) << 32 | faces[record];
        const uint64_t before = own->ranks[index];
        own->records[index] ^= (own->records[index] ^ record) & (0U - (rank < before));
        own->ranks[index] = rank < before ? rank : before;
    }
    EACH_VECTOR(k) {
        lane_words winners;
        lane_words measures;
        lanes_split(own->ranks + ((size_t)k * LANES), &winners, &measures);
        own->bounds[k] = lanes_min((lanes)measures, own->bounds[k]);
    }
}

BXW_SHARED void queue_pairs(int vectors, packet *own, uint32_t points, uint32_t record) {
    // The places of the bits of each number, a byte each.
    static const uint32_t places[16] = {0,     0,       1,       0x100,    2,     0x200,
                                        0x201, 0x20100, 3,       0x300,    0x301, 0x30100,
                                        0x302, 0x30200, 0x30201, 0x3020100};
    const lane_ints records = lanes_of_int(record);
    uint32_t count = own->pair_count;
    EACH_VECTOR(k) {
        memcpy(own->pair_records + count + ((size_t)k * LANES), &records, sizeof records);
    }
    BXW_UNROLL
    for (uint32_t first = 0; first < (uint32_t)vectors * LANES; first += 4) {
        const uint32_t four = places[points >> first & 15U] + (first * 0x01010101U);
        memcpy(own->pair_points + count, &four, sizeof four);
        count += bxw_count_bits(points >> first & 15U);
    }
    own->pair_count = count;
}

// Queues the points that pass the screen of bxw_nearest_screen. No answer is further than the
// face's first vertex, which bounds it before any full test.
BXW_SHARED void screen_face(int vectors, packet *own, uint32_t record, uint32_t reached) {
    const bxw_corner *corners = own->tree->records[record].corners;
    __builtin_prefetch(&own->tree->faces[record]);
    const eight first = slots_of_position(&corners[0]);
    const eight ab = slots_of_position(&corners[1]) - first;
    const eight ac = slots_of_position(&corners[2]) - first;
    const eight size = slots_greatest_axis(slots_max(slots_abs(ab), slots_abs(ac)));
    // The two powers of two leave products that underflow or overflow to the full test.
    const lanes pad =
        lanes_constant(size[0] < 0x1p59F ? fmaf(size[0], REACH_PER_SIZE, 0x1p-50F) : INFINITY);
    uint32_t passed = 0;
    EACH_VECTOR(k) {
        const lanes_vec a = lanes_subtract(lanes_constant_vec(corners[0].position), own->points[k]);
        const lanes squared = lanes_dot(a, a);
        const lanes dip =
            lanes_min(lanes_dot(a, lanes_of_axes(ab)), lanes_dot(a, lanes_of_axes(ac)));
        const lanes length = lanes_sqrt(squared);
        const lanes slack = lanes_fma(length, lanes_constant(REACH_PER_BOUND - 1), pad);
        const lanes least = squared + lanes_min(dip, lanes_constant(0));
        passed |= lanes_bits(least > (own->bounds[k] + slack) * length) << (k * LANES);
        own->bounds[k] = lanes_min(length + slack, own->bounds[k]);
    }
    queue_pairs(vectors, own, reached & ~passed, record);
}

// The points that are within their bounds of a child.
BXW_SHARED uint32_t reaching(int vectors, const packet *own, const level *top, uint32_t slot) {
    uint32_t points = 0;
    EACH_VECTOR(k) {
        const lanes reach =
            lanes_fma(own->bounds[k], lanes_constant(REACH_PER_BOUND), lanes_constant(top->pad));
        points |= lanes_bits(top->squares[slot][k] <= reach * reach) << (k * LANES);
    }
    return points;
}

BXW_SHARED void open_node(int vectors, const packet *own, level *top, const bxw_wide8_node *node) {
    const eight cell = slots_grid_cell(node);
    const eight centre = own->centre - slots_grid_origin(node);
    float planes[3][2][BXW_WIDE_SLOTS];
    eight order = slots_of(0);
    BXW_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const eight unit = slots_of(cell[axis]);
        const eight lower = (slots_of_bytes(node->planes[axis][0]) - BXW_BYTE_PAD) * unit;
        const eight upper = (slots_of_bytes(node->planes[axis][1]) + BXW_BYTE_PAD) * unit;
        memcpy(planes[axis][0], &lower, sizeof lower);
        memcpy(planes[axis][1], &upper, sizeof upper);
        // As in bxw_nearest_lead_of.
        const eight before = lower - centre[axis];
        const eight after = centre[axis] - upper;
        const eight gap = slots_max(slots_max(before, after), slots_of(0));
        order = slots_fma(gap, gap, slots_fma(before - after, (before - after) / 128, order));
    }
    top->order = order;
    top->pad = fmaf(slots_greatest_axis(cell)[0], REACH_PER_SIZE * BXW_WIDE_CELLS, REACH_FLOOR);
    top->links = node->links;
    lanes_vec points[PACKET_VECTORS];
    lanes limits[PACKET_VECTORS];
    EACH_VECTOR(k) {
        points[k] = lanes_subtract(own->points[k], lanes_constant_vec(node->grid.origin));
        const lanes reach =
            lanes_fma(own->bounds[k], lanes_constant(REACH_PER_BOUND), lanes_constant(top->pad));
        limits[k] = reach * reach;
    }
    uint32_t left = 0;
    BXW_EACH_SLOT
    for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
        const lanes_vec lower = lanes_constant_vec(
            bxw_vec_make(planes[0][0][slot], planes[1][0][slot], planes[2][0][slot]));
        const lanes_vec upper = lanes_constant_vec(
            bxw_vec_make(planes[0][1][slot], planes[1][1][slot], planes[2][1][slot]));
        lane_ints within = {0};
        EACH_VECTOR(k) {
            const lanes_vec gap =
                lanes_subtract(points[k], lanes_least(lanes_greatest(points[k], lower), upper));
            top->squares[slot][k] = lanes_dot(gap, gap);
            within |= top->squares[slot][k] <= limits[k];
        }
        left = left >> 4 | ((0U - lanes_bits(within)) & bxw_slot_bits(7));
    }
    top->left = left & slots_present(node);
}

BXW_SHARED void search(int vectors, packet *own) {
    const bxw_wide8_node *nodes = own->tree->nodes;
    level levels[BXW_WIDE_MAX_DEPTH + 1];
    level *top = levels;
    open_node(vectors, own, top, nodes);
    for (;;) {
        while (!top->left) {
            if (top-- == levels) {
                return;
            }
        }
        const uint32_t slot = slots_least(top->order, top->left);
        top->left &= ~bxw_slot_bits(slot);
        const uint32_t reached = reaching(vectors, own, top, slot);
        if (!reached) {
            continue;
        }
        const bxw_link link = bxw_wide_link(top->links, slot);
        if (!link.count) {
            open_node(vectors, own, ++top, &nodes[link.first]);
            continue;
        }
        for (uint32_t k = 0; k < link.count; k++) {
            screen_face(vectors, own, link.first + k, reached);
        }
        if (own->pair_count >= (uint32_t)vectors * LANES) {
            test_pairs(vectors, own, own->pair_count / LANES * LANES);
        }
    }
}

BXW_SHARED void search_packet(int vectors, const bxw_point_job *job, uint32_t first,
                              uint32_t count) {
    packet own;
    own.tree = &job->batch.tree;
    own.pair_count = 0;
    memset(own.points, 0, sizeof own.points);
    memset(own.ranks, 0, sizeof own.ranks);
    EACH_VECTOR(k) {
        own.bounds[k] = lanes_constant(NAN);
    }
    uint32_t rows[PACKET_POINTS];
    bxw_box box = bxw_box_empty();
    for (uint32_t index = 0; index < count; index++) {
        const point_query query = points_query(job, first + index);
        rows[index] = query.row;
        __builtin_prefetch(
            job->batch.measure.data ? bxw_array_element(&job->batch.measure, query.row, 0) : NULL);
        own.positions[index] = (bxw_corner){query.position, 0};
        own.ranks[index] = (uint64_t)bxw_float_bits(fabsf(query.max_distance)) << 32 | BXW_NONE;
        own.records[index] = BXW_NONE;
        if (bxw_nearest_is_valid(query.position, query.max_distance)) {
            own.points[index / LANES].x[index % LANES] = query.position.x;
            own.points[index / LANES].y[index % LANES] = query.position.y;
            own.points[index / LANES].z[index % LANES] = query.position.z;
            own.bounds[index / LANES][index % LANES] = query.max_distance;
            box = bxw_box_extend(box, query.position);
        }
    }
    own.centre = slots_twice(&(bxw_corner){bxw_box_centre(box), 0});
    if (!bxw_box_is_empty(box)) {
        search(vectors, &own);
    }
    memset(own.pair_points + own.pair_count, 0, LANES);
    memset(own.pair_records + own.pair_count, 0, sizeof(lanes));
    test_pairs(vectors, &own, own.pair_count);
    for (uint32_t index = 0; index < count; index++) {
        batch_store_winner(
            BXW_LAYOUT_WIDE8, &job->batch, rows[index],
            (bxw_winner){bxw_bits_float((uint32_t)(own.ranks[index] >> 32)), own.records[index]});
    }
}

BXW_SHARED void search_range(int vectors, const bxw_point_job *job, uint32_t first, uint32_t end) {
    const uint32_t size = (uint32_t)vectors * LANES;
    for (; first < end; first += size) {
        for (uint32_t turn = first + size; job->order && turn < bxw_umin(first + (2 * size), end);
             turn++) {
            __builtin_prefetch(bxw_array_element(&job->positions, job->order[turn], 0));
        }
        search_packet(vectors, job, first, bxw_umin(size, end - first));
    }
}

void CPU_NAME(search_dense)(const void *job, uint32_t first, uint32_t end) {
    search_range(PACKET_VECTORS, job, first, end);
}

void CPU_NAME(search_sparse)(const void *job, uint32_t first, uint32_t end) {
    search_range(1, job, first, end);
}
