"""The one way to the panels' settings. `scene_properties` declares them to Blender."""

from collections.abc import Callable, Sequence
from typing import Protocol

from bpy.types import Context, Object, Scene

from .convention_properties import ConventionChoice
from .turn_properties import KeptLineProperties, TurnProperties

# Whatever runs only while a setting asks for it puts a function here, to hear of a change.
toggle_listeners: list[Callable[[], None]] = []


class Typed(Protocol):
    """What was last typed for the target of this name, and what came of it."""

    name: str
    meaning: str  # the convention and space that it was typed in
    numbers: list[float]
    note: str  # why it did not take
    reached: list[float]  # the matrix that the target had then, row by row


class TypedByName(Protocol):
    def get(self, name: str, /) -> Typed | None: ...
    def add(self) -> Typed: ...


class Settings(ConventionChoice, KeptLineProperties):
    """The types of the properties in `scene.gimbal_kit`."""

    order_keeps_space: bool
    object_space: str
    bone_space: str
    reference: Object | None
    form: str
    copy_position: bool
    twist_axis: str
    keep: str
    angles: Sequence[float]
    typed: TypedByName
    turn: TurnProperties
    show_axis: bool
    show_dial: bool
    show_rings: bool
    show_lock_frames: bool
    show_ranking: bool
    is_property_set: Callable[[str], bool]


def settings_of(holder: Context | Scene) -> Settings:
    """The settings of a scene, or of a context's scene."""
    scene = holder if isinstance(holder, Scene) else holder.scene
    return scene.gimbal_kit  # pyright: ignore[reportAttributeAccessIssue]
