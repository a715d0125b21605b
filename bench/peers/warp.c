// NVIDIA Warp, the GPU's peer.
#include "../checksum.h"
#include "../gpu.h"
#include "../support.h"
#include "peer.h"
#include "warp_calls.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Warp takes a batch as it comes, so its time for more random queries than these is in proportion.
enum { MOST_QUERIES = 1 << 22 };

// A mode whose first run takes this many times the best so far is not timed further.
static const double HOPELESS = 1.5;

// The SAH builder runs on one core, at about a second for a million faces.
static const struct mode {
    bool sah;
    int leaf_size;
    int64_t most_faces;
} modes[] = {
    {true, 4, 11000000},   {true, 1, 1000000},   {false, 4, INT32_MAX},
    {false, 1, INT32_MAX}, {false, 8, 11000000},
};

typedef struct question {
    const char *name;
    warp_query query;
    query_set set;
    double tolerance; // of the checksum
} question;

// Warp's winding numbers are coarser than Boxwood's.
static const question questions[] = {
    {"sdf", WARP_SIGNED, SET_FAR, 1e-3},       {"side", WARP_SIDE, SET_FAR, 1e-3},
    {"contains", WARP_CONTAINS, SET_FAR, 0.1}, {"winding", WARP_WINDING, SET_FAR, 0.1},
    {"selfpairs", WARP_PAIRS, SET_FAR, 1e-3},
};

struct peer {
    // The scene's host arrays, with twins that Warp's meshes borrow and that a refit overwrites.
    array vertices, faces;
    uint64_t meshes[COUNT_OF(modes)];
    double first_build_ms[COUNT_OF(modes)];
};

// One cell's work, in one mode after another. Where Boxwood's arrays are on the host, the copies to
// and from the GPU are timed too.
typedef struct attempt {
    peer *owner;
    const scene *input;
    question asked;
    unsigned timed;
    checksum expected;
    bool from_host;
    array queries, answers;
    struct mode mode;
    uint64_t mesh;
} attempt;

static array with_own_twin(array values) {
    ON_GPU(cudaMalloc(&values.gpu, array_bytes(&values)));
    array_upload(&values);
    return values;
}

static uint64_t build(const peer *self, struct mode mode) {
    return warp_build(self->vertices.gpu, (int)self->vertices.row_count, self->faces.gpu,
                      (int)self->faces.row_count, mode.sah, mode.leaf_size);
}

static void ask(const attempt *self) {
    if (self->from_host) {
        array_upload(&self->queries);
    }
    warp_ask(self->asked.query, self->mesh, self->queries.gpu, (int)self->answers.row_count,
             self->answers.gpu);
    if (self->from_host) {
        array_download(&self->answers);
    }
}

static void undo_steps(void *state) {
    attempt *self = state;
    if (self->timed & TIME_BUILD) {
        warp_destroy(self->mesh);
    }
    if (self->timed & TIME_REFIT) {
        array doubled = self->input->doubled_vertices;
        doubled.gpu = self->owner->vertices.gpu;
        array_upload(&doubled);
        warp_refit(self->mesh);
        array_upload(&self->owner->vertices);
    }
    array_poison(&self->answers);
}

static void run_steps(void *state) {
    attempt *self = state;
    if (self->from_host && self->timed & (TIME_BUILD | TIME_REFIT)) {
        array_upload(&self->owner->vertices);
    }
    if (self->timed & TIME_BUILD) {
        if (self->from_host) {
            array_upload(&self->owner->faces);
        }
        self->mesh = build(self->owner, self->mode);
    }
    if (self->timed & TIME_REFIT) {
        warp_refit(self->mesh);
    }
    if (self->timed & TIME_QUERY) {
        ask(self);
    }
    gpu_finish(cudaSuccess);
}

static bool agrees(const attempt *self) {
    if (!(self->timed & TIME_QUERY)) {
        ask(self);
    }
    array_download(&self->answers);
    checksum actual = checksum_of(&self->answers, 0, 1, 1);
    if (checksums_agree(actual, self->expected, self->asked.tolerance)) {
        return true;
    }
    fprintf(stderr,
            "Left out Warp's %s with leaves of %d for %s on %s: it found %.5f with mean %g, but "
            "Boxwood %.5f with %g\n",
            self->mode.sah ? "sah" : "lbvh", self->mode.leaf_size, self->asked.name,
            self->input->name, actual.found, actual.mean, self->expected.found,
            self->expected.mean);
    return false;
}

