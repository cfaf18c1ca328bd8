"""Gimbal lock over time: the rings, the frames near lock, and the ranking of orders."""

from bpy.types import Context, UILayout

from ..state.convention_properties import chosen_convention
from ..state.fields import lock_nearness
from ..state.rankings import Survey, current_survey
from ..state.selection import active_target, is_editing
from ..state.settings import settings_of
from .sidebar import SidebarPanel, angle_text, button, paragraph

MOST_LISTED = 6


class GIMBAL_KIT_PT_lock(SidebarPanel):
    bl_label = "Gimbal Lock"

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout is not None
        settings = settings_of(context)
        row = layout.row()
        rings = row.row()
        rings.active = chosen_convention(settings, context).has_angles
        rings.prop(settings, "show_rings", text="Rings", toggle=True)
        frames = row.row(align=True)
        frames.prop(settings, "show_lock_frames", text="Frames", toggle=True)
        button(frames, "jump_to_lock", "", "PREV_KEYFRAME", next=False)
        button(frames, "jump_to_lock", "", "NEXT_KEYFRAME", next=True)

        if not settings.show_ranking or is_editing(context):
            layout.operator("gimbal_kit.find_best_order", text="Find Best Order")
            return
        survey = current_survey(context)
        box = layout.box()
        row = box.row()
        row.label(text=_title(survey))
        row.prop(settings, "show_ranking", text="", icon="X", emboss=False)
        if survey.orders:
            _draw_orders(box, context, survey)
        if survey.keyed_count:
            _draw_at_risk(layout, context, survey)
        for name, reason in list(survey.problems.items())[:MOST_LISTED]:
            paragraph(layout, context, f"{name} {reason}", "ERROR")


def _title(survey: Survey) -> str:
    if not survey.names:
        return "Nothing to rank"
    if not survey.orders:
        return "It has no rotation keys"
    both = " for both sides" if len(survey.names) > 1 else ""
    return f"Best{both}: {survey.orders[0].order}"


def _draw_orders(layout: UILayout, context: Context, survey: Survey) -> None:
    target = active_target(context)
    column = layout.column(align=True)
    for risk in survey.orders:
        is_current = target is not None and risk.order == target.rotation_mode
        row = column.split(factor=0.36, align=True)
        icon = "RADIOBUT_ON" if is_current else "RADIOBUT_OFF"
        button(row, "use_order", risk.order, icon, order=risk.order)
        text = f"{angle_text(context, risk.distance, 0)} from lock"
        row.progress(factor=lock_nearness(risk.distance), text=text)
    layout.row().prop(settings_of(context), "keep", expand=True)
    if survey.is_stepped:
        paragraph(layout, context, "Ranked as if splined", "IPO_BEZIER")


def _draw_at_risk(layout: UILayout, context: Context, survey: Survey) -> None:
    column = layout.column(align=True)
    if not survey.at_risk:
        column.label(text="Clear of lock", icon="CHECKMARK")
    for entry in survey.at_risk[:MOST_LISTED]:
        row = column.split(factor=0.56, align=True)
        row.label(text=entry.name, translate=False)
        distance = angle_text(context, entry.risk.distance, 0)
        if entry.risk.frame is None:
            row.label(text=f"{distance} in {entry.risk.action}", translate=False)
        else:
            text = f"{distance} at {round(entry.risk.frame)}"
            button(row, "jump_to_worst_frame", text, target=entry.label)
    if len(survey.at_risk) > MOST_LISTED:
        column.label(text=f"and {len(survey.at_risk) - MOST_LISTED} more")


CLASSES = (GIMBAL_KIT_PT_lock,)
