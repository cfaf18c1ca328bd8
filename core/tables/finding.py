"""Which column has which role. Where two readings are plausible this asks, and never picks."""

import re
from dataclasses import dataclass

from ..conventions import Convention
from ..errors import RotationError
from ..presets import PRESETS, convention_named
from .cells import bad_cell, is_number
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
from .rotations import Rotation, in_form, rotations_in
from .titles import Group, groups_of, parse_title

FRAME_NAMES = ("frame", "frames", "framenumber", "framenum", "frameno", "frameindex")
_TIME_NAMES = ("time", "t", "timestamp", "stamp", "elapsed", "elapsedtime")
_TEXT_NAMES = {
    "object": ("object", "objectname", "name"),
    "bone": ("bone", "bonename", "joint"),
    "convention": ("convention",),
    "space": ("space",),
}
_DATE_OR_CLOCK = re.compile(r"\d[-:/]\d")
# These are matched against a group's stem, in which * stands for the part that differs.
_POSITION = re.compile(r"(\b|\*)(pos(ition)?|loc(ation)?|trans[a-z]*)(\b|\*)|\b[pt] ?\*|^[pt] ")
_RX = re.compile(r"\br ?\*")


@dataclass(frozen=True)
class Roles:
    convention: Convention  # in the rotation's form
    rotation: list[int]  # a column for each of the convention's fields
    position: list[int]  # x, y and z, or none
    clock: list[int]  # one column of times or frames, or none
    texts: dict[str, int]  # those of object, bone, convention and space that are there


def find_roles(head: Head, convention: Convention, mapping: TableMapping, position: bool) -> Roles:
    """What the mapping chooses, and else what the titles say. `position`: one is wanted."""
    texts = {}
    for role, names in _TEXT_NAMES.items():
        if role == "object" and mapping.name_column != "":
            columns = _chosen(head, mapping.name_column, count=1)
        else:
            columns = _named(head, names)
        if columns:
            texts[role] = columns[0]

    if "convention" in texts and (stated := head.first_row[texts["convention"]].strip()):
        try:
            convention = convention_named(stated)
        except RotationError as error:
            row = head.rows_before + 1
            raise bad_cell(row, texts["convention"], head.titles, str(error)) from None
    elif mapping.file_layout in LAYOUTS and convention.key not in PRESETS:
        convention = LAYOUTS[mapping.file_layout].convention

    rotation = _rotation(head, convention, mapping)
    position_columns = _position(head, rotation, mapping.position_columns, position)
    clock = _clock(head, mapping.time_column, is_export="convention" in texts)
    return Roles(rotation.convention, rotation.group.columns, position_columns, clock, texts)


def suggestions(head: Head, convention: Convention, choice: str) -> list[str]:
    """What a user may want for one of the mapping's choices of columns."""
    if choice == "rotation_columns":
        return [head.listed(each.group.columns) for each in rotations_in(head, convention)]
    if choice == "position_columns":
        return [head.listed(group.columns) for group in groups_of(head.titles, list("xyz"))]
    return ["none", *(title.text for title in head.titles if title.text)]


def _rotation(head: Head, convention: Convention, mapping: TableMapping) -> Rotation:
    found = rotations_in(head, convention, mapping.form)
    if mapping.rotation_columns != "":
        found = _chosen_rotations(head, convention, mapping, found)
    if not found:
        raise _no_rotation(head, in_form(convention, mapping.form))
    # A quaternion or a matrix leaves no doubt about order and unit, so it wins over angles.
    for form in ("QUATERNION", "MATRIX"):
        found = [each for each in found if each.convention.form == form] or found
    group = _only(head, [each.group for each in found], "rotation")

    # Robots and motion capture systems give a rotation vector these very titles.
    may_be_vector = _RX.search(group.stem) and head.titles[group.columns[0]].unit == "RADIANS"
    if may_be_vector and mapping.form == "AUTO" and found[0].convention.has_angles:
        problem = f"{head.listed(group.columns)} may be angles or a rotation vector"
        raise AmbiguousTableError(problem, "form", ["ANGLES", "ROTATION_VECTOR"])
    return found[0]


def _chosen_rotations(
    head: Head, convention: Convention, mapping: TableMapping, found: list[Rotation]
) -> list[Rotation]:
    chosen = mapping.rotation_columns
    if by_stem := [each for each in found if _has_in_stem(each.group, chosen)]:
        return by_stem
    columns = _chosen(head, chosen)
    # Titles that tell their own roles keep them, in whatever order they are given.
    by_title = [each for each in found if sorted(each.group.columns) == sorted(columns)]
    if by_title and not all(word.isdecimal() for word in _words(chosen)):
        return by_title

    form = mapping.form
    if form == "AUTO":
        triple = "ROTATION_VECTOR" if convention.form == "ROTATION_VECTOR" else "ANGLES"
        form = {4: "QUATERNION", 9: "MATRIX"}.get(len(columns), triple)
    convention = in_form(convention, form)
    if len(columns) != len(convention.fields):
        fields = ", ".join(convention.fields)
        raise RotationError(f"Give one rotation column for each of {fields}, not {chosen!r}")
    return [Rotation(convention, Group("", columns, []))]


