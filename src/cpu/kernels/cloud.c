// The points near a point on the CPU.
#include "query/search/cloud.h"

#include "cpu/kernel.h"

typedef struct waiting_node {
    int32_t key; // as from bxw_nearest_key
    uint32_t node;
} waiting_node;

typedef struct few_search {
    cloud_query query;
    list_span kept; // in order, with room for k + 1
    uint32_t k;
} few_search;

BXW_SHARED void try_points(bool precise, const bxw_tree_data *tree, few_search *search,
                           bxw_faces faces) {
    while (faces.pending) {
        const uint32_t record = bxw_faces_take(&faces);
        const bxw_corner point = cloud_point(BXW_LAYOUT_WIDE8, tree, record);
        list_item item;
        if (!cloud_screen(&search->query, point.position, cloud_limit(&search->query)) ||
            !cloud_measure(precise, tree, &search->query, point, tree->faces[record], &item)) {
            continue;
        }
        list_insert(search->kept, search->kept.size, &item);
        search->kept.size += search->kept.size < search->k;
        if (search->kept.size == search->k) {
            const list_item greatest = list_get(search->kept, search->k - 1);
            cloud_shrink(precise, &search->query, &greatest);
        }
    }
}

// Siblings wait nearest last and with their distances, so most are dropped without a visit.
BXW_SHARED void walk_nearest_first(bool precise, const bxw_tree_data *tree, few_search *search) {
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
        try_points(precise, tree, search, bxw_children_faces(BXW_LAYOUT_WIDE8, &children, slots));
        limit = bxw_nearest_limit(cloud_reach(&search->query));
    }
}

// Each query gets a first bound from the one before.
BXW_SHARED void find_few(bool precise, const bxw_search_job *job, uint32_t turn,
                         cloud_ball *before) {
    uint32_t words[3 * (SEARCH_FEW + 1)];
    few_search search = {
        cloud_read(precise, job, turn), {words, cloud_words(precise), 0}, job->list.length};
    if (search.query.near.limit >= 0) {
        const float given = search.query.near.bound;
        cloud_borrow(&search.query, cloud_reach_over(&search.query, *before));
        walk_nearest_first(precise, &job->batch.tree, &search);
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
    cloud_ball before = {{0, 0, 0}, INFINITY};
    for (uint32_t turn = first; turn < end; turn++) {
        fetch_rows(job, bxw_umin(turn + 2, end - 1));
        if (near_is_in_double(job)) {
            find_few(true, job, turn, &before);
        } else {
            find_few(false, job, turn, &before);
        }
    }
}

CPU_KERNEL(cloud_few) {
    bxw_pool_run(pool, few_range, argument, count, QUERY_GRAIN);
}

CPU_EACH(cloud_list, QUERY_GRAIN)
