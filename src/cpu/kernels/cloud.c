// The points near a point on the CPU.
#include "query/search/cloud.h"

#include "cpu/kernel.h"

typedef struct waiting_node {
    int32_t key; // as from bxw_nearest_key
    uint32_t node;
} waiting_node;

// Points are gathered in any order, and sorted when there are twice as many as are wanted.
enum { MOST_GATHERED = (2 * SEARCH_FEW) + (BXW_WIDE_SLOTS * BXW_WIDE_LEAF_SIZE) };

// Fewer are kept in order as they come, which shrinks the bound sooner.
enum { LEAST_TO_GATHER = 16 };

typedef struct few_search {
    cloud_query query;
    list_span kept;
    uint32_t k;
} few_search;

// Ranks the items by rough keys, in vector code, which leaves insertion little to do.
BXW_SHARED void sort_gathered(bool precise, list_span span) {
    enum { BLOCK = 32, ROOM = (MOST_GATHERED + BLOCK - 1) / BLOCK * BLOCK };
    _Static_assert(MOST_GATHERED <= 256, "a place is the last byte of a key");
    int32_t keys[ROOM] = {0};
    int32_t most = 0;
    for (size_t k = 0; k < span.size; k++) {
        keys[k] = (int32_t)span.items[k * span.words];
        most = bxw_imax(keys[k], most);
    }
    // Keys tell apart the eight octaves below the greatest.
    const int shift = precise ? 0 : 3;
    for (int32_t k = 0; k < (int32_t)span.size; k++) {
        keys[k] = (bxw_imax(((keys[k] - most) >> shift) + (INT32_MAX >> 8), 0) << 8) | k;
    }
    uint32_t copy[3 * MOST_GATHERED];
    memcpy(copy, span.items, sizeof *copy * span.size * span.words);
    for (uint32_t first = 0; first < span.size; first += BLOCK) {
        uint32_t ranks[BLOCK] = {0};
        for (size_t other = 0; other < span.size; other++) {
            for (size_t k = 0; k < BLOCK; k++) {
                ranks[k] += keys[other] < keys[first + k];
            }
        }
        for (uint32_t k = 0; k < bxw_umin(span.size - first, BLOCK); k++) {
            const list_item item = list_read(copy, span.words, first + k);
            list_set(span, ranks[k], &item);
        }
    }
    for (size_t k = 1; k < span.size; k++) {
        if (span.items[k * span.words] <= span.items[(k - 1) * span.words]) {
            const list_item item = list_get(span, (uint32_t)k);
            list_insert(span, (uint32_t)k, &item);
        }
    }
}

// Keeps the least k of items that are in order, and the search within them.
BXW_SHARED void keep_least(bool precise, few_search *search) {
    if (search->kept.size >= search->k) {
        const list_item greatest = list_get(search->kept, search->k - 1);
        cloud_shrink(precise, &search->query, &greatest);
        search->kept.size = search->k;
    }
}

BXW_SHARED void try_points(bool precise, bool gathers, const bxw_tree_data *tree,
                           few_search *search, bxw_faces faces) {
    while (faces.pending) {
        const uint32_t record = bxw_faces_take(&faces);
        const bxw_corner point = cloud_point(BXW_LAYOUT_WIDE8, tree, record);
        list_item item;
        if (gathers && !precise) {
            const bool near =
                cloud_measure(false, tree, &search->query, point, tree->faces[record], &item);
            list_set(search->kept, search->kept.size, &item);
            search->kept.size += near;
        } else if (cloud_screen(&search->query, point.position, cloud_limit(&search->query)) &&
                   cloud_measure(precise, tree, &search->query, point, tree->faces[record],
                                 &item)) {
            if (gathers) {
                list_set(search->kept, search->kept.size++, &item);
            } else {
                list_insert(search->kept, search->kept.size++, &item);
                keep_least(precise, search);
            }
        }
    }
    if (gathers && search->kept.size >= 2 * search->k) {
        sort_gathered(precise, search->kept);
        keep_least(precise, search);
    }
}

