"""Which columns hold what. Where two readings are plausible this asks, and never picks."""

import math
import re
from dataclasses import dataclass, replace

from ..conventions import Convention
from ..errors import RotationError
from ..presets import PRESETS
from .cells import is_number, to_number
from .head import Head
from .mapping import (
    ANGLE_UNITS,
    LAYOUTS,
    METRES_IN,
    SECONDS_IN,
    AmbiguousTableError,
    Columns,
    TableMapping,
)
from .titles import Group, groups_of, parse_title

LENGTH_SLACK = 0.05  # how far from 1 a quaternion or a matrix's row may be, by rounding or drift

_TIME_NAMES = ("time", "t", "timestamp", "stamp", "elapsed", "elapsedtime")
_FRAME_NAMES = ("frame", "frames", "framenumber", "framenum", "frameno", "frameindex")
_DATE_OR_CLOCK = re.compile(r"\d[-:/]\d")
_ABOUT_AXIS = {"x": "roll", "y": "pitch", "z": "yaw"}

# These are matched against a group's stem, in which * stands for the part that differs.
_QUATERNION = re.compile(r"quat|\bq(\b|\*)")
_ROTATION = re.compile(r"(\b|\*)(rot|euler|angle|orient|attitude|rvec|rodrigues)|\br ?\*|rot ?\*")
_VECTOR = re.compile(r"r(ot|otation)? ?vec|rodrigues")
_POSITION = re.compile(r"(\b|\*)(pos(ition)?|loc(ation)?|trans[a-z]*)(\b|\*)|\b[pt] ?\*|^[pt] ")
_NOT_A_POSE = re.compile(
    r"(\b|\*)(per\b|rate|speed|vel|gyr|acc|delta|err|std|sigma|cov|bias)|ation ?rate"
)
# A title like this makes it doubtful that plain x, y and z are angles.
_ANGLE_WORD = re.compile(
    r"roll|pitch|yaw|rot|angle|euler|quat|\b([rq][wxyz\d]|(phi|theta|psi|kappa|alpha|pan|tilt)\b)"
)


@dataclass(frozen=True)
class Rotation:
    """Columns that hold a rotation, in the order of the convention's fields."""

    convention: Convention
    group: Group

    @property
    def form(self) -> str:
        return self.convention.form


def find_rotation(head: Head, convention: Convention, mapping: TableMapping) -> Rotation:
    """Raises AmbiguousTableError unless the mapping and the titles leave exactly one reading."""
    found = rotations_in(head, convention, mapping.form)
    if mapping.rotation_columns != "":
        found = _chosen_rotations(head, convention, mapping, found)
    if not found:
        raise _no_rotation(head, _in_form(convention, mapping.form))

    # A quaternion or a matrix leaves no doubt about order and unit, so it wins over angles.
    for form in ("QUATERNION", "MATRIX"):
        found = [each for each in found if each.form == form] or found
    if len(found) > 1:
        answers = [head.listed(each.group.columns) for each in found]
        raise AmbiguousTableError("The table has several rotations", "rotation_columns", answers)
    (rotation,) = found
    _require_single(head, rotation.group.twins, "rotation_columns")

    # Robots and motion capture systems give a rotation vector these very titles.
    in_radians = head.titles[rotation.group.columns[0]].unit == "RADIANS"
    is_rx = rotation.group.stem.replace(" ", "").endswith("r*") and _ROTATION.search(
        rotation.group.stem
    )
    if mapping.form == "AUTO" and rotation.form == "ANGLES" and is_rx and in_radians:
        problem = f"{head.listed(rotation.group.columns)} may be angles or a rotation vector"
        raise AmbiguousTableError(problem, "form", ["ANGLES", "ROTATION_VECTOR"])
    return rotation


def rotations_in(head: Head, convention: Convention, form: str = "AUTO") -> list[Rotation]:
    """Every group of columns whose titles say that it is a rotation, in this form or in any."""
    found = []
    if form in ("AUTO", "QUATERNION"):
        found += _quaternions(head, convention.in_form("QUATERNION"))
    if form in ("AUTO", "MATRIX"):
        found += _matrices(head, convention.in_form("MATRIX"))
    if form in ("AUTO", "ANGLES", "ROTATION_VECTOR"):
        found += _triples(head, _in_form(convention, form), has_rival=bool(found))
    if form != "AUTO":
        found = [each for each in found if each.form == form]
    return list({tuple(each.group.columns): each for each in found}.values())


def find_position(head: Head, rotation: Rotation, chosen: Columns, *, ask: bool) -> list[int]:
    """The columns of x, y and z, or none. Without `ask`, the first of several will do."""
    found = positions_in(head, rotation)
    if chosen != "":
        found = _by_stem(found, chosen)
        if len(found) != 1:
            return _named(head, chosen, 3, "position")
    # Of several bodies, take the one whose rotation is read.
    body = _body(rotation.group)
    found = [group for group in found if _body(group) == body] or found
    if ask and len(found) > 1:
        answers = [head.listed(group.columns) for group in found]
        raise AmbiguousTableError("The table has several positions", "position_columns", answers)
    if ask and found:
        _require_single(head, found[0].twins, "position_columns")
    return found[0].columns if found else []


