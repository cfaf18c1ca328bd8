"""Read a table of rotations by frame or time, as people and programs really save it."""

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from ..conventions import Convention
from ..errors import RotationError
from ..inputs import Array, one_of
from ..presets import PRESETS, convention_named
from . import MAX_ROWS
from .header import Header, Layout
from .names import unguarded

UNITS = ("AUTO", "DEGREES", "RADIANS")
_SEPARATORS = ",;\t| "
_LINES_BEFORE_HEADER = 200
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Series:
    """One target's rows, in order of time."""

    object: str
    bone: str
    clock: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Table:
    convention: Convention
    space: str | None
    in_seconds: bool  # the clock is seconds since the first row, not frames
    series: list[Series]


def read_table(text: str, convention: Convention, unit: str = "AUTO") -> Table:
    """`convention` and `unit` apply where the table does not state its own."""
    unit = one_of(unit, UNITS, "unit")
    if text.count("\n") > MAX_ROWS + _LINES_BEFORE_HEADER:
        raise RotationError(f"The table has more rows than the limit of {MAX_ROWS:,}")
    try:
        return _Reader(text).table(convention, unit)
    except csv.Error as error:
        raise RotationError(f"The file is not a readable table: {error}") from None


class _Reader:
    def __init__(self, text: str) -> None:
        self.header, self.rows, self.row_number = _find_header(text)
        self.decimal_mark = ""

    def table(self, convention: Convention, unit: str) -> Table:
        header, chunks = self.header, self._chunks()
        assert header.clock is not None
        first = next(chunks, None)
        if first is None:
            raise RotationError("The table has a header but no rows")
        stated = {name: header.find(name) for name in ("convention", "space")}
        said = {name: first[1][0][at].strip() for name, at in stated.items() if at is not None}
        if said.get("convention"):
            try:
                convention = convention_named(said["convention"])
            except RotationError as error:
                raise self._bad_cell(first[0][0], stated["convention"] or 0, str(error)) from None
        layout, (clock, seconds) = header.layout(convention), header.clock
        naming = (
            header.find("object", "objectname", "name"),
            header.find("bone", "bonename", "joint"),
        )

        numbers, values, owners, names = [], [], [], {}
        chunk = first
        while chunk:
            row_numbers, rows = chunk
            for name, setting in said.items():
                self._require_same(row_numbers, rows, stated[name] or 0, setting)
            columns = [self._numbers(row_numbers, rows, at) for at in (clock, *layout.columns)]
            cells = [[""] * len(rows) if at is None else map(itemgetter(at), rows) for at in naming]
            owners += [names.setdefault(name, len(names)) for name in zip(*cells, strict=True)]
            numbers.append(row_numbers)
            values.append(np.column_stack(columns))
            chunk = next(chunks, None)

        data, row_numbers = np.concatenate(values), np.concatenate(numbers)
        times = data[:, 0] if seconds is None else (data[:, 0] - data[:, 0].min()) * seconds
        convention, fields = _with_units(layout, data[:, 1:], unit)
        _require_rotations(convention, fields, row_numbers)
        series = _series(names, np.array(owners), times, fields, row_numbers)
        return Table(convention, said.get("space") or None, seconds is not None, series)

    def _chunks(self) -> Iterator[tuple[Array, list[list[str]]]]:
        """Rows that are not empty, each as wide as the header, with their numbers."""
        width = len(self.header.titles)
        while rows := list(islice(self.rows, _ROWS_AT_ONCE)):
            numbers = self.row_number + 1 + np.arange(len(rows))
            self.row_number += len(rows)
            if self.row_number > MAX_ROWS + _LINES_BEFORE_HEADER:
                raise RotationError(f"The table has more rows than the limit of {MAX_ROWS:,}")
            filled = [
                bool(text := "".join(row).strip()) and not (text[0] == "#" and _is_comment(row))
                for row in rows
            ]
            rows = [row for row, keep in zip(rows, filled, strict=True) if keep]
            if set(map(len, rows)) - {width}:
                for number, row in zip(numbers[filled], rows, strict=True):
                    if "".join(row[width:]).strip():
                        raise RotationError(
                            f"Row {number} has more cells than the header's {width}"
                        )
                    row += [""] * (width - len(row))
            if rows:
                yield numbers[filled], rows

    def _numbers(self, row_numbers: Array, rows: list[list[str]], column: int) -> Array:
        cells = list(map(itemgetter(column), rows))
        text = "\0".join(cells)
        self.decimal_mark = self.decimal_mark or next((mark for mark in ".," if mark in text), "")
        other_mark = "." if self.decimal_mark == "," else ","
        cleaned = _cleaned(text)
        try:
            values = np.array(list(map(float, cells if cleaned == text else cleaned.split("\0"))))
            if np.isfinite(values).all() and other_mark not in text and len(values) == len(cells):
                return values
        except ValueError:
            pass
        for number, cell in zip(row_numbers, cells, strict=True):
            if not _is_number(_cleaned(cell)):
                problem = f"{cell[:30]!r} is not a number" if cell.strip() else "the cell is empty"
                raise self._bad_cell(number, column, problem)
            if other_mark in cell:
                problem = (
                    f"{cell!r} is ambiguous, as other cells have {self.decimal_mark!r} for decimals"
                )
                raise self._bad_cell(number, column, problem)
        raise AssertionError("one of the cells was bad")

    def _require_same(
        self, row_numbers: Array, rows: list[list[str]], column: int, first: str
    ) -> None:
        allowed = (first.casefold(), "")
        if any(
            cell.strip().casefold() not in allowed for cell in set(map(itemgetter(column), rows))
        ):
            odd = next(
                n for n, row in enumerate(rows) if row[column].strip().casefold() not in allowed
            )
            raise self._bad_cell(
                row_numbers[odd], column, f"it differs from {first!r} in the first row"
            )

    def _bad_cell(self, row: int, column: int, problem: str) -> RotationError:
        return RotationError(
            f'Row {row}, column {column + 1} ("{self.header.titles[column].text}"): {problem}'
        )


