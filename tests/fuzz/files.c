// Any bytes, in a file or a pipe, give a sound mesh or table, or a message that names the file.
// The file is $BOXWOOD_FUZZ_FILE, whose suffix chooses among the formats that have no magic.
#include "fuzz.h"

#include <boxwood/files.h>
#include <fcntl.h>
#include <unistd.h>

static bool succeeded(bxw_status status, const bxw_error *error, const char *path) {
    REQUIRE(status == BXW_OK || (status == BXW_ERROR_FILE && strstr(error->message, path)));
    return status == BXW_OK;
}

static void read_mesh(const char *path) {
    bxw_file_mesh mesh;
    bxw_error error;
    if (succeeded(bxw_file_read_mesh(path, &mesh, &error), &error, path)) {
        for (int64_t k = 0; k < 3 * mesh.triangle_count; k++) {
            REQUIRE(mesh.indices[k] < mesh.vertex_count);
            REQUIRE((mesh.faces ? mesh.faces[k / 3] : k / 3) < mesh.face_count);
        }
        bxw_file_mesh_free(&mesh);
    }
}

// Returns the triangles of all shares, or -1 unless each is read.
static int64_t count_shared_triangles(const char *path, bool scans) {
    enum { SHARE_COUNT = 3 };
    int64_t triangle_count = 0;
    bool whole = true;
    for (int index = 0; index < SHARE_COUNT; index++) {
        bxw_file_share share = {.index = index, .count = SHARE_COUNT, .scans = scans};
        bxw_error error;
        const bool read = succeeded(bxw_file_read_share(path, &share, &error), &error, path);
        for (int64_t k = 0; read && k < share.corner_count; k++) {
            REQUIRE(share.corners[k] < share.file_vertex_count);
        }
        for (int64_t face = 0; read && face < share.face_count; face++) {
            triangle_count += share.face_sizes[face] > 2 ? share.face_sizes[face] - 2 : 0;
        }
        whole &= read && share.is_shared;
        bxw_file_share_free(&share);
    }
    return whole ? triangle_count : -1;
}

// Shares that are all read are the file's mesh.
static void read_shares(const char *path) {
    const int64_t counts[] = {count_shared_triangles(path, false),
                              count_shared_triangles(path, true)};
    bxw_file_mesh mesh;
    const bool read = bxw_file_read_mesh(path, &mesh, NULL) == BXW_OK;
    for (int k = 0; k < 2; k++) {
        REQUIRE(counts[k] < 0 || (read && counts[k] == mesh.triangle_count));
    }
    bxw_file_mesh_free(&mesh);
}

static void read_points(const char *path) {
    bxw_file_mesh points;
    bxw_error error;
    if (succeeded(bxw_file_read_points(path, &points, &error), &error, path)) {
        bxw_file_mesh_free(&points);
    }
}

static void read_table(const char *path, bxw_table_kind kind, bool seeks) {
    enum { CAPACITY = 5 };
    double *rows = malloc(sizeof *rows * CAPACITY * kind);
    bxw_table *table = NULL;
    bxw_error error;
    bool going = succeeded(bxw_table_open(path, kind, &table, &error), &error, path);
    const int64_t row_count = going && seeks ? bxw_table_seekable_rows(table) : -1;
    if (row_count >= 0) {
        going = succeeded(bxw_table_seek(table, row_count / 2, &error), &error, path);
    }
    for (int64_t count = CAPACITY; going && count == CAPACITY;) {
        going = succeeded(bxw_table_read(table, rows, CAPACITY, &count, &error), &error, path);
        REQUIRE(count >= 0 && count <= CAPACITY);
    }
    bxw_table_close(table);
    free(rows);
}

static void read_rays(const char *path) {
    read_table(path, BXW_TABLE_RAYS, false);
}

static void read_matrix(const char *path) {
    read_table(path, BXW_TABLE_MATRIX, false);
}

static void read_later_points(const char *path) {
    read_table(path, BXW_TABLE_POINTS, true);
}

static void fill(int file, const uint8_t *data, size_t size) {
    REQUIRE(file >= 0);
    REQUIRE(write(file, data, size) == (ssize_t)size && close(file) == 0);
}

// The first byte chooses the call, and whether the rest comes through a pipe, which must hold it.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const readers[])(const char *) = {read_mesh,   read_points, read_rays,
                                                    read_matrix, read_shares, read_later_points};
    if (size == 0) {
        return 0;
    }
    void (*const reader)(const char *) = readers[data[0] / 2 % (sizeof readers / sizeof *readers)];
    if (data[0] % 2) {
        int ends[2];
        REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
        fill(ends[1], data + 1, size - 1);
        char path[32];
        (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
        reader(path);
        close(ends[0]);
    } else {
        const char *path = getenv("BOXWOOD_FUZZ_FILE"); // NOLINT(concurrency-mt-unsafe): one thread
        REQUIRE(path != NULL);
        fill(open(path, O_WRONLY | O_CREAT, 0600), data + 1, size - 1);
        reader(path);
        unlink(path);
    }
    return 0;
}
