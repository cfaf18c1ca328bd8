"""Euler angles to and from matrices, in every convention, by one algorithm."""

from dataclasses import dataclass
from math import pi, tau
from typing import Any

import numpy as np

from .blocks import evaluate
from .errors import RotationError
from .inputs import Array, ArrayLike, finite, not_finite, numbers, one_of, refuse
from .matrices import checked, linear_part
from .orders import EulerSequence, euler_sequence
from .trigonometry import wrapped

# The first angle's share of the turn that is fixed at lock.
LOCK_RULES = {"ZERO_THIRD": 1.0, "ZERO_FIRST": 0.0, "SPLIT": 0.5}
# How near to a pole, in radians, rounding alone can leave a locked matrix.
FLOAT32_LOCK = 1e-6
FLOAT64_LOCK = 3e-15
_FLOAT64_NOISE = 1e-14  # a matrix less orthogonal than this has been rounded, and locks sooner


@dataclass(frozen=True, eq=False)
class EulerAngles:
    """Angles in radians, in the order's own sequence.

    This is not a sequence itself, so that ZXY angles cannot slip into `rotation_euler`.
    """

    angles: Array
    sequence: EulerSequence

    @property
    def lock_distance(self) -> Any:
        """Radians from the middle angle to the nearer pole."""
        middle = self.angles[..., 1] - (0 if self.sequence.proper else pi / 2)
        return _plain(abs(wrapped(middle, pi)))

    @property
    def locked(self) -> Any:
        # Extraction puts a locked middle angle on its pole, so only whole turns blur it.
        return _plain(self.lock_distance <= np.spacing(abs(self.angles[..., 1])) * 4)

    @property
    def lock_sign(self) -> Any:
        """1 where the nearer pole fixes first + third, and -1 where it fixes first - third."""
        middle = self.angles[..., 1]
        sequence = self.sequence
        alignment = np.cos(middle) if sequence.proper else -sequence.handedness * np.sin(middle)
        return _plain(np.where(alignment < 0, -1, 1))

    @property
    def second(self) -> Array:
        """The other angles that give the same rotation."""
        first, middle, third = np.moveaxis(self.angles, -1, 0)
        other = [first + pi, (0 if self.sequence.proper else pi) - middle, third + pi]
        return wrapped(np.stack(other, axis=-1))

    @property
    def xyz(self) -> Array:
        """The angles by axis, as Blender stores them."""
        if self.sequence.proper:
            raise RotationError(f"Order {self.sequence.order} has no angle for each axis")
        return self.angles[..., np.argsort(self.sequence.axes)]


def euler_from_matrix(
    matrix: ArrayLike,
    order: str = "XYZ",
    *,
    intrinsic: bool = False,
    clockwise: bool = False,
    lock: str = "ZERO_THIRD",
    near: ArrayLike | None = None,
    lock_tolerance: float | None = None,
) -> EulerAngles:
    """The Euler angles of 3x3 or 4x4 matrices.

    `near` picks the solution nearest to those angles, whole turns included, and overrides `lock`.
    Lock is judged at each matrix's own precision unless `lock_tolerance` gives it in radians.
    """
    sequence = euler_sequence(order, intrinsic, clockwise)
    share = LOCK_RULES[one_of(lock, LOCK_RULES, "lock rule")]
    (angles,) = evaluate(
        lambda m: [_extract(m, sequence, share, lock_tolerance)], [(linear_part(matrix), 2)], [(3,)]
    )
    found = EulerAngles(angles, sequence)
    return found if near is None else nearest_solution(found, near)


def matrix_from_euler(
    angles: ArrayLike, order: str = "XYZ", *, intrinsic: bool = False, clockwise: bool = False
) -> Array:
    """Rotation matrices for angles in radians, listed in the order's own sequence."""
    sequence = euler_sequence(order, intrinsic, clockwise)
    inputs = [(numbers(angles, "angles", (3,)), 1)]
    return evaluate(lambda a: [_compose(a, sequence)], inputs, [(3, 3)])[0]


