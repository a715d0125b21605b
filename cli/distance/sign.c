#include "distance/sign.h"

#include "engine.h"
#include "random.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_COUNT = PROBE_COUNT, RAYS_A_SIDE = 32, MOST_SHUT_IN = SAMPLE_COUNT / 100 };

// How far off the surface it is probed, as a share of its size. Float32 resolves that.
static const double PROBE_OFFSET = 1e-5;

// The winding number is 0.5 and -0.5 on the two sides of a flat sheet, and 0 and 1 on those of a
// solid. Their sizes are this far apart, halfway, on a long half pipe.
static const double SOLID_CONTRAST = 0.5;

// Unlike the mesh's bounds, that of its samples is not swayed by a stray face.
static double longest_side(double (*points)[3]) {
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double lower = INFINITY, upper = -INFINITY;
        for (int i = 0; i < SAMPLE_COUNT; i++) {
            lower = fmin(lower, points[i][axis]);
            upper = fmax(upper, points[i][axis]);
        }
        longest = fmax(longest, upper - lower);
    }
    return longest;
}

// Counts the sides of samples from which no ray gets out. A floor under a solid evens out the
// winding numbers on the two sides of its faces, but not this.
static bool count_shut_in(const mesh_scene *scene, double (*positions)[2][3], double (*normals)[3],
                          int *count) {
    enum { RAY_COUNT = 2 * SAMPLE_COUNT * RAYS_A_SIDE };
    struct {
        double rays[RAY_COUNT][6];
        uint8_t occluded[RAY_COUNT];
    } *work = allocate(1, sizeof *work);
    if (!work) {
        return false;
    }
    for (int i = 0; i < RAY_COUNT; i++) {
        int sample = i / RAYS_A_SIDE / 2, side = i / RAYS_A_SIDE % 2;
        for (int axis = 0; axis < 3; axis++) {
            work->rays[i][axis] = positions[sample][side][axis];
            work->rays[i][3 + axis] = (side ? -normals[sample][axis] : normals[sample][axis]) +
                                      (3 * (hash_to_fraction((uint32_t)((3 * i) + axis)) - 0.5));
        }
    }
    bxw_rays rays = {.count = RAY_COUNT,
                     .origins = bxw_host_view(work->rays, BXW_FLOAT64, 6),
                     .directions = bxw_host_view(&work->rays[0][3], BXW_FLOAT64, 6)};
    bool ok = engine_occlude(scene, &rays, bxw_host_view(work->occluded, BXW_UINT8, 1));
    for (int i = 0; ok && i < RAY_COUNT; i += RAYS_A_SIDE) {
        *count += !memchr(work->occluded + i, 0, RAYS_A_SIDE);
    }
    free(work);
    return ok;
}

// A mesh is a sheet if hardly any of it shuts anything in and, over most of its area, neither side
// is much more enclosed than the other.
static bool probe_sides(const mesh_scene *scene, bool *is_sheet) {
    double points[SAMPLE_COUNT][3] = {0}, normals[SAMPLE_COUNT][3] = {0};
    if (!engine_sample(scene, points, normals)) {
        return false;
    }
    double offset = PROBE_OFFSET * longest_side(points);
    double positions[SAMPLE_COUNT][2][3], windings[SAMPLE_COUNT][2] = {0};
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        for (int axis = 0; axis < 3; axis++) {
            positions[i][0][axis] = points[i][axis] + (offset * normals[i][axis]);
            positions[i][1][axis] = points[i][axis] - (offset * normals[i][axis]);
        }
    }
    bxw_points probes = {
        .count = 2 * SAMPLE_COUNT,
        .positions = bxw_host_view(positions, BXW_FLOAT64, 3),
    };
    if (!engine_wind(scene, &probes, bxw_host_view(windings, BXW_FLOAT64, 1))) {
        return false;
    }
    int sheet_count = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        sheet_count += fabs(fabs(windings[i][0]) - fabs(windings[i][1])) < SOLID_CONTRAST;
    }
    int shut_in = 0;
    bool evenly_enclosed = 2 * sheet_count > SAMPLE_COUNT;
    bool ok = !evenly_enclosed || count_shut_in(scene, positions, normals, &shut_in);
    *is_sheet = evenly_enclosed && shut_in <= MOST_SHUT_IN;
    return ok;
}

bool sign_choose(const mesh_scene *scene, sign_request request, bxw_sign *sign) {
    bxw_mesh_report defects = {0};
    if (request != SIGN_WINDING && !engine_report(scene, &defects)) {
        return false;
    }
    bool by_side = request == SIGN_SIDE;
    const char *reason = "as asked";
    if (request == SIGN_AUTO && is_closed(&defects)) {
        reason = "as the mesh is closed";
    } else if (request == SIGN_AUTO) {
        if (!probe_sides(scene, &by_side)) {
            return false;
        }
        reason = by_side ? "as the mesh is a sheet that encloses nothing"
                         : "as the mesh is no sheet, though it is not closed";
    }
    *sign = by_side ? BXW_SIGN_SIDE : BXW_SIGN_WINDING;
    report("sign by %s (negative %s), %s", sign_word(*sign),
           by_side ? "behind the surface" : "inside", reason);
    if (by_side && defects.flipped_face_count > 0) {
        report("warning: %" PRId64 " triangles disagree with a neighbour on which side is the "
               "front, so some signs will be reversed",
               defects.flipped_face_count);
    }
    return true;
}

const char *sign_word(bxw_sign sign) {
    static const char *const words[] = {
        [BXW_SIGN_WINDING] = "winding", [BXW_SIGN_SIDE] = "side", [BXW_SIGN_NONE] = "none"};
    return words[sign];
}
