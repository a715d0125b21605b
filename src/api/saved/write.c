// Turns a tree, and each that it places, into bytes.
#include "api/saved/hierarchy.h"
#include "api/scene.h"
#include "api/source.h"
#include "api/views.h"

typedef struct numbered {
    const bxw_tree *tree;
    uint32_t number;
} numbered;

typedef struct encoder {
    bxw_call *call;
    bxw_writer writer;
    saved_tail tail;
    bxw_block table; // a hash table of the trees that are written, at most half full
} encoder;

static bool emit(encoder *out, const void *bytes, size_t size) {
    out->tail.checksum = saved_checksum(out->tail.checksum, bytes, size);
    return out->writer.write(out->writer.user, bytes, size) ||
           bxw_fail(out->call, BXW_ERROR_FILE, "the writer failed");
}

// The tree's slot, or the empty one that it would take.
static numbered *find(bxw_block table, const bxw_tree *tree) {
    numbered *slots = table.pointer;
    const size_t count = table.bytes / sizeof *slots;
    size_t slot = (saved_checksum(0, (const void *)&tree, sizeof(uint64_t)) >> 32) % count;
    while (slots[slot].tree && slots[slot].tree != tree) {
        slot = (slot + 1) % count;
    }
    return &slots[slot];
}

static bool make_room(encoder *out) {
    const size_t count = out->table.bytes / sizeof(numbered);
    if (2 * out->tail.tree_count < count) {
        return true;
    }
    bxw_block table;
    if (!bxw_allocate(out->call, &table, BXW_MEMORY_HOST, (2 * out->table.bytes) + 1)) {
        return false;
    }
    memset(table.pointer, 0, table.bytes);
    const numbered *slots = out->table.pointer;
    for (size_t k = 0; k < count; k++) {
        if (slots[k].tree) {
            *find(table, slots[k].tree) = slots[k];
        }
    }
    bxw_release(out->call->context, out->table);
    out->table = table;
    return true;
}

static bool emit_labels(encoder *out, const bxw_tree *tree) {
    const uint32_t *labels = tree->labels.pointer;
    const uint32_t even = tree->label_count & ~1U;
    return (!even || emit(out, labels, even * sizeof *labels)) &&
           (even == tree->label_count || emit(out, &(uint64_t){labels[even]}, sizeof(uint64_t)));
}

// Starts a cursor that has counted some bytes again, over that many zeros.
static bool restart(bxw_call *call, saved_cursor *cursor) {
    *cursor = (saved_cursor){bxw_scratch(call, BXW_MEMORY_HOST, cursor->used + 1), 0, cursor->used};
    return cursor->base && memset(cursor->base, 0, cursor->size);
}

// With a cursor that only counts, it writes nothing.
static bool encode_mesh(bxw_call *call, const bxw_tree *tree, const bxw_snapshot *snapshot,
                        saved_tree *saved, saved_cursor *cursor) {
    saved_geometry *list = SAVED_TAKE(cursor, saved_geometry, saved->geometry_count);
    for (uint32_t k = 0; k < saved->geometry_count; k++) {
        bxw_geometry geometry = bxw_source_outline(tree, k);
        saved_take_geometry(cursor, saved->precise, &geometry);
        if (list) {
            list[k] =
                (saved_geometry){geometry.shape, geometry.flags, (uint32_t)geometry.vertex_count,
                                 (uint32_t)geometry.face_count};
            bxw_source_fill(tree, snapshot, k, &geometry);
        }
    }
    const bxw_hierarchy hierarchy = saved_take_hierarchy(cursor, saved, tree->site->count);
    return !list || bxw_hierarchy_extract(call, tree, snapshot, &hierarchy);
}

