"""Quaternions, in Blender's component order: w, x, y, z."""

from typing import Any

import numpy as np

from .blocks import evaluate
from .inputs import Array, ArrayLike, finite, not_finite, numbers, refuse
from .matrices import checked, linear_part


def matrix_from_quaternion(quaternion: ArrayLike) -> Array:
    """Rotation matrices for quaternions of any length but zero."""

    def formula(q: Array) -> list[list[Any]]:
        q, length_squared = measured(q, "quaternion")
        return [rotation_entries(q[0], q[1:], 2 / length_squared)]

    return evaluate(formula, [(numbers(quaternion, "quaternion", (4,)), 1)], [(3, 3)])[0]


def quaternion_from_matrix(matrix: ArrayLike) -> Array:
    """Unit quaternions with w >= 0."""
    return evaluate(lambda m: [quaternion_entries(m)], [(linear_part(matrix), 2)], [(4,)])[0]


def quaternion_product(left: ArrayLike, right: ArrayLike) -> Array:
    """The rotation `right` followed by `left`."""

    def formula(p: Array, q: Array) -> list[list[Any]]:
        (a, b, c, d), (w, x, y, z) = p, q
        scalar = a * w - b * x - c * y - d * z
        vector = [
            a * x + b * w + c * z - d * y,
            a * y + c * w + d * x - b * z,
            a * z + d * w + b * y - c * x,
        ]
        return [[scalar, *vector]]

    inputs = [(finite(q, "quaternion", (4,)), 1) for q in (left, right)]
    return evaluate(formula, inputs, [(4,)])[0]


def measured(vector: Array, name: str) -> tuple[Array, Any]:
    """For formulas: the vector, rescaled if its square would not fit a float, and that square."""
    squared = np.einsum("i...,i...->...", vector, vector)
    if squared.min() > 1e-200 and squared.max() < 1e200:
        return vector, squared
    largest = abs(vector).max(axis=0)
    refuse(~np.isfinite(largest), not_finite(name))
    refuse(largest == 0, f"The {name} is zero, so it has no direction")
    return measured(vector / largest, name)


def rotation_entries(w: Any, vector: Any, factor: Any) -> list[Any]:
    """For formulas: the matrix of a quaternion, given two over the square of its length."""
    x, y, z = vector
    fx, fy, fz = factor * x, factor * y, factor * z
    xx, yy, zz, xy, xz, yz = fx * x, fy * y, fz * z, fx * y, fx * z, fy * z
    wx, wy, wz = fx * w, fy * w, fz * w
    return [
        *(1 - yy - zz, xy - wz, xz + wy),
        *(xy + wz, 1 - xx - zz, yz - wx),
        *(xz - wy, yz + wx, 1 - xx - yy),
    ]


def quaternion_entries(given: Array) -> Array:
    """For formulas: the unit quaternion of a matrix, with w >= 0."""
    ((a, b, c), (d, e, f), (g, h, i)), _ = checked(given)
    wx, wy, wz, xy, xz, yz = h - f, c - g, d - b, b + d, c + g, f + h
    squares = [1 + a + e + i, 1 + a - e - i, 1 - a + e - i, 1 - a - e + i]
    ww, xx, yy, zz = squares
    # Each row is a multiple of the quaternion. The longest keeps its digits at 0 and 180 degrees.
    rows = np.array([[ww, wx, wy, wz], [wx, xx, xy, xz], [wy, xy, yy, yz], [wz, xz, yz, zz]])
    longest = np.argmax(squares, axis=0)
    q = np.take_along_axis(rows, longest[None, None], axis=0)[0]
    return q / np.copysign(np.sqrt((q * q).sum(axis=0)), q[0] + 0.0) + 0.0
