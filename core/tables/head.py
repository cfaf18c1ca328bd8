"""The top of a table: its separator, its titles, and where the rows of data start."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from ..errors import RotationError
from .cells import Lines, is_comment, is_number, split_rows
from .mapping import LAYOUTS, METRES_IN
from .titles import UNIT_SPELLED, Title, parse_title, parse_titles

_SEPARATORS = ",;\t| "
_SAMPLE_LINES = 220  # the data must start within these
_SAMPLE_SIZE = 3_000_000  # characters
_GLANCE = 64  # the cells of a row that are enough to tell what kind of row it is
_FEWEST_CELLS = 3  # a rotation needs as many
_COMMENT_MARK = re.compile(r"^\s*(#+|%+|//)\s*(\w+:\s+)?")  # as in "# columns: time x y z"
_FAMILIAR_TITLE = re.compile(r"frame|time|roll|pitch|yaw|heading|quat|\b(r|q|t|rot)?[wxyz]\b")
_STATED_UNIT = re.compile(r"\bunits?\W+(\w+)")


@dataclass(frozen=True)
class Head:
    separator: str
    titles: list[Title]  # all blank where the file has no header
    first_row: list[str]  # the first that has numbers in it, as wide as the titles
    rows_before: int  # how many rows come before the data
    length_unit: str | None  # as stated above the header

    def label(self, column: int) -> str:
        """The column's title, or its number where the title would not single it out."""
        text = self.titles[column].text
        is_unique = sum(title.text == text for title in self.titles) == 1
        is_usable = text and is_unique and "," not in text and not text.isdecimal()
        return text if is_usable else str(column + 1)

    def listed(self, columns: Iterable[int]) -> str:
        return ", ".join(map(self.label, columns))


def read_head(lines: Lines, layout: str = "AUTO") -> Head:
    """Read up to the first row of data. A layout's titles take the place of the file's."""
    sample = _sample(lines)
    separator = max(_SEPARATORS, key=lambda each: _number_count(sample, each))
    if not _number_count(sample, separator):
        raise RotationError("The table has no rows of numbers")
    rows: list[list[str]] = []
    line_counts = [0]
    for row, lines_used in split_rows(sample, separator):
        rows.append(row)
        line_counts.append(lines_used)

    first = _first_data(rows)
    first_row = rows[first] if first < len(rows) else []
    cells, start = _header(rows[:first], first_row, separator)
    if not cells and not first_row:
        raise RotationError(f"No row has the {_FEWEST_CELLS} numbers that a rotation needs")
    if not cells:
        cells = [""] * len(first_row)
        start = next((at for at, row in enumerate(rows) if _is_mostly_numbers(row)), first)
    lines.put_back(sample[line_counts[start] :])

    titles = parse_titles(cells)
    if layout != "AUTO":
        titles = _layout_titles(layout, _filled_width(first_row))
    padding = [""] * (len(titles) - len(first_row))
    return Head(separator, titles, first_row + padding, start, _length_unit(rows[:start]))


def _sample(lines: Iterator[str]) -> list[str]:
    sample = []
    size = 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        size += len(line)
        if size > _SAMPLE_SIZE:
            break
    return sample


def _number_count(sample: list[str], separator: str) -> int:
    """How many numbers the last lines fall into, if this is the separator."""
    last_lines = [line[:1000] for line in sample if line.strip(f"{_SEPARATORS}\n")][-10:]
    rows = split_rows(last_lines, separator)
    return sum(is_number(cell) for row, _ in rows if not is_comment(row) for cell in row)


def _first_data(rows: list[list[str]]) -> int:
    """The first row with numbers enough for a rotation, below a familiar header if there is one."""
    with_numbers = (at for at, row in enumerate(rows) if _has_numbers(row))
    first = next(with_numbers, len(rows))
    if any(_familiarity(row) >= _FEWEST_CELLS for row in rows[:first]):
        return first
    # Numbers above the header are notes, such as a date or an origin.
    for at in range(first + 1, min(first + 30, len(rows) - 1)):
        is_header = _familiarity(rows[at]) >= _FEWEST_CELLS and not is_comment(rows[at])
        if is_header and not any(map(is_number, rows[at])):
            return at + _first_data(rows[at:])
    return first


