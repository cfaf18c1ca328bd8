import re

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
    set_rotation,
    state,
    turn,
)
from turns import about

from gimbal_kit import api

AXIS, PIVOT = np.array((1, 3, 4)), np.array((0.5, 0, -1))


def assert_orbits(targets, degrees, last=25, axis=AXIS, eased=False, keyed=None, **options):
    start = play(targets, [1])[0]
    bpy.context.scene.frame_set(9)
    notes = api.orbit(
        keyed or targets, axis, np.radians(degrees), 1, last, pivot=PIVOT, eased=eased, **options
    )
    assert (notes, bpy.context.scene.frame_current) == ([], 9)
    times = np.random.default_rng(0).uniform(1, last, 300)
    progress = (times - 1) / (last - 1)
    progress = progress**2 * (3 - 2 * progress) if eased else progress
    turns = np.array([turn(axis, degrees * part % 360) for part in progress])[:, None]
    played, arms = play(targets, times), start[:, :3, 3] - PIVOT
    assert degrees_apart(polar(played), turns @ polar(start)) < 0.1
    gaps = np.linalg.norm(played[..., :3, 3] - PIVOT - (turns @ arms[..., None])[..., 0], axis=-1)
    assert (gaps < 1e-3 * np.linalg.norm(np.cross(arms, axis / np.linalg.norm(axis)), axis=1)).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("degrees", "eased"), [(360, False), (-1000, True)])
@pytest.mark.parametrize(
    ("axis", "start"), [(AXIS, (10, 20, 30)), (np.array((0, 1, 0)), (0, 0, 0))]
)
def test_the_path_holds_between_frames(mode, degrees, eased, axis, start):
    assert_orbits(
        [add(degrees=start, mode=mode, location=(2, 1, 0))], degrees, axis=axis, eased=eased
    )


@pytest.mark.parametrize("how", ["still", "moving", "CHILD_OF"])
def test_under_a_parent(how):
    parent = add("Parent", (40, 10, -30), location=(1, 2, 3), scale=(2, 2, 2))
    obj = add(degrees=(10, 20, 30), location=(2, 1, 0), delta_rotation_euler=(0.3, 0, 1))
    if how == "CHILD_OF":
        constrain(obj, how, target=parent)
    else:
        obj.parent = parent
    if how != "still":
        key(parent, {1: (40, 10, -30), 12: (0, 50, 20), 30: (10, 0, 0)})
    assert_orbits([obj], 400, line="WORLD")


@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR", "BOUNCE"])
def test_a_fixed_line_holds_under_a_parent_that_jerks(interpolation):
    parent = key(add("Parent"), {1: (0, 0, 0), 9: (0, 50, 20), 16: (70, 0, 0)}, interpolation)
    assert_orbits([add(location=(2, 1, 0), parent=parent)], 200, line="WORLD")


def test_a_fixed_line_costs_a_few_plays_of_each_frame():
    parent = key(add("Parent"), {1: (0, 0, 0), 25: (20, -20, 10), 49: (0, 20, -20)})
    children = [add(location=(n, 3 - n, 2), parent=parent) for n in range(10)]
    plays = []
    bpy.app.handlers.frame_change_post.append(lambda *_: plays.append(1))
    assert api.orbit(children, AXIS, 6.28, 1, 49, pivot=PIVOT, line="WORLD") == []
    assert len(plays) < 25 * 49


def travelling(name="Chest"):
    parent = key(add(name, scale=(2, 2, 2)), {1: (0, 0, 0), 25: (20, 10, 90)})
    for frame, location in {1: (0, 0, 0), 25: (9, 4, 1)}.items():
        parent.location = location
        parent.keyframe_insert("location", frame=frame)
    return parent


@pytest.mark.parametrize("how", ["parent", "CHILD_OF", "bone"])
@pytest.mark.parametrize("playhead", [1, 14])
def test_the_line_rides_on_the_parent_from_where_it_was_chosen(how, playhead):
    chest, lid = travelling(), add("Lid", (10, 20, 30), location=(2, 1, 0))
    if how == "CHILD_OF":
        constrain(lid, how, target=chest)
    elif how == "bone":
        lid = add_rig(parent=chest).pose.bones[1]
    else:
        lid.parent = chest
    times = np.append(1, np.random.default_rng(0).uniform(1, 25, 60))
    chests, shut = play([chest, lid], times).swapaxes(0, 1)
    chosen = play([chest], [playhead])[0, 0]
    assert api.orbit(lid, AXIS, np.radians(110), 1, 25, pivot=PIVOT) == []
    ridden = chests @ np.linalg.inv(chosen)
    turns = np.array([about(AXIS, 110 * (time - 1) / 24, PIVOT) for time in times])
    wanted = ridden @ turns @ np.linalg.inv(ridden) @ shut
    played = play([lid], times)[:, 0]
    assert degrees_apart(polar(played), polar(wanted)) < 0.1
    assert abs(played - wanted)[:, :3, 3].max() < 2e-3


