// Running sums in 64 bits, in the memory of the context's device.
#ifndef BOXWOOD_API_SCAN_H
#define BOXWOOD_API_SCAN_H

#include "api/call.h"

// Turns each of `count` int64 values into the sum of those before it, and writes the total after
// them, so the array has one more row. If `carry` is not NULL, the sums start from it, and it gets
// the total too. It does not wait, and keeps no scratch.
bool bxw_scan(bxw_call *call, bxw_array values, uint32_t count, int64_t *carry);

#endif
