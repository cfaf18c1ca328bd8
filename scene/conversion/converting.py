"""Convert the rotation mode of targets and of all their animation."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import degrees

import numpy as np

from ...core import RotationError
from ...core.animation.keys import GENERATED
from ...core.channels import MODES
from ...core.inputs import one_of
from ..animation.clips import Catalog
from ..animation.curves import index_curves
from ..animation.dependencies import Dependencies
from ..animation.judging import DEFAULT_TOLERANCE, Miss, checked_aim, transact
from ..animation.paths import address
from ..animation.progress import Progress, stage
from ..animation.transaction import Transaction
from ..channels import rotation_property
from ..targets import OneOrMany, Target, label, owner, unique_targets
from .checking import Check, blend_hint
from .fits import FINEST_SHARE, chain_lengths, fit_sources
from .plans import Plan, plan
from .ranking import best_modes
from .report import ConversionReport
from .rewriting import restore_unkeyed_pose, switch_modes, update_keying_sets, write_clips

_MOST_TRIED_ALONE = 32  # each costs a playback
_SOURCES_AT_ONCE = 2000  # bounds how many old keys are held in memory


def convert_animation(
    targets: OneOrMany,
    mode: str,
    *,
    keep: str = "MOTION",
    tolerance: float = DEFAULT_TOLERANCE,
    progress: Progress | None = None,
) -> ConversionReport:
    """Convert to a rotation mode, or with "BEST" each target to its own safest Euler order.

    `keep` is MOTION, which adds keys until all that is seen stays within `tolerance` radians, or
    POSES, which keeps the keys and lets the way between them change. `progress` is called with the
    fraction done. A target that cannot be converted is left as it was, and is named in the report.

    Raises RotationError for an unknown mode or `keep`, or a tolerance outside 0.001 to 10 degrees.
    """
    mode = one_of(mode, (*MODES, "BEST"), "rotation mode")
    keeps_poses, tolerance = checked_aim(keep, tolerance)
    chosen = unique_targets(targets).items
    report = ConversionReport()
    whole = stage(progress, 0, 1)
    whole(0)

    modes = dict.fromkeys(chosen, mode)
    ranking_share = 0.2 if mode == "BEST" else 0
    if mode == "BEST":
        modes = best_modes(chosen, report.skipped, stage(progress, 0, ranking_share))
    report.unchanged = [label(each) for each in modes if modes[each] == each.rotation_mode]
    modes = {each: new for each, new in modes.items() if new != each.rotation_mode}
    if modes:
        converting = stage(progress, ranking_share, 1)
        _Conversion(modes, keeps_poses, tolerance, report, converting).run()
    whole(1)
    return report


class _Conversion:
    def __init__(
        self,
        modes: dict[Target, str],
        keeps_poses: bool,
        tolerance: float,
        report: ConversionReport,
        progress: Progress,
    ) -> None:
        self.modes = modes
        self.keeps_poses = keeps_poses
        self.tolerance = tolerance
        self.report = report
        self.progress = progress
        self.notes: list[str] = []  # those of the latest attempt
        self.dropped: dict[Plan, int] = {}

    def run(self) -> None:
        edits = []
        # This outer transaction only keeps unkeyed edits, across all the attempts.
        with Transaction(self.modes) as keeper, self._out_of_tweak_mode():
            self.catalog = Catalog(dict.fromkeys(map(owner, self.modes)))
            self.dependencies = Dependencies()
            plans = self._write_what_passes(self._fitted_plans())
            for each in plans:
                for name in {source.name for source in each.sources}:
                    if (values := keeper.show_keys(each.target, name)) is not None:
                        edits.append((each, name.partition("rotation")[0], np.array(values)))
        for edit in edits:
            restore_unkeyed_pose(*edit)
        update_keying_sets(plans)
        self._account(plans)

    def _fitted_plans(self) -> list[Plan]:
        animations = self.catalog.animations
        keyed = [
            target
            for target in self.modes
            if animations[owner(target)].keying(target, rotation_property(target.rotation_mode))
        ]
        lengths = chain_lengths(keyed)
        plans = []
        waiting: list[Plan] = []
        source_count = 0
        fraction = 0.0
        for number, (target, mode) in enumerate(self.modes.items(), 1):
            try:
                each = plan(target, mode, animations[owner(target)], self.dependencies)
            except RotationError as reason:
                self.report.skipped[label(target)] = str(reason)
            else:
                self._prepare(each, lengths.get(target, 1))
                waiting.append(each)
                source_count += len(each.sources)
            if source_count >= _SOURCES_AT_ONCE or number == len(self.modes):
                start = fraction
                fraction = 0.6 * number / len(self.modes)
                plans += self._fit(waiting, stage(self.progress, start, fraction))
                waiting = []
                source_count = 0
        return plans

    def _prepare(self, each: Plan, chain_length: int) -> None:
        # An animated delta is one more link in the chain.
        links = chain_length + any(source.name.startswith("delta_") for source in each.sources)
        each.tolerance = max(self.tolerance / links, FINEST_SHARE)
        for source in each.sources if self.keeps_poses else ():
            # A modifier has no poses, and an Action constraint is a mechanism, not a performance.
            if source.beyond and all(use.role != "CONSTRAINT" for use in source.uses):
                each.by_poses.add(source)

    def _fit(self, plans: list[Plan], progress: Progress) -> list[Plan]:
        """Returns the plans whose keys are good enough to try."""
        fit_sources([(e, source) for e in plans for source in e.sources], self.tolerance, progress)
        good = []
        for each in plans:
            self.dropped[each] = _dropped_keys(each)
            for source in each.sources:
                if not source.is_in_mix:
                    source.track.curves.clear()  # it is never fitted again
            error = max((fitted.error for fitted in each.fits.values()), default=0)
            if error <= self.tolerance:
                good.append(each)
            else:
                self.report.skipped[label(each.target)] = (
                    f"would be off by {degrees(error):.3f}° in {each.mode}; "
                    "try another mode or tolerance"
                )
        return good

    def _write_what_passes(self, plans: list[Plan]) -> list[Plan]:
        if not plans:
            return []
        before = stage(self.progress, 0.6, 0.65)
        self.check = Check(plans, self.catalog, self.dependencies, self.tolerance, before)
        self.stale: set[Plan] = set()
        self.tried_alone: set[Plan] = set()
        given_up = transact(
            plans,
            self._write,
            self._judge,
            self._deserves_another_try,
            targets=(),
            finish=self._finish,
        )
        for each, miss in given_up.items():
            self.report.skipped[label(each.target)] = _reason(each, miss)
        kept = [each for each in plans if each not in given_up]
        if kept:
            self.report.notes += self.notes
        return kept

    def _write(self, plans: list[Plan], transaction: Transaction) -> None:
        if self.stale:
            jobs = [(e, s) for e in plans if e in self.stale for s in e.sources if s.is_in_mix]
            fit_sources(jobs, self.tolerance, stage(self.progress, 0.7, 0.7))
        unchanging = stage(None, 0, 0)
        self.notes = write_clips(plans, self.catalog, transaction, unchanging, in_mix=True)
        switch_modes(plans, transaction)

    def _judge(self, plans: list[Plan]) -> dict[Plan, Miss]:
        # Only the first attempt moves the progress on, so that it never goes back.
        is_first = not self.check.verdict.blamed
        misses = self.check.misses(plans, stage(self.progress, 0.65 if is_first else 0.7, 0.7))
        self.stale = self.check.retune(plans)
        return misses

    def _deserves_another_try(self, each: Plan, miss: Miss) -> bool:
        if self.check.is_tighter(each):
            return True
        # A follower's miss is laid on all that it follows, though one of them may be the cause.
        is_one_of_several = miss.what and len(self.check.verdict.blamed) > 1
        if not is_one_of_several or each in self.tried_alone:
            return False
        self.tried_alone.add(each)
        if len(self.tried_alone) > _MOST_TRIED_ALONE:
            return False
        with Transaction() as trial:
            self._write([each], trial)
            passes = self.check.could_pass_alone(each)
            trial.roll_back()
        return passes

    def _finish(self, plans: list[Plan], transaction: Transaction) -> None:
        progress = stage(self.progress, 0.7, 1)
        self.notes += write_clips(plans, self.catalog, transaction, progress, in_mix=False)

    def _account(self, plans: list[Plan]) -> None:
        if not plans:
            return
        report = self.report
        report.worst_error = self.check.verdict.worst_angle
        if self.keeps_poses:
            report.in_between_shift = self.check.verdict.furthest_angle
        unassigned = {}
        for each in plans:
            report.converted[label(each.target)] = each.mode
            report.keys_dropped += self.dropped[each]
            for source, fitted in each.fits.items():
                report.worst_error = max(report.worst_error, fitted.error)
                report.keys_before += source.key_count
                report.keys_after += fitted.key_count
                report.short_ways += len(each.short_ways[source])
                if source.uses[0].role == "UNASSIGNED":
                    unassigned[source.clip] = None
                if source.beyond is None:
                    first, last = source.track.span
                    report.notes.append(
                        f"{label(each.target)}: modifiers or extrapolation in "
                        f'"{source.clip.action.name}" have no equal in {each.mode}, so frames '
                        f"{first:g} to {last:g} were keyed, and it holds there"
                    )
        report.unassigned_converted = [clip.action.name for clip in unassigned]
        wanted = {address(each.target, rotation_property(each.old_mode)) for each in plans}
        for clip in self.catalog.unclaimed:
            if wanted & index_curves(clip.curves, owner(plans[0].target)).keys():
                report.unassigned_left.append(clip.action.name)

    @contextmanager
    def _out_of_tweak_mode(self) -> Iterator[None]:
        """In tweak mode the active action is a strip's, and cannot be swapped."""
        animations = {owner(target).animation_data for target in self.modes}
        tweaked = [animation for animation in animations if animation and animation.use_tweak_mode]
        for animation in tweaked:
            animation.use_tweak_mode = False
        try:
            yield
        finally:
            for animation in tweaked:
                animation.use_tweak_mode = True


def _dropped_keys(each: Plan) -> int:
    count = 0
    for source in each.by_poses:
        for keys in source.track.curves.values():
            if GENERATED in keys["type"].tobytes():
                count += np.count_nonzero(~np.isin(keys["co"][:, 0], each.fits[source].times))
    return int(count)


def _reason(each: Plan, miss: Miss) -> str:
    verb = "change" if miss.value else "move"
    reason = f"would {verb} {miss.what} by {miss}" if miss.what else f"would move by {miss}"
    if hint := blend_hint(each):
        return f"{reason}, since the NLA blends it ({hint}); bake the NLA first"
    return f"{reason} in {each.mode}"
