"""Judge a conversion by playback, and tighten the chains that miss."""

import numpy as np
from bpy.types import AnimData, NlaStrip

from ...core.inputs import Array
from ..animation.actions import active_curves
from ..animation.clips import Catalog
from ..animation.curves import read_keys
from ..animation.dependencies import Dependencies
from ..animation.judging import Miss, checked_times
from ..animation.player import scene_frames
from ..animation.progress import Progress
from ..animation.witness import Verdict, Witness
from ..evaluation import current_scene
from ..reading import LAST_FRAME
from ..targets import Target, is_one, owner
from .cycles import HOLD
from .fits import FINEST_SHARE
from .plans import Plan
from .sources import Source

_MOTION_FRAMES = 160  # how many frames a check plays, at most, for the keys
_POSE_FRAMES = 24  # and how many between poses
_SCENE_FRAMES = 7  # besides, across the scene's range, for what else is animated
_SWITCHING_FRAMES = 80  # and at the keys of other curves
_SWITCH_KEYS = 200  # a curve with more keys is a recording, whose keys mark nothing
_AT_KEY = 1e-3  # frames

_MOST_MAGNIFIED = 50  # a miss of more than this many tolerances is no matter of precision
_AIM = 0.6  # a tighter fit aims at this share of the tolerance
_LEAST_GAIN = 0.8  # and must bring the miss down to this share of what it was


class Check:
    """Made before anything is written. `verdict` is that of the latest comparison."""

    def __init__(
        self,
        plans: list[Plan],
        catalog: Catalog,
        dependencies: Dependencies,
        tolerance: float,
        progress: Progress,
    ) -> None:
        self.tolerance = tolerance
        self.verdict = Verdict({}, {}, 0, 0)
        self._dependencies = dependencies
        self._first_shares = {each: each.tolerance for each in plans}
        self._last_excess: dict[Target, float] = {}
        self._tightened: set[Plan] = set()
        frames = np.union1d(_frames(plans, catalog), _switching_frames(plans, dependencies))
        self._witness = Witness([each.target for each in plans], frames, dependencies, progress)

    def misses(self, plans: list[Plan], progress: Progress) -> dict[Plan, Miss]:
        excused = {each.target: _excused(each, self._witness.frames) for each in plans}
        self.verdict = self._witness.compare(list(excused), self.tolerance, excused, progress)
        blamed = self.verdict.blamed
        return {each: blamed[each.target] for each in plans if each.target in blamed}

    def could_pass_alone(self, each: Plan) -> bool:
        """Whether only precision is lacking, while this plan is the only one that is written."""
        excused = {each.target: _excused(each, self._witness.frames)}
        verdict = self._witness.compare([each.target], self.tolerance, excused)
        return verdict.excess.get(each.target, 0) < _MOST_MAGNIFIED

    def retune(self, plans: list[Plan]) -> set[Plan]:
        """Change the shares of the plans that a miss depends on. Returns those that have a new one.

        If tightening has not helped, the miss has another cause, and the old shares come back.
        """
        self._tightened = set()
        loosened = set()
        for each in plans:
            excess = self.verdict.excess.get(each.target)
            if excess is None or not any(_can_tighten(each, source) for source in each.sources):
                continue
            has_helped = excess < _LEAST_GAIN * self._last_excess.get(each.target, np.inf)
            if has_helped and excess < _MOST_MAGNIFIED and each.tolerance > FINEST_SHARE:
                self._last_excess[each.target] = excess
                each.tolerance = max(each.tolerance * _AIM / excess, FINEST_SHARE)
                self._tightened.add(each)
            elif each.target not in self.verdict.blamed and each.target in self._last_excess:
                del self._last_excess[each.target]
                each.tolerance = self._first_shares[each]
                loosened.add(each)
        return self._tightened | loosened

    def is_tighter(self, each: Plan) -> bool:
        """Whether the latest `retune` tightened this plan, or one that it follows."""
        followed = set(self._dependencies.upstream([each.target]))
        return any(other.target in followed for other in self._tightened)


def _can_tighten(each: Plan, source: Source) -> bool:
    return source.is_in_mix and source not in each.by_poses


