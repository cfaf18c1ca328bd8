"""Put the selection back exactly as it was, for previews that can be cancelled."""

from collections.abc import Callable

from bpy.types import Context

from ..scene import edit
from ..scene.channels import channel_count, rotation_property
from ..scene.evaluation import update
from ..scene.targets import Targets, assign
from .selection import edited_objects, is_editing, selected_targets


def snapshot(context: Context) -> Callable[[], None]:
    """A function that undoes any turn of the present selection."""
    if is_editing(context):
        steps = edit.snapshots(edited_objects(context))
    else:
        steps = [_snapshot_of_channels(Targets(selected_targets(context)))]

    def restore() -> None:
        for step in steps:
            step()
        update()

    return restore


def _snapshot_of_channels(targets: Targets) -> Callable[[], None]:
    saved = [(targets, "location", targets.read("location", 3))]
    for mode, mask in targets.by_mode():
        in_mode = targets.where(mask)
        name = rotation_property(mode)
        saved.append((in_mode, name, in_mode.read(name, channel_count(mode))))

    def restore() -> None:
        for group, name, values in saved:
            assign(group, name, values)

    return restore
