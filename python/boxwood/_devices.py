"""Devices, threads and memory."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from . import _core

Device: TypeAlias = object
"""What prints as "cpu", "cuda" or "cuda:1", such as a `torch.device`; or the index of a GPU."""


def parse_device(device: Device) -> int:
    if device is None:
        return _core.ANY_DEVICE
    found = re.fullmatch(r"(cpu)(?::0)?|(cuda)|(?:cuda:)?([0-9]{1,4})", str(device))
    if not found:
        raise ValueError(f"device is {device!r}, not 'cpu', 'cuda' or 'cuda:N'")
    cpu, any_gpu, index = found.groups()
    return _core.CPU if cpu else _core.ANY_GPU if any_gpu else int(index)


def device_name(device: int) -> str:
    return "cpu" if device == _core.CPU else f"cuda:{device}"


@dataclass(frozen=True)
class DeviceInfo:
    """`processor_count` is a GPU's multiprocessors, or the cores that this process may use."""

    name: str
    processor_count: int
    memory_bytes: int


def devices() -> list[str]:
    """Lists "cpu", and then each CUDA device. `device_info("cuda")` says why there is none."""
    return [device_name(index) for index in (_core.CPU, *range(_core.gpu_count()))]


def device_info(device: Device = "cpu") -> DeviceInfo:
    """Describes a device, or raises RuntimeError with the reason why it cannot be used."""
    index = parse_device("cpu" if device is None else device)
    return DeviceInfo(*_core.describe_device(0 if index == _core.ANY_GPU else index))


def set_threads(count: int) -> None:
    """Sets the CPU threads of later calls. The default, 0, is all that the process may use."""
    _core.set_threads(count)


def empty_cache() -> None:
    """Waits for the GPUs, and gives back to the driver the memory that no live tree holds."""
    _core.empty_cache()
