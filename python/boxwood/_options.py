"""The keyword arguments that many calls share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from ._frameworks import Array

Quality: TypeAlias = Literal["low", "medium", "high"]
Builder: TypeAlias = Literal["auto", "lbvh", "ploc", "sah", "layered"] | None
Layout: TypeAlias = Literal["auto", "binary", "wide4", "wide8", "compact"] | None
Sign: TypeAlias = Literal["winding", "side", "none"]
Shape: TypeAlias = Literal[
    "triangles", "quads", "spheres", "capsules", "points", "boxes", "procedural", "tetrahedra"
]
Fields: TypeAlias = str | Sequence[str] | None


class Tuning(TypedDict, total=False):
    """The fields of `bxw_build_options`. `bounds` is a lower and an upper corner."""

    pairing: bool
    search_radius: int
    bin_count: int
    max_leaf_size: int
    cost_limit: float
    group_size: int
    fixed_groups: bool
    borrow: bool
    bounds: Sequence[Sequence[float]]
    face_capacity: int
    vertex_capacity: int
    deferred: bool
    timed: bool


class BuildOptions(Tuning, total=False):
    """These change speed and size, never an answer."""

    quality: Quality
    builder: Builder
    layout: Layout


class Selection(TypedDict, total=False):
    """Which instances of a scene a query sees. Each is an integer, or one for each query.

    mask: those whose mask shares a bit with this; the default is 255.
    world: those in this world, and those in all; the default is 0.
    ignore_group: but none of this group.
    """

    mask: Array
    world: Array
    ignore_group: Array


class RayOptions(Selection, total=False):
    """The geometry and the instance of the face that `ignore` names; by default 0, and any."""

    ignore_geometry: Array
    ignore_instance: Array


@dataclass(eq=False)
class Poses:
    """Stands wherever (..., 4, 4) or (..., 3, 4) transforms do.

    `positions` is (..., 3). `quaternions` is (..., 4), as x, y, z, w or with `scalar_first` as
    w, x, y, z, of any length but 0. `scales` is (..., 3) or a number, applied before the rotation.
    """

    positions: Array
    quaternions: Array = None
    scales: Array = None
    scalar_first: bool = False


def pose_arguments(transforms: Array | Poses) -> dict[str, Any]:
    return vars(transforms) if isinstance(transforms, Poses) else {"transforms": transforms}


@dataclass(eq=False)
class Geometry:
    """Faces of one shape, for `Compound` and `build_many`.

    `vertices` is (..., 3). `faces` has a row of vertex indices for each face; without it, faces
    take the vertices in order. Spheres and capsules need `radii`: a number, or one for each face.
    With `one_sided`, rays hit only the front or the outside. `opaque` and the shape "procedural"
    matter only to the hooks of your own kernels.
    """

    vertices: Array
    faces: Array = None
    shape: Shape = "triangles"
    radii: Array = None
    one_sided: bool = False
    opaque: bool = False
