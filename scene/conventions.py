"""Targets' rotations as the numbers of a convention: presets, the clipboard and the panel."""

from typing import Any

import numpy as np
from bpy.types import PoseBone

from ..core import RotationError
from ..core.axes import BLENDER_AXES, Axes, AxesChange
from ..core.clipboard import text_from_values, values_from_text
from ..core.conventions import Convention
from ..core.euler import FLOAT32_LOCK
from ..core.inputs import Array
from ..core.presets import by_name, convention_named
from .evaluation import current_scene
from .reading import read_matrix
from .spaces import Space
from .targets import OneOrMany, Target, as_targets, is_one, owner, parent_of
from .writing import write_matrix


def kind_of(target: Target) -> str:
    if isinstance(target, PoseBone):
        return "BONE"
    return "CAMERA" if target.type in ("CAMERA", "LIGHT") else "OBJECT"


def axes_change(
    targets: OneOrMany, convention: Convention, space: Space, *, as_camera: bool = False
) -> AxesChange:
    """What carries these targets' poses in a space to the convention's axes and unit, and back.

    For one target it takes any batch. For many, the last batch axis runs over the targets.
    """
    axes = convention.axes
    length = _blender_unit_in(convention)
    if axes == BLENDER_AXES:
        return AxesChange(axes, np.eye(3), np.eye(3), length)
    pairs = [_reference_and_own(target, axes, space, as_camera) for target in as_targets(targets)]
    shape = (2, 3, 3) if is_one(targets) else (len(pairs), 2, 3, 3)
    reference, own = np.moveaxis(np.reshape(pairs, shape), -3, 0)
    return AxesChange(axes, reference, own, length)


def _reference_and_own(
    target: Target, axes: Axes, space: Space, as_camera: bool
) -> tuple[Array, Array]:
    """The application's axes for what the target is measured from, and for the target."""
    own = axes.of_target("CAMERA" if as_camera else kind_of(target))
    world = axes.of_reference(None)
    match space.name:
        case "REST":
            return own, own
        case "REST_WORLD":  # a turn away from rest is from world axes to world axes
            return world, world
        case "ARMATURE":
            reference = owner(target)
        case "PARENT":
            reference = parent_of(target)
        case _:
            reference = space.reference
    return (world if reference is None else axes.of_reference(kind_of(reference))), own


def _blender_unit_in(convention: Convention) -> float:
    if convention.metres is None:
        return 1.0
    units = current_scene().unit_settings
    # Blender ignores the unit scale of a scene that has no unit system.
    metres = 1.0 if units.system == "NONE" else units.scale_length
    return metres / convention.metres


def kinds(target: OneOrMany, space: str) -> tuple[Any, Any]:
    """The kind of each target, and that of what it is measured from (None is the world)."""

    def outer(target: Target) -> str | None:
        parent = parent_of(target)
        in_space = {"PARENT": parent and kind_of(parent), "REST": "BONE", "ARMATURE": "OBJECT"}
        return in_space.get(str(space).upper())

    targets = as_targets(target)
    # A turn away from rest is from world axes to world axes.
    inner = ["WORLD" if str(space).upper() == "REST_WORLD" else kind_of(t) for t in targets]
    outers = [outer(t) for t in targets]
    return (inner[0], outers[0]) if is_one(target) else (inner, outers)


def read_values(
    target: OneOrMany, convention: Convention, space: str, relative_to: Target | None
) -> Array:
    target = target if is_one(target) else as_targets(target)
    rotations = read_matrix(target, space=space, relative_to=relative_to)
    within = Space.checked(space, relative_to, as_targets(target))
    theirs = axes_change(target, convention, within).to_application(rotations)
    return convention.values(theirs, lock_tolerance=FLOAT32_LOCK)


def write_values(
    target: OneOrMany, convention: Convention, values: Any, space: str, relative_to: Target | None
) -> list[str]:
    targets, theirs = as_targets(target), convention.matrices(convention.ordered(values))
    if theirs.shape[:-2] not in ((), (len(targets),)):
        raise RotationError(f"Got {theirs.size // 9} rotations for {len(targets)} target(s)")
    within = Space.checked(space, relative_to, targets)
    rotations = axes_change(targets, convention, within).to_blender(theirs)
    return write_matrix(targets, rotations, space=space, relative_to=relative_to)


def read_as(
    target: OneOrMany, preset: str, *, space: str = "WORLD", relative_to: Target | None = None
) -> dict[str, Any]:
    """The rotation in another application's fields, order and units."""
    convention = convention_named(preset)
    return by_name(convention, read_values(target, convention, space, relative_to))


def write_as(
    target: OneOrMany,
    preset: str,
    values: Any,
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> list[str]:
    """Give targets another application's rotation, by field name or in its field order."""
    return write_values(target, convention_named(preset), values, space, relative_to)


def as_convention(convention: str | Convention) -> Convention:
    return convention if isinstance(convention, Convention) else convention_named(convention)


def read_text(
    target: Target,
    convention: str | Convention = "XYZ",
    *,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> str:
    """The rotation as text that the convention's application accepts."""
    if not is_one(target):
        raise RotationError("Text holds the rotation of one object or pose bone")
    convention = as_convention(convention).in_form(form)
    return text_from_values(convention, read_values(target, convention, space, relative_to))


def write_text(
    target: OneOrMany,
    text: str,
    convention: str | Convention = "XYZ",
    *,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> tuple[str, list[str]]:
    """Give targets the rotation in pasted text. Returns how the text was read, and the notes."""
    pasted = values_from_text(text, as_convention(convention), form)
    return str(pasted), write_values(target, pasted.convention, pasted.values, space, relative_to)
