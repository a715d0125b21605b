// Files of saved trees: old ones open, damaged ones are refused, and a failed save loses nothing.
#include "locations.h"
#include "random.h"
#include "saved.h"
#include "seal.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bxw_status load(const char *path) {
    bxw_tree *tree = (bxw_tree *)&tree;
    const bxw_status status = bxw_tree_load(suite.context, path, &tree, &last_error);
    assert_int_equal(tree == NULL, status != BXW_OK);
    bxw_tree_destroy(tree);
    return status;
}

static bxw_status try_bytes(bytes saved) {
    bxw_tree *tree = NULL;
    const bxw_status status =
        bxw_tree_read(suite.context, saved.data, saved.size, &tree, &last_error);
    return status == BXW_OK ? (adopt(suite.context, tree), status) : status;
}

// What tests/data/version1.bxw was saved from. It must not change, and so takes nothing random.
static model *version_1_model(void) {
    const vec corners[] = {{0, 0, 0}, {1, 0.25, 0.25}, {1, 1, 0.5}, {0, 1, 0.25}};
    part parts[BATCH_SHAPE_COUNT];
    for (int shape = 0; shape < BATCH_SHAPE_COUNT; shape++) {
        parts[shape] = single_face(shape, corners, 0.125);
    }
    parts[0].flags = BXW_ONE_SIDED;
    model *trees[] = {joined(parts, BATCH_SHAPE_COUNT), model_of(part_of(square_grid(6))),
                      model_of(part_of(unit_cube())), model_of(part_of(stacked_triangles(9)))};
    move_part(trees[2]->parts, xyz(0.1, 0.2, 0.3));
    model *scene = scene_of(trees, COUNT_OF(trees), 6);
    for (int i = 0; i < scene->instance_count; i++) {
        scene->instances[i] = (instance){scaled_pose(xyz(2, 2, 2), xyz(3 * i, i, -i)),
                                         i % 4,
                                         100 + i,
                                         255 - i,
                                         -1,
                                         i - 1,
                                         i % 3};
    }
    scene->instances[5].world = 1;
    return scene;
}

TEST_ON(CPU_ONLY | ONE_TREE, a_file_of_version_1_opens) {
    model *scene = version_1_model();
    assert_ok(bxw_tree_load(suite.context, DATA_DIR "/version1.bxw", &scene->tree, &last_error));
    adopt(suite.context, scene->tree);
    assert_model_is_right(scene, PLAIN);
    const bxw_layout layouts[] = {BXW_LAYOUT_WIDE4, BXW_LAYOUT_WIDE8, BXW_LAYOUT_BINARY,
                                  BXW_LAYOUT_COMPACT};
    for (int i = 0; i < COUNT_OF(layouts); i++) {
        assert_int_equal(describe(adopt(suite.context, bxw_scene_tree(scene->tree, i))).layout,
                         layouts[i]);
    }
    // The scene also holds a tetrahedron, which it does not place.
    model held = {.tree = adopt(suite.context, bxw_scene_tree(scene->tree, 4))};
    const query inside = point(xyz(0.25, 0.25, 0.25));
    assert_close(locate(&held, &(batch){(query *)&inside, 1, POINTS}, PLAIN)->weights[3], 0.25);
}

