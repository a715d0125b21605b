// The traffic and the memory of a tree over ranks; docs/scaling.md defines the rows and columns.
// Each rank takes one thread of the CPU, and makes one tile of the surface.
#include "../studies/meter.h"
#include "../support.h"

#include <boxwood/mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TURN 6.283185307179586

enum { NEIGHBOURS = 16 };

// Lengths, in edges of the mesh.
static const double NEAR_EDGES = 10, RADIUS_EDGES = 2;

typedef struct surface {
    const char *name;
    bxw_type type;
    bxw_sign sign;
    double length; // of a side of the square that it is made from
    double lower[3], upper[3];
    void (*place)(double u, double v, double position[3]);
} surface;

static void place_on_ring(double u, double v, double position[3]) {
    double around = TURN * fmod(u, 1), across = TURN * fmod(v, 1);
    double thickness = 0.3 + (0.05 * sin(7 * around) * sin(5 * across));
    position[0] = (0.65 + (thickness * cos(across))) * cos(around);
    position[1] = (0.65 + (thickness * cos(across))) * sin(around);
    position[2] = thickness * sin(across);
}

static void place_on_terrain(double u, double v, double position[3]) {
    position[0] = 5e5 + (1000 * u);
    position[1] = 5e6 + (1000 * v);
    position[2] = (40 * sin(9 * u) * cos(7 * v)) + (10 * sin((40 * u) + (31 * v)));
}

static const surface SURFACES[] = {
    {"ring", BXW_FLOAT32, BXW_SIGN_WINDING, 3, {-1, -1, -0.35}, {1, 1, 0.35}, place_on_ring},
    {"terrain",
     BXW_FLOAT64,
     BXW_SIGN_SIDE,
     1000,
     {5e5, 5e6, -50},
     {5e5 + 1000, 5e6 + 1000, 50},
     place_on_terrain},
};

typedef enum workload { BUILD, NEAR, SIGNED, FAR, HOT, RAYS, SHADOW, NEAREST, WITHIN } workload;

static const char *const WORKLOADS[] = {"build", "near",   "signed", "far",   "hot",
                                        "rays",  "shadow", "knn16",  "radius"};
static const char *const PLACEMENTS[] = {"auto", "replicate", "curve", "given"};

typedef struct study {
    const surface *shape;
    bxw_mpi_placement placement;
    int rank, size, tiles[2];
    int64_t cells[2], query_count; // of a tile
    bool is_timed;
    meter memory;
    bxw_mpi_tree *tree;
    double (*queries)[6];
} study;

// `s` and `t` run over a rank's tile.
static void place_in_tile(const study *run, int rank, double s, double t, double position[3]) {
    int column = rank % run->tiles[0], row = rank / run->tiles[0];
    run->shape->place((column + s) / run->tiles[0], (row + t) / run->tiles[1], position);
}

static double edge_length(const study *run) {
    return run->shape->length / sqrt((double)(run->size * run->cells[0] * run->cells[1]));
}

static bxw_geometry make_tile(const study *run) {
    int64_t width = run->cells[0] + 1, count = width * (run->cells[1] + 1);
    double *wide = allocate((size_t)count * sizeof(double[3]));
    uint32_t (*quads)[6] = allocate((size_t)count * sizeof *quads);
    int64_t quad_count = 0;
    for (int64_t k = 0; k < count; k++) {
        int64_t column = k % width, row = k / width;
        place_in_tile(run, run->rank, (double)column / (double)run->cells[0],
                      (double)row / (double)run->cells[1], wide + (3 * k));
        uint32_t a = (uint32_t)k, d = (uint32_t)(k + width);
        if (column < run->cells[0] && row < run->cells[1]) {
            memcpy(quads[quad_count++], (uint32_t[]){a, a + 1, d + 1, a, d + 1, d}, sizeof *quads);
        }
    }
    for (int64_t k = 0; run->shape->type == BXW_FLOAT32 && k < 3 * count; k++) {
        memcpy((float *)wide + k, &(float){(float)wide[k]}, sizeof(float));
    }
    return (bxw_geometry){bxw_host_view(wide, run->shape->type, 3), count,
                          bxw_host_view(quads, BXW_UINT32, 3), .face_count = 2 * quad_count};
}

