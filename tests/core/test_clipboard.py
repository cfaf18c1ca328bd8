import json
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import polar
from scipy.spatial.transform import Rotation

from gimbal_kit.core import PRESETS, RotationError
from gimbal_kit.core.conventions import FORMS, plain_convention
from gimbal_kit.core.copying import text_from_values
from gimbal_kit.core.pasting import values_from_text
from gimbal_kit.core.presets import convention_named
from gimbal_kit.core.syntaxes import SYNTAXES, compiled

POSE = Rotation.from_euler("xyz", (10.5, -20, 30), degrees=True)
MATRIX = POSE.as_matrix()
AFFINE = np.block([[MATRIX * 2, np.array([[1], [2], [3]])], [np.array([0, 0, 0, 1])]])
X, Y, Z, W = POSE.as_quat()

TEXTS = [
    "10.5 -20 30",
    "\ufeff10.5 -20 30",
    " 10.5,-20,30\n",
    "10.5\t-20\t30",
    "[10.5, -20., 3e1]",
    "(10.5°, \N{MINUS SIGN}20°, 30°)",
    "10,5; -20; 30",
    "10,5\t-20,0\t30,0",
    "10.5 deg, -20 deg, 30 degrees",
    "z=30 x=10.5 y=-20",
    '{"x": 10.5, "y": -20, "z": +30}',
    "X 10.5° Y -20° Z 30°",
    "0.18326rad -0.349066rad 0.523599rad",
    "array([ 10.5, -20. ,  30. ], dtype=float32)",
    "[np.float64(10.5), np.float64(-20.0), np.float64(30.0)]",
    "(Pitch=20.000000,Yaw=-30.000000,Roll=10.500000)",
    'rpy="0.18326 -0.349066 0.523599"',
    f"x: {X} y: {Y} z: {Z} w: {W}",
    str(MATRIX.round(3)),
    repr(AFFINE.round(3)),
    str(AFFINE[:3].round(3).tolist()),
    f"tensor({MATRIX.tolist()}, device='cuda:1', dtype=torch.float64, grad_fn=<MmBackward0>)",
    f"R = np.array({MATRIX.tolist()})",
    f"{X}i + {Y}j + {Z}k + {W}",
    f"{W} + {X}i - {-Y}j + {Z}k",
]


def listed(values, gap=", "):
    return gap.join(f"{value:.6f}" for value in np.ravel(values))


def labelled(names, values, pair="{}: {}", gap=", "):
    return gap.join(pair.format(n, f"{v:.6f}") for n, v in zip(names, values, strict=True))


def affine(rotation, position):
    return np.block([[rotation, np.reshape(position, (3, 1))], [np.array([0, 0, 0, 1])]])


# The same pose in each application's axes, worked out with SciPy.
PLACE = (1, 2, 3)
RPY = POSE.as_euler("xyz")
TO_Y_UP = Rotation.from_euler("x", -90, degrees=True)
Y_UP_POSE = TO_Y_UP * POSE * TO_Y_UP.inv()
Y_UP = Y_UP_POSE.as_matrix()
Y_UP_AFFINE = affine(Y_UP, (1, 3, -2))
GODOT = Y_UP_POSE.as_euler("YXZ")[[1, 0, 2]]
UNITY = np.degrees(GODOT) * (1, -1, -1)
UNITY_QUATERNION = Y_UP_POSE.as_quat() * (1, -1, -1, 1)
UNREAL_QUATERNION = labelled("XYZW", (-X, Y, -Z, W), "{}={}", ",")
TO_CAMERA = (POSE * Rotation.from_euler("x", np.pi)).inv()
COLMAP = listed([*np.roll(TO_CAMERA.as_quat(), 1), *-TO_CAMERA.apply(PLACE)], " ")
XYZW = listed((X, Y, Z, W))