static bool write_mesh(encoder *out, const bxw_tree *tree, saved_tree saved) {
    bxw_snapshot snapshot;
    saved_cursor cursor = {0};
    if (!bxw_source_snapshot(out->call, tree, &snapshot)) {
        return false;
    }
    saved.geometry_count = tree->site->geometry_count;
    bxw_hierarchy_outline(tree, &snapshot, &saved);
    return encode_mesh(out->call, tree, &snapshot, &saved, &cursor) &&
           restart(out->call, &cursor) &&
           encode_mesh(out->call, tree, &snapshot, &saved, &cursor) &&
           emit(out, &saved, sizeof saved) && emit(out, cursor.base, cursor.size);
}

static saved_instance encode_instance(const bxw_instance *instance) {
    const bxw_matrix64 m = instance->matrix;
    const bxw_vec64 t = instance->translation;
    return (saved_instance){
        {m.x.x, m.x.y, m.x.z, t.x, m.y.x, m.y.y, m.y.z, t.y, m.z.x, m.z.y, m.z.z, t.z},
        instance->tree_index,
        (int32_t)instance->id,
        instance->mask,
        (int32_t)instance->world - 1,
        instance->gate.group,
        instance->open_levels};
}

static bool write_scene(encoder *out, const bxw_tree *tree, saved_tree saved) {
    const bxw_scene *scene = tree->scene;
    saved.is_scene = true;
    saved.tree_count = scene->tree_count;
    saved.instance_count = tree->site->count;
    const bxw_instance *instances =
        bxw_fetch(out->call, scene->data.instances, saved.instance_count * sizeof *instances);
    saved_cursor cursor = {0};
    SAVED_TAKE(&cursor, uint32_t, saved.tree_count);
    SAVED_TAKE(&cursor, saved_instance, saved.instance_count);
    if (out->call->status != BXW_OK || !restart(out->call, &cursor)) {
        return false;
    }
    uint32_t *numbers = SAVED_TAKE(&cursor, uint32_t, saved.tree_count);
    saved_instance *list = SAVED_TAKE(&cursor, saved_instance, saved.instance_count);
    for (uint32_t k = 0; k < saved.tree_count; k++) {
        numbers[k] = find(out->table, scene->held[k])->number;
    }
    for (uint32_t k = 0; k < saved.instance_count; k++) {
        list[k] = encode_instance(&instances[k]);
    }
    return emit(out, &saved, sizeof saved) && emit(out, cursor.base, cursor.size);
}

static bool write_tree(encoder *out, const bxw_tree *tree) {
    if (find(out->table, tree)->tree) {
        return true;
    }
    bool going = true;
    for (uint32_t k = 0; tree->scene && k < tree->scene->tree_count && going; k++) {
        going = write_tree(out, tree->scene->held[k]);
    }
    const int mark = out->call->block_count;
    const saved_tree saved = {.precise = tree->site->precise,
                              .label_count = tree->label_count,
                              .options = saved_options_from(tree)};
    going = going && (tree->scene ? write_scene : write_mesh)(out, tree, saved) &&
            emit_labels(out, tree);
    bxw_call_rewind(out->call, mark);
    if (going) {
        *find(out->table, tree) = (numbered){tree, (uint32_t)out->tail.tree_count++};
    }
    return going && make_room(out);
}

bxw_status bxw_tree_write(bxw_context *context, const bxw_tree *tree, bxw_writer writer,
                          bxw_error *error) {
    bxw_call call;
    encoder out = {.call = &call, .writer = writer};
    saved_head head = {.version = SAVED_VERSION};
    memcpy(head.magic, BXW_SAVED_MAGIC, sizeof head.magic);
    if (bxw_tree_call_begin(&call, context, tree, error) &&
        (writer.write || bxw_require(&call, NULL, "write")) && make_room(&out) &&
        emit(&out, &head, sizeof head) && write_tree(&out, tree) &&
        emit(&out, &out.tail.tree_count, sizeof out.tail.tree_count)) {
        const uint64_t checksum = out.tail.checksum;
        emit(&out, &checksum, sizeof checksum);
    }
    bxw_release(context, out.table);
    return bxw_call_end(&call);
}
