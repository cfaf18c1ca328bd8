"""How near a motion comes to gimbal lock, and when."""

from math import pi
from typing import NamedTuple

import numpy as np

from ..inputs import Array
from ..matrices import angle_between
from ..orders import TAIT_BRYAN_ORDERS, euler_sequence
from ..trigonometry import wrapped
from .keys import CONSTANT
from .timeline import END, Motion, by_track, frames_of, resolved

# The axes of each order. The matrix entry [last, first] is the sine of its middle angle.
_FIRST, _MIDDLE, _LAST = np.array([euler_sequence(order).axes for order in TAIT_BRYAN_ORDERS]).T
_COARSE_STEP = np.radians(3)  # the most that a motion turns between samples in the first pass
_FINE_SAMPLES = 61


class LockSpan(NamedTuple):
    """A run of frames near lock."""

    first: float
    last: float
    nearest: float  # the frame of it that is nearest to lock


def lock_distances(rotations: Array) -> Array:
    """Radians from lock of (..., 3, 3) matrices, as (..., 6) for TAIT_BRYAN_ORDERS."""
    cosines = np.sqrt(rotations[..., _LAST, _MIDDLE] ** 2 + rotations[..., _LAST, _LAST] ** 2)
    return np.arctan2(cosines, abs(rotations[..., _LAST, _FIRST]))


def closest_approaches(motion: Motion) -> tuple[Array, Array]:
    """The least distances from lock in radians, and their key times. Both are (tracks, 6)."""
    times, samples = resolved(motion, lambda a, b: angle_between(a, b) > _COARSE_STEP)
    sines = abs(samples[:, _LAST, _FIRST])
    nearest = np.array([rows.start + sines[rows].argmax(axis=0) for rows in by_track(times)])

    # The closest point is within a sample of the closest sample, unless the motion jumps there.
    interpolations = motion.interpolations[np.searchsorted(motion.keys, times, side="right") - 1]
    moves_on = (interpolations != CONSTANT) & (interpolations != END)
    earliest = times[np.where(moves_on[nearest - 1], nearest - 1, nearest)]
    latest = times[np.where(moves_on[nearest], nearest + 1, nearest)]
    around = np.concatenate([times[nearest][None], np.linspace(earliest, latest, _FINE_SAMPLES)])
    rotations = motion.sample(around.ravel()).reshape(*around.shape, 3, 3)
    # Each order has its own times, and only its own distance counts at them.
    distances = lock_distances(rotations).diagonal(axis1=-2, axis2=-1)
    closest = distances.argmin(axis=0)[None]
    return distances.min(axis=0), frames_of(np.take_along_axis(around, closest, axis=0)[0])


def lock_spans(frames: Array, middles: Array, within: float, jumps: Array) -> list[LockSpan]:
    """Where (n,) middle angles at rising frames are `within` so many radians of lock.

    A pole that is passed between two frames counts for the nearer one. `jumps` marks the (n - 1,)
    steps that pass nothing on their way.
    """
    distances = abs(wrapped(middles - pi / 2, pi))
    is_near = distances < within
    poles_below = np.floor((middles - pi / 2) / pi)
    passes = np.flatnonzero((np.diff(poles_below) != 0) & ~jumps)
    is_near[np.where(distances[passes] <= distances[passes + 1], passes, passes + 1)] = True

    edges = np.flatnonzero(np.diff(is_near, prepend=False, append=False))
    spans = []
    for start, end in edges.reshape(-1, 2):
        nearest = start + distances[start:end].argmin()
        spans.append(LockSpan(*frames[[start, end - 1, nearest]].tolist()))
    return spans
