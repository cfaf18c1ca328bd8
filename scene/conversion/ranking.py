"""Rank the orders that Blender can store by how far a target's animation stays from lock."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import radians
from typing import NamedTuple, TypeAlias, overload

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from ...core import RotationError
from ...core.animation.keys import BEZIER, CONSTANT
from ...core.animation.lock_risk import closest_approaches, lock_distances
from ...core.animation.tracks import Track, TrackBatch, batches
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.clips import Catalog
from ..animation.curves import read_keys
from ..animation.lock_frames import played_frames
from ..animation.progress import Progress, stage
from ..channels import rotation_property
from ..targets import OneOrMany, Target, as_targets, is_one, label, owner
from .sources import Source, sources

SAFE_DISTANCE = radians(30)  # there the outer angles move at most twice as fast as the target
_DECIMALS = 4  # distances in radians that agree this far count as equal
_READING_SHARE = 0.2  # of the time that ranking takes


class Approach(NamedTuple):
    """One track's least distances from lock in the six orders, and their key times."""

    distances: Array
    times: Array


# Approaches by the content of their tracks, so that tracks which have not changed cost little.
Memory: TypeAlias = dict[int, Approach]


@dataclass(frozen=True)
class OrderRisk:
    """How near a rotation comes to lock in one order."""

    order: str
    distance: float  # the least distance from lock, in radians
    action: str | None  # where that is reached; None if the rotation has no keys
    frame: float | None  # the scene frame of that; None if the action is not playing


@dataclass(frozen=True)
class OrderRanking:
    """The six orders for one target."""

    target: Target
    orders: list[OrderRisk]  # best first
    is_stepped: bool = False  # it has stepped keys, which are ranked as they will play if splined

    @property
    def is_keyed(self) -> bool:
        return self.orders[0].action is not None

    @property
    def current(self) -> OrderRisk | None:
        """The entry for the target's own mode, if that is an Euler order."""
        return next((risk for risk in self.orders if risk.order == self.target.rotation_mode), None)

    @property
    def recommended(self) -> str:
        """The best order, unless the current one is safe already."""
        if self.current and self.current.distance >= SAFE_DISTANCE:
            return self.current.order
        return self.orders[0].order


@overload
def rank_orders(target: Target, *, progress: Progress | None = None) -> OrderRanking: ...
@overload
def rank_orders(
    target: Iterable[Target], *, progress: Progress | None = None
) -> list[OrderRanking]: ...
def rank_orders(
    target: OneOrMany, *, progress: Progress | None = None
) -> OrderRanking | list[OrderRanking]:
    """Rank the six orders over every action that animates a target, or each of many.

    `progress` is called with the fraction done. Raises RotationError for keys that are NaN,
    infinite or out of order.
    """
    targets = list(as_targets(target))
    problems: dict[str, str] = {}
    rankings = rank(targets, problems, progress)
    for name, reason in problems.items():
        raise RotationError(f"{name} {reason}")
    return rankings[targets[0]] if is_one(target) else [rankings[each] for each in targets]


def best_modes(
    targets: Iterable[Target], problems: dict[str, str], progress: Progress | None = None
) -> dict[Target, str]:
    """The mode that Best Order gives each target. One with no rotation keys keeps its own.

    A left and right pair share an order, as Paste Pose Flipped needs, so the result also has the
    other bone of a pair that changes. What cannot be ranked is entered in `problems` instead.
    """
    chosen = dict.fromkeys(targets)
    named = {target.name: target for target in chosen if isinstance(target, Object)}
    sides = {target: with_twin(target, named) for target in chosen}
    rankings = rank([side for pair in sides.values() for side in pair], problems, progress)
    modes = {}
    for target, pair in sides.items():
        if target not in rankings:
            continue
        shared = joint_ranking([rankings[side] for side in pair if side in rankings])
        mode = shared.recommended if shared.is_keyed else target.rotation_mode
        modes[target] = mode
        if shared.is_keyed:
            modes |= {
                side: mode for side in pair if side in rankings and side.rotation_mode != mode
            }
    return modes


def with_twin(target: Target, objects: dict[str, Object] | None = None) -> list[Target]:
    """The target and its other side, by name: a bone of its armature, or one of `objects`."""
    name = bpy.utils.flip_name(target.name)
    pose = owner(target).pose
    if isinstance(target, PoseBone) and pose:
        twin = pose.bones.get(name)
    else:
        twin = objects.get(name) if objects else None
    if twin is None or twin == target:
        return [target]
    return sorted([target, twin], key=lambda side: side.name)


