// Judges lists by trying every face in double precision. It shares no code with the library.
#include "reference.h"
#include "searches.h"

// ---- Boxes

// Cuts the triangle by each side of the box in turn.
static bool triangle_meets(triangle face, vec lower, vec upper) {
    static const vec axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    vec polygons[7][16] = {{face.a, face.b, face.c}};
    int count = 3;
    for (int side = 0; side < 6; side++) {
        const vec inwards = scale(axes[side / 2], side % 2 ? -1 : 1), on = side % 2 ? upper : lower;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            const vec from = polygons[side][i], to = polygons[side][(i + 1) % count];
            const double start = dot(subtract(from, on), inwards);
            const double end = dot(subtract(to, on), inwards);
            if (start >= 0) {
                polygons[side + 1][kept++] = from;
            }
            if ((start >= 0) != (end >= 0)) {
                polygons[side + 1][kept++] = along(from, subtract(to, from), start / (start - end));
            }
        }
        count = kept;
    }
    return count > 0;
}

static double box_distance(vec from, vec lower, vec upper) {
    return distance(from, lower_of(upper_of(from, lower), upper));
}

static double segment_distance(vec a, vec b, vec lower, vec upper) {
    for (int step = 0; step < 100; step++) {
        const vec early = along(a, subtract(b, a), 1.0 / 3),
                  late = along(b, subtract(a, b), 1.0 / 3);
        if (box_distance(early, lower, upper) < box_distance(late, lower, upper)) {
            b = late;
        } else {
            a = early;
        }
    }
    return box_distance(a, lower, upper);
}

bool meets_box(const trial *test, const placed_face *face, double margin) {
    const vec lower = along(test->asked->origin, xyz(1, 1, 1), -margin);
    const vec upper = along(test->asked->direction, xyz(1, 1, 1), margin);
    const triangle at = face->corners;
    const bool is_box = face->owner->shape == BXW_SHAPE_BOXES;
    if (!(lower.x <= upper.x && lower.y <= upper.y && lower.z <= upper.z) ||
        box_distance(face->centre, lower, upper) > 2 * face->reach + fabs(margin)) {
        return false;
    }
    if (!is_box && face->owner->shape > BXW_SHAPE_QUADS) {
        return segment_distance(map_point(face->forward, at.a), map_point(face->forward, at.b),
                                lower, upper) <= face->radius * pose_size(face->forward);
    }
    const pose map =
        is_box ? compose(face->forward, scaled_pose(subtract(at.b, at.a), at.a)) : face->forward;
    bool meets = is_box && signed_distance(face, map_point(face->inverse, lower)) <= 0;
    for (int i = 0; i < (is_box ? test->cube.face_count : 1) && !meets; i++) {
        const triangle side = is_box ? mesh_triangle(&test->cube, i) : at;
        meets = triangle_meets(
            (triangle){map_point(map, side.a), map_point(map, side.b), map_point(map, side.c)},
            lower, upper);
    }
    return meets;
}

// ---- One list

typedef struct hearing {
    trial test;
    search asked;
    int row, nesting;
    const answer *items;
    int count;
    bool *listed; // for each placed face
} hearing;

static double margin_of(const hearing *on, const placed_face *face) {
    const bool fine = on->test.all.in_double || on->asked.kind >= IN_SPHERES;
    return slack_of(&on->test, face, fine && !face->depth) * face->condition;
}

static double limit_of(const hearing *on) {
    return fmin(on->test.asked->limit, on->asked.kind == NEAREST ? INFINITY : on->asked.radius);
}

static double distance_of(const hearing *on, const placed_face *face) {
    const bool inside = on->asked.kind == IN_SPHERES &&
                        signed_distance(face, map_point(face->inverse, on->test.asked->origin)) < 0;
    return inside ? 0 : scene_distance(&on->test, face);
}

static bool may_be_listed(const hearing *on, const placed_face *face) {
    return on->asked.kind == ALL_HITS
               ? is_visible(&on->test, face)
               : is_selected(face, on->test.asked) && !(on->asked.self && face->face == on->row);
}