def _frames(plans: list[Plan], catalog: Catalog) -> Array:
    """Where things happen: keys and what lies between and beyond them, and the ends of strips."""
    keys = [np.empty(0)]
    edges = []
    for each in plans:
        for source in each.sources:
            for use in source.uses:
                if use.is_heard:
                    keys.append(use.frames(each.fits[source].times))
    for animation in catalog.animations.values():
        for use in animation.uses:
            strip = use.holder
            if use.is_in_mix and isinstance(strip, NlaStrip):
                fading_in = strip.frame_start + strip.blend_in / 2
                fading_out = strip.frame_end - strip.blend_out / 2
                edges += strip.frame_start - 0.5, fading_in, fading_out, strip.frame_end + 0.5
    scene = current_scene()
    frames = [
        np.linspace(scene.frame_start, scene.frame_end, _SCENE_FRAMES),
        checked_times(scene_frames(np.array(edges)), between=False),
    ]
    marks = np.unique(np.concatenate(keys))
    if any(each.by_poses for each in plans) and len(marks):
        # In-betweens stray furthest about halfway, so an even count of parts is taken.
        parts = 2 * max(1, _POSE_FRAMES // (2 * len(marks)))
        places = np.arange((len(marks) - 1) * parts + 1) / parts
        marks = np.interp(places, np.arange(len(marks)), marks)
        frames.append(checked_times(marks, between=False, most=_MOTION_FRAMES))
    elif len(marks):
        frames.append(checked_times(marks, most=_MOTION_FRAMES))
    if len(marks):
        frames.append(np.array([marks[0] - 1.3, marks[-1] + 1.3]))
    return np.unique(np.concatenate(frames).clip(-LAST_FRAME, LAST_FRAME))


def _switching_frames(plans: list[Plan], dependencies: Dependencies) -> Array:
    """The keys of whatever else has a say, such as a constraint that acts for just a few frames."""
    involved = dependencies.upstream(dependencies.downstream(each.target for each in plans))
    objects = {owner(node) for node in involved if is_one(node)}
    sources = [source for each in plans for source in each.sources]
    converted = {curve for source in sources for curve in source.curves.values()}
    times = [np.empty(0)]
    for curve in (curve for obj in objects for curve in active_curves(obj)):
        if curve not in converted and len(curve.keyframe_points) <= _SWITCH_KEYS:
            times.append(read_keys(curve, ["co"])["co"][:, 0])
    frames = scene_frames(np.concatenate(times))
    frames = frames[abs(frames) <= LAST_FRAME]
    return checked_times(frames, between=False, most=_SWITCHING_FRAMES)


def _excused(each: Plan, frames: Array) -> Array:
    """The frames at which the motion is meant to change, or keys cannot follow it."""
    excused = np.zeros(len(frames), bool)
    for source in each.sources:
        fitted = each.fits[source]
        spans = np.concatenate([fitted.jumps, each.short_ways[source]])
        is_exact = source.beyond is not None and source not in each.by_poses and not len(spans)
        for use in () if is_exact else source.uses:
            if not use.is_heard:
                continue
            times = use.times(frames)
            keys = fitted.times
            is_outside = (times < keys[0]) | (times > keys[-1])
            if source.beyond != HOLD:
                # A baked source holds there, and a cycle has the same places again.
                excused |= is_outside
            elif source in each.by_poses and is_outside.any():
                excused |= is_outside & _has_lost_an_end(source, keys)
            if source in each.by_poses:
                nearest = keys[np.interp(times, keys, np.arange(len(keys))).round().astype(int)]
                excused |= ~is_outside & (abs(times - nearest) > _AT_KEY)
            for start, end in spans[_holding_any(spans, times)]:
                excused |= (times > start) & (times < end)
    return excused


def _has_lost_an_end(source: Source, keys: Array) -> bool:
    """Whether the first or last key was a generated one, and so was dropped."""
    old = [each["co"] for each in source.track.curves.values()]
    return min(co[0, 0] for co in old) < keys[0] or max(co[-1, 0] for co in old) > keys[-1]


def _holding_any(spans: Array, times: Array) -> Array:
    before_start, before_end = np.searchsorted(np.sort(times), spans).T
    return before_end > before_start


def blend_hint(each: Plan) -> str:
    """Why playback may differ, if the NLA is the likely cause."""
    holders = [use.holder for source in each.sources for use in source.uses if use.is_in_mix]
    for holder in holders:
        if isinstance(holder, NlaStrip):
            if holder.blend_type != "REPLACE":
                return holder.blend_type.title()
            if holder.blend_in or holder.blend_out:
                return "the blend in or out"
            if len(holder.modifiers):
                return "a strip's modifier"
        elif isinstance(holder, AnimData) and holder.action_blend_type != "REPLACE":
            return holder.action_blend_type.title()
    return "its layers" if any(isinstance(holder, NlaStrip) for holder in holders) else ""
