"""Write a conversion: curves, modes, pinned settings and current values."""

from collections import defaultdict
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.animation.fitting import Fitted
from ...core.animation.keys import GENERATED, KEYFRAME
from ...core.channels import channels_from_matrices, matrix_from_channels
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.actions import Clip
from ..animation.clips import Animation, Catalog
from ..animation.curves import CurveIndex, address, index_curves, plays, write_keys
from ..animation.transaction import Transaction
from ..channels import rest_values, rotation_property
from ..evaluation import frame_kept, update
from ..obstacles import why_not_editable
from ..targets import label, owner
from .plans import Plan
from .sources import Beyond, Source

_ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")


def rewrite(plans: list[Plan], fits: dict[Source, Fitted], catalog: Catalog) -> list[str]:
    notes: list[str] = []
    if not plans:
        return notes
    poses = [_pose(plan) for plan in plans]
    with Transaction() as transaction:
        # Editing an action replays it, which would drop a pose that has not been keyed yet.
        with frame_kept():
            for clip, by_object in _work_by_clip(plans, catalog).items():
                for objects in _sharing_groups(by_object):
                    _rewrite_clip(clip, objects, by_object, fits, catalog, transaction, notes)
            for plan in plans:
                _switch_mode(plan, transaction)
            update()
            played = [_pose(plan) for plan in plans]
        for plan, old, now in zip(plans, poses, played, strict=True):
            _restore_pose(plan, old, now, transaction)
    return notes


def _work_by_clip(plans: list[Plan], catalog: Catalog) -> dict[Clip, dict[Object, list[Any]]]:
    """For each clip and object: plans with a source to convert, or with None to silence curves."""
    work: Any = defaultdict(lambda: defaultdict(list))
    for plan in plans:
        obj = owner(plan.target)
        for source in plan.sources:
            work[source.clip][obj].append((plan, source.name, source))
        for clip, name in _sleeping(plan, catalog.animations[obj]):
            work[clip][obj].append((plan, name, None))
    return work


def _sleeping(plan: Plan, animation: Animation) -> set[tuple[Clip, str]]:
    """Curves for the new mode, which play no part now but would once it is set."""
    name = rotation_property(plan.mode)
    replaced = {(source.clip, plan.new_name(source)) for source in plan.sources}
    return {
        (use.clip, each)
        for use in animation.uses
        if use.is_heard or use.role == "CONSTRAINT"
        for each in (name, f"delta_{name}")
        if any(map(plays, animation.of(use.clip, plan.target, each).values()))
    } - replaced


def _sharing_groups(by_object: dict[Object, list[Any]]) -> list[list[Object]]:
    """Objects that need the very same curves go on sharing them."""

    def needs(plan: Plan, name: str, source: Source | None) -> tuple[Any, ...]:
        track = source and source.track
        given = track and (*track.fill, str(track.before), *track.span)
        return address(plan.target, name), plan.target.rotation_mode, plan.mode, given

    groups = defaultdict(list)
    for obj, jobs in by_object.items():
        groups[frozenset(needs(*job) for job in jobs)].append(obj)
    return list(groups.values())


def _rewrite_clip(
    clip: Clip,
    objects: list[Object],
    by_object: dict[Object, list[Any]],
    fits: dict[Source, Fitted],
    catalog: Catalog,
    transaction: Transaction,
    notes: list[str],
) -> None:
    first, users = objects[0], catalog.users[clip]
    users -= set(objects)
    own, curves = clip, catalog.animations[first].curves[clip]
    if users or why_not_editable(clip.action):
        own = transaction.copy(clip)
        curves = index_curves(own.curves, first)
        notes.append(
            f'"{clip.action.name}" is shared or linked, so "{own.action.name}" is its copy'
        )
        for obj in objects:
            for use in (use for use in catalog.animations[obj].uses if use.clip == clip):
                transaction.give(own, use.holder) if use.holder else transaction.stash(own, obj)
    for plan, name, source in by_object[first]:
        where = f'{label(plan.target)}: unplayed {plan.mode} curves in "{own.action.name}"'
        if source is None:
            for curve in curves[address(plan.target, name)].values():
                transaction.set(curve, "mute", True)
            notes.append(f"{where} are now muted")
        elif _replace_curves(own, curves, plan, source, fits[source], transaction):
            notes.append(f"{where} were replaced")


def _replace_curves(
    clip: Clip,
    curves: CurveIndex,
    plan: Plan,
    source: Source,
    fitted: Fitted,
    transaction: Transaction,
) -> bool:
    """Returns whether curves of the new mode were in the way."""
    target, name = plan.target, plan.new_name(source)
    present = curves[address(target, source.name)]
    old = [present[index] for index in source.curves]
    in_the_way = [
        curve for curve in curves.get(address(target, name), {}).values() if curve not in old
    ]
    for curve in old + in_the_way:
        transaction.retire(clip, curve)
    group, types = old[0].group and old[0].group.name, _key_types(source, fitted)
    for index, keys in enumerate(fitted.channels):
        curve: Any = transaction.add_curve(clip, target, name, index, group)
        for setting in ("mute", "lock", "hide", "select"):
            setattr(curve, setting, all(getattr(each, setting) for each in old))
        (source.beyond or Beyond()).apply(curve)
        write_keys(curve, keys | {"type": types})
    return any(not curve.is_empty for curve in in_the_way)


def _key_types(source: Source, fitted: Fitted) -> Array:
    """Source keys keep their type; where channels disagree, a special type wins."""
    frames = fitted.channels[0]["co"][:, 0].astype(np.float32)
    types = np.full(len(frames), GENERATED, np.uint8)
    for keys in source.track.curves.values():
        places = np.searchsorted(frames, keys["co"][:, 0] - 1e-5).clip(max=len(frames) - 1)
        open_ = np.isin(types[places], (KEYFRAME, GENERATED))
        types[places[open_]] = keys["type"][open_, 0]
    return types[:, None]


def _pose(plan: Plan) -> tuple[str, dict[str, Array]]:
    target = plan.target
    name = rotation_property(target.rotation_mode)
    names = {"": name, "delta_": f"delta_{name}"}
    values = {p: np.array(getattr(target, n)[:]) for p, n in names.items() if hasattr(target, n)}
    return target.rotation_mode, values


def _switch_mode(plan: Plan, transaction: Transaction) -> None:
    for name in _ROTATIONS:  # setting the mode, or setting it back, overwrites one of them
        transaction.remember(plan.target, name)
    transaction.set(plan.target, "rotation_mode", plan.mode)
    for pin in plan.pins:
        transaction.set(*pin)


def _restore_pose(
    plan: Plan,
    old: tuple[str, dict[str, Array]],
    now: tuple[str, dict[str, Array]],
    transaction: Transaction,
) -> None:
    """Convert the values that the target had, staying near those that its new curves play."""
    old_mode, old_values = old
    keyed = {source.name for source in plan.sources if any(use.is_heard for use in source.uses)}
    for prefix, played in now[1].items():
        values = old_values.get(prefix, np.array(rest_values(old_mode), np.float64))
        rotation = matrix_from_channels(values, old_mode)
        if plan.mode == "AXIS_ANGLE" and plan.delta is not None:
            rotation = plan.delta @ rotation
        near = played if prefix + rotation_property(old_mode) in keyed else None
        if near is None and {old_mode, plan.mode} <= set(TAIT_BRYAN_ORDERS):
            near = values  # which keeps whole turns
        converted = channels_from_matrices(rotation[None], plan.mode, near)[0]
        transaction.set(plan.target, prefix + rotation_property(plan.mode), converted.tolist())
