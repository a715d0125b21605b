#include "sets.h"

const char *const instruction_sets[SET_COUNT] = {"baseline", "avx2", "avx512"};

void assert_each_set_agrees(const mesh *shape, const batch *queries, format how) {
    const answer *expected = baseline_answers(shape, queries, how);
    for (int i = 0; i < SET_COUNT; i++) {
        const size_t mark = lifetime_mark();
        bxw_context *context = context_capped_at(instruction_sets[i]);
        const bxw_tree *tree = build_on(context, geometry_of(shape, how), NULL);
        const call prepared = prepare_call(queries, how);
        assert_same_answers(queries, answers_to(context, tree, &prepared), expected);
        release_to(mark);
    }
}
