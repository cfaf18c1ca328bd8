"""The menu, which is also what lets operator search find the operators."""

from typing import Any

import bpy
from bpy.types import Context, Menu

from ..operators import SECTIONS

_HOSTS = (
    "VIEW3D_MT_object",
    "VIEW3D_MT_pose",
    "VIEW3D_MT_edit_mesh",
    "VIEW3D_MT_edit_curve",
    "VIEW3D_MT_edit_surface",
    "VIEW3D_MT_edit_lattice",
    "VIEW3D_MT_edit_armature",
)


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
                layout.operator(operator.bl_idname)


def _draw_entry(menu: Any, _context: Context) -> None:
    menu.layout.separator()
    menu.layout.menu("GIMBAL_KIT_MT_menu")


def attach() -> None:
    for host in _HOSTS:
        getattr(bpy.types, host).append(_draw_entry)


def detach() -> None:
    for host in _HOSTS:
        getattr(bpy.types, host).remove(_draw_entry)


CLASSES = (GIMBAL_KIT_MT_menu,)
