"""The properties that choose a turn, shared by the panel and the operators.

Blender reads properties from annotations, so each class gives a type checker its own list.
"""

from math import radians
from typing import TYPE_CHECKING

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Object
from mathutils import Matrix, Vector

# Files store the positions of enum items, so new items go at the end.
SOURCE_ITEMS = [
    ("VECTOR", "Vector", "A direction that you type"),
    ("KEPT", "Kept Line", "The line that was picked with Keep Line"),
    ("EDGE", "Edge", "The active edge, towards the positive end of its nearest world axis"),
    ("VERTICES", "Two Vertices", "From the vertex clicked first to the one clicked last"),
    ("NORMAL", "Face Normal", "Out of the middle of the active face"),
    ("ACTIVE", "Active", "An axis of the active object or bone"),
    ("BETWEEN", "Between Two", "From one selected object or bone to the active one"),
    ("CURSOR", "3D Cursor", "An axis of the 3D cursor"),
    ("VIEW", "View", "Out of the screen"),
]
PIVOT_ITEMS = [
    ("LINE", "Automatic", "On a line from the scene; otherwise each target's own origin"),
    ("ORIGIN", "Own Origin", "Each object's origin, or each bone's head"),
    ("MEDIAN", "Median Point", "The middle of the selection"),
    ("CURSOR", "3D Cursor", "The 3D cursor"),
    ("WORLD", "World Origin", "The origin of the world"),
    ("POINT", "Point", "A point that you type"),
]
SOURCES_WITH_AXES = ("ACTIVE", "CURSOR")
AXIS_NAMES = ("source", "axis", "space", "which", "clockwise", "pivot", "point")


class AxisProperties:
    """A line: where its direction comes from, and the point that it passes through."""

    if TYPE_CHECKING:
        source: str
        axis: Vector
        space: str
        which: str
        clockwise: bool
        pivot: str
        point: Vector
    else:
        source: EnumProperty(
            name="Axis",
            description="Where the axis comes from",
            items=SOURCE_ITEMS,
            options={"SKIP_SAVE"},
        )
        axis: FloatVectorProperty(
            name="Vector",
            description="The direction of the axis, of any length",
            subtype="XYZ",
            default=(0, 0, 1),
            options={"SKIP_SAVE"},
        )
        space: EnumProperty(
            name="Space",
            description="The axes that the vector is given in",
            items=[
                ("WORLD", "World", "The world's axes"),
                ("LOCAL", "Local", "Each target's own axes"),
            ],
            options={"SKIP_SAVE"},
        )
        which: EnumProperty(
            name="Along",
            description="Which of its axes to use",
            items=[(name, name, f"Its {name} axis") for name in "XYZ"],
            default="Z",
            options={"SKIP_SAVE"},
        )
        clockwise: BoolProperty(
            name="Flip Direction",
            description="Reverse the axis, so that the turn is clockwise about the original one",
            options={"SKIP_SAVE"},
        )
        pivot: EnumProperty(
            name="Pivot",
            description="The point that the axis passes through",
            items=PIVOT_ITEMS,
            options={"SKIP_SAVE"},
        )
        point: FloatVectorProperty(
            name="Point",
            description="The pivot, in the world",
            subtype="TRANSLATION",
            options={"SKIP_SAVE"},
        )


class TurnProperties(AxisProperties):
    """A line, and how far to turn about it."""

    if TYPE_CHECKING:
        angle: float
    else:
        angle: FloatProperty(
            name="Angle",
            description="How far to turn, counter-clockwise when the axis points at you",
            subtype="ANGLE",
            default=radians(90),
            step=100,
            precision=5,
            options={"SKIP_SAVE"},
        )


class KeptLineProperties:
    """The line that Keep Line stores with the scene, as it lay in the world when it was picked.

    A line that was picked on an object or bone also has that holder, and its matrix at the time.
    """

    if TYPE_CHECKING:
        kept_start: Vector
        kept_vector: Vector
        kept_has_ends: bool
        kept_is_normal: bool
        kept_object: Object | None
        kept_bone: str
        kept_matrix: Matrix
    else:
        kept_start: FloatVectorProperty(subtype="TRANSLATION", options=set())
        kept_vector: FloatVectorProperty(subtype="XYZ", options=set())
        kept_has_ends: BoolProperty(default=True, options=set())
        kept_is_normal: BoolProperty(options=set())
        kept_object: PointerProperty(type=Object)
        kept_bone: StringProperty(options=set())
        kept_matrix: FloatVectorProperty(size=(4, 4), subtype="MATRIX", options=set())
