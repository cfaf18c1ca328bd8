"""Objects and pose bones as one batch, with bulk access to their properties."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias, TypeGuard, cast

import bpy
import numpy as np
from bpy.types import Armature, Object, PoseBone, bpy_prop_collection
from mathutils import Matrix
from numpy.typing import DTypeLike

from ..core import RotationError
from ..core.channels import MODES
from ..core.inputs import Array

Target: TypeAlias = Object | PoseBone
OneOrMany: TypeAlias = Target | Iterable[Target]
BlenderList: TypeAlias = "bpy_prop_collection[Any]"

# Fetching a property for a whole collection costs about as much as for 1 in 64 of its items.
BULK_RATIO = 64


def owner(target: Target) -> Object:
    """The object that holds the target's animation: itself, or a bone's armature."""
    return cast(Object, target.id_data)


def bones_of(obj: Object) -> list[PoseBone]:
    return list(obj.pose.bones) if obj.pose else []


def label(target: Target) -> str:
    """How messages and reports name a target."""
    if isinstance(target, PoseBone):
        return f'Bone "{target.name}" of "{owner(target).name}"'
    return f'"{target.name}"'


def parent_of(target: Target) -> Target | None:
    """What carries the target: a parent object or bone, or a root bone's armature."""
    if isinstance(target, PoseBone):
        return target.parent or owner(target)
    parent = target.parent
    if parent and parent.pose and target.parent_type == "BONE":
        return parent.pose.bones.get(target.parent_bone, parent)
    return parent


def world_matrix(target: Target) -> Matrix:
    """A copy, as Blender last evaluated it."""
    world = owner(target).matrix_world
    return world @ target.matrix if isinstance(target, PoseBone) else world.copy()


def place_of(target: Target) -> Array:
    return np.array(world_matrix(target).translation[:])


def is_constrained(target: Target) -> bool:
    """Whether anything but its channels and its parents may place the target."""
    if len(target.constraints):
        return True
    return target.is_in_ik_chain if isinstance(target, PoseBone) else bool(target.rigid_body)


def is_one(targets: object) -> TypeGuard[Target]:
    return isinstance(targets, Object | PoseBone)


def as_targets(targets: OneOrMany) -> "Targets":
    """What a caller passed, as a batch. Raises RotationError for anything that is no target."""
    if isinstance(targets, Targets):
        return targets
    if is_one(targets):
        return Targets([targets])
    if isinstance(targets, str) or not isinstance(targets, Iterable):
        stray = targets
    else:
        batch = Targets(targets)
        if batch.types <= {Object, PoseBone}:
            return batch
        stray = next(item for item in batch if not is_one(item))
    raise RotationError(f"A target must be an object or a pose bone, not {stray!r:.60}")


def unique_targets(targets: OneOrMany) -> "Targets":
    """As `as_targets`, with each target only once."""
    return Targets(dict.fromkeys(as_targets(targets)))


class Targets:
    """A list of targets. Call `refresh` after objects or bones are added, removed or renamed."""

    def __init__(self, items: Iterable[Target]) -> None:
        self.items = list(items)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Target]:
        return iter(self.items)

    @property
    def bones(self) -> list[PoseBone]:
        """The items, where the caller knows them all to be bones."""
        return cast(list[PoseBone], self.items)

    @property
    def objects(self) -> list[Object]:
        """The items, where the caller knows them all to be objects."""
        return cast(list[Object], self.items)

    def refresh(self) -> None:
        vars(self).pop("groups", None)

    def where(self, mask: Array) -> "Targets":
        if mask.all():
            return self
        return Targets([self.items[place] for place in np.flatnonzero(mask).tolist()])

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.items))

    @cached_property
    def groups(self) -> list["Group"]:
        """The objects, and the bones of each armature."""
        if not self.items:
            return []
        if PoseBone not in self.types:
            return [Group(None, self.items, slice(None))]
        places_by_armature: dict[Object | None, list[int]] = {}
        for place, item in enumerate(self.items):
            armature = owner(item) if isinstance(item, PoseBone) else None
            places_by_armature.setdefault(armature, []).append(place)
        return [
            Group(armature, [self.items[place] for place in places], np.array(places))
            for armature, places in places_by_armature.items()
        ]

    def read(
        self,
        name: str,
        width: int,
        dtype: DTypeLike = np.float32,
        *,
        bones: float | Sequence[float] | None = None,
    ) -> Array:
        """A property as rows. `bones` stands in for one that only objects have."""
        rows = np.empty((len(self), width), np.float64 if dtype is np.float32 else dtype)
        for group in self.groups:
            if group.armature and bones is not None:
                rows[group.places] = bones
            else:
                rows[group.places] = group.read(name, width, dtype)
        return rows

    def matrices(self) -> Array:
        """World matrices as Blender last evaluated them."""
        matrices = np.empty((len(self), 4, 4))
        for group in self.groups:
            if group.armature:
                world = np.array(group.armature.matrix_world, np.float64)
                matrices[group.places] = world @ group.matrices("matrix")
            else:
                matrices[group.places] = group.matrices("matrix_world")
        return matrices

    def by_mode(self) -> list[tuple[str, Array]]:
        """Each rotation mode in use, with a mask of the targets that are in it."""
        modes = np.empty(len(self), np.int32)
        for group in self.groups:
            if group.rows is None:
                modes[group.places] = [MODES.index(item.rotation_mode) for item in group.items]
            else:
                # Blender numbers the modes as MODES does, with axis-angle at -1.
                modes[group.places] = group.read("rotation_mode", 1, np.int32)[:, 0] % len(MODES)
        return [(MODES[mode], modes == mode) for mode in np.flatnonzero(np.bincount(modes))]


