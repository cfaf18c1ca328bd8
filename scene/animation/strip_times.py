"""Map the times of an action to the times at which it plays, and back."""

import numpy as np
from bpy.types import AnimData, NlaStrip

from ...core.inputs import Array
from .clips import Use
from .player import scene_frames

_SHORTEST_ACTION = 1e-3  # frames


def action_times(strip: NlaStrip, times: Array) -> Array:
    """The times of its action that a strip shows at these times. Its ends are held."""
    length = max(strip.action_frame_end - strip.action_frame_start, _SHORTEST_ACTION)
    elapsed = (times.clip(strip.frame_start, strip.frame_end) - strip.frame_start) / strip.scale
    # Each repeat starts afresh, but the strip's very end shows the end of the last one.
    repeats_done = np.minimum(np.floor(elapsed / length), np.ceil(strip.repeat) - 1)
    elapsed -= length * repeats_done
    if strip.use_reverse:
        return strip.action_frame_end - elapsed
    return strip.action_frame_start + elapsed


def played_frames(uses: list[Use], times: Array) -> list[float]:
    """The scene frames at which these uses first play these times of their action, if they do."""
    played: list[float] = []
    for holder in (use.holder for use in uses if use.is_heard):
        if isinstance(holder, AnimData):
            played += map(holder.nla_tweak_strip_time_to_scene, times.tolist())
        elif isinstance(holder, NlaStrip):
            inside = times[
                (times >= holder.action_frame_start) & (times <= holder.action_frame_end)
            ]
            start = holder.action_frame_end if holder.use_reverse else holder.action_frame_start
            played += (holder.frame_start + abs(inside - start) * holder.scale).tolist()
    return scene_frames(np.array(played)).tolist()
