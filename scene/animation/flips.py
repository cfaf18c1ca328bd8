"""Remove flips from Euler and quaternion curves, leaving the pose at every key as it is."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial, reduce
from math import radians

import numpy as np
from bpy.types import FCurve, Object

from ...core import EulerAngles, RotationError
from ...core.animation.flips import Flips, quaternion_flips, swap_flips, wrap_flips
from ...core.inputs import Array
from ...core.orders import euler_sequence
from ..channels import rotation_property
from ..obstacles import why_not_editable
from ..targets import OneOrMany, Target, as_targets, label, owner
from .actions import Clip, clip_of
from .clips import Animation, Catalog, Use
from .curves import read_keys
from .dependencies import Dependencies
from .judging import Miss, checked_times, transact
from .lock_frames import played_frames
from .progress import Progress, stage
from .transaction import Transaction
from .witness import Witness

TOLERANCE = radians(0.01)  # for poses at keys, which only rounding may move
_TIMES_LISTED = 3


class FlipReport(int):
    """How many flips were removed. It also has a line for each thing that was left."""

    doubtful: list[str]  # jumps that may be meant
    notes: list[str]  # flips that could not be removed, and why


@dataclass(eq=False)
class _Channel:
    """One curve's keys, with the signs and offsets that are to be applied to them."""

    curve: FCurve
    times: Array
    values: Array
    signs: Array
    offsets: Array

    @property
    def changes(self) -> bool:
        return bool(self.offsets.any() or (self.signs < 0).any())


@dataclass(eq=False)
class _Repair:
    """What is found in one target's rotation in one clip."""

    target: Target
    clip: Clip
    uses: list[Use]
    channels: dict[int, _Channel]
    # The times of the keys that each jump leads to.
    removed: set[float] = field(default_factory=set)
    doubtful: set[float] = field(default_factory=set)

    def __str__(self) -> str:
        return f'{label(self.target)} in "{self.clip.action.name}"'

    def record(self, times: Array, flips: Flips) -> None:
        self.removed.update(times[1:][flips.removed].tolist())
        self.doubtful.update(times[1:][flips.doubtful].tolist())


def remove_flips(
    targets: OneOrMany, *, always: bool = False, progress: Progress | None = None
) -> FlipReport:
    """Remove what is clearly a flip from every action that animates the targets.

    With `always`, every jump takes the short way, spins too. An action that something else uses
    is copied. The result is the count, an `int` that also has the lists `doubtful` and `notes`.
    Raises RotationError, and changes nothing, for NaN in keys and for targets that are linked.
    """
    unique = [t for t in dict.fromkeys(as_targets(targets)) if t.rotation_mode != "AXIS_ANGLE"]
    catalog = Catalog(dict.fromkeys(map(owner, unique)))
    found: list[_Repair] = []
    for number, target in enumerate(unique):
        stage(progress, 0, 0.5)(number / len(unique))
        found += _find(target, catalog.animations[owner(target)], always)
    notes: list[str] = []
    groups = _groups([repair for repair in found if repair.removed], notes)
    count = 0
    dependencies = Dependencies() if groups else None
    for number, (frames, repairs) in enumerate(groups):
        stage(progress, 0.5, 1)(number / len(groups))
        misses = _apply(repairs, frames, catalog, dependencies)
        count += sum(len(repair.removed) for repair in repairs if repair not in misses)
        for repair, miss in misses.items():
            what = miss.what or "its pose"
            notes.append(f"{repair} keeps its flips: removing them changes {what} by {miss}")
    stage(progress, 0, 1)(1)
    report = FlipReport(count)
    report.notes = notes
    report.doubtful = [_doubts(repair) for repair in found if repair.doubtful]
    return report


def _doubts(repair: _Repair) -> str:
    times = sorted(repair.doubtful)
    listed = ", ".join(f"{time:g}" for time in times[:_TIMES_LISTED])
    more = f" and {len(times) - _TIMES_LISTED} more" if len(times) > _TIMES_LISTED else ""
    return f"{repair} takes the long way to frame {listed}{more}"


def _find(target: Target, animation: Animation, always: bool) -> list[_Repair]:
    mode = target.rotation_mode
    width = len(getattr(target, rotation_property(mode)))
    repairs = []
    for clip, curves in animation.keying(target, rotation_property(mode)).items():
        channels = {i: _read(c) for i, c in curves.items() if i < width and c.keyframe_points}
        if not channels:
            continue
        repair = _Repair(target, clip, animation.uses_by_clip[clip], channels)
        if mode == "QUATERNION":
            _find_sign_changes(repair, always)
        else:
            _find_swaps(repair, always)
            for channel in channels.values():
                angles = channel.values * channel.signs + channel.offsets
                wraps = wrap_flips(channel.times, angles, always=always)
                channel.offsets += wraps.offsets
                repair.record(channel.times, wraps)
        repairs.append(repair)
    return repairs


def _read(curve: FCurve) -> _Channel:
    times, values = read_keys(curve, ["co"])["co"].astype(np.float64).T
    if not np.isfinite([times, values]).all():
        raise RotationError(f"The curve {curve.data_path} has NaN or infinity in its keys")
    return _Channel(curve, times, values, np.ones(len(times)), np.zeros(len(times)))


