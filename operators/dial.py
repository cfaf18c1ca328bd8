"""Turn the selection by dragging round the axis."""

from dataclasses import dataclass
from math import atan2, radians
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector

from ..core import RotationError
from ..core.inputs import Array
from ..core.trigonometry import wrapped
from ..state.snapshots import snapshot
from ..state.turns import chosen_turn, preview_point
from .base import Result
from .turning import RotateOperator

PRECISION = 0.1
EDGE_ON = 0.15  # the cosine below which the dial's plane is too oblique to aim at
PIXELS_PER_RADIAN = 100


@dataclass
class Drag:
    """Where a drag began, so that the preview can stay put while the selection moves."""

    direction: Array
    pivot: Array
    ends: Array | None
    target: Array
    angle: float = 0.0


class GIMBAL_KIT_OT_turn_dial(RotateOperator):
    """Turn the selection about the axis by dragging. Ctrl snaps, and Shift is precise"""

    bl_idname = "gimbal_kit.turn_dial"
    bl_label = "Drag About Axis"
    bl_options = {"REGISTER", "UNDO", "BLOCKING"}

    drag: ClassVar[Drag | None] = None

    def invoke(self, context: Context, event: Event) -> Result:
        if bpy.app.background or context.region_data is None:
            self.report({"ERROR"}, "Dragging needs a 3D Viewport")
            return {"CANCELLED"}
        self.take_settings(context)
        try:
            self.turn = chosen_turn(self, context)
            self.state = Drag(
                *self.turn.for_active(context), self.turn.ends, preview_point(context)
            )
            self.turn.apply(context, 0, key=False)  # so that a refusal comes before the drag
            self.restore = snapshot(context)
        except RotationError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.bearing, self.dragged = self._bearing(context, event), 0.0
        self.held = event.type == "LEFTMOUSE" and event.value != "RELEASE"
        type(self).drag = self.state
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        pressed = event.value == "PRESS"
        if pressed and event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        clicked = event.type == "LEFTMOUSE" and pressed != self.held
        if clicked or (pressed and event.type in ("RET", "NUMPAD_ENTER")):
            self.cancel(context)
            self.angle = self.state.angle
            return self.execute(context) if self.angle else {"CANCELLED"}
        if event.type == "MOUSEMOVE" or event.type.endswith(("CTRL", "SHIFT")):
            self._follow(context, event)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        type(self).drag = None
        self.restore()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()

    def _follow(self, context: Any, event: Event) -> None:
        bearing = self._bearing(context, event)
        self.dragged += wrapped(bearing - self.bearing) * (PRECISION if event.shift else 1)
        self.bearing, angle, tools = bearing, self.dragged, context.tool_settings
        if event.ctrl:
            fine, coarse = tools.snap_angle_increment_3d_precision, tools.snap_angle_increment_3d
            step = (fine if event.shift else coarse) or radians(1)
            angle = round(angle / step) * step
        if angle != self.state.angle:
            self.state.angle = float(angle)
            self.restore()
            self.turn.apply(context, angle, key=False)
        in_radians = context.scene.unit_settings.system_rotation == "RADIANS"
        shown = f"{angle:.4f} rad" if in_radians else f"{np.degrees(angle):.2f}°"
        context.area.header_text_set(
            f"Angle: {shown}    Ctrl: snap    Shift: precise    Esc: cancel"
        )
        context.area.tag_redraw()

    def _bearing(self, context: Any, event: Event) -> float:
        """The angle round the axis of the point that the mouse is on, in the dial's plane."""
        region, view = context.region, context.region_data
        mouse = Vector((event.mouse_region_x, event.mouse_region_y))
        normal, centre = Vector(self.state.direction.tolist()), Vector(self.state.pivot.tolist())
        eye_to_centre = centre - view.view_matrix.inverted().translation
        looking = eye_to_centre.normalized() if view.is_perspective else -view.view_matrix[2].xyz
        on_screen = view3d_utils.location_3d_to_region_2d(region, view, centre, default=mouse)
        assert on_screen is not None
        if abs(looking.dot(normal)) < EDGE_ON:
            # Seen edge on, the dial is a wheel whose near side follows the mouse.
            rolling = (view.view_matrix.to_3x3() @ looking.cross(normal)).xy.normalized()
            return (mouse - on_screen).dot(rolling) / PIXELS_PER_RADIAN
        # The plane as it looks near the centre, so that there is no horizon to cross.
        offset = view3d_utils.region_2d_to_location_3d(region, view, mouse[:], centre) - centre
        offset -= looking * (offset.dot(normal) / looking.dot(normal))
        outward = normal.orthogonal().normalized()
        return atan2(offset.dot(normal.cross(outward)), offset.dot(outward))


CLASSES = (GIMBAL_KIT_OT_turn_dial,)
