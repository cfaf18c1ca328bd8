from itertools import pairwise

import bpy
import numpy as np
import pytest
from conversions import to_strip
from numpy.testing import assert_allclose
from scenes import (
    MODES,
    add,
    add_rig,
    curves,
    degrees_apart,
    key,
    play,
    polar,
    select,
    set_rotation,
    state,
    world,
)

from gimbal_kit import api, core

THROUGH_LOCK = {1: (10, 0, 5), 21: (10, 130, 5)}


def test_the_ranking_agrees_with_playback():
    obj = key(add(mode="ZXY"), {1: (10, 20, 30), 13: (80, -50, 120), 25: (-40, 70, 200)})
    times = np.arange(1, 25.001, 0.01)
    played = play([obj], times)[:, 0]
    ranking = api.rank_orders(obj)
    assert sorted(risk.order for risk in ranking.orders) == MODES[:6]
    assert ranking.orders == sorted(ranking.orders, key=lambda risk: -risk.distance)
    for risk in ranking.orders:
        lock_entry = played[:, "XYZ".index(risk.order[2]), "XYZ".index(risk.order[0])]
        distances = np.arccos(np.minimum(abs(lock_entry), 1))
        assert risk.distance == pytest.approx(distances.min(), abs=2e-3)
        assert risk.frame == pytest.approx(times[distances.argmin()], abs=0.1)


def test_best_converts_those_at_risk_and_leaves_the_safe():
    risky, safe = (
        key(add("risky"), THROUGH_LOCK),
        key(add("safe"), {1: (0, 0, 0), 9: (20, 40, 170)}),
    )
    quaternion = key(add("quaternion", mode="QUATERNION"), THROUGH_LOCK)
    report = api.convert_animation([risky, safe, quaternion], "BEST")
    assert report.unchanged == ['"safe"']
    for obj in (risky, quaternion):
        assert np.degrees(api.rank_orders(obj).current.distance) > 70


def test_sampling_is_continuous_in_any_space_and_puts_everything_back():
    rig = key(add_rig(scale=(-1, 1, 1)), {1: (0, 0, 0), 21: (0, 30, 0)})
    bone = key(
        set_rotation(rig.pose.bones[1], (0, 0, 0)), {1: (10, 0, 5), 21: (10, 400, 725)}, "LINEAR"
    )
    bpy.context.scene.frame_set(4, subframe=0.5)
    unkeyed = world(set_rotation(bone, (1, 2, 3)))
    frames = np.arange(1, 21.1, 0.25)
    found = api.sample_euler(bone, frames, space="REST")
    assert_allclose(np.degrees(found.xyz), np.linspace((10, 0, 5), (10, 400, 725), 81), atol=0.01)
    assert bpy.context.scene.frame_current_final == 4.5
    assert_allclose(world(bone), unkeyed, atol=1e-6)
    for space in ("WORLD", "PARENT", "ARMATURE", "REST_WORLD"):
        sampled = api.sample_euler([bone], [3, 7.5], "ZYZ", intrinsic=True, space=space)
        bpy.context.scene.frame_set(7, subframe=0.5)
        rebuilt = core.matrix_from_euler(sampled.angles[1, 0], "ZYZ", intrinsic=True)
        assert degrees_apart(rebuilt, api.read_matrix(bone, space=space)) < 1e-3


@pytest.mark.parametrize("frames", [[], [np.nan], 5, range(10**9), [2e6]])
def test_bad_frames(frames):
    with pytest.raises(api.RotationError, match=r"[fF]rames"):
        api.sample_euler(add(), frames)


def keyed_degrees(obj):
    return np.degrees([[point.co.y for point in curve.keyframe_points] for curve in curves(obj)]).T


