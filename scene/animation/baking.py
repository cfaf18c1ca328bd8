"""Key channels so that targets follow a motion that is given in some space.

The first attempt takes parents to stand still, which is quick and usually true. Blender's playback
then judges it, and targets that missed are keyed again from their parents' real motion.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Object

from ...core import RotationError
from ...core.animation.cubics import Keys
from ...core.channels import with_locks
from ...core.inputs import Array
from ...core.matrices import nearest_orthogonal
from ..ancestry import below, nearest_above
from ..channels import Rotations, rotation_locks
from ..evaluation import go_to
from ..hierarchy import carriers, constraints_as_parent, location_carriers
from ..obstacles import obstacles, why_not_editable
from ..spaces import Space, channel_maps
from ..targets import Target, Targets, label, owner
from .actions import Clip, clip_of, users_of
from .auto_keying import group_name
from .curves import CurveIndex, address, index_curves, keys_with_defaults, read_keys, write_keys
from .transaction import Transaction

_RANGE_SLACK = 0.011  # Blender would merge a key this near to one of ours


def rotation_maps(targets: Targets, space: Space) -> Array:
    """`before` and `after` for each target: channels of `before @ rotation @ after` show it."""
    frame = nearest_orthogonal(space.from_world(targets, _as_parent(targets) @ carriers(targets)))
    rest = space.rest(targets)
    start = np.tile(np.eye(3), (len(targets), 1, 1)) if rest is None else rest
    return np.stack(channel_maps(targets, frame, Rotations.of(targets).deltas, start), axis=1)


def location_maps(targets: Targets) -> Array:
    """For each target, the 3x4 matrix that gives the location channels of a place in the world."""
    inverse = np.linalg.inv(_as_parent(targets) @ location_carriers(targets)[:, :3, :3])
    offset = targets.read("location", 3)[..., None] - inverse @ targets.matrices()[:, :3, 3:]
    return np.concatenate([inverse, offset], axis=2)


def at_frames(read: Callable[[], Array], times: Array, rows: Array) -> Array:
    """Row `rows[i]` of what `read` returns at frame `times[i]`, visiting each frame once."""
    order = np.argsort(times, kind="stable")
    parts = []
    for same in np.split(order, np.flatnonzero(np.diff(times[order])) + 1):
        go_to(float(times[same[0]]))
        parts.append(read()[rows[same]])
    return np.concatenate(parts)[np.argsort(order)]


def key_until_right(
    targets: Targets, key: Callable[[Array, bool], None], missed: Callable[[Array], Array]
) -> Array:
    """`key(mask, follow_parents)` writes, and `missed(mask)` judges. Returns what still misses."""
    key(np.ones(len(targets), bool), False)
    doubtful = np.array([_may_differ(target) for target in targets])
    wrong, redone, above = doubtful, np.zeros(len(targets), bool), nearest_above(targets)
    fewest = len(targets) + 1
    while doubtful.any():
        wrong = missed(doubtful)
        if not (wrong & ~redone).any():
            # One may follow another through a constraint, so go round again while that helps.
            if not 0 < wrong.sum() < fewest:
                break
            fewest, redone[:] = wrong.sum(), False
        ready = wrong & ~redone & ~below(above, wrong & ~redone)
        key(ready, True)
        redone |= ready
    return wrong


class KeyWriter:
    """Puts runs of keys into the active actions of targets, and keeps the keys outside them."""

    def __init__(
        self, transaction: Transaction, replace: bool, written: set[tuple[Target, str]]
    ) -> None:
        self.transaction, self.replace, self.written = transaction, replace, written
        self.clips: dict[Object, tuple[Clip, CurveIndex]] = {}

    def write(self, target: Target, name: str, channels: list[Keys]) -> None:
        _require_unlocked(target, name, np.column_stack([keys["co"][:, 1] for keys in channels]))
        clip, index = self._clip(owner(target))
        curves = index.setdefault(address(target, name), {})
        may_replace = self.replace or (target, name) in self.written
        self.written.add((target, name))
        self.transaction.remember(target, name)
        for number, keys in enumerate(channels):
            if number in curves:
                self._merge(curves[number], keys, target, may_replace)
            else:
                curves[number] = self.transaction.add_curve(
                    clip, target, name, number, group_name(target)
                )
                write_keys(curves[number], keys)

    def _merge(self, curve: Any, keys: Keys, target: Target, may_replace: bool) -> None:
        first, last = keys["co"][[0, -1], 0]
        if curve.lock or len(curve.sampled_points):
            raise RotationError(f"{label(target)} has a locked or baked {curve.data_path} curve")
        old, new = read_keys(curve), keys_with_defaults(keys)
        before, after = (
            old["co"][:, 0] < first - _RANGE_SLACK,
            old["co"][:, 0] > last + _RANGE_SLACK,
        )
        if not may_replace and not (before | after).all():
            raise RotationError(
                f"{label(target)} has keys from frame {first:g} to {last:g} already; "
                "choose Replace Keys to overwrite them"
            )
        merged = {n: np.concatenate([old[n][before], new[n], old[n][after]]) for n in old}
        self.transaction.rewrite(curve, merged)

    def _clip(self, obj: Object) -> tuple[Clip, CurveIndex]:
        if obj not in self.clips:
            animation = obj.animation_data
            if animation and animation.use_tweak_mode:
                raise RotationError(f"{label(obj)} is in NLA tweak mode; leave that first")
            clip = clip_of(animation) or self.transaction.new_clip(obj)
            is_shared = clip.action.users > 1 and users_of([clip])[clip] - {obj}
            if is_shared or why_not_editable(clip.action):
                clip = self.transaction.copy(clip)
                self.transaction.give(clip, obj.animation_data)
            self.clips[obj] = clip, index_curves(clip.curves, obj)
        return self.clips[obj]


def _as_parent(targets: Targets) -> Array:
    kinds = ("CHILD_OF", "ARMATURE")
    adopted = np.array([any(c.type in kinds for c in target.constraints) for target in targets])
    matrices = np.tile(np.eye(3), (len(targets), 1, 1))
    if adopted.any():
        matrices[adopted] = constraints_as_parent(targets.where(adopted))
    return matrices


def _may_differ(target: Target) -> bool:
    """Whether playback could show anything but the keys that were just written."""
    animation: Any = owner(target).animation_data
    if target.parent or owner(target) is not target or obstacles(target, moving=True):
        return True
    clip = clip_of(animation)
    unusual = (
        (c.mute or c.modifiers or c.data_path.startswith("delta_") for c in clip.curves)
        if clip
        else ()
    )
    return bool(animation and (animation.nla_tracks or animation.drivers)) or any(unusual)


def _require_unlocked(target: Target, name: str, values: Array) -> None:
    now = np.tile(getattr(target, name)[:], (len(values), 1))
    if name == "location":
        held = np.where(Targets([target]).read("lock_location", 3, bool), now, values)
    else:
        locks, lock_4d = (np.repeat(a, len(values), 0) for a in rotation_locks(Targets([target])))
        held = (
            with_locks(values, now, target.rotation_mode, locks, lock_4d) if locks.any() else values
        )
    if abs(held - values).max() > 1e-4:
        what = "location" if name == "location" else "rotation"
        raise RotationError(
            f"{label(target)} has a {what} lock on a channel that would have to move"
        )
