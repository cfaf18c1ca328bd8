"""The turn that carries one direction onto another."""

import numpy as np

from .axis_angle import turn_entries, unit_entries
from .blocks import Components, cross, dot, evaluate
from .errors import RotationError
from .inputs import Array, ArrayLike, numbers, refuse

# Below this sine of the angle between two unit vectors, their cross product is rounding noise.
PARALLEL = 1e-15
# An up direction this near to its aim, in radians, is along it as far as float32 can tell.
UP_ALONG_AIM = 1e-6
# A direction whose Z is larger than this counts as upright.
UPRIGHT = 0.9


def matrix_from_directions(
    source: ArrayLike,
    target: ArrayLike,
    *,
    source_up: ArrayLike | None = None,
    target_up: ArrayLike | None = None,
) -> Array:
    """The shortest turns (..., 3, 3) that carry `source` onto `target`.

    Directions have shape (..., 3) and any length. Between opposite ones every half turn is as
    short, and the one about the axis nearest to Z is taken (nearest to X, if they are upright).
    With the second pair, it then turns about `target` to bring `source_up` nearest to `target_up`.

    Raises RotationError for a zero or non-finite direction, an up that lies along its direction,
    or one up without the other.
    """
    if (source_up is None) != (target_up is None):
        raise RotationError("Give both up directions, or neither")
    inputs = [
        (numbers(source, "source direction", (3,)), 1),
        (numbers(target, "target direction", (3,)), 1),
    ]
    if source_up is None or target_up is None:
        return evaluate(_shortest_turn, inputs, [(3, 3)])[0]
    inputs.append((numbers(source_up, "source's up direction", (3,)), 1))
    inputs.append((numbers(target_up, "target's up direction", (3,)), 1))
    return evaluate(_turn_between_frames, inputs, [(3, 3)])[0]


def _shortest_turn(source: Array, target: Array) -> list[Components]:
    source = unit_entries(source, "source direction")
    target = unit_entries(target, "target direction")
    axis = _normal(source, target)
    sine = np.sqrt(dot(axis, axis))
    angle = np.arctan2(sine, dot(source, target))

    x, y, z = source
    nearest_to_x = [1 - x * x, -x * y, -x * z]
    nearest_to_z = [-z * x, -z * y, 1 - z * z]
    square_to_source = np.where(abs(z) > UPRIGHT, nearest_to_x, nearest_to_z)
    return [turn_entries(np.where(sine < PARALLEL, square_to_source, axis), angle)]


def _turn_between_frames(
    source: Array, target: Array, source_up: Array, target_up: Array
) -> list[Components]:
    start = _frame(source, source_up, "source")
    end = _frame(target, target_up, "target")
    return [[dot(end[:, row], start[:, column]) for row in range(3) for column in range(3)]]


def _frame(aim: Array, up: Array, name: str) -> Array:
    """Three unit vectors, square to each other: the aim, the side and the nearest to up."""
    aim = unit_entries(aim, f"{name} direction")
    side = _normal(aim, unit_entries(up, f"{name}'s up direction"))
    sine = np.sqrt(dot(side, side))
    refuse(sine < UP_ALONG_AIM, f"The {name}'s up direction lies along its aim: choose another")
    side /= sine
    return np.array([aim, side, cross(side, aim)])


def _normal(first: Array, second: Array) -> Array:
    """The cross product of unit vectors, square to both even where they are nearly in line."""
    # Taking away the part along `first` leaves the product as it is, and avoids cancellation.
    return np.array(cross(first, second - dot(first, second) * first))
