"""Which targets of a batch hang from which others."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.inputs import Array
from .targets import Target, Targets, parent_of


def nearest_above(targets: Targets, up: Callable[[Target], Target | None] = parent_of) -> Array:
    """For each target, the place of the nearest ancestor that is a target too, or -1."""
    above = np.full(len(targets), -1)
    is_child = np.ones(len(targets), bool)
    for group in targets.groups:
        if not group.armature:
            is_child[group.places] = group.has_parent
    if not is_child.any():
        return above
    places: dict[Any, Any] = {target: place for place, target in enumerate(targets)} | {None: -1}
    for child in np.flatnonzero(is_child):
        chain: list[Any] = [up(targets.items[child])]
        while chain[-1] not in places:
            chain.append(up(chain[-1]))
        above[child] = places[chain[-1]]
        places.update(dict.fromkeys(chain, above[child]))
    return above


def below(above: Array, marked: Array) -> Array:
    """Which targets have one of the marked targets somewhere above them."""
    above = np.append(above, -1)
    found = np.append(marked, False)[above]
    while (above >= 0).any():
        found, above = found | found[above], above[above]
    return found[:-1]
