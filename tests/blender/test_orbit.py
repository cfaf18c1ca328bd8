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
    assert_orbits([obj], 400)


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
    assert "Track To" in api.orbit(camera, AXIS, 1, 1, 25, pivot=PIVOT)[0]


@pytest.mark.parametrize(("angle", "end", "cause"), [(1, 1, "later frame"), (1e5, 25, "limit")])
def test_bad_arguments(angle, end, cause):
    with pytest.raises(api.RotationError, match=cause):
        api.orbit(add(), AXIS, angle, 1, end)
