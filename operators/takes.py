"""Turns that are keyed over a range of frames."""

from math import tau

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event, UILayout

from ..scene.animation.orbit import orbit
from ..scene.animation.player import key_times
from ..scene.animation.rotated_takes import rotate_animation
from ..state.selection import selected_targets
from ..state.settings import settings_of
from ..state.turns import chosen_turn
from .base import Result
from .conversion import KeepOperator
from .turning import TurnOperator

_LINE_ITEMS = [
    ("PARENT", "On Parent", "The line travels and turns with the parent, from where it is now"),
    ("WORLD", "In World", "The line stays where it is, whatever the parent does"),
]


class TakeOperator(TurnOperator):
    """A turn with a range of frames, which is the scene's unless it is given."""

    frame_start: IntProperty(
        name="Start", description="The first frame of the turn", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="The last frame of the turn", options={"SKIP_SAVE"}
    )

    def take_settings(self, context: Context) -> None:
        super().take_settings(context)
        self.fill_from(settings_of(context).turn, ["angle"])

    def fill_range(self, context: Context) -> None:
        scene = context.scene
        start, end = key_times(np.array([scene.frame_start, scene.frame_end]))
        self.fill(frame_start=round(start), frame_end=round(end))

    def draw_range(self, layout: UILayout) -> None:
        column = layout.column(align=True)
        column.prop(self, "frame_start", text="Frame Start")
        column.prop(self, "frame_end")


class GIMBAL_KIT_OT_orbit(TakeOperator):
    """Key the selected objects or bones to turn about the axis over a range of frames"""

    bl_idname = "gimbal_kit.orbit"
    bl_label = "Key Orbit"

    angle: FloatProperty(
        name="Angle",
        description="The whole turn, which may be many times round",
        subtype="ANGLE",
        default=tau,
        step=100,
        precision=5,
        options={"SKIP_SAVE"},
    )
    line: EnumProperty(name="Line", description="What the line belongs to", items=_LINE_ITEMS)
    easing: EnumProperty(
        name="Speed",
        description="How the speed changes along the way",
        items=[
            ("CONSTANT", "Constant", "The same speed throughout"),
            ("EASED", "Eased", "Start and stop gently"),
        ],
    )
    replace: BoolProperty(
        name="Replace Keys",
        description="Replace keys that are already in the range",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Result:
        self.take_settings(context)
        self.fill_range(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        super().draw(context)
        layout = self.split_layout()
        layout.row().prop(self, "line", expand=True)
        self.draw_range(layout)
        layout.row().prop(self, "easing", expand=True)
        layout.prop(self, "replace")

    def run(self, context: Context) -> None:
        self.fill_range(context)
        turn = chosen_turn(self, context)
        with self.progress(context) as progress:
            notes = orbit(
                selected_targets(context),
                turn.axis,
                self.angle,
                self.frame_start,
                self.frame_end,
                pivot=turn.pivot,
                space=turn.space,
                line=self.line,
                eased=self.easing == "EASED",
                replace=self.replace,
                progress=progress,
            )
        self.warn(notes)


class GIMBAL_KIT_OT_rotate_animation(TakeOperator, KeepOperator):
    """Turn the whole animation of the selected objects or bones about the axis"""

    bl_idname = "gimbal_kit.rotate_animation"
    bl_label = "Rotate Animation"

    line: EnumProperty(
        name="Line", description="What the line belongs to", items=_LINE_ITEMS, default="WORLD"
    )
    use_range: BoolProperty(
        name="Only a Range",
        description="Turn a range of frames, and leave the rest as it is",
        options={"SKIP_SAVE"},
    )

    def draw(self, context: Context) -> None:
        super().draw(context)
        layout = self.split_layout()
        layout.row().prop(self, "line", expand=True)
        layout.prop(self, "use_range")
        if self.use_range:
            self.draw_range(layout)
        self.draw_keep(layout)

    def run(self, context: Context) -> None:
        # A caller that names a frame means a range.
        is_named = any(map(self.properties.is_property_set, ("frame_start", "frame_end")))
        self.fill(use_range=is_named)
        self.fill_range(context)
        turn = chosen_turn(self, context)
        with self.progress(context) as progress:
            notes = rotate_animation(
                selected_targets(context),
                turn.axis,
                self.angle,
                pivot=turn.pivot,
                space=turn.space,
                line=self.line,
                frame_start=self.frame_start if self.use_range else None,
                frame_end=self.frame_end if self.use_range else None,
                keep=self.keep,
                tolerance=self.tolerance,
                progress=progress,
            )
        self.warn(notes)


CLASSES = (GIMBAL_KIT_OT_orbit, GIMBAL_KIT_OT_rotate_animation)
