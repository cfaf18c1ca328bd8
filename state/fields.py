"""The live fields: what they show for one target, and what typing in them does.

Nothing here that reads updates the scene, so panels and overlays may call it as they draw.
"""

from bisect import bisect_left
from math import isclose, pi
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from bpy.types import PoseBone

from ..core.animation.keys import SAME_TIME
from ..core.axes import BLENDER_AXES
from ..core.conventions import Convention
from ..core.euler import EulerAngles
from ..core.inputs import Array
from ..core.matrices import nearest_orthogonal
from ..core.orders import TAIT_BRYAN_ORDERS, euler_sequence
from ..scene.animation.actions import clip_of
from ..scene.animation.angle_keys import SAME_ROTATION, channel_fields, fields_showing
from ..scene.animation.curves import plays
from ..scene.animation.player import key_times
from ..scene.channels import rotation_property
from ..scene.conventions import axes_change
from ..scene.posing import Goal
from ..scene.spaces import Space
from ..scene.targets import Target, Targets, owner, place_of, world_matrix
from ..scene.writing import pose

KeyState: TypeAlias = Literal["UNKEYED", "ANIMATED", "KEYED", "CHANGED"]

SAME_VALUE = 1e-4
SHEARED = 1e-5  # how far the volume between unit axes may fall short of one


class Reading(NamedTuple):
    """One target's rotation, as the panel shows it."""

    target: Target
    convention: Convention
    space: Space
    rotation: Array
    theirs: Array  # the rotation in the convention's axes
    values: Array


def read_fields(
    target: Target, convention: Convention, space: Space, typed: Array | None
) -> Reading:
    """Many sets of numbers give one rotation. The channels' come first, then those last typed."""
    channels = channel_fields(target, convention, space)
    # The usual view needs none of the general solution, which is most of a redraw's time.
    if channels is not None and _shows_its_channels(target):
        rotation = np.array(target.rotation_euler.to_matrix())
        return Reading(target, convention, space, rotation, rotation, channels)
    rotation = space.rotations(Targets([target]))[0]
    theirs = axes_change(target, convention, space).to_application(rotation)
    values = fields_showing(theirs, convention, [channels, typed])
    return Reading(target, convention, space, rotation, theirs, values)


def _shows_its_channels(target: Target) -> bool:
    """Whether the matrix that Blender last evaluated is what the channels alone give."""
    given = target.matrix_basis
    if isinstance(target, PoseBone):
        seen = owner(target).convert_space(
            pose_bone=target, matrix=target.matrix, from_space="POSE", to_space="LOCAL"
        )
    else:
        seen = target.matrix_local
        if target.parent:
            given = target.matrix_parent_inverse @ given
    difference = seen.to_3x3().normalized() - given.to_3x3().normalized()
    return all(difference[row].length < SAME_ROTATION for row in range(3))


def write_fields(shown: Reading, values: Array) -> list[str]:
    """Go from the numbers shown to these by way of those between, so typing 720 makes two turns."""
    convention = shown.convention
    change = convention.own(values) - convention.own(shown.values)
    length = float(abs(change).sum()) if all(convention.angle_fields) else 0.0
    to_blender = axes_change(shown.target, convention, shown.space).to_blender

    def path(fractions: Array) -> Array:
        between = shown.values + np.outer(fractions, values - shown.values)
        return to_blender(convention.matrices(between))[:, None]

    # Channels in the same order take the very change that was typed, even at lock.
    preferred = None
    sequence = convention.sequence
    if convention.has_angles and convention.axes == BLENDER_AXES and sequence.blender_order:
        by_axis = change[np.argsort(sequence.axes)]
        preferred = (sequence.blender_order, -by_axis if sequence.clockwise else by_axis)
    goal = Goal(path, length, relative=False, space=shown.space, preferred=preferred)
    return pose(Targets([shown.target]), lambda: goal, shown.space)


def gimbal(shown: Reading) -> tuple[EulerAngles, Array, Array] | None:
    """The angles shown, the world axes that they start from, and the target's place."""
    convention = shown.convention
    euler = convention.euler(shown.values)
    if euler is None:
        return None
    frame = _space_axes(shown) @ axes_change(shown.target, convention, shown.space).reference.T
    if convention.axes.inverse:
        # The inverse is the same turns taken about the other kind of axes, the other way round.
        sequence = euler.sequence
        euler = EulerAngles(
            euler.angles,
            euler_sequence(sequence.order, not sequence.intrinsic, not sequence.clockwise),
        )
    return euler, frame, place_of(shown.target)


def _space_axes(shown: Reading) -> Array:
    """The axes of the reading's space in the world, as columns."""
    target = shown.target
    if shown.space.name in ("WORLD", "REST_WORLD"):
        return np.eye(3)
    scales = (*target.scale, *getattr(target, "delta_scale", ()))
    if min(scales) > 0 and not distortions(target):
        # Then the target's matrix shows its rotation plainly, which is much quicker to use.
        return np.array(world_matrix(target).to_3x3().normalized()) @ shown.rotation.T
    return nearest_orthogonal(shown.space.from_world(Targets([target]), np.eye(3)[None])[0]).T


def distortions(target: Target) -> list[str]:
    """What the target's matrix has that no rotation can express."""
    spanned = world_matrix(target).to_3x3().normalized().determinant()
    found = {
        "mirrored": spanned < 0,
        "flat": spanned == 0,
        "sheared": 0 < abs(spanned) < 1 - SHEARED,
    }
    return [name for name in found if found[name]]


def channel_lock_distance(target: Target) -> float | None:
    """Radians from lock of the target's own channels, or None if they are not Euler angles."""
    if target.rotation_mode not in TAIT_BRYAN_ORDERS:
        return None
    middle = target.rotation_euler["XYZ".index(target.rotation_mode[1])]
    return abs(middle % pi - pi / 2)


def key_state(target: Target, frame: float) -> KeyState:
    """How the rotation stands to the keys of the active action, at this scene frame."""
    animation = owner(target).animation_data
    clip = clip_of(animation)
    if animation is None or clip is None:
        return "UNKEYED"
    name = rotation_property(target.rotation_mode)
    path = target.path_from_id(name)
    time = animation.nla_tweak_strip_time_to_scene(float(key_times(np.array(frame))), invert=True)
    state: KeyState = "UNKEYED"
    for index, value in enumerate(getattr(target, name)):
        curve = clip.find(path, index)
        if curve is None or not plays(curve):
            continue
        # Strips mix other values in, so under them a difference is no sign of an edit.
        if (
            not isclose(curve.evaluate(time), value, abs_tol=SAME_VALUE)
            and not animation.nla_tracks
        ):
            return "CHANGED"
        points = curve.keyframe_points
        place = bisect_left(range(len(points)), time - SAME_TIME, key=lambda n: points[n].co.x)
        if place < len(points) and points[place].co.x <= time + SAME_TIME:
            state = "KEYED"
        elif state == "UNKEYED":
            state = "ANIMATED"
    return state


def lock_nearness(distance: float) -> float:
    """0 as far from lock as can be, and 1 at lock."""
    return 1 - distance / (pi / 2)