TEST_ON(ONE_TREE, a_save_replaces_a_file_and_keeps_its_mode_and_links) {
    const char *folder = new_folder(), *path = path_in(folder, "é \"tree\" %s.bxw");
    const char *link = path_in(folder, "link.bxw");
    const mesh first = unit_cube(), second = soup(40);
    assert_int_equal(symlink(path, link), 0);
    assert_ok(bxw_tree_save(suite.context, build(&first), link, &last_error));
    assert_int_equal(chmod(path, 0640), 0);
    const bxw_tree *tree = build(&second);
    assert_ok(bxw_tree_save(suite.context, tree, link, &last_error));
    assert_same_bytes(read_file(path), bytes_of(suite.context, tree));
    struct stat status;
    assert_true(stat(path, &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_int_equal(file_count(folder), 2);
    assert_ok(load(link));
}

TEST_ON(CPU_ONLY | ONE_TREE, a_failed_save_leaves_the_old_file) {
    const char *folder = new_folder(), *path = path_in(folder, "tree.bxw");
    const mesh shape = soup(1000);
    const bxw_tree *tree = build(&shape);
    const bytes old = {(unsigned char *)"old", 3};
    write_file(path, old);
    struct rlimit limit;
    assert_true(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, limit.rlim_max}), 0);
    const bxw_status status = bxw_tree_save(suite.context, tree, path, &last_error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_fails(status, BXW_ERROR_FILE, "tree.bxw: File too large");
    assert_same_bytes(read_file(path), old);
    assert_int_equal(file_count(folder), 1);

    assert_fails(bxw_tree_save(suite.context, tree, path_in(folder, "no/x.bxw"), &last_error),
                 BXW_ERROR_FILE, "x.bxw: No such file");
    assert_fails(bxw_tree_save(suite.context, tree, folder, &last_error), BXW_ERROR_FILE,
                 "Is a directory");
}

TEST_ON(ONE_TREE, a_load_names_the_file_and_the_cause) {
    const char *folder = new_folder(), *path = path_in(folder, "tree.bxw");
    assert_fails(load(path), BXW_ERROR_FILE, "tree.bxw: No such file");
    assert_fails(load(folder), BXW_ERROR_FILE, "Is a directory");
    write_file(path, (bytes){(unsigned char *)"ply\nformat ascii 1.0\n", 21});
    assert_fails(load(path), BXW_ERROR_TREE, "tree.bxw: this is not a saved Boxwood tree");
    const mesh shape = unit_cube();
    const bytes saved = bytes_of(suite.context, build(&shape));
    write_file(path, (bytes){saved.data, saved.size - 8});
    assert_fails(load(path), BXW_ERROR_TREE, "tree.bxw: the saved tree is damaged or cut short");
    saved.data[8] = 200;
    write_file(path, saved);
    assert_fails(load(path), BXW_ERROR_TREE, "format version 200");
}

TEST_ON(CPU_ONLY | ONE_TREE, every_cut_and_every_changed_byte_is_refused) {
    const bytes saved = read_file(DATA_DIR "/version1.bxw");
    for (size_t at = 0; at < saved.size; at++) {
        note_case("byte %zu", at);
        assert_fails(try_bytes((bytes){saved.data, at}), BXW_ERROR_TREE, "saved");
        const unsigned char bit = 1U << at % 8;
        saved.data[at] ^= bit;
        assert_fails(try_bytes(saved), BXW_ERROR_TREE, "saved");
        saved.data[at] ^= bit;
    }
    const bytes unaligned = {(unsigned char *)scratch(saved.size + 1, 1) + 1, saved.size};
    memcpy(unaligned.data, saved.data, saved.size);
    assert_ok(try_bytes(unaligned));
}

// What loads is validated.
TEST(damage_under_a_right_checksum_is_refused_or_gives_a_sound_tree) {
    model *trees[] = {model_of(part_of(sphere(60))), every_shape(1)};
    const bytes saved =
        bytes_of(suite.context, build_model(random_scene(trees, COUNT_OF(trees), 3, EVEN)));
    const bytes changed = {scratch(saved.size, 1), saved.size};
    int refused = 0, taken = 0;
    for (size_t at = 16; at < saved.size - 8; at += on_gpu() ? 1 + random_below(40) : 1) {
        note_case("byte %zu", at);
        const size_t mark = lifetime_mark();
        memcpy(changed.data, saved.data, saved.size);
        changed.data[at] ^= 1U << random_below(8);
        reseal(changed.data, changed.size);
        const bxw_status status = try_bytes(changed);
        assert_true(status == BXW_OK || status == BXW_ERROR_TREE);
        refused += status == BXW_ERROR_TREE;
        taken += status == BXW_OK;
        release_to(mark);
    }
    assert_true(refused > 10 && taken > 10);
}
