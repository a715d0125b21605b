// The SAH builder's schedule. The top nodes are split a level at a time, each in pieces that
// threads share. Below them a thread takes a whole subtree, depth first, so that it stays in the
// cache. No step depends on how the work was divided, so neither does the tree.
#ifndef BOXWOOD_CPU_STAGES_SAH_H
#define BOXWOOD_CPU_STAGES_SAH_H

#include "cpu/stages/faces.h"
#include "cpu/stages/sah_small.h"

enum {
    SAH_PIECE = 4 * BXW_MAX_BINS, // the fewest faces in a piece, which so has room for its bins
    SAH_SUBTREES_A_THREAD = 8,
};

// Faces in a row. They are in the one of two arrays that their level's lowest bit names.
typedef struct sah_span {
    vbox centres;
    sah_range range;
} sah_span;

// How a node is split. If no plane parts its centres, it is cut in half.
typedef struct sah_cut {
    sah_choice plane;
    uint32_t left_count;
} sah_cut;

typedef struct sah_piece {
    vbox centres[2]; // of the faces that it sends to each side
    sah_range range;
    uint32_t node, targets[2];
} sah_piece;

typedef struct sah_top {
    sah_span span;
    sah_cut cut;
    uint32_t first_piece, piece_count;
} sah_top;

typedef struct sah_work {
    const bxw_build_job *job;
    bxw_binary_child *faces[2]; // boxes, with the face in `link`
    uint32_t *bin_words;        // each face's bin on each axis, a byte each
    f32x8 *bins;                // of the pieces
    sah_top *tops;
    sah_piece *pieces;
    sah_span *subtrees;
    uint32_t top_count, piece_count, subtree_count;
    bool ordered;     // the job's items are in Morton order
    float crowd_size; // about that of a cell of the Morton keys
    uint32_t *findings;
} sah_work;

enum { SAH_CROWDED = 1, SAH_STUCK = 2 };

// A bin has its upper corner negated, so that one minimum adds a box. Its fourth lane counts the
// faces, as the bits of a negative float, which the minimum with a link leaves alone.
#define SAH_NO_FACES 0x80800000U
#define SAH_UPPER_SIGNS ((u32x8){0, 0, 0, 0, 1U << 31, 1U << 31, 1U << 31, 0})

BXW_SHARED uint32_t sah_bin_faces(const f32x8 *bin) {
    return ((u32x8)*bin)[3] - SAH_NO_FACES;
}

BXW_SHARED void sah_bin_add(f32x8 *bin, f32x8 box, uint32_t count) {
    *bin = min8((f32x8)((u32x8)*bin + (u32x8){0, 0, 0, count}), box);
}

BXW_SHARED sah_grid sah_span_grid(const sah_work *work, const sah_span *span) {
    return sah_grid_make(vbox_plain(span->centres), sah_bin_count(work->job, span->range));
}

BXW_SHARED void sah_bin_face(f32x8 *const bins[3], const bxw_binary_child *face, uint32_t word) {
    const f32x8 box = (f32x8)((u32x8)load8(face) ^ SAH_UPPER_SIGNS);
    BXW_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t bin = axis < 2 ? word >> (8 * axis) & 0xffU : word >> 16;
        sah_bin_add(&bins[axis][bin], box, 1);
    }
}

// Bins a range of at least eight faces.
static void sah_fill_bins(const sah_work *work, const sah_grid *shared, sah_range range,
                          f32x8 *bins) {
    const sah_grid grid = *shared;
    const bxw_binary_child *faces = work->faces[range.level % 2] + range.first;
    uint32_t *words = work->bin_words + range.first;
    const f32x4 far = with_word(vbox_empty().lower, SAH_NO_FACES);
    for (uint32_t bin = 0; bin < 3 * grid.bin_count; bin++) {
        bins[bin] = join8(far, far);
    }
    for (uint32_t next = 0; next < range.count; next += 8) {
        const size_t first = bxw_umin(next, range.count - 8);
        box_rows rows;
        rows_load(&rows, faces + first);
        EACH_OF(8, l) {
            const bxw_binary_child face = rows_child(&rows, l);
            words[first + l] = sah_bin_of(&grid, face, 0) | sah_bin_of(&grid, face, 1) << 8 |
                               sah_bin_of(&grid, face, 2) << 16;
        }
    }
    f32x8 *const axes[3] = {bins, bins + grid.bin_count, bins + (2 * (size_t)grid.bin_count)};
    // Faces in a row mostly share a bin, and would wait for each other.
    const size_t quarter = range.count / 4;
    for (size_t face = 0; face < quarter; face++) {
        BXW_UNROLL
        for (size_t part = 0; part < 4; part++) {
            sah_bin_face(axes, &faces[face + (part * quarter)], words[face + (part * quarter)]);
        }
    }
    for (size_t face = 4 * quarter; face < range.count; face++) {
        sah_bin_face(axes, &faces[face], words[face]);
    }
}

