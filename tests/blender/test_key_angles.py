import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import add, add_rig, constrain, curves, key, link, select, set_rotation, state

from gimbal_kit import api
from gimbal_kit.api import key_angles

SPIN = {1: (0, 0, 0), 21: (0, 0, 600)}


def played(obj, paths, frame):
    bpy.context.scene.frame_set(frame)
    return np.degrees([obj.path_resolve(path) for path in paths])


@pytest.mark.parametrize("frames", [range(1, 22), [1, 21]])
def test_a_driver_reads_whole_turns(frames):
    wheel = key(add("Wheel"), SPIN)
    paths = key_angles(follower := add("Follower", parent=wheel), frames, "XYZ")
    driver = (gauge := add("Gauge")).driver_add("location", 0).driver
    driver.type = "SUM"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = follower, paths[2]
    bpy.context.scene.frame_set(21)
    assert np.degrees(gauge.location.x) == pytest.approx(600, abs=1e-2)


def test_a_bone_gives_its_own_channels_and_its_twist():
    rig = add_rig()
    bone = set_rotation(rig.pose.bones[1], (0, 0, 0), "ZXY")
    bone.name = 'the "arm"'
    key(bone, {1: (100, 200, 10), 21: (460, 20, 30)}, "LINEAR")
    paths = key_angles(bone, range(1, 22), "ZXY", space="REST")
    assert_allclose(played(rig, paths, 1), (10, 100, 200), atol=1e-2)
    assert_allclose(played(rig, paths, 11), (20, 280, 110), atol=1e-2)
    key(bone, {1: (0, 20, 0), 21: (0, 500, 0)}, "LINEAR")
    twist = key_angles(bone, range(1, 22), "TWIST_Y", space="REST")
    assert_allclose(played(rig, twist, 21), [500], atol=1e-2)


def test_the_curves_start_on_what_the_panel_shows():
    parent = key(add("Parent"), {1: (0, 0, 0), 21: (0, 0, 90)})
    select(obj := add(parent=parent, mode="QUATERNION"))
    settings = bpy.context.scene.gimbal_kit
    settings.object_space = "WORLD"
    settings.angles[1] = np.radians(120)
    paths = key_angles(obj, range(1, 22), "XYZ", start=np.degrees(settings.angles))
    assert_allclose(played(obj, paths, 21), (0, 120, 90), atol=1e-2)


def test_a_preset_under_time_stretching():
    bpy.context.scene.render.frame_map_new = 200
    obj = key(add(), SPIN)
    paths = key_angles(obj, range(2, 43), "UNREAL")
    assert_allclose(played(obj, paths, 42), (0, 0, -600), atol=1e-2)


def test_the_operator_keeps_keys_outside_its_range_and_copies_a_shared_action():
    select(obj := key(add(), SPIN))
    other = obj.copy()
    bpy.ops.gimbal_kit.key_angles(frame_start=1, frame_end=10)
    bpy.ops.gimbal_kit.key_angles(frame_start=6, frame_end=15)
    assert [len(curve.keyframe_points) for curve in curves(obj, '"]')] == [15] * 3
    assert len(curves(other)) == 3


def test_keys_that_would_not_play_are_refused():
    obj = key(add(), SPIN)
    track = obj.animation_data.nla_tracks.new()
    track.strips.new("Solo", 1, obj.animation_data.action.copy())
    track.is_solo = True
    before = state()
    with pytest.raises(api.RotationError, match="would not play"):
        key_angles(obj, range(1, 22))
    assert (state(), list(obj.keys())) == (before, [])


def test_refusals(tmp_path):
    with pytest.raises(api.RotationError, match="no Euler angles"):
        key_angles(add(), [1], "ABB")
    with pytest.raises(api.RotationError, match="linked"):
        key_angles(link("Thing", tmp_path), [1])


def test_under_a_constraint_the_curves_still_start_on_the_channels():
    obj = key(add(), {1: (0, 120, 360), 21: (50, 120, 360)})
    constrain(obj, "COPY_ROTATION", target=add("Still")).influence = 0
    obj.constraints[0].keyframe_insert("influence", frame=5)
    obj.constraints[0].influence = 0.2
    obj.constraints[0].keyframe_insert("influence", frame=21)
    paths = key_angles(obj, range(1, 22), space="CHANNELS")
    assert_allclose(played(obj, paths, 1), (0, 120, 360), atol=1e-2)
