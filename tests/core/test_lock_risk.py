import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core.animation.keys import LINEAR
from gimbal_kit.core.animation.lock_risk import closest_approaches, lock_distances, lock_spans
from gimbal_kit.core.animation.tracks import Track, TrackBatch
from gimbal_kit.core.orders import TAIT_BRYAN_ORDERS


def by_scipy(rotations):
    middles = [rotations.as_euler(order.lower())[:, 1] for order in TAIT_BRYAN_ORDERS]
    return np.pi / 2 - abs(np.column_stack(middles))


def test_distances_are_those_of_each_orders_middle_angle():
    rotations = Rotation.random(200, random_state=0)
    assert_allclose(lock_distances(rotations.as_matrix()), by_scipy(rotations), atol=1e-9)


def test_each_tracks_closest_approach_is_found_between_its_keys():
    times = np.array([1.0, 9, 30])
    poses = np.random.default_rng(3).uniform(-2, 2, (3, 3, 3))  # track, channel, key
    linear = np.full((3, 1), LINEAR, np.uint8)
    tracks = []
    for channels in poses:
        keys = [{"co": np.column_stack([times, row]), "interpolation": linear} for row in channels]
        tracks.append(Track("XYZ", np.zeros(3), dict(enumerate(keys))))
    distances, found_times = closest_approaches(TrackBatch(tracks).motion("QUATERNION"))
    dense = np.linspace(1, 30, 29_001)
    for row, channels in enumerate(poses):
        angles = np.column_stack([np.interp(dense, times, values) for values in channels])
        right = by_scipy(Rotation.from_euler("xyz", angles))
        assert_allclose(distances[row], right.min(axis=0), atol=1e-3)
        at_found = right[np.round((found_times[row] - 1) * 1000).astype(int), range(6)]
        assert_allclose(at_found, right.min(axis=0), atol=2e-3)


@pytest.mark.parametrize(
    ("degrees", "jumps", "spans"),
    [
        ((0, 75, 88, 100, 140, 0), True, [(1, 3, 2)]),
        ((-80, 0, 0, 0, 0, 265), True, [(0, 0, 0), (5, 5, 5)]),
        ((0, 0, 30, 130, 130, 130), False, [(3, 3, 3)]),
        ((0, 0, 30, 130, 130, 130), True, []),
    ],
)
def test_spans(degrees, jumps, spans):
    found = lock_spans(np.arange(6.0), np.radians(degrees), np.radians(20), np.full(5, jumps))
    assert found == spans
