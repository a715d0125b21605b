#include "generated.h"

#include "../support.h"
#include "terrain.h"

#include <math.h>

enum { DEFAULT_FACES = 1000000, RAYS_A_FACE = 4, MOST_POINTS = 1 << 20 };

typedef struct sampler {
    const scene *input;
    bxw_box bounds;
    float diagonal;
    uint64_t draw;
} sampler;

static float draw_between(sampler *self, float lower, float upper) {
    return lower + (upper - lower) * (float)random_share(self->draw++);
}

static bxw_vec draw_in_box(sampler *self, bxw_box box) {
    float x = draw_between(self, box.lower.x, box.upper.x);
    float y = draw_between(self, box.lower.y, box.upper.y);
    return bxw_vec_make(x, y, draw_between(self, box.lower.z, box.upper.z));
}

static bxw_vec draw_on_surface(sampler *self) {
    const array *faces = &self->input->faces;
    int64_t face = (int64_t)(random_share(self->draw++) * (double)faces->row_count);
    const int32_t *corners = (const int32_t *)faces->host + 3 * face;
    const bxw_vec *vertices = self->input->vertices.host;
    bxw_triangle triangle = {vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]};
    float u = draw_between(self, 0, 1), v = draw_between(self, 0, 1);
    return u + v < 1 ? bxw_triangle_point(triangle, u, v)
                     : bxw_triangle_point(triangle, 1 - u, 1 - v);
}

static bxw_vec direction_at(float turns, float z) {
    float radius = sqrtf(1 - z * z), angle = 2 * (float)M_PI * turns;
    return bxw_vec_make(radius * cosf(angle), radius * sinf(angle), z);
}

static void fill_rays(sampler *self, int64_t side) {
    bxw_vec(*scan)[2] = self->input->sets[SET_SCAN].host;
    bxw_vec(*bounce)[2] = self->input->sets[SET_BOUNCE].host;
    bxw_vec sensor = bxw_box_centre(self->bounds);
    sensor.z = self->bounds.upper.z;
    for (int64_t row = 0; row < side; row++) {
        float z = cosf((float)M_PI * ((float)row + 0.5F) / (float)side);
        for (int64_t column = 0; column < side; column++) {
            int64_t i = row * side + column;
            scan[i][0] = sensor;
            scan[i][1] = direction_at((float)column / (float)side, z);
            float turns = draw_between(self, 0, 1);
            bounce[i][1] = direction_at(turns, draw_between(self, -1, 1));
            bounce[i][0] =
                bxw_add_scaled(draw_on_surface(self), bounce[i][1], 1e-4F * self->diagonal);
        }
    }
}

static void fill_points(sampler *self, int64_t count) {
    bxw_vec *far = self->input->sets[SET_FAR].host, *near = self->input->sets[SET_NEAR].host;
    bxw_vec size = bxw_box_size(self->bounds);
    bxw_box wider = {bxw_add_scaled(self->bounds.lower, size, -0.1F),
                     bxw_add_scaled(self->bounds.upper, size, 0.1F)};
    for (int64_t i = 0; i < count; i++) {
        far[i] = draw_in_box(self, wider);
        bxw_vec anchor = draw_on_surface(self);
        near[i] = draw_in_box(
            self, bxw_box_enlarge(bxw_box_make(anchor, anchor), 0.005F * self->diagonal));
    }
}

scene generated_scene(const options *settings) {
    terrain land = terrain_create(settings, DEFAULT_FACES);
    scene made = scene_of_mesh("terrain", land.vertices, land.faces, land.device);
    int64_t point_count = land.faces.row_count < MOST_POINTS ? land.faces.row_count : MOST_POINTS;
    int64_t side = (int64_t)sqrt((double)(RAYS_A_FACE * point_count));
    made.sets[SET_SCAN] = array_create(side * side, 6, BXW_FLOAT32, made.device);
    made.sets[SET_BOUNCE] = array_create(side * side, 6, BXW_FLOAT32, made.device);
    made.sets[SET_FAR] = array_create(point_count, 3, BXW_FLOAT32, made.device);
    made.sets[SET_NEAR] = array_create(point_count, 3, BXW_FLOAT32, made.device);

    sampler source = {.input = &made, .bounds = scene_bounds(&made)};
    source.diagonal = bxw_length(bxw_box_size(source.bounds));
    fill_rays(&source, side);
    fill_points(&source, point_count);
    for (int set = 0; set < SET_COUNT; set++) {
        array_upload(&made.sets[set]);
    }
    return made;
}
