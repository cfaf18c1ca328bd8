import json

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
        ("convert XYZ -", "standard output"),
        ("import absent.csv", "--preview"),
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


def test_json_and_standard_output(shot, capsys):
    assert main(["angles", "--object", "Prop", "--frame", "1", "--json"]) == 0
    pose = {"object": "Prop", "bone": "", "X": 24.9, "Y": 0, "Z": 90}
    assert json.loads(capsys.readouterr().out) == [pytest.approx(pose, abs=1e-4)]
    export = ["export", "-", "--object", "Prop", "--frames", "9", "9"]
    assert main(export) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "9,Prop,,0.000000,0.000000,0.000000,XYZ fixed,WORLD"
    ]
    assert main([*export, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["frame"] == 9
    assert main(["convert", "ZXY", "//new.blend", "--object", "Prop", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["converted"] == {'"Prop"': "ZXY"}
    assert shot.with_name("new.blend").exists()


def test_import_asks_and_then_keys(shot, capsys):
    shot.with_name("log.csv").write_text("t,roll,pitch,yaw\n0,0,0,0\n1,0.1,0.2,0.3\n")
    command = ["import", "//log.csv", "//new.blend", "--object", "Prop", "--replace"]
    assert main(command) == 1
    assert "--angle-unit" in capsys.readouterr().err
    command += ["--angle-unit", "radians"]
    assert main([*command, "--preview", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["frame_range"] == [1, 25]
    assert not shot.with_name("new.blend").exists()
    assert main(command) == 0
    bpy.ops.wm.open_mainfile(filepath=str(shot.with_name("new.blend")))
    bpy.context.scene.frame_set(25)
    assert bpy.data.objects["Prop"].rotation_euler[:] == pytest.approx((0.1, 0.2, 0.3))


@pytest.mark.parametrize("trusted", [False, True])
def test_a_blocked_driver_fails_only_what_depends_on_it(shot, capsys, trusted):
    motor = add("Motor")
    motor.driver_add("rotation_euler", 0).driver.expression = "__import__('math').sin(frame)"
    add("Wheel", parent=motor)
    motor.hide_viewport = True
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(shot), use_scripts=trusted)
    assert main(["export", "-", "--object", "Prop"]) == 0
    assert main(["export", "-", "--object", "Wheel"]) == (0 if trusted else 1)
    assert ("-y" in capsys.readouterr().err) != trusted


def test_convert_can_keep_the_poses_only(shot, capsys):
    assert main(["convert", "ZXY", "//new.blend", "--keep", "poses", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["keys_after"] == 2 * 3
