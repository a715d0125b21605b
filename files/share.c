// A share of a mesh's file. Its faces use the vertices of all shares.
#include "formats.h"

#include <sys/stat.h>

bxw_status bxw_file_read_share(const char *path, bxw_file_share *share, bxw_error *error) {
    // Opening a pipe would take from the one reader that it can have.
    struct stat file;
    input_file input = {0};
    file_format format;
    polygon_mesh polygons = {0};
    bool ok = !path || stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
              (input_open(&input, path) && format_detect(&input, &format) &&
               (format.read_mesh != ply_read_mesh || ply_read_share(&input, share, &polygons)));
    share->face_count = polygons_face_count(&polygons);
    share->corner_count = (int64_t)(polygons.corners.bytes / sizeof *share->corners);
    share->vertices = polygons.vertices.data;
    share->face_sizes = polygons.face_sizes.data;
    share->corners = polygons.corners.data;
    bxw_status status = input_status(&input, ok, error);
    input_close(&input);
    return status;
}

static byte_buffer buffer_of(void *data, int64_t count, size_t item_bytes) {
    return (byte_buffer){data, (size_t)count * item_bytes, (size_t)count * item_bytes};
}

bool bxw_file_share_mesh(bxw_file_share *share, double *positions, bxw_file_mesh *mesh) {
    for (int64_t corner = 0; corner < share->corner_count; corner++) {
        share->corners[corner] = (uint32_t)corner;
    }
    polygon_mesh polygons = {
        .vertices = buffer_of(positions, share->corner_count, sizeof(double[3])),
        .corners = buffer_of(share->corners, share->corner_count, sizeof(uint32_t)),
        .face_sizes = buffer_of(share->face_sizes, share->face_count, sizeof(uint32_t)),
        .is_float32 = share->vertex_type == BXW_FLOAT32,
    };
    share->corners = share->face_sizes = NULL;
    bool ok = polygons_to_triangles(&polygons, mesh);
    polygons_free(&polygons);
    return ok;
}

void bxw_file_share_free(bxw_file_share *share) {
    free(share->vertices);
    free(share->face_sizes);
    free(share->corners);
    *share = (bxw_file_share){0};
}
