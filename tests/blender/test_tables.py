import csv

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    MODES,
    add,
    add_rig,
    constrain,
    curves,
    degrees_apart,
    euler,
    key,
    play,
    polar,
    random_walk,
    select,
    state,
)

from gimbal_kit import api, core
from gimbal_kit.api import TableMapping

SWING = {1: (10, 20, 30), 13: (80, -120, 320), 25: (-40, 70, 500)}
FRAMES = range(1, 26)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def assert_round_trip(targets, path, *arguments, **options):
    before = polar(play(targets, FRAMES))
    api.export_table(targets, path, *arguments, frames=FRAMES, **options)
    for target in targets:
        target.id_data.animation_data_clear()
    report = api.import_table(None, path, relative_to=options.get("relative_to"))
    assert (report.notes, report.rows) == ([], 25 * len(targets))
    assert degrees_apart(polar(play(targets, FRAMES)), before) < 0.001


@pytest.mark.parametrize("convention", [*core.PRESETS, "ZXY", "YZY moving clockwise"])
@pytest.mark.parametrize("form", ["ANGLES", "QUATERNION"])
def test_a_round_trip_in_every_convention(path, convention, form):
    camera = add("=Camera", data=bpy.data.cameras.new("Camera"), mode="QUATERNION")
    assert_round_trip([key(add("-Thing"), SWING), key(camera, SWING)], path, convention, form=form)


@pytest.mark.parametrize("space", ["WORLD", "PARENT", "OBJECT", "ARMATURE", "REST", "REST_WORLD"])
@pytest.mark.parametrize("awkward", [False, True])
def test_a_round_trip_of_a_rig_in_every_space(path, space, awkward):
    rig = random_walk(add_rig(4, degrees=(90, 0, 20)), "QUATERNION", frames=24)
    if awkward:
        rig.pose.bones[0].scale, rig.data.bones[2].use_inherit_rotation = (1, 2, 1), False
    reference = key(add("Reference"), SWING) if space == "OBJECT" else None
    assert_round_trip(list(rig.pose.bones), path, "UNITY", space=space, relative_to=reference)


@pytest.mark.parametrize("mode", MODES)
def test_under_a_moving_parent(path, mode):
    child = add(mode=mode, parent=key(add("Parent"), SWING), delta_rotation_euler=(1, 0, 0))
    assert_round_trip([key(child, {1: (0, 0, 0), 25: (50, 60, 70)})], path)


def test_a_cameras_yaw_does_not_flip_in_unreal(path):
    camera = key(
        add(data=bpy.data.cameras.new("Camera")), {1: (80, 0, 0), 25: (80, 0, 720)}, "LINEAR"
    )
    api.export_table(camera, path, "UNREAL", frames=FRAMES)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert_allclose(
        [float(row["yaw (deg)"]) for row in rows], np.linspace(-90, -810, 25), atol=1e-3
    )
    assert_allclose([float(row["pitch (deg)"]) for row in rows], -10, atol=1e-3)


