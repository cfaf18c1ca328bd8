"""The presets, with their positions, in other programs. Blender's own matrices are the truth."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from robodk import robomath

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))

from environment import blender, node_folder  # noqa: E402

SLACK = 5e-6  # of a matrix entry or a metre, for float32


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    blender(os.environ.get("GIMBAL_KIT_BLENDER")).run(HERE / "write_scene.py", folder)
    return folder


@pytest.fixture(scope="module")
def scene(folder):
    return json.loads((folder / "scene.json").read_text())


def split(fields):
    """The rotation's fields in their order, and the position."""
    *rotation, position = fields.values()
    return np.array(rotation), np.array(position)


def matrix_of(wxyz):
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, wxyz)
    return matrix.reshape(3, 3)


def test_three_js_holds_the_same_after_loading_blenders_gltf(scene, folder):
    script = shutil.copy(HERE / "read_gltf.mjs", node_folder(HERE / "package.json"))
    nodes = json.loads(subprocess.check_output(["node", script, folder / "scene.glb"]))
    for name, target in scene["targets"].items():
        angles, position = split(target["parent"]["THREE_JS"])
        assert_allclose(angles, nodes[name]["angles"], atol=SLACK, err_msg=name)
        assert_allclose(position, nodes[name]["position"], atol=SLACK, err_msg=name)
        quaternion, position = split(target["parent"]["GLTF"])
        theirs = np.array(nodes[name]["quaternion"])
        assert_allclose(quaternion, theirs * np.sign(theirs[3]), atol=SLACK, err_msg=name)
        assert_allclose(position, nodes[name]["position"], atol=SLACK, err_msg=name)


@pytest.mark.parametrize("preset", ["OPENCV", "COLMAP", "OPTICAL"])
def test_opencv_projects_points_where_blenders_camera_sees_them(scene, preset):
    rotation, translation = split(scene["targets"]["Camera"]["world"][preset])
    if preset == "COLMAP":
        rotation, _ = cv2.Rodrigues(matrix_of(rotation))
    elif preset == "OPTICAL":
        to_camera = matrix_of(np.roll(rotation, 1)).T
        rotation, _ = cv2.Rodrigues(to_camera)
        translation = -to_camera @ translation
    intrinsics = np.array(scene["intrinsics"])
    pixels, _ = cv2.projectPoints(
        np.array(scene["points"]), rotation, translation, intrinsics, None
    )
    assert_allclose(pixels.reshape(-1, 2), scene["pixels"], rtol=0, atol=0.005)


def test_mujoco_places_a_link_by_the_copied_urdf_origin(scene):
    inertia = '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
    for target in scene["targets"].values():
        model = mujoco.MjModel.from_xml_string(f"""
            <robot name="robot">
              <link name="base"/>
              <link name="part"><inertial><mass value="1"/>{inertia}</inertial></link>
              <joint name="joint" type="continuous">
                <parent link="base"/><child link="part"/>{target["origin"]}
              </joint>
            </robot>""")
        data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        x, y, z, origin = np.array(target["matrix"])[:3].T
        forward_left_up = [-z, -x, y] if target["is_camera"] else [x, y, z]
        assert_allclose(data.body("part").xmat.reshape(3, 3).T, forward_left_up, atol=SLACK)
        assert_allclose(data.body("part").xpos, origin, atol=SLACK)


def abb_pose(values):
    return robomath.transl(*values[:3]) * robomath.quaternion_2_pose(values[3:])


@pytest.mark.parametrize(
    ("preset", "pose_of", "units_per_metre"),
    [
        ("KUKA", robomath.KUKA_2_Pose, 1000),
        ("FANUC", robomath.Fanuc_2_Pose, 1000),
        ("ABB", abb_pose, 1000),
        ("UNIVERSAL_ROBOTS", robomath.UR_2_Pose, 1),
    ],
)
def test_robodk_builds_blenders_matrix(scene, preset, pose_of, units_per_metre):
    for target in scene["targets"].values():
        rotation, position = split(target["world"][preset])
        pose = np.array(pose_of([*position.tolist(), *rotation.tolist()]).rows)
        pose[:3, 3] /= units_per_metre
        tool_axes = (1, -1, -1, 1) if target["is_camera"] else 1  # a tool points along its +Z
        assert_allclose(pose, np.array(target["matrix"]) * tool_axes, atol=SLACK)
