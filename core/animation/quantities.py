"""What a fit needs to know about the values that it keys: points, or rotations in one mode."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..channels import channels_from_matrices, matrix_from_channels
from ..euler import FLOAT32_LOCK
from ..inputs import Array
from ..matrices import angle_between
from ..orders import euler_sequence

LONGEST_STEP = 0.8  # radians between samples, well short of the half turn that would be ambiguous


class PointQuantity:
    """Samples are points, and a key's values are their coordinates."""

    def follow(self, path: Array, tracks: list[slice], anchors: Sequence[Array | None]) -> Array:
        """Values for a sequence of samples, with no jumps within a track."""
        return path

    def nearest(self, samples: Array, near: Array, *, exactly: bool = False) -> Array:
        """Of the values that give each sample, those nearest to `near`."""
        return samples

    def distance(self, first: Array, second: Array) -> Array:
        return np.linalg.norm(first - second, axis=-1)

    def played(self, values: Array) -> Array:
        return values

    def is_singular(self, samples: Array) -> Array:
        """Where the sample leaves one of the values free."""
        return np.zeros(len(samples), bool)

    def too_far(self, first: Array, second: Array) -> Array:
        """Whether a sample between these two is needed to see which way the values go."""
        return np.zeros(len(first), bool)


@dataclass
class RotationQuantity(PointQuantity):
    """Samples are matrices, and a key's values are the channels of a rotation mode."""

    mode: str
    slack: float  # a path this near to a singularity may be taken straight through it

    def follow(self, path: Array, tracks: list[slice], anchors: Sequence[Array | None]) -> Array:
        starts = np.array([track.start for track in tracks])
        counts = np.array([track.stop - track.start for track in tracks])
        # At a singularity the way out decides the free value, not the anchor.
        starts_singular = self.is_singular(path[starts]).tolist()
        # Tracks of about one length are followed side by side, each padded with its last sample.
        alike: dict[tuple[int, bool], list[int]] = defaultdict(list)
        for number, count in enumerate(counts.tolist()):
            is_anchored = anchors[number] is not None and not starts_singular[number]
            alike[count.bit_length(), is_anchored].append(number)
        values = np.empty((len(path), 3 if self._is_euler else 4))
        for (_, is_anchored), numbers in alike.items():
            steps = np.arange(counts[numbers].max())[:, None]
            rows = starts[numbers] + np.minimum(steps, counts[numbers] - 1)
            near = np.array([anchors[number] for number in numbers]) if is_anchored else None
            values[rows] = channels_from_matrices(path[rows], self.mode, near, self.slack)
        return values

    def nearest(self, samples: Array, near: Array, *, exactly: bool = False) -> Array:
        slack = FLOAT32_LOCK if exactly else self.slack
        return channels_from_matrices(samples[None], self.mode, near, slack)[0]

    def distance(self, first: Array, second: Array) -> Array:
        return angle_between(first, second)

    def played(self, values: Array) -> Array:
        return matrix_from_channels(values, self.mode)

    def is_singular(self, samples: Array) -> Array:
        return self._clearance(samples) <= self.slack

    def too_far(self, first: Array, second: Array) -> Array:
        step = angle_between(first, second)
        approach = step
        if self._is_euler:
            # Only this row says how lock is approached; a spin at lock leaves it alone.
            last = euler_sequence(self.mode).axes[2]
            approach = np.linalg.norm(first[:, last] - second[:, last], axis=1)
        clearance = np.minimum(self._clearance(first), self._clearance(second))
        return (step > LONGEST_STEP) | (approach > np.maximum(clearance, self.slack) / 2)

    @property
    def _is_euler(self) -> bool:
        return self.mode not in ("QUATERNION", "AXIS_ANGLE")

    def _clearance(self, samples: Array) -> Array:
        """About how far each is from gimbal lock, or from the zero angle that has no axis."""
        if self.mode == "QUATERNION":
            return np.full(len(samples), np.inf)
        if self.mode == "AXIS_ANGLE":
            return angle_between(samples, np.eye(3))
        _, middle, last = euler_sequence(self.mode).axes
        return np.sqrt(samples[:, last, middle] ** 2 + samples[:, last, last] ** 2)
