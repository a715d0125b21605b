"""A tree for each shape of face, and one for several geometries together."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._devices import Device, parse_device
from ._faces import Faces
from ._frameworks import Array, framework_of
from ._options import Builder, BuildOptions, Fields, Geometry, Layout, Quality, Shape, Tuning
from ._results import Found, Nearest
from ._stored import Path

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class _Indexed(Faces):
    """One geometry, whose faces are rows of indices."""

    def _adopt(self, tree: _core.Tree) -> None:
        super()._adopt(tree)
        self._faces: dict[object, Array] = {}

    @property
    def vertices(self) -> Array:
        """A read-only NumPy copy of the vertices. One that no active face uses may be NaN."""
        return _frozen(self.geometries()[0].vertices)

    @property
    def faces(self) -> Array:
        """A read-only NumPy copy of the faces."""
        return _frozen(self.geometries()[0].faces)

    def _faces_beside(self, like: Array) -> Array:
        framework = framework_of(like)
        place = framework, str(getattr(like, "device", None))
        if place not in self._faces:
            self._faces[place] = framework.beside(self.faces, like)
        return self._faces[place]

    def _rebuild_own(self, vertices: Array, faces: Array, radii: Array, deferred: bool) -> None:
        if faces is None:
            # The tree's own faces can be out of range only if there are fewer vertices.
            count = self._tree.outline[0][1]
            self._rebuild([self._like_own(vertices, self._faces_beside(vertices), radii)], True)
            if self._tree.outline[0][1] < count and not deferred:
                self.check()
        else:
            self._faces.clear()
            self._rebuild([self._like_own(vertices, faces, radii)], deferred)


class _Cells(_Indexed):
    def refit(self, vertices: Array) -> None:
        """Moves the vertices, and keeps the hierarchy. See `degradation`."""
        _core.refit(self._tree, [(vertices, None)])

    def rebuild(self, vertices: Array, faces: Array = None, *, deferred: bool = False) -> None:
        """Builds the tree again in its own memory, by default with the same faces.

        Counts may go up to those of the first build, or its `face_capacity` and `vertex_capacity`.
        New faces are checked, which waits, unless that is `deferred` to `check`. Bad ones are left
        out of the tree.
        """
        self._rebuild_own(vertices, faces, None, deferred)


class Mesh(_Cells):
    """A tree over triangles or quads.

    `vertices` is (n, 3). `faces` is (m, 3) or (m, 4); without it, each three vertices are a
    triangle. The tree keeps its own copy. A face with a NaN or infinite vertex is left out until a
    refit mends it. `device` defaults to where the arrays are. With `one_sided`, rays hit only the
    front. The other options change speed and size, never an answer.
    """

    def __init__(
        self,
        vertices: Array,
        faces: Array = None,
        quality: Quality = "medium",
        builder: Builder = None,
        layout: Layout = None,
        device: Device = None,
        *,
        one_sided: bool = False,
        **tuning: Unpack[Tuning],
    ) -> None:
        shape: Shape = "quads" if tuple(np.shape(faces)[-1:]) == (4,) else "triangles"
        options = {"quality": quality, "builder": builder, "layout": layout, **tuning}
        self._build([Geometry(vertices, faces, shape, one_sided=one_sided)], device, options)

    @classmethod
    def from_trimesh(
        cls, mesh: Any, device: Device = None, **options: Unpack[BuildOptions]
    ) -> Self:
        """Takes a `trimesh.Trimesh`, or a `trimesh.Scene` as one mesh."""
        mesh = mesh if hasattr(mesh, "faces") else mesh.to_mesh()
        return cls(mesh.vertices, mesh.faces, device=device, **options)

    @classmethod
    def from_file(cls, path: Path, device: Device = None, **options: Unpack[BuildOptions]) -> Self:
        """Reads any mesh that the command line does. Faces keep the file's order; polygons become
        triangles, and `labels` then has each one's polygon. Text is read as float64.

        A saved Mesh is loaded as it is.
        """
        contents = _core.read_mesh(os.fsencode(path))
        if isinstance(contents, bytes):
            tree = _core.from_bytes(contents, parse_device(device))
            if options or [shape for shape, *_ in tree.outline] not in (["triangles"], ["quads"]):
                raise ValueError(
                    f"{path!r} is a saved tree: it takes no options, and must be a mesh"
                )
            return cls._wrap(tree)
        vertices, triangles, polygons = contents
        mesh = cls(vertices, triangles, device=device, **options)
        mesh.labels = polygons
        return mesh


class Tetrahedra(_Cells):
    """A tree over the cells, (m, 4), of a volume mesh. Its query is `locate`."""

    def __init__(
        self,
        vertices: Array,
        cells: Array,
        *,
        device: Device = None,
        **options: Unpack[BuildOptions],
    ) -> None:
        self._build([Geometry(vertices, cells, "tetrahedra")], device, options)


class Capsules(_Indexed):
    """A tree over `segments`, (m, 2) vertex indices, thickened by `radii`; 0 gives bare lines."""

    def __init__(
        self,
        vertices: Array,
        segments: Array,
        radii: Array,
        *,
        device: Device = None,
        **options: Unpack[BuildOptions],
    ) -> None:
        self._build([Geometry(vertices, segments, "capsules", radii)], device, options)

    def refit(self, vertices: Array = None, radii: Array = None) -> None:
        """Changes either or both, and keeps the hierarchy."""
        _core.refit(self._tree, [(vertices, radii)])

    def rebuild(
        self, vertices: Array, segments: Array, radii: Array, *, deferred: bool = False
    ) -> None:
        """As `Mesh.rebuild`. With None for `segments`, they stay."""
        self._rebuild_own(vertices, segments, radii, deferred)


class Spheres(Faces):
    """A tree over spheres. `radii` is a number, or one for each."""

    def __init__(
        self,
        centres: Array,
        radii: Array,
        *,
        device: Device = None,
        **options: Unpack[BuildOptions],
    ) -> None:
        self._build([Geometry(centres, None, "spheres", radii)], device, options)

    def refit(self, centres: Array = None, radii: Array = None) -> None:
        """Changes either or both, and keeps the hierarchy."""
        _core.refit(self._tree, [(centres, radii)])

    def rebuild(self, centres: Array, radii: Array) -> None:
        """Builds the tree again in its own memory, for up to as many as it has room for."""
        self._rebuild([self._like_own(centres, None, radii)], True)


class Points(Faces):
    """A tree over a point cloud, (n, 3), for `nearest` and `within`."""

    def __init__(
        self, points: Array, *, device: Device = None, **options: Unpack[BuildOptions]
    ) -> None:
        self._build([Geometry(points, None, "points")], device, options)

    @classmethod
    def from_file(cls, path: Path, device: Device = None, **options: Unpack[BuildOptions]) -> Self:
        """Reads any table of points that the command line does, or the vertices of a mesh."""
        return cls(_core.read_points(os.fsencode(path)), device=device, **options)

    def refit(self, points: Array) -> None:
        """Moves the points, and keeps the hierarchy."""
        _core.refit(self._tree, [(points, None)])

    def rebuild(self, points: Array) -> None:
        """Builds the tree again in its own memory, for up to as many as it has room for."""
        self._rebuild([self._like_own(points)], True)

    def self_nearest(
        self,
        k: int,
        max_distance: Array = None,
        *,
        like: Array = None,
        fields: Fields = None,
        out: Nearest | None = None,
    ) -> Nearest:
        """As `nearest`, at each of the tree's points, which is left out of its own row."""
        outputs = self._outputs(out, fields, ("index", "distance"))
        found = _core.self_nearest(self._tree, outputs, k=k, max_distance=max_distance, like=like)
        return Nearest(**found)

    def self_within(
        self,
        radius: Array,
        *,
        capacity: int | None = None,
        like: Array = None,
        fields: Fields = None,
        out: Found | None = None,
    ) -> Found:
        """As `within`, at each of the tree's points, which is left out of its own list."""
        outputs = self._lists(out, fields, ("index", "distance"))
        found = _core.self_within(self._tree, outputs, radius=radius, capacity=capacity, like=like)
        return Found(**found)


