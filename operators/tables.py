"""Export and import tables of poses."""

import textwrap
from dataclasses import fields
from typing import Protocol, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, UILayout
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..core import RotationError
from ..core.tables.mapping import (
    CHOICES,
    HELP,
    LAYOUTS,
    AmbiguousTableError,
    TableMapping,
    spelled_out,
)
from ..scene.animation.progress import Progress
from ..scene.files import absolute
from ..scene.tables.exporting import export_table
from ..scene.tables.importing import column_suggestions, import_table
from ..scene.tables.report import ImportReport
from ..state.convention_properties import (
    FORM_ITEMS,
    ConventionChoice,
    ConventionProperties,
    chosen_convention,
)
from ..state.live_fields import space_property
from ..state.selection import active_target, is_editing, selected_targets
from ..state.settings import settings_of
from .base import ConventionOperator, Result

_MAPPING_NAMES = [field.name for field in fields(TableMapping)]
_DIALOG_GROUPS = (
    (
        "file_layout",
        "rotation_columns",
        "form",
        "angle_unit",
        "inverted",
        "zero_first",
        "short_way",
    ),
    ("time_column", "time_unit", "rate"),
    ("position", "position_columns", "length_unit"),
    ("name_column", "replace"),
)
# In pixels.
_DIALOG_WIDTH = 460
_MARGIN = 40
_LETTER_WIDTH = 6


class _TableOperator(ConventionOperator):
    as_camera: BoolProperty(
        name="As Camera", description="Use a camera's axes, as for an Empty that stands in for one"
    )

    def take_settings(self, context: Context) -> None:
        """A table is for another program, so the target's own channels are no default for it."""
        settings = settings_of(context)
        if settings.order == "OWN":
            self.fill(order="XYZ")
        if not settings.is_property_set(space_property(active_target(context))):
            self.fill(space="WORLD")
        super().take_settings(context)

    def draw_convention(self, layout: UILayout) -> None:
        super().draw_convention(layout)
        if self.preset != "NONE":
            layout.prop(self, "as_camera")


class GIMBAL_KIT_OT_export_table(_TableOperator, ExportHelper):
    """Save the selection's rotations, and positions too, over a range of frames as a CSV table"""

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
    position: BoolProperty(
        name="Position", description="Add the position, in the application's axes and unit"
    )
    seconds: BoolProperty(name="Seconds", description="Add the time since the first frame")
    wrap: BoolProperty(
        name="Wrap Angles", description="Keep angles within one turn, as a controller takes them"
    )

    def invoke(self, context: Context, event: Event) -> Result:  # pyright: ignore
        self.take_settings(context)
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        return ExportHelper.invoke(self, context, event)  # pyright: ignore

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        column = layout.column(align=True)
        column.prop(self, "frame_start")
        column.prop(self, "frame_end")
        for name in ("form", "position", "seconds", "wrap"):
            layout.prop(self, name)
        self.draw_convention(layout)

    def run(self, context: Context) -> None:
        self.fill_from(context.scene, ["frame_start", "frame_end"])
        with self.progress(context) as progress:
            rows = export_table(
                selected_targets(context),
                self.properties.filepath,
                chosen_convention(self, context),
                frames=range(self.frame_start, self.frame_end + 1),
                form=self.form,
                position=self.position,
                seconds=self.seconds,
                wrap=self.wrap,
                as_camera=self.as_camera,
                progress=progress,
                **self.where,
            )
        left_out = "" if self.position else ", without positions"
        self.report({"INFO"}, f"Exported {rows:,} rows{left_out}")


class _FileChoice(ConventionChoice, Protocol):
    filepath: str
    file_layout: str


def _choice_items(name: str) -> list[tuple[str, str, str]]:
    items = [("AUTO", "Automatic", "As the file states; where that leaves doubt, you are asked")]
    for choice in CHOICES[name]:
        label = LAYOUTS[choice].label if name == "file_layout" else spelled_out(choice)
        items.append((choice, label, ""))
    return items


def _enum_choice(name: str) -> object:
    return EnumProperty(name=spelled_out(name), description=HELP[name], items=_choice_items(name))


def _kept_in_presets(name: str) -> object:
    """One of the convention's properties, without the flag that keeps it out of saved presets."""
    declared = ConventionProperties.__annotations__[name]
    return declared.function(**declared.keywords | {"options": set()})


def _column_choice(choice: str) -> object:
    def search(properties: object, context: Context, _typed: str) -> list[str]:
        chosen = cast(_FileChoice, properties)
        convention = chosen_convention(chosen, context)
        try:
            return column_suggestions(chosen.filepath, convention, chosen.file_layout, choice)
        except RotationError:
            return []

    return StringProperty(name=spelled_out(choice), description=HELP[choice], search=search)


