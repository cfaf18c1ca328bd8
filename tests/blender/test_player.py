"""Other frames are seen as Blender plays them, and nothing in the file changes."""

import bpy
import numpy as np
import pytest
from conversions import SWING
from numpy.testing import assert_allclose
from random_scenes import RandomScene
from scenes import (
    add,
    constrain,
    curves,
    degrees_apart,
    key,
    on_frame_change,
    play,
    polar,
    select,
    turn,
    update,
)

from gimbal_kit import api

FRAMES = np.arange(1, 32, 2.5)


def assert_samples_playback(target, frames=FRAMES):
    sampled = api.sample_matrices(target, frames)
    played = polar(play([target], frames))[:, 0]
    assert degrees_apart(played[0], played[-1]) > 5
    assert degrees_apart(sampled, played) < 1e-3


def drive_z(obj, expression, **read):
    driver = obj.driver_add("rotation_euler", 2).driver
    if read:
        variable = driver.variables.new()
        variable.type = read.pop("type", "SINGLE_PROP")
        for name, value in read.items():
            setattr(variable.targets[0], name, value)
    driver.expression = expression
    return obj


def refused_orbit(obj, _):
    with pytest.raises(api.RotationError, match="has keys"):
        api.orbit(obj, (0, 0, 1), 2, 1, 30)


JOBS = {
    "sample": lambda obj, _: api.sample_euler(obj, FRAMES),
    "export": lambda obj, folder: api.export_table(obj, folder / "table.csv", frames=FRAMES),
    "convert": lambda obj, _: api.convert_animation(obj, "QUATERNION"),
    "flips": lambda obj, _: api.remove_flips(obj, always=True),
    "orbit": lambda obj, _: api.orbit(obj, (1, 3, 4), 2, 40, 60),
    "refused": refused_orbit,
    "rotate": lambda obj, _: api.rotate_animation(obj, (1, 3, 4), 2),
    "angles": lambda obj, _: api.key_angles(obj, FRAMES),
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("in_users_scene", [False, True])
def test_unkeyed_edits_stay(job, in_users_scene, tmp_path):
    scene = bpy.context.scene
    obj = key(add(), {**SWING, 32: (0, 10, 500)})
    camera = add("Camera", data=bpy.data.cameras.new("Camera")).data
    bpy.ops.mesh.primitive_cube_add()
    shape = [bpy.context.object.shape_key_add() for _ in range(2)][1]
    obj["switch"] = shape.value = 0.0
    for holder, path in ((camera, "lens"), (shape, "value"), (obj, '["switch"]'), (obj, "scale")):
        holder.keyframe_insert(path, frame=1)
    if in_users_scene:
        obj.parent = drive_z(add(), "var * 0", id_type="SCENE", id=scene, data_path="frame_current")
    scene.frame_set(7, subframe=0.5)
    camera.lens, shape.value, obj["switch"], obj.scale.x = 85, 0.5, 1.0, 2
    before = len(bpy.data.objects), len(bpy.data.scenes)
    JOBS[job](obj, tmp_path)
    update()
    assert (camera.lens, shape.value, obj["switch"], obj.scale.x) == (85, 0.5, 1, 2)
    assert scene.frame_current_final == 7.5
    assert (len(bpy.data.objects), len(bpy.data.scenes)) == before


def test_what_an_unkeyed_switch_drives_stays_too():
    controls = add("Controls")
    controls["switch"] = 0.0
    controls.keyframe_insert('["switch"]', frame=1)
    follower = drive_z(add("Follower"), "var", id=controls, data_path='["switch"]')
    bpy.context.scene.frame_set(7)
    controls["switch"] = 1.0
    controls.update_tag()
    with on_frame_change(lambda *_: None):
        api.sample_matrices(follower, FRAMES)
    assert follower.rotation_euler.z == 1


def test_only_what_the_target_depends_on_is_evaluated():
    calls = []
    bpy.app.driver_namespace["counted"] = lambda frame: calls.append(frame) or 0
    obj = key(add(), SWING)
    drive_z(add("Unrelated"), "counted(frame)")
    bpy.context.scene.frame_set(1)
    assert calls
    api.sample_matrices(obj, range(100, 200))
    del bpy.app.driver_namespace["counted"]
    assert max(calls) < 100


def test_keyed_visibility():
    obj = key(add(), SWING)
    played = polar(play([obj], FRAMES))[:, 0]
    for frame, is_hidden in ((1, False), (8, True)):
        obj.hide_viewport = is_hidden
        obj.keyframe_insert("hide_viewport", frame=frame)
    assert degrees_apart(api.sample_matrices(obj, FRAMES), played) < 1e-3


def test_time_stretching():
    bpy.context.scene.render.frame_map_new = 200
    assert_samples_playback(key(add(), SWING))


@pytest.mark.parametrize("kind", ["frame", "scene", "context", "scene's keys"])
def test_drivers_that_read_the_scene(kind):
    scene = bpy.context.scene
    for frame in (1, 30):
        scene["dial"] = float(frame)
        scene.keyframe_insert('["dial"]', frame=frame)
    of_scene = {"id_type": "SCENE", "id": scene}
    read = {
        "frame": {},
        "scene": of_scene | {"data_path": "frame_current"},
        "context": {"type": "CONTEXT_PROP", "data_path": '["dial"]'},
        "scene's keys": of_scene | {"data_path": '["dial"]'},
    }[kind]
    leader = drive_z(add(), "var / 20" if read else "frame / 20", **read)
    follower = add("Follower")
    constrain(follower, "COPY_ROTATION", target=leader)
    assert_samples_playback(follower)


def test_the_frame_rate_is_the_scenes():
    bpy.context.scene.render.fps = 60
    bpy.ops.mesh.primitive_plane_add()
    mesh = bpy.context.object
    tree = bpy.data.node_groups.new("Spin", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    names = ("NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput")
    start, spin, end = map(tree.nodes.new, names)
    clock, vector = map(tree.nodes.new, ("GeometryNodeInputSceneTime", "ShaderNodeCombineXYZ"))
    tree.links.new(clock.outputs["Seconds"], vector.inputs["Z"])
    tree.links.new(vector.outputs[0], spin.inputs["Rotation"])
    tree.links.new(start.outputs[0], spin.inputs[0])
    tree.links.new(spin.outputs[0], end.inputs[0])
    mesh.modifiers.new("Spin", "NODES").node_group = tree
    rider = add(parent=mesh, parent_type="VERTEX_3", parent_vertices=(0, 1, 2))
    assert_samples_playback(rider)


def test_the_camera_that_the_user_chose_stays():
    scene = bpy.context.scene
    marked, chosen = (add(data=bpy.data.cameras.new("Camera")) for _ in range(2))
    scene.timeline_markers.new("Cut", frame=1).camera = marked
    scene.camera = chosen
    with on_frame_change(lambda *_: None):
        api.sample_matrices(marked, FRAMES)
    assert scene.camera == chosen


def test_a_handler_that_poses_and_adds_objects():
    obj = add("M")

    def handler(scene, *_):
        scene.objects["M"].rotation_euler.z = scene.frame_current / 20
        add(f"A{len(bpy.data.objects)}")

    with on_frame_change(handler):
        sampled = api.sample_matrices([obj, add("Z")], [10, 20])
    assert degrees_apart(sampled[:, 0], [turn((0, 0, 1), np.degrees(a)) for a in (0.5, 1)]) < 1e-3


@pytest.fixture
def tumbling():
    bpy.ops.mesh.primitive_plane_add(size=50)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 3), rotation=(0.5, 0.6, 0))
    bpy.ops.rigidbody.object_add()
    return bpy.context.object


