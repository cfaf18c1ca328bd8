"""Data paths, and what they lead to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

import bpy
from bpy.types import ID, Object, PoseBone, bpy_struct

from ..targets import Target, bones_of

# A bone's name, or None for the object itself, and the rest of a path.
Address: TypeAlias = tuple[str | None, str]

_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_BONE = re.compile(rf"pose\.bones\[(?:{_QUOTED}|(\d+))\]\.?")
# A path's last step is the name of a property, or the key of a custom one.
_LAST_STEP = re.compile(rf"(.*?)(?:(?:^|\.)(\w+)|(\[{_QUOTED}\]))(?:\[\d+\])*", re.DOTALL)


def address(target: Target, name: str) -> Address:
    return target.name if isinstance(target, PoseBone) else None, name


def data_path(target: Target, name: str) -> str:
    """The path from the target's object to a property, or to a custom one given as `["name"]`."""
    if not name.startswith("["):
        return target.path_from_id(name)
    return target.path_from_id() + name if isinstance(target, PoseBone) else name


def parse_path(path: str, obj: Object) -> Address:
    bone, rest = _split_at_bone(path)
    if isinstance(bone, int):
        bones = bones_of(obj)
        return (bones[bone].name, rest) if bone < len(bones) else (None, path)
    return bone, rest


def resolve(root: bpy_struct, path: str) -> tuple[bpy_struct, str] | None:
    """What holds the property that a path leads to, and that property's own step of the path."""
    steps = _LAST_STEP.fullmatch(path)
    if steps is None:
        return None
    above, name, key, _ = steps.groups()
    try:
        holder = root.path_resolve(above) if above else root
    except ValueError:
        return None
    if not isinstance(holder, bpy_struct):
        return resolve(root, above)  # the last step named a component, as in "location.x"
    return holder, name or key


def every_block() -> Iterator[tuple[ID, str, ID]]:
    """Each data-block of the file, then a path within it, and what can be animated there.

    The path is empty, or leads to the node tree that a material or the like holds.
    """
    for block in bpy.data.user_map():
        yield block, "", block
        if tree := getattr(block, "node_tree", None):
            yield block, "node_tree.", tree


@lru_cache(maxsize=2**14)  # a rig's actions have the same paths again and again
def _split_at_bone(path: str) -> tuple[str | int | None, str]:
    found = _BONE.match(path)
    if found is None:
        return None, path
    quoted, number = found.groups()
    bone = int(number) if quoted is None else bpy.utils.unescape_identifier(quoted)
    return bone, path[found.end() :]
