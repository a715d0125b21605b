// Checks the caller's views, and brings their rows to the device and back.
#ifndef BOXWOOD_API_VIEWS_H
#define BOXWOOD_API_VIEWS_H

#include "api/call.h"
#include "boxwood/scene.h"
#include "bus.h"

typedef enum bxw_kind { BXW_KIND_REAL, BXW_KIND_INDEX, BXW_KIND_ID, BXW_KIND_FLAG } bxw_kind;
// An update is an output whose rows may stay as they are.
typedef enum bxw_role {
    BXW_ROLE_REQUIRED,
    BXW_ROLE_OPTIONAL,
    BXW_ROLE_OUTPUT,
    BXW_ROLE_UPDATE
} bxw_role;

static inline bool bxw_role_writes(bxw_role role) {
    return role >= BXW_ROLE_OUTPUT;
}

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

// Brings an output back from scratch, if that is where it is.
bool bxw_binding_close(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows);

// The steps of those two, for many arrays at once. The first points the array at the rows, or at
// room in `arena` if the device cannot read them. The others then queue what copy that takes. An
// input is not sent without a port.
void bxw_binding_place(const bxw_context *context, const bxw_binding *binding, int64_t first,
                       int64_t rows, bxw_arena *arena);
void bxw_binding_send(const bxw_context *context, bxw_port *port, const bxw_binding *binding,
                      int64_t first, int64_t rows);
void bxw_binding_receive(const bxw_context *context, bxw_port *port, const bxw_binding *binding,
                         int64_t first, int64_t rows);

// Whether the view is in host memory and the device cannot read that.
static inline bool bxw_view_is_foreign(const bxw_context *context, bxw_view view) {
    return view.data && view.memory == BXW_MEMORY_HOST &&
           context->options.device.kind != BXW_DEVICE_CPU;
}

// The rows from `first` on.
static inline bxw_array bxw_array_of(bxw_view view, int64_t first) {
    char *data = view.data ? (char *)view.data + (first * view.row_stride) : NULL;
    return (bxw_array){data, view.row_stride, view.column_stride, view.type, 0};
}

// Checks an input, and points the array at rows that the host can read until the call ends.
bool bxw_binding_fetch(bxw_call *call, const bxw_binding *binding, int64_t rows);
// The same for rows that are on the context's device.
bool bxw_array_fetch(bxw_call *call, bxw_array *array, int64_t rows, int columns);
// The same for bytes. A failure is left in the call.
const void *bxw_fetch(bxw_call *call, const void *source, size_t bytes);

enum { BXW_POSE_BINDINGS = 4 };

// Fails unless the poses come in one of their two forms.
bool bxw_poses_bind(bxw_call *call, const bxw_poses *poses, int64_t count, bxw_pose_arrays *arrays,
                    bxw_binding bindings[BXW_POSE_BINDINGS]);
bool bxw_poses_are_precise(const bxw_poses *poses);

#endif
