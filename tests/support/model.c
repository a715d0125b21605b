#include "model.h"

#include "random.h"

#include <string.h>

static void *copy_of(const void *from, int count, size_t size) {
    void *copy = scratch(count, size);
    return count ? memcpy(copy, from, count * size) : copy;
}

int corner_count(bxw_shape shape) {
    static const int counts[] = {3, 4, 1, 2, 1, 2, 2, 4};
    return counts[shape];
}

vec *corner(const part *of, int face, int index) {
    const int place = face * corner_count(of->shape) + index;
    return &of->vertices[of->indices ? (int)of->indices[place] : place];
}

part part_of(mesh shape) {
    return (part){.vertices = shape.vertices,
                  .indices = (double *)shape.faces,
                  .vertex_count = shape.vertex_count,
                  .face_count = shape.face_count};
}

static part part_with_room(bxw_shape shape, int face_count) {
    const int vertex_count = face_count * corner_count(shape);
    const bool round = shape == BXW_SHAPE_SPHERES || shape == BXW_SHAPE_CAPSULES;
    return (part){.shape = shape,
                  .vertices = scratch(vertex_count, sizeof(vec)),
                  .radii = round ? scratch(face_count, sizeof(double)) : NULL,
                  .vertex_count = vertex_count,
                  .face_count = face_count};
}

part single_face(bxw_shape shape, const vec *corners, double radius) {
    const part made = part_with_room(shape, 1);
    memcpy(made.vertices, corners, made.vertex_count * sizeof *corners);
    if (made.radii) {
        *made.radii = radius;
    }
    return made;
}

static void make_face(part *of, int face) {
    const double size = (face % 8 == 7 ? 0x1p-8 : 2) / sqrt(of->face_count + 16);
    const vec centre = random_vec();
    for (int i = 0; i < corner_count(of->shape); i++) {
        *corner(of, face, i) = rounded(along(centre, random_vec(), size));
    }
    if (of->shape >= BXW_SHAPE_BOXES && of->shape != BXW_SHAPE_TETRAHEDRA) {
        const vec sides = scale(add(random_vec(), xyz(1, 1, 1)), size);
        *corner(of, face, 1) = rounded(add(*corner(of, face, 0), sides));
    }
    // Flat boxes, and capsules that are parallel to an axis or have no length.
    if (corner_count(of->shape) == 2 && face % 8 >= 4 && face % 8 < 7) {
        vec *end = corner(of, face, 1);
        const vec start = *corner(of, face, 0);
        *end = xyz(start.x, face % 8 > 4 ? start.y : end->y, face % 8 > 5 ? start.z : end->z);
    }
    if (of->radii) {
        of->radii[face] = face % 11 == 10 ? 0 : to_float32(size * exp2(random_between(-5, 0)));
    }
}

part random_part(bxw_shape shape, int face_count) {
    part made = part_with_room(shape, face_count);
    const int *order = random_order(made.vertex_count);
    made.indices = scratch(made.vertex_count, sizeof *made.indices);
    for (int i = 0; i < made.vertex_count; i++) {
        made.indices[i] = order[i];
    }
    for (int face = 0; face < face_count; face++) {
        make_face(&made, face);
    }
    return made;
}

void move_part(part *moved, vec offset) {
    moved->real = BXW_FLOAT64;
    transform_mesh(&(mesh){.vertices = moved->vertices, .vertex_count = moved->vertex_count}, 1,
                   offset);
}

model *joined(const part *parts, int count) {
    const model made = {.parts = copy_of(parts, count, sizeof *parts), .part_count = count};
    return copy_of(&made, 1, sizeof made);
}

model *model_of(part only) {
    return joined(&only, 1);
}

model *every_shape(int faces_each) {
    part parts[BATCH_SHAPE_COUNT];
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        parts[shape] = random_part(shape, faces_each);
    }
    return joined(parts, BATCH_SHAPE_COUNT);
}

static instance default_instance(int index) {
    return (instance){pose_at(xyz(0, 0, 0)), index, index, 255, -1, -1, 0};
}

