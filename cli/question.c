#include "question.h"

#include "allocate.h"

#include <math.h>

bool chunk_create(query_chunk *chunk, bxw_table_kind kind, size_t rows) {
    chunk->queries = allocate(rows, (size_t)kind * sizeof(double));
    chunk->answers = allocate(rows, (size_t)answer_width(kind) * sizeof(double));
    chunk->triangles = allocate(rows, sizeof(int64_t));
    return chunk->queries && chunk->answers && chunk->triangles;
}

void chunk_free(query_chunk *chunk) {
    free(chunk->queries);
    free(chunk->answers);
    free(chunk->triangles);
}

posed_question question_pose(const question *asked, const query_chunk *chunk) {
    int width = answer_width(asked->kind);
    bxw_view positions = bxw_host_view(chunk->queries, BXW_FLOAT64, (int)asked->kind);
    bxw_view measure = bxw_host_view(chunk->answers, BXW_FLOAT64, width);
    bxw_view face = bxw_host_view(chunk->triangles, BXW_INT64, 1);
    bxw_view place = bxw_host_view(chunk->answers + FACE_COLUMN + 1, BXW_FLOAT64, width);
    if (asked->kind == BXW_TABLE_RAYS) {
        bxw_view directions = bxw_host_view(chunk->queries + 3, BXW_FLOAT64, BXW_TABLE_RAYS);
        return (posed_question){
            .rays = {.count = chunk->count, .origins = positions, .directions = directions},
            .hits = {.t = measure, .face = face, .uv = place},
        };
    }
    if (asked->moves) {
        transform_apply(&asked->map, chunk->queries, chunk->count);
    }
    bxw_view limit = {.data = isfinite(asked->max_distance) ? &asked->max_distance : NULL,
                      .type = BXW_FLOAT64};
    return (posed_question){
        .points = {.count = chunk->count, .positions = positions, .max_distance = limit},
        .closest = {.distance = measure, .face = face, .point = place},
    };
}
