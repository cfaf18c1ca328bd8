"""Reading rotations, now and over frames, beside plain loops in Blender."""

import bpy
import numpy as np
from in_blender import SAVED, counted, reload, reset
from timing import heading, remark, row, run

import scenes  # isort: skip
from gimbal_kit import api, core  # isort: skip


def objects_of(count: int) -> None:
    reset()
    angles = np.random.default_rng(count).uniform(-180, 180, (count, 3))
    objects = [scenes.add(f"{number:06}", degrees) for number, degrees in enumerate(angles)]
    scenes.update()

    def loop() -> object:
        return np.array([obj.matrix_world.to_euler("ZXY") for obj in objects])

    size = counted(count, "object")
    row("`api.read_euler`", size, lambda: api.read_euler(objects, "ZXY"), {"mathutils loop": loop})


def objects() -> None:
    for count in (1, 10_000, 100_000):
        objects_of(count)


def accuracy() -> None:
    """How far the angles that are read lie from the object's matrix, on the way to lock."""
    reset()
    angles = np.random.default_rng(0).uniform(-180, 180, (2000, 3))
    angles[:, 1] = np.sign(angles[:, 1]) * (90 - np.logspace(-6, 0, len(angles)))
    parent = scenes.add("Parent", (10, 20, 30))
    inverse = parent.rotation_euler.to_matrix().inverted().to_4x4()
    children = [scenes.add(f"{n:04}", degrees, parent=parent) for n, degrees in enumerate(angles)]
    for child in children:
        child.matrix_parent_inverse = inverse
    scenes.update()
    left, _, right = np.linalg.svd([child.matrix_world.to_3x3() for child in children])

    def worst(found: object) -> str:
        gaps = np.linalg.norm(core.matrix_from_euler(found) - left @ right, axis=(1, 2))
        return f"{np.degrees(gaps.max() / np.sqrt(2)):.2g}°"

    ours = api.read_euler(children).angles
    peer = [child.matrix_world.to_euler() for child in children]
    remark("Worst error near lock", "2,000 children", worst(ours), "mathutils", worst(peer))


def rig() -> None:
    reset()
    human = scenes.rigify_human()
    hand = human.pose.bones["hand_fk.L"]
    size = "Rigify human"
    scenes.select(human)
    bpy.ops.object.mode_set(mode="POSE")
    scenes.select_bones(hand)
    angles = bpy.context.scene.gimbal_kit.angles
    row("Typing in a field", size, lambda: angles.__setitem__(0, angles[0] + 0.01))
    row("`api.read_euler`, every bone", size, lambda: api.read_euler(human.pose.bones))
    row("`api.write_text`", size, lambda: api.write_text(hand, "(Pitch=1,Yaw=2,Roll=3)"))


def sampling_row(size: str, targets: list, frames: range, space: str = "WORLD") -> None:
    is_bones = targets[0].id_data != targets[0]

    def loop() -> object:
        angles = []
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            if space == "ARMATURE":
                angles.append([bone.matrix.to_euler() for bone in targets])
            elif space == "REST":
                angles.append([target.matrix_basis.to_euler() for target in targets])
            elif is_bones:
                world = targets[0].id_data.matrix_world
                angles.append([(world @ bone.matrix).to_euler() for bone in targets])
            else:
                angles.append([obj.matrix_world.to_euler() for obj in targets])
        return np.array(angles)

    def ours() -> None:
        api.sample_euler(targets, frames, space=space)

    row("`api.sample_euler`", f"{size}, {len(frames):,} frames", ours, {"`frame_set` loop": loop})


def light() -> None:
    reset()
    empty = scenes.key(scenes.add(), {1: (0, 0, 0), 1000: (50, 60, 70), 2500: (0, 90, 400)})
    for count in (250, 2500):
        sampling_row("one Empty", [empty], range(1, count + 1))
    reset()
    bones = list(scenes.random_walk(scenes.add_rig(30), "QUATERNION", frames=1000).pose.bones)
    sampling_row("30 bones", bones, range(1, 1001))
    sampling_row("30 bones in space REST", bones, range(1, 1001), "REST")
    sampling_row("30 bones in space ARMATURE", bones, range(1, 1001), "ARMATURE")


def heavy() -> None:
    """A camera that tracks a bone, beside a mesh that the rig deforms."""
    reset()
    actor = scenes.random_walk(scenes.add_rig(30), "QUATERNION")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=128, ring_count=64)
    body = bpy.context.object
    for number, bone in enumerate(actor.pose.bones):
        group = body.vertex_groups.new(name=bone.name)
        group.add(range(number, len(body.data.vertices), 30), 1, "REPLACE")
    body.modifiers.new("", "ARMATURE").object = actor
    for kind in ("CORRECTIVE_SMOOTH", "SUBSURF", "DISPLACE"):
        body.modifiers.new("", kind)
    camera = scenes.add("Camera", data=bpy.data.cameras.new("Camera"), location=(30, 30, 30))
    scenes.constrain(camera, "TRACK_TO", target=actor, subtarget="Bone9")
    scenes.select(camera)
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)
    frames = range(1, 251)
    size = "a camera beside a skinned mesh"
    sampling_row(size, [camera], frames)

    def bake() -> None:
        bpy.ops.nla.bake(frame_start=1, frame_end=250, visual_keying=True, bake_types={"OBJECT"})

    def ours() -> None:
        api.key_angles(bpy.context.object, frames)

    row("`api.key_angles`", f"{size}, 250 frames", ours, {"Bake Action": bake}, reload)


heading(f"Reading, in Blender {bpy.app.version_string}")
run(objects, accuracy, rig, light, heavy)
