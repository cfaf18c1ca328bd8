"""Turn about an axis, and keep a line for later."""

from typing import Any

from bpy.types import Context

from ..core import RotationError
from ..scene.edit import EDITABLE_TYPES
from ..state.selection import is_editing
from ..state.settings import settings_of
from ..state.turn_properties import SOURCES_WITH_AXES, TurnProperties
from ..state.turns import chosen_turn
from .base import SelectionOperator

AXIS_NAMES = [name for name in TurnProperties.__annotations__ if name != "angle"]


def draw_axis(layout: Any, chosen: Any) -> None:
    layout.prop(chosen, "source")
    if chosen.source == "VECTOR":
        layout.prop(chosen, "axis")
        layout.row().prop(chosen, "space", expand=True)
    elif chosen.source in SOURCES_WITH_AXES:
        layout.row().prop(chosen, "which", expand=True)
    layout.prop(chosen, "clockwise", text="Flip")
    layout.prop(chosen, "pivot")
    if chosen.pivot == "POINT":
        layout.prop(chosen, "point")


class TurnOperator(TurnProperties, SelectionOperator):
    def take_settings(self, context: Context) -> None:
        # A caller that names an axis means that axis, whatever the panel has.
        if not self.properties.is_property_set("axis"):
            self.fill_from(settings_of(context).turn, AXIS_NAMES)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "angle")
        draw_axis(layout, self)


class RotateOperator(TurnOperator):
    @classmethod
    def problem(cls, context: Context) -> str | None:
        if not is_editing(context):
            return super().problem(context)
        if context.edit_object and context.edit_object.type in EDITABLE_TYPES:
            return None
        return "In Edit Mode this turns meshes, curves, surfaces, lattices and armatures"

    def run(self, context: Context) -> None:
        self.warn(chosen_turn(self, context).apply(context, self.angle))


class GIMBAL_KIT_OT_rotate_about_axis(RotateOperator):
    """Turn the selection about any axis, through any pivot"""

    bl_idname = "gimbal_kit.rotate_about_axis"
    bl_label = "Rotate About Axis"

    def take_settings(self, context: Context) -> None:
        super().take_settings(context)
        self.fill_from(settings_of(context).turn, ["angle"])


class GIMBAL_KIT_OT_keep_line(TurnOperator):
    """Keep the chosen axis and pivot with the file, to turn any other selection about them"""

    bl_idname = "gimbal_kit.keep_line"
    bl_label = "Keep Line"
    bl_options = {"UNDO"}

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None

    def take_settings(self, context: Context) -> None:
        if settings_of(context).turn.source == "KEPT" and context.mode == "EDIT_MESH":
            vertices, edges, _ = context.tool_settings.mesh_select_mode
            self.fill(source="VERTICES" if vertices else "EDGE" if edges else "NORMAL")
        else:
            super().take_settings(context)

    def run(self, context: Context) -> None:
        if self.source == "KEPT" and self.pivot == "LINE" and not self.clockwise:
            raise RotationError("Choose where the new line comes from, under Axis")
        turn, settings = chosen_turn(self, context), settings_of(context)
        direction, start = turn.for_active(context)
        if turn.ends is not None:
            start, end = turn.ends[:: -1 if self.clockwise else 1]
            direction = end - start
        settings.kept_start, settings.kept_vector = start, direction
        settings.turn.source, settings.turn.pivot, settings.turn.clockwise = "KEPT", "LINE", False
        self.report({"INFO"}, "The line is kept. Now select what is to turn about it")


CLASSES = (GIMBAL_KIT_OT_rotate_about_axis, GIMBAL_KIT_OT_keep_line)
