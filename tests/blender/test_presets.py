import json

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion
from numpy.testing import assert_allclose
from scenes import add, add_rig, array, degrees_apart, euler, seen, select, set_rotation

from gimbal_kit import api, core
from gimbal_kit.core.pasting import values_from_text
from gimbal_kit.scene.conventions import sample_as

FLIP_X = np.diag([-1, 1, 1])  # what Unity's importers do to glTF and FBX


def cast():
    mesh = add("Mesh", (10, 20, 30), data=bpy.data.meshes.new("Mesh"))
    camera = add("Camera", (70, 10, 40), data=bpy.data.cameras.new("Camera"))
    light = add("Light", (30, -40, 5), data=bpy.data.lights.new("Light", "SPOT"))
    child = add("Child", (-15, 50, 100), parent=mesh)
    rig = add_rig(2, degrees=(5, 15, 25))
    return [mesh, camera, light, child, *(set_rotation(b, (20, 0, 40)) for b in rig.pose.bones)]


def theirs(target, preset):
    values = api.read_as(target, preset, space="PARENT")
    return core.PRESETS[preset].matrices(list(values.values()))


def test_against_the_gltf_exporter(tmp_path):
    addon_utils.enable("io_scene_gltf2")
    targets, path = cast(), tmp_path / "scene.gltf"
    options = {
        "export_cameras": True,
        "export_lights": True,
        "export_rest_position_armature": False,
    }
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE", **options)
    nodes = {node["name"]: node for node in json.loads(path.read_text())["nodes"]}
    for target in targets:
        written = array(Quaternion(np.roll(nodes[target.name]["rotation"], 1)).to_matrix())
        for preset in ("GODOT", "THREE_JS", "GLTF"):
            assert degrees_apart(theirs(target, preset), written) < 1e-3, target
        if getattr(target, "type", "") not in ("CAMERA", "LIGHT"):
            assert degrees_apart(theirs(target, "UNITY"), FLIP_X @ written @ FLIP_X) < 1e-3


@pytest.mark.parametrize("baked", [False, True])
def test_against_the_fbx_exporter(tmp_path, baked):
    addon_utils.enable("io_scene_fbx")
    from io_scene_fbx import parse_fbx

    targets, path = cast(), str(tmp_path / "scene.fbx")
    bpy.ops.export_scene.fbx(filepath=path, bake_space_transform=baked, bake_anim=False)
    objects = next(e for e in parse_fbx.parse(path)[0].elems if e.id == b"Objects")
    written = {}
    for model in (e for e in objects.elems if e.id == b"Model"):
        for entry in next(e for e in model.elems if e.id == b"Properties70").elems:
            if entry.props[0] == b"Lcl Rotation":
                written[model.props[1].split(b"\0")[0].decode()] = euler(*entry.props[4:7])
    mesh, camera, _, child, _, bone = targets
    for target in (mesh, bone) if baked else (mesh, child, bone):
        unity = theirs(target, "UNITY" if baked else "UNITY_FBX")
        assert degrees_apart(unity, FLIP_X @ written[target.name] @ FLIP_X) < 1e-3, target
    if baked:
        assert degrees_apart(theirs(mesh, "MAYA"), written["Mesh"]) < 1e-3
    # An FBX camera looks along +X, and Maya's along -Z.
    assert_allclose(-theirs(camera, "MAYA")[:, 2], written["Camera"][:, 0], atol=1e-5)


@pytest.mark.skipif(not bpy.app.build_options.usd, reason="this Blender has no USD")
def test_against_the_usd_exporter(tmp_path):
    path = tmp_path / "scene.usda"
    targets = cast()[:4]
    for number, target in enumerate(targets):
        target.location = (1, -2, number)
    bpy.ops.wm.usd_export(filepath=str(path))
    for target in targets:
        prim = path.read_text().partition(f'def Xform "{target.name}"')[2].partition("def ")[0]
        pasted = values_from_text(prim, core.PRESETS["UNITY"])
        assert (
            degrees_apart(pasted.convention.matrices(pasted.values), theirs(target, "USD")) < 1e-3
        )
        assert_allclose(pasted.position, target.location, atol=1e-5)


@pytest.mark.parametrize("preset", core.PRESETS)
def test_what_is_read_can_be_written(preset):
    for target in cast():
        before, values = seen(target), api.read_as(target, preset)
        assert all(type(value) is float for value in values.values())
        set_rotation(target, (0, 0, 0))
        assert (
            api.write_as(target, preset, {n.upper(): v for n, v in reversed(values.items())}) == []
        )
        assert degrees_apart(seen(target), before) < 1e-3


def test_unreal():
    values = api.read_as(add(degrees=(24.9, 0, 90)), "UNREAL")
    assert list(values) == ["roll", "pitch", "yaw"]
    assert_allclose(list(values.values()), (24.9, 0, -90), atol=1e-4)


@pytest.mark.parametrize("show", [str, repr])
@pytest.mark.parametrize("convention", ["XYZ", "UNITY"])
def test_printed_mathutils_values_are_blenders_own(show, convention):
    angles = Euler((0.3, -0.5, 2), "ZXY")
    matrix = angles.to_matrix()
    for value in (angles, angles.to_quaternion(), matrix, matrix.to_4x4()):
        obj = add()
        api.write_text(obj, show(value), convention)
        assert degrees_apart(seen(obj), array(matrix)) < 0.02


def camera(name, degrees=(70, 10, 40), **options):
    return add(name, degrees, data=bpy.data.cameras.new(name), **options)


def turn_read(target, preset, **options):
    """How many degrees the values that are read turn by, in the application's own axes."""
    values = api.read_as(target, preset, **options)
    return degrees_apart(core.PRESETS[preset].matrices(list(values.values())), np.eye(3))


