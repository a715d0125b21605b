#include "commands/query.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// A step of a round, which may have a thread of its own.
typedef struct query_task {
    query_stream *stream;
    const query_steps *steps;
    query_chunk *chunk;
    bool has_thread;
    bool ok;         // of writing
    bxw_error error; // of reading
    pthread_t thread;
} query_task;

static void *read_chunk(void *argument) {
    query_task *task = argument;
    query_chunk *chunk = task->chunk;
    chunk->first = task->stream->row_count;
    engine_read(task->stream->table, chunk, &task->error);
    task->stream->row_count += chunk->count;
    return NULL;
}

static void *write_chunk(void *argument) {
    query_task *task = argument;
    const query_chunk *chunk = task->chunk;
    for (int64_t row = 0; row < chunk->count; row++) {
        int64_t face = mesh_file_face(&task->stream->scene.mesh, chunk->triangles[row]);
        chunk->answers[(row * task->stream->answer_width) + FACE_COLUMN] = (double)face;
    }
    task->ok = task->steps->write(task->steps->job, chunk);
    return NULL;
}

static void start(query_task *task, void *(*work)(void *), query_chunk *chunk) {
    task->chunk = chunk;
    task->has_thread = pthread_create(&task->thread, NULL, work, task) == 0;
    if (!task->has_thread) {
        work(task);
    }
}

static void finish(query_task *task) {
    if (task->has_thread) {
        pthread_join(task->thread, NULL);
    }
    task->has_thread = false;
}

static bool allocate_chunks(query_stream *stream, bxw_table_kind kind) {
    bool ok = true;
    for (query_chunk *chunk = stream->chunks; ok && chunk < stream->chunks + QUERY_CHUNKS;
         chunk++) {
        ok = chunk_create(chunk, kind, CHUNK_ROWS);
    }
    return ok;
}

bool query_open(query_stream *stream, bxw_table_kind kind, const command_options *options,
                const output_file *output) {
    *stream = (query_stream){
        .answer_width = answer_width(kind),
        .shows_progress = !isatty(fileno(output->stream)), // It would mix with the results.
    };
    const char *path = options->operands[1];
    query_task first = {.stream = stream, .chunk = stream->chunks};
    if (!succeeded(engine_open_table(input_path(path), kind, &stream->table, &first.error),
                   &first.error) ||
        !allocate_chunks(stream, kind)) {
        return false;
    }
    // The first chunk comes before the mesh, so that a wrong file shows at once.
    read_chunk(&first);
    bool ok = succeeded(first.error.status, &first.error) && engine_open(&stream->scene, options);
    if (ok && stream->row_count == 0) {
        report("warning: %s has no rows of numbers", input_name(path));
    }
    return ok;
}

// A chunk without rows follows the last. The rows before a fault in the table are still written.
bool query_run(query_stream *stream, query_steps steps) {
    query_task reader = {.stream = stream};
    query_task writer = {.stream = stream, .steps = &steps, .ok = true};
    bool ok = true;
    for (int turn = 0, more = true; ok && more; turn = (turn + 1) % QUERY_CHUNKS) {
        query_chunk *present = &stream->chunks[turn];
        query_chunk *next = &stream->chunks[(turn + 1) % QUERY_CHUNKS];
        query_chunk *last = &stream->chunks[(turn + 2) % QUERY_CHUNKS];
        more = present->count > 0;
        next->count = 0;
        if (present->count == CHUNK_ROWS) {
            if (stream->shows_progress) {
                progress_show(bxw_table_progress(stream->table), stream->row_count, "rows");
            }
            start(&reader, read_chunk, next);
        }
        if (last->count > 0) {
            start(&writer, write_chunk, last);
        }
        bxw_error error;
        bxw_status status =
            more ? engine_answer(&stream->scene, steps.asked, present, &error) : BXW_OK;
        finish(&writer);
        finish(&reader);
        ok = writer.ok && succeeded(status, &error);
    }
    progress_clear();
    return ok && succeeded(reader.error.status, &reader.error);
}

void query_close(query_stream *stream) {
    scene_close(&stream->scene);
    bxw_table_close(stream->table);
    for (int k = 0; k < QUERY_CHUNKS; k++) {
        chunk_free(&stream->chunks[k]);
    }
}
