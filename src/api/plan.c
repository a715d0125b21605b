// Turns build options into a plan.
#include "api/tree.h"

enum { DEFAULT_RADIUS = 4, MAX_RADIUS = 64, DEFAULT_BINS = 16, DEFAULT_BINARY_LEAF = 4 };

#define NAME_OF(value, ...)                                                                        \
    static const char *const names[] = {__VA_ARGS__};                                              \
    return (size_t)(value) < BXW_LENGTH(names) ? names[value] : NULL

const char *bxw_quality_name(bxw_quality quality) {
    NAME_OF(quality, "low", "medium", "high");
}

const char *bxw_builder_name(bxw_builder builder) {
    NAME_OF(builder, "auto", "lbvh", "ploc", "sah", "layered");
}

const char *bxw_layout_name(bxw_layout layout) {
    NAME_OF(layout, "auto", "binary", "wide4", "wide8", "compact");
}

const char *bxw_phase_name(bxw_phase phase) {
    NAME_OF(phase, "order", "hierarchy", "improve", "layout");
}

bxw_build_options bxw_build_defaults(void) {
    return (bxw_build_options){.quality = BXW_QUALITY_MEDIUM};
}

static bool check_choice(bxw_call *call, const char *option, int value, const char *name,
                         const char *choices) {
    return name ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "%s %d is not one of: %s", option, value, choices);
}

static bool choose(bxw_call *call, const bxw_build_options *options, bxw_plan *plan) {
    const bxw_quality quality = options->quality;
    bxw_builder builder = options->builder;
    bxw_layout layout = options->layout;
    if (!check_choice(call, "quality", (int)quality, bxw_quality_name(quality),
                      "low, medium, high") ||
        !check_choice(call, "pairing", (int)options->pairing,
                      (unsigned)options->pairing <= BXW_PAIRING_ON ? "" : NULL, "auto, off, on") ||
        !check_choice(call, "builder", (int)builder, bxw_builder_name(builder),
                      "auto, lbvh, ploc, sah, layered") ||
        !check_choice(call, "layout", (int)layout, bxw_layout_name(layout),
                      "auto, binary, wide4, wide8, compact")) {
        return false;
    }
    if (builder == BXW_BUILDER_AUTO) {
        builder = quality == BXW_QUALITY_HIGH ? BXW_BUILDER_SAH : BXW_BUILDER_LBVH;
        builder = layout == BXW_LAYOUT_COMPACT ? BXW_BUILDER_LAYERED : builder;
    }
    const bool layered = builder == BXW_BUILDER_LAYERED;
    if (layout == BXW_LAYOUT_AUTO) {
        layout = quality == BXW_QUALITY_LOW ? BXW_LAYOUT_BINARY : BXW_LAYOUT_WIDE8;
        layout = layered ? BXW_LAYOUT_COMPACT : layout;
    }
    plan->builder = builder;
    plan->layout = layout;
    plan->pairs = options->pairing == BXW_PAIRING_AUTO ? builder == BXW_BUILDER_SAH
                                                       : options->pairing == BXW_PAIRING_ON;
    plan->improve = quality == BXW_QUALITY_HIGH && !layered;
    return layered == (layout == BXW_LAYOUT_COMPACT) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "builder %s cannot make layout %s; it makes %s",
                    bxw_builder_name(builder), bxw_layout_name(layout),
                    layered ? "compact, and lbvh, ploc and sah make the others"
                            : "binary, wide4 and wide8, and layered makes compact");
}

// An option that is set must be one that the plan uses.
static bool check_use(bxw_call *call, const bxw_plan *plan, const char *name, bool set, bool used,
                      const char *users) {
    return !set || used ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is for %s, not for builder %s with layout %s",
                    name, users, bxw_builder_name(plan->builder), bxw_layout_name(plan->layout));
}

