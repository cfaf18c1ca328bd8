"""Keys in the making, and how far their curves are from the motion that they are to follow."""

from collections.abc import Callable

import numpy as np

from ..inputs import Array
from .fitted import key_points
from .keys import (
    ALIGNED,
    AUTO_CLAMPED,
    BEZIER,
    CONSTANT,
    FREE,
    GENERATED,
    Keys,
    as_stored,
    time_resolution,
)
from .quantities import LONGEST_STEP, PointQuantity
from .timeline import END, Motion, by_track, frames_of, ragged, resolved, storable

# The sides of a key, in `Draft.slopes`.
IN = 0
OUT = 1

# How many samples check a segment.
_FOR_A_SHORT_LINE = 3
_FOR_A_CURVE = 13
_PER_RADIAN = 4
_PER_ERRATIC_FRAME = 6
_SAMPLES_AT_ONCE = 200_000  # bounds the memory of a check
_CROWDING = 0.08  # moves samples towards a segment's ends, where eases bend

_SLOPE_REACH = 1 / 512  # frames between the samples that give a slope
_FLAT = 1e-6  # a slope that changes the value less than this within its segment is zero
_SAME_SLOPE = 1e-3  # as a share of the slope
_TINY_HANDLE = 0.03  # frames
_ROWS = ("times", "values", "slopes", "interpolations", "errors", "is_added", "is_singular")