model *scene_of(model *const *trees, int tree_count, int instance_count) {
    const model made = {.trees = copy_of(trees, tree_count, sizeof(model *)),
                        .tree_count = tree_count,
                        .instances = scratch(instance_count, sizeof(instance)),
                        .instance_count = instance_count};
    for (int i = 0; i < instance_count; i++) {
        made.instances[i] = default_instance(i);
        made.instances[i].tree = tree_count ? i % tree_count : -1;
    }
    return copy_of(&made, 1, sizeof made);
}

model *random_scene(model *const *trees, int tree_count, int instance_count, pose_kind kind) {
    model *scene = scene_of(trees, tree_count, instance_count);
    for (int i = 0; i < instance_count; i++) {
        scene->instances[i].pose = random_pose(kind, cbrt(instance_count));
    }
    return scene;
}

void label_instances(model *scene, int world_count) {
    const int *order = random_order(scene->instance_count);
    for (int i = 0; i < scene->instance_count; i++) {
        instance *labelled = &scene->instances[i];
        labelled->id = BXW_MAX_INSTANCES - 1 - 7 * order[i];
        labelled->mask = random_below(2) ? 255 : random_below(256);
        labelled->world = random_below(3) ? random_below(world_count) : -1;
        labelled->group = random_below(4) - 1;
    }
}

model *nested_scene(int nesting) {
    model *ball = model_of(part_of(sphere(40))), *inner = every_shape(8);
    for (int level = 0; level < nesting; level++) {
        inner = random_scene((model *[]){inner, ball}, 2, nesting > 1 ? 5 : 30, EVEN);
        label_instances(inner, 2);
        // Some path to the innermost faces is seen by every query.
        inner->instances[0].mask = 255;
        inner->instances[0].world = inner->instances[0].group = -1;
    }
    return inner;
}

int nesting_of(const model *described) {
    int inner = 0;
    for (int i = 0; i < described->tree_count; i++) {
        inner = (int)fmax(inner, nesting_of(described->trees[i]));
    }
    return described->instances ? inner + 1 : 0;
}

static bxw_view packed_view(void *values, int rows, int columns, bxw_type type, format how) {
    const table packed = {values, columns * sizeof(double), rows, columns};
    return values ? input_array(packed, type, how).view : (bxw_view){0};
}

bxw_geometry part_geometry(const part *of, format how) {
    return (bxw_geometry){
        packed_view(of->vertices, of->vertex_count, 3, of->real, how),
        of->vertex_count,
        packed_view(of->indices, of->face_count, corner_count(of->shape), integer_type(how), how),
        of->face_count,
        of->shape,
        of->flags,
        packed_view(of->radii, of->face_count, 1, of->real, how)};
}

bxw_geometry *geometries_of(const model *described, format how) {
    bxw_geometry *geometries = scratch(described->part_count, sizeof *geometries);
    for (int i = 0; i < described->part_count; i++) {
        geometries[i] = part_geometry(&described->parts[i], how);
    }
    return geometries;
}

bxw_poses poses_of(const model *scene, format how) {
    return (bxw_poses){
        .matrices = FIELD_VIEW(scene->instances, scene->instance_count, pose, 12, how.real, how)};
}

static bxw_view label_view(const model *scene, size_t offset, format how) {
    char *first = (char *)scene->instances + offset;
    for (int i = 0; i < scene->instance_count; i++) {
        const instance usual = default_instance(i);
        if (*(double *)(first + i * sizeof usual) !=
            *(const double *)((const char *)&usual + offset)) {
            return input_array((table){first, sizeof usual, scene->instance_count, 1},
                               integer_type(how), how)
                .view;
        }
    }
    return (bxw_view){0};
}

bxw_instances instances_of(const model *scene, format how) {
    const bxw_tree **trees = scratch(scene->tree_count, sizeof(bxw_tree *));
    for (int i = 0; i < scene->tree_count; i++) {
        trees[i] = scene->trees[i]->tree;
    }
    return (bxw_instances){.count = scene->instance_count,
                           .trees = trees,
                           .tree_count = scene->tree_count,
                           .tree_indices = label_view(scene, offsetof(instance, tree), how),
                           .poses = poses_of(scene, how),
                           .ids = label_view(scene, offsetof(instance, id), how),
                           .masks = label_view(scene, offsetof(instance, mask), how),
                           .worlds = label_view(scene, offsetof(instance, world), how),
                           .groups = label_view(scene, offsetof(instance, group), how),
                           .open_levels = label_view(scene, offsetof(instance, open_levels), how)};
}

