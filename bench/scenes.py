"""Generates the benchmark's scenes: a mesh and its query sets, as raw little-endian arrays.

The recorded checksums hold for exactly these definitions and this order of random draws.
"""

import hashlib
import itertools
import lzma
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]

SEED = 1
SCAN_SIDE = 2048
BOUNCE_COUNT = 4_194_304
POINT_COUNT = 1_048_576
SENSOR_SHARES = np.array([0.47, 0.43, 0.51])  # of the bounds
GRID_PITCH = 1.05  # of the mesh's size

PLY_FACE = np.dtype([("corner_count", "u1"), ("corners", "<i4", 3)])


@dataclass(frozen=True)
class Mesh:
    vertices: Reals
    faces: NDArray[np.int32]

    @property
    def lower(self) -> Reals:
        return np.asarray(self.vertices.min(axis=0))

    @property
    def size(self) -> Reals:
        return np.asarray(self.vertices.max(axis=0) - self.lower)


Change = Callable[[Mesh], Mesh]


def split_name(scene: str) -> tuple[str, list[Change]]:
    """Gives the mesh and its changes, in order: "dragon-3x2x2-rotated" is 12 dragons, turned."""
    rest, _, last = scene.rpartition("-")
    counts = last.split("x")
    change: Change | None = {"rotated": rotate, "shuffled": shuffle}.get(last)
    if len(counts) == 3 and all(count.isdecimal() for count in counts):
        change = partial(repeat_on_grid, counts=[int(count) for count in counts])
    if not rest or not change:
        return scene, []
    mesh, earlier = split_name(rest)
    return mesh, [*earlier, change]


def find_mesh(meshes: Path, scene: str) -> Path:
    name, _ = split_name(scene)
    for path in (meshes / f"{name}.ply", meshes / f"{name}.ply.xz"):
        if path.is_file():
            return path
    raise FileNotFoundError(
        f"{name}.ply or {name}.ply.xz is not in {meshes}. Name the folder of meshes with "
        "`make bench MESHES=dir` or --meshes; bench/README.md lists their sources."
    )


def read_mesh(path: Path) -> Mesh:
    """Reads a binary little-endian PLY of float32 positions and int32 triangles, and no other."""
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        header, _, body = file.read().partition(b"end_header\n")
    lines = [line.split() for line in header.splitlines()]
    counts = {words[1]: int(words[2]) for words in lines if words[:1] == [b"element"]}
    vertex_bytes = 12 * counts.get(b"vertex", 0)
    face_bytes = PLY_FACE.itemsize * counts.get(b"face", 0)
    if b"binary_little_endian" not in header or not 0 < face_bytes == len(body) - vertex_bytes:
        raise ValueError(f"{path} is not a binary PLY of float32 positions and int32 triangles")
    vertices = np.frombuffer(body[:vertex_bytes], "<f4").reshape(-1, 3)
    return Mesh(vertices, np.frombuffer(body[vertex_bytes:], PLY_FACE)["corners"].copy())


def write_mesh(mesh: Mesh, path: Path) -> None:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    faces = np.empty(len(mesh.faces), PLY_FACE)
    faces["corner_count"], faces["corners"] = 3, mesh.faces
    path.write_bytes(header.encode() + mesh.vertices.astype("<f4").tobytes() + faces.tobytes())


def rotate(mesh: Mesh) -> Mesh:
    """Takes each axis far from all three, so that no wall or beam still lies along one."""
    rotation = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
    return Mesh((mesh.vertices @ rotation.T).astype(np.float32), mesh.faces)


def shuffle(mesh: Mesh) -> Mesh:
    """Puts the faces and the vertices in random order."""
    random = np.random.default_rng(SEED)
    order = random.permutation(len(mesh.vertices))
    faces = np.argsort(order).astype(np.int32)[mesh.faces]
    return Mesh(mesh.vertices[order], faces[random.permutation(len(faces))])


