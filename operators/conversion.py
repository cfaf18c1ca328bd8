"""Convert the rotation mode."""

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event

from ..core.orders import TAIT_BRYAN_ORDERS
from ..scene.conversion.converting import DEFAULT_TOLERANCE, TOLERANCES, convert_animation
from ..state.convention_properties import KEEP_ITEMS
from ..state.selection import animated_targets
from .base import Result, SelectionOperator

_MODE_ITEMS = [
    ("BEST", "Best Order", "Each to its own safest Euler order, unless it is safe already"),
    ("QUATERNION", "Quaternion", "No gimbal lock"),
    *((order, f"{order} Euler", f"Euler angles in order {order}") for order in TAIT_BRYAN_ORDERS),
    ("AXIS_ANGLE", "Axis Angle", "An angle about an axis"),
]


class GIMBAL_KIT_OT_convert_animation(SelectionOperator):
    """Change the rotation mode or order of the selection, and of all its actions"""

    bl_idname = "gimbal_kit.convert_animation"
    bl_label = "Convert Rotation Mode"

    mode: EnumProperty(
        name="Mode", description="The rotation mode to convert to", items=_MODE_ITEMS
    )
    keep: EnumProperty(
        name="Keep", description="What stays as it is", items=KEEP_ITEMS, options={"SKIP_SAVE"}
    )
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far what is seen may differ, on frames and between them",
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
        layout.prop(self, "keep", expand=True)
        row = layout.row()
        row.active = self.keep == "MOTION"
        row.prop(self, "tolerance")

    def run(self, context: Context) -> None:
        with self.progress(context) as progress:
            report = convert_animation(
                animated_targets(context),
                self.mode,
                keep=self.keep,
                tolerance=self.tolerance,
                progress=progress,
            )
        self.warn(report.warnings)
        self.report({"WARNING" if report.skipped else "INFO"}, report.summary)


CLASSES = (GIMBAL_KIT_OT_convert_animation,)
