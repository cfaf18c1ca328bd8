"""Spread a fit's error by least squares, so that a segment that misses by a little needs no key.

Neighbouring cubic segments share a value and a slope at the key between them. Those are nudged.
"""

import numpy as np

from ..inputs import Array
from .drafts import IN, OUT, Draft
from .keys import BEZIER, as_stored
from .timeline import END

RELAXING_GAIN = 3  # a segment that misses by up to this factor may yet be saved
_FURTHEST_KEY = 0.8  # the share of the allowed error by which a key may leave the motion
_ROUNDS = 8
_DAMPING = 0.6  # neighbouring keys move at once, and would overshoot together

_U = np.linspace(0, 1, 6)  # where each segment is sampled
# How each sample depends on the value and slope at the start, then on those at the end.
_HERMITE = np.array(
    [(1 + 2 * _U) * (1 - _U) ** 2, _U * (1 - _U) ** 2, (3 - 2 * _U) * _U**2, (_U - 1) * _U**2]
).T


def relax(draft: Draft, allowed: float) -> None:
    """Nudge slopes, and the values of added keys. The errors of curves are then unmeasured."""
    curved = np.flatnonzero(draft.interpolations == BEZIER)
    if not (draft.errors[curved] > allowed).any():
        return
    lengths = draft.lengths(curved)[:, None]
    leaving = draft.slopes[curved, OUT] * lengths
    arriving = draft.slopes[curved + 1, IN] * lengths
    played = _sampled(np.array([draft.values[curved], leaving, draft.values[curved + 1], arriving]))
    truth = draft.motion.sample((draft.times[curved] + np.outer(_U, lengths)).ravel())
    wanted = draft.quantity.nearest(truth, played.reshape(len(truth), -1)).reshape(played.shape)

    # Only smooth keys between curves may move. A flat handle stays flat, and so does a hold.
    is_calm = np.isin(draft.interpolations, (BEZIER, END))
    is_calm &= draft.errors <= allowed * RELAXING_GAIN
    is_smooth = (draft.slopes[:, IN] == draft.slopes[:, OUT]).all(axis=1)
    may_move = (is_calm & np.roll(is_calm, 1) & is_smooth & ~draft.is_singular)[:, None]
    free_values = may_move & draft.is_added[:, None]
    free_slopes = may_move & (draft.slopes[:, IN] != 0)
    is_free = np.array(np.broadcast_arrays(free_values, free_slopes))
    value_nudges, slope_nudges = _best_nudges(curved, lengths, wanted - played, is_free)

    values = as_stored(draft.values + value_nudges)
    quantity = draft.quantity
    strayed = quantity.distance(quantity.played(values), quantity.played(draft.values))
    draft.values = np.where((strayed < _FURTHEST_KEY * allowed)[:, None], values, draft.values)
    draft.slopes += slope_nudges[:, None]
    draft.errors[curved] = np.nan


def _best_nudges(starts: Array, lengths: Array, misses: Array, is_free: Array) -> Array:
    """Changes that make up for the misses. They and `is_free` are (value or slope, key, channel).

    `starts` lists the key that each segment starts at.
    """
    # A segment's four unknowns, in the order of _HERMITE, and how strongly each acts on it.
    places = [(0, starts), (1, starts), (0, starts + 1), (1, starts + 1)]
    ones = np.ones_like(lengths)
    reach = np.array([ones, lengths, ones, lengths])

    def summed_by_key(by_segment: Array) -> Array:
        total = np.zeros(is_free.shape)
        for place, part in zip(places, by_segment, strict=True):
            total[place] += part
        return total

    stiffness = summed_by_key((_HERMITE**2).sum(axis=0)[:, None, None] * reach**2)
    gains = np.where(is_free, _DAMPING / np.maximum(stiffness, 1e-30), 0)
    nudges = np.zeros(is_free.shape)
    for _ in range(_ROUNDS):
        remaining = misses - _sampled(reach * [nudges[place] for place in places])
        pull = np.tensordot(_HERMITE.T, remaining, axes=1) * reach
        nudges += gains * summed_by_key(pull)
    return nudges


def _sampled(ends: Array) -> Array:
    """Curves as (samples, segments, channels), from their ends as (4, segments, channels)."""
    return np.tensordot(_HERMITE, ends, axes=1)
