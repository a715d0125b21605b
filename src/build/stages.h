// Every stage that is written once for all devices. A back end adds the schedules of pair, sah,
// lbvh, lbvh_layout, ploc and reinsert.
#ifndef BOXWOOD_BUILD_STAGES_H
#define BOXWOOD_BUILD_STAGES_H

#include "build/collapse.h"
#include "build/flatten.h"
#include "build/gather.h"
#include "build/layered.h"
#include "build/order.h"
#include "build/origin.h"
#include "build/ploc.h"
#include "build/records.h"
#include "build/refit.h"
#include "build/reinsert.h"
#include "build/sah.h"

#endif
