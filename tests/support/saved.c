#include "saved.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool write_to_file(void *file, const void *data, size_t size) {
    return fwrite(data, 1, size, file) == size;
}

bytes bytes_of(bxw_context *context, const bxw_tree *tree) {
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    const bxw_status status =
        bxw_tree_write(context, tree, (bxw_writer){write_to_file, stream}, &last_error);
    assert_int_equal(fclose(stream), 0);
    defer(free, data);
    assert_ok(status);
    return (bytes){(unsigned char *)data, size};
}

bxw_tree *tree_from(bxw_context *context, bytes saved) {
    bxw_tree *tree = NULL;
    assert_ok(bxw_tree_read(context, saved.data, saved.size, &tree, &last_error));
    return adopt(context, tree);
}

bxw_tree *reloaded(const bxw_tree *tree) {
    return tree_from(suite.context, bytes_of(suite.context, tree));
}

void assert_same_bytes(bytes found, bytes expected) {
    assert_int_equal(found.size, expected.size);
    assert_true(memcmp(found.data, expected.data, found.size) == 0);
}

// NOLINTBEGIN(concurrency-mt-unsafe): only the main thread lists folders.
static int visit_files(const char *folder, bool removes) {
    int count = 0;
    DIR *listing = opendir(folder);
    assert_true(listing != NULL);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_type != DT_DIR && !(removes && unlinkat(dirfd(listing), entry->d_name, 0))) {
            count++;
        }
    }
    closedir(listing);
    return count;
}
// NOLINTEND(concurrency-mt-unsafe)

static void remove_folder(void *folder) {
    visit_files(folder, true);
    rmdir(folder);
}

int file_count(const char *folder) {
    return visit_files(folder, false);
}

const char *path_in(const char *folder, const char *name) {
    const size_t size = strlen(folder) + strlen(name) + 2;
    char *path = scratch(size, 1);
    (void)snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *new_folder(void) {
    char *folder = mkdtemp((char *)path_in(P_tmpdir, "boxwood-XXXXXX"));
    assert_true(folder != NULL);
    return defer(remove_folder, folder);
}

bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_true(file && fseek(file, 0, SEEK_END) == 0);
    bytes content = {.size = (size_t)ftell(file)};
    content.data = scratch(content.size, 1);
    assert_true(fseek(file, 0, SEEK_SET) == 0);
    assert_true(fread(content.data, 1, content.size, file) == content.size && fclose(file) == 0);
    return content;
}

void write_file(const char *path, bytes content) {
    FILE *file = fopen(path, "wb");
    assert_true(file && write_to_file(file, content.data, content.size) && fclose(file) == 0);
}
