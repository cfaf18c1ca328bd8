"""The choices that say how a table is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from ..conventions import METRES, Convention
from ..errors import RotationError
from ..inputs import finite, one_of
from ..presets import PRESETS

# Titles, or numbers that count from 1: in a list, or in one text with commas between them.
Columns: TypeAlias = str | int | Sequence[str | int]

FORMS = ("ANGLES", "QUATERNION", "ROTATION_VECTOR", "MATRIX")
ANGLE_UNITS = ("DEGREES", "RADIANS")
SECONDS_IN = {"SECONDS": 1.0, "MILLISECONDS": 1e-3, "MICROSECONDS": 1e-6, "NANOSECONDS": 1e-9}
METRES_IN = {
    "METERS": METRES["m"],
    "CENTIMETERS": METRES["cm"],
    "MILLIMETERS": METRES["mm"],
    "FEET": 0.3048,
    "INCHES": 0.0254,
}


@dataclass(frozen=True)
class Layout:
    """A kind of file that has no header."""

    label: str
    titles: str
    widths: tuple[int, ...]  # how many cells a row may have
    convention: Convention


# Nuke has Y up and turns about Z, X and then Y, as Godot does.
_NUKE = replace(PRESETS["GODOT"], label="Nuke")
LAYOUTS = {
    "KITTI": Layout(
        "KITTI", "m00 m01 m02 tx m10 m11 m12 ty m20 m21 m22 tz", (12,), PRESETS["OPTICAL"]
    ),
    "TUM": Layout("TUM", "time(s) tx ty tz qx qy qz qw", (8,), PRESETS["OPTICAL"]),
    "CHAN": Layout("Nuke .chan", "frame tx ty tz rx(deg) ry(deg) rz(deg)", (7, 8), _NUKE),
}

# What each choice may be besides AUTO.
CHOICES = {
    "file_layout": tuple(LAYOUTS),
    "form": FORMS,
    "angle_unit": ANGLE_UNITS,
    "time_unit": ("FRAMES", *SECONDS_IN),
    "length_unit": tuple(METRES_IN),
}
# Each choice in words, for the dialog and the command line.
HELP = {
    "file_layout": "The kind of file, if it has no header",
    "form": "What the rotation's columns hold",
    "rotation_columns": "Titles or numbers, with commas, in the order of the application's fields",
    "position_columns": "The titles or numbers of x, y and z, with commas",
    "time_column": 'The title or number of the times or frames, or "none"',
    "name_column": 'The title or number of the column that names objects, or "none"',
    "angle_unit": "The unit of the angles",
    "time_unit": "The unit of the times",
    "length_unit": "The unit of the positions",
    "rate": "Rows or frames a second, where there is no time. 0 is the scene's frame rate",
    "inverted": "Each row holds the inverse of the pose, as some sensors log it",
    "zero_first": "Measure the poses from the first one",
    "short_way": "Take every jump the short way round, even one that may be meant",
}


@dataclass(frozen=True)
class TableMapping:
    """How to read a table. What is left at its default is found in the file, or asked for.

    Rotation columns are given in the order of the convention's fields, unless their titles tell
    which is which. Columns that differ in one word may be given by what they share, as "GIMBAL".
    "none" leaves a role empty. Raises RotationError for an unknown choice or a negative rate.
    """

    file_layout: str = "AUTO"
    form: str = "AUTO"
    rotation_columns: Columns = ""
    position_columns: Columns = ""
    time_column: Columns = ""
    name_column: Columns = ""
    angle_unit: str = "AUTO"
    time_unit: str = "AUTO"
    length_unit: str = "AUTO"
    rate: float = 0.0
    inverted: bool = False
    zero_first: bool = False
    short_way: bool = False

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            choice = one_of(getattr(self, name), ("AUTO", *choices), name.replace("_", " "))
            object.__setattr__(self, name, choice)
        rate = finite(self.rate, "rate")
        if rate.ndim or rate < 0:
            raise RotationError("The rate must be a positive number, or 0 for the scene's")


class AmbiguousTableError(RotationError):
    """The table can be read in more than one way.

    `choice` is the field of TableMapping that settles it, and `answers` are likely values for it.
    """

    def __init__(self, problem: str, choice: str, answers: Sequence[str] = ()) -> None:
        message = f"{problem}: choose the {spelled_out(choice)}"
        if answers:
            message += f" ({' or '.join(answers[:6])})"
        super().__init__(message)
        self.choice = choice
        self.answers = list(answers)


def spelled_out(name: str) -> str:
    """As the dialog shows a choice or its value: "Angle Unit" for angle_unit."""
    return name.replace("_", " ").title()
