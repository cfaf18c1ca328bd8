"""Which targets of a batch hang from which others.

`above` has, for each target, the place in the batch of its nearest ancestor there, or -1.
"""

from collections.abc import Callable

import numpy as np
from bpy.types import PoseBone

from ..core.inputs import Array
from .targets import Target, Targets, owner, parent_of


def turning_parent(target: Target) -> Target | None:
    """The parent whose rotation carries the target round with it."""
    if isinstance(target, PoseBone):
        return parent_of(target) if target.bone.use_inherit_rotation else owner(target)
    return None if target.parent_type == "VERTEX" else parent_of(target)


def nearest_above(targets: Targets, up: Callable[[Target], Target | None] = parent_of) -> Array:
    """The array `above`, where `up` gives a target's parent."""
    above = np.full(len(targets), -1)
    is_child = np.ones(len(targets), bool)
    for group in targets.groups:
        if not group.armature:
            is_child[group.places] = group.has_parent
    if not is_child.any():
        return above
    nearest: dict[Target | None, int] = {target: place for place, target in enumerate(targets)}
    nearest[None] = -1
    for child in np.flatnonzero(is_child):
        passed = []
        ancestor = up(targets.items[child])
        while ancestor is not None and ancestor not in nearest:
            passed.append(ancestor)
            ancestor = up(ancestor)
        above[child] = nearest[ancestor]
        nearest.update(dict.fromkeys(passed, nearest[ancestor]))
    return above


def count_above(above: Array, marked: Array) -> Array:
    """For each target, how many of the marked targets are somewhere above it."""
    # An extra last item, which -1 points to, stands for no target. Each round looks twice as far.
    above = np.append(above, -1)
    counts = np.append(marked, False).astype(int)[above]
    while (above >= 0).any():
        counts += counts[above]
        above = above[above]
    return counts[:-1]


def generations(above: Array) -> list[Array]:
    """The places of the topmost targets, then of those just below them, and so on."""
    depths = count_above(above, np.ones(len(above), bool))
    top_down = np.argsort(depths, kind="stable")
    return np.split(top_down, np.cumsum(np.bincount(depths))[:-1])


def below(above: Array, marked: Array) -> Array:
    """Which targets have one of the marked targets somewhere above them."""
    return count_above(above, marked) > 0
