"""Decide how a target is to be converted, or why it cannot be. Nothing is written here."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import RotationError
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ..animation.clips import Animation
from ..animation.curves import address, plays
from ..channels import rotation_property
from ..obstacles import why_not_editable
from ..targets import Target, owner
from .blending import require_plain_blending
from .dependents import Dependents, Pin
from .sources import Source, sources


@dataclass(eq=False)
class Plan:
    target: Target
    mode: str
    sources: list[Source]
    pins: list[Pin]
    delta: Array | None  # the object's delta rotation, if it has one

    def new_name(self, source: Source) -> str:
        return "delta_" * source.name.startswith("delta_") + rotation_property(self.mode)

    @property
    def error_shares(self) -> int:
        """An animated delta and the rotation after it each take a share of the tolerance."""
        return len({source.name for source in self.sources}) or 1


def plan(target: Target, mode: str, animation: Animation, dependents: Dependents) -> Plan:
    """Raises RotationError with the reason, worded to follow the target's name."""
    if reason := why_not_editable(owner(target)):
        raise RotationError(reason)
    _require_free_channels(target, mode, animation)
    old_mode = target.rotation_mode
    rotations = sources(target, animation)
    delta, deltas = None, []
    if values := getattr(target, f"delta_{rotation_property(old_mode)}", None):
        delta, deltas = _matrix(values, old_mode), sources(target, animation, "delta_")
        delta = None if (delta == np.eye(3)).all() else delta
    _matrix(getattr(target, rotation_property(old_mode)), old_mode)
    if mode == "AXIS_ANGLE":
        if deltas:
            raise RotationError("has an animated delta rotation, and Axis Angle has no delta")
        for source in rotations:
            source.track.before = None if source.uses[0].role == "CONSTRAINT" else delta

    for found in (rotations, deltas):
        require_plain_blending(animation, found)
    result = Plan(target, mode, rotations + deltas, dependents.pins(target, mode, rotations), delta)
    for source in result.sources:
        action = source.clip.action
        present = animation.of(source.clip, target, source.name).values()
        is_muted = [curve.mute for curve in present if not curve.is_empty]
        if source.name == result.new_name(source) and any(is_muted) and not all(is_muted):
            raise RotationError(f'has a muted curve in "{action.name}"; unmute or delete it')
        is_in_strip = any(use.role == "STRIP" for use in source.uses)
        if action.library and is_in_strip and owner(target).override_library:
            raise RotationError(f'plays linked "{action.name}" in an NLA strip of its library')
    return result


def _require_free_channels(target: Target, mode: str, animation: Animation) -> None:
    names = {rotation_property(target.rotation_mode), rotation_property(mode)}
    for name in [*names, *(f"delta_{name}" for name in names), "rotation_mode"]:
        if address(target, name) in animation.drivers:
            raise RotationError(f"has a driver on its {name}")
    for clip in animation.curves:
        if any(map(plays, animation.of(clip, target, "rotation_mode").values())):
            raise RotationError(f'has its rotation mode keyed in "{clip.action.name}"')


def _matrix(values: Any, mode: str) -> Array:
    if not np.isfinite(values[:]).all():
        raise RotationError("has NaN or infinity in its rotation")
    return matrix_from_channels(np.array(values[:]), mode)
