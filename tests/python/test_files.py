"""Trees in files, in pickles and on other devices; meshes from files and from trimesh."""

import copy
import pickle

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
    moved,
    soup,
)

import boxwood
from boxwood import Geometry

TREES = {
    "mesh": lambda device: boxwood.Mesh(soup(50) + SURVEY / 1e6, device=device),
    "points": lambda device: boxwood.Points(cloud(50), device=device),
    "boxes": lambda device: boxwood.Boxes(cloud(50), cloud(50) + 0.1, device=device),
    "spheres": lambda device: boxwood.Spheres(cloud(50), 0.1, device=device),
    "compound": lambda device: boxwood.Compound([Geometry(soup(5))] * 2, device=device),
    "scene": lambda device: boxwood.Scene(TREES["compound"](device), 0, [moved(0, 0, 1)] * 2),
}


@pytest.mark.parametrize("kind", TREES)
def test_copies_have_the_class_and_the_answers(tmp_path, device, kind):
    tree, path = TREES[kind](device), tmp_path / "trée.bxw"
    tree.save(path)
    copies = [boxwood.load(path, device), pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)]
    for other in (*copies, TREES[kind]("cpu").to(device)):
        assert (type(other), other.device, len(other)) == (type(tree), tree.device, len(tree))
        assert_same(other.closest_point(cloud(20)), tree.closest_point(cloud(20)))
    assert boxwood.load(str(path)).device == tree.to("cpu").device == "cpu"
    assert tree.to(device) is tree


def test_a_copy_changes_by_itself_and_keeps_its_framework(put):
    scene = boxwood.Scene(put.cube(), 0, put(moved(0, 0, 0)))
    other = copy.deepcopy(scene)
    assert put.holds(other.distance_grid(0, 1, 1))
    other.meshes[0].rebuild(CUBE_VERTICES * 2)
    other.update()
    assert (scene.raycast(ABOVE, DOWN).t, other.raycast(ABOVE, DOWN).t) == (2, 1)


def test_a_saved_mesh_is_a_mesh_file(tmp_path, cube):
    path = tmp_path / "cube.bxw"
    cube.save(path)
    assert boxwood.Mesh.from_file(path, cube.device).raycast(ABOVE, DOWN).t == 2
    boxwood.Points(CUBE_VERTICES).save(path)
    with pytest.raises(ValueError, match="must be a mesh"):
        boxwood.Mesh.from_file(path)


def test_a_bad_file_is_named(tmp_path, cube):
    path = tmp_path / "cube.bxw"
    for read in (boxwood.load, boxwood.Mesh.from_file):
        with pytest.raises(OSError, match=r"cube\.bxw"):
            read(path)
    cube.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"cube\.bxw"):
        boxwood.load(path)
    with pytest.raises(OSError, match="absent"):
        cube.save(tmp_path / "absent" / "cube.bxw")
    with pytest.raises(ValueError, match="null byte"):
        cube.save(f"{path}\0.bak")


def test_a_mesh_file_keeps_its_digits_and_its_faces(tmp_path, device):
    corners = CUBE_VERTICES[[0, 1, 3, 2, 4]] * 0.125 + SURVEY
    path = tmp_path / "tile.ply"
    path.write_text(
        "ply\nformat ascii 1.0\nelement vertex 5\n"
        + "".join(f"property double {axis}\n" for axis in "xyz")
        + "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
        + "".join(f"{x} {y} {z}\n" for x, y, z in corners)
        + "4 0 1 2 3\n3 0 1 4\n"
    )
    mesh = boxwood.Mesh.from_file(path, device, quality="low")
    assert_equal(mesh.vertices, corners)
    assert_equal(copy.deepcopy(mesh).to("cpu").labels, [0, 0, 1])
    with pytest.raises(ValueError, match="labels must be integers"):
        mesh.labels = [-1]
    mesh.labels = None
    assert mesh.labels is None
    assert mesh.raycast(SURVEY + np.array([0.03125, 0.0625, 10]), DOWN).t == 10
    assert len(boxwood.Points.from_file(path, device)) == 5


def test_points_come_from_a_table(tmp_path):
    path = tmp_path / "scan.csv"
    path.write_text("x,y,z\n0,0,0\n3,4,0\n")
    assert_equal(boxwood.Points.from_file(path).self_nearest(1).distance, [[5], [5]])


def test_trimesh_meshes_and_scenes(device):
    trimesh = pytest.importorskip("trimesh")
    cube = trimesh.Trimesh(CUBE_VERTICES, CUBE_FACES, process=False)
    assert boxwood.Mesh.from_trimesh(cube, device).raycast(ABOVE, DOWN).face == 3
    scene = trimesh.Scene()
    scene.add_geometry(cube, transform=moved(0, 0, 1))
    assert boxwood.Mesh.from_trimesh(scene, device).raycast(ABOVE, DOWN).t == 1
