"""Many tracks laid end to end on one timeline, so that one numpy call serves them all.

Track number n has its own time t at n * STRIDE + t.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..inputs import Array
from .keys import BEZIER, CONSTANT, Keys

END = 255  # in place of an interpolation, for the gap after a track's last key

STRIDE = 2.0**22  # more than twice Blender's range of frames
TRACKS_AT_ONCE = 256  # float64 then still resolves a millionth of a frame

_SWEEP_PER_SAMPLE = 0.35  # radians
_SAMPLES_PER_CURVE = 4
_ERRATIC_SAMPLES_PER_FRAME = 4
_FINEST_STEP = 2**-10  # frames
_PARTS = 6  # that a step is cut into when it is too long


@dataclass
class Motion:
    """What is to be fitted. `sample` gives rotations or points at any times on the timeline."""

    sample: Callable[[Array], Array]
    keys: Array  # times that must get a key
    interpolations: Array  # the one to try first after each key
    sweeps: Array  # about how many radians are travelled after each key
    anchors: Sequence[Array | None]  # for each track, values for its first key to be near
    erratic: bool = False  # it may change in any way at any time, not only at its keys
    styles: Keys = field(default_factory=dict)  # what the keys hand on, such as their types


def track_of(times: Array) -> Array:
    return np.round(times / STRIDE).astype(int)


def frames_of(times: Array) -> Array:
    """Times on the timeline as their tracks' own."""
    return times - STRIDE * np.round(times / STRIDE)


def storable(times: Array) -> Array:
    """The nearest times that a key can have."""
    frames = frames_of(times)
    return times - frames + frames.astype(np.float32)


def by_track(times: Array) -> list[slice]:
    """Where each track is among sorted times."""
    starts = np.flatnonzero(np.diff(track_of(times))) + 1
    edges = [0, *starts.tolist(), len(times)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def ragged(counts: Array) -> tuple[Array, Array]:
    """For runs of these lengths: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    run_starts = np.cumsum(counts) - counts
    return run, np.arange(len(run)) - run_starts[run]


def resolved(motion: Motion, too_far: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
    """Times and samples, the keys among them, so close that no neighbours are `too_far` apart."""
    times, may_cut = _first_times(motion)
    samples = motion.sample(times)
    all_times = [times]
    all_samples = [samples]
    while True:
        is_rough = may_cut & too_far(samples[:-1], samples[1:]) & (np.diff(times) > _FINEST_STEP)
        rough = np.flatnonzero(is_rough)
        if not len(rough):
            break
        # Only the rough steps go on to the next round, each as a row of shorter steps.
        grid = np.linspace(times[rough], times[rough + 1], _PARTS + 1, axis=1)
        all_times.append(grid[:, 1:-1].ravel())
        all_samples.append(motion.sample(all_times[-1]))
        item = samples.shape[1:]
        inner = all_samples[-1].reshape(len(rough), _PARTS - 1, *item)
        rows = np.concatenate([samples[rough, None], inner, samples[rough + 1, None]], axis=1)
        times = grid.ravel()
        samples = rows.reshape(-1, *item)
        may_cut = np.arange(len(times) - 1) % (_PARTS + 1) != _PARTS  # not from row to row
    if len(all_times) == 1:
        return times, samples
    times = np.concatenate(all_times)
    order = np.argsort(times, kind="stable")
    return times[order], np.concatenate(all_samples)[order]


def _first_times(motion: Motion) -> tuple[Array, Array]:
    """Even steps after each key, and for each step whether anything moves in it."""
    moves = (motion.interpolations != CONSTANT) & (motion.interpolations != END)
    lengths = np.diff(motion.keys, append=motion.keys[-1])
    counts = np.where(motion.interpolations == BEZIER, _SAMPLES_PER_CURVE, 1)
    counts = np.maximum(counts, motion.sweeps / _SWEEP_PER_SAMPLE)
    if motion.erratic:
        counts = np.maximum(counts, lengths * _ERRATIC_SAMPLES_PER_FRAME)
    counts = np.where(moves, np.ceil(counts), 1).astype(int)
    key, step = ragged(counts)
    return motion.keys[key] + lengths[key] * step / counts[key], moves[key][:-1]
