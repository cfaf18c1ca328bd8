"""Set and turn objects and pose bones.

Each function returns notes: one for every target that a lock, driver or constraint held back.
"""

from collections.abc import Callable

import numpy as np

from ..core import RotationError, matrix_from_axis_angle, matrix_from_euler, nearest_rotation
from ..core.axis_angle import unit_axis
from ..core.inputs import Array, ArrayLike, finite, one_of
from .animation.auto_keying import auto_key
from .evaluation import evaluated
from .obstacles import held_back_note, require_posable
from .posing import Goal, Posing
from .spaces import WORLD, Space
from .targets import OneOrMany, Target, Targets, as_targets

FARTHEST = 1e18  # Blender units; the square of more would overflow float32


def write_matrix(
    target: OneOrMany,
    matrix: ArrayLike,
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: ArrayLike | None = None,
) -> list[str]:
    """Give targets a rotation, as (3, 3) or (4, 4) for all or as one for each. Returns notes.

    `position` is (3,) or (targets, 3), in Blender units and in the same space.
    Raises RotationError for a bad matrix, position or space, or a target that cannot be posed.
    """
    targets = as_targets(target)
    rotations = nearest_rotation(matrix)
    if rotations.shape[:-2] not in ((), (len(targets),)):
        raise RotationError(f"Got {rotations.size // 9} rotations for {len(targets)} target(s)")
    within = Space.checked(space, relative_to, targets)
    positions = None if position is None else finite(position, "position", (3,))
    if positions is not None and positions.shape[:-1] not in ((), (len(targets),)):
        raise RotationError(f"Got {positions.size // 3} positions for {len(targets)} target(s)")
    if positions is not None and (abs(positions) > FARTHEST).any():
        raise RotationError(f"The position is beyond the limit of {FARTHEST:g} units")
    goal = Goal(
        lambda _: rotations.reshape(1, -1, 3, 3),
        0,
        relative=False,
        space=within,
        positions=positions,
    )
    return pose(targets, lambda: goal, within)


def write_euler(
    target: OneOrMany,
    angles: ArrayLike,
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> list[str]:
    """Give targets the rotation of these angles: (3,) or (targets, 3), in radians. Returns notes.

    The angles are in the order's own sequence. Raises RotationError as `write_matrix` does, and for
    an unknown order.
    """
    matrix = matrix_from_euler(angles, order, intrinsic=intrinsic, clockwise=clockwise)
    return write_matrix(target, matrix, space=space, relative_to=relative_to)


def rotate(
    targets: OneOrMany,
    axis: ArrayLike,
    angle: float,
    *,
    pivot: ArrayLike | None = None,
    space: str = "WORLD",
    key: bool = True,
) -> list[str]:
    """Turn targets about an axis in WORLD or their LOCAL space, through a world point or in place.

    `axis` and `pivot` are (3,), and `angle` is in radians. `key=False` inserts no keys even though
    auto-keying is on. Returns notes. Raises RotationError for a zero axis, more than MAX_TURNS
    turns, or a target that cannot be posed.
    """
    batch = as_targets(targets)
    return pose(batch, lambda: turn_goal(batch, axis, angle, pivot, space), key=key)


def turn_goal(
    targets: Targets, axis: ArrayLike, angle: float, pivot: ArrayLike | None, space: str
) -> Goal:
    direction, angle, point = checked_turn(axis, angle, pivot)
    axes = world_axes(targets, direction, space)

    def path(fractions: Array) -> Array:
        return matrix_from_axis_angle(axes, angle * fractions[:, None])

    return Goal(path, abs(angle), relative=True, pivot=point)


def world_axes(targets: Targets, direction: Array, space: str) -> Array:
    """One axis for all, or in LOCAL space one for each."""
    if one_of(space, ("WORLD", "LOCAL"), "space") == "LOCAL":
        return WORLD.rotations(targets) @ direction
    return direction[None]


def checked_turn(
    axis: ArrayLike, angle: float, pivot: ArrayLike | None
) -> tuple[Array, float, Array | None]:
    """A caller's axis at unit length, angle and pivot. Raises RotationError for bad ones."""
    direction = unit_axis(axis)
    turn = finite(angle, "angle")
    point = None if pivot is None else finite(pivot, "pivot", (3,))
    if direction.ndim > 1 or turn.ndim > 0 or (point is not None and point.ndim > 1):
        raise RotationError("Give one axis, one angle and at most one pivot")
    return direction, float(turn), point


def pose(
    targets: Targets, make_goal: Callable[[], Goal], space: Space = WORLD, *, key: bool = True
) -> list[str]:
    """Bring targets to a goal, which is made once they are evaluated. Returns notes."""
    require_posable(targets)
    with evaluated(targets, space.references):
        goal = make_goal()
        if not len(targets):
            return []
        posing = Posing(targets, goal)
        try:
            held = posing.run()
        except RotationError:  # the new pose made Blender's own matrices NaN or infinite
            posing.undo()
            raise
    if key:
        auto_key(targets.where(posing.written), moved=goal.moves)
    return [
        held_back_note(targets.items[place], moving=bool(posing.wrong_position[place]))
        for place in np.flatnonzero(held)
    ]
