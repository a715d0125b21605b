// What `raycast` and `distance` ask of each row of their table.
#ifndef CLI_QUESTION_H
#define CLI_QUESTION_H

#include "transform.h"

#include <boxwood/files.h>
#include <boxwood/solid.h>

// An answer is t,face,u,v or distance,face,x,y,z.
enum { HIT_WIDTH = 4, CLOSEST_WIDTH = 5, FACE_COLUMN = 1 };

enum { CHUNK_ROWS = 1 << 18 };

typedef struct query_chunk {
    int64_t first, count;
    double *queries, *answers;
    int64_t *triangles;
} query_chunk;

// It holds no address, so it can go to another process.
typedef struct question {
    bxw_table_kind kind; // rays or points; the rest is for points
    bxw_sign sign;
    double max_distance;
    bool moves;
    transform map;
} question;

static inline int answer_width(bxw_table_kind kind) {
    return kind == BXW_TABLE_RAYS ? HIT_WIDTH : CLOSEST_WIDTH;
}

// Free the chunk even if this fails.
bool chunk_create(query_chunk *chunk, bxw_table_kind kind, size_t rows);
void chunk_free(query_chunk *chunk);

// The arguments of the library's call: the first two for rays, and the others for points.
typedef struct posed_question {
    bxw_rays rays;
    bxw_hits hits;
    bxw_points points;
    bxw_closest closest;
} posed_question;

// Moves the chunk's points. The call will find the triangles, and all of the answers but their
// faces.
posed_question question_pose(const question *asked, const query_chunk *chunk);

#endif
