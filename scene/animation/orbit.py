"""Key a turn about a line over a range of frames."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import PoseBone

from ...core import RotationError, matrix_from_axis_angle
from ...core.animation.fitting import Fitted, fit
from ...core.animation.quantities import PointQuantity, RotationQuantity
from ...core.animation.timeline import (
    BEZIER,
    END,
    STRIDE,
    TRACKS_AT_ONCE,
    Motion,
    frames_of,
    track_of,
)
from ...core.inputs import Array, ArrayLike
from ...core.matrices import angle_between
from ..ancestry import nearest_above
from ..channels import Rotations, channel_count, connected, rotation_property
from ..evaluation import current_scene, evaluated, frame_kept, go_to
from ..obstacles import held_back_note, require_posable
from ..reading import checked_frames
from ..spaces import WORLD
from ..targets import OneOrMany, Target, Targets, as_targets, label, owner, parent_of
from ..writing import checked_turn, world_axes
from .baking import KeyWriter, at_frames, key_until_right, location_maps, rotation_maps
from .transaction import Transaction

ANGLE_LIMIT = math.radians(0.1)
RADIUS_LIMIT = 1e-3
SHARE = 0.25  # of each limit, so that what rides on the target keeps to its circle too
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
    eased: bool = False,
    replace: bool = False,
) -> list[str]:
    """Key the turn of `rotate`, from the pose at `frame_start`. Returns notes as `rotate` does."""
    direction, angle, point = checked_turn(axis, angle, pivot)
    span = checked_frames([frame_start, frame_end], 1)
    if span[1] <= span[0]:
        raise RotationError("The orbit must end on a later frame than it starts")
    if abs(angle) / math.tau > min(MAX_TURNS, MAX_TURNS_A_FRAME * (span[1] - span[0])):
        raise RotationError(f"The limit is {MAX_TURNS:,} turns, and {MAX_TURNS_A_FRAME} a frame")
    chosen = Targets(list(dict.fromkeys(as_targets(targets))))
    require_posable(chosen)
    leaders = chosen.where(nearest_above(chosen, _carrier) < 0)
    if not len(leaders):
        return []
    with evaluated(leaders), Transaction() as transaction:
        with frame_kept() as rekeyed:
            if current_scene().frame_current_final != span[0]:  # else keep a pose not yet keyed
                go_to(span[0])
            writer = KeyWriter(transaction, replace, rekeyed)
            job = _Orbit(
                leaders, world_axes(leaders, direction, space), angle, point, span, eased, writer
            )
            missed = key_until_right(leaders, job.key, job.missed)
    return [held_back_note(target, moving=point is not None) for target in leaders.where(missed)]


def _carrier(target: Target) -> Target | None:
    """The parent, if its rotation carries the target round with it."""
    if isinstance(target, PoseBone):
        return parent_of(target) if target.bone.use_inherit_rotation else owner(target)
    return None if target.parent_type == "VERTEX" else parent_of(target)


class _Orbit:
    def __init__(
        self,
        targets: Targets,
        axes: Array,
        angle: float,
        pivot: Array | None,
        span: Array,
        eased: bool,
        writer: KeyWriter,
    ) -> None:
        self.targets, self.angle, self.pivot = targets, angle, pivot
        self.span, self.eased, self.writer = span, eased, writer
        self.axes = np.broadcast_to(axes, (len(targets), 3))
        self.start, self.channels = WORLD.rotations(targets), Rotations.of(targets)
        self.rotation_maps = rotation_maps(targets, WORLD)
        self.radii = np.zeros(len(targets))
        if pivot is not None:
            self.arms = targets.matrices()[:, :3, 3] - pivot
            self.radii = np.linalg.norm(np.cross(self.arms, self.axes), axis=1)
            self.radii[self.radii < 1e-6 * (1 + abs(pivot).max())] = 0
            self.location_maps = location_maps(targets)

    def key(self, mask: Array, follow_parents: bool) -> None:
        for mode, in_mode in self.channels.modes:
            for rows in _in_batches(mask & in_mode):
                self._key_rotations(rows, mode, follow_parents)
        for rows in _in_batches(mask & (self.radii > 0) & ~connected(self.targets)):
            self._key_locations(rows, follow_parents)

    def missed(self, mask: Array) -> Array:
        rows, chosen = np.flatnonzero(mask), self.targets.where(mask)
        wrong = np.zeros(len(mask), bool)
        for frame in np.linspace(
            self.span[0], self.span[1], math.ceil(np.ptp(self.span) * 1.13) + 2
        ):
            go_to(frame)
            turns = self._turns(rows, np.array(frame))
            wrong[rows] |= (
                angle_between(WORLD.rotations(chosen), turns @ self.start[rows]) > ANGLE_LIMIT
            )
            if self.pivot is not None:
                places = self._places(rows, turns)
                gap = np.linalg.norm(chosen.matrices()[:, :3, 3] - places, axis=1)
                wrong[rows] |= gap > RADIUS_LIMIT * self.radii[rows] + 1e-5 * (
                    1 + abs(places).max()
                )
        return wrong

    def _key_rotations(self, rows: Array, mode: str, follow_parents: bool) -> None:
        def sample(at: Array, frames: Array) -> Array:
            maps = self.rotation_maps[at]
            if follow_parents:
                maps = at_frames(lambda: rotation_maps(self.targets, WORLD), frames, at)
            return maps[:, 0] @ self._turns(at, frames) @ self.start[at] @ maps[:, 1]

        anchors = list(self.channels.values[rows, : channel_count(mode)])
        quantity = RotationQuantity(mode, ANGLE_LIMIT * SHARE / 4)
        fits = self._fit(rows, sample, anchors, quantity, ANGLE_LIMIT * SHARE, follow_parents)
        for row, fitted in zip(rows, fits, strict=True):
            self.writer.write(self.targets.items[row], rotation_property(mode), fitted.channels)

    def _key_locations(self, rows: Array, follow_parents: bool) -> None:
        # The fit is in units of the radius, but no finer than float32 can hold the location.
        maps = self.location_maps
        units = self.radii * np.linalg.svd(maps[..., :3], compute_uv=False)[:, -1]
        units = np.maximum(units, 2e-3 * abs(self.targets.read("location", 3)).max(axis=1))

        def sample(at: Array, frames: Array) -> Array:
            now = (
                at_frames(lambda: location_maps(self.targets), frames, at)
                if follow_parents
                else maps[at]
            )
            places = self._places(at, self._turns(at, frames))
            return ((now[..., :3] @ places[..., None])[..., 0] + now[..., 3]) / units[at, None]

        fits = self._fit(
            rows, sample, [None] * len(rows), PointQuantity(), RADIUS_LIMIT * SHARE, follow_parents
        )
        for row, fitted in zip(rows, fits, strict=True):
            for keys in fitted.channels:
                for name in keys.keys() & {"co", "handle_left", "handle_right"}:
                    keys[name][:, 1] *= units[row]
            self.writer.write(self.targets.items[row], "location", fitted.channels)

    def _fit(
        self,
        rows: Array,
        sample: Callable[[Array, Array], Array],
        anchors: list[Any],
        quantity: PointQuantity,
        tolerance: float,
        erratic: bool,
    ) -> list[Fitted]:
        motion = Motion(
            lambda times: sample(rows[track_of(times)], frames_of(times)),
            keys=np.add.outer(STRIDE * np.arange(len(rows)), self.span).ravel(),
            interpolations=np.tile([BEZIER, END], len(rows)),
            sweeps=np.tile([1.5 * abs(self.angle), 0], len(rows)),
            anchors=anchors,
            erratic=erratic,
        )
        fits = fit(motion, quantity, tolerance)
        for row, fitted in zip(rows, fits, strict=True):
            if fitted.error > tolerance / SHARE:
                raise RotationError(
                    f"{label(self.targets.items[row])} turns too fast for its keys to follow"
                )
        return fits

    def _turns(self, rows: Array, frames: Array) -> Array:
        progress = (frames - self.span[0]) / (self.span[1] - self.span[0])
        if self.eased:
            progress = progress * progress * (3 - 2 * progress)
        return matrix_from_axis_angle(self.axes[rows], self.angle * progress)

    def _places(self, rows: Array, turns: Array) -> Array:
        return self.pivot + (turns @ self.arms[rows, :, None])[..., 0]


def _in_batches(mask: Array) -> list[Array]:
    rows = np.flatnonzero(mask)
    return [rows[start : start + TRACKS_AT_ONCE] for start in range(0, len(rows), TRACKS_AT_ONCE)]
