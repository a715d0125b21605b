"""Runs libFuzzer on the readers. Inputs that it keeps, and those that fail, go to BUILD/fuzz/."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BOXWOOD, CUBE_FACES, CUBE_VERTICES, ENCODINGS, npy, ply, ply_elements
from test_meshes import CONCAVE, binary_stl, obj, off, text_stl

# A pipe holds at least a page, and the harness fills one before it is read.
FILE_BYTES = 4096
TREE_BYTES = 16384
POLYGON = (CONCAVE, [range(len(CONCAVE))])
RAYS = ["x", "y", "z", "nx", "ny", "nz"]


def ply_seeds():
    for encoding in ENCODINGS:
        yield ply(CUBE_VERTICES, CUBE_FACES, encoding)
        yield ply(*POLYGON, encoding, "float", "ushort uint")
        vertex = ("vertex", [f"float {name}" for name in RAYS], [range(6)] * 3)
        strips = ("tristrips", ["list int int vertex_indices", "uchar red"], [[[0, 1, 2, -1], 7]])
        yield ply_elements([vertex, strips], encoding)


def npy_seeds():
    for shape in [(8, 3), (4, 6), (6, 4), (2, 4, 3), (4, 2, 3)]:
        yield npy(range(24), shape, "<f4")
        yield npy(range(24), shape, ">i2", fortran=True, version=2)


FILE_SEEDS = {
    "ply": list(ply_seeds()),
    "obj": [obj(), obj(*POLYGON), "g a # b\nvt 0 0\n" + obj(corner=lambda i: f"\\\n{i - 8}/1/1")],
    "off": [off(), off(*POLYGON, start="COFF\n# a\n", end=" 0.5 0.5 0.5 1")],
    "stl": [text_stl(), binary_stl(), binary_stl(b"solid")],
    "npy": list(npy_seeds()),
    "csv": [
        "0.25,0.5,3,0,0,-1\n5E-1,nan,-inf,1,1,1\n",
        '\ufeffsep=;\r\n"X (m)";Y [m];Z\r\nm;m;m\r\n0,25;"0,5";3\r\n',
        "2\n0.25 0.5 3 -90 # a\n0.5 0.25 -1 -80\n",
        "Pt\tNorthing\tEasting\tElev.\tCode\n1\t0.5\t0.25\t3\tA\n",
        "// ox|oy|oz|dx|dy|dz\n1|2|3|4|5|6\n",
        "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n",
    ],
}
TARGETS = [*FILE_SEEDS, "saved"]


def file_seeds(suffix):
    for seed in FILE_SEEDS[suffix]:
        for call in range(12):
            yield bytes([call]) + (seed.encode() if isinstance(seed, str) else seed)


def tree_seeds(folder):
    yield (Path(__file__).parents[1] / "data" / "version1.bxw").read_bytes()
    mesh, tree = folder / "seed.ply", folder / "seed.bxw"
    for content in [ply(CUBE_VERTICES, CUBE_FACES), ply(*POLYGON, "binary_big_endian", "float")]:
        mesh.write_bytes(content)
        for layout in ["binary", "wide4", "wide8", "compact"]:
            command = [BOXWOOD, "build", mesh, "--layout", layout, "-o", tree]
            subprocess.run(command, check=True, capture_output=True)
            yield tree.read_bytes()


def survives(target, seconds):
    folder = BOXWOOD.parent / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    is_tree = target == "saved"
    for number, seed in enumerate(tree_seeds(folder) if is_tree else file_seeds(target)):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    command = [
        BOXWOOD.parent / ("fuzz_saved" if is_tree else "fuzz_files"),
        f"-max_len={TREE_BYTES if is_tree else FILE_BYTES}",
        f"-max_total_time={seconds}",
        "-rss_limit_mb=1024",
        "-timeout=1",
        "corpus",
    ]
    environment = {**os.environ, "BOXWOOD_FUZZ_FILE": f"input.{target}"}
    log = folder / "log"
    with log.open("w") as errors:
        result = subprocess.run(command, cwd=folder, env=environment, stderr=errors, check=False)
    outcome = log.read_text(errors="replace").splitlines()[-1]
    print(f"{target}: {f'FAILED, see {log}' if result.returncode else outcome}", flush=True)
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, required=True, help="for each target")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; default: all")
    arguments = parser.parse_args()
    targets = arguments.targets or TARGETS
    if unknown := set(targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        survived = list(pool.map(lambda target: survives(target, arguments.seconds), targets))
    sys.exit(not all(survived))


if __name__ == "__main__":
    main()
