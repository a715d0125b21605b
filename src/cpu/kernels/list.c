// Running sums and the sorting of lists on the CPU.
#include "query/list.h"

#include "cpu/kernel.h"
#include "query/scan.h"

// One pass keeps up with memory, so threads would gain little.
CPU_KERNEL(scan) {
    (void)pool;
    const bxw_scan_job *job = argument;
    int64_t sum = job->carry ? *job->carry : 0;
    for (uint32_t index = 0; index < count; index++) {
        const int64_t value = scan_read(job, index, count);
        *scan_value(job, index) = sum;
        sum += value;
    }
    if (job->carry) {
        *job->carry = sum;
    }
}

enum { FEW_ITEMS = 48 };

BXW_SHARED void sort_many(list_span span) {
    list_make_heap(span);
    while (--span.size) {
        const list_item greatest = list_get(span, 0);
        const list_item last = list_get(span, span.size);
        list_set(span, span.size, &greatest);
        list_sift(span, 0, &last);
    }
}

BXW_SHARED void sort_row(const bxw_list_job *list, uint32_t row, uint32_t words) {
    const list_span span = list_span_of(list, row, words);
    if (span.size <= FEW_ITEMS) {
        list_sort_few(span);
    } else {
        sort_many(span);
    }
}

BXW_SHARED void list_sort_step(const bxw_list_job *list, uint32_t row) {
    if (list->words == 1) {
        sort_row(list, row, 1);
    } else if (list->words == 2) {
        sort_row(list, row, 2);
    } else {
        sort_row(list, row, list->words);
    }
}

CPU_EACH(list_sort, QUERY_GRAIN)
