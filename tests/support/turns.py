"""Turns about a line, made without Gimbal Kit's own code."""

import numpy as np
from scenes import turn


def about(axis, degrees, pivot):
    """The 4x4 matrix of a turn about the line through `pivot`."""
    matrix = np.eye(4)
    matrix[:3, :3] = turn(axis, degrees)
    matrix[:3, 3] = pivot - matrix[:3, :3] @ pivot
    return matrix
