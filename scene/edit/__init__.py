"""Turn what is selected in Edit Mode, as Blender's Rotate does."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from ...core import RotationError, matrix_from_axis_angle
from ...core.inputs import Array, ArrayLike
from ...core.matrices import SINGULAR_VOLUME, volume
from ..evaluation import update
from ..targets import Targets, as_targets, label
from ..writing import checked_turn, world_axes
from . import bones, curves, lattices, meshes
from .points import moved

# Each module has selected_points(obj), transform(obj, matrix) and snapshot(obj).
_EDITORS = {
    "MESH": meshes,
    "CURVE": curves,
    "SURFACE": curves,
    "LATTICE": lattices,
    "ARMATURE": bones,
}
EDITABLE_TYPES = tuple(_EDITORS)


def rotate_elements(
    objects: Object | Iterable[Object],
    axis: ArrayLike,
    angle: float,
    *,
    pivot: ArrayLike | None = None,
    space: str = "WORLD",
) -> None:
    """Turn the selected vertices, points or bones of objects in Edit Mode."""
    direction, angle, point = checked_turn(axis, angle, pivot)
    edited = _with_selection(objects)
    update()
    worlds = edited.matrices()
    for obj, world in zip(edited, worlds, strict=True):
        if abs(volume(world[:3, :3])) < SINGULAR_VOLUME:
            raise RotationError(f"{label(obj)} has a scale of zero, so nothing can turn inside it")
        if obj.active_shape_key and obj.active_shape_key.lock_shape:
            raise RotationError(f"The active shape key of {label(obj)} is locked")
    turns = np.tile(np.eye(4), (len(edited), 1, 1))
    turns[:, :3, :3] = matrix_from_axis_angle(world_axes(edited, direction, space), angle)
    centres = worlds[:, :3, 3] if point is None else point
    turns[:, :3, 3] = centres - (turns[:, :3, :3] @ centres[..., None])[..., 0]
    for obj, matrix in zip(edited, np.linalg.solve(worlds, turns @ worlds), strict=True):
        _EDITORS[obj.type].transform(obj, matrix)
    update()


def selection_centre(objects: Iterable[Object]) -> Array:
    edited = _with_selection(objects)
    points = [
        moved(_EDITORS[obj.type].selected_points(obj), world)
        for obj, world in zip(edited, edited.matrices(), strict=True)
    ]
    return np.concatenate(points).mean(axis=0)


def snapshots(objects: Iterable[Object]) -> list[Callable[[], None]]:
    """Functions that put the elements back exactly as they are now."""
    return [_EDITORS[obj.type].snapshot(obj) for obj in _with_selection(objects)]


def _with_selection(objects: Object | Iterable[Object]) -> Targets:
    unique: dict[Any, Object] = {}
    for obj in as_targets(objects):
        if getattr(obj, "type", None) not in _EDITORS or obj.mode != "EDIT":
            kinds = "a mesh, curve, surface, lattice or armature"
            raise RotationError(f"{label(obj)} is not {kinds} in Edit Mode")
        is_mesh = obj.type == "MESH"  # which keeps a count, where listing would be slow
        if obj.data.total_vert_sel if is_mesh else len(_EDITORS[obj.type].selected_points(obj)):
            unique.setdefault(obj.data, obj)
    if not unique:
        raise RotationError("Select the vertices, points or bones to turn")
    return Targets(list(unique.values()))
