"""The result of Find Best Order, kept with the scene for the panel to show."""

from typing import Any

from ..core import RotationError
from ..scene.conversion.ranking import OrderRanking
from ..scene.targets import Target, label


def keep_rankings(settings: Any, rankings: list[OrderRanking]) -> None:
    """Those most at risk go first, so that drawing them needs no sorting."""
    forget_rankings(settings)
    for ranking in sorted(rankings, key=lambda r: r.current.distance if r.current else 9):
        kept, target = settings.rankings.add(), ranking.target
        kept.name, kept.short_name, kept.mode = label(target), target.name, target.rotation_mode
        for risk in ranking.orders:
            entry = kept.orders.add()
            entry.name, entry.distance, entry.action = risk.order, risk.distance, risk.action or ""
            entry.has_frame, entry.frame = risk.frame is not None, risk.frame or 0


def forget_rankings(settings: Any) -> None:
    settings.rankings.clear()


def kept_ranking(settings: Any, target: Target | None) -> Any:
    return settings.rankings.get(label(target)) if target else None


def current_risk(settings: Any, target: Target | None) -> Any:
    """The entry for the target's own order, if it has a frame to go to."""
    ranking = kept_ranking(settings, target)
    if target is None or ranking is None:
        raise RotationError("Run Find Best Order on the active object or bone first")
    risk = ranking.orders.get(target.rotation_mode)
    if risk is None:
        raise RotationError("Only the Euler modes have gimbal lock")
    if not risk.has_frame:
        where = f'It is nearest to lock in "{risk.action}", which is not playing'
        raise RotationError(where if risk.action else "Its rotation is not animated")
    return risk
