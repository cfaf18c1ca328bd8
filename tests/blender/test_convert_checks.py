"""Playback judges a conversion: all that is seen stays, or the target is left as it was."""

import bpy
import numpy as np
import pytest
from busy_scenes import add_strip_modifier
from conversions import SWING, assert_left_untouched, assign, convert_and_compare, times, to_strip
from numpy.testing import assert_allclose
from scenes import (
    action_curves,
    add,
    add_rig,
    constrain,
    curves,
    degrees_apart,
    euler,
    key,
    on_frame_change,
    play,
    polar,
    random_walk,
    state,
)

from gimbal_kit import api
from gimbal_kit.scene.animation.dependencies import Dependencies
from gimbal_kit.scene.conversion.fits import chain_lengths


def key_z(obj, degrees_by_frame):
    for frame, degrees in degrees_by_frame.items():
        obj.rotation_euler.z = np.radians(degrees)
        obj.keyframe_insert("rotation_euler", index=2, frame=frame)
    return obj


def put_aside(obj):
    action = obj.animation_data.action
    action.use_fake_user, obj.animation_data.action = True, None
    return action


def angle_reader(source, transform="ROT_Z", bone=""):
    reader = add("Reader")
    driver = reader.driver_add("location", 0).driver
    driver.type, driver.variables.new().type = "SUM", "TRANSFORMS"
    read = driver.variables[0].targets[0]
    read.id, read.bone_target, read.transform_type = source, bone, transform
    return reader


def assert_kept_or_untouched(target, mode, watch=()):
    before, played = state(), play([target, *watch], times())
    report = api.convert_animation(target, mode)
    assert_allclose(play([target, *watch], times()), played, atol=2e-3)
    assert (state()[1] == before[1]) is bool(report.skipped)
    return report


def test_an_objects_action_constraint():
    obj = key(add(), {1: (0, 0, 0), 40: (0, 0, 90)})
    action = put_aside(obj)
    options = {"use_eval_time": True, "eval_time": 0.5, "frame_start": 1, "frame_end": 40}
    constraint = constrain(obj, "ACTION", action=action, **options)
    if hasattr(constraint, "action_slot"):
        constraint.action_slot = action.slots[0]
    assert_kept_or_untouched(obj, "QUATERNION")


def test_a_modifier_on_a_strip_is_named_with_the_size_of_the_miss():
    obj = key(add(), SWING)
    add_strip_modifier(obj, to_strip(obj), "NOISE").strength = 0.5
    assert_left_untouched(obj, "QUATERNION", "° at frame")
    assert_left_untouched(obj, "QUATERNION", "a strip's modifier")


@pytest.mark.parametrize("how", ["muted", "held"])
def test_strips_that_key_one_channel(how):
    obj = key_z(add(degrees=(90, 0, 0)), {1: 0, 10: 90})
    strip = to_strip(obj)
    strip.mute = how == "muted"
    if how == "held":
        obj.keyframe_insert("location", frame=1)
        action = put_aside(obj)
        obj.animation_data.nla_tracks[0].strips.new("Next", 20, action)
    assert_kept_or_untouched(obj, "QUATERNION")


def test_a_driver_that_would_lose_its_whole_turns():
    obj = key(add(parent=add("Parent", (0, 0, 90))), {1: (0, 0, 0), 30: (0, 0, 150)})
    report = assert_kept_or_untouched(obj, "QUATERNION", [angle_reader(obj)])
    assert 'change location of "Reader" by 6.28' in str(report)


def test_a_constraint_that_acts_for_a_few_frames_far_from_the_keys():
    leader = key(add("Leader", mode="ZXY"), SWING)
    constraint = constrain(add("Follower"), "CHILD_OF", target=leader, use_rotation_y=False)
    constraint.set_inverse_pending = False
    for frame, influence in ((100, 0), (103, 1), (106, 0)):
        constraint.influence = influence
        constraint.keyframe_insert("influence", frame=frame)
    assert_left_untouched(leader, "YZX", "at frame 103")


def test_a_handler_that_reads_the_channels():
    obj, reader = key(add(), SWING), add("Reader")

    def handler(*_):
        reader.location.x = obj.rotation_euler.z

    with on_frame_change(handler):
        report = api.convert_animation(obj, "QUATERNION")
    assert 'would move "Reader"' in str(report)


def test_a_handler_that_rebuilds_objects():
    obj = key(add(), SWING)
    add("Built")

    def handler(*_):
        bpy.data.objects.remove(bpy.data.objects["Built"])
        add("Built")

    with on_frame_change(handler):
        convert_and_compare([obj], "QUATERNION", times(count=20))


def test_only_the_cause_of_a_followers_miss_is_left():
    cause = key(add("Cause", mode="ZXY"), SWING)
    parent = key(add("Parent"), SWING)
    constrain(add("Follower", parent=parent), "CHILD_OF", target=cause, use_rotation_y=False)
    report = api.convert_animation([cause, parent], "YZX")
    assert (list(report.skipped), report.converted) == (['"Cause"'], {'"Parent"': "YZX"}), str(
        report
    )


