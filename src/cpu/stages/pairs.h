// Pairing's schedule: a block of faces takes all its steps while it is in the cache, and each
// shared edge is weighed once. No pair reaches from one block into the next.
#ifndef BOXWOOD_CPU_STAGES_PAIRS_H
#define BOXWOOD_CPU_STAGES_PAIRS_H

#include "build/pairs.h"
#include "cpu/stages/faces.h"

// A number for each of the faces whose neighbours are found together.
#ifdef __AVX2__
typedef uint16_t pairs_run __attribute__((vector_size(32)));
#else
typedef uint16_t pairs_run __attribute__((vector_size(16)));
#endif

enum {
    PAIRS_BLOCK = 1024,
    PAIRS_AHEAD = 3, // neighbours that a face looks at, of those that follow it
    PAIRS_RUN = sizeof(pairs_run) / sizeof(uint16_t),
    PAIRS_BEYOND = PAIR_REACH + PAIRS_RUN, // zeros after the last corner
};

typedef struct pairs_block {
    bxw_binary_child boxes[PAIRS_BLOCK];
    // As in pairs_state, but half as long, so that a vector compares twice as many.
    uint16_t corners[3][PAIRS_BLOCK + PAIRS_BEYOND] ROW_ALIGN;
    uint32_t words[PAIRS_BLOCK]; // neighbours, then least bids
    // Each edge's earlier face, and above that how much later the other is.
    uint16_t edges[(PAIRS_AHEAD * PAIRS_BLOCK) + 8];
    uint32_t bids[(PAIRS_AHEAD * PAIRS_BLOCK) + 8];
    uint32_t first, count, edge_count;
} pairs_block;

BXW_SHARED void pairs_block_read(face_reader reader, pairs_block *block) {
    enum { RUN = 32 };
    const uint32_t count = block->count;
    for (uint32_t start = 0; start < count; start += RUN) {
        bxw_record records[RUN];
        uint32_t hashes[3][RUN] ROW_ALIGN;
        for (uint32_t k = 0; k < RUN; k++) {
            const uint32_t face = block->first + bxw_umin(start + k, count - 1);
            vbox_store(&block->boxes[start + k], face_read(&reader, face, &records[k]));
        }
        for (size_t k = 0; k < RUN; k += 8) {
            f32x8 rows[3][4];
            BXW_UNROLL
            for (int corner = 2; corner >= 0; corner--) {
                load_rows(&records[k].corners[corner], sizeof *records, rows[corner]);
                EACH_OF(8, l) {
                    hashes[corner][k + l] = pairs_hash(rows_vec(rows[corner], l), rows[2][0][l]);
                }
            }
        }
        for (int corner = 0; corner < 3; corner++) {
            for (size_t k = 0; k < RUN; k++) {
                const uint32_t hash = hashes[corner][k];
                block->corners[corner][start + k] = (uint16_t)(hash >> 16 | (hash & 1U));
            }
        }
    }
    for (int corner = 0; corner < 3; corner++) {
        memset(&block->corners[corner][count], 0, PAIRS_BEYOND * sizeof(uint16_t));
    }
}

// As pairs_share_edge for a run of faces, with a bit for each of up to 16 gaps from `least` on.
BXW_SHARED pairs_run pairs_block_compare(const pairs_block *block, size_t first, size_t least,
                                         size_t gaps) {
    pairs_run own[3];
    BXW_UNROLL
    for (int k = 0; k < 3; k++) {
        memcpy(&own[k], &block->corners[k][first], sizeof *own);
    }
    pairs_run bits = {0};
    while (gaps--) {
        pairs_run shared = {0}; // negated, so one more is negative for two corners or three
        BXW_UNROLL
        for (int k = 0; k < 3; k++) {
            pairs_run other;
            memcpy(&other, &block->corners[k][first + least + gaps], sizeof other);
            shared += (pairs_run)((other == own[0]) | (other == own[1]) | (other == own[2]));
        }
        bits += bits + ((shared + 1) >> 15);
    }
    return bits & (pairs_run)(own[0] != 0);
}

BXW_SHARED void pairs_block_find_edges(pairs_block *block) {
    const size_t count = block->count;
    for (size_t face = 0; face < count; face += PAIRS_RUN) {
        const pairs_run near = pairs_block_compare(block, face, 1, 16);
        const pairs_run far = pairs_block_compare(block, face, 17, PAIR_REACH - 16);
        EACH_OF(PAIRS_RUN, l) {
            block->words[face + l] = (uint32_t)far[l] << 16 | near[l];
        }
    }
    uint16_t *edge = block->edges;
    for (uint32_t face = 0; face < count; face++) {
        uint32_t gaps = block->words[face];
        BXW_UNROLL
        for (int k = 0; k < PAIRS_AHEAD; k++, gaps &= gaps - 1) {
            *edge = (uint16_t)(face + (PAIRS_BLOCK * (bxw_lowest_bit(gaps | 1U << 31) + 1)));
            edge += gaps != 0;
        }
    }
    block->edge_count = (uint32_t)(edge - block->edges);
    memset(edge, 0, 8 * sizeof *edge);
}

