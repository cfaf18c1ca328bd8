"""On scenes that are hard to predict, the motion is kept or nothing changes.

GIMBAL_KIT_SEEDS sets how many scenes there are, beyond one for each type of constraint.
"""

import os

import bpy
import numpy as np
import pytest
from busy_scenes import CONSTRAINT_TYPES, BusyScene
from scenes import MODES, degrees_apart, play, polar, state

from gimbal_kit import api
from gimbal_kit.scene.targets import label

SEEDS = range(max(len(CONSTRAINT_TYPES), int(os.environ.get("GIMBAL_KIT_SEEDS", 0))))
FRAMES = np.arange(-1.87, 62, 0.41)


def motion(targets):
    """A channel that nothing plays keeps its last value, so always arrive from the same frame."""
    return play(targets, [FRAMES[-1], *FRAMES])[1:]


def rotations(matrices):
    """Spline IK can squash a bone flat along Y. Its other two axes still tell its rotation."""
    axes = matrices[..., :3, :3].copy()
    is_flat = np.linalg.norm(axes[..., 1], axis=-1) < 1e-3
    axes[is_flat, :, 1] = np.cross(axes[is_flat, :, 2], axes[is_flat, :, 0])
    return polar(axes)


@pytest.mark.parametrize("seed", SEEDS)
def test_conversion(seed):
    scene = BusyScene(seed)
    watched = [*scene.targets, scene.driven]
    mode = scene.pick([*MODES, "BEST"])
    before = motion(watched)
    scene.edit_without_keys()
    modes = [target.rotation_mode for target in scene.targets]
    report = api.convert_animation(scene.targets, mode)

    assert scene.has_its_unkeyed_edits()
    after = motion(watched)
    assert degrees_apart(rotations(after), rotations(before)) <= 0.1
    assert abs(after - before)[..., 3].max() < 0.02
    for target, old_mode in zip(scene.targets, modes, strict=True):
        assert target.rotation_mode == report.converted.get(label(target), old_mode)
    # Refusing must not pass for keeping: each refusal needs a cause that the scene really has.
    suspects = {*scene.layered, *scene.read, scene.constrained}
    unexplained = report.skipped.keys() - set(map(label, suspects))
    assert all("would move" in report.skipped[name] for name in unexplained), report
    assert len(unexplained) <= 1, report


def test_most_targets_are_converted():
    converted = skipped = 0
    for seed in range(100, 125):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        scene = BusyScene(seed)
        plain = [target for target in scene.targets if target not in scene.layered]
        report = api.convert_animation(plain, scene.pick(MODES))
        converted += len(report.converted)
        skipped += len(report.skipped)
    assert converted > 60
    assert skipped < converted / 8


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_target_that_is_refused_is_as_it_was(seed):
    scene = BusyScene(seed)
    scene.edit_without_keys()
    for target in scene.targets:
        before = state()
        if api.convert_animation(target, scene.pick(MODES)).skipped:
            assert state() == before


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_sampling_shows_playback_and_changes_nothing(seed):
    scene = BusyScene(seed)
    frames = FRAMES[::6]
    scene.edit_without_keys()
    before = state(), bpy.context.scene.frame_current, len(bpy.data.scenes)
    sampled = api.sample_matrices(scene.targets, frames)
    assert (state(), bpy.context.scene.frame_current, len(bpy.data.scenes)) == before
    assert scene.has_its_unkeyed_edits()
    assert degrees_apart(sampled, rotations(play(scene.targets, frames))) < 0.01


@pytest.mark.parametrize("seed", SEEDS[1::3])
def test_an_orbit_is_keyed_rightly_or_not_at_all(seed):
    scene = BusyScene(seed)
    target = scene.pick([scene.constrained, *scene.targets])
    scene.edit_without_keys()
    before = state()
    try:
        notes = api.orbit(target, (1, 3, 4), 2, 3, 25, replace=True)
    except api.RotationError:
        notes = ["refused"]
    assert scene.has_its_unkeyed_edits()
    assert (state() == before) is bool(notes)
