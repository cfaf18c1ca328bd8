"""The names that targets have in a table, and the target that each series of rows is for."""

import unicodedata
from collections.abc import Iterable

import bpy
from bpy.types import Object, PoseBone

from ...core import RotationError
from ...core.tables.reading import Series
from ..targets import Target, bones_of, label, owner

_NAMES_LISTED = 5


def names_in_table(targets: Iterable[Target]) -> list[tuple[str, str]]:
    """Each target's object, and its bone or ""."""
    return [(_object_name(owner(target)), _bone_name(target)) for target in targets]


def match_series(
    series: list[Series], targets: list[Target] | None
) -> tuple[dict[Target, Series], list[str]]:
    """Match by name, in any letter case. Returns the matches, and a note on rows left over."""
    if targets and len(series) == 1 and _needs_no_names(series[0], targets):
        return dict.fromkeys(targets, series[0]), []
    known = _by_name(list(bpy.data.objects) if targets is None else targets, series)
    matches: dict[Target, Series] = {}
    missing = []
    for each in series:
        names = [(each.object, each.bone), ("", each.bone or each.object)]
        names += [(_loosely(obj), _loosely(bone)) for obj, bone in names]
        target = next((known[name] for name in names if name in known), None)
        if target is None:
            missing.append(f'"{each.bone or each.object}"')
        elif target in matches:
            raise RotationError(f"The table has rows for {label(target)} under two spellings")
        else:
            matches[target] = each

    listed = ", ".join(missing[:_NAMES_LISTED])
    if len(missing) > _NAMES_LISTED:
        listed += ", ..."
    if not matches:
        advice = "the table names none" if listed == '""' else f"the table is for {listed}"
        raise RotationError(f"Select the objects or bones to key: {advice}")
    return matches, [f"No target was found for the rows of {listed}"] if missing else []


def _needs_no_names(only: Series, targets: list[Target]) -> bool:
    """A table's only series is for the only target. If it has no name, it is for all."""
    if only.bone and not all(isinstance(target, PoseBone) for target in targets):
        return False
    return len(targets) == 1 or not (only.object or only.bone)


def _by_name(targets: list[Target], series: list[Series]) -> dict[tuple[str, str], Target]:
    """These targets and the bones of armatures among them, by each name that a row may use."""
    rigs = [target for target in targets if isinstance(target, Object) and target.pose]
    pool = targets + [bone for rig in rigs for bone in bones_of(rig)]
    # With one armature on either side, its name does not matter.
    rigs_in_pool = {owner(target) for target in pool if isinstance(target, PoseBone)}
    rigs_in_table = {each.object for each in series if each.bone}
    is_one_rig = len(rigs_in_pool) == 1 and len(rigs_in_table) <= 1

    known: dict[tuple[str, str], Target] = {}
    names = names_in_table(pool)
    for spelled in (_loosely, str):  # the exact name comes last, and so wins
        for target, (obj, bone) in zip(pool, names, strict=True):
            known[spelled(obj), spelled(bone)] = target
            if bone and is_one_rig:
                known["", spelled(bone)] = target
    return known


def _object_name(obj: Object) -> str:
    """A linked object may share its name with another. It then goes by "Door [library.blend]"."""
    if obj.library and bpy.data.objects[obj.name] != obj:
        return obj.name_full
    return obj.name


def _bone_name(target: Target) -> str:
    return target.name if isinstance(target, PoseBone) else ""


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