# Each text, and whether it holds the position.
NAMED = {
    f"<Euler ({labelled('xyz', POSE.as_euler('zxy')[[1, 2, 0]], '{}={}')}), order='ZXY'>": False,
    f"Quaternion(({listed((2 * W, 2 * X, 2 * Y, 2 * Z))}))": False,
    f"Matrix({tuple(map(tuple, AFFINE.tolist()))})": True,
    "FRotator(20.f, -30.f, 10.5f)": False,
    "const FRotator Aim(20, -30, 10.5);": False,
    "FTransform(FRotator(20, -30, 10.5), FVector(100, -200, 300), FVector(2, 2, 2))": True,
    "<Struct 'Rotator' (0x01C2) {pitch: 20.0, yaw: -30.0, roll: 10.5}>": False,
    "unreal.Rotator(10.5, 20, -30)": False,
    "unreal.Rotator(yaw=-30, pitch=20, roll=10.5)": False,
    "P=20.000000 Y=-30.000000 R=10.500000": False,
    "RelativeLocation=(X=100,Y=-200,Z=300)\r\nRelativeRotation=(Pitch=20,Yaw=-30,Roll=10.5)": True,
    f"(Rotation=({UNREAL_QUATERNION}),Translation=(X=100,Y=-200,Z=300),"
    "Scale3D=(X=1,Y=1,Z=1))": True,
    f"FQuat({listed((-X, Y, -Z, W))})": False,
    "|".join(listed(part, ",") for part in ((100, -200, 300), (20, -30, 10.5), (1, 1, 1))): True,
    'UnityEditor.TransformWorldPlacementJSON:{"position":{"x":-1.0,"y":3.0,"z":-2.0},"rotation":'
    + json.dumps(dict(zip("xyzw", UNITY_QUATERNION, strict=True)))
    + ',"scale":{"x":1.0,"y":1.0,"z":1.0}}': True,
    f"m_LocalRotation: {{{labelled('xyzw', UNITY_QUATERNION)}}}\n"
    "m_LocalPosition: {x: -1, y: 3, z: -2}\nm_LocalScale: {x: 1, y: 1, z: 1}\n"
    "m_LocalEulerAnglesHint: {x: 0, y: 0, z: 0}": True,
    f"transform.rotation = Quaternion.Euler(new Vector3({listed(UNITY, 'f, ')}f));": False,
    f"transform.localEulerAngles = new Vector3({listed(UNITY)});": False,
    f"transform = Transform3D({listed(Y_UP)}, 1, 3, -2)": True,
    f"Basis({listed(Y_UP)})": False,
    f"Basis({', '.join(f'Vector3({listed(axis)})' for axis in Y_UP.T)})": False,
    f"[X: ({listed(Y_UP[:, 0])}), Y: ({listed(Y_UP[:, 1])}), Z: ({listed(Y_UP[:, 2])}), "
    "O: (1, 3, -2)]": True,
    f"position = Vector3(1, 3, -2)\nrotation = Vector3({listed(GODOT)})": True,
    f"rotation_degrees = Vector3({listed(np.degrees(GODOT))})": False,
    f"new THREE.Euler({listed(GODOT)}, 'YXZ')": False,
    f"mesh.position.set(1, 3, -2); mesh.rotation.set({listed(Y_UP_POSE.as_euler('XYZ'))});": True,
    f"Euler {{isEuler: true, {labelled(['_x', '_y', '_z'], GODOT)}, _order: 'YXZ'}}": False,
    f"new THREE.Quaternion({listed(Y_UP_POSE.as_quat())})": False,
    f"new THREE.Matrix4().set({listed(Y_UP_AFFINE)})": True,
    f"Matrix4 {{ elements: [{listed(Y_UP_AFFINE.T)}] }}": True,
    json.dumps({"mesh": 0, "matrix": Y_UP_AFFINE.T.ravel().tolist()}, indent=2): True,
    json.dumps({"rotation": Y_UP_POSE.as_quat().tolist(), "translation": [1, 3, -2]}): True,
    f"matrix4d xformOp:transform = {tuple(map(tuple, AFFINE.T.tolist()))}": True,
    f"quatf xformOp:orient = ({listed((W, X, Y, Z))})\ndouble3 xformOp:translate = (1, 2, 3)\n"
    'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]': True,
    f"float3 xformOp:rotateZXY = ({listed(POSE.as_euler('zxy', True)[[1, 2, 0]])})": False,
    'setAttr ".t" -type "double3" 100 300 -200 ;\n'
    f'setAttr ".r" -type "double3" {listed(Y_UP_POSE.as_euler("xyz", True), " ")} ;': True,
    f"At time 0.0\n- Translation: [1.000, 2.000, 3.000]\n- Rotation: in Quaternion [{XYZW}]\n"
    f"  in RPY (radian) [{listed(RPY)}]\n  in RPY (degree) [10.500, -20.000, 30.000]": True,
    f"- Rotation: in Quaternion (xyzw) [{XYZW}]\n- Matrix:\n{AFFINE}": False,
    f"geometry_msgs.msg.Pose(position=geometry_msgs.msg.Point(x=1.0, y=2.0, z=3.0), orientation="
    f"geometry_msgs.msg.Quaternion({labelled('xyzw', (X, Y, Z, W), '{}={}')}))": True,
    "position:\n  x: 1\n  y: 2\n  z: 3\norientation:\n  "
    + labelled("xyzw", (X, Y, Z, W), gap="\n  ")
    + "\n---": True,
    f'<origin xyz="1 2 3" rpy="{listed(RPY, " ")}"/>': True,
    f'<origin rpy="{listed(RPY, " ")}"/> <axis xyz="0 0 1"/>': False,
    f"<pose>1 2 3 {listed(RPY, ' ')}</pose>": True,
    "DECL E6POS XP1={X 1000,Y 2000,Z 3000,A 30,B -20,C 10.5,S 6,T 50,E1 0.0}": True,
    "{A 30, B -20, C 10.5}": False,
    "UF : 1, UT : 1, CONFIG : 'N U T, 0, 0, 0',\n X = 1000.000  mm, Y = 2000.000  mm, "
    "Z = 3000.000  mm,\n W = 10.500 deg, P = -20.000 deg, R = 30.000 deg\n};": True,
    f"CONST robtarget p10:=[[1000,2000,3000],[{listed((W, X, Y, Z), ',')}],[0,-1,0,0],"
    "[9E+09,9E+09,9E+09,9E+09,9E+09,9E+09]];": True,
    f"movel(p[1, 2, 3, {listed(POSE.as_rotvec())}], a=1.2, v=0.25)": True,
    f"rvec = {TO_CAMERA.as_rotvec()[:, None]!r}\ntvec = {-TO_CAMERA.apply(PLACE)[:, None]}": True,
    f"12 {COLMAP} 1 DSC_0012.JPG": True,
}
CHOSEN = [
    ("KUKA", "1000 2000 3000 30 -20 10.5"),
    ("UNIVERSAL_ROBOTS", f"[1, 2, 3, {listed(POSE.as_rotvec())}]"),
    ("OPTICAL", f"1, 2, 3, {XYZW}"),
    ("ROS", f"1, 2, 3, {XYZW}"),
    ("OPTICAL", f"1305031098.6659 1 2 3 {listed((X, Y, Z, W), ' ')}"),
    (
        "MAYA",
        f"translation: 100 300 -200 // Result: {listed(Y_UP_POSE.as_euler('xyz', True), ' ')} //",
    ),
    ("COLMAP", COLMAP),
    ("ROS", "x=1 y=2 z=3 yaw=30 pitch=-20 roll=10.5 deg"),
    ("UNITY", f"position: Vector3(-1,3,-2)\nrotation: Vector3({listed(UNITY)})"),
    ("XYZ", json.dumps({"position": PLACE, "rotation": {"w": W, "x": X, "y": Y, "z": Z}})),
    ("XYZ", "position: {z: 3, x: 1, y: 2}, rotation: [10.5, -20, 30]"),
    ("XYZ", "Location: 1 2 3 Rotation: 10.5° -20° 30°"),
]


