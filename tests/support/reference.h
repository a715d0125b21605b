// Judges answers by brute force in double precision. It shares no code with the library.
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "calls.h"

// In units of the distance from the query to the face's furthest vertex, each coordinate gathers a
// rounding from moving to the query's frame, three from projecting, and five from weighting and
// dividing. Over three coordinates that is 9 * sqrt(3) < 16.
static const double SLACK = 16 * 0x1p-24;
// The same in double, four times over for the reference's own roundings.
static const double FINE_SLACK = 64 * 0x1p-53;

double distance_to_segment(vec from, vec a, vec b);
double distance_to_triangle(vec from, triangle face);
// Whether the ray hits before `bound`, however the vertices move within the slack.
bool surely_hits(const query *asked, triangle face, double slack, double bound);

// A judge returns what is wrong, or NULL.
#define REQUIRE(condition)                                                                         \
    if (!(condition)) {                                                                            \
        return #condition;                                                                         \
    }

const char *judge_miss(query_kind kind, const answer *found);

// Fails unless every output of every answer is right within rounding. With BXW_FLOAT64, float32 is
// allowed only in choosing the face. Returns the number of answers that found a face.
int assert_right_answers(const mesh *shape, const batch *queries, const answer *answers,
                         bxw_type precision);

// Judges a tree on random rays and points.
void assert_matches_reference(const bxw_tree *tree, const mesh *shape, int query_count);

#endif
