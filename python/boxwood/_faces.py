"""What every tree but a scene has: geometries of its own, and queries against other trees."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _core
from ._devices import Device, parse_device
from ._frameworks import Array
from ._options import Fields, Geometry, Poses, pose_arguments
from ._results import Clearance, Collisions, NearPairs, Nodes, Pairs, Report, Samples
from ._tree import Tree


class Faces(Tree):
    """The base of every tree that is no scene.

    In queries between two trees, each of `transforms` maps this tree into the frame of `other`.
    They count faces and vertices through all geometries, and a quad as its two triangles.
    """

    _workspace: _core.Workspace | None = None

    def _build(
        self, geometries: Sequence[Geometry], device: Device, options: Mapping[str, Any]
    ) -> None:
        self._adopt(_core.build(parse_device(device), list(geometries), **options))

    def _rebuild(self, geometries: Sequence[Geometry], deferred: bool) -> None:
        _core.rebuild(self._tree, list(geometries), self._workspace)
        if not deferred:
            self.check()

    def _like_own(self, vertices: Array, faces: Array = None, radii: Array = None) -> Geometry:
        shape, _, _, one_sided, opaque = self._tree.outline[0]
        return Geometry(vertices, faces, shape, radii, one_sided, opaque)

    def __len__(self) -> int:
        return sum(face_count for _, _, face_count, _, _ in self._tree.outline)

    def __repr__(self) -> str:
        parts = ", ".join(f"{count} {shape}" for shape, _, count, _, _ in self._tree.outline)
        return f"<boxwood.{type(self).__name__} of {parts or 'nothing'} on {self.device}>"

    def geometries(self) -> list[Geometry]:
        """Copies what the tree holds into NumPy. A vertex that no active face uses may be NaN."""
        return [
            Geometry(vertices, faces, shape, radii, one_sided, opaque)
            for (vertices, faces, radii), (shape, _, _, one_sided, opaque) in zip(
                _core.geometry_arrays(self._tree), self._tree.outline, strict=True
            )
        ]

    def nodes(self) -> Nodes:
        """Copies the hierarchy into NumPy."""
        return Nodes(**_core.export_nodes(self._tree))

    def prepare_rebuild(self) -> None:
        """Sets memory aside, so that rebuilds allocate nothing. Call it before you capture a CUDA
        graph that uses a tree which will be rebuilt."""
        self._workspace = self._workspace or _core.create_workspace(self._tree)

    def report(self) -> Report:
        """Finds open edges, flipped faces and other defects. Vertices are matched by position."""
        return Report(**_core.report(self._tree))

    def sample(
        self,
        count: int,
        seed: int = 0,
        *,
        like: Array = None,
        fields: Fields = None,
        out: Samples | None = None,
    ) -> Samples:
        """Draws the point, face, uv and normal of samples that are spread evenly by area."""
        outputs = self._outputs(out, fields, ("point", "face", "uv", "normal", *self._names))
        return Samples(**_core.sample(self._tree, outputs, count=count, seed=seed, like=like))

    def _pairs(
        self, query: Callable[..., dict[str, Array]], out: Pairs | None, **arguments: Any
    ) -> Pairs:
        pairs = Pairs(**query(self._tree, self._lists(out, None, ("second",)), **arguments))
        pairs._face_count = max(self._tree.face_count, 1)
        return pairs

    def intersections(
        self,
        other: "Faces",
        transforms: Array | Poses = None,
        *,
        capacity: int | None = None,
        like: Array = None,
        out: Pairs | None = None,
    ) -> Pairs:
        """Lists the triangles of the two trees that have a point in common, decided exactly."""
        meeting = _meeting(other, transforms)
        return self._pairs(_core.intersecting_pairs, out, capacity=capacity, like=like, **meeting)

    def self_intersections(
        self, *, capacity: int | None = None, like: Array = None, out: Pairs | None = None
    ) -> Pairs:
        """Lists, once each, the triangles that meet other than at a shared corner or edge."""
        return self._pairs(_core.intersecting_pairs, out, capacity=capacity, like=like)

    def pairs(
        self,
        other: "Faces",
        transforms: Array | Poses = None,
        *,
        capacity: int | None = None,
        like: Array = None,
        out: Pairs | None = None,
    ) -> Pairs:
        """Lists the faces of the two trees, of any shape, whose boxes touch."""
        meeting = _meeting(other, transforms)
        return self._pairs(_core.candidate_pairs, out, capacity=capacity, like=like, **meeting)

    def self_pairs(
        self, *, capacity: int | None = None, like: Array = None, out: Pairs | None = None
    ) -> Pairs:
        """Lists, once each, the faces whose boxes touch."""
        return self._pairs(_core.candidate_pairs, out, capacity=capacity, like=like)

    def clearance(
        self,
        other: "Faces",
        transforms: Array | Poses = None,
        max_distance: Array = None,
        *,
        like: Array = None,
        fields: Fields = None,
        out: Clearance | None = None,
    ) -> Clearance:
        """Finds the least distance between two meshes in each pose, with its faces and points.

        It is 0 just if the surfaces meet, and inf beyond `max_distance`.
        """
        meeting = _meeting(other, transforms)
        return self._clearance(out, fields, max_distance=max_distance, like=like, **meeting)

    def self_clearance(
        self,
        max_distance: Array = None,
        *,
        like: Array = None,
        fields: Fields = None,
        out: Clearance | None = None,
    ) -> Clearance:
        """As `clearance`, within this mesh. Faces that share a corner count only if they cross."""
        return self._clearance(out, fields, max_distance=max_distance, like=like)

    def _clearance(self, out: Clearance | None, fields: Fields, **arguments: Any) -> Clearance:
        defaults = ("distance", "first_face", "second_face", "first_point", "second_point")
        outputs = self._outputs(out, fields, defaults)
        return Clearance(**_core.clearance(self._tree, outputs, **arguments))

    def collide(
        self,
        other: "Faces",
        transforms: Array | Poses = None,
        *,
        like: Array = None,
        fields: Fields = None,
        out: Collisions | None = None,
    ) -> Collisions:
        """Tells for each pose whether two meshes' surfaces meet, and whether their solids do."""
        outputs = self._outputs(out, fields, ("surfaces", "solids"))
        meeting = _meeting(other, transforms)
        return Collisions(**_core.collide(self._tree, outputs, like=like, **meeting))

    def self_collide(self, *, like: Array = None, out: Array = None) -> Array:
        """Whether `self_intersections` would find a pair, which is faster to tell."""
        return _core.collide(self._tree, {"surfaces": out}, like=like)["surfaces"]

    def _near_pairs(
        self,
        query: Callable[..., dict[str, Array]],
        other: "Faces | None",
        out: NearPairs | None,
        **arguments: Any,
    ) -> NearPairs:
        outputs = self._lists(out, None, ("vertices", "face"))
        handle = None if other is None else handle_of(other, "other")
        return NearPairs(**query(self._tree, outputs, other=handle, **arguments))

    def vertex_face_pairs(
        self,
        margin: float,
        other: "Faces | None" = None,
        *,
        ends: Array = None,
        other_ends: Array = None,
        capacity: int | None = None,
        like: Array = None,
        out: NearPairs | None = None,
    ) -> NearPairs:
        """Lists each vertex with the triangles within `margin`: of `other`, or else of this mesh.

        With `ends` or `other_ends`, vertices move there in straight lines, and every pair that may
        come within the margin on the way is listed.
        """
        moves = {"ends": ends, "other_ends": other_ends, "margin": margin}
        query = _core.vertex_face_pairs
        return self._near_pairs(query, other, out, capacity=capacity, like=like, **moves)

    def edge_pairs(
        self,
        margin: float,
        other: "Faces | None" = None,
        *,
        ends: Array = None,
        other_ends: Array = None,
        capacity: int | None = None,
        like: Array = None,
        out: NearPairs | None = None,
    ) -> NearPairs:
        """As `vertex_face_pairs`, for pairs of edges."""
        moves = {"ends": ends, "other_ends": other_ends, "margin": margin}
        return self._near_pairs(_core.edge_pairs, other, out, capacity=capacity, like=like, **moves)


def handle_of(tree: Tree, name: str) -> _core.Tree:
    if not isinstance(tree, Tree):
        raise TypeError(f"{name} must be a tree such as boxwood.Mesh, not {type(tree).__name__}")
    return tree._tree


def _meeting(other: Tree, transforms: Array | Poses) -> dict[str, Any]:
    return {"other": handle_of(other, "other"), **pose_arguments(transforms)}
