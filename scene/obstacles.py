"""What stands in the way of an edit: linked data, locks, drivers and constraints."""

from typing import Any

import bpy
from bpy.types import ID, PoseBone

from ..core import RotationError
from .channels import rotation_property
from .targets import Target, Targets, label, owner


def why_not_editable(block: ID) -> str | None:
    """Python may change such data, but the change is gone once the file is reloaded."""
    if block.library:
        return "is linked from another file; make it local or add a library override"
    if block.override_library and block.override_library.is_system_override:
        return "is a library override that is not editable; make it editable in the Outliner"
    return None


def why_not_posable(target: Target) -> str | None:
    rig: Any = owner(target)
    if isinstance(target, PoseBone) and rig.data.pose_position == "REST":
        return "is held in Rest Position; switch the armature to Pose Position"
    if isinstance(target, PoseBone) and rig.mode == "EDIT":
        return "cannot be posed while its armature is in Edit Mode"
    return why_not_editable(rig)


def require_posable(targets: Targets) -> None:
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


def obstacles(target: Any, *, moving: bool) -> list[str]:
    """What stands between the target's channels and a free turn, or a move as well."""
    is_bone = owner(target) is not target
    four_locks = target.lock_rotations_4d and target.rotation_mode in ("QUATERNION", "AXIS_ANGLE")
    channels = [rotation_property(target.rotation_mode), *["location"] * moving]
    found = {
        "its rotation lock": any(target.lock_rotation) or (four_locks and target.lock_rotation_w),
        "its location lock": moving and any(target.lock_location),
        "its connection to its parent": moving and is_bone and target.bone.use_connect,
        "a driver": driven(target, *channels),
        "inverse kinematics": is_bone and target.is_in_ik_chain,
        "rigid body physics": not is_bone and target.rigid_body,
    }
    constraints = [c.name for c in target.constraints if c.enabled and c.influence]
    return [name for name in found if found[name]] + [f'constraint "{c}"' for c in constraints]


def held_back_note(target: Target, *, moving: bool) -> str:
    causes = " or ".join(obstacles(target, moving=moving)) or "the scale of a parent"
    return f"{label(target)} did not go where it was asked, because of {causes}"
