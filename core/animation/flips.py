"""Find the flips in keyed or logged Euler angles, and leave deliberate spins alone."""

from math import pi, tau

import numpy as np

from ..continuity import swaps_to_second
from ..euler import EulerAngles
from ..inputs import Array


def could_be_flips(frames: Array, angles: Array) -> Array:
    """For each step and angle: whether an extraction could have caused it, rather than a person.

    Extraction stays within half a turn of zero, so 0 to 720 over many frames is meant.
    """
    in_range = abs(angles) <= pi + 1e-6
    return (in_range[1:] & in_range[:-1]) | (np.diff(frames) <= 1.001)[:, None]


def without_wraps(frames: Array, angles: Array) -> Array:
    """The whole turns to add to each angle."""
    return _turns(angles, could_be_flips(frames, angles))


def without_flips(frames: Array, euler: EulerAngles) -> tuple[Array, Array]:
    """Signs and offsets that take each row of angles to the solution nearest the row before."""
    suspect = could_be_flips(frames, euler.angles)
    swapped = swaps_to_second(euler, suspect.all(axis=1))[:, None]
    signs = np.where(swapped, (1, -1, 1), 1)
    offsets = np.where(swapped, (pi, 0 if euler.sequence.proper else pi, pi), 0)
    return signs, offsets + _turns(euler.angles * signs + offsets, suspect)


def _turns(angles: Array, suspect: Array) -> Array:
    steps = np.diff(angles, axis=0)
    wraps = np.round(steps / tau) * (suspect & (abs(steps) > pi + 1e-6))
    return -tau * np.cumsum(np.concatenate([np.zeros((1, angles.shape[1])), wraps]), axis=0)
