"""Turns about an axis: matrices, quaternions, points, and swing and twist."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .blocks import Components, evaluate
from .inputs import Array, ArrayLike, common_batch, finite, not_finite, numbers, refuse
from .matrices import linear_part
from .quaternions import (
    measured,
    quaternion_entries,
    quaternion_from_matrix,
    quaternion_product,
    rotation_entries,
)
from .trigonometry import wrapped


def unit_axis(axis: ArrayLike) -> Array:
    inputs = [(numbers(axis, "axis", (3,)), 1)]
    return evaluate(lambda vector: [unit_entries(vector, "axis")], inputs, [(3,)])[0]


def unit_entries(vector: Array, name: str) -> Array:
    """For formulas: the vector at unit length."""
    vector, squared = measured(vector, name)
    return vector / np.sqrt(squared)


def matrix_from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Right-handed turns, in radians, about axes of any length but zero."""
    inputs = [(numbers(axis, "axis", (3,)), 1), (numbers(angle, "angle"), 0)]
    return evaluate(lambda axis, angle: [turn_entries(axis, angle)], inputs, [(3, 3)])[0]


def turn_entries(axis: Array, angle: Array) -> Components:
    """For formulas: the matrix of a turn about an axis."""
    axis, squared = measured(axis, "axis")
    # (1, tan(angle / 2) * unit axis) is the turn's quaternion, for one trigonometric call.
    tangent = np.tan(angle / 2)
    refuse(np.isnan(tangent), not_finite("angle"))
    axis *= tangent / np.sqrt(squared)
    return rotation_entries(1.0, axis, 2 / (1 + tangent * tangent))


def axis_angle_from_matrix(matrix: ArrayLike) -> tuple[Array, Any]:
    """Unit axes, and angles from 0 to pi. No turn at all is given about Z."""
    axis, angle = evaluate(
        lambda m: _axis_angle(quaternion_entries(m)), [(linear_part(matrix), 2)], [(3,), ()]
    )
    return axis, angle[()]


def quaternion_from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """Unit quaternions. A whole turn changes the sign."""

    def formula(unit: Array, angle: Array) -> list[list[Any]]:
        return [[np.cos(angle / 2), *(unit * np.sin(angle / 2))]]

    return evaluate(formula, [(unit_axis(axis), 1), (finite(angle, "angle"), 0)], [(4,)])[0]


def axis_angle_from_quaternion(quaternion: ArrayLike) -> tuple[Array, Any]:
    """Unit axes, and angles from 0 to 2 pi: above pi where w is negative."""
    inputs = [(numbers(quaternion, "quaternion", (4,)), 1)]
    axis, angle = evaluate(lambda q: _axis_angle(measured(q, "quaternion")[0]), inputs, [(3,), ()])
    return axis, angle[()]


def rotate_points(
    points: ArrayLike, axis: ArrayLike, angle: ArrayLike, *, pivot: ArrayLike = (0, 0, 0)
) -> Array:
    """Turn points about the line through `pivot` along `axis`."""
    points, pivot = finite(points, "points", (3,)), finite(pivot, "pivot", (3,))
    matrix = matrix_from_axis_angle(axis, angle)
    common_batch(points.shape[:-1], pivot.shape[:-1], matrix.shape[:-2])
    if matrix.ndim == 2:
        return (points - pivot) @ matrix.T + pivot
    return np.einsum("...ij,...j->...i", matrix, points - pivot) + pivot


@dataclass(frozen=True, eq=False)
class SwingTwist:
    """A rotation as a twist about an axis, followed by a swing that carries that axis away."""

    twist: Any
    swing: Any
    swing_axis: Array


def swing_twist(matrix: ArrayLike, axis: ArrayLike = (0, 1, 0)) -> SwingTwist:
    """Split rotations about `axis`. A swing of half a turn leaves the twist open; it is then 0."""
    unit, q = unit_axis(axis), quaternion_from_matrix(matrix)
    common_batch(unit.shape[:-1], q.shape[:-1])
    along, w = (q[..., 1:] * unit).sum(axis=-1), q[..., 0]
    twist = np.where(np.hypot(along, w) > 1e-7, wrapped(2 * np.arctan2(along, w)), 0.0)
    swing = quaternion_product(q, quaternion_from_axis_angle(unit, -twist))
    swing_axis, swing_angle = axis_angle_from_quaternion(
        np.where(swing[..., :1] < 0, -swing, swing)
    )
    return SwingTwist(twist[()], swing_angle, swing_axis)


def _axis_angle(q: Array) -> list[Any]:
    w, x, y, z = q
    sine = np.sqrt(x * x + y * y + z * z)
    still = sine == 0
    return [np.array([x, y, z + still]) / (sine + still), [2 * np.arctan2(sine, w)]]
