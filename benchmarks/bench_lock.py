"""Rank orders, remove flips and key angles, each beside a plain loop in Blender."""

import bpy
import numpy as np
from in_blender import reset
from mathutils import Euler
from timing import heading, row, run

import scenes  # isort: skip
from gimbal_kit import api, core

ORDERS = core.ORDERS[:6]


def rig_of(bones: int, frames: int) -> list:
    """A key on every frame, wrapped into one turn as an importer leaves it."""
    reset()
    rig = scenes.add_rig(bones)
    rng = np.random.default_rng(bones)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
        bone.keyframe_insert("rotation_euler", frame=1)
    for curve in scenes.curves(rig):
        angles = (rng.normal(0, 0.05, frames).cumsum() + np.pi) % (2 * np.pi) - np.pi
        points = curve.keyframe_points
        points.add(frames - 1)
        points.foreach_set("co", np.column_stack([np.arange(frames) + 1, angles]).ravel())
        curve.update()
    return list(rig.pose.bones)


def sizes():
    for bones, frames in ((1, 250), (31, 2752)):
        yield bones, range(1, frames + 1), f"{bones} bone(s), {frames:,} frames"


def ranking() -> None:
    for count, frames, size in sizes():
        bones = rig_of(count, len(frames))

        def loop(bones=bones, frames=frames) -> None:
            for frame in frames:
                bpy.context.scene.frame_set(frame)
                for matrix in (bone.matrix_basis for bone in bones):
                    [matrix.to_euler(order) for order in ORDERS]

        row(
            "`api.rank_orders`",
            size,
            lambda b=bones: api.rank_orders(b),
            {"`frame_set` loop": loop},
        )


def flips() -> None:
    def loop() -> None:
        curves = scenes.curves(bpy.context.object)
        for first in range(0, len(curves), 3):
            previous = Euler()
            for points in zip(*(c.keyframe_points for c in curves[first : first + 3]), strict=True):
                angles = Euler([point.co.y for point in points])
                previous = angles.to_matrix().to_euler("XYZ", previous)
                for point, angle in zip(points, previous, strict=True):
                    point.co.y = angle
        for curve in curves:
            curve.update()

    for count, frames, size in sizes():
        row(
            "`api.remove_flips`",
            size,
            lambda: api.remove_flips(bpy.context.object.pose.bones),
            {"mathutils loop": loop},
            prepare=lambda count=count, frames=frames: rig_of(count, len(frames)),
        )


def keyed_angles() -> None:
    for count, frames, size in sizes():

        def loop(frames=frames) -> None:
            bone = bpy.context.object.pose.bones[-1]
            angles = Euler()
            for frame in frames:
                bpy.context.scene.frame_set(frame)
                angles = bone.matrix.to_euler("XYZ", angles)
                bone["angles"] = angles[:]
                bone.keyframe_insert('["angles"]')

        row(
            "`api.key_angles`",
            size,
            lambda frames=frames: api.key_angles(bpy.context.object.pose.bones[-1], frames),
            {"`keyframe_insert` loop": loop},
            prepare=lambda count=count, frames=frames: rig_of(count, len(frames)),
        )


heading(f"Lock, flips and keyed angles (Blender {bpy.app.version_string})")
run(ranking, flips, keyed_angles)
