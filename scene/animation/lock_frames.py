"""The frames at which a target's Euler channels are near gimbal lock.

This runs while keys are dragged, so it reads the middle angle's curves and plays no scene.
"""

import numpy as np
from bpy.types import AnimData, NlaTrack

from ...core.animation.lock_risk import LockSpan, lock_spans
from ...core.diagrams import NEAR_LOCK
from ...core.inputs import Array
from ...core.orders import TAIT_BRYAN_ORDERS
from ..evaluation import current_scene
from ..targets import Target, owner
from .actions import Holder, clip_of
from .curves import plays
from .player import key_times, scene_frames
from .strip_times import action_times

MOST_FRAMES = 50_000  # of a longer range, evenly spaced frames are read
_JUMP_SHARE = 0.1


def near_lock_spans(target: Target) -> list[LockSpan]:
    """In scene frames, over the scene's range and the active action's. Other modes have none."""
    animation = owner(target).animation_data
    if target.rotation_mode not in TAIT_BRYAN_ORDERS:
        return []
    frames = _frames(animation)
    angles = _middle_angles(target, key_times(frames))
    halfway = _middle_angles(target, key_times((frames[:-1] + frames[1:]) / 2))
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


def _middle_angles(target: Target, times: Array) -> Array:
    """The middle channel at these key times, with NLA tracks and the active action mixed."""
    axis = "XYZ".index(target.rotation_mode[1])
    path = target.path_from_id("rotation_euler")
    animation = owner(target).animation_data
    layers = list(_layers(animation, times)) if animation else []
    angles = None
    for holder, own_times, weights, blend in layers:
        clip = clip_of(holder)
        curve = clip.find(path, axis) if clip else None
        if curve is None or not plays(curve):
            continue
        if angles is None:
            angles = np.zeros(len(times))
        rows = np.flatnonzero(weights)
        below = angles[rows]
        values = np.array(list(map(curve.evaluate, own_times[rows].tolist())))
        mixed = {"REPLACE": values, "SUBTRACT": below - values, "MULTIPLY": below * values}
        angles[rows] += weights[rows] * (mixed.get(blend, below + values) - below)
    return np.full(len(times), target.rotation_euler[axis]) if angles is None else angles


def _layers(animation: AnimData, times: Array) -> list[tuple[Holder, Array, Array, str]]:
    """Bottom first: what holds each action, its own times, its influence, and how it blends."""
    tracks = list(animation.nla_tracks) if animation.use_nla else []
    solo = [track for track in tracks if track.is_solo]
    layers: list[tuple[Holder, Array, Array, str]] = []
    for track in solo or [track for track in tracks if not track.mute]:
        layers += _track_layers(track, times)
    # In tweak mode the active action is a strip's, and has been counted.
    if solo or animation.use_tweak_mode:
        return layers
    if not layers:
        return [(animation, times, np.ones(len(times)), "REPLACE")]
    weights = np.full(len(times), animation.action_influence)
    if animation.action and animation.action_extrapolation != "HOLD":
        first, last = animation.action.frame_range[:]
        weights[times < first] = 0
        if animation.action_extrapolation == "NOTHING":
            weights[times > last] = 0
    return [*layers, (animation, times, weights, animation.action_blend_type)]


def _track_layers(track: NlaTrack, times: Array) -> list[tuple[Holder, Array, Array, str]]:
    strips = list(track.strips)
    playing = np.searchsorted([strip.frame_start for strip in strips], times, side="right") - 1
    if strips and strips[0].extrapolation == "HOLD":
        playing = np.maximum(playing, 0)
    layers: list[tuple[Holder, Array, Array, str]] = []
    for number, strip in enumerate(strips):
        if strip.mute:
            continue
        is_heard = playing == number
        if strip.extrapolation == "NOTHING":
            is_heard &= times <= strip.frame_end
        weights = np.where(is_heard, strip.influence if strip.use_animated_influence else 1.0, 0)
        layers.append((strip, action_times(strip, times), weights, strip.blend_type))
    return layers
