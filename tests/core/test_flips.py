import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit import core
from gimbal_kit.core.animation.flips import euler_flips, quaternion_flips, wrap_flips
from gimbal_kit.core.orders import euler_sequence


def frames_for(rows, apart=12):
    return 1.0 + apart * np.arange(len(rows))


def euler(degrees, order="XYZ"):
    return core.EulerAngles(np.radians(degrees), euler_sequence(order))


def about_z(degrees):
    half = np.radians(degrees) / 2
    return np.column_stack([np.cos(half), 0 * half, 0 * half, np.sin(half)])


@pytest.mark.parametrize(
    ("keys", "right"),
    [
        ((150, 170, -170, -150), (150, 170, 190, 210)),
        ((170, -170, -150), (170, 190, 210)),
        ((0, 90, 180, -90, 0), (0, 90, 180, 270, 360)),
        ((340, 350, 5, 20), (340, 350, 365, 380)),
        ((30, 395, 40), (30, 35, 40)),
        ((10, -700, 15), (10, 20, 15)),
        ((30, 395, 400, 45), (30, 35, 40, 45)),
        ((178, -179, 178), (178, 181, 178)),
    ],
)
def test_clear_wraps_go(keys, right):
    for sign in (1, -1) if min(keys) < 0 else (1,):
        angles = sign * np.radians(keys)
        flips = wrap_flips(frames_for(keys), angles)
        assert_allclose(sign * np.degrees(flips.applied(angles)), right, atol=1e-9)
        assert not flips.doubtful.any()


@pytest.mark.parametrize(
    "keys",
    [
        (-180, 180),
        (-100, 100),
        (-170, 170),
        (0, 720),
        (0, 360, 0),
        (0, 350, 0),
        (0, 330, 300),
        (0, 10, 350, 360),
        (0, -10, 370, 360),
        (-170, -180, 180, 170),
        (0, 150, -150, 0),
        (-150, 150, 120),
        (0, 720, 376, 132),
    ],
)
def test_what_may_be_meant_is_listed_and_goes_only_on_request(keys):
    angles = np.radians(keys)
    flips = wrap_flips(frames_for(keys), angles)
    assert flips.count == 0
    assert not flips.offsets.any()
    assert flips.doubtful.tolist() == (abs(np.diff(keys)) > 180).tolist()
    forced = wrap_flips(frames_for(keys), angles, always=True)
    assert_allclose(forced.applied(angles), np.unwrap(angles), atol=1e-9)
    assert not forced.doubtful.any()


@pytest.mark.parametrize(
    ("rows", "count"), [((170, -170), 1), ((340, 350, 5), 1), ((-180, 180), 0), ((-100, 100), 0)]
)
def test_in_a_log_a_small_step_across_the_seam_is_a_wrap(rows, count):
    assert wrap_flips(frames_for(rows), np.radians(rows), logged=True).count == count


def test_a_frame_apart_any_wrap_goes_but_a_propeller_stays():
    assert wrap_flips(np.arange(2.0), np.radians([-100, 100])).count == 1
    assert wrap_flips(np.arange(4.0), np.radians([0, 200, 400, 600])).count == 0


def test_a_key_on_the_second_solution_comes_back():
    keys = euler([(10, 70, 30), (195, 100, 215), (20, 70, 40)])
    flips = euler_flips(frames_for(keys.angles), keys)
    right = [(10, 70, 30), (15, 80, 35), (20, 70, 40)]
    assert_allclose(np.degrees(flips.applied(keys.angles)), right)
    assert flips.count == 2


@pytest.mark.parametrize(
    "keys",
    [[(0, 0, 0), (180, 180, 180)], [(-70, 75, -80), (80, 75, 70)], [(0, 0, 0), (170, 20, 170)]],
)
def test_a_tumble_is_not_a_swap(keys):
    flips = euler_flips(frames_for(keys), euler(keys))
    assert flips.count == 0
    assert flips.doubtful.all()
    assert euler_flips(frames_for(keys), euler(keys), always=True).count == 1


@pytest.mark.parametrize("order", ["XYZ", "ZXY", "YXY"])
def test_extracted_angles_become_the_smooth_curves_that_they_came_from(order):
    steps = np.random.default_rng(1).normal(0.05, 0.1, (400, 3))
    smooth = 0.5 + np.cumsum(steps, axis=0)
    extracted = Rotation.from_euler(order.lower(), smooth).as_euler(order.lower())
    flips = euler_flips(frames_for(smooth, 1), euler(np.degrees(extracted), order))
    assert_allclose(flips.applied(extracted), smooth, atol=1e-6)


@pytest.mark.parametrize("always", [False, True])
def test_poses_never_change(always):
    keys = euler(np.random.default_rng(2).uniform(-400, 400, (2000, 3)))
    flips = euler_flips(frames_for(keys.angles), keys, always=always)
    assert flips.count > 0
    before = Rotation.from_euler("xyz", keys.angles)
    after = Rotation.from_euler("xyz", flips.applied(keys.angles))
    assert (before.inv() * after).magnitude().max() < 1e-9


def test_quaternions_lose_a_change_of_sign_and_keep_a_long_turn():
    right = about_z(np.array([20, 30, 40, 50]))
    keys = right * [[1], [1], [-1], [-1]]
    assert_allclose(quaternion_flips(frames_for(keys), 3 * keys).applied(keys), right)
    long_turn = about_z(np.array([0, 270]))
    assert quaternion_flips(frames_for(long_turn), long_turn).doubtful.all()
    assert quaternion_flips(frames_for(long_turn), long_turn, always=True).count == 1
    assert quaternion_flips(frames_for(long_turn, 1), long_turn).count == 1


def test_one_row_has_no_flips():
    assert euler_flips(np.ones(1), euler([(1, 2, 3)])).count == 0
    assert quaternion_flips(np.ones(1), np.ones((1, 4))).count == 0
