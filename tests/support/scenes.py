"""Build scenes, and judge them without Gimbal Kit's own code."""

from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

MODES = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]
CHANNELS = ["location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"]
MOCAP = Path(__file__).resolve().parents[3] / "shared" / "data" / "cmu_01_01.bvh"


def update():
    bpy.context.view_layer.update()


def euler(*degrees, order="XYZ"):
    return array(Euler(np.radians(degrees), order).to_matrix())


def turn(axis, degrees):
    return array(Matrix.Rotation(np.radians(degrees), 3, Vector(axis)))


def array(values):
    return np.array(values, np.float64)


def rotation_path(target):
    mode = target.rotation_mode
    return f"rotation_{mode.lower() if len(mode) > 3 else 'euler'}"


def set_rotation(target, degrees, mode="XYZ"):
    """Euler modes take the numbers as they are; the others take them as XYZ."""
    target.rotation_mode = mode if len(mode) == 3 else "XYZ"
    target.rotation_euler = np.radians(degrees)
    target.rotation_mode = mode
    return target


def add(name="Thing", degrees=(0, 0, 0), mode="XYZ", data=None, **properties):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    set_rotation(obj, degrees, mode)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def select(*objects):
    update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def select_bones(*bones):
    for bone in bones[0].id_data.pose.bones:
        (bone if hasattr(bone, "select") else bone.bone).select = bone in bones
    bones[0].id_data.data.bones.active = bones[-1].bone


def add_rig(count=3, name="Rig", chain=True, connect=False, **properties):
    rig = add(name, data=bpy.data.armatures.new(name), **properties)
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    previous = None
    for number in range(count):
        bone = rig.data.edit_bones.new(f"Bone{number}")
        bone.head = previous.tail if previous else (0.2, 0.1, 0)
        bone.tail = bone.head + Vector((np.sin(number + 1) / 2, 0.4, 0.8))
        bone.roll = 0.3 + number
        if chain and previous:
            bone.parent, bone.use_connect = previous, connect
        previous = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def constrain(owner, kind, **properties):
    constraint = owner.constraints.new(kind)
    for key, value in properties.items():
        setattr(constraint, key, value)
    return constraint


def world(target):
    update()
    if isinstance(target, bpy.types.PoseBone):
        return array(target.id_data.matrix_world) @ array(target.matrix)
    return array(target.matrix_world)


def polar(matrix):
    u, _, vt = np.linalg.svd(matrix[..., :3, :3])
    return u @ vt


def seen(target):
    """The nearest orthogonal matrix once the target's own scale is divided out."""
    scale = array(target.scale) * getattr(target, "delta_scale", 1)
    return polar(world(target)[:3, :3] / scale)


def degrees_apart(first, second):
    chord = np.linalg.norm(np.subtract(first, second), axis=(-2, -1)) / 8**0.5
    return np.degrees(2 * np.arcsin(np.minimum(chord, 1))).max()


def channels(target):
    return {name: tuple(getattr(target, name)) for name in CHANNELS} | {
        "mode": target.rotation_mode
    }


def native_rotate(axis, degrees, pivot, **options):
    bpy.ops.transform.rotate(
        value=np.radians(degrees),
        orient_axis="Z",
        orient_type="GLOBAL",
        orient_matrix=Vector(axis).to_track_quat("Z", "Y").to_matrix(),
        orient_matrix_type="GLOBAL",
        constraint_axis=(False, False, True),
        center_override=pivot,
        **options,
    )


def action_curves(action):
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    return [curve for bag in bags for curve in bag.fcurves]


def curves(obj, name=""):
    action = obj.animation_data and obj.animation_data.action
    found = [c for c in action_curves(action) if c.data_path.endswith(name)] if action else []
    return sorted(found, key=lambda curve: (curve.data_path, curve.array_index))


def key(target, poses, interpolation=None):
    """Key a rotation in degrees at each frame of `poses`."""
    for frame, degrees in poses.items():
        set_rotation(target, degrees, target.rotation_mode)
        target.keyframe_insert(rotation_path(target), frame=frame)
    for curve in curves(target.id_data, target.path_from_id(rotation_path(target))):
        for point in curve.keyframe_points:
            point.interpolation = interpolation or point.interpolation
    return target


def play(targets, times):
    """World matrices by Blender's own playback, as (times, targets, 4, 4)."""
    matrices = []
    for time in times:
        bpy.context.scene.frame_set(int(np.floor(time)), subframe=float(time % 1))
        matrices.append([world(target) for target in targets])
    return np.array(matrices)


def state():
    """All that an action could change, for comparing before and after."""
    update()
    objects = {
        obj.name: [
            [channels(target) for target in (obj, *(obj.pose.bones if obj.pose else ()))],
            tuple(obj.delta_rotation_euler),
            tuple(obj.delta_rotation_quaternion),
            [getattr(constraint, "euler_order", None) for constraint in obj.constraints],
            obj.animation_data and obj.animation_data.action and obj.animation_data.action.name,
        ]
        for obj in bpy.data.objects
    }
    actions = {
        action.name: {
            (curve.data_path, curve.array_index, curve.mute): [
                (*p.co, *p.handle_left, *p.handle_right, p.interpolation, p.type)
                for p in curve.keyframe_points
            ]
            for curve in action_curves(action)
        }
        for action in bpy.data.actions
    }
    return objects, actions


def link(name, folder):
    """Save the scene, start an empty one, and link an object from the saved file."""
    path = str(folder / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0]


@contextmanager
def spare_context():
    """A second handle on Blender's context, for code that reads `bpy.context.layer_collection`.

    In Blender 4.3 that ties the handle to the scene, and it dangles once another file loads.
    """

    class SpareContext(bpy.types.Context):
        pass

    shared = bpy.context
    bpy.context = SpareContext(shared)
    try:
        yield
    finally:
        bpy.context = shared


def rigify_human():
    import addon_utils

    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    with spare_context():
        bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    return bpy.data.objects["rig"]


def import_mocap(mode="QUATERNION"):
    import addon_utils

    addon_utils.enable("io_anim_bvh")
    bpy.ops.import_anim.bvh(filepath=str(MOCAP), rotate_mode=mode)
    return bpy.context.object


def random_walk(rig, mode, frames=240, seed=0):
    """A pose every 12 frames; each angle steps by up to 0.8 radians and stays within 2."""
    rng = np.random.default_rng(seed)
    for bone in rig.pose.bones:
        bone.rotation_mode, angles, poses = mode, np.zeros(3), {}
        for frame in range(1, frames + 2, 12):
            angles = np.clip(angles + rng.uniform(-0.8, 0.8, 3), -2, 2)
            poses[frame] = np.degrees(angles)
        for frame, degrees in poses.items():
            previous = bone.rotation_quaternion.copy()
            set_rotation(bone, degrees, mode)
            if bone.rotation_quaternion.dot(previous) < 0:
                bone.rotation_quaternion.negate()
            bone.keyframe_insert(rotation_path(bone), frame=frame)
    return rig


@contextmanager
def on_frame_change(handler):
    bpy.app.handlers.frame_change_pre.append(handler)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_pre.remove(handler)
