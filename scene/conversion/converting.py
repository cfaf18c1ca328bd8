"""Convert the rotation mode of targets and all their animation, keeping the motion."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import degrees, radians
from typing import Any

from ...core import RotationError
from ...core.animation.fitting import Fitted, fit
from ...core.animation.quantities import RotationQuantity
from ...core.animation.tracks import TrackBatch, batches
from ...core.channels import MODES
from ...core.inputs import finite, one_of
from ..animation.clips import Catalog
from ..evaluation import update
from ..targets import OneOrMany, Target, as_targets, label, owner
from .dependents import Dependents
from .plans import Plan, plan
from .ranking import rank
from .rewriting import rewrite
from .sources import Source

DEFAULT_TOLERANCE = radians(0.1)
TOLERANCES = radians(0.001), radians(10)  # below the first, float32 keys are the limit
WIDEST_SLACK = radians(0.025)


@dataclass
class ConversionReport:
    """Targets are named as in messages, such as `Bone "Hand" of "Rig"`."""

    converted: dict[str, str] = field(default_factory=dict)  # each one's new mode
    unchanged: list[str] = field(default_factory=list)  # already in that mode, or safe
    skipped: dict[str, str] = field(default_factory=dict)  # why each was left untouched
    worst_error: float = 0.0  # radians
    keys_before: int = 0
    keys_after: int = 0
    short_ways: int = 0  # sign changes and wraps between adjacent frames
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = [
            f"Converted {len(self.converted)}",
            f"worst error {degrees(self.worst_error):.3f}°",
            f"{self.keys_before:,} keys before and {self.keys_after:,} after",
        ]
        counts = {
            "flips between adjacent frames taken the short way": self.short_ways,
            "needed no change": len(self.unchanged),
            "left untouched": len(self.skipped),
        }
        return "; ".join(parts + [f"{count} {what}" for what, count in counts.items() if count])

    @property
    def warnings(self) -> list[str]:
        return [
            f"{name} is left untouched: it {why}" for name, why in self.skipped.items()
        ] + self.notes

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.warnings])


def convert_animation(
    targets: OneOrMany,
    mode: str,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    progress: Callable[[float], None] | None = None,
) -> ConversionReport:
    """Convert to a rotation mode, or with "BEST" each target to its own safest Euler order.

    `progress` is called with the fraction done. An exception leaves the file as it was.
    """
    mode, limit = one_of(mode, (*MODES, "BEST"), "rotation mode"), finite(tolerance, "tolerance")
    if limit.ndim or not TOLERANCES[0] * 0.999 <= limit <= TOLERANCES[1] * 1.001:
        raise RotationError("The tolerance must be from 0.001 to 10 degrees, given in radians")
    unique = list(dict.fromkeys(as_targets(targets)))
    owners, report = dict.fromkeys(map(owner, unique)), ConversionReport()
    update()
    with _out_of_tweak_mode(owners):
        catalog, dependents, plans = Catalog(owners), Dependents(owners), []
        modes = dict.fromkeys(unique, mode)
        if mode == "BEST":
            modes = {r.target: r.recommended for r in rank(unique, catalog, report.skipped)}
        for target, new_mode in modes.items():
            if new_mode == target.rotation_mode:
                report.unchanged.append(label(target))
                continue
            try:
                plans.append(plan(target, new_mode, catalog.animations[owner(target)], dependents))
            except RotationError as reason:
                report.skipped[label(target)] = str(reason)
        fits = _fit_all(plans, float(limit), progress)
        plans = [each for each in plans if _account(each, fits, float(limit), report)]
        report.notes += rewrite(plans, fits, catalog)
    return report


def _fit_all(
    plans: list[Plan], tolerance: float, progress: Callable[[float], None] | None
) -> dict[Source, Fitted]:
    fits: dict[Source, Fitted] = {}
    waiting = [(each, source) for each in plans for source in each.sources]
    total = len(waiting)
    while waiting:
        alike = defaultdict(dict)
        for each, source in waiting:
            alike[each.mode, tolerance / each.error_shares][source.track] = source
        for (mode, share), by_track in alike.items():
            quantity = RotationQuantity(mode, min(share / 4, WIDEST_SLACK))
            for batch in batches(list(by_track)):
                fitted = fit(TrackBatch(batch).motion(mode), quantity, share)
                fits.update(zip((by_track[track] for track in batch), fitted, strict=True))
                if progress:
                    progress(len(fits) / total)
        waiting = [
            (each, source)
            for each, source in waiting
            if not source.carries_over(fits[source], each.mode, owner(each.target), tolerance)
        ]
        for each, source in waiting:
            source.bake(owner(each.target))
    return fits


def _account(
    each: Plan, fits: dict[Source, Fitted], tolerance: float, report: ConversionReport
) -> bool:
    """Enter a plan in the report, and tell whether its fits are good enough to write."""
    name = label(each.target)
    error = max((fits[source].error for source in each.sources), default=0) * each.error_shares
    if error > tolerance:
        report.skipped[name] = (
            f"would be off by {degrees(error):.3f}° in {each.mode}; try another mode or tolerance"
        )
        return False
    report.converted[name], report.worst_error = each.mode, max(report.worst_error, error)
    for source in each.sources:
        report.keys_before += sum(len(keys["co"]) for keys in source.track.curves.values())
        report.keys_after += sum(len(keys["co"]) for keys in fits[source].channels)
        report.short_ways += source.track.short_ways
        if source.beyond is None:
            first, last = source.track.key_times[[0, -1]]
            report.notes.append(
                f'{name}: modifiers or extrapolation in "{source.clip.action.name}" have no equal '
                f"in {each.mode}, so frames {first:g} to {last:g} were keyed, and it holds there"
            )
    return True


@contextmanager
def _out_of_tweak_mode(objects: Iterable[Target]) -> Iterator[None]:
    """In tweak mode the active action is a strip's, and cannot be swapped."""
    every: Any = (owner(obj).animation_data for obj in objects)
    tweaked = [animation for animation in every if animation and animation.use_tweak_mode]
    for animation in tweaked:
        animation.use_tweak_mode = False
    try:
        yield
    finally:
        for animation in tweaked:
            animation.use_tweak_mode = True
