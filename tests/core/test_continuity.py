import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit import core
from gimbal_kit.core.channels import MODES, channels_from_matrices, matrix_from_channels


@pytest.mark.parametrize("order", core.ORDERS)
@pytest.mark.parametrize("intrinsic", [False, True])
def test_a_sweep_through_both_poles_comes_back_as_it_was_made(order, intrinsic):
    time = np.arange(721)
    angles = np.radians(np.column_stack([10 + 0.7 * time, 30 + time, 20 - 1.3 * time]))
    matrices = Rotation.from_euler(order if intrinsic else order.lower(), angles).as_matrix()
    found = core.continuous_euler(matrices, order, intrinsic=intrinsic, lock_tolerance=1e-12)
    assert found.locked.sum() == 4
    assert_allclose(found.angles, angles, atol=1e-9)


def test_a_spin_that_stays_at_lock_is_counted():
    angles = np.radians([(10, 90, z) for z in range(0, 730, 10)])
    matrices = Rotation.from_euler("xyz", angles).as_matrix()
    assert_allclose(core.continuous_euler(matrices, near=angles[0]).angles, angles, atol=1e-12)
    assert abs(np.diff(core.continuous_euler(matrices).angles, axis=0)).max() < np.radians(10.1)


@pytest.mark.parametrize("mode", MODES)
def test_random_walks_keep_their_rotations_and_take_short_steps(mode):
    steps = Rotation.from_rotvec(np.random.default_rng(1).normal(0.05, 0.1, (300, 3)))
    walk = [Rotation.identity()]
    for step in steps:
        walk.append(step * walk[-1])
    matrices = Rotation.concatenate(walk).as_matrix()
    matrices = np.stack([matrices, matrices[::-1]], axis=1)
    values = channels_from_matrices(matrices, mode)
    assert_allclose(matrix_from_channels(values, mode), matrices, atol=1e-12)
    assert abs(np.diff(values, axis=0)).max() < (0.3 if mode == "QUATERNION" else 2)


def test_axis_angle_counts_whole_turns():
    turn = np.radians(np.arange(735, 1500, 15))
    matrices = Rotation.from_rotvec(np.outer(turn, (0, 0.6, -0.8))).as_matrix()
    values = channels_from_matrices(matrices, "AXIS_ANGLE", np.array([4 * np.pi, 0, 0.6, -0.8]))
    assert_allclose(values, [(angle, 0, 0.6, -0.8) for angle in turn], atol=1e-12)


def test_a_single_rotation_is_no_sequence():
    with pytest.raises(core.RotationError, match="time"):
        core.continuous_euler(np.eye(3))


def test_a_reference_at_lock_is_taken_as_it_is_given():
    angles = np.radians([(170, 90, 20), (50, 80, -100)])
    matrices = Rotation.from_euler("xyz", angles).as_matrix()
    found = core.continuous_euler(matrices, near=np.radians((730, 90, -140))).angles
    assert_allclose(np.degrees(found[1]), (770, 80, -100), atol=1e-9)
    assert_allclose(np.degrees(found[0]), (750, 90, -120), atol=1e-9)
