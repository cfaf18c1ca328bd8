"""The transform channels of a batch of targets."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..core import RotationError
from ..core.channels import matrix_from_channels
from ..core.inputs import Array
from .targets import Targets, label

ROUNDING = 3e-7  # how far float32 arithmetic moves a value, as a part of its size


def rotation_property(mode: str) -> str:
    if mode in ("QUATERNION", "AXIS_ANGLE"):
        return f"rotation_{mode.lower()}"
    return "rotation_euler"


def channel_count(mode: str) -> int:
    return len(rest_values(mode))


def rest_values(mode: str) -> tuple[float, ...]:
    """The values of no rotation."""
    return {"QUATERNION": (1, 0, 0, 0), "AXIS_ANGLE": (0, 0, 1, 0)}.get(mode, (0, 0, 0))


def with_length_of(new: Array, old: Array, mode: str) -> Array:
    """Blender plays a quaternion or axis of any length, and keys interpolate by it: keep it."""
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        return new
    first = 0 if mode == "QUATERNION" else 1
    wanted = np.linalg.norm(old[:, first:], axis=1, keepdims=True)
    actual = np.linalg.norm(new[:, first:], axis=1, keepdims=True)
    factor = np.divide(wanted, actual, out=np.ones_like(actual), where=wanted * actual > 0)
    return np.hstack([new[:, :first], new[:, first:] * factor])


def refuse_not_finite(targets: Targets, values: Array) -> None:
    if not np.isfinite(values).all():
        broken = np.nonzero(~np.isfinite(values))[0][0]
        raise RotationError(f"{label(targets.items[broken])} has NaN or infinity in its transform")


@dataclass
class Rotations:
    """The live rotation channels, with a row for each target."""

    modes: list[tuple[str, Array]]  # each mode in use, with a mask of its targets
    values: Array  # Euler values leave the last of four columns at zero
    matrices: Array  # of the values alone
    deltas: Array | None  # matrices, if any target has a delta rotation

    @classmethod
    def of(cls, targets: Targets) -> Self:
        """Raises RotationError for a channel that is NaN or infinite."""
        modes = targets.by_mode()
        values = np.zeros((len(targets), 4))
        matrices = np.empty((len(targets), 3, 3))
        deltas = None
        for mode, mask in modes:
            name = rotation_property(mode)
            width = channel_count(mode)
            chosen = targets.where(mask)
            own = chosen.read(name, width)
            refuse_not_finite(chosen, own)
            values[mask, :width] = own
            matrices[mask] = matrix_from_channels(own, mode)
            if mode == "AXIS_ANGLE":
                continue  # which has no delta
            delta = chosen.read(f"delta_{name}", width, bones=rest_values(mode))
            if (delta != rest_values(mode)).any():
                refuse_not_finite(chosen, delta)
                if deltas is None:
                    deltas = np.tile(np.eye(3), (len(targets), 1, 1))
                deltas[mask] = matrix_from_channels(delta, mode)
        return cls(modes, values, matrices, deltas)

    @property
    def with_deltas(self) -> Array:
        return self.matrices if self.deltas is None else self.deltas @ self.matrices


def write_channels(targets: Targets, name: str, values: Array) -> None:
    """Store one property in bulk. Blender does not notice until `tag_moved`."""
    for group in targets.groups:
        group.write(name, values[group.places])


def tag_moved(targets: Targets) -> None:
    """Tell Blender that channels were written, which is quicker than to assign each of them."""
    transform: set[Literal["OBJECT", "DATA", "TIME"]] = {"OBJECT"}
    for group in targets.groups:
        if not group.armature:
            for obj in Targets(group.items).objects:
                obj.update_tag(refresh=transform)
        # An assignment tags a whole armature, and makes the editors draw again.
        group.items[0].location = group.items[0].location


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
            mask[group.places] = [bone.bone.use_connect for bone in Targets(group.items).bones]
    return mask


def location_locks(targets: Targets) -> Array:
    """Locks as (x, y, z). A connected bone has all three."""
    return targets.read("lock_location", 3, bool) | connected(targets)[:, None]


def rotation_locks(targets: Targets) -> tuple[Array, Array]:
    """Locks as (w, x, y, z), and whether they hold four components rather than Euler angles."""
    locks = np.hstack(
        [targets.read("lock_rotation_w", 1, bool), targets.read("lock_rotation", 3, bool)]
    )
    if not locks.any():
        return locks, np.zeros(len(targets), bool)
    return locks, targets.read("lock_rotations_4d", 1, bool)[:, 0]