BXW_SHARED uint32_t sah_faces_left(const f32x8 *bins, uint32_t bin_count, sah_choice plane) {
    uint32_t count = 0;
    for (uint32_t bin = 0; bin < plane.left; bin++) {
        count += sah_bin_faces(&bins[(plane.axis * bin_count) + bin]);
    }
    return count;
}

static sah_cut sah_sweep_bins(const sah_grid *grid, const f32x8 *bins, uint32_t face_count) {
    const float shrink = grid->shrink;
    f32x8 costs[BXW_MAX_BINS];
    u32x8 counts[BXW_MAX_BINS];
    const f32x8 far = (f32x8){0} + INFINITY;
    f32x8 lower[3] = {far, far, far};
    f32x8 negated_upper[3] = {far, far, far};
    u32x8 count = {0};
    for (size_t k = 0; k + 1 < grid->bin_count; k++) {
        const size_t y = grid->bin_count;
        const f32x8 *next = &bins[k];
        const f32x8 *last = &bins[y - 1 - k];
        box_rows rows;
        rows_gather(&rows,
                    (const void *[]){next, next + y, next + (2 * y), next, last, last + y,
                                     last + (2 * y), last},
                    0);
        f32x8 sizes[3];
        BXW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            lower[axis] = min8(lower[axis], rows.lower[axis]);
            negated_upper[axis] = min8(negated_upper[axis], rows.upper[axis]);
            sizes[axis] = -negated_upper[axis] - lower[axis];
        }
        counts[k] = count += (u32x8)rows.lower[3] - SAH_NO_FACES;
        const f32x8 areas = rows_areas(sizes, shrink);
        EACH_OF(8, l) {
            costs[k][l] = count[l] ? areas[l] * (float)(int32_t)count[l] : INFINITY;
        }
    }
    const sah_choice plane = sah_choose(costs, grid->bin_count, 9);
    return (sah_cut){plane, plane.left ? counts[plane.left - 1][plane.axis] : face_count / 2};
}

// How many faces of a part of a node go to the left of a cut in half.
BXW_SHARED uint32_t sah_faces_before(sah_range part, uint32_t middle) {
    return bxw_umin(bxw_umax(middle, part.first) - part.first, part.count);
}

