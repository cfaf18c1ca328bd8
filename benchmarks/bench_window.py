"""The Python time of one redraw in a real window: `bench_window.py [BLENDER]`."""

import sys
from pathlib import Path

from timing import duration, heading, remark

sys.path.insert(0, str(Path(__file__).parents[1] / "tools"))

from window import Window

# Every callback that Blender makes into the add-on is timed, and the times are summed by redraw.
INSTRUMENT = """
import functools, time
from gimbal_kit import operators, ui
from gimbal_kit.scene import live_fields
from gimbal_kit.ui import overlay

spent, depth = {"sidebar": 0, "overlay": 0}, [0]

def measure(kind, function, *arguments):
    start, depth[0] = time.perf_counter(), depth[0] + 1
    try:
        return function(*arguments)
    finally:
        depth[0] -= 1
        spent[kind] += (time.perf_counter() - start) * (depth[0] == 0)

def timed(kind, function):
    return lambda self, context: measure(kind, function, self, context)

gimbal_kit.unregister()
for cls in ui.CLASSES:
    if issubclass(cls, bpy.types.Panel):
        cls.draw = timed("sidebar", cls.draw)
    elif issubclass(cls, bpy.types.GizmoGroup):
        cls.draw_prepare = timed("overlay", cls.draw_prepare)
live_fields.get = functools.partial(measure, "sidebar", live_fields.get)
overlay.draw = functools.partial(measure, "overlay", overlay.draw)
gimbal_kit.register()
"""
SCENES = {
    "an object": "",
    "a bone": "bpy.ops.object.armature_add(); bpy.ops.object.mode_set(mode='POSE')",
}
TARGET = "(bpy.context.active_pose_bone or bpy.context.object)"


def median_redraw(window: Window, change: str) -> dict[str, float]:
    times = []
    for _ in range(21):
        window.do(f"spent.update(sidebar=0, overlay=0); {change}")
        times.append(window.run("spent"))
    return {kind: sorted(each[kind] for each in times)[10] for kind in times[0]}


def main() -> None:
    window = Window(sys.argv[1] if sys.argv[1:] else None, 900, 1100)
    try:
        window.do(INSTRUMENT)
        window.open_sidebar()
        heading(f"Redraws in a window (Blender {window.run('bpy.app.version_string')})")
        for name, code in SCENES.items():
            window.do(
                f"{code}\n{TARGET}.rotation_mode = 'XYZ'; {TARGET}.rotation_euler = 0.5, 0.7, 1"
            )
            window.do(f"{TARGET}.location.x = 1; settings().turn.pivot = 'WORLD'")
            window.do("settings().show_axis = settings().show_rings = settings().show_dial = True")
            for state, change in (("still", ""), ("moving", f"{TARGET}.rotation_euler.x += 0.01")):
                for kind, time in median_redraw(window, change).items():
                    what = "Sidebar" if kind == "sidebar" else "Preview, dial and rings"
                    remark(what, f"{name}, {state}", duration(time))
    finally:
        window.close()


main()
