"""How a rotation's curves go on past their keys, and whether new curves can do the same."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import FCurve, FModifier, FModifierCycles, Object

from ...core.animation.keys import POINTS, Keys, repeated
from ...core.animation.tracks import Track
from ...core.inputs import Array
from ..animation.actions import new_clip
from ..animation.curves import play_curves, write_keys

_MOST_LAPS = 100  # of one channel within the period of another
_SAME_TIME = 1e-3  # frames


class Cycles(NamedTuple):
    """The settings of a Cycles modifier."""

    mode_before: str
    mode_after: str
    cycles_before: int
    cycles_after: int

    @property
    def is_endless(self) -> bool:
        return self.mode_before == self.mode_after != "NONE" and self[2:] == (0, 0)


@dataclass(frozen=True)
class Beyond:
    """How curves go on past their keys."""

    extrapolation: Literal["CONSTANT", "LINEAR"] = "CONSTANT"
    cycles: Cycles | None = None

    @property
    def has_offset(self) -> bool:
        """Whether the values keep rising, which another rotation mode may not be able to do."""
        return self.extrapolation == "LINEAR" or "REPEAT_OFFSET" in (self.cycles or ())

    def without_offset(self) -> "Beyond":
        """An offset of whole turns is the same as none."""
        if self.cycles is None:
            return self
        before, after = (mode.removesuffix("_OFFSET") for mode in self.cycles[:2])
        return replace(self, cycles=self.cycles._replace(mode_before=before, mode_after=after))

    def apply(self, curve: FCurve) -> None:
        if self.extrapolation != "CONSTANT":
            curve.extrapolation = self.extrapolation
        if self.cycles:
            modifier = curve.modifiers.new("CYCLES")
            for name, value in self.cycles._asdict().items():
                setattr(modifier, name, value)


HOLD = Beyond()


def modifiers_of(curve: FCurve) -> list[FModifier]:
    return [modifier for modifier in curve.modifiers if not modifier.mute and modifier.is_valid]


def shared_beyond(curves: dict[int, FCurve], track: Track) -> Beyond | None:
    """What the curves have in common past their keys, or None if no new curves could have it.

    For a cycle, this narrows the track to one period.
    """
    extrapolation = "LINEAR" if track.extrapolated else "CONSTANT"
    modifiers = {index: modifiers_of(curve) for index, curve in curves.items()}
    if not any(modifiers.values()):
        return Beyond(extrapolation) if track.extrapolated else HOLD
    if not all(_is_plain_cycle(each) for listed in modifiers.values() for each in listed):
        return None
    moving = [index for index in curves if _moves(track.curves[index])] or list(curves)[:1]
    cycles = {index: _settings(modifiers[index][0]) for index in moving if modifiers[index]}
    if not cycles:
        return Beyond(extrapolation)
    if len(cycles) < len(moving):
        return None
    ends = {index: tuple(track.curves[index]["co"][[0, -1], 0].tolist()) for index in moving}
    if len(set(cycles.values())) == len(set(ends.values())) == 1:
        track.span = ends[moving[0]]
        return Beyond(extrapolation, cycles[moving[0]])
    return _common_cycle(curves, track, cycles)


def try_out(channels: list[Keys], beyond: Beyond, obj: Object, times: Array) -> Array:
    """Let Blender play these keys, in an action that is thrown away."""
    clip = new_clip(obj)
    try:
        curves = dict(enumerate(clip.new_curves("trial", range(len(channels)), None)))
        for curve, keys in zip(curves.values(), channels, strict=True):
            beyond.apply(curve)
            write_keys(curve, keys)
        return play_curves(curves, np.zeros(len(curves)), times)
    finally:
        bpy.data.actions.remove(clip.action)


def _common_cycle(
    curves: dict[int, FCurve], track: Track, cycles: dict[int, Cycles]
) -> Beyond | None:
    """One cycle for channels that are offset in time, or whose periods divide the longest."""
    if not all(each.is_endless for each in cycles.values()):
        return None
    starts = {index: float(track.curves[index]["co"][0, 0]) for index in cycles}
    periods = {}
    for index, each in cycles.items():
        length = float(track.curves[index]["co"][-1, 0]) - starts[index]
        periods[index] = 2 * length if each.mode_after == "MIRROR" else length
    period = max(periods.values())
    if not _divide(periods.values(), period):
        return None
    first = min(starts[index] for index in cycles if periods[index] > period - _SAME_TIME)
    track.span = first, float(np.float32(first + period))
    for index, each in cycles.items():
        keys = track.curves[index]
        with_offset = each.mode_after == "REPEAT_OFFSET"
        is_closed = with_offset or keys["co"][0, 1] == keys["co"][-1, 1]
        if each.mode_after == "MIRROR" or not is_closed:
            track.players[index] = curves[index].evaluate
        track.curves[index] = repeated(keys, *track.span, with_offset=with_offset)
    has_offset = any(each.mode_after == "REPEAT_OFFSET" for each in cycles.values())
    mode = "REPEAT_OFFSET" if has_offset else "REPEAT"
    return Beyond(cycles=Cycles(mode, mode, 0, 0))


def _divide(periods: Iterable[float], longest: float) -> bool:
    return all(
        period > longest / _MOST_LAPS
        and abs(longest - period * round(longest / period)) < _SAME_TIME
        for period in periods
    )


def _is_plain_cycle(modifier: FModifier) -> bool:
    return modifier.type == "CYCLES" and not (
        modifier.use_restricted_range or modifier.use_influence
    )


def _settings(modifier: FModifier) -> Cycles:
    cycles = cast(FModifierCycles, modifier)
    return Cycles(cycles.mode_before, cycles.mode_after, cycles.cycles_before, cycles.cycles_after)


def _moves(keys: Keys) -> bool:
    return bool(np.ptp([keys[name][:, 1] for name in POINTS if name in keys]))
