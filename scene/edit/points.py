"""What the editors have in common."""

from typing import TypeVar

from bpy.types import ID, Object

from ...core.inputs import Array

Data = TypeVar("Data", bound=ID)


def data_of(obj: Object, expected: type[Data]) -> Data:
    assert isinstance(obj.data, expected)
    return obj.data


def moved(points: Array, matrix: Array) -> Array:
    """Points (n, 3), carried by a 4x4 matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]
