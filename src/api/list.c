#include "api/list.h"

#include <inttypes.h>

#include "api/scan.h"

// A GPU gets larger windows, because one that splits the rows leaves lanes of every warp idle.
enum { CHUNK_ROWS = 1 << 24, CPU_WINDOW_WORDS = 1 << 24, GPU_WINDOW_WORDS = 1 << 26 };

typedef struct list_run {
    bxw_call *call;
    const bxw_listing *listing;
    bxw_binding offsets;
    bool waits;
    int64_t *carry; // on the device: the items of the chunks so far
    int64_t total;  // if it waits
    int64_t capacity;
    int mark; // the scratch that outlasts a chunk
} list_run;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static bool on_cpu(const bxw_call *call) {
    return call->context->options.device.kind == BXW_DEVICE_CPU;
}

static bxw_binding output_of(const bxw_listing *listing, size_t index) {
    return bxw_item_binding_now(&listing->outputs[index], BXW_ROLE_OUTPUT);
}

static bool check_binding(list_run *run, const bxw_binding *binding, int64_t rows) {
    run->waits |= bxw_view_is_foreign(run->call->context, binding->view);
    return bxw_binding_check(run->call, binding, rows);
}

// Without item arrays, the capacity becomes 0.
static bool check_outputs(list_run *run, int64_t capacity) {
    bool valid = bxw_check_count(run->call, "capacity", capacity, INT64_MAX);
    for (size_t k = 0; k < run->listing->output_count && valid; k++) {
        const bxw_binding output = output_of(run->listing, k);
        run->capacity = output.view.data ? capacity : run->capacity;
        valid = check_binding(run, &output, capacity);
    }
    return valid;
}

static bool check(list_run *run) {
    bxw_call *call = run->call;
    const bxw_listing *listing = run->listing;
    const bxw_list *list = listing->list;
    bool valid = bxw_check_count(call, "count", listing->count, (INT64_MAX / 8) - 1) &&
                 (!list->offsets.data || list->offsets.type == BXW_INT64 ||
                  bxw_fail(call, BXW_ERROR_ARGUMENT, "offsets must be int64")) &&
                 check_binding(run, &run->offsets, listing->count + 1) &&
                 (list->reserve || check_outputs(run, list->capacity));
    for (size_t k = 0; k < listing->input_count && valid; k++) {
        valid = check_binding(run, &listing->inputs[k], listing->count);
    }
    return valid && (!run->waits || !call->context->backend->is_capturing(call->context) ||
                     bxw_fail(call, BXW_ERROR_ARGUMENT,
                              "a graph cannot capture a list with total, reserve or a host array"));
}

static bool allocate(list_run *run) {
    bxw_call *call = run->call;
    if (!run->offsets.view.data) {
        const size_t bytes = (size_t)(run->listing->count + 1) * sizeof(int64_t);
        run->offsets.view =
            bxw_device_view(bxw_scratch(call, BXW_MEMORY_DEVICE, bytes), BXW_INT64, 1);
    }
    run->carry = bxw_scratch(call, BXW_MEMORY_DEVICE, sizeof *run->carry);
    run->mark = call->block_count;
    return bxw_clear(call, run->carry, 0, sizeof *run->carry);
}

// Closes the chunk before.
static bool open_chunk(const list_run *run, int64_t first) {
    bxw_call *call = run->call;
    const bxw_listing *listing = run->listing;
    const int64_t rows = least(listing->count - first, CHUNK_ROWS);
    bxw_call_rewind(call, run->mark);
    *listing->list_job =
        (bxw_list_job){.first_row = first, .row_count = (uint32_t)rows, .words = listing->words};
    bool going = bxw_binding_open(call, &run->offsets, first, rows + 1);
    for (size_t k = 0; k < listing->input_count && going; k++) {
        going = bxw_binding_open(call, &listing->inputs[k], first, rows);
    }
    return going && (!listing->prepare || !rows || listing->prepare(call, listing->job));
}

static bool count_chunk(const list_run *run, int64_t first) {
    const bxw_listing *listing = run->listing;
    const bxw_list_job *list = listing->list_job;
    return open_chunk(run, first) &&
           bxw_run(run->call, listing->search, listing->job, list->row_count) &&
           bxw_scan(run->call, list->offsets, list->row_count, run->carry) &&
           bxw_binding_close(run->call, &run->offsets, first, list->row_count + 1);
}

