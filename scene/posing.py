"""Find and write the channels that bring targets to a goal.

Blender's own evaluation judges the result. Targets with no other target above them are written
first, and those below only if they were not carried along. So each turns once, whether it follows
by parenting or by a constraint, or does not follow at all.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core import RotationError
from ..core.channels import channels_from_matrices, matrix_from_channels, with_locks
from ..core.inputs import Array
from ..core.matrices import angle_between, nearest_orthogonal, solve, transposed
from .ancestry import below, nearest_above
from .channels import (
    Rotations,
    channel_count,
    connected,
    locations,
    rotation_locks,
    rotation_property,
)
from .evaluation import update
from .hierarchy import carriers, constraints_as_parent, location_carriers
from .spaces import WORLD, Space, channel_maps, unmirrored
from .targets import Targets, assign, is_constrained

MAX_TURNS = 10_000  # float32 channels are a fifth of a degree apart by then
ANGLE_TOLERANCE = 5e-5  # radians; above the rounding in a long chain of float32 matrices
_ROUNDING = 3e-7
_MATRICES_AT_ONCE = 100_000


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
    pivot: Array | None = None
    # A change of Euler values by rotation mode, taken if it reaches the goal; lock leaves a choice.
    preferred: tuple[str, Array] | None = None
    positions: Array | None = None

    @property
    def moves(self) -> bool:
        return self.pivot is not None or self.positions is not None

    def __post_init__(self) -> None:
        if self.length > MAX_TURNS * math.tau:
            raise RotationError(f"The angle is more than the limit of {MAX_TURNS:,} turns")


class Posing:
    """One attempt to bring targets to a goal. The targets must be evaluated."""

    def __init__(self, targets: Targets, goal: Goal) -> None:
        self.targets, self.goal, self.count = targets, goal, len(targets)
        self.start = Rotations.of(targets)
        self.values = self.start.values.copy()
        self.locks = rotation_locks(targets)
        self.written = np.zeros(self.count, bool)
        self.wrong_place = np.zeros(self.count, bool)

        # `seen` includes constraints. `own` is what the channels and the parents give.
        self.rest = goal.space.rest(targets)
        self.seen = goal.space.rotations(targets)
        self.start_carriers = self._carriers(targets)
        self.own = unmirrored(targets, self.start_carriers @ self.start.matrices)
        if self.rest is not None:
            self.own = self.own @ transposed(self.rest)
        self.end = goal.path(np.ones(1))[0]
        self.aim = self.end @ self.seen if goal.relative else self.end

        if goal.moves:
            self.start_locations = targets.read("location", 3)
            self.offsets = locations(targets)
            self.own_places = self._moved(_apply(location_carriers(targets), self.offsets))
            self.aim_places = self._moved(targets.matrices()[:, :3, 3])

    def run(self) -> Array:
        """Write the channels. Returns a mask of the targets that something held back."""
        # A constraint may replace the rotation, add to it, or act as a parent: try each reading.
        usual, other = ("TURN", "SET") if self.goal.relative else ("SET", "TURN")
        methods = (usual, "AS_PARENT", other, usual)
        missed, fewest, stalled = np.ones(self.count, bool), self.count, 0
        while missed.any() and stalled < len(methods):
            ready = missed & ~below(self._above, missed)
            if methods[stalled] != usual:
                ready &= self._constrained
            if ready.any():
                self._write(ready, methods[stalled])
                update()
                missed = self._missed()
            stalled = 0 if missed.sum() < fewest else stalled + 1
            fewest = min(fewest, missed.sum())
        return missed & ~below(self._above, missed)

    def undo(self) -> None:
        for mode, in_mode in self.start.modes:
            rows = self.written & in_mode
            values = self.start.values[rows, : channel_count(mode)]
            assign(self.targets.where(rows), rotation_property(mode), values)
        if self.goal.moves:
            assign(self.targets, "location", self.start_locations)
        update()

    def _write(self, mask: Array, method: str) -> None:
        chosen = self.targets.where(mask)
        carrier = self._carriers(chosen) if self.written.any() else self.start_carriers[mask]
        correction = None
        if method == "AS_PARENT":
            correction = constraints_as_parent(chosen)
            carrier = nearest_orthogonal(
                self.goal.space.from_world(chosen, correction @ carriers(chosen))
            )
        if self.goal.positions is not None:
            self.aim_places = self.own_places = self._moved(self.offsets)
        if self.goal.moves:
            self._write_locations(chosen, mask, method, correction)

        # Channels are `before @ path @ after`.
        deltas, rest = (None if m is None else m[mask] for m in (self.start.deltas, self.rest))
        if self.goal.relative:
            start = (self.own if method == "TURN" else self.seen)[mask]
        elif method == "TURN":
            start = transposed(self.seen[mask]) @ self.own[mask]
        else:
            start = np.tile(np.eye(3), (len(chosen), 1, 1))
        before, after = channel_maps(
            chosen, carrier, deltas, start if rest is None else start @ rest
        )

        for mode, in_mode in self.start.modes:
            if (rows := mask & in_mode).any():
                part = in_mode[mask]
                values = self._channels(mode, rows, before[part], after[part])
                self.values[rows, : values.shape[1]] = values
                assign(self.targets.where(rows), rotation_property(mode), values)
        self.written |= mask

    def _channels(self, mode: str, rows: Array, before: Array, after: Array) -> Array:
        old = new = self.start.values[rows, : channel_count(mode)]
        steps = max(1, math.ceil(self.goal.length / (math.pi / 2) - 1e-6))
        pieces = math.ceil(steps * len(old) / _MATRICES_AT_ONCE)
        for fractions in np.array_split(np.arange(1, steps + 1) / steps, min(pieces, steps)):
            path = self.goal.path(fractions)
            local = before @ (path if path.shape[1] == 1 else path[:, rows]) @ after
            new = channels_from_matrices(local, mode, new)[-1]

        def prefer(values: Array) -> Array:
            reached = matrix_from_channels(new, mode)
            same = angle_between(matrix_from_channels(values, mode), reached) < ANGLE_TOLERANCE / 10
            return np.where(same[:, None], values, new)

        if mode in ("QUATERNION", "AXIS_ANGLE"):
            new = _with_length_of(new, old, 0 if mode == "QUATERNION" else 1)
        if self.goal.preferred and self.goal.preferred[0] == mode:
            new = prefer(old + self.goal.preferred[1])
        if self.written.any():
            # If another target has carried this one to the goal, it makes no turns of its own.
            new = prefer(old)
        locks, lock_4d = self.locks
        if locks.any():
            new = with_locks(new, old, mode, locks[rows], lock_4d[rows])
        return np.where(abs(new - old) < _ROUNDING, old, new)

    def _write_locations(
        self, chosen: Targets, mask: Array, method: str, correction: Array | None
    ) -> None:
        carrier, start = location_carriers(chosen), self.start_locations[mask]
        if correction is None:
            goal = (self.aim_places if method == "SET" else self.own_places)[mask]
            new = start + solve(carrier[:, :3, :3], goal - _apply(carrier, self.offsets[mask]))
        else:
            gap = self.aim_places[mask] - chosen.matrices()[:, :3, 3]
            new = chosen.read("location", 3) + solve(correction @ carrier[:, :3, :3], gap)
        held = chosen.read("lock_location", 3, bool) | connected(chosen)[:, None]
        new = np.where(held | (abs(new - start) < _ROUNDING), start, new)
        for group in chosen.groups:
            group.write("location", new[group.places])  # assigning the rotation tells Blender

    def _missed(self) -> Array:
        tolerance = ANGLE_TOLERANCE + _ROUNDING * abs(self.values).max()
        missed = angle_between(self.goal.space.rotations(self.targets), self.aim) > tolerance
        if self.goal.moves:
            gap = np.linalg.norm(self.targets.matrices()[:, :3, 3] - self.aim_places, axis=1)
            size = (
                1
                + np.linalg.norm(self.aim_places, axis=1)
                + np.linalg.norm(self.goal.pivot if self.goal.pivot is not None else 0)
            )
            self.wrong_place = gap > tolerance * size
        return missed | self.wrong_place

    def _carriers(self, targets: Targets) -> Array:
        return nearest_orthogonal(self.goal.space.from_world(targets, carriers(targets)))

    def _moved(self, places: Array) -> Array:
        if self.goal.positions is not None:
            positions = np.broadcast_to(self.goal.positions, places.shape)
            return _apply(self.goal.space.to_world(self.targets), positions)
        return np.einsum("...ij,...j->...i", self.end, places - self.goal.pivot) + self.goal.pivot

    @cached_property
    def _constrained(self) -> Array:
        return np.array([is_constrained(target) for target in self.targets])

    @cached_property
    def _above(self) -> Array:
        return nearest_above(self.targets)


def _with_length_of(new: Array, old: Array, first: int) -> Array:
    """Blender plays a quaternion or axis of any length, and keys interpolate by it: keep it."""
    wanted, actual = (np.linalg.norm(v[:, first:], axis=1, keepdims=True) for v in (old, new))
    factor = np.divide(wanted, actual, out=np.ones_like(actual), where=wanted * actual > 0)
    return np.hstack([new[:, :first], new[:, first:] * factor])


def _apply(matrices: Array, points: Array) -> Array:
    return np.einsum("nij,nj->ni", matrices[:, :3, :3], points) + matrices[:, :3, 3]
