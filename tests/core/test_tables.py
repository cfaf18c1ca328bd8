import io
import random
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core import RotationError
from gimbal_kit.core.presets import convention_named
from gimbal_kit.core.tables import MAX_LINE, MAX_ROWS
from gimbal_kit.core.tables.mapping import AmbiguousTableError, TableMapping
from gimbal_kit.core.tables.poses import poses_of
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
    "# made by hand today\n# columns: " + CLEAN.replace(",", " "),
    "frame x (deg) y (deg)\tz (deg)\n 1 10.5 20\t30 \n2 11 -21.25 170\n",
    CLEAN.replace("\n1,", "\n-,[°],-,-\n1,"),
    "# frame, x, y, z\n1\t10.5\t20\t30\n2\t11\t-21.25\t170\n",
    "frame,heading,roll,pitch,yaw\n1,0,10.5,20,30\n2,0,11,-21.25,170\n",
    "origin,1.5,2,3\n" + CLEAN,
    'frame,"x\n(deg)",y,z,note\n1,10.5,20,30,"two\nlines"\n2,11,-21.25,170,\n',
    "frame,a,x,y,z\n,,deg,deg,deg\n1,0,10.5,20,30\n2,0,11,-21.25,170\n",
    "frame,roll,pitch,Compass Heading,rollRate,pitchRate,yawRate\n"
    "1,10.5,20,30,0,0,0\n2,11,-21.25,170,0,0,0\n",
    "frame,time,x,y,z\n1,00:00:01,10.5,20,30\n2,00:00:02,11,-21.25,170\n",
    "frame,x,y,z,w,roll,pitch,yaw\n1,5,6,7,8,10.5,20,30\n2,5,6,7,8,11,-21.25,170\n",
]


def read(text, convention="XYZ", unit="AUTO", position=False, **choices):
    file = io.StringIO(text, newline=None)
    mapping = TableMapping(**choices)
    return read_table(file, convention_named(convention), mapping, unit=unit, position=position)


def poses(table):
    (series,) = table.series
    return poses_of(table, series, series.clock)[1:3]


@pytest.mark.parametrize("text", VARIANTS)
def test_a_file_as_people_save_it(text):
    (series,) = read(text).series
    assert series.clock.tolist() == [1, 2]
    assert_allclose(series.values, EXPECTED)


def test_a_log_of_quaternions_by_time():
    table = read("timestamp_ms,x,y,z,qx,qy,qz,qw\n5000,7,8,9,0,0,0,1\n5250,7,8,9,0.6,0,0,0.8\n")
    assert (table.counts, table.series[0].clock.tolist()) == ("SECONDS", [0, 0.25])
    assert table.convention.own(table.series[0].values).tolist() == [[1, 0, 0, 0], [0.8, 0.6, 0, 0]]


def test_a_unit_comes_from_the_mapping_then_the_header_then_the_default():
    small = "frame,roll (rad),pitch,yaw\n1,0.1,0.2,0.3\n"
    assert read(small, angle_unit="DEGREES").convention.degrees
    assert not read(small, unit="DEGREES").convention.degrees
    assert read(small.replace(" (rad)", ""), "ROS", "DEGREES").convention.degrees


@pytest.mark.parametrize(
    "text",
    ["x (deg),y (rad),z\n10,1,30\n", f"x (rad),y (rad),z (deg)\n{np.radians(10)},1,30\n"],
)
def test_each_column_keeps_its_own_unit(text):
    expected = Rotation.from_euler("xyz", (10, np.degrees(1), 30), degrees=True).as_matrix()
    table = read(text)
    assert_allclose(poses(table)[0], [expected], atol=1e-12)
    assert_allclose(poses(read(text, **vars(table.mapping)))[0], [expected], atol=1e-12)


ANGLES = "roll,pitch,yaw\n10,20,30\n"
GIMBAL = "body.roll,body.pitch,body.yaw,Cam.roll,Cam.pitch,Cam.yaw\n1,2,3,10,20,30\n"