def pasted_pose(text, convention="XYZ", form="ANGLES", kind="OBJECT", **options):
    """The rotation and the position in metres, in Blender's axes."""
    pasted = values_from_text(text, convention_named(convention), form, **options)
    change = pasted.convention.change(kind)
    rotation = change.to_blender(pasted.convention.matrices(pasted.values))
    if pasted.position is None:
        return rotation, None
    metres = pasted.convention.metres or 1
    return rotation, change.positions_to_blender(pasted.position, rotation) * metres


def pasted_matrix(*arguments, **options):
    return pasted_pose(*arguments, **options)[0]


def notes(text, convention="XYZ"):
    return " ".join(values_from_text(text, convention_named(convention)).notes)


@pytest.mark.parametrize("text", TEXTS)
def test_what_people_paste(text):
    assert_allclose(pasted_matrix(text), MATRIX, atol=1e-3)


@pytest.mark.parametrize("convention", [*PRESETS, "ZXY", "ZYZ moving clockwise"])
@pytest.mark.parametrize("form", FORMS)
def test_what_is_copied_pastes_back(convention, form):
    chosen = convention_named(convention).in_form(form)
    change = chosen.change("CAMERA")
    values = chosen.values(change.to_application(MATRIX))
    rotation, position = pasted_pose(text_from_values(chosen, values), convention, form, "CAMERA")
    assert_allclose(rotation, MATRIX, atol=1e-6)
    assert position is None or not position.any()

    theirs = change.positions_to_application(np.array(PLACE) / chosen.metres, MATRIX)
    text = text_from_values(chosen, values, theirs)
    rotation, position = pasted_pose(text, convention, form, "CAMERA")
    assert_allclose(rotation, MATRIX, atol=1e-6)
    assert_allclose(position, PLACE, atol=1e-5)


