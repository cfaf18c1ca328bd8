"""The commands on whole animations, and tables."""

from bpy.types import Context

from .sidebar import SidebarPanel


class GIMBAL_KIT_PT_animation(SidebarPanel):
    bl_label = "Animation"

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        column = self.layout.column(align=True)
        column.operator("gimbal_kit.convert_animation")
        row = column.row(align=True)
        row.operator("gimbal_kit.remove_flips", text="Remove Flips")
        row.operator("gimbal_kit.key_angles")


class GIMBAL_KIT_PT_tables(SidebarPanel):
    bl_label = "Tables"
    bl_parent_id = "GIMBAL_KIT_PT_animation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        row = self.layout.row(align=True)
        row.operator("gimbal_kit.export_table", text="Export", icon="EXPORT")
        row.operator("gimbal_kit.import_table", text="Import", icon="IMPORT")


CLASSES = (GIMBAL_KIT_PT_animation, GIMBAL_KIT_PT_tables)