@pytest.mark.parametrize(
    ("text", "convention", "answer", "values"),
    [
        (
            "x,y,z,roll,pitch,yaw\n7,8,9,10,20,30\n",
            "UNITY",
            {"rotation_columns": "pitch,yaw,roll"},
            (20, 30, 10),
        ),
        ("x,y,z,yaw\n70,80,90,10\n", "XYZ", {"rotation_columns": "x, y, z"}, (70, 80, 90)),
        ("X,Y,Z,A,B,C\n7,8,9,10,20,30\n", "XYZ", {"rotation_columns": "C,B,A"}, (30, 20, 10)),
        (GIMBAL, "XYZ", {"rotation_columns": "cam"}, (10, 20, 30)),
        (GIMBAL, "AEROSPACE", {"rotation_columns": "Cam.roll, Cam.pitch, Cam.yaw"}, (30, 20, 10)),
        (GIMBAL, "AEROSPACE", {"rotation_columns": [4, 5, 6]}, (10, 20, 30)),
        ("# a b\n10 20 30\n", "XYZ", {"rotation_columns": "3 2 1"}, (30, 20, 10)),
        ("q1,q2,q3,q4\n0,0,0.6,0.8\n", "XYZ", {"rotation_columns": "4,1,2,3"}, (0.8, 0, 0, 0.6)),
        (ANGLES, "ROS", {"angle_unit": "DEGREES"}, (10, 20, 30)),
        ("roll,pitch,yaw\n0.1,0.2,3\n", "ROS", {"angle_unit": "RADIANS"}, (0.1, 0.2, 3)),
        ("roll,pitch,yaw\n0.1,0.2,3\n", "AEROSPACE", {"angle_unit": "RADIANS"}, (3, 0.2, 0.1)),
        ("x,y,z\n0,0,5\n0,0,8\n", "XYZ", {"angle_unit": "RADIANS"}, (0, 0, 5)),
        ("RX,RY,RZ\nrad,rad,rad\n1,2,3\n", "XYZ", {"form": "ROTATION_VECTOR"}, (1, 2, 3)),
        (
            "time,x,y,z\n0,10,20,30\n40,10,20,30\n",
            "XYZ",
            {"time_unit": "MILLISECONDS"},
            (10, 20, 30),
        ),
        ("time (min),x,y,z\n0,10,20,30\n", "XYZ", {"time_column": "none"}, (10, 20, 30)),
        ("frame,flyTime [s],x,y,z\n0,0,10,20,30\n", "XYZ", {"time_column": 2}, (10, 20, 30)),
        ("1 0 0 0 10 20 30\n", "XYZ", {"file_layout": "CHAN"}, (10, 20, 30)),
    ],
)
def test_it_asks_and_the_answer_settles_it(text, convention, answer, values):
    with pytest.raises(AmbiguousTableError) as question:
        read(text, convention)
    assert [question.value.choice] == list(answer)
    table = read(text, convention, **answer)
    assert_allclose(table.series[0].values[0], values)
    assert read(text, convention, **vars(table.mapping)).columns == table.columns


@pytest.mark.parametrize(
    "titles",
    [
        "qw,qx,qy,qz",
        "W,X,Y,Z",
        "q[0],q[1],q[2],q[3]",
        "q_WB_w [],q_WB_x [],q_WB_y [],q_WB_z []",
        "headQuatW,headQuatX,headQuatY,headQuatZ",
        "pose.orientation.w,pose.orientation.x,pose.orientation.y,pose.orientation.z",
    ],
)
def test_a_quaternion_wins_over_angles_and_over_a_correction(titles):
    others = "roll,pitch,yaw,delta_q[0],delta_q[1],delta_q[2],delta_q[3]"
    table = read(f"{others},{titles}\n10,20,30,1,0,0,0,0.8,0,0.6,0\n")
    assert table.series[0].values.tolist() == [[0.8, 0, 0.6, 0]]


@pytest.mark.parametrize("per_second", [1, 1e3, 1e6, 1e9])
def test_an_epoch_time_tells_its_unit(per_second):
    rows = "".join(f"{(1.7e9 + time) * per_second:.2f},10,20,30\n" for time in (0, 0.25, 0.5))
    assert_allclose(read("timestamp,x,y,z\n" + rows).series[0].clock, (0, 0.25, 0.5), atol=1e-6)


def test_microseconds_since_start_up_are_no_epoch():
    with pytest.raises(AmbiguousTableError, match="Time Unit"):
        read("timestamp,x,y,z\n1700000000,10,20,30\n1700004000,10,20,30\n")


def test_dropouts_are_counted_and_take_their_time():
    table = read("n,x,y,z\n1,,,\n2,10,20,30\n3,NaN,nan,NA\n4,10,20,40\n", rate=10)
    assert (table.dropouts, table.counts) == (2, "SECONDS")
    assert_allclose(table.series[0].clock, (0.1, 0.3))


def test_rows_with_no_time_count_for_each_name():
    table = read("name,x,y,z\na,10,0,0\nb,20,0,0\na,30,0,0\nb,40,0,0\n")
    assert [series.clock.tolist() for series in table.series] == [[0, 1], [0, 1]]


def test_headings_tell_repeated_titles_apart():
    text = (
        "Take,7,Length Units,Millimeters\n\n"
        ",Name,hat,,,,,,,cane,,,,,,\n"
        ",,Rotation,,,,Position,,,Rotation,,,,Position,,\n"
        "Frame,Time (Seconds),X,Y,Z,W,X,Y,Z,X,Y,Z,W,X,Y,Z\n"
        "0,0,0,0,0,1,1,2,3,0.6,0,0,0.8,4,5,6\n"
    )
    table = read(text, "MAYA", position=True, rotation_columns="cane")
    assert table.series[0].values.tolist() == [[0.6, 0, 0, 0.8]]
    assert (table.series[0].positions.tolist(), table.convention.metres) == ([[4, 5, 6]], 0.001)


