"""Arrays of every framework, type, stride and shape, in and out."""

import pickle

import numpy as np
import pytest
from support import (
    ABOVE,
    CUBE_FACES,
    CUBE_VERTICES,
    DOWN,
    SURVEY,
    assert_close,
    assert_equal,
    assert_same,
    cloud,
    cube_distance,
    host,
)

import boxwood


def test_results_come_back_in_the_framework_device_and_shape_of_the_query(put):
    points = cloud(4, 5) * 3 - 1
    found = put.cube().closest_point(put(points))
    assert all(map(put.holds, (found.distance, found.face, found.point, found.uv)))
    assert (found.face.shape, found.point.shape, found.uv.shape) == ((4, 5), (4, 5, 3), (4, 5, 2))
    assert (host(found.distance).dtype, host(found.face).dtype) == (np.float32, np.int32)
    assert_close(found.distance, np.abs(cube_distance(points)))


def test_one_ray_gives_results_without_axes(put):
    mesh = put.cube()
    hit, miss = (mesh.raycast(put(ABOVE), put([0, 0, z])) for z in (-1.0, 1.0))
    assert put.holds(hit.t)
    assert_equal(hit.t, 2)
    assert_equal(hit.normal, [0, 0, 1])
    assert_equal(miss.t, np.inf)


def test_host_arrays_query_a_tree_from_any_place(put):
    hits = put.cube().raycast(np.float32([ABOVE]), np.float32([DOWN]))
    assert type(hits.t) is np.ndarray
    assert_equal(hits.t, [2])


def test_a_query_without_arrays_follows_the_tree_or_like(put):
    mesh = put.cube()
    assert put.holds(mesh.sample(3).point)
    assert put.holds(mesh.self_pairs().second)
    assert type(mesh.sample(3, like=np.zeros(1)).point) is np.ndarray
    plain = boxwood.Mesh(CUBE_VERTICES, CUBE_FACES, device=put.device)
    assert put.holds(plain.distance_grid(0, 1, 2, like=put([0.0])))


def test_inputs_broadcast(put):
    origins = np.float32([[[0.25, 0.5, z]] for z in (2, 3, 4)])
    directions = np.float32([[0, 0, -1], [0, 0, -2]])
    mesh = put.cube()
    assert_equal(mesh.raycast(put(origins), put(directions)).t, [[1, 0.5], [2, 1], [3, 1.5]])
    limited = mesh.raycast(put(origins), put(directions), t_max=put([1.5, 1.25]))
    assert_equal(limited.face, [[3, 3], [-1, 3], [-1, -1]])
    assert_equal(mesh.raycast(put(origins), DOWN, 1.5, np.float32(2.5)).t, [[2], [2], [np.inf]])


def test_no_queries_and_no_faces(put):
    none = put(np.zeros((0, 3), np.float32))
    assert put.cube().raycast(none, none).uv.shape == (0, 2)
    assert_equal(put.cube().within(none, 1).offsets, [0])
    empty = boxwood.Mesh(none, put(np.zeros((0, 3), np.int32)), device=put.device)
    assert_equal(empty.closest_point(put([ABOVE])).distance, [np.inf])
    assert boxwood.Mesh([], []).raycast([], []).t.shape == (0,)


STRIDED = {
    "columns": lambda wide: wide[:, 1:4],
    "every other column": lambda wide: wide[:, ::2],
    "every third row": lambda wide: wide[::3, :3],
    "transposed": lambda wide: wide[:3].T,
    "uneven batch": lambda wide: wide.reshape(4, 6, 6)[:, :4, :3],
    "swapped batch": lambda wide: wide.reshape(4, 6, 6).swapaxes(0, 1)[..., :3],
}


@pytest.mark.parametrize("view", STRIDED.values(), ids=STRIDED)
def test_strided_arrays_answer_as_their_copies(put, view):
    wide = cloud(24, 2).reshape(24, 6) * 2
    mesh = put.cube()
    assert_same(mesh.closest_point(view(put(wide))), mesh.closest_point(view(wide).copy()))


