"""The active target's rotation: the live fields, their convention, and other forms."""

from typing import Any

import numpy as np
from bpy.types import Context, PoseBone

from ..core import EulerAngles, RotationError, swing_twist
from ..core.conventions import Convention
from ..core.euler import FLOAT32_LOCK
from ..core.presets import PRESETS
from ..scene.obstacles import why_not_posable
from ..state import live_fields
from ..state.convention_properties import chosen_convention
from ..state.fields import Reading, distortions, lock_nearness
from ..state.selection import active_target
from ..state.settings import settings_of
from .sidebar import SidebarPanel, angle_text, number_text, paragraph


class GIMBAL_KIT_PT_rotation(SidebarPanel):
    bl_label = "Rotation"

    def draw(self, context: Context) -> None:
        layout, settings, target = self.layout, settings_of(context), active_target(context)
        assert layout is not None
        is_bone = isinstance(target, PoseBone)
        shown, problem = None, ""
        try:
            shown = live_fields.reading(settings, context)
        except RotationError as error:
            problem = str(error)
        row = layout.row()
        if target:
            row.label(
                text=target.name, icon="BONE_DATA" if is_bone else "OBJECT_DATA", translate=False
            )
        else:
            row.label(text=problem, icon="INFO")
        if shown and (found := distortions(shown.target)):
            row = row.row()
            row.alignment, row.active = "RIGHT", False
            row.label(text=", ".join(found))

        convention = chosen_convention(settings, context)
        obstacle = why_not_posable(target) if target else None
        column = layout.column(align=True)
        column.enabled = shown is not None and obstacle is None
        _draw_fields(column, settings, convention)
        if convention.form == "EULER":
            _draw_meter(layout, context, shown)

        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(settings, "preset", text="")
        if settings.preset == "NONE":
            row.prop(settings, "order", text="")
        space = "bone_space" if is_bone else "object_space"
        column.prop(settings, space, text="")
        if getattr(settings, space) == "OBJECT":
            column.prop(settings, "reference", text="")
        layout.label(text=_meaning(convention))

        row = layout.row(align=True)
        row.prop(settings, "form", text="")
        row.operator("gimbal_kit.copy_angles", text="", icon="COPYDOWN")
        row.operator("gimbal_kit.paste_angles", text="", icon="PASTEDOWN")

        # Notes come last, so that nothing under the mouse moves when one appears.
        if target and problem:
            paragraph(layout, context, problem, "INFO")
        if obstacle:
            paragraph(layout, context, f"It {obstacle}", "LOCKED")
        elif shown and (note := live_fields.note(settings, shown)):
            paragraph(layout, context, note, "ERROR")


class GIMBAL_KIT_PT_convention(SidebarPanel):
    bl_label = "Convention"
    bl_parent_id = "GIMBAL_KIT_PT_rotation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.split_layout(), settings_of(context)
        if settings.preset != "NONE":
            paragraph(layout, context, f"Set by {PRESETS[settings.preset].label}")
            return
        layout.prop(settings, "lock")
        column = layout.column(align=True)
        column.use_property_split = False
        column.prop(settings, "intrinsic")
        column.prop(settings, "clockwise")


class GIMBAL_KIT_PT_other_forms(SidebarPanel):
    bl_label = "Other Forms"
    bl_parent_id = "GIMBAL_KIT_PT_rotation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context)
        assert layout is not None
        try:
            shown = live_fields.reading(settings, context)
        except RotationError as error:
            paragraph(layout, context, str(error))
            return
        convention = shown.convention
        if euler := convention.euler(shown.values):
            second = convention.shown(euler.second) / abs(convention.factors)
            _draw_table(layout, "Second Solution", [[angle_text(context, a, 1) for a in second]])
        angle, *axis = convention.in_form("AXIS_ANGLE").values(shown.theirs)
        angle = np.radians(angle) if convention.degrees else angle
        _draw_table(layout, f"Axis, and Angle {angle_text(context, angle)}", _texts([axis]))
        as_quaternion = convention.in_form("QUATERNION")
        order = "".join("WXYZ"[place] for place in as_quaternion.fields.values())
        quaternion = as_quaternion.values(shown.theirs).reshape(2, 2)
        _draw_table(layout, f"Quaternion ({order})", _texts(quaternion))
        matrix = convention.in_form("MATRIX").values(shown.theirs).reshape(3, 3)
        _draw_table(layout, "Matrix", _texts(matrix))


