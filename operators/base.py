"""What the operators have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, UILayout

from ..core import RotationError
from ..scene.animation.progress import Progress
from ..scene.evaluation import update
from ..scene.targets import Target
from ..state.convention_properties import SPACE_ITEMS, ConventionProperties
from ..state.live_fields import panel_choices
from ..state.selection import active_target, has_selection, is_editing

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
NOTES_SHOWN = 10


class Where(TypedDict):
    """The arguments that name a space."""

    space: str
    relative_to: Object | None


class SelectionOperator(Operator):
    """An operator on the selected objects or bones, that reports a RotationError as its error."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if problem := cls.problem(context):
            cls.poll_message_set(problem)
        return not problem

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if is_editing(context):
            return "Leave Edit Mode first"
        if has_selection(context):
            return None
        return "Select a bone" if context.mode == "POSE" else "Select an object"

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def take_settings(self, context: Context) -> None:
        """From a menu or panel, start from the panel's choices. A script gets the defaults."""

    def invoke(self, context: Context, event: Event) -> Result:
        self.take_settings(context)
        return self.execute(context)

    def execute(self, context: Context) -> Result:
        try:
            update()
            self.run(context)
        except RotationError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @contextmanager
    def progress(self, context: Context) -> Iterator[Progress]:
        """Show the fraction that is done at the mouse cursor."""
        manager = context.window_manager
        manager.progress_begin(0, 1)
        try:
            yield manager.progress_update
        finally:
            manager.progress_end()

    def fill(self, **values: object) -> None:
        """Set the properties that the caller left unset."""
        for name, value in values.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)

    def fill_from(self, source: object, names: Iterable[str]) -> None:
        self.fill(**{name: getattr(source, name) for name in names})

    def warn(self, notes: list[str]) -> None:
        for note in notes[:NOTES_SHOWN]:
            self.report({"WARNING"}, note)
        if len(notes) > NOTES_SHOWN:
            self.report({"WARNING"}, f"{notes[NOTES_SHOWN]} ({len(notes)} notes in all)")

    def split_layout(self) -> UILayout:
        assert self.layout is not None
        self.layout.use_property_split = True
        self.layout.use_property_decorate = False
        return self.layout


class ActiveOperator(SelectionOperator):
    """An operator on the active object or bone."""

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if is_editing(context):
            return "Leave Edit Mode first"
        return None if active_target(context) else "Make an object or bone active"

    def active(self, context: Context) -> Target:
        target = active_target(context)
        assert target is not None
        return target


class ConventionOperator(ConventionProperties, SelectionOperator):
    """An operator that takes or gives numbers in a convention and a space."""

    space: EnumProperty(
        name="Space",
        description="What the rotation is relative to",
        items=SPACE_ITEMS,
        options={"SKIP_SAVE"},
    )
    relative_to: StringProperty(
        name="Relative To",
        description="The name of the object, for the space Other Object",
        options={"SKIP_SAVE"},
    )

    def take_settings(self, context: Context) -> None:
        self.fill(**panel_choices(context))

    @property
    def where(self) -> Where:
        reference = bpy.data.objects.get(self.relative_to) if self.space == "OBJECT" else None
        return {"space": self.space, "relative_to": reference}

    def draw_convention(self, layout: UILayout) -> None:
        layout.prop(self, "preset")
        if self.preset == "NONE":
            for name in ("order", "intrinsic", "clockwise"):
                layout.prop(self, name)
        self.draw_space(layout)

    def draw_space(self, layout: UILayout) -> None:
        layout.prop(self, "space")
        if self.space == "OBJECT":
            layout.prop_search(self, "relative_to", bpy.data, "objects")
