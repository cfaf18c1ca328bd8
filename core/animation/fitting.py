"""Fit editable keys to a motion, within a tolerance at all times.

Keys start on the motion with handles that follow its slope, so they are aligned wherever it is
smooth. A segment that misses is split, on whole frames while it has any. No two keys come so close
that Blender would merge them.
"""

from collections.abc import Callable
from math import exp

import numpy as np

from ..inputs import Array
from .drafts import Draft
from .fitted import Fitted, by_fitted_track
from .keys import BEZIER, CONSTANT, LINEAR, least_gap
from .quantities import PointQuantity
from .relaxing import RELAXING_GAIN, relax
from .timeline import Motion, frames_of, ragged, storable

# The share of the tolerance that samples may use. The rest covers what lies between them.
_SMOOTH_SHARE = 0.95
_ERRATIC_SHARE = 0.75

LONGEST_JUMP = 1 / 16  # frames; a longer stretch that keys cannot follow is an error
_MOST_PARTS = 4  # that one round splits a segment into
_PROBES = 33  # samples in a close look at one segment
_SAMPLES_PER_STAGE = 5e6  # after which the progress that is reported is 63%


def fit(
    motion: Motion,
    quantity: PointQuantity,
    tolerance: float,
    progress: Callable[[float], None] | None = None,
) -> list[Fitted]:
    """Keys for each track of the motion. A `Fitted.error` above `tolerance` says that it failed."""
    checked = 0

    def tick(count: int) -> None:
        # The work that is left is not known, so the fraction only nears 1.
        nonlocal checked
        checked += count
        if progress:
            progress(1 - exp(-checked / _SAMPLES_PER_STAGE))

    draft = Draft(motion, quantity, tolerance, tick)
    allowed = tolerance * (_ERRATIC_SHARE if motion.erratic else _SMOOTH_SHARE)
    if not motion.erratic:
        _refine(draft, allowed, split_above=allowed * RELAXING_GAIN)
        relax(draft, allowed)
    _refine(draft, allowed)
    # What still misses has a sharp place in it. A kink wants a key on it, and a narrow pass by
    # gimbal lock wants one on either side.
    for offsets in ([0], [-0.5, 0.5]):
        _key_sharp_places(draft, allowed, np.array(offsets))
    jumps = _excuse_jumps(draft, allowed)
    return by_fitted_track(draft.times, draft.keys(), draft.errors, jumps)


def _refine(draft: Draft, allowed: float, split_above: float = 0) -> None:
    """Curve and split the segments that miss, until none can be improved."""
    split_above = split_above or allowed
    _split(draft, np.flatnonzero(draft.errors > split_above), allowed, split_above)
    while len(segments := np.flatnonzero(np.isnan(draft.errors))):
        errors = draft.measure(segments, draft.interpolations[segments])
        draft.errors[segments] = errors
        is_curved = draft.interpolations[segments] == BEZIER
        to_curve = segments[~is_curved & (errors > allowed)]
        draft.interpolations[to_curve] = BEZIER
        draft.errors[to_curve] = np.nan
        _split(draft, segments[is_curved & (errors > split_above)], allowed, split_above)


def _split(draft: Draft, segments: Array, allowed: float, aim: float) -> None:
    segments = _try_simpler(draft, segments, allowed)
    gaps = least_gap(frames_of(draft.times[segments + 1]))
    room = draft.lengths(segments) // gaps
    # The error of a cubic falls with the fourth power of its length.
    parts = np.ceil((draft.errors[segments] / aim) ** 0.25).clip(2, _MOST_PARTS)
    parts = np.minimum(parts, room).clip(min=1).astype(int)

    of_cut, step = ragged(parts - 1)
    starts = draft.times[segments][of_cut]
    ends = draft.times[segments + 1][of_cut]
    times = starts + (ends - starts) * (step + 1) / parts[of_cut]
    lowest = np.ceil(starts + gaps[of_cut])
    highest = np.floor(ends - gaps[of_cut])
    on_whole_frames = np.round(times).clip(lowest, highest)
    draft.insert(np.unique(storable(np.where(lowest <= highest, on_whole_frames, times))))


