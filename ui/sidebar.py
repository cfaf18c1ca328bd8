"""What the panels have in common."""

import textwrap
from math import degrees
from typing import Any

from bpy.types import Context, Panel

from ..state.settings import settings_of

CHARACTER_WIDTH = 6.2  # pixels, on the wide side for Blender's font
MARGINS = 75


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Gimbal"

    def draw_toggle(self, context: Context, name: str) -> None:
        assert self.layout is not None
        self.layout.prop(settings_of(context), name, text="")

    def split_layout(self) -> Any:
        assert self.layout is not None
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """A label that wraps rather than being cut off."""
    pixels = context.region.width / context.preferences.system.ui_scale - MARGINS
    column = layout.column(align=True)
    column.scale_y = 0.85
    for number, line in enumerate(textwrap.wrap(text, max(12, int(pixels / CHARACTER_WIDTH)))):
        column.label(text=line, icon=icon if number == 0 or icon == "NONE" else "BLANK1")


def angle_text(context: Context, angle: float, decimals: int = 2) -> str:
    if context.scene.unit_settings.system_rotation == "RADIANS":
        return number_text(angle, decimals + 2)
    return f"{number_text(degrees(angle), decimals)}°"


def number_text(value: float, decimals: int = 4) -> str:
    return f"{round(value, decimals) + 0.0:.7g}"
