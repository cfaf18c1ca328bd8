import bpy
import numpy as np
import pytest
from mathutils import Matrix
from numpy.testing import assert_allclose
from scenes import (
    MODES,
    add,
    array,
    channels,
    constrain,
    degrees_apart,
    euler,
    key,
    link,
    native_rotate,
    rotation_path,
    seen,
    select,
    state,
    turn,
    world,
)

from gimbal_kit import api, core

every_mode = pytest.mark.parametrize("mode", MODES)


def degrees(target, order="XYZ", **options):
    return np.degrees(api.read_euler(target, order, **options).xyz)


def family(mode, parent_scale=(1, 2, 0.5)):
    parent = add("Parent", (40, -25, 70), location=(1, 2, 3), scale=parent_scale)
    child = add("Child", (10, 20, 30), mode, parent=parent, location=(0.5, -1, 2), scale=(-1, 2, 3))
    child.matrix_parent_inverse = add("Other", (5, 15, -50), location=(0, 1, 0)).matrix_basis
    child.delta_rotation_euler, child.delta_location = (0.2, -0.4, 0.3), (0.1, 0.2, 0.3)
    child.delta_rotation_quaternion = (0.9, 0.1, -0.3, 0.2)
    return parent, child


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -1, 1), (1, 1, 0), (0, 0, 0), (-2, 0, 1e-9)])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_own_scale_is_no_part_of_the_rotation(scale, mode):
    obj = add(degrees=(10, 20, 30), mode=mode, scale=scale)
    assert_allclose(degrees(obj), (10, 20, 30), atol=1e-4)
    assert api.write_euler(obj, np.radians((40, 50, 60))) == []
    assert_allclose(degrees(obj), (40, 50, 60), atol=1e-4)
    assert_allclose(obj.scale, scale)


@pytest.mark.parametrize("scale", [(2, 1, 1), (1, 1, 0), (0, 0, 0), (1, 1e-5, 1e-5)])
@pytest.mark.parametrize("order", MODES[:6])
def test_a_parents_scale_does_not_bend_the_angle(order, scale):
    child = add(degrees=(0, 0, 45), parent=add("Parent", scale=scale))
    assert_allclose(degrees(child, order), (0, 0, 45), atol=1e-4)


def test_a_mirrored_parent_gives_the_turn_that_is_seen():
    child = add(parent=add("Parent", (10, 20, 30), scale=(1, -1, 1)))
    assert_allclose(degrees(child), (10, 20, 30), atol=1e-4)
    before = world(child)[:3, :3]
    api.rotate(child, (1, 3, 4), np.radians(50))
    assert_allclose(world(child)[:3, :3], turn((1, 3, 4), 50) @ before, atol=1e-6)
    assert degrees_apart(api.read_matrix(child), turn((1, 3, 4), 50) @ euler(10, 20, 30)) < 1e-4


@every_mode
def test_reading_in_each_space(mode):
    parent, child = family(mode)
    other = bpy.data.objects["Other"]
    assert degrees_apart(api.read_matrix(child), seen(child)) < 1e-4
    local = array(child.matrix_local)[:3, :3] / child.scale
    assert degrees_apart(api.read_matrix(child, space="PARENT"), local) < 1e-4
    relative = api.read_matrix(child, space="OBJECT", relative_to=other)
    assert degrees_apart(relative, euler(5, 15, -50).T @ seen(child)) < 1e-4
    assert_allclose(degrees(parent, space="PARENT"), (40, -25, 70), atol=1e-4)


@every_mode
@pytest.mark.parametrize("space", ["WORLD", "PARENT", "OBJECT"])
@pytest.mark.parametrize("parent_scale", [(1, 2, 0.5), (-1, 2, 1)])
def test_writing_reads_back_and_changes_only_the_live_channels(mode, space, parent_scale):
    _, child = family(mode, parent_scale)
    options = {"space": space, "relative_to": add("Ref", (9, 8, 7)) if space == "OBJECT" else None}
    before = channels(child)
    assert api.write_euler(child, (0.5, 1.0, -2.0), "ZXZ", intrinsic=True, **options) == []
    found = api.read_euler(child, "ZXZ", intrinsic=True, **options)
    assert_allclose(found.angles, (0.5, 1.0, -2.0), atol=2e-6)
    after = channels(child)
    assert [name for name in before if before[name] != after[name]] == [rotation_path(child)]


