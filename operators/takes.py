"""Turns that are keyed over a range of frames."""

from math import tau

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ..scene.animation.orbit import orbit
from ..state.selection import selected_targets
from ..state.turns import chosen_turn
from .base import Result
from .turning import TurnOperator


class GIMBAL_KIT_OT_orbit(TurnOperator):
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
    )
    frame_start: IntProperty(
        name="Start", description="The frame where the turn begins", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="End", description="The frame where the turn is complete", options={"SKIP_SAVE"}
    )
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
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        column = layout.column(align=True)
        column.prop(self, "frame_start", text="Frame Start")
        column.prop(self, "frame_end")
        layout.row().prop(self, "easing", expand=True)
        layout.prop(self, "replace")
        super().draw(context)

    def run(self, context: Context) -> None:
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        turn = chosen_turn(self, context)
        notes = orbit(
            selected_targets(context),
            turn.axis,
            self.angle,
            self.frame_start,
            self.frame_end,
            pivot=turn.pivot,
            space=turn.space,
            eased=self.easing == "EASED",
            replace=self.replace,
        )
        self.warn(notes)


CLASSES = (GIMBAL_KIT_OT_orbit,)
