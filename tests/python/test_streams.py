"""Streams, graphs, memory and kernels, which need a real GPU."""

import gc

import numpy as np
import pytest
from support import (
    ABOVE,
    CUBE_FACES,
    CUBE_VERTICES,
    DOWN,
    Place,
    assert_equal,
    assert_same,
    cloud,
    host,
    moved,
    soup,
)

import boxwood

SLOW_CYCLES = 400_000_000


@pytest.fixture
def put():
    return Place("torch", "cuda").need()


@pytest.fixture
def torch(put):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    Place("cupy", "cuda").need()
    return pytest.importorskip("cupy")


def test_work_follows_the_current_stream_and_does_not_wait(torch, put):
    mesh, wanted = put.cube(), put([ABOVE] * 100)
    origins, down, vertices = torch.zeros_like(wanted), put([0.0, 0, -1]), put(CUBE_VERTICES * 2)
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        for slow in (False, True):  # CUDA may wait when it first loads a kernel.
            origins.zero_()
            torch.cuda.synchronize()
            torch.cuda._sleep(SLOW_CYCLES * slow)
            origins.copy_(wanted)
            mesh.refit(vertices)
            hits = mesh.raycast(origins, down, t_max=9)
        assert not stream.query()
        assert_equal(hits.t, [1] * 100)


def test_host_arrays_follow_a_refit_on_the_current_stream(torch, put):
    mesh, vertices = put.cube(), put(CUBE_VERTICES * 2)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SLOW_CYCLES)
        mesh.refit(vertices)
        assert mesh.raycast(ABOVE, DOWN).t == 1


def test_a_dropped_tree_outlasts_the_work_on_another_stream(torch, put):
    points, other = put(cloud(1000)), put(soup(5000, seed=5))
    mesh = boxwood.Mesh(put(soup(5000)))
    expected = mesh.closest_point(points)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(SLOW_CYCLES)
        found = mesh.closest_point(points)
    del mesh
    kept = [boxwood.Mesh(other) for _ in range(3)]
    torch.cuda.synchronize()
    assert_same(found, expected)
    assert len(kept[0]) == 5000


def test_a_graph_captures_changes_and_queries(torch, put):
    vertices, points = put(soup(2000)), put(cloud(500))
    poses, down = put(np.array([moved(0, 0, 0)])), put([0.0, 0, -1])
    pattern = boxwood.Pattern.lidar(16, 4, (-1, 1), device="cuda")

    def prepare(device):
        mesh = boxwood.Mesh(vertices.to(device))
        mesh.prepare_winding()
        mesh.prepare_rebuild()
        mesh.rebuild(vertices.to(device))
        return mesh, boxwood.Scene(mesh, 0, poses.to(device))

    def step(mesh, scene):
        mesh.rebuild(vertices)
        mesh.refit(vertices)
        scene.update(poses, mask=3)
        return [
            scene.raycast(points, down, t_max=0.5, mask=1),
            scene.sense(pattern, poses),
            mesh.closest_point(points, sign="winding"),
            mesh.nearest(points, 3),
            mesh.within(points, 0.05, capacity=100),
            mesh.self_intersections(capacity=100),
        ]

    trees, doomed = prepare("cuda"), put.cube()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        del doomed
        results = step(*trees)
    for seed in (1, 2):
        vertices.copy_(put(soup(2000, seed)))
        poses[0, 0, 3] = seed / 10
        graph.replay()
        for result, expected in zip(results, step(*prepare("cuda")), strict=True):
            assert_same(result, expected)


def test_cupy_streams_may_end_before_their_trees(cupy):
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        mesh = boxwood.Mesh(cupy.asarray(CUBE_VERTICES), cupy.asarray(CUBE_FACES))
        points = cupy.asarray(np.float32([[0.5, 0.5, 0.25]]))
        out = mesh.closest_point(points)
        stream.begin_capture()
        mesh.closest_point(points, out=out)
        graph = stream.end_capture()
        points[0, 2] = 4
        graph.launch(stream)
        assert_equal(out.distance, [3])
    del stream, graph, points, out
    cupy.get_default_memory_pool().free_all_blocks()
    gc.collect()
    assert mesh.contains([0.5, 0.5, 0.5])
    del mesh
    boxwood.empty_cache()


def test_dropped_trees_give_their_memory_back(torch, put):
    def own_bytes():
        torch.cuda.synchronize()
        free, total = torch.cuda.mem_get_info()
        return total - free

    vertices = put(soup(2_000_000))
    tree_bytes = boxwood.Mesh(vertices).info().bytes
    boxwood.empty_cache()
    before = own_bytes()
    for _ in range(50):
        boxwood.Mesh(vertices)
    assert tree_bytes < own_bytes() - before < 10 * tree_bytes
    boxwood.empty_cache()
    assert own_bytes() - before < tree_bytes / 2


def test_arrays_and_trees_in_the_wrong_place_are_named(put, cupy):
    on_cpu, points = boxwood.Mesh(CUBE_VERTICES, CUBE_FACES), put([ABOVE])
    with pytest.raises(ValueError, match=r"points is on cuda:0.*\.to\('cuda:0'\)"):
        on_cpu.closest_point(points)
    with pytest.raises(ValueError, match=r"other tree is on cpu.*\.to\('cuda:0'\)"):
        put.cube().clearance(on_cpu)
    with pytest.raises(TypeError, match="directions is from cupy"):
        put.cube().raycast(points, cupy.asarray(host(points)))
    assert_equal(on_cpu.to(points.device).closest_point(points).distance, [2])
