#include "views.h"

#define TYPE(name) (1U << BXW_##name)
#define REALS (TYPE(FLOAT32) | TYPE(FLOAT64))

static const struct {
    unsigned types;
    const char *names;
} USES[] = {
    [READS_REALS] = {REALS, "float32 or float64"},
    [READS_INTEGERS] = {~REALS, "of an integer type"},
    [WRITES_REALS] = {REALS, "float32 or float64"},
    [WRITES_IDS] = {TYPE(INT32) | TYPE(INT64), "int32 or int64"},
    [WRITES_FLAGS] = {TYPE(UINT8), "uint8"},
    [IS_REFUSED] = {0, "absent for a tree over ranks"},
};

bool bxw_view_suits(rank_group *ranks, const char *name, bxw_view view, int64_t rows, int columns,
                    view_use use) {
    const int64_t bytes = bxw_host_view(NULL, view.type, 1).column_stride;
    const int64_t across = columns > 1 ? view.column_stride : bytes;
    return !view.data ||
           (RANKS_REQUIRE(ranks, bytes && USES[use].types >> view.type & 1U, "%s must be %s", name,
                          USES[use].names) &&
            RANKS_REQUIRE(ranks, view.memory == BXW_MEMORY_HOST, "%s must be in host memory",
                          name) &&
            RANKS_REQUIRE(ranks, !(((intptr_t)view.data | view.row_stride | across) & (bytes - 1)),
                          "%s is not aligned to its elements", name) &&
            RANKS_REQUIRE(ranks, use < WRITES_REALS || (across && (rows < 2 || view.row_stride)),
                          "%s is an output, so its strides must not be 0", name));
}

int64_t bxw_view_integer(bxw_view view, int64_t row, int column, int64_t absent) {
    if (!view.data) {
        return absent;
    }
    const void *element = view_at(view, row, column);
    switch (view.type) {
    case BXW_UINT8:
        return *(const uint8_t *)element;
    case BXW_INT16:
        return *(const int16_t *)element;
    case BXW_UINT16:
        return *(const uint16_t *)element;
    case BXW_INT32:
        return *(const int32_t *)element;
    case BXW_UINT32:
        return *(const uint32_t *)element;
    default:
        return *(const int64_t *)element;
    }
}

void bxw_view_set_real(bxw_view view, int64_t row, int column, double value) {
    if (view.data && view.type == BXW_FLOAT32) {
        *(float *)view_at(view, row, column) = (float)value + 0.0F;
    } else if (view.data) {
        *(double *)view_at(view, row, column) = value + 0.0;
    }
}

void bxw_view_set_id(bxw_view view, int64_t row, int64_t id) {
    if (view.data && view.type == BXW_INT32) {
        *(int32_t *)view_at(view, row, 0) = (int32_t)id;
    } else if (view.data) {
        *(int64_t *)view_at(view, row, 0) = id;
    }
}