def repeat_on_grid(mesh: Mesh, counts: Sequence[int]) -> Mesh:
    cells = np.array(list(itertools.product(*map(range, counts))), np.float32)
    shifts = cells * (GRID_PITCH * mesh.size)
    first_vertices = len(mesh.vertices) * np.arange(len(cells), dtype=np.int32)
    return Mesh(
        (mesh.vertices + shifts[:, None]).reshape(-1, 3),
        (mesh.faces + first_vertices[:, None, None]).reshape(-1, 3),
    )


def surface_points(mesh: Mesh, random: np.random.Generator, count: int) -> Reals:
    """Every triangle is equally likely, whatever its area."""
    faces = mesh.faces.take(random.integers(len(mesh.faces), size=count), axis=0)
    weights = random.dirichlet([1, 1, 1], count)
    a, b, c = (weights[:, k, None] * mesh.vertices.take(faces[:, k], axis=0) for k in range(3))
    return np.asarray(a + b + c)


def scan_rays(sensor: Reals) -> Reals:
    """Each row circles the y axis, and the rows run from pole to pole."""
    azimuth = (np.arange(SCAN_SIDE) + 0.5) * (2 * np.pi / SCAN_SIDE)
    polar = azimuth[:, None] / 2
    rays = np.empty((SCAN_SIDE, SCAN_SIDE, 6), np.float32)
    rays[..., :3] = sensor
    rays[..., 3] = np.sin(polar) * np.cos(azimuth)
    rays[..., 4] = np.cos(polar)
    rays[..., 5] = np.sin(polar) * np.sin(azimuth)
    return rays


def query_sets(mesh: Mesh) -> Iterator[tuple[str, Reals]]:
    """A ray is six numbers (origin, unit direction) and a point is three."""
    random = np.random.default_rng(SEED)
    lower, size = mesh.lower, mesh.size
    diagonal = np.linalg.norm(size)

    yield "scan", scan_rays(lower + size * SENSOR_SHARES)

    directions = random.normal(size=(BOUNCE_COUNT, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    origins = surface_points(mesh, random, BOUNCE_COUNT) + 1e-4 * diagonal * directions
    yield "bounce", np.concatenate([origins, directions], axis=1, dtype=np.float32)

    yield "far", lower + size * random.uniform(-0.1, 1.1, (POINT_COUNT, 3))

    anchors = surface_points(mesh, random, POINT_COUNT)
    yield "near", anchors + diagonal * random.uniform(-0.005, 0.005, anchors.shape)


def write_scene(source: Path, folder: Path) -> None:
    """Does nothing if the folder was completed from the same mesh by the same generator."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + source.read_bytes()).hexdigest()
    stamp = folder / "stamp"
    if stamp.exists() and stamp.read_text() == digest:
        return
    folder.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    mesh = read_mesh(source)
    for change in split_name(folder.name)[1]:
        mesh = change(mesh)
    np.asarray(mesh.vertices, "<f4").tofile(folder / "vertices.f32")
    np.asarray(mesh.faces, "<i4").tofile(folder / "faces.i32")
    for name, queries in query_sets(mesh):
        np.asarray(queries, "<f4").tofile(folder / f"{name}.f32")
    stamp.write_text(digest)


def read(folder: Path, name: str, columns: int = 3, rows: int | None = None) -> Any:
    """One array of a scene's folder, or its first rows."""
    kind = np.int32 if name.endswith("i32") else np.float32
    return np.fromfile(folder / name, kind, rows * columns if rows else -1).reshape(-1, columns)


def generate(meshes: Path, cache: Path, scenes: Sequence[str]) -> list[Path]:
    """Brings each scene's folder under `cache` up to date, in parallel, and returns the folders."""
    unique = list(dict.fromkeys(scenes))
    sources = [find_mesh(meshes, scene) for scene in unique]
    folders = [cache / scene for scene in unique]
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_scene, sources, folders))
    return folders
