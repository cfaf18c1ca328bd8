"""Find the target that each series of a table is for."""

import unicodedata
from typing import Any

import bpy
from bpy.types import PoseBone

from ...core import RotationError
from ...core.tables.reading import Series
from ..targets import Target, label, owner


def match_series(
    series: list[Series], targets: list[Any] | None
) -> tuple[dict[Target, Series], list[str]]:
    """By name, in any letter case. One series and one target need no names in common."""
    if targets is not None and len(series) == 1:
        (only,) = series
        is_for_a_bone = only.bone and not all(isinstance(t, PoseBone) for t in targets)
        if targets and not is_for_a_bone and (len(targets) == 1 or not only.object + only.bone):
            return dict.fromkeys(targets, only), []
    pool: list[Any] = list(bpy.data.objects) if targets is None else targets
    pool = pool + [b for obj in pool if getattr(obj, "pose", None) for b in obj.pose.bones]
    rigs = {owner(target) for target in pool if isinstance(target, PoseBone)}
    one_rig = len(rigs) == 1 and len({each.object for each in series if each.bone}) <= 1
    known: dict[tuple[str, str], Target] = {}
    for spelled in (_loosely, str):  # the exact name wins
        for target in pool:
            bone = spelled(target.name) if isinstance(target, PoseBone) else ""
            known[spelled(owner(target).name), bone] = target
            if bone and one_rig:
                known["", bone] = target

    matches, missing = {}, []
    for each in series:
        names = [(each.object, each.bone), ("", each.bone or each.object)]
        names += [(_loosely(obj), _loosely(bone)) for obj, bone in names]
        target = next((known[name] for name in names if name in known), None)
        if target and target in matches:
            raise RotationError(f"The table has rows for {label(target)} under two spellings")
        if target:
            matches[target] = each
        else:
            missing.append(f'"{each.bone or each.object}"')
    listed = ", ".join(missing[:5]) + ", ..." * (len(missing) > 5)
    if not matches:
        advice = f"the table is for {listed}" if listed != '""' else "the table names none"
        raise RotationError(f"Select the objects or bones to key: {advice}")
    return matches, [f"No target was found for the rows of {listed}"] * bool(missing)


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
