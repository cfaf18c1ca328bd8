"""Sequences of rotations without jumps. Time runs along the first axis."""

from math import pi, tau

import numpy as np

from .axis_angle import axis_angle_from_quaternion
from .errors import RotationError
from .euler import EulerAngles, euler_from_matrix, is_locked
from .inputs import Array, ArrayLike, common_batch, finite
from .trigonometry import wrapped

# Squared distances that differ by less than this are equal, and the solution in use is kept.
TIE = 1e-9


def continuous_euler(
    matrices: ArrayLike,
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    lock: str = "ZERO_THIRD",
    near: ArrayLike | None = None,
    lock_tolerance: float | None = None,
) -> EulerAngles:
    """Euler angles (time, ..., 3), in radians, that each stay nearest to those before.

    The matrices are 3x3 or 4x4, with time along the first axis. The angles start nearest to
    `near` (..., 3) if it is given. The other arguments and the errors are as in
    `euler_from_matrix`, and a single matrix raises RotationError too.
    """
    found = euler_from_matrix(
        matrices,
        order,
        intrinsic=intrinsic,
        clockwise=clockwise,
        lock=lock,
        lock_tolerance=lock_tolerance,
    )
    angles = _after(near, found.angles, "reference angles")
    locked = is_locked(angles[..., 1], found.sequence)
    if near is not None:
        locked[0] = False  # the reference angles stay as they are given
    path = EulerAngles(angles, found.sequence)
    if locked.any():
        _bridge_lock(path, locked)

    swapped = _swaps_to_second(path)
    angles[swapped] = EulerAngles(angles[swapped], found.sequence).second
    return EulerAngles(_without(near, _unwrapped(angles)), found.sequence)


def _swaps_to_second(path: EulerAngles) -> Array:
    """Which samples must take their second solution to stay nearest to the sample before."""
    # Swapping both of two neighbours keeps their distance, so each step can be judged on its own.
    # Swapping one of them puts outer angles that are d apart at pi - d.
    middle = path.angles[..., 1]
    stay = abs(wrapped(np.diff(path.angles, axis=0)))
    swap = pi - stay
    swap[..., 1] = wrapped(2 * path.sequence.pole - middle[1:] - middle[:-1])
    swaps = np.zeros(middle.shape, bool)
    swaps[1:] = _dot(swap, swap) < _dot(stay, stay) - TIE
    return np.logical_xor.accumulate(swaps, axis=0)


def continuous_quaternions(quaternions: ArrayLike, *, near: ArrayLike | None = None) -> Array:
    """The same rotations (time, ..., 4), with signs that take the short way from each to the next.

    The first takes the short way from `near` (..., 4), if that is given. Raises RotationError for
    a single quaternion, or values that are not finite.
    """
    path = _after(near, finite(quaternions, "quaternions", (4,)), "reference quaternion")
    return _without(near, path * _signs(path)[..., None])


def continuous_axis_angles(quaternions: Array, near: Array | None, no_turn: float) -> Array:
    """Rows of (angle, x, y, z) whose axis does not flip and whose angle counts whole turns."""
    axis, angle = axis_angle_from_quaternion(quaternions)
    path = _after(near, np.concatenate([angle[..., None], axis], axis=-1), "reference axis-angle")
    angle = path[..., 0]
    axis = path[..., 1:]
    # Within `no_turn` of zero the axis is noise, so it is borrowed from a neighbour.
    still = abs(wrapped(angle)) <= no_turn
    if near is not None:
        still[0] = ~axis[0].any(axis=-1)
    before, _, _ = _known_neighbours(still)
    axis = np.take_along_axis(axis, before[..., None], axis=0)
    signs = _signs(axis)
    turned = _unwrapped(np.where(still, angle - wrapped(angle), angle) * signs)
    return _without(near, np.concatenate([turned[..., None], axis * signs[..., None]], axis=-1))


def _after(start: ArrayLike | None, sequence: Array, name: str) -> Array:
    """The sequence, with `start` put before it if there is one."""
    if sequence.ndim < 2:
        raise RotationError("A sequence needs a first axis for time, not a single rotation")
    if start is None:
        return sequence
    start = finite(start, name, sequence.shape[-1:])
    item = sequence.shape[1:]
    if common_batch(start.shape, item) != item:
        raise RotationError(f"The {name} must have shape {item}, not {start.shape}")
    return np.concatenate([np.broadcast_to(start, item)[None], sequence])


def _without(start: ArrayLike | None, sequence: Array) -> Array:
    """Undoes `_after`."""
    return sequence if start is None else sequence[1:]


def _bridge_lock(path: EulerAngles, locked: Array) -> None:
    """At lock the first angle is free: lead it evenly from the way in to the way out."""
    first = path.angles[..., 0]
    before, after, progress = _known_neighbours(locked)
    entry = np.take_along_axis(first, before, axis=0)
    leaving = np.take_along_axis(first, after, axis=0)
    # Half a turn of the first angle is only the second solution.
    change = np.where(locked, entry + progress * wrapped(leaving - entry, pi) - first, 0)
    path.angles[..., 0] += change
    path.angles[..., 2] -= path.lock_sign * change


def _known_neighbours(unknown: Array) -> tuple[Array, Array, Array]:
    """The known samples before and after each sample, and how far it is from one to the other."""
    count = len(unknown)
    time = np.arange(count).reshape(-1, *[1] * (unknown.ndim - 1))
    before = np.maximum.accumulate(np.where(unknown, -1, time), axis=0)
    after = np.minimum.accumulate(np.where(unknown, count, time)[::-1], axis=0)[::-1]
    # At the ends the neighbour on the other side stands in, or the first sample if none is known.
    before = np.where(before < 0, np.where(after == count, 0, after), before)
    after = np.where(after == count, before, after)
    return before, after, (time - before) / np.maximum(after - before, 1)


def _signs(vectors: Array) -> Array:
    signs = np.ones(vectors.shape[:-1])
    signs[1:] = np.cumprod(np.where(_dot(vectors[1:], vectors[:-1]) < 0, -1, 1), axis=0)
    return signs


def _unwrapped(angles: Array) -> Array:
    # Counting whole turns as integers keeps rounding from building up, as it does in np.unwrap.
    angles[1:] -= tau * np.cumsum(np.round(np.diff(angles, axis=0) / tau), axis=0)
    return angles


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)