class Draft:
    """Arrays with a row for each key. `interpolations` and `errors` are for the segment after it.

    Slopes and errors are NaN until they have been measured.
    """

    def __init__(
        self, motion: Motion, quantity: PointQuantity, tolerance: float, tick: Callable[[int], None]
    ) -> None:
        self.motion = motion
        self.quantity = quantity
        self.tolerance = tolerance
        self._tick = tick  # is told how many samples have been checked

        # The guide settles, once and for all, which whole turns and which solution to be on.
        self._guide_times, samples = resolved(motion, quantity.too_far)
        self._guide = quantity.follow(samples, by_track(self._guide_times), motion.anchors)
        steps = quantity.distance(samples[:-1], samples[1:])
        self._travelled = np.append(0, np.cumsum(np.minimum(steps, LONGEST_STEP)))
        at_keys = np.searchsorted(self._guide_times, motion.keys)

        self.times = motion.keys
        self.values = as_stored(self._guide[at_keys])
        self.slopes = np.full((len(self.times), 2, self.values.shape[1]), np.nan)
        self.interpolations = motion.interpolations.copy()
        self.errors = np.where(self.interpolations == END, 0, np.nan)
        self.is_added = np.zeros(len(self.times), bool)
        self.is_singular = quantity.is_singular(samples[at_keys])

    def lengths(self, segments: Array) -> Array:
        return self.times[segments + 1] - self.times[segments]

    def values_at(self, times: Array) -> tuple[Array, Array]:
        """The motion's samples, and their values on the guide's solution."""
        samples = self.motion.sample(times)
        near = np.column_stack([np.interp(times, self._guide_times, row) for row in self._guide.T])
        return samples, self.quantity.nearest(samples, near)

    def insert(self, times: Array) -> None:
        """Add keys on the motion, at rising times that lie inside segments."""
        if not len(times):
            return
        places = np.searchsorted(self.times, times)
        self._reopen(places - 1)
        samples, values = self.values_at(times)
        is_singular = self.quantity.is_singular(samples)
        rows = (times, as_stored(values), np.nan, BEZIER, np.nan, True, is_singular)
        for name, new in zip(_ROWS, rows, strict=True):
            setattr(self, name, np.insert(getattr(self, name), places, new, axis=0))

    def remove(self, keys: Array) -> None:
        """Take out keys that were added."""
        self._reopen(keys - 1)
        for name in _ROWS:
            setattr(self, name, np.delete(getattr(self, name), keys, axis=0))

    def measure(self, segments: Array, interpolations: Array) -> Array:
        """The worst error of each of these segments, if it had that interpolation."""
        curved = segments[interpolations == BEZIER]
        self._measure_slopes(np.concatenate([curved, curved + 1]))
        counts = self._sample_counts(segments, interpolations)
        part_of = np.cumsum(counts) // _SAMPLES_AT_ONCE
        parts = np.split(np.arange(len(segments)), np.flatnonzero(np.diff(part_of)) + 1)
        return np.concatenate(
            [self._errors(segments[part], interpolations[part], counts[part]) for part in parts]
        )

    def keys(self) -> list[Keys]:
        """All keys, channel by channel."""
        is_last = self.interpolations == END
        is_first = np.roll(is_last, 1)
        # A last key goes on as the one before it, so that a key added later fits in.
        going_on = np.where(is_first, BEZIER, np.roll(self.interpolations, 1))
        interpolations = np.where(is_last, going_on, self.interpolations)
        types = np.full((len(self.times), 1), GENERATED, np.uint8)
        types[~self.is_added] = self.motion.styles.get("type", 0)
        shared = {"interpolation": interpolations.astype(np.uint8)[:, None], "type": types}
        channels = [shared | {"co": key_points(self.times, values)} for values in self.values.T]
        if (self.interpolations == BEZIER).any():
            self._add_handles(channels, is_first, is_last)
        return channels

    def _reopen(self, segments: Array) -> None:
        self.interpolations[segments] = BEZIER
        self.errors[segments] = np.nan
        # A singular key's slopes were measured over a reach that no longer fits.
        ends = np.concatenate([segments, segments + 1])
        stale = ends[self.is_singular[ends]]
        self.slopes[stale] = np.nan
        beside = np.concatenate([stale - 1, stale])
        self.errors[beside[self.interpolations[beside] == BEZIER]] = np.nan

    def _sample_counts(self, segments: Array, interpolations: Array) -> Array:
        lengths = self.lengths(segments)
        is_short_line = (interpolations != BEZIER) & (lengths <= 1) & (not self.motion.erratic)
        counts = np.where(is_short_line, _FOR_A_SHORT_LINE, _FOR_A_CURVE)
        # A spin can come back to where it began, so the ends say too little about the way there.
        ends = self.times[[segments, segments + 1]]
        at_start, at_end = np.interp(ends, self._guide_times, self._travelled)
        way = np.where(interpolations == CONSTANT, 0, at_end - at_start)
        counts = np.maximum(counts, way * _PER_RADIAN)
        if self.motion.erratic:
            counts = np.maximum(counts, lengths * _PER_ERRATIC_FRAME)
        return counts.astype(int) | 1  # an odd count has a sample in the middle

    def _errors(self, segments: Array, interpolations: Array, counts: Array) -> Array:
        of_sample, step = ragged(counts)
        u = (step + 1) / (counts + 1)[of_sample]
        is_dense = counts[of_sample] > _FOR_A_SHORT_LINE
        u[is_dense] -= _CROWDING * np.sin(2 * np.pi * u[is_dense])

        # Each row is a cubic in u, with time as its last column. The curve's own time keeps the
        # rounding of its handles in the measure, which matters at high frame numbers.
        start, linear, square, cube = self._cubics(segments, interpolations).take(of_sample, axis=1)
        u = u[:, None]
        points = start + u * (linear + u * (square + u * cube))
        times = points[:, -1]
        values = points[:, :-1]
        if self.motion.erratic:
            # Blender plays such a motion for us, and only at times that fit a float32.
            rates = linear + u * (2 * square + 3 * u * cube)
            times = storable(times)
            values = values + rates[:, :-1] / rates[:, -1:] * (times - points[:, -1])[:, None]
        errors = self.quantity.distance(self.quantity.played(values), self.motion.sample(times))
        self._tick(len(errors))
        return np.maximum.reduceat(errors, np.cumsum(counts) - counts)

    def _cubics(self, segments: Array, interpolations: Array) -> Array:
        """Coefficients as (4, segments, channels + 1)."""
        start = np.column_stack([self.values[segments], self.times[segments]])
        span = np.column_stack([self.values[segments + 1], self.times[segments + 1]]) - start
        span[interpolations == CONSTANT, :-1] = 0
        near = span / 3
        far = span - near
        rows = np.flatnonzero(interpolations == BEZIER)
        curved = segments[rows]
        thirds = near[rows, -1]
        leaving = _handle_reach(self.times[curved], thirds)[:, None]
        arriving = _handle_reach(self.times[curved + 1], -thirds)[:, None]
        near[rows] = np.hstack([leaving * self.slopes[curved, OUT], leaving])
        far[rows] = span[rows] + np.hstack([arriving * self.slopes[curved + 1, IN], arriving])
        return np.array([start, 3 * near, 3 * far - 6 * near, span + 3 * near - 3 * far])

    def _measure_slopes(self, keys: Array) -> None:
        keys = np.unique(keys[np.isnan(self.slopes[keys, IN, 0])])
        if not len(keys):
            return
        gaps = np.diff(self.times, prepend=-np.inf, append=np.inf)
        room = np.minimum(gaps[keys], gaps[keys + 1])
        # Close to a singularity the values are mostly noise, so look further from it.
        reach = np.where(self.is_singular[keys], room / 8, np.minimum(room / 8, _SLOPE_REACH))
        if self.motion.erratic:
            resolution = time_resolution(frames_of(self.times[keys]))
            reach = np.ceil(reach / resolution) * resolution

        # A parabola through three samples on each side, which a jump at the key does not disturb.
        offsets = np.array([[-1, -2, -3], [1, 2, 3]])[..., None] * reach
        samples = self.motion.sample((self.times[keys] + offsets).ravel())
        values = self.quantity.nearest(samples, np.tile(self.values[keys], (6, 1)), exactly=True)
        nearest, middle, furthest = values.reshape(2, 3, len(keys), -1).swapaxes(0, 1)
        slopes = (8 * middle - 5 * nearest - 3 * furthest) / (2 * offsets[:, 0, :, None])
        slopes[abs(slopes) * room[:, None] < _FLAT] = 0

        kink = abs(slopes[IN] - slopes[OUT])
        is_smooth = (kink * room[:, None] < self.tolerance) | (kink < _SAME_SLOPE * abs(slopes[IN]))
        shared = np.where(slopes.all(axis=0), slopes.mean(axis=0), 0)  # a hold stays flat
        self.slopes[keys] = np.where(is_smooth, shared, slopes).swapaxes(0, 1)

    def _add_handles(self, channels: list[Keys], is_first: Array, is_last: Array) -> None:
        """Handles a third of the way to each neighbour. An unused one lines up with its twin."""
        is_curved = self.interpolations == BEZIER
        is_used = np.column_stack([np.roll(is_curved, 1), is_curved])
        slopes = np.nan_to_num(np.where(is_used[..., None], self.slopes, self.slopes[:, ::-1]))
        after = np.where(is_last, 1, np.diff(self.times, append=0) / 3)
        before = np.roll(after, 1)
        left = _handle_reach(self.times, -np.where(is_first, after, before))
        right = _handle_reach(self.times, np.where(is_last, before, after))
        # Blender turns an aligned handle to match its twin, and a tiny twin points imprecisely.
        can_align = np.minimum(-left, right) >= _TINY_HANDLE
        for index, keys in enumerate(channels):
            slope_in, slope_out = slopes[..., index].T
            values = self.values[:, index]
            types = np.where(can_align & (slope_in == slope_out), ALIGNED, FREE)
            types = np.where(is_used.any(axis=1), types, AUTO_CLAMPED).astype(np.uint8)[:, None]
            keys["handle_left"] = key_points(self.times + left, values + left * slope_in)
            keys["handle_right"] = key_points(self.times + right, values + right * slope_out)
            keys["handle_left_type"] = keys["handle_right_type"] = types


def _handle_reach(times: Array, wanted: Array) -> Array:
    """How far from its key a handle lies, once its time is rounded to float32."""
    frames = frames_of(times)
    return as_stored(frames + wanted) - frames
