"""The example that spreads queries over Dask's workers."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "dask_distances.py"


def test_the_dask_example_finds_the_octahedron():
    pytest.importorskip("distributed")
    done = subprocess.run(
        [sys.executable, EXAMPLE, "200000"],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        "0.17 of the cube is inside, down to -0.6",
        "the last chunk has the bits of this process: True",
    ]
