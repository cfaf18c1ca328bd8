import bpy
import pytest
from scenes import add, add_rig, key

from gimbal_kit.cli import main


@pytest.fixture
def shot(tmp_path):
    key(add("Prop"), {1: (24.9, 0, 90), 9: (0, 0, 0)})
    add_rig()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    return tmp_path / "shot.blend"


def test_angles(shot, capsys):
    assert main(["angles", "--object", "Prop", "--convention", "unreal", "--frame", "1"]) == 0
    name, *fields = capsys.readouterr().out.split()
    assert (name, fields[::2]) == ('"Prop":', ["roll", "pitch", "yaw"])
    assert [float(number) for number in fields[1::2]] == pytest.approx([24.9, 0, -90], abs=1e-4)


def test_export(shot):
    table = shot.with_suffix(".csv")
    assert main(["export", str(table), "--space", "rest", "--frames", "1", "4"]) == 0
    assert len(table.read_text().splitlines()) == 1 + 4 * 3


def test_convert_writes_a_new_file_only(shot):
    before, output = shot.read_bytes(), shot.with_name("new.blend")
    assert main(["convert", "ZXY", str(output)]) == 0
    assert shot.read_bytes() == before
    assert sorted(file.name for file in shot.parent.iterdir()) == ["new.blend", "shot.blend"]
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert bpy.data.objects["Prop"].rotation_mode == "ZXY"


def test_a_partial_conversion_is_saved_only_on_request(shot):
    bpy.data.objects["Prop"].driver_add("rotation_euler", 0)
    command = ["convert", "ZXY", str(output := shot.with_name("new.blend"))]
    assert (main(command), output.exists()) == (1, False)
    assert (main([*command, "--partial"]), output.exists()) == (0, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert XYZ {shot}", "is the input file"),
        ("export {shot} --overwrite", "cannot be saved as a .blend"),
        ("convert XYZ {shot}/x/y.blend", "Cannot write"),
        ("angles --object Nobody", "no object named 'Nobody'"),
        ("angles --bone Nobody", "no bone named"),
        ("angles --convention XXY", "order 'XXY'"),
        ("angles --frame nan", "NaN"),
        ("dance", "invalid choice"),
        ("", "required"),
    ],
)
def test_a_failure_is_one_line_and_a_status(shot, capsys, command, cause):
    before = shot.read_bytes()
    assert main([word.format(shot=shot) for word in command.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert shot.read_bytes() == before


def test_help(capsys):
    assert main(["export", "--help"]) == 0
    assert "UNREAL" in capsys.readouterr().out
