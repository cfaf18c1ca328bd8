"""One view of legacy and slotted actions. Every difference between the two lives here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, cast

import bpy
from bpy.types import ID, Action, ActionConstraint, AnimData, FCurve, NlaStrip, Object

if TYPE_CHECKING:  # Blender before 4.4 has no such types
    from bpy.types import ActionChannelbag, ActionKeyframeStrip, ActionSlot

SLOTTED = "action_slot" in AnimData.bl_rna.properties

# What can play an action.
Holder: TypeAlias = AnimData | NlaStrip | ActionConstraint


@dataclass(frozen=True)
class Clip:
    """The curves that an action has for one user: a slot's, or all of a legacy action's."""

    action: Action
    slot: "ActionSlot | None" = None

    @property
    def curves(self) -> list[FCurve]:
        bag = self._bag()
        return list(bag.fcurves) if bag else []

    @property
    def slot_name(self) -> str | None:
        return self.slot.name_display if self.slot else None

    def find(self, path: str, index: int) -> FCurve | None:
        bag = self._bag()
        return bag.fcurves.find(path, index=index) if bag else None

    def new_curves(self, path: str, indices: Iterable[int], group: str | None) -> list[FCurve]:
        bag = self._bag(ensure=True)
        assert bag is not None
        curves = [bag.fcurves.new(path, index=index) for index in indices]
        if group:
            shared = bag.groups.get(group) or bag.groups.new(group)
            for curve in curves:
                curve.group = shared
        return curves

    def remove_curves(self, curves: Iterable[FCurve]) -> None:
        bag = self._bag()
        assert bag is not None
        for curve in curves:
            bag.fcurves.remove(curve)

    def copy(self) -> "Clip":
        action = cast(Action, self.action.copy())
        return Clip(action, action.slots[self.slot.identifier] if self.slot else None)

    def give_to(self, holder: Holder) -> None:
        holder.action = self.action
        if self.slot:
            holder.action_slot = self.slot

    def _bag(self, ensure: bool = False) -> "ActionChannelbag | None":
        if self.slot is None:
            # A legacy action has its `fcurves` and `groups` itself.
            return cast("ActionChannelbag", self.action)
        layers = self.action.layers
        if ensure and not layers:
            layers.new("Layer")
        if ensure and not layers[0].strips:
            layers[0].strips.new(type="KEYFRAME")
        if not layers or not layers[0].strips:
            return None
        strip = cast("ActionKeyframeStrip", layers[0].strips[0])
        return strip.channelbag(self.slot, ensure=ensure)


def clip_of(holder: Holder | None) -> Clip | None:
    """What animation data, an NLA strip or an Action constraint plays."""
    if holder is None or holder.action is None:
        return None
    if not SLOTTED:
        return Clip(holder.action)
    return Clip(holder.action, holder.action_slot) if holder.action_slot else None


def new_clip(obj: Object) -> Clip:
    action = bpy.data.actions.new(f"{obj.name}Action")
    return Clip(action, action.slots.new("OBJECT", obj.name) if SLOTTED else None)


def object_clips(action: Action) -> list[Clip]:
    """An action's clips that an object could play."""
    id_types = ("OBJECT", "UNSPECIFIED", "")
    if SLOTTED:
        return [Clip(action, slot) for slot in action.slots if slot.target_id_type in id_types]
    return [Clip(action)] if getattr(action, "id_root", "") in id_types else []


def users_of(clips: list[Clip]) -> dict[Clip, set[ID]]:
    """The data-blocks that play each clip."""
    if SLOTTED:
        return {clip: set(clip.slot.users()) for clip in clips if clip.slot}
    users = users_of_actions([clip.action for clip in clips])
    return {clip: set(users[clip.action]) for clip in clips}


def users_of_actions(actions: list[Action]) -> dict[ID, set[ID]]:
    """The data-blocks that play any part of each action."""
    users = bpy.data.user_map(subset=actions) if actions else {}
    # An editor that has the action open is listed as a user too.
    return {
        action: {block for block in blocks if hasattr(block, "animation_data")}
        for action, blocks in users.items()
    }


def strips_of(strips: Iterable[NlaStrip]) -> Iterator[NlaStrip]:
    """These strips, and those inside meta strips."""
    for strip in strips:
        yield strip
        yield from strips_of(strip.strips)


def active_curves(obj: Object) -> list[FCurve]:
    clip = clip_of(obj.animation_data)
    return clip.curves if clip else []
