"""The lines that are drawn in the viewport, as points in the world.

This runs on every frame, and each numpy call costs microseconds. So shapes are made once, or as
complex numbers in their own plane, and one product carries each into the world.
"""

import cmath
from math import copysign, cos, hypot, pi, radians, sin, tau
from typing import NamedTuple

import numpy as np

from .euler import EulerAngles
from .inputs import Array

RING_RADII = (1.0, 0.86, 0.72)  # outer to inner
NEAR_LOCK = radians(20)
_MOST_TURNS_DRAWN = 4
_SMALLEST_ANGLE = 1e-4  # radians; a smaller one gets no arc
_SPIRAL_STEP = 0.06  # how far in each further turn is drawn, as a share of the radius
_ON_THE_AXIS = 0.05  # in screen units
_WING = complex(-0.14, 0.06)  # of an arrowhead that points along the real axis


class Stroke(NamedTuple):
    """Lines as pairs of points. `role` says how to draw them, and `axis` in whose colour."""

    role: str
    points: Array
    axis: int | None = None


def _paired(steps: int) -> Array:
    """The ends of equal steps from 0 to 1."""
    return np.repeat(np.linspace(0, 1, steps + 1), 2)[1:-1]


def _in_plane(numbers: Array) -> Array:
    """Complex numbers as points (n, 2)."""
    return numbers.view(np.float64).reshape(-1, 2)


_ALONG = [_paired(64 * turns) for turns in range(1, _MOST_TURNS_DRAWN + 2)]
_CIRCLE = _in_plane(np.exp(1j * tau * _ALONG[0]))
_DASHES = _CIRCLE.reshape(-1, 4, 2)[:, :2].reshape(-1, 2)


def _sweep(angle: float, head: float) -> Array:
    """An arc of radius 1 with an arrowhead. Past a whole turn it spirals in, to show the count."""
    whole, part = divmod(abs(angle), tau)
    whole = int(min(whole, _MOST_TURNS_DRAWN))
    along = _ALONG[whole] * (whole * tau + part)
    arc = np.exp(along * copysign(1, angle) * 1j)
    if whole:
        arc *= 1 - _SPIRAL_STEP * np.maximum(along / tau - 1, 0)
    tip = complex(arc[-1])
    forward = cmath.rect(head, angle + copysign(pi / 2, angle))
    wings = [tip + forward * _WING, tip, tip + forward * _WING.conjugate(), tip]
    return _in_plane(np.concatenate([wings, arc]))


def _axis_tip() -> Array:
    """An arrowhead up Z that ends at the origin, and below it an arrow that curls round Z."""
    wings = [(x * _WING.imag, y * _WING.imag, _WING.real) for x, y in _CIRCLE[::32]]
    curl = np.insert(_sweep(0.8 * tau, 2.8) * 0.25, 2, -0.35, axis=1)
    return np.vstack([*([wing, (0, 0, 0)] for wing in wings), curl])


_AXIS_TIP = _axis_tip()


def axis_preview(
    direction: Array, pivot: Array, ends: Array | None, target: Array, angle: float, size: float
) -> list[Stroke]:
    """The axis and its direction of turn, and the target's path. `size` is one screen unit."""
    height = float((target - pivot) @ direction)
    centre = pivot + direction * height
    outward = (target - centre).tolist()
    radius = hypot(*outward)
    on_the_spot = radius < size * _ON_THE_AXIS  # then only the angle can be shown
    axes = _axes_along(direction.tolist(), None if on_the_spot else outward)
    if ends is None:
        low = pivot + direction * (min(0, height) - 1.5 * size)
        high = pivot + direction * (max(0, height) + 1.5 * size)
    else:
        low, high = sorted(ends, key=direction.dot)
    strokes = [
        Stroke("AXIS", np.array([low, high])),
        Stroke("AXIS", _AXIS_TIP @ (axes * size) + high),
        Stroke("AXIS", _CIRCLE @ (axes[:2] * (size * 0.06)) + pivot),
    ]
    radius = size * 0.6 if on_the_spot else radius
    plane = axes[:2] * radius
    if not on_the_spot:
        strokes.append(Stroke("THIN", np.array([low, target, target, high])))
        strokes.append(Stroke("THIN", _CIRCLE @ plane + centre))
    if abs(angle) > _SMALLEST_ANGLE:
        strokes.append(Stroke("PATH", _sweep(angle, size / radius) @ plane + centre))
    return strokes


def gimbal_rings(euler: EulerAngles, frame: Array, centre: Array, size: float) -> list[Stroke]:
    """Three nested rings, each with the arc of its angle. `frame` carries them into the world."""
    sequence = euler.sequence
    at_risk = euler.lock_distance < NEAR_LOCK
    angles = [-angle if sequence.clockwise else angle for angle in euler.angles.tolist()]
    # Turns about moving axes nest in their own sequence; about fixed axes the last is outermost.
    turns = list(zip(sequence.axes, angles, strict=True))
    if not sequence.intrinsic:
        turns.reverse()
    axes = list(frame.T * size)
    strokes = []
    for depth, (axis, angle) in enumerate(turns):
        plane = np.array([axes[axis - 2], axes[axis - 1]])
        radius = RING_RADII[depth]
        merging = at_risk and depth != 1  # the outer and the inner ring meet at lock
        ring = plane * radius
        strokes.append(Stroke("RING", (_DASHES if merging else _CIRCLE) @ ring + centre, axis))
        if abs(angle) > _SMALLEST_ANGLE:
            strokes.append(Stroke("PATH", _sweep(angle, 0.7 / radius) @ ring + centre, axis))
        if merging:  # the two axles, which close like scissors
            strokes.append(Stroke("RING", centre + np.outer((-1.25, 1.25), axes[axis]), axis))
        # The rings inside this one are carried by its turn.
        turn = [[cos(angle), sin(angle)], [-sin(angle), cos(angle)]]
        axes[axis - 2], axes[axis - 1] = turn @ plane
    return strokes


def _axes_along(z: list[float], x: list[float] | None) -> Array:
    """Right-handed unit axes as rows. `x`, if given, is square to the unit vector `z`."""
    if x is None:
        is_upright = abs(z[2]) > 0.9
        x = [0, -z[2], z[1]] if is_upright else [-z[1], z[0], 0]
    length = hypot(*x)
    x = [value / length for value in x]
    y = [z[n - 2] * x[n - 1] - z[n - 1] * x[n - 2] for n in range(3)]  # the cross product
    return np.array([x, y, z])