def _header(above: list[list[str]], first_row: list[str], separator: str) -> tuple[list[str], int]:
    """The header's cells if there is one among these rows, and the row after it."""
    width = _filled_width(first_row)
    candidates = {}
    for at, row in enumerate(above):
        cells = _title_cells(row, separator)
        is_units = at - 1 in candidates and _is_units(cells)
        if is_units or _is_mostly_numbers(cells) or sum(map(bool, cells)) < _FEWEST_CELLS:
            continue
        # Between spaces, one word too many in a header would shift every column.
        width_may_differ = separator != " " and _familiarity(cells) >= _FEWEST_CELLS
        if width_may_differ or not first_row or width <= len(cells) <= len(first_row):
            candidates[at] = cells
    if not candidates:
        return [], 0

    at = max(reversed(candidates), key=lambda each: _familiarity(candidates[each]))
    cells = _with_headings(candidates[at], above[:at])
    if at + 1 < len(above) and _is_units(above[at + 1]):
        for column, unit in enumerate(above[at + 1][: len(cells)]):
            if _bare(unit) in UNIT_SPELLED and parse_title(cells[column]).unit is None:
                cells[column] += f" ({_bare(unit)})"
        at += 1
    return cells, at + 1


def _title_cells(row: list[str], separator: str) -> list[str]:
    if separator in " \t" and is_comment(row) and "".join(row).count(",") > 1:
        row = " ".join(row).split(",")  # a comment may list the titles with commas all the same
    elif separator == " ":
        # A unit in brackets belongs to the word before it.
        return re.split(r"\s+(?![(\[])", _COMMENT_MARK.sub("", " ".join(row)).strip())
    return [_COMMENT_MARK.sub("", cell).strip() for cell in row]


def _with_headings(cells: list[str], above: list[list[str]]) -> list[str]:
    """Repeated titles are told apart by the rows above them, as in motion capture files."""
    titles = [cell for cell in cells if cell]
    if len(set(titles)) == len(titles):
        return cells
    for row in reversed(above):
        if row and row[0]:  # a heading starts over the titles that it is for
            break
        if "ID" in row[:2]:  # a serial number tells nothing that the name does not
            continue
        heading = ""
        for column in range(1, len(cells)):
            if column < len(row) and row[column]:
                heading = row[column]  # it holds until the next one
            if "time" not in cells[column].casefold():
                cells[column] = f"{heading} {cells[column]}"
    return cells


def _layout_titles(name: str, width: int) -> list[Title]:
    layout = LAYOUTS[name]
    if width not in layout.widths:
        wanted = " or ".join(map(str, layout.widths))
        raise RotationError(f"A {layout.label} file has {wanted} numbers in a row, not {width}")
    cells = layout.titles.split()
    return parse_titles(cells + [""] * (width - len(cells)))


def _length_unit(rows: list[list[str]]) -> str | None:
    """From words such as "Length Units,Meters" above the data."""
    text = "\n".join(" ".join(row[:_GLANCE]) for row in rows).casefold()
    units = map(UNIT_SPELLED.get, _STATED_UNIT.findall(text))
    return next((unit for unit in units if unit in METRES_IN and unit != "INCHES"), None)


def _familiarity(row: list[str]) -> int:
    """How many cells look like titles of times, rotations or positions."""
    return sum(bool(_FAMILIAR_TITLE.search(parse_title(cell).words)) for cell in row[:_GLANCE])


def _has_numbers(row: list[str]) -> bool:
    if is_comment(row) or sum(map(is_number, row[:_GLANCE])) < _FEWEST_CELLS:
        return False
    return _is_mostly_numbers(row) or _familiarity(row) < _FEWEST_CELLS


def _is_mostly_numbers(row: list[str]) -> bool:
    filled = [cell for cell in row[:_GLANCE] if cell]
    return 2 * sum(map(is_number, filled)) > len(filled) and not is_comment(row)


def _is_units(row: list[str]) -> bool:
    """Whether this is a row of units, such as ",rad,rad,rad,mm"."""
    cells = [_bare(cell) for cell in row]
    if any(map(is_number, cells)) or _familiarity(row) >= _FEWEST_CELLS:
        return False
    return not any(cells) or any(cell in UNIT_SPELLED for cell in cells)


def _bare(unit: str) -> str:
    return unit.strip("()[]- ").lower().replace("°", "deg").replace("\N{MICRO SIGN}", "u")


def _filled_width(row: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)
