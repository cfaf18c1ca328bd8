import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit import core

AXES = Rotation.random(100, random_state=0).apply([1, 0, 0])


def test_reference_turn_and_24_steps_home():
    matrix = core.matrix_from_axis_angle((1, 3, 4), np.radians(15))
    assert_allclose(matrix[:, 0], (0.967236, 0.206966, -0.147034), atol=5e-7)
    assert_allclose(np.linalg.matrix_power(matrix, 24), np.eye(3), atol=1e-14)


@pytest.mark.parametrize("length", [1, 7, 1e-170, 1e170])
def test_matrices_agree_with_scipy_for_any_axis_length(length):
    angles = np.random.default_rng(1).uniform(-20, 20, 100)
    angles[:3] = np.pi, -np.pi, 0
    expected = Rotation.from_rotvec(AXES * angles[:, None]).as_matrix()
    assert_allclose(core.matrix_from_axis_angle(AXES * length, angles), expected, atol=1e-14)


@pytest.mark.parametrize("angle", [1e-15, 1e-8, 1, np.pi - 1e-8, np.pi - 1e-14])
def test_the_inverse_is_accurate_at_both_ends(angle):
    axis, found = core.axis_angle_from_matrix(Rotation.from_rotvec(AXES * angle).as_matrix())
    assert_allclose(found, angle, rtol=1e-14)
    assert_allclose(axis, AXES, atol=1e-14)


def test_no_turn_and_half_a_turn():
    axis, angle = core.axis_angle_from_matrix(np.eye(3))
    assert (axis.tolist(), angle) == ([0, 0, 1], 0)
    axis, angle = core.axis_angle_from_matrix(np.diag([1, -1, -1]))
    assert (axis.tolist(), angle) == ([1, 0, 0], np.pi)


def test_quaternions_agree_with_scipy():
    rotations = Rotation.random(200, random_state=2)
    expected = np.roll(rotations.as_quat(canonical=True), 1, axis=1)
    assert_allclose(core.quaternion_from_matrix(rotations.as_matrix()), expected, atol=1e-15)
    assert_allclose(core.matrix_from_quaternion(-3 * expected), rotations.as_matrix(), atol=2e-15)
    axis, angle = core.axis_angle_from_quaternion(-expected)
    assert_allclose(core.quaternion_from_axis_angle(axis, angle), -expected, atol=1e-15)


def test_points_turn_about_a_line_through_a_pivot():
    assert_allclose(core.rotate_points((2, 1, 5), (0, 0, 3), np.pi / 2, pivot=(1, 1, 0)), (1, 2, 5))
    points = np.random.default_rng(3).normal(size=(100, 3))
    expected = Rotation.from_rotvec(AXES * 0.7).apply(points - (1, 2, 3)) + np.array((1, 2, 3))
    assert_allclose(core.rotate_points(points, AXES, 0.7, pivot=(1, 2, 3)), expected, atol=1e-14)


def test_swing_and_twist_recover_their_parts():
    rng = np.random.default_rng(4)
    twist, swing = rng.uniform(-3, 3, 100), rng.uniform(0.1, 3, 100)
    across = np.cross(AXES, (1, 2, 3))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    both = Rotation.from_rotvec(across * swing[:, None]) * Rotation.from_rotvec(
        AXES * twist[:, None]
    )
    found = core.swing_twist(both.as_matrix(), AXES)
    assert_allclose(found.twist, twist, atol=1e-13)
    assert_allclose(found.swing, swing, atol=1e-13)
    assert_allclose(found.swing_axis, across, atol=1e-13)
    flipped = core.swing_twist(np.diag([1, -1, -1]))
    assert (flipped.twist, flipped.swing) == (0, np.pi)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: core.matrix_from_axis_angle((0, 0, 0), 1), "axis is zero"),
        (lambda: core.matrix_from_axis_angle([(0, 0, 1), (0, 0, 0)], 1), "zero.*index 1"),
        (lambda: core.matrix_from_axis_angle((0, np.nan, 1), 1), "NaN.*axis"),
        (lambda: core.matrix_from_axis_angle((0, 0, 1), [0, np.inf]), "angle.*index 1"),
        (lambda: core.matrix_from_axis_angle(np.ones((2, 3)), [1, 2, 3]), "do not match"),
        (lambda: core.matrix_from_quaternion((0, 0, 0, 0)), "quaternion is zero"),
        (lambda: core.axis_angle_from_matrix(-np.eye(3)), "mirrored"),
        (lambda: core.rotate_points((1, 2), (0, 0, 1), 1), "points must have shape"),
        (lambda: core.rotate_points((1, 2, 3), (0, 0, 1), 1, pivot=(np.nan, 0, 0)), "pivot"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(core.RotationError, match=cause):
        call()
