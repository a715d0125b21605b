// `collide`: the faces of two meshes, or of one, that intersect.
#include "commands/commands.h"
#include "io/record.h"
#include "io/table.h"

#include <boxwood/collide.h>
#include <stdlib.h>

typedef struct collide_job {
    mesh_scene first, second; // they share the first's context
    bxw_encounter encounter;
    // For each triangle of the first mesh, those of the other that it meets.
    int64_t *offsets;
    int32_t *partners;
    bxw_view partner_view;
    int64_t pair_count; // of faces
    // Between two meshes:
    double distance, points[2][3];
    int64_t triangles[2];
    uint8_t solids_overlap;
} collide_job;

static bool open_meshes(collide_job *job, const command_options *options) {
    transform map;
    if ((options->transform && !transform_read(&map, options->transform)) ||
        !scene_open(&job->first, options->operands[0], options->device) ||
        !scene_prepare(&job->first, &options->build, options->custom_build)) {
        return false;
    }
    job->second.context = job->first.context;
    bool ok = !options->operands[1] ||
              (scene_read(&job->second, options->operands[1]) &&
               (!options->transform ||
                (scene_unpack(&job->second) && mesh_transform(&job->second.mesh, &map))) &&
               scene_prepare(&job->second, &options->build, options->custom_build));
    job->encounter = (bxw_encounter){.first = job->first.tree, .second = job->second.tree};
    return ok;
}

static bool reserve_partners(void *user, int64_t total) {
    collide_job *job = user;
    job->partners = allocate((size_t)total, sizeof(int32_t));
    job->partner_view = bxw_host_view(job->partners, BXW_INT32, 1);
    return job->partners != NULL;
}

static bool find_pairs(collide_job *job) {
    job->offsets = allocate((size_t)job->first.mesh.triangle_count + 1, sizeof(int64_t));
    bxw_list list = {
        .offsets = bxw_host_view(job->offsets, BXW_INT64, 1),
        .reserve = reserve_partners,
        .user = job,
    };
    bxw_error error;
    return job->offsets &&
           succeeded(bxw_tree_intersecting_pairs(job->first.context, &job->encounter, &list,
                                                 &job->partner_view, &error),
                     &error);
}

static bool find_gap(collide_job *job) {
    bxw_clearance clearance = {
        .distance = bxw_host_view(&job->distance, BXW_FLOAT64, 1),
        .first_face = bxw_host_view(&job->triangles[0], BXW_INT64, 1),
        .second_face = bxw_host_view(&job->triangles[1], BXW_INT64, 1),
        .first_point = bxw_host_view(job->points[0], BXW_FLOAT64, 3),
        .second_point = bxw_host_view(job->points[1], BXW_FLOAT64, 3),
    };
    bxw_collisions collisions = {.solids = bxw_host_view(&job->solids_overlap, BXW_UINT8, 1)};
    bxw_context *context = job->first.context;
    bxw_error error;
    return succeeded(
               bxw_tree_clearance(context, &job->encounter, (bxw_view){0}, &clearance, &error),
               &error) &&
           succeeded(bxw_tree_collide(context, &job->encounter, &collisions, &error), &error);
}

static int compare_partners(const void *a, const void *b) {
    int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

// Counts the pairs of the files' faces, and writes them unless `table` is NULL. A polygon's
// triangles follow each other, so its partners do too, and sorting them brings repeats together.
static bool list_pairs(collide_job *job, table_writer *table) {
    const triangle_mesh *mesh = &job->first.mesh;
    const triangle_mesh *other = job->second.tree ? &job->second.mesh : mesh;
    bool ok = true;
    for (int64_t start = 0, end = 0; ok && start < mesh->triangle_count; start = end) {
        int64_t face = mesh_file_face(mesh, start);
        while (end < mesh->triangle_count && mesh_file_face(mesh, end) == face) {
            end++;
        }
        int64_t from = job->offsets[start], to = job->offsets[end], previous = -1;
        if (to - from > 1) {
            qsort(job->partners + from, (size_t)(to - from), sizeof(int32_t), compare_partners);
        }
        for (int64_t i = from; ok && i < to; i++) {
            int64_t partner = mesh_file_face(other, job->partners[i]);
            if (partner != previous) {
                job->pair_count++;
                ok = !table || table_write(table, (double[]){(double)face, (double)partner}, 1);
            }
            previous = partner;
        }
    }
    return ok;
}

static void put_summary(record out, const collide_job *job) {
    record_open(&out, NULL, '{');
    record_number(&out, "pairs", (double)job->pair_count);
    if (job->second.tree) {
        bool found = isfinite(job->distance);
        double faces[] = {(double)mesh_file_face(&job->first.mesh, job->triangles[0]),
                          (double)mesh_file_face(&job->second.mesh, job->triangles[1])};
        record_number(&out, "distance", job->distance);
        record_numbers(&out, "faces", found ? faces : NULL, 2);
        record_numbers(&out, "point_a", found ? job->points[0] : NULL, 3);
        record_numbers(&out, "point_b", found ? job->points[1] : NULL, 3);
        record_flag(&out, "solids_overlap", job->solids_overlap);
    }
    record_close(&out, '}');
}

static bool run_collide(const command_options *options, output_file *output) {
    collide_job job = {0};
    bool ok =
        open_meshes(&job, options) && find_pairs(&job) && (!job.second.tree || find_gap(&job));
    table_writer table;
    ok = ok && (options->json ? list_pairs(&job, NULL)
                              : table_begin(&table, output, "face_a,face_b") &&
                                    list_pairs(&job, &table) && table_finish(&table));
    if (ok) {
        put_summary(
            (record){.stream = options->json ? output->stream : stderr, .json = options->json},
            &job);
    }
    free(job.offsets);
    free(job.partners);
    scene_clear(&job.second);
    scene_close(&job.first);
    return ok;
}

const command COLLIDE_COMMAND = {
    .name = "collide",
    .synopsis = " A [B]",
    .summary = "Find the faces of two meshes, or of one, that intersect",
    .details =
        "Writes face_a,face_b for each pair. Their count goes to standard error and, for two\n"
        "meshes, so do the least distance, its points and whether the solids overlap.\n"
        "--json writes that summary in place of the pairs. --transform moves B.\n",
    .min_operands = 1,
    .max_operands = 2,
    .groups = OPTIONS_TREE | OPTIONS_COLLIDE,
    .run = run_collide,
};
