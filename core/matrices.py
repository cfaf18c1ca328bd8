"""Check that matrices are rotations, and find the nearest rotation to those that are not."""

import numpy as np

from .blocks import Components, cross, dot, evaluate
from .errors import RotationError
from .inputs import Array, ArrayLike, not_finite, numbers, refuse

# Rounding a rotation to float32 leaves a flaw below this; such a matrix is used as it is.
ROUNDING_FLAW = 3e-7
# Columns of unit length that span less volume than this are flat to float32 precision.
SINGULAR_VOLUME = 1e-7
# Below this thickness a float32 matrix has lost too many digits to tell its rotation.
THIN = 1e-3
# A column that is this many times shorter than the longest starts to count as thin.
SHORT_COLUMN = 100
# How far the last row of a 4x4 matrix may be from 0, 0, 0, 1.
AFFINE_SLACK = 1e-3
# Newton's iteration squares its error, so a squared gap this small leaves only rounding.
POLAR_GAP = 1e-14
POLAR_ROUNDS = 30


def nearest_rotation(matrix: ArrayLike) -> Array:
    """The rotations (..., 3, 3) of 3x3 or 4x4 matrices that may be rounded, scaled or sheared.

    Each is the matrix's polar factor. Raises RotationError for a matrix that is mirrored,
    singular or not finite.
    """
    return evaluate(lambda m: [flat(_proper_polar(m))], [(linear_part(matrix), 2)], [(3, 3)])[0]


def nearest_orthogonal(matrix: Array) -> Array:
    """As `nearest_rotation`, but a mirror stays a mirror. The matrix must be invertible."""
    return evaluate(lambda m: [flat(_polar(m))], [(matrix, 2)], [(3, 3)])[0]


def volume(matrix: Array) -> Array:
    """The determinant once each column has unit length: 1 unsheared, 0 flat, negative mirrored."""
    return evaluate(lambda m: [[_volume(m)]], [(matrix, 2)], [()])[0]


def thickness(matrix: Array) -> Array:
    """As `volume`, but also near 0 where a column is so short that it may be rounding noise."""
    return evaluate(lambda m: [[_thickness(m)]], [(matrix, 2)], [()])[0]


def plain_rotations(matrix: Array) -> tuple[Array, Array]:
    """Nearest rotations in one pass, and a mask of the mirrored, thin or NaN ones left unsolved."""

    def formula(m: Array) -> list[Components]:
        is_rotation = _is_rotation(m)
        if is_rotation.all():
            return [flat(m), [~is_rotation]]
        is_solid = _thickness(m) >= THIN
        return [flat(_polar(m)), [~is_solid]]

    rotations, unsolved = evaluate(formula, [(matrix, 2)], [(3, 3), ()])
    return rotations, unsolved.astype(bool)


def transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def applied(matrices: Array, vectors: Array) -> Array:
    """Each matrix times its vector."""
    return np.einsum("...ij,...j->...i", matrices, vectors)


def moved_points(matrices: Array, points: Array) -> Array:
    """Points (..., 3) carried by 4x4 matrices."""
    return applied(matrices[..., :3, :3], points) + matrices[..., :3, 3]


def angle_between(first: Array, second: Array) -> Array:
    """The angle of the turn from one rotation matrix to another, accurate when it is small."""
    difference = first - second
    half_sine = np.sqrt(np.einsum("...ij,...ij->...", difference, difference) / 8)
    return 2 * np.arcsin(np.minimum(half_sine, 1))


def linear_part(matrix: ArrayLike) -> Array:
    """The 3x3 part of 3x3 or 4x4 matrices."""
    array = numbers(matrix, "matrix")
    if array.shape[-2:] == (4, 4):
        refuse(~np.isfinite(array).all(axis=(-2, -1)), not_finite("matrix"))
        refuse(
            (np.abs(array[..., 3, :] - (0, 0, 0, 1)) > AFFINE_SLACK).any(axis=-1),
            "The last row of the 4x4 matrix is not 0, 0, 0, 1: is it transposed?",
        )
        return array[..., :3, :3]
    if array.shape[-2:] != (3, 3):
        raise RotationError(f"The matrix must be 3x3 or 4x4, not of shape {array.shape}")
    return array


def as_rotations(m: Array) -> Array:
    """For formulas: the matrices that are rotations as they are, and the nearest for the rest."""
    is_rotation = _is_rotation(m)
    if np.count_nonzero(is_rotation) == is_rotation.size:
        return m
    return np.where(is_rotation, m, _proper_polar(m))


def rounding_noise(m: Array) -> Array:
    """For formulas: how far the rows are from those of a rotation, down to the last digit."""
    x, y, z = m
    errors = np.array([dot(x, x) - 1, dot(y, y) - 1, dot(x, y), *(cross(x, y) - z)])
    return np.sqrt((errors * errors).sum(axis=0))


def flat(m: Array) -> Array:
    """For formulas: the nine entries, row by row."""
    return m.reshape(9, *m.shape[2:])


def _is_rotation(m: Array) -> Array:
    # The squares of a matrix with determinant d add up to 3 |d|^(2/3) or more, and to just that
    # if it is an evenly scaled rotation. So this measure is least, at -1, for rotations alone,
    # and grows with the square of the distance from one.
    determinant = _determinant(m)
    measure = _norm_squared(m) + (2 * determinant - 6) * determinant
    return measure <= ROUNDING_FLAW**2 - 1  # NaN fails too


def _proper_polar(m: Array) -> Array:
    """The polar factor. Raises RotationError unless that is a rotation."""
    spanned = _volume(m)
    polar = _polar(m)
    # The iteration overflows where the columns' lengths are hundreds of digits apart.
    is_singular = (abs(spanned) <= SINGULAR_VOLUME) | np.isnan(polar[0, 0])
    if np.count_nonzero(is_singular | (spanned < 0)):
        refuse(~np.isfinite(m).all(axis=(0, 1)), not_finite("matrix"))
        refuse(is_singular, "The matrix is singular, so it has no rotation")
        refuse(spanned < 0, "The matrix is mirrored, and does not tell along which axis")
    return polar


def _volume(m: Array) -> Array:
    m = m / abs(m).max(axis=0)  # so that squares neither overflow nor vanish
    spanned = _determinant(m / np.sqrt((m * m).sum(axis=0)))
    return np.where(np.isnan(spanned), 0, spanned)


def _thickness(m: Array) -> Array:
    sizes = abs(m).max(axis=0)
    return _volume(m) * np.fmin(1, SHORT_COLUMN * sizes.min(axis=0) / sizes.max(axis=0))


def _polar(m: Array) -> Array:
    """Newton's iteration: a matrix and its inverse transpose average towards the polar factor."""
    m = m / abs(m).max(axis=(0, 1))
    for _ in range(POLAR_ROUNDS):
        x, y, z = m
        inverse = np.array([cross(y, z), cross(z, x), cross(x, y)])
        inverse /= dot(inverse[0], x)
        # Giving both the same norm brings any scale home in under ten rounds.
        balance = np.sqrt(np.sqrt(_norm_squared(inverse) / _norm_squared(m)))
        m *= balance / 2
        inverse /= balance * 2
        gap = _norm_squared(m - inverse)
        m += inverse
        if not np.count_nonzero(gap > POLAR_GAP):
            break
    return m


def _determinant(m: Array) -> Array:
    return dot(cross(m[0], m[1]), m[2])


def _norm_squared(m: Array) -> Array:
    return np.einsum("ij...,ij...->...", m, m)
