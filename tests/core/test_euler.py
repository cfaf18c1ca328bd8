import itertools
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core import ORDERS, RotationError, euler_from_matrix, matrix_from_euler

CONVENTIONS = [
    pytest.param(order, {"intrinsic": intrinsic, "clockwise": clockwise}, id=f"{order}-{n}")
    for order in ORDERS
    for n, (intrinsic, clockwise) in enumerate(itertools.product([False, True], repeat=2))
]
every_convention = pytest.mark.parametrize(("order", "kind"), CONVENTIONS)


def scipy_matrix(angles, order, intrinsic=False, clockwise=False):
    sequence = order if intrinsic else order.lower()
    return Rotation.from_euler(sequence, -angles if clockwise else angles).as_matrix()


def poles(order):
    return (0, np.pi) if order[0] == order[2] else (-np.pi / 2, np.pi / 2)


def near_lock(order, distances, seed=0):
    middles = [p + side * d for p in poles(order) for side in (-1, 1) for d in distances] * 10
    angles = np.random.default_rng(seed).uniform(-np.pi, np.pi, (len(middles), 3))
    angles[:, 1] = middles
    return angles


@every_convention
def test_both_directions_agree_with_scipy(order, kind):
    angles = np.random.default_rng(1).uniform(-np.pi, np.pi, (200, 3))
    angles[:, 1] = np.random.default_rng(2).uniform(*np.add(poles(order), (0.01, -0.01)), 200)
    expected = scipy_matrix(angles, order, **kind)
    assert_allclose(matrix_from_euler(angles, order, **kind), expected, atol=2e-15)
    found = euler_from_matrix(expected, order, **kind)
    assert_allclose(found.angles, angles, atol=1e-12)
    assert not found.locked.any()
    assert_allclose(scipy_matrix(found.second, order, **kind), expected, atol=1e-14)
    assert (abs(found.second - found.angles)[:, 0] > 3).all()
    assert_allclose(found.lock_distance, abs(angles[:, 1:2] - poles(order)).min(axis=1), atol=1e-12)


@every_convention
@pytest.mark.parametrize("lock", ["ZERO_THIRD", "ZERO_FIRST", "SPLIT"])
def test_float64_rebuilds_at_every_distance_from_lock(order, kind, lock):
    distances = [0, *np.logspace(-17, -1, 49), *np.linspace(1e-15, 1.5e-14, 100)]
    matrices = scipy_matrix(near_lock(order, distances), order, **kind)
    found = euler_from_matrix(matrices, order, lock=lock, **kind)
    assert abs(matrix_from_euler(found.angles, order, **kind) - matrices).max() < 1e-14
    assert (abs(found.angles) <= np.pi).all()
    assert (found.angles > -np.pi).all()


@every_convention
def test_float32_products_rebuild_near_lock(order, kind):
    exact = scipy_matrix(near_lock(order, [0, *np.logspace(-8, -1, 29)]), order, **kind)
    a, b = (Rotation.random(len(exact), random_state=seed).as_matrix() for seed in (3, 4))
    rest = b.swapaxes(1, 2) @ a.swapaxes(1, 2) @ exact
    product = a.astype("f") @ b.astype("f") @ rest.astype("f")
    for matrices in (exact.astype("f"), product):
        rebuilt = matrix_from_euler(
            euler_from_matrix(matrices, order, **kind).angles, order, **kind
        )
        error = Rotation.from_matrix(rebuilt).inv() * Rotation.from_matrix(matrices.astype(float))
        assert np.degrees(error.magnitude()).max() < 1e-4


@every_convention
def test_lock_rules_and_what_is_fixed(order, kind):
    angles = near_lock(order, [0])
    matrices = scipy_matrix(angles, order, **kind)
    third, first, split = (
        euler_from_matrix(matrices, order, lock=rule, **kind)
        for rule in ("ZERO_THIRD", "ZERO_FIRST", "SPLIT")
    )
    assert third.locked.all()
    assert not third.angles[:, 2].any()
    assert not first.angles[:, 0].any()
    assert_allclose(abs(split.angles[:, 0]), abs(split.angles[:, 2]))
    fixed = angles[:, 0] + third.lock_sign * angles[:, 2]
    assert_allclose(np.exp(1j * third.angles[:, 0]), np.exp(1j * fixed), atol=1e-14)


@every_convention
def test_near_gives_back_wound_angles_at_and_off_lock(order, kind):
    rng = np.random.default_rng(5)
    angles = np.concatenate([near_lock(order, [0, 0.5]), rng.uniform(-3, 3, (50, 3))])
    matrices = scipy_matrix(angles, order, **kind)
    wound = angles + rng.integers(-9, 9, angles.shape) * 2 * np.pi
    found = euler_from_matrix(matrices, order, near=wound, **kind)
    assert_allclose(found.angles, wound, atol=1e-11)
    assert (found.locked == euler_from_matrix(matrices, order, **kind).locked).all()
    elsewhere = euler_from_matrix(matrices, order, near=rng.uniform(-20, 20, 3), **kind)
    assert_allclose(scipy_matrix(elsewhere.angles, order, **kind), matrices, atol=1e-13)


