// Single queries on the CPU, and the view that device.h takes.
#include "api/tree.h"
#include "cpu/cpu.h"

bxw_tree_view bxw_tree_view_of(const bxw_tree *tree) {
    if (!tree) {
        return (bxw_tree_view){NULL};
    }
    // The data starts with the header, and that with what queries read.
    const char *outgrown = tree->store->outgrown;
    return (bxw_tree_view){(const bxw_tree_data *)(outgrown ? outgrown : tree->site->data)};
}

// NULL if the call fails.
static const bxw_cpu_queries *begin(bxw_call *call, const bxw_tree *tree, const void *query,
                                    bool has_output, bxw_error *error) {
    bxw_call_init(call, error);
    if (!bxw_require(call, tree, "tree") || !bxw_require(call, query, "the query")) {
        return NULL;
    }
    const bxw_context *context = tree->store->context;
    if (!has_output || context->options.device.kind != BXW_DEVICE_CPU) {
        bxw_fail(call, BXW_ERROR_ARGUMENT,
                 has_output ? "the tree is on a GPU: use a batch call, or device.h in a kernel"
                            : "the output is NULL");
        return NULL;
    }
    return ((const bxw_cpu *)context->state)->queries;
}

static bxw_hooks hooks_or_none(const bxw_hooks *hooks) {
    return hooks ? *hooks : bxw_no_hooks();
}

bxw_status bxw_single_raycast(const bxw_tree *tree, const bxw_ray *ray, const bxw_hooks *hooks,
                              bxw_answer *answer, bxw_error *error) {
    bxw_call call;
    const bxw_cpu_queries *queries = begin(&call, tree, ray, answer != NULL, error);
    if (queries) {
        *answer = queries->raycast(bxw_tree_view_of(tree), ray, hooks_or_none(hooks));
    }
    return call.status;
}

bxw_status bxw_single_occluded(const bxw_tree *tree, const bxw_ray *ray, const bxw_hooks *hooks,
                               bool *occluded, bxw_error *error) {
    bxw_call call;
    const bxw_cpu_queries *queries = begin(&call, tree, ray, occluded != NULL, error);
    if (queries) {
        *occluded = queries->occluded(bxw_tree_view_of(tree), ray, hooks_or_none(hooks));
    }
    return call.status;
}

bxw_status bxw_single_closest_point(const bxw_tree *tree, const bxw_point *point,
                                    const bxw_hooks *hooks, bxw_answer *answer, bxw_error *error) {
    bxw_call call;
    const bxw_cpu_queries *queries = begin(&call, tree, point, answer != NULL, error);
    if (queries) {
        *answer = queries->closest_point(bxw_tree_view_of(tree), point, hooks_or_none(hooks));
        bxw_check_even(&call,
                       bxw_first_uneven(bxw_tree_view_of(tree).data, point->selection.world));
    }
    return call.status;
}

bxw_status bxw_single_overlap(const bxw_tree *tree, const bxw_region *region, bxw_visitor *visit,
                              void *user, bxw_error *error) {
    bxw_call call;
    const bxw_cpu_queries *queries = begin(&call, tree, region, visit != NULL, error);
    if (queries) {
        queries->overlap(bxw_tree_view_of(tree), region, visit, user);
    }
    return call.status;
}