class Group:
    """Targets that are all in one collection: the file's objects, or one armature's bones.

    `places` says where they are in their batch. `rows` says where they are in the collection, and
    is None where reading them one by one is quicker.
    """

    def __init__(self, armature: Object | None, items: list[Target], places: Array | slice) -> None:
        self.armature = armature
        self.items = items
        self.places = places
        self.collection: BlenderList = bpy.data.objects
        if armature and armature.pose:
            self.collection = armature.pose.bones
        self.rows: Array | slice | None = None
        self.total = 0
        # A player's stand-ins for objects are not among the file's own.
        if len(items) > 1 and (armature or not owner(items[0]).is_evaluated):
            self.total = len(self.collection)  # which Blender counts one by one
            if self.total <= len(items) * BULK_RATIO:
                self.rows = self._rows()

    def read(self, name: str, width: int, dtype: DTypeLike) -> Array:
        if self.rows is None:
            return np.array([getattr(item, name) for item in self.items], dtype).reshape(-1, width)
        everything = bulk(self.collection, name, width, dtype, self.total)
        return everything if isinstance(self.rows, slice) else everything.take(self.rows, axis=0)

    def matrices(self, name: str) -> Array:
        matrices = self.read(name, 16, np.float32).reshape(-1, 4, 4)
        return matrices if self.rows is None else matrices.swapaxes(1, 2)  # bulk is column-major

    def write(self, name: str, values: Array) -> None:
        """Store rows of floats. The caller sees to it that Blender is told of the change."""
        if self.rows is None:
            assign(self.items, name, values)
        else:
            everything = bulk(self.collection, name, values.shape[1], count=self.total)
            everything[self.rows] = values
            self.collection.foreach_set(name, everything.ravel())

    @property
    def is_at_rest(self) -> bool:
        """Whether these are bones that their armature holds in Rest Position."""
        data = self.armature and self.armature.data
        return isinstance(data, Armature) and data.pose_position == "REST"

    @cached_property
    def session_uids(self) -> Array:
        return np.fromiter(map(attrgetter("session_uid"), self.items), np.int32, len(self.items))

    @cached_property
    def aligned(self) -> list[int]:
        """The places of bones that inherit scale along their own axes."""
        inheritance = map(attrgetter("bone.inherit_scale"), self.items)
        is_aligned = np.array([how == "ALIGNED" for how in inheritance])
        return np.asarray(self.places)[is_aligned].tolist()

    @cached_property
    def has_parent(self) -> Array:
        return np.array([item.parent is not None for item in self.items])

    def _rows(self) -> Array | slice:
        if len(self.items) == self.total and self.items == self.collection.values():
            return slice(None)
        if self.armature:
            row_of = {name: row for row, name in enumerate(self.collection.keys())}
            return np.array([row_of[bone.name] for bone in self.items])
        uids = bulk(self.collection, "session_uid", 1, np.int32, self.total)[:, 0]
        lowest = uids.min()
        row_of_uid = np.empty(uids.max() - lowest + 1, np.int32)
        row_of_uid[uids - lowest] = np.arange(len(uids))
        return row_of_uid[self.session_uids - lowest]


def bulk(
    collection: BlenderList, name: str, width: int, dtype: DTypeLike = np.float32, count: int = 0
) -> Array:
    """One property of every item of a Blender collection, as rows."""
    rows = np.empty((count or len(collection), width), dtype)
    collection.foreach_get(name, rows.ravel())
    return rows


def assign(items: Iterable[object], name: str, values: Array) -> None:
    for item, row in zip(items, values.tolist(), strict=True):
        setattr(item, name, row)
