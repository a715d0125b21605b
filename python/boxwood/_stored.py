"""What every tree has: its place, its copies and its description."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core
from ._devices import Device, device_name, parse_device
from ._frameworks import Array, Framework
from ._options import Fields
from ._results import Info, Result

if TYPE_CHECKING:
    from typing_extensions import Self

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Stored:
    """The part of `Tree` that is no query."""

    _tree: _core.Tree
    # The fields that name a face in this tree, beside its index.
    _names: tuple[str, ...]

    def _adopt(self, tree: _core.Tree) -> None:
        self._tree = tree
        self._names = ("instance",) * bool(tree.nesting) + ("geometry",) * self._is_compound()

    def _is_compound(self) -> bool:
        return False

    @classmethod
    def _wrap(cls, tree: _core.Tree) -> Self:
        made = cls.__new__(cls)
        made._adopt(tree)
        return made

    @staticmethod
    def _outputs(out: Result | None, fields: Fields, defaults: tuple[str, ...]) -> dict[str, Array]:
        if fields is None and out is None:
            return dict.fromkeys(defaults)
        names = [fields] if isinstance(fields, str) else fields or ()
        outputs: dict[str, Array] = dict.fromkeys(names)
        if out is None:
            return outputs
        if not isinstance(out, Result):
            raise TypeError(f"out must be a result such as boxwood.Hits, not {type(out).__name__}")
        return outputs | out._arrays()

    @classmethod
    def _lists(
        cls, out: Result | None, fields: Fields, defaults: tuple[str, ...]
    ) -> dict[str, Array]:
        return {"offsets": None} | cls._outputs(out, fields, defaults)

    @property
    def device(self) -> str:
        """The device that holds the tree, such as "cpu" or "cuda:0"."""
        return device_name(self._tree.device)

    @property
    def labels(self) -> Array:
        """A NumPy copy of uint32 numbers that the tree only keeps and saves, or None."""
        return _core.labels(self._tree)

    @labels.setter
    def labels(self, labels: Array) -> None:
        given = np.ravel([] if labels is None else labels)
        kept = given.astype(np.uint32)
        if not np.array_equal(kept, given):
            raise ValueError("labels must be integers from 0 to 2**32 - 1")
        _core.set_labels(self._tree, kept)

    def to(self, device: Device) -> Self:
        """Returns a copy on another device, or this tree if it is there already."""
        index, own = parse_device(device), self._tree.device
        if index in (own, _core.ANY_DEVICE) or (index == _core.ANY_GPU and own != _core.CPU):
            return self
        return self._wrap(_core.copy(self._tree, index))

    def save(self, path: Path) -> None:
        """Writes a file for `boxwood.load`, on any device. If that fails, an old file is kept."""
        _core.save(self._tree, os.fsencode(path))

    def __reduce__(self) -> tuple[Any, ...]:
        tree = self._tree
        return self._unpickle, (_core.to_bytes(tree), tree.device, tree.framework)

    @classmethod
    def _unpickle(cls, data: bytes, device: int, framework: Framework) -> Self:
        tree = _core.from_bytes(data, device)
        tree.framework = framework
        return cls._wrap(tree)

    def info(self) -> Info:
        """Describes the tree. It walks a copy on the host, which costs more than a build."""
        return Info(**_core.describe(self._tree))

    def degradation(self) -> float:
        """How much refits have loosened the tree. It starts at 1; at about 2, rebuild."""
        return _core.degradation(self._tree)

    def check(self) -> None:
        """Waits, and raises ValueError for bad faces in a deferred build or rebuild."""
        _core.check(self._tree)

    def validate(self) -> None:
        """Walks the tree, and raises ValueError if it is damaged."""
        _core.validate(self._tree)

    def prepare_winding(self) -> None:
        """Makes the data that signs need. The first such query does that by itself, so call this
        only before you capture a CUDA graph that queries or changes the tree."""
        _core.prepare_winding(self._tree)

    def device_view(self) -> np.uintp:
        """The `bxw_tree_view` to pass to your own kernel; see `get_include`. It is valid for as
        long as you keep this object, through refits, rebuilds and updates."""
        return np.uintp(_core.device_view(self._tree))
