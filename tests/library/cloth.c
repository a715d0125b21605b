// Vertices with triangles and edges with edges, within a margin or on their way.
#include "contacts.h"
#include "random.h"

// A vertex, an edge or a triangle, which repeats its last vertex, and the face that it belongs to.
typedef struct element {
    int vertices[3], face;
} element;

typedef struct sheet {
    mesh start, end;
    element *elements;
    int count;
} sheet;

static void list_elements(sheet *of, int size) {
    of->elements = scratch(3 * (size_t)of->start.face_count, sizeof(element));
    of->count = 0;
    for (int k = 0; k < 3 * of->start.face_count; k += size == 3 ? 3 : 1) {
        const double *face = of->start.faces[k / 3];
        const double own = face[k % 3], next = face[(k + size - 1) % 3];
        const element part = {{(int)fmin(own, next), (int)fmax(own, next), (int)fmax(own, next)},
                              k / 3};
        bool skipped = size == 2 && own == next;
        for (int i = 0; i < of->count && size < 3; i++) {
            skipped |= of->elements[i].vertices[0] == part.vertices[0] &&
                       of->elements[i].vertices[1] == part.vertices[1];
        }
        of->elements[of->count] =
            size < 3 ? part : (element){{(int)face[0], (int)face[1], (int)face[2]}, k / 3};
        of->count += !skipped;
    }
}

static triangle element_at(const sheet *of, element part, double time) {
    vec corners[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = along(scale(of->start.vertices[part.vertices[k]], 1 - time),
                           of->end.vertices[part.vertices[k]], time);
    }
    return (triangle){corners[0], corners[1], corners[2]};
}

static vec lead_of(triangle s, triangle t) {
    return subtract(lower_of(lower_of(s.a, s.b), s.c), upper_of(upper_of(t.a, t.b), t.c));
}

static bool stays_ahead(const sheet *own, element s, const sheet *other, element t, double margin) {
    const vec lead = lower_of(lead_of(element_at(own, s, 0), element_at(other, t, 0)),
                              lead_of(element_at(own, s, 1), element_at(other, t, 1)));
    return lead.x > margin || lead.y > margin || lead.z > margin;
}

// With motion, it also tries the promise that the rule is meant to keep.
static bool is_pair(const sheet *own, element s, const sheet *other, element t, double margin,
                    bool moves) {
    const bool listed =
        !stays_ahead(own, s, other, t, margin) && !stays_ahead(other, t, own, s, margin);
    for (int step = 0; step <= 4 && moves && !listed; step++) {
        assert_true(box_gap(element_at(own, s, step / 4.0), element_at(other, t, step / 4.0)) >
                    margin);
    }
    return listed &&
           (moves || triangle_distance(element_at(own, s, 0), element_at(other, t, 0)) <= margin);
}

static bool share_a_vertex(element s, element t) {
    bool shares = false;
    for (int k = 0; k < 9; k++) {
        shares |= s.vertices[k / 3] == t.vertices[k % 3];
    }
    return shares;
}

static pair_list brute_force(pair_query asked, sheet own, sheet other) {
    const bool edges = asked.kind == EDGE_EDGE, self = !asked.encounter.second;
    list_elements(&own, edges ? 2 : 1);
    list_elements(&other, edges ? 2 : 3);
    pair_list found = {0};
    for (int i = 0; i < own.count; i++) {
        for (int j = self && edges ? i : 0; j < other.count; j++) {
            const element s = own.elements[i], t = other.elements[j];
            if (!(self && share_a_vertex(s, t)) &&
                is_pair(&own, s, &other, t, asked.margin,
                        asked.ends[0].data || asked.ends[1].data)) {
                add_pair(&found, (pair){s.face,
                                        {s.vertices[0], edges ? s.vertices[1] : t.vertices[0],
                                         t.vertices[edges ? 0 : 1], t.vertices[2]},
                                        t.face});
            }
        }
    }
    sort_pairs(&found);
    return found;
}