@pytest.mark.parametrize("chosen", ["XYZ", "ZXZ moving", "AEROSPACE", "GODOT"])
@pytest.mark.parametrize(("text", "has_position"), NAMED.items())
def test_text_that_names_its_application_is_read_by_that_rule(text, has_position, chosen):
    rotation, position = pasted_pose(text, chosen)
    assert_allclose(rotation, MATRIX, atol=1e-5)
    if has_position:
        assert_allclose(position, PLACE, atol=1e-5)
    else:
        assert position is None


@pytest.mark.parametrize(("chosen", "text"), CHOSEN)
def test_poses_in_the_chosen_convention(chosen, text):
    rotation, position = pasted_pose(text, chosen)
    assert_allclose(rotation, MATRIX, atol=1e-5)
    assert_allclose(position, PLACE, atol=1e-5)


def test_every_syntax_has_a_sample():
    samples = [" ".join(text.split()) for text in (*NAMED, *(text for _, text in CHOSEN))]
    for syntax in SYNTAXES:
        assert any(map(compiled(syntax.pattern).search, samples)), syntax


def test_a_related_preset_gives_the_axes():
    level = "- Rotation: in Quaternion [0, 0, 0, 1]"
    assert_allclose(-pasted_matrix(level, "XYZ", kind="CAMERA")[:, 2], (1, 0, 0))
    assert_allclose(-pasted_matrix(level, "OPTICAL", kind="CAMERA")[:, 2], (0, 0, 1))
    upright = pasted_matrix("Quaternion.Euler(-90, 0, 0)", "UNITY_FBX")
    assert_allclose(upright, np.eye(3), atol=1e-12)


def test_bare_numbers_too_large_for_radians_are_degrees():
    assert_allclose(pasted_matrix("10.5 -20 30", "ROS"), MATRIX, atol=1e-12)
    assert "degrees" in notes("10.5 -20 30", "ROS")
    for text, turn in [("0 0 6.2832", 6.2832), ("0 0 30 rad", 30), ('rpy="0 0 30"', 30)]:
        assert_allclose(pasted_matrix(text, "ROS"), Rotation.from_euler("z", turn).as_matrix())
        assert notes(text, "ROS") == ""


def test_whole_turns_in_radians_paste_back():
    chosen = plain_convention(degrees=False)
    pasted = values_from_text(text_from_values(chosen, np.array([0, 0, 13.0])), chosen)
    assert_allclose(pasted.convention.own(pasted.values), (0, 0, 13))


def test_only_a_bare_matrix_can_be_transposed():
    assert_allclose(pasted_matrix(str(MATRIX.T), transpose=True), MATRIX, atol=1e-6)
    assert_allclose(pasted_matrix(str(MATRIX), "UNREAL", transpose=True)[0, 0], MATRIX[0, 0])
    assert_allclose(pasted_matrix(f"Basis({listed(Y_UP)})", transpose=True), MATRIX, atol=1e-5)


def test_a_translation_shows_which_way_round_a_matrix_is():
    rotation, position = pasted_pose(str(AFFINE.T))
    assert_allclose(rotation, MATRIX, atol=1e-6)
    assert_allclose(position, PLACE)
    assert "transposed" in notes(str(AFFINE.T))


