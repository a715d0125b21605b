"""Building, changing and describing trees."""

import gc
import weakref

import numpy as np
import pytest
from support import (
    ABOVE,
    CUBE_FACES,
    CUBE_VERTICES,
    DOWN,
    SURVEY,
    assert_equal,
    assert_same,
    cloud,
    soup,
)

import boxwood
from boxwood import Geometry

OPTIONS = [
    {"builder": "lbvh", "layout": "binary", "max_leaf_size": 4, "cost_limit": 2},
    {"builder": "ploc", "layout": "wide4", "search_radius": 4, "pairing": True},
    {"builder": "sah", "layout": "wide8", "bin_count": 8, "quality": "high"},
    {"builder": "layered", "layout": "compact", "group_size": 3, "fixed_groups": True},
    {"builder": "lbvh", "layout": "wide8", "bounds": np.array([[0, 0, 0], [1, 1, 1]])},
]


@pytest.mark.parametrize("options", OPTIONS)
def test_options_change_the_tree_and_no_answer(device, options):
    mesh = boxwood.Mesh(soup(300), device=device, timed=True, **options)
    mesh.validate()
    info = mesh.info()
    assert (info.builder, info.layout) == (options["builder"], options["layout"])
    assert info.face_count == len(mesh) == 300
    assert info.phase_ms["order"] > 0
    assert_same(mesh.closest_point(cloud(50)), boxwood.Mesh(soup(300)).closest_point(cloud(50)))


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"faces": [[0, 1, 8]]}, ValueError, "face 0 uses vertex 8"),
        ({"faces": [[0, 1, 2**32 + 2]]}, ValueError, "uses vertex 4294967298"),
        ({"faces": [[0, 1]]}, ValueError, "faces must have the shape"),
        ({"faces": [[0.0, 1, 2]]}, TypeError, "faces must be of an integer type"),
        ({"faces": None}, ValueError, "3 vertices each, but there are 8"),
        ({"quality": "best"}, ValueError, r"'best'.*\['low', 'medium', 'high'\]"),
        ({"builder": "sah", "bin_count": 1}, ValueError, "bin_count"),
        ({"bin_count": "many"}, TypeError, "bin_count cannot be 'many'"),
        ({"bins": 4}, TypeError, "unexpected keyword argument 'bins'"),
        ({"device": "gpu"}, ValueError, "device is 'gpu'"),
        ({"device": "cuda:99"}, RuntimeError, "CUDA"),
    ],
)
def test_a_bad_build_is_named(device, arguments, kind, words):
    with pytest.raises(kind, match=words):
        boxwood.Mesh(CUBE_VERTICES, **{"faces": CUBE_FACES, "device": device, **arguments})


def test_a_deferred_build_keeps_its_fault_for_check(device):
    mesh = boxwood.Mesh(CUBE_VERTICES, [[0, 1, 8]], device=device, deferred=True)
    with pytest.raises(ValueError, match="vertex 8"):
        mesh.check()


def test_a_tree_keeps_its_own_copy(device):
    vertices, faces = CUBE_VERTICES.copy(), CUBE_FACES.copy()
    mesh = boxwood.Mesh(vertices, faces, device=device)
    vertices[:] = faces[:] = 0
    assert_equal(mesh.vertices, CUBE_VERTICES)
    mesh.rebuild(CUBE_VERTICES * 2)
    assert mesh.raycast(ABOVE, DOWN).t == 1


def test_borrowed_arrays_live_until_they_are_replaced():
    vertices = CUBE_VERTICES.copy()
    mesh = boxwood.Mesh(vertices, CUBE_FACES.tolist(), layout="compact", borrow=True)
    alive = weakref.ref(vertices)
    del vertices
    gc.collect()
    assert alive() is not None
    mesh.refit(CUBE_VERTICES * 2)
    assert alive() is None
    assert (mesh.raycast(ABOVE, DOWN).t, mesh.info().mesh_bytes) == (1, 0)


def test_refit_and_rebuild(put):
    mesh = put.cube(face_capacity=24)
    mesh.refit(put(CUBE_VERTICES * 2))
    assert mesh.raycast(ABOVE, DOWN).t == 1
    mesh.rebuild(put(CUBE_VERTICES / 2))
    assert mesh.raycast(ABOVE, DOWN).t == 2.5
    mesh.prepare_rebuild()
    mesh.rebuild(put(CUBE_VERTICES), put(np.concatenate([CUBE_FACES[::-1], CUBE_FACES])))
    assert (len(mesh), mesh.raycast(ABOVE, DOWN).face) == (24, 8)
    mesh.rebuild(put(CUBE_VERTICES * 2))
    assert (len(mesh), mesh.raycast(ABOVE, DOWN).t) == (24, 1)


def test_a_bad_refit_or_rebuild_is_named(cube):
    for count in (0, 7):
        with pytest.raises(ValueError, match=f"8 vertices of the build, not {count}"):
            cube.refit(CUBE_VERTICES[:count])
    with pytest.raises(ValueError, match="must be float32"):
        cube.refit(CUBE_VERTICES + SURVEY)
    with pytest.raises(ValueError, match="uses vertex 7"):
        cube.rebuild(CUBE_VERTICES[:7])
    with pytest.raises(ValueError, match="uses vertex 8"):
        cube.rebuild(CUBE_VERTICES, CUBE_FACES + 1)


