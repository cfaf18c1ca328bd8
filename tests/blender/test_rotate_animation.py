import bpy
import numpy as np
import pytest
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
    state,
    turn,
)
from turns import about

from gimbal_kit import api

AXIS, PIVOT = np.array((1, 3, 4)), np.array((0.5, 0, -1))
POSES = {1: (0, 10, 0), 12: (40, 50, 20), 20: (10, -30, 70), 40: (-50, 0, 120)}
TIMES = np.random.default_rng(0).uniform(-5, 60, 120)


def walker(mode="XYZ", interpolation=None, **properties):
    obj = key(add(mode=mode, **properties), POSES, interpolation)
    for frame, location in {1: (0, 0, 0), 15: (3, 1, 0), 40: (8, -2, 1)}.items():
        obj.location = location
        obj.keyframe_insert("location", frame=frame)
    return obj


def assert_turns(targets, times=TIMES, keyed=None, **options):
    wanted = about(AXIS, 70, PIVOT) @ play(targets, times)
    notes = api.rotate_animation(keyed or targets, AXIS, np.radians(70), pivot=PIVOT, **options)
    played = play(targets, times)
    assert degrees_apart(polar(played), polar(wanted)) < np.degrees(
        options.get("tolerance", 1.75e-3)
    )
    assert abs(played - wanted)[..., 3].max() < 5e-3
    return notes


