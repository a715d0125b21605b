"""The queries that every tree answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from . import _core
from ._frameworks import Array
from ._options import Fields, Poses, RayOptions, Selection, Sign, pose_arguments
from ._pattern import Pattern
from ._results import AllHits, Closest, Found, Hits, Location, Nearest
from ._stored import Stored

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Tree(Stored):
    """The base of Mesh, Scene and the rest.

    Points and directions are (..., 3), and a query's inputs broadcast together. Results have that
    batch shape, and the framework and device of the inputs. They are float64 if the tree or the
    query is. These keywords recur:

    fields: the fields of the result to compute, in place of the usual ones.
    out: a result, such as an earlier one, whose arrays are written in place of new ones.
    capacity: for lists, the rows to make. The call then need not wait to learn the total.
    like: for a query without arrays, one whose framework and device the results take. The default
        is that of the tree's own arrays, or NumPy if they were not on its device.
    mask, world, ignore_group: which instances of a scene the query sees; see `Selection`.
    """

    def raycast(
        self,
        origins: Array,
        directions: Array,
        t_min: Array = None,
        t_max: Array = None,
        ignore: Array = None,
        *,
        fields: Fields = None,
        out: Hits | None = None,
        **options: Unpack[RayOptions],
    ) -> Hits:
        """Finds the first hit of each ray: its t, face, uv and normal.

        A ray covers origin + t * direction from `t_min` to `t_max`, by default 0 and inf. It
        passes through the face `ignore`. One with a NaN or no direction misses.
        """
        outputs = self._outputs(out, fields, ("t", "face", "uv", "normal", *self._names))
        rays = _rays(origins, directions, t_min, t_max, ignore, options)
        return Hits(**_core.raycast(self._tree, outputs, **rays))

    def occluded(
        self,
        origins: Array,
        directions: Array,
        t_min: Array = None,
        t_max: Array = None,
        ignore: Array = None,
        *,
        out: Array = None,
        **options: Unpack[RayOptions],
    ) -> Array:
        """Whether `raycast` would find a hit for each ray, which is faster to tell."""
        rays = _rays(origins, directions, t_min, t_max, ignore, options)
        return _core.occluded(self._tree, {"out": out}, **rays)["out"]

    def all_hits(
        self,
        origins: Array,
        directions: Array,
        t_min: Array = None,
        t_max: Array = None,
        ignore: Array = None,
        *,
        capacity: int | None = None,
        fields: Fields = None,
        out: AllHits | None = None,
        **options: Unpack[RayOptions],
    ) -> AllHits:
        """Lists the t and face of every crossing. One at a shared edge or vertex counts once."""
        outputs = self._lists(out, fields, ("t", "face", *self._names))
        rays = _rays(origins, directions, t_min, t_max, ignore, options)
        return AllHits(**_core.all_hits(self._tree, outputs, capacity=capacity, **rays))

    def sense(
        self,
        pattern: Pattern,
        transforms: Array | Poses,
        min_range: float = 0,
        max_range: float | None = None,
        miss_value: float | None = None,
        *,
        active: Array = None,
        fields: Fields = None,
        out: Hits | None = None,
        **selection: Unpack[Selection],
    ) -> Hits:
        """Casts the pattern's rays from each pose. The result's t is the range or the depth.

        Results have the shape of the poses and then of the pattern. A miss gets `miss_value`, by
        default inf. Where `active` is false, a sensor's part of `out` stays as it is.
        """
        outputs = self._outputs(out, fields, ("t",))
        if active is not None and any(array is None for array in outputs.values()):
            raise TypeError("active needs out, to hold the results of the sensors that rest")
        found = _core.sense(
            self._tree,
            outputs,
            pattern=pattern._pattern,
            min_range=min_range,
            max_range=max_range,
            miss_value=miss_value,
            active=active,
            **pose_arguments(transforms),
            **selection,
        )
        return Hits(**found)

    def closest_point(
        self,
        points: Array,
        max_distance: Array = None,
        *,
        sign: Sign = "none",
        fields: Fields = None,
        out: Closest | None = None,
        **selection: Unpack[Selection],
    ) -> Closest:
        """Finds the distance, face, point and uv of the closest point within `max_distance`.

        `sign` is as for `signed_distance`.
        """
        outputs = self._outputs(out, fields, ("distance", "face", "point", "uv", *self._names))
        found = _core.closest_point(
            self._tree, outputs, points=points, max_distance=max_distance, sign=sign, **selection
        )
        return Closest(**found)

    def signed_distance(
        self,
        points: Array,
        max_distance: Array = None,
        *,
        sign: Sign = "winding",
        out: Array = None,
        **selection: Unpack[Selection],
    ) -> Array:
        """The distance to the surface, which is infinite beyond `max_distance`.

        With the sign "winding" it is negative where `contains` is true. With "side" it is negative
        behind the closest faces, which suits sheets and terrain. With "none" it has no sign.
        """
        found = self.closest_point(
            points,
            max_distance,
            sign=sign,
            fields="distance",
            out=Closest(distance=out),
            **selection,
        )
        return found.distance

    def contains(
        self, points: Array, *, out: Array = None, **selection: Unpack[Selection]
    ) -> Array:
        """Whether each point is inside: whether its winding number is beyond 0.5 either way."""
        return _core.contains(self._tree, {"out": out}, points=points, **selection)["out"]

    def winding_number(
        self, points: Array, *, out: Array = None, **selection: Unpack[Selection]
    ) -> Array:
        """How often the surface wraps each point: exact if it is closed, else within 0.01."""
        return _core.winding_number(self._tree, {"out": out}, points=points, **selection)["out"]

    def distance_grid(
        self,
        origin: float | Sequence[float],
        spacing: float | Sequence[float],
        shape: int | Sequence[int],
        *,
        sign: Sign = "winding",
        band: float | None = None,
        like: Array = None,
        out: Array = None,
        **selection: Unpack[Selection],
    ) -> Array:
        """The signed distance at origin + (i, j, k) * spacing, as an array of `shape`.

        Distances are clamped to `band` if there is one, which is much faster.
        """
        return _core.distance_grid(
            self._tree,
            {"out": out},
            origin=np.broadcast_to(origin, 3).tolist(),
            spacing=np.broadcast_to(spacing, 3).tolist(),
            shape=np.broadcast_to(shape, 3).tolist(),
            sign=sign,
            band=band,
            like=like,
            **selection,
        )["out"]

    def nearest(
        self,
        queries: Array,
        k: int,
        max_distance: Array = None,
        *,
        fields: Fields = None,
        out: Nearest | None = None,
        **selection: Unpack[Selection],
    ) -> Nearest:
        """Finds the index and distance, (..., k), of the nearest faces or points, in order."""
        outputs = self._outputs(out, fields, ("index", "distance", *self._names))
        found = _core.nearest(
            self._tree, outputs, points=queries, k=k, max_distance=max_distance, **selection
        )
        return Nearest(**found)

    def within(
        self,
        queries: Array,
        radius: Array,
        *,
        capacity: int | None = None,
        fields: Fields = None,
        out: Found | None = None,
        **selection: Unpack[Selection],
    ) -> Found:
        """Lists the index and distance of the faces or points within `radius`, nearest first."""
        outputs = self._lists(out, fields, ("index", "distance", *self._names))
        found = _core.within(
            self._tree, outputs, points=queries, radius=radius, capacity=capacity, **selection
        )
        return Found(**found)

    def overlaps(
        self,
        lower: Array,
        upper: Array,
        *,
        face_boxes: bool = False,
        capacity: int | None = None,
        fields: Fields = None,
        out: Found | None = None,
        **selection: Unpack[Selection],
    ) -> Found:
        """Lists the index of each face that touches each box; with `face_boxes`, whose box does."""
        found = _core.overlap_boxes(
            self._tree,
            self._lists(out, fields, ("index", *self._names)),
            lower=lower,
            upper=upper,
            face_boxes=face_boxes,
            capacity=capacity,
            **selection,
        )
        return Found(**found)

    def overlaps_spheres(
        self,
        centres: Array,
        radius: Array,
        *,
        capacity: int | None = None,
        fields: Fields = None,
        out: Found | None = None,
        **selection: Unpack[Selection],
    ) -> Found:
        """Lists the index of each face that touches each ball. A solid includes its inside."""
        outputs = self._lists(out, fields, ("index", *self._names))
        found = _core.overlap_spheres(
            self._tree, outputs, points=centres, radius=radius, capacity=capacity, **selection
        )
        return Found(**found)

    def locate(
        self,
        points: Array,
        *,
        fields: Fields = None,
        out: Location | None = None,
        **selection: Unpack[Selection],
    ) -> Location:
        """Finds the index of the tetrahedron that holds each point, and its vertices' weights."""
        outputs = self._outputs(out, fields, ("index", "weights", *self._names))
        return Location(**_core.locate(self._tree, outputs, points=points, **selection))


def _rays(
    origins: Array,
    directions: Array,
    t_min: Array,
    t_max: Array,
    ignore: Array,
    options: RayOptions,
) -> dict[str, Array]:
    return {
        "origins": origins,
        "directions": directions,
        "t_min": t_min,
        "t_max": t_max,
        "ignore": ignore,
        **options,
    }
