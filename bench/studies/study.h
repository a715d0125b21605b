// Studies: measurements beyond the workloads, each with a table of its own.
#ifndef BENCH_STUDIES_STUDY_H
#define BENCH_STUDIES_STUDY_H

#include "../options.h"

typedef struct bench {
    options settings;
    bxw_device_info device;
    bxw_context *context;
} bench;

// A study has one of the two functions. It returns whether every check passed.
typedef struct study {
    const char *name;
    const char *columns; // of its figures, with tabs between
    bool (*run_on_scene)(const bench *self, const scene *input);
    bool (*run_alone)(const bench *self);
} study;

extern const study CHOOSE_STUDY, KEYS_STUDY, MANY_STUDY, HUGE_STUDY, INSTANCE_STUDY, PAIRS_STUDY,
    OPEN_STUDY, POSES_STUDY, SIZES_STUDY, MEMORY_STUDY, MACHINE_STUDY, GROWTH_STUDY;

// Ends with NULL.
extern const study *const studies[];

bool study_run(const study *chosen, const bench *self);

// A figure whose check failed is NaN. Returns whether there is none.
bool study_print(const bench *self, const char *scene_name, const char *case_name,
                 const double *figures, size_t count);

// Times a cell with the command line's overrides, and checks its answers. NaN if they are wrong.
double study_time(const bench *self, const scene *input, workload work);

#endif
