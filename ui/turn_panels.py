"""Rotate About Axis, and what the viewport shows of it."""

from bpy.types import Context

from ..operators.turning import draw_axis
from ..state.settings import settings_of
from .previews import current_axis
from .sidebar import SidebarPanel, paragraph


class GIMBAL_KIT_PT_turn(SidebarPanel):
    bl_label = "Rotate About Axis"

    def draw(self, context: Context) -> None:
        layout, turn = self.split_layout(), settings_of(context).turn
        row = layout.row(align=True)
        row.use_property_split = False
        row.prop(turn, "angle", text="")
        row.operator("gimbal_kit.rotate_about_axis", text="Rotate")
        draw_axis(layout, turn)
        row = layout.row(align=True)
        row.operator("gimbal_kit.keep_line")
        row.operator("gimbal_kit.orbit", text="Key Orbit")


class ViewportPanel(SidebarPanel):
    bl_parent_id = "GIMBAL_KIT_PT_turn"
    bl_options = {"DEFAULT_CLOSED"}
    toggle: str
    hint: str

    def draw_header(self, context: Context) -> None:
        self.draw_toggle(context, self.toggle)

    def draw(self, context: Context) -> None:
        axis = current_axis(context) if getattr(settings_of(context), self.toggle) else None
        paragraph(self.layout, context, axis if isinstance(axis, str) else self.hint)


class GIMBAL_KIT_PT_axis_preview(ViewportPanel):
    bl_label = "Axis Preview"
    toggle = "show_axis"
    hint = "Shows the axis and the path of the active target"


class GIMBAL_KIT_PT_dial(ViewportPanel):
    bl_label = "Dial"
    toggle = "show_dial"
    hint = "Drag it to turn. Ctrl snaps, Shift is precise"


CLASSES = (GIMBAL_KIT_PT_turn, GIMBAL_KIT_PT_axis_preview, GIMBAL_KIT_PT_dial)