static bool check_uses(bxw_call *call, const bxw_build_options *options, const bxw_plan *plan) {
    const bool compact = plan->layout == BXW_LAYOUT_COMPACT;
    const char *others = "layouts binary, wide4 and wide8";
    return check_use(call, plan, "search_radius", options->search_radius,
                     plan->builder == BXW_BUILDER_PLOC, "builder ploc") &&
           check_use(call, plan, "bin_count", options->bin_count, plan->builder == BXW_BUILDER_SAH,
                     "builder sah") &&
           check_use(call, plan, "pairing", plan->pairs, !compact, others) &&
           check_use(call, plan, "max_leaf_size", options->max_leaf_size, !compact, others) &&
           check_use(call, plan, "cost_limit", options->cost_limit != 0, !compact, others) &&
           check_use(call, plan, "group_size", options->group_size, compact, "builder layered") &&
           check_use(call, plan, "fixed_groups", options->fixed_groups, compact,
                     "builder layered") &&
           check_use(call, plan, "borrow", options->borrow, compact, "layout compact");
}

// `*number` holds the default.
static bool take_number(bxw_call *call, const char *name, int value, int least, int most,
                        uint32_t *number) {
    *number = value ? (uint32_t)value : *number;
    return !value || (value >= least && value <= most) ||
           bxw_fail(call, BXW_ERROR_ARGUMENT, "%s is %d; it must be from %d to %d", name, value,
                    least, most);
}

static bool take_numbers(bxw_call *call, const bxw_build_options *options, bxw_plan *plan) {
    const bool binary = plan->layout == BXW_LAYOUT_BINARY;
    plan->radius = DEFAULT_RADIUS;
    plan->bin_count = DEFAULT_BINS;
    plan->leaf_size = binary ? DEFAULT_BINARY_LEAF : BXW_WIDE_LEAF_SIZE;
    plan->group_size = BXW_WIDE_SLOTS;
    plan->cost_limit = options->cost_limit != 0 ? options->cost_limit : 1;
    if (!(plan->cost_limit > 0 && plan->cost_limit < INFINITY)) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "cost_limit is %g; it must be finite and above 0",
                        (double)plan->cost_limit);
    }
    return take_number(call, "search_radius", options->search_radius, 1, MAX_RADIUS,
                       &plan->radius) &&
           take_number(call, "bin_count", options->bin_count, 2, BXW_MAX_BINS, &plan->bin_count) &&
           take_number(call, "max_leaf_size", options->max_leaf_size, 1,
                       binary ? BXW_BINARY_LEAF_SIZE : BXW_WIDE_LEAF_SIZE, &plan->leaf_size) &&
           take_number(call, "group_size", options->group_size, 2, BXW_WIDE_SLOTS,
                       &plan->group_size);
}

static bool take_bounds(bxw_call *call, const bxw_build_options *options, bxw_plan *plan) {
    const double *lower = options->lower;
    const double *upper = options->upper;
    for (int axis = 0; axis < 3 && options->has_bounds; axis++) {
        if (!(-BXW_MAX_COORDINATE <= lower[axis] && lower[axis] <= upper[axis] &&
              upper[axis] <= BXW_MAX_COORDINATE)) {
            return bxw_fail(call, BXW_ERROR_ARGUMENT,
                            "the bounds on axis %d are %g to %g; lower must not be above upper, "
                            "and both must be within %g of zero",
                            axis, lower[axis], upper[axis], BXW_MAX_COORDINATE);
        }
    }
    plan->has_bounds = options->has_bounds;
    plan->lower = bxw_vec_make64(lower[0], lower[1], lower[2]);
    plan->upper = bxw_vec_make64(upper[0], upper[1], upper[2]);
    return true;
}

bool bxw_plan_make(bxw_call *call, const bxw_build_options *options, bxw_plan *plan) {
    *plan = (bxw_plan){.fixed_groups = options->fixed_groups, .borrow = options->borrow};
    if (options->timed && options->deferred) {
        return bxw_fail(call, BXW_ERROR_ARGUMENT, "a timed build waits, so it cannot be deferred");
    }
    return choose(call, options, plan) && check_uses(call, options, plan) &&
           take_numbers(call, options, plan) && take_bounds(call, options, plan);
}