BXW_SHARED void pairs_block_bid(pairs_block *block) {
    for (size_t first = 0; first < block->edge_count; first += 8) {
        const uint16_t *edges = &block->edges[first];
        const void *sources[2][8];
        uint32_t wide_edges[8];
        BXW_UNROLL
        for (int k = 0; k < 8; k++) {
            sources[0][k] = &block->boxes[edges[k] % PAIRS_BLOCK];
            sources[1][k] = &block->boxes[(edges[k] % PAIRS_BLOCK) + (edges[k] / PAIRS_BLOCK)];
        }
        for (int k = 0; k < 8; k++) {
            wide_edges[k] = edges[k];
        }
        box_rows own;
        box_rows theirs;
        rows_gather(&own, sources[0], 0);
        rows_gather(&theirs, sources[1], 0);
        EACH_OF(8, l) {
            block->bids[first + l] = pairs_bid(rows_box(&own, l), rows_box(&theirs, l),
                                               wide_edges[l], wide_edges[l] / PAIRS_BLOCK);
        }
    }
}

// Pairs the faces that choose each other, and keeps the edges between faces that are still free.
BXW_SHARED void pairs_block_match(pairs_block *block, int8_t *partners) {
    uint32_t *least = block->words;
    const uint32_t count = block->edge_count;
    memset(least, 0xff, block->count * sizeof *least);
    for (size_t k = 0; k < count; k++) {
        const size_t face = block->edges[k] % PAIRS_BLOCK;
        const size_t other = face + (block->edges[k] / PAIRS_BLOCK);
        const uint32_t bid = block->bids[k];
        least[face] = bxw_umin(least[face], bid);
        least[other] = bxw_umin(least[other], bid - 1);
    }
    for (size_t k = 0; k < count; k++) {
        const size_t face = block->edges[k] % PAIRS_BLOCK;
        const size_t gap = block->edges[k] / PAIRS_BLOCK;
        const uint32_t bid = block->bids[k];
        const bool mutual = !((least[face] ^ bid) | (least[face + gap] ^ (bid - 1)));
        const int step = (int)pick(mutual, (uint32_t)gap, 0);
        partners[face] = (int8_t)(partners[face] + step);
        partners[face + gap] = (int8_t)(partners[face + gap] - step);
    }
    size_t kept = 0;
    for (size_t k = 0; k < count; k++) {
        const uint16_t edge = block->edges[k];
        const int8_t *own = &partners[edge % PAIRS_BLOCK];
        block->edges[kept] = edge;
        block->bids[kept] = block->bids[k];
        kept += !(own[0] | own[edge / PAIRS_BLOCK]);
    }
    block->edge_count = (uint32_t)kept;
}

// The stage's scratch has a word for each block: first its count of references, then their place.
static void pairs_task(const void *argument, uint32_t first, uint32_t end) {
    const bxw_build_job *job = argument;
    int8_t *partners = job->partners + first;
    pairs_block block;
    block.first = first;
    block.count = end - first;
    WITH_READER(pairs_block_read, &job->mesh, &block);
    pairs_block_find_edges(&block);
    pairs_block_bid(&block);
    memset(partners, 0, block.count);
    for (int round = 0; round < PAIR_ROUNDS; round++) {
        pairs_block_match(&block, partners);
    }
    uint32_t references = 0;
    for (uint32_t face = 0; face < block.count; face++) {
        references += partners[face] >= 0;
    }
    ((uint32_t *)job->stage)[first / PAIRS_BLOCK] = references;
}

static void pairs_list_task(const void *argument, uint32_t first, uint32_t end) {
    const bxw_build_job *job = argument;
    const int8_t *partners = job->partners;
    uint32_t *reference = job->references + ((const uint32_t *)job->stage)[first / PAIRS_BLOCK];
    while (partners[end - 1] < 0) {
        end--;
    }
    for (uint32_t face = first; face < end; face++) {
        *reference = face;
        reference += partners[face] >= 0;
    }
}

static void pair_stage(const bxw_team *team) {
    const bxw_build_job *job = team->job;
    bxw_pool_run(team->pool, pairs_task, job, job->count, PAIRS_BLOCK);
    job->header->pair_count =
        job->count - team_scan(team, (uint32_t *)job->stage, divide_up(job->count, PAIRS_BLOCK));
    bxw_pool_run(team->pool, pairs_list_task, job, job->count, PAIRS_BLOCK);
}

// The steps of unpairing, with no branch on whether a face has a partner.
static void unpair_save_range(const bxw_build_job *shared_job, const void *shared, uint32_t first,
                              uint32_t end) {
    const bxw_build_job job = *shared_job;
    const pairs_state state = *(const pairs_state *)shared;
    for (uint32_t place = first; place < end; place++) {
        unpair_save_step(&job, &state, place);
    }
}

static void unpair_spread_range(const bxw_build_job *job, const void *shared, uint32_t first,
                                uint32_t end) {
    const pairs_state state = *(const pairs_state *)shared;
    const int8_t *partners = job->partners;
    uint32_t *items = job->items;
    uint32_t *joints = job->joints;
    for (uint32_t place = first; place < end; place++) {
        const uint32_t face = state.corners[place];
        const uint32_t target = state.places[place];
        const int8_t partner = partners[face];
        items[target + (partner != 0)] = face + partner;
        joints[target + (partner != 0)] = PAIR_LEVEL << 1;
        items[target] = face;
        joints[target] = state.neighbours[place];
    }
}

#endif
