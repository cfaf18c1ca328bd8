"""Key targets from a CSV table of poses."""

import os

import numpy as np

from ...core import RotationError
from ...core.animation.flips import Flips
from ...core.conventions import Convention
from ...core.inputs import Array, finite, one_of
from ...core.tables import MAX_BYTES
from ...core.tables.cells import Lines
from ...core.tables.finding import suggestions
from ...core.tables.head import read_head
from ...core.tables.mapping import ANGLE_UNITS, SECONDS_IN, TableMapping
from ...core.tables.poses import poses_of
from ...core.tables.reading import Series, Table, read_table
from ..animation.keying import Poses
from ..animation.pose_keys import key_poses
from ..animation.progress import Progress, stage
from ..conventions import as_convention, axes_change
from ..evaluation import current_scene
from ..files import FilePath, opened_text
from ..obstacles import require_posable
from ..reading import checked_frames
from ..spaces import Space
from ..targets import OneOrMany, Target, Targets, as_targets, label, owner
from .exporting import frame_rate
from .matching import match_series
from .report import ImportedPose, ImportReport
from .stated_space import OWN_AXES, as_unmarked

_READING_SHARE = 0.4  # of the time that an import takes
_ROUNDED_FRAME = 0.02  # how far a time such as 0.0417 may be from the whole frame that it means
_CLOSEST_KEYS = 2e-4  # frames; Blender plays keys that are nearer as one


