"""Another application's axes, and the change between them and Blender's."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .inputs import Array
from .matrices import applied, transposed

KINDS = ("OBJECT", "CAMERA", "BONE")  # a light is a camera here: both look along their -Z


@dataclass(frozen=True)
class Axes:
    """Where another application's X, Y and Z point, in Blender's axes, as in "-X Z -Y".

    `world` is for the scene. The next three are for a target's own axes, by its kind.
    """

    world: str = "X Y Z"
    object: str = "X Y Z"
    camera: str = "X Y Z"
    bone: str = "X Y Z"
    inverse: bool = False  # it states the turn from the world to the target
    # Every target is a camera, and its position is where that camera sees the world's origin.
    extrinsics: bool = False

    def of_reference(self, kind: str | None) -> Array:
        """The application's axes, as rows, for what a target is measured from. None: the world."""
        by_kind = {
            None: self.world,
            "OBJECT": self.object,
            "CAMERA": self.camera,
            "BONE": self.bone,
        }
        return _rows(by_kind[kind])

    def of_target(self, kind: str) -> Array:
        """The application's axes, as rows, for a target of this kind."""
        return self.of_reference("CAMERA" if self.extrinsics else kind)


BLENDER_AXES = Axes()


@dataclass(frozen=True, eq=False)
class AxesChange:
    """Carries rotations (..., 3, 3) and positions (..., 3) between Blender and an application.

    `reference` and `own` are the application's axes as rows. They have shape (3, 3), or
    (targets, 3, 3), and then the last batch axis of what is carried runs over the targets.
    """

    axes: Axes
    reference: Array
    own: Array
    length: float = 1.0  # one Blender unit, in the application's unit

    def to_application(self, rotations: Array) -> Array:
        if self.axes == BLENDER_AXES:
            return rotations
        theirs = self.reference @ rotations @ transposed(self.own)
        return transposed(theirs) if self.axes.inverse else theirs

    def application_entries(self, m: Array) -> Array:
        """For formulas: `to_application` for one target, by moving entries and signs."""
        rows = abs(self.reference).argmax(axis=1)
        columns = abs(self.own).argmax(axis=1)
        signs = np.outer(self.own.sum(axis=1), self.reference.sum(axis=1))
        theirs = m[rows[:, None], columns]
        theirs.T[...] *= signs
        return theirs.swapaxes(0, 1) if self.axes.inverse else theirs

    def to_blender(self, theirs: Array) -> Array:
        if self.axes == BLENDER_AXES:
            return theirs
        if self.axes.inverse:
            theirs = transposed(theirs)
        return transposed(self.reference) @ theirs @ self.own

    def positions_to_application(self, positions: Array, rotations: Array) -> Array:
        """`rotations` are those of the same poses, in Blender's axes."""
        theirs = applied(self.reference, positions) * self.length
        if self.axes.extrinsics:
            theirs = -applied(self.to_application(rotations), theirs)
        return theirs + 0.0  # adding zero clears the sign of -0.0

    def positions_to_blender(self, theirs: Array, rotations: Array) -> Array:
        """`rotations` are those of the same poses, in Blender's axes, as `to_blender` gives."""
        if self.axes.extrinsics:
            theirs = -applied(transposed(self.to_application(rotations)), theirs)
        return applied(transposed(self.reference), theirs) / self.length


@cache
def _rows(axes: str) -> Array:
    rows = np.zeros((3, 3))
    for row, axis in enumerate(axes.split()):
        rows[row, "XYZ".index(axis[-1])] = -1 if axis.startswith("-") else 1
    rows.flags.writeable = False  # the cache hands the same array to every caller
    return rows
