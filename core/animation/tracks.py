"""The rotation curves of targets, as a motion to fit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import pi, tau

import numpy as np

from ..channels import matrix_from_channels
from ..inputs import Array
from ..orders import TAIT_BRYAN_ORDERS
from .cubics import Channel, Keys, single_key
from .timeline import BEZIER, CONSTANT, END, LINEAR, STRIDE, TRACKS_AT_ONCE, Motion, track_of

KEYS_AT_ONCE = 30_000  # bounds the memory of a batch


@dataclass(eq=False)
class Track:
    """One target's rotation in one action."""

    mode: str
    fill: Array  # the values of channels that have no keys
    curves: dict[int, Keys]
    extrapolated: set[int] = field(default_factory=set)
    # Channels that only Blender can play, because of a modifier or an easing.
    players: dict[int, Callable[[float], float]] = field(default_factory=dict)
    span: tuple[float, ...] = ()  # frames to cover besides the keys
    before: Array | None = None  # a fixed rotation that follows the channels
    short_ways: int = 0  # set when the track is played

    @property
    def key_times(self) -> Array:
        first, *others = [keys["co"][:, 0] for keys in self.curves.values()]
        if not self.span and all(np.array_equal(first, other) for other in others):
            times = first.astype(np.float64)
        else:
            times = np.unique(
                np.concatenate([first, *others, np.array(self.span, np.float32)], dtype=float)
            )
        return times[np.diff(times, prepend=-np.inf) > 0]


def batches(tracks: list[Track]) -> Iterator[list[Track]]:
    """Tracks that can share a timeline."""
    waiting: dict[tuple[str, bool], tuple[list[Track], int]] = {}
    for track in tracks:
        kind = track.mode, bool(track.players)
        batch, size = waiting.pop(kind, ([], 0))
        size += max(len(keys["co"]) for keys in track.curves.values())
        size += 10 * int(np.ptp(track.key_times)) if track.players else 0
        if size < KEYS_AT_ONCE and len(batch) + 1 < TRACKS_AT_ONCE:
            waiting[kind] = [*batch, track], size
        else:
            yield [*batch, track]
    yield from (batch for batch, _ in waiting.values())


class TrackBatch:
    """Plays a batch of tracks of one mode."""

    def __init__(self, tracks: list[Track]) -> None:
        self.tracks, self.mode = tracks, tracks[0].mode
        self.channels = [
            Channel(
                [track.curves.get(index) or single_key(track.fill[index]) for track in tracks],
                [index in track.extrapolated for track in tracks],
            )
            for index in range(len(tracks[0].fill))
        ]
        self.before = None
        if any(track.before is not None for track in tracks):
            self.before = np.array([np.eye(3) if t.before is None else t.before for t in tracks])
        self.keys = np.concatenate([t.key_times + STRIDE * n for n, t in enumerate(tracks)])
        self.interpolations = self._interpolations()
        self.at_keys = self._played(self.keys)
        self.goals = self._short_goals()
        self.short = (self.goals != self.at_keys[1:]).any(axis=1)
        self.interpolations[:-1][self.short] = LINEAR
        counts = np.bincount(track_of(self.keys[:-1][self.short]), minlength=len(tracks))
        for track, count in zip(tracks, counts.tolist(), strict=True):
            track.short_ways = count

    def motion(self, for_mode: str) -> Motion:
        sweeps = np.append(abs(self.goals - self.at_keys[:-1]).sum(axis=1), 0)
        starts = self.at_keys[np.append(True, self.interpolations[:-1] == END)]
        keeps_turns = self.mode in TAIT_BRYAN_ORDERS and for_mode in TAIT_BRYAN_ORDERS
        anchors = list(starts) if keeps_turns else [None] * len(starts)
        erratic = any(track.players for track in self.tracks)
        return Motion(self.rotations, self.keys, self.interpolations, sweeps, anchors, erratic)

    def rotations(self, times: Array) -> Array:
        values = self._played(times)
        if self.short.any():
            key = np.clip(
                np.searchsorted(self.keys, times, side="right") - 1, 0, len(self.short) - 1
            )
            progress = (times - self.keys[key]) / np.diff(self.keys)[key]
            inside = np.flatnonzero(self.short[key] & (progress > 0) & (progress < 1))
            start, goal = self.at_keys[key[inside]], self.goals[key[inside]]
            straight = start + progress[inside, None] * (goal - start)
            untouched = (goal == self.at_keys[key[inside] + 1]) & (self.mode != "QUATERNION")
            values[inside] = np.where(untouched, values[inside], straight)
        rotations = matrix_from_channels(values, self.mode)
        return rotations if self.before is None else self.before[track_of(times)] @ rotations

    def _played(self, times: Array) -> Array:
        values = np.array([channel(times) for channel in self.channels]).T
        if any(track.players for track in self.tracks):
            numbers = track_of(times)
            for number in np.unique(numbers):
                rows = np.flatnonzero(numbers == number)
                frames = (times[rows] - STRIDE * number).tolist()
                for index, play in self.tracks[number].players.items():
                    values[rows, index] = list(map(play, frames))
        return values

    def _interpolations(self) -> Array:
        """Channels that hold still have no say, unless all do."""
        pieces = [(channel, channel.pieces(self.keys)) for channel in self.channels]
        interpolations, moves, steps = (
            np.array([getattr(channel, name)[piece] for channel, piece in pieces])
            for name in ("interpolations", "moves", "steps")
        )
        moving, stepping = moves.any(axis=0), steps.any(axis=0)
        chosen = np.where(moving, (interpolations * moves).max(axis=0), interpolations.max(axis=0))
        chosen[stepping] = np.where(moving, BEZIER, CONSTANT)[stepping]
        numbers = track_of(self.keys)
        chosen[np.array([bool(track.players) for track in self.tracks])[numbers]] = BEZIER
        chosen[np.diff(numbers, append=-1) != 0] = END
        return chosen

    def _short_goals(self) -> Array:
        """Each next key's values, less an importer's sign change or wrap from the frame before."""
        start, goal = self.at_keys[:-1], self.at_keys[1:].copy()
        suspect = (np.diff(self.keys) <= 1.001) & (self.interpolations[:-1] != CONSTANT)
        if self.mode not in TAIT_BRYAN_ORDERS:
            first = int(self.mode == "AXIS_ANGLE")
            goal[suspect & (np.einsum("ij,ij->i", start[:, first:], goal[:, first:]) < 0)] *= -1
        if self.mode != "QUATERNION":
            angles = slice(1 if self.mode == "AXIS_ANGLE" else 3)
            step = (goal - start)[:, angles]
            # A fast spin can take over half a turn a frame too, but then it leaves this range.
            in_range = np.maximum(abs(start), abs(goal))[:, angles] <= pi + 1e-6
            wraps = suspect[:, None] & (abs(step) > np.where(in_range, pi + 1e-6, 1.5 * pi))
            goal[:, angles] -= tau * np.round(step / tau) * wraps
        return goal
