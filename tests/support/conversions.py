"""Convert, and judge the result by Blender's playback."""

import numpy as np
from scenes import degrees_apart, play, polar, state

from gimbal_kit import api

SWING = {1: (10, 20, 30), 13: (80, -50, 120), 25: (-40, 70, 200), 31: (0, 10, 150)}


def times(first=-2, last=34, count=300):
    rng = np.random.default_rng(0)
    return np.append(rng.uniform(first, last, count), np.arange(first, last)[:60])


def convert_and_compare(targets, mode, at=None, watch=None, limit=0.1, **options):
    at, watch = times() if at is None else at, watch or targets
    before = play(watch, at)
    report = api.convert_animation(targets, mode, **options)
    assert report.skipped == {}
    assert mode == "BEST" or {target.rotation_mode for target in targets} == {mode}
    assert degrees_apart(polar(play(watch, at)), polar(before)) <= limit
    return report


def assert_left_untouched(target, mode, reason):
    before = state()
    report = api.convert_animation(target, mode)
    assert reason in "".join(report.skipped.values())
    assert target.name in str(report)
    assert state() == before


def to_strip(obj, start=1, **settings):
    animation = obj.animation_data
    action, slot = animation.action, getattr(animation, "action_slot", None)
    animation.action = None
    strip = animation.nla_tracks.new().strips.new(action.name, start, action)
    for name, value in ({"action_slot": slot} if slot else {}).items() | settings.items():
        setattr(strip, name, value)
    return strip


def assign(obj, action):
    obj.animation_data_create().action = action
    if hasattr(action, "slots"):
        obj.animation_data.action_slot = action.slots[0]
