"""Apply a mapping to a table's rows, as people and programs really save them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TextIO, TypeAlias

import numpy as np

from ..conventions import Convention
from ..errors import RotationError
from ..inputs import Array
from . import units
from .cells import CellReader, Cells, Lines, bad_cell
from .finding import FRAME_NAMES, Roles, find_roles
from .head import Head, read_head
from .mapping import METRES_IN, SECONDS_IN, TableMapping
from .names import unguarded
from .rotations import LENGTH_SLACK

Counts: TypeAlias = Literal["FRAMES", "SECONDS", "ROWS"]

_LARGEST_ANGLE = 1e5  # radians


@dataclass(frozen=True, eq=False)
class Series:
    """One target's n rows, in order of time."""

    object: str
    bone: str
    clock: Array  # (n,), as Table.counts says
    values: Array  # (n, fields) of the table's convention
    positions: Array | None  # (n, 3), in the convention's unit of length


@dataclass(frozen=True, eq=False)
class Table:
    mapping: TableMapping  # with all that was found filled in
    columns: dict[str, str]  # each role, and the column that has it
    convention: Convention
    space: str | None
    counts: Counts  # seconds and rows count from 0
    series: list[Series]
    dropouts: int
    has_position: bool  # whether or not it was read


def read_table(
    file: TextIO,
    convention: Convention,
    mapping: TableMapping,
    *,
    position: bool = False,
    unit: str = "AUTO",
    after_block: Callable[[], None] = lambda: None,
) -> Table:
    """Find what the mapping leaves open, and read the rows.

    `convention` and the angles' `unit` apply where the table states none. Raises RotationError
    for a fault, by row and column, and AmbiguousTableError where two readings are plausible.
    """
    lines = Lines(file)
    head = read_head(lines, mapping.file_layout)
    roles = find_roles(head, convention, mapping, position)
    has_position = bool(roles.position)
    if not position:
        roles = replace(roles, position=[])
    number_columns = roles.rotation + roles.position + roles.clock
    reader = CellReader(head.titles, head.separator, number_columns, list(roles.texts.values()))
    cells = reader.read(lines, head.rows_before, after_block)

    labels = [dict(zip(roles.texts, label, strict=True)) for label in reader.labels]
    _same_in_all_rows("convention", head, roles, cells, labels)
    space = _same_in_all_rows("space", head, roles, cells, labels)
    names, owners = _owners(labels, cells)
    kept = _complete_rows(head, roles, cells)
    clock, counts, time_unit = _clock(head, roles, mapping, cells, owners)
    mapping = replace(_with_columns(mapping, head, roles), time_unit=time_unit)

    rows = cells.rows[kept]
    numbers = cells.numbers[kept]
    convention = roles.convention
    values = numbers[:, : len(roles.rotation)]
    if any(convention.angle_fields):
        titles = [head.titles[column] for column in roles.rotation]
        values, unit = units.angles(values, titles, mapping.angle_unit, unit, convention)
        convention = replace(convention, degrees=unit == "DEGREES")
        mapping = replace(mapping, angle_unit=unit)
    _require_rotations(convention, values, rows)
    positions = None
    if position:
        titles = [head.titles[column] for column in roles.position]
        positions = numbers[:, len(roles.rotation) :][:, :3]
        positions, unit = units.lengths(
            positions, titles, mapping.length_unit, head.length_unit, convention
        )
        convention = replace(convention, metres=METRES_IN[unit])
        mapping = replace(mapping, length_unit=unit)

    clock = clock[kept]
    owners = owners[kept]
    series = []
    for own in _rows_by_owner(owners, clock, numbers, rows):
        own_positions = None if positions is None else positions[own]
        series.append(Series(*names[owners[own[0]]], clock[own], values[own], own_positions))
    columns = _columns_by_role(head, roles, "frame" if time_unit == "FRAMES" else "time")
    dropouts = len(cells.rows) - len(rows)
    return Table(mapping, columns, convention, space, counts, series, dropouts, has_position)


def _with_columns(mapping: TableMapping, head: Head, roles: Roles) -> TableMapping:
    """The mapping with the columns that were found, in a way that finds them again."""
    return replace(
        mapping,
        form=roles.convention.form,
        rotation_columns=mapping.rotation_columns or head.listed(roles.rotation),
        position_columns=mapping.position_columns or head.listed(roles.position),
        time_column=head.listed(roles.clock) or "none",
        name_column=head.label(roles.texts["object"]) if "object" in roles.texts else "none",
    )


def _columns_by_role(head: Head, roles: Roles, clock_name: str) -> dict[str, str]:
    columns = {clock_name: roles.clock[0]} if roles.clock else {}
    columns |= zip(roles.convention.fields, roles.rotation, strict=True)
    columns |= zip(("position x", "position y", "position z"), roles.position, strict=False)
    return {role: head.label(column) for role, column in (columns | roles.texts).items()}


