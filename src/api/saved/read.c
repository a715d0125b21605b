#include "api/saved/read.h"

#include <inttypes.h>

#include "api/geometry.h"
#include "api/scene.h"
#include "build/gather.h"

// Trees get room for this many more faces and vertices than they have, and for one more with each
// few bytes of the file. So a small file cannot ask for much memory.
enum { SPARE_ROWS = 1 << 21, BYTES_A_SPARE_ROW = 4 };

typedef struct decoder {
    bxw_call *call;
    saved_cursor cursor;
    bxw_tree **trees;
    uint64_t tree_count; // so far
    int64_t allowance;   // of spare rows
} decoder;

bool bxw_saved_check_head(bxw_call *call, const void *bytes, size_t size) {
    saved_head head;
    if (size < sizeof head.magic || memcmp(bytes, BXW_SAVED_MAGIC, sizeof head.magic) != 0) {
        return bxw_fail(call, BXW_ERROR_TREE, "this is not a saved Boxwood tree");
    }
    if (size < sizeof head) {
        return bxw_fail(call, BXW_ERROR_TREE, "the saved tree is cut short");
    }
    memcpy(&head, bytes, sizeof head);
    return head.version == SAVED_VERSION ||
           bxw_fail(call, BXW_ERROR_TREE,
                    "the saved tree has format version %" PRIu64 ", but Boxwood " BXW_VERSION
                    " reads up to version %d",
                    head.version, SAVED_VERSION);
}

static bool check_fits(decoder *in) {
    return !saved_overran(&in->cursor) ||
           bxw_fail(in->call, BXW_ERROR_TREE, "it claims more bytes than there are");
}

static bool check_indices(bxw_call *call, const bxw_geometry *geometry) {
    const uint32_t *indices = geometry->indices.data;
    const int64_t count = geometry->face_count * gather_corner_count(geometry->shape);
    bool valid = true;
    for (int64_t k = 0; k < count; k++) {
        valid &= indices[k] < geometry->vertex_count;
    }
    return valid || bxw_fail(call, BXW_ERROR_TREE, "a face uses a vertex that is not there");
}

static bool read_mesh(decoder *in, saved_tree *saved, bxw_tree **tree) {
    const uint32_t count = saved->geometry_count;
    const saved_geometry *list = SAVED_TAKE(&in->cursor, saved_geometry, count);
    if (!check_fits(in) || !bxw_check_count(in->call, "count", count, BXW_MAX_GEOMETRIES)) {
        return false;
    }
    bxw_geometry *geometries =
        bxw_scratch(in->call, BXW_MEMORY_HOST, (count + 1ULL) * sizeof *geometries);
    bool valid = geometries != NULL;
    for (uint32_t k = 0; k < count && valid; k++) {
        geometries[k] = (bxw_geometry){.vertex_count = list[k].vertex_count,
                                       .face_count = list[k].face_count,
                                       .shape = (bxw_shape)list[k].shape,
                                       .flags = list[k].flags};
        saved_take_geometry(&in->cursor, saved->precise, &geometries[k]);
        valid = check_fits(in) && check_indices(in->call, &geometries[k]);
    }
    bxw_request request = {.geometries = geometries,
                           .tree_count = 1,
                           .geometries_each = count,
                           .options = saved_options_to(&saved->options),
                           .saved = true,
                           .far = saved->options.far,
                           .allowance = &in->allowance};
    if (!valid || !bxw_plan_make(in->call, &request.options, &request.plan) ||
        !bxw_geometries_check(in->call, &request.plan, geometries, count)) {
        return false;
    }
    const bxw_hierarchy hierarchy = saved_take_hierarchy(
        &in->cursor, saved, (uint32_t)bxw_geometry_totals(geometries, count, NULL).primitives);
    request.hierarchy = saved->node_count ? &hierarchy : NULL;
    if (check_fits(in)) {
        bxw_build_trees(in->call, &request, tree);
    }
    return in->call->status == BXW_OK;
}

static bxw_view column(const void *first, bxw_type type) {
    return (bxw_view){first, sizeof(saved_instance), bxw_type_bytes(type), type, BXW_MEMORY_HOST};
}