def _try_simpler(draft: Draft, segments: Array, allowed: float) -> Array:
    """Before going below a frame, see whether a line or a step will do. Returns what misses."""
    for interpolation in (LINEAR, CONSTANT):
        short = segments[draft.lengths(segments) <= 1]
        if draft.motion.erratic:  # which is seldom straight, except across a jump
            short = short[draft.lengths(short) <= LONGEST_JUMP]
        if len(short):
            errors = draft.measure(short, np.full(len(short), interpolation))
            is_better = errors < draft.errors[short]
            draft.interpolations[short[is_better]] = interpolation
            draft.errors[short[is_better]] = errors[is_better]
        segments = segments[draft.errors[segments] > allowed]
    return segments


def _key_sharp_places(draft: Draft, allowed: float, offsets: Array) -> None:
    """Put keys at these offsets, in least gaps, from the sharpest place of each short miss."""
    segments = _short_misses(draft, allowed)
    segments = segments[~_is_step(draft, segments)]
    if not len(segments):
        return
    centres = _sharpest_times(draft, segments)
    gaps = least_gap(frames_of(centres))
    is_alone = np.diff(centres, prepend=-np.inf) > 2 * gaps
    times = storable(centres[is_alone, None] + offsets * gaps[is_alone, None]).ravel()

    # An added key gives way to a new one, and a new one to a key of the motion's own.
    times = times[~_is_near(times, draft.times[~draft.is_added])]
    if len(times):
        draft.remove(np.flatnonzero(_is_near(draft.times, times)))
        draft.insert(times)
        _refine(draft, allowed)


def _sharpest_times(draft: Draft, segments: Array) -> Array:
    """Where the values bend most, found by looking closer twice."""
    low = draft.times[segments]
    high = draft.times[segments + 1]
    columns = np.arange(len(segments))
    for _ in range(2):
        times = np.linspace(low, high, _PROBES)
        values = draft.values_at(times.ravel())[1].reshape(*times.shape, -1)
        sharpest = np.linalg.norm(np.diff(values, 2, axis=0), axis=2).argmax(axis=0)
        low = times[sharpest, columns]
        high = times[sharpest + 2, columns]
    return (low + high) / 2


def _excuse_jumps(draft: Draft, allowed: float) -> Array:
    """Keys cannot follow a jump. Returns the start and end of each, and clears its error."""
    segments = _short_misses(draft, allowed)
    draft.interpolations[segments[_is_step(draft, segments)]] = CONSTANT
    draft.errors[segments] = 0
    return np.column_stack([draft.times[segments], draft.times[segments + 1]])


def _short_misses(draft: Draft, allowed: float) -> Array:
    """The segments that miss, but for those in runs that are too long to be a jump."""
    segments = np.flatnonzero(draft.errors > allowed)
    run = np.cumsum(np.diff(segments, prepend=-2) > 1)
    run_lengths = np.bincount(run, draft.lengths(segments))
    return segments[run_lengths[run] <= LONGEST_JUMP]


def _is_step(draft: Draft, segments: Array) -> Array:
    """Whether the motion makes one step in the segment that dwarfs all the others."""
    if not len(segments):
        return np.zeros(0, bool)
    times = np.linspace(draft.times[segments], draft.times[segments + 1], _PROBES)
    samples = draft.motion.sample(times.ravel())
    steps = draft.quantity.distance(samples[len(segments) :], samples[: -len(segments)])
    *_, runner_up, largest = np.sort(steps.reshape(_PROBES - 1, -1), axis=0)
    return largest > 4 * runner_up + draft.tolerance / 2


def _is_near(times: Array, others: Array) -> Array:
    """Which times are too close to one of the sorted others."""
    after = np.searchsorted(others, times).clip(max=len(others) - 1)
    before = (after - 1).clip(min=0)
    nearest = np.minimum(abs(others[after] - times), abs(others[before] - times))
    return nearest < least_gap(frames_of(times))
