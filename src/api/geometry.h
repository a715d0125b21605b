// A tree over one geometry of triangles is plain, and is built straight from the caller's arrays.
// Any other first gathers its geometries.
#ifndef BOXWOOD_API_GEOMETRY_H
#define BOXWOOD_API_GEOMETRY_H

#include "api/tree.h"
#include "bus.h"

// It comes with BXW_TRAIT_PROCEDURAL, so that queries of surfaces refuse the tree.
enum { BXW_TRAIT_TETRAHEDRA = 128 };

typedef struct bxw_totals {
    int64_t faces, vertices;  // as the caller counts
    int64_t primitives, rows; // once gathered
    uint32_t added_rows;      // the most for one face
    uint32_t traits;
    bool precise;
} bxw_totals;

bool bxw_geometry_is_plain(const bxw_geometry *geometries, int64_t count);
bool bxw_geometry_is_foreign(const bxw_context *context, const bxw_geometry *geometry);
// Also fills `parts`, unless that is NULL.
bxw_totals bxw_geometry_totals(const bxw_geometry *geometries, int64_t count, bxw_part *parts);

// A refit may leave any array out.
bool bxw_geometry_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometry,
                        bool refits);
// All those of one tree.
bool bxw_geometries_check(bxw_call *call, const bxw_plan *plan, const bxw_geometry *geometries,
                          int64_t count);

// For a refit or a rebuild. `joined` is the call that takes several.
bool bxw_geometries_check_count(bxw_call *call, const bxw_tree *tree,
                                const bxw_geometry *geometries, int64_t count, const char *joined);
bool bxw_geometry_check_type(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometry);

// Points a plain tree's mesh at the arrays. Those that the device cannot read are put in scratch.
bool bxw_geometry_open(bxw_call *call, const bxw_geometry *geometry, bxw_mesh *mesh);
// The same, but they get room in `arena`, and are sent there if there is a port.
void bxw_geometry_place(const bxw_context *context, const bxw_geometry *geometry, bxw_mesh *mesh,
                        bxw_arena *arena, bxw_port *port);

// What a refit reads of a caller's geometry, with the rest from the build.
bxw_geometry bxw_geometry_moved(const bxw_tree *tree, const bxw_geometry *geometries,
                                int64_t index);

// For a build, this also sets the tree's counts and parts.
bool bxw_geometries_gather(bxw_call *call, const bxw_tree *tree, const bxw_geometry *geometries,
                           bool refits);

#endif
