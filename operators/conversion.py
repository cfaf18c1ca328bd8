"""Convert the rotation mode."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event

from ..core.orders import TAIT_BRYAN_ORDERS
from ..scene.conversion.converting import DEFAULT_TOLERANCE, TOLERANCES, convert_animation
from ..state.rankings import forget_rankings
from ..state.selection import selected_targets
from ..state.settings import settings_of
from .base import Result, SelectionOperator


class GIMBAL_KIT_OT_convert_animation(SelectionOperator):
    """Change the rotation mode of the selection and of all its actions, keeping the motion"""

    bl_idname = "gimbal_kit.convert_animation"
    bl_label = "Convert Animation"

    mode: EnumProperty(
        name="Mode",
        description="The rotation mode to convert to",
        items=[
            ("BEST", "Best Order", "Each to its own safest Euler order, unless it is safe already"),
            ("QUATERNION", "Quaternion", "No gimbal lock"),
            *(
                (order, f"{order} Euler", f"Euler angles in order {order}")
                for order in TAIT_BRYAN_ORDERS
            ),
            ("AXIS_ANGLE", "Axis Angle", "An angle about an axis"),
        ],
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far the motion may differ, on frames and between them",
        subtype="ANGLE",
        default=DEFAULT_TOLERANCE,
        min=TOLERANCES[0],
        max=TOLERANCES[1],
        precision=3,
        step=1,
    )

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Convert")

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "mode")
        layout.prop(self, "tolerance")

    def run(self, context: Context) -> None:
        manager: Any = context.window_manager
        manager.progress_begin(0, 1)
        try:
            report = convert_animation(
                selected_targets(context),
                self.mode,
                tolerance=self.tolerance,
                progress=manager.progress_update,
            )
        finally:
            manager.progress_end()
        self.warn(report.warnings)
        self.report({"WARNING" if report.skipped else "INFO"}, report.summary)
        if report.converted:
            forget_rankings(settings_of(context))


CLASSES = (GIMBAL_KIT_OT_convert_animation,)
