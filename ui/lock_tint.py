"""Tint the frames near lock in the animation editors. No handler runs while that is off."""

import bpy
import gpu
import numpy as np
from bpy.types import Space, SpaceDopeSheetEditor, SpaceGraphEditor
from gpu_extras.batch import batch_for_shader

from ..state.rankings import current_survey
from ..state.settings import settings_of

TINT = (1.0, 0.25, 0.15, 0.22)

_draw_handles: list[tuple[type[Space], object]] = []


def start() -> None:
    for editor in (SpaceDopeSheetEditor, SpaceGraphEditor):  # the Timeline is a Dope Sheet
        _draw_handles.append((editor, editor.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")))


def stop() -> None:
    while _draw_handles:
        editor, handle = _draw_handles.pop()
        editor.draw_handler_remove(handle, "WINDOW")


def draw() -> None:
    context = bpy.context
    region = context.region
    assert region is not None
    # The horizontal axis of the Drivers editor is not time.
    if (
        not settings_of(context).show_lock_frames
        or getattr(context.space_data, "mode", "") == "DRIVERS"
    ):
        return
    overlays = getattr(context.space_data, "overlays", None)  # which only newer editors have
    if overlays and not overlays.show_overlays:
        return
    spans = current_survey(context).spans
    if not spans:
        return
    leftmost = region.view2d.region_to_view(0, 0)[0]
    rightmost = region.view2d.region_to_view(region.width, 0)[0]
    edges = np.array(spans)[:, :2] + (-0.5, 0.5)  # each frame is a band around its number
    pixels = (edges - leftmost) * region.width / (rightmost - leftmost)

    # Two triangles for each span.
    corners = np.empty((len(spans), 6, 2), np.float32)
    corners[..., 0] = pixels[:, [0, 1, 1, 0, 1, 0]]
    corners[..., 1] = np.array([0, 0, 1, 0, 1, 1]) * region.height
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", TINT)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", {"pos": corners.reshape(-1, 2).tolist()}).draw(shader)
    gpu.state.blend_set("NONE")
