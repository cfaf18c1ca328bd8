"""What the panel and the editors show of lock over time, kept current as the scene changes.

A survey holds no object or bone, since undo replaces those.
"""

from dataclasses import dataclass, field
from time import perf_counter

import bpy
from bpy.types import Context

from ..core.animation.lock_risk import LockSpan
from ..scene.animation.lock_frames import near_lock_spans
from ..scene.animation.progress import Progress
from ..scene.conversion.ranking import (
    SAFE_DISTANCE,
    Memory,
    OrderRanking,
    OrderRisk,
    joint_ranking,
    rank,
    with_twin,
)
from ..scene.targets import label
from .selection import active_target, animated_targets
from .settings import settings_of


@dataclass(frozen=True)
class AtRisk:
    """A target that comes near lock in its own order."""

    name: str
    label: str
    risk: OrderRisk


@dataclass
class Survey:
    """The active target's frames near lock and its ranking, and the selection's worst."""

    subject: tuple[object, ...]
    spans: list[LockSpan] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # the active target, with its other side
    orders: list[OrderRisk] = field(default_factory=list)  # for those together; none without keys
    is_stepped: bool = False
    keyed_count: int = 0  # of the targets that were ranked
    at_risk: list[AtRisk] = field(default_factory=list)  # worst first
    problems: dict[str, str] = field(default_factory=dict)
    seconds: float = 0  # that it took


_surveys: dict[str, Survey] = {}  # by the name of the scene
_memory: Memory = {}


def current_survey(context: Context) -> Survey:
    """The survey that is kept, which `state.watching` renews after each change."""
    kept = _surveys.get(context.scene.name)
    # With no window, no timer runs to renew it.
    if kept is None or kept.subject != _subject(context) or bpy.app.background:
        return renew_survey(context)
    return kept


def renew_survey(context: Context, progress: Progress | None = None) -> Survey:
    """Work out the parts that the settings ask for."""
    started = perf_counter()
    settings = settings_of(context)
    target = active_target(context)
    survey = Survey(_subject(context))
    if target and settings.show_lock_frames:
        survey.spans = near_lock_spans(target)
    if settings.show_ranking:
        _add_rankings(survey, context, progress)
    survey.seconds = perf_counter() - started
    _surveys[context.scene.name] = survey
    return survey


def longest_survey() -> float:
    """In seconds, of those that are kept."""
    return max((survey.seconds for survey in _surveys.values()), default=0)


def forget_surveys() -> None:
    _surveys.clear()
    _memory.clear()


def _subject(context: Context) -> tuple[object, ...]:
    settings = settings_of(context)
    target = active_target(context)
    about = (label(target), target.rotation_mode) if target else ()
    return (*about, settings.show_lock_frames, settings.show_ranking)


def _add_rankings(survey: Survey, context: Context, progress: Progress | None) -> None:
    target = active_target(context)
    sides = with_twin(target) if target else []
    rankings = rank([*sides, *animated_targets(context)], survey.problems, progress, _memory)
    if target in rankings:
        shared = joint_ranking([rankings[side] for side in sides if side in rankings])
        survey.names = [side.name for side in sides]
        survey.orders = shared.orders if shared.is_keyed else []
        survey.is_stepped = shared.is_stepped
    keyed = [ranking for ranking in rankings.values() if ranking.is_keyed]
    survey.keyed_count = len(keyed)
    survey.at_risk = _at_risk(keyed)


def _at_risk(rankings: list[OrderRanking]) -> list[AtRisk]:
    found = [
        AtRisk(ranking.target.name, label(ranking.target), ranking.current)
        for ranking in rankings
        if ranking.current and ranking.current.distance < SAFE_DISTANCE
    ]
    return sorted(found, key=lambda entry: entry.risk.distance)
