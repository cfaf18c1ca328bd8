"""Read a rotation, and any position, from pasted text. Text is matched, never evaluated."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

import numpy as np

from .conventions import FORMS, LARGEST_RADIANS, Convention, plain_convention
from .errors import RotationError
from .inputs import Array, one_of
from .matrices import AFFINE_SLACK, volume
from .orders import TAIT_BRYAN_ORDERS, euler_sequence
from .presets import PRESETS
from .syntaxes import POSITION, ROTATION, SYNTAXES, Syntax, compiled
from .tokens import Tokens, tokens_in

MAX_CHARACTERS = 10_000
QUATERNION_SLACK = 0.05  # how far from 1 the length of four bare numbers may be
# The volume that a matrix's unit axes span. Rounding to two decimals stays above the first.
SHEARED_VOLUME = 0.9998
NO_ROTATION_VOLUME = 0.1

_BARE = Syntax("", "", shared=True)  # text in no application's syntax
_ORDER = re.compile(r"(?:\b|rotate)([XYZ]{3})\b")


@dataclass(frozen=True, eq=False)
class Pasted:
    """`values` are the convention's fields, and `position` is in its axes and unit of length."""

    convention: Convention
    values: Array
    position: Array | None = None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        """How the rotation was read."""
        if self.convention.form == "MATRIX":
            return self.convention.description
        pairs = zip(self.convention.fields, self.values, strict=True)
        fields = ", ".join(f"{name} {value:.6g}" for name, value in pairs)
        return f"{self.convention.description}: {fields}"


def values_from_text(
    text: str, chosen: Convention, form: str = "ANGLES", *, transpose: bool = False
) -> Pasted:
    """Read text in the chosen convention, unless it names its own.

    `form` settles what bare numbers are, and `transpose` turns a bare matrix over.
    """
    form = one_of(form, FORMS, "form")
    text, position = _without_position(_cleaned(text))
    syntax, numbers = _syntax_of(text, chosen)
    tokens = tokens_in(numbers)
    if position is None:
        tokens, position = _split_position(tokens, syntax)
    elif not tokens:
        raise RotationError("The text holds a position, but no rotation")

    convention = _convention_of(syntax, chosen, text)
    convention = convention.in_form(syntax.form or _form_of(tokens, convention, form, text))
    if tokens.degrees is not None:
        if not any(convention.angle_fields):
            raise RotationError(f"The text has angle units, but is a {convention.form.lower()}")
        convention = replace(convention, degrees=tokens.degrees)

    if convention.form == "MATRIX":
        pasted = _matrix(tokens.values, convention, transpose and syntax.shared)
    else:
        pasted = Pasted(convention, _fields(tokens, convention, syntax))
        if syntax.shared:
            pasted = _checked_bare(pasted, tokens)
    pasted.convention.matrices(pasted.values)  # refuses a mirrored matrix or a zero axis
    return pasted if position is None else replace(pasted, position=position)


def _cleaned(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise RotationError("There is no text to paste")
    if len(text) > MAX_CHARACTERS:
        raise RotationError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{MASCULINE ORDINAL INDICATOR}", "°")
    text = text.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "").replace("\N{ZERO WIDTH SPACE}", "")
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _without_position(text: str) -> tuple[str, Array | None]:
    """Take out a position that stands under a name of its own."""
    found = compiled(POSITION).search(text)
    if found is None:
        return text, None
    tokens = tokens_in(found[1])
    if len(tokens) != 3:
        raise RotationError(f"A position has 3 numbers, not {len(tokens)}")
    return text[: found.start()] + text[found.end() :], _xyz(tokens)


def _split_position(tokens: Tokens, syntax: Syntax) -> tuple[Tokens, Array | None]:
    """Take out a position that stands in one list with the rotation."""
    labelled_first = tokens.labels[:3] == ["x", "y", "z"]
    if len(tokens) in (6, 7) and (syntax.position == "FIRST" or labelled_first):
        return tokens[3:], tokens.values[:3]
    if len(tokens) in (7, 12) and syntax.position == "LAST":
        return tokens[:-3], tokens.values[-3:]
    return tokens, None


def _xyz(tokens: Tokens) -> Array:
    if not any(tokens.labels):
        return tokens.values
    if sorted(tokens.labels) != ["x", "y", "z"]:
        raise RotationError("Name a position's numbers x, y and z, or not at all")
    return tokens.values[np.argsort(tokens.labels)]


def _syntax_of(text: str, chosen: Convention) -> tuple[Syntax, str]:
    """The syntax that the text is in, and the part of it that holds the numbers."""
    candidates: list[str] = []
    for syntax in SYNTAXES:
        found = compiled(syntax.pattern).findall(text)
        presets = syntax.presets.split()
        if found and syntax.shared and chosen.key not in presets:
            candidates += [PRESETS[key].label for key in presets]
        elif found:
            return syntax, _only(found)
    if candidates:
        raise RotationError(f"Choose the text's application first: {', '.join(candidates)}")
    return _BARE, _only(compiled(ROTATION).findall(text) or [text])


def _only(found: list[str]) -> str:
    if len(found) > 1:
        raise RotationError(f"The text holds {len(found)} rotations: copy one of them")
    return found[0]


def _convention_of(syntax: Syntax, chosen: Convention, text: str) -> Convention:
    presets = syntax.presets.split()
    if syntax.shared:
        convention = chosen
    elif presets == ["XYZ"]:
        convention = replace(plain_convention(), metres=None)
    elif chosen.key in presets:
        convention = replace(PRESETS[presets[0]], axes=chosen.axes, label=chosen.label)
    else:
        convention = PRESETS[presets[0]]

    if syntax.degrees is not None:
        convention = replace(convention, degrees=syntax.degrees)
    if syntax.row_vectors is not None:
        convention = replace(convention, row_vectors=syntax.row_vectors)
    named = _ORDER.search(text)
    if named is None or named[1] == convention.sequence.order:
        return convention
    if syntax.has_order:
        return _in_order(convention, named[1])
    if convention is chosen:
        raise RotationError(f"The text is in order {named[1]}, not that of {chosen.label}")
    return convention


