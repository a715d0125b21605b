#include "model_reference.h"
#include "random.h"

static bool in_range(vec position) {
    return fabs(position.x) <= BXW_MAX_COORDINATE && fabs(position.y) <= BXW_MAX_COORDINATE &&
           fabs(position.z) <= BXW_MAX_COORDINATE;
}

static bool is_active(const placed_face *face) {
    const triangle at = face->corners;
    const bool reversed = face->owner->shape >= BXW_SHAPE_BOXES &&
                          (at.a.x > at.b.x || at.a.y > at.b.y || at.a.z > at.b.z);
    return in_range(at.a) && in_range(at.b) && in_range(at.c) && !reversed && face->radius >= 0 &&
           isfinite(face->radius);
}

static void place_face(placed_faces *all, placed_face face) {
    const int last = corner_count(face.owner->shape) - 1;
    const vec *a = corner(face.owner, face.face, face.second_half ? 2 : 0);
    const vec *b = corner(face.owner, face.face, last > 0),
              *c = corner(face.owner, face.face, last);
    face.corners = face.second_half ? (triangle){*a, *c, *b} : (triangle){*a, *b, *c};
    face.radius = face.owner->radii ? face.owner->radii[face.face] : 0;
    const vec middle = triangle_point(face.corners, 0.25, 0.25);
    face.centre = map_point(face.forward, middle);
    face.reach =
        (triangle_reach(face.corners, middle) + face.radius) * sqrt(3) * pose_size(face.forward);
    if (is_active(&face)) {
        all->faces[all->count++] = face;
        all->in_double |= face.owner->real == BXW_FLOAT64;
    }
}

static void place_model(placed_faces *all, const model *described, placed_face at) {
    for (at.geometry = 0; at.geometry < described->part_count; at.geometry++) {
        at.owner = &described->parts[at.geometry];
        const int halves = at.owner->shape == BXW_SHAPE_QUADS ? 2 : 1;
        for (int i = 0; i < halves * at.owner->face_count; i++) {
            at.face = i / halves;
            at.second_half = i % halves;
            place_face(all, at);
        }
    }
    for (int i = 0; i < described->instance_count; i++) {
        const instance *next = &described->instances[i];
        const pose inverse = invert(next->pose);
        placed_face inner = at;
        inner.path[inner.depth++] = next;
        inner.forward = compose(at.forward, next->pose);
        inner.inverse = compose(inverse, at.inverse);
        inner.stretch *= pose_size(inverse);
        inner.condition *= pose_size(inverse) * pose_size(next->pose);
        if (isfinite(inner.condition) && in_range(map_point(next->pose, xyz(0, 0, 0)))) {
            place_model(all, described->trees[(int)next->tree], inner);
        }
    }
}

static int most_faces(const model *described) {
    int count = 0;
    for (int i = 0; i < described->part_count; i++) {
        count += 2 * described->parts[i].face_count;
    }
    for (int i = 0; i < described->instance_count; i++) {
        count += most_faces(described->trees[(int)described->instances[i].tree]);
    }
    return count;
}

placed_faces place_faces(const model *described) {
    placed_faces all = {.faces = scratch(most_faces(described), sizeof(placed_face))};
    const pose identity = pose_at(xyz(0, 0, 0));
    place_model(
        &all, described,
        (placed_face){.forward = identity, .inverse = identity, .stretch = 1, .condition = 1});
    for (int i = 0; i < all.count && (all.in_double || described->instances); i++) {
        all.spread = fmax(all.spread, distance(all.faces[0].centre, all.faces[i].centre));
    }
    return all;
}

bool is_selected(const placed_face *face, const query *asked) {
    for (int level = 0; level < face->depth; level++) {
        const instance *on = face->path[level];
        if (!((int)on->mask & (int)asked->mask) || (on->world >= 0 && on->world != asked->world) ||
            (on->group >= 0 && on->group == asked->ignore_group)) {
            return false;
        }
    }
    return true;
}

double instance_id(const placed_face *face, int level) {
    return level < face->depth ? face->path[level]->id : -1;
}

// A triangle in the scene's frame. Those of a solid run through it, from places near its surface.
static triangle target_on(const placed_face *face) {
    triangle at = face->corners;
    if (face->owner->shape >= BXW_SHAPE_BOXES) {
        at.c.z = at.a.z;
    } else if (face->owner->radii) {
        at.b = along(at.b, unit(random_vec()), face->radius);
        at.c = along(at.a, unit(random_vec()), face->radius);
    }
    return (triangle){map_point(face->forward, at.a), map_point(face->forward, at.b),
                      map_point(face->forward, at.c)};
}

static void add_conditions(query *asked, const placed_face *face) {
    for (int level = 0; level < face->depth; level++) {
        asked->world = fmax(asked->world, face->path[level]->world);
    }
    if (face->depth && !random_below(4)) {
        asked->mask = 1 << random_below(8);
        asked->world = random_below(4);
        asked->ignore_group = random_below(4) - 1;
    }
    if (!random_below(8)) {
        asked->limit = to_float32(face->reach * exp2(random_between(-3, 3)));
    }
    if (!random_below(8)) {
        const vec gap = subtract(face->centre, asked->origin);
        asked->t_min = to_float32(length(gap) / length(asked->direction));
    }
    if (!random_below(8)) {
        asked->ignore = face->face;
        asked->ignore_geometry = face->geometry;
        for (int level = 0; level < face->depth; level++) {
            const double ids[] = {instance_id(face, level), instance_id(face, level), -1, 1};
            asked->ignore_instances[level] = ids[random_below(COUNT_OF(ids))];
        }
    }
}

batch model_batch(query_kind kind, const model *described, int count) {
    const batch made = batch_with_room(kind, count);
    const size_t mark = lifetime_mark();
    const placed_faces all = place_faces(described);
    // Queries are rounded relative to this, so that those at survey coordinates keep their aim.
    const vec anchor = length(all.faces->centre) > 1e5 * all.spread && all.spread > 0
                           ? all.faces->centre
                           : xyz(0, 0, 0);
    for (int i = 0; i < count; i++) {
        const placed_face *face = &all.faces[random_below(all.count)];
        const triangle at = target_on(face);
        made.queries[i] = random_query(
            (triangle){subtract(at.a, anchor), subtract(at.b, anchor), subtract(at.c, anchor)});
        made.queries[i].origin = add(made.queries[i].origin, anchor);
        add_conditions(&made.queries[i], face);
    }
    release_to(mark);
    return made;
}
