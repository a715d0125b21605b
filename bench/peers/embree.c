// Embree 4, the CPU's peer.
#include "../support.h"
#include "embree_query.h"
#include "peer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct mode {
    enum RTCBuildQuality quality;
    enum RTCSceneFlags flags;
} modes[] = {
    {RTC_BUILD_QUALITY_LOW, RTC_SCENE_FLAG_NONE},
    {RTC_BUILD_QUALITY_MEDIUM, RTC_SCENE_FLAG_NONE},
    {RTC_BUILD_QUALITY_MEDIUM, RTC_SCENE_FLAG_ROBUST},
    {RTC_BUILD_QUALITY_HIGH, RTC_SCENE_FLAG_NONE},
    {RTC_BUILD_QUALITY_HIGH, RTC_SCENE_FLAG_ROBUST},
};

// A time of 0 is not yet measured.
typedef struct tree {
    peer *owner;
    struct mode mode;
    RTCScene handle;
    double build_ms;
    double query_ms[QUERY_KIND_COUNT][SET_COUNT];
} tree;

struct peer {
    const scene *input;
    int thread_count;
    RTCDevice device;
    float *vertices; // padded, as Embree reads past the last vertex
    tree trees[COUNT_OF(modes)];
};

static void die_on_error(void *user, enum RTCError code, const char *message) {
    (void)user;
    die("Embree error %d: %s", (int)code, message);
}

static void load_vertices(peer *self, const array *vertices) {
    memcpy(self->vertices, vertices->host, (size_t)vertices->row_count * sizeof(float[3]));
}

static void release_tree(void *state) {
    tree *self = state;
    if (self->handle) {
        rtcReleaseScene(self->handle);
        self->handle = NULL;
    }
}

static void build_tree(void *state) {
    tree *self = state;
    const scene *input = self->owner->input;
    RTCGeometry mesh = rtcNewGeometry(self->owner->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, self->mode.quality);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               self->owner->vertices, 0, sizeof(float[3]),
                               (size_t)input->vertices.row_count);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, input->faces.host,
                               0, sizeof(uint32_t[3]), (size_t)input->faces.row_count);
    rtcCommitGeometry(mesh);

    // Embree refits a mesh only inside a scene of low quality.
    bool refits = self->mode.quality == RTC_BUILD_QUALITY_REFIT;
    self->handle = rtcNewScene(self->owner->device);
    rtcSetSceneBuildQuality(self->handle, refits ? RTC_BUILD_QUALITY_LOW : self->mode.quality);
    rtcSetSceneFlags(self->handle, self->mode.flags);
    rtcAttachGeometry(self->handle, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(self->handle);
}

static void refit_tree(void *state) {
    tree *self = state;
    RTCGeometry mesh = rtcGetGeometry(self->handle, 0);
    rtcUpdateGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(mesh);
    rtcCommitScene(self->handle);
}

static void make_tree_stale(void *state) {
    tree *self = state;
    load_vertices(self->owner, &self->owner->input->doubled_vertices);
    if (self->handle) {
        refit_tree(self);
    } else {
        build_tree(self);
    }
    load_vertices(self->owner, &self->owner->input->vertices);
}

static double build_ms(tree *self) {
    if (self->build_ms == 0) {
        self->build_ms = median_ms(release_tree, build_tree, self);
    }
    return self->build_ms;
}

static double query_ms(tree *self, const cell *ours) {
    double *ms = &self->query_ms[ours->work->query][ours->work->set];
    if (*ms == 0) {
        if (!self->handle) {
            build_tree(self);
        }
        *ms = embree_query_ms(self->handle, ours, self->owner->thread_count);
    }
    return *ms;
}

// Also queries the tree, which checks it.
static double time_and_check(tree *self, const cell *ours) {
    unsigned timed = ours->work->timed;
    double ms = timed & TIME_BUILD ? build_ms(self) : 0;
    ms += timed & TIME_REFIT ? median_ms(make_tree_stale, refit_tree, self) : 0;
    double query = query_ms(self, ours);
    return timed & TIME_QUERY ? ms + query : ms;
}

// A bare build competes at its own quality. Work with a query may use any.
static bool competes(struct mode mode, const workload *work) {
    bool low = work->options.quality == BXW_QUALITY_LOW;
    return work->timed & TIME_QUERY ||
           mode.quality == (low ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_MEDIUM);
}

double peer_cell_ms(peer *self, const cell *ours) {
    if (!self) {
        return 0;
    }
    if (ours->work->timed & TIME_REFIT) {
        tree moving = {.owner = self, .mode = {RTC_BUILD_QUALITY_REFIT, RTC_SCENE_FLAG_DYNAMIC}};
        double ms = time_and_check(&moving, ours);
        release_tree(&moving);
        return ms;
    }
    double best = INFINITY;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (competes(modes[i], ours->work)) {
            best = fmin(best, time_and_check(&self->trees[i], ours));
        }
    }
    return best;
}

double peer_query_ms(peer *self, const char *name, const scene *input, const array *ours) {
    (void)self, (void)name, (void)input, (void)ours;
    return 0;
}

peer *peer_create(const scene *input, const options *settings) {
    // The times that it keeps are those of the scene's own queries, which a study may replace.
    if (settings->context.device.kind != BXW_DEVICE_CPU || settings->study) {
        return NULL;
    }
    const int thread_count = options_thread_count(settings);
    char config[32];
    snprintf(config, sizeof config, "threads=%d", thread_count);
    peer *self = allocate(sizeof *self);
    self->input = input;
    self->thread_count = thread_count;
    self->device = rtcNewDevice(config);
    if (!self->device) {
        die_on_error(NULL, rtcGetDeviceError(NULL), "cannot start");
    }
    rtcSetDeviceErrorFunction(self->device, die_on_error, NULL);
    self->vertices = allocate((size_t)(input->vertices.row_count + 1) * sizeof(float[3]));
    load_vertices(self, &input->vertices);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        self->trees[i] = (tree){.owner = self, .mode = modes[i]};
    }
    return self;
}

void peer_destroy(peer *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        release_tree(&self->trees[i]);
    }
    rtcReleaseDevice(self->device);
    free(self->vertices);
    free(self);
}
