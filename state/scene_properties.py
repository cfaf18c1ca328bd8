"""What the panels keep with the scene, and so in the .blend file."""

from typing import cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from . import live_fields
from .convention_properties import (
    FORM_ITEMS,
    KEEP_ITEMS,
    ORDER_ITEMS,
    SPACE_ITEMS,
    ConventionProperties,
)
from .settings import Settings, toggle_listeners
from .turn_properties import KeptLineProperties, TurnProperties

_OWN_ORDER = ("OWN", "Own Order", "The active target's order, or XYZ if it has none", 100)
_SPACES = {item[0]: item for item in SPACE_ITEMS}
_OBJECT_SPACES = [_SPACES[name] for name in ("CHANNELS", "WORLD", "PARENT", "OBJECT")]
# A bone's channels act in its rest pose, so one item serves for both.
_BONE_SPACES = [
    ("REST", "Channels", "Relative to the rest pose, as its channels", "ORIENTATION_GIMBAL", 4),
    *(item for name, item in _SPACES.items() if name not in ("CHANNELS", "REST")),
]


def _order_chosen(settings: object, _context: Context) -> None:
    cast(Settings, settings).order_keeps_space = True


def _toggled(_settings: object, _context: Context) -> None:
    for listener in toggle_listeners:
        listener()


def _toggle(name: str, description: str) -> object:
    return BoolProperty(name=name, description=description, options=set(), update=_toggled)


def _fields(size: int, *, step: int, precision: int, in_radians: bool = False) -> object:
    return FloatVectorProperty(
        name="Rotation",
        description="The rotation that is seen. Type or drag to change it",
        size=size,
        unit="ROTATION" if in_radians else "NONE",
        step=step,
        precision=precision,
        get=lambda settings: live_fields.get(cast(Settings, settings), size, in_radians),
        set=lambda settings, values: live_fields.set_(cast(Settings, settings), values, in_radians),
        options=set(),
    )


class GimbalKitTurn(TurnProperties, PropertyGroup):
    pass


class GimbalKitTyped(PropertyGroup):
    meaning: StringProperty()
    numbers: FloatVectorProperty(size=4)
    note: StringProperty()
    reached: FloatVectorProperty(size=9)


class GimbalKitSettings(ConventionProperties, KeptLineProperties, PropertyGroup):
    order: EnumProperty(
        name="Order",
        description="The axes of the three turns, first to last",
        items=[_OWN_ORDER, *ORDER_ITEMS],
        default="OWN",
        options=set(),
        update=_order_chosen,
    )
    # Unset in files of 0.1.0, where an order that was chosen without a space is seen in the world.
    order_keeps_space: BoolProperty(options=set())
    object_space: EnumProperty(
        name="Space",
        description="What an object's angles are relative to",
        items=_OBJECT_SPACES,
        default="CHANNELS",
        options=set(),
    )
    bone_space: EnumProperty(
        name="Space",
        description="What a bone's angles are relative to",
        items=_BONE_SPACES,
        default="REST",
        options=set(),
    )
    reference: PointerProperty(
        name="Relative To",
        description="The object that angles are relative to",
        type=Object,
        update=_toggled,
    )
    form: EnumProperty(
        name="Form",
        description="What to copy, and how to read four pasted numbers",
        items=FORM_ITEMS,
        options=set(),
    )
    copy_position: BoolProperty(
        name="Position", description="Copy and paste the position too", options=set()
    )
    keep: EnumProperty(
        name="Keep",
        description="What stays as it is when you click an order",
        items=KEEP_ITEMS,
        options=set(),
    )
    twist_axis: EnumProperty(
        name="Twist Axis",
        description="The target's own axis that twist is measured about",
        items=[(name, name, f"Its {name} axis") for name in "XYZ"],
        default="Y",
        options=set(),
    )

    # One set of numbers, in the scene's unit or in those of a preset.
    angles: _fields(3, in_radians=True, step=100, precision=5)
    degrees: _fields(3, step=50, precision=3)
    numbers: _fields(4, step=1, precision=5)
    typed: CollectionProperty(type=GimbalKitTyped)

    turn: PointerProperty(type=GimbalKitTurn)

    show_axis: _toggle(
        "Axis Preview", "Draw the axis, and the path that the active target will take"
    )
    show_dial: _toggle("Dial", "Show a dial on the axis, which turns the selection when dragged")
    show_rings: _toggle("Gimbal Rings", "Draw the three rings of the chosen order")
    show_lock_frames: _toggle(
        "Lock Frames", "In the animation editors, tint the frames where the target is near lock"
    )
    show_ranking: _toggle(
        "Ranking", "Rank the six Euler orders, and keep the ranking current as keys are edited"
    )


CLASSES = (GimbalKitTurn, GimbalKitTyped, GimbalKitSettings)


def attach() -> None:
    # On the scene, typing in a field is an undo step; on the window manager it is not.
    bpy.types.Scene.gimbal_kit = PointerProperty(type=GimbalKitSettings)  # pyright: ignore


def detach() -> None:
    del bpy.types.Scene.gimbal_kit  # pyright: ignore
    live_fields.forget()
