"""Read the rotations that are seen, now or over a range of frames.

A target is an object or a pose bone. For many, each result gets an axis for the targets.
"""

from collections.abc import Sized

from ..core import EulerAngles, SwingTwist, continuous_euler, euler_from_matrix, swing_twist
from ..core.errors import RotationError
from ..core.euler import FLOAT32_LOCK
from ..core.inputs import Array, ArrayLike, finite
from ..core.orders import euler_sequence
from .animation.sampling import sample_poses
from .evaluation import evaluated
from .spaces import Space
from .targets import OneOrMany, Target, as_targets, is_one

LAST_FRAME = 1_048_574  # Blender's limit, either side of zero
MAX_SAMPLES = 20_000_000


def read_matrix(
    target: OneOrMany, *, space: str = "WORLD", relative_to: Target | None = None
) -> Array:
    """The rotation matrix of a target as (3, 3), or of many as (targets, 3, 3).

    Raises RotationError for a space that the targets do not have, or NaN in a transform.
    """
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
    """Euler angles in radians, as (3,) or (targets, 3), in the order's own sequence.

    `near` picks the solution nearest to those angles. Raises RotationError as `read_matrix` does,
    and for an unknown order or lock rule.
    """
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
    """Swing, and twist about the target's own `axis`, in radians. For a joint, use space REST.

    Raises RotationError as `read_matrix` does, and for a zero axis.
    """
    return swing_twist(read_matrix(target, space=space, relative_to=relative_to), axis)


def sample_matrices(
    target: OneOrMany, frames: ArrayLike, *, space: str = "WORLD", relative_to: Target | None = None
) -> Array:
    """Rotation matrices at these scene frames, as (frames, 3, 3) or (frames, targets, 3, 3).

    Nothing in the file changes. Raises RotationError as `read_matrix` does, and for no frames,
    frames that Blender does not have, or more than MAX_SAMPLES frames times targets.
    """
    targets = as_targets(target)
    within = Space.checked(space, relative_to, targets)
    frames = checked_frames(frames, len(targets))
    rotations, _ = sample_poses(targets, within, frames, with_positions=False)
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
    """Euler angles in radians with no jumps, as (frames, 3) or (frames, targets, 3).

    Raises RotationError as `sample_matrices` does, and for an unknown order.
    """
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
    numbers = finite(frames, "frames")
    if numbers.ndim != 1 or not len(numbers):
        raise RotationError("Give the frames as a list or range with at least one frame in it")
    if abs(numbers).max() > LAST_FRAME:
        raise RotationError(f"Blender has no frames beyond {LAST_FRAME:,}")
    return numbers