def test_reversed_rows_and_columns(put):
    if put.framework == "torch":
        pytest.skip("PyTorch has no negative strides")
    points, mesh = cloud(9) * [1, 2, 3], put.cube()
    assert_close(mesh.signed_distance(put(points)[::-1, ::-1]), cube_distance(points[::-1, ::-1]))


def test_arrays_that_only_numpy_has(cube):
    points = cloud(6) * 2
    records = np.zeros(6, [("flag", "u1"), ("position", "<f4", 3)])
    records["position"] = points
    frozen = np.broadcast_to(points, (2, 6, 3))
    for odd in (records["position"], points.astype(">f4"), np.longdouble(points), frozen):
        assert_close(cube.signed_distance(odd), cube_distance(odd))


@pytest.mark.parametrize("kind", "bBhHiIlL")
def test_faces_of_any_integer_type(put, kind):
    mesh = boxwood.Mesh(put(CUBE_VERTICES), put(CUBE_FACES.astype(kind)), device=put.device)
    assert_equal(mesh.faces, CUBE_FACES)


@pytest.mark.parametrize("kind", [np.float16, np.int8, np.int32, np.uint8])
def test_coordinates_of_other_types(put, kind):
    found = put.cube().signed_distance(put(np.array([[1, 1, 4], [4, 5, 1]], kind)))
    assert put.holds(found)
    assert_equal(found, [3, 5])


def test_lists_take_the_precision_of_arrays_beside_them(cube):
    assert cube.raycast(ABOVE, DOWN).t.dtype == np.float64
    assert cube.raycast(np.float32(ABOVE), DOWN, t_max=[9.0]).t.dtype == np.float32
    assert cube.raycast(np.float32(ABOVE), np.float64(DOWN)).t.dtype == np.float64


def test_survey_coordinates_keep_their_digits(mutable):
    vertices = mutable(CUBE_VERTICES * 0.125 + SURVEY)
    mesh = boxwood.Mesh(vertices, mutable(CUBE_FACES), device=mutable.device)
    origin = SURVEY + np.array([0.03125, 0.0625, 10])
    assert_equal(mesh.raycast(mutable(origin), DOWN).t, 9.875)
    near = SURVEY + np.array([0.01, 0.02, 0.1251])
    found = mesh.closest_point(mutable(near))
    assert_close(found.distance, 0.0001, 1e-9)
    assert_close(found.point, SURVEY + np.array([0.01, 0.02, 0.125]), 1e-8)
    assert host(mesh.closest_point(mutable(np.float32(near))).point).dtype == np.float64


def test_a_float32_mesh_far_from_zero_keeps_the_digits_of_its_queries(mutable):
    vertices = mutable(np.float32(CUBE_VERTICES * 100 + SURVEY))
    mesh = boxwood.Mesh(vertices, mutable(CUBE_FACES), device=mutable.device)
    beside = mutable(SURVEY + np.array([[30, -0.01, 60], [30, 0.01, 60]]))
    for tree in (mesh, mesh.to(mutable.device), pickle.loads(pickle.dumps(mesh))):
        tree.refit(vertices)
        assert_equal(tree.contains(beside), [False, True])
        assert_close(tree.signed_distance(beside), [0.01, -0.01], 1e-8)
        assert_equal(tree.raycast(beside, DOWN).t, [np.inf, 60])
        assert host(tree.signed_distance(vertices)).dtype == np.float32
    points = boxwood.Points(mutable(np.float32(SURVEY + np.array([[0, 0, 0], [0.25, 0.5, 0]]))))
    assert_equal(points.nearest(mutable(SURVEY + np.array([0.25, 0.24, 0])), 1).index, [1])


def test_out_is_written_in_place_and_chooses_the_fields(mutable):
    table = mutable(np.zeros((2, 4)))
    out = boxwood.Hits(t=table[:, 0], normal=table[:, 1:], face=mutable(np.zeros(2, np.int64)))
    hits = mutable.cube().raycast(mutable([ABOVE, [2.0, 2, 2]]), DOWN, out=out)
    assert hits.t is out.t
    assert hits.uv is None
    assert_equal(table, [[2, 0, 0, 1], [np.inf, 0, 0, 0]])
    assert_equal(out.face, [3, -1])


