import itertools

import bpy
import numpy as np
import pytest
from conversions import SWING, assert_left_untouched, assign, convert_and_compare, times, to_strip
from numpy.testing import assert_allclose
from scenes import (
    MOCAP,
    MODES,
    action_curves,
    add,
    add_rig,
    constrain,
    curves,
    degrees_apart,
    import_mocap,
    key,
    link,
    play,
    polar,
    random_walk,
    rigify_human,
    rotation_path,
    set_rotation,
    state,
    turn,
    world,
)

from gimbal_kit import api


@pytest.mark.parametrize(("old", "new"), list(itertools.permutations(MODES, 2)))
def test_between_all_modes(old, new):
    obj = key(add(mode=old), SWING)
    report = convert_and_compare([obj], new)
    assert 0 < np.degrees(report.worst_error) <= 0.1
    assert report.keys_after == sum(len(curve.keyframe_points) for curve in curves(obj))
    assert {curve.data_path for curve in curves(obj)} == {rotation_path(obj)}


@pytest.mark.parametrize(("old", "new"), [("QUATERNION", "XYZ"), ("XYZ", "ZXY")])
def test_twenty_bones_take_a_quarter_of_a_bakes_keys(old, new):
    bones = list(random_walk(add_rig(20, chain=False), old).pose.bones)
    report = convert_and_compare(bones, new, np.arange(1, 241, 0.25) + 0.01)
    assert report.keys_after <= 14460 / 4


@pytest.mark.parametrize("tolerance", [0.005, 2])
def test_other_tolerances(tolerance):
    convert_and_compare(
        [key(add(), SWING)], "ZYX", limit=tolerance, tolerance=np.radians(tolerance)
    )


@pytest.mark.parametrize("interpolation", ["LINEAR", "CONSTANT", "BOUNCE", "ELASTIC", "EXPO"])
@pytest.mark.parametrize("mode", ["QUATERNION", "YZX"])
def test_every_kind_of_interpolation(interpolation, mode):
    obj = key(add(), SWING, interpolation)
    convert_and_compare([obj], mode)
    if interpolation == "CONSTANT":
        assert [p.interpolation for p in curves(obj)[0].keyframe_points] == ["CONSTANT"] * 4


def test_uneven_handles_and_keys_on_different_frames():
    obj, rng = key(add(), SWING), np.random.default_rng(1)
    curves(obj)[0].keyframe_points.insert(7.5, 1.5)
    curves(obj)[2].keyframe_points.remove(curves(obj)[2].keyframe_points[0])
    for point in (point for curve in curves(obj) for point in curve.keyframe_points):
        point.handle_left_type = point.handle_right_type = "FREE"
        point.handle_left = np.array(point.co) - (rng.uniform(1, 16), rng.normal(0, 0.5))
        point.handle_right = np.add(point.co, (rng.uniform(1, 16), rng.normal(0, 0.5)))
    convert_and_compare([obj], "QUATERNION")


def test_one_stepped_channel_among_moving_ones():
    obj = key(add(), SWING)
    for point in curves(obj)[0].keyframe_points:
        point.interpolation = "CONSTANT"
    at = times()
    convert_and_compare([obj], "ZXY", at[at % 1 < 0.98])


def test_the_curves_stay_editable():
    obj = add()
    obj.keyframe_insert("rotation_euler", frame=1, group="Wrist")
    key(obj, {**SWING, 40: SWING[31], 50: (5, 5, 5)})
    for curve in curves(obj):
        curve.keyframe_points[1].type, curve.keyframe_points[2].type = "BREAKDOWN", "EXTREME"
    convert_and_compare([obj], "QUATERNION", times(1, 50))
    for curve in curves(obj):
        points = {point.co.x: point for point in curve.keyframe_points}
        kept = {frame: p.type for frame, p in points.items() if p.type != "GENERATED"}
        assert kept == dict.fromkeys((1, 31, 40, 50), "KEYFRAME") | {13: "BREAKDOWN", 25: "EXTREME"}
        assert all(frame % 1 == 0 and not 31 < frame < 40 for frame in points)
        assert {point.handle_left_type for point in points.values()} == {"ALIGNED"}
        assert len({curve.evaluate(frame) for frame in np.linspace(31, 40, 20)}) == 1
        assert curve.group.name == "Wrist"


