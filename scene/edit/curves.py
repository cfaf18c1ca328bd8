"""Curve and surface points in Edit Mode."""

from collections.abc import Callable

import numpy as np
from bpy.types import Curve, Object, Spline

from ...core.inputs import Array
from ..targets import bulk
from .points import data_of, moved

_PARTS = ("handle_left", "co", "handle_right")
_SELECTED = ("select_left_handle", "select_control_point", "select_right_handle")
_TYPES = ("handle_left_type", "handle_right_type")
FREE, AUTO, VECTOR, ALIGNED = range(4)


def selected_points(obj: Object) -> Array:
    splines = data_of(obj, Curve).splines
    parts = [_places(spline)[_selected(spline)][:, :3] for spline in splines]
    return np.concatenate([np.empty((0, 3)), *parts])


def transform(obj: Object, matrix: Array) -> None:
    curve = data_of(obj, Curve)
    for spline in curve.splines:
        selected = _selected(spline)
        if not selected.any():
            continue
        places = _places(spline)
        places[selected, :3] = moved(places[selected, :3], matrix)  # a fourth number is the weight
        if obj.type == "CURVE" and curve.dimensions == "2D":
            places[..., 2] = 0
        types = _types(spline)
        if spline.type == "BEZIER":
            # A handle that moves apart from its point can no longer be one that Blender computes.
            apart = selected[:, ::2] != selected[:, 1:2]
            types[apart.any(axis=1, keepdims=True) & (types == AUTO)] = ALIGNED
            types[apart & (types == VECTOR)] = FREE
        _write(spline, places, types)
        if spline.type == "BEZIER":
            first = spline.bezier_points[0]
            first.co = first.co  # unlike a bulk write, this makes Blender recompute the handles
    curve.update_tag()


def snapshot(obj: Object) -> Callable[[], None]:
    curve = data_of(obj, Curve)
    saved = [(spline, _places(spline), _types(spline)) for spline in curve.splines]

    def restore() -> None:
        for state in saved:
            _write(*state)
        curve.update_tag()

    return restore


def _places(spline: Spline) -> Array:
    """(points, 3, 3) for a Bézier spline: left handle, point, right handle. Else (points, 1, 4)."""
    if spline.type != "BEZIER":
        return bulk(spline.points, "co", 4)[:, None]
    return np.stack([bulk(spline.bezier_points, part, 3) for part in _PARTS], axis=1)


def _types(spline: Spline) -> Array:
    return np.hstack([bulk(spline.bezier_points, side, 1, np.uint8) for side in _TYPES])


def _selected(spline: Spline) -> Array:
    if spline.type != "BEZIER":
        return bulk(spline.points, "select", 1, bool) & ~bulk(spline.points, "hide", 1, bool)
    points = spline.bezier_points
    selected = np.hstack([bulk(points, flag, 1, bool) for flag in _SELECTED])
    selected |= selected[:, 1:2].copy()  # a point takes its handles along
    return selected & ~bulk(points, "hide", 1, bool)


def _write(spline: Spline, places: Array, types: Array) -> None:
    if spline.type != "BEZIER":
        spline.points.foreach_set("co", places.ravel())
        return
    for number, part in enumerate(_PARTS):
        spline.bezier_points.foreach_set(part, places[:, number].ravel())
    for number, side in enumerate(_TYPES):
        spline.bezier_points.foreach_set(side, types[:, number].copy())
