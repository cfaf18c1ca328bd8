"""Every clip that animates an object: active, NLA, stashed, in a constraint, or unassigned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
from bpy.types import FCurve, Object

from ..targets import Target
from .actions import Clip, clip_of, object_clips, users_of
from .curves import CurveIndex, address, index_curves


@dataclass(eq=False)
class Use:
    """One way in which an object plays a clip. An unassigned clip has no holder."""

    clip: Clip
    role: str  # ACTIVE, STRIP, CONSTRAINT or UNASSIGNED
    holder: Any = None
    is_heard: bool = False  # it is in the mix now, not muted
    # Strips that it lies within, outermost first, and whether a transition adjoins it.
    metas: tuple[Any, ...] = ()
    has_transition: bool = False


@dataclass(eq=False)
class Animation:
    """What animates one object and its bones."""

    obj: Object
    uses: list[Use]
    curves: dict[Clip, CurveIndex] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for use in self.uses:
            if use.clip not in self.curves:
                self.curves[use.clip] = index_curves(use.clip.curves, self.obj)

    def of(self, clip: Clip, target: Target, name: str) -> dict[int, FCurve]:
        return self.curves[clip].get(address(target, name), {})

    @cached_property
    def drivers(self) -> CurveIndex:
        animation = self.obj.animation_data
        return index_curves(animation.drivers if animation else (), self.obj)

    @cached_property
    def is_mixed(self) -> bool:
        """Whether the NLA plays the active action too, as it does once any track is heard."""
        return any(use.is_heard and use.role == "STRIP" for use in self.uses)


class Catalog:
    """The animation of some objects, and who else has a claim on each of their clips."""

    def __init__(self, objects: Iterable[Object]) -> None:
        clips = [clip for action in bpy.data.actions for clip in object_clips(action)]
        self.users = users_of(clips)
        uses = {obj: list(uses_of(obj)) for obj in objects}
        for clip in clips:
            if not self.users[clip] and not clip.action.library:
                self.users[clip] = self._claimants(clip)
                for obj in self.users[clip] & uses.keys():
                    uses[obj].append(Use(clip, "UNASSIGNED"))
        self.animations = {obj: Animation(obj, found) for obj, found in uses.items()}

    def _claimants(self, clip: Clip) -> set[Any]:
        """Whom an unassigned clip is for: told by its slot's name, its bones, or its own name."""
        named = bpy.data.objects.get(clip.slot_name or "")
        if named:
            return {named}
        paths = {curve.data_path for curve in clip.curves}
        bones = {path.rpartition("].")[0] for path in paths if path.startswith("pose.bones[")}
        if bones:
            scores = {rig: len(bones & own) for rig, own in self._bone_paths.items()}
            best = max(scores.values(), default=0)
            return {rig for rig in scores if scores[rig] == best >= len(bones) / 2}
        named = bpy.data.objects.get(clip.action.name.rpartition("Action")[0])
        return {named} if named else self._only_animated

    @cached_property
    def _bone_paths(self) -> dict[Object, set[str]]:
        rigs: Any = (obj for obj in bpy.data.objects if obj.pose)
        return {rig: {bone.path_from_id()[:-1] for bone in rig.pose.bones} for rig in rigs}

    @cached_property
    def _only_animated(self) -> set[Any]:
        animated = {obj for obj in bpy.data.objects if obj.animation_data}
        return animated if len(animated) == 1 else set()


def uses_of(obj: Any) -> Iterator[Use]:
    if animation := obj.animation_data:
        solo = animation.use_nla and any(track.is_solo for track in animation.nla_tracks)
        if clip := clip_of(animation):
            yield Use(clip, "ACTIVE", animation, is_heard=not solo)
        for track in animation.nla_tracks:
            heard = animation.use_nla and (track.is_solo if solo else not track.mute)
            yield from _strip_uses(list(track.strips), heard, ())
    for target in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in target.constraints:
            if constraint.type == "ACTION" and (clip := clip_of(constraint)):
                yield Use(clip, "CONSTRAINT", constraint)


def _strip_uses(strips: list[Any], heard: bool, metas: tuple[Any, ...]) -> Iterator[Use]:
    for number, strip in enumerate(strips):
        audible = heard and not strip.mute
        if strip.type == "META":
            yield from _strip_uses(list(strip.strips), audible, (*metas, strip))
        elif clip := clip_of(strip):
            beside = strips[max(number - 1, 0) : number + 2]
            fades = any(neighbour.type == "TRANSITION" for neighbour in beside)
            yield Use(clip, "STRIP", strip, audible, metas, fades)
