"""What parents contribute to a target's matrix.

A target's world matrix is `carrier @ rotation @ scale`. A scale of zero anywhere in the chain would
erase the rotation, so the matrices here are *solid*: such a scale counts as one.
"""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Curve, Object, PoseBone
from mathutils import Matrix

from ..core.inputs import Array
from ..core.matrices import SHORT_COLUMN, THIN, nearest_orthogonal, thickness, volume
from .channels import Rotations, locations, refuse_not_finite, scales
from .obstacles import active_constraints
from .targets import Group, Target, Targets, is_constrained, owner, parent_of

_IDENTITY = Matrix.Identity(4)
_FLAT = 1e-6  # a direction this much shorter than the longest is lost to rounding
_PARENTING_CONSTRAINTS = ("CHILD_OF", "ARMATURE", "FOLLOW_PATH")


class Carriers(NamedTuple):
    turning: Array  # orthogonal 3x3 matrices, for the rotation channels
    moving: Array  # 4x4 matrices, for the location channels


def solid_matrices(targets: Targets) -> Array:
    """World matrices as (targets, 4, 4). Raises RotationError for NaN or infinity."""
    matrices = targets.matrices()
    refuse_not_finite(targets, matrices)
    # A scale near zero erases the rotation from the matrix, so there the channels are read.
    thin = abs(thickness(matrices[:, :3, :3])) < THIN
    if thin.any():
        matrices[thin, :3, :3] = _rebuilt(targets.where(thin), matrices[thin, :3, :3])
        matrices[thin, 3] = 0, 0, 0, 1  # where Blender could not invert, it leaves all zeros
    return matrices


def own_scales(targets: Targets) -> Array:
    """The scale that follows the rotation in a solid matrix, as (targets, 3)."""
    scale = scales(targets)
    for group in targets.groups:
        if group.is_at_rest:
            scale[group.places] = 1
        elif group.armature:
            for place in group.aligned:
                # Such a bone inherits its parent's scale after its own rotation.
                inherited = _inherited_matrix(targets.bones[place])
                scale[place] *= np.linalg.norm(np.array(inherited), axis=0)
    scale[scale == 0] = 1
    return scale


def is_thin(matrix: Matrix) -> bool:
    """Much as `thickness` judges it, for one matrix and without numpy's cost per call."""
    axes = matrix.to_3x3()
    shortest, _, longest = sorted(abs(size) for size in axes.to_scale()[:])
    spanned = abs(axes.normalized().determinant())
    return spanned * min(longest, SHORT_COLUMN * shortest) <= THIN * longest


def unscaled_axes(targets: Targets) -> Array:
    """The targets' own axes in the world, free of their own scale."""
    return solid_matrices(targets)[:, :3, :3] / own_scales(targets)[:, None, :]


def carriers(targets: Targets) -> Array:
    """The 3x3 matrices that rotation channels act within."""
    result = np.empty((len(targets), 3, 3))
    for group in targets.groups:
        if group.armature:
            bones = Targets(group.items).bones
            in_armature = np.array([_bone_carrier(bone) for bone in bones], np.float64)
            result[group.places] = _solid(group.armature)[:3, :3] @ in_armature
        else:
            result[group.places] = _object_carriers(group)[:, :3, :3]
    return result


def location_carriers(targets: Targets) -> Array:
    """The 4x4 matrices that carry location channels to the world."""
    result = np.empty((len(targets), 4, 4))
    for group in targets.groups:
        if group.armature:
            bones = Targets(group.items).bones
            in_armature = np.array([_bone_location_carrier(bone) for bone in bones])
            result[group.places] = _solid(group.armature) @ in_armature
        else:
            result[group.places] = _object_carriers(group)
    return result


def seen_carriers(targets: Targets) -> Carriers:
    """Both carriers, with the constraints that act as a parent, such as Child Of."""
    turning = carriers(targets)
    moving = location_carriers(targets)
    is_adopted = np.array([_is_adopted(target) for target in targets])
    if is_adopted.any():
        adopted = targets.where(is_adopted)
        unconstrained = turning[is_adopted] @ Rotations.of(adopted).with_deltas
        added = unscaled_axes(adopted) @ np.linalg.inv(unconstrained)
        turning[is_adopted] = added @ turning[is_adopted]
        linear = added @ moving[is_adopted, :3, :3]
        offsets = (linear @ locations(adopted)[..., None])[..., 0]
        moving[is_adopted, :3, :3] = linear
        moving[is_adopted, :3, 3] = adopted.matrices()[:, :3, 3] - offsets
    return Carriers(nearest_orthogonal(turning), moving)


def has_carrier(target: Target) -> bool:
    return parent_of(target) is not None or _is_adopted(target)


def parent_matrices(targets: Targets) -> Array:
    """World matrices of what carries each target, without the parent inverse."""
    matrices = np.tile(np.eye(4), (len(targets), 1, 1))
    plain_parents: dict[int, Target] = {}
    for place, target in enumerate(targets):
        parent = parent_of(target)
        if parent is None:
            continue
        if isinstance(target, PoseBone) or follows_plainly(target):
            plain_parents[place] = parent
        else:
            matrices[place] = _attachment(target, parent)
    if plain_parents:
        matrices[list(plain_parents)] = solid_matrices(Targets(plain_parents.values()))
    return matrices


