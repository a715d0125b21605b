#include "commands/query.h"

#include <stdlib.h>
#include <unistd.h>

enum { CHUNK_ROWS = 1 << 18 };

bool query_open(query_stream *stream, bxw_table_kind kind, int answer_width,
                const command_options *options, const output_file *output) {
    *stream = (query_stream){
        .query_width = (int)kind,
        .answer_width = answer_width,
        .shows_progress = !isatty(fileno(output->stream)), // It would mix with the results.
        .queries = allocate(CHUNK_ROWS, (size_t)kind * sizeof(double)),
        .answers = allocate(CHUNK_ROWS, (size_t)answer_width * sizeof(double)),
        .triangles = allocate(CHUNK_ROWS, sizeof(int64_t)),
    };
    bxw_error error;
    // The first chunk comes before the mesh, so that a wrong file shows at once.
    bool ok =
        succeeded(bxw_table_open(input_path(options->operands[1]), kind, &stream->table, &error),
                  &error) &&
        stream->queries && stream->answers && stream->triangles && query_next(stream) &&
        scene_open(&stream->scene, options->operands[0], options->device) &&
        scene_prepare(&stream->scene, &options->build, options->custom_build);
    if (ok && stream->count == 0) {
        report("warning: %s has no rows of numbers", input_name(options->operands[1]));
    }
    return ok;
}

bool query_next(query_stream *stream) {
    stream->first += stream->count;
    if (stream->shows_progress && stream->count == CHUNK_ROWS) {
        progress_show(bxw_table_progress(stream->table), stream->first, "rows");
    }
    bxw_error error;
    bool ok = succeeded(
        bxw_table_read(stream->table, stream->queries, CHUNK_ROWS, &stream->count, &error), &error);
    if (stream->count == 0) {
        progress_clear();
    }
    return ok;
}

void query_close(query_stream *stream) {
    scene_close(&stream->scene);
    bxw_table_close(stream->table);
    free(stream->queries);
    free(stream->answers);
    free(stream->triangles);
}

bxw_view query_view(const query_stream *stream, int first_column) {
    return bxw_host_view(stream->queries + first_column, BXW_FLOAT64, stream->query_width);
}

bxw_view answer_view(const query_stream *stream, int first_column) {
    return bxw_host_view(stream->answers + first_column, BXW_FLOAT64, stream->answer_width);
}

void query_name_faces(query_stream *stream) {
    for (int64_t row = 0; row < stream->count; row++) {
        int64_t face = mesh_file_face(&stream->scene.mesh, stream->triangles[row]);
        stream->answers[(row * stream->answer_width) + FACE_COLUMN] = (double)face;
    }
}
