// Gives a tree the room that its rebuilds may need.
#include "api/solid.h"
#include "build/site.h"

bxw_site bxw_tree_roomy_site(const bxw_tree *tree) {
    const bxw_context *context = tree->store->context;
    bxw_site site = *tree->site;
    site.face_capacity = bxw_umax(site.face_capacity, tree->store->face_room);
    site.vertex_capacity = bxw_umax(site.vertex_capacity, tree->store->vertex_room);
    site.parts = (uint16_t)context->backend->team_parts(context, site.face_capacity);
    return site;
}

// Each array ends where the next in the block starts.
static bool copy_arrays(bxw_call *call, const bxw_plan *plan, const bxw_site *old,
                        const bxw_site *roomy) {
    bxw_build_job from = {.plan = *plan};
    const char *end = old->data + site_divide_tree(old, &from);
    const bxw_build_job to = bxw_site_job(plan, roomy);
    void *const arrays[][2] = {
        {to.header, from.header},
        {to.nodes, old->nodes ? NULL : from.nodes},
        {to.records, from.records},
        {to.faces, from.faces},
        {to.team, from.team},
        {to.origin_scratch, from.origin_scratch},
        {to.joints, from.joints},
        {to.seats, from.seats},
        {to.kept_vertices, from.kept_vertices},
        {to.kept_indices, from.kept_indices},
        {to.tags, from.tags},
        {to.firsts, from.firsts},
    };
    bool going = true;
    for (size_t k = BXW_LENGTH(arrays); going && k--;) {
        const char *start = arrays[k][1];
        going = !start || bxw_copy_now(call, arrays[k][0], start, (size_t)(end - start));
        end = start ? start : end;
    }
    return going;
}

// The old block stays, for scenes and kernels know the tree by the view at its start.
static bool grow(bxw_call *call, bxw_tree *tree) {
    bxw_store *store = tree->store;
    const bxw_site old = *tree->site;
    bxw_site roomy = bxw_tree_roomy_site(tree);
    bxw_build_job job = {.plan = store->plan};
    bxw_block block;
    bool going =
        bxw_tree_allocate(call, tree, &block, BXW_MEMORY_DEVICE, site_divide_tree(&roomy, &job));
    roomy.data = block.pointer;
    if (going && copy_arrays(call, &store->plan, &old, &roomy)) {
        *tree->site = roomy;
        store->outgrown = old.data;
        if (bxw_solid_renew(call, tree)) {
            store->grown = block;
            const bxw_tree_data data = bxw_tree_data_of(tree);
            return bxw_copy_now(call, (void *)bxw_tree_view_of(tree).data, &data, sizeof data);
        }
    }
    *tree->site = old;
    bxw_release(store->context, block);
    return false;
}

bool bxw_tree_make_room(bxw_call *call, bxw_tree *tree) {
    const bxw_site roomy = bxw_tree_roomy_site(tree);
    const size_t limit = site_node_limit(&tree->store->plan, roomy.face_capacity);
    const bool lacks = tree->site->face_capacity < roomy.face_capacity ||
                       tree->site->vertex_capacity < roomy.vertex_capacity;
    return (!lacks || grow(call, tree)) &&
           (bxw_tree_node_capacity(tree) >= limit || bxw_tree_move_nodes(call, tree, limit));
}