def _find_header(text: str) -> tuple[Header, Any, int]:
    """The first line that has a frame or time and three more columns tells the separator too."""
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, _LINES_BEFORE_HEADER), 1):
        for separator in _SEPARATORS:
            options: Any = {"delimiter": separator, "skipinitialspace": True}
            cells = next(csv.reader([line], **options), [])
            # A title such as "Arm angles by frame, take 2" is not followed by numbers.
            if (
                len(cells) >= 4
                and Header(cells).clock
                and _precedes_data(lines, Header(cells), options)
            ):
                return Header(cells), csv.reader(lines, **options), number
    raise RotationError(
        'The table needs a header row with a "frame" or "time" column and the rotation\'s columns'
    )


def _precedes_data(lines: io.StringIO, header: Header, options: Any) -> bool:
    position = lines.tell()
    rows = csv.reader(islice(lines, _LINES_BEFORE_HEADER), **options)
    filled = list(islice((row for row in rows if "".join(row).strip()), 20))
    lines.seek(position)
    named = [title for title in header.titles if title.text and not _is_number(title.text)]
    has_numbers = (sum(_is_number(_cleaned(cell)) for cell in row) >= 2 for row in filled)
    return len(named) >= 4 and (not filled or any(has_numbers))


def _is_comment(row: list[str]) -> bool:
    """A whole row that starts with #DIV/0! or with the name #1 is not one."""
    return row[0].split()[:1] == ["#"] or sum(map(bool, row)) < 4


def _cleaned(text: str) -> str:
    # Python would take 1_000 for a number.
    return text.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("°", "").replace("_", "?")


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _with_units(layout: Layout, fields: Array, unit: str) -> tuple[Convention, Array]:
    convention = layout.convention
    if not any(convention.angle_fields):
        return convention, fields
    stated = [found for found in layout.units if found in ("deg", "rad")]
    if stated:
        default = stated[0]
    elif unit != "AUTO":
        default = unit[:3].lower()
    elif convention.key in PRESETS:
        default = "deg" if convention.degrees else "rad"
    elif 0 < abs(fields).max() <= 2 * math.tau:
        raise RotationError(
            "The angles are small enough to be degrees or radians: choose the unit, or put "
            "(deg) or (rad) in the header"
        )
    else:
        default = "deg"
    to_default = (
        {"deg": 1, "rad": 180 / math.pi} if default == "deg" else {"deg": math.pi / 180, "rad": 1}
    )
    factors = [to_default.get(found or default, 1) for found in layout.units]
    return replace(convention, degrees=default == "deg"), fields * factors


def _require_rotations(convention: Convention, fields: Array, row_numbers: Array) -> None:
    if convention.form == "QUATERNION":
        bad, problem = (
            abs(np.hypot.reduce(fields, axis=1) - 1) > 0.05,
            "the quaternion's length is not 1",
        )
    else:
        bad, problem = (
            (abs(fields / convention.factors) > 1e5).any(axis=1),
            "an angle is far too large",
        )
    if bad.any():
        raise RotationError(f"Row {row_numbers[bad.argmax()]}: {problem}")


def _series(
    names: dict[tuple[str, str], int],
    owners: Array,
    times: Array,
    fields: Array,
    row_numbers: Array,
) -> list[Series]:
    # Spaces round a cell are layout, unless an apostrophe says that the name has them.
    tidy = [
        tuple(unguarded(c) if c[:1] == "'" else unguarded(c.strip()) for c in name)
        for name in names
    ]
    unique = {name: number for number, name in enumerate(dict.fromkeys(tidy))}
    owners = np.array([unique[name] for name in tidy])[owners]
    order = np.lexsort((times, owners))
    repeats = (np.diff(owners[order]) == 0) & (np.diff(times[order]) == 0)
    clashes = np.flatnonzero(repeats & np.diff(fields[order], axis=0).any(axis=1))
    if len(clashes):
        first, second = row_numbers[order[clashes[0] : clashes[0] + 2]]
        raise RotationError(f"Rows {first} and {second} give two rotations for the same moment")
    order = order[np.append(True, ~repeats)]
    groups = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    return [
        Series(name[0], name[1], times[rows], fields[rows])
        for name, rows in zip(unique, groups, strict=True)
    ]
