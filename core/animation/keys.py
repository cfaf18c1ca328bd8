"""The keys of one curve, as arrays."""

from typing import TypeAlias

import numpy as np

from ..inputs import Array

# A row for each key, under the names of Blender's Keyframe properties.
Keys: TypeAlias = dict[str, Array]
POINTS = ("co", "handle_left", "handle_right")  # those that hold a time and a value

# Blender's numbers for interpolation, handle types and key types.
CONSTANT = 0
LINEAR = 1
BEZIER = 2
FREE = 0
ALIGNED = 3
AUTO_CLAMPED = 4
KEYFRAME = 0
GENERATED = 5

SAME_TIME = 0.0102  # frames; any edit merges keys that are within 0.01


def linear_keys(times: Array, values: Array) -> Keys:
    interpolations = np.full((len(times), 1), LINEAR, np.uint8)
    return {"co": np.column_stack([times, values]), "interpolation": interpolations}


def least_gap(times: Array) -> Array:
    """How far apart keys must be near these times, so that Blender keeps them both."""
    return SAME_TIME + time_resolution(times)


def time_resolution(times: Array) -> Array:
    """The step between neighbouring times that a key can have, as they are float32."""
    return np.spacing(abs(times).astype(np.float32)).astype(np.float64)


def as_stored(values: Array) -> Array:
    """Rounded to the float32 that a key holds."""
    return values.astype(np.float32).astype(np.float64)


def repeated(keys: Keys, first: float, last: float, *, with_offset: bool) -> Keys:
    """A cycle's keys, copied lap by lap until they cover the times from `first` to `last`."""
    start = keys["co"][0].astype(np.float64)
    lap = keys["co"][-1] - start
    period = lap[0]
    laps = np.arange((first - start[0]) // period, (last - start[0]) // period + 1)
    if not with_offset:
        lap[1] = 0
    shifts = np.repeat(np.outer(laps, lap), len(keys["co"]), axis=0)
    copies = {name: np.tile(rows, (len(laps), 1)) for name, rows in keys.items()}
    return {name: rows + shifts if name in POINTS else rows for name, rows in copies.items()}