def _in_order(convention: Convention, order: str) -> Convention:
    """The convention with its fields, which are x, y and z, turned in another order."""
    order = one_of(order, TAIT_BRYAN_ORDERS, "order")
    fields = {name: order.index(name.upper()) for name in convention.fields}
    sequence = euler_sequence(order, convention.sequence.intrinsic)
    application = convention.label if convention.key in PRESETS else "Blender"
    return replace(convention, label=f"{application} {order}", fields=fields, sequence=sequence)


def _form_of(tokens: Tokens, convention: Convention, chosen_form: str, text: str) -> str:
    """The form of numbers whose syntax does not state it."""
    count = len(tokens)
    in_chosen_form = convention.in_form(chosen_form)
    if count in (9, 12, 16):
        return "MATRIX"
    if count == 3 and len(in_chosen_form.fields) == 3:
        return chosen_form
    if count == 3 and len(convention.fields) == 3:
        return "ANGLES"
    if count != 4:
        wanted = "3, 4, 9 or 16" if len(convention.fields) == 3 else "4, 9 or 16"
        raise RotationError(f"A rotation for {convention.label} has {wanted} numbers, not {count}")
    if "angle" in tokens.labels:
        return "AXIS_ANGLE"
    if "quat" in text.lower() or (all(tokens.labels) and chosen_form != "AXIS_ANGLE"):
        return "QUATERNION"
    if len(in_chosen_form.fields) != 4:
        raise RotationError("Four numbers are a quaternion or axis-angle: choose which as the form")
    return chosen_form


def _fields(tokens: Tokens, convention: Convention, syntax: Syntax) -> Array:
    """The numbers in the order of the convention's fields."""
    if len(tokens) != len(convention.fields):
        wanted = f"{len(convention.fields)} numbers, not {len(tokens)}"
        raise RotationError(f"The text is read as {convention.description}, which is {wanted}")
    labels = tokens.labels if any(tokens.labels) else syntax.fields.split()
    if not labels:
        return tokens.values
    if not all(labels) or len(set(labels)) < len(labels):
        raise RotationError("Name each of the numbers once, or none of them")
    aliases = _aliases(convention)
    names = [aliases.get(label, label) for label in labels]
    return convention.ordered(dict(zip(names, tokens.values, strict=True)))


def _aliases(convention: Convention) -> dict[str, str]:
    """Other labels for the fields: "p" for "pitch", "w" for "qw" or "q1", "x" for "axis x"."""
    if convention.has_angles:
        return {name[0].lower(): name for name in convention.fields if len(name) > 2}
    aliases = {name[-1]: name for name in convention.fields}
    if convention.form == "QUATERNION":
        for name, place in convention.fields.items():
            aliases["wxyz"[place]] = aliases["q" + "wxyz"[place]] = name
    return aliases


def _checked_bare(pasted: Pasted, tokens: Tokens) -> Pasted:
    """Numbers that name no application may not be what the chosen one has."""
    convention = pasted.convention
    if convention.form == "QUATERNION" and not any(tokens.labels):
        length = np.hypot.reduce(pasted.values)
        if abs(length - 1) > QUATERNION_SLACK:
            raise RotationError(f"The four numbers are no quaternion: their length is {length:.3g}")
    largest = abs(pasted.values[convention.angle_fields]).max(initial=0)
    if not convention.degrees and tokens.degrees is None and largest > LARGEST_RADIANS:
        note = f'{largest:.6g} is too large for radians, so these are degrees. If not, add "rad"'
        return replace(pasted, convention=replace(convention, degrees=True), notes=[note])
    return pasted


def _matrix(values: Array, convention: Convention, transpose: bool) -> Pasted:
    if len(values) not in (9, 12, 16):
        raise RotationError(f"A matrix has 9, 12 or 16 numbers, not {len(values)}")
    notes = []
    row_vectors = convention.row_vectors != transpose
    if len(values) == 16 and not _is_affine(_for_columns(values, row_vectors)):
        # A 4x4 matrix with a translation in it shows which way round it is.
        row_vectors = not row_vectors
        if not _is_affine(_for_columns(values, row_vectors)):
            raise RotationError("Neither the 4x4 matrix's last row nor last column is 0, 0, 0, 1")
        notes.append("The matrix was read transposed, as the place of its translation shows")

    matrix = _for_columns(values, row_vectors)
    spanned = volume(matrix[:3, :3])
    if 0 < spanned < NO_ROTATION_VOLUME:
        raise RotationError("The matrix is no rotation: its axes are far from square to each other")
    if spanned < SHEARED_VOLUME:
        notes.append("The matrix is sheared, so its nearest rotation was taken")
    convention = replace(convention, row_vectors=row_vectors).in_form("MATRIX")
    position = matrix[:3, 3] if len(values) > 9 else None
    return Pasted(convention, convention.shown(matrix[:3, :3].ravel()), position, notes)


def _for_columns(values: Array, row_vectors: bool) -> Array:
    """The numbers as a matrix that acts on column vectors: 3x3, 3x4 or 4x4."""
    height = 4 if len(values) == 16 else 3
    return values.reshape(height, -1, order="F" if row_vectors else "C")


def _is_affine(matrix: Array) -> bool:
    return abs(matrix[3] - (0, 0, 0, 1)).max() <= AFFINE_SLACK
