"""The active target's rotation: the live fields, their convention, and other forms."""

import numpy as np
from bpy.types import Context, Panel, PoseBone, UILayout

from ..core import EulerAngles, RotationError, swing_twist
from ..core.conventions import Convention
from ..core.diagrams import NEAR_LOCK
from ..core.euler import FLOAT32_LOCK
from ..core.inputs import Array
from ..core.presets import PRESETS
from ..scene.obstacles import why_not_posable
from ..scene.targets import Target
from ..state import live_fields
from ..state.convention_properties import chosen_convention
from ..state.fields import Reading, channel_lock_distance, distortions, key_state, lock_nearness
from ..state.selection import active_target
from ..state.settings import Settings, settings_of
from .sidebar import SidebarPanel, angle_text, number_text, paragraph

SMALL_ANGLE = 0.01  # radians; nearer to lock than this, the meter gives more decimals
MODE_NAMES = {"QUATERNION": "Quaternion", "AXIS_ANGLE": "Axis Angle"}


class GIMBAL_KIT_PT_rotation(SidebarPanel):
    bl_label = "Rotation"

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout is not None
        settings = settings_of(context)
        target = active_target(context)
        shown = None
        problem = ""
        try:
            shown = live_fields.reading(settings, context)
        except RotationError as error:
            problem = str(error)
        if target:
            _draw_name(layout, target)
        else:
            layout.label(text=problem, icon="INFO")

        convention = chosen_convention(settings, context)
        obstacle = why_not_posable(target) if target else None
        row = layout.row(align=True)
        row.enabled = shown is not None and obstacle is None
        _draw_fields(row.column(align=True), settings, convention)
        _draw_key_button(row.column(align=True), context, len(convention.fields))
        if convention.has_angles:
            _draw_meter(layout, context, shown)
        _draw_choices(layout, context, convention)

        row = layout.row(align=True)
        row.operator("gimbal_kit.copy_angles", text="Copy", icon="COPYDOWN")
        row.operator("gimbal_kit.paste_angles", text="Paste", icon="PASTEDOWN")
        row.popover("GIMBAL_KIT_PT_clipboard", text="", icon="OPTIONS")

        # Notes come last, so that nothing under the mouse moves when one appears.
        if target and problem:
            paragraph(layout, context, problem, "INFO")
        if target and (warning := _lock_warning(context, target, shown)):
            paragraph(layout, context, warning, "ERROR")
        if shown and (found := distortions(shown.target)):
            paragraph(layout, context, f"It is {' and '.join(found)}", "INFO")
        if obstacle:
            paragraph(layout, context, f"It {obstacle}", "LOCKED")
        elif shown and (note := live_fields.note(settings, shown)):
            paragraph(layout, context, note, "ERROR")


class GIMBAL_KIT_PT_clipboard(Panel):
    """What Copy puts on the clipboard"""

    bl_label = "Clipboard"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"  # so that it shows only as a popover

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout is not None
        layout.label(text="Copy As")
        layout.column().prop(settings_of(context), "form", expand=True)
        layout.prop(settings_of(context), "copy_position")


class GIMBAL_KIT_PT_convention(SidebarPanel):
    bl_label = "Convention"
    bl_parent_id = "GIMBAL_KIT_PT_rotation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.split_layout()
        settings = settings_of(context)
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
        layout = self.layout
        settings = settings_of(context)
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
        _draw_table(
            layout, f"Axis, and Angle {angle_text(context, angle)}", _texts(np.array([axis]))
        )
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
        layout = self.layout
        settings = settings_of(context)
        assert layout is not None
        layout.row().prop(settings, "twist_axis", expand=True)
        try:
            shown = live_fields.reading(settings, context)
        except RotationError:
            return
        parts = swing_twist(shown.rotation, np.eye(3)["XYZ".index(settings.twist_axis)])
        rows = [
            ["Swing", angle_text(context, float(parts.swing))],
            ["Twist", angle_text(context, float(parts.twist))],
        ]
        _draw_table(layout, "", rows)


def _draw_name(layout: UILayout, target: Target) -> None:
    row = layout.row()
    icon = "BONE_DATA" if isinstance(target, PoseBone) else "OBJECT_DATA"
    row.label(text=target.name, icon=icon, translate=False)
    mode = row.row()
    mode.alignment = "RIGHT"
    mode.label(text=MODE_NAMES.get(target.rotation_mode, target.rotation_mode))


