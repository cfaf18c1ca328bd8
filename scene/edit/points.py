"""What the editors have in common."""

from ...core.inputs import Array


def moved(points: Array, matrix: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]