@every_mode
@pytest.mark.parametrize("locks", [(), (0,), (1, 2)])
@pytest.mark.parametrize("four", [False, True])
def test_rotating_matches_blenders_rotate(mode, locks, four):
    parent = add("Parent", (40, -25, 70), location=(1, 2, 3), scale=(2, 2, 2))
    ours, theirs = (add(n, (10, 20, 30), mode, parent=parent, location=(1, -1, 2)) for n in "ab")
    for obj in (ours, theirs):
        obj.lock_rotation = obj.lock_location = [axis in locks for axis in range(3)]
        obj.lock_rotations_4d = four
    select(theirs)
    native_rotate((1, 3, 4), 35, (3, 0, 1))
    notes = api.rotate(ours, (1, 3, 4), np.radians(35), pivot=(3, 0, 1))
    assert_allclose(world(ours), world(theirs), atol=1e-5)
    assert ["lock" in note for note in notes] == [True] * bool(locks)


@every_mode
def test_a_turn_and_its_inverse_restore_the_channels(mode):
    _, child = family(mode)
    before, rotation, place = channels(child), seen(child), world(child)[:3, 3]
    api.rotate(child, (1, 3, 4), np.radians(500), pivot=(1, 0, 0))
    assert degrees_apart(seen(child), turn((1, 3, 4), 500) @ rotation) < 1e-3
    assert_allclose(
        world(child)[:3, 3] - (1, 0, 0), turn((1, 3, 4), 500) @ (place - (1, 0, 0)), atol=2e-5
    )
    api.rotate(child, (1, 3, 4), np.radians(-500), pivot=(1, 0, 0))
    for name in ("location", rotation_path(child)):
        assert_allclose(channels(child)[name], before[name], atol=1e-5)


@pytest.mark.parametrize("mode", MODES[:6])
def test_whole_turns_stay(mode):
    obj = add(degrees=(0, 0, 725), mode=mode)
    api.rotate(obj, (0, 0, 1), np.radians(400))
    assert_allclose(np.degrees(obj.rotation_euler), (0, 0, 1125), atol=1e-3)
    api.write_euler(obj, np.radians((0, 0, 50)))
    assert_allclose(np.degrees(obj.rotation_euler), (0, 0, 1130), atol=1e-3)


def test_whole_turns_stay_in_axis_angle_mode():
    obj = add(mode="AXIS_ANGLE", rotation_axis_angle=(np.radians(725), 0, 0, 2))
    api.rotate(obj, (0, 0, 1), np.radians(400))
    assert_allclose(obj.rotation_axis_angle, (np.radians(1125), 0, 0, 2), atol=1e-5)


def test_local_space_is_each_targets_own():
    first, second = add("a", (10, 20, 30)), add("b", (80, 0, 5))
    api.rotate([first, second], (1, 0, 0), np.radians(15), space="LOCAL")
    assert_allclose(degrees([first, second]), [(25, 20, 30), (95, 0, 5)], atol=1e-4)


@pytest.mark.parametrize("follows_by", ["parent", "CHILD_OF", "COPY_TRANSFORMS"])
@pytest.mark.parametrize("pivot", [None, (1, 2, 3)])
def test_a_follower_of_a_selected_leader_turns_once(follows_by, pivot):
    leader = add("Leader", (5, 6, 7), location=(1, 0, 0))
    follower = add("Follower", (10, 20, 30), location=(0, 1, 0))
    if follows_by == "parent":
        follower.parent = add("Between", parent=leader)
    else:
        constrain(follower, follows_by, target=leader)
    before, own = seen(follower), channels(follower)
    assert api.rotate([follower, leader], (1, 3, 4), np.radians(400), pivot=pivot) == []
    assert degrees_apart(seen(follower), turn((1, 3, 4), 400) @ before) < 1e-3
    if follows_by != "COPY_TRANSFORMS":
        for name in ("location", "rotation_euler"):
            assert_allclose(channels(follower)[name], own[name], atol=1e-5)


@pytest.mark.parametrize("mix", ["CHILD_OF", "BEFORE", "AFTER"])
def test_constraints_that_leave_room_are_worked_through(mix):
    leader, obj = add("Leader", location=(1, 0, 0)), add(degrees=(10, 20, 30), location=(0, 2, 0))
    if mix == "CHILD_OF":
        constrain(obj, "CHILD_OF", target=leader)
    else:
        constrain(obj, "COPY_ROTATION", target=leader, mix_mode=mix)
    world(obj)
    leader.rotation_euler = (0.5, -0.7, 1)
    assert api.write_euler(obj, np.radians((40, 50, 60))) == []
    assert degrees_apart(seen(obj), euler(40, 50, 60)) < 1e-3
    place = world(obj)[:3, 3]
    assert api.rotate(obj, (0, 1, 1), np.radians(30), pivot=(0, 0, 0)) == []
    assert degrees_apart(seen(obj), turn((0, 1, 1), 30) @ euler(40, 50, 60)) < 1e-3
    assert_allclose(world(obj)[:3, 3], turn((0, 1, 1), 30) @ place, atol=1e-5)