def positions_in(head: Head, rotation: Rotation) -> list[Group]:
    found = []
    for group in _pose_groups(head, list("xyz")):
        has_length = head.titles[group.columns[0]].unit in METRES_IN
        if has_length or group.stem == "*" or _POSITION.search(group.stem):
            found.append(group)
    if rotation.form == "MATRIX":  # the fourth row or column of a larger matrix
        cells = ["30", "31", "32"] if rotation.convention.row_vectors else ["03", "13", "23"]
        found += _pose_groups(head, cells)
    return [group for group in found if not set(group.columns) & set(rotation.group.columns)]


def find_clock(head: Head, chosen: Columns) -> int | None:
    """The column of times or frames. None where each row is simply the next."""
    if chosen != "":
        return next(iter(_named(head, chosen, 1, "time")), None)
    frame = find_named(head, *_FRAME_NAMES, choice="time_column")
    if frame is not None and find_named(head, "convention") is not None:
        return frame  # our own export, whose frames are the scene's
    # Another program's frames may go at any rate, so a time is better, unless it is a clock's.
    time = find_named(head, *_TIME_NAMES, choice="time_column")
    if time is not None and not _DATE_OR_CLOCK.search(head.first_row[time]):
        return time
    if frame is not None:
        return frame

    clear = []
    doubtful = []
    for column, title in enumerate(head.titles):
        is_unit_alone = not title.name and title.unit in SECONDS_IN
        is_time = is_unit_alone or title.name.endswith(("time", "stamp"))
        if is_time and is_number(head.first_row[column]):
            clear.append(column)
        elif is_time or column == time or re.search(r"time|\b(date|frame)", title.words):
            doubtful.append(column)
    if len(clear) == 1:
        return clear[0]
    if clear or doubtful:
        answers = [*map(head.label, clear + doubtful), "none"]
        raise AmbiguousTableError(
            "It is not clear which column is the time", "time_column", answers
        )
    return None


def is_frame_column(head: Head, column: int) -> bool:
    return head.titles[column].name in _FRAME_NAMES


def find_name(head: Head, chosen: Columns) -> int | None:
    """The column that names each row's object."""
    if chosen != "":
        return next(iter(_named(head, chosen, 1, "name")), None)
    return find_named(head, "object", "objectname", "name", choice="name_column")


def find_named(head: Head, *names: str, choice: str = "") -> int | None:
    """The column with the first of these names that is there."""
    for name in names:
        columns = [column for column, title in enumerate(head.titles) if title.name == name]
        if columns:
            _require_single(head, columns, choice)
            return columns[0]
    return None


def _quaternions(head: Head, convention: Convention) -> list[Rotation]:
    places = convention.fields.values()
    groups = []
    for group in _pose_groups(head, ["wxyz"[place] for place in places]):
        # A w beside x, y and z may as well be a speed or a robot's angle, so its numbers decide.
        is_named = _QUATERNION.search(group.stem) or _ROTATION.search(group.stem)
        if is_named or _has_unit_length(head, group.columns):
            groups.append(group)
    # q0 to q3 start with w. q1 to q4 may end with it, and count only as an application's own.
    numbered = _pose_groups(head, [str(place) for place in places])
    groups += [
        g for g in numbered if _QUATERNION.search(g.stem) and _has_unit_length(head, g.columns)
    ]
    groups += _pose_groups(head, list(convention.fields))
    return [Rotation(convention, group) for group in groups]


def _matrices(head: Head, convention: Convention) -> list[Rotation]:
    from_zero = [name[1:] for name in convention.fields]  # 00 to 22
    from_one = [str(int(cell) + 11) for cell in from_zero]
    groups = _pose_groups(head, from_zero) or _pose_groups(head, from_one)
    return [Rotation(convention, g) for g in groups if _has_unit_length(head, g.columns[:3])]


def _triples(head: Head, convention: Convention, *, has_rival: bool) -> list[Rotation]:
    """Three angles or a rotation vector."""
    vector = convention.in_form("ROTATION_VECTOR")
    found = [Rotation(vector, g) for g in _pose_groups(head, list("xyz")) if _VECTOR.search(g.stem)]
    if len(convention.fields) != 3:
        return found

    fields = [name.lower() for name in convention.fields]
    spellings = [list("xyz") if convention.form == "ROTATION_VECTOR" else fields]
    if convention.has_angles and convention.key not in PRESETS and not convention.sequence.proper:
        spellings.append([_ABOUT_AXIS[axis] for axis in fields])
    plain = []
    for parts in spellings:
        for group in _pose_groups(head, parts):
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


def _pose_groups(head: Head, parts: list[str]) -> list[Group]:
    return [group for group in groups_of(head.titles, parts) if not _NOT_A_POSE.search(group.stem)]


