import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit import core
from gimbal_kit.core import PRESETS, matrix_from_preset, preset_from_matrix


def blender(*degrees):
    return Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()


def numbers(matrix, preset, **options):
    return list(preset_from_matrix(matrix, preset, **options).values())


def as_form(preset, values, form):
    return PRESETS[preset].in_form(form).values(PRESETS[preset].matrices(values))


# Computed with SciPy from each application's definition.
ONE_POSE = {
    "UNITY": (9.391286, -26.548822, 20.283559),
    "UNITY_FBX": (-67.731256, -92.726830, 64.494450),
    "UNREAL": (10, -20, -30),
    "GODOT": (9.391286, 26.548822, -20.283559),
    "THREE_JS": (0.182824, 0.456679, -0.435365),
    "MAYA": (-1.170229, 28.024321, -22.795877),
    "HOUDINI": (-1.170229, 28.024321, -22.795877),
    "ROS": (0.174533, 0.349066, 0.523599),
    "AEROSPACE": (60, -20, 10),
    "KUKA": (30, 20, 10),
    "FANUC": (10, 20, 30),
    "ABB": (0.951549, 0.038135, 0.189308, 0.239298),
    "UNIVERSAL_ROBOTS": (0.077525, 0.384852, 0.486479),
    "OPK": (-1.116055, 22.242181, 28.451775),
    "BUNGE": (92.726830, 22.268744, 295.505550),
    "RELION": (154.494450, 22.268744, 177.273170),
}


@pytest.mark.parametrize("preset", ONE_POSE)
def test_one_pose_everywhere(preset):
    assert_allclose(numbers(blender(10, 20, 30), preset), ONE_POSE[preset], atol=1e-6)


def test_numbers_that_the_makers_published():
    unity = as_form("UNITY", (-50, 28, 39), "QUATERNION")
    assert_allclose(unity, (-0.3133549, 0.3435619, 0.3899215, 0.7948176), atol=1e-6)
    godot = as_form("GODOT", (31.41, -49.16, 12.34), "QUATERNION")
    assert_allclose(godot, (0.2016913, -0.4245716, 0.206033, 0.8582598), atol=1e-6)
    px4 = as_form("AEROSPACE", np.degrees((0.3, 0.2, 0.1)), "QUATERNION")
    assert_allclose(px4, (0.98334744, 0.0342708, 0.10602051, 0.14357218), atol=1e-7)
    robot = numbers(matrix_from_preset((3.14, 1.57, 0), "ROS"), "UNIVERSAL_ROBOTS")
    assert_allclose(robot, (2.22153, 0.00177, -2.21976), atol=1e-5)
    rpy = numbers(matrix_from_preset((3.14, 1.57, 0), "UNIVERSAL_ROBOTS"), "ROS")
    assert_allclose(rpy, (-2.80856, -0.16202, 0.9), atol=1e-5)


def test_numbers_that_others_published():
    relion = matrix_from_preset((137.7, 1.1777, 42.727), "RELION").T
    assert_allclose(relion[0], (-0.99985746, 0.00734648, -0.01520186), atol=1e-7)
    abb = matrix_from_preset((0.128860, 0.695266, -0.695266, -0.128860), "ABB")
    assert_allclose(numbers(abb, "KUKA"), (-90, 0, 159), atol=1e-3)
    bunge = matrix_from_preset((142.8, 32, 214.4), "BUNGE")
    assert_allclose(bunge, blender(-27.2751, 17.4208, -7.0575), atol=1e-5)
    pix4d = matrix_from_preset((-42.006029, -3.705921, -109.091568), "OPK", kind="CAMERA")
    assert_allclose(pix4d, blender(19.6156, -38.0749, -114.4957), atol=1e-5)
    unreal = preset_from_matrix(blender(24.9, 0, 90), "unreal")
    assert unreal == pytest.approx({"roll": 24.9, "pitch": 0, "yaw": -90})


