"""The menu, which is also what lets operator search find the operators."""

import bpy
from bpy.types import Context, Menu

from ..operators import SECTIONS

# Not every version of Blender has all of these.
_VIEWPORT_MENUS = (
    "VIEW3D_MT_object",
    "VIEW3D_MT_pose",
    "VIEW3D_MT_edit_mesh",
    "VIEW3D_MT_edit_curve",
    "VIEW3D_MT_edit_curves",
    "VIEW3D_MT_edit_surface",
    "VIEW3D_MT_edit_lattice",
    "VIEW3D_MT_edit_armature",
    "VIEW3D_MT_edit_meta",
    "VIEW3D_MT_edit_pointcloud",
    "VIEW3D_MT_edit_gpencil",
    "VIEW3D_MT_edit_greasepencil",
)
_CURVE_MENUS = ("GRAPH_MT_channel", "GRAPH_MT_key", "DOPESHEET_MT_key")
_CURVE_OPERATORS = ("remove_flips", "convert_animation")


class GIMBAL_KIT_MT_menu(Menu):
    bl_label = "Gimbal Kit"

    def draw(self, context: Context | None) -> None:
        layout = self.layout
        assert layout is not None
        layout.operator_context = "INVOKE_REGION_WIN"
        for number, section in enumerate(SECTIONS):
            if number:
                layout.separator()
            for operator in section:
                if "INTERNAL" not in operator.bl_options:
                    layout.operator(operator.bl_idname)


def _draw_submenu(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.separator()
    menu.layout.menu("GIMBAL_KIT_MT_menu")


def _draw_curve_commands(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    for name in _CURVE_OPERATORS:
        menu.layout.operator(f"gimbal_kit.{name}")


_ENTRIES = dict.fromkeys(_VIEWPORT_MENUS, _draw_submenu)
_ENTRIES |= dict.fromkeys(_CURVE_MENUS, _draw_curve_commands)


def attach() -> None:
    for name, draw in _ENTRIES.items():
        if host := getattr(bpy.types, name, None):
            host.append(draw)


def detach() -> None:
    for name, draw in _ENTRIES.items():
        if host := getattr(bpy.types, name, None):
            host.remove(draw)


CLASSES = (GIMBAL_KIT_MT_menu,)
