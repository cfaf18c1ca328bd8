"""Tell a caller how far a long job has come."""

from collections.abc import Callable
from typing import TypeAlias

# It is called with the fraction that is done.
Progress: TypeAlias = Callable[[float], None]


def stage(progress: Progress | None, start: float, end: float) -> Progress:
    """The progress of one part of a job, which takes it from `start` to `end`."""

    def report(fraction: float) -> None:
        if progress:
            progress(start + fraction * (end - start))

    return report
