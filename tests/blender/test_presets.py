import json

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Euler, Quaternion
from numpy.testing import assert_allclose
from scenes import add, add_rig, array, degrees_apart, euler, seen, set_rotation

from gimbal_kit import api, core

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
        for preset in ("GODOT", "THREE_JS"):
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
