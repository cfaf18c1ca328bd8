"""Converting the rotation mode, beside Rigify's converter or, from 5.3 on, Blender's own."""

import bpy  # first, since the wheel has addon_utils only after it

# isort: split
import addon_utils
import numpy as np
from in_blender import SAVED, quietly, reload, reset
from timing import heading, peak_megabytes, remark, row, run

import scenes  # isort: skip
from gimbal_kit import api, cli  # isort: skip

NAMES = {"MOTION": "Convert, exact motion", "POSES": "Convert, key poses"}


def peers_for(mode: str) -> dict:
    if "rotation_mode_convert" in dir(bpy.ops.anim):
        return {"Blender's converter": lambda: bpy.ops.anim.rotation_mode_convert(mode=mode)}
    options = {"target_rotation_mode": mode, "affected_actions": "ALL"}
    return {"Rigify": lambda: bpy.ops.pose.convert_rotation(**options)}


def save_with_bones_selected() -> None:
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)


def conversion_row(size: str, mode: str, keep: str, with_peers: bool = False) -> None:
    def ours() -> None:
        bpy.ops.gimbal_kit.convert_animation(mode=mode, keep=keep)

    row(NAMES[keep], size, quietly(ours), peers_for(mode) if with_peers else None, reload)


def result_row(mode: str) -> None:
    reload()
    reports = []
    bones = bpy.context.object.pose.bones
    peak = peak_megabytes(lambda: reports.append(api.convert_animation(bones, mode)))
    (report,) = reports
    assert not report.skipped
    result = f"{report.keys_after:,} keys, {np.degrees(report.worst_error):.3f}°, {peak:.0f} MB"
    remark("its result and peak memory", f"{report.keys_before:,} keys", result)


def sparse() -> None:
    for bones, frames in ((20, 240), (200, 240), (20, 2400)):
        reset()
        scenes.random_walk(scenes.add_rig(bones, chain=False), "QUATERNION", frames, seed=7)
        save_with_bones_selected()
        size = f"{bones} bones, {frames:,} frames"
        conversion_row(size, "XYZ", "POSES", with_peers=True)
        conversion_row(size, "XYZ", "MOTION", with_peers=bones * frames == 4800)
        result_row("XYZ")


def motion_capture() -> None:
    if not scenes.MOCAP.exists():
        remark("Motion capture", "", f"not run: {scenes.MOCAP.name} is absent")
        return
    reset()
    quietly(scenes.import_mocap)()
    save_with_bones_selected()
    size = "31 bones, 2,752 frames"
    conversion_row(size, "XYZ", "MOTION", with_peers=True)
    result_row("XYZ")
    command = ["convert", "XYZ", f"{SAVED}2", "--overwrite"]
    row("Command line: convert", size, quietly(lambda: cli.main(command)), prepare=reload)


def library() -> None:
    """A game character: many stored actions, each with five poses on every bone."""
    reset()
    rig = scenes.random_walk(scenes.add_rig(200, chain=False), "XYZ", frames=48)
    for _ in range(499):
        rig.animation_data.action.copy().use_fake_user = True
    save_with_bones_selected()
    conversion_row("500 actions on 200 bones", "QUATERNION", "MOTION")
    result_row("QUATERNION")


addon_utils.enable("rigify", default_set=True)
heading(f"Converting, in Blender {bpy.app.version_string}")
run(sparse, motion_capture, library)
