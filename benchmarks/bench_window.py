"""The Python time of one redraw in a real window: `bench_window.py [BLENDER]`."""

import sys
import time
from pathlib import Path

from timing import duration, heading, remark

sys.path.insert(0, str(Path(__file__).parents[1] / "tools"))

from window import Window

# The processor time of every callback that Blender makes into the add-on is summed by redraw.
# Under Xvfb a draw call rasterises on the processor too, so that part is kept apart.
INSTRUMENT = """
import collections, functools, time, types
from gimbal_kit import ui
from gimbal_kit.state import live_fields
from gimbal_kit.ui import lock_tint, overlay

spent, redraws, running = collections.Counter(), collections.Counter(), [None]

def measure(kind, function, *arguments):
    running.append(kind)
    start = time.thread_time()
    try:
        return function(*arguments)
    finally:
        elapsed = time.thread_time() - start
        spent[running.pop()] += elapsed
        spent[running[-1]] -= elapsed

def timed(kind, function):
    return lambda self, context: measure(kind, function, self, context)

def batch(*arguments, make=overlay.batch_for_shader):
    return types.SimpleNamespace(draw=functools.partial(measure, "gpu", make(*arguments).draw))

gimbal_kit.unregister()
for cls in ui.CLASSES:
    if issubclass(cls, bpy.types.Panel):
        cls.draw = timed("sidebar", cls.draw)
live_fields.get = functools.partial(measure, "sidebar", live_fields.get)
overlay.draw = functools.partial(measure, "viewport", overlay.draw)
lock_tint.draw = functools.partial(measure, "timeline", lock_tint.draw)
overlay.batch_for_shader = lock_tint.batch_for_shader = batch
gimbal_kit.register()
for kind, where in (("viewport", "WINDOW"), ("sidebar", "UI")):
    bpy.types.SpaceView3D.draw_handler_add(redraws.update, ([kind],), where, "POST_PIXEL")
bpy.types.SpaceDopeSheetEditor.draw_handler_add(
    redraws.update, (["timeline"],), "WINDOW", "POST_PIXEL"
)
"""
SCENES = {
    "an object": "",
    "a bone": "bpy.ops.object.armature_add(); bpy.ops.object.mode_set(mode='POSE')",
}
POSE = """
target = bpy.context.active_pose_bone or bpy.context.object
target.rotation_mode, target.location.x, settings().turn.pivot = "XYZ", 1, "WORLD"
for frame, angles in ((1, (0.5, 0.7, 1)), (250, (3, -2, 2))):
    target.rotation_euler = angles
    target.keyframe_insert("rotation_euler", frame=frame)
"""
TOGGLES = ("rings", "axis", "ranking", "lock_frames")
# Where each thing is drawn, and the toggles that it needs.
SHOWN = {
    "Sidebar": ("sidebar", ()),
    "Sidebar with the ranking": ("sidebar", ("ranking",)),
    "Gimbal rings": ("viewport", ("rings",)),
    "Axis preview": ("viewport", ("axis",)),
    "Frames near lock": ("timeline", ("lock_frames",)),
}


def during_playback(window: Window, kind: str) -> float:
    """Every frame then has a new rotation, so nothing is left over from the one before."""
    window.do("bpy.ops.screen.animation_play()")
    window.run("spent.clear(); redraws.clear()")
    for _ in range(30):
        time.sleep(0.1)
        if kind == "timeline":  # which playback alone does not draw again
            window.run("[each.tag_redraw() for each in bpy.context.screen.areas]")
    mean = window.run(f"spent[{kind!r}] / redraws[{kind!r}]")
    window.do("bpy.ops.screen.animation_cancel()")
    return mean


def main() -> None:
    window = Window(sys.argv[1] if sys.argv[1:] else None, 900, 1100)
    try:
        window.do(INSTRUMENT)
        window.open_sidebar()
        heading(f"One redraw during playback (Blender {window.run('bpy.app.version_string')})")
        for name, code in SCENES.items():
            window.do(code + POSE)
            for what, (where, shown) in SHOWN.items():
                for part in TOGGLES:
                    window.run(f"settings().show_{part} = {part in shown}")
                in_sidebar = where == "sidebar"
                window.run(f"bpy.context.screen.use_play_properties_editors = {in_sidebar}")
                mean = during_playback(window, where)
                remark(what, name, duration(mean))
    finally:
        window.close()


main()
