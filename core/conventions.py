"""How a rotation is written as numbers: the form, the fields and their units, and the axes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import pi, tau
from typing import TypeAlias

import numpy as np

from .axes import BLENDER_AXES, KINDS, Axes, AxesChange
from .axis_angle import axis_angle_entries, matrix_from_axis_angle
from .blocks import Components, evaluate
from .channels import channels_from_matrices
from .continuity import continuous_euler
from .errors import RotationError
from .euler import EulerAngles, euler_entries, matrix_from_euler
from .inputs import Array, ArrayLike, finite, one_of
from .matrices import flat, nearest_rotation
from .orders import EulerSequence, euler_sequence
from .quaternions import matrix_from_quaternion, quaternion_entries

FORMS = ("ANGLES", "QUATERNION", "AXIS_ANGLE", "MATRIX", "ROTATION_VECTOR")
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
LARGEST_RADIANS = 6.3  # a whole turn, rounded up; a bare number beyond it is in degrees
BELOW_ZERO = 1e-12  # an angle that is only this far below zero is zero, not a whole turn

Fields: TypeAlias = Mapping[str, ArrayLike] | ArrayLike


@dataclass(frozen=True, eq=False)
class Convention:
    """`fields` maps each name, in the order shown, to its place among the form's own values.

    Those are the Euler angles in sequence, (w, x, y, z), (angle, x, y, z), a rotation vector, or
    a matrix row by row. `label` names the convention for people, and `key` in tables.
    """

    key: str
    label: str
    fields: dict[str, int]
    form: str = "ANGLES"
    sequence: EulerSequence = field(default_factory=lambda: euler_sequence("XYZ"))
    lock: str = "ZERO_THIRD"
    degrees: bool = True
    axes: Axes = BLENDER_AXES
    metres: float | None = 1.0  # its unit of length; None is the Blender unit of any scene
    negated: tuple[str, ...] = ()
    from_zero: bool = False  # outer angles run from 0 to 360
    quaternion_order: str = "wxyz"
    row_vectors: bool = False  # it lists a matrix column by column

    @property
    def has_angles(self) -> bool:
        """Whether the fields are three Euler angles."""
        return self.form == "ANGLES"

    @cached_property
    def angle_fields(self) -> list[bool]:
        """Which fields are angles, and so have a unit."""
        if self.form == "AXIS_ANGLE":
            return [place == 0 for place in self.fields.values()]
        return [self.form in ("ANGLES", "ROTATION_VECTOR")] * len(self.fields)

    @cached_property
    def factors(self) -> Array:
        """What each of the form's values is multiplied by to give its field."""
        unit = np.where(self.angle_fields, 180 / pi if self.degrees else 1.0, 1.0)
        return unit * [-1 if name in self.negated else 1 for name in self.fields]

    @property
    def description(self) -> str:
        """How numbers in this convention are understood, in words."""
        form = self.form.lower().replace("_", " ")
        if self.form == "MATRIX":
            form += ", column by column" if self.row_vectors else ", row by row"
        if any(self.angle_fields):
            form += " in degrees" if self.degrees else " in radians"
        named_by_order = self.label.startswith(self.sequence.order)
        return f"{'Blender' if named_by_order and not self.has_angles else self.label} {form}"

    def in_form(self, form: str) -> "Convention":
        """The same application's way to write one of FORMS. ANGLES keeps its own fields."""
        form = one_of(form, FORMS, "form")
        if form in ("ANGLES", self.form):
            return self
        degrees = self.degrees
        if form == "QUATERNION":
            fields = {f"q{name}": "wxyz".index(name) for name in self.quaternion_order}
        elif form == "AXIS_ANGLE":
            fields = {"angle": 0, "axis x": 1, "axis y": 2, "axis z": 3}
        elif form == "ROTATION_VECTOR":
            fields = {"rx": 0, "ry": 1, "rz": 2}
            degrees = False
        else:
            cells = [(row, column) for row in range(3) for column in range(3)]
            fields = {f"m{r}{c}": c * 3 + r if self.row_vectors else r * 3 + c for r, c in cells}
        return replace(self, form=form, fields=fields, degrees=degrees, negated=(), from_zero=False)

    def change(self, kind: str = "OBJECT") -> AxesChange:
        """The change of axes for a target of one of KINDS, measured from the world."""
        own = self.axes.of_target(one_of(kind, KINDS, "kind"))
        return AxesChange(self.axes, self.axes.of_reference(None), own)

    def values(
        self, theirs: Array, *, continuous: bool = False, lock_tolerance: float | None = None
    ) -> Array:
        """The fields of the application's matrices; `continuous` along the first axis."""
        if continuous and self.form != "MATRIX":
            return self.shown(self._continuous(theirs, lock_tolerance))
        shapes = [(len(self.fields),)]
        return evaluate(lambda m: [self.entries(m, lock_tolerance)], [(theirs, 2)], shapes)[0]

    def entries(self, m: Array, lock_tolerance: float | None = None) -> Components:
        """For formulas: the fields of the application's matrix."""
        if self.form == "ANGLES":
            own = list(euler_entries(m, self.sequence, self.lock, lock_tolerance))
            if self.from_zero:
                own = [angle + _turn_to_zero(angle, lock_tolerance) for angle in own]
        elif self.form == "MATRIX":
            own = flat(m)
        elif self.form == "QUATERNION":
            own = quaternion_entries(m)
        else:
            axis, (angle,) = axis_angle_entries(quaternion_entries(m))
            own = [angle, *axis] if self.form == "AXIS_ANGLE" else angle * axis
        pairs = zip(self.fields.values(), self.factors, strict=True)
        return [own[place] * factor + 0.0 for place, factor in pairs]

    def matrices(self, values: ArrayLike) -> Array:
        """The application's matrices for these fields."""
        own = self.own(values)
        match self.form:
            case "ANGLES":
                turns = self.sequence
                return matrix_from_euler(
                    own, turns.order, intrinsic=turns.intrinsic, clockwise=turns.clockwise
                )
            case "QUATERNION":
                return matrix_from_quaternion(own)
            case "MATRIX":
                return nearest_rotation(own.reshape(*own.shape[:-1], 3, 3))
            case "AXIS_ANGLE":
                angle = own[..., 0]
                axis = own[..., 1:]
            case _:
                angle = np.hypot.reduce(own, axis=-1)
                axis = own
        # No turn needs no axis, so any will do in place of a zero one.
        return matrix_from_axis_angle(np.where(angle[..., None] == 0, 1.0, axis), angle)

    def own(self, values: ArrayLike) -> Array:
        """Fields as the form's own values, in radians."""
        fields = finite(values, f"values for {self.label}", (len(self.fields),))
        return (fields / self.factors)[..., self._places]

    def shown(self, own: Array) -> Array:
        """The form's own values as fields. Adding zero clears the sign of -0.0."""
        return own[..., list(self.fields.values())] * self.factors + 0.0

    def euler(self, values: ArrayLike) -> EulerAngles | None:
        return EulerAngles(self.own(values), self.sequence) if self.has_angles else None

    def ordered(self, values: Fields) -> Array:
        """Values given by name, in any letter case, or already in the fields' order."""
        if not isinstance(values, Mapping):
            return finite(values, f"values for {self.label}", (len(self.fields),))
        given = {str(name).casefold(): value for name, value in values.items()}
        if len(values) != len(self.fields) or set(given) != set(map(str.casefold, self.fields)):
            found = ", ".join(map(str, values))
            raise RotationError(f"{self.label} takes {', '.join(self.fields)}, not {found}")
        columns = [finite(given[name.casefold()], name) for name in self.fields]
        if len({column.shape for column in columns}) > 1:
            raise RotationError(f"The values for {self.label} differ in length")
        return np.stack(columns, axis=-1)

    @cached_property
    def _places(self) -> Array:
        return np.argsort(list(self.fields.values()))

    def _continuous(self, theirs: Array, lock_tolerance: float | None) -> Array:
        """The form's own values, with no jumps along the first axis."""
        if self.form == "ROTATION_VECTOR":
            turns = channels_from_matrices(theirs, "AXIS_ANGLE")
            return turns[..., :1] * turns[..., 1:]
        if not self.has_angles:
            return channels_from_matrices(theirs, self.form)
        angles = continuous_euler(
            theirs,
            self.sequence.order,
            intrinsic=self.sequence.intrinsic,
            clockwise=self.sequence.clockwise,
            lock=self.lock,
            lock_tolerance=lock_tolerance,
        ).angles
        return angles + _turn_to_zero(angles[0], lock_tolerance) if self.from_zero else angles


def _turn_to_zero(angles: Array, slack: float | None) -> Array:
    """What brings each angle into the range from 0 to a whole turn."""
    return np.where(angles < -(slack or BELOW_ZERO), tau, 0.0)


@cache
def plain_convention(
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    lock: str = "ZERO_THIRD",
    degrees: bool = True,
) -> Convention:
    """Euler angles in Blender's axes. Fields are named by axis, and numbered where one repeats."""
    sequence = euler_sequence(order, intrinsic, clockwise)
    names = list(sequence.order)
    if sequence.proper:
        names = [f"{axis}{place + 1}" for place, axis in enumerate(names)]
    key = f"{sequence.order} {'moving' if intrinsic else 'fixed'}"
    if clockwise:
        key += " clockwise"
    fields = {name: place for place, name in enumerate(names)}
    return Convention(key, key, fields, sequence=sequence, lock=lock, degrees=degrees)