class Boxes(Faces):
    """A tree over boxes, given by their corners, (n, 3) each, for `overlaps` and `self_pairs`."""

    def __init__(
        self, lower: Array, upper: Array, *, device: Device = None, **options: Unpack[BuildOptions]
    ) -> None:
        self._build([Geometry(_corners(lower, upper), None, "boxes")], device, options)

    def refit(self, lower: Array, upper: Array) -> None:
        """Moves the boxes, and keeps the hierarchy."""
        _core.refit(self._tree, [(_corners(lower, upper), None)])

    def rebuild(self, lower: Array, upper: Array) -> None:
        """Builds the tree again in its own memory, for up to as many as it has room for."""
        self._rebuild([self._like_own(_corners(lower, upper))], True)


class Compound(Faces):
    """One tree over several geometries, of any shapes. Results name each by its place here."""

    def __init__(
        self,
        geometries: Sequence[Geometry],
        *,
        device: Device = None,
        **options: Unpack[BuildOptions],
    ) -> None:
        self._build(geometries, device, options)

    def _is_compound(self) -> bool:
        return True

    def refit(self, geometries: Sequence[Geometry | None]) -> None:
        """Takes the vertices and radii of each geometry. Whatever is None stays as it is."""
        moves = [(None, None) if one is None else (one.vertices, one.radii) for one in geometries]
        _core.refit(self._tree, moves)

    def rebuild(self, geometries: Sequence[Geometry], *, deferred: bool = False) -> None:
        """As `Mesh.rebuild`, with geometries of the same shapes and flags as before."""
        self._rebuild(geometries, deferred)


def build_many(
    geometries: Sequence[Geometry], *, device: Device = None, **options: Unpack[BuildOptions]
) -> list[Faces]:
    """Builds a tree for each geometry, much faster than one by one if they are small.

    Each is a Mesh, or the class of its shape. Their memory is freed with the last of them.
    """
    trees = _core.build_many(parse_device(device), list(geometries), **options)
    return [wrap_faces(tree) for tree in trees]


def wrap_faces(tree: _core.Tree) -> Faces:
    classes: dict[str, type[Faces]] = {
        "triangles": Mesh,
        "quads": Mesh,
        "tetrahedra": Tetrahedra,
        "capsules": Capsules,
        "spheres": Spheres,
        "points": Points,
    }
    shapes = [shape for shape, *_ in tree.outline]
    if shapes == ["boxes"]:
        vertices, faces, _ = _core.geometry_arrays(tree)[0]
        if np.array_equal(faces.ravel(), np.arange(len(vertices))):
            return Boxes._wrap(tree)
    return classes.get(shapes[0] if len(shapes) == 1 else "", Compound)._wrap(tree)


def _corners(lower: Array, upper: Array) -> Array:
    shape, other = tuple(np.shape(lower)), tuple(np.shape(upper))
    if shape != other or (shape[-1:] != (3,) and shape != (0,)):
        raise ValueError(f"lower and upper must have one shape (..., 3), not {shape} and {other}")
    if isinstance(lower, list | tuple) and isinstance(upper, list | tuple):
        # They stay lists, which take the tree's type.
        return np.stack([lower, upper], -2).tolist() if lower else []
    return framework_of(lower).module.stack([lower, upper], -2)


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
