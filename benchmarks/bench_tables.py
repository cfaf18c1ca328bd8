"""Import and export of tables, beside numpy's readers and plain Blender loops."""

import bpy
import numpy as np
from in_blender import SAVED, TABLE, counted, quietly, reset
from timing import heading, peak_megabytes, remark, row, run

import scenes  # isort: skip
from gimbal_kit import api, cli  # isort: skip

kit = bpy.ops.gimbal_kit


def one_empty() -> None:
    reset()
    scenes.select(scenes.add())


def write_angles(count: int) -> None:
    angles = np.random.default_rng(count).normal(0, 1, (count, 3)).cumsum(axis=0)
    table = np.column_stack([np.arange(count), (angles + 180) % 360 - 180])
    np.savetxt(TABLE, table, "%.4f", ",", header="frame,x (deg),y (deg),z (deg)", comments="")


def write_poses(count: int) -> None:
    """A log at 100 Hz as motion trackers write it: epoch time, position and quaternion."""
    walk = 1 + np.random.default_rng(count).normal(0, 0.01, (count, 7)).cumsum(axis=0)
    walk[:, 3:] /= np.linalg.norm(walk[:, 3:], axis=1, keepdims=True)
    table = np.column_stack([1.7e9 + np.arange(count) / 100, walk])
    np.savetxt(TABLE, table, "%.6f", ",", header="timestamp,tx,ty,tz,qx,qy,qz,qw", comments="")


def parse_only() -> None:
    np.genfromtxt(TABLE, delimiter=",", skip_header=1)


def key_each_row() -> None:
    obj = bpy.context.object
    for frame, *degrees in np.loadtxt(TABLE, delimiter=",", skiprows=1).tolist():
        obj.rotation_euler = np.radians(degrees)
        obj.keyframe_insert("rotation_euler", frame=frame)


def import_log(position: bool = False) -> None:
    kit.import_table(filepath=str(TABLE), position=position)


def logs() -> None:
    parsing = {"`numpy.genfromtxt`, parsing only": parse_only}
    for count in (100, 1000, 100_000):
        write_angles(count)
        # The loop's time grows with the square of the rows.
        peers = {"`keyframe_insert` loop": key_each_row} if count <= 1000 else parsing
        row("Import, angles", counted(count, "row"), import_log, peers, one_empty)
    write_poses(100_000)
    size = counted(100_000, "row")
    row("Import, quaternions", size, import_log, parsing, one_empty)
    row("Import, quaternions and positions", size, lambda: import_log(True), parsing, one_empty)


def large() -> None:
    write_angles(1_000_000)
    row("Import, angles", counted(1_000_000, "row"), import_log, prepare=one_empty)
    with TABLE.open("w") as file:
        file.write("frame,x,y,z" + "".join(f",c{n}" for n in range(10_000)) + "\n")
        file.writelines(f"{n},10,20,30{',1.25' * 10_000}\n" for n in range(2000))
    one_empty()
    peak = f"{peak_megabytes(import_log):.0f} MB"
    remark("Import, peak memory", "4 of 10,000 columns, 100 MB", peak)


def rigs() -> None:
    reset()
    frames = range(1, 1001)
    bones = list(scenes.random_walk(scenes.add_rig(30), "QUATERNION", frames=1000).pose.bones)
    size = "30 bones, 1,000 frames"

    def write_each_frame() -> None:
        with TABLE.open("w") as file:
            for frame in frames:
                bpy.context.scene.frame_set(frame)
                for bone in bones:
                    x, y, z = (bone.id_data.matrix_world @ bone.matrix).to_euler()
                    file.write(f"{frame},{bone.name},{x:.6f},{y:.6f},{z:.6f}\n")

    def export() -> None:
        api.export_table(bones, TABLE, frames=frames)

    row("`api.export_table`", size, export, {"`frame_set` loop": write_each_frame})
    export()
    row("`api.import_table`", size, lambda: api.import_table(None, TABLE, replace=True))
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)
    command = ["export", "-", "--frames", "1", "1000"]
    row("Command line: export", size, quietly(lambda: cli.main(command)))


heading(f"Tables, in Blender {bpy.app.version_string}")
run(logs, large, rigs)