// A welded sphere that is crushed, with a face twice and one that repeats a vertex.
static sheet crumpled(double motion, vec site) {
    sheet made = {.start = sphere(sized(50, 300))};
    for (int k = 0; k < 3; k++) {
        made.start.faces[7][k] = made.start.faces[20][2 - k];
    }
    made.start.faces[3][1] = made.start.faces[3][2];
    for (int i = 0; i < made.start.vertex_count; i++) {
        made.start.vertices[i].z *= 0.1;
        made.start.vertices[i] = rounded(along(made.start.vertices[i], random_vec(), 0.05));
    }
    made.end = copied_mesh(&made.start);
    for (int i = 0; i < made.end.vertex_count; i++) {
        const vec step = along(xyz(1, 0, 0), random_vec(), i == 11 ? 10 : 1);
        made.end.vertices[i] = rounded(along(made.end.vertices[i], step, motion));
    }
    transform_mesh(&made.start, 1, site);
    transform_mesh(&made.end, 1, site);
    return made;
}

// A sheet without motion gives no ends.
static void assert_pairs_are_right(double own_motion, double other_motion, bool self, format how) {
    const vec site = how.real == BXW_FLOAT64 ? SITE : ZERO;
    const sheet own = crumpled(own_motion, site);
    const sheet other = self ? own : crumpled(other_motion, site);
    pair_query asked = {.encounter.first = build_as(&own.start, how),
                        .margin = suite.small ? 0.2 : 0.07};
    asked.encounter.second =
        self ? NULL : build_on(suite.context, geometry_of(&other.start, how), NULL);
    asked.ends[0] = own_motion > 0 ? vertices_of(&own.end, how) : asked.ends[0];
    asked.ends[1] = other_motion > 0 ? vertices_of(&other.end, how) : asked.ends[1];
    for (asked.kind = VERTEX_FACE; asked.kind <= EDGE_EDGE; asked.kind++) {
        const pair_list expected = brute_force(asked, own, other);
        assert_true(expected.count > 0);
        assert_same_pairs(ask_pairs_on(suite.context, asked, how), expected);
    }
}

TEST(pairs_within_a_margin_match_brute_force) {
    assert_pairs_are_right(0, 0, true, RESIDENT);
    assert_pairs_are_right(0, 0, false, PLAIN);
    assert_pairs_are_right(0, 0, true, IN_DOUBLE);
}

TEST(swept_pairs_match_brute_force) {
    assert_pairs_are_right(0.1, 0, true, RESIDENT);
    assert_pairs_are_right(0.1, 0.2, false, IN_DOUBLE);
    assert_pairs_are_right(0.1, 0, false,
                           (format){.integer = BXW_INT64, .arrangement = FORTRAN_ORDER});
    assert_pairs_are_right(0, 0.1, false, PLAIN);
}

TEST(a_pair_at_just_the_margin_is_listed) {
    const mesh stack = stacked_triangles(2);
    pair_query asked = {VERTEX_FACE, .encounter.first = build(&stack), .margin = 1};
    assert_int_equal(ask_pairs(asked).count, 6);
    asked.kind = EDGE_EDGE;
    assert_int_equal(ask_pairs(asked).count, 9);
    asked.margin = 1 - 0x1p-50;
    assert_int_equal(ask_pairs(asked).count, 0);
}

TEST(a_vertex_that_passes_through_a_face_is_listed_unless_its_end_is_invalid) {
    const mesh floor = stacked_triangles(1);
    const mesh dart = triangle_mesh((triangle){{1, 1, 50}, {9, 1, 60}, {9, 2, 60}});
    const mesh end = copied_mesh(&dart);
    end.vertices[0].z = -50;
    end.vertices[1].y = NAN;
    pair_query asked = {VERTEX_FACE,
                        {.first = build(&dart), .second = build(&floor)},
                        .ends[0] = vertices_of(&end, PLAIN)};
    assert_same_pairs(ask_pairs(asked), (pair_list){&(pair){0, {0, 0, 1, 2}, 0}, 1, 1});
    end.vertices[0].z = -INFINITY;
    asked.ends[0] = vertices_of(&end, PLAIN);
    assert_int_equal(ask_pairs(asked).count, 0);
}
