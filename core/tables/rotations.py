"""The groups of columns whose titles say that they hold a rotation."""

import math
import re
from dataclasses import dataclass, replace

from ..conventions import Convention
from ..presets import PRESETS
from .cells import is_number, to_number
from .head import Head
from .mapping import ANGLE_UNITS
from .titles import Group, groups_of

LENGTH_SLACK = 0.05  # how far from 1 a quaternion or a matrix's row may be, by rounding or drift
_ABOUT_AXIS = {"x": "roll", "y": "pitch", "z": "yaw"}

# These are matched against a group's stem, in which * stands for the part that differs.
_QUATERNION = re.compile(r"quat|\bq(\b|\*)")
_ROTATION = re.compile(r"(\b|\*)(rot|euler|angle|orient|attitude)|(\br|rot) ?\*")
_VECTOR = re.compile(r"\br(ot|otation)? ?vec|rodrigues")
# A title like this makes it doubtful that plain x, y and z are angles.
_ANGLE_WORD = re.compile(
    r"roll|pitch|yaw|rot|angle|euler|quat|\b([rq][wxyz\d]|(phi|theta|psi|kappa|alpha|pan|tilt)\b)"
)


@dataclass(frozen=True)
class Rotation:
    """Columns that hold a rotation, in the order of the convention's fields."""

    convention: Convention
    group: Group


def rotations_in(head: Head, convention: Convention, form: str = "AUTO") -> list[Rotation]:
    """All that the titles offer, in this form or in any."""
    found = _quaternions(head, convention.in_form("QUATERNION"))
    found += _matrices(head, convention.in_form("MATRIX"))
    found += _triples(head, in_form(convention, form), has_rival=bool(found))
    found = [each for each in found if form in ("AUTO", each.convention.form)]
    return list({tuple(each.group.columns): each for each in found}.values())


def in_form(convention: Convention, form: str) -> Convention:
    """An application that has no angles of its own gets them about its fixed X, Y and Z."""
    if form == "ANGLES" and not convention.has_angles:
        return replace(convention, form="ANGLES", fields={"x": 0, "y": 1, "z": 2})
    return convention if form == "AUTO" else convention.in_form(form)


def _quaternions(head: Head, convention: Convention) -> list[Rotation]:
    places = convention.fields.values()
    groups = []
    for group in groups_of(head.titles, ["wxyz"[place] for place in places]):
        # A w beside x, y and z may as well be a speed or a robot's angle, so its numbers decide.
        is_named = _QUATERNION.search(group.stem) or _ROTATION.search(group.stem)
        if is_named or _has_unit_length(head, group.columns):
            groups.append(group)
    # q0 to q3 start with w. q1 to q4 may end with it, and count only as an application's own.
    numbered = groups_of(head.titles, [str(place) for place in places])
    groups += [
        g for g in numbered if _QUATERNION.search(g.stem) and _has_unit_length(head, g.columns)
    ]
    groups += groups_of(head.titles, list(convention.fields))
    return [Rotation(convention, group) for group in groups]


def _matrices(head: Head, convention: Convention) -> list[Rotation]:
    from_zero = [name[1:] for name in convention.fields]  # 00 to 22
    from_one = [str(int(cell) + 11) for cell in from_zero]
    groups = groups_of(head.titles, from_zero) or groups_of(head.titles, from_one)
    return [Rotation(convention, g) for g in groups if _has_unit_length(head, g.columns[:3])]


def _triples(head: Head, convention: Convention, *, has_rival: bool) -> list[Rotation]:
    """Three angles or a rotation vector."""
    vector = convention.in_form("ROTATION_VECTOR")
    found = [
        Rotation(vector, g) for g in groups_of(head.titles, list("xyz")) if _VECTOR.search(g.stem)
    ]
    if len(convention.fields) != 3:
        return found

    fields = [name.lower() for name in convention.fields]
    spellings = [list("xyz") if convention.form == "ROTATION_VECTOR" else fields]
    if convention.has_angles and convention.key not in PRESETS and not convention.sequence.proper:
        spellings.append([_ABOUT_AXIS[axis] for axis in fields])
    plain = []
    for parts in spellings:
        for group in groups_of(head.titles, parts):
            units = {head.titles[column].unit for column in group.columns}
            if not units <= {None, *ANGLE_UNITS} or _VECTOR.search(group.stem):
                continue
            is_xyz = set(parts) == set("xyz")
            is_own_name = len(parts[0]) > 1 or (group.stem == "*" and not is_xyz)
            if is_own_name or units != {None} or _ROTATION.search(group.stem):
                found.append(Rotation(convention, group))
            elif group.stem == "*":
                plain.append(Rotation(convention, group))
    return found if found or has_rival or _has_other_angles(head) else plain


def _has_other_angles(head: Head) -> bool:
    if any(title.unit in ANGLE_UNITS or _ANGLE_WORD.search(title.words) for title in head.titles):
        return True
    names = {title.name for title in head.titles}
    return names >= set("abc") or names >= set("wpr")


def _has_unit_length(head: Head, columns: list[int]) -> bool:
    """In the first row. A row that lacks these numbers is no evidence against them."""
    cells = [head.first_row[column] for column in columns]
    if not all(map(is_number, cells)):
        return True
    return not abs(math.hypot(*map(to_number, cells)) - 1) > LENGTH_SLACK
