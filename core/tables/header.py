"""What the columns of a table are, going by their titles."""

import re
from dataclasses import dataclass, replace

from ..conventions import Convention
from ..errors import RotationError
from ..presets import PRESETS

SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_UNITS = {
    "deg": ("deg", "degs", "degree", "degrees"),
    "rad": ("rad", "rads", "radian", "radians"),
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "us": ("us", "usec", "micros", "microseconds"),
    "ns": ("ns", "nsec", "nanos", "nanoseconds"),
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings}
_FRAME_TITLES = ("frame", "frames", "framenumber", "frameno", "frameindex")
_TIME_TITLES = ("time", "t", "timestamp", "stamp", "elapsed", "elapsedtime", "")
_ANGLE_PREFIXES = ("r", "rot", "rotation", "rotate", "euler", "rotationeuler", "angle")
_QUATERNION_PREFIXES = (
    "q",
    "quat",
    "quaternion",
    "orientation",
    "rotationquaternion",
    "rotation",
    "rot",
    "r",
    "",
)
_BY_AXIS = {"X": "roll", "Y": "pitch", "Z": "yaw"}


@dataclass(frozen=True)
class Title:
    text: str
    name: str  # in lower case, without its unit or punctuation
    unit: str | None


@dataclass(frozen=True)
class Layout:
    """The columns that hold a rotation, in the order of the convention's fields."""

    convention: Convention
    columns: list[int]
    units: list[str | None]


class Header:
    def __init__(self, cells: list[str]) -> None:
        self.titles = [_title(cell) for cell in cells]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that is there."""
        for name in names:
            places = [n for n, title in enumerate(self.titles) if title.name == name]
            places = [n for n in places if name or self.titles[n].unit in SECONDS]
            if len(places) > 1:
                listed = " and ".join(str(place + 1) for place in places)
                raise RotationError(f'Columns {listed} are all "{self.titles[places[0]].text}"')
            if places:
                return places[0]
        return None

    @property
    def clock(self) -> tuple[int, float | None] | None:
        """The column of frames or times, and for times the seconds in one unit."""
        if (column := self.find(*_FRAME_TITLES)) is not None:
            return column, None
        if (column := self.find(*_TIME_TITLES)) is None:
            return None
        return column, SECONDS.get(self.titles[column].unit or "s", 1)

    def layout(self, convention: Convention) -> Layout:
        """Bare x, y and z come last, since beside other candidates they are a position."""
        fields = [name.lower() for name in convention.fields]
        options: list[tuple[Convention, list[str]]] = []
        if all(len(name) > 1 or name not in "xyz" for name in fields):
            options.append((convention, fields))
        if len(fields) == 3:
            options += [(convention, [p + name for name in fields]) for p in _ANGLE_PREFIXES]
            options += [(convention, [name + p for name in fields]) for p in _ANGLE_PREFIXES[1:]]
        if convention.key not in PRESETS and not convention.sequence.proper:
            options.append((convention, [_BY_AXIS[name] for name in convention.fields]))
        quaternion = replace(
            convention.in_form("QUATERNION"), fields={f"q{n}": i for i, n in enumerate("wxyz")}
        )
        quaternions = [(quaternion, [p + name for name in "wxyz"]) for p in _QUATERNION_PREFIXES]
        # "rot x" belongs to a quaternion if there is a "rot w".
        options = (
            quaternions[:-1] + options
            if self.find("rotw", "rotationw", "rw") is not None
            else options + quaternions[:-1]
        )
        options += [(quaternion, ["q0", "q1", "q2", "q3"]), quaternions[-1], (convention, fields)]
        for chosen, names in options:
            if {title.name for title in self.titles} >= set(names):
                columns = [self.find(name) or 0 for name in names]
                return Layout(chosen, columns, [self.titles[column].unit for column in columns])
        found = ", ".join(title.text for title in self.titles)
        raise RotationError(
            f"For {convention.label} the table needs columns {', '.join(convention.fields)}, or "
            f"qw, qx, qy, qz. It has: {found[:200]}"
        )


def _title(cell: str) -> Title:
    spelled = (
        cell.casefold().replace("°", " deg").replace("\N{MASCULINE ORDINAL INDICATOR}", " deg")
    )
    words = re.findall(r"[^\W_]+", spelled.replace("\N{GREEK SMALL LETTER MU}", "u"))
    # A letter alone, as in "S" or "R", is a name. After another word it may be a unit.
    unit = _UNIT_OF.get(words[-1]) if words and words != ["s"] else None
    words = words[:-1] if unit else words
    return Title(
        cell.strip(), "".join(words[:-1] if unit and words[-1:] == ["in"] else words), unit
    )
