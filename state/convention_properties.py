"""The properties that choose how angles are counted, shared by the panel and the operators."""

from typing import Protocol

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from ..core import ORDERS, PRESETS
from ..core.conventions import Convention, plain_convention
from ..core.orders import TAIT_BRYAN_ORDERS
from .selection import active_target

# Files store the numbers of enum items, or else their positions, so new items go at the end.
SPACE_ITEMS = [
    ("WORLD", "World", "Relative to the world's axes", "WORLD", 0),
    ("PARENT", "Parent", "Relative to the parent object or bone", "ORIENTATION_PARENT", 1),
    ("OBJECT", "Other Object", "Relative to an object that you choose", "OBJECT_DATA", 2),
    ("ARMATURE", "Armature", "Relative to the bone's armature", "ARMATURE_DATA", 3),
    ("REST", "Rest Pose", "As the bone's channels would hold it", "BONE_DATA", 4),
    ("REST_WORLD", "Turn from Rest", "The turn from rest, in world axes", "ORIENTATION_GLOBAL", 5),
    ("CHANNELS", "Channels", "As the target's own channels hold it", "ORIENTATION_GIMBAL", 6),
]
ORDER_ITEMS = [
    (order, order, f"About {', then '.join(order)}", number) for number, order in enumerate(ORDERS)
]
KEEP_ITEMS = [
    ("MOTION", "Exact Motion", "Keep the motion between the keys too, adding keys where needed"),
    ("POSES", "Key Poses", "Keep the keys and their poses, and let the in-betweens change"),
]
FORM_ITEMS = [
    ("ANGLES", "Angles", "The numbers that the fields show"),
    ("QUATERNION", "Quaternion", "Four numbers, in the application's order"),
    ("AXIS_ANGLE", "Axis-Angle", "The angle, then the axis"),
    ("MATRIX", "Matrix", "Three rows of three numbers"),
    ("ROTATION_VECTOR", "Rotation Vector", "The axis times the angle, in radians"),
]


class ConventionChoice(Protocol):
    """The types of ConventionProperties."""

    preset: str
    order: str
    intrinsic: bool
    clockwise: bool
    lock: str


class ConventionProperties:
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
        items=ORDER_ITEMS,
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


def chosen_order(chosen: ConventionChoice, context: Context) -> str:
    """The order, where the panel's OWN stands for the active target's, or XYZ if it has none."""
    if chosen.order != "OWN":
        return chosen.order
    target = active_target(context)
    if target and target.rotation_mode in TAIT_BRYAN_ORDERS:
        return target.rotation_mode
    return "XYZ"


def chosen_convention(chosen: ConventionChoice, context: Context) -> Convention:
    """The preset, or else the plain order in the scene's unit of angle."""
    if chosen.preset != "NONE":
        return PRESETS[chosen.preset]
    return plain_convention(
        chosen_order(chosen, context),
        intrinsic=chosen.intrinsic,
        clockwise=chosen.clockwise,
        lock=chosen.lock,
        degrees=context.scene.unit_settings.system_rotation != "RADIANS",
    )
