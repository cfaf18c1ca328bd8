import addon_utils
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    add,
    add_rig,
    key,
    link,
    native_rotate,
    play,
    select,
    state,
    turn,
    world,
)

import gimbal_kit
from gimbal_kit import api

AXIS, PIVOT = (1, 3, 4), (2, -1, 0.5)
FRAMES = [1, 4, 7, 11]


def swing(degrees):
    matrix = np.eye(4)
    matrix[:3, :3] = turn(AXIS, degrees)
    matrix[:3, 3] = PIVOT - matrix[:3, :3] @ PIVOT
    return matrix


def door_on(parenting):
    """An animated door, on a parent that is animated too."""
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
    door = key(bpy.context.object, {1: (10, 20, 30), 11: (50, 0, -20)})
    door.name = "Door"
    if parenting == "none":
        door.matrix_parent_inverse.translation.x = 5  # which Blender ignores
        return door
    if parenting == "bone":
        door.parent = add_rig(2)
        door.parent_type, door.parent_bone = "BONE", "Bone1"
        key(door.parent.pose.bones[0], {1: (0, 10, 0), 11: (40, 0, 70)})
    else:
        bpy.ops.mesh.primitive_cube_add(location=(0, 4, 0))
        door.parent = key(bpy.context.object, {1: (0, 10, 20), 11: (40, 0, 70)})
        scales = {"stretched": (1, 0.2, 3), "mirrored": (-2, 2, 2)}
        door.parent.scale = scales.get(parenting, (2, 2, 2))
    if parenting == "vertices":
        door.parent_type, door.parent_vertices = "VERTEX_3", (1, 2, 5)
    bpy.context.scene.frame_set(1)
    door.matrix_parent_inverse = door.parent.matrix_world.inverted()
    return door


PARENTINGS = ["none", "object", "stretched", "mirrored", "bone", "vertices"]


@pytest.mark.parametrize("parenting", PARENTINGS)
def test_nothing_moves_until_the_angle_does(parenting):
    door = door_on(parenting)
    handle = add("Handle", location=(0, 1, 0), parent=door)
    before = play([door, handle], FRAMES)
    bpy.context.scene.frame_set(4)
    hinge = api.add_hinge([handle, door], AXIS, PIVOT)
    assert (door.parent, handle.parent, hinge.rotation_euler[:]) == (hinge, door, (0, 0, 0))
    assert [*hinge.lock_location, *hinge.lock_scale, *hinge.lock_rotation] == [True] * 8 + [False]
    gimbal_kit.unregister()
    assert_allclose(play([door, handle], FRAMES), before, atol=1e-4)
    hinge.rotation_euler.z = np.radians(70)
    assert_allclose(play([door, handle], [4])[0], swing(70) @ before[1], atol=1e-4)
    gimbal_kit.register()


def test_the_line_rides_on_the_parent():
    door = door_on("object")
    parent = door.parent
    hinge = api.add_hinge(door, AXIS, PIVOT)
    first, last = play([parent], [1, 11])[:, 0]
    assert hinge.parent == parent
    assert_allclose(world(hinge)[:, 3], last @ np.linalg.inv(first) @ (*PIVOT, 1), atol=1e-4)


@pytest.mark.parametrize("axis", [AXIS, (1, 0, 0), (0, 0, -1)])
def test_blenders_rotate_turns_the_hinge(axis):
    select(hinge := api.add_hinge(add(), axis, PIVOT))
    native_rotate(axis, 40, PIVOT)
    assert_allclose(np.degrees(hinge.rotation_euler), (0, 0, 40), atol=1e-3)


@pytest.mark.parametrize("parenting", ["none", "object", "stretched", "mirrored"])
def test_it_survives_gltf(tmp_path, parenting):
    door = door_on(parenting)
    for obj in bpy.data.objects if parenting == "stretched" else ():
        obj.animation_data_clear()  # turning under an uneven scale is beyond glTF
    key(api.add_hinge(door, AXIS, PIVOT), {1: (0, 0, 0), 11: (0, 0, 130)})
    before = play([door], FRAMES)
    bpy.context.scene.frame_end = 11
    addon_utils.enable("io_scene_gltf2")
    path = str(tmp_path / "door.glb")
    bpy.ops.export_scene.gltf(filepath=path, export_animation_mode="ACTIVE_ACTIONS")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=path)
    assert_allclose(play([bpy.data.objects["Door"]], FRAMES), before, atol=1e-3)


def test_it_joins_the_objects_collection():
    door, doors = bpy.data.objects.new("Door", None), bpy.data.collections.new("Doors")
    bpy.context.scene.collection.children.link(doors)
    doors.objects.link(door)
    assert api.add_hinge(door, AXIS, PIVOT).users_collection == (doors,)


def test_an_unkeyed_edit_stays():
    door = door_on("object")
    door.rotation_euler.x = 2
    before = world(door)
    api.add_hinge(door, AXIS, PIVOT)
    assert_allclose(world(door), before, atol=1e-4)


def test_what_would_move_is_refused_and_put_back():
    door = door_on("bone")
    driver = door.driver_add("scale", 0).driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id, target.data_path = door, "parent.empty_display_size"
    before, place = state(), world(door)
    with pytest.raises(api.RotationError, match='"Door" cannot take a hinge'):
        api.add_hinge(door, AXIS, PIVOT)
    assert state() == before
    assert_allclose(world(door), place)


def test_other_refusals(tmp_path):
    rig = add_rig()
    skin = add("Skin", data=bpy.data.meshes.new("Skin"), parent=rig, parent_type="ARMATURE")
    cases = {
        "different parents": ([add("A", parent=rig), add("B")], AXIS, PIVOT),
        "bone is a hinge": (rig.pose.bones[0], AXIS, PIVOT),
        "one or more": ([], AXIS, PIVOT),
        "deformed": (skin, AXIS, PIVOT),
        "axis is zero": (rig, (0, 0, 0), PIVOT),
        "needs a pivot": (rig, AXIS, None),
    }
    before = state()
    for cause, arguments in cases.items():
        with pytest.raises(api.RotationError, match=cause):
            api.add_hinge(*arguments)
    assert state() == before
    with pytest.raises(api.RotationError, match="linked"):
        api.add_hinge(link("B", tmp_path), AXIS, PIVOT)


def test_the_operator_takes_an_edge_and_selects_the_hinge():
    bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0))
    door = bpy.context.object
    for edge in door.data.edges:
        edge.select = all(door.data.vertices[v].co.xy[:] == (1, 1) for v in edge.vertices)
    for element in (*door.data.vertices, *door.data.polygons):
        element.select = False
    bpy.context.scene.tool_settings.mesh_select_mode = (False, True, False)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.gimbal_kit.add_hinge(source="EDGE")
    assert bpy.context.selected_objects == [bpy.context.object] == [door.parent]
    door.parent.rotation_euler.z = np.pi / 2
    assert_allclose(world(door)[:3, 3], (7, 0, 0), atol=1e-5)
