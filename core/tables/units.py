"""The units of a table's numbers, as chosen, else as stated, else as evident, else asked for."""

from math import tau

import numpy as np

from ..conventions import Convention
from ..inputs import Array
from .mapping import ANGLE_UNITS, METRES_IN, SECONDS_IN, AmbiguousTableError
from .titles import Title

_RADIANS_IN = {"DEGREES": tau / 360, "RADIANS": 1.0}
_ONE_TURN = 1.01 * tau  # with room for rounding
_EPOCH_SECONDS = (6e8, 4e9)  # the years 1989 to 2096
_LONGEST_STEP = 60  # seconds between the rows of a log with epoch times
# Times could count milliseconds if they step and span at least this far: a log at 500 Hz or less
# that lasts 20 ms, or one at 1,000 Hz that lasts half a second.
_MILLISECOND_LOGS = ((1.5, 20), (0.9, 500))


def angles(
    values: Array, titles: list[Title], chosen: str, default: str, convention: Convention
) -> tuple[Array, str]:
    """(rows, 3) angles in one unit, and its name. `default` applies where none is stated."""
    unit = _first_of([chosen, *(title.unit for title in titles), default], _RADIANS_IN)
    unit = unit or _evident_angle_unit(values, convention)
    return _in_unit(values, titles, unit, _RADIANS_IN), unit


def lengths(
    values: Array, titles: list[Title], chosen: str, default: str | None, convention: Convention
) -> tuple[Array, str]:
    """(rows, 3) positions in one unit, and its name. `default` applies where none is stated."""
    unit = _first_of([chosen, *(title.unit for title in titles), default], METRES_IN)
    unit = unit or _evident_length_unit(convention)
    return _in_unit(values, titles, unit, METRES_IN), unit


def time_unit(times: Array, title: Title) -> str:
    """For (rows,) times in any order, of which some may be NaN."""
    if title.unit in SECONDS_IN:
        return title.unit
    times = times[~np.isnan(times)]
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


def _first_of(units: list[str | None], known: dict[str, float]) -> str | None:
    return next((unit for unit in units if unit in known), None)


def _in_unit(values: Array, titles: list[Title], unit: str, sizes: dict[str, float]) -> Array:
    """Where the titles state different units, each column keeps its own."""
    stated = [title.unit or "" for title in titles]
    if len(sizes.keys() & stated) < 2:
        return values
    return values * [sizes.get(each, sizes[unit]) / sizes[unit] for each in stated]


def _evident_angle_unit(angles: Array, convention: Convention) -> str:
    """Only the angles' size is evidence, and only for degrees."""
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


def _evident_length_unit(convention: Convention) -> str:
    """Logs are in meters, so it is in doubt only where the application counts otherwise."""
    for unit, metres in METRES_IN.items():
        if unit != "METERS" and metres == convention.metres:
            problem = (
                f"The positions have no stated unit, and {convention.label} uses {unit.lower()}"
            )
            raise AmbiguousTableError(problem, "length_unit", [unit, "METERS"])
    return "METERS"
