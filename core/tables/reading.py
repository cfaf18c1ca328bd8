"""Apply a mapping to a table's rows, as people and programs really save them."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal, TextIO

import numpy as np

from ..conventions import Convention
from ..errors import RotationError
from ..inputs import Array
from ..presets import PRESETS, convention_named
from . import finding, units
from .cells import CellReader, Cells, Lines, bad_cell
from .head import Head, read_head
from .mapping import ANGLE_UNITS, LAYOUTS, METRES_IN, SECONDS_IN, AmbiguousTableError, TableMapping
from .names import unguarded

_LARGEST_ANGLE = 1e5  # radians
_LARGEST_LENGTH = 1e15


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
    counts: Literal["FRAMES", "SECONDS", "ROWS"]  # seconds and rows count from 0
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
    reading = _Reading(head, convention, mapping, position)
    cells = reading.reader.read(lines, head.rows_before, after_block)
    return reading.table(cells, unit)


class _Reading:
    """The columns that were found, and what their cells come to."""

    def __init__(
        self, head: Head, convention: Convention, mapping: TableMapping, position: bool
    ) -> None:
        self.head = head
        self.mapping = mapping
        texts = {
            "object": finding.find_name(head, mapping.name_column),
            "bone": finding.find_named(head, "bone", "bonename", "joint"),
            "convention": finding.find_named(head, "convention"),
            "space": finding.find_named(head, "space"),
        }
        self.texts = {role: column for role, column in texts.items() if column is not None}
        self.rotation = finding.find_rotation(head, self._convention(convention), mapping)
        self.clock = finding.find_clock(head, mapping.time_column)
        found = finding.find_position(head, self.rotation, mapping.position_columns, ask=position)
        if position and not found:
            raise AmbiguousTableError("No position was found in the table", "position_columns")
        self.has_position = bool(found)
        self.position = found if position else []

        # The cells come in this order: rotation, position, clock.
        numbers = self.rotation.group.columns + self.position
        if self.clock is not None:
            numbers.append(self.clock)
        used = numbers + list(self.texts.values())
        for column in used:
            if used.count(column) > 1:
                raise RotationError(f"Column {head.label(column)} cannot have two roles")
        self.reader = CellReader(head.titles, head.separator, numbers, list(self.texts.values()))

    def table(self, cells: Cells, default_unit: str) -> Table:
        if not len(cells.rows):
            raise RotationError("The table has a header but no rows")
        space = self._same_in_all_rows(cells, "space")
        self._same_in_all_rows(cells, "convention")
        names, owners = self._owners(cells)
        kept = self._complete_rows(cells)
        clock, counts, time_unit = self._clock(cells, owners)

        rows = cells.rows[kept]
        numbers = cells.numbers[kept]
        width = len(self.rotation.group.columns)
        convention, values, angle_unit = self._rotations(numbers[:, :width], default_unit)
        _require_rotations(convention, values, rows)
        positions = None
        length_unit = "AUTO"
        if self.position:
            positions, length_unit = self._positions(numbers[:, width : width + 3], rows)
            convention = replace(convention, metres=METRES_IN[length_unit])

        clock = clock[kept]
        owners = owners[kept]
        series = []
        for own in _rows_by_owner(owners, clock, numbers, rows):
            own_positions = None if positions is None else positions[own]
            series.append(Series(*names[owners[own[0]]], clock[own], values[own], own_positions))
        mapping = replace(
            self._with_columns(),
            angle_unit=angle_unit,
            time_unit=time_unit,
            length_unit=length_unit,
        )
        dropouts = len(cells.rows) - len(rows)
        return Table(
            mapping,
            self._roles(time_unit),
            convention,
            space,
            counts,
            series,
            dropouts,
            self.has_position,
        )

    def _convention(self, chosen: Convention) -> Convention:
        column = self.texts.get("convention")
        if column is not None and self.head.first_row[column].strip():
            try:
                return convention_named(self.head.first_row[column].strip())
            except RotationError as error:
                row = self.head.rows_before + 1
                raise bad_cell(row, column, self.head.titles, str(error)) from None
        if self.mapping.file_layout in LAYOUTS and chosen.key not in PRESETS:
            return LAYOUTS[self.mapping.file_layout].convention
        return chosen

    def _with_columns(self) -> TableMapping:
        """The mapping with the columns that were found, in a way that finds them again."""
        given = self.mapping
        clock = [] if self.clock is None else [self.clock]
        name = [self.texts["object"]] if "object" in self.texts else []
        return replace(
            given,
            form=self.rotation.form,
            rotation_columns=given.rotation_columns
            or self.head.listed(self.rotation.group.columns),
            position_columns=given.position_columns or self.head.listed(self.position),
            time_column=self.head.listed(clock) or "none",
            name_column=self.head.listed(name) or "none",
        )

    def _roles(self, time_unit: str) -> dict[str, str]:
        roles = {}
        if self.clock is not None:
            roles["frame" if time_unit == "FRAMES" else "time"] = self.clock
        roles |= zip(self.rotation.convention.fields, self.rotation.group.columns, strict=True)
        if self.position:
            roles |= zip(("position x", "position y", "position z"), self.position, strict=True)
        roles |= self.texts
        return {role: self.head.label(column) for role, column in roles.items()}

    def _text(self, label: tuple[str, ...], role: str) -> str:
        return dict(zip(self.texts, label, strict=True)).get(role, "")

    def _same_in_all_rows(self, cells: Cells, role: str) -> str | None:
        first = None
        for label, place in self.reader.labels.items():
            text = self._text(label, role).strip()
            if text and first and text.casefold() != first.casefold():
                row = cells.rows[np.argmax(cells.labels == place)]
                problem = f"it differs from {first!r} in the first row"
                raise bad_cell(row, self.texts[role], self.head.titles, problem)
            first = first or text or None
        return first

    def _owners(self, cells: Cells) -> tuple[list[tuple[str, str]], Array]:
        """The different pairs of object and bone, and each row's place among them."""
        names: dict[tuple[str, str], int] = {}
        places = []
        for label in self.reader.labels:
            name = (unguarded(self._text(label, "object")), unguarded(self._text(label, "bone")))
            places.append(names.setdefault(name, len(names)))
        return list(names), np.array(places)[cells.labels]

    def _complete_rows(self, cells: Cells) -> Array | slice:
        """All but the dropouts, which lack the whole rotation or the whole position."""
        missing = np.isnan(cells.numbers)
        if not missing.any():
            return slice(None)
        width = len(self.rotation.group.columns)
        is_dropout = np.asarray(missing[:, :width].all(axis=1))
        if self.position:
            is_dropout |= missing[:, width : width + 3].all(axis=1)
        faults = np.argwhere(missing & ~is_dropout[:, None])
        if len(faults):
            row, place = faults[0]
            column = self.reader.number_columns[place]
            raise bad_cell(
                int(cells.rows[row]), column, self.head.titles, "the cell is empty or NaN"
            )
        if is_dropout.all():
            raise RotationError("Every row of the table is a dropout")
        return ~is_dropout

    def _clock(
        self, cells: Cells, owners: Array
    ) -> tuple[Array, Literal["FRAMES", "SECONDS", "ROWS"], str]:
        """Each row's moment, what that counts, and the column's unit. Dropouts take time too."""
        rate = self.mapping.rate
        if self.clock is None:
            steps = _places_among_equals(owners)
            return (steps / rate, "SECONDS", "AUTO") if rate else (steps, "ROWS", "AUTO")

        times = cells.numbers[:, -1]
        unit = self._unit(self.mapping.time_unit, [self.clock], SECONDS_IN)
        if unit is None and finding.is_frame_column(self.head, self.clock):
            unit = "FRAMES"
        unit = unit or units.time_unit(times[~np.isnan(times)])
        if unit == "FRAMES" and not rate:
            return times, "FRAMES", unit
        seconds_in_unit = 1 / rate if unit == "FRAMES" else SECONDS_IN[unit]
        return (times - np.nanmin(times)) * seconds_in_unit, "SECONDS", unit

    def _rotations(self, values: Array, default_unit: str) -> tuple[Convention, Array, str]:
        """The convention with the file's unit, the values all in that unit, and its name."""
        convention = self.rotation.convention
        columns = self.rotation.group.columns
        if not any(convention.angle_fields):
            return convention, values, "AUTO"
        unit = self._unit(self.mapping.angle_unit, columns, ANGLE_UNITS)
        if unit is None:
            unit = units.angle_unit(values, convention) if default_unit == "AUTO" else default_unit
        convention = replace(convention, degrees=unit == "DEGREES")
        if self.mapping.angle_unit != "AUTO":
            return convention, values, unit
        values, is_mixed = self._in_one_unit(
            values, columns, unit, {"DEGREES": math.pi / 180, "RADIANS": 1}
        )
        return convention, values, "AUTO" if is_mixed else unit

    def _positions(self, positions: Array, rows: Array) -> tuple[Array, str]:
        _refuse_rows(
            abs(positions).max(axis=1) > _LARGEST_LENGTH, rows, "a length is far too large"
        )
        unit = self._unit(self.mapping.length_unit, self.position, METRES_IN)
        unit = unit or self.head.length_unit or units.length_unit(self.rotation.convention)
        if self.mapping.length_unit == "AUTO":
            positions, _ = self._in_one_unit(positions, self.position, unit, METRES_IN)
        return positions, unit

    def _unit(self, chosen: str, columns: list[int], known: Collection[str]) -> str | None:
        """The unit that was chosen, or else the first that these columns state."""
        stated = [self.head.titles[column].unit for column in columns]
        return next((unit for unit in (chosen, *stated) if unit in known or unit == "FRAMES"), None)

    def _in_one_unit(
        self, values: Array, columns: list[int], unit: str, sizes: dict[str, float]
    ) -> tuple[Array, bool]:
        stated = [self.head.titles[column].unit or unit for column in columns]
        factors = [sizes.get(each, sizes[unit]) / sizes[unit] for each in stated]
        return values * factors, set(factors) != {1}


def _require_rotations(convention: Convention, values: Array, rows: Array) -> None:
    if convention.form == "QUATERNION":
        lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
        _refuse_rows(
            abs(lengths - 1) > finding.LENGTH_SLACK, rows, "the quaternion's length is not 1"
        )
    elif convention.form == "MATRIX":
        matrices = values.reshape(-1, 3, 3).clip(-2, 2)
        flaws = abs(matrices @ matrices.swapaxes(1, 2) - np.eye(3)).max(axis=(1, 2))
        is_bad = (flaws > 2 * finding.LENGTH_SLACK) | (np.linalg.det(matrices) < 0)
        _refuse_rows(is_bad, rows, "the matrix is not a rotation")
    elif abs(values).max() > _LARGEST_ANGLE:
        largest = abs(values / convention.factors).max(axis=1)
        _refuse_rows(largest > _LARGEST_ANGLE, rows, "an angle is far too large")


def _refuse_rows(is_bad: Array, rows: Array, problem: str) -> None:
    if is_bad.any():
        raise RotationError(f"Row {rows[is_bad.argmax()]}: {problem}")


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
