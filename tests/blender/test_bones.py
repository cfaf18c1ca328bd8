import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    add,
    add_rig,
    array,
    channels,
    constrain,
    degrees_apart,
    euler,
    polar,
    rigify_human,
    seen,
    set_rotation,
    turn,
    world,
)

from gimbal_kit import api

INHERIT_SCALE = ["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"]


def posed(inherit_scale="FULL", inherit_rotation=True, connect=False, scale=(2, 2, 2)):
    rig = add_rig(connect=connect, degrees=(20, -30, 50), location=(1, 2, 3), scale=scale)
    for bone, mode in zip(rig.pose.bones, ("XYZ", "QUATERNION", "ZXY"), strict=True):
        set_rotation(bone, (15, 25, -35), mode)
        bone.bone.inherit_scale, bone.bone.use_inherit_rotation = inherit_scale, inherit_rotation
    rig.pose.bones[0].scale = (1, 2, 0.5)
    return rig, rig.pose.bones[1]


@pytest.mark.parametrize("inherit_scale", INHERIT_SCALE)
@pytest.mark.parametrize("inherit_rotation", [True, False])
@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 3, -2)])
def test_every_inherit_setting(inherit_scale, inherit_rotation, scale):
    _, bone = posed(inherit_scale, inherit_rotation, scale=scale)
    bone.scale, bone.bone.use_local_location = (1, -2, 3), inherit_rotation
    assert degrees_apart(api.read_matrix(bone, space="REST"), euler(15, 25, -35)) < 1e-3
    in_armature = polar(array(bone.matrix)[:3, :3] / bone.scale)
    assert degrees_apart(api.read_matrix(bone, space="ARMATURE"), in_armature) < 1e-3
    for space in ("WORLD", "PARENT", "ARMATURE", "REST", "REST_WORLD"):
        assert api.write_euler(bone, (0.4, -0.9, 2), "YZX", space=space) == []
        assert_allclose(api.read_euler(bone, "YZX", space=space).angles, (0.4, -0.9, 2), atol=1e-5)
    before, place = seen(bone), world(bone)[:3, 3]
    assert api.rotate(bone, (1, 3, 4), np.radians(70), pivot=(0, 0, 0)) == []
    assert_allclose(world(bone)[:3, 3], turn((1, 3, 4), 70) @ place, atol=2e-5)
    if scale == (2, 2, 2) or inherit_scale != "ALIGNED":
        assert degrees_apart(seen(bone), turn((1, 3, 4), 70) @ before) < 1e-3


def test_the_turn_away_from_rest():
    bone = add_rig(degrees=(20, -30, 50)).pose.bones[1]
    api.rotate(bone, (0, 1, 0), np.radians(38))
    api.rotate(bone, (1, 0, 0), np.radians(41.3))
    found = api.read_euler(bone, "YXZ", space="REST_WORLD")
    assert_allclose(np.degrees(found.xyz), (41.3, 38, 0), atol=1e-3)


def test_ik_is_read_as_the_channels_would_hold_it():
    rig = add_rig(connect=True)
    ik = constrain(rig.pose.bones[2], "IK", target=add("Goal", location=(1, 1, 1)))
    solved = [world(bone) for bone in rig.pose.bones]
    local = api.read_matrix(rig.pose.bones, space="REST")
    assert "inverse kinematics" in api.rotate(rig.pose.bones[1], (1, 0, 0), 0.5)[0]
    rig.pose.bones[2].constraints.remove(ik)
    api.write_matrix(rig.pose.bones, local, space="REST")
    assert_allclose([world(bone) for bone in rig.pose.bones], solved, atol=1e-5)


@pytest.mark.parametrize("inherit_rotation", [True, False])
@pytest.mark.parametrize("pivot", [None, (0, 1, 0)])
def test_chains_in_two_armatures_turn_once(inherit_rotation, pivot):
    rigs = [posed("FULL", inherit_rotation, connect=True)[0] for _ in range(2)]
    for rig in rigs:
        rig.pose.bones[0].scale = (1, 1, 1)  # else a hinged child changes length as it turns
    bones = [bone for rig in rigs for bone in reversed(rig.pose.bones)]
    before, tip = [seen(bone) for bone in bones], channels(bones[0])
    assert api.rotate(bones, (1, 3, 4), np.radians(40), pivot=pivot) == []
    assert degrees_apart([seen(bone) for bone in bones], turn((1, 3, 4), 40) @ before) < 1e-3
    assert (channels(bones[0]) == tip) is inherit_rotation


def test_a_connected_bone_turns_in_place_and_says_so():
    _, bone = posed(connect=True)
    before = seen(bone)
    (note,) = api.rotate(bone, (0, 0, 1), np.radians(30), pivot=(5, 0, 0))
    assert "connection" in note
    assert tuple(bone.location) == (0, 0, 0)
    assert degrees_apart(seen(bone), turn((0, 0, 1), 30) @ before) < 1e-3


