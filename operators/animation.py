"""Find the best order, and remove flips."""

from bpy.types import Context

from ..core import RotationError
from ..scene.animation.flips import remove_flips
from ..scene.conversion.ranking import rank_orders
from ..scene.evaluation import go_to
from ..state.rankings import current_risk, keep_rankings
from ..state.selection import active_target, selected_targets
from ..state.settings import settings_of
from .base import SelectionOperator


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
    GIMBAL_KIT_OT_find_best_order,
    GIMBAL_KIT_OT_jump_to_worst_frame,
    GIMBAL_KIT_OT_remove_flips,
)