@pytest.mark.parametrize("first", [-1_000_000, 500_000, 1_000_000])
def test_high_frame_numbers(first):
    obj = key(add(), {first + frame: pose for frame, pose in SWING.items()})
    convert_and_compare([obj], "ZXY", first + np.arange(1, 31, 0.125))


def test_the_tolerance_holds_at_the_tip_of_a_chain_and_is_the_error_reported():
    bones = list(random_walk(add_rig(30), "XYZ", frames=48).pose.bones)
    single = key(add(), SWING)
    at = times(1, 49)
    before = polar(play(bones, at))
    report = convert_and_compare([*bones, single], "ZXY", at)
    worst = degrees_apart(polar(play(bones, at)), before)
    assert 0.7 * worst <= np.degrees(report.worst_error) <= 0.1

    alone = key(add(), SWING)
    api.convert_animation(alone, "ZXY")
    assert len(curves(single)[0].keyframe_points) == len(curves(alone)[0].keyframe_points)


def test_a_chain_shares_the_tolerance_by_its_longest_branch():
    root = add()
    twig, branch = add(parent=root), add(parent=root)
    tip = add(parent=add("Unkeyed", parent=branch))
    alone = add()
    lengths = chain_lengths([tip, root, twig, branch, alone])
    assert lengths == {root: 3, branch: 3, tip: 3, twig: 2, alone: 1}


def test_a_constraint_that_magnifies_the_error_gets_a_tighter_fit():
    leader, follower = key(add(), {1: (5, 10, 0), 25: (40, -30, 15)}), add("Follower")
    mapping = {"map_from": "ROTATION", "map_to": "ROTATION", "use_motion_extrapolate": True}
    constrain(follower, "TRANSFORM", target=leader, from_max_x_rot=1, to_max_x_rot=10, **mapping)
    convert_and_compare([leader], "QUATERNION", watch=[leader, follower])


def test_no_keys_merge_at_the_next_edit():
    poses = {1: (0, 0, 0), 10: (40, 90, 10), 20: (0, 170, 50), 30: (100, 200, 400)}
    obj = key(add(), poses, "BOUNCE")
    at = np.arange(1, 30, 1 / 16)
    before = polar(play([obj], at))
    report = api.convert_animation(obj, "QUATERNION")
    for curve in curves(obj):
        curve.update()
    assert sum(len(curve.keyframe_points) for curve in curves(obj)) == report.keys_after
    assert degrees_apart(polar(play([obj], at)), before) <= 0.1


