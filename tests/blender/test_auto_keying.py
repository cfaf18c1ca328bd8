import bpy
import numpy as np
import pytest
from scenes import add, curves, native_rotate, select

from gimbal_kit import api


@pytest.fixture
def preferences():
    edit = bpy.context.preferences.edit
    saved = edit.use_keyframe_insert_available, edit.use_auto_keyframe_insert_needed
    yield edit
    edit.use_keyframe_insert_available, edit.use_auto_keyframe_insert_needed = saved


def keys(obj):
    return {
        (curve.data_path, curve.array_index, curve.group.name): [
            (point.co.x, round(point.co.y, 4), point.type) for point in curve.keyframe_points
        ]
        for curve in curves(obj)
    }


@pytest.mark.parametrize("available", [False, True])
@pytest.mark.parametrize("needed", [False, True])
@pytest.mark.parametrize("keyed_at", [None, 1, 5])
@pytest.mark.parametrize("setting", ["off", "add", "replace", "keying set"])
def test_keys_are_those_of_blenders_rotate(preferences, available, needed, keyed_at, setting):
    scene = bpy.context.scene
    ours, theirs = (add(name, (10, 20, 30), location=(1, 0, 0)) for name in "ab")
    for obj in (ours, theirs) if keyed_at else ():
        obj.keyframe_insert("rotation_euler", frame=keyed_at, group="Object Transforms")
    scene.frame_set(5)
    preferences.use_keyframe_insert_available = available
    preferences.use_auto_keyframe_insert_needed = needed
    tools = scene.tool_settings
    tools.use_keyframe_insert_auto, tools.keyframe_type = setting != "off", "BREAKDOWN"
    tools.auto_keying_mode = "REPLACE_KEYS" if setting == "replace" else "ADD_REPLACE_KEYS"
    tools.use_keyframe_insert_keyingset = setting == "keying set"
    scene.keying_sets_all.active = scene.keying_sets_all["Rotation"]
    select(theirs)
    scene.tool_settings.transform_pivot_point = "CURSOR"
    native_rotate((0, 0, 1), 35, (0, 0, 0))
    api.rotate(ours, (0, 0, 1), np.radians(35), pivot=(0, 0, 0))
    assert keys(ours) == keys(theirs)
