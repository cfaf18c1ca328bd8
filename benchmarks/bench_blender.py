"""The api, the operators and the command line, beside what Blender has."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

import bpy  # first, since the wheel has the next two only after it

# isort: split
import addon_utils
import bmesh
import numpy as np
from timing import heading, peak_megabytes, remark, row, run

import gimbal_kit
from gimbal_kit import api, cli, core

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import scenes

AXIS, kit = (1, 3, 4), bpy.ops.gimbal_kit
IS_HIDDEN = attrgetter("hide")
FOLDER = tempfile.TemporaryDirectory()
TABLE, SAVED = Path(FOLDER.name, "table.csv"), str(Path(FOLDER.name, "scene.blend"))


def reset() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quietly(job: Callable[[], object]) -> Callable[[], None]:
    def quiet() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            job()

    return quiet


def native() -> None:
    scenes.native_rotate(AXIS, 20, (1, 0, 0))
    scenes.update()


def fetch_everything() -> None:
    count = len(bpy.data.objects)
    len(bpy.context.evaluated_depsgraph_get().objects)  # which tells whether any are hidden
    bpy.data.objects.values()
    for name, width in (("matrix_world", 16), ("scale", 3), ("delta_scale", 3)):
        bpy.data.objects.foreach_get(name, np.empty(count * width, np.float32))


def objects_of(count: int) -> None:
    reset()
    objects = [bpy.data.objects.new(f"{number:06}", None) for number in range(count)]
    for obj, numbers in zip(
        objects, np.random.default_rng(count).uniform(-3, 3, (count, 3)), strict=True
    ):
        obj.rotation_euler = obj.location = numbers
        bpy.context.scene.collection.objects.link(obj)
    scenes.select(*objects[:1])
    bpy.ops.object.select_all(action="SELECT")
    size = counted(count, "object")

    def loop() -> list:
        return [obj.matrix_world.to_euler("ZXY") for obj in objects]

    def assign() -> None:
        for obj in objects:
            obj.matrix_world = obj.matrix_world
        scenes.update()

    peers = {"mathutils loop": loop, "the same into an array": lambda: np.array(loop())}
    row("`api.read_euler`", size, lambda: api.read_euler(objects, "ZXY"), peers)
    if count == 10_000:
        half = objects[::2]
        peers = {"mathutils loop": lambda: [obj.matrix_world.to_euler("ZXY") for obj in half]}
        row("`api.read_euler`", "every other one", lambda: api.read_euler(half, "ZXY"), peers)
        row("its calls into Blender alone", size, fetch_everything)
    row(
        "`api.write_euler`",
        size,
        lambda: api.write_euler(objects, (1, 2, 3)),
        {"`matrix_world` loop": assign},
    )
    row(
        "`api.rotate`",
        size,
        lambda: api.rotate(objects, AXIS, 0.35, pivot=(1, 0, 0)),
        {"Rotate": native},
    )
    options = {"axis": AXIS, "angle": 0.35, "pivot": "POINT", "point": (1, 0, 0)}
    row("Rotate About Axis", size, lambda: kit.rotate_about_axis(**options), {"Rotate": native})


def objects() -> None:
    for count in (1, 10_000, 100_000):
        objects_of(count)


def accuracy() -> None:
    """How far the angles that are read lie from the object's matrix, on the way to lock."""
    reset()
    angles = np.random.default_rng(0).uniform(-180, 180, (2000, 3))
    angles[:, 1] = np.sign(angles[:, 1]) * (90 - np.logspace(-6, 0, len(angles)))
    parent = scenes.add("Parent", (10, 20, 30))
    inverse = parent.rotation_euler.to_matrix().inverted().to_4x4()
    children = [scenes.add(f"{n:04}", degrees, parent=parent) for n, degrees in enumerate(angles)]
    for child in children:
        child.matrix_parent_inverse = inverse
    scenes.update()
    left, _, right = np.linalg.svd([child.matrix_world.to_3x3() for child in children])

    def worst(found: object) -> str:
        gaps = np.linalg.norm(core.matrix_from_euler(found) - left @ right, axis=(1, 2))
        return f"{np.degrees(gaps.max() / np.sqrt(2)):.2g}°"

    ours, peer = api.read_euler(children).angles, [c.matrix_world.to_euler() for c in children]
    remark("Worst error near lock", "2,000 children", worst(ours), "mathutils", worst(peer))


def vertices() -> None:
    for side in (30, 315, 999):
        reset()
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, calc_uvs=False)
        bpy.ops.object.mode_set(mode="EDIT")
        size = f"{(side + 1) ** 2:,} vertices"
        row(
            "Rotate About Axis",
            size,
            lambda: kit.rotate_about_axis(axis=AXIS, angle=0.35),
            {"Rotate": native},
        )
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    row("its update of normals alone", size, mesh.normal_update)
    row("its search for hidden vertices alone", size, lambda: any(map(IS_HIDDEN, mesh.verts)))


def conversion_of(size: str, mode: str, with_peers: bool) -> None:
    """Convert the active rig, from a saved copy each time."""
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)

    def rigify() -> None:
        bpy.ops.pose.convert_rotation(target_rotation_mode=mode, affected_actions="ALL")

    peers = {"Rigify": rigify} if with_peers and mode == "XYZ" else {}
    if with_peers and "rotation_mode_convert" in dir(bpy.ops.anim):
        peers = {"Blender's converter": lambda: bpy.ops.anim.rotation_mode_convert(mode=mode)}

    def reload() -> None:
        bpy.ops.wm.open_mainfile(filepath=SAVED)
        scenes.update()

    row(
        f"Convert Animation to {mode}",
        size,
        lambda: kit.convert_animation(mode=mode),
        peers,
        reload,
    )
    reload()
    reports = []
    peak = peak_megabytes(
        lambda: reports.append(api.convert_animation(bpy.context.object.pose.bones, mode))
    )
    result = (
        f"{reports[0].keys_after:,} keys, {np.degrees(reports[0].worst_error):.3f}°, {peak:.0f} MB"
    )
    remark("its result and peak memory", f"{reports[0].keys_before:,} keys", result)


