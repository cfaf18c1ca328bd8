"""Remove flips from existing Euler curves, leaving the pose at every key as it is."""

from typing import Any

import numpy as np

from ...core import EulerAngles, RotationError
from ...core.animation.flips import without_flips, without_wraps
from ...core.orders import TAIT_BRYAN_ORDERS, euler_sequence
from ..obstacles import why_not_editable
from ..targets import OneOrMany, as_targets, label, owner
from .clips import Catalog
from .curves import read_keys
from .transaction import Transaction


def remove_flips(targets: OneOrMany) -> int:
    """Work on every action that animates the targets. Returns how many flips were removed."""
    unique = [t for t in dict.fromkeys(as_targets(targets)) if t.rotation_mode in TAIT_BRYAN_ORDERS]
    catalog, count = Catalog(dict.fromkeys(map(owner, unique))), 0
    with Transaction() as transaction:
        for target in unique:
            animation = catalog.animations[owner(target)]
            for clip in animation.curves:
                curves = animation.of(clip, target, "rotation_euler")
                found = _repair(curves, target.rotation_mode, transaction)
                if found and (reason := why_not_editable(clip.action)):
                    raise RotationError(
                        f'The action "{clip.action.name}" of {label(target)} {reason}'
                    )
                count += found
    return count


def _repair(curves: dict[int, Any], order: str, transaction: Transaction) -> int:
    sequence = euler_sequence(order)
    keyed = [
        curves[axis] for axis in sequence.axes if axis in curves and curves[axis].keyframe_points
    ]
    points = [read_keys(curve, ["co"])["co"].astype(np.float64) for curve in keyed]
    if not all(np.isfinite(each).all() for each in points):
        raise RotationError(f'The action "{keyed[0].id_data.name}" has NaN or infinity in its keys')
    # The second solution changes all three angles, so it needs a key on each.
    if len(keyed) == 3 and all(np.array_equal(p[:, 0], points[0][:, 0]) for p in points):
        angles = np.column_stack([each[:, 1] for each in points])
        signs, offsets = without_flips(points[0][:, 0], EulerAngles(angles, sequence))
        fixes = list(zip(signs.T, offsets.T, strict=True))
    else:
        fixes = [(1, without_wraps(each[:, 0], each[:, 1:])[:, 0]) for each in points]

    flipped_at = set()
    for curve, each, (sign, offset) in zip(keyed, points, fixes, strict=True):
        if offset.any():
            flipped_at.update(each[1:, 0][abs(np.diff(offset)) > 1].tolist())
            keys = read_keys(curve)
            for name in ("co", "handle_left", "handle_right"):
                keys[name][:, 1] = keys[name][:, 1] * sign + offset
            transaction.rewrite(curve, keys)
    return len(flipped_at)
