// The stages of builds and refits, for one instruction set.
#include <assert.h>

#include "build/site.h"
#include "cpu/kernel.h"
#include "cpu/stages/collapse.h"
#include "cpu/stages/order.h"
#include "cpu/stages/pairs.h"
#include "cpu/stages/ploc.h"
#include "cpu/stages/reinsert.h"
#include "cpu/stages/sah.h"

#define LOOP(name) {.step = name##_step, .range = name##_range}

static const bxw_loop loops[] = {
    {.box_step = order_centre_step, .box_range = order_centre_range},
    LOOP(order_key),
    LOOP(order_joint),
    LOOP(unpair_save),
    LOOP(unpair_spread),
    LOOP(collapse),
    LOOP(records),
    LOOP(refit_move),
    LOOP(refit_wide),
    {0},
};

#define PROGRAM(name, threads, waits) name##_stage,

CPU_STAGE {
    static void (*const programs[])(const bxw_team *) = {BXW_STAGES(PROGRAM)};
    // sah_stage orders the faces itself, if it must.
    if (stage != BXW_STAGE_order || job->plan.builder != BXW_BUILDER_SAH) {
        programs[stage](&(bxw_team){job, pool, loops});
    }
}
