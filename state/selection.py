"""What a context has selected, as targets."""

from typing import Any

from bpy.types import Context, Object

from ..scene.targets import Target


def is_editing(context: Context) -> bool:
    return context.mode.startswith("EDIT")


def active_target(context: Context) -> Target | None:
    obj: Any = context.view_layer.objects.active
    if obj is None or obj.mode != "POSE":
        return obj
    bone = obj.data.bones.active
    return obj.pose.bones[bone.name] if bone else None


def selected_targets(context: Context) -> list[Any]:
    if context.mode == "POSE":
        return list(context.selected_pose_bones or ())
    return list(context.selected_objects or ())


def has_selection(context: Context) -> bool:
    """As `selected_targets`, but quick enough to ask on every redraw of a large scene."""
    active = active_target(context)
    if isinstance(active, Object) and active.select_get():
        return True
    return bool(selected_targets(context))


def edited_objects(context: Context) -> list[Object]:
    return list(context.objects_in_mode_unique_data or ())
