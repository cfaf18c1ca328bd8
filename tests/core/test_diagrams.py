import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core import ORDERS, EulerAngles
from gimbal_kit.core.diagrams import axis_preview, gimbal_rings
from gimbal_kit.core.orders import euler_sequence

DIRECTION, PIVOT = np.array([1, 3, 4]) / 26**0.5, np.array([1.0, -2, 0.5])
TARGET = np.array([3.0, 0, 1])


def with_role(strokes, *roles):
    return [stroke for stroke in strokes if stroke.role in roles]


def circles(strokes):
    return [s for s in with_role(strokes, "RING", "THIN") if len(s.points) > 4]


def is_dashed(stroke):
    return not np.allclose(stroke.points[1:-1:2], stroke.points[2::2])


def normal_of(circle):
    """The side from which the points go round counter-clockwise."""
    first, second, third = circle.points[[-30, -20, -10]]
    normal = np.cross(second - first, third - second)
    return normal / np.linalg.norm(normal)


def rings(degrees, order="XYZ", frame=None, **options):
    euler = EulerAngles(np.radians(degrees), euler_sequence(order, **options))
    return gimbal_rings(euler, np.eye(3) if frame is None else frame, PIVOT, 2.0)


@pytest.mark.parametrize("angle", [0.3, -2.0, 6.0])
def test_the_arc_ends_where_the_target_will_be(angle):
    strokes = axis_preview(DIRECTION, PIVOT, None, TARGET, angle, 1.0)
    (arc,) = with_role(strokes, "PATH")  # the two wings of its arrowhead come first
    end = PIVOT + Rotation.from_rotvec(DIRECTION * angle).apply(TARGET - PIVOT)
    assert_allclose(arc.points[[4, -1, 1, 3]], [TARGET, end, end, end], atol=1e-12)
    assert (arc.points[[0, 2]] - end).sum(axis=0) @ (end - arc.points[-2]) < 0
    (circle,) = circles(strokes)
    assert_allclose((circle.points - TARGET) @ DIRECTION, 0, atol=1e-12)
    assert_allclose(np.linalg.norm(circle.points - PIVOT, axis=1), np.linalg.norm(TARGET - PIVOT))


def test_thin_lines_join_the_ends_of_the_axis_to_the_target():
    ends = np.array([PIVOT + 5 * DIRECTION, PIVOT])
    strokes = axis_preview(DIRECTION, PIVOT, ends, TARGET, 1.0, 1.0)
    assert_allclose(with_role(strokes, "AXIS")[0].points, ends[::-1])
    assert_allclose(with_role(strokes, "THIN")[0].points, [ends[1], TARGET, TARGET, ends[0]])
    assert_allclose(normal_of(with_role(strokes, "AXIS")[1]), DIRECTION)  # the curled arrow


@pytest.mark.parametrize("angle", [0, 1e-5, 1, 1e6])
def test_a_target_on_the_axis_and_any_angle_give_few_and_finite_points(angle):
    strokes = axis_preview(DIRECTION, PIVOT, None, PIVOT, angle, 1.0)
    points = np.concatenate([stroke.points for stroke in strokes])
    assert np.isfinite(points).all()
    assert len(points) < 1500


@pytest.mark.parametrize(("order", "intrinsic"), list(itertools.product(ORDERS, (False, True))))
def test_each_ring_lies_across_the_axis_that_its_angle_turns_about(order, intrinsic):
    degrees, frame = np.array([25.0, 50, -70]), Rotation.from_rotvec((0.3, 0.2, 1))
    sequence = order if intrinsic else order.lower()
    strokes = rings(degrees, order, frame.as_matrix(), intrinsic=intrinsic)
    arcs = with_role(strokes, "PATH")
    for place, ring, arc in zip(
        range(3)[:: 1 if intrinsic else -1], circles(strokes), arcs, strict=True
    ):
        start, nudged = (
            frame * Rotation.from_euler(sequence, degrees + step * np.eye(3)[place], degrees=True)
            for step in (0, 1)
        )
        axis = (nudged * start.inv()).as_rotvec(degrees=True)
        assert_allclose(normal_of(ring), axis, atol=1e-9)
        assert ring.axis == arc.axis == "XYZ".index(order[place])
        swept = Rotation.from_rotvec(axis * degrees[place], degrees=True)
        assert_allclose(arc.points[-1] - PIVOT, swept.apply(arc.points[4] - PIVOT), atol=1e-9)


def test_clockwise_angles_draw_as_their_negatives():
    pairs = zip(rings((25, 50, -70), clockwise=True), rings((-25, -50, 70)), strict=True)
    for clockwise, plain in pairs:
        assert_allclose(clockwise.points, plain.points)


@pytest.mark.parametrize(("order", "locked", "free"), [("ZXY", -90, 10), ("ZXZ", 180, 80)])
def test_the_outer_and_inner_rings_fall_together_and_turn_dashed(order, locked, free):
    assert not any(map(is_dashed, circles(rings((20, free, 50), order))))
    outer, middle, inner = circles(rings((20, locked, 50), order))
    assert list(map(is_dashed, (outer, middle, inner))) == [True, False, True]
    assert abs(normal_of(outer) @ normal_of(inner)) == pytest.approx(1)
