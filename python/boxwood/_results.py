"""What queries return. A field that was not asked for is None."""

from dataclasses import dataclass, field

from ._frameworks import Array, framework_of


class Result:
    """Pass one as `out=`, and the query writes into the arrays that it has."""

    def _arrays(self) -> dict[str, Array]:
        return {
            name: array
            for name, array in vars(self).items()
            if array is not None and not name.startswith("_")
        }

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={array!r}" for name, array in self._arrays().items())
        return f"{type(self).__name__}({shown})"


@dataclass(eq=False, repr=False, kw_only=True)
class Lists(Result):
    """A list for each query, flattened. That of query i is from offsets[i] to offsets[i + 1].

    The offsets are true whatever the capacity. If `total` is above it, the other arrays hold the
    first items; if below, their further rows are not written.
    """

    offsets: Array = None

    @property
    def total(self) -> int:
        """The items that were found. On a GPU, reading it waits."""
        return int(self.offsets[-1])

    @property
    def query(self) -> Array:
        """The query of each item. Rows past the total get the number of queries."""
        sizes = [len(array) for name, array in self._arrays().items() if name != "offsets"]
        count = sizes[0] if sizes else self.total
        return framework_of(self.offsets).search_rows(self.offsets, count)


@dataclass(eq=False, repr=False, kw_only=True)
class Named(Result):
    """`geometry` is the place in a Compound. `instance` is the id in a scene; in nested scenes it
    has a last axis of ids, outermost first. Both are -1 for nothing."""

    geometry: Array = None
    instance: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Hits(Named):
    """Where rays hit.

    t: the hit is at origin + t * direction; inf for a miss.
    face: -1 for a miss.
    uv: (..., 2); the hit is (1 - u - v) * a + u * b + v * c on the triangle (a, b, c).
    normal: (..., 3), of unit length along (b - a) x (c - a); 0 for a miss.
    front: whether the ray runs against the normal.
    steps: the nodes and faces visited.
    """

    t: Array = None
    face: Array = None
    uv: Array = None
    normal: Array = None
    front: Array = None
    steps: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class AllHits(Hits, Lists):
    """Every crossing of each ray, nearest first. It has no `steps`."""


@dataclass(eq=False, repr=False, kw_only=True)
class Samples(Named):
    """Points of a surface: `point` is (..., 3), and the rest is as in Hits."""

    point: Array = None
    face: Array = None
    uv: Array = None
    normal: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Closest(Samples):
    """Closest points. With nothing found, the distance is inf, the face -1 and the point NaN."""

    distance: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Nearest(Named):
    """The faces or points `index`, at `distance`. Places that are left over get -1 and inf."""

    index: Array = None
    distance: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Found(Nearest, Lists):
    """The faces or points that each query finds. Overlaps have no distance."""


@dataclass(eq=False, repr=False, kw_only=True)
class Location(Named):
    """The tetrahedron `index` that holds each point, or -1; `weights` of its vertices, (..., 4)."""

    index: Array = None
    weights: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Pairs(Lists):
    """Pairs of faces. There is a list of `second` for each pose and each face of the first tree."""

    second: Array = None
    _face_count: int = field(default=1, init=False)

    @property
    def first(self) -> Array:
        """The face of the first tree in each pair."""
        return self.query % self._face_count

    @property
    def pose(self) -> Array:
        """The index of each pair's transform."""
        return self.query // self._face_count


@dataclass(eq=False, repr=False, kw_only=True)
class NearPairs(Lists):
    """A list for each face of the first tree. `vertices` is (total, 4): those of the first tree,
    then those of the second. `face` is that of the second."""

    vertices: Array = None
    face: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Clearance(Result):
    """The least distance in each pose, and where it is; points are in the second tree's frame."""

    distance: Array = None
    first_face: Array = None
    second_face: Array = None
    first_point: Array = None
    second_point: Array = None


@dataclass(eq=False, repr=False, kw_only=True)
class Collisions(Result):
    """For each pose, whether the `surfaces` meet; and the `solids`, as when one holds the other."""

    surfaces: Array = None
    solids: Array = None


@dataclass(frozen=True)
class Info:
    """The fields of `bxw_tree_info`. A quad counts as two faces."""

    builder: str
    layout: str
    geometry_count: int
    face_count: int
    inactive_count: int
    pair_count: int
    instance_count: int
    world_count: int
    nesting: int
    node_count: int
    leaf_count: int
    bytes: int
    mesh_bytes: int
    depth: int
    sah_cost: float
    lower: tuple[float, float, float]
    upper: tuple[float, float, float]
    level_offsets: tuple[int, ...]
    level_areas: tuple[float, ...]
    phase_ms: dict[str, float]


@dataclass(frozen=True, eq=False)
class Nodes:
    """The NumPy arrays of `bxw_tree_arrays`: but for `faces`, a row a node, breadth first."""

    boxes: Array
    parents: Array
    children: Array
    ranges: Array
    joined_areas: Array
    faces: Array


@dataclass(frozen=True, eq=False)
class Report:
    """A mesh's defects. `defects` is a NumPy array with these bits for each face."""

    OPEN = 1
    FLIPPED = 2
    BRANCHED = 4
    ZERO_AREA = 8

    edge_count: int
    open_edge_count: int
    branched_edge_count: int
    flipped_face_count: int
    zero_area_face_count: int
    defects: Array

    @property
    def closed(self) -> bool:
        """Whether it has no open edge and no flipped face."""
        return not (self.open_edge_count or self.flipped_face_count)
