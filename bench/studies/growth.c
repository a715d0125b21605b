// How time and memory grow with ten times the faces, on input that is hard for a hierarchy.
#include "../support.h"
#include "meter.h"
#include "study.h"

#include <boxwood/collide.h>
#include <boxwood/saved.h>
#include <boxwood/search.h>
#include <boxwood/solid.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_FACE_COUNT = 100000, FACTOR = 10, NEIGHBOURS = 8 };
// A query may have to visit all that ties with its answer, so such input gets few.
enum { TIED_QUERIES = 16 };

// ---- Input. Each face is a small triangle, and its queries start beside it.

typedef struct spot {
    bxw_vec corner;
    float size;
} spot;

static spot even(int64_t face, int64_t count) {
    const uint64_t draw = 3 * (uint64_t)face;
    return (spot){
        {(float)random_share(draw), (float)random_share(draw + 1), (float)random_share(draw + 2)},
        0.25F / cbrtf((float)count)};
}

static spot identical(int64_t face, int64_t count) {
    (void)face;
    return even(0, count);
}

static spot half_identical(int64_t face, int64_t count) {
    return even(face % 2 ? face : 0, count);
}

static spot collinear(int64_t face, int64_t count) {
    const float along = (float)((double)face / (double)count);
    return (spot){{along, along, along}, 0.5F / (float)count};
}

// Over 60 octaves, in every direction from zero.
static spot geometric(int64_t face, int64_t count) {
    const float scale = (float)exp2(30 - (60 * (double)face / (double)count));
    const spot own = even(face, count);
    return (spot){bxw_scale(own.corner, scale), own.size * scale};
}

static spot outlier(int64_t face, int64_t count) {
    return face ? even(face, count) : (spot){{1e15F, 1e15F, 1e15F}, 1e9F};
}

typedef struct spacing {
    const char *name;
    spot (*place)(int64_t face, int64_t count);
    bool tied;
} spacing;

static const spacing spacings[] = {
    {"even", even, false},
    {"identical", identical, true},
    {"half-identical", half_identical, true},
    {"collinear", collinear, false},
    {"geometric", geometric, false},
    {"outlier", outlier, false},
};

typedef struct growth_job {
    bxw_context *context;
    meter counts;
    bxw_error error;
    int64_t face_count, query_count;
    array vertices;
    array rays; // an origin, a direction and a radius
    array reals, offsets;
    bxw_tree *mesh, *cloud, *made;
    const struct task *task;
} growth_job;

static bxw_geometry geometry_as(const growth_job *job, bxw_shape shape) {
    bxw_geometry geometry = {.vertices = array_view(&job->vertices),
                             .vertex_count = 3 * job->face_count,
                             .face_count = job->face_count,
                             .shape = shape};
    if (shape == BXW_SHAPE_POINTS) {
        geometry.vertices.row_stride *= 3;
        geometry.vertex_count = job->face_count;
    }
    return geometry;
}

static void fill_input(growth_job *job, const spacing *spaced) {
    for (int64_t face = 0; face < job->face_count; face++) {
        const spot at = spaced->place(face, job->face_count);
        bxw_vec *corners = (bxw_vec *)job->vertices.host + (3 * face);
        corners[0] = corners[1] = corners[2] = at.corner;
        corners[1].x += at.size;
        corners[2].y += at.size;
        if (face < job->query_count) {
            float *ray = (float *)job->rays.host + (7 * face);
            const float row[] = {at.corner.x + (at.size / 4),
                                 at.corner.y + (at.size / 4),
                                 at.corner.z + at.size,
                                 0,
                                 0,
                                 -1,
                                 2 * at.size};
            memcpy(ray, row, sizeof row);
        }
    }
    array_upload(&job->vertices);
    array_upload(&job->rays);
}

static void open_job(growth_job *job, const bench *self, const spacing *spaced, int64_t count) {
    const bxw_device_kind device = self->settings.context.device.kind;
    const int64_t queries = spaced->tied ? TIED_QUERIES : (count + 3) / 4;
    *job =
        (growth_job){.face_count = count,
                     .query_count = queries,
                     .vertices = array_create(3 * count, 3, BXW_FLOAT32, device),
                     .rays = array_create(queries, 7, BXW_FLOAT32, device),
                     .reals = array_create(NEIGHBOURS * (count + queries), 1, BXW_FLOAT32, device),
                     .offsets = array_create(count + queries, 1, BXW_INT64, device)};
    job->context = metered_context(self->settings.context, &job->counts);
    fill_input(job, spaced);
    job->mesh = build_or_die(job->context, geometry_as(job, BXW_SHAPE_TRIANGLES), NULL);
    job->cloud = build_or_die(job->context, geometry_as(job, BXW_SHAPE_POINTS), NULL);
}

