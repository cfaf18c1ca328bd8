"""Hand a turn to Blender's own Rotate, for the tool options and the data that only it knows."""

import math
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import bmesh
import bpy
import numpy as np
from bmesh.types import BMVert
from bpy.types import Context, EditBone, Lattice, Mesh, PoseBone
from mathutils import Vector

from ..core import RotationError
from ..core.inputs import Array
from ..scene.ancestry import nearest_above
from ..scene.evaluation import update
from ..scene.obstacles import require_posable
from ..scene.targets import Target, Targets, owner
from ..scene.writing import turn_goal, world_axes
from ..state.selection import active_target, edited_objects, is_editing, selected_targets
from ..state.turns import Turn, edits_foreign_data

LARGE_MESH = 50_000  # vertices
SMALL_PART = 1 / 3  # of them; below this, Rotate is the quicker

Selectable = Target | EditBone | BMVert


def needs_blender(context: Context) -> bool:
    """Whether a tool option or the data being edited calls for Blender's Rotate."""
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
            has_option = tools.use_mesh_automerge or tools.use_transform_correct_face_attributes
            return has_option or _is_small_part_of_large_mesh(context)
        case _:
            edited = [obj.data for obj in edited_objects(context)]
            return any(isinstance(data, Lattice) and data.use_outside for data in edited)


def rotate_with_blender(context: Context, turn: Turn, angle: float) -> None:
    """Raises RotationError if nothing is selected, or if the targets' lines must be one."""
    if is_editing(context):
        targets = Targets(edited_objects(context) or [context.view_layer.objects.active])
    else:
        targets = Targets(selected_targets(context))
    turn_goal(targets, turn.axis, angle, turn.pivot, turn.space)  # which refuses absurd numbers
    require_posable(targets)
    axes = np.broadcast_to(world_axes(targets, turn.axis, turn.space), (len(targets), 3))
    has_own_pivots = turn.pivot is None and not turn.at_unknown_median
    pivots = targets.matrices()[:, :3, 3] if has_own_pivots else [turn.pivot] * len(targets)
    if len(targets) == 1 or not (has_own_pivots or turn.space == "LOCAL"):
        _rotate(context, axes[0], pivots[0], angle)
        return

    # Rotate takes one line, so each target has a turn to itself.
    if is_editing(context) or _is_proportional(context):
        advice = "choose a world axis, and a pivot such as Median Point"
        raise RotationError(f"Blender's Rotate must turn all these about one line: {advice}")
    with deselected(targets):
        for place in _leading(context, targets):
            _set_selected(targets.items[place], True)
            _rotate(context, axes[place], pivots[place], angle)
            _set_selected(targets.items[place], False)


def drag_with_blender(context: Context, turn: Turn, *, until_release: bool) -> None:
    """Start Rotate's own drag, about the active target's line."""
    pivot = None if turn.at_unknown_median else turn.for_active(context)[1]
    with _settings(context, turn.world_axis(context), pivot) as options:
        bpy.ops.transform.rotate("INVOKE_DEFAULT", True, release_confirm=until_release, **options)


def move_with_blender(context: Context, step: Array) -> None:
    """Move the selection by a vector in the world."""
    update()
    with _transforming(context):
        bpy.ops.transform.translate(value=step.tolist(), orient_type="GLOBAL", mirror=True)


@contextmanager
def deselected(items: Iterable[Selectable]) -> Iterator[None]:
    """Leave these selected objects, bones or vertices out of a turn."""
    left_out = list(items)
    for item in left_out:
        _set_selected(item, False)
    try:
        yield
    finally:
        for item in left_out:
            if not isinstance(item, BMVert) or item.is_valid:  # Auto Merge removes vertices
                _set_selected(item, True)


def _set_selected(item: Selectable, selected: bool) -> None:
    if isinstance(item, PoseBone):
        holder = item if hasattr(item, "select") else item.bone  # which older versions use
        setattr(holder, "select", selected)  # noqa: B010
    elif isinstance(item, EditBone):
        item.select = item.select_head = item.select_tail = selected
    else:
        item.select_set(selected)