@pytest.mark.parametrize("eased", [False, True])
@pytest.mark.parametrize(
    ("mode", "start", "axis", "channel"),
    [
        ("XYZ", (90, 0, 0), (0, -1, 0), 1),
        ("XYZ", (0, 90, 0), (0, 1, 0), 1),
        ("ZXY", (15, 25, 35), (0, 1, 0), 1),
        ("AXIS_ANGLE", (0, 40, 0), (0, 1, 0), 0),
    ],
)
def test_a_turn_that_one_channel_holds_gets_two_keys(mode, start, axis, channel, eased):
    wheel = add("Wheel", start, mode, parent=travelling("Car"), location=(1, 2, 0))
    first = polar(play([wheel], [1]))[0, 0]
    car = polar(play([wheel.parent], [7]))[0, 0]
    hub = play([wheel], [1])[0, 0, :3, 3]
    assert api.orbit(wheel, axis, np.radians(1800), 1, 25, pivot=hub, eased=eased) == []
    assert [(c.array_index, len(c.keyframe_points)) for c in curves(wheel)] == [(channel, 2)]
    wanted = car @ turn(axis, 1800 * (0.15625 if eased else 0.25) % 360) @ first
    assert degrees_apart(polar(play([wheel], [7])), wanted) < 0.01


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
@pytest.mark.parametrize("axis", [(0, 0, 1), (0, 1, 0), AXIS])
@pytest.mark.parametrize("pause", [0, 15])
def test_a_door_opens_and_closes_again(mode, axis, pause):
    door = add(mode=mode, location=(2, 1, 0))
    api.orbit(door, axis, np.pi / 2, 1, 25, pivot=PIVOT)
    times = np.linspace(1, 25 + pause, 50)
    opening = play([door], times)
    assert api.orbit(door, axis, -np.pi / 2, 25 + pause, 60, pivot=PIVOT) == []
    assert abs(play([door], times) - opening).max() < 1e-5
    assert abs(play([door], [60]) - opening[0]).max() < 2e-3


def test_the_motion_before_an_orbit_stays():
    obj = key(add(), {-20: (0, 0, 0), -5: (0, 30, 40), 40: (50, 0, 90)})
    times = np.linspace(-20, 1, 30)
    before = play([obj], times)
    assert api.orbit(obj, AXIS, 2, 1, 25) == []
    assert degrees_apart(polar(play([obj], times)), polar(before)) < 0.01


@pytest.mark.parametrize(
    "constraints",
    [
        [("COPY_ROTATION", {"mix_mode": "AFTER"})],
        [("COPY_ROTATION", {"mix_mode": "BEFORE"})],
        [("COPY_ROTATION", {"mix_mode": "ADD"})],
        [("COPY_TRANSFORMS", {"mix_mode": "AFTER"})],
        [("COPY_LOCATION", {"influence": 0.5})],
        [("CHILD_OF", {}), ("COPY_ROTATION", {"mix_mode": "AFTER"})],
    ],
)
@pytest.mark.parametrize("moving", [False, True])
def test_constraints_that_leave_room_are_worked_through(constraints, moving):
    leader = add("Leader", (30, 20, 15), location=(1, 0, 1))
    obj = add(degrees=(10, 5, 30), location=(2, 1, 0))
    if moving:
        key(leader, {1: (30, 20, 15), 25: (-10, 0, 60)})
    for name, settings in constraints:
        constrain(obj, name, target=leader, **settings)
    assert_orbits([obj], 70, line="WORLD")


def test_under_time_stretching_and_keyed_visibility():
    bpy.context.scene.render.frame_map_new = 200
    obj = add(parent=travelling(), location=(3, 0, 0))
    for frame, hidden in {1: False, 6: True, 20: False}.items():
        obj.hide_viewport = hidden
        obj.keyframe_insert("hide_viewport", frame=frame)
    assert api.orbit(obj, (0, 0, 1), np.pi, 1, 25, pivot=(0, 0, 0), line="WORLD") == []
    obj.keyframe_delete("hide_viewport", frame=6)
    positions = play([obj], [2, 26, 50])[:, 0, :3, 3]
    assert abs(positions - [(6, 0, 0), (0, 6, 0), (-6, 0, 0)]).max() < 6e-3


