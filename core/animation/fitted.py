"""The keys that a fit gives."""

from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .keys import Keys
from .timeline import by_track, frames_of, track_of


@dataclass(frozen=True, eq=False, slots=True)
class Fitted:
    """One track's share of the keys that were fitted for a batch."""

    batch: list[Keys]  # by channel
    rows: slice
    error: float  # the worst that was measured
    # Rows of start and end, where the motion jumps faster than separate keys can follow.
    jumps: Array

    @property
    def channels(self) -> list[Keys]:
        return [{name: rows[self.rows] for name, rows in keys.items()} for keys in self.batch]

    @property
    def times(self) -> Array:
        return self.batch[0]["co"][self.rows, 0].astype(np.float64)

    @property
    def key_count(self) -> int:
        return len(self.batch) * (self.rows.stop - self.rows.start)


def by_fitted_track(times: Array, batch: list[Keys], errors: Array, jumps: Array) -> list[Fitted]:
    """Share out a batch's keys. `errors` has one for each key, and `jumps` is on the timeline."""
    tracks = by_track(times)
    worst = np.maximum.reduceat(errors, [track.start for track in tracks]).tolist()
    return list(map(Fitted, [batch] * len(tracks), tracks, worst, own_spans(jumps, len(tracks))))


def own_spans(spans: Array, track_count: int) -> list[Array]:
    """Sorted rows of start and end on the timeline, as each track's own."""
    if not len(spans):
        return [spans] * track_count
    edges = np.searchsorted(track_of(spans[:, 0]), np.arange(1, track_count))
    return np.split(frames_of(spans), edges)


def key_points(times: Array, values: Array) -> Array:
    """Times on the timeline and one channel's values, as Blender stores them."""
    return np.column_stack([frames_of(times), values]).astype(np.float32)
