import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gimbal_kit.core import RotationError
from gimbal_kit.core.presets import convention_named
from gimbal_kit.core.tables import MAX_ROWS
from gimbal_kit.core.tables.reading import read_table
from gimbal_kit.core.tables.writing import table_lines

CLEAN = "frame,x,y,z\n1,10.5,20,30\n2,11,-21.25,170\n"
EXPECTED = [(10.5, 20, 30), (11, -21.25, 170)]
VARIANTS = [
    CLEAN,
    CLEAN.replace(",", ";").replace(".", ","),
    CLEAN.replace(",", "\t"),
    CLEAN.replace(",", "   "),
    CLEAN.replace(",", " , "),
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    CLEAN.replace("\n", ",,\n,,,\n\n"),
    CLEAN.upper(),
    "# " + CLEAN + "# 3,1,2,3\n#end of log,,,\n",
    "Arm angles by frame, take 2,,\nlogged over time in the lab\n\n" + CLEAN,
    "sep=;\n" + CLEAN.replace(",", ";"),
    'frame,x,y,z\n1,"10,5",20,30\n# a remark\n2,11,"-21,25",170\n2,11,"-21,25",170',
    "Z (°),note,Frame,Y [deg],x_deg\n170,b,2,-21.25,11\n30,a,1,20,10.5\n",
    "frame,x,y,z,Rot X,Rot Y,Rot Z\n1,0,0,0,10.5,20,30\n2,0,0,0,11,-21.25,170\n",
    "frame,yaw,pitch,roll\n1,30,20,10.5\n2,170,-21.25,11\n",
]


def read(text, convention="XYZ", unit="AUTO"):
    return read_table(text, convention_named(convention), unit)


@pytest.mark.parametrize("text", VARIANTS)
def test_a_file_as_people_save_it(text):
    (series,) = read(text).series
    assert series.clock.tolist() == [1, 2]
    assert_allclose(series.values, EXPECTED)


def test_a_log_of_quaternions_by_time():
    table = read("timestamp_ms,x,y,z,qx,qy,qz,qw\n5000,7,8,9,0,0,0,1\n5250,7,8,9,0.6,0,0,0.8\n")
    assert (table.in_seconds, table.series[0].clock.tolist()) == (True, [0, 0.25])
    assert table.convention.own(table.series[0].values).tolist() == [[1, 0, 0, 0], [0.8, 0.6, 0, 0]]


def test_units_come_from_the_header_then_the_choice_then_the_preset():
    small = "frame,roll,pitch,yaw\n1,0.1,0.2,0.3\n"
    assert not read(small.replace("roll", "roll (rad)"), unit="DEGREES").convention.degrees
    assert read(small, "ROS", "DEGREES").convention.degrees
    assert not read(small, "ROS").convention.degrees
    mixed = read("frame,x (deg),y (rad),z\n1,10,1,30\n")
    assert_allclose(mixed.series[0].values, [(10, np.degrees(1), 30)])


def test_the_format_and_names_that_a_spreadsheet_would_run():
    names = [("=A1", "+b"), ("-c", "@d"), ("007", "'e"), ('f,"%s"', " g ")]
    values = np.tile([1.5, -1e-12, 3], (1, 4, 1))
    text = "".join(table_lines(np.array([7.0]), names, values, convention_named("UNREAL"), "WORLD"))
    assert text.splitlines()[:2] == [
        "frame,object,bone,roll (deg),pitch (deg),yaw (deg),convention,space",
        "7,'=A1,'+b,1.500000,0.000000,3.000000,UNREAL,WORLD",
    ]
    table = read(text)
    assert [(series.object, series.bone) for series in table.series] == names
    assert (table.convention.key, table.space) == ("UNREAL", "WORLD")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\n\n" + CLEAN + "\n3,1,oops,3\n", r"Row 7, column 3 \(\"y\"\): 'oops'"),
        (CLEAN + "#DIV/0!,1,2,3\n", "Row 4, column 1"),
        ("frame,x,y,z,convention\n1,20,3,4,CRYENGINE\n", "Row 2, column 5.*Unknown preset"),
        (CLEAN + "3,1,2\n", "Row 4, column 4.*empty"),
        (CLEAN + "3,1,2,nan\n", "Row 4, column 4"),
        (CLEAN + "3,1_0,2,3\n", "Row 4, column 2"),
        (CLEAN + "3,1,5,2,3\n", "Row 4 has more cells"),
        (CLEAN + '"1,000",1,2,3\n', "ambiguous"),
        (CLEAN + "2,1,2,3\n", "Rows 3 and 4"),
        ("frame,x,y,z\n1,0.1,0.2,0.3\n", "degrees or radians"),
        ("frame,qw,qx,qy,qz\n1,0,0,0,0\n", "Row 2.*length"),
        ("frame,a,b,c\n1,2,3,4\n", "needs columns X, Y, Z"),
        ("frame,x,y,z,X\n1,20,3,4,5\n", "Columns 2 and 5"),
        ("frame,x,y,z,convention\n1,20,3,4,XYZ\n2,20,3,4,MAYA\n", "Row 3, column 5"),
        ("1,2,3,4\n", "header row"),
        ("", "header row"),
        ("frame,x,y,z\n", "no rows"),
        pytest.param(CLEAN + "\n" * (MAX_ROWS + 999), "limit", id="too long"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(RotationError, match=cause):
        read(text)


def test_fuzzed_tables_give_finite_rows_or_a_rotation_error():
    rng, results = random.Random(0), 0
    for _ in range(3000):
        text = list(rng.choice(VARIANTS))
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(3)] = rng.choice(
                [*'09,.;-"\n\r\0#x ', "e308", "time", "convention,"]
            )
        try:
            table = read("".join(text))
        except RotationError:
            continue
        assert all(np.isfinite(table.convention.matrices(s.values)).all() for s in table.series)
        results += 1
    assert results > 500
