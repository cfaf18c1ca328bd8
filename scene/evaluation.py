"""Make Blender's evaluated matrices current, those of hidden targets too."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, CopyLocationConstraint, FCurve, Object, PoseBone, Scene

from ..core.inputs import Array
from .targets import Target, Targets, bones_of, bulk, owner

WATCHED_BY_EACH = 32  # naming a constraint takes time cubic in their number
_POSE_WIDTHS = {
    "location": 3,
    "rotation_euler": 3,
    "rotation_quaternion": 4,
    "rotation_axis_angle": 4,
    "scale": 3,
}


def current_scene() -> Scene:
    assert bpy.context.scene is not None
    return bpy.context.scene


def update() -> None:
    bpy.context.evaluated_depsgraph_get()


def go_to(frame: float) -> None:
    """Move the user's playhead, which drops unkeyed edits. A Player sees frames without that."""
    whole = math.floor(frame)
    current_scene().frame_set(whole, subframe=frame - whole)


@contextmanager
def evaluated(*batches: Targets) -> Iterator[None]:
    """Keep these targets evaluated, though they be hidden, excluded or in no scene."""
    update()
    hidden = {obj for targets in batches for obj in _hidden(targets)}
    if not hidden:
        yield
        return
    try:
        with watching(current_scene(), [t for obj in hidden for t in (obj, *bones_of(obj))]):
            _after_relinking(batches)
            yield
    finally:
        _after_relinking(batches)


@contextmanager
def watching(
    scene: Scene, targets: Iterable[Target], values: Iterable[tuple[ID, str]] = ()
) -> Iterator[None]:
    """Make a scene evaluate targets and driven values, by linking empties that depend on them."""
    watchers: list[Object] = []
    try:
        for number, watched in enumerate([*targets, *values]):
            if number % WATCHED_BY_EACH == 0:
                watchers.append(bpy.data.objects.new("Gimbal Kit Watcher", None))
                scene.collection.objects.link(watchers[-1])
            if isinstance(watched, tuple):
                _watch_value(watchers[-1], *watched)
            else:
                _watch(watchers[-1], watched)
        yield
    finally:
        if scene == current_scene():
            # Deleting an object that is still in the scene would outdate its physics cache.
            for watcher in watchers:
                scene.collection.objects.unlink(watcher)
            update()
        bpy.data.batch_remove(watchers)


def _watch(watcher: Object, target: Target) -> None:
    constraint = cast(CopyLocationConstraint, watcher.constraints.new("COPY_LOCATION"))
    constraint.mute = True  # it costs nothing then, and still makes the dependency
    constraint.target = owner(target)
    if isinstance(target, PoseBone):
        constraint.subtarget = target.name


def _watch_value(watcher: Object, block: ID, path: str) -> None:
    driver = cast(FCurve, watcher.driver_add("location", 0)).driver
    assert driver is not None
    driver.type = "SUM"
    read = driver.variables.new().targets[0]
    read.id_type = block.id_type
    read.id = block
    read.data_path = path


def _after_relinking(batches: Iterable[Targets]) -> None:
    for targets in batches:
        targets.refresh()
    update()


def _hidden(targets: Targets) -> Iterator[Object]:
    for group in targets.groups:
        suspects = [group.armature] if group.armature else group.items
        if not group.armature and group.rows is not None:
            # Among many objects, ask only those that Blender does not list as shown.
            shown = bpy.context.evaluated_depsgraph_get().objects
            if len(shown) == group.total:
                continue
            absent = ~np.isin(group.session_uids, bulk(shown, "session_uid", 1, np.int32))
            suspects = Targets(suspects).where(absent)
        yield from (obj for obj in map(owner, suspects) if not obj.visible_get())


@contextmanager
def frame_kept() -> Iterator[set[tuple[Any, str]]]:
    """Come back to the current frame, and to any pose that has not been keyed yet.

    Yields a set for the targets and properties that have new keys, and should show those instead.
    """
    scene = current_scene()
    frame, subframe = scene.frame_current, scene.frame_subframe
    rigs = (obj.pose.bones for obj in scene.objects if obj.pose)
    collections: list[Any] = [bpy.data.objects, *rigs]
    poses = [_pose(collection) for collection in collections]
    rekeyed: set[tuple[Any, str]] = set()
    try:
        yield rekeyed
    finally:
        scene.frame_set(frame, subframe=subframe)
        for collection, before in zip(collections, poses, strict=True):
            for (name, now), old in zip(_pose(collection).items(), before.values(), strict=True):
                changed = np.flatnonzero((now != old).any(axis=1))
                for row, item in _items_at(collection, changed):
                    if (item, name) not in rekeyed:
                        setattr(item, name, old[row].tolist())
        update()


def _pose(collection: Any) -> dict[str, Array]:
    return {name: bulk(collection, name, width) for name, width in _POSE_WIDTHS.items()}


def _items_at(collection: Any, rows: Array) -> Iterable[tuple[int, Any]]:
    items = collection.values() if len(rows) else []
    return ((row, items[row]) for row in rows)