def _has_unit_length(head: Head, columns: list[int]) -> bool:
    """In the first row. A row that lacks these numbers is no evidence against them."""
    cells = [head.first_row[column] for column in columns]
    if not all(map(is_number, cells)):
        return True
    return not abs(math.hypot(*map(to_number, cells)) - 1) > LENGTH_SLACK


def _body(group: Group) -> list[str]:
    """The words that say whose rotation or position a group is: all but the last."""
    return group.stem.replace("*", " ").split()[:-1]


def _in_form(convention: Convention, form: str) -> Convention:
    if form == "ANGLES" and not convention.has_angles:
        return replace(convention, form="ANGLES", fields={"x": 0, "y": 1, "z": 2})
    return convention if form == "AUTO" else convention.in_form(form)


def _chosen_rotations(
    head: Head, convention: Convention, mapping: TableMapping, found: list[Rotation]
) -> list[Rotation]:
    chosen = mapping.rotation_columns
    groups = _by_stem([each.group for each in found], chosen)
    if groups:
        return [each for each in found if each.group in groups]
    columns = _columns(head, chosen)
    if not all(word.isdecimal() for word in _words(chosen)):
        titled = [each for each in found if sorted(each.group.columns) == sorted(columns)]
        if titled:
            return titled

    form = mapping.form
    if form == "AUTO":
        triple = "ROTATION_VECTOR" if convention.form == "ROTATION_VECTOR" else "ANGLES"
        form = {4: "QUATERNION", 9: "MATRIX"}.get(len(columns), triple)
    convention = _in_form(convention, form)
    if len(set(columns)) != len(columns) or len(columns) != len(convention.fields):
        fields = ", ".join(convention.fields)
        raise RotationError(f"Give one rotation column for each of {fields}, not {chosen!r}")
    return [Rotation(convention, Group("", columns, []))]


def _by_stem(groups: list[Group], chosen: Columns) -> list[Group]:
    """The groups whose titles share these words."""
    words = parse_title(str(chosen)).words
    if not words or words.isdecimal():
        return []
    return [group for group in groups if f" {words} " in f" {group.stem.replace('*', ' ')} "]


def _named(head: Head, chosen: Columns, count: int, role: str) -> list[int]:
    columns = _columns(head, chosen)
    if len(columns) not in (0, count):
        raise RotationError(f"The {role} takes {count} column(s), not {chosen!r}")
    return columns


def _words(chosen: Columns) -> list[str]:
    if isinstance(chosen, list | tuple | range):
        return [str(word).strip() for word in chosen]
    is_numbers = re.fullmatch(r"[\d\s,]+", str(chosen))
    words = re.split(r"[\s,]" if is_numbers else ",", str(chosen))
    return [word.strip() for word in words if word.strip()]


def _columns(head: Head, chosen: Columns) -> list[int]:
    words = _words(chosen)
    if [word.casefold() for word in words] == ["none"]:
        return []
    columns = []
    for word in words:
        if word.isdecimal() and 1 <= int(word) <= len(head.titles):
            columns.append(int(word) - 1)
            continue
        name = parse_title(word).name
        exact = [at for at, title in enumerate(head.titles) if title.text == word]
        alike = [at for at, title in enumerate(head.titles) if name and title.name == name]
        if not alike and not exact:
            raise RotationError(f'There is no column "{word}". {_contents(head)}')
        _require_single(head, exact or alike, "")
        columns.append((exact or alike)[0])
    return columns


def _require_single(head: Head, columns: list[int], choice: str) -> None:
    if len(columns) > 1:
        numbers = " and ".join(str(column + 1) for column in columns[:6])
        problem = f'Columns {numbers} are all "{head.titles[columns[0]].text}"'
        raise AmbiguousTableError(problem, choice) if choice else RotationError(problem)


def _no_rotation(head: Head, convention: Convention) -> AmbiguousTableError:
    fields = ", ".join(convention.fields)
    problem = f"{_contents(head)}. For {convention.label} it needs columns {fields}"
    if not any(title.text for title in head.titles):
        fitting = [name for name, layout in LAYOUTS.items() if len(head.titles) in layout.widths]
        if fitting:
            return AmbiguousTableError(
                f"{problem}. Give them by number, or", "file_layout", fitting
            )
    return AmbiguousTableError(problem, "rotation_columns")


def _contents(head: Head) -> str:
    titles = ", ".join(title.text for title in head.titles if title.text)
    if not titles:
        return f"The table has {len(head.titles)} columns and no header row"
    return f"The table has {titles[:200]}"


def suggestions(head: Head, convention: Convention, choice: str) -> list[str]:
    """What a user may want for one of the mapping's choices of columns."""
    if choice == "rotation_columns":
        return [head.listed(each.group.columns) for each in rotations_in(head, convention)]
    if choice == "position_columns":
        return [head.listed(group.columns) for group in _pose_groups(head, list("xyz"))]
    return ["none", *(title.text for title in head.titles if title.text)]
