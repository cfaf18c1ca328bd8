"""Objects and pose bones as one batch, with bulk access to their properties."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ..core import RotationError
from ..core.channels import MODES
from ..core.inputs import Array

Target: TypeAlias = Object | PoseBone
OneOrMany: TypeAlias = Target | Iterable[Target]

# Fetching a property for a whole collection costs about as much as for 1 in 64 of its items.
BULK_RATIO = 64


def owner(target: Target) -> Object:
    """The object that holds the target's animation: itself, or a bone's armature."""
    return target.id_data  # pyright: ignore[reportReturnType]


def label(target: Target) -> str:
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


def is_one(targets: object) -> bool:
    return isinstance(targets, Object | PoseBone)


def as_targets(targets: OneOrMany) -> "Targets":
    if isinstance(targets, Targets):
        return targets
    many = isinstance(targets, Iterable) and not isinstance(targets, str) and not is_one(targets)
    items: list[Any] = list(targets) if many else [targets]  # pyright: ignore[reportArgumentType]
    targets = Targets(items)
    if not targets.types <= {Object, PoseBone}:
        stray = next(item for item in items if not is_one(item))
        raise RotationError(f"A target must be an object or a pose bone, not {stray!r:.60}")
    return targets


class Targets:
    """A list of targets. Call `refresh` after objects or bones are added, removed or renamed."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def refresh(self) -> None:
        vars(self).pop("groups", None)

    def where(self, mask: Array) -> "Targets":
        return self if mask.all() else Targets([self.items[i] for i in np.flatnonzero(mask)])

    @cached_property
    def types(self) -> set[type]:
        return set(map(type, self.items))

    @cached_property
    def groups(self) -> list["Group"]:
        """The objects, and the bones of each armature."""
        if PoseBone not in self.types:
            return [Group(None, self.items, slice(None))] if self.items else []
        places: dict[Object | None, list[int]] = {}
        for place, item in enumerate(self.items):
            places.setdefault(owner(item) if isinstance(item, PoseBone) else None, []).append(place)
        return [Group(key, [self.items[i] for i in at], np.array(at)) for key, at in places.items()]

    def read(self, name: str, width: int, dtype: Any = np.float32, *, bones: Any = None) -> Array:
        """A property as rows. `bones` stands in for one that only objects have."""
        rows = np.empty((len(self), width), np.float64 if dtype is np.float32 else dtype)
        for group in self.groups:
            absent = group.armature and bones is not None
            rows[group.places] = bones if absent else group.read(name, width, dtype)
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
    """Targets that are all in one collection: the file's objects, or one armature's bones."""

    def __init__(self, armature: Any, items: list[Any], places: Array | slice) -> None:
        self.armature, self.items, self.places = armature, items, places
        self.collection: Any = armature.pose.bones if armature else bpy.data.objects
        self.total = len(self.collection) if len(items) > 1 else 0  # Blender counts one by one
        self.rows = self._rows() if 0 < self.total <= len(items) * BULK_RATIO else None

    def read(self, name: str, width: int, dtype: Any) -> Array:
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

    @cached_property
    def session_uids(self) -> Array:
        return np.fromiter(map(attrgetter("session_uid"), self.items), np.int32, len(self.items))

    @cached_property
    def aligned(self) -> list[int]:
        """The places of bones that inherit scale along their own axes."""
        bones = zip(self.places, self.items, strict=True)  # pyright: ignore[reportArgumentType]
        return [place for place, bone in bones if bone.bone.inherit_scale == "ALIGNED"]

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
        table = np.empty(uids.max() - lowest + 1, np.int32)
        table[uids - lowest] = np.arange(len(uids))
        return table[self.session_uids - lowest]


def bulk(collection: Any, name: str, width: int, dtype: Any = np.float32, count: int = 0) -> Array:
    """One property of every item of a Blender collection."""
    rows = np.empty((count or len(collection), width), dtype)
    collection.foreach_get(name, rows.ravel())
    return rows


def assign(items: Iterable[Any], name: str, values: Array) -> None:
    for item, row in zip(items, values.tolist(), strict=True):
        setattr(item, name, row)
