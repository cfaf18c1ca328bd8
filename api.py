"""The names for scripts. They need Blender, but no window, selection or context.

A target is an Object or a PoseBone. Angles are in radians, except in other applications' fields.
"""

from .core import RotationError
from .scene.aligning import align
from .scene.animation.flips import remove_flips
from .scene.animation.hinges import add_hinge
from .scene.animation.orbit import orbit
from .scene.conventions import read_as, read_text, write_as, write_text
from .scene.conversion.converting import ConversionReport, convert_animation
from .scene.conversion.ranking import OrderRanking, OrderRisk, rank_orders
from .scene.edit import rotate_elements
from .scene.reading import read_euler, read_matrix, read_swing_twist, sample_euler, sample_matrices
from .scene.tables.exporting import export_table
from .scene.tables.importing import ImportReport, import_table
from .scene.writing import rotate, write_euler, write_matrix

__all__ = [
    "ConversionReport",
    "ImportReport",
    "OrderRanking",
    "OrderRisk",
    "RotationError",
    "add_hinge",
    "align",
    "convert_animation",
    "export_table",
    "import_table",
    "orbit",
    "rank_orders",
    "read_as",
    "read_euler",
    "read_matrix",
    "read_swing_twist",
    "read_text",
    "remove_flips",
    "rotate",
    "rotate_elements",
    "sample_euler",
    "sample_matrices",
    "write_as",
    "write_euler",
    "write_matrix",
    "write_text",
]
