"""Playing and fitting curves, judged by SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BPoly
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from gimbal_kit.core.animation.cubics import Channel
from gimbal_kit.core.animation.differences import pose_differences
from gimbal_kit.core.animation.fitting import fit
from gimbal_kit.core.animation.keys import BEZIER, CONSTANT, GENERATED, LINEAR, repeated
from gimbal_kit.core.animation.poses import fit_poses
from gimbal_kit.core.animation.quantities import RotationQuantity
from gimbal_kit.core.animation.timeline import STRIDE
from gimbal_kit.core.animation.tracks import Track, TrackBatch, batches

TOLERANCE = np.radians(0.1)


def curve(times, values, interpolation=BEZIER, rng=None):
    """Flat handles a third of the way to each neighbour, or random ones."""
    points = np.column_stack([times, values]).astype(np.float32)
    reach = np.tile([np.diff(times).min() / 3, 0], (2, len(points), 1))
    if rng:
        reach *= rng.uniform(0.2, 1.4, reach.shape)
        reach[..., 1] = rng.normal(0, 0.3, reach.shape[:-1])
    return {
        "co": points,
        "handle_left": points - reach[0],
        "handle_right": points + reach[1],
        "interpolation": np.full((len(points), 1), interpolation, np.uint8),
        "type": np.zeros((len(points), 1), np.uint8),
    }


def value_at(keys, time):
    points = keys["co"].astype(float)
    key = np.searchsorted(points[:, 0], time, side="right") - 1
    if key in (-1, len(points) - 1) or keys["interpolation"][key, 0] == CONSTANT:
        return points[max(key, 0), 1]
    if keys["interpolation"][key, 0] == LINEAR:
        return np.interp(time, *points.T)
    controls = [
        points[key],
        keys["handle_right"][key],
        keys["handle_left"][key + 1],
        points[key + 1],
    ]
    bezier = BPoly(np.array(controls, float)[:, None], [0, 1])
    return bezier(brentq(lambda u: bezier(u)[0] - time, 0, 1))[1]


def played(channels, mode, times):
    values = np.array([[value_at(keys, time) for keys in channels] for time in times])
    if mode == "QUATERNION":
        return Rotation.from_quat(values[:, [1, 2, 3, 0]])
    if mode == "AXIS_ANGLE":
        axes = values[:, 1:] / np.linalg.norm(values[:, 1:], axis=1, keepdims=True)
        return Rotation.from_rotvec(axes * values[:, :1])
    return Rotation.from_euler(mode.lower(), values[:, ["XYZ".index(axis) for axis in mode]])


def euler_track(times, degrees, interpolation=BEZIER, rng=None):
    channels = [curve(times, row, interpolation, rng) for row in np.radians(degrees).T]
    return Track("XYZ", np.zeros(3), dict(enumerate(channels)))


def fitted(tracks, mode):
    return fit(TrackBatch(tracks).motion(mode), RotationQuantity(mode, TOLERANCE / 4), TOLERANCE)


def fitted_poses(track, mode):
    motion = TrackBatch([track], splined=True).motion(mode, with_easing=True)
    return fit_poses(motion, RotationQuantity(mode, 2e-6))[0]


@pytest.mark.parametrize("interpolation", [CONSTANT, LINEAR, BEZIER])
def test_many_curves_play_as_each_would_alone(interpolation):
    rng = np.random.default_rng(interpolation)
    curves = [curve([1, 7, 20, 26], rng.normal(size=4), interpolation, rng) for _ in range(3)]
    channel = Channel(curves, [False] * 3)
    times = np.append(rng.uniform(-5, 30, 40), [1, 7, 26])
    for number, keys in enumerate(curves):
        wanted = [value_at(keys, time) for time in times]
        assert_allclose(channel(times + STRIDE * number), wanted, atol=1e-5)


def test_extrapolation_follows_the_end():
    channel = Channel([curve([0, 10, 20], [0, 1, 4], LINEAR)], [True])
    assert_allclose(channel(np.array([-10.0, 30.0])), [-1, 7])


@pytest.mark.parametrize("mode", ["ZXY", "YZX", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("seed", range(3))
def test_a_fit_keeps_to_the_tolerance(mode, seed):
    rng = np.random.default_rng(seed)
    frames = [1, 9, 20, 33]
    tracks = [euler_track(frames, rng.uniform(-120, 120, (4, 3)), rng=rng) for _ in range(2)]
    times = rng.uniform(1, 33, 60)
    for track, result in zip(tracks, fitted(tracks, mode), strict=True):
        wanted = played(track.curves.values(), "XYZ", times)
        errors = (played(result.channels, mode, times) * wanted.inv()).magnitude()
        assert errors.max() <= TOLERANCE
        assert 0.7 * errors.max() <= result.error <= TOLERANCE
        assert np.diff(result.times).min() > 0.01
        assert result.times[result.channels[0]["type"][:, 0] != GENERATED].tolist() == frames


def test_what_the_new_mode_can_hold_gets_no_keys():
    (result,) = fitted([euler_track([1, 25], [(0, 0, 10), (0, 0, 730)])], "ZXY")
    assert_allclose(np.degrees(result.channels[2]["co"][:, 1]), [10, 730], rtol=1e-6)


def test_a_wrap_between_adjacent_frames_takes_the_short_way():
    track = euler_track([1, 2, 14], [(0, 0, 175), (0, 0, -175), (0, 0, 170)], LINEAR)
    batch = TrackBatch([track])
    assert batch.short_segments().tolist() == [[1, 2]]
    halfway = Rotation.from_matrix(batch.rotations(np.array([1.5, 8]))).as_euler("xyz", True)
    assert_allclose(abs(halfway[:, 2]), [180, 2.5], atol=1e-4)


def test_poses_leave_out_generated_keys():
    track = euler_track([1, 5, 9], [(0, 0, 0), (20, 10, 5), (40, 30, 20)])
    for keys in track.curves.values():
        keys["type"][1] = GENERATED
    result = fitted_poses(track, "QUATERNION")
    assert result.times.tolist() == [1, 9]
    last = played(result.channels, "QUATERNION", [9])
    assert_allclose(last.as_euler("xyz", True), [(40, 30, 20)], atol=1e-4)


def test_poses_get_keys_where_a_spin_would_be_lost():
    result = fitted_poses(euler_track([1, 41], [(0, 0, 0), (0, 0, 720)], LINEAR), "QUATERNION")
    path = played(result.channels, "QUATERNION", np.linspace(1, 41, 161))
    assert np.degrees((path[1:] * path[:-1].inv()).magnitude().sum()) == pytest.approx(720, 1e-3)


def test_batches_hold_tracks_of_one_mode_and_are_bounded():
    tracks = [Track(mode, np.zeros(3), {0: curve([1, 2], [0, 1])}) for mode in ["XYZ", "ZXY"] * 300]
    found = list(batches(tracks))
    assert sorted(map(len, found)) == [44, 44, 256, 256]
    assert all(len({track.mode for track in batch}) == 1 for batch in found)


@pytest.mark.parametrize(("with_offset", "value"), [(False, 1), (True, 5)])
def test_a_cycle_repeats(with_offset, value):
    laps = repeated(curve([0, 10], [0, 2], LINEAR), -5, 26, with_offset=with_offset)
    assert value_at(laps, 25) == pytest.approx(value)


@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 3, 3), (0.5, 2, 4), (-1, 1, 2)])
def test_differences_are_angles_under_any_scale(scale):
    first = Rotation.random(5, random_state=0)
    second = Rotation.from_rotvec(np.outer(np.arange(5), (0.1, 0.2, 0.2))) * first
    before, after = np.tile(np.eye(4), (2, 5, 1, 1, 1))
    before[:, 0, :3, :3] = first.as_matrix() * scale
    after[:, 0, :3, :3] = second.as_matrix() * scale
    after[0, 0, :3, 3] = 0, 3, 4
    differences = pose_differences(before, after)
    assert_allclose(differences.angles[:, 0], 0.3 * np.arange(5), atol=1e-6)
    assert_allclose(differences.distances[:, 0], [5, 0, 0, 0, 0], atol=1e-6)
