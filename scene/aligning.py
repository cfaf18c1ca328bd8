"""Point an own axis of objects and pose bones along a direction, or at a point."""

import numpy as np

from ..core import RotationError, matrix_from_directions
from ..core.inputs import Array, ArrayLike, finite, one_of
from ..core.matrices import applied
from .evaluation import evaluated
from .spaces import WORLD
from .targets import OneOrMany, as_targets, label
from .writing import write_matrix

NAMED_AXES = {
    "X": (1, 0, 0),
    "Y": (0, 1, 0),
    "Z": (0, 0, 1),
    "-X": (-1, 0, 0),
    "-Y": (0, -1, 0),
    "-Z": (0, 0, -1),
}
# A distance below this share of the coordinates' size is the rounding of float32 matrices.
SAME_PLACE = 1e-6


def align(
    targets: OneOrMany,
    axis: ArrayLike | str,
    direction: ArrayLike | str,
    *,
    up_axis: ArrayLike | str | None = None,
    up: ArrayLike | str | None = None,
    pivot: ArrayLike | None = None,
) -> list[str]:
    """Turn targets by the shortest way, so that their own `axis` lies along a world `direction`.

    With `up_axis`, each then turns about the direction until that own axis is nearest to `up`,
    which is the world's Z unless given. Each of the four is a name such as "Z" or "-Y", a vector
    (3,) of any length, or one vector for each target (targets, 3). Targets turn in place, or about
    the world point `pivot` (3,). Follows auto-keying.

    Returns a note for each target that a lock, driver or constraint held back. Raises RotationError
    for a zero direction, an up along its aim, or a target that cannot be posed.
    """
    batch = as_targets(targets)
    with evaluated(batch):
        rotations = WORLD.rotations(batch)
        turns = _turns(rotations, axis, direction, up_axis, up)
        positions = None
        if pivot is not None:
            centre = _vectors(pivot, "pivot", len(batch))
            positions = centre + applied(turns, WORLD.positions(batch) - centre)
        return write_matrix(batch, turns @ rotations, position=positions)


def aim(
    targets: OneOrMany,
    axis: ArrayLike | str,
    point: ArrayLike,
    *,
    up_axis: ArrayLike | str | None = None,
    up: ArrayLike | str | None = None,
) -> list[str]:
    """As `align`, but each target turns in place until its `axis` points at a world `point` (3,).

    Raises RotationError also if a target is at the point.
    """
    batch = as_targets(targets)
    points = _vectors(point, "point", len(batch))
    with evaluated(batch):
        rotations = WORLD.rotations(batch)
        origins = WORLD.positions(batch)
        for place in np.flatnonzero(_coincide(origins, points)):
            raise RotationError(f"{label(batch.items[place])} is at the point that it is to aim at")
        turns = _turns(rotations, axis, points - origins, up_axis, up)
        notes = write_matrix(batch, turns @ rotations)

        # A target that another has carried along must aim again, from where it is now.
        directions = points - origins
        for _ in range(len(batch) - 1):
            previous = origins
            origins = WORLD.positions(batch)
            if _coincide(origins, previous).all():
                break
            apart = ~_coincide(origins, points)
            directions[apart] = (points - origins)[apart]
            try:
                turns = _turns(rotations, axis, directions, up_axis, up)
            except RotationError:
                return [*notes, "A target came to aim along the up direction: choose another up"]
            notes = write_matrix(batch, turns @ rotations)
        return notes


def _turns(
    rotations: Array,
    axis: ArrayLike | str,
    direction: ArrayLike | str,
    up_axis: ArrayLike | str | None,
    up: ArrayLike | str | None,
) -> Array:
    """The turn in the world that aligns each of these rotations."""
    count = len(rotations)
    pointing = applied(rotations, _directions(axis, "axis", count))
    wanted = _directions(direction, "direction", count)
    if up_axis is None:
        if up is not None:
            raise RotationError("Give up_axis too, to say which own axis is to point up")
        return matrix_from_directions(pointing, wanted)
    own_up = applied(rotations, _directions(up_axis, "up axis", count))
    wanted_up = _directions("Z" if up is None else up, "up direction", count)
    return matrix_from_directions(pointing, wanted, source_up=own_up, target_up=wanted_up)


def _directions(value: ArrayLike | str, name: str, count: int) -> Array:
    if isinstance(value, str):
        value = NAMED_AXES[one_of(value, NAMED_AXES, name)]
    vectors = _vectors(value, name, count)
    if not vectors.any(axis=1).all():
        raise RotationError(f"The {name} is zero, so it points nowhere")
    return vectors


def _vectors(value: ArrayLike, name: str, count: int) -> Array:
    vectors = finite(value, name, (3,))
    if vectors.shape[:-1] not in ((), (count,)):
        raise RotationError(f"Give one {name}, or one for each of the {count} target(s)")
    return np.broadcast_to(vectors, (count, 3))


def _coincide(first: Array, second: Array) -> Array:
    size = np.linalg.norm(first, axis=1)
    return np.linalg.norm(first - second, axis=1) <= SAME_PLACE * size
