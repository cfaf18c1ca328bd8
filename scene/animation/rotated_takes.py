"""Turn an existing animation, all of it or a range of it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
from bpy.types import FCurve, FModifierCycles

from ...core import RotationError
from ...core.animation.fitted import Fitted
from ...core.animation.keys import BEZIER, GENERATED, KEYFRAME, Keys
from ...core.animation.poses import fit_poses
from ...core.animation.quantities import PointQuantity
from ...core.animation.timeline import END, STRIDE, Motion, by_track
from ...core.animation.tracks import Track, TrackBatch, batches
from ...core.inputs import Array, ArrayLike
from ..ancestry import generations, nearest_above, turning_parent
from ..channels import rotation_property
from ..evaluation import current_scene, evaluated
from ..hierarchy import seen_carriers
from ..obstacles import require_posable
from ..reading import checked_frames
from ..solving import Pose
from ..targets import OneOrMany, Target, Targets, label, unique_targets
from .baking import KeyWriter, key_marks
from .curves import keys_with_defaults, read_played_keys
from .judging import DEFAULT_TOLERANCE, checked_aim, checked_times
from .keyed_turn import KeyedTurn, NewKeys
from .player import Player, key_times, scene_frames
from .progress import Progress
from .transaction import Transaction
from .turned_poses import TurnedPoses, checked_line

MAX_TURNS = 10  # a take looks the same after each, and a range has one frame to make them in


def rotate_animation(
    targets: OneOrMany,
    axis: ArrayLike,
    angle: float,
    *,
    pivot: ArrayLike | None = None,
    space: str = "WORLD",
    line: str = "WORLD",
    frame_start: float | None = None,
    frame_end: float | None = None,
    keep: str = "MOTION",
    tolerance: float = DEFAULT_TOLERANCE,
    progress: Progress | None = None,
) -> list[str]:
    """Apply the turn of `rotate` at every frame, or from `frame_start` to `frame_end`.

    `keep` is MOTION, which holds to `tolerance` between keys too, or POSES, which adds no keys.
    `line` is as for `orbit`. Angles are in radians. Returns notes, with one for each target that
    missed and is left as it was.
    Raises RotationError for bad input, and if locks hold every target.
    """
    about, angle = checked_line(axis, angle, pivot, space, line)
    keeps_poses, tolerance = checked_aim(keep, tolerance)
    start = -math.inf if frame_start is None else float(checked_frames([frame_start], 1)[0])
    end = math.inf if frame_end is None else float(checked_frames([frame_end], 1)[0])
    if end < start:
        raise RotationError("The range must not end before it starts")
    if abs(angle) > MAX_TURNS * math.tau:
        raise RotationError(f"The angle is more than the limit of {MAX_TURNS} turns")
    chosen = unique_targets(targets)
    require_posable(chosen)
    if not about.is_local:  # the others are carried round
        chosen = chosen.where(nearest_above(chosen, turning_parent) < 0)
    if not len(chosen) or angle == 0:
        return []
    with evaluated(chosen):
        carriers = seen_carriers(chosen)
    scene = current_scene()
    scene_range = key_times(np.array([scene.frame_start, scene.frame_end]))
    marks = np.union1d(key_marks(chosen), scene_range)
    with Player(chosen) as player:
        first = start if math.isfinite(start) else min(end, marks[0])
        (poses,) = [
            TurnedPoses(about, carriers, view(chosen))
            for view in player.visit(scene_frames(np.array([first])))
        ]
        job = _Rotation(
            chosen, poses, player, progress, angle, (start, end), marks, keeps_poses, tolerance
        )
        missed = job.run(overwrite=True)
    baked = [target for target in job.baked if target not in missed]
    return [*missed.values(), *map(_baked_note, baked)]


class _Rotation(KeyedTurn):
    def __init__(
        self,
        targets: Targets,
        poses: TurnedPoses,
        player: Player,
        progress: Progress | None,
        angle: float,
        span: tuple[float, float],
        marks: Array,
        keeps_poses: bool,
        tolerance: float,
    ) -> None:
        super().__init__(targets, poses, player, progress)
        self.angle = angle
        self.start, self.end = span
        self.keeps_poses = keeps_poses
        self.tolerance = tolerance
        self.baked: dict[Target, None] = {}
        # The turn comes in over the frame before the range, and goes out over the one after it.
        edges = np.array([self.start - 1, self.start, self.end, self.end + 1])
        self.edges = edges[np.isfinite(edges)]
        self.marks = np.union1d(marks, self.edges)
        if keeps_poses:
            self._pose_times = {
                positions: [self._own_poses(target, positions) for target in targets]
                for positions in (False, True)
            }
            every = np.concatenate(self._pose_times[False] + self._pose_times[True])
            self.checked = checked_times(every, between=False)
        else:
            times = self._on_near_marks(self.times_to_check(self.marks))
            self.checked = np.union1d(times, self.edges)

        self.slack = np.zeros(len(targets))
        if poses.line.pivot is not None:
            radii = poses.radii(self.original.positions).max(axis=0)
            # An angle's worth of the radius, but a long path is held as tightly as a short one.
            self.slack = self.tolerance * radii.clip(max=1)

    def angles(self, times: Array) -> Array:
        outside = np.maximum(self.start - times, times - self.end)
        return self.angle * (1 - outside).clip(0, 1)

    def base(self, played: Pose, start: Pose) -> Pose:
        return played

    def motions(self, places: Array, name: str) -> Iterator[tuple[Array, Motion]]:
        place_of = {self._track(place, name): place for place in places}
        for tracks in batches(list(place_of)):
            batch = np.array([place_of[track] for track in tracks])
            played = TrackBatch(tracks, splined=self.keeps_poses)
            motion = played.motion(played.mode, with_easing=self.keeps_poses)
            if name == "location":
                motion.sample = played.values
                motion.sweeps[:] = 0
            # Start on the old values, with their whole turns and their sign.
            motion.anchors = [played.at_keys[track.start] for track in by_track(motion.keys)]
            yield batch, self._with_edges(motion)

    def fitted(self, motion: Motion, quantity: PointQuantity, tolerance: float) -> list[Fitted]:
        if self.keeps_poses:
            return fit_poses(motion, quantity)
        return super().fitted(motion, quantity, tolerance)

    def is_judged(self, *, positions: bool) -> Array:
        if not self.keeps_poses:
            return super().is_judged(positions=positions)
        judged = np.array([np.isin(self.checked, times) for times in self._pose_times[positions]])
        # Between the keys of the target above, nothing is promised.
        above = nearest_above(self.targets)
        for generation in generations(above)[1:]:
            judged[generation] &= judged[above[generation]]
        return judged.T

    def grid(self) -> Array:
        marks = self.marks[(self.marks >= self.start - 1) & (self.marks <= self.end + 1)]
        count = self.tries**2
        steps = np.arange(math.floor(marks[0]) * count, math.ceil(marks[-1]) * count + 1) / count
        return np.union1d(steps.astype(np.float32), marks.astype(np.float32)).astype(np.float64)

    def put(self, writer: KeyWriter, new: NewKeys) -> None:
        target = self.targets.items[new.place]
        is_joined = len(self.edges) > 0 and not self.keeps_poses
        is_baked = self._is_baked(new.place, new.name)
        curves = writer.write(target, new.name, dict(enumerate(new.channels)), joined=is_joined)
        if is_baked:
            self.baked[target] = None
            for modifier in (each for curve in curves.values() for each in curve.modifiers):
                writer.transaction.set(modifier, "mute", True)
        else:
            _share_cycles(list(curves.values()), writer.transaction)

    def _is_baked(self, place: int, name: str) -> bool:
        """Whether the curves' modifiers give way to keys, as they do once they have missed."""
        curves = self.reader.curves(self.targets.items[place], name).values()
        may_bake = self.is_corrected[place] and not self.keeps_poses
        return may_bake and any(map(_is_modified, curves))

    def _track(self, place: int, name: str) -> Track:
        target = self.targets.items[place]
        curves = self.reader.curves(target, name)
        keys = self._keys(target, name)
        fill = np.array(getattr(target, name)[:])
        track = Track(
            "XYZ" if name == "location" else target.rotation_mode,
            fill,
            keys or {0: _still_keys(self.marks[[0, -1]], fill[0])},
            extrapolated={i for i, curve in curves.items() if curve.extrapolation == "LINEAR"},
        )
        is_baked = self._is_baked(place, name)
        for index, curve in curves.items():
            if is_baked or keys[index]["interpolation"].max() > BEZIER:
                track.players[index] = curve.evaluate
        if self.keeps_poses:
            times = self._pose_times[name == "location"][place]
        else:
            times = self._rewritten_times(track.key_times, place, name)
        track.span = times[0], times[-1]
        return track

    def _rewritten_times(self, own: Array, place: int, name: str) -> Array:
        """From the old key before the range to the one after it, so as to join them there."""
        times = np.union1d(own, self.edges)
        if self.is_corrected[place]:  # a parent may move where the target has no keys
            times = np.union1d(times, self.marks[[0, -1]])
        if self.tries > 1 or self._is_baked(place, name):
            return times
        first = own[own <= self.start - 1].max(initial=-np.inf)
        last = own[own >= self.end + 1].min(initial=np.inf)
        first = first if np.isfinite(first) else self.start - 1
        last = last if np.isfinite(last) else self.end + 1
        return times[(times >= first) & (times <= last)]

    def _own_poses(self, target: Target, positions: bool) -> Array:
        """The times of the key poses in the range. With none there, the range's ends stand in."""
        name = "location" if positions else rotation_property(target.rotation_mode)
        every = self._keys(target, name).values()
        own = [keys["co"][keys["type"][:, 0] != GENERATED, 0] for keys in every]
        times = np.unique(np.concatenate([[], *own]))
        times = times[(times >= self.start) & (times <= self.end)]
        if len(times):
            return times
        return np.union1d(self.edges, self.marks[[0, -1]].clip(self.start - 1, self.end + 1))

    def _keys(self, target: Target, name: str) -> dict[int, Keys]:
        try:
            curves = self.reader.curves(target, name)
            return {index: read_played_keys(curve) for index, curve in curves.items()}
        except RotationError as error:
            raise RotationError(f"{label(target)} {error}") from None

    def _with_edges(self, motion: Motion) -> Motion:
        """The motion with a key at each edge of the range that its tracks reach."""
        if not len(self.edges):
            return motion
        edges = np.add.outer(STRIDE * np.arange(len(motion.anchors)), self.edges).ravel()
        before = np.searchsorted(motion.keys, edges, side="right") - 1
        keys = np.union1d(motion.keys, edges[motion.interpolations[before] != END])
        rows = np.searchsorted(motion.keys, keys, side="right") - 1
        styles = {name: each[rows] for name, each in motion.styles.items()}
        styles["type"][np.isin(keys, edges) & (styles["type"][:, 0] == GENERATED)] = KEYFRAME
        interpolations = motion.interpolations[rows]
        return replace(
            motion,
            keys=keys,
            interpolations=interpolations,
            sweeps=motion.sweeps[rows],
            styles=styles,
        )

    def _on_near_marks(self, times: Array) -> Array:
        """Between keys a frame apart an importer's flip may play, which is not to be kept."""
        before = self.marks[np.searchsorted(self.marks, times, side="right") - 1]
        after = self.marks[np.searchsorted(self.marks, times)]
        return np.where(after - before <= 1, before, times)


