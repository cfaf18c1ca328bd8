"""Operators: properties, a poll, one call into `scene`, and one report."""

from . import angles, animation, dial, tables, turning

CLASSES = (*angles.CLASSES, *turning.CLASSES, *dial.CLASSES, *animation.CLASSES, *tables.CLASSES)