@pytest.mark.parametrize(
    ("preset", "world", "forward", "up"),
    [
        ("UNITY", lambda x, y, z: (-x, z, -y), (0, 0, 1), (0, 1, 0)),
        ("UNITY_FBX", lambda x, y, z: (-x, z, -y), (0, 0, 1), (0, 1, 0)),
        ("UNREAL", lambda x, y, z: (x, -y, z), (1, 0, 0), (0, 0, 1)),
        ("GODOT", lambda x, y, z: (x, z, -y), (0, 0, -1), (0, 1, 0)),
        ("THREE_JS", lambda x, y, z: (x, z, -y), (0, 0, -1), (0, 1, 0)),
        ("MAYA", lambda x, y, z: (x, z, -y), (0, 0, -1), (0, 1, 0)),
        ("ROS", lambda *v: v, (1, 0, 0), (0, 0, 1)),
        ("AEROSPACE", lambda x, y, z: (y, x, -z), (1, 0, 0), (0, 0, -1)),
        ("KUKA", lambda *v: v, (0, 0, 1), (0, -1, 0)),
    ],
)
def test_cameras_look_the_same_way(preset, world, forward, up):
    camera = blender(70, 10, 40)
    theirs = PRESETS[preset].matrices(numbers(camera, preset, kind="CAMERA"))
    assert_allclose(theirs @ forward, world(*-camera[:, 2]), atol=1e-12)
    assert_allclose(theirs @ up, world(*camera[:, 1]), atol=1e-12)


def test_opencv_and_colmap_carry_the_world_into_the_camera():
    camera = blender(70, 10, 40)
    opencv = Rotation.from_rotvec(numbers(camera, "OPENCV", kind="CAMERA"))
    colmap = Rotation.from_quat(np.roll(numbers(camera, "COLMAP", kind="CAMERA"), -1))
    for turn in (opencv, colmap):
        assert_allclose(
            turn.apply([-camera[:, 2], camera[:, 1]]), [(0, 0, 1), (0, -1, 0)], atol=1e-12
        )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("kind", ["OBJECT", "CAMERA", "BONE"])
def test_there_and_back_for_random_and_square_rotations(preset, kind):
    square = Rotation.create_group("O").as_matrix()
    matrices = np.concatenate([Rotation.random(50, random_state=0).as_matrix(), square])
    values = preset_from_matrix(matrices, preset, kind=kind)
    assert_allclose(matrix_from_preset(values, preset, kind=kind), matrices, atol=1e-13)


def test_lock_follows_the_application():
    assert numbers(blender(20, 90, 50), "ROS")[0] == 0
    assert numbers(blender(0, 0, 50), "RELION") == pytest.approx([0, 0, -50])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: preset_from_matrix(np.eye(3), "CRYENGINE"), "preset 'CRYENGINE'"),
        (lambda: preset_from_matrix(np.eye(3), "UNITY", kind="LAMP"), "kind"),
        (lambda: preset_from_matrix(-np.eye(3), "UNITY"), "mirrored"),
        (lambda: matrix_from_preset({"x": 1, "y": 2, "z": 3}, "UNREAL"), "takes roll, pitch, yaw"),
        (lambda: matrix_from_preset((1, 2, 3), "ABB"), "shape"),
        (lambda: matrix_from_preset({"A": 1, "b": "x", "c": 3}, "KUKA"), "real numbers"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(core.RotationError, match=cause):
        call()


def test_continuous_fields_start_in_range_and_count_whole_turns():
    degrees = np.arange(-30, 500, 20)
    turns = Rotation.from_euler("ZXZ", [(angle, 40, 10) for angle in degrees], degrees=True)
    assert_allclose(
        PRESETS["BUNGE"].values(turns.as_matrix(), continuous=True)[:, 0], degrees + 360
    )
    vectors = np.outer(np.radians(degrees), (0.6, 0, 0.8))
    matrices = Rotation.from_rotvec(vectors).as_matrix()
    assert_allclose(PRESETS["OPENCV"].values(matrices, continuous=True), vectors, atol=1e-12)


def test_no_angle_is_negative_zero():
    for order in core.ORDERS:
        for degrees in ((0, 0, 0), (30, 0, 0), (0, 30, 0), (0, 0, 30)):
            angles = core.euler_from_matrix(blender(*degrees), order).angles
            assert not np.signbit(angles[angles == 0]).any()