def test_an_unkeyed_pose_on_the_first_frame_is_the_start_and_other_edits_stay():
    obj = key(add(), {40: (0, 0, 0)})
    obj.keyframe_insert("scale", frame=1)
    bpy.context.view_layer.update()
    obj.rotation_euler.x, obj.scale.x = 0.5, 3
    assert api.orbit(obj, (0, 0, 1), 1, 1, 25) == []
    assert obj.scale.x == 3
    play([obj], [25])
    assert obj.rotation_euler[:] == pytest.approx((0.5, 0, 1))


@pytest.mark.parametrize("inherits", [True, False])
def test_a_chain_of_bones_turns_once(inherits):
    rig = add_rig(degrees=(20, 30, 40), scale=(2, 2, 2))
    bones = [set_rotation(bone, (5, 10, 15), "ZXY") for bone in rig.pose.bones]
    bones[1].bone.use_inherit_rotation = inherits
    assert_orbits(bones, 200)
    assert len(curves(rig)) == (6 if inherits else 12)


def test_keys_outside_stay_and_those_inside_need_consent():
    obj = key(add(location=(2, 1, 0)), {-9: (0, 0, 5), 10: (0, 50, 0), 40: (9, 9, 9)}, "BOUNCE")
    obj.keyframe_insert("location", frame=50)
    bpy.context.scene.frame_set(1)
    before = state()
    with pytest.raises(api.RotationError, match="Replace Keys"):
        api.orbit([add("First"), obj], AXIS, 1, 1, 25, pivot=PIVOT)
    bpy.data.objects.remove(bpy.data.objects["First"])
    assert state() == before
    assert_orbits([obj], 90, replace=True)
    points = curves(obj, "rotation_euler")[2].keyframe_points
    outside = [
        (p.co.x, round(np.degrees(p.co.y)), p.interpolation) for p in (points[0], points[-1])
    ]
    assert outside == [(-9, 5, "BOUNCE"), (40, 9, "BOUNCE")]


def test_the_new_keys_show_at_once():
    obj = add()
    bpy.context.scene.frame_set(13)
    api.orbit(obj, (0, 0, 1), np.radians(100), 1, 25)
    assert degrees_apart(np.array(obj.matrix_world)[:3, :3], turn((0, 0, 1), 50)) < 0.01


def test_a_shared_action_is_not_keyed_for_the_other_user():
    obj = key(add(location=(2, 1, 0)), {40: (0, 0, 0)})
    other = obj.copy()
    assert_orbits([obj], 90)
    assert [len(curve.keyframe_points) for curve in curves(other)] == [1, 1, 1]


def test_a_lock_refuses_and_a_constraint_is_named():
    locked, camera = add("Locked", lock_rotation=(True, False, False)), add(location=(3, 0, 0))
    with pytest.raises(api.RotationError, match='"Locked" has a rotation lock'):
        api.orbit(locked, AXIS, 1, 1, 25)
    assert (locked.animation_data, len(bpy.data.actions)) == (None, 0)
    assert api.orbit(locked, (0, 0, 1), 1, 1, 25) == []
    constrain(camera, "TRACK_TO", target=add("Subject", location=(0, 5, 5)))
    before = state()
    (note,) = api.orbit(camera, AXIS, 1, 1, 25, pivot=PIVOT)
    assert re.search(r'off by \d+.*° at frame 25, because of constraint "Track To"', note)
    assert state() == before
    assert api.orbit(camera, (0, 0, 1), 1, 1, 25, pivot=(0, 5, 0)) == []


@pytest.mark.parametrize(("angle", "end", "cause"), [(1, 1, "later frame"), (1e5, 25, "limit")])
def test_bad_arguments(angle, end, cause):
    with pytest.raises(api.RotationError, match=cause):
        api.orbit(add(), AXIS, angle, 1, end)


def test_a_locked_curve_is_refused():
    obj = key(add(), {40: (0, 0, 0)})
    curves(obj)[2].lock = True
    before = state()
    with pytest.raises(api.RotationError, match="locked or baked"):
        api.orbit(obj, (0, 0, 1), 1, 1, 25)
    assert state() == before


def test_new_keys_show_in_place_of_an_unkeyed_edit():
    obj = key(add(), {1: (0, 0, 0)})
    bpy.context.scene.frame_set(13)
    obj.rotation_euler.z = 2
    api.orbit(obj, (0, 0, 1), 1, 1, 25)
    assert obj.rotation_euler.z == pytest.approx(0.5)
