"""Conversion, the ranking of orders, and tables."""

from typing import Any

from bpy.types import Context

from ..scene.conversion.ranking import SAFE_DISTANCE
from ..state.fields import lock_nearness
from ..state.rankings import kept_ranking
from ..state.selection import active_target
from ..state.settings import settings_of
from .sidebar import SidebarPanel, angle_text

MOST_AT_RISK = 5


class GIMBAL_KIT_PT_animation(SidebarPanel):
    bl_label = "Animation"

    def draw(self, context: Context) -> None:
        layout, settings, target = self.layout, settings_of(context), active_target(context)
        assert layout is not None
        column = layout.column(align=True)
        column.operator("gimbal_kit.convert_animation")
        column.operator("gimbal_kit.remove_flips")
        column.operator("gimbal_kit.find_best_order")
        if target and (ranking := kept_ranking(settings, target)):
            _draw_ranking(layout, context, ranking, target.rotation_mode)
        if len(settings.rankings) > 1:
            _draw_most_at_risk(layout, context, settings.rankings[:MOST_AT_RISK])


class GIMBAL_KIT_PT_tables(SidebarPanel):
    bl_label = "Tables"
    bl_parent_id = "GIMBAL_KIT_PT_animation"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        row = self.layout.row(align=True)
        row.operator("gimbal_kit.export_table", text="Export", icon="EXPORT")
        row.operator("gimbal_kit.import_table", text="Import", icon="IMPORT")


def _draw_ranking(layout: Any, context: Context, ranking: Any, mode: str) -> None:
    column = layout.column(align=True)
    column.label(text="Nearest approach to lock")
    for risk in ranking.orders:
        row = column.row(align=True)
        row.label(icon="RADIOBUT_ON" if risk.name == mode else "BLANK1")
        text = f"{risk.name}   {angle_text(context, risk.distance, 0)}"
        row.progress(factor=lock_nearness(risk.distance), text=text)
    layout.operator("gimbal_kit.jump_to_worst_frame")


def _draw_most_at_risk(layout: Any, context: Context, rankings: list[Any]) -> None:
    risks = [(ranking, ranking.orders.get(ranking.mode)) for ranking in rankings]
    risks = [(ranking, risk) for ranking, risk in risks if risk and risk.distance < SAFE_DISTANCE]
    column = layout.column(align=True)
    column.label(text="Most at risk" if risks else "None comes near lock")
    for ranking, risk in risks:
        row = column.split(factor=0.75)
        row.label(text=ranking.short_name, icon="ERROR", translate=False)
        row.label(text=angle_text(context, risk.distance, 0))


CLASSES = (GIMBAL_KIT_PT_animation, GIMBAL_KIT_PT_tables)
