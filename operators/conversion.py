"""Convert the rotation mode."""

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event, UILayout

from ..core.orders import TAIT_BRYAN_ORDERS
from ..scene.animation.judging import DEFAULT_TOLERANCE, TOLERANCES
from ..scene.conversion.converting import convert_animation
from ..scene.conversion.ranking import with_twin
from ..scene.targets import Target
from ..state.convention_properties import KEEP_ITEMS
from ..state.selection import animated_targets
from ..state.settings import settings_of
from .base import ActiveOperator, Result, SelectionOperator

_ORDER_ITEMS = [
    (order, f"{order} Euler", f"Euler angles in order {order}") for order in TAIT_BRYAN_ORDERS
]
_MODE_ITEMS = [
    ("BEST", "Best Order", "Each to its own safest Euler order, unless it is safe already"),
    ("QUATERNION", "Quaternion", "No gimbal lock"),
    *_ORDER_ITEMS,
    ("AXIS_ANGLE", "Axis Angle", "An angle about an axis"),
]


class KeepOperator(SelectionOperator):
    """An operator that rewrites keys, and keeps either the exact motion or the key poses."""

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

    def draw_keep(self, layout: UILayout) -> None:
        layout.row().prop(self, "keep", expand=True)
        row = layout.row()
        row.active = self.keep == "MOTION"
        row.prop(self, "tolerance")


class _ConversionOperator(KeepOperator):
    def convert(self, context: Context, targets: list[Target], mode: str) -> None:
        with self.progress(context) as progress:
            report = convert_animation(
                targets, mode, keep=self.keep, tolerance=self.tolerance, progress=progress
            )
        self.warn(report.warnings)
        self.report({"WARNING" if report.skipped else "INFO"}, report.summary)


class GIMBAL_KIT_OT_convert_animation(_ConversionOperator):
    """Change the rotation mode or order of the selection, and of all its actions"""

    bl_idname = "gimbal_kit.convert_animation"
    bl_label = "Convert Rotation Mode"

    mode: EnumProperty(
        name="Mode", description="The rotation mode to convert to", items=_MODE_ITEMS
    )

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Convert")

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "mode")
        self.draw_keep(layout)

    def run(self, context: Context) -> None:
        self.convert(context, animated_targets(context), self.mode)


class GIMBAL_KIT_OT_use_order(_ConversionOperator, ActiveOperator):
    """Convert the active object or bone to this order, and a left or right bone's other side too"""

    bl_idname = "gimbal_kit.use_order"
    bl_label = "Use Rotation Order"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    order: EnumProperty(
        name="Order", description="The Euler order to convert to", items=_ORDER_ITEMS
    )

    def take_settings(self, context: Context) -> None:
        self.fill(keep=settings_of(context).keep)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "order")
        self.draw_keep(layout)

    def run(self, context: Context) -> None:
        self.convert(context, with_twin(self.active(context)), self.order)


CLASSES = (GIMBAL_KIT_OT_convert_animation, GIMBAL_KIT_OT_use_order)
