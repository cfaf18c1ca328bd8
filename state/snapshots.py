"""Put the selection back exactly as it was, for previews that can be cancelled."""

from collections.abc import Callable

from bpy.types import Context

from ..scene import edit
from ..scene.channels import channel_count, rotation_property
from ..scene.evaluation import update
from ..scene.targets import Targets, assign
from .selection import edited_objects, is_editing, selected_targets


def snapshot(context: Context) -> Callable[[], None]:
    steps = edit.snapshots(edited_objects(context)) if is_editing(context) else []
    targets = Targets([] if steps else selected_targets(context))
    saved = [(targets, "location", targets.read("location", 3))]
    for mode, mask in targets.by_mode():
        chosen, name = targets.where(mask), rotation_property(mode)
        saved.append((chosen, name, chosen.read(name, channel_count(mode))))

    def restore() -> None:
        for step in steps:
            step()
        for channels in saved:
            assign(*channels)
        update()

    return restore