def key_times(obj, name=""):
    return [[point.co.x for point in curve.keyframe_points] for curve in curves(obj, name)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("interpolation", [None, "CONSTANT", "BOUNCE"])
def test_the_whole_take_and_its_path_turn(mode, interpolation):
    obj = walker(mode, interpolation, delta_rotation_euler=(0.3, 0, 1), scale=(1, 2, 3))
    assert assert_turns([obj]) == []
    assert key_times(obj, "location") == [[1, 15, 40]] * 3


def test_a_finer_tolerance_holds():
    assert assert_turns([walker()], tolerance=np.radians(0.005)) == []


def test_without_a_pivot_the_path_stays():
    obj = walker()
    before = play([obj], TIMES)
    assert api.rotate_animation(obj, (0, 0, 1), 1) == []
    assert (play([obj], TIMES)[..., 3] == before[..., 3]).all()
    assert key_times(obj, "rotation_euler") == [list(POSES)] * 3


@pytest.mark.parametrize("how", ["parent", "mirrored", "CHILD_OF", "AFTER"])
def test_under_what_moves(how):
    leader = key(add("Leader"), {1: (0, 0, 0), 30: (20, 50, 0), 55: (0, 0, 90)})
    obj = walker()
    if how == "CHILD_OF":
        constrain(obj, how, target=leader)
    elif how == "AFTER":
        constrain(obj, "COPY_ROTATION", target=leader, mix_mode=how)
    else:
        obj.parent, leader.scale.x = leader, -1 if how == "mirrored" else 1
    assert assert_turns([obj]) == []


def test_of_a_whole_rig_only_the_root_is_keyed_again():
    rig = random_walk(add_rig(4, degrees=(90, 0, 0)), "QUATERNION", 48)
    children = {k: v for k, v in state()[1]["RigAction"].items() if "Bone0" not in k[0]}
    assert assert_turns(list(rig.pose.bones)) == []
    assert children.items() <= state()[1]["RigAction"].items()


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
@pytest.mark.parametrize("chosen", [[2], [1, 2, 3], [0, 3]])
def test_bones_turn_as_rotate_would_turn_them_at_each_frame(space, chosen):
    rig = random_walk(add_rig(4, connect=True), "XYZ", 48)
    bones = [rig.pose.bones[number] for number in chosen]
    before, turned = polar(play(bones, TIMES)), turn(AXIS, -20)
    assert api.rotate_animation(bones, AXIS, np.radians(-20), space=space) == []
    wanted = before @ turned if space == "LOCAL" else turned @ before
    assert degrees_apart(polar(play(bones, TIMES)), wanted) < 0.1


def test_a_line_on_the_parent_turns_with_it():
    body = key(add("Body"), {1: (0, 0, 0), 40: (0, 0, 170)})
    arm = walker(parent=body)
    bodies, arms = polar(play([body, arm], TIMES)).swapaxes(0, 1)
    bpy.context.scene.frame_set(1)
    assert api.rotate_animation(arm, (1, 0, 0), np.radians(20), line="PARENT") == []
    wanted = bodies @ turn((1, 0, 0), 20) @ bodies.swapaxes(1, 2) @ arms
    assert degrees_apart(polar(play([arm], TIMES))[:, 0], wanted) < 0.1


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
@pytest.mark.parametrize(("start", "end"), [(14, 17), (12, 20), (None, 25), (30, 50), (45, None)])
def test_a_range_leaves_the_rest(mode, start, end):
    obj, frames = walker(mode), np.arange(-5, 60)
    inside = (frames >= (start or -99)) & (frames <= (end or 99))
    before = play([obj], frames)
    assert assert_turns([obj], frames[inside], frame_start=start, frame_end=end) == []
    outside = play([obj], frames[~inside])
    assert degrees_apart(polar(outside), polar(before[~inside])) < 0.1
    assert abs(outside - before[~inside]).max() < 2e-3


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("parented", [False, True])
def test_key_poses_keep_their_times_and_styles(mode, parented):
    parent = key(add("Parent"), {1: (0, 0, 0), 50: (20, 50, 0)}) if parented else None
    obj = walker(mode, parent=parent)
    for curve in curves(obj)[3:]:
        curve.keyframe_points[1].type, curve.keyframe_points[1].interpolation = "EXTREME", "BACK"
    wanted = turn(AXIS, 70) @ polar(play([obj], POSES))
    assert api.rotate_animation(obj, AXIS, np.radians(70), keep="POSES") == []
    assert degrees_apart(polar(play([obj], POSES)), wanted) < 1e-3
    for curve in curves(obj)[3:]:
        assert [point.co.x for point in curve.keyframe_points] == list(POSES)
        point = curve.keyframe_points[1]
        assert (point.type, point.interpolation) == ("EXTREME", "BACK")
        assert point.handle_left_type == "AUTO_CLAMPED"


def test_key_poses_in_a_range():
    obj = walker()
    wanted = play([obj], POSES)
    wanted[1:3] = about(AXIS, 70, PIVOT) @ wanted[1:3]
    span = {"frame_start": 10, "frame_end": 30}
    assert api.rotate_animation(obj, AXIS, np.radians(70), pivot=PIVOT, keep="POSES", **span) == []
    assert degrees_apart(polar(play([obj], POSES)), polar(wanted)) < 1e-3
    assert key_times(obj) == [[1, 15, 40]] * 3 + [list(POSES)] * 3


def test_a_cycle_that_travels_stays_a_cycle():
    obj = key(add(), {1: (0, 0, 0), 7: (20, 10, 0), 13: (0, 0, 0)})
    for frame in (1, 13):
        obj.location.x = frame / 6
        obj.keyframe_insert("location", index=0, frame=frame)
    for curve in curves(obj):
        cycles = curve.modifiers.new("CYCLES")
        if curve.data_path == "location":
            cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
    assert assert_turns([obj], TIMES * 9) == []
    assert max(max(times) for times in key_times(obj)) == 13


def test_noise_is_keyed_and_muted():
    obj = walker()
    noise = curves(obj, "rotation_euler")[1].modifiers.new("NOISE")
    noise.scale, noise.strength = 8, 0.3
    (note,) = assert_turns([obj], TIMES[TIMES > 1])
    assert "modifiers" in note
    assert noise.mute


def test_a_take_in_the_nla_and_a_target_with_no_keys():
    obj, still = walker(), add("Still", (10, 20, 30), location=(1, 2, 3))
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Take", 5, animation.action)
    animation.action = None
    assert assert_turns([obj, still]) == []


def test_what_is_held_is_put_back_and_the_rest_is_turned():
    held, locked, free = walker(), walker(lock_rotation=(True, False, False)), walker()
    constrain(held, "LIMIT_ROTATION", use_limit_x=True, min_x=-0.2, max_x=0.2)
    before = state()[1]
    lock_note, limit_note = assert_turns([free], keyed=[locked, held, free])
    assert "off by" in limit_note
    assert "Limit Rotation" in limit_note
    assert "rotation lock" in lock_note
    changed = [name for name, keys in state()[1].items() if keys != before[name]]
    assert changed == [free.animation_data.action.name]


def test_a_shared_action_and_unkeyed_edits_stay():
    obj = walker()
    other = obj.copy()
    bpy.context.scene.collection.objects.link(other)
    before = play([other], TIMES)
    obj.location.z = other.location.z = 7
    assert api.rotate_animation(obj, AXIS, 1) == []
    assert obj.location.z == other.location.z == 7
    assert (play([other], TIMES) == before).all()


def test_under_time_stretching():
    bpy.context.scene.render.frame_map_old = 150
    parent = key(add("Parent"), {1: (0, 0, 0), 80: (20, 50, 0)})
    assert assert_turns([walker(parent=parent)]) == []


def test_the_operator_takes_a_range():
    select(obj := walker())
    wanted = polar(play([obj], [1, 12, 40]))
    wanted[1] = turn(AXIS, 30) @ wanted[1]
    bpy.ops.gimbal_kit.rotate_animation(
        axis=AXIS, angle=np.radians(30), frame_start=9, frame_end=15
    )
    assert degrees_apart(polar(play([obj], [1, 12, 40])), wanted) < 0.1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "ALL"}, "MOTION, POSES"),
        ({"line": "MOON"}, "PARENT, WORLD"),
        ({"frame_start": 9, "frame_end": 3}, "end before"),
        ({"frame_start": np.nan}, "NaN"),
        ({"tolerance": 0}, "tolerance"),
    ],
)
def test_bad_input_changes_nothing(options, cause):
    obj = walker()
    before = state()
    with pytest.raises(api.RotationError, match=cause):
        api.rotate_animation(obj, AXIS, 1, **options)
    assert state() == before
