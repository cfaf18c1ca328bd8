"""Rotate About Axis with the options and data that it hands to Blender's Rotate."""

import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import add, array, degrees_apart, euler, seen, select, select_bones, turn, world

from gimbal_kit import api

AXIS, DEGREES, PIVOT = (1, 3, 4), 35, (0.5, -1, 2)


def rotate(degrees=DEGREES, **options):
    options = {"axis": AXIS, "pivot": "POINT", "point": PIVOT} | options
    bpy.ops.gimbal_kit.rotate_about_axis(angle=np.radians(degrees), **options)


def turned(points, degrees=DEGREES):
    return (array(points) - PIVOT) @ turn(AXIS, degrees).T + PIVOT


def tools():
    return bpy.context.scene.tool_settings


def edited_cube(selected):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    for vertex in mesh.verts:
        vertex.select = selected(vertex.co)
    mesh.select_flush_mode()
    return mesh


def test_proportional_editing_applies_to_the_operator_but_not_to_scripts():
    mesh = edited_cube(lambda place: place.z > 0)
    tools().use_proportional_edit, tools().proportional_size = True, 4
    tools().proportional_edit_falloff = "LINEAR"
    tools().transform_pivot_point = "INDIVIDUAL_ORIGINS"
    before = array([vertex.co for vertex in mesh.verts])
    rotate()
    after = array([vertex.co for vertex in mesh.verts])
    top = before[:, 2] > 0
    assert_allclose(after[top], turned(before[top]), atol=1e-5)
    assert_allclose(after[~top], turned(before[~top], DEGREES / 2), atol=1e-5)
    assert tools().transform_pivot_point == "INDIVIDUAL_ORIGINS"
    api.rotate_elements(bpy.context.object, AXIS, 1)
    assert_allclose(array([vertex.co for vertex in mesh.verts])[~top], after[~top])


def test_connected_only_leaves_loose_parts():
    mesh = edited_cube(lambda place: place.z > 0)
    loose = mesh.verts.new((1, 1, 1.5))
    tools().use_proportional_edit = tools().use_proportional_connected = True
    rotate()
    assert loose.co[:] == (1, 1, 1.5)


def test_proportional_editing_of_objects():
    near = add("Near", location=(2, 0, 0))
    select(add())
    tools().use_proportional_edit_objects, tools().proportional_size = True, 4
    tools().proportional_edit_falloff = "LINEAR"
    rotate()
    assert_allclose(world(near)[:3, 3], turned((2, 0, 0), DEGREES / 2), atol=1e-5)


def test_auto_merge():
    mesh = edited_cube(lambda place: min(place) > 0)
    tools().use_mesh_automerge = True
    rotate(90, axis=(0, 0, 1), pivot="LINE")
    assert len(mesh.verts) == 7


def test_correct_face_attributes():
    mesh = edited_cube(lambda place: place.z > 0)
    tools().use_transform_correct_face_attributes = True
    loops = [loop for face in mesh.faces for loop in face.loops]
    before = array([loop[mesh.loops.layers.uv[0]].uv for loop in loops])
    rotate(20, axis=(0, 0, 1), pivot="LINE")
    assert abs(array([loop[mesh.loops.layers.uv[0]].uv for loop in loops]) - before).max() > 0.01


def test_only_origins():
    bpy.ops.mesh.primitive_cube_add()
    obj = bpy.context.object
    tools().use_transform_data_origin = True
    rotate()
    assert_allclose(world(obj)[:3, 3], turned((0, 0, 0)), atol=1e-5)
    assert_allclose(obj.matrix_world @ obj.data.vertices[0].co, (-1, -1, -1), atol=1e-5)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_only_locations(mode):
    select(obj := add(degrees=(10, 20, 30), mode=mode))
    tools().use_transform_pivot_point_align = True
    rotate()
    assert_allclose(world(obj)[:3, 3], turned((0, 0, 0)), atol=1e-5)
    assert degrees_apart(seen(obj), euler(10, 20, 30)) < 1e-3
    assert not any([*obj.lock_rotation, obj.lock_rotation_w])


def test_only_parents_with_whole_turns():
    select(parent := add())
    child = add("Child", location=(0, 1, 0), parent=parent)
    before = world(child)
    tools().use_transform_skip_children = True
    rotate(400, axis=(0, 0, 1))
    assert np.degrees(parent.rotation_euler.z) == pytest.approx(400, abs=1e-3)
    assert_allclose(world(child), before, atol=1e-5)