def conversion() -> None:
    addon_utils.enable("rigify", default_set=True)
    cases = [
        (20, 240, "QUATERNION", "XYZ"),
        (20, 240, "XYZ", "ZXY"),
        (200, 240, "XYZ", "ZXY"),
        (20, 2400, "XYZ", "ZXY"),
    ]
    for bones, frames, old, new in cases:
        reset()
        scenes.random_walk(scenes.add_rig(bones, chain=False), old, frames, seed=7)
        conversion_of(f"{bones} bones, {frames:,} frames", new, with_peers=bones * frames == 4800)


def motion_capture() -> None:
    if not scenes.MOCAP.exists():
        remark("Motion capture", "", f"not run: {scenes.MOCAP.name} is absent")
        return
    reset()
    addon_utils.enable("rigify", default_set=True)
    bones, size, frames = scenes.import_mocap().pose.bones, "31 bones, 2,752 frames", range(1, 2753)

    def loop() -> list:
        step = bpy.context.scene.frame_set
        return [step(frame) or [bone.matrix.to_euler() for bone in bones] for frame in frames]

    row("`api.rank_orders`", size, lambda: api.rank_orders(bones))
    row(
        "`api.sample_euler`",
        size,
        lambda: api.sample_euler(bones, frames),
        {"mathutils loop": loop},
    )
    row("`api.export_table`", size, lambda: api.export_table(bones, TABLE, frames=frames))
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)
    row("`api.import_table`", size, lambda: api.import_table(None, TABLE, replace=True))
    for command in (
        ["export", str(TABLE), "--frames", "1", "2752"],
        ["convert", "XYZ", f"{SAVED}2"],
    ):
        job = quietly(lambda command=command: cli.main([*command, "--overwrite"]))
        row(
            f"Command line: {command[0]}",
            size,
            job,
            prepare=lambda: bpy.ops.wm.open_mainfile(filepath=SAVED),
        )
    bpy.ops.wm.open_mainfile(filepath=SAVED)
    conversion_of(size, "XYZ", with_peers=True)
    row("`api.remove_flips`", size, lambda: api.remove_flips(bpy.context.object.pose.bones))


def log_of(count: int) -> None:
    angles = np.random.default_rng(count).normal(0, 1, (count, 3)).cumsum(axis=0)
    table = np.column_stack([np.arange(count), (angles + 180) % 360 - 180])
    np.savetxt(TABLE, table, "%.4f", ",", header="frame,x (deg),y (deg),z (deg)", comments="")

    def loop() -> None:
        obj = bpy.context.object
        for frame, *degrees in np.loadtxt(TABLE, delimiter=",", skiprows=1).tolist():
            obj.rotation_euler = np.radians(degrees)
            obj.keyframe_insert("rotation_euler", frame=frame)

    def prepare() -> None:
        reset()
        scenes.select(scenes.add())

    # The loop's time grows with the square of the rows.
    peers = {"`keyframe_insert` loop": loop} if count <= 10_000 or "slow" in sys.argv else {}
    row(
        "Import Rotation Table",
        f"{count:,} rows",
        lambda: kit.import_table(filepath=str(TABLE)),
        peers,
        prepare,
    )
    if count <= 100_000:
        export = {"filepath": f"{TABLE}2", "frame_start": 1, "frame_end": count}
        row("Export Rotation Table", f"{count:,} rows", lambda: kit.export_table(**export))


def tables() -> None:
    for count in (100, 10_000, 100_000, 1_000_000):
        log_of(count)


def orbits() -> None:
    for count in (1, 100, 1000):

        def prepare(count: int = count) -> None:
            reset()
            scenes.select(
                *(scenes.add(f"{n:04}", (n, 20, 30), location=(2, n, 0)) for n in range(count))
            )

        row(
            "Key Orbit, 3 turns",
            counted(count, "object"),
            lambda: kit.orbit(axis=AXIS, angle=19, pivot="WORLD"),
            prepare=prepare,
        )


def rig() -> None:
    reset()
    human = scenes.rigify_human()
    hand, size = human.pose.bones["hand_fk.L"], "Rigify human"
    scenes.select(human)
    bpy.ops.object.mode_set(mode="POSE")
    scenes.select_bones(hand)
    angles = bpy.context.scene.gimbal_kit.angles
    row(
        "Rotate About Axis, one bone",
        size,
        lambda: kit.rotate_about_axis(axis=AXIS, angle=0.35),
        {"Rotate": native},
    )
    row("Typing in a field", size, lambda: angles.__setitem__(0, angles[0] + 0.01))
    row(
        "`api.read_euler`, every bone", size, lambda: api.read_euler(human.pose.bones, space="REST")
    )
    row("`api.read_as`", size, lambda: api.read_as(hand, "UNREAL"))
    row("`api.write_text`", size, lambda: api.write_text(hand, "(Pitch=1,Yaw=2,Roll=3)"))


gimbal_kit.register()
heading(f"Blender {bpy.app.version_string}")
run(objects, accuracy, vertices, rig, orbits, conversion, motion_capture, tables)
