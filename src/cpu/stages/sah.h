// The SAH builder's schedule. The top nodes are split a level at a time, each in pieces that
// threads share. Below them a thread takes a whole subtree, depth first, so that it stays in the
// cache. No step depends on how the work was divided, so neither does the tree.
#ifndef BOXWOOD_CPU_STAGES_SAH_H
#define BOXWOOD_CPU_STAGES_SAH_H

#include "cpu/stages/faces.h"
#include "cpu/stages/sah_bins.h"

enum {
    SAH_PIECE = 4 * BXW_MAX_BINS, // the fewest faces in a piece, which so has room for its bins
    SAH_SUBTREES_A_THREAD = 8,
};

typedef struct sah_span {
    vbox centres;
    sah_range range;
} sah_span;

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
    sah_faces faces;
    f32x8 *bins; // of the pieces
    sah_top *tops;
    sah_piece *pieces;
    sah_span *subtrees;
    uint32_t top_count, piece_count, subtree_count;
    bool ordered;     // the job's items are in Morton order
    float crowd_size; // about that of a cell of the Morton keys
    uint32_t *findings;
} sah_work;

enum { SAH_CROWDED = 1, SAH_STUCK = 2 };

BXW_SHARED sah_grid sah_span_grid(const sah_work *work, const sah_span *span) {
    return sah_grid_make(vbox_plain(span->centres), sah_bin_count(work->job, span->range));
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
            sah_split_small(job, work->faces.boxes[range.level % 2] + range.first, range);
            continue;
        }
        const sah_grid grid = sah_span_grid(work, &stack[size]);
        sah_fill_bins(&work->faces, &grid, range, bins);
        const sah_cut cut = sah_sweep_bins(&grid, bins, range.count);
        vbox centres[2];
        sah_move(&work->faces, range, cut, (uint32_t[]){range.first, range.first + cut.left_count},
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
        sah_fill_bins(&work->faces, &grid, piece->range, sah_piece_bins(work, piece));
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
        sah_move(&work->faces, piece->range, cut, piece->targets, piece->centres);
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
    bxw_binary_child *faces = work->faces.boxes[0];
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
                     .faces = {{state.faces, state.next_faces}, state.lefts},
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
