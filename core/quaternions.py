"""Quaternions, in Blender's component order: w, x, y, z."""

import numpy as np

from .blocks import Components, evaluate
from .inputs import Array, ArrayLike, finite, not_finite, numbers, refuse
from .matrices import as_rotations, flat, linear_part

# Between these, the square of a vector's length keeps all its digits.
SMALLEST_SQUARE = 1e-200
LARGEST_SQUARE = 1e200


def matrix_from_quaternion(quaternion: ArrayLike) -> Array:
    """Rotation matrices (..., 3, 3) for quaternions (..., 4) of any length, as w, x, y, z.

    Raises RotationError for a quaternion that is zero or not finite.
    """

    def formula(q: Array) -> list[Array]:
        q, length_squared = measured(q, "quaternion")
        scaled = q[1:] * (2 / length_squared)
        return [rotation_entries(q[1:], scaled, q[0] * scaled)]

    return evaluate(formula, [(numbers(quaternion, "quaternion", (4,)), 1)], [(3, 3)])[0]


def quaternion_from_matrix(matrix: ArrayLike) -> Array:
    """Unit quaternions (..., 4), as w, x, y, z with w >= 0, of 3x3 or 4x4 matrices.

    Raises RotationError for a matrix that is mirrored, singular or not finite.
    """
    return evaluate(lambda m: [quaternion_entries(m)], [(linear_part(matrix), 2)], [(4,)])[0]


def quaternion_product(left: ArrayLike, right: ArrayLike) -> Array:
    """The rotation `right` followed by `left`."""

    def formula(p: Array, q: Array) -> list[Components]:
        a, b, c, d = p
        w, x, y, z = q
        scalar = a * w - b * x - c * y - d * z
        vector = [
            a * x + b * w + c * z - d * y,
            a * y + c * w + d * x - b * z,
            a * z + d * w + b * y - c * x,
        ]
        return [[scalar, *vector]]

    inputs = [(finite(q, "quaternion", (4,)), 1) for q in (left, right)]
    return evaluate(formula, inputs, [(4,)])[0]


def measured(vector: Array, name: str) -> tuple[Array, Array]:
    """For formulas: the vector, rescaled if its square would not fit a float, and that square."""
    squared = np.einsum("i...,i...->...", vector, vector)
    if squared.min() > SMALLEST_SQUARE and squared.max() < LARGEST_SQUARE:
        return vector, squared
    largest = abs(vector).max(axis=0)
    refuse(~np.isfinite(largest), not_finite(name))
    refuse(largest == 0, f"The {name} is zero, so it has no direction")
    return measured(vector / largest, name)


def rotation_entries(vector: Array, scaled: Array, sine_axis: Array) -> Array:
    """For formulas: Rodrigues' matrix, row by row, for a turn by t about the unit axis n.

    `vector` and `scaled` lie along n, with lengths whose product is 1 - cos t. `sine_axis` is
    n sin t. Each step writes into the result, since new arrays would cost more than the sums.
    """
    entries = np.empty((3, 3, *vector.shape[1:]))
    squares = vector * scaled
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        np.subtract(1 - squares[j], squares[k], out=entries[i, i, ...])
        symmetric = vector[i] * scaled[j]
        np.subtract(symmetric, sine_axis[k], out=entries[i, j, ...])
        np.add(symmetric, sine_axis[k], out=entries[j, i, ...])
    return flat(entries)


def quaternion_entries(given: Array) -> Array:
    """For formulas: the unit quaternion of a matrix, with w >= 0."""
    m = as_rotations(given)
    # Four times the product of each two components.
    wx, wy, wz = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    xy, xz, yz = m[0, 1] + m[1, 0], m[0, 2] + m[2, 0], m[1, 2] + m[2, 1]
    a, b, c = m[0, 0], m[1, 1], m[2, 2]
    squares = [1 + a + b + c, 1 + a - b - c, 1 - a + b - c, 1 - a - b + c]
    ww, xx, yy, zz = squares
    # Each row is a multiple of the quaternion. The longest keeps its digits at 0 and 180 degrees.
    rows = np.array([[ww, wx, wy, wz], [wx, xx, xy, xz], [wy, xy, yy, yz], [wz, xz, yz, zz]])
    longest = np.argmax(squares, axis=0)
    q = np.take_along_axis(rows, longest[None, None], axis=0)[0]
    length = np.sqrt((q * q).sum(axis=0))
    return q / np.where(q[0] < 0, -length, length) + 0.0  # adding zero clears the sign of -0.0
