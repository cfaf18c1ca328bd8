"""The side of `window.Window` that runs inside Blender."""

import sys
import traceback
from multiprocessing.connection import Listener

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

import gimbal_kit


def area() -> bpy.types.Area:
    screen = bpy.context.window_manager.windows[0].screen
    return next(area for area in screen.areas if area.type == "VIEW_3D")


def region(kind: str = "WINDOW") -> bpy.types.Region:
    return next(region for region in area().regions if region.type == kind)


def on_screen(point: tuple[float, float, float]) -> tuple[float, float]:
    x, y = location_3d_to_region_2d(region(), region().data, point)
    return x + region().x, y + region().y


def serve() -> float:
    if "connection" not in names:
        names["connection"] = Listener(sys.argv[1]).accept()
    if names["connection"].poll():
        code = names["connection"].recv()
        window = bpy.context.window_manager.windows[0]
        try:
            try:
                compiled = compile(code, "<test>", "eval")
            except SyntaxError:
                compiled = compile(code, "<test>", "exec")
            with bpy.context.temp_override(window=window, area=area(), region=region()):
                names["connection"].send((None, eval(compiled, names)))
        except Exception:
            names["connection"].send((traceback.format_exc(), None))
    return 0.01


names = {"bpy": bpy, "np": np, "gimbal_kit": gimbal_kit}
names |= {"area": area, "region": region, "on_screen": on_screen}
names["settings"] = lambda: bpy.context.scene.gimbal_kit
view = bpy.context.preferences.view
view.show_splash = False
view.show_tooltips = False
view.smooth_view = 0
bpy.context.preferences.system.use_region_overlap = False  # which slides in slowly
gimbal_kit.register()
bpy.app.timers.register(serve, first_interval=1, persistent=True)
