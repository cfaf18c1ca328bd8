"""Random scenes against Blender's own evaluation. GIMBAL_KIT_SEEDS sets how many."""

import os

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion
from numpy.testing import assert_allclose
from random_scenes import RandomScene, hangs_from_something_flat
from scenes import (
    MODES,
    array,
    channels,
    degrees_apart,
    euler,
    link,
    rotation_path,
    seen,
    select,
    state,
    turn,
    world,
)

from gimbal_kit import api
from gimbal_kit.core import ORDERS, PRESETS, matrix_from_euler
from gimbal_kit.scene.targets import label

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("GIMBAL_KIT_SEEDS", 10))))


def blender_can_judge(target):
    """A flat matrix has no rotation, and an aligned bone has a scale that no channel shows."""
    spans = np.linalg.svd(world(target)[:3, :3], compute_uv=False)
    aligned = target.id_data != target and target.bone.inherit_scale == "ALIGNED"
    own_scale = array(target.scale) * getattr(target, "delta_scale", 1)
    return spans[2] > 0.01 * spans[0] and not aligned and own_scale.all()


def assert_explained(notes, targets, moved=False):
    for note in notes:
        target = next(t for t in targets if note.startswith(label(t) + " did not"))
        if "the scale of a parent" in note:
            assert moved, note
            assert hangs_from_something_flat(target), note
        elif "connection" not in note:
            assert f'constraint "{target.constraints[0].name}"' in note


def assert_shows(target, rotation):
    if blender_can_judge(target):
        flips = np.sign(np.diag(rotation.T @ seen(target)))  # a mirror above flips its axes
        assert np.linalg.det(seen(target)) < 0 or (flips == 1).all()
        assert degrees_apart(seen(target) * flips, rotation) < 0.01


def stored_rotation(target):
    """What Blender's animation system left in the channels, with the delta."""
    mode, values = target.rotation_mode, getattr(target, rotation_path(target))
    if mode == "AXIS_ANGLE":
        return array(Matrix.Rotation(values[0], 3, values[1:]))
    both = getattr(target, f"delta_{rotation_path(target)}", None), values
    parts = [Quaternion(v).normalized() if len(v) == 4 else Euler(v, mode) for v in both if v]
    return np.linalg.multi_dot([np.eye(3), *(array(part.to_matrix()) for part in parts)])


def test_reading_agrees_with_blender(seed):
    scene = RandomScene(seed)
    scene.hide_some()
    order, intrinsic = scene.pick(ORDERS), scene.chance(0.5)
    angles = api.read_euler(scene.targets, order, intrinsic=intrinsic).angles
    scene.show_all()
    for target, own in zip(scene.targets, angles, strict=True):
        rotation = matrix_from_euler(own, order, intrinsic=intrinsic)
        assert_shows(target, rotation)
        assert degrees_apart(api.read_matrix(target), rotation) < 1e-3


def test_what_is_written_reads_back(seed):
    scene = RandomScene(seed)
    for target in scene.targets:
        spaces = [
            "WORLD",
            "PARENT",
            *["ARMATURE", "REST", "REST_WORLD"] * (target.id_data != target),
        ]
        space, rotation = scene.pick(spaces), euler(*scene.degrees())
        before = channels(target)
        scene.hide_some()
        notes = api.write_matrix(target, rotation, space=space)
        scene.show_all()
        assert {name for name, now in channels(target).items() if now != before[name]} <= {
            rotation_path(target)
        }
        if notes:
            assert_explained(notes, [target])
            continue
        assert degrees_apart(api.read_matrix(target, space=space), rotation) < 0.01
        if space == "WORLD":
            assert_shows(target, rotation)


