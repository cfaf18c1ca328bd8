"""Lines in the world, taken from what is in the scene."""

from dataclasses import dataclass
from typing import Any

import bmesh
import numpy as np

from ..core import RotationError
from ..core.axis_angle import unit_axis
from ..core.inputs import Array
from .spaces import WORLD
from .targets import Target, Targets


@dataclass(frozen=True, eq=False)
class Line:
    """A direction, and a point on the line if it has a place."""

    direction: Array
    point: Array | None = None
    has_ends: bool = False  # it runs from `point` to `point + direction`

    @property
    def ends(self) -> Array | None:
        if self.point is None or not self.has_ends:
            return None
        return self.point + np.outer((0, 1), self.direction)


def between(points: Array, what: str) -> Line:
    start, end = points
    if np.linalg.norm(end - start) <= 1e-7 * np.linalg.norm(start):
        raise RotationError(f"The two {what} are in the same place, so they give no line")
    return Line(end - start, start, has_ends=True)


def own_axis(target: Target | None, axis: str) -> Line:
    if target is None:
        raise RotationError("Make an object or bone active to use its axis")
    one = Targets([target])
    return Line(WORLD.rotations(one)[0, :, "XYZ".index(axis)], one.matrices()[0, :3, 3])


def edit_bone_axis(rig: Any, axis: str) -> Line:
    bone = rig.data.edit_bones.active
    if bone is None:
        raise RotationError("Make a bone active to use its axis")
    matrix = np.array(rig.matrix_world @ bone.matrix, np.float64)
    return Line(unit_axis(matrix[:3, "XYZ".index(axis)]), matrix[:3, 3])


def between_targets(selected: list[Target], active: Target | None) -> Line:
    """From the other one to the active one."""
    if len(selected) != 2:
        raise RotationError(f"Select exactly two objects or bones, not {len(selected)}")
    origins = Targets(sorted(selected, key=lambda t: t == active)).matrices()[:, :3, 3]
    line = between(origins, "origins")
    return line if active in selected else _upward(line)


def cursor_axis(cursor: Any, axis: str) -> Line:
    matrix = np.array(cursor.matrix, np.float64)
    return Line(matrix[:3, "XYZ".index(axis)], matrix[:3, 3])


def view_axis(view: Any) -> Line:
    """Towards the viewer, so that a positive angle is counter-clockwise on the screen."""
    if view is None:
        raise RotationError("The view's axis needs a 3D Viewport")
    return Line(np.array(view.view_matrix, np.float64)[2, :3])


def active_edge(obj: Any) -> Line:
    mesh = _edit_mesh(obj, "an edge")
    edge = _active_or_only(mesh, bmesh.types.BMEdge, mesh.edges, obj.data.total_edge_sel)
    if edge is None:
        raise RotationError("Select one edge, or click one to make it active")
    return _upward(between(_in_world(obj, edge.verts), "ends of the edge"))


def two_vertices(obj: Any) -> Line:
    """From the vertex clicked before last to the one clicked last."""
    mesh = _edit_mesh(obj, "two vertices")
    clicked = [v for v in list(mesh.select_history) if isinstance(v, bmesh.types.BMVert)][-2:]
    if len(clicked) == 2:
        return between(_in_world(obj, clicked), "vertices")
    if obj.data.total_vert_sel != 2:
        raise RotationError("Select exactly two vertices, or Shift-click two one after the other")
    selected = sorted((v for v in mesh.verts if v.select), key=lambda v: v in clicked)
    line = between(_in_world(obj, selected), "vertices")
    return line if clicked else _upward(line)


def face_normal(obj: Any) -> Line:
    mesh = _edit_mesh(obj, "a face")
    face = _active_or_only(mesh, bmesh.types.BMFace, mesh.faces, obj.data.total_face_sel)
    if face is None:
        raise RotationError("Select one face, or click one to make it active")
    corners = _in_world(obj, face.verts)
    centre = corners.mean(axis=0)
    area = np.cross(corners - centre, np.roll(corners, -1, axis=0) - centre).sum(axis=0)
    if not area.any():
        raise RotationError("The face has no area, so it has no normal")
    return Line(unit_axis(-area if obj.matrix_world.is_negative else area), centre)


def _edit_mesh(obj: Any, wanted: str) -> Any:
    if obj is None or obj.type != "MESH" or obj.mode != "EDIT":
        raise RotationError(f"Select {wanted} of a mesh in Edit Mode")
    return bmesh.from_edit_mesh(obj.data)


def _active_or_only(mesh: Any, kind: type, elements: Any, selected_count: int) -> Any:
    if isinstance(mesh.select_history.active, kind):
        return mesh.select_history.active
    return next((e for e in elements if e.select), None) if selected_count == 1 else None


def _in_world(obj: Any, vertices: Any) -> Array:
    world = np.array(obj.matrix_world, np.float64)
    return np.array([v.co for v in vertices], np.float64) @ world[:3, :3].T + world[:3, 3]


def _upward(line: Line) -> Line:
    """A line with no direction of its own points the positive way along its nearest world axis."""
    assert line.point is not None
    nearest = np.argmax(abs(line.direction) * (1, 1.001, 1.002))  # ties go to Z, then Y
    if line.direction[nearest] > 0:
        return line
    return Line(-line.direction, line.point + line.direction, has_ends=True)
