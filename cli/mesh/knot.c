// The demo's mesh: a rope of twisted strands, tied in a torus knot.
#include "mesh/mesh.h"
#include "vector.h"

enum { LAPS = 2, LOOPS = 3, STRANDS = 5, TWISTS = 4 };

static const float LOOP_RADIUS = 0.42F;
static const float ROPE_RADIUS = 0.25F;
static const float GROOVE_DEPTH = 0.3F; // as a share of the rope's radius

static const vector AXIS = {0, 0, 1};

static vector outward(float along) {
    return circle_point((vector){0, -1, 0}, (vector){1, 0, 0}, LAPS * along);
}

// The normal of the torus that the knot lies on, which is square to the knot everywhere.
static vector torus_normal(float along) {
    return circle_point(scale(outward(along), -1), AXIS, LOOPS * along);
}

static vector knot_point(float along) {
    return add_scaled(outward(along), LOOP_RADIUS, torus_normal(along));
}

// Both parameters run from 0 to 1.
static vector rope_point(float along, float around) {
    const float step = 1e-3F;
    vector tangent = add_scaled(knot_point(along + step), -1, knot_point(along - step));
    vector normal = torus_normal(along);
    vector spoke =
        circle_point(normal, normalize(cross(tangent, normal)), around + (TWISTS * along));
    float strand = fabsf(sinf((float)M_PI * STRANDS * around));
    return add_scaled(knot_point(along), ROPE_RADIUS * (1 - (GROOVE_DEPTH * (1 - strand))), spoke);
}

bool mesh_make_knot(triangle_mesh *mesh, uint32_t rings, uint32_t sides) {
    int64_t quad_count = (int64_t)rings * sides;
    vector *vertices = allocate((size_t)quad_count, sizeof(vector));
    uint32_t *indices = allocate((size_t)quad_count, sizeof(uint32_t[6]));
    *mesh = (triangle_mesh){
        .vertices = vertices,
        .vertex_type = BXW_FLOAT32,
        .indices = indices,
        .vertex_count = quad_count,
        .triangle_count = 2 * quad_count,
        .face_count = 2 * quad_count,
    };
    if (!vertices || !indices) {
        return false;
    }
    for (uint32_t ring = 0; ring < rings; ring++) {
        uint32_t here = ring * sides;
        uint32_t ahead = (ring + 1) % rings * sides;
        for (uint32_t side = 0; side < sides; side++) {
            *vertices++ = rope_point((float)ring / (float)rings, (float)side / (float)sides);
            uint32_t next = (side + 1) % sides;
            const uint32_t quad[] = {here + side, here + next,  ahead + next,
                                     here + side, ahead + next, ahead + side};
            memcpy(indices, quad, sizeof quad);
            indices += COUNT_OF(quad);
        }
    }
    return true;
}
