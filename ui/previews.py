"""The panel's axis, for the overlay and the dial, worked out no more often than it can change."""

from collections.abc import Hashable

from bpy.types import Context

from ..core import RotationError
from ..operators.dial import GIMBAL_KIT_OT_turn_dial
from ..state.settings import settings_of
from ..state.turn_properties import AXIS_NAMES
from ..state.turns import ShownTurn, chosen_turn

# Finding the selection in a large mesh takes far longer than drawing a frame may.
_latest: dict[Hashable, ShownTurn | str] = {}


def current_axis(context: Context) -> ShownTurn | str:
    """The axis with the panel's angle, or the reason that there is none."""
    if GIMBAL_KIT_OT_turn_dial.drag:
        return GIMBAL_KIT_OT_turn_dial.drag
    key = _choices(context)
    if key not in _latest:
        forget()
        chosen = settings_of(context).turn
        try:
            _latest[key] = ShownTurn.of(chosen_turn(chosen, context), context, chosen.angle)
        except RotationError as error:
            _latest[key] = str(error)
    return _latest[key]


def forget(*_: object) -> None:
    """Call this whenever the scene has changed."""
    _latest.clear()


def _choices(context: Context) -> Hashable:
    """All that the axis depends on and that can change without an update of the scene."""
    settings = settings_of(context)
    chosen = settings.turn
    values = [context.scene.name, context.mode, chosen.angle]
    values += [getattr(chosen, name) for name in AXIS_NAMES]
    values += [settings.kept_start, settings.kept_vector, *context.scene.cursor.matrix]
    if chosen.source == "VIEW" and context.region_data:
        values.append(context.region_data.view_rotation)
    return tuple(value if isinstance(value, str | float | bool) else value[:] for value in values)
