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

static bool is_packed(const bxw_array *array, int64_t rows, int columns) {
    const int64_t bytes = bxw_type_bytes(array->type);
    return (rows <= 1 || array->row_stride == columns * bytes) &&
           (columns == 1 || array->column_stride == bytes);
}

static void copy_elements(const bxw_array *target, const bxw_array *source, int64_t rows,
                          int columns) {
    const size_t bytes = (size_t)bxw_type_bytes(source->type);
    for (int64_t row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            // The common size is spelled out, so that its copy is one move.
            if (bytes == 4) {
                memcpy(bxw_array_element(target, row, column),
                       bxw_array_element(source, row, column), 4);
            } else {
                memcpy(bxw_array_element(target, row, column),
                       bxw_array_element(source, row, column), bytes);
            }
        }
    }
}

// Copies between the caller's rows and the packed rows on the device, in either direction.
static bool transfer(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows,
                     bool back) {
    const bxw_array callers = bxw_array_of(binding->view, first);
    bxw_array packed = bxw_array_packed(NULL, callers.type, binding->columns);
    const size_t bytes = (size_t)(rows * packed.row_stride);
    const bool strided = !is_packed(&callers, rows, binding->columns);
    bxw_block block = {0};
    if (strided && !bxw_allocate(call, &block, BXW_MEMORY_HOST, bytes)) {
        return false;
    }
    packed.data = strided ? block.pointer : callers.data;
    bool copied;
    if (back) {
        copied = bxw_copy_now(call, packed.data, binding->array->data, bytes);
        copy_elements(&callers, &packed, strided && copied ? rows : 0, binding->columns);
    } else {
        copy_elements(&packed, &callers, strided ? rows : 0, binding->columns);
        copied = bxw_copy_now(call, binding->array->data, packed.data, bytes);
    }
    bxw_release(call->context, block);
    return copied;
}

// Points the array at the caller's rows. If the device cannot read them, it describes a packed copy
// instead, all but the address, and the rows of that copy are returned.
static int64_t bind(const bxw_context *context, const bxw_binding *binding, int64_t first,
                    int64_t rows) {
    bxw_array *array = binding->array;
    const double fallback = array->constant;
    const bool copies = rows && bxw_view_is_foreign(context, binding->view);
    const bool repeats = !bxw_role_writes(binding->role) && !binding->view.row_stride;
    *array = copies ? bxw_array_packed(NULL, binding->view.type, binding->columns)
                    : bxw_array_of(binding->view, first);
    array->row_stride = repeats ? 0 : array->row_stride;
    array->constant = fallback;
    return copies && repeats ? 1 : rows * copies;
}

static size_t packed_bytes(const bxw_binding *binding, int64_t rows) {
    return (size_t)(rows * binding->columns * bxw_type_bytes(binding->view.type));
}

bool bxw_binding_open(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows) {
    rows = bind(call->context, binding, first, rows);
    if (!rows) {
        return true;
    }
    binding->array->data = bxw_scratch(call, BXW_MEMORY_DEVICE, packed_bytes(binding, rows));
    return binding->array->data &&
           (binding->role == BXW_ROLE_OUTPUT || transfer(call, binding, first, rows, false));
}

void bxw_binding_pack(const bxw_context *context, const bxw_binding *binding, int64_t rows,
                      bxw_arena *staging, char *target) {
    rows = bind(context, binding, 0, rows);
    char *place = arena_take(staging, packed_bytes(binding, rows));
    if (!place || !binding->view.data) {
        return;
    }
    const bxw_array callers = bxw_array_of(binding->view, 0);
    const bxw_array packed = bxw_array_packed(place, callers.type, binding->columns);
    if (is_packed(&callers, rows, binding->columns)) {
        memcpy(place, callers.data, packed_bytes(binding, rows));
    } else {
        copy_elements(&packed, &callers, rows, binding->columns);
    }
    binding->array->data = target + (place - staging->base);
}

bool bxw_binding_close(bxw_call *call, const bxw_binding *binding, int64_t first, int64_t rows) {
    return !bxw_role_writes(binding->role) || !bxw_view_is_foreign(call->context, binding->view) ||
           transfer(call, binding, first, rows, true);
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
