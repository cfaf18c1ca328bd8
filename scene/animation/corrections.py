"""What a simple guess at the channels lacks, measured at some times and interpolated between."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core import continuous_quaternions
from ...core.inputs import Array

NO_CORRECTION = (1, 0, 0, 0, 0, 0, 0)
SHORTEST_STEP = 1 / 2048  # frames; a jump is narrowed down to this
MOST_GROWTH = 64  # times the first number of samples, where the measurements never become smooth


@dataclass
class Corrections:
    """For each time and target: a quaternion to put before the rotation, then a location to add."""

    times: Array
    values: Array  # (times, targets, 7)

    def at(self, times: Array, places: Array) -> Array:
        """A row for each pair of a time and a target's place, from cubics through the samples."""
        step = np.searchsorted(self.times, times, side="right").clip(1, len(self.times) - 1) - 1
        length = (self.times[step + 1] - self.times[step])[:, None]
        u = ((times - self.times[step])[:, None] / length).clip(0, 1)
        start = self.values[step, places]
        rise = self.values[step + 1, places] - start
        leaving = self._slopes[step, places] * length - rise
        arriving = self._slopes[step + 1, places] * length - rise
        return start + u * rise + u * (1 - u) * ((1 - u) * leaving - u * arriving)

    @cached_property
    def secants(self) -> Array:
        return np.diff(self.values, axis=0) / np.diff(self.times)[:, None, None]

    @cached_property
    def _slopes(self) -> Array:
        slopes = np.gradient(self.values, self.times, axis=0)
        # Beside a jump the slope is huge, and would make the calm side overshoot.
        limits = 3 * np.minimum(abs(self.secants[:-1]), abs(self.secants[1:]))
        slopes[1:-1] = slopes[1:-1].clip(-limits, limits)
        return slopes


def measured(measure: Callable[[Array], Array], times: Array, allowed: Array) -> Corrections:
    """Measure at these times, and between them wherever the values bend by more than `allowed`."""
    values = measure(times)
    most = MOST_GROWTH * len(times)
    while True:
        values[..., :4] = continuous_quaternions(values[..., :4])
        corrections = Corrections(times, values)
        bends = (abs(np.diff(corrections.secants, axis=0)) / allowed).max(axis=(1, 2))
        bends = np.pad(bends, 1)
        lengths = np.diff(times)
        # This is how far a parabola with that bend is from a straight line.
        is_rough = np.maximum(bends[:-1], bends[1:]) * lengths / 8 > 1
        middles = (times[:-1] + lengths / 2)[is_rough & (lengths > SHORTEST_STEP)]
        middles = np.setdiff1d(middles.astype(np.float32), times)
        if not len(middles) or len(times) > most:
            return corrections
        order = np.argsort(np.append(times, middles))
        times = np.append(times, middles)[order]
        values = np.concatenate([values, measure(middles.astype(np.float64))])[order]
