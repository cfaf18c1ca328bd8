"""The units of a table's numbers, where nobody has chosen them: stated, evident, or asked for."""

from math import tau

import numpy as np

from ..conventions import Convention
from ..inputs import Array
from .mapping import ANGLE_UNITS, METRES_IN, SECONDS_IN, AmbiguousTableError

_ONE_TURN = 1.01 * tau  # with room for rounding
_EPOCH_SECONDS = (6e8, 4e9)  # the years 1989 to 2096
_LONGEST_STEP = 60  # seconds between the rows of a log with epoch times
# Times could count milliseconds if they step and span at least this far: a log at 500 Hz or less
# that lasts 20 ms, or one at 1,000 Hz that lasts half a second.
_MILLISECOND_LOGS = ((1.5, 20), (0.9, 500))


def angle_unit(angles: Array, convention: Convention) -> str:
    """For (rows, 3) angles. Only their size is evidence, and only for degrees."""
    largest = abs(angles).max()
    if largest == 0:
        return "DEGREES"
    largest_step = abs(np.diff(angles, axis=0)).max(initial=0)
    if largest <= _ONE_TURN or (largest <= 2 * _ONE_TURN and largest_step <= _ONE_TURN):
        problem = "The angles are small enough to be degrees or radians"
    elif convention.label != convention.key and not convention.degrees:
        problem = f"The angles look like degrees, but {convention.label} counts in radians"
    else:
        return "DEGREES"
    raise AmbiguousTableError(problem, "angle_unit", ANGLE_UNITS)


def time_unit(times: Array) -> str:
    """For (rows,) times in any order."""
    steps = abs(np.diff(times))
    steps = steps[steps > 0]
    if not len(steps):
        return "SECONDS"
    step = np.median(steps[:1000])
    earliest, latest = _EPOCH_SECONDS
    for unit, seconds in SECONDS_IN.items():
        # Microseconds since a start-up can be as large as an epoch's seconds, but step far faster.
        if earliest < times[0] * seconds < latest and step * seconds <= _LONGEST_STEP:
            return unit
    span = times.max() - times.min()
    if any(
        step >= least_step and span >= least_span for least_step, least_span in _MILLISECOND_LOGS
    ):
        problem = f"The times go up by {step:g} a row, in no stated unit"
        raise AmbiguousTableError(problem, "time_unit", [*SECONDS_IN, "FRAMES"])
    return "SECONDS"


def length_unit(convention: Convention) -> str:
    """Logs are in meters, so it is in doubt only where the application counts otherwise."""
    for unit, metres in METRES_IN.items():
        if unit != "METERS" and metres == convention.metres:
            problem = (
                f"The positions have no stated unit, and {convention.label} uses {unit.lower()}"
            )
            raise AmbiguousTableError(problem, "length_unit", [unit, "METERS"])
    return "METERS"
