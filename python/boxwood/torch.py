"""Distances and ray depths that PyTorch can differentiate, once.

The gradients are those of the face that the query found. Where nothing is found, they are 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from ._frameworks import Array
from ._options import RayOptions, Selection, Sign
from ._shapes import Mesh
from ._tree import Tree

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["distance", "ray_depth"]


def distance(
    tree: Tree,
    points: Tensor,
    vertices: Tensor | None = None,
    *,
    sign: Sign = "none",
    max_distance: Array = None,
    **selection: Unpack[Selection],
) -> Tensor:
    """The distance from each point to the surface; `sign` is as for `Tree.signed_distance`.

    It is differentiable in the points, and in `vertices` if you give them. The tree must then be a
    Mesh, and is first refitted to them.
    """
    _refit(tree, vertices)
    # In float32, the direction to a very near surface would be mostly rounding.
    exact = points.detach().double()
    found = tree.closest_point(
        exact,
        max_distance,
        sign=sign,
        fields=("distance", "face", "point", "uv", "normal"),
        **selection,
    )
    away = exact - found.point
    length = away.norm(dim=-1, keepdim=True)
    reach = (exact.abs() + found.point.abs()).amax(-1, keepdim=True)
    # Within the points' own rounding, the sign says nothing.
    dtype = _result_type(points, None)
    on_surface = length <= 8 * torch.finfo(torch.float64 if sign == "none" else dtype).eps * reach
    slope = away / length * found.distance.sign()[..., None]
    slope = torch.where(on_surface, found.normal * (sign != "none"), slope)
    value = found.distance.to(_result_type(points, vertices))
    return _attach(value, tree, found, slope, vertices, (points, 1))


def ray_depth(
    tree: Tree,
    origins: Tensor,
    directions: Tensor,
    vertices: Tensor | None = None,
    *,
    t_min: Array = None,
    t_max: Array = None,
    ignore: Array = None,
    **options: Unpack[RayOptions],
) -> Tensor:
    """The t of each ray's first hit, or inf.

    It is differentiable in the origins and directions, and in `vertices` as for `distance`. A
    silhouette has no gradient.
    """
    _refit(tree, vertices)
    fields = ("t", "face", "uv", "normal")
    hits = tree.raycast(origins, directions, t_min, t_max, ignore, fields=fields, **options)
    slope = -hits.normal / (hits.normal * directions.detach()).sum(-1, keepdim=True)
    reach = hits.t.nan_to_num(posinf=0)[..., None]
    return _attach(hits.t, tree, hits, slope, vertices, (origins, 1), (directions, reach))


def _result_type(points: Tensor, vertices: Tensor | None) -> torch.dtype:
    other = torch.float32 if vertices is None else vertices.dtype
    return torch.promote_types(torch.promote_types(points.dtype, other), torch.float32)


def _refit(tree: Tree, vertices: Tensor | None) -> None:
    if vertices is not None:
        if not isinstance(tree, Mesh):
            raise TypeError(f"gradients in vertices need a Mesh, not a {type(tree).__name__}")
        tree.refit(vertices)


def _weights(uv: Tensor, corner_count: int) -> Tensor:
    u, v = uv.unbind(-1)
    if corner_count == 3:
        return torch.stack([1 - u - v, u, v], -1)
    # A quad (a, b, c, d) is the triangles (a, b, d) and (c, d, b).
    c = (u + v - 1).clamp(min=0)
    return torch.stack([1 - u - v + c, u - c, c, v - c], -1)


def _attach(
    value: Tensor,
    tree: Tree,
    found: Any,
    slope: Tensor,
    vertices: Tensor | None,
    *moves: tuple[Tensor, Tensor | int],
) -> Tensor:
    """To first order, the value changes by `slope` times the query's move from the face's point.

    Each of `moves` is a tensor, and the factor by which it moves the query.
    """
    valid = (found.face >= 0)[..., None] & slope.isfinite().all(-1, keepdim=True)
    slope = torch.where(valid, slope, 0)
    terms = [(tensor, slope * factor) for tensor, factor in moves]
    if vertices is not None and isinstance(tree, Mesh) and len(tree):
        corners = tree._faces_beside(found.face)[found.face.clamp(min=0)]
        weights = _weights(found.uv, corners.shape[-1])
        moved = vertices.reshape(-1, 3)[corners.to(vertices.device)]
        terms += [
            (corner, -slope * weight[..., None])
            for corner, weight in zip(moved.unbind(-2), weights.unbind(-1), strict=True)
        ]
    tensors, slopes = zip(*terms, strict=True)
    result: Tensor = _Linear.apply(value, slopes, *tensors)
    return result


class _Linear(torch.autograd.Function):
    """Gives `value` the gradient slopes[i] in tensors[i], whose rows broadcast to it."""

    @staticmethod
    def forward(
        context: Any, value: Tensor, slopes: tuple[Tensor, ...], *tensors: Tensor
    ) -> Tensor:
        context.save_for_backward(*slopes)
        context.forms = [(tensor.shape, tensor.dtype, tensor.device) for tensor in tensors]
        return value.clone()

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("boxwood.torch has first derivatives only; use no create_graph")
        gradients: list[Tensor | None] = [None, None]
        for slope, (shape, dtype, device), wanted in zip(
            context.saved_tensors, context.forms, context.needs_input_grad[2:], strict=True
        ):
            # A loss may well send NaN back to an infinite value.
            gradient = torch.where(slope != 0, outer[..., None] * slope, 0) if wanted else None
            gradients.append(
                None if gradient is None else gradient.sum_to_size(shape).to(device, dtype)
            )
        return tuple(gradients)
