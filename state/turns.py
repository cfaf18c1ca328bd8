"""The turn that the chosen properties and the selection stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Context

from ..core import RotationError
from ..core.axis_angle import unit_axis
from ..core.inputs import Array
from ..scene import lines
from ..scene.edit import rotate_elements, selection_centre
from ..scene.lines import Line
from ..scene.spaces import WORLD
from ..scene.targets import Targets, place_of
from ..scene.writing import rotate
from .selection import active_target, edited_objects, is_editing, selected_targets


@dataclass(frozen=True, eq=False)
class Turn:
    """A chosen axis. `ends` are the two points that gave it, if two did."""

    axis: Array
    space: str
    pivot: Array | None
    ends: Array | None = None

    def apply(self, context: Context, angle: float, *, key: bool = True) -> list[str]:
        where = {"pivot": self.pivot, "space": self.space}
        if not is_editing(context):
            return rotate(selected_targets(context), self.axis, angle, key=key, **where)
        rotate_elements(edited_objects(context), self.axis, angle, **where)
        return []

    def for_active(self, context: Context) -> tuple[Array, Array]:
        """The world direction and pivot that the active target turns about."""
        direction, pivot = self.axis, self.pivot
        if self.space == "LOCAL" or pivot is None:
            active = active_target(context)
            if active is None:
                raise RotationError("Make an object or bone active")
            if self.space == "LOCAL":
                direction = WORLD.rotations(Targets([active]))[0] @ direction
            pivot = place_of(active) if pivot is None else pivot
        return direction, pivot


def chosen_turn(chosen: Any, context: Context) -> Turn:
    """Reads the scene as it was last evaluated, so drawing code may call this."""
    line = _line(chosen, context)
    scene: Any = context.scene
    pivots: dict[str, Callable[[], Any]] = {
        "LINE": lambda: line.point,
        "ORIGIN": lambda: None,
        "MEDIAN": lambda: median_point(context),
        "CURSOR": lambda: scene.cursor.location,
        "WORLD": lambda: (0, 0, 0),
        "POINT": lambda: chosen.point,
    }
    pivot = pivots[chosen.pivot]()
    return Turn(
        unit_axis(line.direction) * (-1 if chosen.clockwise else 1),
        chosen.space if chosen.source == "VECTOR" else "WORLD",
        None if pivot is None else np.array(pivot, np.float64),
        line.ends if chosen.pivot == "LINE" else None,
    )


def median_point(context: Context) -> Array:
    if is_editing(context):
        return selection_centre(edited_objects(context))
    if not (selected := selected_targets(context)):
        raise RotationError("Select something to find its median point")
    return Targets(selected).matrices()[:, :3, 3].mean(axis=0)


def preview_point(context: Context) -> Array:
    """The point whose path stands for the turn."""
    active = active_target(context)
    return median_point(context) if is_editing(context) or active is None else place_of(active)


def _line(chosen: Any, context: Context) -> Line:
    scene: Any = context.scene
    active = active_target(context)
    match chosen.source:
        case "KEPT":
            vector = np.array(scene.gimbal_kit.kept_vector)
            if not vector.any():
                raise RotationError("No line is kept yet: choose an axis and use Keep Line")
            return Line(vector, np.array(scene.gimbal_kit.kept_start), has_ends=True)
        case "EDGE":
            return lines.active_edge(active)
        case "VERTICES":
            return lines.two_vertices(active)
        case "NORMAL":
            return lines.face_normal(active)
        case "ACTIVE" if context.mode == "EDIT_ARMATURE":
            return lines.edit_bone_axis(active, chosen.which)
        case "ACTIVE":
            return lines.own_axis(active, chosen.which)
        case "BETWEEN":
            return lines.between_targets(selected_targets(context), active)
        case "CURSOR":
            return lines.cursor_axis(scene.cursor, chosen.which)
        case "VIEW":
            view = context.region_data or getattr(context.space_data, "region_3d", None)
            return lines.view_axis(view)
        case _:
            return Line(np.array(chosen.axis, np.float64))
