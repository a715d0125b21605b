#!/usr/bin/env python3
"""Times the Python package on the CPU beside Open3D, libigl, SciPy and trimesh with embreex."""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import igl
import numpy as np
import open3d
import trimesh
from scipy.spatial import KDTree

import boxwood
import scenes
from run import SMALLER
from scenes import read

SAMPLE = 32  # a slow peer gets one query in this many, and its time is scaled up


@dataclass(frozen=True)
class Timing:
    ms: float
    answers: Any


def timed(call: Callable[[], Any], factor: int = 1) -> Timing:
    """The median of three runs after one warm-up."""
    answers, times = call(), []
    for _ in range(3):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return Timing(statistics.median(times) * 1e3 * factor, answers)


def libigl_distances(vertices: Any, faces: Any, points: Any) -> Timing:
    """It builds its trees in every call, so the time of a call with one point is taken off."""
    arrays = vertices.astype(np.float64), faces.astype(np.int64)
    sign = igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER
    sample = points[::SAMPLE].astype(np.float64)
    build = timed(lambda: igl.signed_distance(sample[:1], *arrays, sign), SAMPLE)
    whole = timed(lambda: igl.signed_distance(sample, *arrays, sign)[2], SAMPLE)
    # It scales a distance by the winding number, so its closest points are compared.
    return Timing(whole.ms - build.ms, np.linalg.norm(whole.answers - sample, axis=1))


def open3d_distances(vertices: Any, faces: Any, points: Any) -> Timing:
    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(vertices, faces.astype(np.uint32))
    sample = np.ascontiguousarray(points[::SAMPLE])
    return timed(lambda: scene.compute_signed_distance(sample).numpy(), SAMPLE)


def measure(folder: Path) -> dict[str, tuple[Timing, Timing]]:
    """Boxwood's timing and the peer's. Their answers are for the same queries."""
    vertices, faces = read(folder, "vertices.f32"), read(folder, "faces.i32")
    far, near = read(folder, "far.f32"), read(folder, "near.f32")
    origins, directions = np.hsplit(read(folder, "bounce.f32", 6), 2)
    mesh = boxwood.Mesh(vertices, faces, quality="high")
    embreex = trimesh.ray.ray_pyembree.RayMeshIntersector(
        trimesh.Trimesh(vertices, faces, process=False)
    )
    distances = timed(lambda: mesh.signed_distance(far)[::SAMPLE])
    return {
        "sdf\tOpen3D": (distances, open3d_distances(vertices, faces, far)),
        "sdf\tlibigl": (distances, libigl_distances(vertices, faces, far)),
        "build+knn8\tSciPy": (
            timed(lambda: boxwood.Points(vertices).nearest(near, 8).distance),
            timed(lambda: KDTree(vertices).query(near, 8, workers=-1)[0]),
        ),
        "bounce\ttrimesh": (
            timed(lambda: mesh.raycast(origins, directions, fields="face").face[::SAMPLE] >= 0),
            timed(
                lambda: embreex.intersects_first(origins[::SAMPLE], directions[::SAMPLE]) >= 0,
                SAMPLE,
            ),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=Path, default=Path("../shared/meshes"))
    parser.add_argument("--cache", type=Path, default=Path("build/scenes"))
    parser.add_argument("--scenes", default=",".join(SMALLER))
    arguments = parser.parse_args()
    print("workload\tpeer\tscene\tms\tpeer_ms\tratio")
    for folder in scenes.generate(arguments.meshes, arguments.cache, arguments.scenes.split(",")):
        for name, (ours, theirs) in measure(folder).items():
            # The peers' signs differ on open meshes.
            means = [float(np.abs(timing.answers).mean()) for timing in (ours, theirs)]
            if not math.isclose(means[0], means[1], rel_tol=0.02):
                raise SystemExit(f"{name} on {folder.name}: the mean answers are {means}")
            times = f"{ours.ms:.1f}\t{theirs.ms:.1f}\t{theirs.ms / ours.ms:.2f}"
            print(name, folder.name, times, sep="\t", flush=True)


if __name__ == "__main__":
    main()
