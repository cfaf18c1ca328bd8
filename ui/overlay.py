"""Draw the axis preview and the gimbal rings. No handler runs on a redraw while they are off."""

from contextlib import suppress
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.app import handlers
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..core import RotationError
from ..core.diagrams import Stroke, axis_preview, gimbal_rings
from ..core.inputs import Array
from ..state import live_fields
from ..state.fields import gimbal
from ..state.settings import settings_of, toggle_listeners
from . import previews

WIDTHS = {1: ("THIN",), 2: ("RING", "AXIS"), 4: ("PATH",)}  # in pixels; one draw call each
RINGS_SIZE = 1.5  # in gizmo sizes, so that they clear Blender's gizmo and the dial

_SCENE_REPLACED = (handlers.load_post, handlers.undo_post, handlers.redo_post)
_SCENE_CHANGED = (handlers.depsgraph_update_post, handlers.frame_change_post)
_draw_handles: list[Any] = []


def attach() -> None:
    if bpy.app.background:
        return
    toggle_listeners.append(_follow_toggles)
    for event in _SCENE_REPLACED:
        event.append(_follow_toggles)
    bpy.app.timers.register(_follow_toggles)  # scenes cannot be read while an add-on registers


def detach() -> None:
    if bpy.app.background:
        return
    toggle_listeners.remove(_follow_toggles)
    for event in _SCENE_REPLACED:
        event.remove(_follow_toggles)
    if bpy.app.timers.is_registered(_follow_toggles):
        bpy.app.timers.unregister(_follow_toggles)
    _stop()


@handlers.persistent
def _follow_toggles(*_: Any) -> None:
    _stop()
    chosen = [scene.gimbal_kit for scene in bpy.data.scenes]  # pyright: ignore
    if any(settings.show_axis or settings.show_dial for settings in chosen):
        for event in _SCENE_CHANGED:
            event.append(previews.forget)
    if any(settings.show_axis or settings.show_rings for settings in chosen):
        _draw_handles.append(
            bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW")
        )


def _stop() -> None:
    previews.forget()
    for event in _SCENE_CHANGED:
        if previews.forget in event:
            event.remove(previews.forget)
    while _draw_handles:
        bpy.types.SpaceView3D.draw_handler_remove(_draw_handles.pop(), "WINDOW")


def draw() -> None:
    context: Any = bpy.context
    if not context.space_data.overlay.show_overlays:
        return
    settings, strokes = settings_of(context), []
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


def _gizmo_size(context: Any, place: Array) -> float:
    """The length in the world that is one gizmo radius on the screen, at this place."""
    view, preferences = context.region_data, context.preferences
    depth = abs((view.perspective_matrix @ Vector((*place.tolist(), 1))).w) or 1
    pixel = 2 * depth / (view.window_matrix[0][0] * context.region.width)
    return pixel * preferences.view.gizmo_size * preferences.system.ui_scale


def _paint(context: Any, strokes: list[Stroke]) -> None:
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
            content: Any = {
                "pos": np.concatenate([stroke.points for stroke in alike], dtype=np.float32),
                "color": tints.repeat([len(stroke.points) for stroke in alike], axis=0),
            }
            shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
            batch_for_shader(shader, "LINES", content).draw(shader)
    gpu.state.blend_set("NONE")
