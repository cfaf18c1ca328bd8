"""Find Python drivers that Blender would not run, because the file is not trusted."""

import bpy
from bpy.types import ID, AnimData

from ..evaluation import current_scene, watching
from ..targets import Target
from .player import private_scene
from .scene_needs import evaluated_blocks


def blocked_driver(targets: list[Target]) -> str | None:
    """One that these targets depend on, in words. What is read of them is then wrong."""
    with private_scene() as scene, watching(scene, targets):
        scene.frame_set(current_scene().frame_current)
        depsgraph = scene.view_layers[0].depsgraph
        if depsgraph is None or not bpy.app.autoexec_fail:
            return None
        for block in evaluated_blocks(depsgraph):
            if path := _failed_path(block.evaluated_get(depsgraph)):
                return f'the Python driver on {path} of "{block.name}"'
    return None


def _failed_path(block: ID) -> str | None:
    animation: AnimData | None = getattr(block, "animation_data", None)
    for curve in animation.drivers if animation else ():
        driver = curve.driver
        if driver is None or driver.is_valid or curve.mute:
            continue
        if driver.type == "SCRIPTED" and not driver.is_simple_expression:
            return curve.data_path
    return None
