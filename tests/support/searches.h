// Calls to the queries of search.h that give lists. Unless a function returns a status, the call
// must succeed.
#ifndef TESTS_SEARCHES_H
#define TESTS_SEARCHES_H

#include "model_reference.h"

#include <boxwood/search.h>

typedef enum search_kind {
    ALL_HITS,
    NEAREST,
    WITHIN,
    IN_SPHERES,
    IN_BOXES,
    SEARCH_KIND_COUNT,
} search_kind;

// A box is a ray whose origin and direction are its corners.
typedef struct search {
    search_kind kind;
    batch queries;
    int k;
    double radius;
    bool self; // the queries must then be at the tree's points
    bool face_boxes;
} search;

// List i is from offsets[i] to offsets[i + 1]. Only the first `count` items were written.
typedef struct lists {
    double *offsets;
    answer *items;
    int rows, count;
} lists;

typedef struct search_call {
    search asked;
    call inputs, items;
    array offsets;
    int capacity; // without it, a list is only counted
} search_call;

search_call prepare_search(search asked, int capacity, format how);
// Without `list`, it takes the prepared offsets and capacity.
bxw_status issue_search(bxw_context *context, const bxw_tree *tree, const search_call *prepared,
                        const bxw_list *list);
// Does not wait. Fails if a row past the total was written.
lists read_lists(const search_call *finished);
lists search_with_room(bxw_context *context, const bxw_tree *tree, search asked, int capacity,
                       format how);
// Counts, and then lists with room to spare. The two must agree.
lists search_on(bxw_context *context, const bxw_tree *tree, search asked, format how);
lists search_model(const model *described, search asked, format how);
// Builds the model, and asks one query.
lists search_one(model *described, search asked, query only);

// Bit for bit, as far as `found` has items.
void assert_same_lists(lists found, lists expected);
// `values` may be NULL.
void assert_items(lists found, int count, const int *faces, const double *values);

query box_query(vec lower, vec upper);
// Queries near the faces, of sizes that find from none to many.
search random_search(search_kind kind, const model *described, int count);
// A query at each point of a model of one geometry.
search self_search(search_kind kind, const model *cloud);
part cloud_of(vec *points, int count);

// ---- Brute force in double precision

// Whether a face meets the box of a query, once that has grown by `margin` on every side.
bool meets_box(const trial *test, const placed_face *face, double margin);
// Every item must be right, in its place, and no face that surely belongs may be missing.
void assert_right_lists(const model *described, search asked, lists found, format how);
// That, and the bits of one CPU thread on fixed trees. Returns the lists.
lists assert_search_is_right(const model *described, search asked, format how);

#endif
