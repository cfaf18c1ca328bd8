"""Keep edits that have no key yet, which Blender drops whenever it plays their animation."""

import re
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import cast

import bpy
from bpy.types import ID, AnimData, bpy_struct

from ..evaluation import update
from .actions import Holder, clip_of, strips_of

# The last step of a data path: a property's name, or the key of a custom property.
_LAST_STEP = re.compile(r'(.*?)(?:(?:^|\.)(\w+)|\["((?:[^"\\]|\\.)*)"\])', re.DOTALL)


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
        steps = _LAST_STEP.fullmatch(self.path)
        if steps is None:
            return
        above, name, key = steps.groups()
        holder = cast(bpy_struct, self.block.path_resolve(above) if above else self.block)
        if name:
            setattr(holder, name, self.value)
        else:
            holder[bpy.utils.unescape_identifier(key)] = self.value
            self.block.update_tag()  # a custom property does not tell Blender of its change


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


def every_block() -> Iterator[ID]:
    """All data-blocks of the file, with the node trees that materials and worlds hold."""
    for block in bpy.data.user_map(value_types={"ACTION"}):
        yield block
        if tree := getattr(block, "node_tree", None):
            yield tree


def _read(block: ID, path: str) -> object:
    """A copy of the value, or None if the path leads nowhere."""
    try:
        value = block.path_resolve(path)
    except (ValueError, ReferenceError):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return tuple(cast(Iterable[float], value)) if isinstance(value, Sized) else None
