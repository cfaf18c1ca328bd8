"""Fit the new keys of plans, each within its share of the tolerance."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from math import radians

import numpy as np

from ...core.animation.fitted import Fitted, own_spans
from ...core.animation.fitting import fit
from ...core.animation.poses import fit_poses
from ...core.animation.quantities import RotationQuantity
from ...core.animation.tracks import Track, TrackBatch, batches
from ...core.blocks import THREADS
from ...core.inputs import Array
from ..ancestry import generations, nearest_above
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
    above = nearest_above(Targets(targets))
    lengths = np.zeros(len(targets), int)
    # From the tips up, each hands the longest chain through it to its parent.
    for depth, places in reversed(list(enumerate(generations(above), 1))):
        lengths[places] = np.maximum(lengths[places], depth)
        if depth > 1:
            np.maximum.at(lengths, above[places], lengths[places])
    return dict(zip(targets, lengths.tolist(), strict=True))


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
    work = [(batch, *aim) for aim, tracks in alike.items() for batch in batches(tracks)]

    with ThreadPoolExecutor(THREADS) as pool:
        # Only the main thread may ask Blender to play a curve, or tell of progress.
        started = {
            number: pool.submit(_fit_batch, batch, mode, tolerance)
            for number, (batch, mode, tolerance) in enumerate(work)
            if len(work) > 1 and not batch[0].players
        }
        for number, (batch, mode, tolerance) in enumerate(work):
            part = stage(progress, number / len(work), (number + 1) / len(work))
            future = started.get(number)
            results = future.result() if future else _fit_batch(batch, mode, tolerance, part)
            for track, (fitted, spans) in zip(batch, results, strict=True):
                each, source = job_of[track]
                each.fits[source] = fitted
                each.short_ways[source] = spans
            part(1)


def _fit_batch(
    batch: list[Track], mode: str, tolerance: float | None, progress: Progress | None = None
) -> list[tuple[Fitted, Array]]:
    """Each track's new keys and short ways. With no tolerance, only its poses are kept."""
    played = TrackBatch(batch, splined=tolerance is None)
    motion = played.motion(mode, with_easing=tolerance is None)
    if tolerance is None:
        fits = fit_poses(motion, RotationQuantity(mode, _POSE_SLACK))
    else:
        quantity = RotationQuantity(mode, min(tolerance / 4, _WIDEST_SLACK))
        fits = fit(motion, quantity, tolerance, progress)
    return list(zip(fits, own_spans(played.short_segments(), len(batch)), strict=True))
