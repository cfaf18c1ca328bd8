"""What an import did, or would do."""

from dataclasses import dataclass

import numpy as np

from ...core import euler_from_matrix
from ...core.euler import FLOAT32_LOCK
from ...core.inputs import Array
from ...core.tables.mapping import TableMapping
from ..animation.keying import Poses
from ..targets import Target


@dataclass(frozen=True, eq=False)
class ImportedPose:
    """One pose in Blender's axes, in the space of the import."""

    angles: Array  # (3,) XYZ Euler angles in radians
    position: Array | None  # (3,) in Blender units, if positions were read

    @classmethod
    def of(cls, poses: Poses, row: int) -> "ImportedPose":
        euler = euler_from_matrix(poses.rotations[row], "XYZ", lock_tolerance=FLOAT32_LOCK)
        return cls(euler.angles, None if poses.positions is None else poses.positions[row])

    def __str__(self) -> str:
        text = f"XYZ {_listed(np.degrees(self.angles), 1)}°"
        return text if self.position is None else f"{text} at {_listed(self.position, 3)}"


@dataclass
class ImportReport:
    targets: list[Target]
    rows: int
    read_as: str
    notes: list[str]
    mapping: TableMapping  # with all that was found filled in; it can be passed to another import
    columns: dict[str, str]  # each role, and the title or number of the column that has it
    frame_range: tuple[float, float]
    first_pose: ImportedPose  # of the first target
    last_pose: ImportedPose
    dropouts: int  # rows that were skipped for lack of a pose
    short_ways: int  # wraps and flips that were taken the short way
    is_preview: bool

    @property
    def lines(self) -> list[str]:
        """What the dialog shows beforehand, and the report says afterwards."""
        verb = "Will key" if self.is_preview else "Keyed"
        first, last = (f"{round(frame, 2):.10g}" for frame in self.frame_range)
        columns = (
            role if column == role else f"{column} as {role}"
            for role, column in self.columns.items()
        )
        lines = [
            f"{verb} {len(self.targets)} target(s) from {self.rows:,} rows of {self.read_as}",
            f"Columns: {', '.join(columns)}",
            f"Frames {first} to {last}",
            f"First pose: {self.first_pose}",
            f"Last pose: {self.last_pose}",
        ]
        if self.dropouts:
            lines.append(f"{self.dropouts:,} dropout(s) skipped")
        if self.short_ways:
            lines.append(f"{self.short_ways:,} wrap(s) taken the short way")
        return lines

    def __str__(self) -> str:
        return ". ".join(self.lines)


def _listed(numbers: Array, decimals: int) -> str:
    rounded = numbers.round(decimals) + 0.0  # adding zero clears the sign of -0.0
    return f"({', '.join(f'{number:.10g}' for number in rounded)})"