@pytest.mark.parametrize("preset", core.PRESETS)
def test_parallel_cameras_and_bones_read_zero(preset):
    left = camera("Left")
    assert turn_read(camera("Right"), preset, relative_to=left) < 1e-3
    assert turn_read(camera("Child", (0, 0, 0), parent=left), preset, space="PARENT") < 1e-3
    root, tip = add_rig(2).pose.bones
    assert turn_read(tip, preset, space="REST") < 1e-3
    assert turn_read(root, preset, relative_to=root) < 1e-3


# A default FBX turns the Empty itself, and in Aerospace its nose points east.
@pytest.mark.parametrize("preset", sorted(set(core.PRESETS) - {"UNITY_FBX", "AEROSPACE"}))
def test_an_unturned_empty_is_as_good_as_the_world(preset):
    empty = add("Empty")
    for target in (camera("Camera", parent=empty), add("Child", (10, 20, 30), parent=empty)):
        target.location = (1, 2, 3)
        world = api.read_as(target, preset, position=True)
        for where in ({"space": "PARENT"}, {"relative_to": empty}):
            for name, value in api.read_as(target, preset, position=True, **where).items():
                assert_allclose(value, world[name], atol=1e-4)


@pytest.mark.parametrize("preset", core.PRESETS)
def test_an_empty_can_stand_in_for_a_camera(preset):
    real, empty = camera("Camera"), add("Empty", (70, 10, 40))
    assert api.read_as(empty, preset, as_camera=True) == api.read_as(real, preset)
    other = add("Other")
    api.write_as(other, preset, api.read_as(real, preset), as_camera=True)
    assert degrees_apart(seen(other), seen(real)) < 1e-3


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("XYZ", (0.5, 1, 1.5)),
        ("UNITY", (-0.5, 1.5, -1)),
        ("UNREAL", (50, -100, 150)),
        ("MAYA", (50, 150, -100)),
        ("HOUDINI", (0.5, 1.5, -1)),
        ("AEROSPACE", (1, 0.5, -1.5)),
        ("KUKA", (500, 1000, 1500)),
        ("OPENCV", (-0.5, 1, 1.5)),
        ("RELION", (0.5, 1, 1.5)),
    ],
)
def test_positions_follow_axes_unit_and_unit_scale(preset, expected):
    bpy.context.scene.unit_settings.scale_length = 0.5
    target = camera("Camera", (0, 0, 0))
    target.location = (1, 2, 3)
    assert_allclose(api.read_as(target, preset, position=True)["position"], expected, rtol=1e-6)


def test_a_scene_without_units_has_no_unit_scale():
    units = bpy.context.scene.unit_settings
    units.scale_length = 0.5
    units.system = "NONE"
    target = add()
    target.location.x = 2
    assert api.read_as(target, "ROS", position=True)["position"][0] == 2


@pytest.mark.parametrize("preset", core.PRESETS)
def test_poses_go_there_and_back(preset):
    bpy.context.scene.unit_settings.scale_length = 0.01
    mesh, source, *_ = cast()
    source.location = (100, -20, 3)
    mesh.location = (5, 6, 7)
    pasted, written = camera("Pasted", (0, 0, 0), parent=mesh), camera("Written", (0, 0, 0))
    api.write_text(pasted, api.read_text(source, preset, position=True), preset, position=True)
    api.write_as(written, preset, api.read_as(source, preset, position=True))
    for target in (pasted, written):
        assert degrees_apart(seen(target), seen(source)) < 1e-3
        assert_allclose(target.matrix_world.translation, source.location, atol=5e-5)


def test_a_position_is_left_out_unless_asked_for_and_the_report_says_so():
    target, text = add(), "{X 410.5, Y -75, Z 630, A 70, B -40, C 25}"
    reading, notes = api.write_text(target, text)
    assert reading == "KUKA angles in degrees: A 70, B -40, C 25; its position was left out"
    assert (notes, target.location[:]) == ([], (0, 0, 0))
    assert "no position" in api.write_text(target, "1 2 3", position=True)[1][0]

    select(target)
    bpy.ops.gimbal_kit.paste_angles(text=text, position=True)
    assert_allclose(target.location, (0.4105, -0.075, 0.63), rtol=1e-6)
    assert degrees_apart(seen(target), euler(25, -40, 70)) < 1e-3


def test_a_printed_matrix_is_in_blender_units():
    bpy.context.scene.unit_settings.scale_length = 0.01
    target = add()
    api.write_text(target, repr(Matrix.Translation((1, 2, 3))), "KUKA", position=True)
    assert target.location[:] == (1, 2, 3)


def test_the_paste_operator_transposes():
    select(target := add())
    bpy.ops.gimbal_kit.paste_angles(text="0 1 0 -1 0 0 0 0 1", transpose=True)
    assert degrees_apart(seen(target), euler(0, 0, 90)) < 1e-3


def test_a_preset_is_sampled_without_jumps():
    target = add()
    for frame in range(9):
        target.rotation_euler.z = np.radians(90 * frame)
        target.location.y = frame
        target.keyframe_insert("rotation_euler", frame=frame)
        target.keyframe_insert("location", frame=frame)
    values = sample_as(target, range(9), "UNREAL", position=True)
    assert_allclose(values["yaw"], np.arange(9) * -90, atol=1e-3)
    assert_allclose(values["position"], np.outer(range(9), (0, -100, 0)), atol=1e-3)
    both = sample_as([target, camera("Camera")], [3, 4], "OPTICAL")
    assert {name: value.shape for name, value in both.items()} == dict.fromkeys(both, (2, 2))