def test_an_override_cannot_keep_a_drivers_order(tmp_path):
    rig = add_rig(2)
    bone = rig.pose.bones[0]
    bone.rotation_mode = "ZXY"
    key(bone, SWING)
    collection = bpy.data.collections.new("Character")
    for obj in (rig, angle_reader(rig, "ROT_X", bone.name)):
        collection.objects.link(obj)
    bpy.context.scene.collection.children.link(collection)
    library = str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library, copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.collections = ["Character"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    where = bpy.context.scene, bpy.context.view_layer
    wanted.collections[0].override_hierarchy_create(*where, do_fully_editable=True)
    bone = bpy.data.objects["Rig", None].pose.bones[0]
    assert_left_untouched(bone, "QUATERNION", "followed by a driver")


@pytest.mark.parametrize("is_whole", [True, False])
def test_keying_sets_follow_the_new_mode(is_whole):
    obj, other = key(add(), SWING), add("Other")
    keying_set = bpy.context.scene.keying_sets.new(idname="Set", name="Set")
    for index in [-1] if is_whole else [0, 1, 2]:
        keying_set.paths.add(obj, "rotation_euler", index=index)
    keying_set.paths.add(other, "rotation_euler")
    api.convert_animation(obj, "QUATERNION")
    paths = [(path.id, path.data_path, path.use_entire_array) for path in keying_set.paths]
    assert paths == [(obj, "rotation_quaternion", True), (other, "rotation_euler", True)]


@pytest.mark.parametrize("playhead", [1, 20])
def test_a_stored_action_does_not_depend_on_the_playhead(playhead):
    obj = key_z(add(), {1: 10, 20: 40})
    nod = to_strip(obj).action
    obj.animation_data.nla_tracks[0].mute = True
    key(obj, {1: (0, 0, 0), 20: (60, 0, 0)})
    bpy.context.scene.frame_set(playhead)
    assert api.convert_animation(obj, "QUATERNION").converted
    assign(obj, nod)
    assert degrees_apart(play([obj], [1])[0, 0, :3, :3], euler(0, 0, 10)) < 0.01


def test_an_unassigned_action_is_touched_only_on_evidence():
    rig, door = add_rig(), key(add("Gate"), SWING)
    key(rig.pose.bones[0], SWING)
    walk, swing = put_aside(rig), put_aside(door)
    walk.name, swing.name, door.name = "Walk", "CameraAction", "Door"
    camera = key(add("Camera"), SWING)
    report = api.convert_animation([camera, rig.pose.bones[0]], "AXIS_ANGLE")
    assert (report.unassigned_converted, report.unassigned_left) == (["Walk"], ["CameraAction"])
    assert all(f'"{name}"' in str(report) for name in ("Walk", "CameraAction"))
    assert {curve.data_path for curve in action_curves(swing)} == {"rotation_euler"}
    assert all(curve.data_path.endswith("axis_angle") for curve in action_curves(walk))


@pytest.mark.skipif("slots" not in bpy.types.Action.bl_rna.properties, reason="no slots yet")
def test_a_slot_is_evidence():
    door = key(add("Door"), SWING)
    action = put_aside(door)
    assert api.convert_animation(door, "QUATERNION").unassigned_converted == [action.name]


def test_one_shared_bone_name_is_no_evidence():
    other = add_rig(4, "Other")
    for bone in other.pose.bones:
        key(bone, SWING)
    action = put_aside(other)
    bpy.data.objects.remove(other)
    report = api.convert_animation(add_rig(1).pose.bones[0], "XYZ")
    assert (report.unassigned_converted, report.unassigned_left) == ([], [action.name])


def test_a_python_driver_may_read_anything():
    obj = key(add(), SWING)
    bpy.app.driver_namespace["z_of"] = lambda graph: obj.evaluated_get(graph).rotation_euler.z
    reader = add("Reader")
    reader.driver_add("location", 0).driver.expression = "z_of(depsgraph) + 0 * frame"
    report = api.convert_animation(obj, "QUATERNION")
    reader.driver_remove("location", 0)
    del bpy.app.driver_namespace["z_of"]
    assert '"Reader"' in "".join(report.skipped.values())


def test_what_plays_differently_each_time_is_no_ones_fault():
    obj, jittery, rng = key(add(), SWING), add("Jittery"), np.random.default_rng(0)
    with on_frame_change(lambda *_: setattr(jittery, "rotation_euler", rng.normal(size=3))):
        convert_and_compare([obj], "QUATERNION", times(count=20))


@pytest.mark.parametrize("link", ["inverse kinematics", "vertex group"])
def test_a_miss_is_followed_along_links_that_no_constraint_names(link):
    leader, rig = key(add("Leader", location=(1, 1, 1)), {1: (0, 0, 0), 30: (0, 0, 150)}), add_rig()
    if link == "inverse kinematics":
        constrain(rig.pose.bones[2], "IK", target=add(parent=leader, location=(1, 0, 0)))
        follower = add(parent=rig, parent_type="BONE", parent_bone="Bone0")
    else:
        constrain(rig.pose.bones[0], "COPY_ROTATION", target=leader)
        bpy.ops.mesh.primitive_plane_add()
        mesh = bpy.context.object
        mesh.vertex_groups.new(name="Bone0").add(range(4), 1, "REPLACE")
        mesh.modifiers.new("", "ARMATURE").object = rig
        constrain(follower := add(), "COPY_LOCATION", target=mesh, subtarget="Bone0")
    assert follower in Dependencies().downstream([leader])


def test_a_short_strip_that_blends_is_looked_at():
    obj = key(add(), {1: (10, 20, 30), 2000: (20, 30, 40)})
    to_strip(obj)
    to_strip(key(obj, {1: (80, -50, 120)}), start=1000, extrapolation="NOTHING", blend_out=0.4)
    assert_left_untouched(obj, "QUATERNION", "blend in or out")


def test_what_would_differ_once_it_is_unmuted():
    blended, partly = key(add(), SWING), key(add(), SWING)
    to_strip(blended, blend_type="ADD")
    blended.animation_data.nla_tracks[0].mute = True
    curves(partly)[1].mute = True
    assert_left_untouched(blended, "QUATERNION", "muted NLA strip")
    assert_left_untouched(partly, "ZXY", "muted curve")


def test_an_armature_that_shows_no_pose_hides_no_miss():
    rig = add_rig()
    bone = key(rig.pose.bones[0], SWING)
    to_strip(rig)
    key(bone, {1: (0, 0, 0), 20: (40, 40, 0)})
    to_strip(rig, blend_type="ADD")
    rig.data.pose_position = "REST"
    assert_left_untouched(bone, "XYZ", "would move")
    assert rig.data.pose_position == "REST"
    bpy.ops.object.mode_set(mode="EDIT")
    assert_left_untouched(bone, "XYZ", "Edit Mode")


def test_progress_runs_from_start_to_end():
    told = []
    bones = random_walk(add_rig(5), "XYZ").pose.bones
    api.convert_animation(bones, "BEST", progress=told.append)
    assert (told[0], told[-1]) == (0, 1)
    assert np.diff(told).min() > -1e-9
    assert np.diff(told).max() < 0.6
