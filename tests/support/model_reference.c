// Rays are judged in the frame of each face, and distances in that of the scene. In an instance,
// the slack grows with the size of the scene and the condition of the poses.
#include "model_reference.h"

#include "reference.h"

static bool is_flat(const placed_face *face) {
    return face->owner->shape <= BXW_SHAPE_QUADS;
}

static bool is_box(const placed_face *face) {
    return face->owner->shape >= BXW_SHAPE_BOXES;
}

static double greatest(vec a) {
    return fmax(a.x, fmax(a.y, a.z));
}

double slack_of(const trial *test, const placed_face *face, bool fine) {
    const vec origin = test->asked->origin;
    const double reach = distance(origin, face->centre) + face->reach + test->all.spread;
    return fine ? FINE_SLACK * (reach + length(origin)) : SLACK * reach;
}

double signed_distance(const placed_face *face, vec from) {
    const vec a = face->corners.a, b = face->corners.b;
    if (!is_box(face)) {
        return is_flat(face) ? distance_to_triangle(from, face->corners)
                             : distance_to_segment(from, a, b) - face->radius;
    }
    const vec past = along(absolute(along(from, add(a, b), -0.5)), subtract(b, a), -0.5);
    return greatest(past) > 0 ? length(add(past, absolute(past))) / 2 : greatest(past);
}

double scene_distance(const trial *test, const placed_face *face) {
    const vec from = test->asked->origin, a = face->corners.a, b = face->corners.b;
    if (!is_box(face) && !is_flat(face)) {
        return fabs(
            distance_to_segment(from, map_point(face->forward, a), map_point(face->forward, b)) -
            face->radius * pose_size(face->forward));
    }
    const pose map =
        is_box(face) ? compose(face->forward, scaled_pose(subtract(b, a), a)) : face->forward;
    double least = INFINITY;
    for (int i = 0; i < (is_box(face) ? test->cube.face_count : 1); i++) {
        const triangle side = is_box(face) ? mesh_triangle(&test->cube, i) : face->corners;
        least = fmin(least, distance_to_triangle(from, (triangle){map_point(map, side.a),
                                                                  map_point(map, side.b),
                                                                  map_point(map, side.c)}));
    }
    return least;
}

static query local_ray(const trial *test, const placed_face *face) {
    query local = *test->asked;
    local.origin = map_point(face->inverse, local.origin);
    local.direction = map_direction(face->inverse, local.direction);
    return local;
}

static double height_at(const placed_face *face, const query *local, double t) {
    return signed_distance(face, along(local->origin, local->direction, t));
}

// A ray surely hits a solid if it is surely inside somewhere, and surely outside at an end.
bool surely_hit(const trial *test, const placed_face *face, double bound) {
    const query local = local_ray(test, face);
    const double slack = slack_of(test, face, false) * face->stretch;
    const bool two_sided = !(face->owner->flags & BXW_ONE_SIDED);
    if (is_flat(face)) {
        return (two_sided || dot(triangle_normal(face->corners), local.direction) < 0) &&
               surely_hits(&local, face->corners, slack, bound);
    }
    const double beyond = distance(test->asked->origin, face->centre) + 2 * face->reach;
    double low = fmax(local.t_min, 0), high = fmin(bound, beyond / length(test->asked->direction));
    if (!(low < high) || !(height_at(face, &local, low) > slack ||
                           (two_sided && height_at(face, &local, high) > slack))) {
        return false;
    }
    for (int step = 0; step < 50; step++) {
        const double third = (high - low) / 3;
        if (height_at(face, &local, low + third) < height_at(face, &local, high - third)) {
            high -= third;
        } else {
            low += third;
        }
    }
    return height_at(face, &local, low) < -slack;
}

bool is_visible(const trial *test, const placed_face *face) {
    const query *asked = test->asked;
    bool ignored = test->kind == RAYS && asked->ignore == face->face &&
                   asked->ignore_geometry == face->geometry;
    for (int level = 0; ignored && level < BXW_MAX_NESTING; level++) {
        ignored = asked->ignore_instances[level] < 0 ||
                  asked->ignore_instances[level] == instance_id(face, level);
    }
    return !ignored && is_selected(face, asked);
}

static bool is_surely_better(const trial *test, const placed_face *face) {
    const double bound = fmin(test->found->value, test->asked->limit);
    const vec offset = subtract(face->centre, test->asked->origin),
              direction = test->asked->direction;
    if (test->kind == RAYS) {
        const vec moment = cross(offset, direction);
        return dot(moment, moment) <= face->reach * face->reach * dot(direction, direction) &&
               is_visible(test, face) && surely_hit(test, face, bound);
    }
    return dot(offset, offset) <= (bound + face->reach) * (bound + face->reach) &&
           is_visible(test, face) &&
           scene_distance(test, face) + slack_of(test, face, false) * face->condition < bound;
}

