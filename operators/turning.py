"""Turn about an axis, and keep a line for later."""

from bpy.types import Context, UILayout

from ..core import RotationError
from ..state.kept_line import evaluate_holder, keep_line
from ..state.selection import is_editing
from ..state.settings import settings_of
from ..state.turn_properties import AXIS_NAMES, SOURCES_WITH_AXES, AxisProperties, TurnProperties
from ..state.turns import Turn, chosen_turn
from .base import Result, SelectionOperator
from .blender_rotate import needs_blender, rotate_with_blender


def draw_direction(layout: UILayout, chosen: AxisProperties, text: str = "Axis") -> None:
    row = layout.row(align=True)
    row.prop(chosen, "source", text=text)
    row.prop(chosen, "clockwise", text="", icon="ARROW_LEFTRIGHT")
    if chosen.source == "VECTOR":
        _draw_vector(layout, chosen, "axis")
        layout.row().prop(chosen, "space", expand=True)
    elif chosen.source in SOURCES_WITH_AXES:
        layout.row().prop(chosen, "which", expand=True)


def draw_pivot(layout: UILayout, chosen: AxisProperties) -> None:
    layout.prop(chosen, "pivot")
    if chosen.pivot == "POINT":
        _draw_vector(layout, chosen, "point")


def _draw_vector(layout: UILayout, chosen: AxisProperties, name: str) -> None:
    row = layout.row(align=True)
    row.use_property_split = False  # which would take three rows
    row.prop(chosen, name, text="")


def turn_selection(context: Context, turn: Turn, angle: float) -> list[str]:
    """Turn whatever is selected, in any mode and with any tool option. Returns notes."""
    if needs_blender(context):
        rotate_with_blender(context, turn, angle)
        return []
    return turn.apply(context, angle)


class AxisOperator(AxisProperties, SelectionOperator):
    """An operator on a chosen line, which starts from the panel's."""

    def take_settings(self, context: Context) -> None:
        # A caller that names an axis means that axis, whatever the panel has.
        if not self.properties.is_property_set("axis"):
            self.fill_from(settings_of(context).turn, AXIS_NAMES)

    def execute(self, context: Context) -> Result:
        evaluate_holder(context)
        return super().execute(context)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        draw_direction(layout, self)
        draw_pivot(layout, self)


class TurnOperator(TurnProperties, AxisOperator):
    """The same, with an angle."""

    def draw(self, context: Context) -> None:
        self.split_layout().prop(self, "angle")
        super().draw(context)


class AnyModeOperator(SelectionOperator):
    """An operator that also turns what is selected in Edit Mode."""

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if context.mode == "EDIT_TEXT":
            return "Leave Edit Mode to turn a text"
        return None if is_editing(context) else super().problem(context)


class RotateOperator(TurnOperator, AnyModeOperator):
    def run(self, context: Context) -> None:
        self.warn(turn_selection(context, chosen_turn(self, context), self.angle))


class GIMBAL_KIT_OT_rotate_about_axis(RotateOperator):
    """Turn the selection about any axis, through any pivot"""

    bl_idname = "gimbal_kit.rotate_about_axis"
    bl_label = "Rotate About Axis"

    def take_settings(self, context: Context) -> None:
        super().take_settings(context)
        self.fill_from(settings_of(context).turn, ["angle"])


class GIMBAL_KIT_OT_keep_line(TurnOperator):
    """Keep the chosen axis and pivot with the file. The line follows what it was picked on"""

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
        keep_line(context, chosen_turn(self, context).line_for_active(context))
        panel = settings_of(context).turn
        panel.source = "KEPT"
        panel.pivot = "LINE"
        panel.clockwise = False
        self.report({"INFO"}, "The line is kept. Now select what is to turn")


CLASSES = (GIMBAL_KIT_OT_rotate_about_axis, GIMBAL_KIT_OT_keep_line)
