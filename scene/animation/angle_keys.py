"""The angles that the panel shows, and curves of them on custom properties."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...core import RotationError, continuous_euler, swing_twist
from ...core.animation.keys import GENERATED, linear_keys
from ...core.axes import BLENDER_AXES
from ...core.conventions import Convention
from ...core.euler import FLOAT32_LOCK
from ...core.inputs import Array, ArrayLike, finite
from ...core.matrices import angle_between
from ..conventions import as_convention, axes_change
from ..obstacles import why_not_editable
from ..reading import checked_frames
from ..spaces import Space
from ..targets import Target, Targets, is_one, label, owner
from .baking import KeyWriter
from .paths import data_path
from .player import Player, key_times
from .progress import Progress, stage
from .sampling import sample_poses
from .transaction import Transaction

TWISTS = {"TWIST": "Y", "TWIST_X": "X", "TWIST_Y": "Y", "TWIST_Z": "Z"}
SAME_ROTATION = 1e-5  # radians; what rounding in Blender's matrices can amount to
_UNCONSTRAINED = 1e-4  # radians; channels this near to what is seen have nothing acting on them
_WHOLE_BLENDS = ("REPLACE", "COMBINE", "ADD")  # over nothing, these give the keyed value
_LONGEST_NAME = 63  # bytes, of a custom property


def key_angles(
    target: Target,
    frames: ArrayLike,
    convention: str | Convention = "XYZ",
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
    start: ArrayLike | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Key a target's angles at these scene frames, as curves without jumps on custom properties.

    `convention` is an order, a preset with Euler angles, or TWIST_X, TWIST_Y or TWIST_Z. The
    properties hold radians. The curves start as the panel shows the first frame, or on the (3,)
    fields `start`, in the convention's units, if those give that rotation.

    Returns the properties' data paths from the target's object. Raises RotationError, and changes
    nothing, for bad input, for data that is not editable, and if the keys would not play.
    """
    if not is_one(target):
        raise RotationError("Angles are keyed for one object or pose bone at a time")
    within = Space.checked(space, relative_to, Targets([target]))
    keyed = np.unique(checked_frames(frames, 1))
    _require_keyable(target)
    # Whole turns can be counted only by looking at every frame on the way.
    sampled = np.union1d(keyed, np.arange(np.ceil(keyed[0]), keyed[-1]))
    with Player(Targets([target]), within.references) as player:
        sampling = stage(progress, 0, 0.9)
        if isinstance(convention, str) and convention.upper() in TWISTS:
            axis = TWISTS[convention.upper()]
            rotations = _rotations(player, target, within, sampled, sampling)
            twist = swing_twist(rotations, np.eye(3)["XYZ".index(axis)]).twist
            curves = {_name(f"Twist {axis}", within): np.unwrap(twist)}
        else:
            chosen = as_convention(convention)
            angles = _angles(player, target, chosen, within, sampled, start, sampling)
            names = [_name(f"{field} of {chosen.key}", within) for field in chosen.fields]
            curves = dict(zip(names, angles.T, strict=True))
    rows = np.searchsorted(sampled, keyed)
    _key_properties(target, keyed, {name: values[rows] for name, values in curves.items()})
    stage(progress, 0.9, 1)(1)
    return [data_path(target, _step(name)) for name in curves]


def channel_fields(target: Target, convention: Convention, space: Space) -> Array | None:
    """The target's Euler channels as (3,) fields, if this convention and space are their own."""
    sequence = convention.sequence
    is_own_order = convention.has_angles and sequence.blender_order == target.rotation_mode
    if not is_own_order or convention.axes != BLENDER_AXES:
        return None
    if space.name not in ("CHANNELS", "REST"):
        return None
    angles = np.array([target.rotation_euler[axis] for axis in sequence.axes])
    return convention.shown(-angles if sequence.clockwise else angles)


