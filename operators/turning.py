"""Turn about an axis, keep a line for later, and key an orbit."""

from math import tau
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ..core import RotationError
from ..scene.animation.orbit import orbit
from ..scene.edit import EDITABLE_TYPES
from ..state.selection import is_editing, selected_targets
from ..state.settings import settings_of
from ..state.turn_properties import SOURCES_WITH_AXES, TurnProperties
from ..state.turns import chosen_turn
from .base import Result, SelectionOperator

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


class GIMBAL_KIT_OT_orbit(TurnOperator):
    """Key the selected objects or bones to turn about the axis over a range of frames"""

    bl_idname = "gimbal_kit.orbit"
    bl_label = "Key Orbit"

    angle: FloatProperty(
        name="Angle",
        description="The whole turn, which may be many times round",
        subtype="ANGLE",
        default=tau,
        step=100,
        precision=5,
    )
    frame_start: IntProperty(
        name="Start", description="The frame where the turn begins", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="The frame where the turn is complete", options={"SKIP_SAVE"}
    )
    easing: EnumProperty(
        name="Speed",
        description="How the speed changes along the way",
        items=[
            ("CONSTANT", "Constant", "The same speed throughout"),
            ("EASED", "Eased", "Start and stop gently"),
        ],
    )
    replace: BoolProperty(
        name="Replace Keys",
        description="Replace keys that are already in the range",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Result:
        self.take_settings(context)
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        column = layout.column(align=True)
        column.prop(self, "frame_start", text="Frame Start")
        column.prop(self, "frame_end")
        layout.row().prop(self, "easing", expand=True)
        layout.prop(self, "replace")
        super().draw(context)

    def run(self, context: Context) -> None:
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        turn = chosen_turn(self, context)
        notes = orbit(
            selected_targets(context),
            turn.axis,
            self.angle,
            self.frame_start,
            self.frame_end,
            pivot=turn.pivot,
            space=turn.space,
            eased=self.easing == "EASED",
            replace=self.replace,
        )
        self.warn(notes)


CLASSES = (GIMBAL_KIT_OT_rotate_about_axis, GIMBAL_KIT_OT_keep_line, GIMBAL_KIT_OT_orbit)
