"""Bones in Edit Mode."""

from collections.abc import Callable
from itertools import compress

import numpy as np
from bpy.types import Armature, EditBone, Object
from mathutils import Vector

from ...core.inputs import Array
from ...core.trigonometry import wrapped
from ..targets import bulk
from .points import data_of, moved


def selected_points(obj: Object) -> Array:
    armature = data_of(obj, Armature)
    return _ends(armature)[_selected(armature)]


def transform(obj: Object, matrix: Array) -> None:
    armature = data_of(obj, Armature)
    bones = armature.edit_bones
    selected = _selected(armature)
    is_touched = selected[:, 0] | selected[:, 1]
    touched = list(compress(bones, is_touched))
    old_axes = [(bone.y_axis.copy(), bone.z_axis.copy()) for bone in touched]
    old_rolls = bulk(bones, "roll", 1)[:, 0]

    # A bulk write, unlike assignment, does not drag connected and mirrored bones along.
    ends = _ends(armature)
    ends[selected] = moved(ends[selected], matrix)
    bones.foreach_set("head", ends[:, 0].ravel())
    bones.foreach_set("tail", ends[:, 1].ravel())

    is_whole = (selected[:, 0] & selected[:, 1])[is_touched]
    for bone, whole, (y_axis, z_axis) in zip(touched, is_whole, old_axes, strict=True):
        if whole:
            bone.align_roll(Vector(matrix[:3, :3] @ z_axis))
        else:  # one end has moved, so the bone swings without twisting
            bone.align_roll(y_axis.rotation_difference(bone.y_axis) @ z_axis)
    # Of the rolls that are whole turns apart, keep the one nearest to the old.
    rolls = bulk(bones, "roll", 1)[:, 0]
    rolls[is_touched] = (old_rolls + wrapped(rolls - old_rolls))[is_touched]
    bones.foreach_set("roll", rolls)
    if armature.use_mirror_x:
        for bone in touched:
            bone.roll = bone.roll  # any assignment makes Blender mirror the bone
    armature.update_tag()


def snapshot(obj: Object) -> Callable[[], None]:
    armature = data_of(obj, Armature)
    widths = {"head": 3, "tail": 3, "roll": 1}
    saved = {name: bulk(armature.edit_bones, name, width) for name, width in widths.items()}

    def restore() -> None:
        for name, values in saved.items():
            armature.edit_bones.foreach_set(name, values.ravel())
        armature.update_tag()

    return restore


def _ends(armature: Armature) -> Array:
    """Heads and tails, as (bones, 2, 3)."""
    return np.stack([bulk(armature.edit_bones, end, 3) for end in ("head", "tail")], axis=1)


def _selected(armature: Armature) -> Array:
    """Heads and tails that move, as (bones, 2). A connected bone's head is its parent's tail."""
    bones = armature.edit_bones
    heads = {bone.name: bone.select_head and _is_free(bone) for bone in bones}
    tails = {bone.name: bone.select_tail and _is_free(bone) for bone in bones}
    joints = [(bone.parent, bone) for bone in bones if bone.use_connect and bone.parent]
    for parent, child in joints:
        if heads[child.name] and not parent.lock:
            tails[parent.name] = True
    for parent, child in joints:
        heads[child.name] = tails[parent.name]
    return np.array([list(heads.values()), list(tails.values())], bool).T


def _is_free(bone: EditBone) -> bool:
    shown = not bone.collections or any(group.is_visible_effectively for group in bone.collections)
    return shown and not bone.hide and not bone.lock
