"""Find Python drivers that Blender would not run, because the file is not trusted."""

import bpy
from bpy.types import AnimData, Material, ShaderNodeTree

from ..evaluation import current_scene, watching
from ..targets import Target


def blocked_driver(targets: list[Target]) -> str | None:
    """One that these targets depend on, in words. What is read of them is then wrong."""
    # A scene that holds nothing else evaluates just what the targets depend on.
    scene = bpy.data.scenes.new("Gimbal Kit Drivers")
    try:
        with watching(scene, targets):
            scene.frame_set(current_scene().frame_current)
            depsgraph = scene.view_layers[0].depsgraph
            if depsgraph is None or not bpy.app.autoexec_fail:
                return None
            for block in depsgraph.ids:
                animation: AnimData | None = getattr(block, "animation_data", None)
                if animation is None or isinstance(block, Material | ShaderNodeTree):
                    continue
                for curve in animation.drivers:
                    driver = curve.driver
                    is_python = (
                        driver and driver.type == "SCRIPTED" and not driver.is_simple_expression
                    )
                    if driver and is_python and not driver.is_valid and not curve.mute:
                        return f'the Python driver on {curve.data_path} of "{block.name}"'
        return None
    finally:
        bpy.data.batch_remove([scene])
