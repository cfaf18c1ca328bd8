"""The lines that are drawn in the viewport, as points in the world."""

from dataclasses import dataclass
from math import pi, tau

import numpy as np

from .axis_angle import matrix_from_axis_angle
from .euler import EulerAngles
from .inputs import Array

RING_RADII = (1.0, 0.86, 0.72)  # outer to inner
NEAR_LOCK = np.radians(20)
_ALONG = np.linspace(0, 1, 65)
_MOST_TURNS_DRAWN = 4


@dataclass(frozen=True, eq=False)
class Stroke:
    """A polyline. `role` says how to draw it, and `axis` whose colour it takes, if any."""

    role: str
    points: Array
    axis: int | None = None

    @property
    def segments(self) -> Array:
        """The points in pairs. A dashed stroke leaves every other pair out."""
        pairs = np.stack([self.points[:-1], self.points[1:]], axis=1)
        return pairs[:: 2 if self.role == "DASHED" else 1].reshape(-1, 3)


def axis_preview(
    direction: Array, pivot: Array, ends: Array | None, target: Array, angle: float, size: float
) -> list[Stroke]:
    """The axis and its direction of turn, and the target's path. `size` is one screen unit."""
    outward, sideways = across(direction)
    offset = target - pivot
    centre = pivot + direction * (offset @ direction)
    if ends is None:
        heights = np.sort([0, float(offset @ direction)]) + np.array([-1.5, 1.5]) * size
        low, high = pivot + np.outer(heights, direction)
    else:
        low, high = ends[np.argsort(ends @ direction)]
    curl = _arc(high - direction * size * 0.35, outward * size * 0.25, direction, 0.8 * tau)
    strokes = [
        Stroke("AXIS", np.array([low, high])),
        _arrowhead("AXIS", high, direction, outward, size),
        _arrowhead("AXIS", high, direction, sideways, size),
        Stroke("AXIS", _arc(pivot, outward * size * 0.06, direction, tau)),
        Stroke("AXIS", curl),
        _arrowhead("AXIS", curl[-1], curl[-1] - curl[-2], direction, size * 0.7),
    ]
    radius = target - centre
    if np.linalg.norm(radius) < size * 0.05:
        radius = outward * size * 0.6  # it turns on the spot, so only the angle can be shown
    else:
        strokes.append(Stroke("THIN", np.array([low, target, high])))
        strokes.append(Stroke("THIN", _arc(centre, radius, direction, tau)))
    return strokes + _sweep("PATH", centre, radius, direction, angle, size)


def ring_axes(euler: EulerAngles) -> list[tuple[int, float, Array]]:
    """Each ring from outer to inner: its axis, its turn, and its frame before that turn."""
    kind = euler.convention
    # Turns about moving axes nest in their own sequence; about fixed axes the last is outermost.
    places = [0, 1, 2] if kind.intrinsic else [2, 1, 0]
    axes = [kind.axes[place] for place in places]
    angles = euler.angles[places] * (-1 if kind.clockwise else 1)
    outer, middle = matrix_from_axis_angle(np.eye(3)[axes[:2]], angles[:2])
    return list(zip(axes, angles.tolist(), [np.eye(3), outer, outer @ middle], strict=True))


def gimbal_rings(euler: EulerAngles, frame: Array, centre: Array, size: float) -> list[Stroke]:
    """Three nested rings, each with the arc of its angle. `frame` carries them into the world."""
    strokes, at_risk = [], euler.lock_distance < NEAR_LOCK
    for depth, (axis, angle, nested) in enumerate(ring_axes(euler)):
        columns = (frame @ nested).T
        normal, radius = columns[axis], columns[(axis + 1) % 3] * size * RING_RADII[depth]
        spin = _cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3])  # `frame` may mirror
        merging = at_risk and depth != 1
        circle = _arc(centre, radius, spin, tau)
        strokes.append(Stroke("DASHED" if merging else "RING", circle, axis))
        strokes += _sweep("PATH", centre, radius, spin, angle, size * 0.7, axis)
        if merging:  # the two axles, which close like scissors
            strokes.append(Stroke("RING", centre + np.outer((-1.25, 1.25), normal * size), axis))
    return strokes


def across(direction: Array) -> tuple[Array, Array]:
    """Two unit vectors that make a right-handed frame with this one as its Z."""
    first = _cross(np.eye(3)[np.argmin(abs(direction))], direction)
    first /= np.linalg.norm(first)
    return first, _cross(direction, first)


def _sweep(
    role: str,
    centre: Array,
    radius: Array,
    normal: Array,
    angle: float,
    size: float,
    axis: int | None = None,
) -> list[Stroke]:
    """An arc with an arrowhead. Past a whole turn it spirals inwards, to show the count."""
    if abs(angle) < 1e-4:
        return []
    whole, part = divmod(abs(angle), tau)
    shown = np.copysign(min(whole, _MOST_TURNS_DRAWN) * tau + part, angle)
    along = np.linspace(0, 1, 2 + int(abs(shown) * 32 / pi))
    points = _arc(np.zeros(3), radius, normal, shown, along)
    points = centre + points * (1 - 0.06 * np.maximum(abs(shown) * along / tau - 1, 0))[:, None]
    tip = _arrowhead(role, points[-1], points[-1] - points[-2], points[-1] - centre, size, axis)
    return [Stroke(role, points, axis), tip]


def _arc(centre: Array, radius: Array, normal: Array, angle: float, along: Array = _ALONG) -> Array:
    angles = angle * along[:, None]
    return centre + np.cos(angles) * radius + np.sin(angles) * _cross(normal, radius)


def _arrowhead(
    role: str, tip: Array, forward: Array, side: Array, size: float, axis: int | None = None
) -> Stroke:
    back = tip - forward * (0.14 * size / np.sqrt(forward @ forward))
    wing = side * (0.06 * size / np.sqrt(side @ side))
    return Stroke(role, np.array([back + wing, tip, back - wing]), axis)


def _cross(a: Array, b: Array) -> Array:
    # np.cross takes 30 microseconds for one pair, too much for every frame.
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
