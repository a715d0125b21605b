"""Scenes of instances, and loading a tree of any kind."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _core
from ._devices import Device, parse_device
from ._faces import handle_of
from ._frameworks import Array
from ._options import BuildOptions, Poses, pose_arguments
from ._shapes import wrap_faces
from ._stored import Path
from ._tree import Tree

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Scene(Tree):
    """Instances of trees, which may be scenes themselves. It lives on their device.

    Instance i places meshes[mesh_index[i]], or with None for `mesh_index`, meshes[i]. `transforms`
    is (n, 4, 4), (n, 3, 4) or `Poses`; a matrix has its translation in the last column. The rest
    are integers, one for all instances or one for each:

    mask: 0 to 255. A query sees the instance if their masks share a bit. The default is 255.
    world: the one world that it is in. The default, -1, is all.
    ids: what results call it. The default is its index.
    group: for a query's `ignore_group`.
    open_levels: 0 to 2; enter its mesh that far below the root.
    """

    meshes: tuple[Tree, ...]
    """The trees that it places. After you change one, call `update`."""

    def __init__(
        self,
        meshes: Tree | Sequence[Tree],
        mesh_index: Array,
        transforms: Array | Poses,
        mask: Array = None,
        world: Array = None,
        *,
        ids: Array = None,
        group: Array = None,
        open_levels: Array = None,
        device: Device = None,
        **options: Unpack[BuildOptions],
    ) -> None:
        self.meshes = (meshes,) if isinstance(meshes, Tree) else tuple(meshes)
        scene = _core.build_scene(
            [handle_of(mesh, "each mesh") for mesh in self.meshes],
            parse_device(device),
            mesh_index=mesh_index,
            mask=mask,
            world=world,
            ids=ids,
            group=group,
            open_levels=open_levels,
            **pose_arguments(transforms),
            **options,
        )
        self._adopt(scene)

    def _adopt(self, tree: _core.Tree) -> None:
        if not hasattr(self, "meshes"):
            self.meshes = tuple(_wrap(mesh) for mesh in _core.scene_trees(tree))
        super()._adopt(tree)

    def _is_compound(self) -> bool:
        return any("geometry" in mesh._names for mesh in self.meshes)

    def __len__(self) -> int:
        return self._tree.instance_count

    def __repr__(self) -> str:
        return f"<boxwood.{type(self).__name__} of {len(self)} instances on {self.device}>"

    def update(self, transforms: Array | Poses = None, mask: Array = None) -> None:
        """Gives the instances new poses or masks, and takes in changes to their meshes.

        A mask of 0 hides an instance. One whose pose is singular or not finite is left out.
        """
        _core.update_scene(self._tree, mask=mask, **pose_arguments(transforms))


def load(path: Path, device: Device = "cpu") -> Tree:
    """Reads and checks a file from `Tree.save` or `boxwood build`, as a tree of its own class."""
    return _wrap(_core.load(os.fsencode(path), parse_device(device)))


def _wrap(tree: _core.Tree) -> Tree:
    return Scene._wrap(tree) if tree.nesting else wrap_faces(tree)
