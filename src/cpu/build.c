// Runs the stages of builds and refits on the CPU.
#include "build/site.h"
#include "cpu/cpu.h"
#include "system.h"

// An array that the build will fill, and nothing has yet.
typedef struct fresh_array {
    void *start;
    size_t bytes;
} fresh_array;

static size_t pages_of(fresh_array array) {
    const size_t before = (uintptr_t)array.start % BXW_HUGE_PAGE;
    return array.start && array.bytes ? ((before + array.bytes - 1) / BXW_HUGE_PAGE) + 1 : 0;
}

static void touch_task(const void *argument, uint32_t first, uint32_t end) {
    for (size_t turn = first; turn < end; turn++) {
        const fresh_array *array = argument;
        size_t page = turn;
        for (; page >= pages_of(*array); array++) {
            page -= pages_of(*array);
        }
        const size_t before = page ? (uintptr_t)array->start % BXW_HUGE_PAGE : 0;
        ((volatile char *)array->start)[(page * BXW_HUGE_PAGE) - before] = 0;
    }
}

// Threads that come to a fresh huge page together each clear a copy of it, and all but one in vain.
// So the pages of a build's arrays are first touched by one thread each.
static void touch_pages(bxw_pool *pool, const bxw_build_job *job) {
    enum { ORDER_BYTES = sizeof(bxw_vec) + (2 * sizeof(uint32_t)) };
    const size_t count = job->count;
    const size_t words = count * sizeof(uint32_t);
    const bool wide = bxw_layout_is_wide(job->plan.layout);
    const fresh_array arrays[] = {
        {job->records, count * sizeof(bxw_record)},
        {job->binary, count * sizeof(bxw_binary_node)},
        {job->stage, job->stage != (char *)job->records ? count * ORDER_BYTES : 0},
        {job->items, words},
        {job->joints, words},
        {job->seats, 2 * words},
        {job->faces, wide ? words : 0},
        {job->nodes, wide ? count / BXW_WIDE_SLOTS * bxw_node_bytes(job->plan.layout) : 0},
    };
    size_t pages = 0;
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        pages += pages_of(arrays[k]);
    }
    bxw_pool_run(pool, touch_task, arrays, (uint32_t)pages, 1);
}

bool bxw_cpu_stage(bxw_call *call, bxw_stage stage, const bxw_build_job *job) {
    bxw_cpu *cpu = call->context->state;
    if (stage == (job->plan.pairs ? BXW_STAGE_pair : BXW_STAGE_order) &&
        job->count >= BXW_HUGE_PAGE / sizeof(bxw_record)) {
        touch_pages(&cpu->pool, job);
    }
    cpu->queries->stage(&cpu->pool, stage, job);
    return true;
}

typedef struct many_work {
    const bxw_many_job *many;
    const bxw_cpu_queries *queries;
} many_work;

static void many_task(const void *argument, uint32_t first, uint32_t end) {
    const many_work *work = argument;
    const bxw_many_job *many = work->many;
    bxw_pool alone = {.thread_count = 1};
    for (uint32_t index = first; index < end; index++) {
        bxw_build_job job = {0};
        site_build_job(&many->plan, &many->sites[index], 1, &job);
        for (uint32_t stages = many->stages; stages; stages &= stages - 1) {
            work->queries->stage(&alone, (bxw_stage)bxw_lowest_bit(stages), &job);
        }
    }
}

bool bxw_cpu_build_many(bxw_call *call, const bxw_many_job *many) {
    bxw_cpu *cpu = call->context->state;
    bxw_pool_run(&cpu->pool, many_task, &(many_work){many, cpu->queries}, many->count, 1);
    return true;
}
