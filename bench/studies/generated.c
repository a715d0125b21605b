#include "generated.h"

#include "../support.h"
#include "terrain.h"

#include <math.h>
#include <stdio.h>

enum { DEFAULT_FACES = 1000000, RAYS_A_FACE = 4, MOST_POINTS = 1 << 20, DRAWS_A_QUERY = 16 };

typedef struct sampler {
    const scene *input;
    float diagonal;
    int64_t scan_side;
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

static void fill_rays(const void *state, int64_t i) {
    sampler self = *(const sampler *)state;
    self.draw = DRAWS_A_QUERY * i;
    bxw_vec *scan = (bxw_vec *)self.input->sets[SET_SCAN].host + 2 * i;
    bxw_vec *bounce = (bxw_vec *)self.input->sets[SET_BOUNCE].host + 2 * i;
    const int64_t row = i / self.scan_side, column = i % self.scan_side;
    const float side = (float)self.scan_side;
    scan[0] = bxw_box_centre(self.input->bounds);
    scan[0].z = self.input->bounds.upper.z;
    scan[1] = direction_at((float)column / side, cosf((float)M_PI * ((float)row + 0.5F) / side));
    float turns = draw_between(&self, 0, 1);
    bounce[1] = direction_at(turns, draw_between(&self, -1, 1));
    bounce[0] = bxw_add_scaled(draw_on_surface(&self), bounce[1], 1e-4F * self.diagonal);
}

static void fill_points(const void *state, int64_t i) {
    sampler self = *(const sampler *)state;
    self.draw = DRAWS_A_QUERY * i + DRAWS_A_QUERY / 3;
    bxw_vec *far = self.input->sets[SET_FAR].host, *near = self.input->sets[SET_NEAR].host;
    bxw_vec size = bxw_box_size(self.input->bounds);
    far[i] = draw_in_box(&self, (bxw_box){bxw_add_scaled(self.input->bounds.lower, size, -0.1F),
                                          bxw_add_scaled(self.input->bounds.upper, size, 0.1F)});
    bxw_vec anchor = draw_on_surface(&self);
    near[i] =
        draw_in_box(&self, bxw_box_enlarge(bxw_box_make(anchor, anchor), 0.005F * self.diagonal));
}

void generate_queries(scene *input, int64_t ray_count, int64_t point_count,
                      const options *settings) {
    input->sets[SET_SCAN] = array_create(ray_count, 6, BXW_FLOAT32, input->device);
    input->sets[SET_BOUNCE] = array_create(ray_count, 6, BXW_FLOAT32, input->device);
    input->sets[SET_FAR] = array_create(point_count, 3, BXW_FLOAT32, input->device);
    input->sets[SET_NEAR] = array_create(point_count, 3, BXW_FLOAT32, input->device);
    const sampler source = {.input = input,
                            .diagonal = bxw_length(bxw_box_size(input->bounds)),
                            .scan_side = (int64_t)ceil(sqrt((double)ray_count))};
    in_parallel(options_thread_count(settings), ray_count, fill_rays, &source);
    in_parallel(options_thread_count(settings), point_count, fill_points, &source);
    for (int set = 0; set < SET_COUNT; set++) {
        array_upload(&input->sets[set]);
    }
}

scene generated_scene(const options *settings) {
    terrain land = terrain_create(settings, DEFAULT_FACES);
    char name[32];
    snprintf(name, sizeof name, "terrain-%gM", 1e-6 * (double)land.faces.row_count);
    scene made = scene_of_mesh(name, land.vertices, land.faces, land.device);
    int64_t point_count = land.faces.row_count < MOST_POINTS ? land.faces.row_count : MOST_POINTS;
    generate_queries(&made, RAYS_A_FACE * point_count, point_count, settings);
    return made;
}
