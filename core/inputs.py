"""Turn what callers pass into arrays, or say what is wrong with it."""

from collections.abc import Collection
from typing import Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from .errors import RotationError

Array: TypeAlias = np.ndarray


class Indexable(Protocol):
    """A mathutils value or a Blender array, which numpy's own ArrayLike leaves out."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> object: ...


ArrayLike: TypeAlias = npt.ArrayLike | Indexable


def numbers(values: ArrayLike, name: str, shape: tuple[int, ...] = ()) -> Array:
    """Real numbers whose last axes have this shape. An array is neither copied nor widened."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        raise RotationError(f"The {name} must be numbers in rows of equal length") from None
    if array.dtype.kind not in "fiu":
        raise RotationError(f"The {name} must be real numbers, not {values!r:.60}")
    if shape and array.shape[-len(shape) :] != shape:
        wanted = ", ".join(map(str, shape))
        raise RotationError(f"The {name} must have shape (..., {wanted}), not {array.shape}")
    return array


def finite(values: ArrayLike, name: str, shape: tuple[int, ...] = ()) -> Array:
    """As `numbers`, in float64 and free of NaN and infinity."""
    array = numbers(values, name, shape).astype(np.float64, copy=False)
    good = np.isfinite(array)
    if not good.all():
        refuse(~good.all(axis=tuple(range(-len(shape), 0))), not_finite(name))
    return array


def not_finite(name: str) -> str:
    return f"There is NaN or infinity in the {name}"


def one_of(value: object, choices: Collection[str], name: str) -> str:
    """The choice that `value` spells, in any letter case."""
    if isinstance(value, str) and value.upper() in choices:
        return value.upper()
    raise RotationError(f"Unknown {name} {value!r}: use one of {', '.join(choices)}")


def common_batch(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(shapes)) == 1:
        return shapes[0]
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(str, shapes))
        raise RotationError(f"Batches of shapes {listed} do not match") from None


class ItemError(RotationError):
    """A fault in one item of a batch."""

    def __init__(self, cause: str, index: int, batch: tuple[int, ...]) -> None:
        """`index` counts through the flattened batch."""
        self.cause = cause
        self.index = index
        if len(batch) > 1:
            cause += f" (at index {tuple(map(int, np.unravel_index(index, batch)))})"
        elif batch:
            cause += f" (at index {index})"
        super().__init__(cause)


def refuse(bad: Array | np.bool_ | bool, cause: str) -> None:
    """Raise for the first item that is marked bad, if any is."""
    if np.count_nonzero(bad):
        raise ItemError(cause, int(np.argmax(bad)), np.shape(bad))
