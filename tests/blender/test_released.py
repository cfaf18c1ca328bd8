"""What earlier releases wrote still opens, and the calls that they documented give the same."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
import released
from numpy.testing import assert_allclose
from scenes import degrees_apart, play, polar, select

from gimbal_kit import api

RELEASES = sorted((Path(__file__).parents[1] / "released").glob("[0-9]*"))
# The numbers that files store for these settings.
ENUMS = {
    "preset": "NONE UNITY UNITY_FBX UNREAL GODOT THREE_JS MAYA HOUDINI ROS AEROSPACE KUKA FANUC "
    "ABB UNIVERSAL_ROBOTS OPENCV COLMAP OPK BUNGE RELION OPTICAL GLTF USD",
    "order": "XYZ XZY YXZ YZX ZXY ZYX XYX XZX YXY YZY ZXZ ZYZ",
    "lock": "ZERO_THIRD ZERO_FIRST SPLIT",
    "object_space": "WORLD PARENT OBJECT",
    "bone_space": "WORLD PARENT OBJECT ARMATURE REST REST_WORLD",
    "form": "ANGLES QUATERNION AXIS_ANGLE MATRIX ROTATION_VECTOR",
    "twist_axis": "X Y Z",
    "source": "VECTOR KEPT EDGE VERTICES NORMAL ACTIVE BETWEEN CURSOR VIEW",
    "space": "WORLD LOCAL",
    "which": "X Y Z",
    "pivot": "LINE ORIGIN MEDIAN CURSOR WORLD POINT",
}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def folder(request):
    bpy.ops.wm.open_mainfile(filepath=str(request.param / "scene.blend"), load_ui=False)
    bpy.context.window.scene = bpy.data.scenes["Scene"]
    return request.param


def groups():
    settings = bpy.context.scene.gimbal_kit
    return (settings, released.SETTINGS), (settings.turn, released.TURN)


@pytest.mark.parametrize("saved_again", [False, True])
def test_settings_open_whole(folder, saved_again, tmp_path):
    if saved_again:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    for group, values in groups():
        for name, value in values.items():
            assert np.array_equal(getattr(group, name), value), name
    assert bpy.context.scene.gimbal_kit.reference.name == "Reference"


def test_an_order_that_was_chosen_is_still_seen_in_the_world(folder):
    bpy.context.window.scene = bpy.data.scenes["With Only an Order"]
    select(camera := bpy.data.objects["Camera"])
    wanted = camera.matrix_world.to_euler("ZXY")
    assert_allclose(bpy.context.scene.gimbal_kit.angles, (wanted.z, wanted.x, wanted.y), atol=1e-5)


@pytest.mark.parametrize("name", ENUMS)
def test_enum_items_keep_their_numbers(name):
    group = next(group for group, values in groups() if name in values)
    items = {item.value: item.identifier for item in group.bl_rna.properties[name].enum_items}
    assert dict(enumerate(ENUMS[name].split())).items() <= items.items()


@pytest.mark.parametrize("name", released.TABLES)
def test_tables_bring_the_motion_back(folder, name):
    targets = released.targets()
    before = polar(play(targets, released.FRAMES))
    for obj in bpy.data.objects:
        obj.animation_data_clear()
    reference = released.reference_for(released.TABLES[name][1])
    assert api.import_table(None, folder / f"{name}.csv", relative_to=reference).notes == []
    assert degrees_apart(polar(play(targets, released.FRAMES)), before) < 1e-3


def test_every_call_can_still_be_made(folder):
    now = released.signatures()
    for name, old in json.loads((folder / "calls.json").read_text())["signatures"].items():
        assert set(old) <= set(now[name]), name
        if not name.startswith("operator"):
            positional = [each for each in old if not each.startswith("*")]
            assert now[name][: len(positional)] == positional, name


def test_the_calls_give_the_same(folder):
    select(released.targets()[0])
    bpy.context.scene.frame_set(5)
    now = released.results()
    for name, old in json.loads((folder / "calls.json").read_text())["results"].items():
        assert now[name] == (old if isinstance(old, str) else pytest.approx(old, abs=2e-4)), name
