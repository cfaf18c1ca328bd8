"""What parents contribute to a target's matrix.

A target's world matrix is `carrier @ rotation @ scale`. A scale of zero anywhere in the chain would
erase the rotation, so the matrices here are *solid*: such a scale counts as one.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ..core.inputs import Array
from ..core.matrices import THIN, thickness, volume
from .channels import Rotations, refuse_not_finite, scales
from .targets import Group, Target, Targets, is_constrained, owner, parent_of

_IDENTITY = Matrix.Identity(4)


def solid_matrices(targets: Targets) -> Array:
    matrices = targets.matrices()
    refuse_not_finite(targets, matrices)
    thin = abs(thickness(matrices[:, :3, :3])) < THIN  # there the channels know better
    if thin.any():
        matrices[thin, :3, :3] = _rebuilt(targets.where(thin), matrices[thin, :3, :3])
        matrices[thin, 3] = 0, 0, 0, 1  # where Blender could not invert, it leaves all zeros
    return matrices


def own_scales(targets: Targets) -> Array:
    """The scale that follows the rotation in a solid matrix."""
    scale = scales(targets)
    for group in targets.groups:
        if group.armature and group.armature.data.pose_position == "REST":
            scale[group.places] = 1
        elif group.armature:
            for place in group.aligned:
                scale[place] *= _bone_carrier(targets.items[place])[1]
    scale[scale == 0] = 1
    return scale


def is_thin(matrix: Matrix) -> bool:
    """Much as `thickness` judges it, for one matrix and without numpy's cost per call."""
    axes = matrix.to_3x3()
    shortest, _, longest = sorted(abs(size) for size in axes.to_scale()[:])
    return abs(axes.normalized().determinant()) * min(longest, 100 * shortest) <= THIN * longest


def unscaled_axes(targets: Targets) -> Array:
    """The targets' own axes in the world, free of their own scale."""
    return solid_matrices(targets)[:, :3, :3] / own_scales(targets)[:, None, :]


def carriers(targets: Targets) -> Array:
    """The 3x3 matrices that rotation channels act within."""
    result = np.empty((len(targets), 3, 3))
    for group in targets.groups:
        if group.armature:
            in_armature = np.array([_bone_carrier(bone)[0] for bone in group.items], np.float64)
            result[group.places] = _solid(group.armature)[:3, :3] @ in_armature
        else:
            result[group.places] = _object_carriers(group)[:, :3, :3]
    return result


def location_carriers(targets: Targets) -> Array:
    """The 4x4 matrices that carry location channels to the world."""
    result = np.empty((len(targets), 4, 4))
    for group in targets.groups:
        if group.armature:
            in_armature = np.array([_bone_location_carrier(bone) for bone in group.items])
            result[group.places] = _solid(group.armature) @ in_armature
        else:
            result[group.places] = _object_carriers(group)
    return result


def constraints_as_parent(targets: Targets) -> Array:
    """What constraints add to the carriers, if they act as a parent does (Child Of, Armature)."""
    return unscaled_axes(targets) @ np.linalg.inv(
        carriers(targets) @ Rotations.of(targets).with_deltas
    )


def parent_matrices(targets: Targets) -> Array:
    """World matrices of what carries each target, without the parent inverse."""
    matrices = np.tile(np.eye(4), (len(targets), 1, 1))
    plain, parents = [], []
    for place, target in enumerate(targets):
        parent = parent_of(target)
        if parent is None:
            continue
        if isinstance(target, PoseBone) or _follows_plainly(target, parent):
            plain.append(place)
            parents.append(parent)
        else:
            matrices[place] = _attachment(target, parent)
    if plain:
        matrices[plain] = solid_matrices(Targets(parents))
    return matrices


def mirror_signs(targets: Targets) -> Array:
    """For targets that something else mirrors: which of their axes count as the mirrored ones."""
    inherited: dict[Target | None, Array] = {None: np.ones(3)}

    def own(target: Target) -> Array:
        scale = np.multiply(target.scale[:], getattr(target, "delta_scale", 1))
        return np.where(scale < 0, -1, 1)

    def above(target: Target) -> Array:
        chain: list[Any] = [parent_of(target)]
        while chain[-1] not in inherited:
            chain.append(parent_of(chain[-1]))
        signs = inherited[chain.pop()]
        for ancestor in reversed(chain):
            signs = inherited[ancestor] = signs * own(ancestor)
        return signs

    # Failing the parents, a constraint has undone the target's own mirror or brought in another.
    options = [(above(target), own(target), np.array([-1, 1, 1])) for target in targets]
    return np.array([next(signs for signs in choice if signs.prod() < 0) for choice in options])


def _solid(target: Target) -> Array:
    return solid_matrices(Targets([target]))[0]


