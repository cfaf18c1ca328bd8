"""What a context has selected, as targets."""

from bpy.types import Armature, Context, Object

from ..scene.targets import Target


def is_editing(context: Context) -> bool:
    return context.mode.startswith("EDIT")


def active_target(context: Context) -> Target | None:
    """The active bone in Pose Mode, and otherwise the active object."""
    obj = context.view_layer.objects.active
    if obj is None or obj.mode != "POSE":
        return obj
    assert isinstance(obj.data, Armature)
    assert obj.pose is not None
    bone = obj.data.bones.active
    return obj.pose.bones[bone.name] if bone else None


def selected_targets(context: Context) -> list[Target]:
    """The selected bones in Pose Mode, and otherwise the selected objects."""
    if context.mode == "POSE":
        return list(context.selected_pose_bones or ())
    return list(context.selected_objects or ())


def animated_targets(context: Context) -> list[Target]:
    """What the animation commands work on: the selection, with the bones of selected armatures."""
    targets: list[Target] = []
    for target in selected_targets(context):
        targets.append(target)
        if isinstance(target, Object) and target.pose:
            targets.extend(target.pose.bones)
    return targets


def has_selection(context: Context) -> bool:
    """As `selected_targets`, but quick enough to ask on every redraw of a large scene."""
    active = active_target(context)
    if isinstance(active, Object) and active.select_get():
        return True
    return bool(selected_targets(context))


def edited_objects(context: Context) -> list[Object]:
    """The objects in Edit Mode, one for each mesh, curve or armature."""
    return list(context.objects_in_mode_unique_data or ())