static const char *judge_face(const hearing *on, const placed_face *face) {
    const double value = on->test.found->value;
    if (on->asked.kind == IN_BOXES) {
        REQUIRE(meets_box(&on->test, face, margin_of(on, face)))
    } else if (on->asked.kind == IN_SPHERES) {
        REQUIRE(distance_of(on, face) <= limit_of(on) + margin_of(on, face))
    } else if (on->asked.kind != ALL_HITS) {
        REQUIRE(value <= limit_of(on))
        REQUIRE(fabs(value - distance_of(on, face)) <= margin_of(on, face))
    } else {
        REQUIRE(value <= on->test.asked->limit)
        return judge_hit(&on->test, face);
    }
    return NULL;
}

// Placed faces come in the order of their names.
static const char *judge_items(const hearing *whole) {
    hearing own = *whole, *on = &own;
    for (int i = 0, before = -1; i < on->count; i++) {
        answer item = on->items[i];
        item.occluded = 1;
        on->test.found = &item;
        const char *fault = "the face is active, selected and not ignored";
        int first = -1;
        for (int k = 0; k < on->test.all.count; k++) {
            const placed_face *face = &on->test.all.faces[k];
            if (is_named(&item, face, on->nesting) && may_be_listed(on, face)) {
                REQUIRE(!on->listed[k] || on->asked.kind == ALL_HITS)
                on->listed[k] = true;
                first = first < 0 ? k : first;
                fault = fault ? judge_face(on, face) : NULL;
            }
        }
        if (fault) {
            print_answer(&on->asked.queries, on->row, &item);
            return fault;
        }
        REQUIRE(!i || on->items[i - 1].value < item.value ||
                (on->items[i - 1].value == item.value && before <= first))
        before = first;
    }
    return NULL;
}

static bool surely_belongs(const hearing *on, const placed_face *face) {
    const query *asked = on->test.asked;
    const vec offset = subtract(face->centre, asked->origin);
    if (on->asked.kind == ALL_HITS) {
        return length(cross(offset, unit(asked->direction))) <= face->reach &&
               surely_hit(&on->test, face, asked->limit);
    }
    if (on->asked.kind == IN_BOXES) {
        return meets_box(&on->test, face, -margin_of(on, face));
    }
    const bool full = on->asked.kind == NEAREST && on->count == on->asked.k;
    const double bound = full ? on->items[on->count - 1].value : limit_of(on);
    return length(offset) <= bound + face->reach &&
           distance_of(on, face) + margin_of(on, face) < bound;
}

static const char *judge_list(hearing *on) {
    for (; on->asked.kind == NEAREST && on->count && on->items[on->count - 1].face < 0;
         on->count--) {
        const answer *spare = &on->items[on->count - 1];
        REQUIRE(is_miss(spare) &&
                is_named(spare, &(placed_face){.face = -1, .geometry = -1}, on->nesting))
    }
    const char *fault = judge_items(on);
    for (int k = 0; k < on->test.all.count && !fault; k++) {
        const placed_face *face = &on->test.all.faces[k];
        if (!on->listed[k] && may_be_listed(on, face) && surely_belongs(on, face)) {
            print_error("face %d of geometry %d in instance %.0f\n", face->face, face->geometry,
                        instance_id(face, 0));
            fault = "the face above is listed";
        }
        on->listed[k] = false;
    }
    return fault;
}

void assert_right_lists(const model *described, search asked, lists found, format how) {
    const size_t mark = lifetime_mark();
    hearing on = {trial_of(described, asked.queries.kind, how), asked,
                  .nesting = named(described, how).nesting};
    on.listed = scratch(on.test.all.count, sizeof *on.listed);
    for (on.row = 0; on.row < found.rows; on.row++) {
        on.test.asked = &asked.queries.queries[on.row];
        on.items = found.items + (int)found.offsets[on.row];
        on.count = (int)(found.offsets[on.row + 1] - found.offsets[on.row]);
        const char *fault = judge_list(&on);
        if (fault) {
            fail_msg("list %d, of %d items; expected: %s", on.row, on.count, fault);
        }
    }
    release_to(mark);
}

lists assert_search_is_right(const model *described, search asked, format how) {
    const lists found = search_model(described, asked, how);
    assert_right_lists(described, asked, found, how);
    const size_t mark = lifetime_mark();
    const format plain =
        named(described, (format){.real = how.real, .real_output = how.real_output});
    bxw_context *context = cpu_context(1);
    assert_same_lists(found, search_with_room(context, baseline_tree(context, described, plain),
                                              asked, found.count, plain));
    release_to(mark);
    return found;
}
