"""Each query reaches the library with its arguments in the right places."""

import numpy as np
from support import (
    ABOVE,
    CUBE_FACES,
    CUBE_VERTICES,
    DOWN,
    assert_close,
    assert_equal,
    cloud,
    cube_distance,
    host,
    moved,
)

import boxwood


def test_raycast_and_occluded(put):
    mesh = put.cube()
    origins = put([ABOVE, [5.0, 5, 5], [0.25, 0.5, 1]])
    hits = mesh.raycast(origins, put([0.0, 0, -4]), ignore=put([-1, -1, 3]))
    assert_equal(hits.t, [0.5, np.inf, 0.25])
    assert_equal(hits.face, [3, -1, 0])
    assert_equal(hits.uv[0], [0.25, 0.25])
    assert_equal(mesh.occluded(origins, DOWN), [True, False, True])
    assert_equal(mesh.occluded(origins, DOWN, t_max=1.5), [False, False, True])
    assert_equal(mesh.raycast(origins, DOWN, ignore=3).t, [3, np.inf, 1])


def test_one_sided_faces_are_hit_only_from_the_front(device):
    mesh = boxwood.Mesh(CUBE_VERTICES, CUBE_FACES, device=device, one_sided=True)
    assert_equal(mesh.occluded([ABOVE, [0.25, 0.5, 0.5]], DOWN), [True, False])


def test_all_hits(put):
    origins = put([[-1.0, -1, -1], [5, 0, 0], [0.5, 0.5, 0.5]])
    hits = put.cube().all_hits(origins, [1, 1, 1])
    assert put.holds(hits.offsets) and put.holds(hits.t) and put.holds(hits.query)
    assert_equal(hits.offsets, [0, 2, 2, 3])
    assert_equal(hits.t, [1, 2, 0.5])
    assert_equal(hits.query, [0, 0, 2])


def test_a_capacity_bounds_what_is_written_but_not_the_total(put):
    corners = np.zeros((100, 3), np.float32)
    boxes = boxwood.Boxes(put(corners), put(corners + 1), device=put.device)
    pairs = boxes.self_pairs(capacity=10)
    assert pairs.total == boxes.self_pairs(capacity=0).total == 4950
    assert_equal(pairs.first, [0] * 10)
    assert_equal(pairs.second, range(1, 11))


def test_out_sets_the_capacity_and_further_rows_stay(mutable):
    out = boxwood.AllHits(t=mutable([9.0] * 4))
    hits = mutable.cube().all_hits(mutable([ABOVE]), DOWN, out=out)
    assert_equal(out.t, [2, 3, 9, 9])
    assert_equal(hits.query, [0, 0, 1, 1])


def test_closest_points_and_signs(put):
    mesh, points = put.cube(), cloud(50) * 2 - 0.5
    expected = cube_distance(points)
    assert_close(mesh.signed_distance(put(points)), expected)
    assert_close(mesh.signed_distance(put(points), sign="side"), expected)
    assert_equal(mesh.contains(put(points)), expected < 0)
    assert_close(mesh.winding_number(put(points)), expected < 0)
    found = mesh.closest_point(put(points), 0.25)
    near = np.abs(expected) <= 0.25
    assert_close(found.distance, np.where(near, np.abs(expected), np.inf))
    assert_close(cube_distance(host(found.point)[near]), np.zeros(near.sum()))


def test_distance_grid(put):
    cells = np.stack(np.indices((3, 4, 5)), -1) * [0.5, 0.25, 0.375] + [-0.25, 0.125, -0.0625]
    mesh, layout = put.cube(), ([-0.25, 0.125, -0.0625], [0.5, 0.25, 0.375], (3, 4, 5))
    assert_close(mesh.distance_grid(*layout), cube_distance(cells))
    banded = mesh.distance_grid(*layout, sign="none", band=0.2)
    assert_close(banded, np.minimum(np.abs(cube_distance(cells)), 0.2))


def test_samples_lie_on_the_surface_and_follow_the_seed(put):
    mesh = put.cube()
    points = host(mesh.sample(100, seed=7).point)
    assert_close(cube_distance(points), np.zeros(100))
    assert_equal(mesh.sample(100, seed=7).point, points)
    assert (host(mesh.sample(100, seed=8).point) != points).any()


def test_neighbours_match_brute_force(put):
    points, queries = cloud(200), cloud(2, 10, seed=2)
    tree = boxwood.Points(put(points), device=put.device)
    distances = np.linalg.norm(np.float64(queries[..., None, :]) - points, axis=-1)
    nearest = tree.nearest(put(queries), 4)
    assert_equal(nearest.index, distances.argsort()[..., :4])
    assert_close(nearest.distance, np.sort(distances)[..., :4])
    for radius in (0.2, np.linspace(0, 0.3, 10, dtype=np.float32)):
        found = tree.within(put(queries), put(radius) if np.ndim(radius) else radius)
        inside = (distances <= np.expand_dims(radius, -1)).reshape(20, 200)
        assert_equal(found.query, inside.nonzero()[0])
        assert inside[host(found.query), host(found.index)].all()


