"""Bones in Edit Mode."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.inputs import Array
from ...core.trigonometry import wrapped
from ..targets import bulk
from .points import moved


def selected_points(obj: Any) -> Array:
    bones = obj.data.edit_bones
    return _ends(bones)[_selected(bones)]


def transform(obj: Any, matrix: Array) -> None:
    bones = obj.data.edit_bones
    ends, selected = _ends(bones), _selected(bones)
    touched = [
        (bone, whole, bone.y_axis.copy(), bone.z_axis.copy(), bone.roll)
        for bone, some, whole in zip(bones, selected.sum(1) > 0, selected.sum(1) == 2, strict=True)
        if some
    ]
    # A bulk write, unlike assignment, does not drag connected and mirrored bones along.
    ends[selected] = moved(ends[selected], matrix)
    bones.foreach_set("head", ends[:, 0].ravel())
    bones.foreach_set("tail", ends[:, 1].ravel())
    for bone, whole, y_axis, z_axis, _ in touched:
        if whole:
            bone.align_roll(Vector(matrix[:3, :3] @ z_axis))
        else:
            bone.align_roll(y_axis.rotation_difference(bone.y_axis) @ z_axis)
    rolls = bulk(bones, "roll", 1)[:, 0]
    before = np.array([state[-1] for state in touched])
    rolls[selected.any(1)] = before + wrapped(rolls[selected.any(1)] - before)
    bones.foreach_set("roll", rolls)
    if obj.data.use_mirror_x:
        for bone, *_ in touched:
            bone.roll = bone.roll  # which makes Blender mirror the bone
    obj.data.update_tag()


def snapshot(obj: Any) -> Callable[[], None]:
    bones = obj.data.edit_bones
    saved = {
        name: bulk(bones, name, width) for name, width in (("head", 3), ("tail", 3), ("roll", 1))
    }

    def restore() -> None:
        for name, values in saved.items():
            bones.foreach_set(name, values.ravel())
        obj.data.update_tag()

    return restore


def _ends(bones: Any) -> Array:
    return np.stack([bulk(bones, "head", 3), bulk(bones, "tail", 3)], axis=1)


def _selected(bones: Any) -> Array:
    """Heads and tails that move. A connected bone's head is its parent's tail."""

    def free(bone: Any) -> bool:
        shown = not bone.collections or any(c.is_visible_effectively for c in bone.collections)
        return shown and not bone.hide and not bone.lock

    tails = {bone.name: bone.select_tail and free(bone) for bone in bones}
    heads = {}
    for bone in bones:
        heads[bone.name] = bone.select_head and free(bone)
        if bone.use_connect and bone.parent and heads[bone.name] and not bone.parent.lock:
            tails[bone.parent.name] = True
    for bone in bones:
        if bone.use_connect and bone.parent:
            heads[bone.name] = tails[bone.parent.name]
    return np.array([list(heads.values()), list(tails.values())], bool).T
