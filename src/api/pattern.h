// A sensor's rays, in its own frame.
#ifndef BOXWOOD_API_PATTERN_H
#define BOXWOOD_API_PATTERN_H

#include "api/call.h"

struct bxw_pattern {
    bxw_context *context;
    bxw_block handle, rays; // of bxw_pattern_ray, scaled so that t is the range or the depth
    uint32_t size;
};

#endif
