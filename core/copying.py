"""Write a rotation, with or without its position, as text that its application accepts."""

import numpy as np

from .conventions import LARGEST_RADIANS, Convention
from .inputs import Array
from .presets import PRESETS
from .syntaxes import PLAIN_POSE, POSE_TEMPLATES, ROTATION_TEMPLATES

# Each keeps all that float32 holds.
DEGREE_DECIMALS = 5
DECIMALS = 7


def text_from_values(convention: Convention, values: Array, position: Array | None = None) -> str:
    """`values` are the convention's fields, and `position` is in its axes and unit of length."""
    if convention.form == "MATRIX":
        return _matrix_text(convention, values, position)
    all_angles = all(convention.angle_fields)
    numbers = _printed(values, DEGREE_DECIMALS if all_angles and convention.degrees else DECIMALS)
    if template := ROTATION_TEMPLATES.get(convention.key, {}).get(convention.form):
        rotation = template.format(*numbers)
    else:
        rotation = (" " if convention.key in PRESETS else ", ").join(numbers)
        if all_angles and not convention.degrees and abs(values).max() > LARGEST_RADIANS:
            rotation += " rad"  # or Paste would take whole turns for degrees
    if position is None:
        return rotation
    x, y, z = _printed(position)
    template = POSE_TEMPLATES.get((convention.key, convention.form), PLAIN_POSE)
    return template.format(*numbers, rotation=rotation, x=x, y=y, z=z)


def _matrix_text(convention: Convention, values: Array, position: Array | None) -> str:
    rows = np.eye(4)
    rows[:3, :3] = values.reshape(3, 3)
    if position is not None:
        (rows.T if convention.row_vectors else rows)[:3, 3] = position
    if convention.key == "GLTF":
        return f'"matrix": [{", ".join(_printed(rows.ravel()))}]'
    if position is None:
        rows = rows[:3, :3]
    return "\n".join(" ".join(_printed(row)) for row in rows)


def _printed(values: Array, decimals: int = DECIMALS) -> list[str]:
    rounded = values.round(decimals) + 0.0  # adding zero clears the sign of -0.0
    return [np.format_float_positional(value, trim="-") for value in rounded]
