"""One target's rotation curves in one clip: what they play, and what follows their last key."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.animation.cubics import Keys
from ...core.animation.fitting import Fitted
from ...core.animation.timeline import BEZIER
from ...core.animation.tracks import Track
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ...core.matrices import angle_between
from ..animation.actions import Clip, new_clip
from ..animation.clips import Animation, Use
from ..animation.curves import plays, read_played_keys, write_keys
from ..channels import rest_values, rotation_property
from ..targets import Target

_CYCLE_SETTINGS = ("mode_before", "mode_after", "cycles_before", "cycles_after")


@dataclass(frozen=True)
class Beyond:
    """How curves go on past their keys."""

    extrapolation: str = "CONSTANT"
    cycles: tuple[Any, ...] | None = None

    def apply(self, curve: Any) -> None:
        curve.extrapolation = self.extrapolation
        if self.cycles:
            modifier = curve.modifiers.new("CYCLES")
            for name, value in zip(_CYCLE_SETTINGS, self.cycles, strict=True):
                setattr(modifier, name, value)


@dataclass(eq=False)
class Source:
    clip: Clip
    name: str  # the property that the curves animate
    curves: dict[int, Any]
    track: Track
    uses: list[Use]
    beyond: Beyond | None  # None once all that matters has been baked into the track

    def bake(self, obj: Any) -> None:
        """Cover every frame that is played with keys, as the curves cannot go on by themselves."""
        self.beyond, self.track.span = None, _played_range(obj, self.uses)
        self.track.players |= {i: c.evaluate for i, c in self.curves.items() if _modifiers(c)}

    def carries_over(self, fitted: Fitted, mode: str, obj: Any, tolerance: float) -> bool:
        """Whether the fit goes on as these curves do. May drop an offset of whole turns."""
        if self.beyond is None or self.beyond == Beyond():
            return True
        cycles = self.beyond.cycles or ()
        if self.beyond.extrapolation == "CONSTANT" and "REPEAT_OFFSET" not in cycles:
            return True
        first, last = self.track.key_times[[0, -1]]
        laps = np.add.outer((0, 1, 2, 6), np.arange(0.07, 1, 0.113)).ravel() * max(last - first, 1)
        probes = np.concatenate([first - laps, last + laps])
        wanted = matrix_from_channels(_play(self.curves, self.track.fill, probes), self.track.mode)
        wanted = wanted if self.track.before is None else self.track.before @ wanted
        repeating = tuple("REPEAT" if value == "REPEAT_OFFSET" else value for value in cycles)
        for beyond in (self.beyond, Beyond(self.beyond.extrapolation, repeating or None)):
            played = matrix_from_channels(_try_out(fitted, beyond, obj, probes), mode)
            if angle_between(played, wanted).max() <= tolerance:
                self.beyond = beyond
                return True
        return False


def sources(target: Target, animation: Animation, prefix: str = "") -> list[Source]:
    """The target's rotation, or with the prefix "delta_" its delta, in each clip that keys it."""
    mode = target.rotation_mode
    name, found = prefix + rotation_property(mode), []
    for clip in animation.curves:
        present = animation.of(clip, target, name)
        present = {i: curve for i, curve in present.items() if i < len(rest_values(mode))}
        # Curves that are all muted are converted as they are, and stay muted.
        curves = {i: c for i, c in present.items() if plays(c)} or {
            i: c for i, c in present.items() if not c.is_empty
        }
        if curves:
            uses = [use for use in animation.uses if use.clip == clip]
            found.append(_source(target, animation, name, curves, uses))
    return found


def _source(
    target: Target, animation: Animation, name: str, curves: dict[int, Any], uses: list[Use]
) -> Source:
    mode, role = target.rotation_mode, uses[0].role
    through_nla = (role == "STRIP" and uses[0].is_heard) or (
        role == "ACTIVE" and animation.is_mixed
    )
    from_rest = role == "CONSTRAINT" or (mode == "QUATERNION" and through_nla)
    fill = np.array(rest_values(mode) if from_rest else getattr(target, name)[:], np.float64)
    fill[list(curves)] = 0
    keys = {index: read_played_keys(curve) for index, curve in curves.items()}
    track = Track(
        mode,
        fill,
        keys,
        extrapolated={i for i, curve in curves.items() if curve.extrapolation == "LINEAR"},
        players={i: curves[i].evaluate for i in keys if keys[i]["interpolation"].max() > BEZIER},
    )
    source = Source(uses[0].clip, name, curves, track, uses, _beyond(curves, keys))
    if source.beyond is None:
        source.bake(animation.obj)
    return source


def _beyond(curves: dict[int, Any], keys: dict[int, Keys]) -> Beyond | None:
    """What the curves have in common past their keys, if other curves could do the same."""
    modifiers = {index: _modifiers(curve) for index, curve in curves.items()}
    for modifier in (m for listed in modifiers.values() for m in listed):
        if modifier.type != "CYCLES" or modifier.use_restricted_range or modifier.use_influence:
            return None
    extrapolations = {curve.extrapolation for curve in curves.values()}
    extrapolation = "LINEAR" if "LINEAR" in extrapolations else "CONSTANT"
    if not any(modifiers.values()):
        return Beyond(extrapolation)
    moving = [index for index in curves if _moves(keys[index])] or list(curves)[:1]
    cycles = {
        tuple(getattr(m, name) for m in modifiers[index] for name in _CYCLE_SETTINGS)
        for index in moving
    }
    ends = {tuple(keys[index]["co"][[0, -1], 0]) for index in moving}
    times = np.concatenate([each["co"][:, 0] for each in keys.values()])
    if len(cycles) > 1 or ends != {(times.min(), times.max())}:
        return None
    return Beyond(extrapolation, cycles.pop() or None)


def _modifiers(curve: Any) -> list[Any]:
    return [modifier for modifier in curve.modifiers if not modifier.mute and modifier.is_valid]


def _moves(keys: Keys) -> bool:
    heights = [keys[name][:, 1] for name in ("co", "handle_left", "handle_right") if name in keys]
    return bool(np.ptp(heights))


def _played_range(obj: Any, uses: list[Use]) -> tuple[float, float]:
    frames = list(uses[0].clip.action.frame_range)
    for use in uses:
        if use.role == "ACTIVE":
            for scene in obj.users_scene or [bpy.context.scene]:
                frames += [scene.frame_start, scene.frame_end, scene.frame_current]
                if scene.use_preview_range:
                    frames += [scene.frame_preview_start, scene.frame_preview_end]
        elif use.role == "STRIP":
            frames += [use.holder.action_frame_start, use.holder.action_frame_end]
        elif use.role == "CONSTRAINT":
            frames += [use.holder.frame_start, use.holder.frame_end]
    return min(frames), max(frames)


def _play(curves: dict[int, Any], fill: Array, frames: Array) -> Array:
    values = np.tile(fill, (len(frames), 1))
    for index, curve in curves.items():
        values[:, index] = list(map(curve.evaluate, frames.tolist()))
    return values


def _try_out(fitted: Fitted, beyond: Beyond, obj: Any, frames: Array) -> Array:
    """Let Blender play the keys, in an action that is thrown away."""
    clip = new_clip(obj)
    try:
        curves = {
            index: clip.new_curve("trial", index, None) for index in range(len(fitted.channels))
        }
        for curve, keys in zip(curves.values(), fitted.channels, strict=True):
            beyond.apply(curve)
            write_keys(curve, keys)
        return _play(curves, np.zeros(len(curves)), frames)
    finally:
        bpy.data.actions.remove(clip.action)
