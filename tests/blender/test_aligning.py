import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    MODES,
    add,
    add_rig,
    constrain,
    degrees_apart,
    euler,
    seen,
    select,
    select_bones,
    state,
    turn,
    world,
)

from gimbal_kit import api

kit = bpy.ops.gimbal_kit


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector))


def origin(target):
    return world(target)[:3, 3]


class TestOwnAxes:
    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ({}, (26.565, 41.810, 10.305)),
            ({"up_axis": (0, 1, 0), "up": (0, 0, 1)}, (48.190, 0, 63.435)),
            ({"up_axis": "Y"}, (48.190, 0, 63.435)),
        ],
    )
    def test_known_angles(self, options, expected):
        obj = add()
        assert api.align(obj, (0, 0, 1), (2, -1, 2), **options) == []
        assert_allclose(np.degrees(obj.rotation_euler), expected, atol=1e-3)

    @pytest.mark.parametrize("mode", MODES)
    def test_the_turn_is_the_shortest_and_carries_the_origin_round_the_pivot(self, mode):
        axis, direction, pivot, place, *angles = np.random.default_rng(len(mode)).normal(
            size=(6, 3)
        )
        parent = add("Parent", angles[0] * 90, scale=(2, 2, 2))
        obj = add("Child", angles[1] * 90, mode, parent=parent, location=place, scale=(1, -2, 3))
        before, start = seen(obj), origin(obj)
        pointing = unit(before @ axis)
        shortest = turn(
            np.cross(pointing, direction), np.degrees(np.arccos(pointing @ unit(direction)))
        )
        assert api.align(obj, axis, direction, pivot=pivot) == []
        assert degrees_apart(seen(obj), shortest @ before) < 1e-3
        assert_allclose(origin(obj), pivot + shortest @ (start - pivot), atol=1e-4)

    def test_bones_of_a_chain_each_get_their_direction(self):
        bones = list(add_rig(3, connect=True, degrees=(10, 20, 30)).pose.bones)
        directions = [(1, 0, 0), (0, -1, 0), (0, 3, 4)]
        assert api.align(bones, "Y", directions) == []
        for bone, direction in zip(bones, directions, strict=True):
            assert_allclose(seen(bone)[:, 1], unit(direction), atol=1e-5)

    def test_opposite_directions_and_hidden_targets(self):
        obj = add(parent=add("Parent"), hide_viewport=True)
        obj.parent.rotation_euler.x = np.pi / 2
        api.align(obj, "Z", "Y")
        obj.hide_viewport = False
        assert_allclose(seen(obj)[:, 2], (0, 1, 0), atol=1e-5)

    def test_a_lock_is_named(self):
        (note,) = api.align(add(lock_rotation=(True, True, False)), "Z", "X")
        assert "lock" in note

    @pytest.mark.parametrize(
        ("arguments", "options", "cause"),
        [
            (("Z", (0, 0, 0)), {}, "direction is zero"),
            (((0, 0, 0), "X"), {}, "axis is zero"),
            (("Z", (0, 0, -2)), {"up_axis": "Y"}, "up direction lies along"),
            (("Z", "X"), {"up_axis": "-Z"}, "up direction lies along"),
            (("Z", "X"), {"up": "Z"}, "up_axis"),
            (("W", "X"), {}, "Unknown axis"),
            (("Z", np.eye(3)), {}, "one for each"),
            (("Z", "X"), {"pivot": (0, np.nan, 0)}, "NaN"),
        ],
    )
    def test_bad_input_changes_nothing(self, arguments, options, cause):
        obj = add(degrees=(10, 20, 30))
        before = state()
        with pytest.raises(api.RotationError, match=cause):
            api.align(obj, *arguments, **options)
        assert state() == before

    @pytest.mark.parametrize("towards", ["CURSOR", "ACTIVE", "OBJECT"])
    def test_a_camera_aims_as_track_to_does(self, towards):
        goal = add("Goal", (5, 6, 7), location=(1, 2, 3))
        camera, tracking = (add(name, (40, 0, 0), location=(4, -5, 6)) for name in "ab")
        constrain(tracking, "TRACK_TO", target=goal)
        bpy.context.scene.cursor.location = goal.location
        select(*([camera, goal] if towards == "ACTIVE" else [camera]))
        kit.align_axis(own_axis="-Z", towards=towards, target="Goal", up_axis="Y")
        assert degrees_apart(seen(camera), seen(tracking)) < 1e-3
        assert degrees_apart(seen(goal), euler(5, 6, 7)) < 1e-3

    def test_carried_bones_aim_from_where_they_end_up(self):
        bones = list(add_rig(4).pose.bones)
        bpy.ops.object.mode_set(mode="POSE")
        select_bones(*bones)
        bpy.context.scene.cursor.location = point = (4, 1, -2)
        kit.align_axis(own_axis="X", towards="CURSOR")
        for bone in bones:
            assert_allclose(seen(bone)[:, 0], unit(point - origin(bone)), atol=1e-4)

    def test_a_target_at_the_point_is_refused(self):
        select(add("Far", location=(1, 0, 0)), add("Here"))
        before = state()
        with pytest.raises(RuntimeError, match='"Here" is at the point'):
            kit.align_axis(towards="CURSOR")
        assert state() == before

    def test_the_operator_swings_about_a_chosen_pivot(self):
        select(obj := add(location=(0, 0, 2)))
        kit.align_axis(axis=(1, 0, 0), pivot="WORLD")
        assert_allclose(origin(obj), (2, 0, 0), atol=1e-5)

    def test_along_a_line_of_the_active_object_which_stays(self):
        obj, ramp = add(location=(3, 0, 0)), add("Ramp", (0, 30, 0))
        select(obj, ramp)
        kit.align_axis(own_axis="Z", source="ACTIVE", which="X", clockwise=True)
        assert_allclose(seen(obj)[:, 2], -euler(0, 30, 0)[:, 0], atol=1e-5)
        assert_allclose(origin(obj), (3, 0, 0))
        assert degrees_apart(seen(ramp), euler(0, 30, 0)) < 1e-3


