"""The numbers in a piece of pasted text, with their labels and their unit of angle."""

import re
from dataclasses import dataclass

from .errors import RotationError
from .inputs import Array, finite
from .syntaxes import NUMBER, UNIT

# Type names and other words that come along with printed values.
_WORDS = re.compile(
    r"""\b(?: (?:dtype|requires_grad)\s*=\s*[\w.]+ | device\s*=\s*'[^']*' | grad_fn\s*=\s*<\w+>
    | shape\s*=\s*\([\d,\s]*\) | (?:np|numpy|torch|tf|mathutils|unityengine|rotation)\. | order\s*=
    | geometry_msgs\.msg\.point | (?:three|hou)\. | [rt]\s*=(?=\s*(?:\[|np\.|array))
    | (?: float(?:32|64) | array | tensor | new | vector3?d? | euler | quaternion | quat | rotator
        | (?:from_|transform_)?matrix(?:\s?[34]x[34]|[34])? | rotation | rpy | [xyz]{3} )\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(
    rf"""(?: \b_?(?P<label>(?!nan|inf)[a-z][a-z0-9]*+) ["']? (?:\s*[=:]\s*\(?|\s+) )?
    (?<![\w.+-]) (?P<number>{NUMBER}) f? (?: \s* (?P<unit>{UNIT}) )?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_PUNCTUATION = " \t\r\n,;:=|()[]{}<>\"'"
_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)?°?")
# One term of a quaternion that is written as a sum, such as "0.5i + -0.5j + 0.5k + 0.5".
_TERM = re.compile(rf"(?P<sign>[-+]?)(?P<number>{NUMBER})(?P<unit>[ijk]?)", re.ASCII)
_TERM_LABELS = {"": "w", "i": "x", "j": "y", "k": "z"}


@dataclass(frozen=True, eq=False)
class Tokens:
    values: Array
    labels: list[str]  # in lower case, and empty for a number that has none
    degrees: bool | None = None  # None if no unit of angle is written

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, part: slice) -> "Tokens":
        return Tokens(self.values[part], self.labels[part], self.degrees)


def tokens_in(text: str) -> Tokens:
    """Raises RotationError for anything but numbers, labels, units and the names of types."""
    text = _WORDS.sub(" ", text).strip(_PUNCTUATION)
    if terms := _quaternion_terms(text):
        return terms
    cells = re.split(r"[\s;]+", text)
    if len(cells) > 2 and all(map(_DECIMAL_COMMA.fullmatch, cells)):
        text = text.replace(",", ".")
    if stray := re.findall(f"[^{re.escape(_PUNCTUATION)}]+", _VALUE.sub(" ", text)):
        raise RotationError(f"Cannot read {stray[0][:30]!r} as a number")

    found = list(_VALUE.finditer(text))
    units = {match["unit"].lower() for match in found if match["unit"]} - {"mm"}
    in_degrees = {not unit.startswith("rad") for unit in units}
    if len(in_degrees) > 1:
        raise RotationError("The text mixes degrees and radians")
    values = finite([float(match["number"]) for match in found], "text")
    labels = [(match["label"] or "").lower() for match in found]
    return Tokens(values, labels, in_degrees.pop() if in_degrees else None)


def _quaternion_terms(text: str) -> Tokens | None:
    compact = "".join(text.split())
    terms = list(_TERM.finditer(compact))
    if _TERM.sub("", compact) or sorted(term["unit"] for term in terms) != sorted(_TERM_LABELS):
        return None
    values = [float(term["number"]) * (-1 if term["sign"] == "-" else 1) for term in terms]
    return Tokens(finite(values, "text"), [_TERM_LABELS[term["unit"]] for term in terms])