def import_table(
    targets: OneOrMany | None,
    path: FilePath,
    convention: str | Convention = "XYZ",
    *,
    mapping: TableMapping | None = None,
    position: bool = False,
    unit: str = "AUTO",
    space: str = "WORLD",
    relative_to: Target | None = None,
    frame_start: float | None = None,
    replace: bool = False,
    as_camera: bool = False,
    preview: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Key the targets that the rows name: among `targets`, or with None in the whole file.

    `mapping` says how to read the table, and what it leaves open is found in the file.
    `convention`, `space` and the angles' `unit` apply where the table states none. Times begin at
    `frame_start`, the scene's by default. With `preview`, nothing is keyed.

    Raises AmbiguousTableError where two readings are plausible, and RotationError for a fault in
    the file or for keys in the way without `replace`. Nothing has changed then.
    """
    table = _read(path, as_convention(convention), mapping, position, unit, progress)
    matches, notes = match_series(
        table.series, None if targets is None else list(as_targets(targets))
    )
    notes += _leave_out_linked(matches)
    if table.has_position and not position:
        notes.append("The table's positions were left out; Position keys them")
    chosen = Targets(list(matches))
    within = _space(table, space, relative_to, chosen)
    require_posable(chosen)

    poses: dict[Target, Poses] = {}
    flips: list[Flips] = []
    for target, series in matches.items():
        frames = _frames(table, series, frame_start)
        frames, theirs, positions, own_flips = poses_of(table, series, frames)
        change = axes_change(target, table.convention, within, as_camera=as_camera)
        if table.space and not table.space.lower().endswith(OWN_AXES):
            change = as_unmarked(change, target, within)
        rotations = change.to_blender(theirs)
        if positions is not None:
            positions = change.positions_to_blender(positions, rotations)
        poses[target] = Poses(frames, rotations, positions)
        if own_flips:
            flips.append(own_flips)
    if doubtful := sum(np.count_nonzero(each.doubtful) for each in flips):
        notes.append(
            f"{doubtful:,} jump(s) may be meant, and go the long way; see Always Short Way"
        )

    keyed = chosen.items
    if not preview:
        keying = stage(progress, _READING_SHARE, 1)
        put_back = key_poses(poses, within, replace=replace, progress=keying)
        notes += put_back.values()
        keyed = [target for target in chosen if target not in put_back]
    first = poses[chosen.items[0]]
    all_frames = np.concatenate([each.frames[[0, -1]] for each in poses.values()])
    return ImportReport(
        targets=keyed,
        rows=sum(len(series.clock) for series in matches.values()),
        read_as=_description(table, within),
        notes=notes,
        mapping=table.mapping,
        columns=table.columns,
        frame_range=(float(all_frames.min()), float(all_frames.max())),
        first_pose=ImportedPose.of(first, 0),
        last_pose=ImportedPose.of(first, -1),
        dropouts=table.dropouts,
        short_ways=sum(each.count for each in flips),
        is_preview=preview,
    )


def column_suggestions(
    path: FilePath, convention: Convention, file_layout: str, choice: str
) -> list[str]:
    """Likely values for one of a mapping's choices of columns."""
    with opened_text(path, MAX_BYTES) as file:
        return suggestions(read_head(Lines(file), file_layout), convention, choice)


def _read(
    path: FilePath,
    convention: Convention,
    mapping: TableMapping | None,
    position: bool,
    unit: str,
    progress: Progress | None,
) -> Table:
    unit = one_of(unit, ("AUTO", *ANGLE_UNITS), "unit")
    if mapping is not None and not isinstance(mapping, TableMapping):
        raise RotationError(f"The mapping must be a TableMapping, not {mapping!r:.60}")
    with opened_text(path, MAX_BYTES) as file:
        size = os.fstat(file.fileno()).st_size

        def show_progress() -> None:
            if progress:
                progress(_READING_SHARE * os.lseek(file.fileno(), 0, os.SEEK_CUR) / size)

        return read_table(
            file,
            convention,
            mapping or TableMapping(),
            position=position,
            unit=unit,
            after_block=show_progress,
        )


def _space(table: Table, chosen: str, relative_to: Target | None, targets: Targets) -> Space:
    """The space that the table states, or else the one that was chosen."""
    if not table.space:
        return Space.checked(chosen, relative_to, targets)
    stated = table.space.lower().removesuffix(OWN_AXES).upper()
    return Space.checked(stated, relative_to if stated == "OBJECT" else None, targets)


def _leave_out_linked(matches: dict[Target, Series]) -> list[str]:
    """Linked targets cannot be keyed, but need not stop the others. Returns the notes."""
    linked = [target for target in matches if owner(target).library]
    if len(linked) == len(matches):
        return []
    for target in linked:
        del matches[target]
    return [f"{label(target)} from a linked file was left out" for target in linked]


def _frames(table: Table, series: Series, frame_start: float | None) -> Array:
    """The scene frame of each row."""
    frames = series.clock
    if table.counts != "FRAMES":
        start = current_scene().frame_start if frame_start is None else frame_start
        frames_per_step = frame_rate() if table.counts == "SECONDS" else 1
        frames = finite(start, "start frame") + series.clock * frames_per_step
        whole = frames.round()
        if abs(frames - whole).max() < _ROUNDED_FRAME and np.diff(whole).all():
            frames = whole
    frames = checked_frames(frames, 1).astype(np.float32).astype(np.float64)
    too_close = np.diff(frames) < _CLOSEST_KEYS
    if too_close.any():
        frame = frames[too_close.argmax()]
        raise RotationError(f"Near frame {frame:g} the rows are too close for separate keys")
    return frames


def _description(table: Table, space: Space) -> str:
    mapping = table.mapping
    parts = [table.convention.description]
    if mapping.inverted:
        parts.append("inverted")
    if mapping.zero_first:
        parts.append("from the first row")
    if mapping.length_unit != "AUTO":
        parts.append(f"positions in {mapping.length_unit.lower()}")
    if mapping.time_unit in SECONDS_IN:
        parts.append(f"times in {mapping.time_unit.lower()}")
    elif table.counts == "SECONDS":
        parts.append(f"{mapping.rate:g} a second")
    elif table.counts == "ROWS":
        parts.append("one row a frame")
    return f"{', '.join(parts)}, in space {space.name}"
