"""What a release must go on doing. `tests/released/record.py` runs this with that release."""

import inspect
import re
from math import radians

import bpy
import numpy as np
from scenes import add, add_rig, key, select

from gimbal_kit import api, core

FRAMES = [1, 5, 9]
SETTINGS = {
    "preset": "UNREAL",
    "order": "ZYZ",
    "intrinsic": True,
    "clockwise": True,
    "lock": "SPLIT",
    "object_space": "OBJECT",
    "bone_space": "REST_WORLD",
    "form": "MATRIX",
    "twist_axis": "Z",
    "kept_start": (1, 2, 3),
    "kept_vector": (0, 0.5, 4),
    "show_axis": True,
    "show_dial": True,
    "show_rings": True,
}
TURN = {
    "source": "KEPT",
    "axis": (1, 3, 4),
    "space": "LOCAL",
    "which": "X",
    "angle": 12.5,
    "clockwise": True,
    "pivot": "POINT",
    "point": (4, 5, 6),
}
# For each table: its convention, and the other arguments of its export.
TABLES = {
    "plain": ("ZYZ moving clockwise", {}),
    "unreal": ("UNREAL", {"form": "QUATERNION"}),
    "opencv_parent": ("OPENCV", {"space": "PARENT"}),
    "unity_parent": ("UNITY", {"space": "PARENT"}),
    "ros_relative": ("ROS", {"space": "OBJECT"}),
}


def build():
    """A keyed prop, a camera that hangs from it, a rig, and a camera to measure from."""
    prop = key(add("=Prop"), {1: (10, 20, 30), 9: (40, -50, 200)})
    camera = add("Camera", mode="QUATERNION", data=bpy.data.cameras.new("Camera"), parent=prop)
    key(camera, {1: (80, 0, 10), 9: (60, 20, -40)})
    for number, bone in enumerate(add_rig(2).pose.bones):
        key(bone, {1: (0, 10 * number, 20), 9: (30, 40, -50)})
    add("Reference", (70, 10, 25), data=bpy.data.cameras.new("Reference"))
    select(prop)
    bpy.context.scene.frame_set(5)


def targets():
    objects = bpy.data.objects
    return [objects["=Prop"], objects["Camera"], *objects["Rig"].pose.bones]


def reference_for(options):
    return bpy.data.objects["Reference"] if options.get("space") == "OBJECT" else None


def signatures():
    """The parameters of every public function, and the properties of every operator."""
    found = {}
    for module in (api, core):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                parameters = inspect.signature(function).parameters.values()
                found[name] = [
                    f"{'*' * (each.kind == each.KEYWORD_ONLY)}{each.replace(annotation=each.empty)}"
                    for each in parameters
                ]
    for name in dir(bpy.ops.gimbal_kit):
        properties = getattr(bpy.ops.gimbal_kit, name).get_rna_type().properties
        found[f"operator {name}"] = [each.identifier for each in properties]
    return found


def results():
    """What the documented calls give on the scene of `build`, as lists of numbers or as text."""
    prop, camera, _, bone = everything = targets()
    kit = bpy.ops.gimbal_kit
    found = {
        "read_euler": api.read_euler(everything, "ZXZ", intrinsic=True).angles,
        "read_swing_twist": api.read_swing_twist(bone, space="REST").twist,
        "read_text": list(map(float, re.findall(r"=([-.\d]+)", api.read_text(camera, "UNREAL")))),
        "sample_euler": api.sample_euler(prop, range(1, 10), "ZXY").xyz,
        "rank_orders": api.rank_orders(prop).recommended,
        "remove_flips": api.remove_flips(prop) + 0,
    }
    for preset in list(core.PRESETS)[:18]:
        found[f"read_as {preset}"] = list(api.read_as(everything, preset).values())
    changes = {
        "write_euler": lambda: api.write_euler(bone, (0.1, 0.2, 0.3), "YXZ", space="ARMATURE"),
        "write_as": lambda: api.write_as(camera, "KUKA", {"A": 10, "B": 20, "C": 30}),
        "write_text": lambda: api.write_text(prop, "10 20 30", "MAYA"),
        "rotate": lambda: api.rotate(everything, (1, 3, 4), 1, pivot=(2, 0, 0)),
        "rotate_about_axis": lambda: kit.rotate_about_axis(axis=(1, 3, 4), pivot="CURSOR"),
        "paste_angles": lambda: kit.paste_angles(text="(Pitch=0,Yaw=-90,Roll=24.9)"),
        "set_angles": lambda: kit.set_angles(angles=(0.3, 0.2, 0.1), order="ZXY"),
    }
    for name, change in changes.items():
        change()
        found[name] = api.read_matrix(everything)
    found["convert_animation"] = str(api.convert_animation(prop, "QUATERNION").converted)
    api.orbit(prop, (1, 3, 4), radians(720), 11, 35, pivot=(2, 0, 0))
    found["orbit"] = api.sample_matrices(prop, [11, 35])
    return {
        name: value if isinstance(value, str) else np.round(value, 5).ravel().tolist()
        for name, value in found.items()
    }