@pytest.mark.parametrize(("start", "end"), [(0, 720), (376, 132), (0, 14400)])
@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "ZXY", "XZY"])
def test_spins_travel_the_same_way(start, end, mode):
    obj = key(add(), {1: (0, 0, start), 25: (0, 0, end)})
    report = convert_and_compare([obj], mode)
    if len(mode) == 3:
        assert report.keys_after == 6
        assert_allclose(
            np.degrees([curves(obj)[2].evaluate(f) for f in (1, 25)]), (start, end), atol=1e-2
        )


@pytest.mark.parametrize("miss", [0, 0.01, 0.05, 0.2, 1])
@pytest.mark.parametrize("frames", [3, 24])
def test_passing_gimbal_lock(miss, frames):
    obj = key(add(mode="ZYX"), {1: (miss, 30, 0), 1 + frames: (miss, 150, 0)}, "LINEAR")
    close = 1 + frames / 2 + np.linspace(-0.1, 0.1, 101)
    convert_and_compare([obj], "XYZ", np.append(times(1, 1 + frames), close))


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
def test_keys_exactly_at_lock_and_at_rest(mode):
    poses = {1: (0, 0, 0), 9: (0, 90, 0), 17: (50, 90, 0), 25: (0, 0, 0), 33: (0, 0, 40)}
    report = convert_and_compare([key(add(mode="YXZ"), poses)], mode)
    assert report.keys_after < 120


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_import_artefacts_take_the_short_way(mode):
    obj = key(add(mode=mode), {1: (0, 0, 160), 2: (0, 0, 175), 3: (0, 0, -170)}, "LINEAR")
    report = api.convert_animation(obj, "ZYX")
    assert report.short_ways == 1
    assert degrees_apart(play([obj], [2.5])[0, 0, :3, :3], turn((0, 0, 1), 182.5)) < 0.1


@pytest.mark.parametrize(
    ("poses", "repeat", "mode", "carried"),
    [
        (SWING, "REPEAT", "QUATERNION", "REPEAT"),
        (SWING, "MIRROR", "ZXY", "MIRROR"),
        ({1: (0, 0, 0), 11: (0, 0, 30)}, "REPEAT_OFFSET", "ZXY", "REPEAT_OFFSET"),
        ({1: (20, 0, 0), 11: (20, 0, 360)}, "REPEAT_OFFSET", "QUATERNION", "REPEAT"),
        ({1: (0, 0, 0), 11: (0, 0, 30)}, "REPEAT_OFFSET", "QUATERNION", None),
    ],
)
def test_cycles_carry_over_or_are_keyed(poses, repeat, mode, carried):
    obj = key(add(), poses)
    for curve in curves(obj):
        cycles = curve.modifiers.new("CYCLES")
        cycles.mode_before = cycles.mode_after = repeat
        curve.update()
    report = convert_and_compare([obj], mode, times(1, 250) + 0.003)
    assert [m.mode_after for m in curves(obj)[0].modifiers] == [carried] * bool(carried)
    assert bool(report.notes) is (carried is None)


@pytest.mark.parametrize(("mode", "carried"), [("ZXY", "LINEAR"), ("QUATERNION", "CONSTANT")])
def test_linear_extrapolation(mode, carried):
    obj = key(add(), {10: (0, 0, 0), 20: (0, 0, 50)}, "LINEAR")
    curves(obj)[2].extrapolation = "LINEAR"
    convert_and_compare([obj], mode, times(1, 250))
    assert curves(obj)[2].extrapolation == carried


@pytest.mark.parametrize("mode", ["QUATERNION", "ZYX"])
@pytest.mark.parametrize("periods", [(24, 24, 24), (24, 12, 8)])
def test_a_cycle_whose_channels_are_offset_stays_a_cycle(periods, mode):
    obj = add()
    for index, period in enumerate(periods):
        for step, angle in enumerate((0, 0.4, 0.1, -0.4, 0)):
            obj.rotation_euler[index] = angle
            obj.keyframe_insert("rotation_euler", index=index, frame=3 * index + step * period / 4)
    for curve in curves(obj):
        curve.modifiers.new("CYCLES")
        curve.update()
    report = convert_and_compare([obj], mode, times(-500, 2000))
    assert report.notes == []
    assert report.keys_after < 120
    assert all([m.type for m in curve.modifiers] == ["CYCLES"] for curve in curves(obj))