def mirror_signs(targets: Targets) -> Array:
    """For targets that something else mirrors: -1 for each axis that counts as mirrored."""
    accumulated: dict[Target | None, Array] = {None: np.ones(3)}

    def signs_above(target: Target) -> Array:
        unknown = []
        ancestor = parent_of(target)
        while ancestor is not None and ancestor not in accumulated:
            unknown.append(ancestor)
            ancestor = parent_of(ancestor)
        signs = accumulated[ancestor]
        for ancestor in reversed(unknown):
            signs = signs * _scale_signs(ancestor)
            accumulated[ancestor] = signs
        return signs

    def mirror_of(target: Target) -> Array:
        # If the parents have no mirror, a constraint has undone the target's own or added one.
        for signs in (signs_above(target), _scale_signs(target)):
            if signs.prod() < 0:
                return signs
        return np.array([-1, 1, 1])

    return np.array([mirror_of(target) for target in targets])


def _scale_signs(target: Target) -> Array:
    scale = np.multiply(target.scale[:], getattr(target, "delta_scale", 1))
    return np.where(scale < 0, -1, 1)


def _is_adopted(target: Target) -> bool:
    return any(each.type in _PARENTING_CONSTRAINTS for each in active_constraints(target))


def _solid(target: Target) -> Array:
    return solid_matrices(Targets([target]))[0]


def _rebuilt(targets: Targets, seen: Array) -> Array:
    """Solid 3x3 matrices from the channels, in place of the thin ones that are seen."""
    scale = own_scales(targets)[:, None, :]
    axes = carriers(targets) @ Rotations.of(targets).with_deltas
    for place in np.flatnonzero([is_constrained(target) for target in targets]):
        # Only the matrix knows what constraints did, and two directions of it are enough.
        left, spans, right = np.linalg.svd(seen[place] / scale[place])
        if spans[1] > _FLAT * spans[0]:
            if spans[2] < _FLAT * spans[0]:
                spans[2] = spans[1] * np.sign(np.linalg.det(left @ right @ axes[place]))
            axes[place] = (left * spans) @ right
    return axes * scale


def _object_carriers(objects: Group) -> Array:
    result = np.tile(np.eye(4), (len(objects.items), 1, 1))
    if objects.has_parent.any():
        children = Targets(objects.items).where(objects.has_parent)
        inverses = children.groups[0].matrices("matrix_parent_inverse").astype(np.float64)
        # Parenting to something flat can leave a flat inverse, which no longer holds a rotation.
        inverses[volume(inverses[:, :3, :3]) == 0, :3, :3] = np.eye(3)
        result[objects.has_parent] = parent_matrices(children) @ inverses
    return result


def follows_plainly(child: Object) -> bool:
    """Whether it hangs from its parent's matrix, and not from a bone, vertices or a path."""
    if child.parent_type != "OBJECT":
        return child.parent_type in ("ARMATURE", "LATTICE")
    parent = child.parent
    if parent is None or parent.type != "CURVE":
        return True
    return not (isinstance(parent.data, Curve) and parent.data.use_path)


def _attachment(child: Object, parent: Target) -> Array:
    """The matrix of the bone, vertices or path that an object hangs from."""
    if isinstance(parent, PoseBone):
        along = getattr(child, "parent_bone_head_tail_factor", 1)  # older versions use the tail
        offset = Matrix.Translation((0, parent.bone.length * along, 0))
        if parent.bone.use_relative_parent:
            offset = parent.bone.matrix_local.inverted()
        return _solid(parent) @ np.array(offset, np.float64)
    # Only Blender knows where vertices are after modifiers, and only for an evaluated child.
    depsgraph = bpy.context.view_layer.depsgraph
    evaluated = child if child.is_evaluated else child.evaluated_get(depsgraph)
    world = np.array(child.matrix_world, np.float64)
    local = np.array(evaluated.matrix_local, np.float64)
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
    if min(abs(volume(source)), abs(volume(image))) < _FLAT:
        return otherwise
    return image @ np.linalg.inv(source)


def _to_pose(bone: PoseBone, basis: Matrix, *, solid: bool = True) -> Matrix:
    """The matrix in armature space that the bone would have with these channels."""
    parent = bone.parent
    rest = bone.bone
    if parent is None:
        return rest.convert_local_to_pose(basis, rest.matrix_local)
    pose = parent.matrix
    if solid and is_thin(pose):
        pose = Matrix(np.linalg.solve(_solid(owner(bone)), _solid(parent)).tolist())
    return rest.convert_local_to_pose(
        basis, rest.matrix_local, parent_matrix=pose, parent_matrix_local=parent.bone.matrix_local
    )


def _inherited_matrix(bone: PoseBone) -> Matrix:
    # Inherit settings can give a bone a whole matrix under a flat parent, and then that one holds.
    matrix = _to_pose(bone, _IDENTITY, solid=False).to_3x3()
    return _to_pose(bone, _IDENTITY).to_3x3() if is_thin(matrix) else matrix


def _bone_carrier(bone: PoseBone) -> Matrix:
    """In armature space."""
    matrix = _inherited_matrix(bone)
    return matrix.normalized() if bone.bone.inherit_scale == "ALIGNED" else matrix


def _bone_location_carrier(bone: PoseBone) -> Array:
    # Inherit settings treat location apart from rotation, so see where each unit step leads.
    steps = (Matrix.Translation(step) for step in np.eye(4, 3).tolist())
    *ends, origin = np.array([_to_pose(bone, step).transposed()[3] for step in steps], np.float64)
    return np.column_stack([*(ends - origin), origin])
