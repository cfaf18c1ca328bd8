"""Put a hinge on the chosen line."""

import bpy
from bpy.types import Context, SpaceView3D

from ..scene.animation.hinges import add_hinge
from ..scene.obstacles import active_constraints
from ..scene.targets import label
from ..state.selection import has_selection
from ..state.turns import chosen_turn
from .turning import AxisOperator


class GIMBAL_KIT_OT_add_hinge(AxisOperator):
    """Hang the selected objects on an Empty, whose Z rotation turns them about the axis"""

    bl_idname = "gimbal_kit.add_hinge"
    bl_label = "Add Hinge"

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if context.mode == "POSE":
            return "A hinge is for objects: leave Pose Mode first"
        return None if has_selection(context) else "Select an object"

    def run(self, context: Context) -> None:
        direction, pivot = chosen_turn(self, context).for_active(context)
        objects = list(context.selected_objects or ())
        hinge = add_hinge(objects, direction, pivot)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for obj in objects:
            obj.select_set(False)
        view = context.space_data
        if isinstance(view, SpaceView3D) and view.local_view:
            hinge.local_view_set(view, True)
        hinge.select_set(True)
        context.view_layer.objects.active = hinge
        self.report({"INFO"}, f'Turn or key the Z rotation of "{hinge.name}"')
        constrained = [obj for obj in objects if active_constraints(obj)]
        self.warn([f"The constraints of {label(obj)} act after the hinge" for obj in constrained])


CLASSES = (GIMBAL_KIT_OT_add_hinge,)
