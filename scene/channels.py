"""The transform channels of a batch of targets."""

from dataclasses import dataclass

import numpy as np

from ..core import RotationError
from ..core.channels import matrix_from_channels
from ..core.inputs import Array
from .targets import Targets, label


def rotation_property(mode: str) -> str:
    return f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"


def channel_count(mode: str) -> int:
    return 3 if rotation_property(mode) == "rotation_euler" else 4


def rest_values(mode: str) -> tuple[float, ...]:
    """The values of no rotation."""
    return {"QUATERNION": (1, 0, 0, 0), "AXIS_ANGLE": (0, 0, 1, 0)}.get(mode, (0, 0, 0))


def refuse_not_finite(targets: Targets, values: Array) -> None:
    if not np.isfinite(values).all():
        broken = np.nonzero(~np.isfinite(values))[0][0]
        raise RotationError(f"{label(targets.items[broken])} has NaN or infinity in its transform")


@dataclass
class Rotations:
    """The live rotation channels. Euler values leave the last of four columns at zero."""

    modes: list[tuple[str, Array]]
    values: Array
    deltas: Array | None
    matrices: Array  # deltas included

    @classmethod
    def of(cls, targets: Targets) -> "Rotations":
        modes, count = targets.by_mode(), len(targets)
        values, matrices, deltas = np.zeros((count, 4)), np.empty((count, 3, 3)), None
        for mode, mask in modes:
            name, width, chosen = rotation_property(mode), channel_count(mode), targets.where(mask)
            values[mask, :width] = own = chosen.read(name, width)
            refuse_not_finite(chosen, own)
            matrices[mask] = matrix_from_channels(own, mode)
            if mode == "AXIS_ANGLE":
                continue  # which has no delta
            delta = chosen.read(f"delta_{name}", width, bones=rest_values(mode))
            if (delta != rest_values(mode)).any():
                refuse_not_finite(chosen, delta)
                deltas = np.tile(np.eye(3), (count, 1, 1)) if deltas is None else deltas
                deltas[mask] = matrix_from_channels(delta, mode)
        return cls(modes, values, deltas, matrices if deltas is None else deltas @ matrices)


def scales(targets: Targets) -> Array:
    return targets.read("scale", 3) * targets.read("delta_scale", 3, bones=1)


def locations(targets: Targets) -> Array:
    """Locations with their deltas. A connected bone ignores its own."""
    offsets = targets.read("location", 3) + targets.read("delta_location", 3, bones=0)
    offsets[connected(targets)] = 0
    return offsets


def connected(targets: Targets) -> Array:
    mask = np.zeros(len(targets), bool)
    for group in targets.groups:
        if group.armature:
            mask[group.places] = [bone.bone.use_connect for bone in group.items]
    return mask


def rotation_locks(targets: Targets) -> tuple[Array, Array]:
    """Locks as (w, x, y, z), and whether they hold four components rather than Euler angles."""
    locks = np.zeros((len(targets), 4), bool)
    locks[:, 1:] = targets.read("lock_rotation", 3, bool)
    locks[:, :1] = targets.read("lock_rotation_w", 1, bool)
    return locks, targets.read("lock_rotations_4d", 1, bool)[:, 0] if locks.any() else locks[:, 0]
