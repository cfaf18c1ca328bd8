"""Turn the selection by dragging round the axis, or by typing an angle meanwhile."""

from math import atan2, degrees, radians
from typing import ClassVar

import bpy
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Vector

from ..core import RotationError
from ..core.trigonometry import wrapped
from ..state.kept_line import evaluate_holder
from ..state.snapshots import snapshot
from ..state.turns import ShownTurn, chosen_turn
from .base import Result
from .blender_rotate import drag_with_blender, needs_blender
from .turning import RotateOperator

PRECISE_SPEED = 0.1  # while Shift is held
EDGE_ON = 0.15  # the cosine below which the dial's plane is too oblique to aim at
PIXELS_PER_RADIAN = 100
HINTS = "Type a number    Ctrl: snap    Shift: precise    Esc: cancel"


class GIMBAL_KIT_OT_turn_dial(RotateOperator):
    """Drag to turn the selection about the axis. Ctrl snaps, Shift is precise, or type an angle"""

    bl_idname = "gimbal_kit.turn_dial"
    bl_label = "Drag About Axis"
    bl_options = {"REGISTER", "UNDO", "BLOCKING"}

    drag: ClassVar[ShownTurn | None] = None  # the one in progress, for the viewport to draw

    def invoke(self, context: Context, event: Event) -> Result:
        if bpy.app.background or context.region_data is None:
            self.report({"ERROR"}, "Dragging needs a 3D Viewport")
            return {"CANCELLED"}
        self.take_settings(context)
        evaluate_holder(context)
        self.button_is_held = event.type == "LEFTMOUSE" and event.value != "RELEASE"
        try:
            self.turn = chosen_turn(self, context)
            if needs_blender(context):
                drag_with_blender(context, self.turn, until_release=self.button_is_held)
                return {"CANCELLED"}  # the undo step is Rotate's
            self.shown = ShownTurn.of(self.turn, context, 0)
            self.restore = snapshot(context)
            self.turn.apply(context, 0, key=False)  # so that a refusal comes before the drag
        except RotationError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.bearing = self._bearing(context, event)
        self.dragged = 0.0
        self.typed = ""
        type(self).drag = self.shown
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        pressed = event.value == "PRESS"
        if pressed and event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        clicked = event.type == "LEFTMOUSE" and pressed != self.button_is_held
        if clicked or (pressed and event.type in ("RET", "NUMPAD_ENTER")):
            # The preview is undone and the turn made afresh, as the redo panel will make it.
            self.cancel(context)
            self.angle = self.shown.angle
            return self.execute(context) if self.angle else {"CANCELLED"}
        try:
            self._follow(context, event)
        except RotationError as error:
            self.cancel(context)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except Exception:
            self.cancel(context)  # Blender ends the operator without calling this
            raise
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        type(self).drag = None
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()
        self.restore()

    def _follow(self, context: Context, event: Event) -> None:
        if event.value == "PRESS":
            self.typed = _after_key(self.typed, event)
        if event.type == "MOUSEMOVE":
            bearing = self._bearing(context, event)
            speed = PRECISE_SPEED if event.shift else 1
            self.dragged += float(wrapped(bearing - self.bearing)) * speed
            self.bearing = bearing

        in_radians = context.scene.unit_settings.system_rotation == "RADIANS"
        if self.typed:
            number = float(self.typed) if self.typed.strip("-.") else 0.0
            angle = number if in_radians else radians(number)
            text = f"[{self.typed}|]"
        else:
            angle = _snapped(context, event, self.dragged)
            text = f"{angle:.4f}" if in_radians else f"{degrees(angle):.2f}"
        if angle != self.shown.angle:
            self.shown.angle = angle
            self.restore()
            self.turn.apply(context, angle, key=False)
        if context.area:
            context.area.header_text_set(f"Angle: {text}{' rad' if in_radians else '°'}    {HINTS}")
            context.area.tag_redraw()

    def _bearing(self, context: Context, event: Event) -> float:
        """The angle round the axis of the point that the mouse is on, in the dial's plane."""
        region = context.region
        view = context.region_data
        assert region is not None
        assert view is not None
        mouse = Vector((event.mouse_region_x, event.mouse_region_y))
        normal = Vector(self.shown.direction.tolist())
        centre = Vector(self.shown.centre.tolist())
        if view.is_perspective:
            looking = (centre - view.view_matrix.inverted().translation).normalized()
        else:
            looking = -view.view_matrix[2].xyz
        if abs(looking.dot(normal)) < EDGE_ON:
            # Seen edge on, the dial is a wheel whose near side follows the mouse.
            rolling = (view.view_matrix.to_3x3() @ looking.cross(normal)).xy.normalized()
            return mouse.dot(rolling) / PIXELS_PER_RADIAN
        # The plane as it looks near the centre, so that there is no horizon to cross.
        offset = view3d_utils.region_2d_to_location_3d(region, view, mouse[:], centre) - centre
        offset -= looking * (offset.dot(normal) / looking.dot(normal))
        outward = normal.orthogonal().normalized()
        return atan2(offset.dot(normal.cross(outward)), offset.dot(outward))


def _after_key(typed: str, event: Event) -> str:
    """The typed number after a key press. As in Blender's Rotate, a minus changes its sign."""
    character = event.unicode.replace(",", ".")
    if event.type == "BACK_SPACE":
        return typed[:-1]
    if character == "-":
        return typed[1:] if typed.startswith("-") else f"-{typed}"
    if character.isdecimal() or (character == "." and "." not in typed):
        return typed + character
    return typed


def _snapped(context: Context, event: Event, angle: float) -> float:
    if not event.ctrl:
        return angle
    tools = context.tool_settings
    step = tools.snap_angle_increment_3d_precision if event.shift else tools.snap_angle_increment_3d
    return round(angle / step) * step if step else angle


CLASSES = (GIMBAL_KIT_OT_turn_dial,)
