"""The dial on the axis: Blender's own gizmo, which starts the drag operator."""

from typing import Any

from bpy.types import Context, GizmoGroup
from mathutils import Matrix, Vector

from ..operators.dial import GIMBAL_KIT_OT_turn_dial
from ..state.settings import settings_of
from .previews import current_axis


class GIMBAL_KIT_GGT_dial(GizmoGroup):
    bl_label = "Axis Dial"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return settings_of(context).show_dial and not GIMBAL_KIT_OT_turn_dial.problem(context)

    def setup(self, context: Context) -> None:
        dial: Any = self.gizmos.new("GIZMO_GT_dial_3d")
        dial.target_set_operator(GIMBAL_KIT_OT_turn_dial.bl_idname)
        dial.line_width, dial.scale_basis = 3, 1.1
        dial.alpha, dial.alpha_highlight = 0.8, 1
        dial.use_draw_modal = True

    def draw_prepare(self, context: Any) -> None:
        dial, axis = self.gizmos[0], current_axis(context)
        dial.hide = isinstance(axis, str)
        if not isinstance(axis, str):
            theme = context.preferences.themes[0].user_interface
            dial.color, dial.color_highlight = theme.gizmo_primary, theme.gizmo_hi
            facing = Vector(axis.direction.tolist()).to_track_quat("Z", "Y")
            dial.matrix_basis = Matrix.LocRotScale(axis.pivot.tolist(), facing, None)


CLASSES = (GIMBAL_KIT_GGT_dial,)
