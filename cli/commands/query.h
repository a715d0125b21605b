// What `raycast` and `distance` share: a table of queries in, a table of answers out, row for row
// and a chunk at a time.
#ifndef CLI_COMMANDS_QUERY_H
#define CLI_COMMANDS_QUERY_H

#include "engine.h"
#include "io/table.h"

// One is read while the last is answered, and the one before that is written.
enum { QUERY_CHUNKS = 3 };

typedef struct query_stream {
    bxw_table *table;
    int answer_width;
    bool shows_progress;
    mesh_scene scene;
    int64_t row_count; // read so far
    query_chunk chunks[QUERY_CHUNKS];
} query_stream;

// What a command does with each chunk. One is written while the next is answered.
typedef struct query_steps {
    const question *asked;
    bool (*write)(void *job, const query_chunk *chunk);
    void *job;
} query_steps;

// Reads the first chunk, and builds the mesh's tree. Close the stream even if this fails.
bool query_open(query_stream *stream, bxw_table_kind kind, const command_options *options,
                const output_file *output);
bool query_run(query_stream *stream, query_steps steps);
void query_close(query_stream *stream);

#endif
