"""The one rule that tells flips from turns that are meant, in keys and in logged rows.

A jump is a step that has a shorter way to the same pose. It is a flip where the evidence is
clear. Any other jump is doubtful, and stays unless `always` asks for the short way.
"""

from dataclasses import dataclass
from math import cos, pi, radians, tau

import numpy as np

from ..euler import EulerAngles
from ..inputs import Array
from ..trigonometry import wrapped

ONE_FRAME = 1.001  # nobody means a long way round in so short a time
ROUNDING = 1e-4  # radians; angles nearer than this were typed as equal
JITTER = radians(5)
SMALL_STEP = radians(45) + ROUNDING
LARGE_STEP = radians(90) + ROUNDING
# How many times longer than the steps around it a jump must be, to stand out.
STANDS_OUT = 3
STANDS_OUT_ALONE = 5


@dataclass(frozen=True, eq=False)
class Flips:
    """What takes the flips out of n rows of values, and leaves the pose of each row as it is."""

    signs: Array  # shaped as the values
    offsets: Array  # shaped as the values, in radians
    removed: Array  # (n - 1,) booleans: the steps that now take the short way
    doubtful: Array  # (n - 1,) booleans: the jumps that are left, as they may be meant

    @property
    def count(self) -> int:
        """How many flips are removed."""
        return int(np.count_nonzero(self.removed))

    def applied(self, values: Array) -> Array:
        """The values without their flips."""
        return values * self.signs + self.offsets


def euler_flips(
    frames: Array, euler: EulerAngles, *, always: bool = False, logged: bool = False
) -> Flips:
    """The swaps and wraps in (n, 3) angles in radians, at (n,) rising frames.

    `logged` says that a program wrote them, which is evidence for any small step across a seam.
    """
    swaps = swap_flips(frames, euler, always=always)
    angles = swaps.applied(euler.angles) if swaps.count else euler.angles
    offsets = swaps.offsets.copy()
    removed = swaps.removed
    doubtful = swaps.doubtful
    for column in range(3):
        wraps = wrap_flips(frames, angles[:, column], always=always, logged=logged)
        offsets[:, column] += wraps.offsets
        removed = removed | wraps.removed
        doubtful = doubtful | wraps.doubtful
    return Flips(swaps.signs, offsets, removed, doubtful)


def wrap_flips(
    frames: Array, angles: Array, *, always: bool = False, logged: bool = False
) -> Flips:
    """The jumps by whole turns in one angle: (n,) radians at (n,) rising frames."""
    steps = np.diff(angles)
    jumps = abs(steps) > pi + ROUNDING
    if not jumps.any():
        return _unchanged(angles, jumps)
    turns = np.zeros(len(steps))
    turns[jumps] = np.round(steps[jumps] / tau)
    removed = jumps if always else _sudden(frames, turns)
    if (removed != jumps).any():
        short_steps = steps - tau * turns
        # Exactly a whole turn, as from -180 to 180, is what a person types.
        plausible = (abs(short_steps) > ROUNDING) & (abs(short_steps) <= LARGE_STEP)
        evident = _crosses_seam(angles, short_steps, logged)
        evident |= _comes_back(turns, short_steps, plausible)
        removed = removed | (jumps & plausible & evident)
    doubtful = jumps & ~removed
    turns[doubtful] = 0
    return Flips(np.ones(len(angles)), _running_total(-tau * turns), removed, doubtful)


def swap_flips(
    frames: Array, euler: EulerAngles, *, always: bool = False, allowed: Array | bool = True
) -> Flips:
    """The jumps to the second solution in (n, 3) angles in radians, at (n,) rising frames.

    `allowed` marks the (n - 1,) steps that may be changed.
    """
    angles = euler.angles
    steps = np.diff(angles, axis=0)
    # A swap adds half a turn to the outer angles, so only steps where they jump can be one.
    rows = np.flatnonzero((abs(steps[:, 0]) > pi / 2) | (abs(steps[:, 2]) > pi / 2))
    arrivals = EulerAngles(angles[rows + 1], euler.sequence).second
    kept_length = np.zeros(len(steps))
    kept_length[rows] = np.linalg.norm(wrapped(steps[rows]), axis=1)
    swapped_length = np.full(len(steps), np.inf)
    swapped_length[rows] = np.linalg.norm(wrapped(arrivals - angles[rows]), axis=1)
    jumps = swapped_length < kept_length - ROUNDING
    if not jumps.any():
        return _unchanged(angles, jumps)
    removed = jumps & allowed
    if not always:
        stands_out = kept_length >= STANDS_OUT * swapped_length
        before, after = _neighbours(stands_out)
        comes_back = stands_out & (before | after)
        evident = comes_back | (kept_length >= STANDS_OUT_ALONE * swapped_length)
        # Half a turn about every axis is a tumble that a person types.
        typed = (abs(wrapped(steps, pi)) < ROUNDING).all(axis=1)
        removed &= (np.diff(frames) <= ONE_FRAME) | (evident & ~typed)

    is_second = _running_total(removed)[:, None] % 2 == 1
    signs = np.where(is_second, (1, -1, 1), 1)
    offsets = np.where(is_second, (pi, 0 if euler.sequence.proper else pi, pi), 0)
    turns = np.round(np.diff(angles * signs + offsets, axis=0) / tau)
    offsets -= tau * _running_total(np.where(removed[:, None], turns, 0))
    return Flips(signs, offsets, removed, jumps & ~removed)


