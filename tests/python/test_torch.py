"""Gradients, against finite differences."""

import numpy as np
import pytest
from support import (
    ABOVE,
    CUBE_FACES,
    CUBE_VERTICES,
    DOWN,
    Place,
    assert_close,
    assert_equal,
    cloud,
    moved,
)

import boxwood

torch = pytest.importorskip("torch")
differentiable = pytest.importorskip("boxwood.torch")

QUADS = np.array(
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
)
BENT = np.float64(CUBE_VERTICES) + 0.2 * cloud(8)


@pytest.fixture
def device(device):
    return Place("torch", device).need().device


def leaf(values, device, dtype=torch.float64):
    return torch.tensor(np.array(values), dtype=dtype, device=device, requires_grad=True)


def assert_gradients_match(function, *inputs):
    assert torch.autograd.gradcheck(function, inputs, atol=1e-6, rtol=1e-5, nondet_tol=1e-12)


@pytest.mark.parametrize("sign", ["none", "winding"])
@pytest.mark.parametrize("faces", [CUBE_FACES, QUADS], ids=["triangles", "quads"])
def test_distance_in_points_and_vertices(device, faces, sign):
    mesh = boxwood.Mesh(BENT, faces, device=device)
    points = leaf(cloud(4, 8, seed=3) * 2 - 0.4, device)
    assert mesh.contains(points).any()
    assert_gradients_match(
        lambda *inputs: differentiable.distance(mesh, *inputs, sign=sign),
        points,
        leaf(BENT, device),
    )


@pytest.mark.parametrize("faces", [CUBE_FACES, QUADS], ids=["triangles", "quads"])
def test_depth_in_rays_and_vertices(device, faces):
    mesh = boxwood.Mesh(BENT, faces, device=device)
    origins, directions = leaf(cloud(3, 1) / 2 + 0.3, device), leaf(cloud(6, seed=4) - 0.5, device)
    assert_gradients_match(
        lambda *inputs: differentiable.ray_depth(mesh, *inputs),
        origins,
        directions,
        leaf(BENT, device),
    )


def test_queries_of_a_scene(device):
    ball = boxwood.Spheres(np.zeros((1, 3)), 1, device=device)
    scene = boxwood.Scene(ball, 0, moved(0, 0, -1))
    points = leaf(cloud(5) / 2 + [0, 0, 1], device)
    assert_gradients_match(lambda at: differentiable.distance(scene, at), points)
    down = leaf(DOWN, device)
    assert_gradients_match(lambda *ray: differentiable.ray_depth(scene, *ray), points, down)
    with pytest.raises(TypeError, match="need a Mesh"):
        differentiable.distance(scene, points, points)


def test_what_finds_nothing_has_no_gradient_and_spoils_none(cube, device):
    origins = leaf([ABOVE, [5, 5, 5]], device, torch.float32)
    directions, vertices = (leaf(values, device, torch.float32) for values in (DOWN, CUBE_VERTICES))
    depth = differentiable.ray_depth(cube, origins, directions, vertices)
    distance = differentiable.distance(cube, origins, vertices, max_distance=3)
    assert depth.dtype == distance.dtype == torch.float32
    assert_equal(depth, [2, np.inf])
    (depth**2 + distance**2).sum().backward()
    assert_equal(origins.grad, [[0, 0, 8], [0, 0, 0]])
    assert_equal(directions.grad, [0, 0, 8])
    assert_equal(vertices.grad.sum(0), [0, 0, -8])


def test_on_and_very_near_the_surface_the_gradient_is_the_normal(device):
    mesh = boxwood.Mesh(np.float32(BENT), CUBE_FACES, device=device)
    samples = mesh.sample(50)
    points = leaf([*samples.point, np.float32(BENT[0])], device, torch.float32)
    differentiable.distance(mesh, points, sign="side").sum().backward()
    assert_close(points.grad[:-1], samples.normal, 1e-4)
    assert_close(points.grad[-1].norm(), 1)


def test_second_derivatives_are_refused(cube, device):
    points = leaf([ABOVE], device)
    with pytest.raises(RuntimeError, match="first derivatives only"):
        torch.autograd.grad(differentiable.distance(cube, points), points, create_graph=True)
