"""Draw the axis preview and the gimbal rings. No handler runs on a redraw while they are off."""

from contextlib import suppress

import bpy
import gpu
import numpy as np
from bpy.app import handlers
from bpy.types import Context, SpaceView3D
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..core import RotationError
from ..core.diagrams import Stroke, axis_preview, gimbal_rings
from ..core.inputs import Array
from ..state import live_fields
from ..state.fields import gimbal
from ..state.settings import settings_of, toggle_listeners
from . import lock_tint, previews

WIDTHS = {1: ("THIN",), 2: ("RING", "AXIS"), 4: ("PATH",)}  # in pixels; one draw call each
RINGS_SIZE = 1.5  # in gizmo sizes, so that they clear Blender's gizmo and the dial

_SCENE_CHANGED = (handlers.depsgraph_update_post, handlers.frame_change_post)
_draw_handles: list[object] = []


def attach() -> None:
    if not bpy.app.background:
        toggle_listeners.append(_follow_toggles)


def detach() -> None:
    if not bpy.app.background:
        toggle_listeners.remove(_follow_toggles)
        _stop()


def _follow_toggles() -> None:
    _stop()
    chosen = [settings_of(scene) for scene in bpy.data.scenes]
    if any(settings.show_lock_frames for settings in chosen):
        lock_tint.start()
    if any(settings.show_axis or settings.show_dial for settings in chosen):
        for event in _SCENE_CHANGED:
            event.append(previews.forget)
    if any(settings.show_axis or settings.show_rings for settings in chosen):
        _draw_handles.append(SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW"))


def _stop() -> None:
    lock_tint.stop()
    previews.forget()
    for event in _SCENE_CHANGED:
        if previews.forget in event:
            event.remove(previews.forget)
    while _draw_handles:
        SpaceView3D.draw_handler_remove(_draw_handles.pop(), "WINDOW")


def draw() -> None:
    context = bpy.context
    view = context.space_data
    if not isinstance(view, SpaceView3D) or not view.overlay.show_overlays:
        return
    settings = settings_of(context)
    strokes: list[Stroke] = []
    if settings.show_axis and not isinstance(axis := previews.current_axis(context), str):
        size = _gizmo_size(context, axis.pivot)
        strokes += axis_preview(
            axis.direction, axis.pivot, axis.ends, axis.target, axis.angle, size
        )
    if settings.show_rings:
        with suppress(RotationError):  # the panel says why there is nothing to draw
            if found := gimbal(live_fields.reading(settings, context)):
                euler, frame, centre = found
                size = RINGS_SIZE * _gizmo_size(context, centre)
                strokes += gimbal_rings(euler, frame, centre, size)
    if strokes:
        _paint(context, strokes)


def _gizmo_size(context: Context, place: Array) -> float:
    """The length in the world that is one gizmo radius on the screen, at this place."""
    view = context.region_data
    preferences = context.preferences
    assert view is not None
    assert context.region is not None
    depth = abs((view.perspective_matrix @ Vector((*place.tolist(), 1))).w) or 1
    pixel = 2 * depth / (view.window_matrix[0][0] * context.region.width)
    return pixel * preferences.view.gizmo_size * preferences.system.ui_scale


def _paint(context: Context, strokes: list[Stroke]) -> None:
    theme = context.preferences.themes[0].user_interface
    colours = {0: theme.axis_x, 1: theme.axis_y, 2: theme.axis_z, None: theme.gizmo_secondary}
    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    for width, roles in WIDTHS.items():
        if alike := [stroke for stroke in strokes if stroke.role in roles]:
            tints = np.array([(*colours[stroke.axis][:3], 1) for stroke in alike], np.float32)
            content = {
                "pos": np.concatenate([stroke.points for stroke in alike], dtype=np.float32),
                "color": tints.repeat([len(stroke.points) for stroke in alike], axis=0),
            }
            shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
            batch = batch_for_shader(shader, "LINES", content)  # pyright: ignore[reportArgumentType]
            batch.draw(shader)
    gpu.state.blend_set("NONE")
