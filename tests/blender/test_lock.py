"""Lock over time, the ranking that the panel shows, and Best Order."""

import bpy
import numpy as np
import pytest
from scenes import add, add_rig, curves, key, select, select_bones, set_rotation

from gimbal_kit import api
from gimbal_kit.scene.animation.lock_frames import near_lock_spans
from gimbal_kit.scene.conversion.ranking import best_modes
from gimbal_kit.state.rankings import current_survey

kit = bpy.ops.gimbal_kit
THROUGH_LOCK = {1: (10, 0, 5), 21: (10, 180, 5)}


def frames_near_lock(target):
    """By Blender's playback."""
    scene = bpy.context.scene
    found = []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        middle = target.rotation_euler["XYZ".index(target.rotation_mode[1])]
        if abs(np.cos(middle)) < np.sin(np.radians(20)):
            found.append(frame)
    return found


def tinted(target):
    spans = near_lock_spans(target)
    frames = [frame for span in spans for frame in range(int(span.first), int(span.last) + 1)]
    return [frame for frame in frames if 1 <= frame <= bpy.context.scene.frame_end]


def push_down(obj, start, **settings):
    animation = obj.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    for name, value in settings.items():
        setattr(strip, name, value)
    return strip


def arms():
    rig = add_rig(3, chain=False)
    for bone, name in zip(rig.pose.bones, ("arm.L", "arm.R", "head"), strict=True):
        bone.name = name
        bone.rotation_mode = "XYZ"
    return rig.pose.bones[:]


@pytest.mark.parametrize("interpolation", ["BEZIER", "CONSTANT"])
@pytest.mark.parametrize("stretch", [100, 200])
def test_the_tinted_frames_are_those_that_play_near_lock(interpolation, stretch):
    bpy.context.scene.render.frame_map_new = stretch
    poses = {1: (0, 0, 0), 21: (130, 0, 0), 40: (-85, 9, 9), 60: (0, 0, 0)}
    obj = key(add(mode="ZXY"), poses, interpolation)
    assert tinted(obj) == frames_near_lock(obj) != []


@pytest.mark.parametrize("blend", ["REPLACE", "COMBINE"])
@pytest.mark.parametrize("extrapolation", ["HOLD", "HOLD_FORWARD", "NOTHING"])
def test_the_tint_follows_strips(blend, extrapolation):
    obj = key(add(), {1: (0, 0, 0), 41: (0, 85, 0)})
    push_down(obj, 30, scale=1.5, repeat=2.5, use_reverse=True, extrapolation=extrapolation)
    key(obj, {100: (0, 30, 0), 120: (0, 80, 0)})
    obj.animation_data.action_blend_type = blend
    obj.animation_data.action_extrapolation = "NOTHING"
    assert tinted(obj) == frames_near_lock(obj) != []


def test_the_buttons_go_from_one_place_near_lock_to_the_next():
    select(key(add(), THROUGH_LOCK | {41: (10, 0, 5)}))
    visited = []
    for forward in (True, True, True, False):
        kit.jump_to_lock(next=forward)
        visited.append(bpy.context.scene.frame_current)
    assert visited == [11, 31, 31, 11]


def test_the_worst_frame_is_a_scene_frame_under_time_stretching():
    select(key(add(), THROUGH_LOCK))
    bpy.context.scene.render.frame_map_new = 200
    kit.jump_to_worst_frame()
    assert bpy.context.scene.frame_current == 22
    assert bpy.context.object.rotation_euler.y == pytest.approx(np.pi / 2, abs=1e-3)


def test_stepped_keys_rank_as_they_do_once_splined():
    poses = {1: (10, 20, 30), 13: (80, 130, 120), 25: (-40, 170, 200), 30: (0, 0, 0)}
    obj = key(add(), poses, "CONSTANT")
    stepped = api.rank_orders(obj)
    for curve in curves(obj):
        for point in curve.keyframe_points:
            point.interpolation = "BEZIER"
        curve.update()
    splined = api.rank_orders(obj)
    assert stepped.orders == splined.orders
    assert stepped.current.distance < 0.01
    assert (stepped.is_stepped, splined.is_stepped) == (True, False)


def test_the_ranking_follows_the_keys_and_an_armature_stands_for_its_bones():
    left, _, head = arms()
    key(left, THROUGH_LOCK)
    key(head, {1: (0, 0, 0), 9: (0, 70, 0)})
    kit.find_best_order()

    def listed():
        return [(each.name, round(each.risk.frame)) for each in current_survey(bpy.context).at_risk]

    assert listed() == [("arm.L", 11), ("head", 9)]
    key(left, {21: (10, 20, 5)})
    assert listed() == [("head", 9)]


def test_ranking_reports_progress_from_start_to_end():
    fractions = []
    api.rank_orders([key(add(), THROUGH_LOCK), add()], progress=fractions.append)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)


def test_a_pair_gets_the_order_that_is_best_for_both():
    left, right, head = arms()
    key(left, {1: (0, 0, 0), 21: (10, 130, 5)})
    key(right, {1: (0, 0, 0), 21: (80, -20, 30)})
    set_rotation(head, (0, 90, 0))
    each = [{r.order: r.distance for r in api.rank_orders(bone).orders} for bone in (left, right)]
    best = max(each[0], key=lambda order: min(each[0][order], each[1][order]))
    assert api.rank_orders(left).recommended != api.rank_orders(right).recommended
    assert best_modes([left, right, head], {}) == {left: best, right: best, head: "XYZ"}
    assert best_modes([left], {}) == {left: best, right: best}


def test_a_click_converts_both_sides_and_nothing_else():
    left, right, head = arms()
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(key(head, THROUGH_LOCK), key(left, THROUGH_LOCK))
    key(left, {1: (-70, 75, -80), 21: (80, 75, 70)})
    kit.use_order(order="YXZ", keep="POSES")
    assert {len(curve.keyframe_points) for curve in curves(left.id_data)} == {2}
    assert [bone.rotation_mode for bone in (left, right, head)] == ["YXZ", "YXZ", "XYZ"]