def test_a_constraint_or_driver_that_holds_is_named():
    held, driven = add("Held", scale=(1, 1, 0)), add("Driven")
    constrain(held, "COPY_ROTATION", target=add("Leader", (10, 20, 30)), name="Follow")
    driven.driver_add("rotation_euler", 2).driver.expression = "0.25"
    notes = api.write_euler([held, driven], (0.1, 0.2, 0.3))
    assert '"Held"' in notes[0]
    assert 'constraint "Follow"' in notes[0]
    assert "driver" in notes[1]
    assert_allclose(held.rotation_euler, (0.1, 0.2, 0.3), atol=1e-6)
    assert_allclose(degrees(held), (10, 20, 30), atol=1e-3)


@pytest.mark.parametrize("how", ["hidden", "excluded", "unlinked"])
@pytest.mark.parametrize("count", [1, 70])
def test_targets_that_blender_does_not_evaluate_are_current(how, count):
    leader, collection = add("Leader"), bpy.data.collections.new("Away")
    objects = [add(hide_viewport=how == "hidden") for _ in range(count)]
    for obj in objects:
        constrain(obj, "COPY_ROTATION", target=leader)
        if how != "hidden":
            bpy.context.scene.collection.objects.unlink(obj)
            collection.objects.link(obj)
    if how == "excluded":
        bpy.context.scene.collection.children.link(collection)
        bpy.context.view_layer.layer_collection.children[0].exclude = True
    world(leader)
    leader.rotation_euler = np.radians((10, 20, 30))
    assert_allclose(degrees(objects), [(10, 20, 30)] * count, atol=1e-3)
    assert len(bpy.data.objects) == count + 1


def test_a_hidden_animated_target_keeps_what_was_written():
    obj = key(add(), {1: (0, 0, 0), 9: (0, 0, 80)})
    obj.hide_viewport = True
    bpy.context.scene.frame_set(9)
    assert_allclose(degrees(obj), (0, 0, 80), atol=1e-3)
    api.rotate(obj, (0, 0, 1), np.radians(5))
    assert_allclose(degrees(obj), (0, 0, 85), atol=1e-3)


@pytest.mark.parametrize("parent_type", ["VERTEX", "VERTEX_3"])
@pytest.mark.parametrize("scale", [(1, 2, 3), (1, 1, 0)])
def test_vertex_parents(parent_type, scale):
    bpy.ops.mesh.primitive_monkey_add(rotation=(0.3, 0.5, 0.9), location=(1, 2, 3))
    child = add(degrees=(10, 20, 30), parent=bpy.context.object, location=(1, 0, 0))
    child.parent_type, child.parent_vertices = parent_type, (3, 50, 200)
    before, place = seen(child), world(child)[:3, 3]
    child.scale = scale
    assert degrees_apart(api.read_matrix(child), before) < 1e-3
    assert api.rotate(child, (1, 3, 4), 1, pivot=(0, 0, 0)) == []
    child.scale = (1, 1, 1)
    assert degrees_apart(seen(child), turn((1, 3, 4), np.degrees(1)) @ before) < 1e-3
    assert_allclose(world(child)[:3, 3], turn((1, 3, 4), np.degrees(1)) @ place, atol=1e-5)


def test_blenders_matrices_lock_at_their_own_precision():
    obj = add(degrees=(20, 90, 50), mode="QUATERNION")
    assert api.read_euler(obj).locked
    assert core.euler_from_matrix(obj.matrix_world).locked
    assert_allclose(degrees(obj), (-30, 90, 0), atol=1e-4)
    assert_allclose(degrees(add(degrees=(0, 0, 180))), (0, 0, 180), atol=1e-4)


