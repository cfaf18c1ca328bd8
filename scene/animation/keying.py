"""Solve for the linear keys that show poses over many frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.animation.keys import linear_keys
from ...core.channels import channels_from_matrices, with_locks
from ...core.inputs import Array
from ...core.matrices import angle_between
from ..ancestry import generations
from ..channels import ROUNDING, channel_count, location_locks, rotation_locks, rotation_property
from ..solving import Mounts, Pose, Solver
from ..spaces import Space
from ..targets import Target, Targets
from .baking import KeyWriter
from .curves import CurveReader
from .judging import Miss, checked_times
from .player import Player, key_times
from .progress import Progress, stage
from .sampling import sample_poses

TOLERANCE = 1.2e-5  # radians: inside the thousandth of a degree that a round trip keeps
POSITION_TOLERANCE = 2e-6  # as a part of the distance from the origin
LIMIT = 10  # a target that stays this many tolerances off is put back
FRAMES_CHECKED = 48  # where nothing but the keys is likely to place the targets
SAMPLES_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Poses:
    """One target's poses in some space, a row for each of the rising scene frames."""

    frames: Array
    rotations: Array  # (frames, 3, 3)
    positions: Array | None = None  # (frames, 3), in Blender units


class Keying(Solver):
    """Solves for linear keys. Each target's samples follow one another, by rising frame.

    A target has a sample for each of its poses, which gets a key. It also has one for each pose of
    the targets below it, since they need to know where its keys have taken it by then.
    """

    writer: KeyWriter

    def __init__(
        self, poses: dict[Target, Poses], space: Space, player: Player, progress: Progress | None
    ) -> None:
        targets = Targets(poses)
        given = list(poses.values())
        self.has_positions = np.array([each.positions is not None for each in given])
        for view in player.visit(given[0].frames[:1]):
            mounts = Mounts(view(targets), view.space(space), moves=bool(self.has_positions.any()))
            super().__init__(targets, space, mounts)
        self.player = player
        self.progress = progress
        self.unwritten = np.zeros(len(targets), bool)
        self._plays = 0
        self._lay_out_samples([each.frames for each in given])

        count = len(self.frames)
        self.aim = Pose(np.empty((count, 3, 3)), np.zeros((count, 3)))
        for place, each in enumerate(given):
            self.aim.rotations[self._spans[place]] = self._padded(place, each.rotations)
            if each.positions is not None:
                self.aim.positions[self._spans[place]] = self._padded(place, each.positions)
        # At first, take all parents to stand still.
        self.seen = self.mounts.pose.take(self.places)
        self.before = self.mounts.before[self.places]
        self.locations = self.mounts.locations[self.places]
        self.values = np.zeros((count, 4))
        self._is_shown = np.zeros(count, bool)

        self.rotation_locks = rotation_locks(targets)
        self.location_locks = location_locks(targets) | ~self.has_positions[:, None]
        is_locked = self.rotation_locks[0].any(axis=1) | (
            self.has_positions & self.location_locks.any(axis=1)
        )
        # What the curves play now: locks hold to it, and new values start out near it.
        reader = CurveReader()
        self._old_values = []
        self._old_locations = []
        for place, target in enumerate(targets):
            times = self.times[self._spans[place]][: None if is_locked[place] else 1]
            name = rotation_property(target.rotation_mode)
            self._old_values.append(reader.values(target, name, times))
            self._old_locations.append(reader.values(target, "location", times))

    def take_present_channels(self) -> None:
        """Start from what the curves play now."""
        reader = CurveReader()
        for target, span in zip(self.targets, self._spans, strict=True):
            name = rotation_property(target.rotation_mode)
            values = reader.values(target, name, self.times[span])
            self.values[span, : values.shape[1]] = values
            self.locations[span] = reader.values(target, "location", self.times[span])

    def mask_of(self, targets: list[Target]) -> Array:
        chosen = set(targets)
        return np.array([target in chosen for target in self.targets])

    def rows_of(self, places: Array) -> Array:
        spans = [self._spans[place] for place in places]
        return np.concatenate([np.arange(span.start, span.stop) for span in spans])

    def spot_checks(self, chosen: Array) -> Array:
        """A bounded number of samples, the first and last of each chosen target among them."""
        frames = checked_times(self.frames, between=False, most=FRAMES_CHECKED)
        is_checked = np.isin(self.frames, frames)
        for span in self._spans:
            is_checked[[span.start, span.stop - 1]] = True
        return np.flatnonzero(is_checked & chosen[self.places])

    def store(self, rows: Array, channels: Pose) -> None:
        done = 0
        while done < len(rows):
            place = int(self.places[rows[done]])
            span = self._spans[place]
            part = slice(done, done + span.stop - span.start)
            self._store_one(place, channels.rotations[part], channels.positions[part])
            done = part.stop

    def show(self, rows: Array) -> None:
        for place in np.flatnonzero(self.unwritten).tolist():
            self._write(place)
        self.unwritten[:] = False
        self._is_shown[:] = False
        self._is_shown[rows] = True

        # How many plays there will be is not known, so each takes a share of what is left.
        progress = stage(self.progress, 1 - 0.7**self._plays, 1 - 0.7 ** (self._plays + 1))
        self._plays += 1
        frames, steps = np.unique(self.frames[rows], return_inverse=True)
        block = max(1, SAMPLES_AT_ONCE // len(self.targets))
        for first in range(0, len(frames), block):
            rotations, positions = sample_poses(
                self.targets,
                self.space,
                frames[first : first + block],
                stage(progress, first / len(frames), min(1, (first + block) / len(frames))),
                with_positions=self.moves,
                player=self.player,
            )
            inside = (steps >= first) & (steps < first + block)
            cells = steps[inside] - first, self.places[rows[inside]]
            self.seen.rotations[rows[inside]] = rotations[cells]
            self.seen.positions[rows[inside]] = positions[cells]
        # Where no position is asked for, any is right.
        free = rows[~self.has_positions[self.places[rows]]]
        self.aim.positions[free] = self.seen.positions[free]

    def misses(self) -> Array:
        rows = np.flatnonzero(self._is_shown & self._has_key)
        worst = np.zeros(len(self.targets))
        np.maximum.at(worst, self.places[rows], np.maximum(*self._relative_errors(rows)))
        return worst

    def judge(self, waiting: list[Target]) -> dict[Target, Miss]:
        """The misses in what was last shown."""
        misses = {}
        for place in np.flatnonzero(self.mask_of(waiting) & (self.misses() > LIMIT)):
            rows = self.rows_of(np.array([place]))
            rows = rows[self._is_shown[rows] & self._has_key[rows]]
            errors = np.array(self._relative_errors(rows))
            is_distance = errors[0].max() <= LIMIT
            row = rows[errors[int(is_distance)].argmax()]
            angle = angle_between(self.seen.rotations[row], self.aim.rotations[row])
            distance = np.linalg.norm(self.seen.positions[row] - self.aim.positions[row])
            misses[self.targets.items[place]] = Miss(
                float(self.frames[row]), 0 if is_distance else float(angle), float(distance)
            )
        return misses

    def _relative_errors(self, rows: Array) -> tuple[Array, Array]:
        """Of the rotation and of the position, in tolerances."""
        rounding = ROUNDING * abs(self.values[rows]).max()
        angles = angle_between(self.seen.rotations[rows], self.aim.rotations[rows])
        distances = np.linalg.norm(self.seen.positions[rows] - self.aim.positions[rows], axis=1)
        size = 1 + abs(self.aim.positions[rows]).max() + abs(self.locations[rows]).max()
        return angles / (TOLERANCE + rounding), distances / (size * (POSITION_TOLERANCE + rounding))

    def _lay_out_samples(self, own_frames: list[Array]) -> None:
        frames = own_frames.copy()
        for generation in reversed(generations(self.above)[1:]):
            for place in generation:
                frames[self.above[place]] = np.union1d(frames[self.above[place]], frames[place])
        counts = [len(each) for each in frames]
        ends = np.cumsum(counts)
        self._spans = [slice(end - count, end) for end, count in zip(ends, counts, strict=True)]
        self.frames = np.concatenate(frames)
        self.places = np.repeat(np.arange(len(frames)), counts)
        self.rows_above = np.full(len(self.frames), -1)
        self._has_key = np.ones(len(self.frames), bool)
        for place, above in enumerate(self.above):
            span = self._spans[place]
            if counts[place] > len(own_frames[place]):
                self._has_key[span] = np.isin(frames[place], own_frames[place])
            if above >= 0:
                steps = np.searchsorted(frames[above], frames[place])
                self.rows_above[span] = self._spans[above].start + steps

    @cached_property
    def times(self) -> Array:
        """Rounded as Blender rounds them under Time Stretching, so that each falls on its key."""
        return self.frames.astype(np.float32) * key_times(np.ones(1)).astype(np.float32)

    def _padded(self, place: int, poses: Array) -> Array:
        """A row for each of the target's samples. One with no key repeats a pose."""
        has_key = self._has_key[self._spans[place]]
        return poses if has_key.all() else poses[np.cumsum(has_key) - 1]

    def _store_one(self, place: int, rotations: Array, locations: Array) -> None:
        span = self._spans[place]
        keyed = slice(None) if self._has_key[span].all() else self._has_key[span]
        mode = self.targets.items[place].rotation_mode
        old = self._old_values[place]
        values = channels_from_matrices(rotations[keyed], mode, old[0])
        locks, lock_4d = self.rotation_locks
        if locks[place].any():
            each = np.full(len(values), place)
            values = with_locks(values, old[keyed], mode, locks[each], lock_4d[each])
        self.values[span, : values.shape[1]] = self._between_keys(span, values)
        if self.has_positions[place]:
            held = np.where(self.location_locks[place], self._old_locations[place], locations)
            self.locations[span] = self._between_keys(span, held[keyed])
        self.unwritten[place] = True

    def _between_keys(self, span: slice, values: Array) -> Array:
        """What linear keys with these values play at all of a target's samples."""
        frames = self.frames[span]
        if len(values) == len(frames):
            return values
        keyed = frames[self._has_key[span]]
        return np.column_stack([np.interp(frames, keyed, channel) for channel in values.T])

    def _write(self, place: int) -> None:
        target = self.targets.items[place]
        span = self._spans[place]
        keyed = self._has_key[span]
        times = self.times[span][keyed]
        mode = target.rotation_mode
        properties = {rotation_property(mode): self.values[span, : channel_count(mode)]}
        if not self.location_locks[place].all():
            properties["location"] = self.locations[span]
        for name, values in properties.items():
            channels = {index: linear_keys(times, row) for index, row in enumerate(values[keyed].T)}
            self.writer.write(target, name, channels)
            self.writer.transaction.show_keys(target, name)