def test_a_refit_takes_lists_and_narrower_types(cube, device):
    cube.refit((CUBE_VERTICES * 2).tolist())
    precise = boxwood.Mesh(np.float64(CUBE_VERTICES), CUBE_FACES, device=device)
    precise.refit(CUBE_VERTICES * 2)
    assert cube.raycast(ABOVE, DOWN).t == precise.raycast(ABOVE, DOWN).t == 1


def test_degradation_grows_as_neighbours_part(device):
    mesh = boxwood.Mesh(soup(500) / 10 + cloud(500, 1), device=device)
    assert mesh.degradation() == pytest.approx(1)
    mesh.refit(soup(500) / 10 + cloud(500, 1, seed=9))
    assert mesh.degradation() > 2


def test_each_shape_builds_refits_and_rebuilds(put):
    def depth(tree):
        return tree.raycast([0, 0, 9], DOWN).t

    centre, ends = put([[0.0, 0, 1]]), put([[-1.0, 0, 0], [1, 0, 0]])
    spheres = boxwood.Spheres(centre, 1, device=put.device)
    capsules = boxwood.Capsules(ends, put([[0, 1]]), put([1.0]), device=put.device)
    boxes = boxwood.Boxes(centre - 1, centre + 1, device=put.device)
    points = boxwood.Points(centre, device=put.device)
    assert (depth(spheres), depth(capsules), depth(boxes)) == (7, 8, 7)
    spheres.refit(radii=2)
    capsules.refit(radii=put([3.0]))
    boxes.refit([[-1, -1, 0]], [[1, 1, 5]])
    points.refit(centre * 2)
    assert (depth(spheres), depth(capsules), depth(boxes)) == (6, 6, 4)
    assert points.closest_point([0, 0, 9]).distance == 7
    spheres.rebuild(centre * 2, 3)
    capsules.rebuild(ends, None, 4)
    boxes.rebuild(centre - 2, centre + 2)
    points.rebuild(centre * 3)
    assert (depth(spheres), depth(capsules), depth(boxes)) == (4, 5, 6)
    assert points.closest_point([0, 0, 9]).distance == 6


def test_quads(device):
    mesh = boxwood.Mesh(CUBE_VERTICES, [[0, 1, 3, 2], [4, 5, 7, 6]], device=device)
    hit = mesh.raycast([0.75, 0.5, 3], DOWN)
    assert (hit.face, hit.uv.tolist(), len(mesh)) == (1, [0.75, 0.5], 2)
    assert len(mesh.self_pairs().offsets) == len(mesh.report().defects) + 1 == 5


def test_a_compound_names_its_geometries(device):
    parts = [Geometry(CUBE_VERTICES, CUBE_FACES), Geometry([[5, 0, 0]], shape="spheres", radii=1)]
    tree = boxwood.Compound(parts, device=device)
    origins = [ABOVE, [5, 0, 3]]
    assert_equal(tree.raycast(origins, DOWN).geometry, [0, 1])
    assert_equal(tree.raycast(origins, DOWN, ignore=0, ignore_geometry=1).t, [2, np.inf])
    tree.refit([None, Geometry(None, radii=2)])
    assert_equal(tree.raycast(origins, DOWN).t, [2, 1])
    assert_equal(tree.geometries()[1].radii, [2])
    with pytest.raises(TypeError, match=r"must be a boxwood\.Geometry"):
        tree.rebuild([CUBE_VERTICES, CUBE_VERTICES])
    tree.rebuild(parts)
    assert_equal(tree.raycast(origins, DOWN).t, [2, 2])


def test_build_many_gives_a_tree_of_its_own_class_for_each(put):
    parts = [Geometry(put(CUBE_VERTICES * size), put(CUBE_FACES)) for size in (1, 2)]
    parts.append(Geometry(put([[0.0, 0, 0], [1, 1, 2.5]]), shape="boxes"))
    trees = boxwood.build_many(parts, device=put.device)
    assert [type(tree) for tree in trees] == [boxwood.Mesh, boxwood.Mesh, boxwood.Boxes]
    assert [tree.raycast(ABOVE, DOWN).t for tree in trees] == [2, 1, 0.5]


def test_nodes_hold_every_face_inside_their_parents(device):
    mesh = boxwood.Mesh(soup(100), device=device)
    nodes, info = mesh.nodes(), mesh.info()
    assert len(nodes.boxes) == info.node_count + info.leaf_count == info.level_offsets[-1]
    assert_equal(nodes.boxes[0], [info.lower, info.upper])
    assert_equal(np.sort(nodes.faces), range(100))
    assert (nodes.boxes[1:, 0] >= nodes.boxes[nodes.parents[1:], 0]).all()
    assert_equal(nodes.ranges[0], [0, 100])
    assert nodes.children[0, 0] == 1


def test_devices_describe_themselves(cube):
    assert cube.device in boxwood.devices()
    assert boxwood.device_info(cube.device).processor_count > 0
    assert repr(cube) == f"<boxwood.Mesh of 12 triangles on {cube.device}>"
