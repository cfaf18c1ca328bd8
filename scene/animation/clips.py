"""Every clip that animates an object: active, NLA, stashed, in a constraint, or unassigned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import bpy
import numpy as np
from bpy.types import ID, ActionConstraint, AnimData, FCurve, NlaStrip, Object

from ...core.inputs import Array
from ..obstacles import why_not_editable
from ..targets import Target, bones_of
from .actions import Clip, Holder, clip_of, object_clips, users_of
from .curves import CurveIndex, index_curves
from .paths import address, parse_path
from .player import key_times, scene_frames
from .transaction import Transaction


@dataclass(eq=False)
class Use:
    """One way in which an object plays a clip. An unassigned clip has no holder."""

    clip: Clip
    role: Literal["ACTIVE", "STRIP", "CONSTRAINT", "UNASSIGNED"]
    holder: Holder | None = None
    is_heard: bool = False  # its keys play over time
    # It has a say in playback. A muted strip on a playing track does: it resets its channels.
    is_in_mix: bool = False

    def frames(self, times: Array) -> Array:
        """The scene frames that first play these times of the clip, or would."""
        holder = self.holder
        if isinstance(holder, NlaStrip):
            since = times - holder.action_frame_start
            if holder.use_reverse:
                since = holder.action_frame_end - times
            times = holder.frame_start + since * holder.scale
        elif isinstance(holder, AnimData) and holder.use_tweak_mode:
            times = np.array(list(map(holder.nla_tweak_strip_time_to_scene, times.tolist())))
        return scene_frames(times)

    def times(self, frames: Array) -> Array:
        """The times of the clip that play at these scene frames, outside tweak mode."""
        times = key_times(frames)
        strip = self.holder
        if not isinstance(strip, NlaStrip):
            return times
        if strip.use_animated_time:
            curve = strip.fcurves.find("strip_time")
            return np.array([curve.evaluate(time) if curve else strip.strip_time for time in times])
        length = strip.action_frame_end - strip.action_frame_start or 1
        since = (times.clip(strip.frame_start, strip.frame_end) - strip.frame_start) / strip.scale
        # The last repeat ends on the clip's end; the others go back to its start.
        repeats_done = np.minimum(since // length, np.ceil(strip.repeat) - 1)
        since -= repeats_done * length
        if strip.use_reverse:
            return strip.action_frame_end - since
        return strip.action_frame_start + since


class Animation:
    """What animates one object and its bones."""

    def __init__(self, obj: Object, uses: list[Use]) -> None:
        self.obj = obj
        self.uses = uses
        self.uses_by_clip: dict[Clip, list[Use]] = {}
        for use in uses:
            self.uses_by_clip.setdefault(use.clip, []).append(use)
        self.curves = {clip: index_curves(clip.curves, obj) for clip in self.uses_by_clip}

    def of(self, clip: Clip, target: Target, name: str) -> dict[int, FCurve]:
        return self.curves[clip].get(address(target, name), {})

    def keying(self, target: Target, name: str) -> dict[Clip, dict[int, FCurve]]:
        """The curves of a property, in each clip that has any."""
        return self._clips_by_address.get(address(target, name), {})

    @cached_property
    def drivers(self) -> CurveIndex:
        animation = self.obj.animation_data
        return index_curves(animation.drivers if animation else (), self.obj)

    @cached_property
    def is_mixed(self) -> bool:
        """Whether the NLA plays the active action too, as it does once any track plays."""
        return any(use.is_in_mix and use.role == "STRIP" for use in self.uses)

    @cached_property
    def _clips_by_address(self) -> dict[tuple[str | None, str], dict[Clip, dict[int, FCurve]]]:
        found: dict[tuple[str | None, str], dict[Clip, dict[int, FCurve]]] = {}
        for clip, index in self.curves.items():
            for place, curves in index.items():
                found.setdefault(place, {})[clip] = curves
        return found


class Catalog:
    """The animation of some objects, and who else has a claim on each of their clips.

    `unclaimed` has the unassigned clips that nothing shows to be for any object.
    """

    def __init__(self, objects: Iterable[Object]) -> None:
        clips = [clip for action in bpy.data.actions for clip in object_clips(action)]
        self.users = users_of(clips)
        self.unclaimed: list[Clip] = []
        uses = {obj: list(uses_of(obj)) for obj in objects}
        for clip in clips:
            if self.users[clip] or clip.action.library:
                continue
            self.users[clip] = self._claimants(clip)
            if not self.users[clip]:
                self.unclaimed.append(clip)
            for obj in self.users[clip]:
                if isinstance(obj, Object) and obj in uses:
                    uses[obj].append(Use(clip, "UNASSIGNED"))
        self.animations = {obj: Animation(obj, found) for obj, found in uses.items()}

    def own_clip(self, clip: Clip, objects: list[Object], transaction: Transaction) -> Clip:
        """The clip to edit for these objects: itself, or a copy if it is shared or linked."""
        if self.users[clip] <= set(objects) and not why_not_editable(clip.action):
            return clip
        copy = transaction.copy(clip)
        for obj in objects:
            for use in self.animations[obj].uses_by_clip[clip]:
                if use.holder:
                    transaction.give(copy, use.holder)
                else:
                    transaction.stash(copy, obj)
        return copy

    def _claimants(self, clip: Clip) -> set[ID]:
        """Whom an unassigned clip is for, as its slot's name or its bones tell."""
        if named := bpy.data.objects.get(clip.slot_name or ""):
            return {named}
        if not self._bone_names:
            return set()
        any_rig = next(iter(self._bone_names))
        keyed = {parse_path(curve.data_path, any_rig)[0] for curve in clip.curves} - {None}
        scores = {rig: len(keyed & names) for rig, names in self._bone_names.items()}
        best = max(scores.values())
        if best == 0 or best < len(keyed) / 2:
            return set()
        return {rig for rig, score in scores.items() if score == best}

    @cached_property
    def _bone_names(self) -> dict[Object, set[str]]:
        return {obj: set(obj.pose.bones.keys()) for obj in bpy.data.objects if obj.pose}


def uses_of(obj: Object) -> Iterator[Use]:
    if animation := obj.animation_data:
        has_solo = animation.use_nla and any(track.is_solo for track in animation.nla_tracks)
        if clip := clip_of(animation):
            yield Use(clip, "ACTIVE", animation, is_heard=not has_solo, is_in_mix=not has_solo)
        for track in animation.nla_tracks:
            is_playing = animation.use_nla and (track.is_solo if has_solo else not track.mute)
            yield from _strip_uses(track.strips, is_heard=is_playing, is_in_mix=is_playing)
    for target in (obj, *bones_of(obj)):
        for constraint in target.constraints:
            if isinstance(constraint, ActionConstraint) and (clip := clip_of(constraint)):
                yield Use(clip, "CONSTRAINT", constraint, is_in_mix=True)


def _strip_uses(strips: Iterable[NlaStrip], *, is_heard: bool, is_in_mix: bool) -> Iterator[Use]:
    for strip in strips:
        is_audible = is_heard and not strip.mute
        if strip.type == "META":
            yield from _strip_uses(strip.strips, is_heard=is_audible, is_in_mix=is_in_mix)
        elif clip := clip_of(strip):
            yield Use(clip, "STRIP", strip, is_audible, is_in_mix)
