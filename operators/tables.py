"""Export and import tables of rotations."""

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..scene.tables.exporting import export_table
from ..scene.tables.importing import import_table
from ..state.convention_properties import FORM_ITEMS, chosen_convention
from ..state.selection import is_editing, selected_targets
from .base import ConventionOperator, Result


class GIMBAL_KIT_OT_export_table(ConventionOperator, ExportHelper):
    """Save the selection's rotations over a range of frames as a CSV table"""

    bl_idname = "gimbal_kit.export_table"
    bl_label = "Export Rotation Table"
    bl_options = set()  # nothing in the file changes

    filename_ext = ".csv"
    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    form: EnumProperty(name="Form", description="What the columns hold", items=FORM_ITEMS[:2])
    frame_start: IntProperty(
        name="Frame Start", description="The first frame", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(name="End", description="The last frame", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:  # pyright: ignore
        self.take_settings(context)
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        return ExportHelper.invoke(self, context, event)  # pyright: ignore

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        column = layout.column(align=True)
        column.prop(self, "frame_start")
        column.prop(self, "frame_end")
        layout.prop(self, "form")
        self.draw_convention(layout)

    def run(self, context: Context) -> None:
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        rows = export_table(
            selected_targets(context),
            self.properties.filepath,
            chosen_convention(self, context),
            frames=range(self.frame_start, self.frame_end + 1),
            form=self.form,
            **self.where,
        )
        self.report({"INFO"}, f"Exported {rows:,} rows")


class GIMBAL_KIT_OT_import_table(ConventionOperator, ImportHelper):
    """Key the selection, or whatever the rows name, from a CSV table of angles or quaternions"""

    bl_idname = "gimbal_kit.import_table"
    bl_label = "Import Rotation Table"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.csv;*.tsv;*.txt;*.log", options={"HIDDEN"})
    unit: EnumProperty(
        name="Unit",
        description="The unit of angles whose header states none",
        items=[
            ("AUTO", "Automatic", "The application's unit, or degrees where that is beyond doubt"),
            ("DEGREES", "Degrees", "360 to a turn"),
            ("RADIANS", "Radians", "Two pi to a turn"),
        ],
    )
    replace: BoolProperty(
        name="Replace Keys",
        description="Replace rotation keys that are already in the table's range",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return "Leave Edit Mode first" if is_editing(context) else None

    def invoke(self, context: Context, event: Event) -> Result:  # pyright: ignore
        self.take_settings(context)
        return ImportHelper.invoke(self, context, event)  # pyright: ignore

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "replace")
        layout.label(text="Where the table does not say")
        layout.prop(self, "unit")
        self.draw_convention(layout)

    def run(self, context: Context) -> None:
        report = import_table(
            selected_targets(context) or None,
            self.properties.filepath,
            chosen_convention(self, context),
            unit=self.unit,
            replace=self.replace,
            **self.where,
        )
        self.report({"INFO"}, str(report))
        self.warn(report.notes)


CLASSES = (GIMBAL_KIT_OT_export_table, GIMBAL_KIT_OT_import_table)
