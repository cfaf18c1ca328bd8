"""Turning vertices, aligning and hinging, beside what Blender has."""

import bpy  # first, since the wheel has bmesh and mathutils only after it

# isort: split
import bmesh
import numpy as np
from in_blender import counted, reset
from mathutils import Vector
from timing import heading, row, run

# isort: split
import scenes

from gimbal_kit import api

AXIS = (1, 3, 4)
PIVOT = (1, 0, 0)


def rotate_row(size: str) -> None:
    def ours() -> None:
        bpy.ops.gimbal_kit.rotate_about_axis(axis=AXIS, angle=0.35, pivot="POINT", point=PIVOT)

    def native() -> None:
        scenes.native_rotate(AXIS, 20, PIVOT)
        scenes.update()

    row("Rotate About Axis", size, ours, {"Rotate": native})


def vertices() -> None:
    heading("Edit Mode")
    for side in (30, 315, 999):
        reset()
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, calc_uvs=False)
        bpy.ops.object.mode_set(mode="EDIT")
        rotate_row(f"{(side + 1) ** 2:,} vertices")
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    row("its update of normals alone", "1,000,000 vertices", mesh.normal_update)
    bpy.ops.mesh.select_all(action="DESELECT")
    for vertex in mesh.verts[:100_000]:
        vertex.select = True
    rotate_row("100,000 of 1,000,000 vertices")


def empties(count: int) -> list[bpy.types.Object]:
    reset()
    angles = np.random.default_rng(count).uniform(-180, 180, (count, 3))
    return [scenes.add(f"{number:06}", degrees) for number, degrees in enumerate(angles)]


def align_row(count: int) -> None:
    objects = empties(count)
    random = np.random.default_rng(0)

    def loop() -> None:
        direction = Vector(random.normal(size=3))
        for obj in objects:
            location, rotation, scale = obj.matrix_world.decompose()
            turn = (rotation @ Vector((0, 0, 1))).rotation_difference(direction)
            obj.matrix_world = obj.matrix_world.LocRotScale(location, turn @ rotation, scale)
        scenes.update()

    def ours() -> None:
        api.align(objects, "Z", random.normal(size=3))

    row("`api.align`", counted(count, "object"), ours, {"mathutils loop": loop})


def hinge_row(count: int) -> None:
    objects = []

    def prepare() -> None:
        objects[:] = empties(count)
        scenes.update()

    size = counted(count, "object")
    row("`api.add_hinge`", size, lambda: api.add_hinge(objects, AXIS, PIVOT), prepare=prepare)


def aligning() -> None:
    heading("Aligning and hinging")
    for count in (1, 1000, 10_000):
        align_row(count)
    for count in (1, 100, 1000):
        hinge_row(count)


run(vertices, aligning)
