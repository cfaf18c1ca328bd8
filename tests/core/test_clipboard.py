import random

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core import PRESETS, RotationError
from gimbal_kit.core.clipboard import text_from_values, values_from_text
from gimbal_kit.core.conventions import FORMS
from gimbal_kit.core.presets import convention_named

POSE = Rotation.from_euler("xyz", (10.5, -20, 30), degrees=True)
MATRIX = POSE.as_matrix()
AFFINE = np.block([[MATRIX * 2, np.array([[1], [2], [3]])], [np.array([0, 0, 0, 1])]])
X, Y, Z, W = POSE.as_quat()

TEXTS = [
    "10.5 -20 30",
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
]


def pasted_matrix(text, convention="XYZ", form="ANGLES"):
    pasted = values_from_text(text, convention_named(convention), form)
    return pasted.convention.restored(pasted.convention.matrices(pasted.values))


@pytest.mark.parametrize("text", TEXTS)
def test_what_people_paste(text):
    assert_allclose(pasted_matrix(text), MATRIX, atol=1e-3)


@pytest.mark.parametrize("convention", [*PRESETS, "ZXY", "ZYZ moving clockwise"])
@pytest.mark.parametrize("form", FORMS)
def test_what_is_copied_pastes_back(convention, form):
    chosen = convention_named(convention).in_form(form)
    text = text_from_values(chosen, chosen.values(chosen.converted(MATRIX)))
    assert_allclose(pasted_matrix(text, convention, form), MATRIX, atol=1e-6)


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
        (str(AFFINE.T), "transposed"),
        ("1 " * 6000, "limit"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(RotationError, match=cause):
        pasted_matrix(text)


def test_fuzzed_text_gives_a_rotation_or_a_rotation_error():
    rng, results = random.Random(0), 0
    for _ in range(4000):
        text = list(rng.choice(TEXTS))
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
