"""The panel's axis, for the overlay and the dial, worked out no more often than it can change."""

from typing import Any

from bpy.types import Context

from ..core import RotationError
from ..operators.dial import Drag, GIMBAL_KIT_OT_turn_dial
from ..state.settings import settings_of
from ..state.turn_properties import TurnProperties
from ..state.turns import chosen_turn, preview_point

# Finding the selection in a large mesh takes far longer than drawing a frame may.
_latest: dict[tuple[Any, ...], Drag | str] = {}


def current_axis(context: Context) -> Drag | str:
    """The axis with the panel's angle, or the reason that there is none."""
    if GIMBAL_KIT_OT_turn_dial.drag:
        return GIMBAL_KIT_OT_turn_dial.drag
    scene: Any = context.scene
    settings = settings_of(context)
    chosen = settings.turn
    view = getattr(context.region_data, "view_rotation", ()) if chosen.source == "VIEW" else ()
    values = [getattr(chosen, name) for name in TurnProperties.__annotations__]
    values += [*scene.cursor.matrix, view, settings.kept_start, settings.kept_vector]
    key = (
        scene.name,
        context.mode,
        *(v if isinstance(v, str | float | int) else v[:] for v in values),
    )
    if key not in _latest:
        forget()
        try:
            turn = chosen_turn(chosen, context)
            place = (*turn.for_active(context), turn.ends, preview_point(context))
            _latest[key] = Drag(*place, chosen.angle)
        except RotationError as error:
            _latest[key] = str(error)
    return _latest[key]


def forget(*_: Any) -> None:
    _latest.clear()
