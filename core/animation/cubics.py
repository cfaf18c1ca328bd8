"""Play constant, linear and Bezier keys as Blender does, many times at once."""

from typing import TypeAlias

import numpy as np

from ..inputs import Array
from .timeline import BEZIER, CONSTANT, LINEAR, STRIDE

# A curve's keyframes: rows of values under the names of Blender's Keyframe properties.
Keys: TypeAlias = dict[str, Array]


def single_key(value: float) -> Keys:
    return {"co": np.array([[0, value]]), "interpolation": np.array([[CONSTANT]], np.uint8)}


class Channel:
    """One channel of many tracks, as cubics: one before a track's keys, and one after each key."""

    def __init__(self, curves: list[Keys], extrapolated: list[bool]) -> None:
        counts = np.array([len(keys["co"]) for keys in curves])
        offsets = STRIDE * np.arange(len(curves))
        last = np.cumsum(counts) - 1
        first = last - counts + 1

        def joined(name: str) -> Array:
            return np.concatenate([keys.get(name, keys["co"]) for keys in curves], dtype=np.float64)

        point = joined("co")
        interpolations = np.minimum(
            np.concatenate([keys["interpolation"][:, 0] for keys in curves]), BEZIER
        )
        span = np.diff(point, axis=0, append=point[-1:])
        span[last] = 1, 0
        span[span[:, 0] <= 0] = 1, 0  # two keys at one time
        self.rate = 1 / span[:, 0]
        self.value = np.zeros((4, len(point)))  # the coefficients of 1, u, u^2 and u^3
        self.value[0], self.value[1] = point[:, 1], span[:, 1] * (interpolations == LINEAR)
        self.pace = None
        slope_in, slope_out = span[first, 1] * self.rate[first], (span[:, 1] * self.rate)[last - 1]

        if (interpolations == BEZIER).any():
            left, right = joined("handle_left") - point, joined("handle_right") - point
            self._bend(interpolations == BEZIER, last, span, right, np.roll(left, -1, axis=0))
            slope_in = np.where(interpolations[first] == BEZIER, _slope(left[first]), slope_in)
            slope_out = np.where(interpolations[last] == BEZIER, _slope(right[last]), slope_out)
        lone = counts == 1
        extends = [
            (interpolations[end] == BEZIER) | (interpolations[end] == LINEAR) & ~lone
            for end in (first, last)
        ]
        self.value[1, last] = slope_out * extends[1] * extrapolated
        lead_in = np.zeros((4, len(curves)))
        lead_in[0], lead_in[1] = point[first, 1], slope_in * extends[0] * extrapolated

        changes = span[:, 1] != 0
        times = point[:, 0] + np.repeat(offsets, counts)
        self.starts = np.insert(times, first, offsets - STRIDE / 2)
        self.origins = np.insert(times, first, times[first])
        self.rate = np.insert(self.rate, first, 1)
        self.value = np.insert(self.value, first, lead_in, axis=1)
        if self.pace is not None:
            self.pace = np.insert(self.pace, first, 0, axis=1)
        self.moves = self.value[1:].any(axis=0)
        self.steps = np.insert(changes, first, False) & ~self.moves
        interpolations[last] = LINEAR
        self.interpolations = np.insert(interpolations, first, LINEAR) * (
            self.moves | ~self._outside(first, last)
        )
        self.is_cubic = bool(self.value[2:].any())

    def pieces(self, times: Array) -> Array:
        return np.searchsorted(self.starts, times, side="right") - 1

    def __call__(self, times: Array) -> Array:
        piece = self.pieces(times)
        u = (times - self.origins[piece]) * self.rate[piece]
        if self.pace is not None:
            uneven = np.flatnonzero(np.take(self.pace.any(axis=0), piece))
            u[uneven] = _parameter(u[uneven], *self.pace[:, piece[uneven]])
        a, b, c, d = self.value
        if not self.is_cubic:
            return a[piece] + u * b[piece]
        return a[piece] + u * (b[piece] + u * (c[piece] + u * d[piece]))

    def _bend(
        self, curved: Array, last: Array, span: Array, leaving: Array, arriving: Array
    ) -> None:
        curved[last] = False
        span = span[curved]
        # Blender shortens each handle that reaches past the other key, on its own.
        near, far = (
            handle * (span[:, :1] / np.maximum(abs(handle[:, :1]), span[:, :1]))
            for handle in (leaving[curved], arriving[curved])
        )
        far = far + span
        cubic = np.array([3 * near, 3 * far - 6 * near, span + 3 * near - 3 * far])
        self.value[1:, curved] = cubic[..., 1]
        pace = cubic[1:, :, 0] / span[:, 0]  # how far time is from running evenly with u
        pace[:, abs(pace).max(axis=0, initial=0) < 2e-5] = 0
        if pace.any():
            self.pace = np.zeros((2, len(curved)))
            self.pace[:, curved] = pace

    def _outside(self, first: Array, last: Array) -> Array:
        outside = np.zeros(len(self.starts) - len(first), bool)
        outside[last] = True
        return np.insert(outside, first, True)


def _slope(handle: Array) -> Array:
    return np.divide(handle[:, 1], handle[:, 0], out=np.zeros(len(handle)), where=handle[:, 0] != 0)


def _parameter(time: Array, square: Array, cube: Array) -> Array:
    """Solve the rising cubic from 0 to 1 for u: Newton's steps, kept inside a shrinking bracket."""
    linear, u, low, high = 1 - square - cube, time, np.zeros(len(time)), np.ones(len(time))
    for _ in range(50):
        miss = u * (linear + u * (square + u * cube)) - time
        if not (abs(miss) > 1e-12).any():
            break
        low, high = np.where(miss <= 0, u, low), np.where(miss >= 0, u, high)
        step = u - miss / np.maximum(linear + u * (2 * square + 3 * u * cube), 1e-30)
        u = np.where((step >= low) & (step <= high), step, (low + high) / 2)
    return u
