"""Fit editable keys to a motion, within a tolerance at all times.

Keys start on the motion with handles that follow its slope, so they are aligned wherever it is
smooth. A segment that misses is split, on whole frames while it has any. Least squares then spreads
the error, and added keys that turn out not to be needed are taken away again.
"""

from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .cubics import Keys
from .quantities import LONGEST_STEP, PointQuantity
from .relaxing import SAMPLED_AT, best_nudges, played_segments
from .timeline import (
    BEZIER,
    CONSTANT,
    END,
    LINEAR,
    Motion,
    by_track,
    frames_of,
    ragged,
    resolved,
    storable,
)

STEP_GAP = 1 / 64  # frames that a jump takes; Blender merges keys within 0.01 when they are edited
SHORTEST_CURVE = 1 / 256  # Blender lengthens handles that are under 0.001 frames
SMALLEST_GAP = 1 / 2048
RELAXING_GAIN = 3  # a segment that misses by up to this factor may yet be saved by relaxing
FREE, ALIGNED, AUTO_CLAMPED = 0, 3, 4
KEYFRAME, GENERATED = 0, 5


@dataclass
class Fitted:
    """One track's keys, channel by channel, and the worst error that was measured."""

    channels: list[Keys]
    error: float


def fit(motion: Motion, quantity: PointQuantity, tolerance: float) -> list[Fitted]:
    fitter = _Fitter(motion, quantity, tolerance)
    if not motion.erratic:
        fitter.refine(fitter.allowed * RELAXING_GAIN)
        fitter.relax()
    fitter.refine(fitter.allowed)
    fitter.prune()
    return [fitter.result(track) for track in by_track(fitter.times)]


