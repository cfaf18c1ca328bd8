"""Turn what is selected in Edit Mode, as Blender's Rotate does."""

from collections.abc import Callable, Iterable

import numpy as np
from bpy.types import ID, Mesh, Object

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
    """Turn the selected vertices, points or bones of objects in Edit Mode by `angle` radians.

    `axis` (3,) is in WORLD space or each object's LOCAL space. `pivot` (3,) is a world point, and
    by default each object's origin. The data's own mirror options apply, and tool options do not.

    Raises RotationError if nothing is selected, for an object that is not a mesh, curve, surface,
    lattice or armature in Edit Mode, and for a zero axis, a zero scale or a locked shape key.
    """
    direction, angle, point = checked_turn(axis, angle, pivot)
    edited = _with_selection(objects)
    update()
    worlds = edited.matrices()
    for obj, world in zip(edited.objects, worlds, strict=True):
        if abs(volume(world[:3, :3])) < SINGULAR_VOLUME:
            raise RotationError(f"{label(obj)} has a scale of zero, so nothing can turn inside it")
        if obj.active_shape_key and obj.active_shape_key.lock_shape:
            raise RotationError(f"The active shape key of {label(obj)} is locked")
    turns = np.tile(np.eye(4), (len(edited), 1, 1))
    turns[:, :3, :3] = matrix_from_axis_angle(world_axes(edited, direction, space), angle)
    centres = worlds[:, :3, 3] if point is None else point
    turns[:, :3, 3] = centres - (turns[:, :3, :3] @ centres[..., None])[..., 0]
    own_turns = np.linalg.solve(worlds, turns @ worlds)
    for obj, matrix in zip(edited.objects, own_turns, strict=True):
        _EDITORS[obj.type].transform(obj, matrix)
    update()


def selection_centre(objects: Iterable[Object]) -> Array:
    """The mean of the selected points, in the world."""
    edited = _with_selection(objects)
    points = [
        moved(_EDITORS[obj.type].selected_points(obj), world)
        for obj, world in zip(edited.objects, edited.matrices(), strict=True)
    ]
    return np.concatenate(points).mean(axis=0)


def snapshots(objects: Iterable[Object]) -> list[Callable[[], None]]:
    """Functions that put the elements back exactly as they are now."""
    return [_EDITORS[obj.type].snapshot(obj) for obj in _with_selection(objects).objects]


def _with_selection(objects: Object | Iterable[Object]) -> Targets:
    """One object for each data-block that has something selected."""
    unique: dict[ID | None, Object] = {}
    for obj in as_targets(objects):
        if not isinstance(obj, Object) or obj.type not in _EDITORS or obj.mode != "EDIT":
            types = "a mesh, curve, surface, lattice or armature"
            raise RotationError(f"{label(obj)} is not {types} in Edit Mode")
        if _selected_count(obj):
            unique.setdefault(obj.data, obj)
    if not unique:
        raise RotationError("Select the vertices, points or bones to turn")
    return Targets(list(unique.values()))


def _selected_count(obj: Object) -> int:
    if isinstance(obj.data, Mesh):
        return obj.data.total_vert_sel  # listing them would be slow
    return len(_EDITORS[obj.type].selected_points(obj))