def test_a_turn_shows_and_its_inverse_restores_the_channels(seed):
    scene = RandomScene(seed)
    targets, axis, degrees = scene.some(), scene.rng.normal(size=3), scene.rng.uniform(-170, 170)
    pivot = scene.rng.normal(size=3) if scene.chance(0.5) else None
    start = api.read_matrix(targets)
    before = [(stored_rotation(target), array(target.location)) for target in targets]
    if notes := api.rotate(targets, axis, np.radians(degrees), pivot=pivot):
        assert_explained(notes, targets, moved=pivot is not None)
        return
    for target, rotation in zip(targets, start, strict=True):
        assert_shows(target, turn(axis, degrees) @ rotation)
    api.rotate(targets, axis, np.radians(-degrees), pivot=pivot)
    for target, (rotation, location) in zip(targets, before, strict=True):
        if not target.constraints:
            assert degrees_apart(stored_rotation(target), rotation) < 0.01
            assert_allclose(target.location, location, atol=2e-3)


def test_conversion_keeps_the_motion_or_names_why_not(seed):
    scene = RandomScene(seed, animated=True)

    def played():
        rotations = []
        for time in np.arange(0.13, 34, 0.37):
            bpy.context.scene.frame_set(int(time), subframe=time % 1)
            rotations.append([stored_rotation(target) for target in scene.targets])
        return np.array(rotations)

    targets, mode, before = scene.some(), scene.pick([*MODES, "BEST"]), played()
    scene.hide_some()
    report = api.convert_animation(targets, mode)
    scene.show_all()
    assert degrees_apart(played(), before) < 0.1
    assert len(report.converted) + len(report.unchanged) + len(report.skipped) == len(targets)
    for reason in report.skipped.values():
        assert "NLA" in reason or reason.startswith('would move "'), report
    if mode != "BEST":
        assert sum(target.rotation_mode != mode for target in targets) == len(report.skipped)


def test_a_table_brings_the_motion_back(seed, tmp_path):
    scene = RandomScene(seed, animated=True)
    targets, frames = [t for t in scene.some() if not t.constraints] or scene.targets[:1], range(9)
    before = api.sample_matrices(targets, frames)
    api.export_table(targets, tmp_path / "table.csv", scene.pick(list(PRESETS)), frames=frames)
    for target in targets:
        target.id_data.animation_data_clear()
    assert api.import_table(None, tmp_path / "table.csv").notes == []
    assert degrees_apart(api.sample_matrices(targets, frames), before) < 0.002


def test_a_refusal_changes_nothing(seed, tmp_path):
    RandomScene(seed)
    linked = link(bpy.data.objects[seed % 7].name, tmp_path)
    scene = RandomScene(seed + 1, animated=True)
    targets, before = [*scene.some(), linked], state()
    for refused in (
        lambda: api.rotate(targets, (1, 3, 4), 1, pivot=(0, 0, 0)),
        lambda: api.write_euler(targets, (1, 2, 3)),
        lambda: api.orbit(targets, (1, 3, 4), 7, 1, 20, replace=True),
    ):
        with pytest.raises(api.RotationError, match="is linked"):
            refused()
        assert state() == before


def test_undo_restores_everything(seed):
    scene = RandomScene(seed, animated=True)
    select(*scene.objects)
    kit, undoable = bpy.ops.gimbal_kit, ("EXEC_DEFAULT", True)
    mode, before = scene.pick(MODES), state()
    bpy.ops.ed.undo_push()
    kit.convert_animation(*undoable, mode=mode)
    kit.rotate_about_axis(*undoable, axis=(1, 3, 4), angle=1, pivot="WORLD")
    assert state() != before
    bpy.ops.ed.undo()
    bpy.ops.ed.undo()
    bpy.context.scene.frame_set(1)
    assert state() == before


def test_where_blender_is_erratic_a_turn_is_made_explained_or_refused(seed):
    scene = RandomScene(seed, erratic=True)
    scene.pick(scene.targets[:5]).scale[seed % 3] = 0
    targets = scene.some()
    before = [channels(target) for target in targets]
    try:
        start = api.read_matrix(targets)
        notes = api.rotate(targets, (1, 3, 4), 1)
    except api.RotationError:
        assert [channels(target) for target in targets] == before
    else:
        turned = turn((1, 3, 4), np.degrees(1)) @ start
        assert notes or degrees_apart(api.read_matrix(targets), turned) < 0.01
