"""What a .blend file keeps. The names and numbers here are its format, and must not change."""

import bpy
import numpy as np
import pytest
from scenes import add, key, select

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
ENUMS = {
    "preset": "NONE UNITY UNITY_FBX UNREAL GODOT THREE_JS MAYA HOUDINI ROS AEROSPACE KUKA FANUC "
    "ABB UNIVERSAL_ROBOTS OPENCV COLMAP OPK BUNGE RELION",
    "order": "XYZ XZY YXZ YZX ZXY ZYX XYX XZX YXY YZY ZXZ ZYZ",
    "lock": "ZERO_THIRD ZERO_FIRST SPLIT",
    "object_space": "WORLD PARENT OBJECT",
    "bone_space": "WORLD PARENT OBJECT ARMATURE REST REST_WORLD",
    "form": "ANGLES QUATERNION AXIS_ANGLE MATRIX",
    "twist_axis": "X Y Z",
    "source": "VECTOR KEPT EDGE VERTICES NORMAL ACTIVE BETWEEN CURSOR VIEW",
    "space": "WORLD LOCAL",
    "which": "X Y Z",
    "pivot": "LINE ORIGIN MEDIAN CURSOR WORLD POINT",
}


def groups():
    return (settings := bpy.context.scene.gimbal_kit, SETTINGS), (settings.turn, TURN)


def save(path):
    select(key(add("Prop"), {1: (0, 0, 0), 21: (0, 180, 0)}))
    bpy.ops.gimbal_kit.find_best_order()
    for group, values in groups():
        for name, value in values.items():
            setattr(group, name, value)
    bpy.context.scene.gimbal_kit.reference = add("Reference")
    bpy.context.scene.frame_set(5)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def check(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    for group, values in groups():
        assert {name: np.array(getattr(group, name)).tolist() for name in values} == {
            name: np.array(value).tolist() for name, value in values.items()
        }
    assert bpy.context.scene.gimbal_kit.reference.name == "Reference"
    bpy.ops.gimbal_kit.jump_to_worst_frame()
    assert bpy.context.scene.frame_current == 11


def test_settings_survive_saving(tmp_path):
    save(tmp_path / "shot.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    check(tmp_path / "shot.blend")


@pytest.mark.parametrize("name", ENUMS)
def test_enum_items_keep_their_numbers(name):
    group = next(group for group, values in groups() if name in values)
    items = {item.value: item.identifier for item in group.bl_rna.properties[name].enum_items}
    assert dict(enumerate(ENUMS[name].split())).items() <= items.items()