bxw_build_options scene_options(bxw_build_options options) {
    bxw_build_options taken = bxw_build_defaults();
    taken.quality = options.quality;
    taken.builder = options.builder == BXW_BUILDER_LAYERED ? BXW_BUILDER_AUTO : options.builder;
    taken.search_radius = options.search_radius;
    return taken;
}

bxw_tree *build_scene(bxw_context *context, bxw_instances instances, bxw_build_options options) {
    bxw_tree *scene = NULL;
    options = scene_options(options);
    assert_ok(bxw_scene_build(context, &instances, &options, &scene, &last_error));
    return adopt(context, scene);
}

bxw_tree *build_model_on(bxw_context *context, model *described, bxw_build_options options,
                         format how) {
    if (described->instances) {
        for (int i = 0; i < described->tree_count; i++) {
            build_model_on(context, described->trees[i], options, how);
        }
        described->tree = build_scene(context, instances_of(described, how), options);
    } else if (described->part_count == 1) {
        described->tree = build_on(context, part_geometry(described->parts, how), &options);
    } else {
        assert_ok(bxw_tree_build_joined(context, geometries_of(described, how),
                                        described->part_count, &options, &described->tree,
                                        &last_error));
        adopt(context, described->tree);
    }
    return described->tree;
}

bxw_tree *build_model(model *described) {
    return build_model_on(suite.context, described, suite.build_options, PLAIN);
}

void update_model(const model *described, format how) {
    if (described->instances) {
        const bxw_poses poses = poses_of(described, how);
        const int count = described->instance_count;
        const bxw_view masks = FIELD_VIEW(described->instances, count, mask, 1, BXW_UINT8, how);
        assert_ok(
            bxw_scene_update(suite.context, described->tree, &poses, masks, count, &last_error));
    } else {
        assert_ok(bxw_tree_refit_joined(suite.context, described->tree,
                                        geometries_of(described, how), described->part_count,
                                        &last_error));
    }
    assert_sound(described->tree);
}

format named(const model *described, format how) {
    how.nesting = (int)fmax(1, nesting_of(described));
    return how;
}

answer *ask_model(const model *described, const batch *queries, format how) {
    return ask_as(described->tree, queries, named(described, how));
}

answer ask_model_one(const model *described, query_kind kind, query asked) {
    return *ask_model(described, &(batch){&asked, 1, kind}, PLAIN);
}

static model *closed_copy(const model *described) {
    model *copy = copy_of(described, 1, sizeof *copy);
    if (copy->instances) {
        copy->instances = copy_of(copy->instances, copy->instance_count, sizeof(instance));
        copy->trees = scratch(copy->tree_count, sizeof(model *));
        for (int i = 0; i < copy->instance_count; i++) {
            copy->instances[i].open_levels = 0;
        }
        for (int i = 0; i < copy->tree_count; i++) {
            copy->trees[i] = closed_copy(described->trees[i]);
        }
    }
    return copy;
}

bxw_tree *baseline_tree(bxw_context *context, const model *described, format how) {
    return build_model_on(context, closed_copy(described), baseline_options(), how);
}

answer *model_baseline(const model *described, const batch *queries, format how) {
    how = named(described, (format){.real = how.real, .real_output = how.real_output});
    bxw_context *context = cpu_context(1);
    const call prepared = prepare_call(queries, how);
    return answers_to(context, baseline_tree(context, described, how), &prepared);
}

model *sheared_scene(void) {
    model *trees[] = {model_of(random_part(BXW_SHAPE_BOXES, 20)), model_of(part_of(sphere(200)))};
    model *scene = random_scene(trees, 2, 20, SHEARED);
    label_instances(scene, 2);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i].open_levels = i % 3;
    }
    return scene;
}
