// Takes a tree's bytes to a file, from a file, and to another device.
#include <errno.h>

#include "api/saved/read.h"
#include "system.h"

static void fail_with(bxw_call *call, int cause) {
    bxw_fail(call, BXW_ERROR_FILE, "%s", strerror(cause)); // NOLINT(concurrency-mt-unsafe)
}

// Puts the path, or the end of a long one, before the message of a failure.
static bxw_status end_with_path(bxw_call *call, const char *path) {
    enum { ROOM = 100 };
    if (call->status != BXW_OK && call->error && path) {
        const bxw_error cause = *call->error;
        const size_t length = strlen(path);
        const char *end = path + (length > ROOM ? length - ROOM : 0);
        while (end > path && (*end & 0xc0) == 0x80) {
            end++; // to a whole UTF-8 character
        }
        (void)snprintf(call->error->message, sizeof cause.message, "%s%.100s: %.150s",
                       end > path ? "..." : "", end, cause.message);
    }
    return bxw_call_end(call);
}

typedef struct saving {
    bxw_call *call;
    const bxw_tree *tree;
    FILE *file;
    int cause; // of a failed write
} saving;

static bool write_piece(void *user, const void *bytes, size_t size) {
    saving *work = user;
    const bool written = fwrite(bytes, 1, size, work->file) == size;
    work->cause = written ? 0 : errno;
    return written;
}

static bool fill_file(void *user, FILE *file) {
    saving *work = user;
    work->file = file;
    const bxw_status status = bxw_tree_write(work->call->context, work->tree,
                                             (bxw_writer){write_piece, work}, work->call->error);
    work->call->status = work->cause ? BXW_OK : status;
    errno = work->cause;
    return status == BXW_OK;
}

bxw_status bxw_tree_save(bxw_context *context, const bxw_tree *tree, const char *path,
                         bxw_error *error) {
    bxw_call call;
    if (bxw_tree_call_begin(&call, context, tree, error) && bxw_require(&call, path, "path")) {
        const int cause = bxw_file_replace(path, fill_file, &(saving){.call = &call, .tree = tree});
        if (cause) {
            fail_with(&call, cause);
        }
    }
    return end_with_path(&call, path);
}

// The head comes first, so that a large file of another kind is not read.
static void load(bxw_call *call, FILE *file, bxw_tree **tree) {
    size_t size = 0;
    const int cause = bxw_file_size(file, &size);
    if (cause) {
        fail_with(call, cause);
        return;
    }
    saved_head head;
    const size_t head_size = fread(&head, 1, sizeof head, file);
    if (!bxw_saved_check_head(call, &head, head_size)) {
        return;
    }
    char *bytes = bxw_scratch(call, BXW_MEMORY_HOST, size);
    if (!bytes) {
        return;
    }
    size = fseek(file, 0, SEEK_SET) == 0 ? fread(bytes, 1, size, file) : 0;
    if (ferror(file)) {
        fail_with(call, EIO);
    } else {
        call->status = bxw_tree_read(call->context, bytes, size, tree, call->error);
    }
}

bxw_status bxw_tree_load(bxw_context *context, const char *path, bxw_tree **tree,
                         bxw_error *error) {
    bxw_call call;
    if (tree) {
        *tree = NULL;
    }
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, path, "path") &&
        bxw_require(&call, (const void *)tree, "tree")) {
        FILE *file = fopen(path, "rbe");
        if (file) {
            load(&call, file, tree);
            (void)fclose(file);
        } else {
            fail_with(&call, errno);
        }
    }
    return end_with_path(&call, path);
}

typedef struct buffer {
    bxw_call *call;
    bxw_block block;
    size_t used;
} buffer;

static bool append(void *user, const void *bytes, size_t size) {
    buffer *own = user;
    if (own->used + size > own->block.bytes) {
        bxw_block block;
        if (!bxw_allocate(own->call, &block, BXW_MEMORY_HOST, 2 * (own->used + size))) {
            return false;
        }
        if (own->used) {
            memcpy(block.pointer, own->block.pointer, own->used);
        }
        bxw_release(own->call->context, own->block);
        own->block = block;
    }
    memcpy((char *)own->block.pointer + own->used, bytes, size);
    own->used += size;
    return true;
}

bxw_status bxw_tree_copy(bxw_context *context, const bxw_tree *tree, bxw_context *target,
                         bxw_tree **copy, bxw_error *error) {
    bxw_call call;
    buffer bytes = {.call = &call};
    if (copy) {
        *copy = NULL;
    }
    if (bxw_call_begin(&call, context, error) && bxw_require(&call, target, "target") &&
        bxw_require(&call, (const void *)copy, "copy")) {
        bxw_error own;
        if (bxw_tree_write(context, tree, (bxw_writer){append, &bytes}, &own) != BXW_OK ||
            bxw_tree_read(target, bytes.block.pointer, bytes.used, copy, &own) != BXW_OK) {
            bxw_fail(&call, own.status, "%s", own.message);
        }
        bxw_release(context, bytes.block);
    }
    return bxw_call_end(&call);
}
