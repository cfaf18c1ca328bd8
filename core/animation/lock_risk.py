"""How near a motion comes to gimbal lock in each of the orders that Blender can store."""

import numpy as np

from ..inputs import Array
from ..matrices import angle_between
from ..orders import TAIT_BRYAN_ORDERS, euler_sequence
from .timeline import CONSTANT, END, Motion, by_track, frames_of, resolved

_FIRST, _MIDDLE, _LAST = np.array([euler_sequence(order).axes for order in TAIT_BRYAN_ORDERS]).T
_STEP = np.radians(3)


def lock_distances(rotations: Array) -> Array:
    """Radians from lock, with a last axis for TAIT_BRYAN_ORDERS."""
    spread = np.sqrt(rotations[..., _LAST, _MIDDLE] ** 2 + rotations[..., _LAST, _LAST] ** 2)
    return np.arctan2(spread, abs(rotations[..., _LAST, _FIRST]))


def closest_approaches(motion: Motion) -> tuple[Array, Array]:
    """For each track and order: the least distance from lock, and the frame where it falls."""
    times, samples = resolved(motion, lambda a, b: angle_between(a, b) > _STEP)
    alignment = abs(samples[:, _LAST, _FIRST])
    nearest = np.array([at.start + alignment[at].argmax(axis=0) for at in by_track(times)])

    # The closest point is within a sample of the closest sample, unless the motion jumps there.
    interpolations = motion.interpolations[np.searchsorted(motion.keys, times, side="right") - 1]
    moving = (interpolations != CONSTANT) & (interpolations != END)
    low, high = times[nearest - moving[nearest - 1]], times[nearest + moving[nearest]]
    around = np.concatenate([times[nearest][None], np.linspace(low, high, 61)])
    rotations = motion.sample(around.ravel()).reshape(*around.shape, 3, 3)
    distances = lock_distances(rotations).diagonal(axis1=-2, axis2=-1)
    best = distances.argmin(axis=0)[None]
    return distances.min(axis=0), frames_of(np.take_along_axis(around, best, axis=0)[0])
