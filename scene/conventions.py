"""Targets' poses as the numbers of a convention, and as text."""

import numpy as np
from bpy.types import PoseBone

from ..core import RotationError
from ..core.axes import BLENDER_AXES, Axes, AxesChange
from ..core.conventions import Convention, Fields
from ..core.copying import text_from_values
from ..core.euler import FLOAT32_LOCK
from ..core.inputs import Array, ArrayLike, finite
from ..core.pasting import values_from_text
from ..core.presets import by_name, convention_named
from .animation.sampling import sample_poses
from .evaluation import current_scene, evaluated
from .reading import checked_frames
from .spaces import Space
from .targets import OneOrMany, Target, as_targets, is_one, owner, parent_of
from .writing import write_matrix


def read_as(
    target: OneOrMany,
    preset: str,
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: bool = False,
    as_camera: bool = False,
) -> dict[str, float | Array]:
    """The rotation in another application's fields, order and units.

    Each field is a float for one target, and an array (targets,) for many. `position` adds the
    entry "position", (3,) or (targets, 3), in the application's axes and unit of length.
    `as_camera` gives the targets a camera's axes, as for an Empty that stands in for one.
    Raises RotationError for an unknown preset, or a space that the targets do not have.
    """
    convention = convention_named(preset)
    values, positions = read_values(target, convention, space, relative_to, position, as_camera)
    return _named(convention, values, positions)


def sample_as(
    target: OneOrMany,
    frames: ArrayLike,
    preset: str,
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: bool = False,
    as_camera: bool = False,
) -> dict[str, float | Array]:
    """What `read_as` gives, at each of these frames and with no jumps from one to the next.

    Each field has shape (frames,) or (frames, targets), and "position" a last axis of 3 more.
    Raises RotationError as `read_as` does, and for no frames or too many.
    """
    convention = convention_named(preset)
    targets = as_targets(target)
    within = Space.checked(space, relative_to, targets)
    change = axes_change(targets, convention, within, as_camera=as_camera)
    frames = checked_frames(frames, len(targets))
    rotations, origins = sample_poses(targets, within, frames, with_positions=position)
    theirs = change.to_application(rotations)
    values = convention.values(theirs, continuous=True, lock_tolerance=FLOAT32_LOCK)
    positions = change.positions_to_application(origins, rotations) if position else None
    if is_one(target):
        return _named(convention, values[:, 0], None if positions is None else positions[:, 0])
    return _named(convention, values, positions)


def write_as(
    target: OneOrMany,
    preset: str,
    values: Fields,
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
    as_camera: bool = False,
) -> list[str]:
    """Give targets another application's rotation, in its units: the same for all, or one each.

    `values` holds the fields by name, or has shape (fields,) or (targets, fields) in their order.
    An entry "position", as `read_as` gives it, moves the targets too. Returns a note for each
    target that was held back. Raises RotationError for fields that are missing or not finite, an
    unknown preset or space, or a target that cannot be edited.
    """
    position = None
    if isinstance(values, dict) and "position" in values:
        values = dict(values)
        position = finite(values.pop("position"), "position", (3,))
    convention = convention_named(preset)
    return write_values(target, convention, values, space, relative_to, position, as_camera)


def read_text(
    target: Target,
    convention: str | Convention = "XYZ",
    *,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: bool = False,
    as_camera: bool = False,
) -> str:
    """One target's rotation, and its `position` if asked, as text that the application accepts.

    Angles are in the preset's unit, or in degrees for an order. Raises RotationError for many
    targets, or an unknown convention, form or space.
    """
    if not is_one(target):
        raise RotationError("Text holds the rotation of one object or pose bone")
    convention = as_convention(convention).in_form(form)
    values, place = read_values(target, convention, space, relative_to, position, as_camera)
    return text_from_values(convention, values, place)


