"""The rays of sensors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._devices import Device, device_name, parse_device
from ._frameworks import Array


class Pattern:
    """The rays that `Tree.sense` casts from each pose, in the sensor's frame.

    `directions` and `origins` are (..., 3), and the origins default to 0. Ranges are along the
    ray or, with `z_depth`, along z. A pattern must be on the device of the tree that it senses.
    """

    def __init__(
        self,
        directions: Array,
        origins: Array = None,
        *,
        z_depth: bool = False,
        device: Device = None,
    ) -> None:
        self._pattern = _core.create_pattern(
            parse_device(device),
            kind="custom",
            directions=directions,
            origins=origins,
            z_depth=z_depth,
        )

    @classmethod
    def _of_kind(cls, device: Device, **options: Any) -> "Pattern":
        pattern = cls.__new__(cls)
        pattern._pattern = _core.create_pattern(parse_device(device), **options)
        return pattern

    @classmethod
    def pinhole(
        cls,
        width: int,
        height: int,
        focal: float | Sequence[float],
        centre: Sequence[float] | None = None,
        *,
        z_depth: bool = False,
        device: Device = None,
    ) -> "Pattern":
        """A camera: x is right, y is down and z is ahead. `focal` and `centre` are in pixels, and
        the centre defaults to the middle of the image."""
        return cls._of_kind(
            device,
            kind="pinhole",
            width=width,
            height=height,
            focal=np.broadcast_to(focal, 2).tolist(),
            centre=(width / 2, height / 2) if centre is None else centre,
            z_depth=z_depth,
        )

    @classmethod
    def lidar(
        cls,
        width: int,
        height: int,
        elevation: Sequence[float],
        azimuth: Sequence[float] = (0, math.tau),
        *,
        device: Device = None,
    ) -> "Pattern":
        """Rows span the two elevations, towards z. Columns run about z from x, and stop one step
        short of the second azimuth. Angles are in radians."""
        lower, upper = zip(azimuth, elevation, strict=True)
        return cls._of_kind(
            device, kind="lidar", width=width, height=height, lower=lower, upper=upper
        )

    @classmethod
    def grid(
        cls,
        width: int,
        height: int,
        lower: Sequence[float],
        upper: Sequence[float],
        *,
        device: Device = None,
    ) -> "Pattern":
        """A height scan: rays along -z, from a grid at z = 0 with these two (x, y) corners."""
        return cls._of_kind(
            device, kind="grid", width=width, height=height, lower=lower, upper=upper
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one sensor's results: (height, width), or that of the directions' rows."""
        return self._pattern.shape

    @property
    def device(self) -> str:
        """The device that holds the rays, such as "cpu" or "cuda:0"."""
        return device_name(self._pattern.device)
