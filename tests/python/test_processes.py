"""Threads, forks, signals and leaks."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import assert_same, cloud, soup

import boxwood

# Every face is as near as every other, so the call would take hours.
ENDLESS = """
import os, signal, sys, threading, time
import numpy as np
import boxwood
mesh = boxwood.Mesh(np.eye(3, dtype="f4"), np.tile([0, 1, 2], (20000, 1)))
scene = boxwood.Scene(boxwood.Scene(mesh, [0], [np.eye(4)]), [0], [np.eye(4)])
points = np.broadcast_to(np.float32([1, 1, 1]), (50_000_000, 3))
"""


def run(script):
    """Returns what a new interpreter prints. A hang fails the test."""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_share_a_tree(device):
    mesh = boxwood.Mesh(soup(2000), device=device)
    batches = [cloud(2000, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(mesh.closest_point, batches))
    for result, points in zip(results, batches, strict=True):
        assert_same(result, mesh.closest_point(points))


@pytest.mark.parametrize(
    "call",
    [
        "mesh.closest_point(points, fields='face')",
        "mesh.within(points, 9, fields=())",
        "scene.closest_point(points, fields='face')",
    ],
)
def test_a_long_call_lets_other_threads_run_and_stops_on_ctrl_c(call):
    script = f"""
        def meddle():
            while True:
                time.sleep(0.01)
                try:
                    mesh.refit(np.eye(3, dtype="f4"))
                except RuntimeError as error:
                    print(error)
                    return os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=meddle).start()
        while True:
            try:
                {call}
            except RuntimeError:
                continue  # The refit came first.
            except KeyboardInterrupt:
                break
        mesh.refit(np.eye(3, dtype="f4") * 2)
        print(mesh.closest_point([5, 0, 0]).distance)
    """
    printed = run(ENDLESS + textwrap.dedent(script))
    assert printed == "the tree cannot be changed while another thread uses it\n3.0\n"


def test_the_interpreter_exits_while_a_daemon_thread_queries():
    script = "threading.Thread(target=mesh.contains, args=[points], daemon=True).start()\n"
    assert run(ENDLESS + script + "time.sleep(0.3)") == ""


def test_forked_workers_query_after_the_parent_has():
    script = """
        import multiprocessing, warnings
        import numpy as np
        import boxwood

        warnings.simplefilter("ignore", DeprecationWarning)
        boxwood.set_threads(4)
        points = np.random.default_rng(0).random((30000, 3))
        mesh = boxwood.Mesh(points)

        def work(_):
            trees = mesh, boxwood.Mesh(points)
            return [tree.closest_point(points[:2000] + 1).distance.sum() for tree in trees]

        expected = work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(2)) == [expected] * 2)
    """
    assert run(textwrap.dedent(script)) == "True\n"


def test_importing_and_querying_loads_no_other_framework():
    script = """
        import sys, boxwood
        boxwood.Points([[0, 0, 0]]).nearest([1, 1, 1], 1)
        print({"torch", "cupy", "jax"} & set(sys.modules))
    """
    assert run(textwrap.dedent(script)) == "set()\n"


def test_calls_keep_no_reference_to_their_arrays(cube):
    points = cloud(5)
    before = sys.getrefcount(points)
    boxwood.Points(points).within(points, 1)
    with pytest.raises(ValueError, match="broadcast"):
        cube.raycast(points, points[:2])
    distance = cube.signed_distance(points)
    plain = points.sum(-1)
    assert sys.getrefcount(points) == before
    assert sys.getrefcount(distance) == sys.getrefcount(plain)
