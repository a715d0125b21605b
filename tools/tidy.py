#!/usr/bin/env python3
"""Runs clang-tidy, in parallel, on each source in every way that the build compiles it."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# Built only where the peer's library is installed.
OPTIONAL = ROOT / "bench" / "peers"

FLAGS_WITH_VALUE = ("-isystem", "-include", "-x")
FLAG_PREFIXES = ("-D", "-U", "-I", "-isystem=", "-std=", "-m", "-Wall", "-Wextra", "-Wshadow")


class Unit(NamedTuple):
    source: Path
    flags: tuple[str, ...]


def expand_option_files(words: Sequence[str], folder: Path) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        if word == "--options-file":
            yield from shlex.split((folder / next(remaining)).read_text())
        else:
            yield word


def parsing_flags(words: Iterator[str]) -> Iterator[str]:
    """Keeps what decides how a source parses, which gcc, nvcc and clang spell alike."""
    for word in words:
        if word in FLAGS_WITH_VALUE:
            value = next(words)
            yield from (word, "cuda" if (word, value) == ("-x", "cu") else value)
        elif word.startswith(FLAG_PREFIXES) and not word.startswith("-maxrregcount"):
            yield word.replace("-isystem=", "-isystem")


def cuda_flags(nvcc: str) -> list[str]:
    """The device pass parses host functions too, and alone sees code under __CUDA_ARCH__."""
    plan = subprocess.run(
        [nvcc, "--dryrun", "-E", "-x", "cu", os.devnull], capture_output=True, text=True, check=True
    )
    toolkit = Path(plan.stderr.partition("#$ TOP=")[2].splitlines()[0]).resolve()
    return [
        f"--cuda-path={toolkit}",
        f"-isystem{toolkit}/include/cccl",
        "--cuda-device-only",
        "--cuda-gpu-arch=sm_90",
        "-Wno-unknown-cuda-version",
    ]


def compiled_units(build: Path) -> set[Unit]:
    units = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        flags = list(parsing_flags(expand_option_files(words, Path(entry["directory"]))))
        if "cuda" in flags:
            flags += cuda_flags(compiler)
        units.add(Unit(Path(entry["file"]).resolve(), tuple(flags)))
    return units


def is_clean(unit: Unit) -> bool:
    command = ["clang-tidy-22", "--quiet", str(unit.source), "--", *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(shlex.join(command), result.stdout + result.stderr, sep="\n", flush=True)
    return result.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--build",
        type=Path,
        action="append",
        required=True,
        help="a configured folder; a later one serves the sources that earlier ones leave out",
    )
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()

    unbuilt = {source.resolve() for source in arguments.sources}
    units: list[Unit] = []
    for build in arguments.build:
        units += sorted(unit for unit in compiled_units(build) if unit.source in unbuilt)
        unbuilt -= {unit.source for unit in units}
    for source in sorted(unbuilt):
        print(f"{source}: not checked, as no build compiles it", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(is_clean, units))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} compilations are clean")
    if not all(clean) or any(source.parent != OPTIONAL for source in unbuilt):
        sys.exit(1)


if __name__ == "__main__":
    main()
