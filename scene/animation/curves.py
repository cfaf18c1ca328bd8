"""F-curves in bulk, and the targets that their paths name."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import FCurve, Object, PoseBone

from ...core import RotationError
from ...core.animation.cubics import Keys
from ...core.animation.timeline import BEZIER, LINEAR
from ..targets import Target, bulk
from .actions import Clip

# A bone's name, or None for the object itself, and the name of a property.
Address: TypeAlias = tuple[str | None, str]
CurveIndex: TypeAlias = dict[Address, dict[int, FCurve]]

# Each property of a keyframe: its width, its fastest type, and its value on a new key.
_KEY_PROPERTIES: dict[str, tuple[int, Any, float]] = {
    "co": (2, np.float32, 0),
    "interpolation": (1, np.uint8, BEZIER),
    "type": (1, np.uint8, 0),
    "handle_left": (2, np.float32, 0),
    "handle_right": (2, np.float32, 0),
    "handle_left_type": (1, np.uint8, 4),
    "handle_right_type": (1, np.uint8, 4),
    "easing": (1, np.uint8, 0),
    "back": (1, np.float32, 1.70158),
    "amplitude": (1, np.float32, 0.8),
    "period": (1, np.float32, 4.1),
}
_PATH = re.compile(r'(?:pose\.bones\[(?:"((?:[^"\\]|\\.)*)"|(\d+))\]\.)?(\w+)(?:\[\d\]|\.\w+)?')


def address(target: Target, name: str) -> Address:
    return target.name if isinstance(target, PoseBone) else None, name


def parse_path(path: str, obj: Object) -> Address | None:
    match = _PATH.fullmatch(path)
    if match is None:
        return None
    quoted, number, name = match.groups()
    if number is None:
        return quoted and bpy.utils.unescape_identifier(quoted), name
    bones: Any = obj.pose.bones if obj.pose else []
    return (bones[int(number)].name, name) if int(number) < len(bones) else None


def index_curves(curves: Iterable[FCurve], obj: Object) -> CurveIndex:
    index: CurveIndex = {}
    for curve in curves:
        if found := parse_path(curve.data_path, obj):
            index.setdefault(found, {})[curve.array_index] = curve
    return index


def plays(curve: FCurve) -> bool:
    return not curve.mute and not curve.is_empty


def read_keys(curve: Any, names: Iterable[str] = _KEY_PROPERTIES) -> Keys:
    return {name: bulk(curve.keyframe_points, name, *_KEY_PROPERTIES[name][:2]) for name in names}


def read_played_keys(curve: Any) -> Keys:
    """Only what playback needs. A curve of samples reads as linear keys."""
    if len(curve.sampled_points):
        points = bulk(curve.sampled_points, "co", 2)
        return keys_with_defaults(
            {"co": points, "interpolation": np.full((len(points), 1), LINEAR)}
        )
    if not len(curve.keyframe_points):  # a modifier alone makes the values
        return keys_with_defaults({"co": np.array([[1, curve.evaluate(1)]], np.float32)})
    keys = read_keys(curve, ["co", "interpolation", "type"])
    if (keys["interpolation"] >= BEZIER).any():
        keys |= read_keys(curve, ["handle_left", "handle_right"])
    if not all(np.isfinite(rows).all() for rows in keys.values()):
        raise RotationError("has NaN or infinity in its keys")
    if (np.diff(keys["co"][:, 0]) < 0).any():
        raise RotationError("has keys out of order, which Blender plays unreliably")
    return keys


def keys_with_defaults(keys: Keys) -> Keys:
    count, handles = len(keys["co"]), {"handle_left": keys["co"], "handle_right": keys["co"]}
    defaults = {
        n: np.full((count, w), value, kind) for n, (w, kind, value) in _KEY_PROPERTIES.items()
    }
    return defaults | handles | keys


def write_keys(curve: Any, keys: Keys) -> None:
    """Replace all of a curve's keys with these, which are sorted."""
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys["co"]))
    for name, rows in keys.items():
        points.foreach_set(name, np.asarray(rows, _KEY_PROPERTIES[name][1]).ravel())
    # `curve.update()` would also merge keys that are within 0.01 frames.
    points.handles_recalc()
    curve.id_data.update_tag()


def add_curve(clip: Clip, target: Target, name: str, index: int, group: str | None) -> FCurve:
    curve = clip.new_curve(target.path_from_id(name), index, group)
    if name != "rotation_axis_angle":
        curve.color_mode = "AUTO_YRGB" if name.endswith("quaternion") else "AUTO_RGB"
    return curve
