"""What stands in the way of an edit: linked data, locks, drivers and constraints."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Armature, Constraint, PoseBone

from ..core import RotationError
from ..core.inputs import Array
from .channels import rotation_property
from .targets import Target, Targets, label, owner, parent_of


def why_not_editable(block: ID) -> str | None:
    """Python may change such data, but the change is gone once the file is reloaded."""
    if block.library:
        return "is linked from another file; make it local or add a library override"
    if block.override_library and block.override_library.is_system_override:
        return "is a library override that is not editable; make it editable in the Outliner"
    return None


def why_not_posable(target: Target) -> str | None:
    obj = owner(target)
    if isinstance(target, PoseBone) and isinstance(obj.data, Armature):
        if obj.data.pose_position == "REST":
            return "is held in Rest Position; switch the armature to Pose Position"
        if obj.mode == "EDIT":
            return "cannot be posed while its armature is in Edit Mode"
    return why_not_editable(obj)


def require_posable(targets: Targets) -> None:
    """Raises RotationError for the first target that cannot be posed."""
    for group in targets.groups:
        # One bone speaks for its armature, and without libraries every object is local.
        suspects = group.items[:1] if group.armature or not bpy.data.libraries else group.items
        for target in suspects:
            if reason := why_not_posable(target):
                raise RotationError(f"{label(target)} {reason}")


def driven(target: Target, *properties: str) -> bool:
    animation = owner(target).animation_data
    paths = {target.path_from_id(name) for name in properties}
    return bool(animation) and any(d.data_path in paths and not d.mute for d in animation.drivers)


def active_constraints(target: Target) -> list[Constraint]:
    return [each for each in target.constraints if each.enabled and each.influence]


def in_ik_chain(target: Target) -> bool:
    return isinstance(target, PoseBone) and target.is_in_ik_chain


def with_transform_limits(targets: Targets) -> Array:
    """A mask of the targets that have a limit with Affect Transform."""
    mask = np.zeros(len(targets), bool)
    for place, target in enumerate(targets):
        if target.constraints:
            mask[place] = any(map(_affects_transform, active_constraints(target)))
    return mask


@contextmanager
def only_transform_limits(targets: Targets) -> Iterator[None]:
    """A context in which Blender evaluates just the constraints that its Rotate keeps to."""
    with ExitStack() as undo:
        for target in targets:
            for constraint in active_constraints(target):
                if not _affects_transform(constraint):
                    undo.callback(setattr, constraint, "enabled", True)
                    constraint.enabled = False
                elif parent_of(target) is None and constraint.owner_space == "LOCAL":
                    # With no parent, such a limit acts in Rotate but not in evaluation.
                    undo.callback(setattr, constraint, "owner_space", "LOCAL")
                    constraint.owner_space = "WORLD"
        yield


def _affects_transform(constraint: Constraint) -> bool:
    return getattr(constraint, "use_transform_limit", False)


def obstacles(target: Target, *, moving: bool) -> list[str]:
    """What stands between the target's channels and a free turn, or a move as well."""
    found = []
    one = Targets([target])
    has_w = target.lock_rotations_4d and target.rotation_mode in ("QUATERNION", "AXIS_ANGLE")
    if one.read("lock_rotation", 3, bool).any() or (has_w and target.lock_rotation_w):
        found.append("its rotation lock")
    if moving and one.read("lock_location", 3, bool).any():
        found.append("its location lock")
    rotation = rotation_property(target.rotation_mode)
    if driven(target, rotation) or (moving and driven(target, "location")):
        found.append("a driver")
    if isinstance(target, PoseBone):
        if moving and target.bone.use_connect:
            found.append("its connection to its parent")
        if target.is_in_ik_chain:
            found.append("inverse kinematics")
    elif target.rigid_body:
        found.append("rigid body physics")
    return found + [f'constraint "{each.name}"' for each in active_constraints(target)]


def held_back_note(target: Target, *, moving: bool) -> str:
    causes = " or ".join(obstacles(target, moving=moving)) or "the scale of a parent"
    return f"{label(target)} did not go where it was asked, because of {causes}"