// With the faces as given, a rank asks about its own tile. Otherwise it asks about any.
static void make_queries(const study *run, workload kind) {
    double reach = edge_length(run) * (kind == WITHIN || kind == NEAREST ? 1 : NEAR_EDGES);
    for (int64_t k = 0; k < run->query_count; k++) {
        uint64_t draw = 9 * (uint64_t)((run->rank * run->query_count) + k);
        int tile =
            run->placement == BXW_MPI_AS_GIVEN ? run->rank : (int)(random_share(draw) * run->size);
        double spread = kind == HOT ? 0.1 : 1, *query = run->queries[k];
        place_in_tile(run, kind == HOT ? 0 : tile, 0.5 + (spread * (random_share(draw + 1) - 0.5)),
                      0.5 + (spread * (random_share(draw + 2) - 0.5)), query);
        for (int axis = 0; axis < 3; axis++) {
            double share = random_share(draw + 3 + axis), lower = run->shape->lower[axis];
            query[axis] = kind == FAR ? lower + (share * (run->shape->upper[axis] - lower))
                                      : query[axis] + (reach * ((2 * share) - 1));
            query[3 + axis] = random_share(draw + 6 + axis) - 0.5;
        }
    }
}

static bxw_status ask(const study *run, workload kind, void *room, bxw_error *error) {
    bxw_view positions = bxw_host_view(run->queries, BXW_FLOAT64, 6);
    bxw_rays rays = {run->query_count, positions,
                     .directions = bxw_host_view(*run->queries + 3, BXW_FLOAT64, 6)};
    bxw_points points = {run->query_count, .positions = positions};
    bxw_found found = {.face = bxw_host_view(room, BXW_INT64, 2),
                       .distance = bxw_host_view((double *)room + 1, BXW_FLOAT64, 2)};
    bxw_list list = {.capacity = 4 * run->query_count * NEIGHBOURS};
    switch (kind) {
    case RAYS:
        return bxw_mpi_raycast(run->tree, &rays,
                               &(bxw_hits){.t = found.distance, .face = found.face}, error);
    case SHADOW:
        return bxw_mpi_occluded(run->tree, &rays, bxw_host_view(room, BXW_UINT8, 1), error);
    case NEAREST:
        return bxw_mpi_nearest(run->tree, &points, NEIGHBOURS, &found, error);
    case WITHIN:
        return bxw_mpi_within(run->tree, &points, RADIUS_EDGES * edge_length(run), &list, &found,
                              error);
    default:
        return bxw_mpi_signed_distance(
            run->tree, &points, kind == SIGNED ? run->shape->sign : BXW_SIGN_NONE,
            &(bxw_closest){.distance = found.distance, .face = found.face}, error);
    }
}