def test_flips_go_and_the_keyed_poses_stay():
    poses = {1: (10, 80, 170), 9: (12, 85, -175), 17: (-166, 80, 20), 25: (-160, 70, 25)}
    obj = key(add(), poses)
    before = play([obj], list(poses))
    assert api.remove_flips(obj) == 2
    expected = [(10, 80, 170), (12, 85, 185), (14, 100, 200), (20, 110, 205)]
    assert_allclose(keyed_degrees(obj), expected, atol=1e-3)
    assert degrees_apart(polar(play([obj], list(poses))), polar(before)) < 1e-3
    assert api.remove_flips(obj) == 0


def test_spins_stay_and_a_lone_channel_is_unwrapped():
    spin = key(add(), {1: (0, 0, 0), 25: (0, 0, 720), 50: (0, 0, 376), 75: (0, 0, 132)})
    lone = add()
    for frame, degrees in enumerate((350, 358, 6)):
        set_rotation(lone, (0, 0, degrees)).keyframe_insert("rotation_euler", index=2, frame=frame)
    assert api.remove_flips([spin, lone]) == 1
    assert_allclose(keyed_degrees(spin)[:, 2], (0, 720, 376, 132), atol=1e-3)
    assert_allclose(keyed_degrees(lone)[:, 0], (350, 358, 366), atol=1e-3)


def every_12_frames(*poses, mode="XYZ"):
    return key(add(mode=mode), {1 + 12 * number: pose for number, pose in enumerate(poses)})


def travel(obj, last):
    played = polar(play([obj], np.arange(1, last + 0.1, 0.25))[:, 0])
    return sum(degrees_apart(*pair) for pair in pairwise(played))


SWAPPED = (10, 70, 30), (195, 100, 215), (20, 70, 40)


def test_a_jump_that_may_be_meant_is_listed_and_goes_on_request():
    obj = every_12_frames((0, 0, -100), (0, 0, 100))
    before = state()
    report = api.remove_flips(obj)
    assert (report, state()) == (0, before)
    assert report.doubtful == ['"Thing" in "ThingAction" takes the long way to frame 13']
    select(obj)
    bpy.ops.gimbal_kit.remove_flips(always=True)
    assert_allclose(keyed_degrees(obj)[:, 2], (-100, -260), atol=1e-3)


@pytest.mark.parametrize("is_cleaned", [False, True])
def test_a_quaternion_takes_the_short_way(is_cleaned):
    obj = every_12_frames(*[(0, 0, z) for z in (20, 30, 40, 50)], mode="QUATERNION")
    for curve in curves(obj):
        for point in curve.keyframe_points[2:]:
            point.co.y *= -1
        while is_cleaned and curve.array_index in (1, 2) and len(curve.keyframe_points) > 1:
            curve.keyframe_points.remove(curve.keyframe_points[-1])
        curve.update()
    assert travel(obj, 37) > 360
    assert api.remove_flips(obj) == 1
    assert travel(obj, 37) == pytest.approx(30, abs=0.01)


def test_a_swap_is_found_though_one_channel_has_a_key_more():
    obj = every_12_frames(*SWAPPED)
    curves(obj)[0].keyframe_points.insert(40, np.radians(25))
    assert api.remove_flips(obj) == 2
    middle = [curve.evaluate(13) for curve in curves(obj)]
    assert_allclose(np.degrees(middle), (15, 80, 35), atol=1e-3)


@pytest.mark.parametrize(("mode", "both"), [("XYZ", True), ("XYZ", False), ("ZXY", True)])
def test_a_shared_action_is_copied_unless_all_need_the_same(mode, both):
    obj = every_12_frames(*SWAPPED)
    other = obj.copy()
    other.rotation_mode = mode
    bpy.context.scene.collection.objects.link(other)
    before = play([obj, other], [1, 13, 25])
    api.remove_flips([obj, other] if both else obj)
    assert_allclose(keyed_degrees(obj)[1], (15, 80, 35), atol=1e-3)
    assert_allclose(play([obj, other], [1, 13, 25]), before, atol=1e-5)
    still_shared = obj.animation_data.action == other.animation_data.action
    assert still_shared == (both and mode == "XYZ")


