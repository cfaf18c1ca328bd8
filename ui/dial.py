"""The dial on the axis: Blender's own gizmo, which starts the drag operator."""

from bpy.types import Context, GizmoGroup
from mathutils import Matrix, Vector

from ..operators.dial import GIMBAL_KIT_OT_turn_dial
from ..state.settings import settings_of
from .previews import current_axis

RADIUS = 1.1  # in gizmo sizes, so that it clears Blender's own gizmo


class GIMBAL_KIT_GGT_dial(GizmoGroup):
    bl_label = "Axis Dial"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return settings_of(context).show_dial and not GIMBAL_KIT_OT_turn_dial.problem(context)

    def setup(self, context: Context) -> None:
        dial = self.gizmos.new("GIZMO_GT_dial_3d")
        dial.target_set_operator(GIMBAL_KIT_OT_turn_dial.bl_idname)
        dial.line_width = 3
        dial.scale_basis = RADIUS
        dial.alpha = 0.8
        dial.alpha_highlight = 1
        dial.use_draw_modal = True

    def draw_prepare(self, context: Context) -> None:
        dial = self.gizmos[0]
        axis = current_axis(context)
        dial.hide = isinstance(axis, str)
        if not isinstance(axis, str):
            theme = context.preferences.themes[0].user_interface
            dial.color = theme.gizmo_primary
            dial.color_highlight = theme.gizmo_hi
            facing = Vector(axis.direction.tolist()).to_track_quat("Z", "Y")
            dial.matrix_basis = Matrix.LocRotScale(axis.centre.tolist(), facing, None)


CLASSES = (GIMBAL_KIT_GGT_dial,)
