"""Edits that are all kept or all taken back."""

from collections.abc import Callable
from contextlib import ExitStack
from types import TracebackType
from typing import Any

import bpy
from bpy.types import FCurve, Object

from ...core.animation.cubics import Keys
from ..evaluation import update
from ..targets import Target
from .actions import Clip, clip_of, new_clip
from .curves import add_curve, read_keys, write_keys


class Transaction:
    """A context in which an exception undoes every edit made through it."""

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._retired: list[tuple[Clip, FCurve]] = []

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind:
            self._undo.close()
        else:
            for clip, curve in self._retired:
                clip.remove_curve(curve)
        update()

    def on_undo(self, step: Callable[..., Any], *arguments: Any) -> None:
        self._undo.callback(step, *arguments)

    def remember(self, block: Any, name: str) -> None:
        old = getattr(block, name)
        is_array = hasattr(old, "__len__") and not isinstance(old, str)
        self.on_undo(setattr, block, name, old[:] if is_array else old)

    def set(self, block: Any, name: str, value: Any) -> None:
        self.remember(block, name)
        setattr(block, name, value)

    def add_curve(
        self, clip: Clip, target: Target, name: str, index: int, group: str | None
    ) -> FCurve:
        curve = add_curve(clip, target, name, index, group)
        self.on_undo(clip.remove_curve, curve)
        return curve

    def rewrite(self, curve: FCurve, keys: Keys) -> None:
        self.on_undo(write_keys, curve, read_keys(curve))
        write_keys(curve, keys)

    def retire(self, clip: Clip, curve: FCurve) -> None:
        """Free the curve's path now, and delete the curve once all has gone well."""
        self.set(curve, "data_path", f'["retired {len(self._retired)}"]')
        self._retired.append((clip, curve))

    def copy(self, clip: Clip) -> Clip:
        copy = clip.copy()
        self.on_undo(bpy.data.actions.remove, copy.action)
        return copy

    def give(self, clip: Clip, holder: Any) -> None:
        if old := clip_of(holder):
            self.on_undo(old.give_to, holder)
        else:
            self.on_undo(setattr, holder, "action", holder.action)
        clip.give_to(holder)

    def animation_data(self, obj: Object) -> Any:
        if obj.animation_data is None:
            obj.animation_data_create()
            self.on_undo(obj.animation_data_clear)
        return obj.animation_data

    def new_clip(self, obj: Object) -> Clip:
        holder, clip = self.animation_data(obj), new_clip(obj)
        self.on_undo(bpy.data.actions.remove, clip.action)
        self.give(clip, holder)
        return clip

    def stash(self, clip: Clip, obj: Object) -> None:
        tracks = self.animation_data(obj).nla_tracks
        track = tracks.new()
        self.on_undo(tracks.remove, track)
        clip.give_to(track.strips.new(clip.action.name, 1, clip.action))
        track.name, track.mute, track.lock = "[Action Stash]", True, True
