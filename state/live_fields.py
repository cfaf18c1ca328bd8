"""Connect the panel's fields to the active target."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

import bpy
import numpy as np
from bpy.types import Context, PoseBone

from ..core import RotationError
from ..core.conventions import Convention
from ..core.matrices import angle_between
from ..scene.channels import rotation_property
from ..scene.evaluation import update
from ..scene.hierarchy import is_thin
from ..scene.posing import ANGLE_TOLERANCE
from ..scene.spaces import Space
from ..scene.targets import Target, Targets, label, owner, parent_of, world_matrix
from .convention_properties import chosen_convention, chosen_order
from .fields import Reading, read_fields, write_fields
from .selection import active_target
from .settings import Settings, settings_of

_ONE_REDRAW = 0.005  # seconds


@dataclass
class _Latest:
    """Blender asks for a field's value dozens of times in one redraw, so the reading is kept."""

    reading: Reading | None = None
    depends_on: object = None
    checked_at: float = 0


_latest = _Latest()


def space_property(target: Target | None) -> str:
    """The name of the setting that holds the space for this kind of target."""
    return "bone_space" if isinstance(target, PoseBone) else "object_space"


def panel_space(settings: Settings, target: Target | None) -> tuple[str, Target | None]:
    """The name of the space that the panel shows the target in, and that space's reference.

    Until a space is chosen it is the channels', but an application's numbers are for the world.
    """
    setting = space_property(target)
    has_world_order = settings.is_property_set("order") and not settings.order_keeps_space
    if not settings.is_property_set(setting) and (settings.preset != "NONE" or has_world_order):
        return "WORLD", None
    name = getattr(settings, setting)
    return name, settings.reference if name == "OBJECT" else None


def panel_choices(context: Context) -> dict[str, str | bool]:
    """The convention and space that the panel shows, as an operator's properties."""
    settings = settings_of(context)
    space, reference = panel_space(settings, active_target(context))
    return {
        "preset": settings.preset,
        "order": chosen_order(settings, context),
        "intrinsic": settings.intrinsic,
        "clockwise": settings.clockwise,
        "lock": settings.lock,
        "space": space,
        "relative_to": reference.name if reference else "",
    }


def reading(settings: Settings, context: Context) -> Reading:
    """What the fields show now. Raises RotationError with the reason if they can show nothing."""
    target = active_target(context)
    if target is None:
        raise RotationError("Make a bone active" if context.mode == "POSE" else "Select an object")
    convention = chosen_convention(settings, context)
    space, reference = panel_space(settings, target)
    meaning = _meaning(convention, space)
    typed = settings.typed.get(label(target))
    numbers = None
    if typed and typed.meaning == meaning:
        numbers = typed.numbers[: len(convention.fields)]
    key = (meaning, convention.degrees, numbers, _fingerprint(target), _fingerprint(reference))
    if _latest.reading is None or _latest.depends_on != key:
        within = Space.checked(space, reference, Targets([target]))
        typed_values = None if numbers is None else np.array(numbers) * convention.factors
        _latest.reading = read_fields(target, convention, within, typed_values)
        _latest.depends_on = key
    _latest.checked_at = perf_counter()
    # After undo or loading a file, the target at this address is another Python object.
    return _latest.reading._replace(target=target, space=Space(space, reference))


def note(settings: Settings, shown: Reading) -> str:
    """Why the last entry did not take, for as long as the target stays where it was left."""
    typed = settings.typed.get(label(shown.target))
    if not typed or not typed.note:
        return ""
    unmoved = angle_between(np.reshape(typed.reached, (3, 3)), shown.rotation) < ANGLE_TOLERANCE
    return typed.note if unmoved else ""


def get(settings: Settings, size: int, in_radians: bool) -> list[float]:
    """The values of a property of `size` fields, in radians or in the convention's own units."""
    shown = _latest.reading
    region = bpy.context.region
    # The sidebar checks the reading as it starts to draw, and nothing changes while it does.
    is_drawing = (
        region and region.type == "UI" and perf_counter() < _latest.checked_at + _ONE_REDRAW
    )
    if shown is None or not is_drawing:
        try:
            shown = reading(settings, bpy.context)
        except RotationError:
            return [0.0] * size
    values = shown.values / abs(shown.convention.factors) if in_radians else shown.values
    return [*values.tolist(), 0.0][:size]


def set_(settings: Settings, values: Sequence[float], in_radians: bool) -> None:
    """Pose the active target to what was typed in a property that `get` fills."""
    update()
    forget()
    shown = reading(settings, bpy.context)
    convention = shown.convention
    units = abs(convention.factors) if in_radians else 1
    given = np.array(values[: len(convention.fields)])
    # Blender hands back the untouched fields too, rounded to float32.
    new = np.where(given == np.float32(shown.values / units), shown.values, given * units)
    name = label(shown.target)
    typed = settings.typed.get(name) or settings.typed.add()
    typed.name = name
    try:
        typed.note = " ".join(write_fields(shown, new))
        typed.numbers = [*(new / convention.factors), 0][:4]
        typed.meaning = _meaning(convention, shown.space.name)
    except RotationError as error:  # a setter cannot report, so the panel shows it
        typed.note = str(error)
    forget()
    if typed.note:
        typed.reached = reading(settings, bpy.context).rotation.ravel().tolist()


def forget() -> None:
    """Drop the reading that is kept."""
    _latest.reading = None


def _meaning(convention: Convention, space: str) -> str:
    return f"{convention.key} {convention.lock} {space}"


def _fingerprint(target: Target | None) -> list[object]:
    """All that a reading depends on. Channels count too, as a zero scale hides them in matrices."""
    parts: list[object] = []
    while target is not None:
        matrix = world_matrix(target)
        # The target and its parent say it all, unless a zero scale further up has flattened them.
        if len(parts) >= 2 and not is_thin(matrix):
            break
        mode = target.rotation_mode
        channels = (mode, getattr(target, rotation_property(mode))[:], target.scale[:])
        parts.append((target.as_pointer(), channels, matrix, world_matrix(owner(target))))
        target = parent_of(target)
    return parts
