// The algebra of box.h, against the sets of lattice points that boxes hold.
#include "kernels.h"
#include "probes.h"
#include "random.h"

#include <pthread.h>

// Corners are from -1 to 2 on each axis, so a box is a set of 64 points.
static bxw_vec lattice_point(int index) {
    return narrow(xyz((index & 3) - 1, (index >> 2 & 3) - 1, (index >> 4) - 1));
}

static uint64_t points_in(bxw_box box) {
    uint64_t points = 0;
    for (int i = 0; i < 64; i++) {
        const vec at = widen(lattice_point(i));
        const bool inside = distance(upper_of(at, widen(box.lower)), at) == 0 &&
                            distance(lower_of(at, widen(box.upper)), at) == 0;
        points |= (uint64_t)inside << i;
    }
    return points;
}

static const bxw_box EMPTY = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static bxw_box around(bxw_box a, bxw_box b) {
    return (bxw_box){narrow(lower_of(widen(a.lower), widen(b.lower))),
                     narrow(upper_of(widen(a.upper), widen(b.upper)))};
}

static bxw_box box_of(uint64_t points) {
    bxw_box box = EMPTY;
    for (int i = 0; i < 64; i++) {
        box = points >> i & 1 ? around(box, (bxw_box){lattice_point(i), lattice_point(i)}) : box;
    }
    return box;
}

static double half_area_of(uint64_t points) {
    const vec size = subtract(widen(box_of(points).upper), widen(box_of(points).lower));
    return points ? size.x * size.y + size.y * size.z + size.z * size.x : 0;
}

static void assert_same_box(bxw_box found, bxw_box expected) {
    assert_true(found.lower.x == expected.lower.x && found.lower.y == expected.lower.y &&
                found.lower.z == expected.lower.z);
    assert_true(found.upper.x == expected.upper.x && found.upper.y == expected.upper.y &&
                found.upper.z == expected.upper.z);
}

static bxw_box lattice_box(void) {
    const uint64_t first = (uint64_t)1 << random_below(64);
    return random_below(8) ? box_of(first | (uint64_t)1 << random_below(64)) : EMPTY;
}

TEST_ON(ONE_TREE, boxes_behave_as_closed_sets) {
    for (int i = 0; i < 3000; i++) {
        const bxw_box a = lattice_box(), b = lattice_box();
        const uint64_t in_a = points_in(a), in_b = points_in(b), both = in_a & in_b;
        assert_same_box(bxw_box_union(a, b), box_of(in_a | in_b));
        assert_same_box(bxw_box_intersection(a, b), box_of(both));
        assert_same_box(bxw_box_extend(a, lattice_point(i % 64)),
                        box_of(in_a | (uint64_t)1 << i % 64));
        assert_same_box(bxw_box_or_empty(a.lower, b.upper),
                        box_of(points_in((bxw_box){a.lower, b.upper})));
        assert_same_box(bxw_atomic_box_read(bxw_atomic_box_make(a)), a);
        assert_int_equal(bxw_box_overlaps(a, b), both != 0);
        assert_int_equal(bxw_box_is_subset(a, b), both == in_a);
        assert_int_equal(bxw_box_is_empty(a), in_a == 0);
        assert_int_equal(bxw_box_is_valid(a), in_a != 0);
        assert_exactly(bxw_box_half_area(a), half_area_of(in_a));
        assert_exactly(bxw_box_scaled_area(a, 0.5F), half_area_of(in_a) / 4);
        assert_exactly(bxw_box_overlap_area(a, b), half_area_of(both));
    }
}

