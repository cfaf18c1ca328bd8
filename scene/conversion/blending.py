"""Find NLA blending that would come out differently in another rotation mode.

Blender blends Euler angles channel by channel, so only a layer that wholly replaces what is under
it means the same in every mode.
"""

from typing import Any

import numpy as np

from ...core import RotationError
from ..animation.clips import Animation, Use
from ..channels import rest_values
from .sources import Source


def require_plain_blending(animation: Animation, found: list[Source]) -> None:
    layers = [
        (use, source)
        for source in found
        for use in source.uses
        if use.role == "STRIP" or (use.role == "ACTIVE" and animation.is_mixed)
    ]
    heard = [(use, source) for use, source in layers if use.is_heard]
    for use, source in layers:
        is_alone = all(other is use for other, _ in heard)
        if how := _blend(use, is_alone):
            raise RotationError(
                f'is blended in the NLA ({how} of "{source.clip.action.name}"), which would differ '
                "in another mode; bake the NLA first"
            )
    if len({frozenset(source.curves) for _, source in heard}) > 1:
        raise RotationError("has NLA layers that key different channels; bake the NLA first")
    # Where no strip holds, keyed channels fall back to rest and the others keep their values.
    if heard and not any(_extrapolation(use) == "HOLD" for use, _ in heard):
        track = heard[0][1].track
        unkeyed = np.delete(track.fill - rest_values(track.mode), list(track.curves))
        if unkeyed.any() or track.before is not None:
            raise RotationError(
                "has a rotation that its NLA strips leave unkeyed; key all channels"
            )


def _blend(use: Use, is_alone: bool) -> str | None:
    # Over nothing, Combine is the same as Replace.
    plain = ("REPLACE", "COMBINE") if is_alone else ("REPLACE",)
    if use.role == "ACTIVE":
        if use.holder.action_blend_type not in plain:
            return use.holder.action_blend_type.title()
        return "the influence" if use.holder.action_influence < 1 else None
    strips: list[Any] = [*use.metas, use.holder]
    for strip in strips:
        if strip.blend_type not in plain:
            return strip.blend_type.title()
        if strip.use_animated_influence and _influences(strip) != {1}:
            return "the influence"
        if strip.blend_in or strip.blend_out:
            return "the blend in or out"
    return "a transition" if use.has_transition else None


def _influences(strip: Any) -> set[float]:
    curve = strip.fcurves.find("influence")
    return {key.co.y for key in curve.keyframe_points} if curve else {strip.influence}


def _extrapolation(use: Use) -> str:
    return use.holder.action_extrapolation if use.role == "ACTIVE" else use.holder.extrapolation