class _Fitter:
    """Arrays with a row for each key, or for the segment that follows it."""

    def __init__(self, motion: Motion, quantity: PointQuantity, tolerance: float) -> None:
        self.motion, self.quantity, self.tolerance = motion, quantity, tolerance
        # The margin covers what lies between the samples that are checked.
        self.allowed = tolerance * (0.75 if motion.erratic else 0.95)

        # The guide settles, once and for all, which whole turns and which solution to be on.
        self.guide_times, samples = resolved(motion, quantity.too_far)
        tracks = zip(by_track(self.guide_times), motion.anchors, strict=True)
        self.guide = np.concatenate([quantity.follow(samples[at], anchor) for at, anchor in tracks])
        steps = quantity.distance(samples[:-1], samples[1:])
        self.way = np.append(0, np.cumsum(np.minimum(steps, LONGEST_STEP)))
        at_keys = np.searchsorted(self.guide_times, motion.keys)

        self.times, self.interpolations = motion.keys, motion.interpolations.copy()
        self.values = _stored(self.guide[at_keys])
        self.singular = quantity.is_singular(samples[at_keys])
        self.slopes = np.full((len(self.times), 2, self.values.shape[1]), np.nan)  # in and out
        self.errors = np.where(self.interpolations == END, 0, np.nan)
        self.added = np.zeros(len(self.times), bool)

    def refine(self, allowed: float) -> None:
        self.errors[self.errors > allowed] = np.nan
        while len(unchecked := np.flatnonzero(np.isnan(self.errors))):
            can_curve = self.times[unchecked + 1] - self.times[unchecked] >= SHORTEST_CURVE
            self.interpolations[unchecked[~can_curve]] = np.minimum(
                self.interpolations[unchecked[~can_curve]], LINEAR
            )
            self.errors[unchecked] = self._errors(
                unchecked, unchecked + 1, self.interpolations[unchecked]
            )
            errors, interpolations = self.errors[unchecked], self.interpolations[unchecked]
            straight = unchecked[(errors > self.allowed) & (interpolations != BEZIER) & can_curve]
            failing = unchecked[errors > allowed]
            self.interpolations[straight], self.errors[straight] = BEZIER, np.nan
            if len(failing := np.setdiff1d(failing, straight, assume_unique=True)):
                self._split(self._still_failing(failing), allowed)

    def relax(self) -> None:
        """Nudge slopes, and the values of added keys, where segments miss by a little."""
        curved = np.flatnonzero(self.interpolations == BEZIER)
        if not (self.errors[curved] > self.allowed).any():
            return
        lengths = (self.times[curved + 1] - self.times[curved])[:, None]
        played = played_segments(curved, lengths, self.values, self.slopes)
        truth = self.motion.sample((self.times[curved] + SAMPLED_AT[:, None] * lengths.T).ravel())
        wanted = self.quantity.nearest(truth, played.reshape(len(truth), -1)).reshape(played.shape)

        # Only smooth keys between curves may move. A flat handle stays flat, and so does a hold.
        calm = (self.errors <= self.allowed * RELAXING_GAIN) & np.isin(
            self.interpolations, (BEZIER, END)
        )
        smooth = (self.slopes[:, 0] == self.slopes[:, 1]).all(axis=1)
        movable = (calm & np.roll(calm, 1) & smooth & ~self.singular)[:, None]
        free = np.broadcast_arrays(
            movable & self.added[:, None], movable & (self.slopes[:, 0] != 0)
        )
        value_nudges, slope_nudges = best_nudges(curved, lengths, wanted - played, np.array(free))

        values = _stored(self.values + value_nudges)
        off = self.quantity.distance(
            self.quantity.played(values), self.quantity.played(self.values)
        )
        self.values = np.where((off < 0.8 * self.allowed)[:, None], values, self.values)
        self.slopes += slope_nudges[:, None]
        self.errors[curved] = np.nan

    def prune(self) -> None:
        doubtful = (
            self.added
            & (self.interpolations == BEZIER)
            & (np.roll(self.interpolations, 1) == BEZIER)
        )
        while len(candidates := np.flatnonzero(doubtful)):
            # Neighbours take turns, since the removal of one bears on the other.
            starts_run = np.diff(candidates, prepend=-2) > 1
            run_start = np.maximum.accumulate(np.where(starts_run, candidates, 0))
            tried = candidates[(candidates - run_start) % 2 == 0]
            errors = self._errors(tried - 1, tried + 1, self.interpolations[tried])
            spare = tried[errors <= self.allowed]
            self.errors[spare - 1], doubtful[tried] = errors[errors <= self.allowed], False
            doubtful = np.delete(doubtful, spare)
            for name in _ROWS:
                setattr(self, name, np.delete(getattr(self, name), spare, axis=0))

    def result(self, track: slice) -> Fitted:
        frames, interpolations = frames_of(self.times[track]), self.interpolations[track].copy()
        used = np.column_stack(
            [np.append(False, interpolations[:-1] == BEZIER), interpolations == BEZIER]
        )
        interpolations[-1] = interpolations[-2] if len(interpolations) > 1 else BEZIER
        shared = {
            "interpolation": interpolations.astype(np.uint8)[:, None],
            "type": np.where(self.added[track], GENERATED, KEYFRAME).astype(np.uint8)[:, None],
        }
        channels = []
        for values, slopes in zip(self.values[track].T, self.slopes[track].T, strict=True):
            keys = shared | {"co": np.column_stack([frames, values])}
            channels.append(keys | _handles(keys["co"], slopes.T, used) if used.any() else keys)
        return Fitted(channels, float(self.errors[track].max()))

    def _errors(self, starts: Array, ends: Array, interpolations: Array) -> Array:
        """The worst error of segments between these keys, if they had these interpolations."""
        curved = interpolations == BEZIER
        self._measure_slopes(np.concatenate([starts[curved], ends[curved]]))
        lengths, rise = (
            self.times[ends] - self.times[starts],
            self.values[ends] - self.values[starts],
        )
        plain = ~curved & (lengths <= 1) & (not self.motion.erratic)
        # A spin can come back to where it began, so the rise says too little about the way there.
        way = np.diff(np.interp(self.times[[starts, ends]], self.guide_times, self.way), axis=0)[0]
        counts = np.maximum(np.where(plain, 3, 13), way * 4 * (interpolations != CONSTANT))
        counts = np.maximum(counts, lengths * 6 * self.motion.erratic).astype(int) | 1
        segment, step = ragged(counts)
        u = (step + 1) / (counts + 1)[segment]
        u -= 0.08 * np.sin(2 * np.pi * u) * ~plain[segment]  # closer at the ends, where eases bend

        values = self.values[starts][segment]
        change = (rise * (interpolations != CONSTANT)[:, None])[segment]
        if curved.any():
            leaving, arriving = (
                np.where(curved[:, None], slope * lengths[:, None] - rise, 0)[segment]
                for slope in (self.slopes[starts, 1], self.slopes[ends, 0])
            )
            change += (1 - u[:, None]) * (leaving - u[:, None] * (leaving + arriving))
        values += u[:, None] * change
        truth = self.motion.sample(self.times[starts][segment] + u * lengths[segment])
        errors = self.quantity.distance(self.quantity.played(values), truth)
        return np.maximum.reduceat(errors, np.cumsum(counts) - counts)

    def _measure_slopes(self, keys: Array) -> None:
        keys = np.unique(keys[np.isnan(self.slopes[keys, 0, 0])])
        if not len(keys):
            return
        gaps = np.diff(self.times, prepend=-np.inf, append=np.inf)
        room = np.minimum(gaps[keys], gaps[keys + 1])
        # Close to a singularity the values are mostly noise, so look further from it.
        reach = np.where(self.singular[keys], room / 8, np.minimum(room / 8, 1 / 512))
        offsets = np.array([[-1, -2, -3], [1, 2, 3]])[..., None] * reach
        near = np.tile(self.values[keys], (6, 1))
        samples = self.motion.sample((self.times[keys] + offsets).ravel())
        values = self.quantity.nearest(samples, near, exactly=True).reshape(2, 3, len(keys), -1)
        # A parabola through three samples on one side, which a jump at the key does not disturb.
        first, second = np.diff(values, axis=1).swapaxes(0, 1)
        slopes = (5 * first - 3 * second) / (2 * offsets[:, 0, :, None])
        slopes[abs(slopes) * room[:, None] < 1e-5] = 0
        kink = abs(slopes[0] - slopes[1])
        smooth = (kink * room[:, None] < self.tolerance) | (kink < 1e-3 * abs(slopes[0]))
        shared = np.where(slopes.all(axis=0), slopes.mean(axis=0), 0)  # a hold stays flat
        self.slopes[keys] = np.where(smooth, shared, slopes).swapaxes(0, 1)

    def _still_failing(self, failing: Array) -> Array:
        """Before going below a frame, see whether a straight line or a step will do."""
        for kind in (LINEAR, CONSTANT):
            short = failing[self.times[failing + 1] - self.times[failing] <= 1]
            if len(short):
                errors = self._errors(short, short + 1, np.full(len(short), kind))
                better = errors < self.errors[short]
                self.interpolations[short[better]], self.errors[short[better]] = (
                    kind,
                    errors[better],
                )
            failing = failing[self.errors[failing] > self.allowed]
        tiny = failing[self.times[failing + 1] - self.times[failing] < 2 * STEP_GAP]
        if len(tiny):
            times = np.linspace(self.times[tiny], self.times[tiny + 1], 65)
            samples = self.motion.sample(times.ravel())
            steps = self.quantity.distance(samples[len(tiny) :], samples[: -len(tiny)])
            *_, runner_up, largest = np.sort(steps.reshape(64, -1), axis=0)
            jumps = tiny[largest > 4 * runner_up + self.allowed / 2]
            self.interpolations[jumps], self.errors[jumps] = CONSTANT, 0
            # What the closest keys cannot follow, such as a vertical tangent, is a jump too.
            self.errors[tiny[times[-1] - times[0] < 2.1 * SMALLEST_GAP]] = 0
        return failing[self.errors[failing] > self.allowed]

    def _split(self, failing: Array, allowed: float) -> None:
        starts, ends = self.times[failing], self.times[failing + 1]
        # The error of a cubic falls with the fourth power of its length.
        counts = np.clip(np.ceil((self.errors[failing] / allowed) ** 0.25), 2, 4)
        counts = np.clip((ends - starts) // STEP_GAP, 2, counts).astype(int)
        segment, step = ragged(counts - 1)
        starts, ends = starts[segment], ends[segment]
        times = starts + (ends - starts) * (step + 1) / counts[segment]
        lowest, highest = np.ceil(starts + STEP_GAP), np.floor(ends - STEP_GAP)
        times = storable(
            np.where(lowest <= highest, np.clip(np.round(times), lowest, highest), times)
        )
        gap = np.maximum(SMALLEST_GAP, 4 * np.spacing(abs(frames_of(times)).astype(np.float32)))
        times = np.unique(times[(times - starts >= gap) & (ends - times >= gap)])
        if not len(times):
            return

        places = np.searchsorted(self.times, times)
        self.interpolations[places - 1], self.errors[places - 1] = BEZIER, np.nan
        # A singular key's slopes were measured over a reach that no longer fits.
        beside = np.concatenate([places - 1, places])
        stale = beside[self.singular[beside]]
        self.slopes[stale] = np.nan
        touched = np.concatenate([stale - 1, stale])
        self.errors[touched[self.interpolations[touched] == BEZIER]] = np.nan

        samples = self.motion.sample(times)
        near = np.column_stack([np.interp(times, self.guide_times, path) for path in self.guide.T])
        values, singular = (
            _stored(self.quantity.nearest(samples, near)),
            self.quantity.is_singular(samples),
        )
        rows = (times, BEZIER, values, singular, np.nan, np.nan, True)
        for name, new in zip(_ROWS, rows, strict=True):
            setattr(self, name, np.insert(getattr(self, name), places, new, axis=0))


_ROWS = ("times", "interpolations", "values", "singular", "slopes", "errors", "added")


def _stored(values: Array) -> Array:
    return values.astype(np.float32).astype(np.float64)


def _handles(points: Array, slopes: Array, used: Array) -> Keys:
    """Handles a third of the way to each neighbour. An unused one lines up with its twin."""
    slopes = np.nan_to_num(np.where(used, slopes, slopes[:, ::-1]))
    frames = points[:, 0]
    thirds = np.diff(frames) / 3
    left = frames - _stored(frames - np.append(thirds[:1], thirds))
    right = _stored(frames + np.append(thirds, thirds[-1:])) - frames
    # Blender turns an aligned handle to match its twin, and a tiny twin's direction is imprecise.
    tiny = np.minimum(left, right) < 0.03
    types = np.where((slopes[:, 0] == slopes[:, 1]) & ~tiny, ALIGNED, FREE)
    types = np.where(used.any(axis=1), types, AUTO_CLAMPED).astype(np.uint8)[:, None]
    return {
        "handle_left": points - np.column_stack([left, left * slopes[:, 0]]),
        "handle_right": points + np.column_stack([right, right * slopes[:, 1]]),
        "handle_left_type": types,
        "handle_right_type": types,
    }
