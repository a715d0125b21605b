#include "api/views.h"

#include <inttypes.h>

#define TYPE(name) (1U << BXW_##name)

static const struct {
    unsigned types;
    const char *names;
} kinds[] = {
    [BXW_KIND_REAL] = {TYPE(FLOAT32) | TYPE(FLOAT64), "float32 or float64"},
    [BXW_KIND_INDEX] = {~(TYPE(FLOAT32) | TYPE(FLOAT64)), "of an integer type"},
    [BXW_KIND_ID] = {TYPE(INT32) | TYPE(INT64), "int32 or int64"},
    [BXW_KIND_FLAG] = {TYPE(UINT8), "uint8"},
};

bxw_view bxw_host_view(const void *data, bxw_type type, int columns) {
    return (bxw_view){data, columns * bxw_type_bytes(type), bxw_type_bytes(type), type,
                      BXW_MEMORY_HOST};
}

bxw_view bxw_device_view(const void *data, bxw_type type, int columns) {
    bxw_view view = bxw_host_view(data, type, columns);
    view.memory = BXW_MEMORY_DEVICE;
    return view;
}

static bool check_memory(bxw_call *call, const bxw_binding *binding) {
    const bxw_context *context = call->context;
    const bxw_view view = binding->view;
    if (view.memory != BXW_MEMORY_HOST && view.memory != BXW_MEMORY_DEVICE) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is in neither host nor device memory",
                        binding->name);
    }
    return context->backend->check_memory(call, binding->name, view.data, view.memory);
}

bool bxw_binding_check(bxw_call *call, const bxw_binding *binding, int64_t rows) {
    const bxw_view view = binding->view;
    const char *name = binding->name;
    if (!view.data) {
        return binding->role != BXW_ROLE_REQUIRED || !rows || bxw_require(call, view.data, name);
    }
    const int64_t bytes = bxw_type_bytes(view.type);
    if (!bytes || !(kinds[binding->kind].types >> view.type & 1U)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s must be %s", name,
                        kinds[binding->kind].names);
    }
    const int64_t column_stride = binding->columns > 1 ? view.column_stride : bytes;
    if (((uintptr_t)view.data | (uintptr_t)view.row_stride | (uintptr_t)column_stride) &
        (uintptr_t)(bytes - 1)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT,
                        "%s is not aligned: its address and strides must be multiples of %" PRId64
                        " bytes",
                        name, bytes);
    }
    if (bxw_role_writes(binding->role) && (!column_stride || (rows > 1 && !view.row_stride))) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is an output, so its strides must not be 0",
                        name);
    }
    return !rows || check_memory(call, binding);
}

// The rows of the device's copy: none if it reads the caller's own, and one if that repeats.
static int64_t copied_rows(const bxw_context *context, const bxw_binding *binding, int64_t rows) {
    const bool repeats = !bxw_role_writes(binding->role) && !binding->view.row_stride;
    if (!rows || !bxw_view_is_foreign(context, binding->view)) {
        return 0;
    }
    return repeats ? 1 : rows;
}

void bxw_binding_place(const bxw_context *context, const bxw_binding *binding, int64_t first,
                       int64_t rows, bxw_arena *arena) {
    bxw_array array = bxw_array_of(binding->view, first);
    rows = copied_rows(context, binding, rows);
    if (rows) {
        array = bxw_array_packed(NULL, array.type, binding->columns);
        array.data = arena_take(arena, (size_t)(rows * array.row_stride));
        array.row_stride *= bxw_role_writes(binding->role) || binding->view.row_stride;
    }
    array.constant = binding->array->constant;
    *binding->array = array;
}

static bxw_cargo cargo_of(const bxw_context *context, const bxw_binding *binding, int64_t first,
                          int64_t rows) {
    return (bxw_cargo){bxw_array_of(binding->view, first), copied_rows(context, binding, rows),
                       binding->columns, binding->array->data};
}

void bxw_binding_send(const bxw_context *context, bxw_port *port, const bxw_binding *binding,
                      int64_t first, int64_t rows) {
    const bxw_cargo cargo = cargo_of(context, binding, first, rows);
    if (port && cargo.rows && binding->role != BXW_ROLE_OUTPUT) {
        bxw_cuda_bus.send(port, &cargo);
    }
}

