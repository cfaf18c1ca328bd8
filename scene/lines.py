"""Lines in the world, taken from what is in the scene."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import bmesh
import numpy as np
from bmesh.types import BMEdge, BMesh, BMFace, BMVert
from bpy.types import Armature, Mesh, Object, RegionView3D, View3DCursor

from ..core import RotationError
from ..core.axis_angle import unit_axis
from ..core.inputs import Array
from .spaces import WORLD
from .targets import Target, Targets

# Two points are one if they differ by less than this share of their distance from the origin.
FLOAT32_ROUNDING = 1e-7
# Weights for finding a direction's nearest world axis, so that ties go to Z, then Y.
TIE_BREAKERS = (1, 1.001, 1.002)

Element = TypeVar("Element", BMVert, BMEdge, BMFace)


@dataclass(frozen=True, eq=False)
class Line:
    """A direction, and a point on the line if it has a place."""

    direction: Array
    point: Array | None = None
    has_ends: bool = False  # it runs from `point` to `point + direction`
    is_normal: bool = False  # it stands on a face, and stays square to it under any scale
    holder: Target | None = None  # the object or bone that it was picked on
    vertices: Sequence[BMVert] = ()  # those that gave it, in Edit Mode
    mesh: BMesh | None = None  # theirs, since Blender drops them once nothing refers to it

    @property
    def ends(self) -> Array | None:
        if self.point is None or not self.has_ends:
            return None
        return np.array([self.point, self.point + self.direction])

    def carried(self, matrix: Array) -> "Line":
        """The line after its holder has been moved by a 4x4 matrix."""
        linear = matrix[:3, :3]
        point = None if self.point is None else linear @ self.point + matrix[:3, 3]
        if self.is_normal:
            linear = np.linalg.inv(linear).T
        return replace(self, direction=linear @ self.direction, point=point)


def own_axis(target: Target | None, axis: str) -> Line:
    if target is None:
        raise RotationError("Make an object or bone active to use its axis")
    one = Targets([target])
    direction = WORLD.rotations(one)[0, :, "XYZ".index(axis)]
    return Line(direction, one.matrices()[0, :3, 3], holder=target)


def edit_bone_axis(rig: Object, axis: str) -> Line:
    assert isinstance(rig.data, Armature)
    bone = rig.data.edit_bones.active
    if bone is None:
        raise RotationError("Make a bone active to use its axis")
    matrix = np.array(rig.matrix_world @ bone.matrix, np.float64)
    return Line(unit_axis(matrix[:3, "XYZ".index(axis)]), matrix[:3, 3], holder=rig)


def between_targets(selected: Sequence[Target], active: Target | None) -> Line:
    """From the other one to the active one."""
    if len(selected) != 2:
        raise RotationError(f"Select exactly two objects or bones, not {len(selected)}")
    active_last = sorted(selected, key=lambda target: target == active)
    line = _between(Targets(active_last).matrices()[:, :3, 3], "origins")
    return line if active in selected else _upward(line)


def cursor_axis(cursor: View3DCursor, axis: str) -> Line:
    matrix = np.array(cursor.matrix, np.float64)
    return Line(matrix[:3, "XYZ".index(axis)], matrix[:3, 3])


def view_axis(view: RegionView3D | None) -> Line:
    """Towards the viewer, so that a positive angle is counter-clockwise on the screen."""
    if view is None:
        raise RotationError("The view's axis needs a 3D Viewport")
    return Line(np.array(view.view_matrix, np.float64)[2, :3])


def on_mesh(obj: Target | None, source: str) -> Line:
    """The line of an EDGE, two VERTICES or a face's NORMAL.

    Outside Edit Mode it comes from the selection that was left in the mesh.
    """
    if not isinstance(obj, Object) or not isinstance(obj.data, Mesh):
        raise RotationError("Make a mesh active, and select an edge, two vertices or a face of it")
    pick = {"EDGE": _active_edge, "VERTICES": _two_vertices, "NORMAL": _face_normal}[source]
    if obj.mode == "EDIT":
        mesh = bmesh.from_edit_mesh(obj.data)
        return replace(pick(obj, mesh), holder=obj, mesh=mesh)
    copy = bmesh.new()
    try:
        copy.from_mesh(
            obj.data, use_shape_key=True, shape_key_index=obj.active_shape_key_index or 0
        )
        return replace(pick(obj, copy), holder=obj, vertices=())
    finally:
        copy.free()


def _active_edge(obj: Object, mesh: BMesh) -> Line:
    edge = _active_or_only(mesh, BMEdge, _selected(obj, mesh.edges, "edge", 1))
    if edge is None:
        raise RotationError("Select one edge in Edit Mode, or click one to make it active")
    ends = list(edge.verts)
    line = _between(_in_world(obj, ends), "ends of the edge")
    return replace(_upward(line), vertices=ends)


def _two_vertices(obj: Object, mesh: BMesh) -> Line:
    """From the vertex clicked before last to the one clicked last."""
    history = list(mesh.select_history)  # pyright: ignore[reportArgumentType]
    clicked = [element for element in history if isinstance(element, BMVert)]
    if len(clicked) >= 2:
        ends = clicked[-2:]
    else:
        ends = list(_selected(obj, mesh.verts, "vert", 2))
        ends.sort(key=lambda vertex: vertex in clicked)
    if len(ends) != 2:
        raise RotationError("Select exactly two vertices, or Shift-click two one after the other")
    line = _between(_in_world(obj, ends), "vertices")
    return replace(line if clicked else _upward(line), vertices=ends)


def _face_normal(obj: Object, mesh: BMesh) -> Line:
    face = _active_or_only(mesh, BMFace, _selected(obj, mesh.faces, "face", 1))
    if face is None:
        raise RotationError("Select one face in Edit Mode, or click one to make it active")
    vertices = list(face.verts)
    corners = _in_world(obj, vertices)
    centre = corners.mean(axis=0)
    spokes = corners - centre
    area = np.cross(spokes, np.roll(spokes, -1, axis=0)).sum(axis=0)
    if not area.any():
        raise RotationError("The face has no area, so it has no normal")
    if obj.matrix_world.is_negative:  # a mirror reverses the order of the corners
        area = -area
    return Line(unit_axis(area), centre, is_normal=True, vertices=vertices)


def _active_or_only(mesh: BMesh, wanted: type[Element], only: Iterator[Element]) -> Element | None:
    active = mesh.select_history.active
    return active if isinstance(active, wanted) else next(only, None)


def _selected(obj: Object, elements: Iterable[Element], name: str, count: int) -> Iterator[Element]:
    """The selected elements if there are just `count` of them, or else none."""
    # Edit Mode keeps a count, which saves searching a large mesh.
    if obj.mode != "EDIT" or getattr(obj.data, f"total_{name}_sel") == count:
        selected = [element for element in elements if element.select]
        if len(selected) == count:
            yield from selected


def _in_world(obj: Object, vertices: list[BMVert]) -> Array:
    world = np.array(obj.matrix_world, np.float64)
    places = np.array([vertex.co for vertex in vertices], np.float64)
    return places @ world[:3, :3].T + world[:3, 3]


def _between(points: Array, what: str) -> Line:
    start, end = points
    if np.linalg.norm(end - start) <= FLOAT32_ROUNDING * np.linalg.norm(start):
        raise RotationError(f"The two {what} are in the same place, so they give no line")
    return Line(end - start, start, has_ends=True)


def _upward(line: Line) -> Line:
    """A line with no direction of its own points the positive way along its nearest world axis."""
    assert line.point is not None
    nearest = np.argmax(abs(line.direction) * TIE_BREAKERS)
    if line.direction[nearest] > 0:
        return line
    return Line(-line.direction, line.point + line.direction, has_ends=True)
