"""The frames at which a target's Euler channels are near gimbal lock.

This runs while keys are dragged, so it reads the middle angle's curves and plays no scene.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from bpy.types import AnimData, NlaStrip, NlaTrack

from ...core.animation.lock_risk import LockSpan, lock_spans
from ...core.diagrams import NEAR_LOCK
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..evaluation import current_scene
from ..targets import Target, owner
from .actions import clip_of
from .clips import Use
from .curves import plays
from .player import key_times, scene_frames

MOST_FRAMES = 50_000  # of a longer range, evenly spaced frames are read
_JUMP_SHARE = 0.1  # no smooth curve has gone less of its way by half time


class _Layer(NamedTuple):
    use: Use
    weights: Array  # its influence at each frame
    blend: str


def played_frames(uses: list[Use], times: Array) -> list[float]:
    """The scene frames at which these uses first play these times of their clip, if they do."""
    frames: list[float] = []
    for use in uses:
        inside = times
        if isinstance(strip := use.holder, NlaStrip):
            inside = times[(times >= strip.action_frame_start) & (times <= strip.action_frame_end)]
        if use.is_heard:
            frames += use.frames(inside).tolist()
    return frames


def near_lock_spans(target: Target) -> list[LockSpan]:
    """In scene frames, over the scene's range and the active action's. Other modes have none."""
    animation = owner(target).animation_data
    if target.rotation_mode not in TAIT_BRYAN_ORDERS:
        return []
    frames = _frames(animation)
    angles = _middle_angles(target, frames)
    halfway = _middle_angles(target, (frames[:-1] + frames[1:]) / 2)
    # At a stepped key or the end of a strip, the angle is still or already at one end.
    from_an_end = np.minimum(abs(halfway - angles[:-1]), abs(halfway - angles[1:]))
    jumps = from_an_end < _JUMP_SHARE * abs(np.diff(angles))
    return lock_spans(frames, angles, NEAR_LOCK, jumps)


def _frames(animation: AnimData | None) -> Array:
    scene = current_scene()
    ends: list[float] = [scene.frame_start, scene.frame_end]
    if scene.use_preview_range:
        ends += [scene.frame_preview_start, scene.frame_preview_end]
    if animation and animation.action:
        ends += scene_frames(np.array(animation.action.frame_range)).tolist()
    first = np.floor(min(ends))
    count = np.ceil(max(ends)) - first + 1
    return first + np.arange(0, count, np.ceil(count / MOST_FRAMES))


def _middle_angles(target: Target, frames: Array) -> Array:
    """The middle channel at these scene frames, with NLA tracks and the active action mixed."""
    axis = "XYZ".index(target.rotation_mode[1])
    path = target.path_from_id("rotation_euler")
    animation = owner(target).animation_data
    angles = None
    for use, weights, blend in _layers(animation, key_times(frames)) if animation else ():
        curve = use.clip.find(path, axis)
        if curve is None or not plays(curve):
            continue
        if angles is None:
            angles = np.zeros(len(frames))
        rows = np.flatnonzero(weights)
        below = angles[rows]
        values = np.array(list(map(curve.evaluate, use.times(frames[rows]).tolist())))
        mixed = {"REPLACE": values, "SUBTRACT": below - values, "MULTIPLY": below * values}
        angles[rows] += weights[rows] * (mixed.get(blend, below + values) - below)
    return np.full(len(frames), target.rotation_euler[axis]) if angles is None else angles


def _layers(animation: AnimData, times: Array) -> list[_Layer]:
    """What plays at these key times, bottom first."""
    tracks = list(animation.nla_tracks) if animation.use_nla else []
    solo = [track for track in tracks if track.is_solo]
    heard = solo or [track for track in tracks if not track.mute]
    layers = [layer for track in heard for layer in _track_layers(track, times)]
    clip = clip_of(animation)
    # In tweak mode the active action is a strip's, and has been counted.
    if clip is None or solo or animation.use_tweak_mode:
        return layers
    active = Use(clip, "ACTIVE", animation)
    if not layers:
        return [_Layer(active, np.ones(len(times)), "REPLACE")]
    weights = np.full(len(times), animation.action_influence)
    first, last = clip.action.frame_range[:]
    if animation.action_extrapolation != "HOLD":
        weights[times < first] = 0
    if animation.action_extrapolation == "NOTHING":
        weights[times > last] = 0
    return [*layers, _Layer(active, weights, animation.action_blend_type)]


def _track_layers(track: NlaTrack, times: Array) -> Iterator[_Layer]:
    strips = list(track.strips)
    playing = np.searchsorted([strip.frame_start for strip in strips], times, side="right") - 1
    if strips and strips[0].extrapolation == "HOLD":
        playing = np.maximum(playing, 0)
    for number, strip in enumerate(strips):
        clip = clip_of(strip)
        if strip.mute or clip is None:
            continue
        is_heard = playing == number
        if strip.extrapolation == "NOTHING":
            is_heard &= times <= strip.frame_end
        influence = strip.influence if strip.use_animated_influence else 1.0
        yield _Layer(Use(clip, "STRIP", strip), np.where(is_heard, influence, 0), strip.blend_type)
