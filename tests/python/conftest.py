import os

import pytest
from support import CUBE_FACES, CUBE_VERTICES, PLACES, need_gpu

import boxwood

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(params=PLACES, ids=str)
def put(request):
    return request.param.need()


@pytest.fixture(params=[place for place in PLACES if place.framework != "jax"], ids=str)
def mutable(request):
    """As `put`, where arrays can be written, and can always be float64."""
    return request.param.need()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_gpu()
    return request.param


@pytest.fixture
def cube(device):
    return boxwood.Mesh(CUBE_VERTICES, CUBE_FACES, device=device)
