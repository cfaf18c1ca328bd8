"""Connect the panel's fields to the active target."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, PoseBone

from ..core import RotationError
from ..core.matrices import angle_between
from ..scene.channels import rotation_property
from ..scene.evaluation import update
from ..scene.hierarchy import is_thin
from ..scene.posing import ANGLE_TOLERANCE
from ..scene.spaces import Space
from ..scene.targets import Target, Targets, label, owner, parent_of, world_matrix
from .convention_properties import chosen_convention
from .fields import Reading, read_fields, write_fields
from .selection import active_target

# Blender asks for a field's value dozens of times in one redraw.
_latest: dict[str, Any] = {}


def panel_space(settings: Any, target: Target | None) -> tuple[str, Target | None]:
    name = settings.bone_space if isinstance(target, PoseBone) else settings.object_space
    return name, settings.reference if name == "OBJECT" else None


def reading(settings: Any, context: Context) -> Reading:
    """What the fields show now. Raises RotationError with the reason if they can show nothing."""
    target = active_target(context)
    if target is None:
        raise RotationError("Make a bone active" if context.mode == "POSE" else "Select an object")
    convention, (space, reference) = (
        chosen_convention(settings, context),
        panel_space(settings, target),
    )
    meaning = f"{convention.key} {convention.lock} {space}"
    typed = settings.typed.get(label(target))
    numbers = (
        typed.numbers[: len(convention.fields)] if typed and typed.meaning == meaning else None
    )
    key = (meaning, convention.degrees, numbers, _fingerprint(target), _fingerprint(reference))
    if _latest.get("key") != key:
        within = Space.checked(space, reference, Targets([target]))
        typed_values = None if numbers is None else np.array(numbers) * convention.factors
        forget()
        _latest.update(reading=read_fields(target, convention, within, typed_values), key=key)
    # After undo or loading a file, the target at this address is another Python object.
    return _latest["reading"]._replace(target=target, space=Space(space, reference))


def note(settings: Any, shown: Reading) -> str:
    """Why the last entry did not take, for as long as the target stays where it was left."""
    typed = settings.typed.get(label(shown.target))
    if not typed or not typed.note:
        return ""
    unmoved = angle_between(np.reshape(typed.reached, (3, 3)), shown.rotation) < ANGLE_TOLERANCE
    return typed.note if unmoved else ""


def get(settings: Any, size: int, in_radians: bool) -> list[float]:
    try:
        shown = reading(settings, bpy.context)
    except RotationError:
        return [0.0] * size
    values = shown.values / abs(shown.convention.factors) if in_radians else shown.values
    return [*values.tolist(), 0.0][:size]


def set_(settings: Any, values: Sequence[float], in_radians: bool) -> None:
    update()
    forget()
    shown = reading(settings, bpy.context)
    convention, name = shown.convention, label(shown.target)
    units = abs(convention.factors) if in_radians else 1
    given = np.array(values[: len(convention.fields)])
    # Blender hands back the untouched fields too, rounded to float32.
    new = np.where(given == np.float32(shown.values / units), shown.values, given * units)
    typed = settings.typed.get(name) or settings.typed.add()
    typed.name = name
    try:
        typed.note = " ".join(write_fields(shown, new))
        typed.numbers = [*(new / convention.factors), 0][:4]
        typed.meaning = f"{convention.key} {convention.lock} {shown.space.name}"
    except RotationError as error:  # a setter cannot report, so the panel shows it
        typed.note = str(error)
    forget()
    if typed.note:
        typed.reached = reading(settings, bpy.context).rotation.ravel()


def forget() -> None:
    _latest.clear()


def _fingerprint(target: Any) -> tuple[Any, ...]:
    """All that a reading depends on. Channels count too, as a zero scale hides them in matrices."""
    parts = []
    while target is not None:
        matrix = world_matrix(target)
        if len(parts) >= 2 and not is_thin(matrix):
            break
        mode = target.rotation_mode
        values = getattr(target, rotation_property(mode))[:]
        parts.append(
            (
                target.as_pointer(),
                mode,
                values,
                target.scale[:],
                matrix,
                world_matrix(owner(target)),
            )
        )
        target = parent_of(target)
    return tuple(parts)