@pytest.mark.parametrize("relative", [False, True])
def test_objects_on_bones(relative):
    rig, bone = posed()
    bone.bone.use_relative_parent = relative
    prop = add("Prop", (10, 20, 30), parent=rig, location=(1, 0, 0))
    prop.parent_type, prop.parent_bone = "BONE", bone.name
    assert degrees_apart(api.read_matrix(prop, space="PARENT"), euler(10, 20, 30)) < 1e-3
    before, place = seen(prop), world(prop)[:3, 3]
    assert api.rotate(prop, (1, 3, 4), np.radians(40), pivot=(0, 0, 0)) == []
    assert degrees_apart(seen(prop), turn((1, 3, 4), 40) @ before) < 1e-3
    assert_allclose(world(prop)[:3, 3], turn((1, 3, 4), 40) @ place, atol=2e-5)


def test_a_parent_bone_scaled_to_nothing():
    rig, bone = posed()
    rig.pose.bones[0].scale = (1, 1, 1)
    before = seen(bone)
    rig.pose.bones[0].scale = (0, 0, 0)
    assert degrees_apart(api.read_matrix(bone), before) < 1e-3


def test_swing_and_twist():
    bone = set_rotation(add_rig().pose.bones[1], (50, 30, 0), "YXZ")
    found = api.read_swing_twist(bone, space="REST")
    assert_allclose(np.degrees([found.swing, found.twist]), (50, 30), atol=1e-3)


def test_rest_position_is_read_and_not_written():
    rig, bone = posed()
    rig.data.pose_position, bone.scale = "REST", (-1, -1, 1)
    assert degrees_apart(api.read_matrix(bone, space="REST"), np.eye(3)) < 1e-3
    with pytest.raises(api.RotationError, match="Rest Position"):
        api.rotate(bone, (0, 0, 1), 1)


def test_a_rigify_human():
    bones = rigify_human().pose.bones
    names = ["root", "torso", "hand_ik.L", "foot_ik.R", "head", "upper_arm_fk.R", "hand_fk.R"]
    controls = [bones[name] for name in names]
    before = [seen(bone) for bone in controls]
    assert api.rotate(controls, (1, 3, 4), np.radians(25)) == []
    assert degrees_apart([seen(bone) for bone in controls], turn((1, 3, 4), 25) @ before) < 1e-2
    deform = [bone for bone in bones if bone.name.startswith("DEF-")]
    assert degrees_apart(api.read_matrix(deform), [seen(bone) for bone in deform]) < 1e-2
    assert len(bpy.data.actions) == 0


def test_bones_of_a_hidden_armature_are_current():
    rig = add_rig()
    rig.hide_viewport = True
    world(rig)
    set_rotation(rig.pose.bones[2], (10, 20, 30))
    assert degrees_apart(api.read_matrix(rig.pose.bones[2], space="REST"), euler(10, 20, 30)) < 1e-3
    assert (len(bpy.data.objects), len(bpy.data.meshes)) == (1, 0)


@pytest.mark.parametrize("flat", [(1, 1.5, 0), (0, 1, 1), (0, 0, 0)])
@pytest.mark.parametrize("inherit_scale", ["NONE", "FIX_SHEAR", "AVERAGE"])
def test_a_bone_that_stays_whole_under_a_flat_parent(flat, inherit_scale):
    top, parent, bone = add_rig().pose.bones
    set_rotation(top, (10, 20, 30)).scale = flat
    set_rotation(parent, (40, -25, 60))
    bone.bone.inherit_scale = inherit_scale
    assert api.write_euler(bone, np.radians((10, 20, 30))) == []
    if np.linalg.svd(world(bone)[:3, :3], compute_uv=False)[2] > 0.01:
        assert degrees_apart(seen(bone), euler(10, 20, 30)) < 1e-3
    assert degrees_apart(api.read_matrix(bone), euler(10, 20, 30)) < 1e-3


@pytest.mark.parametrize("locked", [False, True])
def test_a_deep_chain_is_written_in_a_few_updates(locked):
    bones = list(add_rig(60).pose.bones)
    for bone in bones:
        bone.rotation_mode, bone.lock_rotation[1] = "XYZ", locked
    angles, updates = np.random.default_rng(0).uniform(-1, 1, (60, 3)), []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(1))
    notes = api.write_euler(bones, angles)
    assert len(updates) < 10
    assert bool(notes) == locked
    if not locked:
        wanted = [euler(*np.degrees(row)) for row in angles]
        assert degrees_apart([seen(bone) for bone in bones], wanted) < 3e-3
