"""One target's rotation curves in one clip, read into a track."""

from dataclasses import dataclass

import numpy as np
from bpy.types import ActionConstraint, FCurve, NlaStrip, Object

from ...core.animation.fitted import Fitted
from ...core.animation.tracks import Track
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ...core.matrices import angle_between
from ..animation.actions import Clip
from ..animation.clips import Animation, Use
from ..animation.curves import play_curves, plays, read_played_keys
from ..channels import rest_values, rotation_property
from ..evaluation import current_scene
from ..targets import Target
from .cycles import Beyond, modifiers_of, shared_beyond, try_out

# Where curves are compared past their keys: in these laps on either side, at these fractions.
_LAPS = np.array([-7, -3, -2, -1, 1, 2, 3, 7])
_FRACTIONS = np.arange(0.07, 1, 0.113)


@dataclass(eq=False, slots=True)
class Source:
    clip: Clip
    name: str  # the property that the curves animate
    curves: dict[int, FCurve]
    track: Track
    uses: list[Use]
    key_count: int
    beyond: Beyond | None = None  # None once all that plays has been taken into the track

    @property
    def is_in_mix(self) -> bool:
        return any(use.is_in_mix for use in self.uses)

    def bake(self, obj: Object) -> None:
        """Cover every time that is played, as new curves could not go on as these do."""
        self.beyond = None
        self.track.span = ()
        times = [*self.track.key_times[[0, -1]], *_played_times(obj, self.uses)]
        self.track.span = float(np.floor(min(times))), float(np.ceil(max(times)))
        for index, curve in self.curves.items():
            if modifiers_of(curve):
                self.track.players[index] = curve.evaluate

    def carries_over(
        self, fitted: Fitted, mode: str, obj: Object, tolerance: float, *, at_keys: bool
    ) -> bool:
        """Whether the fit goes on as these curves do. May drop an offset of whole turns."""
        if self.beyond is None or not self.beyond.has_offset:
            return True
        key_times = fitted.times
        length = max(np.ptp(key_times), 1)
        in_one_lap = key_times[:-1] if at_keys else key_times[0] + _FRACTIONS * length
        probes = np.add.outer(_LAPS * length, in_one_lap).ravel()
        wanted = self._played(probes)
        for beyond in (self.beyond, self.beyond.without_offset()):
            played = matrix_from_channels(try_out(fitted.channels, beyond, obj, probes), mode)
            if angle_between(played, wanted).max(initial=0) <= tolerance:
                self.beyond = beyond
                return True
        return False

    def _played(self, times: Array) -> Array:
        track = self.track
        rotations = matrix_from_channels(play_curves(self.curves, track.fill, times), track.mode)
        return rotations if track.before is None else track.before @ rotations


def sources(target: Target, animation: Animation, prefix: str = "") -> list[Source]:
    """The target's rotation, or with the prefix "delta_" its delta, in each clip that keys it.

    Raises RotationError with a reason that is worded to follow the target's name.
    """
    mode = target.rotation_mode
    name = prefix + rotation_property(mode)
    keying = animation.keying(target, name)
    if not keying:
        return []
    rest = np.array(rest_values(mode), np.float64)
    # A channel that a clip leaves unkeyed keeps the target's value. But if another clip moves that
    # channel, the value is only an accident of the playhead, and rest is taken in its place.
    own = np.array(getattr(target, name)[:], np.float64)
    for clip, curves in keying.items():
        if any(use.is_in_mix and use.role != "CONSTRAINT" for use in animation.uses_by_clip[clip]):
            moved = [index for index, curve in curves.items() if index < len(own) and plays(curve)]
            own[moved] = rest[moved]

    found = []
    for clip, present in keying.items():
        usable = {i: curve for i, curve in present.items() if i < len(rest) and not curve.is_empty}
        # Curves that are all muted are converted as they are, and stay muted.
        curves = {index: curve for index, curve in usable.items() if not curve.mute} or usable
        if not curves:
            continue
        uses = animation.uses_by_clip[clip]
        # The NLA builds a quaternion up from rest, and an Action constraint any rotation.
        through_nla = uses[0].is_in_mix and animation.is_mixed
        from_rest = uses[0].role == "CONSTRAINT" or (mode == "QUATERNION" and through_nla)
        track = _track(mode, curves, rest if from_rest else own)
        key_count = sum(len(keys["co"]) for keys in track.curves.values())
        source = Source(clip, name, curves, track, uses, key_count, shared_beyond(curves, track))
        if source.beyond is None:
            source.bake(animation.obj)
        found.append(source)
    return found


def _track(mode: str, curves: dict[int, FCurve], fill: Array) -> Track:
    track = Track(mode, fill, {})
    for index, curve in curves.items():
        track.curves[index] = read_played_keys(curve)
        if curve.extrapolation == "LINEAR":
            track.extrapolated.add(index)
        if "easing" in track.curves[index]:
            track.players[index] = curve.evaluate
    return track


def _played_times(obj: Object, uses: list[Use]) -> list[float]:
    times = list(uses[0].clip.action.frame_range[:])
    for use in uses:
        holder = use.holder
        if isinstance(holder, NlaStrip):
            times += holder.action_frame_start, holder.action_frame_end
        elif isinstance(holder, ActionConstraint):
            times += holder.frame_start, holder.frame_end
        elif holder:
            for scene in obj.users_scene or [current_scene()]:
                frames = [scene.frame_start, scene.frame_end]
                if scene.use_preview_range:
                    frames += scene.frame_preview_start, scene.frame_preview_end
                stretch = scene.render.frame_map_old / scene.render.frame_map_new
                times += [frame * stretch for frame in frames]
    return times
