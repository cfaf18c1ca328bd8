"""The properties that choose how angles are counted, shared by the panel and the operators."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from ..core import ORDERS, PRESETS
from ..core.conventions import Convention, plain_convention

OBJECT_SPACE_ITEMS = [
    ("WORLD", "World", "Relative to the world's axes", "WORLD", 0),
    ("PARENT", "Parent", "Relative to the parent object or bone", "ORIENTATION_PARENT", 1),
    ("OBJECT", "Other Object", "Relative to an object that you choose", "OBJECT_DATA", 2),
]
SPACE_ITEMS = [
    *OBJECT_SPACE_ITEMS,
    ("ARMATURE", "Armature", "Relative to the bone's armature", "ARMATURE_DATA", 3),
    ("REST", "Rest Pose", "As the bone's channels would hold it", "BONE_DATA", 4),
    (
        "REST_WORLD",
        "Turn from Rest",
        "The turn from rest, about world axes",
        "ORIENTATION_GLOBAL",
        5,
    ),
]
FORM_ITEMS = [
    ("ANGLES", "Angles", "The numbers that the fields show"),
    ("QUATERNION", "Quaternion", "Four numbers, in the application's order"),
    ("AXIS_ANGLE", "Axis-Angle", "The angle, then the axis"),
    ("MATRIX", "Matrix", "Three rows of three numbers"),
]


class ConventionProperties:
    # Files store the positions of enum items, so new items go at the end.
    preset: EnumProperty(
        name="Application",
        description="Whose axes, order and units to use",
        items=[
            ("NONE", "Blender", "Blender's axes, in any order"),
            *((key, preset.label, f"As {preset.label} counts") for key, preset in PRESETS.items()),
        ],
        options={"SKIP_SAVE"},
    )
    order: EnumProperty(
        name="Order",
        description="The axes of the three turns, first to last",
        items=[(order, order, f"About {', then '.join(order)}") for order in ORDERS],
        options={"SKIP_SAVE"},
    )
    intrinsic: BoolProperty(
        name="Moving Axes",
        description="Turn about axes that each turn carries along (intrinsic), not fixed ones",
        options={"SKIP_SAVE"},
    )
    clockwise: BoolProperty(
        name="Clockwise",
        description="Count angles clockwise, as left-handed systems do",
        options={"SKIP_SAVE"},
    )
    lock: EnumProperty(
        name="At Lock",
        description="How the first and third angle share their turn at gimbal lock",
        items=[
            ("ZERO_THIRD", "Zero Third", "The first angle takes it all"),
            ("ZERO_FIRST", "Zero First", "The third angle takes it all"),
            ("SPLIT", "Split", "Each takes half"),
        ],
        options={"SKIP_SAVE"},
    )


def chosen_convention(chosen: Any, context: Context) -> Convention:
    if chosen.preset != "NONE":
        return PRESETS[chosen.preset]
    return plain_convention(
        chosen.order,
        intrinsic=chosen.intrinsic,
        clockwise=chosen.clockwise,
        lock=chosen.lock,
        degrees=context.scene.unit_settings.system_rotation != "RADIANS",
    )
