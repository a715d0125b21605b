"""Spreads signed distances over Dask workers, which each get the mesh once, as a pickle.

python dask_distances.py [POINTS [SCHEDULER]]

Without the address of a scheduler, it starts two workers on this machine.
"""

import sys

import dask.array as da
import numpy as np
from dask.distributed import Client
from numpy.typing import NDArray

import boxwood


def octahedron() -> boxwood.Mesh:
    """The solid in which |x| + |y| + |z| is below 1."""
    vertices = np.concatenate([np.eye(3), -np.eye(3)])
    upper = [[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2]]
    return boxwood.Mesh(vertices, np.array(upper + [[b, a, 5] for a, b, _ in upper]))


def measure(points: NDArray[np.float64], mesh: boxwood.Mesh) -> NDArray[np.float64]:
    return np.asarray(mesh.signed_distance(points))


def connect(address: str | None) -> Client:
    if address:
        return Client(address)
    # Boxwood has threads of its own, so a worker needs only one.
    return Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 4_000_000
    mesh = octahedron()
    with connect(sys.argv[2] if len(sys.argv) > 2 else None) as client:
        # The pickle holds the tree, so no worker builds it again.
        shared = client.scatter(mesh, broadcast=True, hash=False)
        points = da.random.default_rng(0).uniform(-1, 1, (count, 3), chunks=(1 + count // 8, 3))
        distances = points.map_blocks(measure, shared, drop_axis=1, meta=np.empty(0))
        inside, lowest = da.compute((distances < 0).mean(), distances.min())
        print(f"{inside:.2f} of the cube is inside, down to {lowest:.1f}")

        last = points.blocks[-1].compute()
        same = np.array_equal(distances.blocks[-1].compute(), measure(last, mesh))
        print(f"the last chunk has the bits of this process: {same}")


if __name__ == "__main__":
    main()
