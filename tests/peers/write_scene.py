"""In Blender: build a scene, export it as glTF, and note what Blender and the presets say of it."""

import json
import sys
from pathlib import Path

import bpy  # first, since the wheel has Blender's other modules only after it

# isort: split
import addon_utils
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from gimbal_kit import api, core

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from scenes import add, add_rig

folder = Path(sys.argv[1])
rng = np.random.default_rng(0)
bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene

mesh = add("Mesh", data=bpy.data.meshes.new("Mesh"))
camera = add("Camera", data=bpy.data.cameras.new("Camera"))
objects = [
    mesh,
    camera,
    add("Child", parent=mesh),
    add("Light", data=bpy.data.lights.new("Light", "SPOT")),
    add("Carried", parent=mesh, data=bpy.data.cameras.new("Carried")),
    rig := add_rig(2),
]
targets = [*objects, *rig.pose.bones]
for target in targets:
    target.rotation_mode = "XYZ"
    target.rotation_euler = rng.uniform(-3, 3, 3)
    target.location = rng.uniform(-3, 3, 3)
bpy.context.view_layer.update()


def described(target):
    def fields(**where):
        return {name: api.read_as(target, name, position=True, **where) for name in core.PRESETS}

    is_object = target in objects
    return {
        "matrix": target.matrix_world if is_object else rig.matrix_world @ target.matrix,
        "is_camera": is_object and target.type in ("CAMERA", "LIGHT"),
        "world": fields(),
        "parent": fields(space="PARENT"),
        "origin": api.read_text(target, "ROS", position=True),
    }


points = [camera.matrix_world @ Vector(p) for p in rng.uniform((-1, -1, -9), (1, 1, -4), (20, 3))]
width, height = scene.render.resolution_x, scene.render.resolution_y
focal = camera.data.lens / camera.data.sensor_width * width
seen = [world_to_camera_view(scene, camera, point) for point in points]
report = {
    "targets": {target.name: described(target) for target in targets},
    "points": points,
    "pixels": [(point.x * width, (1 - point.y) * height) for point in seen],
    "intrinsics": [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]],
}
text = json.dumps(report, default=lambda values: np.array(values, float).tolist())
(folder / "scene.json").write_text(text)

addon_utils.enable("io_scene_gltf2")
bpy.ops.export_scene.gltf(
    filepath=str(folder / "scene.glb"),
    export_cameras=True,
    export_lights=True,
    export_rest_position_armature=False,
)
