// Judges answers by brute force in double precision. It shares no code with the library.
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "calls.h"

double distance_to_triangle(vec from, triangle face);

// Fails unless every output of every answer is right within rounding. With BXW_FLOAT64, float32 is
// allowed only in choosing the face. Returns the number of answers that found a face.
int assert_right_answers(const mesh *shape, const batch *queries, const answer *answers,
                         bxw_type precision);

// Judges a tree on random rays and points.
void assert_matches_reference(const bxw_tree *tree, const mesh *shape, int query_count);

#endif