def fields_showing(
    theirs: Array, convention: Convention, preferred: Iterable[Array | None]
) -> Array:
    """The fields for one matrix: the first of those preferred that give it, or the usual ones."""
    for values in preferred:
        if values is not None:
            # Angles of many turns are stored less exactly.
            slack = SAME_ROTATION + FLOAT32_LOCK * abs(values / convention.factors).max()
            if angle_between(convention.matrices(values), theirs) < slack:
                return values
    values = convention.values(theirs, lock_tolerance=FLOAT32_LOCK)
    values[abs(values / convention.factors) < FLOAT32_LOCK / 4] = 0
    return values


def _require_keyable(target: Target) -> None:
    obj = owner(target)
    if obj.override_library:
        raise RotationError(f"{label(obj)} is a library override, which cannot keep new properties")
    if reason := why_not_editable(obj):
        raise RotationError(f"{label(obj)} {reason}")
    animation = obj.animation_data
    if animation is None:
        return
    is_whole = animation.action_influence == 1 and animation.action_blend_type in _WHOLE_BLENDS
    if any(track.is_solo or not (is_whole or track.mute) for track in animation.nla_tracks):
        raise RotationError(f"The NLA of {label(obj)} would not play new keys as they are")


def _rotations(
    player: Player, target: Target, space: Space, frames: Array, progress: Progress
) -> Array:
    one = Targets([target])
    return sample_poses(one, space, frames, progress, with_positions=False, player=player)[0][:, 0]


def _angles(
    player: Player,
    target: Target,
    convention: Convention,
    space: Space,
    frames: Array,
    start: ArrayLike | None,
    progress: Progress,
) -> Array:
    """The fields in radians, as (frames, 3)."""
    if not convention.has_angles:
        raise RotationError(f"{convention.label} has no Euler angles to key")
    preferred = [None if start is None else finite(start, "start angles", (3,))]
    rotations = _rotations(player, target, space, frames, stage(progress, 0, 0.5))
    theirs = axes_change(target, convention, space).to_application(rotations)
    if channel_fields(target, convention, space) is not None:
        views = player.visit(frames, stage(progress, 0.5, 1))
        own = [channel_fields(view.stand_in(target), convention, space) for view in views]
        # A keyed rotation mode leaves some frames without.
        if all(fields is not None for fields in own):
            channels = np.array(own)
            if angle_between(convention.matrices(channels), theirs).max() < _UNCONSTRAINED:
                return channels / abs(convention.factors)
        preferred.insert(0, own[0])
    first = convention.own(fields_showing(theirs[0], convention, preferred))
    sequence = convention.sequence
    path = continuous_euler(
        theirs,
        sequence.order,
        intrinsic=sequence.intrinsic,
        clockwise=sequence.clockwise,
        near=first,
        lock_tolerance=FLOAT32_LOCK,
    ).angles
    path[0] = first  # at lock the path may have shared the turn otherwise
    return convention.shown(path) / abs(convention.factors)


def _name(angle: str, space: Space) -> str:
    where = space.reference.name if space.reference else space.name.lower().replace("_", " ")
    return f"{angle}, {where}".encode()[:_LONGEST_NAME].decode(errors="ignore")


def _step(name: str) -> str:
    """A custom property as a step of a data path."""
    return f'["{bpy.utils.escape_identifier(name)}"]'


def _key_properties(target: Target, frames: Array, curves: dict[str, Array]) -> None:
    with Transaction([target]) as transaction:
        writer = KeyWriter(transaction, replace=True)
        for name, values in curves.items():
            if name not in target:
                target[name] = 0.0
                transaction.on_undo(target.__delitem__, name)
                if display := target.id_properties_ui(name):
                    display.update(subtype="ANGLE")
                owner(target).update_tag()  # a custom property does not tell Blender of its change
            keys = linear_keys(key_times(frames), values)
            # So that they stand apart from poses in the Dope Sheet.
            keys["type"] = np.full((len(frames), 1), GENERATED)
            writer.write(target, _step(name), {0: keys})
