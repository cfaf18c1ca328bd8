"""Least squares over a chain of cubic segments, which share a value and a slope at each key.

`starts` lists the key that each segment starts at, and `lengths` has a row for each segment.
"""

import numpy as np

from ..inputs import Array

SAMPLED_AT = _u = np.linspace(0, 1, 6)
# How each sample depends on the value and slope at the start, then on those at the end.
_HERMITE = np.array(
    [(1 + 2 * _u) * (1 - _u) ** 2, _u * (1 - _u) ** 2, (3 - 2 * _u) * _u**2, (_u - 1) * _u**2]
).T
_ROUNDS = 8
_DAMPING = 0.6  # neighbouring keys move at once, and would overshoot together


def played_segments(starts: Array, lengths: Array, values: Array, slopes: Array) -> Array:
    """The curves at SAMPLED_AT, as (samples, segments, channels). Slopes are in, then out."""
    leaving, arriving = slopes[starts, 1] * lengths, slopes[starts + 1, 0] * lengths
    return _sampled(np.array([values[starts], leaving, values[starts + 1], arriving]))


def best_nudges(starts: Array, lengths: Array, misses: Array, free: Array) -> Array:
    """Changes that make up for the misses. They and `free` are (value or slope, key, channel)."""
    places = [(kind, starts + end) for end in (0, 1) for kind in (0, 1)]
    reach = np.array([np.ones_like(lengths), lengths] * 2)

    def by_key(by_segment: Array) -> Array:
        total = np.zeros(free.shape)
        for place, part in zip(places, by_segment, strict=True):
            total[place] += part
        return total

    weights = np.maximum(by_key((_HERMITE**2).sum(axis=0)[:, None, None] * reach**2), 1e-30)
    nudges = np.zeros(free.shape)
    for _ in range(_ROUNDS):
        left = misses - _sampled(reach * [nudges[place] for place in places])
        pull = by_key(np.einsum("uk,usc->ksc", _HERMITE, left) * reach)
        nudges += _DAMPING * free * pull / weights
    return nudges


def _sampled(ends: Array) -> Array:
    return np.einsum("uk,ksc->usc", _HERMITE, ends)
