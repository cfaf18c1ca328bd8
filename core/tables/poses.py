"""From a table's numbers to poses in the application's axes."""

from math import pi

import numpy as np

from ..animation.flips import ONE_FRAME, Flips, euler_flips
from ..animation.timeline import ragged
from ..errors import RotationError
from ..inputs import Array
from ..matrices import applied, transposed
from . import MAX_ROWS
from .reading import Series, Table

_LARGEST_STEP = pi / 2 + 1e-6  # radians between keys; any rotation mode turns that far rightly
_MOST_KEYS_A_FRAME = 8


def poses_of(
    table: Table, series: Series, frames: Array
) -> tuple[Array, Array, Array | None, Flips | None]:
    """Frames (n,), rotations (n, 3, 3), positions (n, 3) if read, and the flips in the angles.

    `frames` are those of the series' rows. More come back where a spin needs keys between them.
    """
    convention = table.convention
    values = series.values
    positions = series.positions
    flips = None
    euler = convention.euler(values)
    if euler is not None and len(frames) > 1:
        flips = euler_flips(frames, euler, always=table.mapping.short_way, logged=True)
        angles = flips.applied(euler.angles)
        more_frames = _frames_for_spins(frames, angles)
        if len(more_frames) > len(frames):
            values = convention.shown(_interpolated(more_frames, frames, angles))
            if positions is not None:
                positions = _interpolated(more_frames, frames, positions)
            frames = more_frames

    rotations = convention.matrices(values)
    if table.mapping.inverted:
        rotations, positions = _inverse(rotations, positions)
    if table.mapping.zero_first and convention.axes.inverse:
        rotations, positions = _inverse(*_from_first(*_inverse(rotations, positions)))
    elif table.mapping.zero_first:
        rotations, positions = _from_first(rotations, positions)
    return frames, rotations, positions, flips


def _frames_for_spins(frames: Array, angles: Array) -> Array:
    """Add frames between sparse rows, so that 0 to 720 makes its two turns in any rotation mode."""
    gaps = np.diff(frames)
    sparse = np.flatnonzero(gaps > ONE_FRAME)
    turned = abs(angles[sparse + 1] - angles[sparse]).max(axis=1)
    needed = np.ceil(turned / _LARGEST_STEP).clip(1, gaps[sparse] * _MOST_KEYS_A_FRAME)
    if (needed == 1).all():
        return frames
    counts = np.ones(len(frames), int)
    counts[sparse] = needed
    if counts.sum() > MAX_ROWS:
        raise RotationError(f"Keying every turn would take over the limit of {MAX_ROWS:,} keys")
    row, step = ragged(counts)
    more_frames = np.interp(row + step / counts[row], np.arange(len(frames)), frames)
    return np.unique(more_frames.astype(np.float32)).astype(np.float64)


def _interpolated(at: Array, frames: Array, rows: Array) -> Array:
    return np.column_stack([np.interp(at, frames, column) for column in rows.T])


def _inverse(rotations: Array, positions: Array | None) -> tuple[Array, Array | None]:
    if positions is not None:
        positions = -applied(transposed(rotations), positions)
    return transposed(rotations), positions


def _from_first(rotations: Array, positions: Array | None) -> tuple[Array, Array | None]:
    """The poses as seen from the first of them."""
    if positions is not None:
        positions = (positions - positions[0]) @ rotations[0]
    return rotations[0].T @ rotations, positions
