"""Write a table: one row for each frame and target."""

import csv
import io
from collections.abc import Iterator

from ..conventions import Convention
from ..inputs import Array
from .names import guarded

_ROWS_AT_ONCE = 20_000


def table_lines(
    frames: Array, names: list[tuple[str, str]], values: Array, convention: Convention, space: str
) -> Iterator[str]:
    """`names` pairs an object with a bone or "", and `values` is (frames, targets, fields)."""
    unit = " (deg)" if convention.degrees else " (rad)"
    fields = zip(convention.fields, convention.angle_fields, strict=True)
    titles = [name + unit * is_angle for name, is_angle in fields]
    yield _row("frame", "object", "bone", *titles, "convention", "space")

    # All but the numbers is the same on every frame, so it goes through the CSV writer once.
    decimals = [6 if convention.degrees and is_angle else 9 for is_angle in convention.angle_fields]
    numbers = ",".join(f"%.{count}f" for count in decimals)
    tail = _row(convention.key, space)
    heads = [_row(*map(guarded, name))[:-2].replace("%", "%%") for name in names]
    templates = [f"%.10g,{head},{numbers},{tail}" for head in heads]
    step = max(1, _ROWS_AT_ONCE // len(names))
    for start in range(0, len(frames), step):
        rows = (values[start : start + step].round(max(decimals)) + 0.0).tolist()
        for frame, poses in zip(frames[start : start + step].tolist(), rows, strict=True):
            yield from (line % (frame, *pose) for line, pose in zip(templates, poses, strict=True))


def _row(*cells: str) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
