"""Auto-keying, by the same settings as Blender's Rotate."""

from typing import Any

import bpy
from bpy.types import PoseBone

from ..channels import rotation_property
from ..evaluation import current_scene
from ..targets import Target, Targets, owner
from .actions import active_curves


def auto_key(targets: Targets, *, moved: bool) -> None:
    scene: Any = current_scene()
    tools, preferences = scene.tool_settings, bpy.context.preferences.edit
    if not tools.use_keyframe_insert_auto:
        return
    keying_set = scene.keying_sets_all.active if tools.use_keyframe_insert_keyingset else None
    flags = {
        "INSERTKEY_NEEDED": preferences.use_auto_keyframe_insert_needed and not keying_set,
        "INSERTKEY_VISUAL": preferences.use_visual_keying,
        "INSERTKEY_REPLACE": tools.auto_keying_mode == "REPLACE_KEYS",
        "INSERTKEY_CYCLE_AWARE": tools.use_keyframe_cycle_aware,
    }
    options = {flag for flag, chosen in flags.items() if chosen}

    def key(block: Any, path: str, index: int, group: str) -> None:
        block.keyframe_insert(
            path,
            index=index,
            frame=scene.frame_current_final,
            group=group,
            options=options,
            keytype=tools.keyframe_type,
        )

    if keying_set and keying_set.is_path_absolute:
        for path in keying_set.paths:
            index = -1 if path.use_entire_array else path.array_index
            key(path.id, path.data_path, index, path.group)
        return

    for target in targets:
        names = ["location", rotation_property(target.rotation_mode), "scale"]
        if flags["INSERTKEY_NEEDED"]:
            names = names[not moved : 2]
        paths = [(target.path_from_id(name), -1) for name in names]
        if keying_set:
            paths = _paths_of_keying_set(keying_set, target)
        elif preferences.use_keyframe_insert_available or flags["INSERTKEY_REPLACE"]:
            wanted, curves = dict(paths), active_curves(owner(target))
            paths = [(c.data_path, c.array_index) for c in curves if c.data_path in wanted]
        for path, index in paths:
            key(owner(target), path, index, group_name(target))


def group_name(target: Target) -> str:
    return target.name if isinstance(target, PoseBone) else "Object Transforms"


def _paths_of_keying_set(keying_set: Any, target: Target) -> list[tuple[str, int]]:
    """Ask a relative keying set what it keys on this one target."""
    keying_set.paths.clear()
    keying_set.type_info.generate(bpy.context, keying_set, target)
    return [
        (path.data_path, -1 if path.use_entire_array else path.array_index)
        for path in keying_set.paths
        if path.id == owner(target)
    ]
