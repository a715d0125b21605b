#include "batch.h"

#include "random.h"
#include "suite.h"

#include <string.h>

const char *const query_kind_names[QUERY_KIND_COUNT] = {"rays", "points"};

query ray(vec origin, vec direction) {
    return (query){
        rounded(origin), INFINITY, rounded(direction), 0, -1, 0, {-1, -1, -1, -1}, 255, 0, -1};
}

query point(vec position) {
    return ray(position, xyz(0, 0, 0));
}

batch batch_with_room(query_kind kind, int count) {
    return (batch){scratch(count, sizeof(query)), count, kind};
}

static vec random_target(triangle face) {
    const double u = random_between(0, 1), v = random_between(0, 1 - u);
    switch (random_below(8)) {
    case 0:
        return face.b;
    case 1:
        return triangle_point(face, u, 1 - u);
    default:
        return triangle_point(face, u, v);
    }
}

static vec random_direction(void) {
    static const vec axes[] = {{1, 0, 0}, {-0.0, -1, 0}, {0, -0.0, 1}, {0, 0, -1}, {1, -1, 0}};
    return random_below(8) ? unit(random_vec()) : axes[random_below(COUNT_OF(axes))];
}

query random_query(triangle face) {
    const double reach = triangle_reach(face, face.a), size = reach > 0 ? reach : 0x1p-8;
    const vec target = random_target(face), direction = random_direction();
    const double gap = random_below(16) ? size * exp2(random_between(-6, 6)) : 0;
    const vec origin = along(target, direction, -gap);
    const vec aim = random_below(4) ? direction : random_direction();
    return ray(origin, scale(aim, exp2(random_between(-3, 3))));
}

batch random_batch(query_kind kind, const mesh *shape, int count) {
    const batch made = batch_with_room(kind, count);
    for (int i = 0; i < count; i++) {
        made.queries[i] = random_query(mesh_triangle(shape, random_below(shape->face_count)));
    }
    return made;
}

void transform_batch(batch *queries, double factor, vec offset) {
    for (int i = 0; i < queries->count; i++) {
        queries->queries[i].origin = along(offset, queries->queries[i].origin, factor);
    }
}

bool is_miss(const answer *found) {
    return found->face == -1 && found->value == INFINITY;
}

void print_answer(const batch *queries, int index, const answer *found) {
    const query *asked = &queries->queries[index];
    print_error("%s[%d]: from (%.17g, %.17g, %.17g), limit %.17g\n",
                query_kind_names[queries->kind], index, asked->origin.x, asked->origin.y,
                asked->origin.z, asked->limit);
    if (queries->kind == RAYS) {
        print_error(
            "  along (%.17g, %.17g, %.17g), t_min %.17g, ignore %.0f: front %g, occluded %g\n",
            asked->direction.x, asked->direction.y, asked->direction.z, asked->t_min, asked->ignore,
            found->front, found->occluded);
    } else {
        print_error("  point (%.17g, %.17g, %.17g)\n", found->point.x, found->point.y,
                    found->point.z);
    }
    print_error("  value %.17g, face %.0f, uv (%.9g, %.9g), normal (%.9g, %.9g, %.9g)\n",
                found->value, found->face, found->u, found->v, found->normal.x, found->normal.y,
                found->normal.z);
    print_error("  mask %g, world %g, ignore_group %g: geometry %g, instances %g %g %g %g\n",
                asked->mask, asked->world, asked->ignore_group, found->geometry,
                found->instances[0], found->instances[1], found->instances[2], found->instances[3]);
}

void assert_same_answers(const batch *queries, const answer *found, const answer *expected) {
    for (int i = 0; i < queries->count; i++) {
        if (memcmp(&found[i], &expected[i], offsetof(answer, steps)) != 0) {
            print_answer(queries, i, &found[i]);
            print_answer(queries, i, &expected[i]);
            fail_msg("%s", "the first answer should be the second");
        }
    }
}
