import bpy
import numpy as np
import pytest
from scenes import (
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
    rigify_human,
    rotation_path,
    set_rotation,
    state,
)

from gimbal_kit.scene.animation.pose_keys import Poses, key_poses
from gimbal_kit.scene.reading import sample_poses
from gimbal_kit.scene.spaces import WORLD, Space
from gimbal_kit.scene.targets import Targets

FRAMES = np.arange(1.0, 14)


def recorded(targets, space=WORLD, frames=FRAMES):
    rotations, positions = sample_poses(Targets(targets), space, frames)
    return {t: Poses(frames, rotations[:, n], positions[:, n]) for n, t in enumerate(targets)}


def clear(obj):
    obj.animation_data.action = None
    for target in (obj, *(obj.pose.bones if obj.pose else ()))[obj.pose is not None :]:
        target.location = set_rotation(target, (0, 0, 0), target.rotation_mode).location * 0


def wander(target, seed=0, reach=1.0):
    for frame in (1, 13):
        step = np.random.default_rng([seed, frame]).uniform(-reach, reach, 3)
        target.location = np.where(target.lock_location, 0, step)
        target.keyframe_insert("location", frame=frame)


def count_plays():
    plays = []
    bpy.app.handlers.frame_change_post.append(lambda *_: plays.append(1))
    return plays


@pytest.mark.parametrize("name", ["WORLD", "PARENT", "ARMATURE", "REST", "REST_WORLD"])
def test_a_chain_gets_its_poses_back_in_one_play(name):
    rig = random_walk(add_rig(6, degrees=(20, 30, 40), scale=(2, 2, 2)), "ZXY", 12)
    bones = list(rig.pose.bones)
    for number, bone in enumerate(bones):
        wander(bone, number)
    poses, before = recorded(bones, Space(name)), play(bones, FRAMES)
    clear(rig)
    plays = count_plays()
    assert key_poses(poses, Space(name), replace=False) == {}
    assert len(plays) < 2 * len(FRAMES)
    assert abs(play(bones, FRAMES) - before).max() < 5e-5


def test_rows_that_parents_lack_cost_no_further_play():
    bones, random = list(add_rig(20).pose.bones), np.random.default_rng(0)
    poses = {}
    for number, bone in enumerate(bones):
        frames = FRAMES[random.random(len(FRAMES)) > 0.4]
        poses[bone] = Poses(frames, np.array([euler(9 * f, number, f * f / 3) for f in frames]))
    plays = count_plays()
    assert key_poses(poses, WORLD, replace=False) == {}
    assert len(plays) < 2 * len(FRAMES)
    for bone, each in poses.items():
        assert degrees_apart(polar(play([bone], each.frames))[:, 0], each.rotations) < 1e-3


def test_a_long_log_keeps_float32_precision_and_is_only_sampled():
    obj, frames = add(), np.arange(5000.0)
    positions = np.random.default_rng(0).uniform(-900, 900, (len(frames), 3))
    rotations = np.array([euler(10, 20, frame * 7 % 360) for frame in frames])
    plays = count_plays()
    assert key_poses({obj: Poses(frames, rotations, positions)}, WORLD, replace=False) == {}
    assert len(plays) < 100
    played = play([obj], frames[::97])[:, 0]
    assert (played[:, :3, 3] == positions[::97].astype(np.float32)).all()


def test_one_brief_move_of_a_parent_is_not_overlooked():
    parent = key(add("Parent"), {700: (0, 0, 0), 701: (0, 0, 40), 702: (0, 0, 0)})
    child, frames = add(parent=parent), np.arange(1500.0)
    poses = Poses(frames, np.tile(euler(10, 20, 30), (len(frames), 1, 1)))
    assert key_poses({child: poses}, WORLD, replace=False) == {}
    assert degrees_apart(polar(play([child], [701])), euler(10, 20, 30)) < 1e-3


def test_what_misses_is_put_back_and_the_rest_is_keyed():
    free, held, locked = add("Free"), key(add("Held"), {5: (0, 3, 0)}), add("Locked")
    constrain(held, "LIMIT_ROTATION", use_limit_x=True)
    locked.lock_rotation[0] = True
    poses = Poses(FRAMES, np.array([euler(frame, 20, 30) for frame in FRAMES]))
    objects, actions = state()
    notes = key_poses(dict.fromkeys([free, held, locked], poses), WORLD, replace=True)
    assert list(notes) == [held, locked]
    assert "° at frame 13, because of its rotation lock" in notes[locked]
    assert [state()[0][name] for name in ("Held", "Locked")] == [objects["Held"], objects["Locked"]]
    assert actions.items() <= state()[1].items()
    assert degrees_apart(polar(play([free], FRAMES))[:, 0], poses.rotations) < 1e-3


def test_frames_are_the_scenes_under_time_stretching():
    bpy.context.scene.render.frame_map_new = 300
    poses = Poses(FRAMES, np.array([euler(frame * 9, 20, 30) for frame in FRAMES]))
    assert key_poses({(obj := add()): poses}, WORLD, replace=False) == {}
    assert curves(obj)[0].keyframe_points[2].co.x == pytest.approx(1)


def test_a_rigify_human_gets_its_own_poses_back():
    rig, random = rigify_human(), np.random.default_rng(1)
    controls = [b for b in rig.pose.bones if not b.name.startswith(("ORG", "MCH", "DEF", "VIS"))]
    for number, bone in enumerate(controls):
        for frame in (1, 13):
            degrees = np.where(bone.lock_rotation, 0, random.uniform(-15, 15, 3))
            set_rotation(bone, degrees, bone.rotation_mode)
            bone.keyframe_insert(rotation_path(bone), frame=frame)
        wander(bone, number, 0.01)
    frames = FRAMES[::6]
    poses, before = recorded(controls, frames=frames), play(controls, frames)
    for _ in ("over its own keys", "from the rest pose"):
        assert key_poses(poses, WORLD, replace=True) == {}
        assert abs(play(controls, frames) - before).max() < 1e-4
        clear(rig)
