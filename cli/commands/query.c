// `raycast` and `distance`: a table of queries in, a table of answers out, row for row.
#include "commands/commands.h"
#include "io/csv.h"

#include <stdlib.h>

enum {
    CHUNK_ROWS = 1 << 18,
    FACE_COLUMN = 1, // in both kinds of answer
};

typedef struct query_chunk {
    int64_t count;
    double *queries, *answers;
    int64_t *triangles;
} query_chunk;

typedef struct query_kind {
    const char *query_columns, *answer_columns;
    int query_width, answer_width;
    // Fills the triangles, and the answers but for their face column.
    bxw_status (*answer)(const mesh_scene *scene, const query_chunk *chunk, bxw_error *error);
} query_kind;

enum { RAY_WIDTH = 6, HIT_WIDTH = 4, POINT_WIDTH = 3, CLOSEST_WIDTH = 5 };

static bxw_view columns_from(const double *table, int width, int first_column) {
    return bxw_host_view(table + first_column, BXW_FLOAT64, width);
}

static bxw_status answer_rays(const mesh_scene *scene, const query_chunk *chunk, bxw_error *error) {
    bxw_rays rays = {
        .count = chunk->count,
        .origins = columns_from(chunk->queries, RAY_WIDTH, 0),
        .directions = columns_from(chunk->queries, RAY_WIDTH, 3),
    };
    bxw_hits hits = {
        .t = columns_from(chunk->answers, HIT_WIDTH, 0),
        .face = bxw_host_view(chunk->triangles, BXW_INT64, 1),
        .uv = columns_from(chunk->answers, HIT_WIDTH, 2),
    };
    return bxw_tree_raycast(scene->context, scene->tree, &rays, &hits, error);
}

static bxw_status answer_points(const mesh_scene *scene, const query_chunk *chunk,
                                bxw_error *error) {
    bxw_points points = {
        .count = chunk->count,
        .positions = columns_from(chunk->queries, POINT_WIDTH, 0),
    };
    bxw_closest closest = {
        .distance = columns_from(chunk->answers, CLOSEST_WIDTH, 0),
        .face = bxw_host_view(chunk->triangles, BXW_INT64, 1),
        .point = columns_from(chunk->answers, CLOSEST_WIDTH, 2),
    };
    return bxw_tree_closest_point(scene->context, scene->tree, &points, &closest, error);
}

static bool answer_chunk(const query_kind *kind, const mesh_scene *scene,
                         const query_chunk *chunk) {
    bxw_error error;
    if (!succeeded(kind->answer(scene, chunk, &error), &error)) {
        return false;
    }
    for (int64_t row = 0; row < chunk->count; row++) {
        int64_t face = mesh_file_face(&scene->mesh, chunk->triangles[row]);
        chunk->answers[(row * kind->answer_width) + FACE_COLUMN] = (double)face;
    }
    return true;
}

static bool run_queries(const query_kind *kind, const command_options *options,
                        output_file *output) {
    query_chunk chunk = {
        .queries = allocate(CHUNK_ROWS, (size_t)kind->query_width * sizeof(double)),
        .answers = allocate(CHUNK_ROWS, (size_t)kind->answer_width * sizeof(double)),
        .triangles = allocate(CHUNK_ROWS, sizeof(int64_t)),
    };
    input_file input;
    csv_reader reader = {
        .input = &input,
        .column_count = kind->query_width,
        .columns = kind->query_columns,
    };
    mesh_scene scene = {0};
    // The first chunk comes before the mesh, so that a wrong file shows at once.
    bool ok = input_open(&input, options->operands[1]) && chunk.queries && chunk.answers &&
              chunk.triangles && csv_read(&reader, chunk.queries, CHUNK_ROWS, &chunk.count) &&
              scene_open(&scene, options->operands[0], options->device) &&
              scene_build(&scene, &options->build);
    if (ok && chunk.count == 0) {
        report("warning: %s has no rows of numbers", input.name);
    }
    if (ok) {
        fprintf(output->stream, "%s\n", kind->answer_columns);
    }
    while (ok && chunk.count > 0) {
        ok = answer_chunk(kind, &scene, &chunk) &&
             csv_write(output, chunk.answers, chunk.count, kind->answer_width) &&
             csv_read(&reader, chunk.queries, CHUNK_ROWS, &chunk.count);
    }
    scene_close(&scene);
    input_close(&input);
    free(chunk.queries);
    free(chunk.answers);
    free(chunk.triangles);
    return ok;
}

static bool run_raycast(const command_options *options, output_file *output) {
    const query_kind rays = {"ox,oy,oz,dx,dy,dz", "t,face,u,v", RAY_WIDTH, HIT_WIDTH, answer_rays};
    return run_queries(&rays, options, output);
}

static bool run_distance(const command_options *options, output_file *output) {
    const query_kind points = {"x,y,z", "distance,face,x,y,z", POINT_WIDTH, CLOSEST_WIDTH,
                               answer_points};
    return run_queries(&points, options, output);
}

const command RAYCAST_COMMAND = {
    .name = "raycast",
    .synopsis = " MESH RAYS",
    .summary = "Find the first hit of each ray",
    .details = "RAYS is a CSV file with six numbers a row: the origin, then the direction.\n"
               "Writes t,face,u,v for each. The hit is at origin + t * direction, on that face of\n"
               "the file, counted from 0. A miss is inf,-1,0,0.\n",
    .min_operands = 2,
    .max_operands = 2,
    .groups = OPTIONS_TREE,
    .run = run_raycast,
};

const command DISTANCE_COMMAND = {
    .name = "distance",
    .synopsis = " MESH POINTS",
    .summary = "Find the closest point of the mesh to each point",
    .details =
        "POINTS is a CSV file with three numbers a row.\n"
        "Writes distance,face,x,y,z for each. Faces are those of the file, counted from 0.\n",
    .min_operands = 2,
    .max_operands = 2,
    .groups = OPTIONS_TREE,
    .run = run_distance,
};
