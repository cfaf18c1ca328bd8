"""The names for scripts. They need Blender, but no window, selection or context.

A target is an Object or a PoseBone. Angles are in radians, except in other applications' fields.
"""

from .core import RotationError
from .core.tables.mapping import AmbiguousTableError, TableMapping
from .scene.aligning import align
from .scene.animation.angle_keys import key_angles
from .scene.animation.flips import FlipReport, remove_flips
from .scene.animation.hinges import add_hinge
from .scene.animation.orbit import orbit
from .scene.animation.rotated_takes import rotate_animation
from .scene.conventions import read_as, read_text, sample_as, write_as, write_text
from .scene.conversion.converting import convert_animation
from .scene.conversion.ranking import OrderRanking, OrderRisk, rank_orders
from .scene.conversion.report import ConversionReport
from .scene.edit import rotate_elements
from .scene.reading import read_euler, read_matrix, read_swing_twist, sample_euler, sample_matrices
from .scene.tables.exporting import export_table
from .scene.tables.importing import import_table
from .scene.tables.report import ImportedPose, ImportReport
from .scene.writing import rotate, write_euler, write_matrix

__all__ = [
    "AmbiguousTableError",
    "ConversionReport",
    "FlipReport",
    "ImportReport",
    "ImportedPose",
    "OrderRanking",
    "OrderRisk",
    "RotationError",
    "TableMapping",
    "add_hinge",
    "align",
    "convert_animation",
    "export_table",
    "import_table",
    "key_angles",
    "orbit",
    "rank_orders",
    "read_as",
    "read_euler",
    "read_matrix",
    "read_swing_twist",
    "read_text",
    "remove_flips",
    "rotate",
    "rotate_animation",
    "rotate_elements",
    "sample_as",
    "sample_euler",
    "sample_matrices",
    "write_as",
    "write_euler",
    "write_matrix",
    "write_text",
]
