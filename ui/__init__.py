"""Panels, menus and what is drawn in the viewport."""

from . import animation_panels, dial, lock_panel, menus, rotation_panels, turn_panels

CLASSES = (
    *rotation_panels.CLASSES,
    *lock_panel.CLASSES,
    *animation_panels.CLASSES,
    *turn_panels.CLASSES,
    *menus.CLASSES,
    *dial.CLASSES,
)
