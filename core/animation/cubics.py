"""Play constant, linear and Bezier keys as Blender does, many times at once."""

import numpy as np

from ..inputs import Array
from .keys import BEZIER, CONSTANT, LINEAR, Keys
from .timeline import STRIDE

_EVEN_PACE = 2e-5  # handles within this of a third of the way leave time running evenly
_SOLVED = 1e-12
_MOST_STEPS = 50


def single_key(value: float) -> Keys:
    return {"co": np.array([[0, value]]), "interpolation": np.array([[CONSTANT]], np.uint8)}


class Channel:
    """One channel of many tracks, in pieces: one before a track's keys, and one after each key.

    A piece is a cubic in a parameter u, which runs from 0 at its key to 1 at the next.
    Outside a track's keys, u counts frames.
    """

    def __init__(self, curves: list[Keys], extrapolated: list[bool]) -> None:
        self._curves = curves
        self.key_counts = np.array([len(keys["co"]) for keys in curves])
        last = np.cumsum(self.key_counts) - 1
        first = last - self.key_counts + 1
        offsets = STRIDE * np.arange(len(curves))
        points = self._joined("co")
        self.key_times = points[:, 0] + np.repeat(offsets, self.key_counts)
        interpolations = np.minimum(self.style("interpolation", BEZIER)[:, 0], BEZIER)

        # The way from each key to the next, as (frames, change of value).
        spans = np.diff(points, axis=0, append=points[-1:])
        spans[last] = 1, 0
        spans[spans[:, 0] <= 0] = 1, 0  # two keys at one time
        cubics = np.zeros((4, len(points)))  # the coefficients of 1, u, u^2 and u^3
        cubics[0] = points[:, 1]
        cubics[1] = np.where(interpolations == LINEAR, spans[:, 1], 0)
        paces = np.zeros((2, len(points)))  # those of u^2 and u^3 in the time that has passed

        # Extrapolation follows the straight line at the end, or the end key's outer handle.
        slopes = spans[:, 1] / spans[:, 0]
        is_line = self.key_counts > 1
        slope_in = np.where(is_line & (interpolations[first] == LINEAR), slopes[first], 0)
        slope_out = np.where(is_line & (interpolations[last] == LINEAR), slopes[last - 1], 0)
        is_curved = interpolations == BEZIER
        if is_curved.any():
            left = self._joined("handle_left") - points
            right = self._joined("handle_right") - points
            slope_in = np.where(is_curved[first], _slopes(left[first]), slope_in)
            slope_out = np.where(is_curved[last], _slopes(right[last]), slope_out)
            is_curved[last] = False
            keys = np.flatnonzero(is_curved)
            cubics[1:, keys], paces[:, keys] = _bezier(spans[keys], right[keys], left[keys + 1])
        cubics[1, last] = np.where(extrapolated, slope_out, 0)
        lead_ins = np.zeros((4, len(curves)))
        lead_ins[0] = points[first, 1]
        lead_ins[1] = np.where(extrapolated, slope_in, 0)

        # Each track's lead-in goes before its first key.
        order = np.insert(np.arange(len(points)), first, len(points) + np.arange(len(curves)))

        def in_pieces(after_keys: Array, before_tracks: Array) -> Array:
            return np.concatenate([after_keys, before_tracks], axis=-1).take(order, axis=-1)

        self._starts = in_pieces(self.key_times, offsets - STRIDE / 2)
        self._origins = in_pieces(self.key_times, self.key_times[first])
        self._rates = in_pieces(1 / spans[:, 0], np.ones(len(curves)))
        self._cubics = in_pieces(cubics, lead_ins)
        self._is_cubic = bool(cubics[2:].any())
        self._paces = in_pieces(paces, np.zeros((2, len(curves)))) if paces.any() else None

        # For each piece: whether it changes gradually, whether it ends in a step, and its shape.
        self.moves: Array = np.asarray(self._cubics[1:].any(axis=0))
        self.steps = in_pieces(spans[:, 1] != 0, np.zeros(len(curves), bool)) & ~self.moves
        interpolations[last] = np.where(cubics[1, last] != 0, LINEAR, CONSTANT)
        self.interpolations = in_pieces(
            interpolations, np.where(lead_ins[1] != 0, LINEAR, CONSTANT)
        )

    def __call__(self, times: Array, piece: Array | None = None) -> Array:
        """The values at these times. `piece` is the result of `pieces`, if that is known."""
        if piece is None:
            piece = self.pieces(times)
        u = (times - self._origins[piece]) * self._rates[piece]
        if self._paces is not None:
            square, cube = self._paces.take(piece, axis=1)
            uneven = np.flatnonzero((square != 0) | (cube != 0))
            u[uneven] = _parameter(u[uneven], square[uneven], cube[uneven])
        a, b, c, d = self._cubics
        if not self._is_cubic:
            return a[piece] + u * b[piece]
        return a[piece] + u * (b[piece] + u * (c[piece] + u * d[piece]))

    def pieces(self, times: Array) -> Array:
        return np.searchsorted(self._starts, times, side="right") - 1

    def style(self, name: str, default: float) -> Array:
        """A property that is one number a key, for all keys as (keys, 1)."""
        return np.concatenate(
            [
                keys[name] if name in keys else np.full((len(keys["co"]), 1), default)
                for keys in self._curves
            ]
        )

    def _joined(self, name: str) -> Array:
        # A curve with no Bezier key has no handles to give.
        points = [keys.get(name, keys["co"]) for keys in self._curves]
        return np.concatenate(points, dtype=np.float64)


def _bezier(spans: Array, leaving: Array, arriving: Array) -> tuple[Array, Array]:
    """The coefficients of value and pace, for handles that are given from their own keys."""
    lengths = spans[:, :1]

    def shortened(handle: Array) -> Array:
        # Blender shortens each handle that reaches past the other key, on its own.
        return handle * (lengths / np.maximum(abs(handle[:, :1]), lengths))

    near = shortened(leaving)
    far = shortened(arriving) + spans
    coefficients = np.array([3 * near, 3 * far - 6 * near, spans + 3 * near - 3 * far])
    paces = coefficients[1:, :, 0] / spans[:, 0]
    paces[:, abs(paces).max(axis=0) < _EVEN_PACE] = 0
    return coefficients[..., 1], paces


def _slopes(handles: Array) -> Array:
    run, rise = handles.T
    return np.divide(rise, run, out=np.zeros(len(handles)), where=run != 0)


def _parameter(time: Array, square: Array, cube: Array) -> Array:
    """The u at which a cubic that rises from 0 to 1 reaches `time`.

    Newton's steps are quick, but may overshoot where the cubic is flat. A step that leaves the
    bracket round the answer is replaced by the bracket's middle.
    """
    linear = 1 - square - cube
    u = time
    low = np.zeros(len(time))
    high = np.ones(len(time))
    for _ in range(_MOST_STEPS):
        miss = u * (linear + u * (square + u * cube)) - time
        if not (abs(miss) > _SOLVED).any():
            break
        low = np.where(miss <= 0, u, low)
        high = np.where(miss >= 0, u, high)
        rate = linear + u * (2 * square + 3 * u * cube)
        newton = u - miss / np.maximum(rate, 1e-30)
        u = np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
    return u