def _find_swaps(repair: _Repair, always: bool) -> None:
    sequence = euler_sequence(repair.target.rotation_mode)
    # The second solution changes all three angles, so it needs keys on each.
    if len(repair.channels) == 3:
        channels = [repair.channels[axis] for axis in sequence.axes]
        times, angles, allowed = _side_by_side(channels)
        swaps = swap_flips(times, EulerAngles(angles, sequence), always=always, allowed=allowed)
        _spread(repair, channels, times, swaps)


def _find_sign_changes(repair: _Repair, always: bool) -> None:
    # A component that stays at zero has no sign to change, so it needs no keys.
    unkeyed = [repair.target.rotation_quaternion[i] for i in range(4) if i not in repair.channels]
    channels = [channel for channel in repair.channels.values() if channel.values.any()]
    if channels and not any(unkeyed):
        times, components, allowed = _side_by_side(channels)
        flips = quaternion_flips(times, components, always=always, allowed=allowed)
        _spread(repair, channels, times, flips)


def _side_by_side(channels: list[_Channel]) -> tuple[Array, Array, Array]:
    """All their key times, their values then, and the steps that each has keys at both ends of."""
    times = np.unique(np.concatenate([channel.times for channel in channels]))
    values = np.column_stack([np.interp(times, each.times, each.values) for each in channels])
    is_shared = np.all([np.isin(times, channel.times) for channel in channels], axis=0)
    return times, values, is_shared[:-1] & is_shared[1:]


def _spread(repair: _Repair, channels: list[_Channel], times: Array, flips: Flips) -> None:
    """Give each channel its part of flips that were found side by side."""
    repair.record(times, flips)
    for column, channel in enumerate(channels):
        rows = np.searchsorted(times, channel.times)
        channel.signs = flips.signs[rows, column]
        channel.offsets = flips.offsets[rows, column]


def _groups(repairs: list[_Repair], notes: list[str]) -> list[tuple[Array, list[_Repair]]]:
    """Repairs that can be judged together, with the scene frames at which they must not show.

    Only the poses at keys stay, so repairs whose keys differ have to be made one after another.
    """
    groups: dict[tuple[Clip | None, tuple[float, ...]], list[_Repair]] = defaultdict(list)
    for repair in repairs:
        if reason := why_not_editable(owner(repair.target)):
            raise RotationError(f"{label(repair.target)} {reason}")
        changed = [channel for channel in repair.channels.values() if channel.changes]
        if any(channel.curve.lock for channel in changed):
            notes.append(f"{repair} keeps its flips: its curves are locked")
            continue
        times = reduce(np.intersect1d, [channel.times for channel in changed])
        frames = played_frames(repair.uses, checked_times(times, between=False))
        groups[repair.clip if frames else None, tuple(frames)].append(repair)
    return [(np.unique(frames), group) for (_, frames), group in groups.items()]


def _apply(
    repairs: list[_Repair], frames: Array, catalog: Catalog, dependencies: Dependencies | None
) -> dict[_Repair, Miss]:
    targets = list(dict.fromkeys(repair.target for repair in repairs))
    witness = Witness(targets, frames, dependencies) if len(frames) else None

    def judge(written: list[_Repair]) -> dict[_Repair, Miss]:
        changed = [repair.target for repair in written]
        blamed = witness.compare(changed, TOLERANCE).blamed if witness else {}
        return {repair: blamed[repair.target] for repair in written if repair.target in blamed}

    return transact(repairs, partial(_write, catalog), judge, targets=targets)


def _write(catalog: Catalog, repairs: list[_Repair], transaction: Transaction) -> None:
    by_clip: dict[Clip, dict[Object, list[_Repair]]] = defaultdict(lambda: defaultdict(list))
    for repair in repairs:
        # An earlier group may have given the object a copy.
        clip = clip_of(repair.uses[0].holder) or repair.clip
        by_clip[clip][owner(repair.target)].append(repair)
    for clip, by_object in by_clip.items():
        needs = {frozenset(map(_need, own)) for own in by_object.values()}
        suits_all = len(needs) == 1 and catalog.users.get(clip, set()) <= by_object.keys()
        if suits_all and not why_not_editable(clip.action):
            _rewrite(clip, next(iter(by_object.values())), transaction)
            continue
        for obj, own in by_object.items():
            if obj.animation_data and obj.animation_data.use_tweak_mode:
                raise RotationError(f"{label(obj)} needs a copy of its action; leave tweak mode")
            copy = transaction.copy(clip)
            for use in own[0].uses:
                if use.holder:
                    transaction.give(copy, use.holder)
                else:
                    transaction.stash(copy, obj)
            _rewrite(copy, own, transaction)


def _need(repair: _Repair) -> tuple[str, str]:
    """Objects can go on sharing a clip if they need the same curves repaired in the same mode."""
    return repair.target.path_from_id("rotation_mode"), repair.target.rotation_mode


def _rewrite(clip: Clip, repairs: list[_Repair], transaction: Transaction) -> None:
    for repair in repairs:
        for index, channel in repair.channels.items():
            curve = clip.find(channel.curve.data_path, index)
            if curve and channel.changes:
                keys = read_keys(curve)
                for name in ("co", "handle_left", "handle_right"):
                    keys[name][:, 1] = keys[name][:, 1] * channel.signs + channel.offsets
                transaction.rewrite(curve, keys)
