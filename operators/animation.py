"""Convert animation, find the best order, and remove flips."""

from typing import Any

from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event

from ..core import RotationError
from ..core.orders import TAIT_BRYAN_ORDERS
from ..scene.animation.flips import remove_flips
from ..scene.conversion.converting import DEFAULT_TOLERANCE, TOLERANCES, convert_animation
from ..scene.conversion.ranking import rank_orders
from ..scene.evaluation import go_to
from ..state.rankings import current_risk, forget_rankings, keep_rankings
from ..state.selection import active_target, selected_targets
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


class GIMBAL_KIT_OT_find_best_order(SelectionOperator):
    """Rank the six Euler orders by how far the selection's animation stays from gimbal lock"""

    bl_idname = "gimbal_kit.find_best_order"
    bl_label = "Find Best Order"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        rankings = rank_orders(selected_targets(context))
        keep_rankings(settings_of(context), rankings)
        shown = next((r for r in rankings if r.target == active_target(context)), rankings[0])
        self.report(
            {"INFO"}, f'The best order for "{shown.target.name}" is {shown.orders[0].order}'
        )


class GIMBAL_KIT_OT_jump_to_worst_frame(SelectionOperator):
    """Go to the frame where the active object or bone is nearest to gimbal lock in its own order"""

    bl_idname = "gimbal_kit.jump_to_worst_frame"
    bl_label = "Jump to Worst Frame"
    bl_options = {"UNDO"}

    @classmethod
    def problem(cls, context: Context) -> str | None:
        try:
            current_risk(settings_of(context), active_target(context))
        except RotationError as error:
            return str(error)
        return None

    def run(self, context: Context) -> None:
        frame = current_risk(settings_of(context), active_target(context)).frame
        go_to(frame if context.scene.show_subframe else round(frame))


class GIMBAL_KIT_OT_remove_flips(SelectionOperator):
    """Remove jumps of 180 and 360 degrees from the selection's Euler curves. Keyed spins stay"""

    bl_idname = "gimbal_kit.remove_flips"
    bl_label = "Remove Euler Flips"

    def run(self, context: Context) -> None:
        count = remove_flips(selected_targets(context))
        self.report(
            {"INFO"}, f"Removed {count} flip(s)" if count else "Found no flips in Euler curves"
        )


CLASSES = (
    GIMBAL_KIT_OT_convert_animation,
    GIMBAL_KIT_OT_find_best_order,
    GIMBAL_KIT_OT_jump_to_worst_frame,
    GIMBAL_KIT_OT_remove_flips,
)