def test_flips_stay_where_a_blend_would_show_their_removal():
    obj = every_12_frames((0, 0, 30), (0, 0, 395), (0, 0, 40))
    animation = obj.animation_data
    strip = animation.nla_tracks.new().strips.new("Half", 20, animation.action)
    animation.action = None
    strip.blend_in = 24
    bpy.context.scene.frame_set(1)
    before = state()
    report = api.remove_flips(obj)
    assert (report, state()) == (0, before)
    assert "180° at frame 32" in report.notes[0]


def test_an_armature_in_object_mode_stands_for_its_bones_and_keeps_an_unkeyed_pose():
    rig = add_rig()
    first, second, _ = rig.pose.bones
    key(set_rotation(first, (0, 0, 0)), {1: (0, 0, 30), 13: (0, 0, 395), 25: (0, 0, 40)})
    key(set_rotation(second, (0, 0, 0)), {5: (30, 0, 0), 9: (395, 0, 0), 17: (40, 0, 0)})
    bpy.context.scene.frame_set(3)
    set_rotation(second, (1, 2, 3))
    bpy.ops.gimbal_kit.remove_flips()
    assert keyed_degrees(rig).max() < 41
    assert_allclose(np.degrees(second.rotation_euler), (1, 2, 3), atol=1e-4)


def test_handles_go_with_their_keys_and_locked_curves_stay():
    obj = every_12_frames((0, 0, 30), (0, 0, 395), (0, 0, 40))
    curve = curves(obj)[2]
    point = curve.keyframe_points[1]
    point.handle_left_type = point.handle_right_type = "FREE"
    point.handle_right.y = np.radians(397)
    curve.lock = True
    assert "locked" in api.remove_flips(obj).notes[0]
    curve.lock = False
    api.remove_flips(obj)
    assert np.degrees(curve.keyframe_points[1].handle_right.y) == pytest.approx(37, abs=1e-3)


def test_a_swap_stays_where_a_channel_has_no_key_to_carry_it():
    obj = key(add(), {1: (10, 70, 30), 2: (195, 100, 215), 3: (196, 101, 216)})
    middle = curves(obj)[1].keyframe_points
    middle.remove(middle[1])
    report = api.remove_flips(obj)
    assert (report.notes, len(report.doubtful)) == ([], 1)
    assert_allclose(np.degrees([point.co.y for point in middle]), (70, 101), atol=1e-3)


def test_flips_stay_where_a_driver_reads_them():
    obj = every_12_frames((0, 0, 30), (0, 0, 395), (0, 0, 40))
    driver = add("Rack").driver_add("location", 0).driver
    driver.type = "SUM"
    source = driver.variables.new().targets[0]
    source.id, source.data_path = obj, "rotation_euler[2]"
    report = api.remove_flips(obj)
    assert report == 0
    assert "Rack" in report.notes[0]


def test_bones_with_different_keys_share_one_copy_of_a_shared_action():
    rig = add_rig()
    for bone, start in zip(rig.pose.bones, (1, 4, 7), strict=True):
        poses = {start: (0, 0, 30), start + 12: (0, 0, 395), start + 24: (0, 0, 40)}
        key(set_rotation(bone, (0, 0, 0)), poses)
    other = rig.copy()
    assert api.remove_flips(rig.pose.bones) == 6
    assert keyed_degrees(rig).max() < 41 < keyed_degrees(other).max()
    assert len(bpy.data.actions) == 2


def test_the_worst_frame_of_a_reversed_strip():
    obj = key(add(), {1: (0, 0, 0), 6: (0, 89, 0), 21: (0, 0, 0)})
    to_strip(obj, start=101, use_reverse=True)
    assert api.rank_orders(obj).current.frame == pytest.approx(116, abs=0.1)
