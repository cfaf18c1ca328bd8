"""Keep edits that have no key yet, which Blender drops whenever it plays their animation."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass
from typing import cast

import bpy
from bpy.types import ID, AnimData

from ..evaluation import update
from .actions import Holder, clip_of, strips_of
from .paths import resolve


@dataclass(frozen=True)
class HeldValue:
    """The value that an animated property had."""

    block: ID
    path: str
    value: object

    @property
    def is_lost(self) -> bool:
        return _read(self.block, self.path) not in (None, self.value)

    def restore(self) -> None:
        found = resolve(self.block, self.path)
        if found is None:
            return
        holder, name = found
        if name.startswith("["):
            holder[bpy.utils.unescape_identifier(name[2:-2])] = self.value
            self.block.update_tag()  # a custom property does not tell Blender of its change
        else:
            setattr(holder, name, self.value)


def held_values(blocks: Iterable[ID]) -> list[HeldValue]:
    """The present value of every property that these data-blocks have keys for."""
    held = []
    for block in blocks:
        animation: AnimData | None = getattr(block, "animation_data", None)
        if animation is None:
            continue
        holders: list[Holder] = [animation]
        for track in animation.nla_tracks:
            if track.is_solo or not track.mute:
                holders += strips_of(track.strips)
        clips = filter(None, map(clip_of, holders))
        paths = {curve.data_path for clip in clips for curve in clip.curves}
        # Setting a rotation mode overwrites rotation values, so the mode comes first.
        for path in sorted(paths, key=lambda path: not path.endswith("rotation_mode")):
            value = _read(block, path)
            if value is not None:
                held.append(HeldValue(block, path, value))
    return held


def restore_values(held: Iterable[HeldValue]) -> None:
    for each in held:
        if each.is_lost:
            each.restore()
    update()


def replay(block: ID) -> None:
    """Make Blender play a data-block's keys again at its next update."""
    animation: AnimData = getattr(block, "animation_data")  # noqa: B009
    # Setting this, though to the value that it has, tags the animation of any type of data.
    animation.use_nla = animation.use_nla


def _read(block: ID, path: str) -> object:
    """A copy of the value, or None if the path leads nowhere."""
    try:
        value = block.path_resolve(path)
    except (ValueError, ReferenceError):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return tuple(cast(Iterable[float], value)) if isinstance(value, Sized) else None