def quaternion_flips(
    frames: Array, quaternions: Array, *, always: bool = False, allowed: Array | bool = True
) -> Flips:
    """The changes of sign in (n, 4) quaternions of any length, or their nonzero columns,
    at (n,) rising frames.

    `allowed` marks the (n - 1,) steps that may be changed.
    """
    lengths = np.linalg.norm(quaternions, axis=1)
    scale = lengths[1:] * lengths[:-1]
    dots = (quaternions[1:] * quaternions[:-1]).sum(axis=1)
    jumps = dots < -ROUNDING * scale
    removed = jumps & allowed
    if not always:
        # The curves cannot play much over three quarters of a turn in one step: they whip round.
        whips = -dots > (cos(LARGE_STEP / 2) + ROUNDING) * scale
        removed &= (np.diff(frames) <= ONE_FRAME) | whips
    is_negated = _running_total(removed)[:, None] % 2 == 1
    signs = np.where(is_negated, -1, np.ones(quaternions.shape[1]))
    return Flips(signs, np.zeros(signs.shape), removed, jumps & ~removed)


def _unchanged(values: Array, no_steps: Array) -> Flips:
    return Flips(np.ones(values.shape), np.zeros(values.shape), no_steps, no_steps)


def _sudden(frames: Array, turns: Array) -> Array:
    """The jumps within one frame. Two the same way in a row are no wraps, but a fast spin."""
    jumps = np.flatnonzero(turns)
    before, after = _neighbours(turns)
    spinning = (turns[jumps] * before[jumps] > 0) | (turns[jumps] * after[jumps] > 0)
    sudden = np.zeros(len(turns), bool)
    sudden[jumps] = (frames[jumps + 1] - frames[jumps] <= ONE_FRAME) & ~spinning
    return sudden


def _crosses_seam(angles: Array, short_steps: Array, logged: bool) -> Array:
    """The steps where a steady motion leaves one end of a range, and goes on from the other."""
    longest = abs(np.diff(angles)) / STANDS_OUT + ROUNDING
    leads_in, leads_out = (
        (neighbour * np.sign(short_steps) > ROUNDING) & (abs(neighbour) <= longest)
        for neighbour in _neighbours(short_steps)
    )
    about_zero = _at_both_ends(abs(angles) <= pi + ROUNDING)
    from_zero = _at_both_ends(abs(angles - pi) <= pi + ROUNDING)
    # People key spins from 0 to nearly 360 too, so one side is evidence only about zero.
    is_likely = about_zero | from_zero if logged else about_zero & (leads_in | leads_out)
    is_certain = (about_zero | from_zero) & leads_in & leads_out
    return is_certain | (is_likely & (abs(short_steps) <= SMALL_STEP))


def _comes_back(turns: Array, short_steps: Array, plausible: Array) -> Array:
    """The pairs of jumps that cancel, around keys that fit in once their turns are taken off."""
    jumps = np.flatnonzero(turns)
    out = jumps[:-1]
    back = jumps[1:]
    position = _running_total(short_steps)
    travelled = _running_total(abs(short_steps))
    progress = abs(position[back + 1] - position[out])
    travel = travelled[back + 1] - travelled[out]
    fits_in = (STANDS_OUT * progress >= travel - ROUNDING) | (travel <= 2 * JITTER)
    paired = (turns[out] == -turns[back]) & plausible[out] & plausible[back] & fits_in
    found = np.zeros(len(turns), bool)
    found[out[paired]] = True
    found[back[paired]] = True
    return found


def _neighbours(steps: Array) -> tuple[Array, Array]:
    """The step before and the step after each step, with zero past the ends."""
    padded = np.pad(steps, 1)
    return padded[:-2], padded[2:]


def _at_both_ends(rows: Array) -> Array:
    return rows[:-1] & rows[1:]


def _running_total(steps: Array) -> Array:
    """For each row, the sum of the steps that lead to it."""
    return np.cumsum(np.insert(steps, 0, 0, axis=0), axis=0)
