import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import add, add_rig, array, native_rotate, select, turn

from gimbal_kit import api

AXIS, ANGLE, PIVOT = (1, 3, 4), 35, (0.5, -1, 2)


def both_ways(build, read, **native_options):
    """What Gimbal Kit makes of a scene, and what Blender's Rotate does."""
    results = []
    for native in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        objects = build()
        before = read(objects)
        if native:
            native_rotate(AXIS, ANGLE, PIVOT, **native_options)
        else:
            api.rotate_elements(objects, AXIS, np.radians(ANGLE), pivot=PIVOT)
        assert abs(read(objects) - before).max() > 0.01
        results.append(read(objects, leave=True))
    return results


def edit(*objects):
    for number, obj in enumerate(objects):
        obj.rotation_euler, obj.location, obj.scale = (0.3, number, 1), (1, number, 0), (1, -2, 0.5)
    select(*objects)
    bpy.ops.object.mode_set(mode="EDIT")
    return objects


def monkey():
    bpy.ops.mesh.primitive_monkey_add()
    return bpy.context.object


def select_vertices(obj, wanted):
    bpy.ops.mesh.select_all(action="DESELECT") if obj is bpy.context.object else None
    for vertex in bmesh.from_edit_mesh(obj.data).verts:
        vertex.select_set(bool(wanted(vertex)))


def read_meshes(objects, leave=False):
    if not leave:
        return array([v.co for o in objects for v in bmesh.from_edit_mesh(o.data).verts])
    bpy.ops.object.mode_set(mode="OBJECT")
    keys = [k.data for o in objects if o.data.shape_keys for k in o.data.shape_keys.key_blocks]
    return array([v.co for points in [*keys, *(o.data.vertices for o in objects)] for v in points])


@pytest.mark.parametrize("active_key", [None, 0, 1])
def test_meshes_with_shape_keys_and_hidden_vertices(active_key):
    def build():
        first, second = monkey(), monkey()
        twin = add("Twin", data=first.data)
        if active_key is not None:
            second.shape_key_add()
            second.shape_key_add().data[5].co.z += 1
            second.active_shape_key_index = active_key
        edit(twin, first, second)
        for obj in (second, first):
            select_vertices(obj, lambda v: v.co.z > 0)
        next(v for v in bmesh.from_edit_mesh(second.data).verts if v.select).hide_set(True)
        return sorted(bpy.context.objects_in_mode_unique_data, key=lambda obj: obj.data.name)

    assert_allclose(*both_ways(build, read_meshes), atol=2e-5)


@pytest.mark.parametrize("option", ["x", "xz", "topology", "clip"])
@pytest.mark.parametrize("side", [1, -1])
def test_mirror_options(option, side):
    def build():
        if option == "xz":
            bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=6)
        obj = bpy.context.object if option == "xz" else monkey()
        obj.data.use_mirror_x, obj.data.use_mirror_z = option != "clip", option == "xz"
        obj.data.use_mirror_topology = option == "topology"
        if option == "clip":
            obj.modifiers.new("Mirror", "MIRROR").use_clip = True
        if option == "topology":
            obj.data.vertices[100].co.x *= 1.1
        edit(obj)
        select_vertices(obj, lambda v: v.co.x * side > -0.2 and v.co.z > -0.1)
        return [obj]

    assert_allclose(*both_ways(build, read_meshes, mirror=True), atol=2e-5)


def test_a_locked_shape_key_refuses_the_whole_turn():
    free, locked = monkey(), monkey()
    locked.shape_key_add().lock_shape = True
    objects = edit(free, locked)
    before = read_meshes(objects)
    with pytest.raises(api.RotationError, match=r"shape key.*locked"):
        api.rotate_elements(objects, AXIS, 1)
    assert (read_meshes(objects) == before).all()