@pytest.mark.parametrize(
    ("order", "given", "lock", "expected", "locked"),
    [
        ("ZXY", (123, 180, 321), "ZERO_THIRD", (-57, 0, 141), False),
        ("ZXY", (123, 90, 321), "ZERO_THIRD", (84, 90, 0), True),
        ("ZXY", (123, 90, 321), "SPLIT", (42, 90, 42), True),
        ("ZXY", (123, -90, 321), "ZERO_THIRD", (162, -90, 0), True),
        ("YXY", (123, 180, 321), "ZERO_THIRD", (162, 180, 0), True),
        ("yxy", (123, 0, 321), "ZERO_THIRD", (84, 0, 0), True),
        ("XYZ", (-180, 10, -180), "ZERO_THIRD", (180, 10, 180), False),
    ],
)
def test_reference_cases(order, given, lock, expected, locked):
    matrix = matrix_from_euler(np.radians(given), order, intrinsic=True)
    found = euler_from_matrix(matrix, order, intrinsic=True, lock=lock)
    assert_allclose(np.degrees(found.angles), expected, atol=1e-12)
    assert found.locked is locked


def test_lock_is_judged_at_the_precision_of_the_input():
    matrix = scipy_matrix(np.array([0.3, np.float32(np.pi / 2), 0.1]), "XYZ")
    assert not euler_from_matrix(matrix).locked
    assert euler_from_matrix(matrix.astype("f")).locked
    assert euler_from_matrix(matrix.astype("f").tolist()).locked


def test_xyz_is_by_axis_and_the_result_is_no_sequence():
    found = euler_from_matrix(matrix_from_euler([0.3, 0.1, 0.2], "ZXY"), "ZXY")
    assert_allclose(found.xyz, [0.1, 0.2, 0.3])
    with pytest.raises(TypeError):
        list(found)
    with pytest.raises(RotationError, match="ZXZ"):
        _ = euler_from_matrix(np.eye(3), "ZXZ").xyz


@pytest.mark.parametrize(
    "spoil",
    [
        lambda m: m.round(3),
        lambda m: m * (1e-3, 5, 2e3),
        lambda m: m * 1e-170,
        lambda m: m @ [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]],
    ],
)
def test_an_inexact_matrix_is_taken_as_the_nearest_rotation(spoil):
    matrices = spoil(Rotation.random(100, random_state=6).as_matrix())
    u, _, vt = np.linalg.svd(matrices)
    assert_allclose(matrix_from_euler(euler_from_matrix(matrices).angles), u @ vt, atol=1e-12)


@pytest.mark.parametrize("batch", [(), (0,), (1,), (2, 3), (70_000,)])
def test_any_batch_shape_and_no_thread_left(batch):
    angles = np.random.default_rng(7).uniform(-1, 1, (*batch, 3))
    threads = threading.active_count()
    found = euler_from_matrix(matrix_from_euler(angles))
    assert_allclose(found.angles, angles, atol=1e-14)
    assert np.shape(found.locked) == np.shape(found.lock_distance) == batch
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.diag([-1, 1, 1]), "mirrored"),
        (np.diag([1, 1, 0]), "singular"),
        (np.arange(1, 10).reshape(3, 3) / 10, "singular"),
        (np.zeros((3, 3)), "singular"),
        (np.diag([1, np.nan, 1]), "NaN"),
        (np.diag([1, 1, np.inf]), "infinity"),
    ],
)
def test_a_bad_matrix_is_named_by_cause_and_index(bad, cause):
    with pytest.raises(RotationError, match=cause):
        euler_from_matrix(bad)
    batch = np.tile(np.eye(3), (2, 30_000, 1, 1))
    batch[1, 20_000] = batch[1, 29_000] = bad
    with pytest.raises(RotationError, match=rf"{cause}.*\(1, 20000\)"):
        euler_from_matrix(batch)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: euler_from_matrix(np.eye(2)), "3x3 or 4x4"),
        (lambda: euler_from_matrix([[1, 0, 0], [0, 1]]), "equal length"),
        (lambda: euler_from_matrix("abc"), "real numbers"),
        (lambda: euler_from_matrix(np.eye(3) * 1j), "real numbers"),
        (lambda: euler_from_matrix(np.eye(4) + np.eye(4, k=-3)), "transposed"),
        (lambda: euler_from_matrix(np.eye(3), "XXY"), "order 'XXY'"),
        (lambda: euler_from_matrix(np.eye(3), None), "order None"),
        (lambda: euler_from_matrix(np.eye(3), lock="HALF"), "lock rule"),
        (lambda: euler_from_matrix(np.eye(3), near=(0, np.nan, 0)), "NaN"),
        (lambda: euler_from_matrix([np.eye(3)] * 2, near=np.zeros((3, 3))), "do not match"),
        (lambda: matrix_from_euler([1, 2]), "shape"),
        (lambda: matrix_from_euler([[0, 0, 0], [0, np.inf, 0]]), "infinity.*index 1"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(RotationError, match=cause):
        call()
