#include "study.h"

#include "../check.h"
#include "../support.h"
#include "generated.h"

#include <math.h>
#include <stdio.h>

const study *const studies[] = {
    &CHOOSE_STUDY,  &KEYS_STUDY,   &MANY_STUDY,  &HUGE_STUDY,  &INSTANCE_STUDY,
    &PAIRS_STUDY,   &OPEN_STUDY,   &POSES_STUDY, &SIZES_STUDY, &MEMORY_STUDY,
    &MACHINE_STUDY, &GROWTH_STUDY, NULL};

bool study_run(const study *chosen, const bench *self) {
    bool has_scenes = self->settings.folders[0] != NULL;
    if (has_scenes && chosen->run_alone) {
        die("the study %s takes no scene", chosen->name);
    }
    printf("device\tscene\tcase\t%s\n", chosen->columns);
    if (chosen->run_alone) {
        return chosen->run_alone(self);
    }
    bool passed = true;
    if (!has_scenes) {
        scene input = generated_scene(&self->settings);
        passed = chosen->run_on_scene(self, &input);
        scene_destroy(&input);
    }
    for (char **folder = self->settings.folders; *folder; folder++) {
        scene input = scene_read(*folder, self->settings.context.device.kind);
        passed &= chosen->run_on_scene(self, &input);
        scene_destroy(&input);
    }
    return passed;
}

bool study_print(const bench *self, const char *scene_name, const char *case_name,
                 const double *figures, size_t count) {
    bool passed = true;
    printf("%s\t%s\t%s", self->device.name, scene_name, case_name);
    for (size_t i = 0; i < count; i++) {
        printf("\t%.*f", figures[i] < 1e5 && figures[i] != 0 ? 3 : 0, figures[i]);
        passed &= !isnan(figures[i]);
    }
    putchar('\n');
    fflush(stdout);
    return passed;
}

double study_time(const bench *self, const scene *input, workload work) {
    work.options = with_overrides(work.options, &self->settings);
    cell result = cell_run(&work, input, self->context);
    double ms = answers_are_right(&result) ? result.ms : NAN;
    cell_destroy(&result);
    return ms;
}