def _leading(context: Context, targets: Targets) -> list[int]:
    """The places of the targets that no other one turns, as its parent or its mirror image."""
    children_stay = context.mode == "OBJECT" and context.tool_settings.use_transform_skip_children
    places = np.flatnonzero((nearest_above(targets) < 0) | children_stay).tolist()
    active = active_target(context)
    places.sort(key=lambda place: targets.items[place] != active)  # of a pair, the active leads
    leading = []
    mirrored = set()
    for place in places:
        target = targets.items[place]
        rig = owner(target)
        if (rig, target.name) not in mirrored:
            leading.append(place)
        if isinstance(target, PoseBone) and rig.pose and rig.pose.use_mirror_x:
            mirrored.add((rig, bpy.utils.flip_name(target.name)))
    return leading


def _rotate(context: Context, axis: Array, pivot: Array | None, angle: float) -> None:
    # Rotate gives channels the short way round, so whole turns take steps of under half a turn.
    keeps_turns = not is_editing(context) and not _is_proportional(context)
    steps = int(abs(angle) / math.pi) + 1 if keeps_turns else 1
    with _settings(context, axis, pivot) as options:
        for _ in range(steps):
            update()
            result = bpy.ops.transform.rotate(value=angle / steps, **options)
            if result != {"FINISHED"} and is_editing(context):
                raise RotationError("Select the elements to turn")


@contextmanager
def _settings(context: Context, axis: Array, pivot: Array | None) -> Iterator[dict[str, Any]]:
    """Rotate's properties for this line, with the scene set up for them. No pivot is the median."""
    tools = context.tool_settings
    options = {
        "orient_axis": "Z",
        "orient_type": "GLOBAL",
        "orient_matrix": Vector(axis.tolist()).to_track_quat("Z", "Y").to_matrix(),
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

        # The header's Individual Origins would win over the centre that is given.
        override(tools, "transform_pivot_point", "MEDIAN_POINT")
        if _only_locations(context) and context.region_data is None:
            # Outside a viewport Rotate overlooks this option, but it respects locks.
            reached = selected_targets(context)
            if _is_proportional(context):
                reached = context.editable_objects or ()
            for target in reached:
                override(target, "lock_rotation", (True, True, True))
                override(target, "lock_rotation_w", True)
        with _transforming(context):
            yield options


@contextmanager
def _transforming(context: Context) -> Iterator[None]:
    """Lets Blender's transform operators run, and passes their refusals on."""
    is_pencil = context.mode in ("EDIT_GREASE_PENCIL", "EDIT_GPENCIL")
    needs_viewport = is_pencil and context.region_data is None
    try:
        with _viewport_header(context) if needs_viewport else nullcontext():
            yield
    except RuntimeError as error:
        raise RotationError(str(error).removeprefix("Error: ").strip()) from None


def _viewport_header(context: Context) -> AbstractContextManager[object]:
    """With no window, Blender 4.3 crashes outside a viewport, and in its main region too."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                header = next(region for region in area.regions if region.type == "HEADER")
                return context.temp_override(window=window, area=area, region=header)
    raise RotationError("Turning Grease Pencil needs a 3D Viewport in the workspace")


def _is_small_part_of_large_mesh(context: Context) -> bool:
    """Rotate updates just the normals near the selection, where Python must update them all."""
    edited = [obj.data for obj in edited_objects(context)]
    if len(edited) != 1 or not isinstance(edited[0], Mesh):
        return False
    total = len(bmesh.from_edit_mesh(edited[0]).verts)
    return total > LARGE_MESH and 0 < edited[0].total_vert_sel < SMALL_PART * total


def _is_proportional(context: Context) -> bool:
    if context.mode == "OBJECT":
        return context.tool_settings.use_proportional_edit_objects
    has_it = is_editing(context) and context.mode != "EDIT_ARMATURE"
    return has_it and context.tool_settings.use_proportional_edit


def _only_locations(context: Context) -> bool:
    has_it = context.mode in ("OBJECT", "POSE")
    return has_it and context.tool_settings.use_transform_pivot_point_align
