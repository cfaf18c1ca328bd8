import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gimbal_kit.core import RotationError, matrix_from_directions

X, Y, Z = np.eye(3)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def applied(matrices, vectors):
    return np.einsum("...ij,...j->...i", matrices, vectors)


def xyz(matrix):
    return Rotation.from_matrix(matrix).as_euler("xyz", degrees=True)


def test_known_angles():
    assert_allclose(xyz(matrix_from_directions(Z, (2, -1, 2))), (26.565, 41.810, 10.305), atol=1e-3)
    upright = matrix_from_directions(Z, (2, -1, 2), source_up=Y, target_up=Z)
    assert_allclose(xyz(upright), (48.190, 0, 63.435), atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("gap", [0, *np.logspace(-17, 1, 19)])
def test_equal_opposite_and_nearly_so(sign, gap):
    rng = np.random.default_rng(0)
    source = np.concatenate([rng.normal(size=(2000, 3)), np.eye(3), -np.eye(3)])
    target = (sign * source + gap * rng.normal(size=source.shape)) * 3.7
    turns = matrix_from_directions(source, target)
    source, target = unit(source), unit(target)
    assert abs(applied(turns, source) - target).max() < 1e-14
    assert abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max() < 1e-14
    sine = np.linalg.norm(np.cross(source, target), axis=1)
    shortest = np.arctan2(sine, (source * target).sum(axis=1))
    assert abs(Rotation.from_matrix(turns).magnitude() - shortest).max() < 1e-14


def test_turning_round_keeps_things_upright():
    assert_allclose(matrix_from_directions(Y, -Y), np.diag([-1, -1, 1]), atol=1e-15)
    assert_allclose(matrix_from_directions(Z, -Z), np.diag([1, -1, -1]), atol=1e-15)


def test_the_whole_frame_agrees_with_scipy():
    source, target, source_up, target_up = np.random.default_rng(1).normal(size=(4, 30, 3))
    turns = matrix_from_directions(source, target, source_up=source_up, target_up=target_up)
    for turn, *pair in zip(turns, target, target_up, source, source_up, strict=True):
        expected, _ = Rotation.align_vectors(pair[:2], pair[2:], weights=[np.inf, 1])
        assert_allclose(turn, expected.as_matrix(), atol=1e-12)


def test_an_up_close_to_the_aim_still_gives_a_rotation():
    aim, noise = np.random.default_rng(2).normal(size=(2, 500, 3))
    turns = matrix_from_directions(Z, aim, source_up=Y, target_up=aim + 1e-4 * noise)
    assert abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max() < 1e-14


def test_batches_broadcast_and_lengths_do_not_matter():
    turns = matrix_from_directions(X * 1e-300, np.tile(Y * 1e300, (2, 5, 1)))
    assert turns.shape == (2, 5, 3, 3)
    assert_allclose(turns[1, 4], [[0, -1, 0], [1, 0, 0], [0, 0, 1]], atol=1e-15)


@pytest.mark.parametrize(
    ("directions", "ups", "cause"),
    [
        (((0, 0, 0), X), {}, "source direction is zero"),
        ((X, [Y, (0, 0, 0)]), {}, r"target direction is zero.*index 1"),
        ((X, (np.nan, 0, 1)), {}, "NaN"),
        ((X, (0, 1)), {}, "shape"),
        ((X, Y), {"source_up": Z}, "both up directions"),
        ((X, Y), {"source_up": Z, "target_up": -3 * Y}, "target's up direction lies along"),
        ((X, Y), {"source_up": (0, 0, 0), "target_up": Z}, "source's up direction is zero"),
    ],
)
def test_bad_directions(directions, ups, cause):
    with pytest.raises(RotationError, match=cause):
        matrix_from_directions(*directions, **ups)