static bool report_total(list_run *run) {
    const bxw_list *list = run->listing->list;
    if (run->waits && !bxw_copy_now(run->call, &run->total, run->carry, sizeof run->total)) {
        return false;
    }
    if (list->total) {
        *list->total = run->total;
    }
    return !list->reserve ||
           ((list->reserve(list->user, run->total) ||
             bxw_fail(run->call, BXW_ERROR_MEMORY, "reserve found no room for %" PRId64 " items",
                      run->total)) &&
            check_outputs(run, run->total));
}

static bool fill_window(const list_run *run) {
    bxw_call *call = run->call;
    const bxw_listing *listing = run->listing;
    const bxw_list_job *list = listing->list_job;
    const int mark = call->block_count;
    bool going = true;
    for (size_t k = 0; k < listing->output_count && going; k++) {
        const bxw_binding output = output_of(listing, k);
        going = bxw_binding_open(call, &output, list->first_item, list->item_count);
    }
    going = going && bxw_run(call, listing->search, listing->job, list->row_count) &&
            BXW_RUN(call, list_sort, list, list->row_count) &&
            bxw_run(call, listing->finish, listing->job, list->item_count);
    for (size_t k = 0; k < listing->output_count && going; k++) {
        const bxw_binding output = output_of(listing, k);
        going = bxw_binding_close(call, &output, list->first_item, list->item_count);
    }
    bxw_call_rewind(call, mark);
    return going;
}

static bool fetch_offset(const list_run *run, uint32_t row, int64_t *offset) {
    return bxw_copy_now(run->call, offset, list_offset(run->listing->list_job, row),
                        sizeof *offset);
}

// A call that does not wait cannot know which items are a chunk's, so it tries every window.
static bool fill_chunk(list_run *run, int64_t first) {
    bxw_call *call = run->call;
    bxw_list_job *list = run->listing->list_job;
    int64_t start = 0;
    int64_t end = run->waits ? run->total : run->capacity;
    run->offsets.role = BXW_ROLE_REQUIRED;
    if (run->listing->count > CHUNK_ROWS &&
        !(open_chunk(run, first) && (!run->waits || (fetch_offset(run, 0, &start) &&
                                                     fetch_offset(run, list->row_count, &end))))) {
        return false;
    }
    end = least(end, run->capacity);
    if (start >= end) {
        return true;
    }
    const size_t item_bytes = list->words * sizeof(uint32_t);
    const int64_t window =
        least(end - start, (on_cpu(call) ? CPU_WINDOW_WORDS : GPU_WINDOW_WORDS) / list->words);
    list->items = bxw_scratch(call, BXW_MEMORY_DEVICE, (size_t)(window + 1) * item_bytes);
    if (!list->items) {
        return false;
    }
    uint32_t *before = list->items + (window * list->words);
    list->before = before;
    bool going = true;
    for (list->first_item = start; going && list->first_item < end; list->first_item += window) {
        list->item_count = (uint32_t)least(end - list->first_item, window);
        going = (list->first_item == start ||
                 call->context->backend->copy(call, before, before - list->words, item_bytes)) &&
                fill_window(run);
    }
    return going;
}

bool bxw_listing_run(bxw_call *call, const bxw_listing *listing) {
    const bxw_list *list = listing->list;
    if (!bxw_require(call, list, "list")) {
        return false;
    }
    list_run run = {.call = call,
                    .listing = listing,
                    .offsets = {"offsets", list->offsets, 1, BXW_KIND_ID, BXW_ROLE_OUTPUT,
                                &listing->list_job->offsets},
                    .waits = on_cpu(call) || list->total || list->reserve};
    const int mark = call->block_count;
    call->stoppable = true;
    bool going = check(&run) && allocate(&run);
    // Even a batch of no rows has one offset.
    for (int64_t first = 0; going && (!first || first < listing->count); first += CHUNK_ROWS) {
        going = count_chunk(&run, first);
    }
    going = going && report_total(&run);
    for (int64_t first = 0; going && run.capacity && first < listing->count; first += CHUNK_ROWS) {
        going = fill_chunk(&run, first);
    }
    bxw_call_rewind(call, mark);
    return going && (!run.waits || call->context->backend->wait(call));
}