def _still_keys(times: Array, value: float) -> Keys:
    return keys_with_defaults({"co": np.column_stack([times, np.full(len(times), value)])})


def _share_cycles(curves: list[FCurve], transaction: Transaction) -> None:
    """A turn mixes the channels, so a cycle that travels on one must now travel on all."""
    cycles = {curve: _cycles_of(curve) for curve in curves}
    present = [each for each in cycles.values() if each]
    if not present:
        return
    model = max(present, key=lambda each: each.mode_after == "REPEAT_OFFSET")
    for curve, modifier in cycles.items():
        if modifier is None and not len(curve.modifiers):
            modifier = curve.modifiers.new("CYCLES")
            transaction.on_undo(curve.modifiers.remove, modifier)
        if modifier:
            transaction.set(modifier, "mode_before", model.mode_before)
            transaction.set(modifier, "mode_after", model.mode_after)


def _cycles_of(curve: FCurve) -> FModifierCycles | None:
    found = (each for each in curve.modifiers if each.type == "CYCLES" and not each.mute)
    return cast(FModifierCycles | None, next(found, None))


def _is_modified(curve: FCurve) -> bool:
    return any(not modifier.mute for modifier in curve.modifiers)


def _baked_note(target: Target) -> str:
    return (
        f"{label(target)}: its curves' modifiers are now muted, and keyed over the scene's frames"
    )
