"""The core beside SciPy, with our validation on."""

from functools import partial

import numpy as np
import scipy
from scipy.spatial.transform import Rotation
from timing import heading, peak_megabytes, remark, row, run

from gimbal_kit import core


def conversions_of(count: int) -> None:
    rotations = Rotation.random(count if count > 1 else None, random_state=count)
    matrices = rotations.as_matrix()
    angles = rotations.as_euler("zxy")
    vectors = rotations.as_rotvec()
    lengths = np.linalg.norm(vectors, axis=-1)
    size = f"{count:,}"

    def to_euler():
        return Rotation.from_matrix(matrices, assume_valid=True).as_euler("zxy")

    jobs = {
        "Matrix to Euler": (
            lambda: core.euler_from_matrix(matrices, "ZXY"),
            {
                "SciPy, `assume_valid`": to_euler,
                "SciPy, validating": lambda: Rotation.from_matrix(matrices).as_euler("zxy"),
            },
        ),
        "Euler to matrix": (
            lambda: core.matrix_from_euler(angles, "ZXY"),
            {"SciPy": lambda: Rotation.from_euler("zxy", angles).as_matrix()},
        ),
        "Axis-angle to matrix": (
            lambda: core.matrix_from_axis_angle(vectors, lengths),
            {"SciPy": lambda: Rotation.from_rotvec(vectors).as_matrix()},
        ),
        "Matrix to axis-angle": (
            lambda: core.axis_angle_from_matrix(matrices),
            {
                "SciPy, `assume_valid`": lambda: Rotation.from_matrix(
                    matrices, assume_valid=True
                ).as_rotvec()
            },
        ),
    }
    for name, (ours, peers) in jobs.items():
        row(name, size, ours, peers)
    if count == 1_000_000:
        row("Continuous Euler", size, lambda: core.continuous_euler(matrices, "ZXY"))
        row(
            "Matrix to Unreal",
            size,
            lambda: core.preset_from_matrix(matrices, "UNREAL"),
            {"SciPy, `assume_valid`, plain angles": to_euler},
        )
        data = (matrices.nbytes + angles.nbytes) / 1e6
        for name in ("Matrix to Euler", "Euler to matrix"):
            remark(
                f"{name}, peak memory",
                f"{data:.0f} MB in and out",
                f"{peak_megabytes(jobs[name][0]):.0f} MB more",
            )


def conversions() -> None:
    heading(f"Core (numpy {np.__version__}, SciPy {scipy.__version__})")
    for count in (1, 1000, 1_000_000):
        conversions_of(count)


def ten_million() -> None:
    conversions_of(10_000_000)


def directions() -> None:
    """SciPy aligns one pair of directions a call."""
    for count in (1, 1000):
        sources, targets = np.random.default_rng(0).normal(size=(2, count, 3))

        def loop(sources=sources, targets=targets):
            return [
                Rotation.align_vectors(*pair)[0].as_matrix()
                for pair in zip(targets, sources, strict=True)
            ]

        ours = partial(core.matrix_from_directions, sources, targets)
        row("Direction to direction", f"{count:,}", ours, {"SciPy, a loop": loop})


def accuracy() -> None:
    """The worst error of the matrix that SciPy rebuilds from the angles, on the way to lock."""
    angles = np.random.default_rng(0).uniform(-np.pi, np.pi, (100_000, 3))
    angles[:, 1] = np.sign(angles[:, 1]) * (np.pi / 2 - np.logspace(-17, 0, len(angles)))
    matrices = Rotation.from_euler("zxy", angles).as_matrix()
    ours, peer = (
        abs(Rotation.from_euler("zxy", found).as_matrix() - matrices).max()
        for found in (
            core.euler_from_matrix(matrices, "ZXY").angles,
            Rotation.from_matrix(matrices).as_euler("zxy", suppress_warnings=True),
        )
    )
    remark("Worst error near lock", "100,000, float64", f"{ours:.2g}", "SciPy", f"{peer:.2g}")


run(conversions, ten_million, directions, accuracy)
