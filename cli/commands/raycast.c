#include "commands/commands.h"
#include "commands/query.h"

#include <math.h>

// A viewer wants points, so misses are left out, and each hit names its ray.
static bool write_hit_points(const query_chunk *chunk, table_writer *table) {
    bool ok = true;
    for (int64_t row = 0; ok && row < chunk->count; row++) {
        const double *ray = chunk->queries + (row * BXW_TABLE_RAYS);
        const double *hit = chunk->answers + (row * HIT_WIDTH);
        double point[] = {0, 0, 0, hit[0], hit[FACE_COLUMN], (double)(chunk->first + row)};
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = fma(hit[0], ray[3 + axis], ray[axis]);
        }
        ok = hit[FACE_COLUMN] < 0 || table_write(table, point, 1);
    }
    return ok;
}

static bool write_hits(void *argument, const query_chunk *chunk) {
    table_writer *table = argument;
    return table->format == FORMAT_PLY ? write_hit_points(chunk, table)
                                       : table_write(table, chunk->answers, chunk->count);
}

static bool run_raycast(const command_options *options, output_file *output) {
    const char *names = table_format_of(output) == FORMAT_PLY ? "x,y,z,t,face,ray" : "t,face,u,v";
    question asked = {.kind = BXW_TABLE_RAYS};
    query_stream stream;
    table_writer table;
    bool ok = query_open(&stream, asked.kind, options, output) &&
              table_begin(&table, output, names) &&
              query_run(&stream, (query_steps){&asked, write_hits, &table});
    query_close(&stream);
    return ok && table_finish(&table);
}

const command RAYCAST_COMMAND = {
    .name = "raycast",
    .synopsis = " MESH RAYS",
    .summary = "Find the first hit of each ray",
    .details =
        "RAYS is text, NPY or PLY, with an origin and a direction in each row.\n"
        "Writes t,face,u,v for each. The hit is at origin + t * direction, on that face of\n"
        "the file, counted from 0. A miss is inf,-1,0,0.\n"
        "-o NAME.npy writes the same as an array, and -o NAME.ply the points that are hit.\n",
    .min_operands = 2,
    .max_operands = 2,
    .groups = OPTIONS_TREE,
    .run = run_raycast,
};
