"""Export the rotations of targets over a range of frames as a CSV table."""

import os

from bpy.types import PoseBone

from ...core import RotationError
from ...core.conventions import Convention
from ...core.euler import FLOAT32_LOCK
from ...core.inputs import ArrayLike
from ...core.tables import MAX_ROWS
from ...core.tables.writing import table_lines
from ..conventions import as_convention, kinds
from ..evaluation import current_scene
from ..files import replacing
from ..reading import checked_frames, sample_matrices
from ..spaces import Space
from ..targets import OneOrMany, Target, Targets, as_targets, owner


def export_table(
    targets: OneOrMany,
    path: str | os.PathLike[str],
    convention: str | Convention = "XYZ",
    *,
    frames: ArrayLike | None = None,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> int:
    """Write a row for each target and frame (the scene's by default). Returns how many."""
    chosen, convention = (
        Targets(list(dict.fromkeys(as_targets(targets)))),
        as_convention(convention),
    )
    if not len(chosen):
        raise RotationError("There are no objects or bones to export")
    if (convention := convention.in_form(form)).form in ("AXIS_ANGLE", "MATRIX"):
        raise RotationError("A table holds ANGLES or a QUATERNION")
    scene, within = current_scene(), Space.checked(space, relative_to, chosen)
    times = range(scene.frame_start, scene.frame_end + 1) if frames is None else frames
    times = checked_frames(times, len(chosen))
    if len(times) * len(chosen) > MAX_ROWS:
        raise RotationError(f"The table would have more rows than the limit of {MAX_ROWS:,}")
    names = [(owner(t).name, t.name if isinstance(t, PoseBone) else "") for t in chosen]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        rotations = sample_matrices(chosen, times, space=within.name, relative_to=within.reference)
        theirs = convention.converted(rotations, *kinds(chosen, within.name))
        values = convention.values(theirs, continuous=True, lock_tolerance=FLOAT32_LOCK)
        file.writelines(table_lines(times, names, values, convention, within.name))
    return len(times) * len(chosen)
