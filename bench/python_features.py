#!/usr/bin/env python3
"""Times the features through Python, with host and device arrays, and through the command line.

A cell is a whole call with its usual fields and new result arrays, or a whole process on NPY files.
Its first output must be the same from every place.
"""

import argparse
import importlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import boxwood
import scenes
import study_table
from results import Row

LONG_RUN_MS = 30


@dataclass(frozen=True)
class Inputs:
    """The arrays are all of one framework, and the trees on the device that is timed."""

    vertices: Any
    faces: Any
    origins: Any
    directions: Any
    far: Any
    near: Any
    mesh: boxwood.Mesh
    cloud: boxwood.Points
    radius: float


def build(given: Inputs) -> None:
    boxwood.Mesh(given.vertices, given.faces, device=given.mesh.device)


Feature = Callable[[Inputs], Any]
OF_MESH: dict[str, Feature] = {
    "build": build,
    "refit": lambda given: given.mesh.refit(given.vertices),
    "self-intersect": lambda given: given.mesh.self_intersections(like=given.far).second,
}
OF_BATCH: dict[str, Feature] = {
    "bounce": lambda given: given.mesh.raycast(given.origins, given.directions).t,
    "shadow": lambda given: given.mesh.occluded(given.origins, given.directions),
    "all-hits": lambda given: given.mesh.all_hits(given.origins, given.directions).t,
    "far": lambda given: given.mesh.closest_point(given.far).distance,
    "sdf": lambda given: given.mesh.signed_distance(given.far),
    "contains": lambda given: given.mesh.contains(given.far),
    "knn8": lambda given: given.cloud.nearest(given.near, 8).distance,
    "radius": lambda given: given.cloud.within(given.near, given.radius).distance,
    "sample": lambda given: given.mesh.sample(len(given.far), like=given.far).point,
}
# Run in the folder of write_files.
COMMANDS = {
    "build": ["build", "mesh.ply", "-o", "out.bxw"],
    "self-intersect": ["collide", "mesh.ply", "-o", "out.npy"],
    "bounce": ["raycast", "mesh.ply", "rays.npy", "-o", "out.npy"],
    "far": ["distance", "mesh.ply", "far.npy", "-o", "out.npy"],
    "sdf": ["distance", "mesh.ply", "far.npy", "--sign", "winding", "-o", "out.npy"],
}


def median_ms(call: Callable[[], object]) -> float:
    """Of 9 runs after one warm-up, or of 3 where a run is long."""
    call()
    times: list[float] = []
    while len(times) < (3 if times and min(times) > LONG_RUN_MS else 9):
        start = time.perf_counter()
        call()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


class Place:
    """A framework, whose arrays are on the host or on the GPU."""

    def __init__(self, name: str) -> None:
        self.module = importlib.import_module(name)
        self.name = name

    def put(self, array: Any) -> Any:
        options = {"device": "cuda"} if self.name == "torch" else {}
        return self.module.asarray(np.ascontiguousarray(array), **options)

    def get(self, array: Any) -> Any:
        if self.name == "numpy":
            return array
        return array.cpu().numpy() if self.name == "torch" else array.get()

    def run(self, feature: Feature, given: Inputs) -> Any:
        answers = feature(given)
        if self.name == "torch":
            self.module.cuda.synchronize()
        elif self.name == "cupy":
            self.module.cuda.runtime.deviceSynchronize()
        return answers


def read_inputs(folder: Path, count: int, place: Place, device: str) -> Inputs:
    vertices, faces = scenes.read(folder, "vertices.f32"), scenes.read(folder, "faces.i32")
    queries = [
        *np.hsplit(scenes.read(folder, "bounce.f32", 6, count), 2),
        *(scenes.read(folder, name, 3, count) for name in ("far.f32", "near.f32")),
    ]
    edges = vertices[faces[::97, 0]] - vertices[faces[::97, 1]]
    origins, directions, far, near = map(place.put, queries)
    return Inputs(
        place.put(vertices),
        place.put(faces),
        origins,
        directions,
        far,
        near,
        boxwood.Mesh(vertices, faces, device=device),
        boxwood.Points(vertices, device=device),
        2 * float(np.median(np.linalg.norm(edges, axis=1))),
    )


def write_files(given: Inputs, folder: Path) -> None:
    scenes.write_mesh(scenes.Mesh(given.vertices, given.faces), folder / "mesh.ply")
    np.save(folder / "rays.npy", np.hstack([given.origins, given.directions]))
    np.save(folder / "far.npy", given.far)


def command_ms(command: list[str | Path], folder: Path, expected: Any) -> float:
    """One run: starting CUDA takes most of it, and no run warms the next."""
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    ms = 1e3 * (time.perf_counter() - start)
    if expected is not None:
        column = np.load(folder / "out.npy")[:, int(command[1] == "collide")]
        if len(column) != len(expected) or not np.allclose(column, expected, 1e-4, 1e-6):
            raise SystemExit(f"{command[1]} answers otherwise than Python")
    return ms


def measure(
    scene: Path, features: dict[str, Feature], count: int, arguments: argparse.Namespace
) -> Iterator[Row]:
    places = [Place(name) for name in ["numpy", *arguments.frameworks]]
    inputs = [read_inputs(scene, count, place, arguments.device) for place in places]
    with tempfile.TemporaryDirectory() as folder:
        write_files(inputs[0], Path(folder))
        for name, feature in features.items():
            case = f"{name}/{count}" if features is OF_BATCH else name
            row = {"device": arguments.label, "scene": scene.name, "case": case}
            expected = feature(inputs[0])
            for place, given in zip(places, inputs, strict=True):
                call = partial(place.run, feature, given)
                if expected is not None and not np.array_equal(place.get(call()), expected):
                    raise SystemExit(f"{case} on {scene.name} answers otherwise in {place.name}")
                row[place.name] = f"{median_ms(call):.3f}"
            row["command"] = "0"
            if arguments.command and name in COMMANDS and count in (1, scenes.POINT_COUNT):
                command = [arguments.command.absolute(), *COMMANDS[name]]
                ms = command_ms([*command, "--device", arguments.device], Path(folder), expected)
                row["command"] = f"{ms:.0f}"
            yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frameworks", nargs="*", help="torch or cupy, beside NumPy")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--command", type=Path, help="the program boxwood")
    parser.add_argument("--meshes", type=Path, default=Path("../shared/meshes"))
    parser.add_argument("--cache", type=Path, default=Path("build/scenes"))
    parser.add_argument("--scene", default="dragon")
    parser.add_argument("--results", type=Path, help="write the TSV file to this folder")
    arguments = parser.parse_args()
    arguments.label = boxwood.device_info(arguments.device).name
    (scene,) = scenes.generate(arguments.meshes, arguments.cache, [arguments.scene])
    rows = list(measure(scene, OF_MESH, 1, arguments))
    for count in (1, 1000, scenes.POINT_COUNT):
        rows += measure(scene, OF_BATCH, count, arguments)
    study_table.report(f"features-{arguments.device}", rows, arguments.results)


if __name__ == "__main__":
    main()
