"""The rotation curves of targets, as a motion to fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import pi, tau

import numpy as np

from ..channels import matrix_from_channels
from ..inputs import Array
from ..orders import TAIT_BRYAN_ORDERS
from .cubics import Channel, single_key
from .flips import ONE_FRAME
from .keys import BEZIER, CONSTANT, GENERATED, KEYFRAME, LINEAR, SAME_TIME, Keys, least_gap
from .timeline import END, STRIDE, TRACKS_AT_ONCE, Motion, frames_of, track_of

KEYS_AT_ONCE = 30_000  # bounds the memory of a batch
_ERRATIC_KEYS_PER_FRAME = 10
_HALF_TURN = pi + 1e-6  # as float32 rounds it
_SURE_WRAP = 1.5 * pi
# How a key eases into the next, with the values that a new key has.
_EASING = {"easing": 0, "back": 1.70158, "amplitude": 0.8, "period": 4.1}


@dataclass(eq=False, slots=True)
class Track:
    """One target's rotation in one action."""

    mode: str
    fill: Array  # the values of channels that have no keys
    curves: dict[int, Keys]
    extrapolated: set[int] = field(default_factory=set)
    # Channels that only Blender can play, because of a modifier or an easing.
    players: dict[int, Callable[[float], float]] = field(default_factory=dict)
    span: tuple[float, ...] = ()  # the first and last time to cover, if not those of the keys
    before: Array | None = None  # a fixed rotation that is applied after the channels

    @property
    def key_times(self) -> Array:
        """The times of all channels' keys."""
        every = [keys["co"][:, 0] for keys in self.curves.values()]
        times = np.unique(np.concatenate([*every, self.span], dtype=np.float64))
        return times[(times >= self.span[0]) & (times <= self.span[1])] if self.span else times


def batches(tracks: Iterable[Track]) -> Iterator[list[Track]]:
    """Tracks that can share a timeline."""
    alike: dict[tuple[str, bool], list[Track]] = defaultdict(list)
    for track in tracks:
        alike[track.mode, bool(track.players)].append(track)
    for waiting in alike.values():
        batch = []
        size = 0
        for track in waiting:
            batch.append(track)
            size += max(len(keys["co"]) for keys in track.curves.values())
            if track.players:
                size += _ERRATIC_KEYS_PER_FRAME * np.ptp(track.key_times)
            if size >= KEYS_AT_ONCE or len(batch) == TRACKS_AT_ONCE:
                yield batch
                batch = []
                size = 0
        if batch:
            yield batch


