"""The live fields: what they show for one target, and what typing in them does.

Nothing here that reads updates the scene, so panels and overlays may call it as they draw.
"""

from math import pi
from typing import NamedTuple

import numpy as np

from ..core.conventions import BLENDER_AXES, Convention
from ..core.euler import FLOAT32_LOCK, EulerAngles
from ..core.inputs import Array
from ..core.matrices import angle_between, nearest_orthogonal
from ..core.orders import euler_sequence
from ..scene.conventions import kinds
from ..scene.posing import ANGLE_TOLERANCE, Goal
from ..scene.spaces import Space
from ..scene.targets import Target, Targets, place_of, world_matrix
from ..scene.writing import pose


class Reading(NamedTuple):
    target: Target
    convention: Convention
    space: Space
    rotation: Array
    theirs: Array  # the rotation in the convention's axes
    values: Array


def read_fields(
    target: Target, convention: Convention, space: Space, typed: Array | None
) -> Reading:
    """Many sets of numbers give one rotation. Those last typed are shown while they still do."""
    rotation = space.rotations(Targets([target]))[0]
    theirs = convention.converted(rotation, *kinds(target, space.name))
    if typed is not None:
        slack = ANGLE_TOLERANCE / 5 + FLOAT32_LOCK * abs(typed / convention.factors).max()
        if angle_between(convention.matrices(typed), theirs) < slack:
            return Reading(target, convention, space, rotation, theirs, typed)
    values = convention.values(theirs, lock_tolerance=FLOAT32_LOCK)
    values[abs(values / convention.factors) < FLOAT32_LOCK / 4] = 0
    return Reading(target, convention, space, rotation, theirs, values)


def write_fields(shown: Reading, values: Array) -> list[str]:
    """Go from the numbers shown to these by way of those between, so typing 720 makes two turns."""
    target, convention, space = shown.target, shown.convention, shown.space
    change = convention.own(values) - convention.own(shown.values)
    length = float(abs(change).sum()) if all(convention.angle_fields) else 0.0

    def path(fractions: Array) -> Array:
        theirs = convention.matrices(shown.values + np.outer(fractions, values - shown.values))
        return convention.restored(theirs, *kinds(target, space.name))[:, None]

    preferred, sequence = None, convention.sequence
    if convention.form == "EULER" and convention.axes is BLENDER_AXES and sequence.blender_order:
        by_axis = change[np.argsort(sequence.axes)]
        preferred = sequence.blender_order, -by_axis if sequence.clockwise else by_axis
    goal = Goal(path, length, relative=False, space=space, preferred=preferred)
    return pose(Targets([target]), lambda: goal, space)


def gimbal(shown: Reading) -> tuple[EulerAngles, Array, Array] | None:
    """The angles shown, the world axes that they start from, and the target's place."""
    convention, one = shown.convention, Targets([shown.target])
    euler = convention.euler(shown.values)
    if euler is None:
        return None
    frame = np.eye(3)
    if shown.space.name not in ("WORLD", "REST_WORLD"):
        frame = nearest_orthogonal(shown.space.from_world(one, frame[None])[0]).T
    if convention.axes is not BLENDER_AXES:
        frame = frame @ convention.axes.change(*kinds(shown.target, shown.space.name))[0].T
    if convention.axes.inverse:
        # The inverse is the same turns taken about the other kind of axes, the other way round.
        sequence = euler.sequence
        euler = EulerAngles(
            euler.angles,
            euler_sequence(sequence.order, not sequence.intrinsic, not sequence.clockwise),
        )
    return euler, frame, place_of(shown.target)


def distortions(target: Target) -> list[str]:
    """What the target's matrix has that no rotation can express."""
    spanned = world_matrix(target).to_3x3().normalized().determinant()
    found = {"mirrored": spanned < 0, "flat": spanned == 0, "sheared": 0 < abs(spanned) < 1 - 1e-5}
    return [name for name in found if found[name]]


def lock_nearness(distance: float) -> float:
    """0 as far from lock as can be, and 1 at lock."""
    return 1 - distance / (pi / 2)
