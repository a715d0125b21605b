// Checks the caller's views, and brings their rows to the device and back.
#ifndef BOXWOOD_API_VIEWS_H
#define BOXWOOD_API_VIEWS_H

#include "api/call.h"
#include "boxwood/detail/array.h"

typedef enum bxw_kind { BXW_KIND_REAL, BXW_KIND_INDEX, BXW_KIND_ID, BXW_KIND_FLAG } bxw_kind;
typedef enum bxw_role { BXW_ROLE_REQUIRED, BXW_ROLE_OPTIONAL, BXW_ROLE_OUTPUT } bxw_role;

// Ties a view to the array that a job will see it as.
typedef struct bxw_binding {
    const char *name;
    bxw_view view;
    int columns;
    bxw_kind kind;
    bxw_role role;
    bxw_array *array;
} bxw_binding;

bool bxw_binding_check(bxw_call *call, const bxw_binding *binding, int64_t rows);

// Points the array at `rows` rows from `first`. Host rows for a GPU are put in scratch.
bool bxw_binding_open(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows);

// As open, for an input, but host rows are put in `staging`, which will be copied to `target`.
void bxw_binding_pack(const bxw_context *context, const bxw_binding *binding, int64_t rows,
                      bxw_arena *staging, char *target);

// Brings an output back from scratch, if that is where it is.
bool bxw_binding_close(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows);

// Whether the view is in host memory and the device cannot read that.
bool bxw_view_is_foreign(const bxw_context *context, bxw_view view);

// 0 for a value that is no type.
int64_t bxw_type_bytes(bxw_type type);

bxw_array bxw_packed_array(void *data, bxw_type type, int columns);

#endif
