"""Read the rotations that are seen, now or over a range of frames."""

from collections.abc import Sized

import numpy as np

from ..core import EulerAngles, SwingTwist, continuous_euler, euler_from_matrix, swing_twist
from ..core.errors import RotationError
from ..core.euler import FLOAT32_LOCK
from ..core.inputs import Array, ArrayLike, finite
from ..core.matrices import plain_rotations, transposed
from ..core.orders import euler_sequence
from .evaluation import evaluated, frame_kept, go_to
from .spaces import Space
from .targets import OneOrMany, Target, Targets, as_targets, is_one

LAST_FRAME = 1_048_574  # Blender's limit, either side of zero
MAX_SAMPLES = 20_000_000


def read_matrix(
    target: OneOrMany, *, space: str = "WORLD", relative_to: Target | None = None
) -> Array:
    """The 3x3 rotation matrix of a target, or one for each of many."""
    targets = as_targets(target)
    within = Space.checked(space, relative_to, targets)
    with evaluated(targets, within.references):
        rotations = within.rotations(targets)
    return rotations[0] if is_one(target) else rotations


def read_euler(
    target: OneOrMany,
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    space: str = "WORLD",
    relative_to: Target | None = None,
    lock: str = "ZERO_THIRD",
    near: ArrayLike | None = None,
) -> EulerAngles:
    """The Euler angles of a target, or of many in one batch."""
    return euler_from_matrix(
        read_matrix(target, space=space, relative_to=relative_to),
        order,
        intrinsic=intrinsic,
        clockwise=clockwise,
        lock=lock,
        near=near,
        lock_tolerance=FLOAT32_LOCK,
    )


def read_swing_twist(
    target: OneOrMany,
    axis: ArrayLike = (0, 1, 0),
    *,
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> SwingTwist:
    """Swing, and twist about the target's own `axis`. For a joint, read it in space REST."""
    return swing_twist(read_matrix(target, space=space, relative_to=relative_to), axis)


def sample_matrices(
    target: OneOrMany, frames: ArrayLike, *, space: str = "WORLD", relative_to: Target | None = None
) -> Array:
    """Rotation matrices at each of these frames, in one pass. The current frame is put back."""
    targets = as_targets(target)
    within, times = Space.checked(space, relative_to, targets), checked_frames(frames, len(targets))
    with evaluated(targets, within.references), frame_kept():
        rotations = _sample(targets, within, times)
    return rotations[:, 0] if is_one(target) else rotations


def sample_euler(
    target: OneOrMany,
    frames: ArrayLike,
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    space: str = "WORLD",
    relative_to: Target | None = None,
) -> EulerAngles:
    """Euler angles at each of these frames, with no jumps from one to the next."""
    euler_sequence(order)  # refuse a bad order before the long part
    return continuous_euler(
        sample_matrices(target, frames, space=space, relative_to=relative_to),
        order,
        intrinsic=intrinsic,
        clockwise=clockwise,
        lock_tolerance=FLOAT32_LOCK,
    )


def checked_frames(frames: ArrayLike, target_count: int) -> Array:
    if isinstance(frames, Sized) and len(frames) * max(target_count, 1) > MAX_SAMPLES:
        raise RotationError(f"Frames times targets is over the limit of {MAX_SAMPLES:,}")
    times = finite(frames, "frames")
    if times.ndim != 1 or not len(times):
        raise RotationError("Give the frames as a list or range with at least one frame in it")
    if abs(times).max() > LAST_FRAME:
        raise RotationError(f"Blender has no frames beyond {LAST_FRAME:,}")
    return times


def _sample(targets: Targets, space: Space, times: Array) -> Array:
    """Gather first and compute in one batch, since numpy's cost per call outweighs a frame's."""
    axes = np.empty((len(times), len(targets), 3, 3))
    rests = []
    for step, time in enumerate(times):
        go_to(time)
        axes[step] = space.axes(targets)
        rests.append(space.rest(targets))

    rotations, unsolved = plain_rotations(axes)
    if rests[0] is not None:
        rotations = rotations @ transposed(np.array(rests))
    # Mirrored and flat targets need their channels too, so those frames get a second visit.
    for step in np.flatnonzero(unsolved.any(axis=1)):
        go_to(times[step])
        rotations[step] = space.rotations(targets)
    return rotations