@pytest.mark.parametrize("flag", ["mute", "lock", "hide"])
def test_the_curves_flags_carry_over(flag):
    flagged, plain = key(add(), SWING), key(add(), SWING)
    for curve in curves(flagged):
        setattr(curve, flag, True)
    convert_and_compare([flagged, plain], "QUATERNION")
    assert [getattr(curve, flag) for curve in curves(flagged)] == [True] * 4
    assert [getattr(curve, flag) for curve in curves(plain)] == [False] * 4


def test_a_pose_with_no_keys_keeps_its_whole_turns():
    obj = add(degrees=(0, 0, 725))
    api.convert_animation(obj, "ZXY")
    assert_allclose(np.degrees(obj.rotation_euler), (0, 0, 725), atol=1e-3)


@pytest.mark.parametrize("kind", ["NOISE", "STEPPED", "samples"])
def test_modifiers_and_sampled_curves(kind):
    obj, bpy.context.scene.frame_end = key(add(), SWING), 40
    for curve in curves(obj):
        curve.convert_to_samples(1, 32) if kind == "samples" else curve.modifiers.new(kind)
        if kind == "NOISE":
            curve.modifiers[0].scale, curve.modifiers[0].strength = 3, 0.3
    convert_and_compare([obj], "QUATERNION", times(1, 40))


@pytest.mark.parametrize("old", ["XYZ", "QUATERNION"])
@pytest.mark.parametrize("in_nla", [False, True])
@pytest.mark.parametrize("how", ["missing", "muted"])
def test_partly_keyed_channels(old, in_nla, how):
    obj = key(add(mode=old), SWING)
    if how == "muted":
        curves(obj)[1].mute = True
    else:
        obj.keyframe_insert("scale", frame=1)
        for frame in SWING:
            obj.keyframe_delete(rotation_path(obj), index=1, frame=frame)
    if in_nla:
        to_strip(obj)
    convert_and_compare([obj], "AXIS_ANGLE")


@pytest.mark.parametrize(
    ("old", "new"), list(itertools.permutations(["XYZ", "ZXY", *MODES[6:]], 2))
)
@pytest.mark.parametrize("animated", [False, True])
def test_deltas_and_unanimated_targets(old, new, animated):
    obj = add(degrees=(10, 20, 725), mode=old, delta_rotation_euler=(0.3, 0.5, -0.4))
    obj.delta_rotation_quaternion = (0.8, 0.2, 0.4, -0.4)
    convert_and_compare([key(obj, SWING) if animated else obj], new, times(count=40))
    assert bool(obj.animation_data) is animated


def test_an_animated_delta():
    obj = key(add(), SWING)
    for frame, delta in ((1, (0, 0, 0)), (30, (1, 0.5, -1))):
        obj.delta_rotation_euler = delta
        obj.keyframe_insert("delta_rotation_euler", frame=frame)
    convert_and_compare([obj], "QUATERNION")
    assert_left_untouched(obj, "AXIS_ANGLE", "animated delta")


def test_a_pose_that_is_not_keyed_yet_stays():
    rig = add_rig()
    first, second = (key(bone, SWING) for bone in rig.pose.bones[:2])
    bpy.context.scene.frame_set(5)
    for bone in (first, second):
        set_rotation(bone, (1, 2, 3), "QUATERNION")
    before = world(second)
    api.convert_animation(first, "ZXY")
    assert_allclose(world(second), before, atol=1e-5)


def test_every_action_of_a_rig():
    rig = add_rig()
    bone, actions = rig.pose.bones[1], []
    bone.name = 'odd"].rotation_euler\\'
    for number, role in enumerate(["unassigned", "stashed", "strip", "constraint", "active"]):
        key(bone, {frame: np.add(pose, 10 * number) for frame, pose in SWING.items()})
        actions.append(rig.animation_data.action)
        if role in ("stashed", "strip"):
            to_strip(rig, start=5)
            rig.animation_data.nla_tracks[-1].mute = role == "stashed"
        elif role == "constraint":
            options = {"use_eval_time": True, "eval_time": 0.4, "frame_start": 1, "frame_end": 30}
            constraint = constrain(bone, "ACTION", action=actions[-1], **options)
            if hasattr(constraint, "action_slot"):
                constraint.action_slot = actions[-1].slots[0]
        if role != "active":
            actions[-1].use_fake_user, rig.animation_data.action = True, None

    def each_alone():
        played = []
        for action in actions:
            assign(rig, action)
            played.append(play([bone], times(count=30)))
        return polar(np.array(played))

    before = each_alone()
    convert_and_compare([bone], "YXZ", limit=0.2)  # the constraint's action adds its own error
    assert len(bpy.data.actions) == 5
    assert degrees_apart(each_alone(), before) < 0.2
    assert all(c.data_path.endswith("].rotation_euler") for a in actions for c in action_curves(a))


