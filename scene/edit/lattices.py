"""Lattice points in Edit Mode."""

from collections.abc import Callable
from typing import Any

from ...core.inputs import Array
from ..targets import bulk
from .points import moved


def selected_points(obj: Any) -> Array:
    places, selected = _read(obj)
    return places[selected]


def transform(obj: Any, matrix: Array) -> None:
    places, selected = _read(obj)
    places[selected] = moved(places[selected], matrix)
    _write(obj, places)


def snapshot(obj: Any) -> Callable[[], None]:
    places, _ = _read(obj)
    return lambda: _write(obj, places)


def _read(obj: Any) -> tuple[Array, Array]:
    points = obj.data.points
    return bulk(points, "co_deform", 3), bulk(points, "select", 1, bool)[:, 0]


def _write(obj: Any, places: Array) -> None:
    obj.data.points.foreach_set("co_deform", places.ravel())
    obj.data.update_tag()
