"""A hinge: an Empty between objects and their parent, whose one free channel is an angle.

The hinge's delta rotation lays its Z axis on the line, and parent inverses cancel all that it adds.
So the objects' own channels and keys stay as they are, and playing it needs no add-on.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...core import RotationError, euler_from_matrix, matrix_from_directions
from ...core.inputs import Array, ArrayLike
from ..ancestry import nearest_above
from ..evaluation import current_scene, evaluated, update
from ..hierarchy import parent_matrices
from ..obstacles import require_posable
from ..targets import Targets, label, unique_targets
from ..writing import checked_turn
from .player import Player

# How an object hangs from its parent. Newer versions of Blender have the last one.
_LINK_PROPERTIES = (
    "parent",
    "parent_type",
    "parent_bone",
    "parent_vertices",
    "parent_bone_head_tail_factor",
)
FRAMES_CHECKED = 8
TOLERANCE = 1e-4  # as a share of a matrix's largest number; above float32's rounding
UNEVEN_SCALE = 1.0001  # the ratio of the largest scale to the smallest


@dataclass
class _Link:
    """How an object hangs from its parent."""

    values: dict[str, object]

    @classmethod
    def of(cls, obj: Object) -> "_Link":
        values = {name: getattr(obj, name) for name in _LINK_PROPERTIES if hasattr(obj, name)}
        values["parent_vertices"] = tuple(values["parent_vertices"])  # a copy
        return cls(values)

    def give_to(self, obj: Object, inverse: Matrix) -> None:
        for name, value in self.values.items():
            if getattr(obj, name) != value:
                setattr(obj, name, value)
        obj.matrix_parent_inverse = inverse


def add_hinge(objects: Object | Iterable[Object], axis: ArrayLike, pivot: ArrayLike) -> Object:
    """Hang objects on a new hinge: the line along `axis` (3,) through `pivot` (3,), in the world.

    Returns the hinge, an Empty whose `rotation_euler.z` is the angle in radians, and 0 at present.
    Raises RotationError for a zero axis, for bones, linked objects or objects with different
    parents, and if a constraint or driver would move one of them once it had this parent.
    """
    direction, _, point = checked_turn(axis, 0, pivot)
    if point is None:
        raise RotationError("A hinge needs a pivot: a point on its line")
    given = unique_targets(objects)
    children = _topmost(given)
    links = [_Link.of(obj) for obj in children]
    inverses = [obj.matrix_parent_inverse.copy() for obj in children]
    with evaluated(given):
        parent_world = parent_matrices(Targets(children[:1]))[0]
    before = _motion(given)

    empties = _new_empties(children[0], parent_world, direction, point)
    hinge = empties[-1]
    into_hinge = hinge.matrix_basis.inverted() @ Matrix(parent_world.tolist())
    for obj, inverse in zip(children, inverses, strict=True):
        had_parent = obj.parent is not None  # without one, Blender ignores the inverse
        obj.parent_type = "OBJECT"
        obj.parent = hinge
        obj.matrix_parent_inverse = into_hinge @ inverse if had_parent else into_hinge
    given.refresh()

    gaps = abs(_motion(given) - before).max(axis=(0, 2, 3))
    sizes = np.maximum(abs(before).max(axis=(0, 2, 3)), abs(point).max())
    for place in np.flatnonzero(gaps > TOLERANCE * sizes):
        for obj, link, inverse in zip(children, links, inverses, strict=True):
            link.give_to(obj, inverse)
        bpy.data.batch_remove(empties)
        update()
        cause = "a constraint or driver would move it under a new parent"
        raise RotationError(f"{label(given.items[place])} cannot take a hinge: {cause}")
    return hinge


def _topmost(objects: Targets) -> list[Object]:
    """Those that the hinge must carry. Their children come along."""
    if objects.types != {Object}:
        raise RotationError("Give one or more objects. A bone is a hinge already: lock two axes")
    require_posable(objects)
    topmost = objects.where(nearest_above(objects, attrgetter("parent")) < 0).objects
    first = topmost[0]
    for obj in topmost:
        if obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"):
            raise RotationError(f"{label(obj)} is deformed by its parent, which a hinge would stop")
        if (obj.parent or first.parent) and _Link.of(obj) != _Link.of(first):
            names = f"{label(first)} and {label(obj)}"
            raise RotationError(f"{names} have different parents, so they cannot share a hinge")
    return topmost


def _motion(objects: Targets) -> Array:
    """World matrices (views, objects, 4, 4): as they are now, then across the scene's range."""
    scene = current_scene()
    frames = np.unique(np.linspace(scene.frame_start, scene.frame_end, FRAMES_CHECKED).round())
    with evaluated(objects):
        now = objects.matrices()
    with Player(objects) as player:
        return np.concatenate([now[None], player.matrices(objects, frames)])


def _new_empties(
    child: Object, parent_world: Array, direction: Array, pivot: Array
) -> list[Object]:
    """The hinge in the child's place under its parent, after the mount if it needs one."""
    hinge = _new_empty(f"{child.name} Hinge", child)
    hinge.location = pivot.tolist()
    onto_line = matrix_from_directions((0, 0, 1), direction)
    hinge.delta_rotation_euler = euler_from_matrix(onto_line).angles.tolist()
    _lock(hinge, rotation=(True, True, False))
    hinge.empty_display_type = "SINGLE_ARROW"
    hinge.empty_display_size = max(child.dimensions[:]) or 1
    hinge.show_in_front = True
    if child.parent is None:
        return [hinge]

    parent = Matrix(parent_world.tolist())
    stretches = np.linalg.svd(parent_world[:3, :3], compute_uv=False)
    if stretches.max() < UNEVEN_SCALE * stretches.min():
        _Link.of(child).give_to(hinge, parent.inverted())
        return [hinge]
    # A turn under an uneven scale is a shear, which glTF cannot store. A mount undoes the scale.
    mount = _new_empty(f"{child.name} Hinge Mount", child)
    location, rotation, _ = parent.decompose()
    _lock(mount, rotation=(True, True, True))
    mount.location = location
    mount.rotation_euler = rotation.to_euler()
    mount.empty_display_size = hinge.empty_display_size / 20
    _Link.of(child).give_to(mount, parent.inverted())
    hinge.parent = mount
    hinge.matrix_parent_inverse = mount.matrix_basis.inverted()
    return [mount, hinge]


def _new_empty(name: str, beside: Object) -> Object:
    empty = bpy.data.objects.new(name, None)
    for collection in _collections_of(beside):
        collection.objects.link(empty)
    return empty


def _lock(empty: Object, rotation: tuple[bool, bool, bool]) -> None:
    everything = (True, True, True)
    locks = {"lock_location": everything, "lock_rotation": rotation, "lock_scale": everything}
    for name, axes in locks.items():
        setattr(empty, name, axes)


def _collections_of(obj: Object) -> list[Collection]:
    """Those of its collections that a new object can join."""
    scene = current_scene()
    physics = scene.rigidbody_world and scene.rigidbody_world.collection
    usable = [
        collection
        for collection in obj.users_collection
        if collection != physics and not (collection.library or collection.override_library)
    ]
    return usable or [scene.collection]
