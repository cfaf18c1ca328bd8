"""Make Blender's evaluated matrices current, those of hidden targets too."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, CopyLocationConstraint, FCurve, Object, PoseBone, Scene

from .targets import Target, Targets, bones_of, bulk, owner

WATCHED_BY_EACH = 32  # naming a constraint takes time cubic in their number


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
