"""Mesh elements in Edit Mode. Blender never leaves a hidden vertex selected."""

from collections.abc import Callable
from itertools import chain

import bmesh
import numpy as np
from bmesh.types import BMesh, BMVert
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...core.inputs import Array
from ..targets import assign
from .points import data_of, moved
from .symmetry import clipped, clipping_modifiers, mirror_axes, mirrored


def selected_points(obj: Object) -> Array:
    return _places([vertex for vertex in _edited(obj).verts if vertex.select])


def transform(obj: Object, matrix: Array) -> None:
    mesh = _edited(obj)
    if mirror_axes(obj) or clipping_modifiers(obj):
        _transform_with_symmetry(obj, mesh, matrix)
        _refresh(obj, mesh)
    else:
        mesh.transform(Matrix(matrix.tolist()), filter={"SELECT"})
        _refresh(obj, mesh, bent=data_of(obj, Mesh).total_vert_sel < len(mesh.verts))


def snapshot(obj: Object) -> Callable[[], None]:
    mesh = _edited(obj)
    any_may_move = bool(mirror_axes(obj))
    saved = [(vertex, vertex.co.copy()) for vertex in mesh.verts if vertex.select or any_may_move]

    def restore() -> None:
        for vertex, place in saved:
            vertex.co = place
        _refresh(obj, mesh)

    return restore


def _edited(obj: Object) -> BMesh:
    return bmesh.from_edit_mesh(data_of(obj, Mesh))


def _transform_with_symmetry(obj: Object, mesh: BMesh, matrix: Array) -> None:
    vertices = list(mesh.verts)
    shown = np.array([not vertex.hide for vertex in vertices])
    selected = np.array([vertex.select for vertex in vertices])
    before = _places(vertices)
    after = before.copy()
    after[selected] = clipped(obj, before[selected], moved(before[selected], matrix))
    after = mirrored(obj, mesh, before, after, selected, shown)
    changed = np.flatnonzero((after != before).any(axis=1))
    assign((vertices[row] for row in changed), "co", after[changed])


def _places(vertices: list[BMVert]) -> Array:
    numbers = chain.from_iterable(vertex.co[:] for vertex in vertices)
    return np.fromiter(numbers, np.float64, 3 * len(vertices)).reshape(-1, 3)


def _refresh(obj: Object, mesh: BMesh, *, bent: bool = True) -> None:
    """A mesh that has turned as one piece keeps its triangles."""
    mesh.normal_update()
    bmesh.update_edit_mesh(data_of(obj, Mesh), loop_triangles=bent, destructive=False)
