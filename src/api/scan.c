#include "api/scan.h"

#include "query/scan.h"

bool bxw_scan(bxw_call *call, bxw_array values, uint32_t count, int64_t *carry) {
    const int mark = call->block_count;
    bxw_scan_job job = {.values = values};
    job.carry = carry;
    job.sums = bxw_scratch(call, BXW_MEMORY_DEVICE, (SCAN_TILES + 1) * sizeof(int64_t));
    const bool done = BXW_RUN(call, scan, &job, count + 1);
    bxw_call_rewind(call, mark);
    return done;
}
