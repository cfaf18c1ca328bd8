"""Find what would make an edit vanish or do nothing, before anything is written."""

from typing import Any

import bpy
from bpy.types import ID, PoseBone

from ..core import RotationError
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