def _no_rotation(head: Head, convention: Convention) -> AmbiguousTableError:
    fields = ", ".join(convention.fields)
    problem = f"{_contents(head)}. It is not clear which are {fields} for {convention.label}"
    layouts = [name for name, layout in LAYOUTS.items() if len(head.titles) in layout.widths]
    if layouts and not any(title.text for title in head.titles):
        return AmbiguousTableError(f"{problem}, unless you name them", "file_layout", layouts)
    return AmbiguousTableError(problem, "rotation_columns")


def _position(head: Head, rotation: Rotation, chosen: Columns, is_wanted: bool) -> list[int]:
    found = []
    for group in groups_of(head.titles, "xyz"):
        unit = head.titles[group.columns[0]].unit
        is_named = group.stem == "*" or _POSITION.search(group.stem)
        if unit in METRES_IN or (is_named and unit not in ANGLE_UNITS):
            found.append(group)
    if rotation.convention.form == "MATRIX":  # the fourth row or column of a larger matrix
        cells = ["30", "31", "32"] if rotation.convention.row_vectors else ["03", "13", "23"]
        found += groups_of(head.titles, cells)
    found = [group for group in found if not set(group.columns) & set(rotation.group.columns)]
    if chosen != "":
        found = [group for group in found if _has_in_stem(group, chosen)]
        if not found and (columns := _chosen(head, chosen, count=3)):
            return columns
    # Of several bodies, take the one whose rotation is read.
    found = [group for group in found if _body(group) == _body(rotation.group)] or found
    if not is_wanted:
        return found[0].columns if found else []
    if not found:
        raise AmbiguousTableError("No position was found in the table", "position_columns")
    return _only(head, found, "position").columns


def _clock(head: Head, chosen: Columns, is_export: bool) -> list[int]:
    if chosen != "":
        return _chosen(head, chosen, count=1)
    frame = _named(head, FRAME_NAMES)
    if frame and is_export:  # its frames are the scene's own
        return frame
    # Another program's frames may go at any rate, so a time is better, unless it is a clock's.
    time = _named(head, _TIME_NAMES)
    if time and not _DATE_OR_CLOCK.search(head.first_row[time[0]]):
        return time

    clear = []
    doubtful = []
    for column, title in enumerate(head.titles):
        is_unit_alone = not title.name and title.unit in SECONDS_IN
        is_time = is_unit_alone or title.name.endswith(("time", "stamp"))
        if is_time and is_number(head.first_row[column]):
            clear.append(column)
        elif is_time or column in time or re.search(r"time|\b(date|frame)", title.words):
            doubtful.append(column)
    clear = frame + clear
    if len(clear) > 1 or (doubtful and not clear):
        answers = [*map(head.label, dict.fromkeys(clear + doubtful)), "none"]
        raise AmbiguousTableError("It is not clear which is the time", "time_column", answers)
    return clear


def _only(head: Head, groups: list[Group], role: str) -> Group:
    if len(groups) > 1:
        answers = [head.listed(group.columns) for group in groups]
        raise AmbiguousTableError(f"The table has several {role}s", f"{role}_columns", answers)
    if groups[0].twins:
        raise AmbiguousTableError(_twins(head, groups[0].twins), f"{role}_columns")
    return groups[0]


def _named(head: Head, names: tuple[str, ...]) -> list[int]:
    """The one column with the first of these names that is there, or none."""
    for name in names:
        columns = [column for column, title in enumerate(head.titles) if title.name == name]
        if len(columns) > 1:
            raise RotationError(_twins(head, columns))
        if columns:
            return columns
    return []


def _chosen(head: Head, chosen: Columns, count: int | None = None) -> list[int]:
    words = _words(chosen)
    if [word.casefold() for word in words] == ["none"]:
        return []
    if count and len(words) != count:
        raise RotationError(f"Give {count} column(s), not {chosen!r}")
    texts = [title.text.casefold() for title in head.titles]
    columns = []
    for word in words:
        if word.isdecimal() and 1 <= int(word) <= len(texts):
            columns.append(int(word) - 1)
        elif texts.count(word.casefold()) == 1:
            columns.append(texts.index(word.casefold()))
        elif alike := _named(head, (parse_title(word).name or word,)):
            columns += alike
        else:
            raise RotationError(f'There is no column "{word}". {_contents(head)}')
    return columns


def _words(chosen: Columns) -> list[str]:
    if isinstance(chosen, list | tuple | range):
        return [str(word).strip() for word in chosen]
    is_numbers = re.fullmatch(r"[\d\s,]+", str(chosen))
    words = re.split(r"[\s,]" if is_numbers else ",", str(chosen))
    return [word.strip() for word in words if word.strip()]


def _has_in_stem(group: Group, chosen: Columns) -> bool:
    words = parse_title(str(chosen)).words
    is_name = bool(words) and not words.isdecimal()
    return is_name and f" {words} " in f" {group.stem.replace('*', ' ')} "


def _body(group: Group) -> list[str]:
    """The words that say whose rotation or position a group is: all but the last."""
    return group.stem.replace("*", " ").split()[:-1]


def _twins(head: Head, columns: list[int]) -> str:
    numbers = " and ".join(str(column + 1) for column in columns[:6])
    return f'Columns {numbers} are all "{head.titles[columns[0]].text}"'


def _contents(head: Head) -> str:
    titles = ", ".join(title.text for title in head.titles if title.text)
    if not titles:
        return f"The table has {len(head.titles)} columns and no header row"
    return f"The table has {titles[:200]}"
