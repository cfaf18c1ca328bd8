"""Bring targets to a goal at the current frame, by writing their channels.

Blender's own evaluation judges the result. So each target turns once, whether it follows another by
parenting or by a constraint, or does not follow at all.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core import RotationError
from ..core.channels import channels_from_matrices, matrix_from_channels, with_locks
from ..core.inputs import Array
from ..core.matrices import angle_between, applied, transposed
from .ancestry import below
from .channels import (
    ROUNDING,
    channel_count,
    location_locks,
    rotation_locks,
    rotation_property,
    tag_moved,
    with_length_of,
    write_channels,
)
from .evaluation import update
from .obstacles import active_constraints, in_ik_chain, only_transform_limits, with_transform_limits
from .solving import Mounts, Pose, Solver
from .spaces import WORLD, Space
from .targets import Targets

MAX_TURNS = 10_000  # float32 channels are a fifth of a degree apart by then
ANGLE_TOLERANCE = 5e-5  # radians; above the rounding in a long chain of float32 matrices
SAME_ANGLE = ANGLE_TOLERANCE / 10
LONGEST_STEP = math.pi / 2 + 1e-6  # along a path; short enough to tell which way it goes round
MATRICES_AT_ONCE = 100_000


@dataclass
class Goal:
    """Where targets are to go, and by which way, since the way decides the whole turns.

    `path` maps fractions of the way to matrices of shape (fractions, targets or 1, 3, 3). They are
    turns to apply if `relative`, and else the rotations to reach. `length` is in radians.
    """

    path: Callable[[Array], Array]
    length: float
    relative: bool
    space: Space = WORLD
    pivot: Array | None = None  # the world point that a relative turn is about
    positions: Array | None = None  # to reach: one for all, or one for each
    # A change of Euler values by rotation mode, taken if it reaches the goal; lock leaves a choice.
    preferred: tuple[str, Array] | None = None

    def __post_init__(self) -> None:
        if self.length > MAX_TURNS * math.tau:
            raise RotationError(f"The angle is more than the limit of {MAX_TURNS:,} turns")

    @property
    def moves(self) -> bool:
        return self.pivot is not None or self.positions is not None

    def reached_from(self, start: Pose) -> Pose:
        end = self.path(np.ones(1))[0]
        if self.relative:
            rotations = end @ start.rotations
        else:
            rotations = np.broadcast_to(end, start.rotations.shape)
        if self.pivot is not None:
            return Pose(rotations, self.pivot + applied(end, start.positions - self.pivot))
        if self.positions is not None:
            return Pose(rotations, np.broadcast_to(self.positions, start.positions.shape))
        return Pose(rotations, start.positions)


class Posing(Solver):
    """One attempt to bring evaluated targets to a goal. Each target is one sample."""

    def __init__(self, targets: Targets, goal: Goal) -> None:
        super().__init__(targets, goal.space, Mounts(targets, goal.space, moves=goal.moves))
        self.goal = goal
        self.places = np.arange(len(targets))
        self.rows_above = self.above
        self.start = self.mounts.rotations
        self.values = self.start.values.copy()
        self.locations = self.mounts.locations.copy()
        self.rotation_locks = rotation_locks(targets)
        self.location_locks = location_locks(targets)
        self.written = np.zeros(len(targets), bool)
        self.wrong_position = np.zeros(len(targets), bool)
        self._unshown = np.zeros(len(targets), bool)
        self.aim = goal.reached_from(self._read() if goal.relative else self.mounts.pose)
        # What Blender's Rotate would aim for: it takes no notice of constraints.
        self._plain_aim = goal.reached_from(self.mounts.pose)

    def run(self) -> Array:
        """Write the channels. Returns a mask of the targets that something held back."""
        everything = np.ones(len(self.targets), bool)
        self._step_plainly(everything, self._plain_aim, self.mounts)
        held = self.converge(everything)
        if self.goal.pivot is not None:
            held = self._drop_needless_moves(held)
        carried = np.zeros(len(held), bool)
        if held.any():
            if self.goal.relative:  # what hangs from a held target goes only as far as that does
                carried = below(self.above, held)
                held &= ~carried
                self._put_back(carried)
            self._step_plainly(held, self._plain_aim)
            self.converge(~held & ~carried)
        is_clamped = self.goal.relative and self._clamp()
        if held.any() or is_clamped:
            return (self.misses() > 1) & ~carried
        return held

    def undo(self) -> None:
        self._put_back(self.written)

    @cached_property
    def nudgeable(self) -> Array:
        """A lock acts as it does in Blender's Rotate, and inverse kinematics is left to itself."""
        is_locked = self.rotation_locks[0].any(axis=1) | (
            self.moves & self.location_locks.any(axis=1)
        )
        is_constrained = np.array([bool(active_constraints(target)) for target in self.targets])
        in_chain = np.array([in_ik_chain(target) for target in self.targets])
        return (is_constrained | ~is_locked) & ~in_chain

    def rows_of(self, places: Array) -> Array:
        return places

    def store(self, rows: Array, channels: Pose) -> None:
        for mode, in_mode in self.start.modes:
            if (part := in_mode[rows]).any():
                values = self._values(mode, rows[part], channels.rotations[part])
                self.values[rows[part], : channel_count(mode)] = values
        if self.moves:
            old = self.mounts.locations[rows]
            stays = self.location_locks[rows] | (abs(channels.positions - old) < ROUNDING)
            self.locations[rows] = np.where(stays, old, channels.positions)
        self._unshown[rows] = True

    def show(self, rows: Array) -> None:
        self._write()
        self.seen = self._read()

    def misses(self) -> Array:
        tolerance = ANGLE_TOLERANCE + ROUNDING * abs(self.values).max()
        misses = angle_between(self.seen.rotations, self.aim.rotations) / tolerance
        if not self.moves:
            return misses
        size = 1 + np.linalg.norm(self.aim.positions, axis=1)
        if self.goal.pivot is not None:
            size += np.linalg.norm(self.goal.pivot)
        gaps = np.linalg.norm(self.seen.positions - self.aim.positions, axis=1)
        self.wrong_position = gaps > tolerance * size
        return np.maximum(misses, gaps / (tolerance * size))

    def _step_plainly(self, chosen: Array, aim: Pose, mounts: Mounts | None = None) -> None:
        """Solve as if there were no constraints."""
        mounts = mounts or Mounts(self.targets, self.space, moves=self.moves)
        self.seen = mounts.pose
        self.before = mounts.before.copy()
        self.step(chosen, aim)

    def _drop_needless_moves(self, held: Array) -> Array:
        """Take back the moves of targets that a constraint above them has carried round.

        Under a flat parent such a move does not show, so nothing else would find it.
        """
        is_unturned = (self.values == self.start.values).all(axis=1)
        has_moved = (self.locations != self.mounts.locations).any(axis=1)
        needless = is_unturned & has_moved & ~held
        if not needless.any():
            return held
        self._put_back(needless)
        return self.converge(np.ones(len(held), bool))

    def _clamp(self) -> bool:
        """Keep to limits that have Affect Transform, as Blender's Rotate does. Says if any do."""
        limited = with_transform_limits(self.targets) & self.written
        if not limited.any():
            return False
        # With only those limits at work, what is seen is what the channels are to hold.
        with only_transform_limits(self.targets.where(limited)):
            update()
            self._step_plainly(limited, self._read())
        self.show(self.places)
        return True

    def _values(self, mode: str, rows: Array, rotations: Array) -> Array:
        """Channel values for these rotations, with the whole turns that the goal's path makes."""
        old = self.start.values[rows, : channel_count(mode)]
        new = with_length_of(self._followed(mode, rows, rotations, old), old, mode)

        def prefer(values: Array, otherwise: Array) -> Array:
            same = angle_between(matrix_from_channels(values, mode), rotations) < SAME_ANGLE
            return np.where(same[:, None], values, otherwise)

        if self.goal.preferred and self.goal.preferred[0] == mode:
            new = prefer(old + self.goal.preferred[1], new)
        if self.written.any() or self.above[rows[0]] >= 0:
            # If another target has carried this one to the goal, it makes no turns of its own.
            new = prefer(old, new)
        locks, lock_4d = self.rotation_locks
        if locks[rows].any():
            new = with_locks(new, old, mode, locks[rows], lock_4d[rows])
        return np.where(abs(new - old) < ROUNDING, old, new)

    def _followed(self, mode: str, rows: Array, rotations: Array, values: Array) -> Array:
        """Where `values` end up, when they follow the goal's path to these rotations."""
        steps = math.ceil(self.goal.length / LONGEST_STEP)
        if steps <= 1:
            return channels_from_matrices(rotations[None], mode, values)[0]

        def path(fractions: Array) -> Array:
            matrices = self.goal.path(fractions)
            own = matrices if matrices.shape[1] == 1 else matrices[:, rows]
            return transposed(self.before[rows]) @ own

        start = transposed(path(np.ones(1))[0]) @ rotations
        pieces = min(steps, math.ceil(steps * len(rows) / MATRICES_AT_ONCE))
        for fractions in np.array_split(np.arange(1, steps + 1) / steps, pieces):
            values = channels_from_matrices(path(fractions) @ start, mode, values)[-1]
        return values

    def _put_back(self, chosen: Array) -> None:
        self.values[chosen] = self.start.values[chosen]
        self.locations[chosen] = self.mounts.locations[chosen]
        self._unshown |= chosen
        self._write()
        self.written = self.written & ~chosen

    def _write(self) -> None:
        changed = (self.values != self.start.values).any(axis=1)
        changed |= (self.locations != self.mounts.locations).any(axis=1)
        # A target that is only carried along is not touched, and so gets no automatic key.
        chosen = self._unshown & (changed | self.written | (self.above < 0))
        if self.moves:
            write_channels(self.targets.where(chosen), "location", self.locations[chosen])
        for mode, in_mode in self.start.modes:
            values = self.values[chosen & in_mode, : channel_count(mode)]
            write_channels(self.targets.where(chosen & in_mode), rotation_property(mode), values)
        tag_moved(self.targets.where(chosen))
        self.written |= chosen
        self._unshown[:] = False
        update()

    def _read(self) -> Pose:
        rotations = self.space.rotations(self.targets)
        if self.moves:
            return Pose(rotations, self.space.positions(self.targets))
        return Pose(rotations, np.zeros((len(self.targets), 3)))