class TrackBatch:
    """Plays a batch of tracks of one mode. With `splined`, stepped keys are joined by lines."""

    def __init__(self, tracks: list[Track], *, splined: bool = False) -> None:
        self.tracks = tracks
        self.mode = tracks[0].mode
        self.is_erratic = any(track.players for track in tracks)
        self.channels = [self._channel(index) for index in range(len(tracks[0].fill))]
        first = self.channels[0].key_times
        self._are_in_step = all(np.array_equal(first, each.key_times) for each in self.channels)
        self.before = None
        if any(track.before is not None for track in tracks):
            self.before = np.array([np.eye(3) if t.before is None else t.before for t in tracks])
        self.keys = self._key_times()
        self.interpolations = self._interpolations()
        self.at_keys = self.values(self.keys)

        # A straight segment ignores its curves, and goes evenly from its key to its goal.
        if splined:
            self.is_straight = self.interpolations[:-1] == CONSTANT
            self.interpolations[:-1][self.is_straight] = LINEAR
        else:
            self.is_straight = np.zeros(len(self.keys) - 1, bool)
        self.goals = self._short_goals()
        self.is_short = (self.goals != self.at_keys[1:]).any(axis=1)
        self.interpolations[:-1][self.is_short] = LINEAR

    def motion(self, for_mode: str, *, with_easing: bool = False) -> Motion:
        """`with_easing` hands on each key's interpolation, as well as its type."""
        sweeps = np.append(abs(self.goals - self.at_keys[:-1]).sum(axis=1), 0)
        anchors: list[Array | None] = [None] * len(self.tracks)
        if self.mode in TAIT_BRYAN_ORDERS and for_mode in TAIT_BRYAN_ORDERS:
            # Starting near the old angles keeps their whole turns.
            is_first = np.append(True, self.interpolations[:-1] == END)
            anchors = list(self.at_keys[is_first])
        styles = {"type": self._key_types()}
        if with_easing:
            styles |= self._easing()
        return Motion(
            self.rotations, self.keys, self.interpolations, sweeps, anchors, self.is_erratic, styles
        )

    def short_segments(self) -> Array:
        """Rows of start and end, on the timeline, where a flip is taken the short way."""
        starts = np.flatnonzero(self.is_short)
        return np.column_stack([self.keys[starts], self.keys[starts + 1]])

    def rotations(self, times: Array) -> Array:
        values = self.values(times)
        if self.is_short.any() or self.is_straight.any():
            self._straighten(times, values)
        rotations = matrix_from_channels(values, self.mode)
        return rotations if self.before is None else self.before[track_of(times)] @ rotations

    def _straighten(self, times: Array, values: Array) -> None:
        key = np.searchsorted(self.keys, times, side="right") - 1
        key = key.clip(0, len(self.is_short) - 1)
        rows = np.flatnonzero((self.is_short | self.is_straight)[key])
        key = key[rows]
        fraction = ((times[rows] - self.keys[key]) / np.diff(self.keys)[key])[:, None]
        start = self.at_keys[key]
        goal = self.goals[key]
        # An angle that does not wrap keeps its own curve. A quaternion changes sign as a whole.
        is_changed = (goal != self.at_keys[key + 1]) | (self.mode == "QUATERNION")
        is_replaced = (is_changed | self.is_straight[key, None]) & (fraction > 0) & (fraction < 1)
        values[rows] = np.where(is_replaced, start + fraction * (goal - start), values[rows])

    def _channel(self, index: int) -> Channel:
        curves = [track.curves.get(index) or single_key(track.fill[index]) for track in self.tracks]
        return Channel(curves, [index in track.extrapolated for track in self.tracks])

    def _is_keyed(self, index: int) -> Array:
        """Which of a channel's keys are real ones, and do not stand for a fill."""
        has_curve = [index in track.curves for track in self.tracks]
        return np.repeat(has_curve, self.channels[index].key_counts)

    def _key_times(self) -> Array:
        every = [each.key_times[self._is_keyed(n)] for n, each in enumerate(self.channels)]
        times = every[0]
        if not all(np.array_equal(times, other) for other in every[1:]):
            times = np.unique(np.concatenate(every))
        spanned = [number for number, track in enumerate(self.tracks) if track.span]
        if spanned:
            others = times[~np.isin(track_of(times), spanned)]
            own = [self.tracks[number].key_times + STRIDE * number for number in spanned]
            times = np.sort(np.concatenate([others, *own]))
        # Of keys that Blender would merge, the last stands for all.
        return times[np.diff(times, append=np.inf) >= least_gap(frames_of(times))]

    def values(self, times: Array) -> Array:
        """The channels at these times on the timeline, as (times, channels)."""
        # Finding the pieces takes longer than playing them, and channels mostly share them.
        pieces = self.channels[0].pieces(times) if self._are_in_step else None
        values = np.array([channel(times, pieces) for channel in self.channels]).T
        if not self.is_erratic:
            return values
        numbers = track_of(times)
        for number in np.unique(numbers).tolist():
            rows = np.flatnonzero(numbers == number)
            frames = (times[rows] - STRIDE * number).tolist()
            for index, play in self.tracks[number].players.items():
                values[rows, index] = list(map(play, frames))
        return values

    def _interpolations(self) -> Array:
        """The simplest that could serve all channels. One that holds still has no say."""
        of_moving = np.zeros(len(self.keys), int)
        of_all = np.zeros(len(self.keys), int)
        steps = np.zeros(len(self.keys), bool)
        for channel in self.channels:
            piece = channel.pieces(self.keys)
            own = channel.interpolations.take(piece)
            of_moving = np.maximum(of_moving, np.where(channel.moves[piece], own, CONSTANT))
            of_all = np.maximum(of_all, own)
            steps |= channel.steps[piece]
        moves = of_moving != CONSTANT
        chosen = np.where(moves, of_moving, of_all)
        chosen = np.where(steps, np.where(moves, BEZIER, CONSTANT), chosen)
        numbers = track_of(self.keys)
        chosen[np.array([bool(track.players) for track in self.tracks])[numbers]] = BEZIER
        chosen[np.diff(numbers, append=-1) != 0] = END
        return chosen

    def _short_goals(self) -> Array:
        """Each next key's values, less an importer's sign change or wrap from the frame before."""
        start = self.at_keys[:-1]
        goal = self.at_keys[1:].copy()
        is_adjacent = np.diff(self.keys) <= ONE_FRAME
        is_suspect = np.logical_and(is_adjacent, self.interpolations[:-1] != CONSTANT)
        if self.mode not in TAIT_BRYAN_ORDERS:
            vector = slice(1, 4) if self.mode == "AXIS_ANGLE" else slice(4)
            is_opposed = np.einsum("ij,ij->i", start[:, vector], goal[:, vector]) < 0
            goal[is_suspect & is_opposed] *= -1
        if self.mode != "QUATERNION":
            angles = slice(1) if self.mode == "AXIS_ANGLE" else slice(3)
            step = (goal - start)[:, angles]
            # A fast spin can take over half a turn a frame too, but then it leaves this range.
            is_in_range = np.maximum(abs(start), abs(goal))[:, angles] <= _HALF_TURN
            wraps = is_suspect[:, None] & (
                abs(step) > np.where(is_in_range, _HALF_TURN, _SURE_WRAP)
            )
            goal[:, angles] -= np.where(wraps, tau * np.round(step / tau), 0)
        return goal

    def _own_keys(self, index: int) -> tuple[Array, Array]:
        """Which keys of a channel are among the batch's keys, and their places there."""
        times = self.channels[index].key_times
        places = np.searchsorted(self.keys, times).clip(max=len(self.keys) - 1)
        is_own = self._is_keyed(index) & (abs(self.keys[places] - times) < 2 * SAME_TIME)
        return is_own, places[is_own]

    def _key_types(self) -> Array:
        """Where channels disagree, a special type wins over a plain key, and that over none."""
        types = np.full((len(self.keys), 1), GENERATED, np.uint8)
        for index, channel in enumerate(self.channels):
            is_own, places = self._own_keys(index)
            own = channel.style("type", KEYFRAME)[is_own]
            known = types[places]
            yields = (known == GENERATED) | ((known == KEYFRAME) & (own != GENERATED))
            types[places] = np.where(yields, own, known)
        return types

    def _easing(self) -> Keys:
        """Where channels disagree, the one that changes most after the key wins."""
        defaults: dict[str, float] = {"interpolation": BEZIER}
        if self.is_erratic:  # as a batch with an eased key is
            defaults |= _EASING
        styles = {name: np.full((len(self.keys), 1), value) for name, value in defaults.items()}
        changes = abs(np.diff(self.at_keys, axis=0, append=self.at_keys[-1:]))
        largest = np.full(len(self.keys), -1.0)
        for index, channel in enumerate(self.channels):
            is_own, places = self._own_keys(index)
            wins = changes[places, index] > largest[places]
            largest[places[wins]] = changes[places[wins], index]
            for name, default in defaults.items():
                styles[name][places[wins]] = channel.style(name, default)[is_own][wins]
        return styles
