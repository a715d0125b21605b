#include "io/table.h"

#include "files/number.h"
#include "io/npy.h"
#include "io/ply.h"
#include "report.h"

table_format table_format_of(const output_file *output) {
    if (output_has_suffix(output, ".npy")) {
        return FORMAT_NPY;
    }
    return output_has_suffix(output, ".ply") ? FORMAT_PLY : FORMAT_CSV;
}

static bool write_header(const table_writer *table) {
    output_file *output = table->output;
    switch (table->format) {
    case FORMAT_NPY:
        return npy_write_header(output, sizeof(double), 2,
                                (int64_t[]){table->row_count, table->width});
    case FORMAT_PLY:
        return ply_write_header(output, table->row_count, table->names);
    default:
        return fprintf(output->stream, "%s\n", table->names) > 0 || output_fail(output);
    }
}

bool table_begin(table_writer *table, output_file *output, const char *names) {
    *table = (table_writer){output, table_format_of(output), names, .width = 1};
    for (const char *comma = strchr(names, ','); comma; comma = strchr(comma + 1, ',')) {
        table->width++;
    }
    if (table->format == FORMAT_PLY && strncmp(names, "x,y,z", strlen("x,y,z")) != 0) {
        return FAIL("cannot write %s: these results are not points; choose .csv or .npy",
                    output->name);
    }
    return (table->format == FORMAT_CSV || output_require_file(output)) && write_header(table);
}

static bool write_text(const table_writer *table, const double *values, int64_t count) {
    char text[1 << 16];
    const char *full = text + sizeof text - ((size_t)table->width * NUMBER_MAX_BYTES);
    for (int64_t row = 0; row < count;) {
        char *end = text;
        for (; row < count && end <= full; row++) {
            for (int column = 0; column < table->width; column++) {
                end = number_format(end, *values++);
                *end++ = column + 1 < table->width ? ',' : '\n';
            }
        }
        if (!output_write(table->output, text, (size_t)(end - text))) {
            return false;
        }
    }
    return true;
}

bool table_write(table_writer *table, const double *rows, int64_t count) {
    table->row_count += count;
    return table->format == FORMAT_CSV
               ? write_text(table, rows, count)
               : output_write(table->output, rows, (size_t)(count * table->width) * sizeof *rows);
}

bool table_finish(table_writer *table) {
    return (table->format == FORMAT_CSV ||
            (output_seek(table->output, 0, SEEK_SET) && write_header(table))) &&
           output_flush(table->output);
}