def write_text(
    target: OneOrMany,
    text: str,
    convention: str | Convention = "XYZ",
    *,
    form: str = "ANGLES",
    space: str = "WORLD",
    relative_to: Target | None = None,
    position: bool = False,
    as_camera: bool = False,
    transpose: bool = False,
) -> tuple[str, list[str]]:
    """Give targets the rotation in pasted text, and its `position` if asked.

    Text that names its application is read by that rule, and other text in `convention` and
    `form`. `transpose` turns a bare matrix over. Returns how the text was read, and the notes.
    Raises RotationError for text that holds no rotation or could be read in two ways.
    """
    pasted = values_from_text(text, as_convention(convention), form, transpose=transpose)
    reading = str(pasted)
    notes = list(pasted.notes)
    if pasted.position is None:
        if position:
            notes.append("The text holds no position, so only the rotation was set")
    elif position:
        reading += "; position " + ", ".join(f"{value:.6g}" for value in pasted.position)
    elif pasted.position.any():
        reading += "; its position was left out"
    place = pasted.position if position else None
    notes += write_values(
        target, pasted.convention, pasted.values, space, relative_to, place, as_camera
    )
    return reading, notes


def read_values(
    target: OneOrMany,
    convention: Convention,
    space: str,
    relative_to: Target | None,
    position: bool = False,
    as_camera: bool = False,
) -> tuple[Array, Array | None]:
    """The convention's fields, and the positions if they are asked for."""
    targets = as_targets(target)
    within = Space.checked(space, relative_to, targets)
    change = axes_change(targets, convention, within, as_camera=as_camera)
    positions = None
    with evaluated(targets, within.references):
        rotations = within.rotations(targets)
        if position:
            positions = change.positions_to_application(within.positions(targets), rotations)
    values = convention.values(change.to_application(rotations), lock_tolerance=FLOAT32_LOCK)
    if is_one(target):
        return values[0], None if positions is None else positions[0]
    return values, positions


def write_values(
    target: OneOrMany,
    convention: Convention,
    values: Fields,
    space: str,
    relative_to: Target | None,
    position: Array | None = None,
    as_camera: bool = False,
) -> list[str]:
    targets = as_targets(target)
    theirs = convention.matrices(convention.ordered(values))
    if theirs.shape[:-2] not in ((), (len(targets),)):
        raise RotationError(f"Got {theirs.size // 9} rotations for {len(targets)} target(s)")
    if position is not None and position.shape[:-1] not in ((), (len(targets),)):
        raise RotationError(f"Got {position.size // 3} positions for {len(targets)} target(s)")
    within = Space.checked(space, relative_to, targets)
    change = axes_change(targets, convention, within, as_camera=as_camera)
    rotations = change.to_blender(theirs)
    if position is not None:
        position = change.positions_to_blender(position, rotations)
    return write_matrix(targets, rotations, space=space, relative_to=relative_to, position=position)


def as_convention(convention: str | Convention) -> Convention:
    return convention if isinstance(convention, Convention) else convention_named(convention)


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


def kind_of(target: Target) -> str:
    if isinstance(target, PoseBone):
        return "BONE"
    return "CAMERA" if target.type in ("CAMERA", "LIGHT") else "OBJECT"


def _reference_and_own(
    target: Target, axes: Axes, space: Space, as_camera: bool
) -> tuple[Array, Array]:
    """The application's axes for what the target is measured from, and for the target."""
    own = axes.of_target("CAMERA" if as_camera else kind_of(target))
    world = axes.of_reference(None)
    match space.name:
        case "REST" | "CHANNELS" if isinstance(target, PoseBone):
            return own, own
        case "REST_WORLD":  # a turn away from rest is from world axes to world axes
            return world, world
        case "ARMATURE":
            reference = owner(target)
        case "PARENT" | "CHANNELS":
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


def _named(
    convention: Convention, values: Array, positions: Array | None
) -> dict[str, float | Array]:
    fields = by_name(convention, values)
    return fields if positions is None else {**fields, "position": positions}
