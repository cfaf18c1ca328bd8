"""Euler angles to and from matrices, in every convention, by one algorithm."""

from dataclasses import dataclass
from math import pi, tau

import numpy as np

from .blocks import Components, evaluate
from .errors import RotationError
from .inputs import Array, ArrayLike, finite, not_finite, numbers, one_of, refuse
from .matrices import as_rotations, linear_part, rounding_noise
from .orders import EulerSequence, euler_sequence
from .trigonometry import wrapped

# The first angle's share of the turn that is fixed at lock.
LOCK_RULES = {"ZERO_THIRD": 1.0, "ZERO_FIRST": 0.0, "SPLIT": 0.5}
# How near to a pole, in radians, rounding alone can leave a locked matrix.
FLOAT32_LOCK = 1e-6
FLOAT64_LOCK = 3e-15
# A matrix with more noise than this has been rounded, and locks within a multiple of its noise.
FLOAT64_NOISE = 1e-14
LOCK_PER_NOISE = 8


@dataclass(frozen=True, eq=False)
class EulerAngles:
    """Angles (..., 3) in radians, in the order's own sequence.

    This is not a sequence itself, so that ZXY angles cannot slip into `rotation_euler`. What it
    tells about lock is a Python number for a single rotation, and an array for a batch.
    """

    angles: Array
    sequence: EulerSequence

    @property
    def lock_distance(self) -> Array | float:
        """Radians from the middle angle to the nearer pole."""
        distance = _lock_distance(self.angles[..., 1], self.sequence)
        return distance if distance.ndim else float(distance)

    @property
    def locked(self) -> Array | bool:
        """Whether only the sum or the difference of the outer angles is fixed."""
        locked = is_locked(self.angles[..., 1], self.sequence)
        return locked if locked.ndim else bool(locked)

    @property
    def lock_sign(self) -> Array | int:
        """1 where the nearer pole fixes first + third, and -1 where it fixes first - third."""
        middle = self.angles[..., 1]
        sequence = self.sequence
        alignment = np.cos(middle) if sequence.proper else -sequence.handedness * np.sin(middle)
        sign = np.where(alignment < 0, -1, 1)
        return sign if sign.ndim else int(sign)

    @property
    def second(self) -> Array:
        """The other angles that give the same rotation."""
        first, middle, third = np.moveaxis(self.angles, -1, 0)
        other = [first + pi, 2 * self.sequence.pole - middle, third + pi]
        return wrapped(np.stack(other, axis=-1))

    @property
    def xyz(self) -> Array:
        """The angles by axis, as Blender stores them. Raises RotationError if an axis repeats."""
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
    """The Euler angles (..., 3), in radians, of 3x3 or 4x4 matrices that may be rounded or scaled.

    The outer angles lie in (-pi, pi]. The middle one lies in [-pi / 2, pi / 2], or in [0, pi]
    where the order's first axis is also its third. `intrinsic` turns about moving axes, and
    `clockwise` counts the other way round.

    At gimbal lock the rule `lock` shares the turn out: ZERO_THIRD, ZERO_FIRST or SPLIT. Lock is
    judged at each matrix's own precision unless `lock_tolerance` gives it in radians. `near`
    (..., 3) picks the solution nearest to those angles, whole turns included, and overrides `lock`.

    Raises RotationError for an unknown order or rule, or a mirrored, singular or non-finite matrix.
    """
    sequence = euler_sequence(order, intrinsic, clockwise)
    inputs = [(linear_part(matrix), 2)]
    lock = one_of(lock, LOCK_RULES, "lock rule")
    (angles,) = evaluate(
        lambda m: [euler_entries(m, sequence, lock, lock_tolerance)], inputs, [(3,)]
    )
    found = EulerAngles(angles, sequence)
    return found if near is None else nearest_solution(found, near)


def matrix_from_euler(
    angles: ArrayLike, order: str = "XYZ", *, intrinsic: bool = False, clockwise: bool = False
) -> Array:
    """Rotation matrices (..., 3, 3) for angles (..., 3) in radians, in the order's own sequence.

    Raises RotationError for an unknown order, or angles that are not finite.
    """
    sequence = euler_sequence(order, intrinsic, clockwise)
    inputs = [(numbers(angles, "angles", (3,)), 1)]
    return evaluate(lambda angles: [_compose(angles, sequence)], inputs, [(3, 3)])[0]


def nearest_solution(found: EulerAngles, near: ArrayLike) -> EulerAngles:
    """The angles of the same rotation that are nearest to `near`."""
    sequence = found.sequence

    def formula(angles: Array, reference: Array) -> list[Array]:
        solution = EulerAngles(angles.T, sequence)
        step = wrapped(angles - reference)
        other = wrapped(solution.second.T - reference)
        step = np.where((other * other).sum(axis=0) < (step * step).sum(axis=0), other, step)

        # At lock, the outer angles each take half of the step that their sum or difference needs.
        locked = solution.locked
        sign = solution.lock_sign
        half = wrapped(step[0] + sign * step[2]) / 2
        first, _, third = reference + np.where(locked, [half, half, sign * half], step)
        # Adding whole turns alone keeps a locked middle angle exactly on its pole.
        middle = reference[1] + step[1]
        pole = angles[1] + tau * np.round((middle - angles[1]) / tau)
        return [np.array([first, np.where(locked, pole, middle), third])]

    inputs = [(found.angles, 1), (finite(near, "reference angles", (3,)), 1)]
    return EulerAngles(evaluate(formula, inputs, [(3,)])[0], sequence)