def nearest_solution(found: EulerAngles, near: ArrayLike) -> EulerAngles:
    """The angles of the same rotation that are nearest to `near`."""
    sequence = found.sequence

    def formula(angles: Array, reference: Array) -> list[Array]:
        solution = EulerAngles(angles.T, sequence)
        step, other = wrapped(angles - reference), wrapped(solution.second.T - reference)
        step = np.where((other * other).sum(axis=0) < (step * step).sum(axis=0), other, step)
        locked, sign = solution.locked, solution.lock_sign
        half = wrapped(step[0] + sign * step[2]) / 2
        first, _, third = reference + np.where(locked, [half, half, sign * half], step)
        # Adding whole turns alone keeps a locked middle angle exactly on its pole.
        middle = reference[1] + step[1]
        pole = angles[1] + tau * np.round((middle - angles[1]) / tau)
        return [np.array([first, np.where(locked, pole, middle), third])]

    inputs = [(found.angles, 1), (finite(near, "reference angles", (3,)), 1)]
    return EulerAngles(evaluate(formula, inputs, [(3,)])[0], sequence)


def _extract(given: Array, sequence: EulerSequence, share: float, tolerance: Any) -> list[Any]:
    m, flaw = checked(given)
    if sequence.intrinsic:
        m = m.swapaxes(0, 1)
    i, j, last = sequence.axes
    k, across, hand = 3 - i - j, 3 - last - j, sequence.handedness

    # m[last, i] depends on the middle angle alone. The rest of its row holds the first angle.
    alignment, sine, cosine = m[last, i], m[last, j], m[last, k]
    spread = np.sqrt(sine * sine + cosine * cosine)
    if hand < 0:
        sine, cosine = (sine, -cosine) if sequence.proper else (-sine, cosine)

    def middle_for(spread: Any) -> Any:
        if sequence.proper:
            return np.arctan2(spread, alignment)
        return np.arctan(alignment / spread) * -hand  # as atan2, since spread >= 0, but faster

    def third_for(sine: Any, cosine: Any) -> Any:
        # Undoing the first angle leaves the third in entries that stay large near lock.
        sine = sine * hand
        height = m[across, j] * cosine - m[across, k] * sine
        height *= hand if sequence.proper else -hand
        return np.arctan2(height, m[j, j] * cosine - m[j, k] * sine)

    first, middle, third = np.arctan2(sine, cosine), middle_for(spread), third_for(sine, cosine)

    widest = FLOAT32_LOCK if tolerance is None else tolerance
    if np.count_nonzero((spread <= widest) | (first <= widest - pi) | (third <= widest - pi)):
        if tolerance is None:
            single = (given == given.astype(np.float32)).all(axis=(0, 1))
            noise = np.sqrt(flaw)
            from_flaw = np.where(
                noise < _FLOAT64_NOISE, FLOAT64_LOCK, np.minimum(8 * noise, widest)
            )
            tolerance = np.where(single, FLOAT32_LOCK, from_flaw)

        def in_range(angle: Any) -> Any:
            return np.where(angle <= tolerance / 4 - pi, pi, angle)

        locked, sign = spread <= tolerance, np.sign(alignment)
        fixed = in_range(sign * third_for(0.0, 1.0))
        first = in_range(np.where(locked, share * fixed, first))
        middle = np.where(locked, middle_for(0.0), middle)
        third = in_range(np.where(locked, (1 - share) * sign * fixed, third))
    return [first + 0.0, middle + 0.0, third + 0.0]  # adding zero clears the sign of -0.0


def _compose(angles: Array, sequence: EulerSequence) -> list[Any]:
    (s1, s2, s3), (c1, c2, c3) = np.sin(angles) * sequence.handedness, np.cos(angles)
    refuse(np.isnan(s1 + s2 + s3), not_finite("angles"))
    i, j, _ = sequence.axes
    k = 3 - i - j

    # The first two turns, with the axes i, j, k standing for X, Y, Z.
    rows = [[c2, s2 * s1, s2 * c1], [0.0, c1, -s1], [-s2, c2 * s1, c2 * c1]]
    p, q = (1, 2) if sequence.proper else (0, 1)
    pairs = list(zip(rows[p], rows[q], strict=True))
    rows[p], rows[q] = [c3 * u - s3 * v for u, v in pairs], [s3 * u + c3 * v for u, v in pairs]

    place = [(i, j, k).index(axis) for axis in range(3)]
    if sequence.intrinsic:
        return [rows[column][row] for row in place for column in place]
    return [rows[row][column] for row in place for column in place]


def _plain(value: Any) -> Any:
    """A Python number for a single rotation, and an array for a batch."""
    return value if np.ndim(value) else np.asarray(value).item()