def _same_in_all_rows(
    role: str, head: Head, roles: Roles, cells: Cells, labels: list[dict[str, str]]
) -> str | None:
    first = None
    for place, label in enumerate(labels):
        text = " ".join(label.get(role, "").split())
        if text and first and text.casefold() != first.casefold():
            row = cells.rows[np.argmax(cells.labels == place)]
            problem = f"it differs from {first!r} in the first row"
            raise bad_cell(row, roles.texts[role], head.titles, problem)
        first = first or text or None
    return first


def _owners(labels: list[dict[str, str]], cells: Cells) -> tuple[list[tuple[str, str]], Array]:
    """The different pairs of object and bone, and each row's place among them."""
    names: dict[tuple[str, str], int] = {}
    places = []
    for label in labels:
        name = (unguarded(label.get("object", "")), unguarded(label.get("bone", "")))
        places.append(names.setdefault(name, len(names)))
    return list(names), np.array(places)[cells.labels]


def _complete_rows(head: Head, roles: Roles, cells: Cells) -> Array | slice:
    """All but the dropouts, which lack the whole rotation or the whole position."""
    missing = np.isnan(cells.numbers)
    if not missing.any():
        return slice(None)
    width = len(roles.rotation)
    is_dropout = np.asarray(missing[:, :width].all(axis=1))
    if roles.position:
        is_dropout |= missing[:, width : width + 3].all(axis=1)
    faults = np.argwhere(missing & ~is_dropout[:, None])
    if len(faults):
        row, place = faults[0].tolist()
        column = (roles.rotation + roles.position + roles.clock)[place]
        raise bad_cell(int(cells.rows[row]), column, head.titles, "the cell is empty or NaN")
    if is_dropout.all():
        raise RotationError("Every row of the table is a dropout")
    return ~is_dropout


def _clock(
    head: Head, roles: Roles, mapping: TableMapping, cells: Cells, owners: Array
) -> tuple[Array, Counts, str]:
    """Each row's moment, what that counts, and the column's unit. Dropouts take time too."""
    rate = mapping.rate
    if not roles.clock:
        steps = _places_among_equals(owners)
        return (steps / rate, "SECONDS", "AUTO") if rate else (steps, "ROWS", "AUTO")

    times = cells.numbers[:, -1]
    title = head.titles[roles.clock[0]]
    unit = mapping.time_unit
    if unit == "AUTO":
        unit = "FRAMES" if title.name in FRAME_NAMES else units.time_unit(times, title)
    if unit == "FRAMES" and not rate:
        return times, "FRAMES", unit
    seconds_in_unit = 1 / rate if unit == "FRAMES" else SECONDS_IN[unit]
    return (times - np.nanmin(times)) * seconds_in_unit, "SECONDS", unit


def _require_rotations(convention: Convention, values: Array, rows: Array) -> None:
    if convention.form == "QUATERNION":
        lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
        _refuse_rows(abs(lengths - 1) > LENGTH_SLACK, rows, "the quaternion's length is not 1")
    elif convention.form == "MATRIX":
        matrices = values.reshape(-1, 3, 3)
        flaws = abs(matrices @ matrices.swapaxes(1, 2) - np.eye(3)).max(axis=(1, 2))
        is_bad = (flaws > 2 * LENGTH_SLACK) | (np.linalg.det(matrices) < 0)
        _refuse_rows(is_bad, rows, "the matrix is not a rotation")
    else:
        largest = _LARGEST_ANGLE * abs(convention.factors[0])
        _refuse_rows(abs(values) > largest, rows, "an angle is far too large")


def _refuse_rows(is_bad: Array, rows: Array, problem: str) -> None:
    """`is_bad` has an entry for each row, or for each of its cells."""
    if is_bad.any():
        raise RotationError(f"Row {rows[is_bad.nonzero()[0][0]]}: {problem}")


def _places_among_equals(owners: Array) -> Array:
    """For each row, how many rows of the same owner come before it."""
    order = np.argsort(owners, kind="stable")
    places = np.empty(len(owners))
    places[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return places


def _rows_by_owner(owners: Array, clock: Array, numbers: Array, rows: Array) -> list[Array]:
    """For each owner, the places of its rows in order of time. A repeated row counts once."""
    order = np.lexsort((clock, owners))
    is_same_owner = np.diff(owners[order]) == 0
    repeats = np.flatnonzero(is_same_owner & (np.diff(clock[order]) == 0))
    earlier = order[repeats]
    later = order[repeats + 1]
    clashes = (numbers[earlier] != numbers[later]).any(axis=1)
    if clashes.any():
        first = clashes.argmax()
        pair = f"{rows[earlier[first]]} and {rows[later[first]]}"
        raise RotationError(f"Rows {pair} give two poses for the same moment")
    order = np.delete(order, repeats + 1)
    return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
