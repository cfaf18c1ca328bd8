"""Find the best order, and remove flips."""

from bpy.types import Context

from ..scene.animation.flips import remove_flips
from ..state.selection import selected_targets
from . import lock
from .base import SelectionOperator


class GIMBAL_KIT_OT_remove_flips(SelectionOperator):
    """Remove jumps of 180 and 360 degrees from the selection's Euler curves. Keyed spins stay"""

    bl_idname = "gimbal_kit.remove_flips"
    bl_label = "Remove Flips (Euler Filter)"

    def run(self, context: Context) -> None:
        count = remove_flips(selected_targets(context))
        self.report(
            {"INFO"}, f"Removed {count} flip(s)" if count else "Found no flips in Euler curves"
        )


CLASSES = (*lock.CLASSES, GIMBAL_KIT_OT_remove_flips)
