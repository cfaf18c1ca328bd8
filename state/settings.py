"""What the panels keep with the scene, and so in the .blend file."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from . import live_fields
from .convention_properties import FORM_ITEMS, OBJECT_SPACE_ITEMS, SPACE_ITEMS, ConventionProperties
from .turn_properties import KeptLineProperties, TurnProperties

# Whatever draws in the viewport puts a function here, to hear when it is switched on or off.
toggle_listeners: list[Callable[[], None]] = []


def settings_of(context: Context) -> Any:
    return context.scene.gimbal_kit


def _toggled(_settings: Any, _context: Context) -> None:
    for listener in toggle_listeners:
        listener()


def _toggle(name: str, description: str) -> Any:
    return BoolProperty(name=name, description=description, options=set(), update=_toggled)


def _fields(size: int, *, in_radians: bool = False, **options: Any) -> Any:
    return FloatVectorProperty(
        name="Rotation",
        description="The rotation that is seen. Type or drag to change it",
        size=size,
        get=lambda settings: live_fields.get(settings, size, in_radians),
        set=lambda settings, values: live_fields.set_(settings, values, in_radians),
        options=set(),
        **options,
    )


class GimbalKitTurn(TurnProperties, PropertyGroup):
    pass


class GimbalKitTyped(PropertyGroup):
    """What was last typed for the target of this name, and what came of it."""

    meaning: StringProperty()
    numbers: FloatVectorProperty(size=4)
    note: StringProperty()
    reached: FloatVectorProperty(size=9)


class GimbalKitOrderRisk(PropertyGroup):
    distance: FloatProperty(subtype="ANGLE")
    frame: FloatProperty()
    has_frame: BoolProperty()
    action: StringProperty()


class GimbalKitRanking(PropertyGroup):
    """The six orders for the target of this name, best first."""

    short_name: StringProperty()
    mode: StringProperty()
    orders: CollectionProperty(type=GimbalKitOrderRisk)


class GimbalKitSettings(ConventionProperties, KeptLineProperties, PropertyGroup):
    object_space: EnumProperty(
        name="Space",
        description="What an object's angles are relative to",
        items=OBJECT_SPACE_ITEMS,
        options=set(),
    )
    bone_space: EnumProperty(
        name="Space",
        description="What a bone's angles are relative to",
        items=SPACE_ITEMS,
        options=set(),
    )
    reference: PointerProperty(
        name="Relative To", description="The object that angles are relative to", type=Object
    )
    form: EnumProperty(
        name="Form",
        description="What to copy, and how to read four pasted numbers",
        items=FORM_ITEMS,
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
    angles: _fields(3, in_radians=True, unit="ROTATION", step=100, precision=5)
    degrees: _fields(3, step=50, precision=3)
    numbers: _fields(4, step=1, precision=5)
    typed: CollectionProperty(type=GimbalKitTyped)

    turn: PointerProperty(type=GimbalKitTurn)

    show_axis: _toggle(
        "Axis Preview", "Draw the axis, and the path that the active target will take"
    )
    show_dial: _toggle("Dial", "Show a dial on the axis, which turns the selection when dragged")
    show_rings: _toggle("Gimbal Rings", "Draw the three rings of the chosen order")

    rankings: CollectionProperty(type=GimbalKitRanking)


CLASSES = (GimbalKitTurn, GimbalKitTyped, GimbalKitOrderRisk, GimbalKitRanking, GimbalKitSettings)


def attach() -> None:
    # On the scene, typing in a field is an undo step; on the window manager it is not.
    bpy.types.Scene.gimbal_kit = PointerProperty(type=GimbalKitSettings)  # pyright: ignore


def detach() -> None:
    del bpy.types.Scene.gimbal_kit  # pyright: ignore
    live_fields.forget()
