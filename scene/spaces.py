"""The spaces that a rotation is read and written in."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from bpy.types import PoseBone

from ..core import RotationError
from ..core.inputs import Array, one_of
from ..core.matrices import moved_points, nearest_orthogonal, plain_rotations, transposed, volume
from .channels import Rotations
from .hierarchy import (
    carriers,
    location_carriers,
    mirror_signs,
    own_scales,
    parent_matrices,
    solid_matrices,
    unscaled_axes,
)
from .targets import Target, Targets, as_targets, is_one, label, owner

OBJECT_SPACES = ("WORLD", "PARENT", "OBJECT", "CHANNELS")
BONE_SPACES = ("ARMATURE", "REST", "REST_WORLD")
LOCAL_SPACES = ("PARENT", "REST", "CHANNELS")  # in which a parent's motion does not show


@dataclass(frozen=True)
class Space:
    """What rotations and positions are relative to. OBJECT needs a `reference`."""

    name: str = "WORLD"
    reference: Target | None = None

    @classmethod
    def checked(cls, name: str, reference: Target | None, targets: Targets) -> "Space":
        """Raises RotationError unless these targets have such a space."""
        name = one_of(name, OBJECT_SPACES + BONE_SPACES, "space")
        if reference is not None and name == "WORLD":
            name = "OBJECT"
        if name == "OBJECT" and not is_one(reference):
            raise RotationError("Choose the object or bone that the angles are relative to")
        if name != "OBJECT" and reference is not None:
            raise RotationError(f"Space {name} cannot be relative to another object as well")
        if name in BONE_SPACES:
            stray = next((item for item in targets if not isinstance(item, PoseBone)), None)
            if stray:
                raise RotationError(f"Space {name} is for pose bones; {label(stray)} is an object")
        return cls(name, reference)

    @property
    def references(self) -> Targets:
        return as_targets(self.reference or [])

    def from_world(self, targets: Targets, matrices: Array) -> Array:
        """Express 3x3 world matrices, one for each target, in this space."""
        match self.name:
            case "OBJECT":
                return transposed(WORLD.rotations(self.references)) @ matrices
            case "PARENT":
                axes = parent_matrices(targets)[:, :3, :3]
            case "ARMATURE":
                axes = solid_matrices(Targets([owner(bone) for bone in targets]))[:, :3, :3]
            case "REST":
                axes = carriers(targets)
            case "CHANNELS":
                deltas = Rotations.of(targets).deltas
                axes = carriers(targets) if deltas is None else carriers(targets) @ deltas
            case _:
                return matrices
        return np.linalg.solve(axes, matrices)

    def rest(self, targets: Targets) -> Array | None:
        """The rotations that count as none, where they are not the space's own axes."""
        if self.name != "REST_WORLD":
            return None
        armatures = solid_matrices(Targets([owner(bone) for bone in targets]))[:, :3, :3]
        rests = np.array([bone.bone.matrix_local for bone in targets.bones], np.float64)[:, :3, :3]
        return _unmirrored(targets, nearest_orthogonal(armatures @ rests))

    def rotations(self, targets: Targets) -> Array:
        """The rotations that are seen, as Blender last evaluated them."""
        if not len(targets):
            return np.empty((0, 3, 3))
        seen, unsolved = plain_rotations(self.axes(targets))
        if unsolved.any():
            hard = targets.where(unsolved)
            solid = self.from_world(hard, unscaled_axes(hard))
            seen[unsolved] = _unmirrored(hard, nearest_orthogonal(solid))
        rest = self.rest(targets)
        return seen if rest is None else seen @ transposed(rest)

    def positions(self, targets: Targets) -> Array:
        """The origins that are seen, as (targets, 3) in Blender units."""
        in_world = targets.matrices()[:, :3, 3]
        if self.name == "WORLD" or not len(targets):
            return in_world
        return moved_points(np.linalg.inv(self.to_world(targets)), in_world)

    def to_world(self, targets: Targets) -> Array:
        """For each target, the 4x4 matrix that carries a position in this space to the world."""
        matrices = np.tile(np.eye(4), (len(targets), 1, 1))
        match self.name:
            case "OBJECT":
                # The reference's scale is left out, so that distances stay true.
                matrices[:, :3, :3] = WORLD.rotations(self.references)
                matrices[:, :3, 3] = WORLD.positions(self.references)
            case "PARENT":
                return parent_matrices(targets)
            case "ARMATURE":
                return solid_matrices(Targets([owner(bone) for bone in targets]))
            case "REST" | "CHANNELS":
                matrices[:, :3, 3] = targets.read("delta_location", 3, bones=0)
                return location_carriers(targets) @ matrices
            case "REST_WORLD":
                armatures = solid_matrices(Targets([owner(bone) for bone in targets]))
                heads = np.array([bone.bone.head_local for bone in targets.bones], np.float64)
                matrices[:, :3, 3] = moved_points(armatures, heads)
        return matrices

    def channel_maps(self, targets: Targets, deltas: Array | None) -> tuple[Array, Array]:
        """`before` and `after`: but for constraints, channels show as `before @ them @ after`."""
        before = self.from_world(targets, carriers(targets))
        after = np.tile(np.eye(3), (len(targets), 1, 1))
        if not is_identity(before):
            before = nearest_orthogonal(before)
            after *= _handedness_signs(targets, before)
        if (rest := self.rest(targets)) is not None:
            after = after @ transposed(rest)
        return before if deltas is None else before @ deltas, after

    def axes(self, targets: Targets) -> Array:
        """The targets' own axes without their own scale. They may be sheared, mirrored or flat."""
        with np.errstate(all="ignore"):  # a target with NaN in it is named later
            unscaled = targets.matrices()[:, :3, :3] / own_scales(targets)[:, None, :]
        return self.from_world(targets, unscaled)


WORLD = Space()


def is_identity(matrices: Array) -> bool:
    """Whether all these 3x3 matrices do nothing, as for objects with no parent."""
    return bool((matrices == np.eye(3)).all())


def product(*factors: Array) -> Array:
    """Stacks of 3x3 matrices multiplied in turn. To skip the identity saves much on long stacks."""
    needed = [each for each in factors if not (is_identity(each[:1]) and is_identity(each))]
    return reduce(np.matmul, needed or factors[:1])


def _unmirrored(targets: Targets, orthogonal: Array) -> Array:
    return orthogonal * _handedness_signs(targets, orthogonal)


def _handedness_signs(targets: Targets, orthogonal: Array) -> Array:
    """Column signs that make rotations of these matrices."""
    signs = np.ones((len(targets), 1, 3))
    mirrored = volume(orthogonal) < 0
    if mirrored.any():
        signs[mirrored, 0] = mirror_signs(targets.where(mirrored))
    return signs
