"""The turn that the chosen properties and the selection stand for."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Context, Object

from ..core import RotationError
from ..core.axis_angle import unit_axis
from ..core.inputs import Array
from ..scene import lines
from ..scene.edit import EDITABLE_TYPES, rotate_elements, selection_centre
from ..scene.lines import Line
from ..scene.spaces import WORLD
from ..scene.targets import Target, Targets, place_of
from ..scene.writing import rotate
from .kept_line import kept_line
from .selection import active_target, edited_objects, is_editing, selected_targets
from .turn_properties import AxisProperties


@dataclass(frozen=True, eq=False)
class Turn:
    """A chosen unit axis, in WORLD or LOCAL space. With no pivot, each target turns in place."""

    axis: Array
    space: str
    pivot: Array | None
    line: Line  # what the axis was taken from
    ends: Array | None = None  # the two points that gave it, if it passes through them
    at_unknown_median: bool = False  # the pivot is the median of data that only Blender can read

    def apply(self, context: Context, angle: float, *, key: bool = True) -> list[str]:
        if is_editing(context):
            objects = edited_objects(context)
            rotate_elements(objects, self.axis, angle, pivot=self.pivot, space=self.space)
            return []
        targets = selected_targets(context)
        return rotate(targets, self.axis, angle, pivot=self.pivot, space=self.space, key=key)

    def world_axis(self, context: Context) -> Array:
        """The direction that the active target turns about."""
        if self.space == "LOCAL":
            return WORLD.rotations(Targets([_active(context)]))[0] @ self.axis
        return self.axis

    def for_active(self, context: Context) -> tuple[Array, Array]:
        """The world direction and pivot that the active target turns about."""
        if self.at_unknown_median:
            raise RotationError("The median of this data cannot be shown: choose another pivot")
        pivot = place_of(_active(context)) if self.pivot is None else self.pivot
        return self.world_axis(context), pivot

    def line_for_active(self, context: Context) -> Line:
        """The same as a line, which is as long as what it was taken from."""
        direction, start = self.for_active(context)
        if self.ends is not None:
            start, end = sorted(self.ends, key=direction.dot)
            direction = end - start
        holder = _active(context) if self.space == "LOCAL" else self.line.holder
        return Line(direction, start, self.ends is not None, self.line.is_normal, holder)


@dataclass
class ShownTurn:
    """A turn as the viewport shows it. It stays put while a drag moves the selection."""

    direction: Array
    pivot: Array
    ends: Array | None
    target: Array  # the point whose path stands for the turn
    angle: float

    @classmethod
    def of(cls, turn: Turn, context: Context, angle: float) -> "ShownTurn":
        direction, pivot = turn.for_active(context)
        return cls(direction, pivot, turn.ends, _preview_point(context), angle)

    @property
    def centre(self) -> Array:
        """The point of the line that is beside the target."""
        return self.pivot + self.direction * ((self.target - self.pivot) @ self.direction)


def chosen_turn(chosen: AxisProperties, context: Context) -> Turn:
    """Reads the scene as it was last evaluated, so drawing code may call this."""
    line = _line(chosen, context)
    axis = unit_axis(line.direction)
    if chosen.clockwise:
        axis = -axis
    space = chosen.space if chosen.source == "VECTOR" else "WORLD"
    if chosen.pivot == "LINE":
        return Turn(axis, space, line.point, line, line.ends)
    if chosen.pivot == "MEDIAN" and edits_foreign_data(context):
        return Turn(axis, space, None, line, at_unknown_median=True)
    return Turn(axis, space, chosen_pivot(chosen, context), line)


def edits_foreign_data(context: Context) -> bool:
    """Whether this is the Edit Mode of data that only Blender can turn, such as hair."""
    active = context.view_layer.objects.active
    return is_editing(context) and active is not None and active.type not in EDITABLE_TYPES


def median_point(context: Context) -> Array:
    if is_editing(context):
        return selection_centre(edited_objects(context))
    selected = selected_targets(context)
    if not selected:
        raise RotationError("Select something to find its median point")
    return Targets(selected).matrices()[:, :3, 3].mean(axis=0)


def _preview_point(context: Context) -> Array:
    active = active_target(context)
    if active is None or (is_editing(context) and not edits_foreign_data(context)):
        return median_point(context)
    return place_of(active)


def _active(context: Context) -> Target:
    active = active_target(context)
    if active is None:
        raise RotationError("Make an object or bone active")
    return active


def chosen_pivot(chosen: AxisProperties, context: Context) -> Array | None:
    """The pivot, if it is one point for all and does not depend on the line."""
    match chosen.pivot:
        case "MEDIAN":
            return median_point(context)
        case "CURSOR":
            return np.array(context.scene.cursor.location, np.float64)
        case "WORLD":
            return np.zeros(3)
        case "POINT":
            return np.array(chosen.point, np.float64)
        case _:
            return None


def _line(chosen: AxisProperties, context: Context) -> Line:
    active = active_target(context)
    match chosen.source:
        case "KEPT":
            return kept_line(context)
        case "EDGE" | "VERTICES" | "NORMAL":
            return lines.on_mesh(active, chosen.source)
        case "ACTIVE" if context.mode == "EDIT_ARMATURE" and isinstance(active, Object):
            return lines.edit_bone_axis(active, chosen.which)
        case "ACTIVE":
            return lines.own_axis(active, chosen.which)
        case "BETWEEN":
            return lines.between_targets(selected_targets(context), active)
        case "CURSOR":
            return lines.cursor_axis(context.scene.cursor, chosen.which)
        case "VIEW":
            view = context.region_data or getattr(context.space_data, "region_3d", None)
            return lines.view_axis(view)
        case _:
            return Line(np.array(chosen.axis, np.float64))
