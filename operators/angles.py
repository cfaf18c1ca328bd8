"""Set, copy and paste rotations."""

from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ..core import RotationError
from ..core.copying import text_from_values
from ..scene.conventions import read_values, write_text, write_values
from ..state.convention_properties import FORM_ITEMS, chosen_convention
from ..state.live_fields import reading
from ..state.selection import active_target, selected_targets
from ..state.settings import settings_of
from .base import ConventionOperator, Result


class GIMBAL_KIT_OT_set_angles(ConventionOperator):
    """Give the selected objects or bones these Euler angles"""

    bl_idname = "gimbal_kit.set_angles"
    bl_label = "Set Euler Angles"

    angles: FloatVectorProperty(
        name="Angles",
        description="The three angles, in the order of the panel's fields",
        unit="ROTATION",
        step=100,
        precision=5,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Result:
        settings = settings_of(context)
        if chosen_convention(settings, context).has_angles:
            self.fill(angles=settings.angles)
        else:
            self.fill(preset="NONE")
        self.take_settings(context)
        return context.window_manager.invoke_props_dialog(self)

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        column = layout.column(align=True)
        for index, name in enumerate(list(chosen_convention(self, context).fields)[:3]):
            column.prop(self, "angles", index=index, text=name)
        self.draw_convention(layout)

    def run(self, context: Context) -> None:
        convention = chosen_convention(self, context)
        if len(convention.fields) != 3:
            raise RotationError(
                f"{convention.label} has no three angles; paste its numbers instead"
            )
        values = abs(convention.factors) * self.angles
        self.warn(write_values(selected_targets(context), convention, values, **self.where))


class ClipboardOperator(ConventionOperator):
    form: EnumProperty(
        name="Form",
        description="What to copy, and how to read bare numbers",
        items=FORM_ITEMS,
        options={"SKIP_SAVE"},
    )
    position: BoolProperty(
        name="Position",
        description="Take the position too, in the application's axes and unit of length",
        options={"SKIP_SAVE"},
    )

    def take_settings(self, context: Context) -> None:
        super().take_settings(context)
        settings = settings_of(context)
        self.fill(form=settings.form, position=settings.copy_position)


class GIMBAL_KIT_OT_copy_angles(ClipboardOperator):
    """Copy the active object's or bone's rotation as text that the chosen application accepts"""

    bl_idname = "gimbal_kit.copy_angles"
    bl_label = "Copy Rotation as Text"
    bl_options = set()  # nothing in the file changes

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None if active_target(context) else "Make an object or bone active"

    def run(self, context: Context) -> None:
        target = active_target(context)
        assert target is not None
        convention = chosen_convention(self, context).in_form(self.form)
        values, position = read_values(target, convention, position=self.position, **self.where)
        if self.options.is_invoke and self.form == "ANGLES":
            shown = reading(settings_of(context), context)
            if (shown.convention.key, shown.space.name) == (convention.key, self.space):
                values = shown.values  # as typed, whole turns included
        text = text_from_values(convention, values, position)
        context.window_manager.clipboard = text
        self.report({"INFO"}, f"Copied {' '.join(text.split())}")


class GIMBAL_KIT_OT_paste_angles(ClipboardOperator):
    """Give the selection the angles, quaternion, axis-angle or matrix on the clipboard"""

    bl_idname = "gimbal_kit.paste_angles"
    bl_label = "Paste Rotation from Text"

    text: StringProperty(
        name="Text", description="What to read in place of the clipboard", options={"SKIP_SAVE"}
    )
    transpose: BoolProperty(
        name="Transpose",
        description="Swap the rows and columns of a matrix that does not name its application",
        options={"SKIP_SAVE"},
    )

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        for name in ("position", "transpose", "form"):
            layout.prop(self, name)
        self.draw_convention(layout)

    def run(self, context: Context) -> None:
        self.fill(text=context.window_manager.clipboard)
        read_as, notes = write_text(
            selected_targets(context),
            self.text,
            chosen_convention(self, context),
            form=self.form,
            position=self.position,
            transpose=self.transpose,
            **self.where,
        )
        space = UILayout.enum_item_name(self.properties, "space", self.space)
        self.report({"INFO"}, f"Read as {read_as} (space: {space})")
        self.warn(notes)


CLASSES = (GIMBAL_KIT_OT_set_angles, GIMBAL_KIT_OT_copy_angles, GIMBAL_KIT_OT_paste_angles)