// The place is in the face's frame, and the answer's u, v and normal must be those there.
static const char *judge_place(const trial *test, const placed_face *face, vec place,
                               double slack) {
    const answer *found = test->found;
    const triangle at = face->corners;
    const vec normal = unit(pull_normal(face->forward, found->normal));
    const double turn = SLACK * face->condition * face->condition;
    const double blur = SLACK * test->all.spread * face->stretch;
    REQUIRE(fabs(signed_distance(face, place)) <= slack)
    if (is_flat(face)) {
        const double u = face->second_half ? 1 - found->u : found->u,
                     v = face->second_half ? 1 - found->v : found->v;
        const double area = length(triangle_normal(at));
        REQUIRE(u >= 0 && v >= 0 && u + v <= 1 + SLACK)
        REQUIRE(distance(place, triangle_point(at, u, v)) <= slack)
        REQUIRE(area == 0 || distance(normal, unit(triangle_normal(at))) <=
                                 (turn * distance(at.a, at.b) * distance(at.a, at.c) +
                                  blur * triangle_reach(at, at.a)) /
                                     area)
    } else if (is_box(face)) {
        const vec offset = along(place, add(at.a, at.b), -0.5),
                  half = scale(subtract(at.b, at.a), 0.5);
        const vec side = xyz(round(normal.x), round(normal.y), round(normal.z));
        // A closest point may be on a side that has no area, and so no normal.
        if (test->kind == POINTS && length(found->normal) == 0 && half.x * half.y * half.z == 0) {
            return NULL;
        }
        REQUIRE(length(side) == 1 && distance(normal, side) <= turn)
        REQUIRE(fabs(dot(side, offset) - dot(absolute(side), half)) <= slack)
    } else {
        const vec foot = triangle_point(at, found->u, 0);
        REQUIRE(found->u >= 0 && found->u <= 1 && found->v == 0)
        REQUIRE(distance(place, along(foot, normal, face->radius)) <= slack)
    }
    REQUIRE(fabs(length(found->normal) - 1) <= SLACK ||
            (is_flat(face) && length(triangle_normal(at)) == 0))
    return NULL;
}

const char *judge_hit(const trial *test, const placed_face *face) {
    const answer *found = test->found;
    const query local = local_ray(test, face);
    const bool sure = surely_hit(test, face, INFINITY);
    const double slope = dot(found->normal, unit(test->asked->direction));
    REQUIRE(found->occluded == 1 && found->value >= local.t_min)
    REQUIRE(is_flat(face) || is_box(face) || face->radius > 0)
    REQUIRE(!sure || found->front == (slope < 0))
    REQUIRE(!sure || found->front || !(face->owner->flags & BXW_ONE_SIDED))
    // A hit that float32 moved across a limit or an edge stays there.
    const double start = fmax(local.t_min, 0);
    const bool fine =
        test->all.in_double && sure && found->value < local.limit &&
        fabs(height_at(face, &local, start)) > slack_of(test, face, false) * face->stretch;
    return judge_place(test, face, along(local.origin, local.direction, found->value),
                       slack_of(test, face, fine) * face->stretch);
}

static const char *judge_closest(const trial *test, const placed_face *face) {
    const answer *found = test->found;
    // Limits are applied in float32, and a pose is even only to within its rounding to float32.
    const bool fine = test->all.in_double && found->value < test->asked->limit &&
                      !(face->depth && face->radius > 0);
    const double slack = slack_of(test, face, fine) * face->condition;
    const double point_slack = slack + (test->all.in_double ? 0 : 0x1p-23 * length(found->point));
    REQUIRE(fabs(found->value - scene_distance(test, face)) <= slack)
    REQUIRE(fabs(found->value - distance(test->asked->origin, found->point)) <= point_slack)
    return judge_place(test, face, map_point(face->inverse, found->point),
                       point_slack * face->stretch);
}

bool is_named(const answer *found, const placed_face *face, int nesting) {
    bool same = found->face == face->face && found->geometry == face->geometry;
    for (int level = 0; same && level < nesting; level++) {
        same = found->instances[level] == instance_id(face, level);
    }
    return same;
}

static const char *judge_alone(const trial *test, int nesting) {
    const answer *found = test->found;
    if (found->face < 0) {
        REQUIRE(is_named(found, &(placed_face){.face = -1, .geometry = -1}, nesting))
        return judge_miss(test->kind, found);
    }
    REQUIRE(found->value >= 0 && found->value <= test->asked->limit)
    const char *fault = "the face is active, selected and not ignored";
    for (int i = 0; fault && i < test->all.count; i++) {
        const placed_face *face = &test->all.faces[i];
        if (is_named(found, face, nesting) && is_visible(test, face)) {
            fault = test->kind == RAYS ? judge_hit(test, face) : judge_closest(test, face);
        }
    }
    return fault;
}

trial trial_of(const model *described, query_kind kind, format how) {
    trial test = {.all = place_faces(described), .cube = unit_cube(), .kind = kind};
    test.all.in_double =
        how.real_output == BXW_FLOAT64 && (test.all.in_double || how.real == BXW_FLOAT64);
    return test;
}

int assert_right_model_answers(const model *described, const batch *queries, const answer *answers,
                               format how) {
    const size_t mark = lifetime_mark();
    trial test = trial_of(described, queries->kind, how);
    int found_count = 0;
    for (int i = 0; i < queries->count; i++) {
        test.asked = &queries->queries[i];
        test.found = &answers[i];
        const char *fault = judge_alone(&test, named(described, how).nesting);
        for (int k = 0; !fault && k < test.all.count; k++) {
            const placed_face *face = &test.all.faces[k];
            if (is_surely_better(&test, face)) {
                print_error("face %d of geometry %d in instance %.0f\n", face->face, face->geometry,
                            instance_id(face, 0));
                fault = "the face above is no better";
            }
        }
        if (fault) {
            print_answer(queries, i, &answers[i]);
            fail_msg("expected: %s", fault);
        }
        found_count += !is_miss(&answers[i]);
    }
    release_to(mark);
    return found_count;
}

void assert_kind_is_right(query_kind kind, const model *described, format how) {
    const size_t mark = lifetime_mark();
    const batch queries = model_batch(kind, described, sized(150, 1000));
    const answer *found = ask_model(described, &queries, how);
    assert_true(assert_right_model_answers(described, &queries, found, how) > queries.count / 8);
    assert_same_answers(&queries, found, model_baseline(described, &queries, how));
    release_to(mark);
}

void assert_model_is_right(const model *described, format how) {
    assert_kind_is_right(RAYS, described, how);
    assert_kind_is_right(POINTS, described, how);
}
