"""F-curves in bulk."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from bpy.types import FCurve, Object

from ...core import RotationError
from ...core.animation.keys import AUTO_CLAMPED, BEZIER, KEYFRAME, LINEAR, Keys
from ...core.inputs import Array, ArrayLike
from ..targets import Target, bulk, owner
from .actions import active_curves
from .paths import Address, address, parse_path

CurveIndex: TypeAlias = dict[Address, dict[int, FCurve]]


class _KeyProperty(NamedTuple):
    width: int
    dtype: type  # the one that Blender reads and writes fastest
    default: float  # its value on a new key


_KEY_PROPERTIES = {
    "co": _KeyProperty(2, np.float32, 0),
    "interpolation": _KeyProperty(1, np.uint8, BEZIER),
    "type": _KeyProperty(1, np.uint8, KEYFRAME),
    "handle_left": _KeyProperty(2, np.float32, 0),
    "handle_right": _KeyProperty(2, np.float32, 0),
    "handle_left_type": _KeyProperty(1, np.uint8, AUTO_CLAMPED),
    "handle_right_type": _KeyProperty(1, np.uint8, AUTO_CLAMPED),
    "easing": _KeyProperty(1, np.uint8, 0),
    "back": _KeyProperty(1, np.float32, 1.70158),
    "amplitude": _KeyProperty(1, np.float32, 0.8),
    "period": _KeyProperty(1, np.float32, 4.1),
}


def index_curves(curves: Iterable[FCurve], obj: Object) -> CurveIndex:
    index: CurveIndex = {}
    for curve in curves:
        index.setdefault(parse_path(curve.data_path, obj), {})[curve.array_index] = curve
    return index


def plays(curve: FCurve) -> bool:
    is_muted = curve.mute or (curve.group is not None and curve.group.mute)
    return not is_muted and not curve.is_empty


def play_curves(curves: dict[int, FCurve], fill: ArrayLike, times: Array) -> Array:
    """What Blender's curves give, as (times, channels). `fill` has a value for each channel."""
    values = np.tile(np.asarray(fill, np.float64), (len(times), 1))
    for index, curve in curves.items():
        values[:, index] = list(map(curve.evaluate, times.tolist()))
    return values


def read_keys(curve: FCurve, names: Iterable[str] = _KEY_PROPERTIES) -> Keys:
    points = curve.keyframe_points
    count = len(points)
    keys = {}
    for name in names:
        width, dtype, _ = _KEY_PROPERTIES[name]
        keys[name] = bulk(points, name, width, dtype, count)
    return keys


def read_played_keys(curve: FCurve) -> Keys:
    """Only what playback needs, and the types. A curve of samples reads as linear keys.

    Raises RotationError with a reason that is worded to follow a target's name.
    """
    keys = read_keys(curve, ("co", "interpolation", "type"))
    if not len(keys["co"]):
        points = bulk(curve.sampled_points, "co", 2)
        if not len(points):  # a modifier alone makes the values
            points = np.array([[1, curve.evaluate(1)]], np.float32)
        flags = np.zeros((len(points), 1), np.uint8)
        return {"co": points, "interpolation": flags + LINEAR, "type": flags + KEYFRAME}
    # On the few keys that most curves have, Python's own max is quicker than numpy's.
    highest = max(keys["interpolation"].tobytes())
    if highest >= BEZIER:
        keys |= read_keys(curve, ("handle_left", "handle_right"))
    if highest > BEZIER:
        keys |= read_keys(curve, ("easing", "back", "amplitude", "period"))
    points = [keys[name] for name in ("co", "handle_left", "handle_right") if name in keys]
    if not np.isfinite(np.concatenate(points)).all():
        raise RotationError("has NaN or infinity in its keys")
    times = keys["co"][:, 0]
    if np.count_nonzero(times[1:] < times[:-1]):
        raise RotationError("has keys out of order, which Blender plays unreliably")
    return keys


def keys_with_defaults(keys: Keys) -> Keys:
    count = len(keys["co"])
    defaults = {
        name: np.full((count, width), default, dtype)
        for name, (width, dtype, default) in _KEY_PROPERTIES.items()
    }
    return defaults | {"handle_left": keys["co"], "handle_right": keys["co"]} | keys


def write_keys(curve: FCurve, keys: Keys) -> None:
    """Replace all of a curve's keys with these, which are sorted."""
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys["co"]))
    for name, rows in keys.items():
        points.foreach_set(name, np.asarray(rows, _KEY_PROPERTIES[name].dtype).ravel())
    # `curve.update()` would also merge keys that are within 0.01 frames.
    points.handles_recalc()
    if action := curve.id_data:
        action.update_tag()


class CurveReader:
    """Reads the active actions of targets. Make a new one once curves have been added."""

    def __init__(self) -> None:
        self._indexes: dict[Object, CurveIndex] = {}

    def curves(self, target: Target, name: str) -> dict[int, FCurve]:
        """Those that play an array property, by channel."""
        width = len(getattr(target, name))
        curves = self._index(target).get(address(target, name), {})
        return {index: curve for index, curve in curves.items() if index < width}

    def is_keyed(self, target: Target, name: str) -> bool:
        return address(target, name) in self._index(target)

    def values(self, target: Target, name: str, times: Array) -> Array:
        """A property as (times, channels). A channel with no curve keeps its present value."""
        return play_curves(self.curves(target, name), getattr(target, name)[:], times)

    def _index(self, target: Target) -> CurveIndex:
        obj = owner(target)
        if obj not in self._indexes:
            self._indexes[obj] = index_curves(filter(plays, active_curves(obj)), obj)
        return self._indexes[obj]
