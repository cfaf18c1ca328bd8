"""Register everything with Blender, and undo it in reverse."""

import bpy

from . import cli, operators, ui
from .state import scene_properties, watching
from .ui import menus, overlay

_CLASSES = (*scene_properties.CLASSES, *operators.CLASSES, *ui.CLASSES)
_ATTACHMENTS = (scene_properties, watching, menus, overlay, cli)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for module in _ATTACHMENTS:
        module.attach()


def unregister() -> None:
    for module in reversed(_ATTACHMENTS):
        module.detach()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