static void close_job(growth_job *job) {
    bxw_tree_destroy(job->mesh);
    bxw_tree_destroy(job->cloud);
    wait_until_idle(job->context);
    bxw_context_destroy(job->context);
    array_destroy(&job->vertices);
    array_destroy(&job->rays);
    array_destroy(&job->reals);
    array_destroy(&job->offsets);
}

// ---- Tasks

typedef struct task {
    const char *name;
    bxw_status (*call)(growth_job *job);
    bool on_all_faces; // each is a query, so ties make the output quadratic
    bxw_build_options options;
} task;

static bxw_rays rays_of(const growth_job *job) {
    return rays_from_rows(array_view(&job->rays), job->query_count);
}

static bxw_points points_of(const growth_job *job) {
    return (bxw_points){.count = job->query_count, .positions = array_view(&job->rays)};
}

static bxw_list counting(const growth_job *job) {
    return (bxw_list){.offsets = array_view(&job->offsets)};
}

static bxw_status build(growth_job *job) {
    const bxw_geometry geometry = geometry_as(job, BXW_SHAPE_TRIANGLES);
    return bxw_tree_build(job->context, &geometry, &job->task->options, &job->made, &job->error);
}

static bxw_status refit(growth_job *job) {
    return bxw_tree_refit(job->context, job->mesh, array_view(&job->vertices), 3 * job->face_count,
                          &job->error);
}

static bxw_status copy(growth_job *job) {
    return bxw_tree_copy(job->context, job->mesh, job->context, &job->made, &job->error);
}

static bxw_status report(growth_job *job) {
    bxw_mesh_report found;
    return bxw_tree_report(job->context, job->mesh, &found, (bxw_view){0}, &job->error);
}

static bxw_status raycast(growth_job *job) {
    const bxw_rays rays = rays_of(job);
    return bxw_tree_raycast(job->context, job->mesh, &rays,
                            &(bxw_hits){.t = array_view(&job->reals)}, &job->error);
}

static bxw_status all_hits(growth_job *job) {
    const bxw_rays rays = rays_of(job);
    const bxw_list list = counting(job);
    return bxw_tree_all_hits(job->context, job->mesh, &rays, &list, NULL, &job->error);
}

static bxw_status closest(growth_job *job) {
    const bxw_points points = points_of(job);
    return bxw_tree_closest_point(job->context, job->mesh, &points,
                                  &(bxw_closest){.distance = array_view(&job->reals)}, &job->error);
}

static bxw_status winding(growth_job *job) {
    bxw_points points = points_of(job);
    points.count = (points.count / 64) + 1; // every face is an open sheet, which is slow
    return bxw_tree_winding_number(job->context, job->mesh, &points, array_view(&job->reals),
                                   &job->error);
}

static bxw_status nearest(growth_job *job) {
    const bxw_points points = points_of(job);
    return bxw_tree_nearest(job->context, job->cloud, &points, NEIGHBOURS,
                            &(bxw_found){.distance = array_view(&job->reals)}, &job->error);
}

static bxw_status within(growth_job *job) {
    bxw_points points = points_of(job);
    points.max_distance = points.positions;
    points.max_distance.data = (const float *)points.positions.data + 6;
    const bxw_list list = counting(job);
    return bxw_tree_within(job->context, job->cloud, &points, INFINITY, &list, NULL, &job->error);
}

static bxw_status nearest_many(growth_job *job) {
    bxw_points points = points_of(job);
    points.count = 1;
    return bxw_tree_nearest(job->context, job->cloud, &points, (job->face_count / 64) + 1,
                            &(bxw_found){.distance = array_view(&job->reals)}, &job->error);
}

static bxw_status list_all(growth_job *job) {
    bxw_points points = points_of(job);
    points.count = 1;
    return bxw_tree_within(job->context, job->cloud, &points, INFINITY,
                           &(bxw_list){.capacity = job->face_count},
                           &(bxw_found){.distance = array_view(&job->reals)}, &job->error);
}

static bxw_status edge_pairs(growth_job *job) {
    const bxw_list list = counting(job);
    return bxw_tree_edge_pairs(job->context, &(bxw_proximity){.first = job->mesh}, &list, NULL,
                               &job->error);
}

static bxw_status self_nearest(growth_job *job) {
    return bxw_tree_self_nearest(job->context, job->cloud, (bxw_view){0}, NEIGHBOURS,
                                 &(bxw_found){.distance = array_view(&job->reals)}, &job->error);
}

static bxw_status self_pairs(growth_job *job) {
    const bxw_list list = counting(job);
    return bxw_tree_intersecting_pairs(job->context, &(bxw_encounter){.first = job->mesh}, &list,
                                       NULL, &job->error);
}

