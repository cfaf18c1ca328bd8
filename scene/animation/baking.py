"""Put runs of keys into the active actions of targets, and keep the keys outside them."""

from collections.abc import Mapping

import numpy as np
from bpy.types import FCurve, Object

from ...core import RotationError
from ...core.animation.keys import FREE, SAME_TIME, Keys
from ...core.channels import with_locks
from ...core.inputs import Array
from ..channels import location_locks, rotation_locks
from ..obstacles import obstacles
from ..targets import Target, Targets, label, owner
from .actions import Clip, active_curves
from .auto_keying import group_name
from .curves import (
    CurveIndex,
    CurveReader,
    index_curves,
    keys_with_defaults,
    read_keys,
    write_keys,
)
from .judging import Miss
from .paths import address, data_path
from .transaction import Transaction

SAME_VALUE = 1e-3


class KeyWriter:
    """Writes within one transaction. Without `replace` it refuses to overwrite the user's keys."""

    def __init__(self, transaction: Transaction, *, replace: bool) -> None:
        self.transaction = transaction
        self._replace = replace
        self._written: set[tuple[Target, str]] = set()
        self._clips: dict[Object, tuple[Clip, CurveIndex]] = {}

    def write(
        self, target: Target, name: str, channels: Mapping[int, Keys], *, joined: bool = False
    ) -> dict[int, FCurve]:
        """Returns the property's curves. Raises RotationError if they cannot take the keys.

        `joined` keys carry on from the old curve where they meet it, and leave its shape alone.
        """
        clip, index = self._own_clip(owner(target))
        curves = index.setdefault(address(target, name), {})
        path = data_path(target, name)
        group = group_name(target)
        may_replace = self._replace or (target, name) in self._written
        if (target, name) not in self._written and hasattr(target, name):
            self.transaction.remember(target, name)
            self._written.add((target, name))
        for number, keys in channels.items():
            if number in curves:
                self._merge(target, curves[number], keys, may_replace, joined)
            else:
                (curves[number],) = self.transaction.add_curves(clip, path, [number], group)
                write_keys(curves[number], keys)
        return curves

    def _merge(
        self, target: Target, curve: FCurve, keys: Keys, may_replace: bool, joined: bool
    ) -> None:
        if curve.lock or len(curve.sampled_points):
            raise RotationError(f"{label(target)} has a locked or baked {curve.data_path} curve")
        old = read_keys(curve)
        self.transaction.on_undo(write_keys, curve, old)
        first, last = keys["co"][[0, -1], 0]
        joins_start = joined and _meets(curve, keys["co"][0])
        joins_end = joined and _meets(curve, keys["co"][-1])
        start = first + SAME_TIME if joins_start else first - SAME_TIME
        end = last - SAME_TIME if joins_end else last + SAME_TIME
        if not may_replace and ((old["co"][:, 0] > start) & (old["co"][:, 0] < end)).any():
            raise RotationError(
                f"{label(target)} has keys from frame {first:g} to {last:g} already; "
                "choose Replace Keys to overwrite them"
            )

        if (abs(old["co"][:, 0] - old["co"][:, 0].clip(first, last)) <= SAME_TIME).all():
            write_keys(curve, keys)
            return
        new = {name: rows.copy() for name, rows in keys_with_defaults(keys).items()}
        if joins_start and old["co"][0, 0] < first - SAME_TIME:
            _join(new, 0, _split(curve, first), ["handle_left"])
        if joins_end and old["co"][-1, 0] > last + SAME_TIME:
            outer = ["handle_right", "interpolation", "easing", "back", "amplitude", "period"]
            _join(new, -1, _split(curve, last), outer)
        old = read_keys(curve)
        before = old["co"][:, 0] < first - SAME_TIME
        after = old["co"][:, 0] > last + SAME_TIME
        parts = {name: (old[name][before], new[name], old[name][after]) for name in old}
        write_keys(curve, {name: np.concatenate(rows) for name, rows in parts.items()})

    def _own_clip(self, obj: Object) -> tuple[Clip, CurveIndex]:
        if obj not in self._clips:
            if obj.animation_data and obj.animation_data.use_tweak_mode:
                raise RotationError(f"{label(obj)} is in NLA tweak mode; leave that first")
            clip = self.transaction.own_clip(obj)
            self._clips[obj] = clip, index_curves(clip.curves, obj)
        return self._clips[obj]


def key_marks(targets: Targets) -> Array:
    """The times of the keys and NLA strips of the targets' objects, and of those above them."""
    objects: set[Object] = set()
    for target in targets:
        obj = owner(target)
        while obj and obj not in objects:
            objects.add(obj)
            obj = obj.parent
    times = [np.empty(0)]
    for obj in objects:
        times += [read_keys(curve, ["co"])["co"][:, 0] for curve in active_curves(obj)]
        for track in obj.animation_data.nla_tracks if obj.animation_data else ():
            if not track.mute:
                times += [np.array([each.frame_start, each.frame_end]) for each in track.strips]
    return np.unique(np.concatenate(times))


def lock_note(target: Target, name: str, channels: list[Keys], old: CurveReader) -> str | None:
    """A note if these keys would change a channel that is locked."""
    one = Targets([target])
    locks, lock_4d = (location_locks(one), None) if name == "location" else rotation_locks(one)
    if not locks.any():
        return None
    new = np.column_stack([keys["co"][:, 1] for keys in channels])
    played = old.values(target, name, channels[0]["co"][:, 0])
    if lock_4d is None:
        held = np.where(locks, played, new)
    else:
        each = np.zeros(len(new), int)
        held = with_locks(new, played, target.rotation_mode, locks[each], lock_4d[each])
    if abs(held - new).max() < SAME_VALUE:
        return None
    what = "location" if name == "location" else "rotation"
    return f"{label(target)} has a {what} lock on a channel that would have to move"


def put_back_note(target: Target, miss: Miss, *, moving: bool) -> str:
    note = f"{label(target)} is left as it was: with the new keys it was off by {miss}"
    causes = obstacles(target, moving=moving)
    return f"{note}, because of {' or '.join(causes)}" if causes else note


def _meets(curve: FCurve, point: Array) -> bool:
    time, value = point
    return len(curve.keyframe_points) > 0 and abs(curve.evaluate(time) - value) < SAME_VALUE


def _split(curve: FCurve, time: float) -> Keys:
    """The curve's key at this time. If it has none, one is added that keeps the curve's shape."""
    points = curve.keyframe_points
    times = read_keys(curve, ["co"])["co"][:, 0]
    place = int(np.searchsorted(times, time - SAME_TIME))
    if place == len(times) or times[place] > time + SAME_TIME:
        value = curve.evaluate(time)
        # Blender shortens free handles to fit a new key, but would bend automatic ones anew.
        for neighbour in points[max(place - 1, 0) : place + 1]:
            neighbour.handle_left_type = neighbour.handle_right_type = "FREE"
        points.insert(time, value)
        if place in (0, len(times)):  # beyond its keys the curve is a straight line
            earlier, later = points[:2] if place == 0 else points[-2:]
            earlier.interpolation = "LINEAR"
            later.handle_left_type = "FREE"
        else:
            points[place].interpolation = points[place - 1].interpolation
    return {name: rows[place] for name, rows in read_keys(curve).items()}


def _join(keys: Keys, place: int, old_key: Keys, outer_names: list[str]) -> None:
    """Give one of the keys the old key's outer side."""
    for name in outer_names:
        keys[name][place] = old_key[name]
    keys["handle_left_type"][place] = FREE
    keys["handle_right_type"][place] = FREE
