#include "api/pattern.h"

#include "api/views.h"
#include "query/rays.h"

// One of `count` values from `lower` to `upper`.
static double spread(double lower, double upper, int index, int count) {
    return lower + ((upper - lower) * (count > 1 ? (double)index / (count - 1) : 0.5));
}

typedef struct source {
    const bxw_pattern_options *options;
    bxw_array origins, directions;
} source;

static void ray_of(const source *from, int index, bxw_vec64 *origin, bxw_vec64 *direction) {
    const bxw_pattern_options *options = from->options;
    const double *lower = options->lower;
    const double *upper = options->upper;
    const int row = index / options->width;
    const int column = index % options->width;
    const double height = spread(lower[1], upper[1], row, options->height);
    *origin = bxw_array_vec64(&from->origins, index);
    if (options->kind == BXW_PATTERN_PINHOLE) {
        *direction = bxw_vec_make64((column + 0.5 - options->centre[0]) / options->focal[0],
                                    (row + 0.5 - options->centre[1]) / options->focal[1], 1);
    } else if (options->kind == BXW_PATTERN_LIDAR) {
        const double azimuth = spread(lower[0], upper[0], column, options->width + 1);
        *direction =
            bxw_vec_make64(cos(azimuth) * cos(height), sin(azimuth) * cos(height), sin(height));
    } else if (options->kind == BXW_PATTERN_GRID) {
        *origin = bxw_vec_make64(spread(lower[0], upper[0], column, options->width), height, 0);
        *direction = bxw_vec_make64(0, 0, -1);
    } else {
        *direction = bxw_array_vec64(&from->directions, index);
    }
}

static bool fill(bxw_call *call, const source *from, bxw_pattern_ray *rays, int count) {
    const bool z_depth = from->options->z_depth;
    for (int index = 0; index < count; index++) {
        bxw_vec64 origin;
        bxw_vec64 direction;
        ray_of(from, index, &origin, &direction);
        const double unit =
            z_depth ? fabs(direction.z) : hypot(hypot(direction.x, direction.y), direction.z);
        direction = bxw_vec_make64(direction.x / unit, direction.y / unit, direction.z / unit);
        if (!bxw_in_range64(origin) || !bxw_in_range64(direction)) {
            return bxw_fail(call, BXW_ERROR_ARGUMENT,
                            "ray %d of the pattern is not finite, or has no %s; check its %s",
                            index, z_depth ? "direction along z for z_depth" : "direction",
                            from->options->kind == BXW_PATTERN_PINHOLE ? "focal lengths and centre"
                                                                       : "numbers");
        }
        rays[index] =
            (bxw_pattern_ray){.origin = bxw_narrow(origin), .direction = bxw_narrow(direction)};
    }
    return true;
}

static bool open_source(bxw_call *call, const bxw_pattern_options *options, source *from) {
    const int64_t count = (int64_t)options->width * options->height;
    if ((unsigned)options->kind > BXW_PATTERN_CUSTOM) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "kind %d is not one of: pinhole, lidar, grid, custom", (int)options->kind);
    }
    if (options->width < 1 || options->height < 1 || count > BXW_MAX_PATTERN_RAYS) {
        return bxw_fail(
            call, BXW_ERROR_ARGUMENT,
            "width is %d and height %d; each must be at least 1, and the limit is %d rays",
            options->width, options->height, BXW_MAX_PATTERN_RAYS);
    }
    const bxw_binding origins = {"origins",     options->origins,  3,
                                 BXW_KIND_REAL, BXW_ROLE_OPTIONAL, &from->origins};
    const bxw_binding directions = {"directions",  options->directions, 3,
                                    BXW_KIND_REAL, BXW_ROLE_REQUIRED,   &from->directions};
    return options->kind != BXW_PATTERN_CUSTOM || (bxw_binding_fetch(call, &origins, count) &&
                                                   bxw_binding_fetch(call, &directions, count));
}

static bxw_pattern *create(bxw_call *call, const bxw_pattern_options *options) {
    source from = {.options = options};
    if (!open_source(call, options, &from)) {
        return NULL;
    }
    bxw_pattern draft = {.context = call->context,
                         .size = (uint32_t)(options->width * options->height)};
    const size_t bytes = draft.size * sizeof(bxw_pattern_ray);
    bxw_pattern_ray *rays = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    if (!rays || !fill(call, &from, rays, (int)draft.size) ||
        !bxw_allocate(call, &draft.handle, BXW_MEMORY_HOST, sizeof draft) ||
        !bxw_allocate(call, &draft.rays, BXW_MEMORY_DEVICE, bytes) ||
        !bxw_copy_now(call, draft.rays.pointer, rays, bytes)) {
        bxw_release(call->context, draft.rays);
        bxw_release(call->context, draft.handle);
        return NULL;
    }
    bxw_context_retain(call->context);
    bxw_pattern *pattern = draft.handle.pointer;
    *pattern = draft;
    return pattern;
}

bxw_status bxw_pattern_create(bxw_context *context, const bxw_pattern_options *options,
                              bxw_pattern **pattern, bxw_error *error) {
    bxw_call call;
    const bool ready = bxw_call_begin(&call, context, error) &&
                       bxw_require(&call, options, "options") &&
                       bxw_require(&call, (const void *)pattern, "pattern");
    if (pattern) {
        *pattern = ready ? create(&call, options) : NULL;
    }
    return bxw_call_end(&call);
}

void bxw_pattern_destroy(bxw_pattern *pattern) {
    if (pattern) {
        const bxw_block blocks[] = {pattern->rays, pattern->handle};
        bxw_release_with_context(pattern->context, blocks, BXW_LENGTH(blocks));
    }
}