def test_fields_choose_what_is_computed(cube):
    hits = cube.raycast(ABOVE, DOWN, fields=("front", "steps"))
    assert (hits.t, hits.front.dtype, hits.front) == (None, bool, True)
    assert hits.steps > 0
    assert repr(cube.raycast(ABOVE, DOWN, fields="t")) == "Hits(t=array(2.))"


class Wrapped:
    """An array of a library that Boxwood does not know."""

    def __init__(self, array):
        self.__dict__["array"] = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_any_dlpack_array_goes_in(put):
    points = cloud(5) * 2
    found = put.cube().signed_distance(Wrapped(put(points)))
    assert type(found) is np.ndarray
    assert_close(found, cube_distance(points))


RAYS = np.zeros((4, 3), np.float32)
MISTAKES = [
    ({"origins": np.zeros((3, 4))}, ValueError, r"origins must have the shape \(..., 3\)"),
    ({"origins": 1.0}, ValueError, "origins must have the shape"),
    ({"origins": None}, TypeError, "origins must not be None"),
    ({"origins": "up"}, TypeError, "origins must hold real numbers"),
    ({"origins": RAYS + 1j}, TypeError, "origins must hold real numbers"),
    ({"directions": RAYS[:3]}, ValueError, r"directions has rows of shape \(3,\).*\(4,\)"),
    ({"ignore": np.zeros(4)}, TypeError, "ignore must be of an integer type"),
    ({"ignore": 1.5}, TypeError, "ignore cannot be 1.5"),
    ({"tmax": 1}, TypeError, "unexpected keyword argument 'tmax'"),
    ({"fields": ["depth"]}, ValueError, "no field 'depth'"),
    ({"out": np.zeros(4)}, TypeError, "out must be a result"),
    ({"out": boxwood.Hits(t=np.zeros(3))}, ValueError, r"t must have the shape \(4,\)"),
    ({"out": boxwood.Hits(t=np.zeros(4, int))}, ValueError, "t must be float32 or float64"),
    ({"out": boxwood.Hits(t=np.zeros(4, np.float16))}, TypeError, "output t has a type that no"),
    ({"out": boxwood.Hits(t=np.broadcast_to(0.0, 4))}, TypeError, "output t must be a writable"),
    ({"out": boxwood.Hits(t=[0, 0, 0, 0])}, TypeError, "output t must be a writable"),
]


@pytest.mark.parametrize(("arguments", "kind", "words"), MISTAKES)
def test_a_bad_argument_is_named(cube, arguments, kind, words):
    with pytest.raises(kind, match=words):
        cube.raycast(**{"origins": RAYS, "directions": RAYS, **arguments})
    cube.refit(CUBE_VERTICES)


def test_an_output_that_strides_cannot_reach_is_refused(cube):
    with pytest.raises(ValueError, match="evenly spaced"):
        cube.signed_distance(cloud(2, 3), out=np.zeros((2, 4))[:, :3])


def test_jax_is_told_what_it_cannot_do_and_gets_float64_if_enabled():
    jax = pytest.importorskip("jax")
    mesh = boxwood.Mesh(CUBE_VERTICES * 0.125 + SURVEY, CUBE_FACES)
    with jax.default_device(jax.devices("cpu")[0]):
        with pytest.raises(TypeError, match="pure_callback"):
            jax.jit(mesh.contains)(jax.numpy.zeros(3))
        with pytest.raises(TypeError, match="cannot be changed"):
            mesh.signed_distance(RAYS, out=jax.numpy.zeros(4))
        assert mesh.signed_distance(jax.numpy.zeros(3)).dtype == np.float32
        with jax.enable_x64(True):
            assert_close(mesh.signed_distance(jax.numpy.asarray(SURVEY + 0.01)), -0.01, 1e-8)


def test_tensors_that_need_gradients_or_are_lazy_go_in(cube):
    torch = pytest.importorskip("torch")
    point = torch.tensor([[1.0, 1, 4]], requires_grad=True)
    assert_equal(cube.signed_distance(point), [3])
    assert_equal(cube.signed_distance(point.bfloat16()), [3])
    assert_equal(cube.signed_distance((point.detach() * -1j).conj().imag), [3])