def test_linked_data_is_refused_by_name(tmp_path):
    add("Prop", (10, 20, 30))
    linked, local = link("Prop", tmp_path), add("Local")
    before = state()
    with pytest.raises(core.RotationError, match='"Prop" is linked'):
        api.rotate([local, linked], (0, 0, 1), 1)
    assert state() == before
    assert_allclose(degrees(linked), (10, 20, 30), atol=1e-4)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda o: api.rotate(o, (0, 0, 0), 1), "axis is zero"),
        (lambda o: api.rotate(o, (0, 0, 1), np.nan), "NaN"),
        (lambda o: api.rotate(o, (0, 0, 1), 1e9), "limit"),
        (lambda o: api.rotate(o, (0, 0, 1), 1, pivot=(1, 2)), "pivot"),
        (lambda o: api.rotate(o, (0, 0, 1), 1, space="VIEW"), "space"),
        (lambda o: api.rotate([o, "Cube"], (0, 0, 1), 1), "not 'Cube'"),
        (lambda o: api.read_euler(None), "not None"),
        (lambda o: api.read_euler(o, space="REST"), "for pose bones"),
        (lambda o: api.write_euler(o, (1, 2, 3), space="OBJECT"), "relative to"),
        (lambda o: api.write_euler(o, np.ones((2, 3))), "2 rotations for 1"),
    ],
)
def test_bad_input_changes_nothing(call, cause):
    obj = add(degrees=(10, 20, 30))
    before = state()
    with pytest.raises(core.RotationError, match=cause):
        call(obj)
    assert state() == before


def test_nan_in_a_channel_is_named():
    with pytest.raises(core.RotationError, match='"Broken" has NaN'):
        api.read_euler([add(), add("Broken", (np.nan, 0, 0))])


def test_no_targets_is_no_work():
    assert api.read_euler([]).angles.shape == (0, 3)
    assert api.rotate([], (0, 0, 1), 1) == []


@pytest.mark.parametrize("degrees", [(10, 20, 30), (-70, 35, 140), (100, -60, -15)])
def test_an_axis_that_a_flat_parent_leaves_as_rounding_noise(degrees):
    parent = add("Parent", degrees, scale=(0, 1, 1))
    child = add("Child", degrees, parent=parent)
    child.matrix_parent_inverse = Matrix(euler(*degrees).T).to_4x4()
    assert degrees_apart(api.read_matrix(child), euler(*degrees)) < 1e-3
    assert degrees_apart(api.sample_matrices(child, [1]), euler(*degrees)) < 1e-3


def test_a_turn_that_makes_blenders_matrix_infinite_is_taken_back():
    child = add("Child", parent=add("Parent", scale=(1e20, 1, 1)), scale=(1, 1e20, 1))
    other = add("Other", (10, 20, 30), location=(1, 2, 3))
    before = channels(child), channels(other)
    with pytest.raises(api.RotationError, match='"Child" has NaN or infinity'):
        api.rotate([other, child], (0, 0, 1), 1, pivot=(1, 0, 0))
    assert (channels(child), channels(other)) == before


@pytest.mark.parametrize("space", ["WORLD", "PARENT", "OBJECT", "CHANNELS"])
def test_a_position_is_written_in_the_same_space(space):
    parent, child = family("XYZ")
    reference = add("Ref", (9, 8, 7), location=(3, 2, 1), scale=(5, 5, 5))
    options = {"space": space, "relative_to": reference if space == "OBJECT" else None}
    assert api.write_matrix(child, euler(40, 50, 60), position=(1, -2, 3), **options) == []
    origin = world(child)[:, 3]
    found = {
        "WORLD": origin,
        "PARENT": np.linalg.inv(world(parent)) @ origin,
        "OBJECT": np.linalg.inv(world(reference)) @ origin * 5,
        "CHANNELS": child.location,
    }
    assert_allclose(found[space][:3], (1, -2, 3), atol=1e-5)
    if space == "CHANNELS":
        assert_allclose(np.degrees(child.rotation_euler), (40, 50, 60), atol=1e-4)


def test_a_position_beyond_float32_is_refused():
    with pytest.raises(api.RotationError, match="limit"):
        api.write_matrix(add(), np.eye(3), position=(1e300, 0, 0))


def test_a_child_stays_with_a_parent_that_a_lock_holds():
    parent = add("Parent", lock_rotation=(True, True, True))
    child = add("Child", (10, 20, 30), parent=parent)
    before = channels(child)
    (note,) = api.rotate([child, parent], (1, 3, 4), 1)
    assert '"Parent"' in note
    assert channels(child) == before


def test_two_constraints_at_once_are_worked_through():
    leader, obj = add("Leader"), add(degrees=(10, 20, 30))
    constrain(obj, "CHILD_OF", target=leader)
    constrain(obj, "COPY_ROTATION", target=leader, mix_mode="AFTER")
    world(obj)
    leader.rotation_euler = (1.5, -0.7, 2)
    assert api.write_euler(obj, np.radians((40, 50, 60))) == []
    assert degrees_apart(seen(obj), euler(40, 50, 60)) < 3e-3
