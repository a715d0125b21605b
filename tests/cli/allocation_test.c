// Reads each file that it is given, as a mesh and as points, and fails each allocation in turn. The
// linker sends the readers' allocations here.
#include <boxwood/files.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long asked, failing, live;
static pid_t own_process;
static bool in_child; // fail those of assimp's process

static bool is_refused(void) {
    return ++asked == failing && in_child == (getpid() != own_process);
}

static void *counted(void *pointer) {
    live += pointer != NULL;
    return pointer;
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-identifier-naming,misc-use-internal-linkage)
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes), *__wrap_calloc(size_t count, size_t bytes);
void *__real_realloc(void *pointer, size_t bytes), *__wrap_realloc(void *pointer, size_t bytes);
char *__real_strdup(const char *text), *__wrap_strdup(const char *text);
int __wrap_asprintf(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void __real_free(void *pointer), __wrap_free(void *pointer);

void *__wrap_malloc(size_t bytes) {
    return is_refused() ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return is_refused() ? NULL : counted(__real_calloc(count, bytes));
}

void *__wrap_realloc(void *pointer, size_t bytes) {
    if (!pointer) {
        return __wrap_malloc(bytes);
    }
    return is_refused() ? NULL : __real_realloc(pointer, bytes);
}

char *__wrap_strdup(const char *text) {
    return is_refused() ? NULL : counted(__real_strdup(text));
}

int __wrap_asprintf(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = is_refused() ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    live += length >= 0;
    return length;
}

void __wrap_free(void *pointer) {
    live -= pointer != NULL;
    __real_free(pointer);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-identifier-naming,misc-use-internal-linkage)

typedef bxw_status file_reader(const char *path, bxw_file_mesh *mesh, bxw_error *error);

static bool same_bytes(const void *a, const void *b, int64_t bytes) {
    return !a == !b && (!a || memcmp(a, b, (size_t)bytes) == 0);
}

static bool same_mesh(const bxw_file_mesh *a, const bxw_file_mesh *b) {
    return a->vertex_count == b->vertex_count && a->triangle_count == b->triangle_count &&
           same_bytes(a->vertices, b->vertices,
                      a->vertex_count * (a->vertex_type == BXW_FLOAT32 ? 12 : 24)) &&
           (!a->triangle_count || (same_bytes(a->indices, b->indices, 12 * a->triangle_count) &&
                                   same_bytes(a->faces, b->faces, 4 * a->triangle_count)));
}

// Returns the reads that ran out of memory, or -1 if one did anything else than that or succeed.
static int fail_each(file_reader *reader, const char *path) {
    bxw_file_mesh whole, mesh;
    bxw_error error;
    failing = 0;
    const bxw_status expected = reader(path, &whole, &error);
    const long before = live;
    int refusals = 0;
    for (bool going = true; going;) {
        asked = 0;
        failing++;
        const bxw_status status = reader(path, &mesh, &error);
        const bool refused = status == BXW_ERROR_MEMORY && strstr(error.message, path);
        const bool right =
            refused ? !mesh.vertices : status == expected && same_mesh(&mesh, &whole);
        bxw_file_mesh_free(&mesh);
        if (!right || live != before) {
            printf("%s, allocation %ld: status %d, %ld blocks leaked: %s\n", path, failing, status,
                   live - before, error.message);
            return -1;
        }
        refusals += refused;
        going = refused || asked >= failing;
    }
    bxw_file_mesh_free(&whole);
    return refusals;
}

int main(int argc, char **argv) {
    own_process = getpid();
    bool passed = argc > 1;
    for (int k = 1; k < argc; k++) {
        for (int round = 0; round < 4; round++) {
            in_child = round >= 2;
            passed &= fail_each(round % 2 ? bxw_file_read_points : bxw_file_read_mesh, argv[k]) >=
                      (in_child ? 0 : 1);
        }
    }
    return !passed;
}
