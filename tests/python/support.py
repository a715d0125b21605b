"""Small meshes, and the places where arrays and trees can be."""

import importlib
from dataclasses import dataclass

import numpy as np
import pytest

import boxwood

CUBE_VERTICES = np.array([(i & 1, i >> 1 & 1, i >> 2) for i in range(8)], np.float32)
CUBE_FACES = np.reshape(
    [0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
     2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5], (12, 3)
)  # fmt: skip
ABOVE, DOWN = [0.25, 0.5, 3], [0, 0, -1]
SURVEY = np.array([500000.0, 5000000.0, 100.0])


def need_gpu():
    if "cuda:0" not in boxwood.devices():
        pytest.skip("no GPU")


def soup(count, seed=0):
    """The vertices of small random triangles in the unit cube, (count, 3, 3)."""
    random = np.random.default_rng(seed)
    return np.float32(random.random((count, 1, 3)) + 0.1 * random.normal(size=(count, 3, 3)))


def cloud(*shape, seed=1):
    return np.random.default_rng(seed).random((*shape, 3), np.float32)


def moved(*offset):
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3, 3] = offset
    return matrix


def cube_distance(points):
    """The signed distance to the unit cube."""
    beyond = np.abs(np.float64(points) - 0.5) - 0.5
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0)


def host(array):
    if hasattr(array, "detach"):
        return array.detach().cpu().numpy()
    return array.get() if hasattr(array, "get") else np.asarray(array)


def assert_equal(array, expected):
    assert host(array).shape == np.shape(expected)
    np.testing.assert_array_equal(host(array), expected)


def assert_close(array, expected, tolerance=1e-6):
    assert host(array).shape == np.shape(expected)
    np.testing.assert_allclose(host(array), expected, rtol=0, atol=tolerance)


def assert_same(result, expected):
    for name, array in vars(expected).items():
        if array is None:
            assert getattr(result, name) is None
        else:
            assert_equal(getattr(result, name), host(array))


@dataclass
class Place:
    """A framework, and the device of the trees. NumPy's arrays are always on the host."""

    framework: str
    device: str

    def __str__(self):
        return f"{self.framework}-{self.device}"

    def need(self):
        if self.device == "cuda":
            need_gpu()
        module = pytest.importorskip(self.framework)
        without_gpu = {
            "torch": lambda: not module.cuda.is_available(),
            "jax": lambda: module.default_backend() == "cpu",
        }
        if self.device == "cuda" and without_gpu.get(self.framework, bool)():
            pytest.skip(f"this {self.framework} is for the CPU alone")
        return self

    def __call__(self, values):
        """Lists of real numbers become float32."""
        array = np.array(values)
        if not isinstance(values, np.ndarray) and array.dtype == np.float64:
            array = np.float32(array)
        module = importlib.import_module(self.framework)
        if self.framework == "torch":
            return module.tensor(array, device=self.device)
        if self.framework == "jax":
            return module.device_put(array, module.devices(self.device)[0])
        return module.asarray(array)

    def holds(self, array):
        own = self([0.0])
        return type(array) is type(own) and str(array.device) == str(own.device)

    def cube(self, **options):
        return boxwood.Mesh(self(CUBE_VERTICES), self(CUBE_FACES), device=self.device, **options)


PLACES = [
    *(Place(framework, "cpu") for framework in ("numpy", "torch", "jax")),
    *(Place(framework, "cuda") for framework in ("numpy", "torch", "cupy", "jax")),
]
