"""The angles that the panel shows, and curves of them on custom properties."""

from collections.abc import Iterable

import numpy as np

from ...core.axes import BLENDER_AXES
from ...core.conventions import Convention
from ...core.euler import FLOAT32_LOCK
from ...core.inputs import Array
from ...core.matrices import angle_between
from ..spaces import Space
from ..targets import Target

SAME_ROTATION = 1e-5  # radians; what rounding in Blender's matrices can amount to


def channel_fields(target: Target, convention: Convention, space: Space) -> Array | None:
    """The target's Euler channels as (3,) fields, if this convention and space are their own."""
    sequence = convention.sequence
    is_own_order = convention.has_angles and sequence.blender_order == target.rotation_mode
    if not is_own_order or convention.axes != BLENDER_AXES:
        return None
    if space.name not in ("CHANNELS", "REST"):
        return None
    angles = np.array([target.rotation_euler[axis] for axis in sequence.axes])
    return convention.shown(-angles if sequence.clockwise else angles)


def fields_showing(
    theirs: Array, convention: Convention, preferred: Iterable[Array | None]
) -> Array:
    """The fields for one matrix: the first of those preferred that give it, or the usual ones."""
    for values in preferred:
        if values is not None:
            # Angles of many turns are stored less exactly.
            slack = SAME_ROTATION + FLOAT32_LOCK * abs(values / convention.factors).max()
            if angle_between(convention.matrices(values), theirs) < slack:
                return values
    values = convention.values(theirs, lock_tolerance=FLOAT32_LOCK)
    values[abs(values / convention.factors) < FLOAT32_LOCK / 4] = 0
    return values
