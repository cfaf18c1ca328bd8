"""Auto-keying, by the same settings as Blender's Rotate."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

import bpy
import numpy as np
from bpy.types import ID, FCurve, KeyingSet, KeyingSetPath, PoseBone

from ...core.inputs import Array
from ..channels import rotation_property
from ..evaluation import current_scene
from ..targets import Target, Targets, bulk, owner
from .actions import clip_of

_Flag = Literal[
    "INSERTKEY_NEEDED", "INSERTKEY_VISUAL", "INSERTKEY_REPLACE", "INSERTKEY_CYCLE_AWARE"
]
WHOLE_ARRAY = -1
# What Python's `keyframe_insert` gives a key, whatever the preferences say.
PLAIN_KEY = ("BEZIER", "AUTO_CLAMPED")


@dataclass
class _Key:
    """A key to insert."""

    block: ID
    path: str
    index: int
    group: str
    visual: bool
    only_needed: bool


def auto_key(targets: Targets, *, moved: bool) -> None:
    """Key targets that have just been turned, and `moved` too, if auto-keying is on."""
    scene = current_scene()
    tools = scene.tool_settings
    if not tools.use_keyframe_insert_auto or not len(targets):
        return
    keying_set = scene.keying_sets_all.active if tools.use_keyframe_insert_keyingset else None
    if keying_set is None:
        keys = _keys_of_transforms(targets, moved)
    elif keying_set.is_path_absolute:
        keys = _keys_of_keying_set(keying_set)
    else:
        keys = [key for target in targets for key in _keys_for_target(keying_set, target)]
    with _preferred_interpolation({key.block for key in keys}):
        for key in keys:
            _insert(key)


def group_name(target: Target) -> str:
    return target.name if isinstance(target, PoseBone) else "Object Transforms"


def _keys_of_transforms(targets: Targets, moved: bool) -> list[_Key]:
    preferences = bpy.context.preferences.edit
    visual = preferences.use_visual_keying
    only_needed = preferences.use_auto_keyframe_insert_needed
    only_animated = preferences.use_keyframe_insert_available or _only_replaces()
    animated = {
        (obj, curve.data_path, curve.array_index)
        for obj in set(map(owner, targets))
        for curve in _curves(obj)
    }
    keys = []
    for target in targets:
        names = [rotation_property(target.rotation_mode)]
        if moved or not only_needed:
            names.insert(0, "location")
        if not only_needed:
            names.append("scale")
        block = owner(target)
        group = group_name(target)
        for path in map(target.path_from_id, names):
            indices = [WHOLE_ARRAY]
            if only_animated:
                indices = [index for index in range(4) if (block, path, index) in animated]
            keys += [_Key(block, path, index, group, visual, only_needed) for index in indices]
    return keys


def _keys_for_target(keying_set: KeyingSet, target: Target) -> list[_Key]:
    """Ask a keying set that follows the selection what it keys on this one target."""
    assert keying_set.type_info is not None
    keying_set.paths.clear()
    try:
        keying_set.type_info.generate(bpy.context, keying_set, target)
    except AttributeError:  # it is for another kind of target, as Whole Character is for bones
        return []
    return _keys_of_keying_set(keying_set)


def _keys_of_keying_set(keying_set: KeyingSet) -> list[_Key]:
    preferences = bpy.context.preferences.edit
    keys = []
    for path in keying_set.paths:
        if path.id is None:  # it has been deleted
            continue
        groups = {"NAMED": path.group, "KEYINGSET": keying_set.bl_label, "NONE": ""}
        index = WHOLE_ARRAY if path.use_entire_array else path.array_index
        visual = _option("visual", preferences.use_visual_keying, keying_set, path)
        needed = _option("needed", preferences.use_keyframe_insert_needed, keying_set, path)
        keys.append(_Key(path.id, path.data_path, index, groups[path.group_method], visual, needed))
    return keys


def _option(name: str, preference: bool, keying_set: KeyingSet, path: KeyingSetPath) -> bool:
    """A path may override its keying set, which may override the preferences."""
    for level in (path, keying_set):
        if getattr(level, f"use_insertkey_override_{name}"):
            return getattr(level, f"use_insertkey_{name}")
    return preference


def _only_replaces() -> bool:
    return current_scene().tool_settings.auto_keying_mode == "REPLACE_KEYS"


def _insert(key: _Key) -> None:
    scene = current_scene()
    flags: dict[_Flag, bool] = {
        "INSERTKEY_NEEDED": key.only_needed,
        "INSERTKEY_VISUAL": key.visual,
        "INSERTKEY_REPLACE": _only_replaces(),
        "INSERTKEY_CYCLE_AWARE": scene.tool_settings.use_keyframe_cycle_aware,
    }
    group = {"group": key.group} if key.group else {}  # an empty name would make a group
    # Like Rotate, pass over a path that leads nowhere or cannot be keyed.
    with suppress(TypeError, RuntimeError):
        key.block.keyframe_insert(
            key.path,
            index=key.index,
            frame=scene.frame_current_final,
            options={flag for flag, is_on in flags.items() if is_on},
            keytype=scene.tool_settings.keyframe_type,
            **group,
        )


@contextmanager
def _preferred_interpolation(blocks: set[ID]) -> Iterator[None]:
    """Give the keys that are added meanwhile the default interpolation and handles."""
    preferences = bpy.context.preferences.edit
    interpolation = preferences.keyframe_new_interpolation_type
    handles = preferences.keyframe_new_handle_type
    if (interpolation, handles) == PLAIN_KEY:
        yield
        return
    before = {block: _key_times(block) for block in blocks}
    yield
    for block in blocks:
        for curve in _curves(block):
            points = curve.keyframe_points
            old_times = before[block].get((curve.data_path, curve.array_index), ())
            if len(points) == len(old_times):
                continue
            is_new = ~np.isin(bulk(points, "co", 2)[:, 0], old_times)
            for place in np.flatnonzero(is_new).tolist():
                point = points[place]
                point.handle_left_type = point.handle_right_type = handles
                # From its third key on, a curve carries on as it was. Switches are always stepped.
                if len(points) <= 2 and point.interpolation == "BEZIER":
                    point.interpolation = interpolation
            curve.update()


def _key_times(block: ID) -> dict[tuple[str, int], Array]:
    """The times of the keys on each of the block's curves, by path and index."""
    return {
        (curve.data_path, curve.array_index): bulk(curve.keyframe_points, "co", 2)[:, 0]
        for curve in _curves(block)
    }


def _curves(block: ID) -> list[FCurve]:
    clip = clip_of(getattr(block, "animation_data", None))
    return clip.curves if clip else []
