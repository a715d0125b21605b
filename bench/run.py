#!/usr/bin/env python3
"""Runs the benchmark and prints each cell's milliseconds and its speed over the fastest peer's.

Other options, such as --workloads and --quality, go to the timing program; see its --help.
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import results
import scenes
import study_table
from results import Cell, Row

SMALLER = ["bunny", "pine", "sponza", "gearbox", "dragon"]
SCENE_SETS = {
    "smaller": SMALLER,
    "main": [*SMALLER, "dragon-3x2x2"],
    "second": ["sibenik", "palm", "buggy"],
    "changed": [
        f"{mesh}-{how}" for how in ("rotated", "shuffled") for mesh in ("sponza", "dragon")
    ],
}
DEFAULT_SCENES = {"cuda": "main", "cpu": "smaller"}
PEERS = {"cuda": "warp", "cpu": "embree"}
STUDY_SCENES = {
    "choose": ["smaller"],
    "keys": ["dragon"],
    "many": [],
    "huge": [],
    "instance": ["smaller"],
    "pairs": ["smaller"],
    "open": ["smaller"],
    "poses": ["bunny", "gearbox", "dragon"],
    "sizes": [],
    "memory": ["main", "second"],
    "machine": [],
    "growth": [],
}
# The timing program's other options change the trees, so their times are not the recorded cells.
RECORDED_OPTIONS = {"--workloads", "--faces", "--poses", "--queries", "--runs", "--threads"}
NO_EMBREE = (
    "No CPU peer: only boxwood_bench_embree has one, and it is built where Embree 4 is found. "
    "Install Embree 4, or micromamba so that `make bench` can fetch it."
)


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("program", type=Path, help="boxwood_bench, or one with a peer")
    parser.add_argument(
        "--peers", action="store_true", help="take the program beside it that has the device's peer"
    )
    parser.add_argument("--device", choices=DEFAULT_SCENES, help="default: each that is there")
    parser.add_argument(
        "--meshes", type=Path, default=Path("../shared/meshes"), help="a folder of NAME.ply[.xz]"
    )
    parser.add_argument("--cache", type=Path, default=Path("build/scenes"), help="for the scenes")
    parser.add_argument(
        "--scenes",
        help=f"scenes or sets ({', '.join(SCENE_SETS)}), with commas between; "
        "default: main on the GPU, smaller on the CPU",
    )
    parser.add_argument("--study", choices=STUDY_SCENES, help="in place of the workloads")
    parser.add_argument("--results", type=Path, help="write the TSV files to this folder")
    arguments, options = parser.parse_known_args()
    names = {word.partition("=")[0] for word in options if word.startswith("--")}
    if arguments.results and (others := names - RECORDED_OPTIONS):
        print(f"With {', '.join(sorted(others))}, no results are written.", file=sys.stderr)
        arguments.results = None
    return arguments, options


def present_devices(program: Path) -> list[str]:
    probe = subprocess.run([program, "--device", "cuda"], capture_output=True, check=False)
    if probe.returncode == 0:
        return ["cuda", "cpu"]
    print("Timing the CPU alone.", probe.stderr.decode().strip(), file=sys.stderr)
    return ["cpu"]


def time_rows(command: Sequence[str | Path]) -> tuple[list[Row], bool]:
    """Returns the timing program's rows, and whether every check passed."""
    rows = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for row in results.parse_rows(process.stdout or []):
            rows.append(row)
            if sys.stderr.isatty():
                print(*list(row.values())[1:3], end="\033[K\r", file=sys.stderr)
    return rows, process.returncode == 0


def report_workloads(program: Path, device: str, rows: Sequence[Row], folder: Path | None) -> None:
    cells = [Cell.parse(row) for row in rows]
    if device == "cuda":
        cells = [replace(cell, device=results.short_name(cell.device)) for cell in cells]
    elif "embree" not in program.name:
        print(NO_EMBREE, file=sys.stderr)
    shown = results.with_gpu_peers(cells) if device == "cuda" else cells
    print(results.table(shown), end="\n\n", flush=True)
    if folder:
        write = results.write_gpu if device == "cuda" else results.write_cpu
        write(folder, cells)


def run_device(device: str, arguments: argparse.Namespace, options: Sequence[str]) -> bool:
    study = arguments.study
    default = STUDY_SCENES[study] if study else [DEFAULT_SCENES[device]]
    chosen = arguments.scenes.split(",") if arguments.scenes else default
    names = [scene for name in chosen for scene in SCENE_SETS.get(name, [name])]
    folders = scenes.generate(arguments.meshes, arguments.cache, names)
    options = [*options, "--study", study] if study else options
    program = arguments.program.with_name(f"{arguments.program.name}_{PEERS[device]}")
    program = program if arguments.peers and program.exists() else arguments.program
    rows, passed = time_rows([program, "--device", device, *options, *folders])
    folder = arguments.results if passed else None
    if rows and study:
        study_table.report(f"{study}-{device}", rows, folder, in_parts=study == "sizes")
    elif rows:
        report_workloads(program, device, rows, folder)
    return passed


def main() -> None:
    arguments, options = parse_arguments()
    arguments.program = arguments.program.absolute()
    try:
        for device in (
            [arguments.device] if arguments.device else present_devices(arguments.program)
        ):
            if not run_device(device, arguments, options):
                sys.exit(f"bench: the {device} run failed, and its results were not written")
    except (OSError, ValueError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
