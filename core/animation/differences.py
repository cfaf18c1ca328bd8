"""How far one recording of world matrices is from another."""

from typing import NamedTuple

import numpy as np

from ..inputs import Array
from ..matrices import angle_between, plain_rotations

_PLACE_ROUNDING = 1e-6  # as a share of the distance from the world's origin
_SAME_ANGLE = 1e-7


class Differences(NamedTuple):
    """Each is (frames, targets)."""

    angles: Array  # radians
    distances: Array  # of an origin, or of the tip of an axis that has stretched
    sizes: Array  # the larger of the two, with a distance as the turn that could explain it


def pose_differences(before: Array, after: Array) -> Differences:
    """For matrices of shape (frames, targets, 4, 4), which may be scaled, mirrored or flat."""
    before = np.nan_to_num(before, posinf=0, neginf=0)
    after = np.nan_to_num(after, posinf=0, neginf=0)
    old_axes = before[..., :3, :3]
    new_axes = after[..., :3, :3]
    old_lengths = _column_lengths(old_axes)
    longest = np.maximum(old_lengths.max(axis=-1), 1e-30)
    stretches = abs(_column_lengths(new_axes) - old_lengths).max(axis=-1)

    # This is the angle itself between evenly scaled matrices, and near it between others.
    scale = longest[..., None, None]
    angles = angle_between(old_axes / scale, new_axes / scale)
    is_uneven = (old_lengths.min(axis=-1) < 0.999 * longest) & (angles > _SAME_ANGLE)
    if is_uneven.any():
        angles[is_uneven] = _polar_angles(
            old_axes[is_uneven], new_axes[is_uneven], angles[is_uneven]
        )

    # A turn moves what hangs from it, by up to its angle times the size of the whole.
    places = before[..., :3, 3]
    extent = np.linalg.norm(np.ptp(places, axis=1), axis=-1)[:, None]
    moves = np.linalg.norm(after[..., :3, 3] - places, axis=-1)
    beyond_rounding = moves - _PLACE_ROUNDING * np.linalg.norm(places, axis=-1)
    as_turns = np.maximum(beyond_rounding / np.maximum(extent, 1), stretches / longest)
    return Differences(angles, np.maximum(moves, stretches), np.maximum(angles, as_turns))


def _column_lengths(axes: Array) -> Array:
    return np.sqrt(np.einsum("...ij,...ij->...j", axes, axes))


def _polar_angles(before: Array, after: Array, otherwise: Array) -> Array:
    """The angles between the nearest rotations, or `otherwise` where a matrix is too flat."""
    unmirror = np.where(np.linalg.det(before) < 0, -1, 1)[:, None, None]
    old, is_old_flat = plain_rotations(before * unmirror)
    new, is_new_flat = plain_rotations(after * unmirror)
    with np.errstate(invalid="ignore"):
        return np.where(is_old_flat | is_new_flat, otherwise, angle_between(old, new))