class GIMBAL_KIT_OT_import_table(_TableOperator, ImportHelper):
    """Key the selection, or whatever the rows name, from a table or log of rotations or poses"""

    bl_idname = "gimbal_kit.import_table"
    bl_label = "Import Rotation Table"
    bl_options = {"UNDO", "PRESET"}

    filter_glob: StringProperty(default="*.csv;*.tsv;*.txt;*.log;*.chan;*.dat", options={"HIDDEN"})
    file_layout: _enum_choice("file_layout")
    form: _enum_choice("form")
    angle_unit: _enum_choice("angle_unit")
    time_unit: _enum_choice("time_unit")
    length_unit: _enum_choice("length_unit")
    rotation_columns: _column_choice("rotation_columns")
    position_columns: _column_choice("position_columns")
    time_column: _column_choice("time_column")
    name_column: _column_choice("name_column")
    rate: FloatProperty(name="Rate", description=HELP["rate"], min=0)
    inverted: BoolProperty(name="Inverted", description=HELP["inverted"])
    zero_first: BoolProperty(name="First Row as Zero", description=HELP["zero_first"])
    short_way: BoolProperty(name="Always Short Way", description=HELP["short_way"])
    position: BoolProperty(name="Position", description="Key the table's positions too")
    replace: BoolProperty(
        name="Replace Keys",
        description="Replace keys that are already in the table's range",
        options={"SKIP_SAVE"},
    )
    unit: EnumProperty(
        description="For scripts: the unit of angles whose header states none",
        items=_choice_items("angle_unit"),
        options={"HIDDEN", "SKIP_SAVE"},
    )
    refusal: StringProperty(
        description="Why the last attempt failed, for the dialog", options={"HIDDEN", "SKIP_SAVE"}
    )
    preset: _kept_in_presets("preset")
    order: _kept_in_presets("order")
    intrinsic: _kept_in_presets("intrinsic")
    clockwise: _kept_in_presets("clockwise")

    _is_interactive = False
    _previewed: tuple[object, ImportReport | RotationError] | None = None

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return "Leave Edit Mode first" if is_editing(context) else None

    def invoke(self, context: Context, event: Event) -> Result:  # pyright: ignore
        # Blender offers the last import's choices, but they were made for another file.
        for name in (*_MAPPING_NAMES, "as_camera"):
            if not self.properties.is_property_set(name):
                self.properties.property_unset(name)
        self.take_settings(context)
        self._is_interactive = True
        if self.properties.is_property_set("filepath"):
            manager = context.window_manager
            return manager.invoke_props_dialog(self, width=_DIALOG_WIDTH, confirm_text="Import")
        return ImportHelper.invoke(self, context, event)  # pyright: ignore

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        outcome = self._preview(context)
        if isinstance(outcome, ImportReport):
            _draw_text(layout, context, [self.refusal], alert=True)
            _draw_text(layout, context, outcome.lines + outcome.notes)
        elif absolute(self.properties.filepath).is_file():
            _draw_text(layout, context, [str(outcome)], alert=True)

        self.draw_convention(layout)
        for names in _DIALOG_GROUPS:
            column = layout.column()
            for name in names:
                row = column.row()
                row.alert = isinstance(outcome, AmbiguousTableError) and outcome.choice == name
                row.active = self.position or name not in ("position_columns", "length_unit")
                if name.endswith("_columns"):  # the whole name does not fit the file browser
                    row.prop(self, name, text=name.partition("_")[0].title(), placeholder="Columns")
                else:
                    row.prop(self, name)

    def execute(self, context: Context) -> Result:
        if not self._is_interactive:
            return super().execute(context)
        try:
            self.run(context)
        except RotationError as error:
            # Ask in a dialog, so that the file and the choices so far are not lost.
            refusal = "" if isinstance(error, AmbiguousTableError) else str(error)
            chosen = self.as_keywords() | {"refusal": refusal}
            bpy.ops.gimbal_kit.import_table("INVOKE_DEFAULT", True, **chosen)  # pyright: ignore
            return {"CANCELLED"}
        return {"FINISHED"}

    def run(self, context: Context) -> None:
        with self.progress(context) as progress:
            report = self._import(context, progress=progress)
        self.report({"INFO"}, str(report))
        self.warn(report.notes)

    def _preview(self, context: Context) -> ImportReport | RotationError:
        """The dialog is drawn often, so the file is read again only after a change."""
        inputs = (self.as_keywords(), selected_targets(context))
        if self._previewed is None or self._previewed[0] != inputs:
            try:
                self._previewed = (inputs, self._import(context, preview=True))
            except RotationError as error:
                self._previewed = (inputs, error.with_traceback(None))
        return self._previewed[1]

    def _import(
        self, context: Context, *, preview: bool = False, progress: Progress | None = None
    ) -> ImportReport:
        return import_table(
            selected_targets(context) or None,
            self.properties.filepath,
            chosen_convention(self, context),
            mapping=TableMapping(**{name: getattr(self, name) for name in _MAPPING_NAMES}),
            position=self.position,
            unit=self.unit,
            replace=self.replace,
            as_camera=self.as_camera,
            preview=preview,
            progress=progress,
            **self.where,
        )


def _draw_text(layout: UILayout, context: Context, lines: list[str], alert: bool = False) -> None:
    """A box of text, wrapped by hand since Blender's labels do not wrap."""
    if not any(lines):
        return
    width = _DIALOG_WIDTH
    if context.area and context.area.type == "FILE_BROWSER":
        width = context.region.width / context.preferences.system.ui_scale
    letters = max(int((width - _MARGIN) / _LETTER_WIDTH), 1)
    column = layout.box().column(align=True)
    column.alert = alert
    for line in lines:
        for part in textwrap.wrap(line, letters):
            column.label(text=part, translate=False)


CLASSES = (GIMBAL_KIT_OT_export_table, GIMBAL_KIT_OT_import_table)
