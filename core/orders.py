"""The orders, and how each reduces to one canonical case."""

from dataclasses import dataclass
from functools import cache
from math import pi

from .inputs import one_of

TAIT_BRYAN_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
ORDERS = (*TAIT_BRYAN_ORDERS, "XYX", "XZX", "YXY", "YZY", "ZXZ", "ZYZ")


@dataclass(frozen=True)
class EulerSequence:
    """Twelve orders, about fixed or moving axes, counted either way round."""

    order: str
    intrinsic: bool
    clockwise: bool
    axes: tuple[int, int, int]
    # An intrinsic matrix is the transpose of the extrinsic one with opposite angles, and opposite
    # angles amount to mirrored axes. So one sign covers parity, direction and moving axes.
    handedness: int

    @property
    def proper(self) -> bool:
        """Whether the first axis is also the third."""
        return self.axes[0] == self.axes[2]

    @property
    def pole(self) -> float:
        """A middle angle at which the outer axes lock. The other is half a turn away."""
        return 0.0 if self.proper else pi / 2

    @property
    def blender_order(self) -> str | None:
        """The rotation mode that holds these angles, if Blender has one."""
        if self.proper:
            return None
        return self.order[::-1] if self.intrinsic else self.order


def euler_sequence(order: str, intrinsic: bool = False, clockwise: bool = False) -> EulerSequence:
    return _euler_sequence(one_of(order, ORDERS, "order"), bool(intrinsic), bool(clockwise))


@cache
def _euler_sequence(order: str, intrinsic: bool, clockwise: bool) -> EulerSequence:
    first, middle, third = map("XYZ".index, order)
    cyclic = (middle - first) % 3 == 1
    handedness = 1 if cyclic ^ intrinsic ^ clockwise else -1
    return EulerSequence(order, intrinsic, clockwise, (first, middle, third), handedness)
