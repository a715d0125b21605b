// Trees as bytes, and files for them.
#ifndef TESTS_SAVED_H
#define TESTS_SAVED_H

#include "model_reference.h"

#include <boxwood/saved.h>

typedef struct bytes {
    unsigned char *data;
    size_t size;
} bytes;

bytes bytes_of(bxw_context *context, const bxw_tree *tree);
bxw_tree *tree_from(bxw_context *context, bytes saved);
// Written and read on the context under test.
bxw_tree *reloaded(const bxw_tree *tree);
void assert_same_bytes(bytes found, bytes expected);

// A new folder, which is removed with its files when the test ends.
const char *new_folder(void);
const char *path_in(const char *folder, const char *name);
int file_count(const char *folder);
bytes read_file(const char *path);
void write_file(const char *path, bytes content);

#endif
