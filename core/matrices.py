"""Check that matrices are rotations, and find the nearest rotation to those that are not."""

from typing import Any

import numpy as np

from .blocks import evaluate
from .errors import RotationError
from .inputs import Array, ArrayLike, not_finite, numbers, refuse

# Rounding a rotation to float32 leaves a flaw below this; such a matrix is used as it is.
ROUNDING_FLAW = 3e-7
# Columns of unit length that span less volume than this are flat to float32 precision.
SINGULAR_VOLUME = 1e-7
# Below this thickness a float32 matrix has lost too many digits to tell its rotation.
THIN = 1e-3


def nearest_rotation(matrix: ArrayLike) -> Array:
    """The rotation of a matrix that may be rounded, scaled or sheared (its polar factor)."""

    def formula(m: Array) -> list[Array]:
        _refuse_improper(m)
        return [_flat(_polar(m))]

    return evaluate(formula, [(linear_part(matrix), 2)], [(3, 3)])[0]


def nearest_orthogonal(matrix: Array) -> Array:
    """As `nearest_rotation`, but a mirror stays a mirror. The matrix must be invertible."""
    return evaluate(lambda m: [_flat(_polar(m))], [(matrix, 2)], [(3, 3)])[0]


def volume(matrix: Array) -> Array:
    """The determinant once each column has unit length: 1 unsheared, 0 flat, negative mirrored."""
    return evaluate(lambda m: [[_volume(m)]], [(matrix, 2)], [()])[0]


def thickness(matrix: Array) -> Array:
    """As `volume`, but also near 0 where a column is so short that it may be rounding noise."""
    return evaluate(lambda m: [[_thickness(m)]], [(matrix, 2)], [()])[0]


def plain_rotations(matrix: Array) -> tuple[Array, Array]:
    """Nearest rotations in one pass, and a mask of the mirrored, thin or NaN ones left unsolved."""

    def formula(m: Array) -> list[Any]:
        flaw = _flaw(m)
        if (flaw <= ROUNDING_FLAW**2).all():
            return [_flat(m), [flaw * 0]]
        unsolved = ~(_thickness(m) >= THIN)
        return [_flat(_polar(m)), [unsolved]]

    rotations, unsolved = evaluate(formula, [(matrix, 2)], [(3, 3), ()])
    return rotations, unsolved != 0


def determinant(matrix: Array) -> Array:
    return evaluate(lambda m: [[_dot(_cross(m[0], m[1]), m[2])]], [(matrix, 2)], [()])[0]


def solve(matrix: Array, vector: Array) -> Array:
    """What 3x3 matrices carry to these vectors, several times faster than numpy finds it."""

    def formula(m: Array, v: Array) -> list[Array]:
        x, y, z = m
        across = _cross(y, z)
        combined = np.array(
            [_dot(row, v) for row in zip(across, _cross(z, x), _cross(x, y), strict=True)]
        )
        return [combined / _dot(across, x)]

    return evaluate(formula, [(matrix, 2), (vector, 1)], [(3,)])[0]


def transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def angle_between(first: Array, second: Array) -> Array:
    """The angle of the turn from one rotation matrix to another, accurate when it is small."""
    difference = first - second
    chord = np.sqrt(np.einsum("...ij,...ij->...", difference, difference) / 8)
    return 2 * np.arcsin(np.minimum(chord, 1))


def linear_part(matrix: ArrayLike) -> Array:
    """The 3x3 part of 3x3 or 4x4 matrices."""
    array = numbers(matrix, "matrix")
    if array.shape[-2:] == (4, 4):
        refuse(~np.isfinite(array).all(axis=(-2, -1)), not_finite("matrix"))
        refuse(
            (np.abs(array[..., 3, :] - (0, 0, 0, 1)) > 1e-3).any(axis=-1),
            "The last row of the 4x4 matrix is not 0, 0, 0, 1: is it transposed?",
        )
        return array[..., :3, :3]
    if array.shape[-2:] != (3, 3):
        raise RotationError(f"The matrix must be 3x3 or 4x4, not of shape {array.shape}")
    return array


def checked(m: Array) -> tuple[Array, Any]:
    """For formulas: rotations for these matrices, and the square of how far each was from one."""
    flaw = _flaw(m)
    exact = flaw <= ROUNDING_FLAW**2
    if np.count_nonzero(exact) == exact.size:
        return m, flaw
    _refuse_improper(m)
    return np.where(exact, m, _polar(m)), flaw


def _flaw(m: Array) -> Any:
    x, y, z = m[0], m[1], m[2]
    # Two orthonormal rows and their cross product make a rotation; NaN fails the test too.
    flaw = _squared(_dot(x, x) - 1, _dot(y, y) - 1, _dot(x, y))
    return flaw + _squared(*[a - b for a, b in zip(_cross(x, y), z, strict=True)])


def _refuse_improper(m: Array) -> None:
    spanned = _volume(m)
    if np.all(spanned > SINGULAR_VOLUME):
        return
    refuse(~np.isfinite(m).all(axis=(0, 1)), not_finite("matrix"))
    refuse(abs(spanned) <= SINGULAR_VOLUME, "The matrix is singular, so it has no rotation")
    refuse(spanned < 0, "The matrix is mirrored, and does not tell along which axis")


def _volume(m: Array) -> Any:
    m = m / abs(m).max(axis=0)  # so that squares neither overflow nor vanish
    x, y, z = m / np.sqrt((m * m).sum(axis=0))
    spanned = _dot(_cross(x, y), z)
    return np.where(spanned == spanned, spanned, 0)


def _thickness(m: Array) -> Any:
    sizes = abs(m).max(axis=0)
    return _volume(m) * np.fmin(1, 100 * sizes.min(axis=0) / sizes.max(axis=0))


def _polar(m: Array) -> Array:
    """Newton's iteration: a matrix and its inverse transpose average towards the polar factor."""
    m = m / abs(m).max(axis=(0, 1))
    for _ in range(30):
        x, y, z = m
        inverse = np.array([_cross(y, z), _cross(z, x), _cross(x, y)])
        inverse /= _dot(inverse[0], x)
        # Giving both the same norm brings any scale home in under ten rounds.
        balance = np.sqrt(np.sqrt(_norm_squared(inverse) / _norm_squared(m)))
        m, inverse = m * (balance / 2), inverse / (balance * 2)
        gap = _norm_squared(m - inverse)
        m += inverse
        if not np.count_nonzero(gap > 1e-14):
            break
    return m


def _flat(m: Array) -> Array:
    return m.reshape(9, *m.shape[2:])


def _norm_squared(m: Array) -> Any:
    return np.einsum("ij...,ij...->...", m, m)


def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _squared(x: Any, y: Any, z: Any) -> Any:
    return x * x + y * y + z * z


def _cross(a: Any, b: Any) -> tuple[Any, Any, Any]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
