"""What differs between NumPy, PyTorch, CuPy and JAX. The extension calls these for each array.

A framework is imported only once one of its arrays has been seen.
"""

import functools
import importlib
import math
import numbers
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from ._core import CPU, address_of

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX. As an input, also a list or any DLPack array."""


class Framework:
    """NumPy, which also stands for lists and for whatever else it can convert."""

    module_name = "numpy"
    # Whether the framework orders its own work after ours. If not, a call waits, then `finish`es.
    follows_stream = True

    def __init__(self) -> None:
        self.module: ModuleType = importlib.import_module(self.module_name)

    def __str__(self) -> str:
        return self.module_name

    def __reduce__(self) -> tuple[Any, ...]:
        return _only, (type(self),)

    def export(self, value: Array, name: str) -> Any:
        """Returns what the extension reads through DLPack. It is no copy unless it has to be."""
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
        if array.dtype.char == "g":
            return array.astype(np.float64)
        if not (array.flags.aligned and array.dtype.isnative):
            return array.astype(array.dtype.newbyteorder("="))
        return array

    def export_output(self, value: Array, name: str) -> Any:
        if isinstance(value, np.ndarray) and value.flags.writeable:
            array = np.asarray(value)
            if self.export(array, name) is array:
                return array
        raise TypeError(f"the output {name} must be a writable, aligned array of a native type")

    def cast(self, value: Array, dtype: str) -> Array:
        return self.module.asarray(value).astype(dtype)

    def pack(self, value: Array, shape: tuple[int, ...]) -> Array:
        """Broadcasts `value`, with its elements evenly spaced."""
        return self.module.broadcast_to(value, shape).ravel().reshape(shape)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Array, int, int]:
        """Returns a packed array, its address and the device that it came to be on."""
        array = np.empty(shape, dtype)
        return array, address_of(array), CPU

    def stream(self, device: int) -> int:
        return 0

    def beside(self, host: Array, like: Array) -> Array:
        """Puts a NumPy array where a call on `like` need not wait for it."""
        return host

    def search_rows(self, offsets: Array, count: int) -> Array:
        """The list that each of `count` items is in."""
        items = self.module.arange(count, dtype=offsets.dtype)
        return self.module.searchsorted(offsets, items, side="right") - 1


class Torch(Framework):
    module_name = "torch"

    def __init__(self) -> None:
        super().__init__()
        # Tensor.__dlpack__ takes ten times as long, and refuses tensors that need gradients.
        self._to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        self._native = self.module._C
        # A tensor's new_empty is faster than torch.empty, which has to parse its type and device.
        self._model = functools.cache(self._make_model)
        # Faster still is what compiled models use, which passes by the dispatcher. It allocates on
        # the current GPU, and old versions lack it.
        guards = getattr(getattr(self._native, "_dynamo", None), "guards", None)
        self._empty_cpu = getattr(guards, "_empty_strided_cpu", None)
        self._empty_gpu = getattr(guards, "_empty_strided_cuda", None)
        self._layout = functools.lru_cache(256)(self._make_layout)

    def _make_layout(self, shape: tuple[int, ...], dtype: str) -> tuple[Any, ...]:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return shape, strides, getattr(self.module, dtype)

    def _make_model(self, dtype: str, device: int) -> Array:
        place = "cpu" if device == CPU else f"cuda:{device}"
        return self.module.empty(0, dtype=getattr(self.module, dtype), device=place)

    def export(self, value: Array, name: str) -> Any:
        return self._to_dlpack(value.resolve_neg() if value.is_neg() else value)

    def export_output(self, value: Array, name: str) -> Any:
        if value.requires_grad:
            raise TypeError(f"the output {name} needs gradients; see boxwood.torch")
        return self._to_dlpack(value)

    def cast(self, value: Array, dtype: str) -> Array:
        return value.detach().to(getattr(self.module, dtype))

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Array, int, int]:
        make = self._empty_cpu if device == CPU else self._empty_gpu
        if make and (device == CPU or device == self._native._cuda_getDevice()):
            array = make(*self._layout(shape, dtype))
        else:
            array = self._model(dtype, device).new_empty(size=shape)
        return array, array.data_ptr(), device

    def full(self, number: float, dtype: str, device: int) -> Array:
        return self._model(dtype, device).new_full((), number)

    def stream(self, device: int) -> int:
        # As torch.cuda.current_stream(device).cuda_stream, without making a Stream.
        return int(self._native._cuda_getCurrentRawStream(device))

    def beside(self, host: Array, like: Array) -> Array:
        return self.module.tensor(host, device=like.device)

    def search_rows(self, offsets: Array, count: int) -> Array:
        items = self.module.arange(count, device=offsets.device)
        return self.module.searchsorted(offsets.contiguous(), items, right=True) - 1


class CuPy(Framework):
    module_name = "cupy"

    def export(self, value: Array, name: str) -> Any:
        return value.__dlpack__(stream=-1)

    export_output = export

    def cast(self, value: Array, dtype: str) -> Array:
        with value.device:
            return value.astype(dtype)

    def pack(self, value: Array, shape: tuple[int, ...]) -> Array:
        with value.device:
            return super().pack(value, shape)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Array, int, int]:
        cuda = self.module.cuda
        if cuda.runtime.getDevice() != device:
            with cuda.Device(device):
                return self.empty(shape, dtype, device)
        array = self.module.ndarray(shape, dtype)
        return array, array.data.ptr, device

    def full(self, number: float, dtype: str, device: int) -> Array:
        with self.module.cuda.Device(device):
            return self.module.full((), number, dtype)

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream(device).ptr)

    def beside(self, host: Array, like: Array) -> Array:
        with like.device:
            return self.module.asarray(host)


class Jax(Framework):
    """JAX shows no stream, so a call waits for its inputs, and then for its own work."""

    module_name = "jax.numpy"
    follows_stream = False

    def __init__(self) -> None:
        super().__init__()
        self._jax = importlib.import_module("jax")

    def export(self, value: Array, name: str) -> Any:
        if isinstance(value, self._jax.core.Tracer):
            raise TypeError(f"{name} is being traced by JAX; use jax.pure_callback")
        return value.block_until_ready().__dlpack__()

    def export_output(self, value: Array, name: str) -> Any:
        raise TypeError(f"the output {name} is a JAX array, which cannot be changed")

    def cast(self, value: Array, dtype: str) -> Array:
        with self._jax.enable_x64(True):
            return value.astype(dtype)

    def pack(self, value: Array, shape: tuple[int, ...]) -> Array:
        with self._jax.enable_x64(True):
            return super().pack(value, shape)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Array, int, int]:
        devices = self._jax.local_devices(backend="cpu" if device == CPU else "cuda")
        place = next(one for one in devices if device in (CPU, one.local_hardware_id))
        with self._jax.enable_x64(True):
            array = self.module.zeros(shape, dtype, device=place).block_until_ready()
        return array, array.unsafe_buffer_pointer(), device

    def finish(self, result: Array) -> Array:
        """Narrows a 64-bit result, unless JAX has those enabled."""
        dtype = self._jax.dtypes.canonicalize_dtype(result.dtype)
        if isinstance(result, np.ndarray) or dtype == result.dtype:
            return result
        with self._jax.enable_x64(True):
            if dtype == np.int32 and result.size and int(result[-1]) >= 2**31:
                raise OverflowError("a total of 2**31 items or more needs jax_enable_x64")
            return result.astype(dtype)


class Foreign(Framework):
    """Any other array that has DLPack. Its results are NumPy's."""

    follows_stream = False

    def __str__(self) -> str:
        return "another library"

    def export(self, value: Array, name: str) -> Any:
        return value if isinstance(value, np.ndarray) else value.__dlpack__()

    def export_output(self, value: Array, name: str) -> Any:
        return self.export(value, name)

    def cast(self, value: Array, dtype: str) -> Array:
        return super().cast(self._on_host(value), dtype)

    def pack(self, value: Array, shape: tuple[int, ...]) -> Array:
        return super().pack(self._on_host(value), shape)

    def finish(self, result: Array) -> Array:
        return result

    def _on_host(self, value: Array) -> Array:
        if value.__dlpack_device__()[0] != 1:
            raise TypeError(f"a {type(value).__name__} on a GPU must be packed and of a usual type")
        return np.from_dlpack(value)


_MADE: dict[type[Framework], Framework] = {}


def _only(framework: type[Framework]) -> Framework:
    return _MADE.get(framework) or _MADE.setdefault(framework, framework())


class _Table(dict[type, Framework | None]):
    def __missing__(self, kind: type) -> Framework | None:
        packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
        found: type[Framework] = Framework
        if "torch" in packages:
            found = Torch
        elif "cupy" in packages:
            found = CuPy
        elif packages & {"jax", "jaxlib"}:
            found = Jax
        elif "numpy" not in packages and hasattr(kind, "__dlpack__"):
            found = Foreign
        self[kind] = None if issubclass(kind, numbers.Real) else _only(found)
        return self[kind]


BY_TYPE = _Table()
"""The framework of each type of value; None for a number."""


def framework_of(value: Array) -> Framework:
    return BY_TYPE[type(value)] or _only(Framework)
