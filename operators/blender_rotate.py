"""Hand a turn to Blender's own Rotate, for the tool options and the data that only it knows."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bmesh.types import BMVert
from bpy.types import Context, Lattice, PoseBone
from mathutils import Vector

from ..core import RotationError
from ..core.inputs import Array
from ..scene.ancestry import nearest_above
from ..scene.targets import Target, Targets, place_of
from ..scene.writing import turn_goal, world_axes
from ..state.selection import edited_objects, is_editing, selected_targets
from ..state.turns import Turn, edits_foreign_data


def needs_blender(context: Context) -> bool:
    """Whether a tool option is on, or the data is of a type, that only Blender's Rotate handles."""
    tools = context.tool_settings
    if _is_proportional(context) or _only_locations(context) or edits_foreign_data(context):
        return True
    match context.mode:
        case "OBJECT":
            return tools.use_transform_data_origin or tools.use_transform_skip_children
        case "POSE":
            poses = [rig.pose for rig in context.objects_in_mode or ()]
            return any(pose and pose.use_mirror_x for pose in poses)
        case "EDIT_MESH":
            return tools.use_mesh_automerge or tools.use_transform_correct_face_attributes
        case _:
            edited = [obj.data for obj in edited_objects(context)]
            return any(isinstance(data, Lattice) and data.use_outside for data in edited)


def rotate_with_blender(context: Context, turn: Turn, angle: float) -> None:
    targets = _targets(context)
    turn_goal(targets, turn.axis, angle, turn.pivot, turn.space)  # which refuses absurd numbers
    # Rotate gives channels the short way round, so whole turns take steps of under half a turn.
    has_channels = not is_editing(context) and not _is_proportional(context)
    steps = int(abs(angle) / math.pi) + 1 if has_channels else 1
    for direction, others in _groups(context, turn, targets):
        with deselected(others):
            for _ in range(steps):
                _rotate(context, turn, direction, angle / steps)


def drag_with_blender(context: Context, turn: Turn, *, until_release: bool) -> None:
    """Start Rotate's own drag, about the active target's axis."""
    _rotate(context, turn, turn.world_axis(context), None, until_release=until_release)


@contextmanager
def deselected(items: Iterable[Target | BMVert]) -> Iterator[None]:
    """Leave these selected objects, bones or vertices out of a turn."""
    left_out = list(items)
    for item in left_out:
        set_selected(item, False)
    try:
        yield
    finally:
        for item in left_out:
            if not isinstance(item, BMVert) or item.is_valid:  # Auto Merge removes vertices
                set_selected(item, True)


def set_selected(item: Target | BMVert, selected: bool) -> None:
    if isinstance(item, PoseBone):
        holder = item if hasattr(item, "select") else item.bone  # which older versions use
        setattr(holder, "select", selected)  # noqa: B010
    else:
        item.select_set(selected)


def _targets(context: Context) -> Targets:
    if is_editing(context):
        return Targets(edited_objects(context) or [context.view_layer.objects.active])
    return Targets(selected_targets(context))


def _groups(context: Context, turn: Turn, targets: Targets) -> list[tuple[Array, list[Target]]]:
    """Rotate takes one axis at a time. Each axis that is needed, with the targets to leave out."""
    has_one_pivot = turn.pivot is not None or turn.at_unknown_median
    axes = np.broadcast_to(world_axes(targets, turn.axis, turn.space), (len(targets), 3))
    if len(targets) == 1 or (has_one_pivot and turn.space == "WORLD"):
        return [(axes[0], [])]
    if is_editing(context) or (_is_proportional(context) and turn.space == "LOCAL"):
        advice = "choose a pivot other than their own origins, and a world axis"
        raise RotationError(
            f"With this tool option or data, all must turn about one line: {advice}"
        )
    # Turning about own origins, Rotate would turn the child of a selected parent twice.
    is_topmost = nearest_above(targets) < 0
    groups = []
    for axis in np.unique(axes[is_topmost], axis=0):
        turning = is_topmost & (axes == axis).all(axis=1)
        groups.append((axis, targets.where(~turning).items))
    return groups


def _rotate(
    context: Context,
    turn: Turn,
    direction: Array,
    angle: float | None,
    *,
    until_release: bool = False,
) -> None:
    """Run Rotate on the selection. With no angle, it follows the mouse."""
    tools = context.tool_settings
    targets = _targets(context)
    pivot = turn.pivot
    if pivot is None and not turn.at_unknown_median and (len(targets) == 1 or is_editing(context)):
        pivot = place_of(targets.items[0])
    options = {
        "orient_axis": "Z",
        "orient_type": "GLOBAL",
        "orient_matrix": Vector(direction.tolist()).to_track_quat("Z", "Y").to_matrix(),
        "orient_matrix_type": "GLOBAL",
        "constraint_axis": (False, False, True),  # which also makes the angle right-handed
        "mirror": True,
    }
    if pivot is not None:
        options["center_override"] = pivot.tolist()
    if _is_proportional(context):  # called from a script, Rotate does not look these up
        options |= {
            "use_proportional_edit": True,
            "proportional_edit_falloff": tools.proportional_edit_falloff,
            "proportional_size": tools.proportional_size,
            "use_proportional_connected": tools.use_proportional_connected,
            "use_proportional_projected": tools.use_proportional_projected,
        }
    with ExitStack() as stack:

        def override(block: object, name: str, value: object) -> None:
            old = np.array(getattr(block, name)).tolist()  # a copy, in case it is an array
            stack.callback(setattr, block, name, old)
            setattr(block, name, value)

        # The header's pivot point would win over the centre that is given.
        in_place = pivot is None and not turn.at_unknown_median
        override(
            tools, "transform_pivot_point", "INDIVIDUAL_ORIGINS" if in_place else "MEDIAN_POINT"
        )
        if _only_locations(context) and context.region_data is None:
            # Outside a viewport Rotate overlooks this option, but it respects locks.
            for target in context.editable_objects if _is_proportional(context) else targets:
                override(target, "lock_rotation", (True, True, True))
                override(target, "lock_rotation_w", True)
        if angle is None:
            bpy.ops.transform.rotate(
                "INVOKE_DEFAULT", True, release_confirm=until_release, **options
            )
        elif bpy.ops.transform.rotate(value=angle, **options) != {"FINISHED"}:
            raise RotationError("Blender's Rotate found nothing selected that it can turn")


def _is_proportional(context: Context) -> bool:
    if context.mode == "OBJECT":
        return context.tool_settings.use_proportional_edit_objects
    has_it = is_editing(context) and context.mode != "EDIT_ARMATURE"
    return has_it and context.tool_settings.use_proportional_edit


def _only_locations(context: Context) -> bool:
    has_it = context.mode in ("OBJECT", "POSE")
    return has_it and context.tool_settings.use_transform_pivot_point_align
