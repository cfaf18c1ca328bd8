"""What a turn about a line makes of poses: as they are seen, and as a guess at their channels."""

from dataclasses import dataclass

import numpy as np

from ...core import matrix_from_axis_angle
from ...core.inputs import Array, ArrayLike, one_of
from ...core.matrices import applied, moved_points, transposed
from ..ancestry import generations, nearest_above, turning_parent
from ..hierarchy import Carriers, seen_carriers
from ..solving import Mounts, Pose
from ..spaces import WORLD
from ..targets import Targets
from ..writing import checked_turn


@dataclass(frozen=True)
class TakeLine:
    """A line as it stands when it is chosen. The pivot is in the world, and so is the axis."""

    axis: Array
    pivot: Array | None
    is_local: bool  # the axis is in each target's own axes instead
    rides: bool  # on the target's parent, rather than stay fixed in the world


def checked_line(
    axis: ArrayLike, angle: float, pivot: ArrayLike | None, space: str, line: str
) -> tuple[TakeLine, float]:
    """A caller's line and angle. Raises RotationError for bad ones."""
    direction, angle, point = checked_turn(axis, angle, pivot)
    is_local = one_of(space, ("WORLD", "LOCAL"), "space") == "LOCAL"
    rides = one_of(line, ("PARENT", "WORLD"), "line") == "PARENT"
    return TakeLine(direction, point, is_local, rides), angle


class TurnedPoses:
    """Arrays have an axis for the targets, after any for time.

    `chosen` are the carriers when the line was chosen. `standing` shows the targets at the start.
    """

    def __init__(self, line: TakeLine, chosen: Carriers, standing: Targets) -> None:
        self.line = line
        self.mounts = Mounts(standing, WORLD, moves=False)
        self.start = Pose(WORLD.rotations(standing), WORLD.positions(standing))
        self.carriers = seen_carriers(standing)
        self.to_locations = np.linalg.inv(self.carriers.moving[:, :3, :3])
        self._chosen = chosen
        # The line rides on what carries the topmost of the targets that turn together.
        above = nearest_above(standing)
        self._is_carried = above >= 0
        self._tops = np.arange(len(standing))
        for generation in generations(above)[1:]:
            self._tops[generation] = self._tops[above[generation]]
        self.axes, self.pivots = self._lines(self.carriers, self.start.rotations)

        # The guess turns the channels from the left, and about an own axis from the right.
        deltas = self.mounts.rotations.deltas
        before = self.carriers.turning if deltas is None else self.carriers.turning @ deltas
        self._left_axes = _carried_axes(transposed(before), self.axes)
        self._left_rates = np.ones(len(standing))
        if line.is_local:
            self._right_axes = _carried_axes(self.mounts.after, line.axis)
            # From the left, it then only takes back the turn of the target above.
            above = nearest_above(standing, turning_parent)
            self._left_axes = _carried_axes(transposed(before), self.axes[above])
            self._left_rates = np.where(above >= 0, -1, 0)

    def radii(self, positions: Array) -> Array:
        """How far these world positions are from the line. With no pivot they are all on it."""
        if self.line.pivot is None:
            return np.zeros(positions.shape[:-1])
        return np.linalg.norm(np.cross(positions - self.pivots, self.axes), axis=-1)

    def carried_start(self, carriers: Carriers) -> Pose:
        """Where the start's pose is taken by these carriers."""
        turns, moves = self._travel(self.carriers, carriers)
        return Pose(turns @ self.start.rotations, moved_points(moves, self.start.positions))

    def seen(self, angles: Array, base: Pose, carriers: Carriers) -> Pose:
        """World poses, turned about the line as it stands with these carriers."""
        axes, pivots = self._lines(carriers, base.rotations)
        turns = matrix_from_axis_angle(axes, angles)
        return Pose(turns @ base.rotations, pivots + applied(turns, base.positions - pivots))

    def rotations(self, places: Array, angles: Array, base: Array) -> Array:
        """The guess: rotation channels, turned about the line as it lay in them at the start."""
        left = matrix_from_axis_angle(self._left_axes[places], angles * self._left_rates[places])
        if self.line.is_local:
            return left @ base @ matrix_from_axis_angle(self._right_axes[places], angles)
        return left @ base

    def locations(self, places: Array, angles: Array, base: Array) -> Array:
        """The same for location channels."""
        offsets = base - self.mounts.locations[places]
        arms = self.start.positions[places] - self.pivots[places]
        arms = arms + applied(self.carriers.moving[places, :3, :3], offsets)
        angles = np.where(self._is_carried[places], 0, angles)
        swings = applied(matrix_from_axis_angle(self.axes[places], angles), arms) - arms
        return base + applied(self.to_locations[places], swings)

    def _lines(self, carriers: Carriers, rotations: Array) -> tuple[Array, Array]:
        """World axes and pivots, for targets with these carriers and rotations."""
        axes = np.broadcast_to(self.line.axis, rotations.shape[:-1])
        pivots = np.broadcast_to(0.0 if self.line.pivot is None else self.line.pivot, axes.shape)
        if self.line.rides:
            turns, moves = self._travel(self._chosen, carriers)
            axes = _carried_axes(turns, axes)
            pivots = moved_points(moves, pivots)
        if self.line.is_local:
            axes = applied(rotations, self.line.axis)
        return axes, pivots

    def _travel(self, old: Carriers, new: Carriers) -> tuple[Array, Array]:
        """The rotations and the 4x4 matrices by which what rides on the carriers has gone."""
        turns = new.turning @ transposed(old.turning)
        moves = new.moving @ np.linalg.inv(old.moving)
        return turns[..., self._tops, :, :], moves[..., self._tops, :, :]


def _carried_axes(orthogonal: Array, axes: Array) -> Array:
    """The axes of the same turns, seen through these matrices. A mirror reverses a turn."""
    return applied(orthogonal, axes) * np.linalg.det(orthogonal)[..., None]