def read_curves(objects, leave=False):
    splines = [spline for obj in objects for spline in obj.data.splines]
    kinds = ["FREE", "AUTO", "VECTOR", "ALIGNED"]
    bezier = [
        (*p.co, *p.handle_left, *p.handle_right, kinds.index(p.handle_left_type))
        for spline in splines
        for p in spline.bezier_points
    ]
    return np.append(bezier, [p.co for spline in splines for p in spline.points])


@pytest.mark.parametrize("handles", ["AUTO", "ALIGNED", "VECTOR", "FREE"])
@pytest.mark.parametrize("dimensions", ["3D", "2D"])
def test_bezier_curves(handles, dimensions):
    def build():
        bpy.ops.curve.primitive_bezier_circle_add()
        (obj,) = edit(bpy.context.object)
        obj.data.dimensions = dimensions
        flags = [(1, 1, 1), (0, 1, 0), (1, 0, 0), (0, 0, 0)]
        for point, chosen in zip(obj.data.splines[0].bezier_points, flags, strict=True):
            point.handle_left_type = point.handle_right_type = handles
            point.select_left_handle, point.select_control_point, point.select_right_handle = map(
                bool, chosen
            )
        return [obj]

    assert_allclose(*both_ways(build, read_curves), atol=2e-5)


def test_surfaces_keep_their_weights():
    def build():
        bpy.ops.surface.primitive_nurbs_surface_sphere_add()
        (obj,) = edit(bpy.context.object)
        for number, point in enumerate(obj.data.splines[0].points):
            point.select, point.hide = number % 2 == 0, number == 4
        return [obj]

    assert_allclose(*both_ways(build, read_curves), atol=2e-5)


def test_lattices():
    def build():
        (obj,) = edit(add(data=bpy.data.lattices.new("Cage")))
        for number, point in enumerate(obj.data.points):
            point.select = number < 5
        return [obj]

    def read(objects, leave=False):
        if leave:
            bpy.ops.object.mode_set(mode="OBJECT")
        return array([point.co_deform for point in objects[0].data.points])

    assert_allclose(*both_ways(build, read), atol=2e-5)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("state", ["free", "lock", "hide"])
def test_edit_bones_move_as_in_blenders_rotate(mirror, state):
    def build():
        (rig,) = edit(add_rig(4, connect=True))
        for bone in rig.data.edit_bones:
            bone.name += ".L"
        bpy.ops.armature.select_all(action="SELECT")
        bpy.ops.armature.symmetrize(direction="POSITIVE_X")
        bpy.ops.armature.select_all(action="DESELECT")
        rig.data.use_mirror_x = mirror
        first, second, third = (rig.data.edit_bones[f"Bone{n}.L"] for n in range(3))
        first.select_tail = second.select = second.select_head = second.select_tail = True
        third.select_head = True
        if state != "free":
            other = rig.data.edit_bones["Bone3.L"]
            other.select_tail = True
            setattr(other, state, True)
        return [rig]

    def read(objects, leave=False):
        return array([(*bone.head, *bone.tail) for bone in objects[0].data.edit_bones])

    assert_allclose(*both_ways(build, read, mirror=mirror), atol=2e-5)


def test_whole_edit_bones_keep_their_roll():
    rig = add_rig(connect=True, degrees=(10, 20, 30), location=(1, 2, 3))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.armature.select_all(action="SELECT")

    def axes():
        return array([rig.matrix_world @ bone.matrix for bone in rig.data.edit_bones])[:, :3, :3]

    before = axes()
    api.rotate_elements(rig, AXIS, np.radians(ANGLE), pivot=PIVOT)
    assert_allclose(axes(), turn(AXIS, ANGLE) @ before, atol=2e-5)


def test_nothing_selected_and_the_wrong_mode_are_refused():
    obj = monkey()
    with pytest.raises(api.RotationError, match="in Edit Mode"):
        api.rotate_elements(obj, AXIS, 1)
    edit(obj)
    bpy.ops.mesh.select_all(action="DESELECT")
    with pytest.raises(api.RotationError, match="Select the"):
        api.rotate_elements(obj, AXIS, 1)
