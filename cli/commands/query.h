// What `raycast` and `distance` share: a table of queries in, a table of answers out, row for row
// and a chunk at a time.
#ifndef CLI_COMMANDS_QUERY_H
#define CLI_COMMANDS_QUERY_H

#include "io/table.h"
#include "options.h"

// The second column of an answer is its face.
enum { FACE_COLUMN = 1 };

typedef struct query_stream {
    bxw_table *table;
    int query_width, answer_width;
    bool shows_progress;
    mesh_scene scene;
    // The current chunk, which has no rows at the end of the file:
    int64_t first, count;
    double *queries, *answers;
    int64_t *triangles;
} query_stream;

// Reads the first chunk, and builds the mesh's tree. Close the stream even if this fails.
bool query_open(query_stream *stream, bxw_table_kind kind, int answer_width,
                const command_options *options, const output_file *output);
bool query_next(query_stream *stream);
void query_close(query_stream *stream);

// Views of the chunk, from a column on.
bxw_view query_view(const query_stream *stream, int first_column);
bxw_view answer_view(const query_stream *stream, int first_column);

// Sets the face of each answer from its triangle.
void query_name_faces(query_stream *stream);

#endif
