"""Point an own axis somewhere, or lay the kept line along another."""

from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context
from mathutils import Vector

from ..core import RotationError, axis_angle_from_matrix, matrix_from_directions
from ..core.inputs import Array
from ..scene.aligning import NAMED_AXES, aim, align
from ..scene.evaluation import evaluated
from ..scene.lines import Line
from ..scene.spaces import WORLD
from ..scene.targets import Target, Targets, place_of
from ..state.kept_line import kept_line
from ..state.selection import active_target, is_editing, selected_targets
from ..state.settings import settings_of
from ..state.turns import Turn, chosen_pivot, chosen_turn
from .blender_rotate import Selectable, deselected, move_with_blender
from .turning import AnyModeOperator, AxisOperator, draw_direction, draw_pivot, turn_selection

AXIS_ITEMS = [(name, name, f"The target's own {name} axis") for name in NAMED_AXES]
TOWARDS_ITEMS = [
    ("LINE", "Along a Line", "Along the chosen line"),
    ("CURSOR", "At the 3D Cursor", "At the 3D cursor"),
    ("ACTIVE", "At the Active", "At the active object or bone, which stays as it is"),
    ("OBJECT", "At an Object", "At an object that you name"),
]


class GIMBAL_KIT_OT_align_axis(AxisOperator):
    """Point an own axis of each selected object or bone along a line, or aim it at something"""

    bl_idname = "gimbal_kit.align_axis"
    bl_label = "Align Axis"

    if TYPE_CHECKING:
        own_axis: str
        towards: str
        target: str
        up_axis: str
        up: Vector
    else:
        own_axis: EnumProperty(
            name="Own Axis", description="The axis to point", items=AXIS_ITEMS, default="Z"
        )
        towards: EnumProperty(
            name="Point",
            description="Where the axis is to point",
            items=TOWARDS_ITEMS,
            options={"SKIP_SAVE"},
        )
        target: StringProperty(
            name="Object", description="The name of the object to aim at", options={"SKIP_SAVE"}
        )
        up_axis: EnumProperty(
            name="Up Axis",
            description="A second own axis, which comes as near to the up direction as it can",
            items=[("NONE", "None", "Turn by the shortest way"), *AXIS_ITEMS],
            options={"SKIP_SAVE"},
        )
        up: FloatVectorProperty(
            name="Up",
            description="The up direction, in the world",
            subtype="XYZ",
            default=(0, 0, 1),
            options={"SKIP_SAVE"},
        )

    def take_settings(self, context: Context) -> None:
        self.fill(pivot="LINE")  # in place, whatever the panel turns about
        super().take_settings(context)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "own_axis")
        layout.prop(self, "towards")
        if self.towards == "LINE":
            draw_direction(layout, self, "Line")
            draw_pivot(layout, self)
        elif self.towards == "OBJECT":
            layout.prop_search(self, "target", context.scene, "objects")
        layout.prop(self, "up_axis")
        if self.up_axis != "NONE":
            layout.prop(self, "up")

    def run(self, context: Context) -> None:
        up_axis = None if self.up_axis == "NONE" else self.up_axis
        up = None if up_axis is None else self.up
        if self.towards == "LINE":
            turn = chosen_turn(self, context)
            targets = Targets(_without(selected_targets(context), _giver(self, turn)))
            direction = turn.axis
            if turn.space == "LOCAL":
                direction = WORLD.rotations(targets) @ direction
            pivot = None if self.pivot == "LINE" else turn.pivot
            self.warn(align(targets, self.own_axis, direction, up_axis=up_axis, up=up, pivot=pivot))
        else:
            point, goal = self._aimed_at(context)
            targets = _without(selected_targets(context), goal)
            self.warn(aim(targets, self.own_axis, point, up_axis=up_axis, up=up))

    def _aimed_at(self, context: Context) -> tuple[Array, Target | None]:
        """The point, and the object or bone whose origin it is."""
        if self.towards == "CURSOR":
            return np.array(context.scene.cursor.location), None
        if self.towards == "ACTIVE":
            goal = active_target(context)
        else:
            goal = bpy.data.objects.get(self.target)
        if goal is None:
            raise RotationError("Choose the object or bone to aim at")
        with evaluated(Targets([goal])):
            return place_of(goal), goal


