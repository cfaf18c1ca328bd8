"""Export the poses of targets over a range of frames as a CSV table."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOBase

from ...core import RotationError
from ...core.conventions import Convention
from ...core.euler import FLOAT32_LOCK
from ...core.inputs import ArrayLike
from ...core.tables import MAX_ROWS
from ...core.tables.writing import table_lines
from ..animation.progress import Progress, stage
from ..animation.sampling import sample_poses
from ..conventions import as_convention, axes_change
from ..evaluation import current_scene
from ..files import FilePath, replacing
from ..reading import checked_frames
from ..spaces import Space
from ..targets import OneOrMany, Target, unique_targets
from .matching import names_in_table
from .stated_space import space_to_state

_SAMPLING_SHARE = 0.8  # of the time that an export takes


def export_table(
    targets: OneOrMany,
    path: FilePath | TextIOBase,
    convention: str | Convention = "XYZ",
    *,
    frames: ArrayLike | None = None,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: bool = False,
    seconds: bool = False,
    wrap: bool = False,
    as_camera: bool = False,
    progress: Progress | None = None,
) -> int:
    """Write a row for each target and scene frame (the scene's range by default).

    `path` may be an open text file. `position` adds the position in the convention's unit of
    length, and `seconds` the time since the first frame. `wrap` keeps angles within one turn,
    where they would go on. Returns how many rows there are. Raises RotationError for no targets,
    more than MAX_ROWS rows, or a file that cannot be written; an existing file then stays.
    """
    chosen = unique_targets(targets)
    if not len(chosen):
        raise RotationError("There are no objects or bones to export")
    convention = as_convention(convention).in_form(form)
    if convention.form in ("AXIS_ANGLE", "MATRIX"):
        raise RotationError("A table holds ANGLES, a QUATERNION or a ROTATION_VECTOR")
    within = Space.checked(space, relative_to, chosen)
    scene = current_scene()
    if frames is None:
        frames = range(scene.frame_start, scene.frame_end + 1)
    frames = checked_frames(frames, len(chosen))
    row_count = len(frames) * len(chosen)
    if row_count > MAX_ROWS:
        raise RotationError(f"The table would have more rows than the limit of {MAX_ROWS:,}")

    with _output(path) as file:
        sampling = stage(progress, 0, _SAMPLING_SHARE)
        rotations, positions = sample_poses(
            chosen, within, frames, sampling, with_positions=position
        )
        change = axes_change(chosen, convention, within, as_camera=as_camera)
        theirs = change.to_application(rotations)
        lines = table_lines(
            frames,
            names_in_table(chosen),
            convention.values(theirs, continuous=not wrap, lock_tolerance=FLOAT32_LOCK),
            convention,
            space_to_state(chosen, convention, within),
            positions=change.positions_to_application(positions, rotations) if position else None,
            seconds=(frames - frames.min()) / frame_rate() if seconds else None,
        )
        rows_written = -1  # the header is no row
        for block in lines:
            file.write(block)
            rows_written += block.count("\r\n")
            if progress:
                progress(_SAMPLING_SHARE + (1 - _SAMPLING_SHARE) * rows_written / row_count)
    return row_count


def frame_rate() -> float:
    """Scene frames a second."""
    render = current_scene().render
    return render.fps / render.fps_base


@contextmanager
def _output(path: FilePath | TextIOBase) -> Iterator[TextIOBase]:
    if isinstance(path, TextIOBase):
        yield path
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file