void bxw_binding_receive(const bxw_context *context, bxw_port *port, const bxw_binding *binding,
                         int64_t first, int64_t rows) {
    const bxw_cargo cargo = cargo_of(context, binding, first, rows);
    if (cargo.rows && bxw_role_writes(binding->role)) {
        bxw_cuda_bus.receive(port, &cargo);
    }
}

bool bxw_binding_open(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows) {
    bxw_arena arena = {0};
    bxw_binding_place(call->context, binding, first, rows, &arena);
    if (!arena.used) {
        return true;
    }
    binding->array->data = bxw_scratch(call, BXW_MEMORY_DEVICE, arena.used);
    if (binding->role == BXW_ROLE_OUTPUT) {
        return binding->array->data != NULL;
    }
    bxw_port *port = bxw_cuda_bus.open(call, false);
    bxw_binding_send(call->context, port, binding, first, rows);
    return port && bxw_cuda_bus.close(port);
}

bool bxw_binding_close(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows) {
    if (!bxw_role_writes(binding->role) || !copied_rows(call->context, binding, rows)) {
        return true;
    }
    bxw_port *port = bxw_cuda_bus.open(call, false);
    if (port) {
        bxw_binding_receive(call->context, port, binding, first, rows);
    }
    return port && bxw_cuda_bus.close(port);
}

const void *bxw_fetch(bxw_call *call, const void *source, size_t bytes) {
    if (!source || call->context->options.device.kind == BXW_DEVICE_CPU) {
        return source;
    }
    void *copy = bxw_scratch(call, BXW_MEMORY_HOST, bytes);
    return copy && bxw_copy_now(call, copy, source, bytes) ? copy : NULL;
}

// Fetches the span that holds the rows, whatever their strides.
bool bxw_array_fetch(bxw_call *call, bxw_array *array, int64_t rows, int columns) {
    if (!array->data || !rows) {
        return true;
    }
    const int64_t down = (rows - 1) * array->row_stride;
    const int64_t across = (columns - 1) * array->column_stride;
    const int64_t before = (down < 0 ? -down : 0) + (across < 0 ? -across : 0);
    const int64_t after = (down > 0 ? down : 0) + (across > 0 ? across : 0);
    const char *span = bxw_fetch(call, array->data - before,
                                 (size_t)(before + after + bxw_type_bytes(array->type)));
    array->data = span ? (char *)span + before : NULL;
    return span != NULL;
}

bool bxw_binding_fetch(bxw_call *call, const bxw_binding *binding, int64_t rows) {
    *binding->array = bxw_array_of(binding->view, 0);
    return bxw_binding_check(call, binding, rows) &&
           (binding->view.memory == BXW_MEMORY_HOST ||
            bxw_array_fetch(call, binding->array, rows, binding->columns));
}

bool bxw_poses_bind(bxw_call *call, const bxw_poses *poses, int64_t count, bxw_pose_arrays *arrays,
                    bxw_binding bindings[BXW_POSE_BINDINGS]) {
    const bxw_role role = BXW_ROLE_OPTIONAL;
    bindings[0] =
        (bxw_binding){"matrices", poses->matrices, 12, BXW_KIND_REAL, role, &arrays->matrices};
    bindings[1] =
        (bxw_binding){"positions", poses->positions, 3, BXW_KIND_REAL, role, &arrays->positions};
    bindings[2] = (bxw_binding){"quaternions", poses->quaternions,  4, BXW_KIND_REAL,
                                role,          &arrays->quaternions};
    bindings[3] = (bxw_binding){"scales", poses->scales, 3, BXW_KIND_REAL, role, &arrays->scales};
    arrays->scalar_first = poses->scalar_first;
    const bool valid = poses->matrices.data ? !poses->positions.data && !poses->quaternions.data &&
                                                  !poses->scales.data
                                            : poses->positions.data != NULL;
    return valid || !count ||
           bxw_fail(
               call, BXW_ERROR_ARGUMENT,
               "poses need either matrices alone, or positions with any quaternions and scales");
}

bool bxw_poses_are_precise(const bxw_poses *poses) {
    return (poses->matrices.data ? poses->matrices : poses->positions).type == BXW_FLOAT64;
}
