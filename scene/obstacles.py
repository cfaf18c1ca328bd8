"""Say what kept a target from its goal."""

from typing import Any

from .channels import rotation_property
from .targets import Target, label, owner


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