def test_export_visits_each_frame_once(path):
    rig, visits = random_walk(add_rig(5), "XYZ", frames=24), []
    bpy.app.handlers.frame_change_post.append(lambda scene, _: visits.append(scene.frame_current))
    api.export_table(rig.pose.bones, path, frames=FRAMES)
    bpy.app.handlers.frame_change_post.pop()
    assert visits == [*FRAMES, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_as_windows_saves_it(path, encoding):
    obj, _ = add("Tür"), add("Other")
    text = "Prüfung\r\n\r\nName;Time (s);Z (°);X (°);Y (°)\r\nTÜR;0;30;10,5;20\r\nTÜR;0,5;0;0;0\r\n"
    path.write_bytes(text.encode(encoding))
    assert api.import_table(None, path).targets == [obj]
    assert [point.co.x for point in curves(obj)[0].keyframe_points] == [1, 13]
    assert degrees_apart(polar(play([obj], [1])), euler(10.5, 20, 30)) < 1e-4


@pytest.mark.parametrize("name", ["Ünï 骨", "é", "Рука.L", "Ã", "手", "ñ°ß", "Bras€"])
@pytest.mark.parametrize("rows", [1, 9, 200])
def test_utf8_is_never_taken_for_windows_text(path, name, rows):
    obj, _ = add(name), add("Other")
    api.export_table(obj, path, frames=range(rows))
    assert api.import_table(None, path).targets == [obj]


def test_an_accent_may_be_a_character_of_its_own(path):
    obj, _ = add("Tür"), add("Other")
    path.write_text("frame,name,x,y,z\n1,Tu\N{COMBINING DIAERESIS}r,10,20,30\n", encoding="utf-8")
    assert api.import_table(None, path).targets == [obj]


def test_a_target_whose_parent_copies_another_in_the_table(path):
    leader, follower = add("Leader", parent=key(add("Base"), SWING)), add("Follower")
    constrain(follower, "COPY_ROTATION", target=leader)
    targets = [key(leader, SWING), key(add("Child", parent=follower), SWING)]
    before = polar(play(targets, range(1, 12)))
    api.export_table(targets, path, frames=range(1, 12))
    for target in targets:
        target.animation_data_clear()
    assert api.import_table(None, path).notes == []
    assert degrees_apart(polar(play(targets, range(1, 12))), before) < 0.001


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_sparse_rows_keep_their_spins_and_wraps_go(path, mode):
    spin, wrap = add("spin", mode=mode), add("wrap", mode=mode)
    path.write_text(
        "frame,name,x,y,z\n1,spin,0,0,0\n25,spin,0,0,720\n1,wrap,0,0,170\n7,wrap,0,0,-170\n"
    )
    api.import_table([spin, wrap], path)
    assert (
        degrees_apart(polar(play([spin, wrap], [4]))[0], [euler(0, 0, 90), euler(0, 0, 180)])
        < 0.001
    )


def test_a_refusal_changes_nothing(path):
    fresh, keyed = add("fresh"), key(add("keyed"), SWING)
    before = state()
    for rows, cause in [
        ("1,fresh,10,20,30\n2,fresh,10,x,30\n", "Row 3, column 4"),
        ("1,fresh,10,20,30\n13,keyed,10,20,30\n", "Replace Keys"),
        ("1,nobody,10,20,30\n", '"nobody"'),
        ("1e9,fresh,10,20,30\n", "no frames beyond"),
    ]:
        path.write_text("frame,object,x,y,z\n" + rows)
        with pytest.raises(api.RotationError, match=cause):
            api.import_table([fresh, keyed], path)
        assert state() == before
    with pytest.raises(api.RotationError, match="Cannot read"):
        api.import_table(fresh, path.with_name("absent.csv"))


def test_an_oversized_file_is_refused_unread(path):
    with path.open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(api.RotationError, match="limit of 512 MB"):
        api.import_table(add(), path)


def test_a_constraint_that_holds_is_named(path):
    obj = add()
    constrain(obj, "LIMIT_ROTATION", use_limit_x=True)
    path.write_text("frame,x,y,z\n1,50,20,30\n")
    assert "Limit Rotation" in api.import_table(obj, path).notes[0]


def test_a_failed_export_leaves_the_old_file_whole(path):
    path.write_text("precious")
    with pytest.raises(api.RotationError, match="NaN"):
        api.export_table(add(degrees=(np.nan, 0, 0)), path)
    with pytest.raises(api.RotationError, match="Cannot write"):
        api.export_table(add(), path / "inside a file.csv")
    assert [file.read_text() for file in path.parent.iterdir()] == ["precious"]


def moving(name="Thing", **options):
    obj = key(add(name, **options), SWING)
    for frame, location in ((1, (1, 2, 3)), (25, (-40, 0.5, 7))):
        obj.location = location
        obj.keyframe_insert("location", frame=frame)
    return obj


def world_matrices(obj, frames):
    matrices = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        matrices.append(np.array(obj.matrix_world))
    return np.array(matrices)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("convention", [*core.PRESETS, "ZXY"])
@pytest.mark.parametrize("space", ["WORLD", "PARENT", "OBJECT"])
def test_a_round_trip_keeps_the_position(path, convention, space):
    bpy.context.scene.unit_settings.scale_length = 0.25
    camera = moving(data=bpy.data.cameras.new("Camera"), parent=moving("Parent"))
    reference = moving("Eye", data=camera.data) if space == "OBJECT" else None
    before = world_matrices(camera, FRAMES)
    where = {"relative_to": reference, "position": True}
    api.export_table(camera, path, convention, frames=FRAMES, space=space, seconds=True, **where)
    camera.animation_data_clear()
    assert api.import_table(camera, path, **where).notes == []
    assert_allclose(world_matrices(camera, FRAMES), before, atol=4e-5)  # the positions reach 80


@pytest.mark.parametrize(
    ("preset", "unit", "expected"),
    [("UNREAL", "cm", (200, -400, 600)), ("UNITY", "m", (-2, 6, -4)), ("OPENCV", "m", (-2, 4, 6))],
)
def test_positions_in_the_applications_axes_and_unit(path, preset, unit, expected):
    bpy.context.scene.unit_settings.scale_length = 2
    camera = add(data=bpy.data.cameras.new("Camera"), location=(1, 2, 3))
    api.export_table(camera, path, preset, frames=[1], position=True)
    (row,) = rows_of(path)
    assert_allclose([float(row[f"position {axis} ({unit})"]) for axis in "xyz"], expected)
    assert "positions were left out" in api.import_table(add(), path).notes[0]


def test_seconds_and_wrapped_angles(path):
    bpy.context.scene.render.fps = 48
    obj = key(add(), {11: (0, 0, 0), 35: (0, 0, 600)}, "LINEAR")
    api.export_table(obj, path, frames=range(11, 36), seconds=True, wrap=True)
    rows = rows_of(path)
    assert_allclose([float(row["time (s)"]) for row in rows], np.arange(25) / 48)
    wrapped = (np.arange(25) * 25 + 180) % 360 - 180
    assert_allclose([float(row["Z (deg)"]) for row in rows], wrapped, atol=1e-4)
    report = api.import_table(copy := add(), path)
    assert (report.frame_range, report.short_ways) == ((11, 35), 2)
    bpy.context.scene.frame_set(35)
    assert np.degrees(copy.rotation_euler.z) == pytest.approx(600, abs=1e-3)


def test_a_jump_that_may_be_meant_is_kept_and_named(path):
    path.write_text("frame,x,y,z\n1,0,0,-100\n13,0,0,100\n")
    kept, short = add(), add()
    assert "1 jump(s)" in api.import_table(kept, path).notes[0]
    assert api.import_table(short, path, mapping=TableMapping(short_way=True)).short_ways == 1
    expected = [euler(0, 0, 0), euler(0, 0, 180)]
    assert degrees_apart(polar(play([kept, short], [7]))[0], expected) < 1e-3


def test_a_preview_says_what_the_import_will_and_changes_nothing(path):
    path.write_text(
        "Frame,Time (ms),x,y,z,heading,pitch,roll\n"
        "0,0,1,2,3,0,0,0\n50,500,,,,,,\n100,1000,4,5,6,30,20,10\n"
    )
    obj, before = add(), state()
    preview = api.import_table(obj, path, position=True, frame_start=10, preview=True)
    assert state() == before
    assert preview.lines[1:] == [
        "Columns: Time (ms) as time, roll as X, pitch as Y, heading as Z, "
        "x as position x, y as position y, z as position z",
        "Frames 10 to 34",
        "First pose: XYZ (0, 0, 0)° at (1, 2, 3)",
        "Last pose: XYZ (10, 20, 30)° at (4, 5, 6)",
        "1 dropout(s) skipped",
    ]
    report = api.import_table(obj, path, position=True, frame_start=10, mapping=preview.mapping)
    assert report.lines[1:] == preview.lines[1:]
    (last,) = world_matrices(obj, [34])
    assert_allclose(last[:3], np.column_stack([euler(10, 20, 30), (4, 5, 6)]), atol=1e-6)


def test_the_operator_takes_the_mapping(path):
    select(camera := add(data=bpy.data.cameras.new("Camera")))
    path.write_text("1 0 0 0 0 1 0 0 0 0 1 0\n0 -1 0 1 1 0 0 2 0 0 1 3\n")
    with pytest.raises(RuntimeError, match=r"File Layout \(KITTI\)"):
        bpy.ops.gimbal_kit.import_table(filepath=str(path))
    bpy.ops.gimbal_kit.import_table(filepath=str(path), file_layout="KITTI", rate=2, position=True)
    (last,) = world_matrices(camera, [13])
    assert_allclose(last[:3], np.column_stack([euler(180, 0, 90), (1, 2, 3)]), atol=1e-6)


@pytest.mark.parametrize("preset", ["XYZ", "OPENCV"])
def test_the_first_row_as_zero(path, preset):
    first = add(degrees=(10, 20, 30), location=(1, 2, 3))
    camera = moving(parent=first)
    api.export_table(camera, path, preset, frames=FRAMES, position=True)
    copy = add()
    api.import_table(copy, path, position=True, mapping=TableMapping(zero_first=True))
    original, zeroed = world_matrices(camera, [1, 25]), world_matrices(copy, [1, 25])
    assert_allclose(np.ravel(list(api.sample_as(copy, [1], preset).values())), 0, atol=1e-4)
    assert_allclose(
        np.linalg.inv(zeroed[0]) @ zeroed[1], np.linalg.inv(original[0]) @ original[1], atol=1e-4
    )


def test_tables_are_in_scene_frames_under_time_stretching(path):
    bpy.context.scene.render.frame_map_new = 200
    assert_round_trip([key(add(), SWING)], path)


def test_a_linked_namesake_is_told_apart(path, tmp_path):
    key(add("Door"), SWING)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "doors.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "doors.blend"), link=True) as (_, wanted):
        wanted.objects = ["Door"]
    linked, local = wanted.objects[0], add("Door", (10, 20, 30))
    api.export_table([linked, local], path, frames=FRAMES)
    for targets in ([local, linked], None):
        report = api.import_table(targets, path, replace=True)
        assert (report.targets, len(report.notes)) == ([local], 1)
    assert degrees_apart(polar(play([local], [13])), euler(10, 20, 30)) < 1e-3


def test_progress_runs_from_start_to_end(path):
    obj, exported, imported = key(add(), SWING), [], []
    api.export_table(obj, path, frames=range(500), progress=exported.append)
    api.import_table(obj, path, replace=True, progress=imported.append)
    for fractions in (exported, imported):
        assert fractions == sorted(fractions)
        assert (fractions[0] < 0.5, fractions[-1]) == (True, pytest.approx(1))


def test_the_encoding_of_a_long_file(path):
    obj, _ = add("Tür"), add("Other")
    rows = "".join(f"{frame},Tür,10,20,30,{'é' * 200}\n" for frame in range(3000))
    for encoding in ("utf-8", "utf-16", "cp1252"):
        path.write_text("frame,name,x,y,z,note\n" + rows * 2, encoding=encoding)
        assert api.import_table(None, path, preview=True).targets == [obj]


@pytest.mark.parametrize(
    ("numbers", "space"),
    [
        ("2.024091762,1.422595054,0.389541599", "OBJECT"),
        ("-0.679937497,-0.320682796,1.171124586", "PARENT"),
    ],
)
def test_a_relative_table_from_version_0_1_keeps_its_axes(path, numbers, space):
    lens = bpy.data.cameras.new("Lens") if space == "OBJECT" else None
    reference = add("Reference", (50, 30, -40), data=lens)
    child = add(parent=reference)
    path.write_text(
        f"frame,rx (rad),ry (rad),rz (rad),convention,space\n1,{numbers},OPENCV,{space}"
    )
    api.import_table(child, path, relative_to=reference)
    assert_allclose(child.rotation_euler, (0.4, -0.6, 1.1), atol=1e-5)
