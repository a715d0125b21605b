// Rays that run together are traced in beams, and have the bits of single rays.
#include "model.h"
#include "random.h"
#include "sets.h"

static const format no_steps = {.omitted = 1U << OUTPUT_STEPS};

// A GPU makes beams only for more than 1024 rays on each multiprocessor.
static int side(void) {
    bxw_device_info info;
    assert_ok(bxw_device_describe(suite.context_options.device, &info, &last_error));
    return on_gpu() ? 32 * ((int)sqrt(info.processor_count) + 1) : 64;
}

static void assert_traced_right(const mesh *shape, const batch *rays, format how) {
    if (on_gpu()) {
        assert_same_answers(rays, ask_as(build_as(shape, how), rays, how),
                            baseline_answers(shape, rays, how));
    } else {
        assert_each_set_agrees(shape, rays, how);
    }
}

typedef enum lens { PINHOLE, CORNER, PARALLEL, CONVERGING, LENS_COUNT } lens;

// Row by row, around a vertex. A pinhole's rays have four octants, and a corner's three axes.
// Converging ones start at many depths, and cross each other. A GPU needs them closer together.
static batch image_of(const mesh *shape, int width, int height, lens kind) {
    const triangle face = mesh_triangle(shape, shape->face_count / 2);
    const double size = length(subtract(face.b, face.a)) + length(subtract(face.c, face.a));
    const double pitch = on_gpu() ? 1.0 / 256 : 4.0 / width;
    const batch rays = batch_with_room(RAYS, width * height);
    for (int i = 0; i < rays.count; i++) {
        const int row = (i / width) - (height / 2);
        const int column = (i % width) - (width / 2);
        const vec pixel = xyz(column * pitch, row * pitch, -1);
        const vec slanted = xyz(pixel.x, pixel.y, 3 + pixel.x);
        const query choices[LENS_COUNT] = {
            ray(along(face.a, xyz(0, 0, 1), size), pixel),
            ray(along(face.c, xyz(-1, 1, 1), size), add(pixel, xyz(1, -1, 0))),
            ray(along(face.a, pixel, size), xyz(0, 0, 1)),
            ray(along(face.b, slanted, size), scale(slanted, -1))};
        rays.queries[i] = choices[kind];
    }
    return rays;
}

// The ray that the search for an image starts from stays valid.
static void vary(const batch *rays, const mesh *shape) {
    for (int i = 0; i < rays->count; i++) {
        query *own = &rays->queries[i];
        own->t_min = random_below(4) ? 0 : to_float32(random_between(0, 2));
        own->limit = random_below(4) ? INFINITY : to_float32(random_between(0, 4));
        own->origin.x = i < rays->count / 2 || random_below(50) ? own->origin.x : NAN;
        own->ignore = i < rays->count / 2 ? -1 : shape->face_count / 2 + random_below(3);
    }
}

static void on_every_kind_of_mesh(void (*check)(const mesh *shape, int turn)) {
    const mesh_kind *lists[] = {awkward_meshes, uneven_meshes, degenerate_meshes};
    for (int list = 0, turn = 0; list < COUNT_OF(lists); list++) {
        for (const mesh_kind *kind = lists[list]; kind->name; kind++, turn++) {
            note_case("%s", kind->name);
            const size_t mark = lifetime_mark();
            const mesh shape = kind->make(300);
            check(&shape, turn);
            release_to(mark);
        }
    }
}

static void check_images(const mesh *shape, int turn) {
    const format t_alone = {.omitted = ~(1U << OUTPUT_VALUE | 1U << OUTPUT_OCCLUDED)};
    for (int k = 0; k < (suite.small ? 1 : LENS_COUNT); k++) {
        const lens kind = (lens)((turn + k) % LENS_COUNT);
        const batch rays = kind == PARALLEL ? image_of(shape, side(), side(), kind)
                                            : image_of(shape, side() + 67, side() - 13, kind);
        assert_traced_right(shape, &rays, t_alone);
        vary(&rays, shape);
        assert_traced_right(shape, &rays, no_steps);
    }
}

TEST_ON(ONE_TREE, images_have_the_bits_of_single_rays) {
    on_every_kind_of_mesh(check_images);
}

// Each bundle starts with a ray that grazes an edge or a vertex, and drifts away from it by
// roundings. That ray is on the side of its beam, where only the padding keeps its face in.
static batch bundles_for(const mesh *shape) {
    enum { BUNDLE = 128 };
    const batch rays = batch_with_room(RAYS, side() * side());
    const batch firsts = random_batch(RAYS, shape, rays.count / BUNDLE);
    for (int k = 0; k < firsts.count; k++) {
        const query first = firsts.queries[k];
        const double step = k == firsts.count / 3 ? 0 : exp2(random_between(-32, -14));
        const vec shift = scale(random_vec(), k % 2 * step * length(first.origin));
        const vec turn = scale(random_vec(), k % 3 * step * length(first.direction));
        for (int i = 0; i < BUNDLE; i++) {
            query *own = &rays.queries[(k * BUNDLE) + i];
            *own = first;
            own->origin = rounded(along(first.origin, shift, i));
            own->direction = rounded(along(first.direction, turn, i));
        }
    }
    return rays;
}