static bool read_scene(decoder *in, saved_tree *saved, bxw_tree **tree) {
    const uint32_t *numbers = SAVED_TAKE(&in->cursor, uint32_t, saved->tree_count);
    const saved_instance *list = SAVED_TAKE(&in->cursor, saved_instance, saved->instance_count);
    const bxw_tree **trees =
        check_fits(in) ? (const bxw_tree **)bxw_scratch(in->call, BXW_MEMORY_HOST,
                                                        (saved->tree_count + 1ULL) * sizeof *trees)
                       : NULL;
    if (!trees) {
        return false;
    }
    for (uint32_t k = 0; k < saved->tree_count; k++) {
        if (numbers[k] >= in->tree_count) {
            return bxw_fail(in->call, BXW_ERROR_TREE, "it places a tree that is not before it");
        }
        trees[k] = in->trees[numbers[k]];
    }
    bxw_instances instances = {
        .count = saved->instance_count, .trees = trees, .tree_count = saved->tree_count};
    if (instances.count) {
        instances.poses.matrices = column(list->matrix, BXW_FLOAT64);
        instances.tree_indices = column(&list->tree_index, BXW_INT32);
        instances.ids = column(&list->id, BXW_INT32);
        instances.masks = column(&list->mask, BXW_INT32);
        instances.worlds = column(&list->world, BXW_INT32);
        instances.groups = column(&list->group, BXW_INT32);
        instances.open_levels = column(&list->open_levels, BXW_INT32);
    }
    *tree = bxw_scene_make(in->call, &instances, saved_options_to(&saved->options), saved->precise);
    return *tree != NULL;
}

// Whatever a build refuses is damage here.
static bool read_tree(decoder *in) {
    bxw_call *call = in->call;
    const int mark = call->block_count;
    saved_tree *saved = SAVED_TAKE(&in->cursor, saved_tree, 1);
    bxw_tree **tree = &in->trees[in->tree_count];
    bool read = check_fits(in) && (saved->is_scene ? read_scene : read_mesh)(in, saved, tree);
    if (read) {
        const uint32_t *labels = SAVED_TAKE(&in->cursor, uint32_t, saved->label_count);
        read = check_fits(in) && bxw_keep_labels(call, *tree, labels, saved->label_count);
        bxw_tree_destroy(read ? NULL : *tree);
    }
    bxw_call_rewind(call, mark);
    if (!read && (call->status == BXW_ERROR_ARGUMENT || call->status == BXW_ERROR_GEOMETRY ||
                  call->status == BXW_ERROR_TREE)) {
        call->status = BXW_ERROR_TREE;
        bxw_blame(call, "damaged tree", (int64_t)in->tree_count);
    }
    in->tree_count += read;
    return read;
}

static bxw_tree *read_trees(bxw_call *call, const char *bytes, size_t size) {
    const size_t frame = sizeof(saved_head) + sizeof(saved_tail);
    saved_tail tail = {0};
    if (size >= frame && size % SAVED_ALIGNMENT == 0) {
        memcpy(&tail, bytes + size - sizeof tail, sizeof tail);
    }
    if (!tail.tree_count || tail.tree_count > size / sizeof(saved_tree) ||
        tail.checksum != saved_checksum(0, bytes, size - sizeof tail.checksum)) {
        bxw_fail(call, BXW_ERROR_TREE, "the saved tree is damaged or cut short");
        return NULL;
    }
    decoder in = {
        call,
        {(char *)bytes, sizeof(saved_head), size - sizeof tail},
        (bxw_tree **)bxw_scratch(call, BXW_MEMORY_HOST, tail.tree_count * sizeof *in.trees),
        0,
        SPARE_ROWS + (int64_t)(size / BYTES_A_SPARE_ROW),
    };
    bool going = in.trees != NULL;
    while (going && in.tree_count < tail.tree_count) {
        going = read_tree(&in);
    }
    going = going && (in.cursor.used == in.cursor.size ||
                      bxw_fail(call, BXW_ERROR_TREE, "bytes follow the last saved tree"));
    bxw_tree *last = going ? in.trees[--in.tree_count] : NULL;
    while (in.tree_count) {
        bxw_tree_destroy(in.trees[--in.tree_count]);
    }
    return last;
}

bxw_status bxw_tree_read(bxw_context *context, const void *bytes, size_t size, bxw_tree **tree,
                         bxw_error *error) {
    bxw_call call;
    if (tree) {
        *tree = NULL;
    }
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, (const void *)tree, "tree") &&
        (!size || bxw_require(&call, bytes, "bytes")) && bxw_saved_check_head(&call, bytes, size)) {
        if ((uintptr_t)bytes % SAVED_ALIGNMENT) {
            void *aligned = bxw_scratch(&call, BXW_MEMORY_HOST, size);
            bytes = aligned ? memcpy(aligned, bytes, size) : NULL;
        }
        *tree = bytes ? read_trees(&call, bytes, size) : NULL;
    }
    if (error) {
        error->status = call.status;
    }
    return bxw_call_end(&call);
}
