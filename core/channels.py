"""Rotations as Blender's eight rotation modes store and play them.

Values are (x, y, z) in the Euler modes, (w, x, y, z) as a quaternion, and (angle, x, y, z) as
axis-angle.
"""

import numpy as np

from .axis_angle import matrix_from_axis_angle
from .continuity import continuous_axis_angles, continuous_euler, continuous_quaternions
from .euler import FLOAT32_LOCK, matrix_from_euler
from .inputs import Array
from .orders import TAIT_BRYAN_ORDERS, euler_sequence
from .quaternions import matrix_from_quaternion, quaternion_from_matrix

MODES = ("QUATERNION", *TAIT_BRYAN_ORDERS, "AXIS_ANGLE")


def matrix_from_channels(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        # Blender plays the zero quaternion as half a turn about X.
        return matrix_from_quaternion(np.where(_is_zero(values), (0, 1, 0, 0), values))
    if mode == "AXIS_ANGLE":
        # It plays a zero axis as no turn.
        values = np.where(_is_zero(values[..., 1:]), (0, 0, 1, 0), values)
        return matrix_from_axis_angle(values[..., 1:], values[..., 0])
    return matrix_from_euler(values[..., euler_sequence(mode).axes], mode)


def channels_from_matrices(
    path: Array, mode: str, near: Array | None = None, slack: float = FLOAT32_LOCK
) -> Array:
    """Values that follow a sequence of rotations without a jump, going on from `near`.

    Within `slack` of gimbal lock, or of the zero angle that has no axis, counts as on it.
    """
    if mode == "QUATERNION":
        return continuous_quaternions(quaternion_from_matrix(path), near=near)
    if mode == "AXIS_ANGLE":
        return continuous_axis_angles(quaternion_from_matrix(path), near, slack)
    start = None if near is None else near[..., euler_sequence(mode).axes]
    return continuous_euler(path, mode, near=start, lock_tolerance=slack).xyz


def with_locks(new: Array, old: Array, mode: str, locks: Array, lock_4d: Array) -> Array:
    """Put back what transform locks hold, as Blender's Rotate does. `locks` is (w, x, y, z)."""
    if mode in TAIT_BRYAN_ORDERS:
        return np.where(locks[:, 1:], old, new)
    held = np.where(locks & lock_4d[:, None], old, new)
    as_euler = locks[:, 1:].any(axis=1) & ~lock_4d
    if as_euler.any():
        # Without 4L, Blender holds the XYZ angles of a quaternion or an axis-angle.
        before = channels_from_matrices(matrix_from_channels(old[None, as_euler], mode), "XYZ")
        after = channels_from_matrices(matrix_from_channels(new[None, as_euler], mode), "XYZ")
        rotation = matrix_from_euler(np.where(locks[as_euler, 1:], before, after))
        held[as_euler] = channels_from_matrices(rotation, mode, old[as_euler])[0]
    return held


def _is_zero(vectors: Array) -> Array:
    return np.count_nonzero(vectors, axis=-1, keepdims=True) == 0
