"""Operators: properties, a poll, one call into `scene`, and one report."""

from . import aligning, angles, animation, conversion, dial, hinges, lock, tables, takes, turning

# The menu shows them in these sections.
SECTIONS = (
    (*turning.CLASSES, *dial.CLASSES, *aligning.CLASSES, *hinges.CLASSES, *takes.CLASSES),
    angles.CLASSES,
    (*conversion.CLASSES, *lock.CLASSES, *animation.CLASSES),
    tables.CLASSES,
)
CLASSES = tuple(operator for section in SECTIONS for operator in section)