def test_an_unassigned_clip_that_fits_two_rigs_is_copied():
    ours, _ = add_rig(name="Ours"), add_rig(name="Theirs")
    key(ours.pose.bones[0], SWING)
    action = ours.animation_data.action
    action.use_fake_user, ours.animation_data.action = True, None
    for slot in getattr(action, "slots", ()):
        slot.name_display = "Imported"
    before = state()[1][action.name]
    api.convert_animation(ours.pose.bones[0], "XYZ")
    assert state()[1][action.name] == before
    assert ours.animation_data.nla_tracks[0].mute
    stashed = ours.animation_data.nla_tracks[0].strips[0].action
    assert all(curve.data_path.endswith("euler") for curve in action_curves(stashed))


@pytest.mark.parametrize("both", [False, True])
def test_a_shared_action_keeps_working(both):
    first = key(add(), SWING)
    second = first.copy()
    bpy.context.scene.collection.objects.link(second)
    convert_and_compare([first, second] if both else [first], "ZXY", watch=[first, second])
    assert (first.animation_data.action == second.animation_data.action) is both


def test_tweak_mode_is_kept():
    obj = key(add(), SWING)
    strip = to_strip(obj, start=3)
    obj.animation_data.nla_tracks.active, strip.select = obj.animation_data.nla_tracks[0], True
    obj.animation_data.use_tweak_mode = True
    assert obj.animation_data.use_tweak_mode
    convert_and_compare([obj], "QUATERNION")
    assert obj.animation_data.use_tweak_mode


def test_old_curves_of_the_new_mode_do_not_come_alive():
    obj = key(add(mode="QUATERNION"), SWING)
    set_rotation(obj, (5, 6, 7), "XYZ")
    assert "muted" in convert_and_compare([obj], "QUATERNION").notes[0]


@pytest.mark.parametrize("kind", ["LIMIT_ROTATION", "COPY_ROTATION", "TRANSFORM", "driver"])
@pytest.mark.parametrize("mode", ["YZX", "QUATERNION"])
def test_what_follows_the_order_keeps_its_result(kind, mode):
    obj = key(add(mode="ZXY"), {1: (10, 20, 30), 25: (50, -40, 70)})
    other = add("Other", (30, 40, 50))
    if kind == "LIMIT_ROTATION":
        constrain(obj, kind, use_limit_x=True, max_x=0.3)
    elif kind == "COPY_ROTATION":
        constrain(obj, kind, target=other, use_y=False)
    elif kind == "TRANSFORM":
        mapping = {
            "map_from": "ROTATION",
            "map_to": "ROTATION",
            "from_max_x_rot": 1,
            "to_max_x_rot": 1,
        }
        constrain(obj, kind, target=other, **mapping)
    else:
        driver = other.driver_add("rotation_euler", 0).driver
        driver.type, driver.variables.new().type = "SUM", "TRANSFORMS"
        driver.variables[0].targets[0].id = obj
        driver.variables[0].targets[0].transform_type = "ROT_Y"
    convert_and_compare([obj], mode, watch=[obj, other], limit=0.2)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"blend_type": "COMBINE"}, "Combine"),
        ({"blend_type": "ADD"}, "Add"),
        ({"blend_in": 4}, "blend in"),
    ],
)
def test_nla_blending_that_would_differ(settings, reason):
    obj = key(add(), SWING)
    to_strip(obj)
    to_strip(key(obj, {1: (0, 0, 0), 20: (40, 40, 0)}), **settings)
    assert_left_untouched(obj, "QUATERNION", reason)


