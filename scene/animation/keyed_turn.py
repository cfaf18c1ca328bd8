"""Key a turn about a line on top of a base motion. An orbit and Rotate Animation are both this.

The first try takes the line to stay where it is among the target's channels, which needs no
playback. Where Blender's playback then shows a miss, the solver measures what that guess lacks.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core import RotationError, matrix_from_quaternion, quaternion_from_matrix
from ...core.animation.fitted import Fitted
from ...core.animation.fitting import fit
from ...core.animation.keys import POINTS, Keys
from ...core.animation.quantities import PointQuantity, RotationQuantity
from ...core.animation.timeline import Motion, frames_of, track_of
from ...core.inputs import Array
from ...core.matrices import angle_between, transposed
from ..channels import ROUNDING, connected, rotation_property
from ..hierarchy import Carriers, has_carrier, seen_carriers
from ..solving import Pose
from ..spaces import WORLD
from ..targets import Target, Targets, is_constrained
from .baking import KeyWriter, lock_note, put_back_note
from .corrections import NO_CORRECTION, Corrections, measured
from .curves import CurveReader
from .judging import MOST_CHECKED, Miss, checked_times, transact
from .keying import Keying, Poses
from .player import Player, scene_frames
from .progress import Progress, stage
from .sampling import sample_poses
from .transaction import Transaction
from .turned_poses import TurnedPoses

TRIES = 4
SHARE = 0.25  # of the tolerance, for each of fitting and interpolating
HOPELESS = 100  # of the solver's own tolerances; no finer keys will make up for such a miss
MAX_SOLVED = 2_000_000  # frames times targets; the solver takes a kilobyte for each
SAMPLES_CHECKED = 30_000
FEWEST_CHECKED = 24
CHECKED_STEP = 1 / 16  # frames; keys take less than this to make a jump


class NewKeys(NamedTuple):
    place: int
    name: str  # of the property
    channels: list[Keys]


class KeyedTurn(ABC):
    """All times are key times. Arrays over time are (times, targets, ...)."""

    # A subclass sets these.
    checked: Array  # the times at which playback is judged
    tolerance: float  # radians
    slack: Array  # for each target: how far its position may be off, or 0 if it is not to move

    def __init__(
        self, targets: Targets, poses: TurnedPoses, player: Player, progress: Progress | None
    ) -> None:
        self.targets = targets
        self.poses = poses
        self.player = player
        self.progress = progress
        self.reader = CurveReader()
        self.tries = 0
        self._done = 0.0
        self.is_corrected = np.zeros(len(targets), bool)
        self._is_hopeless = np.zeros(len(targets), bool)
        self._lock_notes: dict[Target, str] = {}
        self._places = {target: place for place, target in enumerate(targets)}

    @abstractmethod
    def angles(self, times: Array) -> Array:
        """How far the turn has come."""

    @abstractmethod
    def base(self, played: Pose, start: Pose) -> Pose:
        """The one that is to be turned: what the animation plays, or the start's pose."""

    @abstractmethod
    def motions(self, places: Array, name: str) -> Iterator[tuple[Array, Motion]]:
        """The base motion of one property, for batches of these targets."""

    @abstractmethod
    def grid(self) -> Array:
        """The times at which corrections are first measured."""

    @abstractmethod
    def put(self, writer: KeyWriter, new: NewKeys) -> None:
        """Write one property's new keys."""

    def fitted(self, motion: Motion, quantity: PointQuantity, tolerance: float) -> list[Fitted]:
        return fit(motion, quantity, tolerance)

    def is_judged(self, *, positions: bool) -> Array:
        """Which targets' rotations, or positions, count at which of the checked times."""
        return np.ones((len(self.checked), len(self.targets)), bool)

    def run(self, *, overwrite: bool) -> dict[Target, str]:
        """Returns a note for each target that is left as it was."""
        wanted = self._aim(self.checked, self.original)
        misses = transact(
            self.targets.items,
            lambda waiting, transaction: self._write(waiting, transaction, overwrite),
            lambda waiting: self._judge(waiting, wanted),
            self._refine,
        )
        stage(self.progress, 0, 1)(1)
        if len(self._lock_notes) == len(self.targets):
            raise RotationError(self._lock_notes[self.targets.items[0]])
        notes = {
            target: put_back_note(target, miss, moving=self.slack[self._places[target]] > 0)
            for target, miss in misses.items()
        }
        return notes | self._lock_notes

    @cached_property
    def original(self) -> Pose:
        """What plays at the checked times, before any change."""
        return self._played()

    def _played(self) -> Pose:
        frames = scene_frames(self.checked)
        return Pose(*sample_poses(self.targets, WORLD, frames, player=self.player))

    def times_to_check(self, marks: Array) -> Array:
        most = np.clip(SAMPLES_CHECKED // len(self.targets), FEWEST_CHECKED, MOST_CHECKED)
        times = checked_times(marks, most=int(most))
        stepped = (np.round(times / CHECKED_STEP) * CHECKED_STEP).clip(times[0], times[-1])
        return np.unique(np.where(np.isin(times, marks), times, stepped))

    def rotation_keys(self, chosen: Array, corrections: Corrections | None) -> Iterator[NewKeys]:
        tolerance = self._share * self.tolerance

        def turned(places: Array, times: Array, base: Array) -> Array:
            guess = self.poses.rotations(places, self.angles(times), base)
            if corrections is None:
                return guess
            return matrix_from_quaternion(corrections.at(times, places)[:, :4]) @ guess

        for mode, in_mode in self.poses.mounts.rotations.modes:
            name = rotation_property(mode)
            quantity = RotationQuantity(mode, tolerance / 4)
            for place, fitted in self._fits(chosen & in_mode, name, turned, quantity, tolerance):
                yield NewKeys(place, name, fitted.channels)

    def _location_keys(self, chosen: Array, corrections: Corrections | None) -> Iterator[NewKeys]:
        units = self._location_slack()  # so that one tolerance serves all targets

        def turned(places: Array, times: Array, base: Array) -> Array:
            locations = self.poses.locations(places, self.angles(times), base)
            if corrections is not None:
                locations += corrections.at(times, places)[:, 4:]
            return locations / units[places, None]

        moving = chosen & (self.slack > 0) & ~connected(self.targets)
        for place, fitted in self._fits(moving, "location", turned, PointQuantity(), self._share):
            channels = fitted.channels
            for keys in channels:
                for part in keys.keys() & POINTS:
                    keys[part] = keys[part] * (1, units[place])
            yield NewKeys(place, "location", channels)

    def _fits(
        self,
        chosen: Array,
        name: str,
        turned: Callable[[Array, Array, Array], Array],
        quantity: PointQuantity,
        tolerance: float,
    ) -> Iterator[tuple[int, Fitted]]:
        for places, base in self.motions(np.flatnonzero(chosen), name):

            def sample(timeline: Array, places: Array = places, base: Motion = base) -> Array:
                values = base.sample(timeline)
                return turned(places[track_of(timeline)], frames_of(timeline), values)

            # An eased turn is half as fast again at its middle.
            sweeps = 1.5 * abs(np.diff(self.angles(frames_of(base.keys)), append=0))
            is_erratic = base.erratic or bool(self.is_corrected[places].any())
            motion = replace(base, sample=sample, sweeps=base.sweeps + sweeps, erratic=is_erratic)
            yield from zip(places.tolist(), self.fitted(motion, quantity, tolerance), strict=True)
            self._report(
                (places.max() + 1) / len(self.targets) * (1 if name == "location" else 0.7)
            )

    def _report(self, fraction: float) -> None:
        """Tell how far this try has come. Each try takes half of what is left."""
        self._done = max(self._done, 1 - 0.5**self.tries * (1 - fraction / 2))
        stage(self.progress, 0, 1)(self._done)

    def _write(self, waiting: list[Target], transaction: Transaction, overwrite: bool) -> None:
        chosen = np.isin(np.arange(len(self.targets)), [self._places[each] for each in waiting])
        guessed = chosen & ~self.is_corrected
        corrected = chosen & self.is_corrected
        self.reader = CurveReader()
        new_keys = [*self.rotation_keys(guessed, None), *self._location_keys(guessed, None)]
        if corrected.any():
            allowed = np.full((len(self.targets), 7), self._share * self.tolerance / 2)
            allowed[:, 4:] = self._share * self._location_slack()[:, None]
            corrections = measured(lambda times: self._measure(chosen, times), self.grid(), allowed)
            new_keys += self.rotation_keys(corrected, corrections)
            new_keys += self._location_keys(corrected, corrections)
        for place, name, channels in new_keys:
            target = self.targets.items[place]
            if note := lock_note(target, name, channels, self.reader):
                self._lock_notes.setdefault(target, note)
        writer = KeyWriter(transaction, replace=overwrite)
        for new in new_keys:
            self.put(writer, new)
        self.tries += 1

    def _measure(self, chosen: Array, times: Array) -> Array:
        """The values of `Corrections` at these times."""
        if len(times) * len(self.targets) > MAX_SOLVED:
            raise RotationError(f"Frames times targets is over the limit of {MAX_SOLVED:,}")
        # The aim depends on what plays now, so it is filled in below.
        blank = Poses(scene_frames(times), np.eye(3)[None], np.zeros((1, 3)))
        poses = {
            target: blank if slack else replace(blank, positions=None)
            for target, slack in zip(self.targets, self.slack, strict=True)
        }
        keying = Keying(poses, WORLD, self.player, stage(self._report, 0, 0.5))
        rows = np.arange(len(keying.frames))
        by_time = rows.reshape(len(self.targets), len(times)).T
        keying.take_present_channels()
        keying.show(rows)
        keying.measure(rows)
        present = Pose(keying.rotations(rows), keying.locations).take(by_time)
        aim = self._aim(times, keying.seen.take(by_time))
        keying.aim.rotations[by_time] = aim.rotations
        keying.aim.positions[by_time] = aim.positions
        keying.step(chosen, keying.aim)
        # For moving parents that one step is enough.
        if self.tries > 1 or any(map(is_constrained, self.targets)):
            with Transaction(self.targets) as trial:
                keying.writer = KeyWriter(trial, replace=True)
                keying.converge(chosen)
                self._is_hopeless |= self.is_corrected & (keying.misses() > HOPELESS)
                trial.roll_back()

        mounts = self.poses.mounts
        base = self.base(present, Pose(mounts.rotations.matrices, mounts.locations))
        places = np.arange(len(self.targets))
        angles = self.angles(times)[:, None]
        guess = self.poses.rotations(places, angles, base.rotations)
        turns = quaternion_from_matrix(keying.rotations(rows)[by_time] @ transposed(guess))
        moves = keying.locations[by_time] - self.poses.locations(places, angles, base.positions)
        moves[:, self.slack == 0] = 0
        values = np.concatenate([turns, moves], axis=-1)
        values[:, self._is_hopeless | ~self.is_corrected | ~chosen] = NO_CORRECTION
        return values

    def _aim(self, times: Array, played: Pose) -> Pose:
        carriers = self.poses.carriers
        if self.poses.line.rides and any(map(has_carrier, self.targets)):
            views = self.player.visit(scene_frames(times))
            each = [seen_carriers(view(self.targets)) for view in views]
            carriers = Carriers(*map(np.array, zip(*each, strict=True)))
        base = self.base(played, self.poses.carried_start(carriers))
        return self.poses.seen(self.angles(times)[:, None], base, carriers)

    def _judge(self, waiting: list[Target], wanted: Pose) -> dict[Target, Miss]:
        seen = self._played()
        angles = angle_between(seen.rotations, wanted.rotations)
        angles = np.where(self.is_judged(positions=False), angles, 0)
        distances = np.linalg.norm(seen.positions - wanted.positions, axis=-1)
        distances = np.where(self.is_judged(positions=True) & (self.slack > 0), distances, 0)
        reach = self.slack + _noise(abs(wanted.positions).max(axis=(0, 2)))
        misses = {}
        for target in waiting:
            place = self._places[target]
            if angles[:, place].max() > self.tolerance or target in self._lock_notes:
                step = angles[:, place].argmax()
                misses[target] = Miss(self.checked[step], angle=angles[step, place])
            elif distances[:, place].max() > reach[place]:
                step = distances[:, place].argmax()
                misses[target] = Miss(self.checked[step], distance=distances[step, place])
        return misses

    def _refine(self, target: Target, miss: Miss) -> bool:
        place = self._places[target]
        self.is_corrected[place] = True
        is_stuck = self._is_hopeless[place] or target in self._lock_notes
        return self.tries < TRIES and not is_stuck

    @property
    def _share(self) -> float:
        """Errors add up along a chain, so later tries are finer."""
        return SHARE / max(self.tries, 1) ** 2

    def _location_slack(self) -> Array:
        """The slack in the units of the location, but no finer than float32 can hold that."""
        shortest = np.linalg.svd(self.poses.to_locations, compute_uv=False)[:, -1]
        noise = _noise(abs(self.poses.mounts.locations).max(axis=1))
        return np.maximum(self.slack * shortest, noise)


def _noise(sizes: Array) -> Array:
    """How far a chain of float32 matrices may misplace points that are this far out."""
    return 10 * ROUNDING * (1 + sizes)