class GIMBAL_KIT_PT_swing_twist(SidebarPanel):
    bl_label = "Swing and Twist"
    bl_parent_id = "GIMBAL_KIT_PT_rotation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context)
        assert layout is not None
        layout.row().prop(settings, "twist_axis", expand=True)
        try:
            shown = live_fields.reading(settings, context)
        except RotationError:
            return
        parts = swing_twist(shown.rotation, np.eye(3)["XYZ".index(settings.twist_axis)])
        rows = [
            ["Swing", angle_text(context, parts.swing)],
            ["Twist", angle_text(context, parts.twist)],
        ]
        _draw_table(layout, "", rows)


class GIMBAL_KIT_PT_rings(SidebarPanel):
    bl_label = "Gimbal Rings"
    bl_parent_id = "GIMBAL_KIT_PT_rotation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        self.draw_toggle(context, "show_rings")

    def draw(self, context: Context) -> None:
        text = "Near lock, two rings turn dashed and their axles close"
        if chosen_convention(settings_of(context), context).form != "EULER":
            text = "This application has no Euler angles, so no rings"
        paragraph(self.layout, context, text)


def _draw_fields(column: Any, settings: Any, convention: Convention) -> None:
    is_preset = convention.key in PRESETS
    for index, (name, is_angle) in enumerate(
        zip(convention.fields, convention.angle_fields, strict=True)
    ):
        if not is_preset:
            column.prop(settings, "angles", index=index, text=name)
        elif is_angle and convention.degrees:
            column.prop(settings, "degrees", index=index, text=f"{name} (°)")
        else:
            column.prop(
                settings, "numbers", index=index, text=f"{name} (rad)" if is_angle else name
            )


def _draw_meter(layout: Any, context: Context, shown: Reading | None) -> None:
    euler = shown.convention.euler(shown.values) if shown else None
    if shown is None or euler is None:
        layout.progress(factor=0, text=" ")
        return
    distance = euler.lock_distance
    if distance <= FLOAT32_LOCK:
        text = _lock_text(context, shown, euler)
    else:
        text = f"{angle_text(context, distance, 1 if distance > 0.01 else 4)} from lock"
    layout.progress(factor=lock_nearness(distance), text=text)


def _lock_text(context: Context, shown: Reading, euler: EulerAngles) -> str:
    convention = shown.convention
    first, third = (n for n, place in enumerate(convention.fields.values()) if place != 1)
    names, factors = list(convention.fields), convention.factors
    sign = euler.lock_sign * np.sign(factors[first] * factors[third])
    fixed = (shown.values[first] + sign * shown.values[third]) / abs(factors[first])
    operator = "+" if sign > 0 else "\N{MINUS SIGN}"
    return f"Locked: {names[first]} {operator} {names[third]} = {angle_text(context, fixed, 1)}"


def _meaning(convention: Convention) -> str:
    sequence = convention.sequence
    if convention.form != "EULER":
        return convention.form.replace("_", " ").capitalize()
    axes = "moving" if sequence.intrinsic else "fixed"
    if convention.key in PRESETS:
        names = sorted(convention.fields, key=convention.fields.__getitem__)
        return f"{', '.join(names)}; {axes} axes"
    if sequence.proper:
        return f"{sequence.order}, {axes} axes" + ", clockwise" * sequence.clockwise
    if sequence.clockwise:
        return f"Blender {sequence.blender_order}, negated"
    return f"Same as Blender {sequence.blender_order}"


def _texts(rows: Any) -> list[list[str]]:
    return [[number_text(value, 3) for value in row] for row in rows]


def _draw_table(layout: Any, title: str, rows: list[list[str]]) -> None:
    column = layout.column(align=True)
    if title:
        column.label(text=title)
    grid = column.box().grid_flow(
        row_major=True, columns=len(rows[0]), even_columns=True, align=True
    )
    grid.scale_y = 0.85
    for row in rows:
        for text in row:
            grid.label(text=text)


CLASSES = (
    GIMBAL_KIT_PT_rotation,
    GIMBAL_KIT_PT_convention,
    GIMBAL_KIT_PT_other_forms,
    GIMBAL_KIT_PT_swing_twist,
    GIMBAL_KIT_PT_rings,
)
