#include "picture/render.h"

#include "picture/shade.h"
#include "random.h"

#include <stdlib.h>

enum {
    SUBPIXELS = 4,        // camera rays a pixel
    BATCH_RAYS = 1 << 20, // enough to fill a GPU, in some tens of megabytes
};

// Lengths are relative to the mesh, which lies in the unit ball.
static const float OCCLUSION_REACH = 0.45F;
static const float SURFACE_OFFSET = 1e-4F;

// A rotated grid, which smooths edges near both axes.
static const float SUBPIXEL_X[SUBPIXELS] = {0.375F, 0.875F, 0.625F, 0.125F};
static const float SUBPIXEL_Y[SUBPIXELS] = {0.125F, 0.375F, 0.875F, 0.625F};

typedef struct occlusion_ray {
    vector origin, direction;
    uint32_t sample;
} occlusion_ray;

typedef struct render_job {
    const mesh_scene *scene;
    const render_options *options;
    render_tally *tally;
    pinhole_camera camera;
    int rays_per_sample;
    vector *hemisphere; // the directions of one pixel's occlusion rays, about the z axis
    // The current batch:
    int64_t first_pixel, sample_count;
    camera_sample *samples;
    occlusion_ray *rays;
    uint8_t *blocked;
} render_job;

// A view of one member of an array of structs, whose columns are four bytes apart.
static bxw_view member_view(const void *first, size_t struct_bytes, bxw_type type) {
    return (bxw_view){first, (int64_t)struct_bytes, 4, type, BXW_MEMORY_HOST};
}

static bool cast_camera_rays(render_job *job) {
    camera_sample *samples = job->samples;
    int width = job->options->width;
    for (int64_t i = 0; i < job->sample_count; i++) {
        div_t pixel = div((int)(job->first_pixel + (i / SUBPIXELS)), width);
        float x = (float)pixel.rem + SUBPIXEL_X[i % SUBPIXELS] - ((float)width / 2);
        float y = (float)pixel.quot + SUBPIXEL_Y[i % SUBPIXELS] - ((float)job->options->height / 2);
        samples[i] = (camera_sample){.direction = camera_direction(&job->camera, x, y)};
    }
    bxw_rays rays = {
        .count = job->sample_count,
        .origins = member_view(&job->camera.eye, 0, BXW_FLOAT32),
        .directions = member_view(&samples->direction, sizeof *samples, BXW_FLOAT32),
    };
    bxw_hits hits = {
        .t = member_view(&samples->depth, sizeof *samples, BXW_FLOAT32),
        .face = member_view(&samples->face, sizeof *samples, BXW_INT32),
        .normal = member_view(&samples->normal, sizeof *samples, BXW_FLOAT32),
    };
    if (job->options->mode == RENDER_HEAT) {
        hits.steps = member_view(&samples->steps, sizeof *samples, BXW_INT32);
    }
    bxw_error error;
    double start = now();
    bxw_status status =
        bxw_tree_raycast(job->scene->context, job->scene->tree, &rays, &hits, &error);
    tally_add(&job->tally->camera, rays.count, start);
    for (int64_t i = 0; i < job->sample_count; i++) {
        if (dot(samples[i].normal, samples[i].direction) > 0) {
            samples[i].normal = scale(samples[i].normal, -1);
        }
    }
    return succeeded(status, &error);
}

// A Fibonacci spiral, lifted from the disk so that directions are weighted by their cosine.
static void make_hemisphere(vector *directions, int count) {
    const float golden_turn = 0.381966F;
    for (int i = 0; i < count; i++) {
        float area = ((float)i + 0.5F) / (float)count;
        float radius = sqrtf(area);
        directions[i] =
            circle_point((vector){radius, 0, 0}, (vector){0, radius, 0}, golden_turn * (float)i);
        directions[i].z = sqrtf(1 - area);
    }
}

// Where a sample gathers light: on the mesh, or else on a floor that shows only by its shadow.
static bool find_surface(const pinhole_camera *camera, const camera_sample *sample,
                         vector *position, vector *normal) {
    bool hit = sample->face >= 0;
    float floor_depth =
        (camera->floor - dot(camera->eye, camera->sky)) / dot(sample->direction, camera->sky);
    float depth = hit ? sample->depth : floor_depth;
    *normal = hit ? sample->normal : camera->sky;
    *position = add_scaled(camera->eye, depth, sample->direction);
    *position = add_scaled(*position, SURFACE_OFFSET, *normal);
    return hit || (depth > 0 && sqrtf(dot(*position, *position)) < 1 + OCCLUSION_REACH);
}

