"""Posing, orbits and Rotate Animation, beside what Blender has."""

import bpy  # first, since the wheel has mathutils only after it

# isort: split
import numpy as np
from in_blender import SAVED, counted, reload, reset
from mathutils import Matrix
from timing import heading, remark, row, run

# isort: split
import scenes

from gimbal_kit import api

AXIS, kit = (1, 3, 4), bpy.ops.gimbal_kit


def native() -> None:
    scenes.native_rotate(AXIS, 20, (1, 0, 0))
    scenes.update()


def objects_of(count: int) -> None:
    reset()
    objects = [bpy.data.objects.new(f"{number:06}", None) for number in range(count)]
    numbers = np.random.default_rng(count).uniform(-3, 3, (count, 3))
    for obj, three in zip(objects, numbers, strict=True):
        obj.rotation_euler = obj.location = three
        bpy.context.scene.collection.objects.link(obj)
    scenes.select(*objects[:1])
    bpy.ops.object.select_all(action="SELECT")
    rotation = Matrix.Rotation(1, 3, AXIS)

    def assign() -> None:
        for obj in objects:
            location, _, scale = obj.matrix_world.decompose()
            obj.matrix_world = Matrix.LocRotScale(location, rotation, scale)
        scenes.update()

    def assign_unchanged() -> None:
        for obj in objects:
            obj.matrix_world = obj.matrix_world
        scenes.update()

    size = counted(count, "object")
    peers = {"`matrix_world` loop": assign, "the same with no arithmetic": assign_unchanged}
    row("`api.write_euler`", size, lambda: api.write_euler(objects, (1, 2, 3)), peers)
    peers = {"Rotate": native}
    row("`api.rotate`", size, lambda: api.rotate(objects, AXIS, 0.35, pivot=(1, 0, 0)), peers)
    options = {"axis": AXIS, "angle": 0.35, "pivot": "POINT", "point": (1, 0, 0)}
    row("Rotate About Axis", size, lambda: kit.rotate_about_axis(**options), peers)


def objects() -> None:
    for count in (1, 10_000):
        objects_of(count)


def chains() -> None:
    for depth in (200, 2000):
        reset()
        bones = list(scenes.add_rig(depth).pose.bones)
        random = np.random.default_rng(0)

        def write(bones: list = bones, random: np.random.Generator = random) -> None:
            api.write_euler(bones, random.uniform(-1, 1, (len(bones), 3)))

        row("`api.write_euler`", f"a chain of {depth:,} bones", write)


def orbits() -> None:
    for count, line in ((1, "PARENT"), (1000, "PARENT"), (1, "WORLD"), (100, "WORLD")):

        def prepare(count: int = count) -> None:
            reset()
            parent = scenes.key(scenes.add("Parent"), {1: (0, 0, 0), 250: (20, -20, 90)})
            children = [
                scenes.add(f"{n:04}", (n, 20, 30), location=(2, n, 0), parent=parent)
                for n in range(count)
            ]
            scenes.select(*children)

        row(
            f"Key Orbit, 3 turns, line {'on a moving parent' if line == 'PARENT' else 'fixed'}",
            f"{counted(count, 'object')}, 250 frames",
            lambda line=line: kit.orbit(axis=AXIS, angle=19, pivot="WORLD", line=line),
            prepare=prepare,
        )


def key_each_frame(names: list[str], frames: range, *, is_local: bool) -> None:
    """The usual script: read the poses at each frame, then set and key them at each frame."""
    rig, scene = bpy.context.object, bpy.context.scene
    bones = [rig.pose.bones[name] for name in names]
    turn = Matrix.Rotation(0.35, 4, AXIS)
    poses = []
    for frame in frames:
        scene.frame_set(frame)
        poses.append([bone.matrix @ turn if is_local else turn @ bone.matrix for bone in bones])
    for frame, matrices in zip(frames, poses, strict=True):
        scene.frame_set(frame)
        wanted = dict(zip(bones, matrices, strict=True))
        for bone, matrix in wanted.items():
            parent = {}
            if bone.parent:
                parent["parent_matrix"] = wanted.get(bone.parent, bone.parent.matrix)
                parent["parent_matrix_local"] = bone.parent.bone.matrix_local
            rest = bone.bone
            bone.matrix_basis = rest.convert_local_to_pose(
                matrix, rest.matrix_local, invert=True, **parent
            )
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            if not bone.parent:
                bone.keyframe_insert("location", frame=frame)


def motion_capture() -> None:
    if not scenes.MOCAP.exists():
        remark("Rotate Animation", "", f"not run: {scenes.MOCAP.name} is absent")
        return
    reset()
    every = scenes.import_mocap().pose.bones.keys()
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)
    jobs = [
        ("31 bones about a pivot", every, {"pivot": (0, 0, 0)}),
        ("31 bones about their own axes", every, {"space": "LOCAL"}),
        ("one arm about a world axis", ["LeftArm"], {}),
    ]
    for title, names, options in jobs:

        def ours(names: list[str] = names, options: dict = options) -> None:
            bones = [bpy.context.object.pose.bones[name] for name in names]
            assert api.rotate_animation(bones, AXIS, 0.35, **options) == []

        def loop(names: list[str] = names, options: dict = options) -> None:
            key_each_frame(names, range(1, 2753), is_local="space" in options)

        peers = {"a loop that keys each frame": loop}
        row("`api.rotate_animation`", f"{title}, 2,752 frames", ours, peers, reload)


heading(f"Posing and takes, Blender {bpy.app.version_string}")
run(objects, chains, orbits, motion_capture)
