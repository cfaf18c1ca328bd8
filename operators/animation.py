"""Remove flips, and key the panel's angles."""

from contextlib import suppress

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ..core import RotationError
from ..scene.animation.angle_keys import key_angles
from ..scene.animation.flips import remove_flips
from ..state.convention_properties import chosen_convention
from ..state.live_fields import reading
from ..state.selection import animated_targets
from ..state.settings import settings_of
from .base import NOTES_SHOWN, ActiveOperator, ConventionOperator, Result, SelectionOperator


class GIMBAL_KIT_OT_remove_flips(SelectionOperator):
    """Remove flips from the selection's Euler and quaternion curves, but not spins"""

    bl_idname = "gimbal_kit.remove_flips"
    bl_label = "Remove Flips (Euler Filter)"

    always: BoolProperty(
        name="Always the Short Way",
        description="Take the short way from each key to the next, which removes spins too",
        options={"SKIP_SAVE"},
    )
    doubtful: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # lines for the redo panel

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        self.layout.prop(self, "always")
        column = self.layout.column(align=True)
        for line in self.doubtful.splitlines():
            where, _, what = line.rpartition(" takes ")
            column.label(text=where, icon="QUESTION", translate=False)
            column.label(text=f"takes {what}", icon="BLANK1")

    def run(self, context: Context) -> None:
        with self.progress(context) as progress:
            report = remove_flips(animated_targets(context), always=self.always, progress=progress)
        self.doubtful = "\n".join(report.doubtful[:NOTES_SHOWN])
        self.warn(report.notes + report.doubtful)
        parts = [f"Removed {report} flip(s)"]
        if report.notes:
            parts.append(report.notes[0])
        if report.doubtful:
            parts.append('Some jumps may be meant; "Always the Short Way" removes them too')
        self.report({"WARNING" if report.notes else "INFO"}, ". ".join(parts))


class GIMBAL_KIT_OT_key_angles(ConventionOperator, ActiveOperator):
    """Key the active target's angles or twist as smooth curves on custom properties"""

    bl_idname = "gimbal_kit.key_angles"
    bl_label = "Key Angles"

    what: EnumProperty(
        name="Key",
        description="Which angles to key",
        items=[
            ("ANGLES", "Angles", "The three Euler angles"),
            *((f"TWIST_{axis}", f"Twist {axis}", f"Twist about its own {axis}") for axis in "XYZ"),
        ],
    )
    frame_start: IntProperty(
        name="First Frame", description="The scene's, unless it is set", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(
        name="Last Frame", description="The scene's, unless it is set", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> Result:
        self.take_settings(context)
        self.fill(frame_start=context.scene.frame_start, frame_end=context.scene.frame_end)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Key")

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        layout.prop(self, "what")
        column = layout.column(align=True)
        column.prop(self, "frame_start")
        column.prop(self, "frame_end")
        if self.what == "ANGLES":
            self.draw_convention(layout)
        else:
            self.draw_space(layout)

    def run(self, context: Context) -> None:
        self.fill(frame_start=context.scene.frame_start, frame_end=context.scene.frame_end)
        if self.frame_end < self.frame_start:
            raise RotationError("The last frame is before the first")
        convention = chosen_convention(self, context)
        start = None
        if self.options.is_invoke and convention.has_angles:
            with suppress(RotationError):  # the panel may have nothing to show
                shown = reading(settings_of(context), context)
                if shown.convention.key == convention.key:
                    start = shown.values
        with self.progress(context) as progress:
            paths = key_angles(
                self.active(context),
                range(self.frame_start, self.frame_end + 1),
                convention if self.what == "ANGLES" else self.what,
                start=start,
                progress=progress,
                **self.where,
            )
        self.report({"INFO"}, f"Keyed {', '.join(paths)}")


CLASSES = (GIMBAL_KIT_OT_remove_flips, GIMBAL_KIT_OT_key_angles)
