"""Key a turn about a line over a range of frames."""

import math
from collections.abc import Iterator

import numpy as np

from ...core import RotationError
from ...core.animation.keys import ALIGNED, BEZIER, Keys, linear_keys
from ...core.animation.timeline import END, STRIDE, TRACKS_AT_ONCE, Motion, track_of
from ...core.channels import matrix_from_channels
from ...core.inputs import Array, ArrayLike
from ...core.matrices import angle_between
from ..ancestry import nearest_above, turning_parent
from ..channels import channel_count, rotation_locks, rotation_property
from ..evaluation import current_scene, evaluated
from ..hierarchy import seen_carriers
from ..obstacles import require_posable
from ..reading import checked_frames
from ..solving import Pose
from ..targets import OneOrMany, Targets, unique_targets
from .baking import KeyWriter, key_marks
from .corrections import Corrections
from .keyed_turn import KeyedTurn, NewKeys
from .player import Player, scene_frames
from .progress import Progress
from .turned_poses import TurnedPoses, checked_line

ANGLE_LIMIT = math.radians(0.1)
RADIUS_LIMIT = 1e-3  # as a part of the radius
ON_THE_LINE = 2e-6  # a radius that is only rounding, as a part of the distance from the origin
SAME_ANGLE = 1e-4  # radians
MEASURED_STEP = 0.5  # radians of the turn, at most, between the first measurements
MAX_TURNS_A_FRAME = 10
MAX_TURNS = 1000  # beyond which float32 angles are too coarse for ANGLE_LIMIT