def box(name, degrees=(0, 0, 0), location=(0, 0, 0), scale=(1, 1, 1)):
    bpy.ops.mesh.primitive_cube_add(rotation=np.radians(degrees), location=location)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    return obj


def pick(obj, elements, index):
    """Click one edge or face in Edit Mode, and leave it again."""
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    mesh = bmesh.from_edit_mesh(obj.data)
    element = list(getattr(mesh, elements))[index]
    element.select_set(True)
    mesh.select_history.add(element)
    bpy.ops.object.mode_set(mode="OBJECT")


def corners(obj, element):
    matrix = world(obj)
    places = np.array([obj.data.vertices[index].co for index in element.vertices])
    return places @ matrix[:3, :3].T + matrix[:3, 3]


class TestKeptLine:
    def test_a_face_lies_on_the_floor_though_stretched_after_it_was_picked(self):
        bpy.ops.mesh.primitive_ico_sphere_add(location=(1, 2, 3))
        obj = bpy.context.object
        pick(obj, "faces", 7)
        kit.keep_line(source="NORMAL")
        obj.rotation_euler, obj.scale = (0.3, 0.4, 0.5), (1, -2, 3)
        middle = corners(obj, obj.data.polygons[7]).mean(axis=0)
        kit.align_line(axis=(0, 0, 1), clockwise=True)
        assert_allclose(corners(obj, obj.data.polygons[7])[:, 2], middle[2], atol=1e-5)
        kit.align_line(axis=(0, 0, 1), clockwise=True, move=True)
        assert_allclose(
            corners(obj, obj.data.polygons[7]).mean(axis=0), (*middle[:2], 0), atol=1e-5
        )
        assert origin(obj)[2] > 0.5

    def test_a_face_lies_on_a_face_of_another_object(self):
        crate, ramp = box("Crate", (10, 20, 30), (5, 0, 0)), box("Ramp", (0, 25, 40))
        pick(crate, "faces", 2)
        kit.keep_line(source="NORMAL")
        pick(ramp, "faces", 5)
        select(crate, ramp)
        before = world(ramp)
        kit.align_line(source="NORMAL", clockwise=True, move=True)
        assert_allclose(world(ramp), before)
        assert_allclose(origin(crate), 2 * before[:3, 2], atol=1e-5)
        assert_allclose(
            (corners(crate, crate.data.polygons[2]) - before[:3, 2]) @ before[:3, 2], 0, atol=1e-5
        )
        assert ramp.select_get()

    def test_an_edge_lies_on_an_edge_in_edit_mode(self):
        parts = [box("A", (10, 20, 30), (5, 0, 0)), box("B", (0, 25, 40))]
        select(*parts)
        bpy.ops.object.join()
        obj = bpy.context.object
        pick(obj, "edges", 15)
        kit.keep_line(source="EDGE")
        pick(obj, "edges", 2)
        fixed = corners(obj, obj.data.edges[2])
        bpy.ops.object.mode_set(mode="EDIT")
        for vertex in list(bmesh.from_edit_mesh(obj.data).verts)[8:]:
            vertex.select_set(True)
        kit.align_line(source="EDGE", move=True)
        bpy.ops.object.mode_set(mode="OBJECT")
        assert_allclose(corners(obj, obj.data.edges[2]), fixed, atol=1e-6)
        moved = corners(obj, obj.data.edges[15])
        assert_allclose(np.sort(moved, axis=0), np.sort(fixed, axis=0), atol=1e-5)

    def test_an_edit_bone_lies_along_another(self):
        rig = add_rig(2, chain=False)
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.armature.select_all(action="SELECT")
        first, second = bones = rig.data.edit_bones
        fixed = np.array(second.matrix)
        bones.active = first
        kit.keep_line(source="ACTIVE", which="Y")
        bones.active = second
        kit.align_line(source="ACTIVE", which="Y")
        assert_allclose(np.array(second.matrix), fixed)
        assert_allclose(first.y_axis, second.y_axis, atol=1e-5)
        assert_allclose(first.head, (0.2, 0.1, 0), atol=1e-5)

    def test_it_is_kept_flipped(self):
        select(add("From"), add("To", location=(0, 3, 0)))
        kit.keep_line(source="BETWEEN", clockwise=True)
        select(probe := add("Probe", location=(1, 0, 0)))
        kit.rotate_about_axis(source="KEPT", angle=np.pi / 2)
        assert_allclose(origin(probe), turn((0, -1, 0), 90)[:, 0], atol=1e-5)

    def test_it_needs_a_kept_line_and_a_second_one(self):
        select(add())
        with pytest.raises(RuntimeError, match="Keep Line"):
            kit.align_line()
        kit.keep_line()
        with pytest.raises(RuntimeError, match="second line"):
            kit.align_line(source="KEPT")

    def swung(self):
        """Where half a turn about the kept line takes the world's origin."""
        select(probe := add("Probe"))
        kit.rotate_about_axis(source="KEPT", angle=np.pi)
        return origin(probe)

    def test_it_follows_its_object_through_saving_until_that_is_deleted(self, tmp_path):
        select(frame := add("Frame", (0, 0, 30), location=(1, 0, 0)))
        kit.keep_line(source="ACTIVE", which="Z")
        frame.hide_viewport = True
        frame.location, frame.rotation_euler = (7, 0, 2), (0, np.pi / 2, 0)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "frame.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "frame.blend"))
        assert_allclose(self.swung(), (0, 0, 4), atol=1e-5)
        bpy.data.objects["Frame"].hide_viewport = False
        select(bpy.data.objects["Frame"])
        bpy.ops.object.delete()
        assert_allclose(self.swung(), (2, 0, 0), atol=1e-5)

    def test_it_follows_its_bone(self):
        bone = add_rig(2).pose.bones[1]
        bpy.ops.object.mode_set(mode="POSE")
        select_bones(bone)
        kit.keep_line(source="ACTIVE", which="X")
        bpy.ops.object.mode_set(mode="OBJECT")
        bone.parent.rotation_quaternion = (1, 2, 3, 4)
        head = origin(bone)
        assert_allclose(self.swung(), head - turn(seen(bone)[:, 0], 180) @ head, atol=1e-5)

    def test_one_that_was_stored_without_an_object_is_fixed_in_the_world(self):
        settings = bpy.context.scene.gimbal_kit
        settings.kept_start, settings.kept_vector = (1, 2, 3), (0, 0, 4)
        assert_allclose(self.swung(), (2, 4, 0), atol=1e-5)
