"""Fit the new keys of plans, each within its share of the tolerance."""

from collections import defaultdict
from math import radians

import numpy as np

from ...core.animation.fitted import own_spans
from ...core.animation.fitting import fit
from ...core.animation.poses import fit_poses
from ...core.animation.quantities import RotationQuantity
from ...core.animation.tracks import Track, TrackBatch, batches
from ..ancestry import nearest_above
from ..animation.progress import Progress, stage
from ..targets import Target, Targets, owner
from .plans import Plan
from .sources import Source

FINEST_SHARE = 3e-6  # radians; finer than this, float32 keys are the limit
_WIDEST_SLACK = radians(0.025)
_POSE_SLACK = 2e-6


def chain_lengths(targets: list[Target]) -> dict[Target, int]:
    """For each target, how many of these are in the longest chain of parents that it is part of.

    Errors add up along a chain, so its members share the tolerance.
    """
    above = nearest_above(Targets(targets)).tolist()
    depths = [0] * len(targets)
    for start in range(len(targets)):
        path = []
        place = start
        while place >= 0 and not depths[place]:
            path.append(place)
            place = above[place]
        known = depths[place] if place >= 0 else 0
        for depth, place in enumerate(reversed(path), known + 1):
            depths[place] = depth
    lengths = depths.copy()
    for place in np.argsort(depths)[::-1].tolist():
        if above[place] >= 0:
            lengths[above[place]] = max(lengths[above[place]], lengths[place])
    return dict(zip(targets, lengths, strict=True))


def fit_sources(jobs: list[tuple[Plan, Source]], tolerance: float, progress: Progress) -> None:
    """Fill in `fits`. A source whose cycles or extrapolation cannot carry over is baked."""
    _fit(jobs, stage(progress, 0, 0.9))
    failed = []
    for each, source in jobs:
        obj = owner(each.target)
        at_keys = source in each.by_poses
        if not source.carries_over(each.fits[source], each.mode, obj, tolerance, at_keys=at_keys):
            source.bake(obj)
            each.by_poses.discard(source)
            failed.append((each, source))
    _fit(failed, stage(progress, 0.9, 1))


def _fit(jobs: list[tuple[Plan, Source]], progress: Progress) -> None:
    job_of = {source.track: (each, source) for each, source in jobs}
    alike: dict[tuple[str, float | None], list[Track]] = defaultdict(list)
    for each, source in jobs:
        alike[each.mode, None if source in each.by_poses else each.tolerance].append(source.track)
    done = 0
    for (mode, tolerance), tracks in alike.items():
        for batch in batches(tracks):
            part = stage(progress, done / len(jobs), (done + len(batch)) / len(jobs))
            played = TrackBatch(batch, splined=tolerance is None)
            motion = played.motion(mode, with_easing=tolerance is None)
            if tolerance is None:
                fits = fit_poses(motion, RotationQuantity(mode, _POSE_SLACK))
            else:
                quantity = RotationQuantity(mode, min(tolerance / 4, _WIDEST_SLACK))
                fits = fit(motion, quantity, tolerance, part)
            short_ways = own_spans(played.short_segments(), len(batch))
            for track, fitted, spans in zip(batch, fits, short_ways, strict=True):
                each, source = job_of[track]
                each.fits[source] = fitted
                each.short_ways[source] = spans
            done += len(batch)
            part(1)
