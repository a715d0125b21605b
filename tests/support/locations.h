// Calls to bxw_tree_locate.
#ifndef TESTS_LOCATIONS_H
#define TESTS_LOCATIONS_H

#include "model.h"

#include <boxwood/search.h>

typedef struct location {
    answer name;
    double weights[4];
} location;

typedef struct location_call {
    call names;
    array weights;
} location_call;

location_call prepare_locations(const batch *points, format how);
bxw_status issue_locations(const bxw_tree *tree, const location_call *prepared);
// Waits.
location *read_locations(const location_call *finished);
location *locate(const model *described, const batch *points, format how);

// [0, side]^3 in six tetrahedra a cube, of both orientations. The vertices inside move by up to
// `jitter`.
part tetrahedral_grid(int side, double jitter);

#endif
