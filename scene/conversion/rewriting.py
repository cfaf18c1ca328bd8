"""Write a conversion: curves, modes, pinned settings, current values and keying sets."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import KeyingSet, Object

from ...core.channels import channels_from_matrices, matrix_from_channels
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.actions import Clip
from ..animation.clips import Animation, Catalog
from ..animation.curves import CurveIndex, index_curves, plays, write_keys
from ..animation.paths import address
from ..animation.progress import Progress
from ..animation.transaction import Transaction
from ..channels import rest_values, rotation_property
from ..targets import label, owner
from .plans import Plan
from .sources import Source

_ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_CURVE_FLAGS = ("mute", "lock", "hide", "select")


class _Job(NamedTuple):
    """Curves to convert, or with no source, curves of the new mode to silence."""

    plan: Plan
    name: str
    source: Source | None


def write_clips(
    plans: list[Plan],
    catalog: Catalog,
    transaction: Transaction,
    progress: Progress,
    *,
    in_mix: bool,
) -> list[str]:
    """Write the clips that have a say in playback, or all the others. Returns notes."""
    work = _work_by_clip(plans, catalog)
    chosen = [clip for clip in work if _is_in_mix(clip, list(work[clip]), catalog) == in_mix]
    notes = []
    for number, clip in enumerate(chosen, 1):
        for objects in _sharing_groups(work[clip]):
            own = catalog.own_clip(clip, objects, transaction)
            curves = catalog.animations[objects[0]].curves[clip]
            if own != clip:
                curves = index_curves(own.curves, objects[0])
                old_name = clip.action.name
                notes.append(
                    f'"{old_name}" is shared or linked, so "{own.action.name}" is its copy'
                )
            for job in work[clip][objects[0]]:
                notes += _write_job(job, own, curves, transaction)
        progress(number / len(chosen))
    return notes


def switch_modes(plans: list[Plan], transaction: Transaction) -> None:
    """Set the new modes, with values that show the same pose where no keys play."""
    alike: dict[tuple[str, str], list[Plan]] = defaultdict(list)
    for each in plans:
        alike[each.old_mode, each.mode].append(each)
        for name in _ROTATIONS:  # setting the mode, or setting it back, overwrites one of them
            transaction.remember(each.target, name)
        transaction.set(each.target, "rotation_mode", each.mode)
        for pin in each.pins:
            transaction.set(*pin)
    for (old_mode, mode), group in alike.items():
        name = rotation_property(mode)
        poses = np.array([each.pose for each in group])
        deltas = np.array([rest_values(old_mode) if e.delta is None else e.delta for e in group])
        for each, pose in zip(group, _converted(poses, old_mode, mode, deltas), strict=True):
            setattr(each.target, name, pose)
        rows = [row for row, each in enumerate(group) if hasattr(each.target, f"delta_{name}")]
        if rows:
            for row, delta in zip(rows, _converted(deltas[rows], old_mode, mode), strict=True):
                transaction.set(group[row].target, f"delta_{name}", delta)


def restore_unkeyed_pose(each: Plan, prefix: str, old_values: Array) -> None:
    """Convert an unkeyed edit, to values near those that the new keys give."""
    name = prefix + rotation_property(each.mode)
    delta = None if prefix else each.delta
    deltas = None if delta is None else delta[None]
    near = np.array([getattr(each.target, name)[:]])
    (values,) = _converted(old_values[None], each.old_mode, each.mode, deltas, near)
    setattr(each.target, name, values)


def update_keying_sets(plans: list[Plan]) -> None:
    """Make keying sets key the new mode's channels in place of the old one's."""
    keying_sets = [each for scene in bpy.data.scenes for each in scene.keying_sets]
    new_paths = {}
    for each in plans if keying_sets else ():
        base = each.target.path_from_id("rotation_mode").removesuffix("rotation_mode")
        for prefix in ("", "delta_"):
            old = base + prefix + rotation_property(each.old_mode)
            new = prefix + rotation_property(each.mode)
            if hasattr(each.target, new) and base + new != old:
                new_paths[owner(each.target), old] = base + new
    for keying_set in keying_sets:
        _update_keying_set(keying_set, new_paths)


def _update_keying_set(keying_set: KeyingSet, new_paths: dict[tuple[Object, str], str]) -> None:
    done = set()
    for path in list(keying_set.paths):
        place = path.id, path.data_path
        if place in done:  # another of the old channels, which the whole new rotation now covers
            keying_set.paths.remove(path)
        elif isinstance(path.id, Object) and place in new_paths:
            path.data_path = new_paths[path.id, path.data_path]
            path.array_index = 0
            path.use_entire_array = True
            done.add(place)


def _converted(
    values: Array, old_mode: str, mode: str, deltas: Array | None = None, near: Array | None = None
) -> list[list[float]]:
    rotations = matrix_from_channels(values, old_mode)
    if mode == "AXIS_ANGLE" and deltas is not None:  # which has no delta, so it takes that in
        rotations = matrix_from_channels(deltas, old_mode) @ rotations
    if near is None and {old_mode, mode} <= set(TAIT_BRYAN_ORDERS):
        near = values  # which keeps whole turns
    return channels_from_matrices(rotations[None], mode, near)[0].tolist()


def _work_by_clip(plans: list[Plan], catalog: Catalog) -> dict[Clip, dict[Object, list[_Job]]]:
    work: dict[Clip, dict[Object, list[_Job]]] = defaultdict(lambda: defaultdict(list))
    for each in plans:
        obj = owner(each.target)
        for source in each.sources:
            work[source.clip][obj].append(_Job(each, source.name, source))
        for clip, name in _sleeping(each, catalog.animations[obj]):
            work[clip][obj].append(_Job(each, name, None))
    return work


def _is_in_mix(clip: Clip, objects: list[Object], catalog: Catalog) -> bool:
    uses = [use for obj in objects for use in catalog.animations[obj].uses_by_clip[clip]]
    return any(use.is_in_mix for use in uses)


def _sleeping(each: Plan, animation: Animation) -> list[tuple[Clip, str]]:
    """Curves for the new mode, which play no part now but would once it is set."""
    new = rotation_property(each.mode)
    replaced = {(source.clip, each.new_name(source)) for source in each.sources}
    return [
        (clip, name)
        for name in (new, f"delta_{new}")
        for clip, curves in animation.keying(each.target, name).items()
        if (clip, name) not in replaced
        and any(use.is_in_mix for use in animation.uses_by_clip[clip])
        and any(map(plays, curves.values()))
    ]


def _sharing_groups(jobs_by_object: dict[Object, list[_Job]]) -> list[list[Object]]:
    """Objects that need the very same curves go on sharing them."""
    if len(jobs_by_object) == 1:
        return [list(jobs_by_object)]
    groups = defaultdict(list)
    for obj, jobs in jobs_by_object.items():
        groups[frozenset(map(_outcome, jobs))].append(obj)
    return list(groups.values())


def _outcome(job: _Job) -> Hashable:
    each, name, source = job
    if source is None:
        return address(each.target, name)
    points = (keys["co"].tobytes() for keys in each.fits[source].channels)
    return address(each.target, name), each.mode, source.beyond, *points


def _write_job(job: _Job, clip: Clip, curves: CurveIndex, transaction: Transaction) -> list[str]:
    each, name, source = job
    present = curves[address(each.target, name)]
    if source is None:
        for curve in present.values():
            transaction.set(curve, "mute", True)
        return [_unplayed_note(each, clip, "are now muted")]

    new_name = each.new_name(source)
    old = [present[index] for index in source.curves]
    of_new_mode = curves.get(address(each.target, new_name), {}).values()
    in_the_way = [curve for curve in of_new_mode if curve not in old]
    transaction.retire(clip, old + in_the_way)
    group = old[0].group
    flags = {flag: all(getattr(curve, flag) for curve in old) for flag in _CURVE_FLAGS}
    channels = each.fits[source].channels
    path = each.target.path_from_id(new_name)
    new = transaction.add_curves(clip, path, range(len(channels)), group and group.name)
    unusual = [flag for flag, value in flags.items() if getattr(new[0], flag) != value]
    for curve, keys in zip(new, channels, strict=True):
        for flag in unusual:
            setattr(curve, flag, flags[flag])
        if source.beyond:
            source.beyond.apply(curve)
        write_keys(curve, keys)
    if any(not curve.is_empty for curve in in_the_way):
        return [_unplayed_note(each, clip, "were replaced")]
    return []


def _unplayed_note(each: Plan, clip: Clip, fate: str) -> str:
    return f'{label(each.target)}: unplayed {each.mode} curves in "{clip.action.name}" {fate}'
