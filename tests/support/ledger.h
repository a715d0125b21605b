// Allocators that count what the library holds, and can refuse one allocation.
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "calls.h"

typedef struct ledger {
    int64_t host_bytes, device_bytes;
    int64_t peak_bytes; // of both together
    int allocation_count;
    int failing_allocation; // counted from 1; 0 for none
} ledger;

// Both are for the device under test. The second makes the ledger too.
bxw_context_options options_with(ledger *book);
bxw_context *counted_context(ledger **book);

int64_t bytes_on_device(const ledger *book);
bool same_bytes(const ledger *book, const ledger *other);

#endif
