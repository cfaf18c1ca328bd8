"""How a rotation is written as numbers: the form, the fields and their units, and the axes."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import pi, tau
from typing import Any

import numpy as np

from .axes import BLENDER_AXES, KINDS, Axes, AxesChange
from .axis_angle import axis_angle_from_matrix, matrix_from_axis_angle
from .channels import channels_from_matrices
from .continuity import continuous_euler
from .errors import RotationError
from .euler import EulerAngles, euler_from_matrix, matrix_from_euler
from .inputs import Array, ArrayLike, finite, one_of
from .matrices import nearest_rotation
from .orders import EulerSequence, euler_sequence
from .quaternions import matrix_from_quaternion, quaternion_from_matrix

FORMS = ("ANGLES", "QUATERNION", "AXIS_ANGLE", "MATRIX", "ROTATION_VECTOR")
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}


@dataclass(frozen=True, eq=False)
class Convention:
    """`fields` maps each name, in the order shown, to its place among the form's own values.

    Those are the Euler angles in sequence, (w, x, y, z), (angle, x, y, z), a rotation vector, or
    a matrix row by row. `label` names the convention for people, and `key` in tables.
    """

    key: str
    label: str
    fields: dict[str, int]
    form: str = "EULER"
    sequence: EulerSequence = field(default_factory=lambda: euler_sequence("XYZ"))
    lock: str = "ZERO_THIRD"
    degrees: bool = True
    axes: Axes = BLENDER_AXES
    metres: float | None = 1.0  # its unit of length; None is the Blender unit of any scene
    negated: tuple[str, ...] = ()
    from_zero: bool = False  # outer angles run from 0 to 360
    quaternion_order: str = "wxyz"
    row_vectors: bool = False
    templates: dict[str, str] = field(default_factory=dict)  # the clipboard text for a form

    @property
    def has_angles(self) -> bool:
        """Whether the fields are three Euler angles."""
        return self.form == "EULER"

    @cached_property
    def angle_fields(self) -> list[bool]:
        """Which fields are angles, and so have a unit."""
        if self.form == "AXIS_ANGLE":
            return [place == 0 for place in self.fields.values()]
        return [self.form in ("EULER", "ROTATION_VECTOR")] * len(self.fields)

    @cached_property
    def factors(self) -> Array:
        """What each of the form's values is multiplied by to give its field."""
        unit = np.where(self.angle_fields, 180 / pi if self.degrees else 1.0, 1.0)
        return unit * [-1 if name in self.negated else 1 for name in self.fields]

    @property
    def description(self) -> str:
        """How numbers in this convention are understood, in words."""
        form = self.form.lower().replace("_", " ").replace("euler", "angles")
        if self.form == "MATRIX":
            form += " for row vectors" if self.row_vectors else ", row by row"
        if any(self.angle_fields):
            form += " in degrees" if self.degrees else " in radians"
        is_plain = self.key == self.label and self.key.split()[0] == self.sequence.order
        return f"{'Blender' if is_plain and self.form != 'EULER' else self.label} {form}"

    def in_form(self, form: str) -> "Convention":
        """The same application's way to write one of FORMS."""
        form = one_of(form, FORMS, "form")
        if form in ("ANGLES", self.form):
            return self
        if form == "QUATERNION":
            fields = {f"q{name}": "wxyz".index(name) for name in self.quaternion_order}
        elif form == "AXIS_ANGLE":
            fields = {"angle": 0, "axis x": 1, "axis y": 2, "axis z": 3}
        elif form == "ROTATION_VECTOR":
            fields = {"rx": 0, "ry": 1, "rz": 2}
            return replace(
                self, form=form, fields=fields, negated=(), from_zero=False, degrees=False
            )
        else:
            cells = [(row, column) for row in range(3) for column in range(3)]
            fields = {f"m{r}{c}": c * 3 + r if self.row_vectors else r * 3 + c for r, c in cells}
        return replace(self, form=form, fields=fields, negated=(), from_zero=False)

    def change(self, kind: str = "OBJECT") -> AxesChange:
        """The change of axes for a target of one of KINDS, measured from the world."""
        own = self.axes.of_target(one_of(kind, KINDS, "kind"))
        return AxesChange(self.axes, self.axes.of_reference(None), own)

    def converted(self, rotation: Array, kind: Any = "OBJECT", parent_kind: Any = None) -> Array:
        return self.axes.by_kinds(kind, parent_kind).to_application(rotation)

    def restored(self, theirs: Array, kind: Any = "OBJECT", parent_kind: Any = None) -> Array:
        return self.axes.by_kinds(kind, parent_kind).to_blender(theirs)

    def values(
        self, theirs: Array, *, continuous: bool = False, lock_tolerance: float | None = None
    ) -> Array:
        """The fields of the application's matrices; `continuous` along the first axis."""
        if self.form == "EULER":
            extract = continuous_euler if continuous else euler_from_matrix
            options = {
                "lock": self.lock,
                "lock_tolerance": lock_tolerance,
                **self._sequence_options,
            }
            own = extract(theirs, **options).angles
            if self.from_zero:
                start = own[0] if continuous else own
                own = own + tau * (start < -(lock_tolerance or 1e-12)) * (1, 0, 1)
        elif self.form == "MATRIX":
            own = theirs.reshape(*theirs.shape[:-2], 9)
        elif continuous:
            mode = "QUATERNION" if self.form == "QUATERNION" else "AXIS_ANGLE"
            own = channels_from_matrices(theirs, mode)
        elif self.form == "QUATERNION":
            own = quaternion_from_matrix(theirs)
        else:
            axis, angle = axis_angle_from_matrix(theirs)
            own = np.concatenate([np.asarray(angle)[..., None], axis], axis=-1)
        if self.form == "ROTATION_VECTOR":
            own = own[..., :1] * own[..., 1:]
        return self.shown(own)

    def matrices(self, values: ArrayLike) -> Array:
        """The application's matrices for these fields."""
        own = self.own(values)
        match self.form:
            case "EULER":
                return matrix_from_euler(own, **self._sequence_options)
            case "QUATERNION":
                return matrix_from_quaternion(own)
            case "MATRIX":
                return nearest_rotation(own.reshape(*own.shape[:-1], 3, 3))
            case "AXIS_ANGLE":
                angle, axis = own[..., 0], own[..., 1:]
            case _:
                angle, axis = np.hypot.reduce(own, axis=-1), own
        return matrix_from_axis_angle(np.where(angle[..., None] == 0, 1.0, axis), angle)

    def own(self, values: ArrayLike) -> Array:
        """Fields as the form's own values, in radians."""
        fields = finite(values, f"values for {self.label}", (len(self.fields),))
        return (fields / self.factors)[..., self._places]

    def shown(self, own: Array) -> Array:
        return own[..., list(self.fields.values())] * self.factors + 0.0

    def euler(self, values: ArrayLike) -> EulerAngles | None:
        return EulerAngles(self.own(values), self.sequence) if self.form == "EULER" else None

    def ordered(self, values: Any) -> Array:
        """Values given by name, in any letter case, or already in the fields' order."""
        if not hasattr(values, "items"):
            return values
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

    @property
    def _sequence_options(self) -> dict[str, Any]:
        kind = self.sequence
        return {"order": kind.order, "intrinsic": kind.intrinsic, "clockwise": kind.clockwise}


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
    kind = euler_sequence(order, intrinsic, clockwise)
    names = [f"{axis}{n + 1}" if kind.proper else axis for n, axis in enumerate(kind.order)]
    key = " ".join([kind.order, "moving" if intrinsic else "fixed", *["clockwise"] * clockwise])
    fields = {name: place for place, name in enumerate(names)}
    return Convention(key, key, fields, sequence=kind, lock=lock, degrees=degrees)
