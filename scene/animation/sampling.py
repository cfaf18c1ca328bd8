"""The poses of targets over many frames, by the quickest way that gives what Blender plays."""

from contextlib import nullcontext

import numpy as np
from bpy.types import Object

from ...core import RotationError
from ...core.channels import matrix_from_channels
from ...core.inputs import Array
from ...core.matrices import THIN, plain_rotations, thickness, transposed
from ..channels import rotation_property
from ..hierarchy import follows_plainly
from ..spaces import Space
from ..targets import Target, Targets, is_constrained, label, owner, parent_of
from .curves import CurveReader
from .player import Player, key_times
from .progress import Progress, stage
from .recording import Recording
from .scene_needs import has_frame_handlers

_FEW_FRAMES = 32  # up to here, reading the curves saves less than it costs to check them
_SAME_POSE = 1e-5
# What changes the meaning of the channels.
_SHIFTERS = ("rotation_mode", "delta_location", "delta_rotation_euler", "delta_rotation_quaternion")


def sample_poses(
    targets: Targets,
    space: Space,
    frames: Array,
    progress: Progress | None = None,
    *,
    with_positions: bool = True,
    player: Player | None = None,
) -> tuple[Array, Array]:
    """Rotations (frames, targets, 3, 3) and positions (frames, targets, 3), in any frame order.

    Without `with_positions` the positions mean nothing. `player` is one that is open already, and
    it then plays every frame.
    """
    if not len(targets):
        return np.empty((len(frames), 0, 3, 3)), np.empty((len(frames), 0, 3))
    if player is None and len(frames) > _FEW_FRAMES and _has_only_curves(targets, space):
        # Playback must agree at a few frames, which rules out a delta, Rest Position and the like.
        probes = frames[[0, len(frames) // 2, -1]]
        read = _from_curves(targets, probes, with_positions, None)
        played = sample_poses(targets, space, probes, with_positions=with_positions)
        if np.allclose(read[0], played[0], atol=_SAME_POSE) and (
            not with_positions or np.allclose(read[1], played[1], atol=_SAME_POSE)
        ):
            return _from_curves(targets, frames, with_positions, progress)

    rising, places = np.unique(frames, return_inverse=True)
    with nullcontext(player) if player else Player(targets, space.references) as playing:
        rotations, positions, unsolved = _from_matrices(playing, targets, space, rising, progress)
        # What the matrices alone did not tell gets a closer look, one frame at a time.
        steps = np.flatnonzero(unsolved.any(axis=1))
        views = playing.visit(rising[steps], progress) if len(steps) else ()
        for view, step in zip(views, steps, strict=True):
            rotations[step] = view.space(space).rotations(view(targets))
            if with_positions:
                positions[step] = view.space(space).positions(view(targets))
    if np.array_equal(rising, frames):
        return rotations, positions
    return rotations[places], positions[places]


def _has_only_curves(targets: Targets, space: Space) -> bool:
    """Whether nothing changes these poses over time but the curves of their own channels."""
    is_own_space = space.name in ("CHANNELS", "REST")
    if not is_own_space and (space.name != "WORLD" or any(map(parent_of, targets))):
        return False
    if has_frame_handlers() or any(map(is_constrained, targets)):
        return False
    animations = filter(None, {owner(target).animation_data for target in targets})
    if any(len(animation.drivers) or len(animation.nla_tracks) for animation in animations):
        return False
    reader = CurveReader()
    return not any(reader.is_keyed(target, name) for target in targets for name in _SHIFTERS)


def _from_curves(
    targets: Targets, frames: Array, with_positions: bool, progress: Progress | None
) -> tuple[Array, Array]:
    rotations = np.empty((len(frames), len(targets), 3, 3))
    positions = np.zeros((len(frames), len(targets), 3))
    reader = CurveReader()
    times = key_times(frames)
    report = stage(progress, 0, 1)
    for place, target in enumerate(targets):
        report(place / len(targets))
        mode = target.rotation_mode
        values = reader.values(target, rotation_property(mode), times)
        if not np.isfinite(values).all():
            raise RotationError(f"{label(target)} has NaN or infinity in its transform")
        rotations[:, place] = matrix_from_channels(values, mode)
        if with_positions:
            positions[:, place] = reader.values(target, "location", times)
    report(1)
    return rotations, positions


def _from_matrices(
    player: Player, targets: Targets, space: Space, frames: Array, progress: Progress | None
) -> tuple[Array, Array, Array]:
    """The poses in one batch, and a mask of those for which that was not enough."""
    count = len(targets)
    anchors = _anchors(targets, space)
    if anchors is None:
        shape = len(frames), count, 3
        return np.empty((*shape, 3)), np.zeros(shape), np.ones(shape[:2], bool)
    columns = {target: column for column, target in enumerate(targets)}
    others = [anchor for anchor in dict.fromkeys(anchors) if anchor not in columns]
    columns |= {anchor: column for column, anchor in enumerate(others, count)}
    recording = Recording(Targets([*targets, *others]), len(frames), with_scales=True)
    for view in player.visit(frames, progress):
        recording.add(view)
    matrices = recording.matrices()
    scales = recording.scales()[..., None, :]
    of_anchors = [columns[anchor] for anchor in anchors]

    # A zero scale leaves NaN, which counts as unsolved.
    with np.errstate(all="ignore"):
        if space.name in ("PARENT", "ARMATURE") and anchors:
            return _within(matrices[:, of_anchors], matrices[:, :count], scales[:, :count])
        rotations, unsolved = plain_rotations(matrices[..., :3, :3] / scales)
    positions = matrices[..., :3, 3]
    if space.name == "OBJECT":
        reference = rotations[:, of_anchors]
        positions = (positions[:, :count] - positions[:, of_anchors]) @ reference[:, 0]
        rotations = transposed(reference) @ rotations[:, :count]
    return rotations, positions, unsolved


def _anchors(targets: Targets, space: Space) -> list[Target] | None:
    """Those whose world matrices give the space's axes, or None if it takes more than that."""
    rigs = [group for group in (*targets.groups, *space.references.groups) if group.armature]
    if any(rig.aligned or rig.is_at_rest for rig in rigs):
        return None
    if space.name in ("WORLD", "OBJECT"):
        return space.references.items
    if space.name == "ARMATURE":
        return [owner(bone) for bone in targets]
    if space.name != "PARENT":
        return None
    parents = list(filter(None, map(parent_of, targets)))
    objects = [target for target in targets if isinstance(target, Object)]
    if not parents or (len(parents) == len(targets) and all(map(follows_plainly, objects))):
        return parents
    return None


def _within(anchors: Array, matrices: Array, scales: Array) -> tuple[Array, Array, Array]:
    """As `_from_matrices`, along the scaled axes of each target's anchor."""
    is_thin = ~(abs(thickness(anchors[..., :3, :3])) >= THIN)
    anchors[is_thin] = np.eye(4)
    local = np.linalg.solve(anchors, matrices)
    rotations, unsolved = plain_rotations(local[..., :3, :3] / scales)
    return rotations, local[..., :3, 3], unsolved | is_thin
