"""Decide how a target is to be converted. Nothing is written here.

Playback judges the motion. What is refused here is only what playback cannot show: what would
break with the next pose, once a muted strip plays, or when the file is opened again.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import Constraint, NlaStrip, PoseBone, bpy_struct

from ...core import RotationError
from ...core.animation.fitted import Fitted
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.clips import Animation
from ..animation.curves import plays
from ..animation.dependencies import Dependencies
from ..animation.paths import address
from ..channels import rest_values, rotation_property
from ..obstacles import why_not_editable
from ..targets import Target, owner
from .sources import Source, sources

# The settings of constraints that follow their owner's Euler order while they are "AUTO".
_ORDER_SETTINGS = {
    "LIMIT_ROTATION": ["euler_order"],
    "COPY_ROTATION": ["euler_order"],
    "TRANSFORM": ["from_rotation_mode", "to_euler_order"],
}


class Pin(NamedTuple):
    """A setting to fix at the old order, so that it no longer follows the mode."""

    holder: bpy_struct
    name: str
    order: str


@dataclass(eq=False)
class Plan:
    """One target's conversion. `fits` is filled in later, and again if it must be tighter."""

    target: Target
    old_mode: str
    mode: str
    sources: list[Source]
    pins: list[Pin]
    pose: Array  # the values of its rotation
    delta: Array | None  # those of its delta rotation, if it has one
    tolerance: float = 0.0  # its share, in radians
    fits: dict[Source, Fitted] = field(default_factory=dict)
    # For each source, rows of start and end where a flip was taken the short way.
    short_ways: dict[Source, Array] = field(default_factory=dict)
    by_poses: set[Source] = field(default_factory=set)

    def new_name(self, source: Source) -> str:
        prefix = "delta_" if source.name.startswith("delta_") else ""
        return prefix + rotation_property(self.mode)


def plan(target: Target, mode: str, animation: Animation, dependencies: Dependencies) -> Plan:
    """Raises RotationError with the reason, worded to follow the target's name."""
    if reason := why_not_editable(owner(target)):
        raise RotationError(reason)
    if isinstance(target, PoseBone) and owner(target).mode == "EDIT":
        raise RotationError("does not play while its armature is in Edit Mode; leave that first")
    _require_free_channels(target, mode, animation, dependencies)
    old_mode = target.rotation_mode
    name = rotation_property(old_mode)
    pose = _values(target, name)
    rotations = sources(target, animation)
    deltas = []
    delta = None
    if hasattr(target, f"delta_{name}"):
        deltas = sources(target, animation, "delta_")
        delta = _values(target, f"delta_{name}")
    if mode == "AXIS_ANGLE" and deltas:
        raise RotationError("has an animated delta rotation, and Axis Angle has no delta")
    if mode == "AXIS_ANGLE" and delta is not None and (delta != rest_values(old_mode)).any():
        for source in rotations:
            if source.uses[0].role != "CONSTRAINT":
                source.track.before = matrix_from_channels(delta, old_mode)

    pins = _pins(target, mode, dependencies)
    result = Plan(target, old_mode, mode, rotations + deltas, pins, pose, delta)
    for source in result.sources:
        _require_convertible(result, source, animation)
    return result


def _values(target: Target, name: str) -> Array:
    values = np.array(getattr(target, name)[:])
    if not np.isfinite(values).all():
        raise RotationError("has NaN or infinity in its rotation")
    return values


def _require_free_channels(
    target: Target, mode: str, animation: Animation, dependencies: Dependencies
) -> None:
    rotations = [rotation_property(target.rotation_mode), rotation_property(mode)]
    for name in [*rotations, *(f"delta_{name}" for name in rotations), "rotation_mode"]:
        if address(target, name) in animation.drivers:
            raise RotationError(f"has a driver on its {name}")
        if dependencies.is_read(target, name):
            raise RotationError(f"has its {name} read by a driver, which would change")
    for clip, curves in animation.keying(target, "rotation_mode").items():
        if any(map(plays, curves.values())):
            raise RotationError(f'has its rotation mode keyed in "{clip.action.name}"')


def _require_convertible(each: Plan, source: Source, animation: Animation) -> None:
    action = source.clip.action
    if len(source.curves) < len(source.track.fill) and source.name == each.new_name(source):
        present = animation.of(source.clip, each.target, source.name)
        if any(i not in source.curves and not curve.is_empty for i, curve in present.items()):
            raise RotationError(f'has a muted curve in "{action.name}"; unmute or delete it')
    for use in source.uses:
        if (
            use.role in ("STRIP", "CONSTRAINT")
            and action.library
            and animation.obj.override_library
        ):
            raise RotationError(f'plays linked "{action.name}" in a way that its library sets')
        if isinstance(use.holder, NlaStrip) and not use.is_heard:
            blend = use.holder.blend_type
            # Over nothing, Combine is the same as Replace.
            if blend != "REPLACE" and (blend != "COMBINE" or len(each.sources) > 1):
                raise RotationError(
                    f'is blended in a muted NLA strip ({blend.title()} of "{action.name}"), '
                    "which would differ in another mode; bake or delete that strip"
                )


def _pins(target: Target, mode: str, dependencies: Dependencies) -> list[Pin]:
    order = _effective_order(target.rotation_mode)
    variables = dependencies.auto_variables.get(target, ())
    pins = [Pin(variable, "rotation_mode", order) for variable in variables]
    if order != _effective_order(mode):
        for constraint in target.constraints:
            for name in _ORDER_SETTINGS.get(constraint.type, ()):
                if getattr(constraint, name) == "AUTO":
                    pins.append(Pin(constraint, name, order))
    for pin in pins:
        block = pin.holder.id_data
        if block and (why_not_editable(block) or (block.override_library and not _is_saved(pin))):
            what = "a constraint" if isinstance(pin.holder, Constraint) else "a driver"
            raise RotationError(f'has its order followed by {what} in linked "{block.name}"')
    return pins


def _is_saved(pin: Pin) -> bool:
    """Whether a library override keeps this setting. It keeps none of a driver's."""
    holder = pin.holder
    if not isinstance(holder, Constraint):
        return False
    return not holder.is_override_data or holder.is_property_overridable_library(pin.name)


def _effective_order(mode: str) -> str:
    return mode if mode in TAIT_BRYAN_ORDERS else "XYZ"