static double time_steps(attempt *self, double best_ms) {
    if (isfinite(best_ms) && time_once(undo_steps, run_steps, self) > HOPELESS * best_ms) {
        return INFINITY;
    }
    double ms = median_ms(undo_steps, run_steps, self);
    return agrees(self) ? ms : INFINITY;
}

static double time_mode(attempt *self, size_t index, double best_ms) {
    peer *owner = self->owner;
    self->mode = modes[index];
    if (!owner->meshes[index]) {
        double start = now_ms();
        owner->meshes[index] = build(owner, self->mode);
        gpu_finish(cudaSuccess);
        owner->first_build_ms[index] = now_ms() - start;
    }
    self->mesh = owner->meshes[index];
    if (self->mode.sah && self->timed & TIME_BUILD) {
        return agrees(self) ? owner->first_build_ms[index] : INFINITY;
    }
    if (self->asked.query < WARP_SIGNED) {
        double ms = time_steps(self, best_ms);
        owner->meshes[index] = self->mesh;
        return ms;
    }
    self->mesh = warp_add_winding(self->mesh);
    if (!self->mesh) {
        return INFINITY;
    }
    double ms = time_steps(self, best_ms);
    warp_drop_winding(self->mesh);
    return ms;
}

// `ours` has an answer for each query or, for pairs, an offset for each face.
static double best_ms(attempt self, const array *ours, bool with_lbvh, bool with_sah) {
    const bool pairs = self.asked.query == WARP_PAIRS;
    const int64_t whole = ours->row_count - pairs;
    const bool in_full = pairs || self.asked.set == SET_SCAN || whole < MOST_QUERIES;
    const int64_t count = in_full ? whole : MOST_QUERIES;
    array_download(ours);
    self.expected = pairs ? (checksum){1, pairs_a_face(ours)} : checksum_of(ours, 0, count, whole);
    self.answers = array_create(count, 1, pairs ? BXW_FLOAT32 : ours->type, BXW_DEVICE_CUDA);
    self.from_host = self.input->device == BXW_DEVICE_CPU;
    self.queries = self.input->sets[self.asked.set];
    self.queries.row_count = pairs ? 1 : count;
    self.queries = with_own_twin(self.queries);

    double best = INFINITY;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if ((modes[i].sah ? with_sah : with_lbvh) &&
            self.input->faces.row_count <= modes[i].most_faces) {
            best = fmin(best, time_mode(&self, i, best));
        }
    }
    ON_GPU(cudaFree(self.queries.gpu));
    array_destroy(&self.answers);
    return isfinite(best) ? best * (self.timed == TIME_QUERY ? (double)whole / (double)count : 1)
                          : 0;
}

// Warp has no wide trees, and in a job its SAH builder cannot win.
double peer_cell_ms(peer *self, const cell *ours) {
    static const warp_query by_kind[] = {[QUERY_FIRST_HIT] = WARP_FIRST_HIT,
                                         [QUERY_OCCLUDED] = WARP_OCCLUDED,
                                         [QUERY_CLOSEST] = WARP_CLOSEST};
    const workload *work = ours->work;
    const bool builds = work->timed & TIME_BUILD, sah = work->options.builder == BXW_BUILDER_SAH;
    if (!self || (builds && work->options.layout == BXW_LAYOUT_WIDE8)) {
        return 0;
    }
    attempt task = {.owner = self,
                    .input = ours->input,
                    .asked = {work->name, by_kind[work->query], work->set, 1e-3},
                    .timed = work->timed};
    return best_ms(task, &ours->answers, !builds || !sah,
                   work->timed == TIME_BUILD ? sah : !builds);
}

double peer_query_ms(peer *self, const char *name, const scene *input, const array *ours) {
    for (size_t i = 0; self && i < COUNT_OF(questions); i++) {
        if (strcmp(questions[i].name, name) == 0) {
            attempt task = {
                .owner = self, .input = input, .asked = questions[i], .timed = TIME_QUERY};
            return best_ms(task, ours, true, true);
        }
    }
    return 0;
}

peer *peer_create(const scene *input, const options *settings) {
    if (settings->context.device.kind != BXW_DEVICE_CUDA) {
        return NULL;
    }
    ON_GPU(gpu_keep_pool_warm(settings->context.device.index));
    peer *self = allocate(sizeof *self);
    self->vertices = with_own_twin(input->vertices);
    self->faces = with_own_twin(input->faces);
    return self;
}

void peer_destroy(peer *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        warp_destroy(self->meshes[i]);
    }
    ON_GPU(cudaFree(self->vertices.gpu));
    ON_GPU(cudaFree(self->faces.gpu));
    free(self);
}
