#include "signs.h"

#include "random.h"
#include "reference.h"

sign_call prepare_signs(const batch *points, format how) {
    how.omitted = ~0U;
    sign_call made = {.points = prepare_call(points, how).points};
    for (int i = 0; i < SIGN_OUTPUT_COUNT; i++) {
        made.outputs[i] = output_array((table){.rows = points->count, .columns = 1},
                                       i == 1 ? BXW_UINT8 : how.real_output, how);
    }
    return made;
}

bxw_status issue_signs(bxw_context *context, const bxw_tree *tree, const sign_call *prepared,
                       bxw_error *error) {
    const array *out = prepared->outputs;
    const bxw_sign kinds[] = {BXW_SIGN_NONE, BXW_SIGN_WINDING, BXW_SIGN_SIDE};
    bxw_points unlimited = prepared->points;
    unlimited.max_distance = (bxw_view){0};
    bxw_status status = bxw_tree_winding_number(context, tree, &unlimited, out[0].view, error);
    status = status ? status : bxw_tree_contains(context, tree, &unlimited, out[1].view, error);
    for (int i = 0; i < COUNT_OF(kinds) && !status; i++) {
        status = bxw_tree_signed_distance(context, tree, &prepared->points, kinds[i],
                                          &(bxw_closest){.distance = out[2 + i].view}, error);
    }
    return status;
}

signs *read_signs(const sign_call *finished) {
    const int count = (int)finished->points.count;
    signs *found = scratch(count, sizeof *found);
    for (int i = 0; i < SIGN_OUTPUT_COUNT; i++) {
        read_array(&finished->outputs[i], (table){&found->winding + i, sizeof *found, count, 1});
    }
    for (const signs *own = found; own < found + count; own++) {
        assert_true(own->by_winding == (own->inside ? -own->distance : own->distance));
        assert_true(fabs(own->by_side) == own->distance);
    }
    return found;
}

signs *ask_signs(const bxw_tree *tree, const batch *points, format how) {
    const sign_call prepared = prepare_signs(points, how);
    assert_ok(issue_signs(suite.context, tree, &prepared, &last_error));
    assert_ok(bxw_context_wait(suite.context, &last_error));
    return read_signs(&prepared);
}

signs ask_sign(mesh shape, vec position) {
    query asked = point(position);
    return *ask_signs(build(&shape), &(batch){&asked, 1, POINTS}, PLAIN);
}

static long double long_dot(vec a, vec b) {
    return (long double)a.x * b.x + (long double)a.y * b.y + (long double)a.z * b.z;
}

static double share_of_sphere(triangle face, vec from) {
    const vec a = subtract(face.a, from), b = subtract(face.b, from), c = subtract(face.c, from);
    const long double la = sqrtl(long_dot(a, a)), lb = sqrtl(long_dot(b, b)),
                      lc = sqrtl(long_dot(c, c));
    const long double across =
        la * lb * lc + la * long_dot(b, c) + lb * long_dot(c, a) + lc * long_dot(a, b);
    return atan2(dot(a, triangle_normal(face)), (double)across) / (2 * M_PI);
}

static bool solid_holds(const placed_face *face, vec position) {
    const vec a = face->corners.a, b = face->corners.b;
    if (face->owner->shape == BXW_SHAPE_BOXES) {
        return distance(position, upper_of(a, lower_of(position, b))) == 0;
    }
    return distance_to_segment(position, a, b) < face->radius;
}

double true_winding(const placed_faces *faces, const query *asked) {
    double sum = 0;
    for (const placed_face *face = faces->faces; face < faces->faces + faces->count; face++) {
        if (is_selected(face, asked)) {
            const vec own = map_point(face->inverse, asked->origin);
            sum += face->owner->shape <= BXW_SHAPE_QUADS ? share_of_sphere(face->corners, own)
                                                         : solid_holds(face, own);
        }
    }
    return sum;
}

// Nearer than this, float32 moves some face by more than a thousandth of its distance.
static bool is_clear(const placed_faces *faces, const query *asked, double gap) {
    for (const placed_face *face = faces->faces; face < faces->faces + faces->count; face++) {
        const double away = distance(asked->origin, face->centre);
        const double moved = 0x1p-14 * face->condition * (away + face->reach + faces->spread);
        if (gap < moved && away < face->reach + moved &&
            (face->depth || face->owner->shape > BXW_SHAPE_QUADS ||
             distance_to_triangle(asked->origin, face->corners) < moved)) {
            return false;
        }
    }
    return true;
}

int assert_right_signs(const model *described, const batch *points, const signs *found,
                       double tolerance) {
    const placed_faces faces = place_faces(described);
    int judged = 0, inside = 0;
    for (int i = 0; i < points->count; i++) {
        const query *asked = &points->queries[i];
        if (is_clear(&faces, asked, found[i].distance)) {
            const double expected = true_winding(&faces, asked);
            if (!(fabs(found[i].winding - expected) <= tolerance) ||
                (fabs(fabs(expected) - 0.5) > 0.01 && found[i].inside != (fabs(expected) > 0.5))) {
                fail_msg("%a %a %a has winding %.9g and inside %g, but it is %.9g", asked->origin.x,
                         asked->origin.y, asked->origin.z, found[i].winding, found[i].inside,
                         expected);
            }
            judged++;
            inside += found[i].inside != 0;
        }
    }
    assert_true(3 * judged > points->count);
    return inside;
}

batch points_around(const mesh *shape, int count, double size) {
    const batch points = random_batch(POINTS, shape, count);
    for (int i = 0; i < count; i += 2) {
        points.queries[i] = point(scale(random_vec(), size));
    }
    return points;
}

mesh without_faces(const mesh *shape, int first, int count) {
    mesh rest = mesh_with_room(shape->face_count);
    for (int face = 0; face < shape->face_count; face++) {
        if (face < first || face >= first + count) {
            add_triangle(&rest, mesh_triangle(shape, face));
        }
    }
    return rest;
}

void flip_faces(mesh *shape, int first, int count) {
    for (int face = first; face < first + count; face++) {
        const double second = shape->faces[face][1];
        shape->faces[face][1] = shape->faces[face][2];
        shape->faces[face][2] = second;
    }
}

mesh spiky_ball(int face_count) {
    mesh ball = sphere(face_count);
    for (int i = 0; i < ball.vertex_count; i++) {
        ball.vertices[i] = scale(ball.vertices[i], random_between(0.5, 1));
    }
    round_mesh(&ball);
    return ball;
}