static void check_bundles(const mesh *shape, int turn) {
    (void)turn;
    const batch rays = bundles_for(shape);
    assert_traced_right(shape, &rays, no_steps);
}

TEST_ON(ONE_TREE, a_thin_beam_loses_no_face_that_it_grazes) {
    on_every_kind_of_mesh(check_bundles);
}

TEST_ON(ONE_TREE, beams_are_right_at_any_scale_and_place) {
    for (int exponent = -80; exponent <= 80; exponent += 40) {
        note_case("scale 2^%d", exponent);
        const size_t mark = lifetime_mark();
        mesh shape = mixed_sizes(300);
        batch rays =
            exponent % 80 ? bundles_for(&shape) : image_of(&shape, side(), side(), PINHOLE);
        transform_mesh(&shape, exp2(exponent), exponent ? ZERO : SITE);
        transform_batch(&rays, exp2(exponent), exponent ? ZERO : SITE);
        format how = exponent ? PLAIN : IN_DOUBLE;
        how.omitted = 1U << OUTPUT_STEPS;
        assert_traced_right(&shape, &rays, how);
        release_to(mark);
    }
}

// Such beams take too long, and their rays go on alone.
TEST_ON(ONE_TREE, a_coarse_image_of_a_fine_mesh_is_right) {
    const mesh shape = on_gpu() ? sphere(60000) : soup(sized(30000, 100000));
    const int width = side();
    const batch rays = batch_with_room(RAYS, width * width);
    for (int i = 0; i < rays.count; i++) {
        const int row = i / width;
        rays.queries[i] =
            ray(xyz(0, 0, on_gpu() ? -4 : -2), xyz((i % width + 1) / 80.0, (row + 1) / 80.0, 1));
    }
    assert_traced_right(&shape, &rays, no_steps);
}

TEST(an_image_has_the_same_bits_on_any_device_and_tree) {
    const mesh shape = sphere(500);
    const batch rays = image_of(&shape, side() + 5, side(), PINHOLE);
    assert_same_answers(&rays, ask(build(&shape), &rays), baseline_answers(&shape, &rays, PLAIN));
}

static void assert_scene_traced_right(model *scene, const batch *rays) {
    build_model(scene);
    assert_same_answers(rays, ask_model(scene, rays, no_steps), model_baseline(scene, rays, PLAIN));
}

// With one instance, with a few, and with more in a beam than it takes.
TEST_ON(ONE_TREE, images_of_scenes_have_the_bits_of_single_rays) {
    mesh around = stacked_triangles(1);
    transform_mesh(&around, 0.25, xyz(-0.25, -0.25, 0));
    model *shapes[] = {model_of(part_of(sphere(500))), model_of(part_of(soup(20)))};
    for (int turn = 0; turn < POSE_KIND_COUNT; turn++) {
        note_case("turn %d", turn);
        const size_t mark = lifetime_mark();
        const int count = (const int[]){1, 7, 150}[turn % 3];
        model *scene =
            random_scene(shapes, COUNT_OF(shapes), count, (pose_kind)(turn ^ (turn < 4)));
        batch rays = image_of(&around, side() + 40, side() + 1, (lens)(turn % LENS_COUNT));
        rays.count -= side() + 37; // so that the last tiles have no ray at all
        assert_scene_traced_right(scene, &rays);

        label_instances(scene, 3);
        for (int i = 0; i < count; i++) {
            scene->instances[i].open_levels = i % 3;
        }
        vary(&rays, &around);
        const int band_size = 13 * side();
        for (int i = 0; i < rays.count; i++) {
            const int band = i / band_size;
            rays.queries[i].world = band % 4;
            rays.queries[i].mask = random_below(8) ? 255 : random_below(256);
            rays.queries[i].ignore_group = random_below(8) - 5;
        }
        assert_scene_traced_right(scene, &rays);
        release_to(mark);
    }
}

// Copies in one place tie at every hit.
TEST_ON(ONE_TREE, a_thin_beam_loses_no_instance_that_it_grazes) {
    const mesh shape = square_grid(6);
    model *grid = model_of(part_of(shape));
    model *scene = scene_of(&grid, 1, 5);
    scene->instances[0].pose = pose_at(xyz(6, 0, 0));
    scene->instances[1].open_levels = 1;
    scene->instances[3].pose = pose_at(xyz(0, -6, 0));
    const batch rays = bundles_for(&shape);
    assert_scene_traced_right(scene, &rays);
}
