"""Instances, worlds and sensors."""

import gc

import numpy as np
import pytest
from support import ABOVE, CUBE_VERTICES, DOWN, SURVEY, assert_close, assert_equal, moved

import boxwood
from boxwood import Pattern, Poses, Scene

TWO = np.array([moved(0, 0, 0), moved(10, 0, 0) @ np.diag(np.float32([2, 2, 2, 1]))])


def test_masks_worlds_and_groups_choose_instances(put):
    scene = Scene([put.cube()], [0, 0], put(TWO), put([1, 2]), [0, 1], ids=[7, 8], group=[-1, 4])
    gc.collect()
    origin = put([[10.5, 1, 5]])
    hits = scene.raycast(origin, DOWN, world=1)
    assert put.holds(hits.instance)
    assert_equal(hits.instance, [8])
    assert_equal(hits.t, [3])
    assert_equal(scene.occluded(origin, DOWN, world=put([0, 1, 1]), mask=[3, 3, 1]), [0, 1, 0])
    assert_equal(scene.occluded(origin, DOWN, world=1, ignore_group=4), [False])
    assert_equal(scene.signed_distance(origin, world=1), [3])
    assert_equal(scene.distance_grid([10.5, 1, 5], 1, 1, world=1), [[[3]]])
    assert_equal(scene.raycast(origin, DOWN, ignore=3, ignore_instance=[7, 8], world=1).t, [3, 5])


def test_every_form_of_pose_agrees(put):
    turn = np.float32([[0, -2, 0, 5], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    forms = [
        put(turn),
        put(turn[:3]),
        put(turn.T.copy()).T,
        Poses(put([5.0, 0, 0]), put([0.0, 0, 1, 1]), put([1.0, 2, 1])),
        Poses([5, 0, 0], [1, 0, 0, 1], [1, 2, 1], scalar_first=True),
    ]
    for form in forms:
        scene = Scene(put.cube(), None, form)
        assert_close(scene.raycast([0, 0.5, 0.25], [1, 0, 0]).t, 3)


def test_updates_take_poses_masks_and_changed_meshes(put):
    scene = Scene(put.cube(), 0, put(TWO))
    scene.update(put(TWO[::-1]))
    assert scene.raycast(ABOVE, DOWN).instance == 1
    scene.meshes[0].refit(put(CUBE_VERTICES * 2))
    scene.update()
    assert scene.raycast(ABOVE, DOWN).t == 1
    scene.update(mask=0)
    assert not scene.occluded(ABOVE, DOWN)
    scene.update(Poses([[0, 0, -1], [9, 9, 9]]), mask=put([1, 1]))
    assert scene.raycast(ABOVE, DOWN).t == 2
    with pytest.raises(ValueError, match="2"):
        scene.update(put(TWO[:1]))


def test_nested_scenes_name_each_level(cube):
    inner = Scene(cube, 0, TWO)
    outer = Scene([cube, inner], None, [moved(0, 50, 0), moved(0, 0, 0)])
    assert_equal(outer.raycast([[10.5, 1, 5], [0.5, 50.5, 5]], DOWN).instance, [[1, 1], [0, -1]])


def test_float64_poses_keep_their_digits(cube):
    scene = Scene(cube, 0, Poses(SURVEY[None]))
    assert_close(scene.closest_point(SURVEY + 1.001).distance, 0.001 * 3**0.5, 1e-8)


def test_a_bad_scene_is_named(cube):
    with pytest.raises(ValueError, match="instance 1"):
        Scene([cube], [0, 1], TWO)
    with pytest.raises(ValueError, match="transforms has rows"):
        Scene([cube], None, TWO)
    with pytest.raises(ValueError, match=r"\(..., 4, 4\) or \(..., 3, 4\)"):
        Scene([cube], 0, np.eye(3))
    with pytest.raises(TypeError, match="each mesh must be a tree"):
        Scene([CUBE_VERTICES], 0, TWO)


def test_each_pattern_casts_its_rays(put):
    mesh, device, centre = put.cube(), put.device, Poses(put([[0.5, 0.5, 0.25]] * 2))
    camera = Pattern.pinhole(4, 2, 8, z_depth=True, device=device)
    depth = mesh.sense(camera, centre).t
    assert put.holds(depth)
    assert_close(depth, np.full((2, 2, 4), 0.75))
    lidar = Pattern.lidar(4, 2, (0, np.pi / 2), device=device)
    assert_close(mesh.sense(lidar, centre).t[0], [[0.5] * 4, [0.75] * 4])
    grid = Pattern.grid(3, 1, (0, 0), (0.8, 0), device=device)
    assert_equal(mesh.sense(grid, centre, miss_value=-1).t[0], [[0.25, 0.25, -1]])
    custom = Pattern(put([[0.0, 0, 1], [0, 0, -1]]), [0, 0, 0.125], device=device)
    assert_equal(mesh.sense(custom, centre).t[0], [0.625, 0.375])
    assert_equal(mesh.sense(custom, centre, 0.5, 1).t[0], [0.625, np.inf])
    assert_equal(mesh.sense(custom, centre, max_range=0.5).t[0], [np.inf, 0.375])


def test_a_resting_sensor_keeps_its_outputs(mutable):
    mesh, pattern = mutable.cube(), Pattern(DOWN, device=mutable.device)
    poses, active = Poses(mutable([ABOVE, ABOVE])), mutable([False, True])
    out = boxwood.Hits(t=mutable([7.0, 7]))
    assert_equal(mesh.sense(pattern, poses, active=active, out=out).t, [7, 2])
    with pytest.raises(TypeError, match="active needs out"):
        mesh.sense(pattern, poses, active=active)
