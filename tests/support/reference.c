// An answer is right if it is exact for a mesh whose vertices moved by no more than a slack. So the
// face that it names must be where it says, and no other face may be surely better.
#include "reference.h"

typedef struct ball {
    vec centre;
    double radius; // NaN for an inactive face
} ball;

typedef struct trial {
    const mesh *shape;
    const ball *balls; // around the faces, to pass over most of them quickly
    bool in_double;
    double scene_size; // float64 input is rounded relative to this; otherwise 0
    const query *asked;
    const answer *found;
} trial;

static double slack_of(const trial *test, triangle face) {
    return SLACK * (triangle_reach(face, test->asked->origin) + test->scene_size);
}

static double fine_slack_of(const trial *test, triangle face) {
    return FINE_SLACK * (triangle_reach(face, test->asked->origin) + length(face.a));
}

double distance_to_segment(vec from, vec a, vec b) {
    const vec edge = subtract(b, a), offset = subtract(from, a);
    const double t = dot(edge, edge) > 0 ? dot(offset, edge) / dot(edge, edge) : 0;
    return distance(offset, scale(edge, fmin(fmax(t, 0), 1)));
}

double distance_to_triangle(vec from, triangle face) {
    const double to_edges = fmin(
        distance_to_segment(from, face.a, face.b),
        fmin(distance_to_segment(from, face.b, face.c), distance_to_segment(from, face.c, face.a)));
    const vec normal = unit(triangle_normal(face)), offset = subtract(from, face.a);
    const double area = length(triangle_normal(face));
    const double u = dot(cross(offset, subtract(face.c, face.a)), normal) / area;
    const double v = dot(cross(subtract(face.b, face.a), offset), normal) / area;
    return u > 0 && v > 0 && u + v < 1 ? fmin(to_edges, fabs(dot(offset, normal))) : to_edges;
}

// Whether the ray's line passes inside all three edges, by more than the slack.
static bool surely_crosses(const query *asked, triangle face, double slack) {
    const vec corners[] = {face.a, face.b, face.c};
    const double side = dot(triangle_normal(face), asked->direction) > 0 ? 1 : -1;
    for (int i = 0; i < 3; i++) {
        const vec inward =
            unit(cross(asked->direction, subtract(corners[(i + 1) % 3], corners[i])));
        if (!(side * dot(subtract(asked->origin, corners[i]), inward) > slack)) {
            return false;
        }
    }
    return true;
}

// The t at which a ray meets a face's plane, and how far it moves when the plane moves by 1.
typedef struct crossing {
    double t, sensitivity;
} crossing;

static crossing cross_plane(const query *asked, triangle face) {
    const vec normal = unit(triangle_normal(face));
    const double speed = dot(normal, asked->direction);
    return (crossing){dot(normal, subtract(face.a, asked->origin)) / speed, 1 / fabs(speed)};
}

bool surely_hits(const query *asked, triangle face, double slack, double bound) {
    const crossing at = cross_plane(asked, face);
    return at.t - slack * at.sensitivity > fmax(asked->t_min, 0) &&
           at.t + slack * at.sensitivity < bound && surely_crosses(asked, face, slack);
}

static bool ray_surely_prefers(const trial *test, int index, double bound) {
    const query *asked = test->asked;
    const ball around = test->balls[index];
    const vec moment = cross(subtract(around.centre, asked->origin), asked->direction);
    if (!(dot(moment, moment) <=
          around.radius * around.radius * dot(asked->direction, asked->direction)) ||
        index == asked->ignore) {
        return false;
    }
    const triangle face = mesh_triangle(test->shape, index);
    return surely_hits(asked, face, slack_of(test, face), bound);
}

static bool point_surely_prefers(const trial *test, int index, double bound) {
    const ball around = test->balls[index];
    const vec offset = subtract(around.centre, test->asked->origin);
    if (!(dot(offset, offset) <= (bound + around.radius) * (bound + around.radius))) {
        return false;
    }
    const triangle face = mesh_triangle(test->shape, index);
    return distance_to_triangle(test->asked->origin, face) + slack_of(test, face) < bound;
}

const char *judge_miss(query_kind kind, const answer *found) {
    REQUIRE(is_miss(found))
    REQUIRE(found->u == 0 && found->v == 0 && length(found->normal) == 0)
    REQUIRE(found->front == 0 && found->occluded == 0)
    REQUIRE(kind == RAYS ||
            (isnan(found->point.x) && isnan(found->point.y) && isnan(found->point.z)))
    return NULL;
}

static const char *judge_surface(const trial *test, triangle face) {
    const answer *found = test->found;
    REQUIRE(found->value >= 0 && found->value <= test->asked->limit)
    REQUIRE(found->u >= 0 && found->v >= 0 && found->u + found->v <= 1 + SLACK)
    const double area = length(triangle_normal(face));
    if (area == 0) {
        REQUIRE(length(found->normal) == 0)
        return NULL;
    }
    // Rounding the edges turns the normal by more, the thinner the face is.
    const double turn = SLACK * (distance(face.a, face.b) + test->scene_size) *
                        (distance(face.a, face.c) + test->scene_size) / area;
    REQUIRE(distance(found->normal, unit(triangle_normal(face))) <= turn)
    REQUIRE(fabs(length(found->normal) - 1) <= SLACK || length(found->normal) == 0)
    return NULL;
}

