"""Turns about an axis: matrices, quaternions, points, and swing and twist."""

from dataclasses import dataclass

import numpy as np

from .blocks import Components, evaluate
from .inputs import Array, ArrayLike, common_batch, finite, not_finite, numbers, refuse
from .matrices import applied, linear_part
from .quaternions import (
    measured,
    quaternion_entries,
    quaternion_from_matrix,
    quaternion_product,
    rotation_entries,
)
from .trigonometry import wrapped

# Where the cosine of half the swing is below this, float32 rounding decides the twist.
HALF_TURN_SWING = 1e-7


def unit_axis(axis: ArrayLike) -> Array:
    inputs = [(numbers(axis, "axis", (3,)), 1)]
    return evaluate(lambda vector: [unit_entries(vector, "axis")], inputs, [(3,)])[0]


def matrix_from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Matrices (..., 3, 3) of right-handed turns by `angle` (...) radians about `axis` (..., 3).

    An axis may have any length. Raises RotationError if it is zero, or a value is not finite.
    """
    inputs = [(numbers(axis, "axis", (3,)), 1), (numbers(angle, "angle"), 0)]
    return evaluate(lambda axis, angle: [turn_entries(axis, angle)], inputs, [(3, 3)])[0]


def axis_angle_from_matrix(matrix: ArrayLike) -> tuple[Array, Array]:
    """Unit axes (..., 3), and angles (...) from 0 to pi, of 3x3 or 4x4 matrices.

    No turn at all is given about Z. Raises RotationError for a matrix that is mirrored, singular
    or not finite.
    """
    inputs = [(linear_part(matrix), 2)]
    axis, angle = evaluate(lambda m: axis_angle_entries(quaternion_entries(m)), inputs, [(3,), ()])
    return axis, angle[()]


def quaternion_from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Unit quaternions (..., 4), as w, x, y, z, for `angle` (...) radians about `axis` (..., 3).

    A whole turn changes the sign. Raises RotationError for a zero axis or a non-finite value.
    """

    def formula(unit: Array, angle: Array) -> list[Components]:
        return [[np.cos(angle / 2), *(unit * np.sin(angle / 2))]]

    return evaluate(formula, [(unit_axis(axis), 1), (finite(angle, "angle"), 0)], [(4,)])[0]


def axis_angle_from_quaternion(quaternion: ArrayLike) -> tuple[Array, Array]:
    """Unit axes (..., 3), and angles (...) from 0 to 2 pi, of quaternions (..., 4).

    The angle is above pi where w, which comes first, is negative. Raises RotationError for a
    quaternion that is zero or not finite.
    """
    inputs = [(numbers(quaternion, "quaternion", (4,)), 1)]
    axis, angle = evaluate(
        lambda q: axis_angle_entries(measured(q, "quaternion")[0]), inputs, [(3,), ()]
    )
    return axis, angle[()]


def rotate_points(
    points: ArrayLike, axis: ArrayLike, angle: ArrayLike, *, pivot: ArrayLike = (0, 0, 0)
) -> Array:
    """Points (..., 3) turned by `angle` (...) radians about the line through `pivot` along `axis`.

    Raises RotationError for a zero axis, a value that is not finite, or batches that do not match.
    """
    points = finite(points, "points", (3,))
    pivot = finite(pivot, "pivot", (3,))
    matrix = matrix_from_axis_angle(axis, angle)
    common_batch(points.shape[:-1], pivot.shape[:-1], matrix.shape[:-2])
    if matrix.ndim == 2:
        return (points - pivot) @ matrix.T + pivot
    return applied(matrix, points - pivot) + pivot


@dataclass(frozen=True, eq=False)
class SwingTwist:
    """A rotation as a twist about an axis, followed by a swing that carries that axis away."""

    twist: Array  # (...) radians, in (-pi, pi]
    swing: Array  # (...) radians, from 0 to pi
    swing_axis: Array  # (..., 3), of unit length


def swing_twist(matrix: ArrayLike, axis: ArrayLike = (0, 1, 0)) -> SwingTwist:
    """Split 3x3 or 4x4 matrices into a twist about `axis` (..., 3) and a swing, in radians.

    A swing of half a turn leaves the twist open; it is then 0. Raises RotationError for a zero
    axis, or a matrix that is mirrored, singular or not finite.
    """
    unit = unit_axis(axis)
    q = quaternion_from_matrix(matrix)
    common_batch(unit.shape[:-1], q.shape[:-1])
    w = q[..., 0]
    along = (q[..., 1:] * unit).sum(axis=-1)
    twist = np.where(np.hypot(along, w) > HALF_TURN_SWING, wrapped(2 * np.arctan2(along, w)), 0.0)
    swing = quaternion_product(q, quaternion_from_axis_angle(unit, -twist))
    short_swing = np.where(swing[..., :1] < 0, -swing, swing)
    swing_axis, swing_angle = axis_angle_from_quaternion(short_swing)
    return SwingTwist(twist[()], swing_angle, swing_axis)


def unit_entries(vector: Array, name: str) -> Array:
    """For formulas: the vector at unit length."""
    vector, squared = measured(vector, name)
    return vector / np.sqrt(squared)


def turn_entries(axis: Array, angle: Array) -> Array:
    """For formulas: the matrix of a turn about an axis."""
    axis, squared = measured(axis, "axis")
    # (1, tan(angle / 2) * unit axis) is the turn's quaternion, for one trigonometric call.
    tangent = np.tan(angle / 2)
    refuse(np.isnan(tangent), not_finite("angle"))
    axis *= tangent / np.sqrt(squared)
    scaled = axis * (2 / (1 + tangent * tangent))
    return rotation_entries(axis, scaled, scaled)


def axis_angle_entries(q: Array) -> list[Components]:
    """For formulas: the unit axis and the angle of a quaternion."""
    w, x, y, z = q
    sine = np.sqrt(x * x + y * y + z * z)
    angle = 2 * np.arctan2(sine, w)
    is_still = sine == 0
    axis = np.array([x, y, np.where(is_still, 1.0, z)]) / np.where(is_still, 1.0, sine)
    return [axis, [angle]]
