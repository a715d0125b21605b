"""Rays, distances, neighbours and collisions on the GPU and the CPU.

Build a `Mesh`, `Points` or `Scene` from arrays of NumPy, PyTorch, CuPy or JAX, and query it with
the same. `Tree` describes what all queries share, and `boxwood.torch` adds gradients.
"""

import pathlib as _pathlib

from . import _core
from ._devices import DeviceInfo, device_info, devices, empty_cache, set_threads
from ._faces import Faces
from ._options import BuildOptions, Geometry, Poses, RayOptions, Selection
from ._pattern import Pattern
from ._results import (
    AllHits,
    Clearance,
    Closest,
    Collisions,
    Found,
    Hits,
    Info,
    Location,
    Nearest,
    NearPairs,
    Nodes,
    Pairs,
    Report,
    Samples,
)
from ._scene import Scene, load
from ._shapes import Boxes, Capsules, Compound, Mesh, Points, Spheres, Tetrahedra, build_many
from ._tree import Tree

__version__ = _core.VERSION

__all__ = [
    "AllHits",
    "Boxes",
    "BuildOptions",
    "Capsules",
    "Clearance",
    "Closest",
    "Collisions",
    "Compound",
    "DeviceInfo",
    "Faces",
    "Found",
    "Geometry",
    "Hits",
    "Info",
    "Location",
    "Mesh",
    "NearPairs",
    "Nearest",
    "Nodes",
    "Pairs",
    "Pattern",
    "Points",
    "Poses",
    "RayOptions",
    "Report",
    "Samples",
    "Scene",
    "Selection",
    "Spheres",
    "Tetrahedra",
    "Tree",
    "build_many",
    "device_info",
    "devices",
    "empty_cache",
    "get_include",
    "load",
    "set_threads",
]


def get_include() -> str:
    """The folder to compile your own kernels with, so that they find <boxwood/device.h>."""
    return str(_pathlib.Path(_core.__file__).parent / "include")
