"""Let Blender's playback judge a change to animation: write, play, compare, and put back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import degrees, radians
from typing import TypeVar, cast

import numpy as np

from ...core import RotationError
from ...core.inputs import Array, finite, one_of
from ..targets import Target
from .transaction import Transaction

Item = TypeVar("Item")

DEFAULT_TOLERANCE = radians(0.1)
TOLERANCES = radians(0.001), radians(10)  # below the first, float32 keys are the limit
MOST_CHECKED = 240  # times, which bounds what a check costs however long the animation is
MOST_REFINED = 8  # attempts, after which whatever misses is left as it was
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples fall in step with no rhythm


@dataclass(frozen=True)
class Miss:
    """How far playback was from what was wanted, where it was worst."""

    frame: float
    angle: float = 0.0  # radians
    distance: float = 0.0  # Blender units
    value: float = 0.0  # the change of a driven value
    what: str = ""  # what moved, if it was not the target itself

    def __str__(self) -> str:
        if self.value:
            size = f"{self.value:.3g}"
        elif self.angle:
            size = f"{degrees(self.angle):.3g}°"
        else:
            size = f"{self.distance:.3g} units"
        return f"{size} at frame {round(self.frame, 2):.10g}"


def checked_aim(keep: str, tolerance: float) -> tuple[bool, float]:
    """Whether a caller wants only the key poses kept, and its tolerance. Raises RotationError."""
    keeps_poses = one_of(keep, ("MOTION", "POSES"), "thing to keep") == "POSES"
    limit = finite(tolerance, "tolerance")
    # An operator's property rounds the limits to float32.
    if limit.ndim or not TOLERANCES[0] * 0.999 <= limit <= TOLERANCES[1] * 1.001:
        raise RotationError("The tolerance must be from 0.001 to 10 degrees, given in radians")
    return keeps_poses, float(limit)


def transact(
    items: Sequence[Item],
    write: Callable[[list[Item], Transaction], None],
    judge: Callable[[list[Item]], dict[Item, Miss]],
    refine: Callable[[Item, Miss], bool] | None = None,
    *,
    targets: Iterable[Target] | None = None,
    finish: Callable[[list[Item], Transaction], None] | None = None,
) -> dict[Item, Miss]:
    """Write a change for each item, and keep it only once playback shows no miss.

    After a miss all is put back. `refine` may then prepare a better try for that item, and says
    whether it did. The others that missed are left as they were, and are returned.
    `targets` are those that the items change, if the items are not targets themselves. `finish`
    writes what playback cannot see, once the rest has passed.
    """
    changed = list(cast(Iterable[Target], items) if targets is None else targets)
    waiting = list(items)
    given_up: dict[Item, Miss] = {}
    attempts = 0
    while waiting:
        attempts += 1
        with Transaction(changed) as transaction:
            write(waiting, transaction)
            misses = judge(waiting)
            if not misses:
                if finish:
                    finish(waiting, transaction)
                break
            transaction.roll_back()
        for item, miss in misses.items():
            if not (refine and attempts < MOST_REFINED and refine(item, miss)):
                given_up[item] = miss
        waiting = [item for item in waiting if item not in given_up]
    return given_up


def checked_times(marks: Array, *, between: bool = True, most: int = MOST_CHECKED) -> Array:
    """At most `most` rising times: the marks, which are where things happen, and times between.

    Of too many marks, an uneven choice is taken that includes the first and the last.
    """
    marks = np.unique(marks)
    count = len(marks)
    at_marks = most // 4 if between and count > 1 else most
    chosen = marks if count <= at_marks else marks[_spread(at_marks, count - 1).round().astype(int)]
    if not between or count < 2:
        return np.unique(chosen)
    inner = _spread(min(most - len(chosen), 6 * count), count - 1)
    return np.unique(np.append(chosen, np.interp(inner, np.arange(count), marks)))


def _spread(count: int, last: int) -> Array:
    """Numbers from 0 to `last`, both included, about evenly apart."""
    steps = np.arange(count - 2)
    inner = (steps + (steps + 1) * _GOLDEN_RATIO % 1) / (count - 2)
    return np.concatenate([[0], inner, [1]]) * last
