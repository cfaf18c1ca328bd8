"""Renew what the panels keep, soon after the scene changes. Nothing runs until it is needed."""

import bpy
from bpy.app import handlers
from bpy.types import Object, Scene

from ..scene.evaluation import evaluated
from ..scene.targets import Targets, parent_of
from . import live_fields
from .rankings import forget_surveys, longest_survey, renew_survey
from .settings import settings_of, toggle_listeners

_SCENE_REPLACED = (handlers.load_post, handlers.undo_post, handlers.redo_post)
_EDITORS = ("VIEW_3D", "DOPESHEET_EDITOR", "GRAPH_EDITOR")
_LONGEST_WAIT = 0.5  # seconds

# For each scene, how its hidden references stood when they were last evaluated.
_evaluated_as: dict[str, list[object]] = {}


def attach() -> None:
    toggle_listeners.append(_follow_settings)
    for event in _SCENE_REPLACED:
        event.append(_start_afresh)
    if not bpy.app.background:
        bpy.app.timers.register(_start_afresh)  # scenes cannot be read while an add-on registers


def detach() -> None:
    toggle_listeners.remove(_follow_settings)
    for event in _SCENE_REPLACED:
        event.remove(_start_afresh)
    for timer in (_start_afresh, _renew):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
    _stop_listening()
    forget_surveys()


@handlers.persistent
def _start_afresh(*_: object) -> None:
    """Loading and undo change the settings without a word to those who listen for them."""
    _evaluated_as.clear()
    _evaluate_references(bpy.context.scene)
    for listener in toggle_listeners:
        listener()


def _follow_settings() -> None:
    _stop_listening()
    chosen = [settings_of(scene) for scene in bpy.data.scenes]
    has_reference = any(each.reference or each.show_axis or each.show_dial for each in chosen)
    has_survey = any(settings.show_ranking or settings.show_lock_frames for settings in chosen)
    if not has_survey:
        forget_surveys()
    if bpy.app.background or not (has_reference or has_survey):
        return
    handlers.depsgraph_update_post.append(_renew_soon)
    if has_reference:
        handlers.frame_change_post.append(_frame_changed)
    _renew_soon()


def _stop_listening() -> None:
    if _renew_soon in handlers.depsgraph_update_post:
        handlers.depsgraph_update_post.remove(_renew_soon)
    if _frame_changed in handlers.frame_change_post:
        handlers.frame_change_post.remove(_frame_changed)


def _frame_changed(scene: Scene, *_: object) -> None:
    if _hidden_references(scene):
        _renew_soon()


def _renew_soon(*_: object) -> None:
    """A quick survey follows a drag. A slow one waits for a pause, so as not to make it stutter."""
    if bpy.app.timers.is_registered(_renew):
        bpy.app.timers.unregister(_renew)
    bpy.app.timers.register(_renew, first_interval=min(longest_survey(), _LONGEST_WAIT))


def _renew() -> None:
    for window in bpy.context.window_manager.windows:
        with bpy.context.temp_override(window=window):
            _evaluate_references(window.scene)
            renew_survey(bpy.context)
        for area in window.screen.areas:
            for region in area.regions if area.type in _EDITORS else ():
                # Redrawing the 3D view itself would restart a render in it.
                if region.type == ("UI" if area.type == "VIEW_3D" else "WINDOW"):
                    region.tag_redraw()


def _evaluate_references(scene: Scene) -> None:
    """Blender leaves the matrix of a disabled or deleted object as it was, or unset on loading."""
    hidden = _hidden_references(scene)
    stands: list[object] = [scene.frame_current_final]
    for link in hidden:
        while link is not None:
            stands += [link.name, link.matrix_basis.copy()]
            link = parent_of(link)
    # Evaluating changes the scene too, which must not start this again.
    if hidden and _evaluated_as.get(scene.name) != stands:
        _evaluated_as[scene.name] = stands
        with evaluated(Targets(hidden)):
            live_fields.forget()


def _hidden_references(scene: Scene) -> list[Object]:
    """Of the objects that the angles are relative to, and that the kept line follows."""
    settings = settings_of(scene)
    return [
        obj for obj in (settings.reference, settings.kept_object) if obj and not obj.visible_get()
    ]
