"""Mesh elements in Edit Mode."""

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any

import bmesh
import numpy as np
from mathutils import Matrix

from ...core.inputs import Array
from ..targets import assign
from .points import moved
from .symmetry import clipped, clipping_modifiers, mirror_axes, mirrored


def selected_points(obj: Any) -> Array:
    return _places([v for v in bmesh.from_edit_mesh(obj.data).verts if v.select and not v.hide])


def transform(obj: Any, matrix: Array) -> None:
    mesh: Any = bmesh.from_edit_mesh(obj.data)
    if mirror_axes(obj) or clipping_modifiers(obj):
        _transform_with_symmetry(obj, mesh, matrix)
        _refresh(obj, mesh)
        return
    # A script can leave a vertex both hidden and selected, and the filter would move it.
    stay = [(v, v.co.copy()) for v in filter(attrgetter("hide"), mesh.verts) if v.select]
    mesh.transform(Matrix(matrix.tolist()), filter={"SELECT"})
    for vertex, place in stay:
        vertex.co = place
    _refresh(obj, mesh, bent=obj.data.total_vert_sel - len(stay) < len(mesh.verts))


def snapshot(obj: Any) -> Callable[[], None]:
    mesh: Any = bmesh.from_edit_mesh(obj.data)
    everything = bool(mirror_axes(obj))
    saved = [(v, v.co.copy()) for v in mesh.verts if v.select or everything]

    def restore() -> None:
        for vertex, place in saved:
            vertex.co = place
        _refresh(obj, mesh)

    return restore


def _transform_with_symmetry(obj: Any, mesh: Any, matrix: Array) -> None:
    vertices = list(mesh.verts)
    before, shown = _places(vertices), np.array([not v.hide for v in vertices])
    selected = shown & [v.select for v in vertices]
    after = before.copy()
    after[selected] = clipped(obj, before[selected], moved(before[selected], matrix))
    after = mirrored(obj, mesh, before, after, selected, shown)
    changed = np.flatnonzero((after != before).any(axis=1))
    assign((vertices[row] for row in changed), "co", after[changed])


def _places(vertices: list[Any]) -> Array:
    numbers = chain.from_iterable(v.co[:] for v in vertices)
    return np.fromiter(numbers, np.float64, 3 * len(vertices)).reshape(-1, 3)


def _refresh(obj: Any, mesh: Any, *, bent: bool = True) -> None:
    mesh.normal_update()
    bmesh.update_edit_mesh(obj.data, loop_triangles=bent, destructive=False)
