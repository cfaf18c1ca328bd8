"""Rotations to and from the text that people copy and paste. Text is matched, never evaluated."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from .conventions import Convention, plain_convention
from .errors import RotationError
from .inputs import Array, finite
from .matrices import linear_part, volume
from .presets import PRESETS

MAX_CHARACTERS = 10_000

# Type names and other words that come along with printed values.
_WORDS = re.compile(
    r"""\b(?: dtype\s*=\s*[\w.]+ | (?:np|numpy|mathutils|three|unityengine|quaternion)\. | order\s*=
    | (?: float(?:32|64) | array | tensor | new | vector3?d? | euler | quaternion | quat | fquat
        | f?rotator | matrix(?:\s?[34]x[34]|[34])? | rotation | rpy | [xyz]{3} )\b =?)""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(
    r"""(?: \b(?P<label>(?!nan|inf)[a-z][a-z0-9]*) ["']? (?:\s*[=:]\s*|\s+) )?
    (?<![\w.+-]) (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) f?
    (?: \s* (?P<unit>°|deg(?:rees?)?\b|rad(?:ians?)?\b) )?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_PUNCTUATION = " \t\r\n,;:|()[]{}<>\"'"
_MATHUTILS = re.compile(r"(?:<|\b)(Euler|Quaternion|Matrix)(?:\(\(| \([wx]=| \dx\d \()")
_UNREAL = re.compile(r"\(Pitch=[^()]*,Yaw=[^()]*,Roll=[^()]*\)")


@dataclass(frozen=True, eq=False)
class Pasted:
    convention: Convention
    values: Array

    def __str__(self) -> str:
        """How the text was read."""
        if self.convention.form == "MATRIX":
            return self.convention.description
        pairs = zip(self.convention.fields, self.values, strict=True)
        return f"{self.convention.description}: " + ", ".join(
            f"{n} {value:.6g}" for n, value in pairs
        )


def text_from_values(convention: Convention, values: Array) -> str:
    decimals = 5 if convention.degrees and all(convention.angle_fields) else 7
    numbers = [np.format_float_positional(round(v, decimals) + 0.0, trim="-") for v in values]
    if convention.form == "MATRIX":
        return "\n".join(" ".join(numbers[row : row + 3]) for row in (0, 3, 6))
    if template := convention.templates.get(convention.form):
        return template.format(*numbers)
    return (" " if convention.key in PRESETS else ", ").join(numbers)


def values_from_text(text: str, chosen: Convention, form: str = "ANGLES") -> Pasted:
    """Read text in the chosen convention, unless it names its own. `form` settles four numbers."""
    if not isinstance(text, str) or not text.strip():
        raise RotationError("There is no text to paste")
    if len(text) > MAX_CHARACTERS:
        raise RotationError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{MASCULINE ORDINAL INDICATOR}", "°")
    text = unicodedata.normalize("NFKC", text)
    labels, numbers, units = _tokens(text)
    convention = _convention(text, labels, len(numbers), chosen, form)
    if len(units) > 1:
        raise RotationError("The text mixes degrees and radians")
    if units and not any(convention.angle_fields):
        raise RotationError(f"The text has angle units, which a {convention.form.lower()} has not")
    if units:
        convention = replace(convention, degrees=units == {"deg"})

    values = finite(numbers, "text")
    if convention.form == "MATRIX":
        values = _matrix_cells(values, convention)
    elif any(labels):
        values = convention.ordered(_named(labels, values, convention))
    elif convention.form == "QUATERNION" and not _MATHUTILS.search(text):
        _refuse_unless_unit(values)
    convention.matrices(values)  # so that a mirrored matrix or a zero axis is refused here
    return Pasted(convention, values)


def _refuse_unless_unit(quaternion: Array) -> None:
    length = np.hypot.reduce(quaternion)
    if abs(length - 1) > 0.05:
        raise RotationError(f"The four numbers are no quaternion: their length is {length:.3g}")


def _tokens(text: str) -> tuple[list[str], list[float], set[str]]:
    text = _WORDS.sub(" ", text)
    cells = re.split(r"[\s;]+", text.strip(_PUNCTUATION))
    if len(cells) > 2 and all(re.fullmatch(r"[-+]?\d+(,\d+)?°?", cell) for cell in cells):
        text = text.replace(",", ".")  # decimal commas
    if stray := _VALUE.sub(" ", text).translate(dict.fromkeys(map(ord, _PUNCTUATION), " ")).split():
        raise RotationError(f"Cannot read {stray[0][:30]!r} as a number")
    found = list(_VALUE.finditer(text))
    units = {"rad" if m["unit"][0] in "rR" else "deg" for m in found if m["unit"]}
    return [(m["label"] or "").lower() for m in found], [float(m["number"]) for m in found], units


def _convention(
    text: str, labels: list[str], count: int, chosen: Convention, form: str
) -> Convention:
    if printed := _MATHUTILS.search(text):
        chosen, form = _mathutils_convention(text), printed[1].upper().replace("EULER", "ANGLES")
    elif _UNREAL.search(text):
        chosen = PRESETS["UNREAL"]
    elif "THREE." in text:
        chosen = PRESETS["THREE_JS"]
    elif "rpy=" in text:
        chosen = PRESETS["ROS"]
    elif re.search(r"Vector3|Quaternion\.Euler|Quaternion\((?!\()", text):
        if chosen.templates != PRESETS["UNITY"].templates:
            raise RotationError("The text is Unity's or Godot's: choose that application first")
    named_order = re.search(r"\b[XYZ]{3}\b", text)
    if named_order and named_order[0] != chosen.sequence.order:
        raise RotationError(f"The text is in order {named_order[0]}, not that of {chosen.label}")

    if count in (9, 12, 16):
        return chosen.in_form("MATRIX")
    if count == 3 and form == "ROTATION_VECTOR":
        return chosen.in_form(form)
    if count == 3 and len(chosen.fields) == 3:
        return chosen
    if count != 4:
        wanted = "3, 4, 9 or 16" if len(chosen.fields) == 3 else "4, 9 or 16"
        raise RotationError(f"A rotation for {chosen.label} has {wanted} numbers, not {count}")
    if "angle" in labels:
        return chosen.in_form("AXIS_ANGLE")
    if "quat" in text.lower() or (all(labels) and chosen.in_form(form).form != "AXIS_ANGLE"):
        return chosen.in_form("QUATERNION")
    if len(chosen.in_form(form).fields) != 4:
        raise RotationError("Four numbers are a quaternion or axis-angle: choose which as the form")
    return chosen.in_form(form)


def _mathutils_convention(text: str) -> Convention:
    order = re.search(r"\b[XYZ]{3}\b", text)
    convention = plain_convention(order[0] if order else "XYZ", degrees=False)
    return replace(convention, fields=dict(sorted(convention.fields.items())))


def _named(labels: list[str], values: Array, convention: Convention) -> dict[str, float]:
    # "w" stands for "qw" and "x" for "axis x", or for ABB's "q2"; "P" for Unreal's "pitch".
    aliases = {name[-1].lower(): name for name in convention.fields}
    if convention.form == "QUATERNION":
        aliases |= {
            q + "wxyz"[at]: name for name, at in convention.fields.items() for q in ("", "q")
        }
    elif convention.form == "EULER":
        aliases = {name[0].lower(): name for name in convention.fields if len(name) > 2}
    if not all(labels) or len(set(labels)) < len(labels):
        raise RotationError("Name each of the numbers once, or none of them")
    return {aliases.get(label, label): value for label, value in zip(labels, values, strict=True)}


def _matrix_cells(values: Array, convention: Convention) -> Array:
    rows = values.reshape(3, -1) if len(values) < 16 else values.reshape(4, 4)
    if len(values) == 12 and convention.row_vectors:
        rows = values.reshape(4, 3)
    if len(values) == 16:
        linear_part(rows.T if convention.row_vectors else rows)
    cells = rows[:3, :3]
    if 0 < volume(cells.T if convention.row_vectors else cells) < 0.99:
        raise RotationError("The matrix is no rotation: its axes are far from square to each other")
    return cells.ravel()