def test_the_unit_of_length():
    text = "tx,ty,tz,qw,qx,qy,qz\n1,2,3,1,0,0,0\n"
    assert read(text, position=True).convention.metres == 1
    with pytest.raises(AmbiguousTableError, match="Length Unit"):
        read(text, "KUKA", position=True)
    mixed = read(text.replace("tx,ty", "tx (cm),ty (m)"), "KUKA", position=True)
    assert_allclose(mixed.series[0].positions * mixed.convention.metres, [(0.01, 2, 0.03)])


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("zero_first", [False, True])
def test_matrices_inverted_and_from_the_first_row(inverted, zero_first):
    matrices = np.tile(np.eye(4), (5, 1, 1))
    matrices[:, :3, :3] = Rotation.random(5, 0).as_matrix()
    matrices[:, :3, 3] = np.random.default_rng(0).normal(size=(5, 3))
    text = "".join(" ".join(map(str, matrix[:3].ravel())) + "\n" for matrix in matrices)
    table = read(text, position=True, file_layout="KITTI", inverted=inverted, zero_first=zero_first)
    expected = np.linalg.inv(matrices) if inverted else matrices
    if zero_first:
        expected = np.linalg.inv(expected[0]) @ expected
    rotations, positions = poses(table)
    assert table.convention.key == "OPTICAL"
    assert_allclose(rotations, expected[:, :3, :3], atol=1e-12)
    assert_allclose(positions, expected[:, :3, 3], atol=1e-12)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize(
    ("odd_row", "outcome"),
    [
        ("0,a,10,20,30,x", 30_001),
        ("#,a,10,20,30,x", 30_000),
        ("", 30_000),
        ("0,a,nan,nan,nan,x", 30_000),
        ('0,a,10,20,30,"x\ny"', 30_001),
        ("0,a,10,20,30,x,y", "Row 29002 has more cells"),
        ("0,a,10,inf,30,x", "Row 29002, column 4"),
        ("0,a,10,nan,30,x", "Row 29002, column 4"),
    ],
)
def test_rows_far_down_are_read_as_the_first_are(separator, odd_row, outcome):
    rows = [f"{n},{'ab'[n % 2]},{n / 8},20,30,x" for n in range(1, 30_001)]
    rows.insert(29_000, odd_row)
    text = "\n".join(["frame,name,x,y,z,note", *rows]).replace(",", separator)
    if isinstance(outcome, str):
        with pytest.raises(RotationError, match=outcome):
            read(text)
        return
    odd, even = read(text).series
    assert len(odd.clock) + len(even.clock) == outcome
    assert odd.object == "b"
    assert_allclose(odd.values[:, 0], np.arange(1, 30_001, 2) / 8)


@pytest.mark.parametrize(("odd_row", "dropouts"), [("0,,,", 1), (",,,", 0)])
def test_a_dropout_far_down_is_no_empty_row(odd_row, dropouts):
    rows = [f"{n},10,20,30" for n in range(1, 1001)]
    table = read("\n".join(["frame,x,y,z", *rows, odd_row, ""]))
    assert (len(table.series[0].clock), table.dropouts) == (1000, dropouts)


def test_memory_follows_the_columns_used(tmp_path):
    def peak(row_count):
        path = tmp_path / "wide.csv"
        header = "frame,x,y,z" + "".join(f",c{n}" for n in range(1000))
        path.write_text(
            "\n".join([header, *(f"{n},10,20,30{',1.25' * 1000}" for n in range(row_count))])
        )
        tracemalloc.start()
        with path.open() as file:
            read_table(file, convention_named("XYZ"), TableMapping())
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(3000) < peak(300) + 1e6  # the file grows by 13 MB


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
        ("frame,a,b,c\n1,2,3,4\n", "which are X, Y, Z"),
        ("frame,x,y,z,X\n1,20,3,4,5\n", "Columns 2 and 5"),
        ("frame,x,y,z,convention\n1,20,3,4,XYZ\n2,20,3,4,MAYA\n", "Row 3, column 5"),
        ("1,2,3,4\n", "no header row"),
        ("", "no rows"),
        ("time x y z\n0 10 20 30 40\n", "no header row"),
        ("x,y,z\n#DIV/0!,2,30\n1,2,30\n", "Row 2, column 1"),
        ("frame,time,x,y,z\n1,,10,20,30\n2,0.5,10,20,30\n", "Row 2, column 2"),
        ("x,y,z\nnan,nan,nan\n", "Every row"),
        ("m00,m01,m02,m10,m11,m12,m20,m21,m22\n1,0,0,0,1,0,0,0,-1\n", "Row 2.*not a rotation"),
        pytest.param("1.5," * MAX_LINE, "line is longer", id="too wide"),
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


def test_a_unit_may_be_stated_twice():
    table = read("frame,time_ms,roll (deg),pitch,yaw\n,ms,deg,deg,deg\n0,0,1,2,3\n1,500,4,5,6\n")
    assert (table.counts, table.series[0].clock.tolist()) == ("SECONDS", [0, 0.5])