def is_locked(middle: Array, sequence: EulerSequence) -> Array:
    # Extraction puts a locked middle angle on its pole, so only whole turns blur it.
    return _lock_distance(middle, sequence) <= 4 * np.spacing(abs(middle))


def euler_entries(
    given: Array, sequence: EulerSequence, lock: str, tolerance: float | None
) -> Components:
    """For formulas: the three angles of a matrix."""
    m = as_rotations(given)
    if sequence.intrinsic:
        m = m.swapaxes(0, 1)
    i, j, last = sequence.axes
    k = 3 - i - j

    # m[last, i] depends on the middle angle alone. The rest of its row holds the sine and cosine
    # of the first angle, times a `spread` that is zero at lock.
    alignment, sine, cosine = m[last, i], m[last, j], m[last, k]
    spread = np.sqrt(sine * sine + cosine * cosine)
    if sequence.handedness < 0 and sequence.proper:
        cosine = -cosine
    elif sequence.handedness < 0:
        sine = -sine
    first = _angle(sine, cosine)
    middle = _middle_angle(alignment, spread, sequence)
    third = _third_angle(m, sine, cosine, sequence)
    angles = [first, middle, third]

    widest = FLOAT32_LOCK if tolerance is None else tolerance
    if not np.count_nonzero((spread <= widest) | (np.minimum(first, third) <= widest - pi)):
        return angles

    slack = _own_precision(given) if tolerance is None else tolerance
    sign = np.sign(alignment)
    fixed_turn = _in_range(sign * _third_angle(m, 0.0, 1.0, sequence), slack)
    pole = _middle_angle(alignment, np.zeros_like(spread), sequence)
    share = LOCK_RULES[lock]
    at_lock = [share * fixed_turn, pole, (1 - share) * sign * fixed_turn]
    return _in_range(np.where(spread <= slack, at_lock, angles), slack)


def _middle_angle(alignment: Array, spread: Array, sequence: EulerSequence) -> Array:
    if sequence.proper:
        return _angle(spread, alignment)
    angle = np.arctan(alignment / spread)
    return 0.0 - angle if sequence.handedness > 0 else angle + 0.0  # neither gives -0.0


def _third_angle(
    m: Array, sine: Array | float, cosine: Array | float, sequence: EulerSequence
) -> Array:
    """Undo the first angle, which leaves the third in entries that stay large near lock."""
    i, j, last = sequence.axes
    k = 3 - i - j
    across = 3 - last - j
    if sequence.handedness < 0:
        sine = -sine
    if sequence.proper == (sequence.handedness > 0):
        height = m[across, j] * cosine - m[across, k] * sine
    else:
        height = m[across, k] * sine - m[across, j] * cosine
    return _angle(height, m[j, j] * cosine - m[j, k] * sine)


def _angle(sine: Array, cosine: Array) -> Array:
    """What arctan2 gives, in two thirds of its time."""
    angle = np.arctan(sine / cosine)
    # Half a turn where the cosine is negative, and zero elsewhere.
    angle += np.copysign(pi / 2 - np.copysign(pi / 2, cosine), sine)
    angle += 0.0  # clears the sign of -0.0
    return angle


def _own_precision(m: Array) -> Array:
    """How near to lock each matrix must be to count as locked."""
    is_float32 = (m == m.astype(np.float32)).all(axis=(0, 1))
    noise = rounding_noise(m)
    when_rounded = np.minimum(LOCK_PER_NOISE * noise, FLOAT32_LOCK)
    return np.where(
        is_float32, FLOAT32_LOCK, np.where(noise < FLOAT64_NOISE, FLOAT64_LOCK, when_rounded)
    )


def _in_range(angles: Array, slack: Array | float) -> Array:
    """Half a turn reads as pi, even where rounding left it just above -pi."""
    return np.where(angles <= slack / 4 - pi, pi, angles) + 0.0


def _lock_distance(middle: Array, sequence: EulerSequence) -> Array:
    return abs(wrapped(middle - sequence.pole, pi))


def _compose(angles: Array, sequence: EulerSequence) -> Components:
    s1, s2, s3 = np.sin(angles) * sequence.handedness
    c1, c2, c3 = np.cos(angles)
    refuse(np.isnan(s1 + s2 + s3), not_finite("angles"))
    i, j, _ = sequence.axes
    k = 3 - i - j

    # The first two turns, with the axes i, j, k standing for X, Y, Z.
    rows = [[c2, s2 * s1, s2 * c1], [0.0, c1, -s1], [-s2, c2 * s1, c2 * c1]]
    # The third turn mixes the rows of the two axes that it moves.
    upper, lower = (1, 2) if sequence.proper else (0, 1)
    pairs = list(zip(rows[upper], rows[lower], strict=True))
    rows[upper] = [c3 * u - s3 * v for u, v in pairs]
    rows[lower] = [s3 * u + c3 * v for u, v in pairs]

    place = [(i, j, k).index(axis) for axis in range(3)]
    if sequence.intrinsic:
        return [rows[column][row] for row in place for column in place]
    return [rows[row][column] for row in place for column in place]