def test_drivers_and_a_keyed_mode_are_named_and_the_rest_converted():
    driven, keyed, read, fine = (
        key(add(name), SWING) for name in ("driven", "keyed", "read", "fine")
    )
    driven.driver_add("rotation_euler", 0)
    keyed.keyframe_insert("rotation_mode")
    variable = add("Reader").driver_add("location", 0).driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = read, "rotation_euler[1]"
    assert_left_untouched(driven, "ZXY", "driver on")
    assert_left_untouched(keyed, "ZXY", "mode keyed")
    assert_left_untouched(read, "ZXY", "read by a driver")
    report = api.convert_animation([driven, keyed, read, fine], "ZXY")
    assert (report.converted, len(report.skipped)) == ({'"fine"': "ZXY"}, 3)


def test_linked_data_is_left_and_an_override_survives_reloading(tmp_path):
    key(add("Prop"), SWING)
    linked = link("Prop", tmp_path)
    assert_left_untouched(linked, "ZXY", "linked")
    override = linked.override_create(remap_local_usages=True)
    override.override_library.is_system_override = True
    assert_left_untouched(override, "ZXY", "override")
    override.override_library.is_system_override = False
    before = play([override], times())
    convert_and_compare([override], "ZXY")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert (
        degrees_apart(polar(play([bpy.data.objects["Prop", None]], times())), polar(before)) < 0.1
    )


@pytest.mark.parametrize("fraction", [0.3, 0.68, 0.75])
def test_a_failure_halfway_leaves_the_file_as_it_was(fraction):
    objects = [key(add(mode=mode, delta_rotation_euler=(1, 0, 0)), SWING) for mode in MODES[1:]]
    bpy.context.scene.collection.objects.link(objects[0].copy())
    constrain(objects[1], "LIMIT_ROTATION")
    to_strip(objects[2])
    objects[2].animation_data.nla_tracks[0].mute = True
    bpy.context.scene.frame_set(7)
    set_rotation(objects[3], (1, 2, 3), objects[3].rotation_mode)
    before = state()

    def fail(done):
        if done > fraction:
            raise MemoryError

    with pytest.raises(MemoryError):
        api.convert_animation(objects, "XYZ", progress=fail)
    assert state() == before


@pytest.mark.parametrize(("mode", "tolerance"), [("ZXZ", 0.01), ("XYZ", 0), ("XYZ", np.nan)])
def test_bad_arguments(mode, tolerance):
    with pytest.raises(api.RotationError, match=r"mode|tolerance"):
        api.convert_animation(add(), mode, tolerance=tolerance)


def test_every_control_of_a_rigify_human():
    rig, rng = rigify_human(), np.random.default_rng(2)
    controls = [b for b in rig.pose.bones if b.name[:4] not in ("DEF-", "MCH-", "ORG-", "VIS_")]
    for bone in controls:
        free = ~np.array(bone.lock_rotation)
        key(bone, {frame: rng.uniform(-20, 20, 3) * free for frame in (1, 11, 21)})
    deform = [bone for bone in rig.pose.bones if bone.name.startswith("DEF-")]
    at = times(1, 21, 12)[:16]
    before = play(deform, at)
    report = api.convert_animation(controls, "YZX", tolerance=np.radians(0.01))
    assert report.skipped == {}
    after = play(deform, at)
    assert degrees_apart(polar(after), polar(before)) < 0.1
    assert abs(after - before)[..., 3].max() < 1e-3


@pytest.mark.skipif(not MOCAP.exists(), reason="the motion capture file is not beside the project")
def test_real_motion_capture():
    rig = import_mocap()
    at = np.append(np.random.default_rng(3).uniform(1, 2752, 150), np.arange(1, 2752, 97))
    signs = np.array([[p.co.y for p in c.keyframe_points] for c in curves(rig, "quaternion")])
    signs = signs.reshape(31, 4, -1)
    changes = 1 + np.nonzero((signs[..., 1:] * signs[..., :-1]).sum(axis=1) < 0)[1]
    at = at[~np.isin(np.floor(at), changes)]  # there the motion is meant to change

    def local():
        played = []
        for time in at:
            play([], [time])
            played.append([np.array(bone.matrix_basis)[:3, :3] for bone in rig.pose.bones])
        return np.array(played, float)

    before = local()
    report = api.convert_animation(rig.pose.bones, "XYZ")
    assert (report.skipped, report.keys_before, report.short_ways) == ({}, 341_248, 16)
    assert degrees_apart(local(), before) < 0.1