BXW_SHARED uint64_t sah_bits_below(uint32_t count) {
    return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

// A bit for each of up to 64 faces that goes to the left of a plane.
BXW_SHARED uint64_t sah_lefts(const uint32_t *words, size_t count, sah_choice plane) {
    const uint32_t mask = 0xffU << (8 * plane.axis);
    const uint32_t limit = plane.left << (8 * plane.axis);
    uint64_t lefts = 0;
    for (size_t next = 0; next < count; next += 8) {
        const ptrdiff_t first = next + 8 <= count ? (ptrdiff_t)next : (ptrdiff_t)count - 8;
        const uint64_t bits = signs8(((u32x8)load8(words + first) & mask) - limit);
        lefts |= bits >> ((ptrdiff_t)next - first) << next;
    }
    return lefts;
}

// Appends the faces that `bits` names, and adds their centres to the bounds.
BXW_SHARED bxw_binary_child *sah_send(bxw_binary_child *target, const bxw_binary_child *faces,
                                      uint64_t bits, vbox *centres) {
    for (; bits; bits &= bits - 1) {
        const vbox box = vbox_load(&faces[__builtin_ctzll(bits)]);
        const f32x4 centre = vbox_centre(box);
        vbox_store(target++, box);
        *centres = vbox_union(*centres, (vbox){centre, centre});
    }
    return target;
}

// Sends a range of at least eight faces, in their order, to `targets` in the other array;
// `left_count` go to the first. Finds the bounds of each side's centres.
static void sah_move(const sah_work *work, sah_range range, sah_cut cut, const uint32_t targets[2],
                     vbox centres[2]) {
    const bxw_binary_child *faces = work->faces[range.level % 2] + range.first;
    const uint32_t *words = work->bin_words + range.first;
    bxw_binary_child *left = work->faces[!(range.level % 2)] + targets[0];
    bxw_binary_child *right = work->faces[!(range.level % 2)] + targets[1];
    vbox bounds[2] = {vbox_empty(), vbox_empty()};
    for (uint32_t first = 0; first < range.count; first += 64) {
        const sah_range run = {first, bxw_umin(range.count - first, 64), 0};
        const uint32_t before = sah_faces_before(run, cut.left_count);
        const uint64_t lefts = cut.plane.left ? sah_lefts(words + first, run.count, cut.plane)
                                              : sah_bits_below(before);
        left = sah_send(left, faces + first, lefts, &bounds[0]);
        right = sah_send(right, faces + first, lefts ^ sah_bits_below(run.count), &bounds[1]);
    }
    centres[0] = bounds[0];
    centres[1] = bounds[1];
}

BXW_SHARED void sah_set_joint(const bxw_build_job *job, sah_range range, sah_cut cut) {
    const uint32_t middle = range.first + cut.left_count;
    job->joints[middle] = order_joint(job, middle, range.level);
}

// Nodes that are still large at the deepest level keep their joints by position.
BXW_SHARED bool sah_takes_bins(const bxw_build_job *job, sah_range range) {
    return range.count > SAH_SMALL && range.level < order_position_level(job);
}

// Notes what the order would have found, as order_joint_step does, or would be needed for.
BXW_SHARED void sah_inspect(const sah_work *work, const sah_span *span) {
    if (span->range.count <= ORDER_CROWD) {
        return;
    }
    const float size = bxw_magnitude(bxw_box_size(vbox_plain(span->centres)));
    const uint32_t found = (size > 0 && size < work->crowd_size ? SAH_CROWDED : 0) |
                           (sah_takes_bins(work->job, span->range) ? 0 : SAH_STUCK);
    if (found) {
        __atomic_fetch_or(work->findings, found, __ATOMIC_RELAXED);
    }
}

static void sah_subtree(const sah_work *work, sah_span root) {
    const bxw_build_job *job = work->job;
    f32x8 bins[3 * BXW_MAX_BINS];
    sah_span stack[BXW_BINARY_MAX_DEPTH];
    stack[0] = root;
    for (uint32_t size = 1; size;) {
        const sah_range range = stack[--size].range;
        sah_inspect(work, &stack[size]);
        if (!sah_takes_bins(job, range)) {
            sah_split_small(job, work->faces[range.level % 2] + range.first, range);
            continue;
        }
        const sah_grid grid = sah_span_grid(work, &stack[size]);
        sah_fill_bins(work, &grid, range, bins);
        const sah_cut cut = sah_sweep_bins(&grid, bins, range.count);
        vbox centres[2];
        sah_move(work, range, cut, (uint32_t[]){range.first, range.first + cut.left_count},
                 centres);
        sah_set_joint(job, range, cut);
        for (int side = 1; side >= 0; side--) {
            stack[size++] = (sah_span){centres[side], sah_side_range(range, cut.left_count, side)};
        }
    }
}

static void sah_subtree_task(const void *argument, uint32_t first, uint32_t end) {
    const sah_work *work = argument;
    for (uint32_t index = first; index < end; index++) {
        sah_subtree(work, work->subtrees[index]);
    }
}

// ---- The top

BXW_SHARED f32x8 *sah_piece_bins(const sah_work *work, const sah_piece *piece) {
    return work->bins + (3 * (size_t)(piece->range.first / 4));
}

static void sah_bin_task(const void *argument, uint32_t index, uint32_t end) {
    const sah_work *work = argument;
    for (const sah_piece *piece = work->pieces + index; piece < work->pieces + end; piece++) {
        const sah_grid grid = sah_span_grid(work, &work->tops[piece->node].span);
        sah_fill_bins(work, &grid, piece->range, sah_piece_bins(work, piece));
    }
}

BXW_SHARED uint32_t sah_piece_left(const sah_work *work, const sah_piece *piece) {
    const sah_top *top = &work->tops[piece->node];
    return top->cut.plane.left
               ? sah_faces_left(sah_piece_bins(work, piece),
                                sah_bin_count(work->job, top->span.range), top->cut.plane)
               : sah_faces_before(piece->range, top->span.range.first + top->cut.left_count);
}

// Chooses a node's cut from the bins of its pieces, and tells each where its faces go.
static void sah_cut_task(const void *argument, uint32_t index, uint32_t end) {
    const sah_work *work = argument;
    for (sah_top *top = work->tops + index; top < work->tops + end; top++) {
        const sah_range range = top->span.range;
        const sah_grid grid = sah_span_grid(work, &top->span);
        sah_piece *pieces = work->pieces + top->first_piece;
        f32x8 bins[3 * BXW_MAX_BINS];
        memcpy(bins, sah_piece_bins(work, pieces), 3 * sizeof *bins * grid.bin_count);
        for (uint32_t k = 1; k < top->piece_count; k++) {
            const f32x8 *own = sah_piece_bins(work, &pieces[k]);
            for (uint32_t bin = 0; bin < 3 * grid.bin_count; bin++) {
                const f32x8 box = join8(with_word(low8(own[bin]), 0), high8(own[bin]));
                sah_bin_add(&bins[bin], box, sah_bin_faces(&own[bin]));
            }
        }
        top->cut = sah_sweep_bins(&grid, bins, range.count);
        sah_set_joint(work->job, range, top->cut);
        for (uint32_t k = 0, left = 0; k < top->piece_count; k++) {
            pieces[k].targets[0] = range.first + left;
            pieces[k].targets[1] = pieces[k].range.first + top->cut.left_count - left;
            left += sah_piece_left(work, &pieces[k]);
        }
    }
}

static void sah_move_task(const void *argument, uint32_t index, uint32_t end) {
    const sah_work *work = argument;
    for (sah_piece *piece = work->pieces + index; piece < work->pieces + end; piece++) {
        const sah_cut cut = {work->tops[piece->node].cut.plane, sah_piece_left(work, piece)};
        sah_move(work, piece->range, cut, piece->targets, piece->centres);
    }
}

// Makes a span a subtree, or a node of the next level. `share` is the faces for one thread.
static void sah_list(sah_work *work, sah_span span, uint32_t share) {
    const sah_range range = span.range;
    if (range.count <= bxw_umax(share / SAH_SUBTREES_A_THREAD, 2 * SAH_PIECE) ||
        !sah_takes_bins(work->job, range)) {
        work->subtrees[work->subtree_count++] = span;
        return;
    }
    sah_inspect(work, &span);
    const uint32_t count = bxw_umax(range.count / bxw_umax(share / 4, SAH_PIECE), 1);
    for (uint64_t k = 0; k < count; k++) {
        const uint32_t first = (uint32_t)(k * range.count / count);
        const uint32_t end = (uint32_t)((k + 1) * range.count / count);
        work->pieces[work->piece_count + k] = (sah_piece){
            .range = {range.first + first, end - first, range.level}, .node = work->top_count};
    }
    work->tops[work->top_count++] = (sah_top){span, {{0, 0}, 0}, work->piece_count, count};
    work->piece_count += count;
}

// Levels take turns with the two halves of the lists of nodes and pieces.
static void sah_split_top(bxw_pool *pool, sah_work *work, sah_span root) {
    const uint32_t share = root.range.count / (uint32_t)pool->thread_count;
    const uint32_t room = root.range.count / SAH_PIECE;
    sah_list(work, root, share);
    for (ptrdiff_t step = room; work->top_count; step = -step) {
        bxw_pool_run(pool, sah_bin_task, work, work->piece_count, 1);
        bxw_pool_run(pool, sah_cut_task, work, work->top_count, 1);
        bxw_pool_run(pool, sah_move_task, work, work->piece_count, 1);
        const sah_work done = *work;
        work->tops += step;
        work->pieces += step;
        work->top_count = work->piece_count = 0;
        for (const sah_top *top = done.tops; top < done.tops + done.top_count; top++) {
            for (int side = 0; side < 2; side++) {
                sah_span span = {vbox_empty(),
                                 sah_side_range(top->span.range, top->cut.left_count, side)};
                for (uint32_t k = 0; k < top->piece_count; k++) {
                    span.centres =
                        vbox_union(span.centres, done.pieces[top->first_piece + k].centres[side]);
                }
                sah_list(work, span, share);
            }
        }
    }
    bxw_pool_run(pool, sah_subtree_task, work, work->subtree_count, 1);
}

BXW_SHARED bxw_box sah_begin_loop(face_reader reader, const bxw_build_job *job,
                                  const sah_work *work, uint32_t first, uint32_t end) {
    bxw_binary_child *faces = work->faces[0];
    const uint32_t *items = work->ordered ? job->items : NULL;
    vbox centres = vbox_empty();
    for (uint32_t place = first; place < end; place++) {
        const uint32_t item = items ? items[place] : place;
        const vbox box = face_item_box(job, &reader, item);
        const f32x4 centre = vbox_centre(box);
        vbox_store(&faces[place], vbox_child(box, item, 0));
        centres = vbox_union(centres, (vbox){centre, centre});
        job->joints[place] = place ? order_joint(job, place, BXW_NONE) : 0;
        if (!(fabsf(centre[0]) < INFINITY) && job->report) {
            report_inactive(job, pairs_first_face(job, item));
        }
    }
    return vbox_plain(centres);
}

static bxw_box sah_begin_range(const bxw_build_job *job, const void *work, uint32_t first,
                               uint32_t end) {
    return WITH_READER(sah_begin_loop, &job->mesh, job, work, first, end);
}

// The lists fit in the room of the GPU's: for each SAH_PIECE faces there are at most two nodes and
// two pieces, and half a subtree for each level.
static_assert(2 * sizeof(sah_top) <= SAH_PIECE / SAH_SMALL * sizeof(sah_node), "tops");
static_assert(2 * sizeof(sah_piece) <= SAH_PIECE / SAH_SMALL * sizeof(sah_node), "pieces");
static_assert(BXW_BINARY_MAX_DEPTH * sizeof(sah_span) <= SAH_PIECE * sizeof(sah_range), "subtrees");

// False if a large node was left at the deepest level.
static bool sah_split_all(const bxw_team *team, bool ordered) {
    const bxw_build_job *job = team->job;
    bxw_arena arena = {job->stage, 0};
    const sah_state state = sah_divide(&arena, job->binary, pairs_item_count(job));
    uint32_t findings = 0;
    sah_work work = {.job = job,
                     .ordered = ordered,
                     .findings = &findings,
                     .faces = {state.faces, state.next_faces},
                     .bin_words = state.lefts,
                     .bins = (f32x8 *)state.bins,
                     .tops = (sah_top *)state.nodes,
                     .pieces = (sah_piece *)state.next_nodes,
                     .subtrees = (sah_span *)state.smalls};
    const bxw_box centres = bxw_team_bound_ranges(team, sah_begin_range, &work, state.count);
    order_settle(team, centres);
    work.crowd_size = bxw_magnitude(bxw_box_size(centres)) * 0x1p-11F;
    const sah_span root = {vbox_make(centres), {0, state.count, 0}};
    if (team->pool->thread_count > 1 && state.count >= BXW_CPU_GRAIN) {
        sah_split_top(team->pool, &work, root);
    } else {
        sah_subtree(&work, root);
    }
    job->header->crowded = findings & SAH_CROWDED;
    return !(findings & SAH_STUCK);
}

// The order of the faces matters only to a node that is split by position, so they start unsorted.
static void sah_stage(const bxw_team *team) {
    order_prepare(team);
    if (!sah_split_all(team, false)) {
        order_stage(team);
        sah_split_all(team, true);
    }
}

#endif
