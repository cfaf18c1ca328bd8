"""Turn, align and hinge on a chosen line, and what the viewport shows of it."""

from bpy.types import Context

from ..operators.turning import draw_direction, draw_pivot
from ..state.settings import settings_of
from .previews import current_axis
from .sidebar import SidebarPanel, paragraph

BUTTON_ROWS = (
    {"keep_line": "Keep Line", "add_hinge": "Add Hinge"},
    {"align_axis": "Align Axis", "align_line": "Align Line"},
    {"orbit": "Key Orbit", "rotate_animation": "Rotate Animation"},
)


class GIMBAL_KIT_PT_turn(SidebarPanel):
    bl_label = "Rotate About Axis"

    def draw(self, context: Context) -> None:
        settings = settings_of(context)
        column = self.split_layout().column()
        column.use_property_split = False
        row = column.row(align=True)
        row.prop(settings.turn, "angle", text="")
        row.operator("gimbal_kit.rotate_about_axis", text="Rotate")
        draw_direction(column, settings.turn)
        draw_pivot(column, settings.turn)

        row = column.row(align=True)
        row.prop(settings, "show_axis", toggle=True)
        row.prop(settings, "show_dial", toggle=True)
        if settings.show_axis or settings.show_dial:
            axis = current_axis(context)
            if isinstance(axis, str):
                paragraph(column, context, axis, "INFO")

        buttons = column.column(align=True)
        for names in BUTTON_ROWS:
            row = buttons.row(align=True)
            for name, text in names.items():
                row.operator(f"gimbal_kit.{name}", text=text)


CLASSES = (GIMBAL_KIT_PT_turn,)
