"""The mathematics of rotations, on numpy alone.

Radians, float64, column vectors, active rotations, right-hand rule. Every function takes
array-likes and mathutils values, with any leading batch axes.
"""

from .axis_angle import (
    SwingTwist,
    axis_angle_from_matrix,
    axis_angle_from_quaternion,
    matrix_from_axis_angle,
    quaternion_from_axis_angle,
    rotate_points,
    swing_twist,
)
from .continuity import continuous_euler, continuous_quaternions
from .directions import matrix_from_directions
from .errors import RotationError
from .euler import EulerAngles, euler_from_matrix, matrix_from_euler
from .matrices import nearest_rotation
from .orders import ORDERS
from .presets import PRESETS, matrix_from_preset, preset_from_matrix
from .quaternions import matrix_from_quaternion, quaternion_from_matrix

__all__ = [
    "ORDERS",
    "PRESETS",
    "EulerAngles",
    "RotationError",
    "SwingTwist",
    "axis_angle_from_matrix",
    "axis_angle_from_quaternion",
    "continuous_euler",
    "continuous_quaternions",
    "euler_from_matrix",
    "matrix_from_axis_angle",
    "matrix_from_directions",
    "matrix_from_euler",
    "matrix_from_preset",
    "matrix_from_quaternion",
    "nearest_rotation",
    "preset_from_matrix",
    "quaternion_from_axis_angle",
    "quaternion_from_matrix",
    "rotate_points",
    "swing_twist",
]
