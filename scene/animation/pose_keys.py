"""Key targets so that they show given poses at given frames."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.animation.timeline import LINEAR, ragged
from ...core.channels import channels_from_matrices
from ...core.inputs import Array
from ...core.matrices import angle_between, transposed
from ..ancestry import nearest_above
from ..channels import rotation_property
from ..evaluation import evaluated, frame_kept
from ..obstacles import held_back_note
from ..reading import sample_matrices
from ..spaces import Space
from ..targets import Target, Targets
from .baking import KeyWriter, at_frames, key_until_right, rotation_maps
from .transaction import Transaction

TOLERANCE = 1.2e-5  # radians: inside the thousandth of a degree that a round trip keeps


@dataclass(frozen=True, eq=False)
class Poses:
    """One target's poses in some space, a row for each of the rising scene frames."""

    frames: Array
    rotations: Array  # (frames, 3, 3)
    positions: Array | None = None  # (frames, 3), in Blender units


def key_poses(
    poses: dict[Target, Poses],
    space: Space,
    *,
    replace: bool,
    progress: Callable[[float], None] | None = None,
) -> list[str]:
    """Returns a note for each target that something held back."""
    chosen = Targets(list(poses))
    frames = [each.frames for each in poses.values()]
    rotations = [each.rotations for each in poses.values()]
    with evaluated(chosen, space.references), Transaction() as transaction, frame_kept() as rekeyed:
        job = _Import(chosen, space, frames, rotations, KeyWriter(transaction, replace, rekeyed))
        key_until_right(chosen, job.key, job.missed)
    return [held_back_note(t, moving=False) for t in chosen.where(job.errors > 10 * TOLERANCE)]


class _Import:
    def __init__(
        self,
        targets: Targets,
        space: Space,
        frames: list[Array],
        rotations: list[Array],
        writer: KeyWriter,
    ) -> None:
        self.targets, self.space, self.writer = targets, space, writer
        self.frames, self.rotations = frames, rotations
        self.errors = np.zeros(len(targets))
        self.starts = [np.array(getattr(t, rotation_property(t.rotation_mode))[:]) for t in targets]

    def key(self, mask: Array, follow_parents: bool) -> None:
        rows = np.flatnonzero(mask)
        maps = self._followed_maps(rows) if follow_parents else self._expected_maps()
        for row, (before, after) in zip(rows, maps, strict=True):
            target, frames = self.targets.items[row], self.frames[row]
            path, mode = before @ self.rotations[row] @ after, target.rotation_mode
            values = channels_from_matrices(path, mode, self.starts[row])
            linear = np.full((len(frames), 1), LINEAR, np.uint8)
            channels = [
                {"co": np.column_stack([frames, v]), "interpolation": linear} for v in values.T
            ]
            self.writer.write(target, rotation_property(mode), channels)

    def missed(self, mask: Array) -> Array:
        rows = np.flatnonzero(mask)
        # Targets with rows at the same times, as is usual, share one pass through the frames.
        alike: dict[bytes, list[int]] = {}
        for row in rows:
            alike.setdefault(self.frames[row].tobytes(), []).append(int(row))
        for same in alike.values():
            where = {"space": self.space.name, "relative_to": self.space.reference}
            played = sample_matrices(
                [self.targets.items[r] for r in same], self.frames[same[0]], **where
            )
            wanted = np.stack([self.rotations[row] for row in same], axis=1)
            self.errors[same] = angle_between(played, wanted).max(axis=0)
        return self.errors > TOLERANCE

    def _expected_maps(self) -> list[tuple[Array, Array]]:
        """Parents stand still, except those in the table, which carry their children rigidly."""
        maps = [(before, after) for before, after in rotation_maps(self.targets, self.space)]
        if self.space.name in ("PARENT", "REST"):
            return maps
        seen = self.space.rotations(self.targets)
        for row, above in enumerate(nearest_above(self.targets)):
            if above >= 0 and np.array_equal(self.frames[row], self.frames[above]):
                maps[row] = (
                    maps[row][0] @ seen[above] @ transposed(self.rotations[above]),
                    maps[row][1],
                )
        return maps

    def _followed_maps(self, rows: Array) -> list[tuple[Array, Array]]:
        chosen = Targets([self.targets.items[row] for row in rows])
        counts = np.array([len(self.frames[row]) for row in rows])
        times = np.concatenate([self.frames[row] for row in rows])
        maps = at_frames(lambda: rotation_maps(chosen, self.space), times, ragged(counts)[0])
        return [(part[:, 0], part[:, 1]) for part in np.split(maps, np.cumsum(counts)[:-1])]
