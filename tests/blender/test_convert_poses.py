"""Converting the key poses only."""

import itertools

import bpy
import numpy as np
import pytest
from conversions import SWING, times, to_strip
from scenes import (
    MODES,
    add,
    add_rig,
    constrain,
    curves,
    degrees_apart,
    key,
    play,
    polar,
    random_walk,
    select,
)

from gimbal_kit import api


def key_times(obj):
    return [[point.co.x for point in curve.keyframe_points] for curve in curves(obj)]


def travel(obj, first, last):
    rotations = play([obj], np.linspace(first, last, 300))[:, 0, :3, :3]
    return sum(itertools.starmap(degrees_apart, itertools.pairwise(rotations)))


def convert_poses(targets, mode, frames):
    before = polar(play(targets, frames))
    report = api.convert_animation(targets, mode, keep="POSES")
    assert report.skipped == {}
    assert degrees_apart(polar(play(targets, frames)), before) < 1e-3
    return report


@pytest.mark.parametrize(("old", "new"), list(itertools.permutations(MODES[::3] + MODES[7:], 2)))
def test_the_poses_and_their_keys_stay(old, new):
    obj = key(add(mode=old), {1: (10, 20, 30), 9: (50, -30, 70), 20: (-20, 40, 90), 31: (0, 5, 60)})
    styles = [("KEYFRAME", "BEZIER"), ("BREAKDOWN", "CONSTANT"), ("EXTREME", "BOUNCE")]
    for curve in curves(obj):
        for point, style in zip(curve.keyframe_points, styles, strict=False):
            point.type, point.interpolation = style
            point.handle_left_type = point.handle_right_type = "FREE"
    convert_poses([obj], new, [1, 9, 20, 31])
    for curve in curves(obj):
        points = curve.keyframe_points
        assert [point.co.x for point in points] == [1, 9, 20, 31]
        assert [(point.type, point.interpolation) for point in points][:3] == styles
        assert {point.handle_right_type for point in points} == {"AUTO_CLAMPED"}


@pytest.mark.parametrize("mode", ["BEST", "QUATERNION"])
def test_the_wobble_goes_and_the_report_says_how_far(mode):
    obj = key(add(), {1: (-70, 75, -80), 25: (80, 75, 70)})
    assert travel(obj, 1, 25) > 38
    at = np.linspace(1, 25, 97)
    before = polar(play([obj], at))
    report = convert_poses([obj], mode, [1, 25])
    assert travel(obj, 1, 25) == pytest.approx(28.7, abs=0.3)
    shift = degrees_apart(polar(play([obj], at)), before)
    assert np.degrees(report.in_between_shift) == pytest.approx(shift, rel=0.05)
    assert "in-betweens moved up to" in report.summary


@pytest.mark.parametrize("degrees", [170, 200, 360, -720, 1800])
@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "ZXY", "XZY"])
def test_a_spin_is_not_lost(degrees, mode):
    obj = key(add(), {1: (0, 0, 0), 61: (0, 0, degrees)})
    convert_poses([obj], mode, [1, 61])
    assert travel(obj, 1, 61) == pytest.approx(abs(degrees), rel=0.01)
    if mode != "QUATERNION" or degrees < 360 > -degrees:
        assert key_times(obj)[0] == [1, 61]


def test_converting_back_gives_the_first_keys_again():
    obj = key(add(), {**SWING, 40: (20, 30, 100)})
    first = key_times(obj)
    exact = api.convert_animation(obj, "QUATERNION")
    assert exact.keys_after > 40
    report = convert_poses([obj], "XYZ", first[0])
    assert key_times(obj) == first
    assert (report.keys_after, report.keys_dropped) == (15, exact.keys_after - 20)
    assert f"{report.keys_dropped} generated keys dropped" in report.summary


def test_channels_with_keys_on_different_frames():
    obj = key(add(), SWING)
    curves(obj)[0].keyframe_points.insert(7, 0.5)
    convert_poses([obj], "ZYX", [7, *SWING])
    assert key_times(obj) == [sorted([7, *SWING])] * 3


def test_a_chain_whose_bones_have_keys_on_different_frames():
    bones = list(add_rig(3).pose.bones)
    for number, bone in enumerate(bones):
        key(bone, {1: (0, 0, 0), 8 + 3 * number: (60, -50, 40), 25: (10, 70, -30)})
    convert_poses(bones, "XYZ", [1, 25])


def test_twenty_bones_keep_their_keys():
    rig = random_walk(add_rig(20), "QUATERNION")
    report = convert_poses(list(rig.pose.bones), "XYZ", range(1, 242, 12))
    assert report.keys_after == 20 * 21 * 3


def test_a_cycle_and_a_strip():
    cycling, in_strip = key(add(), {**SWING, 41: SWING[1]}), key(add(), SWING)
    for curve in curves(cycling):
        curve.modifiers.new("CYCLES")
    to_strip(in_strip, start=11)
    convert_poses([cycling], "QUATERNION", [1, 13, 53, 93, -27])
    convert_poses([in_strip], "QUATERNION", [11, 23, 35, 41])


def test_an_action_constraint_keeps_its_exact_motion():
    rig = add_rig()
    bone = key(rig.pose.bones[0], SWING)
    action, rig.animation_data.action = rig.animation_data.action, None
    options = {"use_eval_time": True, "eval_time": 0.2, "frame_start": 1, "frame_end": 31}
    constraint = constrain(bone, "ACTION", action=action, **options)
    if hasattr(constraint, "action_slot"):
        constraint.action_slot = action.slots[0]
    before = polar(play([bone], [1]))
    assert api.convert_animation(bone, "XYZ", keep="POSES").converted
    assert degrees_apart(polar(play([bone], [1])), before) < 0.1


def test_the_operator_offers_both():
    select(obj := key(add(), SWING))
    bpy.ops.gimbal_kit.convert_animation(mode="ZXY", keep="POSES")
    assert key_times(obj) == [list(SWING)] * 3
    before = polar(play([obj], times()))
    bpy.ops.gimbal_kit.convert_animation(mode="XYZ")
    assert degrees_apart(polar(play([obj], times())), before) <= 0.1
