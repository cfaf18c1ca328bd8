"""Find the channels that show wanted poses, through parents and constraints.

Posing and keying share this. It works on samples: a sample is one target at one frame.

A target is seen with the rotation `before @ channels @ after`. `before` comes from its parents and
its delta, and `after` from mirrors and the space. The solver starts from that formula, lets Blender
show the result, and takes `before` from what it sees. That covers moving parents, and constraints
that act as parents. For anything else it nudges the channels, sees what each nudge does, and goes
on by Newton's method.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core import axis_angle_from_matrix, matrix_from_axis_angle
from ..core.channels import matrix_from_channels
from ..core.inputs import Array
from ..core.matrices import applied, moved_points, transposed
from .ancestry import below, generations, nearest_above, turning_parent
from .channels import Rotations, channel_count, locations
from .hierarchy import location_carriers
from .spaces import LOCAL_SPACES, Space, is_identity, product
from .targets import Targets

GAIN = 0.5  # a round makes progress if it shrinks some target's miss to this part
PATIENCE = 2  # rounds without progress that Newton's method is given
NUDGE = 0.05  # radians or Blender units: far above rounding, yet small enough to act linearly
FAINT = 0.01  # a channel that shows less than this part of its change counts as having no effect


@dataclass
class Pose:
    """Rotations as (n, 3, 3), and positions or locations as (n, 3)."""

    rotations: Array
    positions: Array

    def take(self, rows: Array) -> "Pose":
        return Pose(self.rotations.take(rows, axis=0), self.positions.take(rows, axis=0))


class Mounts:
    """How the channels of targets show in a space by their parents alone, as those stand now.

    Unless the targets are to move, their positions count as zero.
    """

    def __init__(self, targets: Targets, space: Space, *, moves: bool) -> None:
        self.moves = moves
        self.rotations = Rotations.of(targets)
        self.locations = targets.read("location", 3)
        self.before, self.after = space.channel_maps(targets, self.rotations.deltas)
        rotations = product(self.before, self.rotations.matrices, self.after)
        self.pose = Pose(rotations, np.zeros((len(targets), 3)))
        if moves:
            carriers = location_carriers(targets)
            if space.name != "WORLD":
                carriers = np.linalg.inv(space.to_world(targets)) @ carriers
            self.pose.positions = moved_points(carriers, locations(targets))
            # The change of location that makes a unit step along each axis of `before`.
            self.strides = self.before
            if not is_identity(carriers[:, :3, :3]):
                self.strides = np.linalg.solve(carriers[:, :3, :3], self.before)


class Solver(ABC):
    """Brings `seen` to `aim`. A subclass holds the channels, and shows them in Blender.

    `rows` are always all the samples of some targets, and `chosen` is a mask of targets.
    """

    # These have a row for each sample.
    aim: Pose
    seen: Pose
    before: Array
    values: Array  # of the rotation channels, in four columns
    locations: Array
    places: Array  # of the sample's target
    rows_above: Array  # the sample of the target above, at the same frame

    def __init__(self, targets: Targets, space: Space, mounts: Mounts) -> None:
        self.targets = targets
        self.space = space
        self.mounts = mounts
        self.moves = mounts.moves
        is_local = space.name in LOCAL_SPACES
        self.above = np.full(len(targets), -1) if is_local else nearest_above(targets)

    @cached_property
    def nudgeable(self) -> Array:
        """A mask of the targets that Newton's method may be tried on."""
        return np.ones(len(self.targets), bool)

    @abstractmethod
    def rows_of(self, places: Array) -> Array:
        """The samples of the targets at these places."""

    @abstractmethod
    def store(self, rows: Array, channels: Pose) -> None:
        """Take new rotations and locations for the channels, as far as locks allow."""

    @abstractmethod
    def show(self, rows: Array) -> None:
        """Give Blender what was stored, and read what it shows into `seen`."""

    @abstractmethod
    def misses(self) -> Array:
        """For each target, how many times its tolerance `seen` is from `aim`."""

    def rotations(self, rows: Array) -> Array:
        """The rotations that the channels hold."""
        matrices = np.empty((len(rows), 3, 3))
        for mode, in_mode in self.mounts.rotations.modes:
            part = in_mode[self.places[rows]]
            values = self.values[rows[part], : channel_count(mode)]
            matrices[part] = matrix_from_channels(values, mode)
        return matrices

    def converge(self, chosen: Array) -> Array:
        """Improve the chosen targets while that helps. Returns a mask of those that still miss."""
        rows = self.rows_of(np.flatnonzero(chosen))
        least = np.full(len(chosen), np.inf)
        fewest = len(chosen)
        stalled = 0
        is_nudging = False
        while True:
            self.show(rows)
            misses = np.where(chosen, self.misses(), 0)
            missed = misses > 1
            if not missed.any():
                return missed
            has_gained = missed.sum() < fewest or (missed & (misses < GAIN * least)).any()
            stalled = 0 if has_gained else stalled + 1
            least = np.minimum(least, misses)
            fewest = min(fewest, missed.sum())
            nudgeable = missed & self.nudgeable
            if stalled > (PATIENCE if nudgeable.any() else 0):
                return missed

            self.measure(rows)
            is_nudging = is_nudging or stalled > 0
            if not is_nudging:
                self.step(missed, self.aim)
                continue
            # A nudge shows in all that is below its target, so those wait for their turn.
            topmost = nudgeable & ~below(self.above, missed & nudgeable)
            self.step(missed & ~nudgeable, self.aim)
            if topmost.any():
                self._newton_step(self.rows_of(np.flatnonzero(topmost)))

    def measure(self, rows: Array) -> None:
        """Take `before` from what was just shown."""
        unparented = self.rotations(rows) @ self.mounts.after[self.places[rows]]
        self.before[rows] = self.seen.rotations[rows] @ transposed(unparented)

    def step(self, chosen: Array, aim: Pose) -> None:
        """Solve the formula for the chosen targets, each after those above it."""
        has_children = np.isin(np.arange(len(chosen)), self.above)
        earlier = self.seen
        if has_children.any():
            self.seen = Pose(earlier.rotations.copy(), earlier.positions.copy())
        for depth, generation in enumerate(generations(self.above)):
            if depth > 0:
                self._carry(self.rows_of(generation), earlier)
            places = generation[chosen[generation]]
            if len(places):
                self._solve(self.rows_of(places), aim, foresee=bool(has_children[places].any()))

    def _solve(self, rows: Array, aim: Pose, *, foresee: bool) -> None:
        """With `foresee`, `seen` takes what the formula says will be seen."""
        before = self.before.take(rows, axis=0)
        after = self.mounts.after.take(self.places[rows], axis=0)
        old_locations = self.locations.take(rows, axis=0)
        wanted = aim.rotations.take(rows, axis=0)
        new = Pose(product(transposed(before), wanted, transposed(after)), old_locations)
        if self.moves:
            gaps = aim.positions[rows] - self.seen.positions[rows]
            new.positions = old_locations + self._as_locations(rows, gaps)
        self.store(rows, new)
        if foresee:
            self.seen.rotations[rows] = before @ self.rotations(rows) @ after
        if foresee and self.moves:
            strides = self.mounts.strides[self.places[rows]]
            steps = applied(np.linalg.inv(strides), self.locations[rows] - old_locations)
            self.seen.positions[rows] += applied(before, steps)

    def _carry(self, rows: Array, earlier: Pose) -> None:
        """Foresee where these samples are taken by the change of those above them."""
        above = self.rows_above[rows]
        turns = self.seen.rotations[above] @ transposed(earlier.rotations[above])
        if self.moves:
            arms = earlier.positions[rows] - earlier.positions[above]
            true_arms = arms + self._zeros[self.places[rows]] - self._zeros[self.places[above]]
            swings = applied(turns, true_arms) - true_arms
            self.seen.positions[rows] = self.seen.positions[above] + arms + swings
        turns[~self._turns_along[self.places[rows]]] = np.eye(3)
        self.seen.rotations[rows] = turns @ earlier.rotations[rows]
        self.before[rows] = turns @ self.before[rows]

    def _newton_step(self, rows: Array) -> None:
        """Nudge each channel in turn, and take the mix of nudges that comes nearest to the aim."""
        self.show(rows)
        seen = self.seen.take(rows)
        channels = Pose(self.rotations(rows), self.locations[rows])
        causes = []
        effects = []
        for nudge in NUDGE * np.eye(6)[: 6 if self.moves else 3]:
            self.store(rows, _changed(channels, nudge))
            self.show(rows)
            causes.append(_change(channels, Pose(self.rotations(rows), self.locations[rows])))
            effects.append(self._seen_change(rows, seen, self.seen.take(rows)))
        effects = np.stack(effects, axis=1)
        wanted = self._seen_change(rows, seen, self.aim.take(rows))
        # Least squares, damped so that a channel with no effect is left alone.
        normal = effects @ transposed(effects) + (FAINT * NUDGE) ** 2 * np.eye(len(causes))
        mix = np.linalg.solve(normal, effects @ wanted[..., None])[..., 0]
        self.store(rows, _changed(channels, applied(np.stack(causes, axis=2), mix)))

    def _seen_change(self, rows: Array, old: Pose, new: Pose) -> Array:
        """As `_change`, with the move in the units of the location."""
        change = _change(old, new)
        if self.moves:
            change[:, 3:] = self._as_locations(rows, change[:, 3:])
        return change

    def _as_locations(self, rows: Array, moves: Array) -> Array:
        steps = applied(transposed(self.before[rows]), moves)
        return applied(self.mounts.strides[self.places[rows]], steps)

    @cached_property
    def _turns_along(self) -> Array:
        return nearest_above(self.targets, turning_parent) == self.above

    @cached_property
    def _zeros(self) -> Array:
        """Where each target's position counts from. In space REST_WORLD each has its own zero."""
        return self.space.to_world(self.targets)[:, :3, 3]


def _change(old: Pose, new: Pose) -> Array:
    """Rows of six: the turn about the old axes as a rotation vector, and the move."""
    axes, angles = axis_angle_from_matrix(transposed(old.rotations) @ new.rotations)
    return np.hstack([axes * angles[:, None], new.positions - old.positions])


def _changed(old: Pose, change: Array) -> Pose:
    """The inverse of `_change`."""
    angles = np.linalg.norm(change[..., :3], axis=-1)
    axes = np.where(angles[..., None] > 0, change[..., :3], 1)  # any axis does for no turn
    turns = matrix_from_axis_angle(axes, angles)
    return Pose(old.rotations @ turns, old.positions + change[..., 3:])
