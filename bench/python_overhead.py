#!/usr/bin/env python3
"""Times `Mesh.raycast` on 100 rays, beside the C call with the same arrays and outputs."""

import argparse
import ctypes
import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import boxwood

RAY_COUNT = 100
CALL_COUNT = 100
FLOAT32, INT32 = 0, 5


def view(array: Any, on_gpu: bool) -> list[int]:
    """A `bxw_view` of a packed array, as 64-bit words."""
    if hasattr(array, "data_ptr"):
        address = array.data_ptr()
    else:
        address = array.data.ptr if on_gpu else array.ctypes.data
    kind = INT32 if "int32" in str(array.dtype) else FLOAT32
    return [address, 4 * int(np.prod(array.shape[1:])), 4, kind | on_gpu << 32]


def struct(*words: int) -> Any:
    """The rest of its fields are zero."""
    return (ctypes.c_int64 * 64)(*words)


def microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    """A round is too short to fill a GPU's queue, so this is the host's time alone."""
    rounds = []
    for _ in range(200):
        start = time.perf_counter()
        for _ in range(CALL_COUNT):
            call()
        rounds.append(time.perf_counter() - start)
        wait()
    return statistics.median(rounds) / CALL_COUNT * 1e6


def measure(library: ctypes.CDLL, framework: str, device: str) -> tuple[float, float]:
    module, on_gpu = importlib.import_module(framework), device == "cuda"
    place = {"device": device} if framework == "torch" else {}
    corners = module.asarray(np.eye(3, dtype=np.float32), **place)
    rays = module.asarray(np.ones((RAY_COUNT, 3), np.float32), **place)
    down = -rays
    mesh = boxwood.Mesh(corners)
    hits = mesh.raycast(rays, down)

    context, tree = ctypes.c_void_p(), ctypes.c_void_p()
    geometry = struct(*view(corners, on_gpu), 3, 0, 0, 0, 0, 1)
    inputs = struct(RAY_COUNT, *view(rays, on_gpu), *view(down, on_gpu))
    arrays = hits.t, hits.face, hits.uv, hits.normal
    outputs = struct(*(word for array in arrays for word in view(array, on_gpu)))
    if (
        library.bxw_context_create(struct(on_gpu), ctypes.byref(context), None)
        or library.bxw_tree_build(context, geometry, None, ctypes.byref(tree), None)
        or library.bxw_tree_raycast(context, tree, inputs, outputs, None)
    ):
        raise RuntimeError("the C call failed")

    def wait() -> None:
        library.bxw_context_wait(context, None)

    return (
        microseconds(lambda: mesh.raycast(rays, down), wait),
        microseconds(lambda: library.bxw_tree_raycast(context, tree, inputs, outputs, None), wait),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libboxwood.so")
    parser.add_argument("places", nargs="+", help="such as numpy:cpu, torch:cuda or cupy:cuda")
    arguments = parser.parse_args()
    library = ctypes.CDLL(arguments.library)
    print("place\tpython_us\tc_us\toverhead_us")
    for place in arguments.places:
        python, c = measure(library, *place.split(":"))
        print(f"{place}\t{python:.1f}\t{c:.1f}\t{python - c:.1f}")


if __name__ == "__main__":
    main()
