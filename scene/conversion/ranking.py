"""Rank the orders that Blender can store by how far a target's animation stays from lock."""

from dataclasses import dataclass
from math import radians
from typing import Any

import numpy as np

from ...core import RotationError
from ...core.animation.lock_risk import closest_approaches, lock_distances
from ...core.animation.tracks import TrackBatch, batches
from ...core.channels import matrix_from_channels
from ...core.inputs import finite
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.clips import Catalog
from ..channels import rotation_property
from ..targets import OneOrMany, Target, as_targets, is_one, label, owner
from .sources import Source, sources

SAFE_DISTANCE = radians(30)  # there the outer angles move at most twice as fast as the target


@dataclass(frozen=True)
class OrderRisk:
    order: str
    distance: float  # the least distance from lock, in radians
    action: str | None  # where that is reached
    frame: float | None  # in the scene's time; None if that action is not playing


@dataclass(frozen=True)
class OrderRanking:
    target: Target
    orders: list[OrderRisk]  # best first

    @property
    def current(self) -> OrderRisk | None:
        return next((risk for risk in self.orders if risk.order == self.target.rotation_mode), None)

    @property
    def recommended(self) -> str:
        """The best order, unless the current one is safe already."""
        is_safe = self.current and self.current.distance >= SAFE_DISTANCE
        return self.target.rotation_mode if is_safe else self.orders[0].order


def rank_orders(target: OneOrMany) -> Any:
    """An OrderRanking over every action that animates the target, or a list of them for many."""
    targets, problems = list(as_targets(target)), {}
    rankings = rank(targets, Catalog(dict.fromkeys(map(owner, targets))), problems)
    for name, reason in problems.items():
        raise RotationError(f"{name} {reason}")
    return rankings[0] if is_one(target) else rankings


def rank(targets: list[Target], catalog: Catalog, problems: dict[str, str]) -> list[OrderRanking]:
    """Targets that cannot be ranked are entered in `problems` and left out."""
    found: dict[Target, list[Source]] = {}
    for target in targets:
        try:
            _values(target)
            found[target] = sources(target, catalog.animations[owner(target)])
        except RotationError as reason:
            problems[label(target)] = str(reason)
    approaches = {}
    for batch in batches([source.track for each in found.values() for source in each]):
        distances, frames = closest_approaches(TrackBatch(batch).motion("QUATERNION"))
        approaches.update(zip(batch, zip(distances, frames, strict=True), strict=True))
    return [_ranking(target, found[target], approaches) for target in found]


def _ranking(target: Target, found: list[Source], approaches: Any) -> OrderRanking:
    if found:
        distances, frames = np.array([approaches[source.track] for source in found]).swapaxes(0, 1)
        risks = []
        for n, (order, worst) in enumerate(
            zip(TAIT_BRYAN_ORDERS, distances.argmin(0), strict=True)
        ):
            name, frame = (
                found[worst].clip.action.name,
                _scene_frame(found[worst], frames[worst, n]),
            )
            risks.append(OrderRisk(order, float(distances[worst, n]), name, frame))
    else:
        distances = lock_distances(matrix_from_channels(_values(target), target.rotation_mode))
        pairs = zip(TAIT_BRYAN_ORDERS, distances.tolist(), strict=True)
        risks = [OrderRisk(order, distance, None, None) for order, distance in pairs]
    # Between equals the current order wins.
    risks.sort(key=lambda risk: (-round(risk.distance, 4), risk.order != target.rotation_mode))
    return OrderRanking(target, risks)


def _values(target: Target) -> Any:
    try:
        return finite(getattr(target, rotation_property(target.rotation_mode))[:], "rotation")
    except RotationError:
        raise RotationError("has NaN or infinity in its rotation") from None


def _scene_frame(source: Source, frame: float) -> float | None:
    use = next((use for use in source.uses if use.is_heard), None)
    if use is None or use.role == "ACTIVE":
        return use and float(use.holder.nla_tweak_strip_time_to_scene(frame))
    strip = use.holder
    if not strip.action_frame_start <= frame <= strip.action_frame_end:
        return None
    since = (
        strip.action_frame_end - frame if strip.use_reverse else frame - strip.action_frame_start
    )
    return float(strip.frame_start + since * strip.scale)