// The four samples of a pixel share one hemisphere. Each pixel turns it by another angle, which
// trades bands for fine noise.
static int64_t make_occlusion_rays(render_job *job) {
    occlusion_ray *ray = job->rays;
    for (int64_t i = 0; i < job->sample_count; i++) {
        vector origin;
        vector normal;
        if (!find_surface(&job->camera, &job->samples[i], &origin, &normal)) {
            continue;
        }
        float turns = (float)hash_to_fraction((uint32_t)(job->first_pixel + (i / SUBPIXELS)));
        vector other = fabsf(normal.x) < 0.5F ? (vector){1, 0, 0} : (vector){0, 1, 0};
        vector tangent = normalize(cross(normal, other));
        tangent = circle_point(tangent, cross(normal, tangent), turns);
        vector bitangent = cross(normal, tangent);
        const vector *local = job->hemisphere + (i % SUBPIXELS);
        for (int k = 0; k < SUBPIXELS * job->rays_per_sample; k += SUBPIXELS) {
            vector across = add_scaled(scale(tangent, local[k].x), local[k].y, bitangent);
            *ray++ = (occlusion_ray){origin, add_scaled(across, local[k].z, normal), (uint32_t)i};
        }
    }
    return ray - job->rays;
}

static bool cast_occlusion_rays(render_job *job) {
    bxw_rays rays = {
        .count = make_occlusion_rays(job),
        .origins = member_view(&job->rays->origin, sizeof *job->rays, BXW_FLOAT32),
        .directions = member_view(&job->rays->direction, sizeof *job->rays, BXW_FLOAT32),
        .t_max = member_view(&OCCLUSION_REACH, 0, BXW_FLOAT32),
    };
    bxw_error error;
    double start = now();
    bxw_status status = bxw_tree_occluded(job->scene->context, job->scene->tree, &rays,
                                          bxw_host_view(job->blocked, BXW_UINT8, 1), &error);
    tally_add(&job->tally->occlusion, rays.count, start);
    float weight = 1 / (float)job->rays_per_sample;
    for (int64_t i = 0; i < rays.count; i++) {
        job->samples[job->rays[i].sample].shadow += weight * (float)job->blocked[i];
    }
    return succeeded(status, &error);
}

static void write_pixels(const render_job *job, uint8_t *pixel) {
    for (int64_t first = 0; first < job->sample_count; first += SUBPIXELS) {
        vector colour = {0.5F, 0.5F, 0.5F}; // so that the casts below round
        for (int64_t i = first; i < first + SUBPIXELS; i++) {
            vector share = shade(&job->samples[i], &job->camera, job->options->mode);
            colour = add_scaled(colour, 255.0F / SUBPIXELS, share);
        }
        *pixel++ = (uint8_t)colour.x;
        *pixel++ = (uint8_t)colour.y;
        *pixel++ = (uint8_t)colour.z;
    }
}

bool render(const mesh_scene *scene, const render_options *options, uint8_t *pixels,
            render_tally *tally) {
    bool occlusion = options->mode == RENDER_AO;
    int rays_per_sample = occlusion ? (options->samples + SUBPIXELS - 1) / SUBPIXELS : 1;
    int rays_per_pixel = SUBPIXELS * rays_per_sample;
    int64_t batch_pixels = BATCH_RAYS / rays_per_pixel;
    render_job job = {
        .scene = scene,
        .options = options,
        .tally = tally,
        .camera = camera_frame(scene->mesh.vertices, scene->mesh.vertex_count, options->up,
                               options->width, options->height),
        .rays_per_sample = rays_per_sample,
        .hemisphere = allocate((size_t)rays_per_pixel, sizeof(vector)),
        .samples = allocate((size_t)batch_pixels * SUBPIXELS, sizeof(camera_sample)),
        .rays = allocate(BATCH_RAYS, sizeof(occlusion_ray)),
        .blocked = allocate(BATCH_RAYS, sizeof(uint8_t)),
    };
    bool ok = job.hemisphere && job.samples && job.rays && job.blocked;
    if (ok) {
        make_hemisphere(job.hemisphere, rays_per_pixel);
    }
    int64_t pixel_count = (int64_t)options->width * options->height;
    for (; ok && job.first_pixel < pixel_count; job.first_pixel += batch_pixels) {
        if (job.first_pixel > 0) {
            progress_show((double)job.first_pixel / (double)pixel_count, job.first_pixel, "pixels");
        }
        int64_t left = pixel_count - job.first_pixel;
        job.sample_count = SUBPIXELS * (left < batch_pixels ? left : batch_pixels);
        ok = cast_camera_rays(&job) && (!occlusion || cast_occlusion_rays(&job));
        if (ok) {
            write_pixels(&job, pixels + (3 * job.first_pixel));
        }
    }
    progress_clear();
    free(job.hemisphere);
    free(job.samples);
    free(job.rays);
    free(job.blocked);
    return ok;
}
