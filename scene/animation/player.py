"""See targets at other frames, by Blender's own playback, without changing anything.

A player steps a private scene that holds only what the targets depend on. That is cheap, and
nothing is written back to the file. Simulations, handlers and some drivers work only in the user's
scene. For those it steps that scene, and then puts back the frame and every unkeyed edit.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Self

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Scene

from ...core.inputs import Array
from ..evaluation import current_scene, update, watching
from ..targets import Targets
from .paths import every_block
from .progress import Progress
from .recording import Recording, View
from .scene_needs import has_frame_handlers, needs_of
from .unkeyed import held_values, restore_values

# What a private scene takes over from the user's, because evaluation reads it.
_RENDER_SETTINGS = (
    "fps",
    "fps_base",
    "frame_map_old",
    "frame_map_new",
    "resolution_x",
    "resolution_y",
    "use_simplify",
    "simplify_subdivision",
)
_FRAMES_PER_REPORT = 64


def key_times(frames: Array) -> Array:
    """The times of keys that play at these scene frames. They differ under Time Stretching."""
    render = current_scene().render
    return frames * render.frame_map_old / render.frame_map_new


def scene_frames(times: Array) -> Array:
    """The scene frames at which keys with these times play."""
    render = current_scene().render
    return times * render.frame_map_new / render.frame_map_old


class Player:
    """A context in which these targets can be seen at any frame. It sees edits made meanwhile.

    `values` are driven values to evaluate as well, each as a data-block and a path.
    """

    def __init__(self, *batches: Targets, values: Sequence[tuple[ID, str]] = ()) -> None:
        self._batches = batches
        self._values = values
        self._targets = list(dict.fromkeys(chain(*batches)))
        self._simulated = range(0)
        self._has_handlers = has_frame_handlers()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self._has_handlers or not self._open_private_scene(stack):
                self._open_users_scene(stack)
            self._stack = stack.pop_all()
        self._refresh_batches()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
        self._refresh_batches()

    def visit(
        self, frames: Array | Sequence[float], progress: Progress | None = None
    ) -> Iterator[View]:
        """A view of each of these rising scene frames, which holds until the next is asked for."""
        view = None
        simulated_to = self._simulated.start
        with self._stepping() as step:
            for number, frame in enumerate(np.asarray(frames, np.float64).tolist()):
                whole = math.floor(frame)
                # A simulation is right only if it has been through every frame from its start.
                while simulated_to < min(frame, self._simulated.stop):
                    step(simulated_to)
                    simulated_to += 1
                step(whole, subframe=frame - whole)
                # A handler may rebuild whatever a view points to.
                if view is None or self._has_handlers:
                    view = View(self._depsgraph)
                if progress and number % _FRAMES_PER_REPORT == 0:
                    progress(number / len(frames))
                yield view
        if progress:
            progress(1)

    def matrices(self, targets: Targets, frames: Array, progress: Progress | None = None) -> Array:
        """World matrices as (frames, targets, 4, 4)."""
        recording = Recording(targets, len(frames))
        for view in self.visit(frames, progress):
            recording.add(view)
        return recording.matrices()

    @property
    def is_private(self) -> bool:
        return self._scene != current_scene()

    @property
    def _depsgraph(self) -> Depsgraph:
        assert self._layer.depsgraph is not None
        return self._layer.depsgraph

    def _open_private_scene(self, stack: ExitStack) -> bool:
        """Returns whether that scene will do."""
        with ExitStack() as trial:
            self._scene = trial.enter_context(private_scene())
            self._layer = self._scene.view_layers[0]
            trial.enter_context(watching(self._scene, self._targets, self._values))
            self._scene.frame_set(current_scene().frame_current)
            needs = needs_of(self._depsgraph)
            self._simulated = needs.simulated
            if not needs.users_scene:
                stack.enter_context(trial.pop_all())
        return not needs.users_scene

    def _open_users_scene(self, stack: ExitStack) -> None:
        self._scene = current_scene()
        self._layer = bpy.context.view_layer
        stack.enter_context(watching(self._scene, self._targets, self._values))
        if self._has_handlers:
            self._simulated = needs_of(bpy.context.evaluated_depsgraph_get()).simulated

    @contextmanager
    def _stepping(self) -> Iterator[Callable[..., None]]:
        scene = self._scene
        if self.is_private:
            yield scene.frame_set
            return
        update()
        held = held_values(holder for _, _, holder in every_block())
        frame = scene.frame_current
        subframe = scene.frame_subframe
        camera = scene.camera  # which markers switch
        try:
            yield scene.frame_set
        finally:
            scene.frame_set(frame, subframe=subframe)
            if scene.camera != camera:
                scene.camera = camera
            restore_values(held)
            self._refresh_batches()

    def _refresh_batches(self) -> None:
        for targets in self._batches:
            targets.refresh()


@contextmanager
def private_scene() -> Iterator[Scene]:
    """An empty scene that counts time as the user's does."""
    users = current_scene()
    scene = bpy.data.scenes.new("Gimbal Kit Player")
    try:
        for name in _RENDER_SETTINGS:
            setattr(scene.render, name, getattr(users.render, name))
        scene.active_clip = users.active_clip
        yield scene
    finally:
        bpy.data.batch_remove([scene])