TEST_ON(ONE_TREE, boxes_grow_shrink_and_pass_over_nans) {
    const bxw_box box = {{1, 2, 3}, {3, 6, 9}};
    const bxw_vec nans = {NAN, NAN, NAN};
    assert_same_box(bxw_box_empty(), EMPTY);
    assert_same_box(bxw_box_make(bxw_box_centre(box), bxw_box_size(box)),
                    (bxw_box){{2, 4, 6}, {2, 4, 6}});
    assert_true(isnan(bxw_box_centre(EMPTY).y) && bxw_box_size(EMPTY).z == -INFINITY);
    assert_same_box(bxw_box_enlarge(box, 1), (bxw_box){{0, 1, 2}, {4, 7, 10}});
    assert_same_box(bxw_box_enlarge(box, -1), (bxw_box){{2, 3, 4}, {2, 5, 8}});
    assert_same_box(bxw_box_enlarge(box, -1.5F), EMPTY);
    assert_same_box(bxw_box_enlarge(EMPTY, 1), EMPTY);
    assert_same_box(bxw_box_extend(box, nans), box);
    assert_same_box(bxw_triangle_box((bxw_triangle){{1, 6, 4}, {3, 3, 3}, {2, 2, 9}}), box);
    assert_same_box(bxw_triangle_box((bxw_triangle){nans, nans, nans}), EMPTY);
    assert_false(bxw_box_is_valid((bxw_box){box.lower, {3, NAN, 9}}));
    assert_false(bxw_box_is_valid((bxw_box){box.lower, {3, 6, 1e37F}}));
    assert_exactly(bxw_box_scaled_area((bxw_box){{0, 0, 0}, {0x1p100F, 0x1p100F, 0}}, 0x1p-100F),
                   1);
}

static box_results *random_boxes(int count) {
    box_results *results = scratch(count, sizeof *results);
    for (int i = 0; i < count; i++) {
        const vec lower = scale(random_vec(), exp2(random_between(-20, 20)));
        results[i].own =
            i % 5 ? (bxw_box){narrow(lower), narrow(add(lower, absolute(random_vec())))} : EMPTY;
    }
    return results;
}

static bxw_box union_of(const box_results *first, int count) {
    bxw_box box = EMPTY;
    for (int i = 0; i < count; i++) {
        box = around(box, first[i].own);
    }
    return box;
}

enum { THREAD_COUNT = 4, BOXES_EACH = 5000 };
static bxw_atomic_box shared_box;

static void *merge_boxes(void *first) {
    for (int i = 0; i < BOXES_EACH; i++) {
        bxw_atomic_box_merge(&shared_box, bxw_atomic_box_make(((box_results *)first)[i].own));
    }
    return NULL;
}

TEST_ON(ONE_TREE | CPU_ONLY, threads_grow_one_box_together) {
    box_results *boxes = random_boxes(THREAD_COUNT * BOXES_EACH);
    pthread_t threads[THREAD_COUNT];
    shared_box = bxw_atomic_box_make(EMPTY);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, merge_boxes, boxes + i * BOXES_EACH), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_same_box(bxw_atomic_box_read(shared_box), union_of(boxes, THREAD_COUNT * BOXES_EACH));
}

TEST_ON(ONE_TREE | GPU_ONLY, warps_blocks_and_grids_join_boxes) {
    const int block_sizes[] = {32, 96, 1024};
    for (int k = 0; k < COUNT_OF(block_sizes); k++) {
        const int size = block_sizes[k], count = 3 * size;
        box_results *results = random_boxes(count),
                    *resident = resident_copy(results, count * sizeof *results);
        bxw_atomic_box total = bxw_atomic_box_make(EMPTY),
                       *resident_total = resident_copy(&total, sizeof total);
        run_box_kernel(resident, resident_total, 3, size);
        copy_back(results, resident, count * sizeof *results);
        copy_back(&total, resident_total, sizeof total);
        assert_same_box(bxw_atomic_box_read(total), union_of(results, count));
        for (int i = 0; i < count; i++) {
            note_case("thread %d in blocks of %d", i, size);
            const box_results *mine = &results[i], *warp = mine - i % 32;
            const bxw_box block = union_of(mine - i % size, size);
            assert_same_box(mine->next_lane, warp[(i + 1) % 32].own);
            assert_same_box(mine->warp_union, union_of(warp, 32));
            assert_same_box(mine->warp_scan, union_of(warp, i % 32 + 1));
            assert_same_box(mine->block_union, block);
            assert_same_box(mine->block_union_again, bxw_box_enlarge(block, 1));
            assert_same_box(mine->shared_atomic, block);
        }
    }
}
