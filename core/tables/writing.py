"""Write a table: one row for each frame and target."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from ..conventions import METRES, Convention
from ..inputs import Array
from .names import guarded

_ROWS_AT_ONCE = 20_000
_DECIMALS = 9
_DECIMALS_OF_DEGREES = 6


def table_lines(
    frames: Array,
    names: list[tuple[str, str]],
    values: Array,
    convention: Convention,
    space: str,
    *,
    positions: Array | None = None,
    seconds: Array | None = None,
) -> Iterator[str]:
    """The header, and then the rows in blocks.

    `names` pairs an object with a bone or "". `values` is (frames, targets, fields), `positions`
    is (frames, targets, 3) in the convention's unit of length, and `seconds` is (frames,).
    """
    clocks = {"frame": frames}
    if seconds is not None:
        clocks["time (s)"] = seconds
    formats = _rotation_formats(convention)
    values = values.round(_DECIMALS) + 0.0  # adding zero clears the sign of -0.0
    if positions is not None:
        unit = next(name for name, metres in METRES.items() if metres == (convention.metres or 1))
        formats |= {f"position {axis} ({unit})": "%.9g" for axis in "xyz"}  # all of a float32
        values = np.concatenate([values, positions], axis=-1)
    yield _row(*clocks, "object", "bone", *formats, "convention", "space")

    # All but the numbers is the same on every frame, so it goes through the CSV writer once.
    frame_template = ""
    for name in names:
        name_cells = [guarded(part).replace("%", "%%") for part in name]
        clock_cells = ["%.10g"] * len(clocks)
        frame_template += _row(*clock_cells, *name_cells, *formats.values(), convention.key, space)
    moments = np.column_stack(list(clocks.values()))
    numbers = np.concatenate([moments[:, None].repeat(len(names), axis=1), values], axis=-1)
    step = max(1, _ROWS_AT_ONCE // len(names))
    for start in range(0, len(frames), step):
        block = numbers[start : start + step]
        yield (frame_template * len(block)) % tuple(block.ravel().tolist())


def _rotation_formats(convention: Convention) -> dict[str, str]:
    """Each field's title, and the format of its numbers."""
    formats = {}
    for name, is_angle in zip(convention.fields, convention.angle_fields, strict=True):
        if not is_angle:
            formats[name] = f"%.{_DECIMALS}f"
        elif convention.degrees:
            formats[f"{name} (deg)"] = f"%.{_DECIMALS_OF_DEGREES}f"
        else:
            formats[f"{name} (rad)"] = f"%.{_DECIMALS}f"
    return formats


def _row(*cells: str) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()