static bxw_status self_clearance(growth_job *job) {
    return bxw_tree_clearance(job->context, &(bxw_encounter){.first = job->mesh}, (bxw_view){0},
                              &(bxw_clearance){.distance = array_view(&job->reals)}, &job->error);
}

// A refit comes last, as a tree is then copied without its hierarchy.
static const task tasks[] = {
    {"lbvh", build, false, {.builder = BXW_BUILDER_LBVH}},
    {"ploc", build, false, {.builder = BXW_BUILDER_PLOC}},
    {"ploc-24", build, false, {.builder = BXW_BUILDER_PLOC, .search_radius = 24}},
    {"sah", build, false, {.builder = BXW_BUILDER_SAH}},
    {"layered", build, false, {.builder = BXW_BUILDER_LAYERED}},
    {"high", build, false, {.quality = BXW_QUALITY_HIGH}},
    {"copy", copy, false, {0}},
    {"report", report, false, {0}},
    {"raycast", raycast, false, {0}},
    {"all-hits", all_hits, false, {0}},
    {"closest", closest, false, {0}},
    {"winding", winding, false, {0}},
    {"knn8", nearest, false, {0}},
    {"radius", within, false, {0}},
    {"knn-many", nearest_many, false, {0}},
    {"list-all", list_all, false, {0}},
    {"cloth-edges", edge_pairs, true, {0}},
    {"self-knn8", self_nearest, true, {0}},
    {"self-intersect", self_pairs, true, {0}},
    {"self-clearance", self_clearance, true, {0}},
    {"refit", refit, false, {0}},
};

// ---- Measuring

static void destroy_made(void *state) {
    growth_job *job = state;
    bxw_tree_destroy(job->made);
    job->made = NULL;
    wait_until_idle(job->context);
}

static void run_task(void *state) {
    growth_job *job = state;
    require(job->task->call(job), &job->error);
    wait_until_idle(job->context);
}

typedef struct cost {
    double ms, bytes; // at the peak, for each face
} cost;

static cost measure(growth_job *job, const task *asked) {
    const size_t before = job->counts.peak_bytes = job->counts.live_bytes;
    job->task = asked;
    const double ms = median_ms(destroy_made, run_task, job);
    destroy_made(job);
    return (cost){ms, (double)(job->counts.peak_bytes - before) / (double)job->face_count};
}

static void run_spacing(const bench *self, const spacing *spaced, int64_t count) {
    growth_job small, large;
    open_job(&small, self, spaced, count);
    open_job(&large, self, spaced, FACTOR * count);
    for (const task *asked = tasks; asked < tasks + COUNT_OF(tasks); asked++) {
        if (!spaced->tied || !asked->on_all_faces) {
            const cost usual = measure(&small, asked);
            const cost tenfold = measure(&large, asked);
            const double figures[] = {(double)count,         usual.ms,    tenfold.ms,
                                      tenfold.ms / usual.ms, usual.bytes, tenfold.bytes};
            study_print(self, spaced->name, asked->name, figures, COUNT_OF(figures));
        }
    }
    close_job(&small);
    close_job(&large);
}

// Every face of identical input is within reach of every query.
static bool count_past_32_bits(const bench *self) {
    enum { SIDE = (1 << 16) + 1 };
    growth_job job;
    open_job(&job, self, &(spacing){.place = identical}, SIDE);
    const bxw_view corners = geometry_as(&job, BXW_SHAPE_POINTS).vertices;
    int64_t total = 0;
    bxw_list list = counting(&job);
    list.total = &total;
    const size_t before = job.counts.peak_bytes = job.counts.live_bytes;
    const double start = now_ms();
    require(bxw_tree_within(job.context, job.cloud,
                            &(bxw_points){.count = SIDE, .positions = corners}, 1, &list, NULL,
                            &job.error),
            &job.error);
    const double ms = now_ms() - start;
    array_download(&job.offsets);
    bool right = total == (int64_t)SIDE * SIDE;
    for (int64_t row = 0; row <= SIDE; row++) {
        right &= ((const int64_t *)job.offsets.host)[row] == row * SIDE;
    }
    const double figures[] = {
        SIDE, right ? ms : NAN, 0, 0, (double)(job.counts.peak_bytes - before) / SIDE, 0};
    close_job(&job);
    return study_print(self, "identical", "radius-2^32", figures, COUNT_OF(figures));
}

static bool run_growth(const bench *self) {
    const int64_t count = self->settings.face_count;
    for (size_t k = 0; k < COUNT_OF(spacings); k++) {
        run_spacing(self, &spacings[k], count ? count : DEFAULT_FACE_COUNT);
    }
    return count_past_32_bits(self);
}

const study GROWTH_STUDY = {
    .name = "growth",
    .columns = "faces\tms\ttenfold_ms\tratio\tbytes\ttenfold_bytes",
    .run_alone = run_growth,
};
