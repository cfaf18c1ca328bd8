"""Key a motion's poses only, and leave the way between them to Blender's interpolation."""

from math import pi

import numpy as np

from ..continuity import continuous_quaternions
from ..inputs import Array
from ..matrices import angle_between
from ..quaternions import quaternion_from_matrix
from .fitted import Fitted, by_fitted_track, key_points
from .keys import BEZIER, CONSTANT, GENERATED, LINEAR, least_gap
from .quantities import LONGEST_STEP, PointQuantity, RotationQuantity
from .timeline import Motion, by_track, frames_of, resolved, track_of

# A rotation that gets this far from its last pose, about 170°, has a direction worth keeping.
_SPIN_COSINE = 0.1  # of half that angle
_LOST = pi / 2  # a spin that the new curves miss by this much needs a key


def fit_poses(motion: Motion, quantity: PointQuantity) -> list[Fitted]:
    """Keys at the motion's keys, but for generated ones, and where a spin would be lost.

    The motion's `styles` give each key's type and interpolation. Handles are left automatic.
    """
    can_spin = isinstance(quantity, RotationQuantity)
    times, samples = resolved(motion, _too_far if can_spin else quantity.too_far)
    motion_key = np.searchsorted(motion.keys, times, side="right") - 1
    is_pose = (motion.keys[motion_key] == times) & _pose_keys(motion)[motion_key]

    # Between poses the shortest way is taken, except in a spin. Only there do samples matter.
    on_path = is_pose | _in_spins(times, samples, is_pose) if can_spin else is_pose
    times = times[on_path]
    samples = samples[on_path]
    is_pose = is_pose[on_path]
    values = quantity.follow(samples, by_track(times), motion.anchors)

    last_pose = motion_key[on_path][is_pose][np.cumsum(is_pose) - 1]
    styles = {name: rows[last_pose] for name, rows in motion.styles.items()}
    is_key = is_pose.copy()
    # A key inside a step would show a pose that was never there.
    may_add = styles["interpolation"][:, 0] != CONSTANT
    while len(needed := _keys_for_spins(times, samples, values, is_key, may_add, quantity)):
        is_key[needed] = True
    _move_to_whole_frames(motion, quantity, times, values, is_key & ~is_pose, is_key)

    is_added = ~is_pose[:, None]
    styles["type"] = np.where(is_added, GENERATED, styles["type"])
    eases_again = is_added & (styles["interpolation"] != LINEAR)
    styles["interpolation"] = np.where(eases_again, BEZIER, styles["interpolation"])
    shared = {name: rows[is_key] for name, rows in styles.items()}
    times = times[is_key]
    channels = [shared | {"co": key_points(times, row)} for row in values[is_key].T]
    return by_fitted_track(times, channels, np.zeros(len(times)), np.empty((0, 2)))


def _too_far(first: Array, second: Array) -> Array:
    return angle_between(first, second) > LONGEST_STEP


def _pose_keys(motion: Motion) -> Array:
    """Which keys are poses. In a track that has only generated keys, all are."""
    is_pose = motion.styles["type"][:, 0] != GENERATED
    tracks = track_of(motion.keys)
    return is_pose | (np.bincount(tracks, is_pose) == 0)[tracks]


def _in_spins(times: Array, samples: Array, is_pose: Array) -> Array:
    """Which samples lie between two poses of a track, where it goes far round."""
    poses = np.flatnonzero(is_pose)
    segment = (np.cumsum(is_pose) - 1).clip(min=0)
    start = poses[segment]
    end = poses[(segment + 1).clip(max=len(poses) - 1)]
    is_between = (times > times[start]) & (times < times[end])
    is_between &= track_of(times[start]) == track_of(times[end])

    # Quaternions that never jump tell a turn of 200° from one of -160°.
    quaternions = continuous_quaternions(quaternion_from_matrix(samples))
    from_start = np.einsum("ij,ij->i", quaternions, quaternions[start])
    start_to_end = np.einsum("ij,ij->i", quaternions[end], quaternions[start])
    is_far = is_between & (np.minimum(from_start, start_to_end) < _SPIN_COSINE)
    return is_between & (np.bincount(segment, is_far)[segment] > 0)


def _keys_for_spins(
    times: Array,
    samples: Array,
    values: Array,
    is_key: Array,
    may_add: Array,
    quantity: PointQuantity,
) -> Array:
    """The sample halfway round each spin that a straight line between its keys would lose."""
    inner = np.flatnonzero(~is_key & may_add)
    if not len(inner):
        return inner
    keys = np.flatnonzero(is_key)
    segment = np.searchsorted(keys, inner) - 1
    start = keys[segment]
    end = keys[segment + 1]
    travelled = np.append(0, np.cumsum(angle_between(samples[:-1], samples[1:]) + 1e-9))
    fraction = (travelled[inner] - travelled[start]) / (travelled[end] - travelled[start])
    straight = values[start] + fraction[:, None] * (values[end] - values[start])
    is_lost = angle_between(quantity.played(straight), samples[inner]) > _LOST

    room = np.minimum(times[inner] - times[start], times[end] - times[inner])
    has_room = room > 2 * least_gap(frames_of(times[inner]))
    candidates = np.flatnonzero(np.isin(segment, segment[is_lost]) & has_room)
    best_first = candidates[np.argsort(abs(fraction[candidates] - 0.5), kind="stable")]
    _, chosen = np.unique(segment[best_first], return_index=True)
    return inner[best_first[chosen]]


def _move_to_whole_frames(
    motion: Motion,
    quantity: PointQuantity,
    times: Array,
    values: Array,
    is_added: Array,
    is_key: Array,
) -> None:
    """Move added keys to the nearest whole frames, unless their neighbours are that close."""
    keys = np.flatnonzero(is_key)
    gaps = np.diff(times[keys], prepend=-np.inf, append=np.inf)
    moved = keys[is_added[keys] & (np.minimum(gaps[:-1], gaps[1:]) > 1.5)]
    if len(moved):
        whole = np.round(times[moved])
        near = np.column_stack([np.interp(whole, times, row) for row in values.T])
        values[moved] = quantity.nearest(motion.sample(whole), near)
        times[moved] = whole