static const char *judge_hit(const trial *test, triangle face) {
    const query *asked = test->asked;
    const answer *found = test->found;
    const double slack = slack_of(test, face);
    const vec hit = along(asked->origin, asked->direction, found->value);
    REQUIRE(found->occluded == 1 && (found->front == 0 || found->front == 1))
    REQUIRE(found->value >= asked->t_min && found->face != asked->ignore)
    REQUIRE(distance_to_triangle(hit, face) <= slack)
    REQUIRE(distance(hit, triangle_point(face, found->u, found->v)) <= slack)
    if (surely_crosses(asked, face, slack)) {
        const crossing at = cross_plane(asked, face);
        REQUIRE(found->front == (dot(triangle_normal(face), asked->direction) < 0))
        REQUIRE(!test->in_double ||
                fabs(found->value - fmax(at.t, 0)) <= fine_slack_of(test, face) * at.sensitivity)
    }
    return NULL;
}

static const char *judge_closest(const trial *test, triangle face) {
    const answer *found = test->found;
    const vec origin = test->asked->origin;
    const double slack = test->in_double ? fine_slack_of(test, face) : slack_of(test, face);
    // The point is also rounded where it lies.
    const double point_slack = slack + (test->in_double ? 0 : 0x1p-23 * length(found->point));
    REQUIRE(fabs(found->value - distance_to_triangle(origin, face)) <= slack)
    REQUIRE(fabs(found->value - distance(origin, found->point)) <= point_slack)
    REQUIRE(distance(found->point, triangle_point(face, found->u, found->v)) <= point_slack)
    return NULL;
}

static const char *judge_alone(const trial *test, query_kind kind) {
    const answer *found = test->found;
    if (found->face < 0) {
        return judge_miss(kind, found);
    }
    REQUIRE(found->face < test->shape->face_count && !isnan(test->balls[(int)found->face].radius))
    const triangle face = mesh_triangle(test->shape, (int)found->face);
    const char *fault = kind == RAYS ? judge_hit(test, face) : judge_closest(test, face);
    return fault ? fault : judge_surface(test, face);
}

static void print_face(const mesh *shape, double index) {
    if (index >= 0 && index < shape->face_count) {
        const triangle face = mesh_triangle(shape, (int)index);
        print_error("  face %.0f is (%.9g, %.9g, %.9g) (%.9g, %.9g, %.9g) (%.9g, %.9g, %.9g)\n",
                    index, face.a.x, face.a.y, face.a.z, face.b.x, face.b.y, face.b.z, face.c.x,
                    face.c.y, face.c.z);
    }
}

static const char *judge(const trial *test, query_kind kind) {
    const char *fault = judge_alone(test, kind);
    const double bound = fmin(test->found->value, test->asked->limit);
    for (int i = 0; !fault && i < test->shape->face_count; i++) {
        if (kind == RAYS ? ray_surely_prefers(test, i, bound)
                         : point_surely_prefers(test, i, bound)) {
            print_face(test->shape, i);
            fault = "the face above is no better";
        }
    }
    return fault;
}

int assert_right_answers(const mesh *shape, const batch *queries, const answer *answers,
                         bxw_type precision) {
    ball *balls = scratch(shape->face_count, sizeof *balls);
    trial test = {.shape = shape, .balls = balls, .in_double = precision == BXW_FLOAT64};
    for (int i = 0; i < shape->face_count; i++) {
        const triangle face = mesh_triangle(shape, i);
        const vec centre = triangle_point(face, 1 / 3.0, 1 / 3.0);
        balls[i] = (ball){centre, isfinite(length(centre)) ? triangle_reach(face, centre) : NAN};
        if (test.in_double) {
            test.scene_size = fmax(test.scene_size, triangle_reach(face, balls[0].centre));
        }
    }
    int found_count = 0;
    for (int i = 0; i < queries->count; i++) {
        test.asked = &queries->queries[i];
        test.found = &answers[i];
        const char *fault = judge(&test, queries->kind);
        if (fault) {
            print_answer(queries, i, &answers[i]);
            print_face(shape, answers[i].face);
            fail_msg("expected: %s", fault);
        }
        found_count += !is_miss(&answers[i]);
    }
    return found_count;
}

void assert_matches_reference(const bxw_tree *tree, const mesh *shape, int query_count) {
    for (query_kind kind = 0; kind < QUERY_KIND_COUNT; kind++) {
        const size_t mark = lifetime_mark();
        const batch queries = random_batch(kind, shape, query_count);
        const int found_count =
            assert_right_answers(shape, &queries, ask(tree, &queries), BXW_FLOAT32);
        assert_true(found_count > query_count / 8);
        release_to(mark);
    }
}
