"""Key targets from a CSV table of rotations."""

import os
from dataclasses import dataclass
from math import inf, pi

import numpy as np

from ...core import RotationError
from ...core.animation.flips import without_flips
from ...core.animation.timeline import ragged
from ...core.conventions import Convention
from ...core.inputs import Array, finite
from ...core.tables import MAX_BYTES, MAX_ROWS
from ...core.tables.reading import Series, Table, read_table
from ..animation.pose_keys import Poses, key_poses
from ..conventions import as_convention, kinds
from ..evaluation import current_scene
from ..files import absolute
from ..obstacles import require_posable
from ..reading import checked_frames
from ..spaces import Space
from ..targets import OneOrMany, Target, Targets, as_targets
from .matching import match_series

# In order of preference. The library's own ranking goes by language, and garbles short names.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass
class ImportReport:
    targets: list[Target]
    rows: int
    read_as: str
    notes: list[str]

    def __str__(self) -> str:
        return f"Keyed {len(self.targets)} target(s) from {self.rows:,} rows of {self.read_as}"


def import_table(
    targets: OneOrMany | None,
    path: str | os.PathLike[str],
    convention: str | Convention = "XYZ",
    *,
    unit: str = "AUTO",
    space: str = "WORLD",
    relative_to: Target | None = None,
    frame_start: float | None = None,
    replace: bool = False,
) -> ImportReport:
    """Key the targets that the rows name: among `targets`, or with None in the whole file.

    What the table states of its convention, unit and space wins over the arguments. Times in
    seconds begin at `frame_start`, which is the scene's by default.
    """
    table = read_table(_text(path), as_convention(convention), unit)
    matches, notes = match_series(
        table.series, None if targets is None else list(as_targets(targets))
    )
    chosen = Targets(list(matches))
    stated = (table.space or space).upper()
    within = Space.checked(
        stated, relative_to if stated == "OBJECT" or not table.space else None, chosen
    )
    require_posable(chosen)
    frames, rotations = [], []
    for target, series in matches.items():
        times, values = _with_spins(
            table.convention, _frames(table, series, frame_start), series.values
        )
        frames.append(times)
        rotations.append(
            table.convention.restored(
                table.convention.matrices(values), *kinds(target, within.name)
            )
        )
    poses = dict(zip(chosen, map(Poses, frames, rotations), strict=True))
    notes += key_poses(poses, within, replace=replace)
    rows = sum(len(series.clock) for series in matches.values())
    return ImportReport(
        chosen.items, rows, f"{table.convention.description}, in space {within.name}", notes
    )


def _text(path: str | os.PathLike[str]) -> str:
    import charset_normalizer  # ships with Blender, and is slow to import

    file = absolute(path)
    try:
        if file.exists() and not file.is_file():
            raise RotationError(f"{file} is not a file")
        if file.stat().st_size > MAX_BYTES:
            raise RotationError(f"{file.name} is larger than the limit of {MAX_BYTES >> 20} MB")
        data = file.read_bytes()
    except OSError as error:
        raise RotationError(f"Cannot read {file}: {error.strerror}") from None
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=inf)
    if not readings:
        raise RotationError(f"{file.name} is not text. Save it as CSV")
    return str(min(readings, key=lambda reading: ENCODINGS.index(reading.encoding)))


def _frames(table: Table, series: Series, frame_start: float | None) -> Array:
    frames, scene = series.clock, current_scene()
    if table.in_seconds:
        start = finite(scene.frame_start if frame_start is None else frame_start, "start frame")
        frames = start + frames * scene.render.fps / scene.render.fps_base
        # Times such as 0.0417 are rounded, and stand for whole frames if they all do.
        if abs(frames - frames.round()).max() < 0.02 and np.diff(frames.round()).all():
            frames = frames.round()
    frames = checked_frames(frames, 1).astype(np.float32).astype(np.float64)
    if len(close := np.flatnonzero(np.diff(frames) < 2e-4)):
        raise RotationError(
            f"Near frame {frames[close[0]]:g} the rows are too close for separate keys"
        )
    return frames


def _with_spins(convention: Convention, frames: Array, values: Array) -> tuple[Array, Array]:
    """Add rows between sparse angles, so that 0 to 720 makes its two turns in any rotation mode."""
    euler = convention.euler(values)
    if euler is None or len(frames) < 2:
        return frames, values
    signs, offsets = without_flips(frames, euler)
    angles = euler.angles * signs + offsets
    counts = np.ceil(abs(np.diff(angles, axis=0)).max(axis=1) / (pi / 2) - 1e-6)
    counts = np.where(np.diff(frames) > 1.001, counts.clip(1, np.diff(frames) * 8), 1).astype(int)
    if (counts == 1).all():
        return frames, values
    if counts.sum() > MAX_ROWS:
        raise RotationError(
            f"Keying every turn would take more than the limit of {MAX_ROWS:,} keys"
        )
    row, step = ragged(np.append(counts, 1))
    times = np.interp(row + step / np.append(counts, 1)[row], np.arange(len(frames)), frames)
    times = times.astype(np.float32).astype(np.float64)
    return times, convention.shown(np.column_stack([np.interp(times, frames, a) for a in angles.T]))
