// The parts of a query of points, for the queries that build on it.
#ifndef BOXWOOD_API_POINTS_H
#define BOXWOOD_API_POINTS_H

#include "api/batch.h"
#include "boxwood/solid.h"
#include "query/solid/signs.h"

typedef struct bxw_point_query {
    bxw_query query;
    bxw_sign_job job;
    bxw_sign sign;
} bxw_point_query;

// Binds the outputs and the selections. The caller binds or makes the positions.
bool bxw_points_begin(bxw_call *call, bxw_point_query *work, const bxw_tree *tree, bxw_sign sign,
                      const bxw_closest *closest, const bxw_selections *selections);
// Finds the distances of one chunk, and their signs.
bool bxw_points_measure(bxw_call *call, bxw_sign_job *job, bxw_sign sign);
void bxw_points_run(bxw_call *call, bxw_point_query *work);

#endif