// Traffic is the mean over all ranks, and the rest is that of the worst. Ranks that must share a
// core have no time.
static void print_row(const study *run, workload kind, bxw_mpi_traffic before, double ms) {
    bxw_mpi_info info = bxw_mpi_tree_describe(run->tree);
    int64_t faces = info.face_count / run->size;
    double items = (double)(kind == BUILD ? faces : run->query_count), all = items * run->size;
    double sums[] = {(double)(info.traffic.forwarded_count - before.forwarded_count) / all,
                     (double)(info.traffic.visit_count - before.visit_count) / all,
                     (double)(info.traffic.sent_bytes - before.sent_bytes) / all};
    double most[] = {(double)info.own_face_count, (double)run->memory.live_bytes / 1e6,
                     (double)run->memory.peak_bytes / 1e6, run->is_timed ? 1e6 * ms / items : 0};
    MPI_Allreduce(MPI_IN_PLACE, sums, COUNT_OF(sums), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, most, COUNT_OF(most), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (run->rank == 0) {
        printf("%s\t%s\t%s\t%d\t%.0f\t%lld\t%.3f\t%.3f\t%.1f\t%lld\t%.1f\t%.1f\t%.0f\n",
               run->shape->name, PLACEMENTS[run->placement], WORKLOADS[kind], run->size, most[0],
               (long long)run->query_count, sums[0], sums[1], sums[2],
               (long long)(info.traffic.round_count - before.round_count), most[1], most[2],
               most[3]);
    }
}

static double start_clock(study *run) {
    run->memory.peak_bytes = run->memory.live_bytes;
    MPI_Barrier(MPI_COMM_WORLD);
    return now_ms();
}

static void measure(study *run) {
    bxw_error error;
    bxw_context *context = metered_context((bxw_context_options){.thread_count = 1}, &run->memory);
    bxw_mpi_options options = {run->placement, bxw_build_defaults(),
                               .allocator = metered_host_allocator(&run->memory)};
    bxw_geometry tile = make_tile(run);
    double start = start_clock(run);
    require(bxw_mpi_tree_build(MPI_COMM_WORLD, context, &tile, (bxw_view){0}, &options, &run->tree,
                               &error),
            &error);
    print_row(run, BUILD, (bxw_mpi_traffic){0}, now_ms() - start);
    free((void *)tile.vertices.data);
    free((void *)tile.indices.data);

    run->queries = allocate((size_t)run->query_count * sizeof *run->queries);
    void *room = allocate((size_t)run->query_count * 4 * NEIGHBOURS * sizeof(double[2]));
    study first_sign = *run; // It finds the boundary, once.
    first_sign.query_count = 1;
    require(ask(&first_sign, SIGNED, room, &error), &error);
    for (workload kind = NEAR; kind <= WITHIN; kind++) {
        make_queries(run, kind);
        bxw_mpi_traffic before = bxw_mpi_tree_describe(run->tree).traffic;
        start = start_clock(run);
        require(ask(run, kind, room, &error), &error);
        print_row(run, kind, before, now_ms() - start);
    }
    free(room);
    free(run->queries);
    bxw_mpi_tree_destroy(run->tree);
    bxw_context_destroy(context);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    study run = {.query_count = argc > 3 ? strtoll(argv[2], NULL, 10) : 0, .tiles = {1, 1}};
    double faces = argc > 3 ? strtod(argv[1], NULL) : 0;
    if (run.query_count < 1 || !(faces >= 8 && faces <= 1e9)) {
        die("usage: mpirun -n N %s FACES QUERIES replicate|curve|given...; the counts are a rank's",
            argv[0]);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &run.size);
    bxw_device_info cpu;
    run.is_timed = bxw_device_describe((bxw_device){BXW_DEVICE_CPU, 0}, &cpu, NULL) == BXW_OK &&
                   run.size <= cpu.processor_count;
    MPI_Dims_create(run.size, 2, memset(run.tiles, 0, sizeof run.tiles));
    for (int axis = 0; axis < 2; axis++) {
        run.cells[axis] = llround(ceil(sqrt(faces * run.size / 2) / run.tiles[axis]));
    }
    if (run.rank == 0) {
        puts("scene\tplacement\tworkload\tranks\tfaces\tqueries\tforwarded\tvisits\tbytes\trounds\t"
             "held_mb\tpeak_mb\tns");
    }
    for (char **word = argv + 3; *word; word++) {
        for (run.placement = BXW_MPI_REPLICATE; strcmp(*word, PLACEMENTS[run.placement]) != 0;) {
            if (++run.placement == COUNT_OF(PLACEMENTS)) {
                die("\"%s\" is no placement", *word);
            }
        }
        for (run.shape = SURFACES; run.shape < SURFACES + COUNT_OF(SURFACES); run.shape++) {
            measure(&run);
        }
    }
    MPI_Finalize();
    return 0;
}
