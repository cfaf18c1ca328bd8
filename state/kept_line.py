"""The line that is kept with the scene, which follows what it was picked on."""

import numpy as np
from bpy.types import Context, PoseBone
from mathutils import Vector

from ..core import RotationError
from ..scene.evaluation import evaluated
from ..scene.hierarchy import is_thin
from ..scene.lines import Line
from ..scene.targets import Target, Targets, owner, world_matrix
from .settings import settings_of


def keep_line(context: Context, line: Line) -> None:
    assert line.point is not None
    settings = settings_of(context)
    settings.kept_start = Vector(line.point.tolist())
    settings.kept_vector = Vector(line.direction.tolist())
    settings.kept_has_ends = line.has_ends
    settings.kept_is_normal = line.is_normal
    settings.kept_object = owner(line.holder) if line.holder else None
    settings.kept_bone = line.holder.name if isinstance(line.holder, PoseBone) else ""
    if line.holder:
        settings.kept_matrix = world_matrix(line.holder)


def kept_line(context: Context) -> Line:
    """Where the line is now. With no holder, or once that is gone, it lies where it was picked."""
    settings = settings_of(context)
    if not any(settings.kept_vector[:]):
        raise RotationError("No line is kept yet: choose an axis and use Keep Line")
    holder = _holder(context)
    line = Line(
        np.array(settings.kept_vector, np.float64),
        np.array(settings.kept_start, np.float64),
        has_ends=settings.kept_has_ends,
        is_normal=settings.kept_is_normal,
        holder=holder,
    )
    if holder is None:
        return line
    now = world_matrix(holder)
    if is_thin(now) or is_thin(settings.kept_matrix):  # a flat matrix cannot say where it went
        return line
    then = np.array(settings.kept_matrix, np.float64)
    return line.carried(np.array(now, np.float64) @ np.linalg.inv(then))


def evaluate_holder(context: Context) -> None:
    """Blender leaves the matrix of a disabled object stale. Drawing code must not call this."""
    holder = _holder(context)
    if holder:
        with evaluated(Targets([holder])):
            pass


def _holder(context: Context) -> Target | None:
    settings = settings_of(context)
    obj = settings.kept_object
    # Deleting an object only takes it out of its collections while the settings point to it.
    if obj is None or obj.name not in context.scene.objects:
        return None
    if settings.kept_bone and obj.pose:
        return obj.pose.bones.get(settings.kept_bone)
    return obj
