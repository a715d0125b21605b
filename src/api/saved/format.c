#include "api/saved/format.h"

#include "build/gather.h"

void *saved_take(saved_cursor *cursor, size_t bytes) {
    const size_t start = cursor->used;
    cursor->used += (bytes + SAVED_ALIGNMENT - 1) / SAVED_ALIGNMENT * SAVED_ALIGNMENT;
    return cursor->base && !saved_overran(cursor) ? cursor->base + start : NULL;
}

static bxw_view take_view(saved_cursor *cursor, int64_t rows, bxw_type type, int columns) {
    return bxw_host_view(saved_take(cursor, (size_t)(rows * columns * bxw_type_bytes(type))), type,
                         columns);
}

void saved_take_geometry(saved_cursor *cursor, bool precise, bxw_geometry *geometry) {
    const bxw_type real = precise ? BXW_FLOAT64 : BXW_FLOAT32;
    geometry->vertices = take_view(cursor, geometry->vertex_count, real, 3);
    geometry->indices = take_view(cursor, geometry->face_count, BXW_UINT32,
                                  (int)gather_corner_count(geometry->shape));
    geometry->radii = bxw_shape_has_radius(geometry->shape)
                          ? take_view(cursor, geometry->face_count, real, 1)
                          : (bxw_view){0};
}

bxw_hierarchy saved_take_hierarchy(saved_cursor *cursor, saved_tree *tree, uint32_t face_count) {
    bxw_hierarchy hierarchy = {.tree = tree};
    if (tree->node_count) {
        hierarchy.faces = SAVED_TAKE(cursor, uint32_t, face_count);
        if (tree->options.layout == BXW_LAYOUT_BINARY) {
            hierarchy.levels = SAVED_TAKE(cursor, uint8_t, tree->node_count);
        } else {
            hierarchy.present = SAVED_TAKE(cursor, uint32_t, tree->node_count);
        }
    }
    return hierarchy;
}

// Each step is one to one, so a change to any single word changes the sum.
uint64_t saved_checksum(uint64_t sum, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum ^= word;
        sum = (sum << 29 | sum >> 35) * 0x9e3779b97f4a7c15U;
    }
    return sum;
}

// A tree that was rebuilt smaller keeps the room of its build, where that is a valid capacity for
// any shape and layout.
static int64_t capacity_of(int64_t option, uint32_t room, uint32_t used) {
    return !option && used < room && room <= BXW_MAX_COMPACT_FACES / 2 ? room : option;
}

saved_options saved_options_from(const bxw_tree *tree) {
    const bxw_store *store = tree->store;
    const bxw_plan *plan = &store->plan;
    const bxw_site *site = tree->site;
    const bool compact = plan->layout == BXW_LAYOUT_COMPACT;
    const bool has_leaves = !compact && !tree->scene;
    saved_options saved = {
        .quality = plan->improve ? BXW_QUALITY_HIGH : BXW_QUALITY_MEDIUM,
        .builder = (uint8_t)plan->builder,
        .layout = (uint8_t)plan->layout,
        .pairing = plan->pairs ? BXW_PAIRING_ON : BXW_PAIRING_OFF,
        .search_radius = plan->builder == BXW_BUILDER_PLOC ? (uint8_t)plan->radius : 0,
        .bin_count = plan->builder == BXW_BUILDER_SAH ? (uint8_t)plan->bin_count : 0,
        .max_leaf_size = has_leaves ? (uint8_t)plan->leaf_size : 0,
        .group_size = compact ? (uint8_t)plan->group_size : 0,
        .fixed_groups = plan->fixed_groups,
        .has_bounds = plan->has_bounds,
        .far = site->framed && !site->precise,
        .cost_limit = has_leaves ? plan->cost_limit : 0,
        .face_capacity = capacity_of(store->face_capacity, site->face_capacity, site->count),
        .vertex_capacity =
            capacity_of(store->vertex_capacity, site->vertex_capacity, site->mesh.vertex_count),
    };
    memcpy(saved.lower, &plan->lower, sizeof saved.lower);
    memcpy(saved.upper, &plan->upper, sizeof saved.upper);
    return saved;
}

bxw_build_options saved_options_to(const saved_options *saved) {
    bxw_build_options options = {
        .quality = (bxw_quality)saved->quality,
        .builder = (bxw_builder)saved->builder,
        .layout = (bxw_layout)saved->layout,
        .pairing = (bxw_pairing)saved->pairing,
        .search_radius = saved->search_radius,
        .bin_count = saved->bin_count,
        .max_leaf_size = saved->max_leaf_size,
        .group_size = saved->group_size,
        .fixed_groups = saved->fixed_groups,
        .has_bounds = saved->has_bounds,
        .cost_limit = saved->cost_limit,
        .face_capacity = saved->face_capacity,
        .vertex_capacity = saved->vertex_capacity,
    };
    memcpy(options.lower, saved->lower, sizeof options.lower);
    memcpy(options.upper, saved->upper, sizeof options.upper);
    return options;
}
