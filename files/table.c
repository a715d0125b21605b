#include "formats.h"

#include <inttypes.h>
#include <math.h>

enum { CHUNK_ROWS = 1 << 14 };

static bool copy_vertices(bxw_table *table, double *rows, int64_t *count) {
    const double (*vertices)[3] = table->state;
    memcpy(rows, vertices + table->rows_read, (size_t)*count * sizeof *vertices);
    return true;
}

static bool open_vertices(bxw_table *table, mesh_reader *read_mesh) {
    if (!read_mesh || table->width != BXW_TABLE_POINTS) {
        return INPUT_FAIL(&table->input, "this is a %s, not a table",
                          read_mesh ? "mesh" : "saved tree");
    }
    polygon_mesh polygons = {0};
    bool ok = read_mesh(&table->input, &polygons);
    table->is_float32 = polygons.is_float32;
    table->row_count = polygons_vertex_count(&polygons);
    table->read = copy_vertices;
    table->state = buffer_take(&polygons.vertices);
    polygons_free(&polygons);
    return ok;
}

static bool start(bxw_table *table, const char *path, bxw_table_kind kind) {
    *table = (bxw_table){.width = (int)kind, .row_count = -1};
    file_format format;
    return input_open(&table->input, path) && format_detect(&table->input, &format) &&
           (format.open_table ? format.open_table(table) : open_vertices(table, format.read_mesh));
}

static bool read_rows(bxw_table *table, double *rows, int64_t capacity, int64_t *count) {
    int64_t left = table->row_count - table->rows_read;
    *count = table->row_count >= 0 && left < capacity ? left : capacity;
    if (table->input.failed || (*count > 0 && !table->read(table, rows, count))) {
        *count = 0;
        return false;
    }
    table->rows_read += *count;
    return true;
}

static void finish(bxw_table *table) {
    if (table->release) {
        table->release(table->state);
    }
    free(table->state);
    input_close(&table->input);
}

bxw_status bxw_table_open(const char *path, bxw_table_kind kind, bxw_table **table,
                          bxw_error *error) {
    bxw_table opened;
    *table = start(&opened, path, kind) ? malloc(sizeof opened) : NULL;
    bxw_status status = input_status(&opened.input, *table != NULL, error);
    if (*table) {
        **table = opened;
    } else {
        finish(&opened);
    }
    return status;
}

bxw_status bxw_table_read(bxw_table *table, double *rows, int64_t capacity, int64_t *count,
                          bxw_error *error) {
    return input_status(&table->input, read_rows(table, rows, capacity, count), error);
}

int64_t bxw_table_seekable_rows(const bxw_table *table) {
    return table->row_bytes && table->input.size >= 0 ? table->row_count : -1;
}

bxw_status bxw_table_seek(bxw_table *table, int64_t row, bxw_error *error) {
    input_file *input = &table->input;
    bool ok = row >= 0 && row <= bxw_table_seekable_rows(table)
                  ? input_seek(input, table->first_offset + (row * table->row_bytes))
                  : INPUT_FAIL(input, "cannot go to row %" PRId64, row);
    table->rows_read = ok ? row : table->rows_read;
    return input_status(input, ok, error);
}

double bxw_table_progress(const bxw_table *table) {
    if (table->row_count > 0) {
        return (double)table->rows_read / (double)table->row_count;
    }
    const input_file *input = &table->input;
    return input->size > 0 ? fmin((double)input_offset(input) / (double)input->size, 1) : NAN;
}

void bxw_table_close(bxw_table *table) {
    if (table) {
        finish(table);
    }
    free(table);
}

bxw_status bxw_file_read_points(const char *path, bxw_file_mesh *points, bxw_error *error) {
    *points = (bxw_file_mesh){0};
    bxw_table table;
    polygon_mesh cloud = {0};
    bool ok = start(&table, path, BXW_TABLE_POINTS);
    for (int64_t count = CHUNK_ROWS; ok && count == CHUNK_ROWS;) {
        double *rows = buffer_extend(&cloud.vertices, CHUNK_ROWS * sizeof(double[3]));
        ok = rows && read_rows(&table, rows, CHUNK_ROWS, &count);
        cloud.vertices.bytes = (size_t)table.rows_read * sizeof(double[3]);
    }
    cloud.is_float32 = table.is_float32;
    bxw_status status =
        input_status(&table.input, ok && polygons_to_triangles(&cloud, points), error);
    polygons_free(&cloud);
    finish(&table);
    return status;
}
