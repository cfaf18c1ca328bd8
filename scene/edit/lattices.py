"""Lattice points in Edit Mode."""

from collections.abc import Callable

from bpy.types import Lattice, Object

from ...core.inputs import Array
from ..targets import bulk
from .points import data_of, moved


def selected_points(obj: Object) -> Array:
    places, selected = _read(obj)
    return places[selected]


def transform(obj: Object, matrix: Array) -> None:
    places, selected = _read(obj)
    places[selected] = moved(places[selected], matrix)
    _write(obj, places)


def snapshot(obj: Object) -> Callable[[], None]:
    places, _ = _read(obj)
    return lambda: _write(obj, places)


def _read(obj: Object) -> tuple[Array, Array]:
    points = data_of(obj, Lattice).points
    return bulk(points, "co_deform", 3), bulk(points, "select", 1, bool)[:, 0]


def _write(obj: Object, places: Array) -> None:
    lattice = data_of(obj, Lattice)
    lattice.points.foreach_set("co_deform", places.ravel())
    lattice.update_tag()
