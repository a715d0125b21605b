#include "commands/commands.h"
#include "commands/query.h"
#include "distance/cloud.h"
#include "distance/summary.h"

enum { COLOUR_PERCENTILE = 99 }; // so that a few outliers do not bleach all other points

typedef struct distance_job {
    output_file *output;
    bool writes_cloud;
    question asked;
    query_stream stream;
    table_writer table;
    distance_summary summary;
} distance_job;

static bool is_valid(const double point[3]) {
    return fabs(point[0]) <= BXW_MAX_COORDINATE && fabs(point[1]) <= BXW_MAX_COORDINATE &&
           fabs(point[2]) <= BXW_MAX_COORDINATE;
}

static bool write_distances(void *argument, const query_chunk *chunk) {
    distance_job *job = argument;
    bool ok = true;
    for (int64_t row = 0; ok && row < chunk->count; row++) {
        const double *point = chunk->queries + (3 * row);
        double deviation = is_valid(point) ? chunk->answers[row * CLOSEST_WIDTH] : NAN;
        summary_add(&job->summary, deviation);
        ok = !job->writes_cloud || cloud_add(job->output, point, deviation);
    }
    return ok && (job->writes_cloud || table_write(&job->table, chunk->answers, chunk->count));
}

static bool colour_cloud(const distance_job *job) {
    double limit = job->asked.max_distance;
    double scale = isfinite(limit) ? limit : summary_percentile(&job->summary, COLOUR_PERCENTILE);
    report("colours run from %s at %.4g to red at %.4g",
           job->asked.sign == BXW_SIGN_NONE ? "white" : "blue",
           job->asked.sign == BXW_SIGN_NONE ? 0 : -scale, scale);
    return cloud_finish(job->output, job->stream.row_count, scale) && output_flush(job->output);
}

static bool measure_all(distance_job *job) {
    bool ok = job->writes_cloud ? cloud_begin(job->output)
                                : table_begin(&job->table, job->output, "distance,face,x,y,z");
    ok = ok && query_run(&job->stream, (query_steps){&job->asked, write_distances, job}) &&
         (job->writes_cloud ? colour_cloud(job) : table_finish(&job->table));
    if (ok) {
        summary_print(&job->summary, job->asked.sign != BXW_SIGN_NONE, stderr);
    }
    return ok;
}

static bool run_distance(const command_options *options, output_file *output) {
    distance_job job = {
        .output = output,
        .writes_cloud = table_format_of(output) == FORMAT_PLY,
        .asked = {BXW_TABLE_POINTS, BXW_SIGN_NONE, options->max_distance,
                  .moves = options->transform != NULL},
    };
    bool ok = (!options->transform || transform_read(&job.asked.map, options->transform)) &&
              summary_create(&job.summary) &&
              query_open(&job.stream, BXW_TABLE_POINTS, options, output) &&
              (!options->wants_signed ||
               sign_choose(&job.stream.scene, options->sign, &job.asked.sign)) &&
              measure_all(&job);
    query_close(&job.stream);
    summary_free(&job.summary);
    return ok;
}

const command DISTANCE_COMMAND = {
    .name = "distance",
    .synopsis = " MESH POINTS",
    .summary = "Find the closest point of the mesh to each point",
    .details = "POINTS is text, NPY, PLY or a mesh, whose points --transform moves first.\n"
               "Writes distance,face,x,y,z for each. Faces are those of the file, counted from 0.\n"
               "-o NAME.npy writes the same as an array, and -o NAME.ply the points, in colour.\n"
               "A summary goes to standard error.\n",
    .min_operands = 2,
    .max_operands = 2,
    .groups = OPTIONS_TREE | OPTIONS_DISTANCE,
    .run = run_distance,
};