def _draw_key_button(column: UILayout, context: Context, field_count: int) -> None:
    """The marks are those of Blender's own decorators."""
    target = active_target(context)
    match key_state(target, context.scene.frame_current_final) if target else "UNKEYED":
        case "KEYED":
            icon = "DECORATE_KEYFRAME"
        case "ANIMATED":
            icon = "DECORATE_ANIMATE"
        case "CHANGED":
            icon = "DECORATE_ANIMATE"
            column.alert = True
        case _:
            icon = "DECORATE"
    column.scale_y = field_count
    column.operator("gimbal_kit.key_rotation", text="", icon=icon)


def _draw_choices(layout: UILayout, context: Context, convention: Convention) -> None:
    settings = settings_of(context)
    target = active_target(context)
    column = layout.column(align=True)
    row = column.row(align=True)
    row.prop(settings, "preset", text="")
    if settings.preset == "NONE":
        row.prop(settings, "order", text="")
    setting = live_fields.space_property(target)
    space, _ = live_fields.panel_space(settings, target)
    if space == getattr(settings, setting):
        column.prop(settings, setting, text="")
    else:  # none has been chosen, and the world stands in
        column.prop_menu_enum(settings, setting, text="World", icon="WORLD")
    if space == "OBJECT":
        column.prop(settings, "reference", text="")
    if meaning := _meaning(convention):
        layout.label(text=meaning)


def _lock_warning(context: Context, target: Target, shown: Reading | None) -> str:
    """Nothing if the meter says the same."""
    distance = channel_lock_distance(target)
    if distance is None or distance >= NEAR_LOCK:
        return ""
    euler = shown.convention.euler(shown.values) if shown else None
    if euler and abs(euler.lock_distance - distance) < SMALL_ANGLE:
        return ""
    return f"Its {target.rotation_mode} channels are {angle_text(context, distance, 1)} from lock"


def _draw_fields(column: UILayout, settings: Settings, convention: Convention) -> None:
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


def _draw_meter(layout: UILayout, context: Context, shown: Reading | None) -> None:
    euler = shown.convention.euler(shown.values) if shown else None
    if shown is None or euler is None:
        layout.progress(factor=0, text=" ")
        return
    distance = float(euler.lock_distance)
    if distance <= FLOAT32_LOCK:
        text = _lock_text(context, shown, euler)
    else:
        text = f"{angle_text(context, distance, 1 if distance > SMALL_ANGLE else 4)} from lock"
    layout.progress(factor=lock_nearness(distance), text=text)


def _lock_text(context: Context, shown: Reading, euler: EulerAngles) -> str:
    """The sum or difference of the outer fields, which is all that the rotation fixes at lock."""
    convention = shown.convention
    first, third = (n for n, place in enumerate(convention.fields.values()) if place != 1)
    names = list(convention.fields)
    factors = convention.factors
    sign = euler.lock_sign * np.sign(factors[first] * factors[third])
    fixed = (shown.values[first] + sign * shown.values[third]) / abs(factors[first])
    operator = "+" if sign > 0 else "\N{MINUS SIGN}"
    return f"Locked: {names[first]} {operator} {names[third]} = {angle_text(context, fixed, 1)}"


def _meaning(convention: Convention) -> str:
    """What the choices above it do not say."""
    sequence = convention.sequence
    if not convention.has_angles:
        return convention.form.replace("_", " ").capitalize()
    axes = "moving" if sequence.intrinsic else "fixed"
    if convention.key in PRESETS:
        names = sorted(convention.fields, key=convention.fields.__getitem__)
        return f"{', '.join(names)}; {axes} axes"
    if sequence.proper:
        return f"About {axes} axes, clockwise" if sequence.clockwise else f"About {axes} axes"
    if sequence.clockwise:
        return f"Blender {sequence.blender_order}, negated"
    return f"Same as Blender {sequence.blender_order}" if sequence.intrinsic else ""


def _texts(rows: Array) -> list[list[str]]:
    return [[number_text(value, 3) for value in row] for row in rows]


def _draw_table(layout: UILayout, title: str, rows: list[list[str]]) -> None:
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
    GIMBAL_KIT_PT_clipboard,
    GIMBAL_KIT_PT_convention,
    GIMBAL_KIT_PT_other_forms,
    GIMBAL_KIT_PT_swing_twist,
)