@pytest.mark.parametrize("space", ["WORLD", "LOCAL"])
def test_each_turns_once_about_its_own_origin(space):
    first, second = add("A", (10, 20, 30), location=(1, 0, 0)), add("B", (0, 50, 0))
    child = add("Child", parent=first)
    select(first, second, child)
    before = [world(obj) for obj in (first, second, child)]
    tools().use_transform_skip_children = True
    rotate(pivot="LINE", space=space)
    for obj, old in zip((first, second, child), before, strict=True):
        axis = old[:3, :3] @ AXIS if space == "LOCAL" else AXIS
        assert degrees_apart(seen(obj), turn(axis, DEGREES) @ old[:3, :3]) < 1e-3
        assert_allclose(world(obj)[:3, 3], old[:3, 3], atol=1e-5)
        assert obj.select_get()


@pytest.mark.parametrize("both", [False, True])
def test_pose_mirror(both):
    select(rig := add(data=bpy.data.armatures.new("Rig")))
    bpy.ops.object.mode_set(mode="EDIT")
    for side, name in ((1, "Arm.L"), (-1, "Arm.R")):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (side, 0, 0), (2 * side, 0, 0)
    bpy.ops.object.mode_set(mode="POSE")
    left, right = rig.pose.bones
    select_bones(*([right, left] if both else [left]))
    rig.pose.use_mirror_x = True
    rotate(pivot="LINE")
    world(rig)
    assert_allclose(left.tail, (1, 0, 0) + turn(AXIS, DEGREES)[:, 0], atol=1e-5)
    assert_allclose(right.tail, array(left.tail) * (-1, 1, 1), atol=1e-5)


def test_a_lattice_with_outside_carries_its_inner_point():
    lattice = bpy.data.lattices.new("Cage")
    lattice.points_u = lattice.points_v = lattice.points_w = 3
    lattice.use_outside = True
    select(add(data=lattice))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.lattice.select_all(action="SELECT")
    rotate()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_allclose(lattice.points[13].co_deform, turned((0, 0, 0)), atol=1e-5)


@pytest.mark.parametrize("pivot", ["POINT", "MEDIAN"])
def test_metaballs(pivot):
    balls = bpy.data.metaballs.new("Balls")
    places = PIVOT + array([(1, 0, 2), (-1, 0, -2)])
    for place in places:
        balls.elements.new().co = place
    select(add(data=balls))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mball.select_all(action="SELECT")
    rotate(pivot=pivot)
    assert_allclose([element.co for element in balls.elements], turned(places), atol=1e-5)


def test_hair():
    hair = bpy.data.hair_curves.new("Hair")
    hair.add_curves([3])
    hair.attributes["position"].data.foreach_set("vector", np.eye(3).ravel())
    select(add(data=hair))
    bpy.ops.object.mode_set(mode="EDIT")
    rotate()
    assert_allclose([point.position for point in hair.points], turned(np.eye(3)), atol=1e-5)


@pytest.mark.skipif(not hasattr(bpy.types, "GreasePencilDrawing"), reason="its first design")
def test_grease_pencil():
    bpy.ops.object.grease_pencil_add(type="STROKE")
    drawing = bpy.context.object.data.layers["Lines"].frames[0].drawing
    before = array([point.vector for point in drawing.attributes["position"].data])
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.grease_pencil.select_all(action="SELECT")
    rotate()
    after = [point.vector for point in drawing.attributes["position"].data]
    assert_allclose(after, turned(before), atol=1e-5)


def test_a_small_part_of_a_large_mesh():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=230, y_subdivisions=230, calc_uvs=False)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    chosen, other = mesh.verts[:2]
    chosen.select = True
    before = array([chosen.co, other.co])
    rotate()
    assert_allclose([chosen.co, other.co], [turned(before[0]), before[1]], atol=1e-5)


def test_a_locked_shape_key_is_named():
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.shape_key_add().lock_shape = True
    bpy.ops.object.mode_set(mode="EDIT")
    tools().use_mesh_automerge = True
    with pytest.raises(RuntimeError, match=r"^Error: [^\n]*shape key[^\n]*locked"):
        rotate()


def test_refusals():
    edited_cube(lambda place: False)
    tools().use_mesh_automerge = True
    with pytest.raises(RuntimeError, match="Select the elements"):
        rotate()
    with pytest.raises(RuntimeError, match="limit"):
        rotate(1e9)
