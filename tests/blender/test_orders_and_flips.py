import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import MODES, add, add_rig, curves, degrees_apart, key, play, polar, set_rotation, world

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
