"""The space as a table states it.

A relative pose is measured in the reference's own kind of axes. Tables from version 0.1 used other
axes for some references, so where the two differ a table now says so: "OBJECT in own axes".
"""

from dataclasses import replace

import numpy as np

from ...core.axes import AxesChange
from ...core.conventions import Convention
from ..conventions import axes_change
from ..spaces import Space
from ..targets import Target, Targets, parent_of

OWN_AXES = " in own axes"


def space_to_state(targets: Targets, convention: Convention, space: Space) -> str:
    for target in targets:
        change = axes_change(target, convention, space)
        if not np.array_equal(change.reference, as_unmarked(change, target, space).reference):
            return space.name + OWN_AXES
    return space.name


def as_unmarked(change: AxesChange, target: Target, space: Space) -> AxesChange:
    """The change of axes for a table that states its space without OWN_AXES."""
    if space.name == "OBJECT":
        return replace(change, reference=change.axes.of_reference(None))
    if space.name in ("PARENT", "ARMATURE") and change.axes.extrinsics and parent_of(target):
        return replace(change, reference=change.axes.of_reference("CAMERA"))
    return change
