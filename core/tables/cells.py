"""The cells of chosen columns, read a block of lines at a time so that the rest take no memory."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import TextIO

import numpy as np

from ..errors import RotationError
from ..inputs import Array
from . import MAX_LINE, MAX_ROWS
from .titles import Title

_BLOCK_SIZE = 2**18  # characters
_LARGEST = 1e20  # above any time in nanoseconds, and well within float32
_HEAD_ROOM = 200  # the rows above the data do not count against the limit
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_NO_VALUE = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}


class Lines:
    """A text file's lines, one by one or in blocks. An absurdly long one is refused unread."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._put_back: list[str] = []

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        line = self._file.readline(MAX_LINE + 1)
        if len(line) > MAX_LINE:
            raise RotationError(f"A line is longer than the limit of {MAX_LINE:,} characters")
        if not line:
            raise StopIteration
        return line

    def put_back(self, lines: list[str]) -> None:
        """Make these the first block."""
        self._put_back = lines

    def blocks(self) -> Iterator[str]:
        yield "".join(self._put_back)
        while text := self._file.read(_BLOCK_SIZE):
            yield text + next(self, "")


def split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row, and how many lines have been used up: a quoted cell may take several."""
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield row, reader.line_num
    except csv.Error as error:
        raise RotationError(f"The file is not a readable table: {error}") from None


def to_number(cell: str) -> float:
    """NaN for a cell that holds no value. Raises ValueError for other text."""
    return math.nan if cell.strip().casefold() in _NO_VALUE else float(_plain(cell))


def is_number(cell: str) -> bool:
    try:
        float(_plain(cell))
    except ValueError:
        return False
    return True


def is_comment(row: list[str]) -> bool:
    """A row that starts with #DIV/0!, or numbers for the name #1, are not comments."""
    if not row or not row[0].startswith("#") or _SPREADSHEET_ERROR.fullmatch(row[0]):
        return False
    return row[0].split()[0] == "#" or sum(map(is_number, row[1:])) < 3


def bad_cell(row: int, column: int, titles: list[Title], problem: str) -> RotationError:
    title = f' ("{titles[column].text}")' if titles[column].text else ""
    return RotationError(f"Row {row}, column {column + 1}{title}: {problem}")


@dataclass(frozen=True, eq=False)
class Cells:
    """The n rows that are neither empty nor comments."""

    rows: Array  # (n,) their numbers in the file
    numbers: Array  # (n, number columns), NaN where a cell holds no value
    labels: Array  # (n,) each row's place in CellReader.labels