class GIMBAL_KIT_OT_align_line(AxisOperator, AnyModeOperator):
    """Turn the selection so that the kept line lies along a second line, or against it"""

    bl_idname = "gimbal_kit.align_line"
    bl_label = "Align Kept Line"

    if TYPE_CHECKING:
        move: bool
    else:
        move: BoolProperty(
            name="Move Onto It",
            description="Also bring the two lines' middles together. For a vector, which has no "
            "place, move onto the plane through the world's origin, such as the floor",
            options={"SKIP_SAVE"},
        )

    def take_settings(self, context: Context) -> None:
        if settings_of(context).turn.source != "KEPT":
            super().take_settings(context)
        elif not self.properties.is_property_set("source"):
            # With no second line chosen, a face goes down on the floor and an edge stands up.
            self.fill(clockwise=settings_of(context).kept_is_normal)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        draw_direction(layout, self, "Second Line")
        draw_pivot(layout, self)
        layout.prop(self, "move")

    def run(self, context: Context) -> None:
        if self.source == "KEPT" and not self.clockwise:
            raise RotationError("Choose a second line, for the kept line to lie along")
        kept = kept_line(context)
        second = chosen_turn(self, context)
        direction = second.world_axis(context)
        rotation = matrix_from_directions(kept.direction, direction)
        axis, angle = axis_angle_from_matrix(rotation)
        with deselected(self._staying(context, kept, second)):
            pivot = self._one_pivot(context, kept)
            self.warn(turn_selection(context, Turn(axis, "WORLD", pivot, kept), float(angle)))
            if self.move:
                reached = pivot + rotation @ (_middle(kept) - pivot)
                if second.line.point is None:
                    step = -direction * (reached @ direction)
                else:
                    step = _middle(second.line) - reached
                move_with_blender(context, step)

    def _one_pivot(self, context: Context, kept: Line) -> Array:
        """The selection turns as one piece, so its own origin is that of the line's holder."""
        holder = kept.holder or active_target(context)
        if self.pivot == "ORIGIN" and holder:
            return place_of(holder)
        pivot = chosen_pivot(self, context)
        return _middle(kept) if pivot is None else pivot

    def _staying(self, context: Context, kept: Line, second: Turn) -> list[Selectable]:
        """What gives the second line is selected for that, and must not turn."""
        if context.mode == "EDIT_ARMATURE" and self.source == "ACTIVE":
            selected_bones = context.selected_editable_bones or ()
            return [bone for bone in selected_bones if bone == context.active_bone and bone.select]
        if is_editing(context):
            return [vertex for vertex in second.line.vertices if vertex.select]
        giver = _giver(self, second)
        selected = selected_targets(context)
        if giver is None or giver == kept.holder or giver not in selected:
            return []
        if len(selected) == 1 and kept.holder:
            raise RotationError("Select what is to turn as well, and then what it is to lie along")
        return [giver] if len(selected) > 1 else []


def _giver(chosen: AxisOperator, turn: Turn) -> Target | None:
    """The active target, if the line is being taken from it."""
    return None if chosen.source == "KEPT" else turn.line.holder


def _without(selected: list[Target], reference: Target | None) -> list[Target]:
    """The selection but for what it is aligned with, unless that is all of it."""
    return [target for target in selected if target != reference] or selected


def _middle(line: Line) -> Array:
    assert line.point is not None
    if line.has_ends:
        return line.point + line.direction / 2
    return line.point


CLASSES = (GIMBAL_KIT_OT_align_axis, GIMBAL_KIT_OT_align_line)
