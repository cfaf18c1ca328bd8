"""Edits to animation that are all kept or all taken back."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import bpy
from bpy.types import ID, AnimData, FCurve, Object, bpy_struct

from ...core.animation.keys import Keys
from ..evaluation import update
from ..obstacles import why_not_editable
from ..targets import Target, owner
from .actions import Clip, Holder, clip_of, new_clip, strips_of, users_of, users_of_actions
from .curves import read_keys, write_keys
from .unkeyed import HeldValue, held_values, replay, restore_values


class Transaction:
    """A context in which an exception, or `roll_back`, undoes every edit made through it.

    Editing an action makes Blender play it again. The unkeyed edits that this would drop, on the
    objects of `targets` and on whatever shares their actions, are put back at the end.
    """

    def __init__(self, targets: Iterable[Target] = ()) -> None:
        self._undo: list[tuple[Callable[..., object], tuple[object, ...]]] = []
        self._retired: list[tuple[Clip, list[FCurve]]] = []
        edits = _unkeyed_edits(set(map(owner, targets)))
        self._unkeyed = {(each.block, each.path): each for each in edits}
        self._released: set[tuple[ID, str]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type:
            self.roll_back()
        for clip, curves in self._retired:
            clip.remove_curves(curves)
        update()
        restore_values(each for at, each in self._unkeyed.items() if at not in self._released)

    def roll_back(self) -> None:
        while self._undo:
            step, arguments = self._undo.pop()
            step(*arguments)
        self._retired.clear()
        self._released.clear()

    def show_keys(self, target: Target, name: str) -> object:
        """Let a property show its new keys. Returns the unkeyed edit that gives way, or None."""
        place = owner(target), target.path_from_id(name)
        self._released.add(place)
        return self._unkeyed[place].value if place in self._unkeyed else None

    def on_undo(self, step: Callable[..., object], *arguments: object) -> None:
        self._undo.append((step, arguments))

    def remember(self, holder: bpy_struct, name: str) -> None:
        old = getattr(holder, name)
        is_array = hasattr(old, "__len__") and not isinstance(old, str)
        self.on_undo(setattr, holder, name, old[:] if is_array else old)

    def set(self, holder: bpy_struct, name: str, value: object) -> None:
        self.remember(holder, name)
        setattr(holder, name, value)

    def add_curves(
        self, clip: Clip, path: str, indices: Sequence[int], group: str | None
    ) -> list[FCurve]:
        """Empty curves for these channels, in the colours that Blender's own keying gives."""
        curves = clip.new_curves(path, indices, group)
        self.on_undo(_remove_curves, clip, sys.intern(path), indices)
        if path.endswith(("location", "euler", "quaternion")):
            for curve in curves:
                curve.color_mode = "AUTO_YRGB" if path.endswith("quaternion") else "AUTO_RGB"
        return curves

    def rewrite(self, curve: FCurve, keys: Keys) -> None:
        self.on_undo(write_keys, curve, read_keys(curve))
        write_keys(curve, keys)

    def retire(self, clip: Clip, curves: list[FCurve]) -> None:
        """Free the curves' paths now, and delete the curves once all has gone well."""
        # A library of actions has the same paths many thousand times, so they are shared.
        self.on_undo(_set_paths, curves, [sys.intern(curve.data_path) for curve in curves])
        for curve in curves:
            curve.data_path = '["retired"]'
        self._retired.append((clip, curves))

    def copy(self, clip: Clip) -> Clip:
        copy = clip.copy()
        self.on_undo(bpy.data.actions.remove, copy.action)
        return copy

    def give(self, clip: Clip, holder: Holder) -> None:
        if old := clip_of(holder):
            self.on_undo(old.give_to, holder)
        else:
            self.on_undo(setattr, holder, "action", holder.action)
        clip.give_to(holder)

    def animation_data(self, obj: Object) -> AnimData:
        if obj.animation_data is None:
            obj.animation_data_create()
            self.on_undo(obj.animation_data_clear)
        assert obj.animation_data is not None
        return obj.animation_data

    def new_clip(self, obj: Object) -> Clip:
        holder = self.animation_data(obj)
        clip = new_clip(obj)
        self.on_undo(bpy.data.actions.remove, clip.action)
        self.give(clip, holder)
        return clip

    def own_clip(self, obj: Object) -> Clip:
        """The object's active clip to edit: a new one, or a copy of one that is not its alone."""
        clip = clip_of(obj.animation_data)
        if clip is None:
            return self.new_clip(obj)
        is_shared = clip.action.users > 1 and users_of([clip])[clip] - {obj}
        if is_shared or why_not_editable(clip.action):
            clip = self.copy(clip)
            self.give(clip, self.animation_data(obj))
        return clip

    def stash(self, clip: Clip, obj: Object) -> None:
        tracks = self.animation_data(obj).nla_tracks
        track = tracks.new()
        self.on_undo(tracks.remove, track)
        clip.give_to(track.strips.new(clip.action.name, 1, clip.action))
        track.name = "[Action Stash]"
        track.mute = True
        track.lock = True


def _remove_curves(clip: Clip, path: str, indices: Sequence[int]) -> None:
    clip.remove_curves(filter(None, (clip.find(path, index) for index in indices)))


def _set_paths(curves: list[FCurve], paths: list[str]) -> None:
    for curve, path in zip(curves, paths, strict=True):
        curve.data_path = path


def _unkeyed_edits(objects: set[Object]) -> list[HeldValue]:
    """The values that differ from what their keys give. Playing the keys again shows which."""
    animations = [obj.animation_data for obj in objects if obj.animation_data]
    if not animations:
        return []
    tracks = [track for animation in animations for track in animation.nla_tracks]
    holders = animations + [strip for track in tracks for strip in strips_of(track.strips)]
    actions = {holder.action for holder in holders if holder.action}
    shared = [action for action in actions if action.users > 1]
    update()
    held = held_values(set[ID](objects).union(*users_of_actions(shared).values()))
    for block in {each.block for each in held}:
        replay(block)
    update()
    lost = [each for each in held if each.is_lost]
    restore_values(lost)
    return lost