class CellReader:
    """Reads some columns as numbers, and others as text that labels the rows."""

    def __init__(
        self,
        titles: list[Title],
        separator: str,
        number_columns: list[int],
        text_columns: list[int],
    ) -> None:
        used = number_columns + text_columns
        if len(set(used)) < len(used):
            raise RotationError(f"Column {max(used, key=used.count) + 1} cannot have two roles")
        self.titles = titles
        self.separator = separator
        self.number_columns = number_columns
        self.text_columns = text_columns
        self.labels: dict[tuple[str, ...], int] = {}  # the text cells of each different row
        self._decimal_mark = ""
        self._row_count = 0

    def read(self, lines: Lines, rows_before: int, after_block: Callable[[], None]) -> Cells:
        self._row_count = rows_before
        parts: list[Cells] = []
        for block in lines.blocks():
            # The first block shows the decimal mark, so it is always read with care.
            cells = None
            if parts:
                cells = self._read_plain(block) or self._read_plain(self._with_nans(block))
            parts.append(cells or self._read_with_care(block, lines))
            if self._row_count > MAX_ROWS + _HEAD_ROOM:
                raise RotationError(f"The table has more rows than the limit of {MAX_ROWS:,}")
            after_block()
        if not any(len(part.rows) for part in parts):
            raise RotationError("The table has a header but no rows")
        return Cells(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([part.labels for part in parts]),
        )

    def _read_plain(self, block: str) -> Cells | None:
        """numpy's fast reader, for a block of nothing but complete rows. None for any other."""
        if self._decimal_mark == "," or '"' in block or "#" in block or block.isspace():
            return None
        kinds = ["U1"] * len(self.titles)  # one letter is kept of a cell that is not needed
        for column in self.text_columns:
            kinds[column] = "O"
        for column in self.number_columns:
            kinds[column] = "f8"
        lines = block.removesuffix("\n").split("\n")
        delimiter = None if self.separator == " " else self.separator
        try:
            table = np.loadtxt(lines, [("", kind) for kind in kinds], None, delimiter, ndmin=1)
        except ValueError:
            return None
        numbers = np.column_stack([table[f"f{column}"] for column in self.number_columns])
        if len(table) != len(lines) or (abs(numbers) > _LARGEST).any():
            return None
        if not self._decimal_mark and (numbers % 1 > 0).any():
            self._decimal_mark = "."
        rows = self._row_count + 1 + np.arange(len(lines))
        self._row_count += len(lines)
        texts = [table[f"f{column}"].tolist() for column in self.text_columns]
        return Cells(rows, numbers, self._label_places(texts, len(rows)))

    def _with_nans(self, block: str) -> str:
        """The block with its empty cells spelt as numpy takes them, so that dropouts are quick."""
        gap = self.separator
        # A name may be empty, and so may a row, which is no dropout.
        if self.text_columns or gap == " " or f"\n{gap}" in f"\n{block}":
            return block
        for _ in range(2):  # one pass fills only every other cell of a run
            block = block.replace(gap + gap, f"{gap}nan{gap}")
        return block.replace(f"{gap}\n", f"{gap}nan\n")

    def _read_with_care(self, block: str, following: Lines) -> Cells:
        lines = io.StringIO(block).readlines()
        rows = []
        row_numbers = []
        # A quoted cell may go on past the block's last line.
        for row, lines_used in split_rows(chain(lines, following), self.separator):
            self._row_count += 1
            if "".join(row).strip() and not is_comment(row):
                rows.append(row if len(row) == len(self.titles) else self._fitted(row))
                row_numbers.append(self._row_count)
            if lines_used >= len(lines):
                break
        numbers = [self._numbers(rows, row_numbers, column) for column in self.number_columns]
        texts = [list(map(itemgetter(column), rows)) for column in self.text_columns]
        labels = self._label_places(texts, len(rows))
        return Cells(np.array(row_numbers, int), np.column_stack(numbers), labels)

    def _fitted(self, row: list[str]) -> list[str]:
        width = len(self.titles)
        if "".join(row[width:]).strip():
            raise RotationError(f"Row {self._row_count} has more cells than the table's {width}")
        return row + [""] * (width - len(row))

    def _numbers(self, rows: list[list[str]], row_numbers: list[int], column: int) -> Array:
        cells = list(map(itemgetter(column), rows))
        text = "".join(cells)
        if not self._decimal_mark:
            self._decimal_mark = next((mark for mark in ".," if mark in text), "")
        other_mark = "." if self._decimal_mark == "," else ","
        numbers = np.empty(len(cells))
        for place, cell in enumerate(cells):
            try:
                number = to_number(cell)
            except ValueError:
                number = math.inf
            if abs(number) > _LARGEST:
                problem = f"{cell[:30]!r} is not a number that can be used"
                raise bad_cell(row_numbers[place], column, self.titles, problem)
            if other_mark in cell:
                problem = f"{cell!r} is ambiguous, as the decimal mark is {self._decimal_mark!r}"
                raise bad_cell(row_numbers[place], column, self.titles, problem)
            numbers[place] = number
        return numbers

    def _label_places(self, texts: list[list[str]], count: int) -> Array:
        if not texts:
            self.labels.setdefault((), 0)
            return np.zeros(count, int)
        labels = zip(*texts, strict=True)
        return np.array([self.labels.setdefault(label, len(self.labels)) for label in labels], int)


def _plain(cell: str) -> str:
    """A number as Python spells it. Python would take 1_000 for one too, so that is spoilt."""
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("°", "").replace("_", "?")