def orbit(
    targets: OneOrMany,
    axis: ArrayLike,
    angle: float,
    frame_start: float,
    frame_end: float,
    *,
    pivot: ArrayLike | None = None,
    space: str = "WORLD",
    line: str = "PARENT",
    eased: bool = False,
    replace: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Key the turn of `rotate`, in radians, from the pose at `frame_start` to `frame_end`.

    The line is taken as it stands at the current frame. It then rides on each target's PARENT, or
    stays fixed in the WORLD. Returns a note for each target that missed and is left as it was.
    Raises RotationError for bad input, for keys in the range unless `replace` is set, and if
    locks hold every target.
    """
    about, angle = checked_line(axis, angle, pivot, space, line)
    start, end = checked_frames([frame_start, frame_end], 1).tolist()
    if end <= start:
        raise RotationError("The orbit must end on a later frame than it starts")
    if abs(angle) / math.tau > min(MAX_TURNS, MAX_TURNS_A_FRAME * (end - start)):
        raise RotationError(f"The limit is {MAX_TURNS:,} turns, and {MAX_TURNS_A_FRAME} a frame")
    chosen = unique_targets(targets)
    require_posable(chosen)
    leaders = chosen.where(nearest_above(chosen, turning_parent) < 0)
    if not len(leaders):
        return []
    with evaluated(leaders):
        carriers = seen_carriers(leaders)
        # On the first frame, a pose that has not been keyed yet is the one to start from.
        is_at_start = current_scene().frame_current_final == start
        poses = TurnedPoses(about, carriers, leaders) if is_at_start else None
    with Player(leaders) as player:
        for view in player.visit(scene_frames(np.array([start]))):
            poses = poses or TurnedPoses(about, carriers, view(leaders))
        assert poses is not None
        job = _Orbit(leaders, poses, player, progress, angle, (start, end), eased)
        return list(job.run(overwrite=replace).values())


class _Orbit(KeyedTurn):
    def __init__(
        self,
        targets: Targets,
        poses: TurnedPoses,
        player: Player,
        progress: Progress | None,
        angle: float,
        span: tuple[float, float],
        eased: bool,
    ) -> None:
        super().__init__(targets, poses, player, progress)
        self.angle = angle
        self.start, self.end = span
        self.eased = eased
        self.tolerance = ANGLE_LIMIT
        radii = poses.radii(poses.start.positions)
        is_on_line = radii < ON_THE_LINE * (1 + abs(poses.start.positions).max(axis=1))
        self.slack = np.where(is_on_line, 0, RADIUS_LIMIT * radii)
        marks = np.append(key_marks(targets), np.linspace(*span, 8)).clip(*span)
        self.checked = self.times_to_check(marks)

    def angles(self, times: Array) -> Array:
        done = (times - self.start) / (self.end - self.start)
        return self.angle * (done * done * (3 - 2 * done) if self.eased else done)

    def base(self, played: Pose, start: Pose) -> Pose:
        return start

    def motions(self, places: Array, name: str) -> Iterator[tuple[Array, Motion]]:
        mounts = self.poses.mounts
        still = mounts.locations if name == "location" else mounts.rotations.matrices
        width = 3 if name in ("location", "rotation_euler") else 4
        for first in range(0, len(places), TRACKS_AT_ONCE):
            batch = places[first : first + TRACKS_AT_ONCE]
            offsets = STRIDE * np.arange(len(batch))
            motion = Motion(
                lambda times, batch=batch: still[batch[track_of(times)]],
                keys=np.add.outer(offsets, (self.start, self.end)).ravel(),
                interpolations=np.tile([BEZIER, END], len(batch)),
                sweeps=np.zeros(2 * len(batch)),
                anchors=list(mounts.rotations.values[batch, :width]),
            )
            yield batch, motion

    def grid(self) -> Array:
        steps = max(self.end - self.start, abs(self.angle) / MEASURED_STEP, 2) * self.tries**2
        return np.linspace(self.start, self.end, math.ceil(steps) + 1)

    def rotation_keys(self, chosen: Array, corrections: Corrections | None) -> Iterator[NewKeys]:
        """A turn that one channel can hold needs no fitting."""
        chosen = chosen.copy()
        if corrections is None:
            for place, name, first, change in self._one_channel_turns(chosen):
                chosen[place] = False
                ends = zip(first, first + change, strict=True)
                yield NewKeys(place, name, [self._two_keys(*values) for values in ends])
        yield from super().rotation_keys(chosen, corrections)

    def put(self, writer: KeyWriter, new: NewKeys) -> None:
        target = self.targets.items[new.place]
        channels = dict(enumerate(new.channels))
        if (
            new.name in ("rotation_euler", "rotation_axis_angle")
            and not self.is_corrected[new.place]
        ):
            # A channel that has only to stay, and does so already, is left alone.
            old = self.reader.values(target, new.name, self.checked)
            for index, keys in enumerate(new.channels):
                heights = keys["co"][:, 1]
                if self.angle and not np.ptp(heights) and (old[:, index] == heights[0]).all():
                    del channels[index]
        writer.write(target, new.name, channels, joined=True)
        writer.transaction.show_keys(target, new.name)

    def _one_channel_turns(self, chosen: Array) -> Iterator[tuple[int, str, Array, Array]]:
        """For each such target: its place, its property, and the first values and their change."""
        rotations = self.poses.mounts.rotations
        locks = rotation_locks(self.targets)[0]
        for mode, in_mode in rotations.modes:
            places = np.flatnonzero(chosen & in_mode)
            if mode == "QUATERNION" or not len(places):
                continue
            width = channel_count(mode)
            values = rotations.values[places, :width]
            # Try one radian, each way, on each channel that is an angle.
            steps = np.eye(width)[: 1 if mode == "AXIS_ANGLE" else 3]
            steps = np.concatenate([steps, -steps])
            wanted = self.poses.rotations(places, np.ones(1), rotations.matrices[places])
            reached = matrix_from_channels(values + steps[:, None], mode)
            is_free = abs(steps) @ ~locks[places, -width:].T > 0
            holds = (angle_between(reached, wanted) < SAME_ANGLE) & is_free
            for row in np.flatnonzero(holds.any(axis=0)):
                change = self.angle * steps[holds[:, row].argmax()]
                yield places[row], rotation_property(mode), values[row], change

    def _two_keys(self, first: float, last: float) -> Keys:
        points = np.array([[self.start, first], [self.end, last]])
        if not self.eased:
            return linear_keys(*points.T)
        # Flat handles a third of the way along give just the ease of `angles`.
        reach = (self.end - self.start) / 3, 0
        return {
            "co": points,
            "handle_left": points - reach,
            "handle_right": points + reach,
            "handle_left_type": np.full((2, 1), ALIGNED),
            "handle_right_type": np.full((2, 1), ALIGNED),
        }