def test_a_sheared_matrix_gives_its_nearest_rotation_and_a_note():
    sheared = np.diag([1, 1, 2]) @ MATRIX
    assert_allclose(pasted_matrix(str(sheared)), polar(sheared)[0], atol=1e-6)
    assert "sheared" in notes(str(sheared))
    assert notes(str((MATRIX * (1, 2, 3)).round(2))) == ""


@pytest.mark.parametrize(
    ("preset", "text"),
    [
        ("UNREAL", "(Pitch=2,Yaw=3,Roll=1)"),
        ("UNITY", "Vector3(1,2,3)"),
        ("KUKA", "{A 1, B 2, C 3}"),
    ],
)
def test_applications_get_their_own_form(preset, text):
    assert text_from_values(PRESETS[preset], np.array([1.0, 2, 3])) == text


def test_code_from_an_engine():
    text = "Quaternion.Euler(9.391286f, -26.548822f, 20.283559f)"
    expected = Rotation.from_euler("xyz", (10, 20, 30), degrees=True).as_matrix()
    assert_allclose(pasted_matrix(text, "UNITY"), expected, atol=1e-6)


def test_the_form_decides_four_bare_numbers():
    assert_allclose(pasted_matrix("0 0 0 1", form="QUATERNION"), np.diag([-1, -1, 1]), atol=1e-15)
    assert_allclose(pasted_matrix("0 0 0 1", "UNITY", "QUATERNION"), np.eye(3), atol=1e-15)
    assert_allclose(pasted_matrix("0 0 0 1", form="AXIS_ANGLE"), np.eye(3), atol=1e-15)


def test_it_says_how_it_read_the_text():
    said = str(values_from_text("1 2 3", convention_named("ZXY")))
    assert said == "ZXY fixed angles in degrees: Z 1, X 2, Y 3"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no text"),
        ("0 0 0 1", "quaternion or axis-angle"),
        ("1 2", "not 2"),
        ("1 nan 3 4", "'nan'"),
        ("1 y=2 3", "each of the numbers"),
        ("1 2 nan", "'nan'"),
        ("1 2 1e999", "infinity"),
        ("pi/2 0 0", "Cannot read"),
        ("90-45 0 0", "Cannot read"),
        ("1.2.3 4", "Cannot read"),
        ("__import__('os').getcwd()", "Cannot read"),
        ("1° 2rad 3", "mixes"),
        ("Vector3(1,2,3)", "Unity"),
        ("a=1 b=2 c=3", "takes X, Y, Z"),
        ("1 2 3 ZXY", "order ZXY"),
        ("-1 0 0 0 1 0 0 0 1", "mirrored"),
        ("1 2 3 4 5 6 7 8 0", "no rotation"),
        (str(AFFINE + 1), "last row"),
        ("1 2 3 4 5 6", "KUKA, Fanuc, Universal Robots"),
        ("FRotator(1, 2, 3) FRotator(4, 5, 6)", "2 rotations"),
        ("Quaternion((0, 0, 1), 0.1)", "Choose"),
        ("quat(90, 0, 0, 1)", "no quaternion"),
        ("FRotator(1, 2)", "3 numbers, not 2"),
        ("FRotator(1, 2, 3 * 4)", "Cannot read"),
        ("rotation: 1 2 3 + 4", "Cannot read"),
        ("position: 1 2 3", "no rotation"),
        ("position: 1 2 rotation: 1 2 3", "position has 3"),
        ("position: Vector3(1,2,3) rotation: Vector3(1,2,3)", "Unity"),
        ("1 " * 6000, "limit"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(RotationError, match=cause):
        pasted_matrix(text)


def test_fuzzed_text_gives_a_rotation_or_a_rotation_error():
    rng, results = random.Random(0), 0
    for _ in range(4000):
        text = list(rng.choice([*TEXTS, *NAMED]))
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(3)] = rng.choice([*"0 9,.;-e(°=\0w٣", "e308", "Euler(("])
        try:
            matrix = pasted_matrix(
                "".join(text), rng.choice(["XYZ", "ZXZ", *PRESETS]), rng.choice(FORMS)
            )
        except RotationError:
            continue
        assert_allclose(matrix @ matrix.T, np.eye(3), atol=1e-9)
        results += 1
    assert results > 500