def joint_ranking(rankings: list[OrderRanking]) -> OrderRanking:
    """One ranking for targets that are to share an order: the worst of those that have keys."""
    keyed = [ranking for ranking in rankings if ranking.is_keyed] or rankings
    risks = [risk for ranking in keyed for risk in ranking.orders]
    worst = {risk.order: risk for risk in sorted(risks, key=lambda risk: -risk.distance)}
    target = keyed[0].target
    is_stepped = any(ranking.is_stepped for ranking in keyed)
    return OrderRanking(target, _best_first(worst.values(), target), is_stepped)


def rank(
    targets: Iterable[Target],
    problems: dict[str, str],
    progress: Progress | None = None,
    memory: Memory | None = None,
) -> dict[Target, OrderRanking]:
    """Targets that cannot be ranked are entered in `problems` and left out."""
    unique = dict.fromkeys(targets)
    reading = stage(progress, 0, _READING_SHARE)
    reading(0)
    catalog = Catalog(dict.fromkeys(map(owner, unique)))
    found: dict[Target, list[Source]] = {}
    for number, target in enumerate(unique, 1):
        try:
            if not np.isfinite(_channels(target)).all():
                raise RotationError("has NaN or infinity in its rotation")
            found[target] = sources(target, catalog.animations[owner(target)])
        except RotationError as reason:
            problems[label(target)] = str(reason)
        reading(number / len(unique))
    tracks = {source: _splined(source) for each in found.values() for source in each}
    approaches = _approaches(tracks, stage(progress, _READING_SHARE, 1), memory)
    return {target: _ranking(target, found[target], approaches) for target in found}


def _splined(source: Source) -> Track:
    """The track with its stepped keys as Bezier keys, whose handles Blender keeps ready."""
    curves = dict(source.track.curves)
    for index, keys in curves.items():
        steps = keys["interpolation"] == CONSTANT
        if steps[:-1].any():
            handles = read_keys(source.curves[index], ["handle_left", "handle_right"])
            interpolation = np.where(steps, BEZIER, keys["interpolation"]).astype(np.uint8)
            curves[index] = keys | handles | {"interpolation": interpolation}
    return replace(source.track, curves=curves)


def _approaches(
    tracks: dict[Source, Track], progress: Progress, memory: Memory | None
) -> dict[Source, Approach]:
    contents = {source: _content(track) for source, track in tracks.items()}
    known = dict(memory or {})
    waiting = {tracks[source]: key for source, key in contents.items() if key not in known}
    done = 0
    for batch in batches(list(waiting)):
        distances, times = closest_approaches(TrackBatch(batch).motion("QUATERNION"))
        for row, track in enumerate(batch):
            known[waiting[track]] = Approach(distances[row], times[row])
        done += len(batch)
        progress(done / len(waiting))
    progress(1)
    if memory is not None:
        memory.clear()
        # The keys do not tell whether a modifier has changed.
        memory |= {
            key: known[key] for source, key in contents.items() if not tracks[source].players
        }
    return {source: known[key] for source, key in contents.items()}


def _content(track: Track) -> int:
    """A hash of all that decides a track's motion."""
    if track.players:
        return id(track)
    keys = [
        (index, rows.tobytes()) for index, each in track.curves.items() for rows in each.values()
    ]
    return hash((track.mode, track.fill.tobytes(), track.span, *track.extrapolated, *keys))


def _ranking(
    target: Target, found: list[Source], approaches: dict[Source, Approach]
) -> OrderRanking:
    risks = []
    if found:
        for column, order in enumerate(TAIT_BRYAN_ORDERS):
            distances = [float(approaches[source].distances[column]) for source in found]
            worst = found[distances.index(min(distances))]
            frames = played_frames(worst.uses, approaches[worst].times[[column]])
            frame = min(frames, default=None)
            risks.append(OrderRisk(order, min(distances), worst.clip.action.name, frame))
    else:
        at_rest = lock_distances(matrix_from_channels(_channels(target), target.rotation_mode))
        for order, distance in zip(TAIT_BRYAN_ORDERS, at_rest.tolist(), strict=True):
            risks.append(OrderRisk(order, distance, None, None))
    curves = [keys for source in found for keys in source.track.curves.values()]
    is_stepped = any((keys["interpolation"][:-1] == CONSTANT).any() for keys in curves)
    return OrderRanking(target, _best_first(risks, target), is_stepped)


def _best_first(risks: Iterable[OrderRisk], target: Target) -> list[OrderRisk]:
    """Between equals the current order wins."""
    mode = target.rotation_mode
    return sorted(risks, key=lambda r: (-round(r.distance, _DECIMALS), r.order != mode, r.order))


def _channels(target: Target) -> Array:
    return np.array(getattr(target, rotation_property(target.rotation_mode))[:])