def _rebuilt(targets: Targets, seen: Array) -> Array:
    scale = own_scales(targets)[:, None, :]
    rebuilt = carriers(targets) @ Rotations.of(targets).with_deltas * scale
    for place in np.flatnonzero([is_constrained(target) for target in targets]):
        # Only the matrix knows what constraints did, and two directions of it are enough.
        u, spans, vt = np.linalg.svd(seen[place] / scale[place])
        if spans[1] > 1e-6 * spans[0]:
            if spans[2] < 1e-6 * spans[0]:
                spans[2] = spans[1] * np.sign(np.linalg.det(u @ vt @ (rebuilt / scale)[place]))
            rebuilt[place] = (u * spans) @ vt * scale[place]
    return rebuilt


def _object_carriers(objects: Group) -> Array:
    result, has_parent = np.tile(np.eye(4), (len(objects.items), 1, 1)), objects.has_parent
    if has_parent.any():
        children = Targets(objects.items).where(has_parent)
        inverses = children.groups[0].matrices("matrix_parent_inverse").astype(np.float64)
        # Parenting to something flat can leave a flat inverse, which no longer holds a rotation.
        inverses[volume(inverses[:, :3, :3]) == 0, :3, :3] = np.eye(3)
        result[has_parent] = parent_matrices(children) @ inverses
    return result


def _follows_plainly(child: Object, parent: Any) -> bool:
    if child.parent_type == "OBJECT":
        return parent.type != "CURVE" or not parent.data.use_path
    return child.parent_type in ("ARMATURE", "LATTICE")


def _attachment(child: Object, parent: Target) -> Array:
    """The matrix of the bone, vertices or path that an object hangs from."""
    if isinstance(parent, PoseBone):
        bone: Any = parent.bone
        along = getattr(child, "parent_bone_head_tail_factor", 1)  # older versions use the tail
        offset = Matrix.Translation((0, bone.length * along, 0))
        if bone.use_relative_parent:
            offset = bone.matrix_local.inverted()
        return _solid(parent) @ np.array(offset, np.float64)
    # Only Blender knows where vertices are after modifiers, and only for an evaluated child.
    depsgraph = bpy.context.view_layer.depsgraph
    evaluated = child if child.is_evaluated else child.evaluated_get(depsgraph)
    world, local = (np.array(m, np.float64) for m in (child.matrix_world, evaluated.matrix_local))
    matrix = np.eye(4)
    if child.parent_type != "VERTEX":
        matrix[:3, :3] = _map_between(local[:3, :3], world[:3, :3], _solid(parent)[:3, :3])
    matrix[:3, 3] = world[:3, 3] - matrix[:3, :3] @ local[:3, 3]
    return matrix


def _map_between(source: Array, image: Array, otherwise: Array) -> Array:
    """The matrix that takes one set of axes to another; a missing third axis is their normal."""
    lengths = np.linalg.norm(source, axis=0)
    if np.count_nonzero(lengths) == 2:
        missing = int(np.argmin(lengths))
        for axes in (source, image):
            axes[:, missing] = np.cross(axes[:, missing - 2], axes[:, missing - 1])
    if min(abs(volume(source)), abs(volume(image))) < 1e-6:
        return otherwise
    return image @ np.linalg.inv(source)


def _to_pose(bone: Any, basis: Matrix, *, solid: bool = True) -> Matrix:
    parent, rest = bone.parent, bone.bone
    if parent is None:
        return rest.convert_local_to_pose(basis, rest.matrix_local)
    pose = parent.matrix
    if solid and is_thin(pose):
        pose = Matrix(np.linalg.solve(_solid(owner(bone)), _solid(parent)).tolist())
    return rest.convert_local_to_pose(
        basis, rest.matrix_local, parent_matrix=pose, parent_matrix_local=parent.bone.matrix_local
    )


def _bone_carrier(bone: Any) -> tuple[Matrix, Any]:
    """The carrier in armature space, and the scale that an aligned bone inherits after its turn."""
    # Inherit settings can give a bone a whole carrier under a flat parent, and then that one holds.
    carrier = _to_pose(bone, _IDENTITY, solid=False).to_3x3()
    if is_thin(carrier):
        carrier = _to_pose(bone, _IDENTITY).to_3x3()
    if bone.bone.inherit_scale != "ALIGNED":
        return carrier, 1
    return carrier.normalized(), [column.length for column in carrier.transposed()]


def _bone_location_carrier(bone: PoseBone) -> Array:
    # Inherit settings treat location apart from rotation, so see where each unit step leads.
    steps = (Matrix.Translation(step) for step in np.eye(4, 3).tolist())
    *ends, origin = np.array([_to_pose(bone, step).transposed()[3] for step in steps], np.float64)
    return np.column_stack([*(ends - origin), origin])