def test_neighbours_of_a_cloud_in_itself(put):
    tree = boxwood.Points(put([[0.0, 0, 0], [3, 4, 0], [0, 0, 2]]), device=put.device)
    assert_equal(tree.nearest(put([0.0, 0, 0]), 5).index, [0, 2, 1, -1, -1])
    assert_equal(tree.self_nearest(2, max_distance=5.1).index, [[2, 1], [0, -1], [0, -1]])
    assert_equal(tree.self_within(2).index, [2, 0])
    assert_equal(tree.self_within(put([5.0, 0, 0])).offsets, [0, 2, 2, 2])


def test_overlaps(put):
    lower = np.float32([[2 * i, 0, 0] for i in range(5)])
    boxes = boxwood.Boxes(put(lower), put(lower + 1), device=put.device)
    assert_equal(boxes.overlaps(put([[2.5, 0, 0]]), put([[6.0, 1, 1]])).index, [1, 2, 3])
    assert_equal(boxes.overlaps_spheres(put([[3.5, 0.5, 0.5]]), 0.5).index, [1, 2])
    triangle = boxwood.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]], device=put.device)
    assert triangle.overlaps([3, 3, 0], [4, 4, 0]).total == 0
    assert triangle.overlaps([3, 3, 0], [4, 4, 0], face_boxes=True).total == 1


def test_locate(put):
    cells = boxwood.Tetrahedra(put(CUBE_VERTICES), put([[0, 1, 2, 4]]), device=put.device)
    found = cells.locate(put([[0.125, 0.25, 0.5], [1, 1, 1]]))
    assert_equal(found.index, [0, -1])
    assert_close(found.weights[0], [0.125, 0.125, 0.25, 0.5])


def test_clearance_and_collisions_over_poses(put):
    cube = put.cube()
    small = boxwood.Mesh(put(CUBE_VERTICES / 2), put(CUBE_FACES), device=put.device)
    poses = put(np.array([moved(0.25, 0.25, 0.25), moved(0.75, 0.25, 0.25), moved(4, 0, 0)]))
    found = small.clearance(cube, poses)
    assert_equal(found.distance, [0.25, 0, 3])
    assert (host(found.first_point)[2, 0], host(found.second_point)[2, 0]) == (4, 1)
    assert_equal(small.clearance(cube, poses, 1).distance, [0.25, 0, np.inf])
    assert_equal(small.clearance(cube, boxwood.Poses([0, 0, 3], scales=2)).distance, 2)
    assert_equal(small.clearance(cube).distance, 0)
    collisions = small.collide(cube, poses)
    assert_equal(collisions.surfaces, [False, True, False])
    assert_equal(collisions.solids, [True, True, False])


def test_clearance_within_one_mesh(put):
    sheets = CUBE_VERTICES[[[0, 1, 2], [4, 5, 6]]]
    mesh = boxwood.Mesh(put(sheets), device=put.device)
    assert_equal(mesh.self_clearance().distance, 1)
    assert_equal(mesh.self_clearance(0.5).distance, np.inf)


def test_intersections_name_both_faces_and_the_pose(put):
    far, crossing = (
        [[9.0, 9, 9], [9, 8, 9], [8, 9, 9]],
        [[0.2, 0.7, 0.5], [0.2, 0.7, 2], [0.3, 0.7, 2]],
    )
    blade, cube = boxwood.Mesh(put([far, crossing]), device=put.device), put.cube()
    pairs = blade.intersections(cube, put(np.array([moved(5, 0, 0), moved(0, 0, 0)])))
    assert [host(part).tolist() for part in (pairs.pose, pairs.first, pairs.second)] == [
        [1],
        [1],
        [3],
    ]
    assert_equal(blade.pairs(cube).second, [2, 3])
    assert cube.self_intersections().total == 0
    joined = boxwood.Mesh(
        put(np.float32([*CUBE_VERTICES[CUBE_FACES], crossing])), device=put.device
    )
    assert joined.self_collide() and not cube.self_collide()
    pairs = joined.self_intersections()
    assert (host(pairs.first).tolist(), host(pairs.second).tolist()) == ([3], [12])


def test_cloth_pairs(put):
    floor = boxwood.Mesh(put([[0.0, 0, 0], [4, 0, 0], [0, 4, 0]]), device=put.device)
    corners = np.float32([[1, 1, 0.5], [-3, 1, 2], [1, 2, 9]])
    flap = boxwood.Mesh(put(corners), device=put.device)
    assert_equal(flap.vertex_face_pairs(0.5, floor).vertices, [[0, 0, 1, 2]])
    assert flap.vertex_face_pairs(0.25, floor).total == 0
    assert flap.vertex_face_pairs(0.25, floor, ends=put(corners - np.float32([0, 0, 1]))).total == 1
    assert flap.vertex_face_pairs(0.25, floor, other_ends=put(floor.vertices + 0.5)).total == 1
    assert_equal(flap.edge_pairs(0.85, floor).vertices, [[0, 1, 0, 2]])
    assert floor.edge_pairs(9).total == 0


def test_report(device):
    report = boxwood.Mesh(CUBE_VERTICES, CUBE_FACES[1:], device=device).report()
    assert (report.closed, report.edge_count, report.open_edge_count) == (False, 18, 3)
    assert np.count_nonzero(report.defects == report.OPEN) == 3
    assert boxwood.Mesh(CUBE_VERTICES, CUBE_FACES, device=device).report().closed
