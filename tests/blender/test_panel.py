"""What the Rotation panel shows, and what typing in it does."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    add,
    add_rig,
    constrain,
    curves,
    degrees_apart,
    euler,
    key,
    seen,
    select,
    select_bones,
    set_rotation,
    update,
    world,
)

from gimbal_kit.state import live_fields
from gimbal_kit.state.fields import channel_lock_distance, key_state


def settings():
    return bpy.context.scene.gimbal_kit


def shown():
    update()
    return np.degrees(settings().angles)


def choices():
    found = live_fields.panel_choices(bpy.context)
    return found["order"], found["space"]


def test_a_bone_starts_on_its_own_channels():
    parent, bone = add_rig(2, degrees=(5, 15, 25)).pose.bones
    set_rotation(parent, (30, 0, -20))
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(set_rotation(bone, (90.5, 400, 35), "ZXY"))
    assert_allclose(shown(), (35, 90.5, 400), atol=1e-3)
    assert choices() == ("ZXY", "REST")
    assert np.degrees(channel_lock_distance(bone)) == pytest.approx(0.5, abs=1e-3)
    settings().angles[0] = np.radians(-200)
    assert_allclose(np.degrees(bone.rotation_euler), (90.5, 400, -200), atol=1e-3)


def test_an_object_starts_on_its_own_channels_whatever_carries_it():
    obj = add(degrees=(10, 120, 30), mode="YZX", parent=add("Parent", (40, 10, -70)))
    obj.matrix_parent_inverse = add("Other", (5, 50, 15)).matrix_basis
    obj.delta_rotation_euler = 0.3, 0.2, 0.1
    select(obj)
    assert_allclose(shown(), (120, 30, 10), atol=1e-3)
    set_rotation(obj, (10, 20, 30), "QUATERNION")
    assert_allclose(shown(), (10, 20, 30), atol=1e-3)
    assert choices() == ("XYZ", "CHANNELS")


def test_an_application_is_seen_in_the_world_until_a_space_is_chosen():
    select(add(mode="ZXY"))
    settings().order = "YXZ"
    assert choices() == ("YXZ", "CHANNELS")
    settings().preset = "UNREAL"
    assert choices()[1] == "WORLD"
    settings().object_space = "CHANNELS"
    assert choices()[1] == "CHANNELS"


def test_an_order_chosen_in_the_first_release_keeps_its_world_space():
    select(add())
    settings().order = "ZXZ"
    settings().property_unset("order_keeps_space")
    assert choices() == ("ZXZ", "WORLD")


def test_the_rotation_is_keyed_from_the_panel_which_shows_so():
    select(obj := add(mode="QUATERNION"))
    assert key_state(obj, 1) == "UNKEYED"
    bpy.ops.gimbal_kit.key_rotation()
    assert [curve.data_path for curve in curves(obj)] == ["rotation_quaternion"] * 4
    assert [key_state(obj, frame) for frame in (0, 1, 2)] == ["ANIMATED", "KEYED", "ANIMATED"]
    settings().angles[2] = 1
    assert key_state(obj, 1) == "CHANGED"


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_reference_that_blender_does_not_evaluate_is_right_after_loading(is_deleted, tmp_path):
    settings().object_space = "OBJECT"
    settings().reference = reference = add("Reference", (0, 0, 20), parent=add("Top", (0, 0, 10)))
    if is_deleted:
        bpy.context.scene.collection.objects.unlink(reference)
    else:
        reference.hide_viewport = True
    select(add())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert_allclose(shown(), (0, 0, -30), atol=1e-3)


class TestFields:
    def type_in(self, index, degrees):
        settings().angles[index] = np.radians(degrees)

    def shown(self):
        return np.degrees(settings().angles)

    @pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION"])
    def test_dragging_through_lock_leaves_the_other_two(self, mode):
        select(obj := add(degrees=(0, 0, 0), mode=mode))
        settings().order = "XYZ"
        self.type_in(0, 20)
        self.type_in(2, 50)
        for middle in range(80, 101, 2):
            self.type_in(1, middle)
            assert_allclose(self.shown(), (20, middle, 50), atol=1e-4)
            assert degrees_apart(seen(obj), euler(20, middle, 50)) < 1e-3

    def test_channels_in_the_same_order_get_what_was_typed(self):
        select(obj := add())
        for index, degrees in ((1, 90), (0, 20), (2, 725)):
            self.type_in(index, degrees)
        assert_allclose(np.degrees(obj.rotation_euler), (20, 90, 725), atol=1e-3)
        assert_allclose(self.shown(), (20, 90, 725), atol=1e-3)

    def test_they_follow_the_scene_and_the_convention(self):
        select(obj := add(parent=add("Parent")))
        settings().object_space = "WORLD"
        self.type_in(2, 400)
        obj.rotation_euler = np.radians((20, 90, 50))
        world(obj)
        assert_allclose(self.shown(), (-30, 90, 0), atol=1e-3)
        settings().lock = "SPLIT"
        assert_allclose(self.shown(), (-15, 90, 15), atol=1e-3)
        obj.rotation_euler, obj.parent.rotation_euler = np.radians((24.9, 0, 0)), (0, 0, np.pi / 2)
        world(obj)
        settings().preset = "UNREAL"
        assert_allclose(settings().degrees, (24.9, 0, -90), atol=1e-3)
        settings().degrees[1] = 10
        assert degrees_apart(seen(obj), euler(24.9, -10, 90)) < 1e-3

    def test_they_auto_key_and_tell_what_held_them(self):
        select(obj := key(add(), {1: (0, 0, 0)}))
        constrain(obj, "LIMIT_ROTATION", use_limit_x=True)
        bpy.context.scene.frame_set(5)
        bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
        self.type_in(2, 30)
        assert len(curves(obj)[2].keyframe_points) == 2
        self.type_in(0, 30)
        assert_allclose(self.shown(), (0, 0, 30), atol=1e-3)
        assert "Limit Rotation" in settings().typed[0].note

    def test_reading_them_does_not_update_the_scene(self):
        select(obj := add())
        obj.rotation_euler.x = 1
        assert not self.shown().any()
        assert obj.matrix_world.is_identity


def test_a_constraint_shows_in_the_channels_view():
    select(obj := add(degrees=(0, 0, 50), parent=add("Parent")))
    constrain(obj, "LIMIT_ROTATION", use_limit_z=True, max_z=np.radians(30))
    assert_allclose(shown(), (0, 0, 30), atol=1e-3)