// Siblings wait nearest last and with their distances, so most are dropped without a visit.
BXW_SHARED void walk_nearest_first(bool precise, bool gathers, const bxw_tree_data *tree,
                                   few_search *search) {
    waiting_node stack[BXW_WIDE_SLOTS * BXW_WIDE_MAX_DEPTH];
    stack[0] = (waiting_node){0, 0};
    int32_t limit = bxw_nearest_limit(cloud_reach(&search->query));
    for (uint32_t size = 1; size;) {
        if (stack[--size].key > limit) {
            continue;
        }
        bxw_children children;
        bxw_children_load(BXW_LAYOUT_WIDE8, &children, tree, stack[size].node,
                          search->query.near.position, 1);
        int32_t keys[BXW_WIDE_SLOTS];
        uint32_t slots = 0;
        BXW_EACH_SLOT
        for (uint32_t slot = 0; slot < BXW_WIDE_SLOTS; slot++) {
            keys[slot] = bxw_nearest_key(BXW_LAYOUT_WIDE8, &children, slot, 0);
            slots |= keys[slot] <= limit ? bxw_slot_bits(slot) : 0;
        }
        slots &= children.present;
        const uint32_t first = size;
        for (uint32_t inner = slots & BXW_INNER_BITS; inner; inner &= inner - 1) {
            const uint32_t slot = bxw_lowest_bit(inner) / 4;
            uint32_t place = size++;
            for (; place > first && stack[place - 1].key < keys[slot]; place--) {
                stack[place] = stack[place - 1];
            }
            stack[place] = (waiting_node){keys[slot], bxw_wide_link(children.wide, slot).first};
        }
        try_points(precise, gathers, tree, search,
                   bxw_children_faces(BXW_LAYOUT_WIDE8, &children, slots));
        limit = bxw_nearest_limit(cloud_reach(&search->query));
    }
}

// Each query gets a first bound from the one before.
BXW_SHARED void find_few(bool precise, bool gathers, const bxw_search_job *job, uint32_t turn,
                         cloud_ball *before) {
    uint32_t words[3 * MOST_GATHERED];
    few_search search = {
        cloud_read(precise, job, turn), {words, cloud_words(precise), 0}, job->list.length};
    if (search.query.near.limit >= 0) {
        const float given = search.query.near.bound;
        cloud_borrow(&search.query, cloud_reach_over(&search.query, *before));
        walk_nearest_first(precise, gathers, &job->batch.tree, &search);
        if (gathers) {
            sort_gathered(precise, search.kept);
            keep_least(precise, &search);
        }
        *before = cloud_ball_of(&search.query, given);
    }
    for (uint32_t place = 0; place < search.k; place++) {
        const list_item item =
            place < search.kept.size ? list_get(search.kept, place) : list_no_item();
        found_point(job, (search.query.near.row * search.k) + place, item.words,
                    item_measure_words(precise));
    }
}

// Queries in Morton order are anywhere in the caller's arrays.
BXW_SHARED void fetch_rows(const bxw_search_job *job, uint32_t turn) {
    const int64_t row = search_row(job, turn);
    const bxw_array *outputs[] = {&job->batch.measure, &job->batch.face};
    __builtin_prefetch(bxw_array_element(&job->positions, row, 0));
    for (int k = 0; k < 2; k++) {
        if (outputs[k]->data) {
            __builtin_prefetch(bxw_array_element(outputs[k], row * job->list.length, 0));
        }
    }
}

static void few_range(const void *job, uint32_t first, uint32_t end) {
    const bool gathers = ((const bxw_search_job *)job)->list.length >= LEAST_TO_GATHER;
    cloud_ball before = {{0, 0, 0}, INFINITY};
    for (uint32_t turn = first; turn < end; turn++) {
        fetch_rows(job, bxw_umin(turn + 2, end - 1));
        if (near_is_in_double(job)) {
            find_few(true, gathers, job, turn, &before);
        } else if (gathers) {
            find_few(false, true, job, turn, &before);
        } else {
            find_few(false, false, job, turn, &before);
        }
    }
}

CPU_KERNEL(cloud_few) {
    bxw_pool_run(pool, few_range, argument, count, QUERY_GRAIN);
}

CPU_EACH(cloud_list, QUERY_GRAIN)