def test_a_rigid_body_from_mid_range(tumbling):
    sampled = api.sample_matrices(tumbling, range(20, 41))
    bpy.context.scene.rigidbody_world.point_cache.frame_end += 1  # which clears the cache
    played = polar(play([tumbling], range(1, 41)))[:, 0]
    assert degrees_apart(played[0], played[-1]) > 5
    assert degrees_apart(sampled, played[19:]) < 1e-3


def test_reading_a_hidden_object_keeps_the_physics_cache(tumbling):
    hidden = key(add(hide_viewport=True), SWING)
    select()
    play([tumbling], range(1, 20))
    cache = bpy.context.scene.rigidbody_world.point_cache
    assert not cache.is_outdated
    api.read_euler(hidden)
    api.sample_euler(hidden, FRAMES)
    update()
    assert not cache.is_outdated


@pytest.mark.parametrize("seed", range(3))
def test_many_frames_at_once_read_as_each_alone_does(seed):
    scene = RandomScene(seed, animated=True)
    for obj in scene.objects if seed % 2 else ():
        while obj.animation_data and obj.animation_data.nla_tracks:
            obj.animation_data.nla_tracks.remove(obj.animation_data.nla_tracks[0])
    bones = [target for target in scene.targets if target.id_data != target]
    batches = [*([target] for target in scene.targets), scene.targets, bones]
    spaces = ["WORLD", "PARENT", "CHANNELS", "ARMATURE", "REST_WORLD"]
    frames = np.arange(1, 35)
    for batch in batches:
        for space in spaces[: 5 if set(batch) <= set(bones) else 3]:
            bpy.context.scene.frame_set(9)
            options = {"space": space, "position": True}
            sampled = api.sample_as(batch, frames, "GLTF", **options)
            for name, read in api.read_as(batch, "GLTF", **options).items():
                assert_allclose(abs(sampled[name][8]), abs(read), atol=2e-4, err_msg=space)


@pytest.mark.parametrize(
    "trap", ["none", "delta", "keyed delta", "muted group", "driver", "stretch"]
)
def test_an_object_with_nothing_but_curves(trap):
    obj = key(add(), SWING)
    if trap == "keyed delta":  # which shows at neither end, nor in the middle
        for frame, angle in ((4, 0), (8, 1), (12, 0)):
            obj.delta_rotation_euler.x = angle
            obj.keyframe_insert("delta_rotation_euler", frame=frame)
    elif trap == "driver":
        driver = obj.driver_add("delta_rotation_euler", 0).driver
        driver.expression = "max(0, 3 - abs(frame - 8))"
    elif trap == "muted group":
        curve, action = curves(obj)[0], obj.animation_data.action
        bag = action.layers[0].strips[0].channelbags[0] if hasattr(action, "slots") else action
        curve.group = bag.groups.new("Muted")
        curve.group.mute = True
    obj.delta_rotation_euler.y = trap == "delta"
    bpy.context.scene.render.frame_map_new = 130 if trap == "stretch" else 100
    assert_samples_playback(obj, np.arange(1, 31, 0.5))
