"""What the panels have in common."""

import textwrap
from math import degrees
from typing import TYPE_CHECKING

from bpy.types import Context, Panel, UILayout

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

CHARACTER_WIDTH = 6.2  # pixels, on the wide side for Blender's font
MARGINS = 75  # pixels of the sidebar that text cannot use
SHORTEST_LINE = 12  # characters


class SidebarPanel(Panel):
    """A panel in the Gimbal tab of the 3D Viewport."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Gimbal"

    def split_layout(self) -> UILayout:
        """The layout, with labels to the left of properties."""
        assert self.layout is not None
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


def button(
    layout: UILayout, name: str, /, text: str, icon: "IconItems" = "NONE", **values: object
) -> None:
    """A button that runs one of our operators with these properties."""
    properties = layout.operator(f"gimbal_kit.{name}", text=text, icon=icon, translate=False)
    for key, value in values.items():
        setattr(properties, key, value)


def paragraph(layout: UILayout, context: Context, text: str, icon: "IconItems" = "NONE") -> None:
    """A label that wraps rather than being cut off."""
    assert context.region is not None
    pixels = context.region.width / context.preferences.system.ui_scale - MARGINS
    column = layout.column(align=True)
    column.scale_y = 0.85
    for line in textwrap.wrap(text, max(SHORTEST_LINE, int(pixels / CHARACTER_WIDTH))):
        column.label(text=line, icon=icon)
        if icon != "NONE":
            icon = "BLANK1"


def angle_text(context: Context, angle: float, decimals: int = 2) -> str:
    """An angle given in radians, in the scene's unit."""
    if context.scene.unit_settings.system_rotation == "RADIANS":
        return number_text(angle, decimals + 2)
    return f"{number_text(degrees(angle), decimals)}°"


def number_text(value: float, decimals: int = 4) -> str:
    """Rounded, with no trailing zeros and no sign on zero."""
    return f"{round(value, decimals) + 0.0:.7g}"
