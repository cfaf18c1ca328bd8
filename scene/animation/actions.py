"""One view of legacy and slotted actions. Every difference between the two lives here."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import AnimData, FCurve, Object

SLOTTED = "action_slot" in AnimData.bl_rna.properties


@dataclass(frozen=True)
class Clip:
    """The curves that an action has for one user: a slot's, or all of a legacy action's."""

    action: Any
    slot: Any = None

    @property
    def curves(self) -> list[FCurve]:
        bag = self._bag()
        return list(bag.fcurves) if bag else []

    @property
    def slot_name(self) -> str | None:
        return self.slot.name_display if self.slot else None

    def new_curve(self, path: str, index: int, group: str | None) -> FCurve:
        bag = self._bag(ensure=True)
        curve = bag.fcurves.new(path, index=index)
        if group:
            curve.group = bag.groups.get(group) or bag.groups.new(group)
        return curve

    def remove_curve(self, curve: FCurve) -> None:
        self._bag().fcurves.remove(curve)

    def copy(self) -> "Clip":
        action = self.action.copy()
        return Clip(action, action.slots[self.slot.identifier] if self.slot else None)

    def give_to(self, holder: Any) -> None:
        """Assign this clip to animation data, an NLA strip or an Action constraint."""
        holder.action = self.action
        if self.slot:
            holder.action_slot = self.slot

    def _bag(self, ensure: bool = False) -> Any:
        if not SLOTTED:
            return self.action
        layers = self.action.layers
        if ensure and not layers:
            layers.new("Layer")
        if ensure and not layers[0].strips:
            layers[0].strips.new(type="KEYFRAME")
        if not layers or not layers[0].strips:
            return None
        return layers[0].strips[0].channelbag(self.slot, ensure=ensure)


def clip_of(holder: Any) -> Clip | None:
    """What animation data, an NLA strip or an Action constraint plays."""
    if holder is None or holder.action is None:
        return None
    if not SLOTTED:
        return Clip(holder.action)
    return Clip(holder.action, holder.action_slot) if holder.action_slot else None


def new_clip(obj: Object) -> Clip:
    action: Any = bpy.data.actions.new(f"{obj.name}Action")
    return Clip(action, action.slots.new("OBJECT", obj.name) if SLOTTED else None)


def object_clips(action: Any) -> list[Clip]:
    """An action's clips that an object could play."""
    kinds = ("OBJECT", "UNSPECIFIED", "")
    if SLOTTED:
        return [Clip(action, slot) for slot in action.slots if slot.target_id_type in kinds]
    return [Clip(action)] if action.id_root in kinds else []


def users_of(clips: list[Clip]) -> dict[Clip, set[Any]]:
    """The data-blocks that play each clip."""
    if SLOTTED:
        return {clip: set(clip.slot.users()) for clip in clips}
    users = bpy.data.user_map(subset=[clip.action for clip in clips]) if clips else {}
    # An editor that has the action open counts as a user too.
    return {c: {user for user in users[c.action] if hasattr(user, "animation_data")} for c in clips}


def active_curves(obj: Object) -> list[FCurve]:
    clip = clip_of(obj.animation_data)
    return clip.curves if clip else []
