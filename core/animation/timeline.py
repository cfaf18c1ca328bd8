"""Many tracks laid end to end on one timeline, so that one numpy call serves them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..inputs import Array

# Blender's numbers for interpolation, and a mark for the gap after a track's last key.
CONSTANT, LINEAR, BEZIER, END = 0, 1, 2, 255
STRIDE = 2.0**22  # more than twice Blender's range of frames
TRACKS_AT_ONCE = 256  # float64 then still resolves a millionth of a frame


@dataclass
class Motion:
    """What is to be fitted. `sample` gives rotations or points at any times on the timeline."""

    sample: Callable[[Array], Array]
    keys: Array  # times that must get a key
    interpolations: Array  # the interpolation to try first after each key
    sweeps: Array  # about how many radians are travelled after each key
    anchors: Sequence[Array | None]  # for each track, values for its first key to be near
    erratic: bool = False  # it may change in any way at any time, not only at its keys


def track_of(times: Array) -> Array:
    return np.round(times / STRIDE).astype(int)


def frames_of(times: Array) -> Array:
    return times - STRIDE * np.round(times / STRIDE)


def storable(times: Array) -> Array:
    """The nearest times that a key can have."""
    frames = frames_of(times)
    return times - frames + frames.astype(np.float32)


def by_track(times: Array) -> list[slice]:
    """Where each track is among sorted times."""
    edges = [0, *(np.flatnonzero(np.diff(track_of(times))) + 1), len(times)]
    return [slice(*pair) for pair in pairwise(edges)]


def ragged(counts: Array) -> tuple[Array, Array]:
    """For runs of these lengths: each item's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]


def resolved(motion: Motion, too_far: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
    """Times and samples, the keys among them, so close that no neighbours are `too_far` apart."""
    moving = (motion.interpolations != CONSTANT) & (motion.interpolations != END)
    lengths = np.diff(motion.keys, append=motion.keys[-1])
    counts = np.maximum(np.where(motion.interpolations == BEZIER, 4, 1), motion.sweeps / 0.35)
    counts = np.maximum(counts, lengths * 4 * motion.erratic)
    counts = np.where(moving, np.ceil(counts), 1).astype(int)
    key, step = ragged(counts)
    times = motion.keys[key] + lengths[key] * step / counts[key]
    samples = motion.sample(times)

    all_times, all_samples, open_ = [times], [samples], moving[key][:-1]
    while True:
        rough = np.flatnonzero(
            open_ & too_far(samples[:-1], samples[1:]) & (np.diff(times) > 2**-10)
        )
        if not len(rough):
            break
        grid = np.linspace(times[rough], times[rough + 1], 7, axis=1)
        inner = motion.sample(grid[:, 1:-1].ravel())
        all_times.append(grid[:, 1:-1].ravel())
        all_samples.append(inner)
        parts = (
            samples[rough, None],
            inner.reshape(-1, 5, *inner.shape[1:]),
            samples[rough + 1, None],
        )
        times, samples = grid.ravel(), np.concatenate(parts, axis=1).reshape(-1, *inner.shape[1:])
        open_ = np.arange(len(times) - 1) % 7 != 6
    times = np.concatenate(all_times)
    order = np.argsort(times, kind="stable")
    return times[order], np.concatenate(all_samples)[order]
