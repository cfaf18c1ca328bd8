"""Run a formula over one item or millions, in cache-sized blocks on two threads.

A formula takes its inputs components first, so `m[0, 1]` is one number for a single matrix and
one contiguous row for a block. The inputs are copies that it may overwrite. It returns a flat
sequence of components for each output.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from .inputs import Array, ItemError, common_batch

# Few enough to stay in the cache, and enough that the threads seldom wait for each other. With a
# power of two, the rows of a block would compete for the same cache lines.
BLOCK = 40_000
THREADS = 2

Shape: TypeAlias = tuple[int, ...]
Components: TypeAlias = Array | Sequence[Array]
Formula: TypeAlias = Callable[..., Sequence[Components]]


def evaluate(
    formula: Formula, inputs: Sequence[tuple[Array, int]], shapes: Sequence[Shape]
) -> list[Array]:
    """`inputs` pairs each array with its number of item axes; `shapes` has the output items'."""
    batch = common_batch(*[array.shape[: array.ndim - axes] for array, axes in inputs])
    count = math.prod(batch)
    if count == 1:
        # Without the batch axis the formula works on scalars, which cost a tenth of tiny arrays.
        items = [array.reshape(_item_shape(array, axes)).astype(float) for array, axes in inputs]
        results = zip(_run(formula, items, 0, batch), shapes, strict=True)
        return [np.array(result).reshape(batch + shape) for result, shape in results]

    columns = [_items_last(array, axes, batch) for array, axes in inputs]
    outputs = [np.empty((count, math.prod(shape))) for shape in shapes]

    def fill(start: int) -> None:
        block = slice(start, start + BLOCK)
        arguments = [array[..., block].astype(float, order="C") for array in columns]
        for output, components in zip(outputs, _run(formula, arguments, start, batch), strict=True):
            _store(components, output[block])

    starts = range(0, count, BLOCK)
    if len(starts) <= THREADS:
        for start in starts:
            fill(start)
    else:
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(fill, starts))
    return [output.reshape(batch + shape) for output, shape in zip(outputs, shapes, strict=True)]


def dot(a: Components, b: Components) -> Array:
    """For formulas: the dot product of two vectors."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Components, b: Components) -> Components:
    """For formulas: the cross product of two vectors."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _run(
    formula: Formula, arguments: list[Array], start: int, batch: Shape
) -> Sequence[Components]:
    try:
        # Formulas test their results, which is cheaper than testing every input.
        with np.errstate(all="ignore"):
            return formula(*arguments)
    except ItemError as error:
        raise ItemError(error.cause, start + error.index, batch) from None


def _store(components: Components, rows: Array) -> None:
    if isinstance(components, np.ndarray):
        rows[:] = components.T
    else:
        for place, component in enumerate(components):
            rows[:, place] = component


def _item_shape(array: Array, axes: int) -> Shape:
    return array.shape[array.ndim - axes :]


def _items_last(array: Array, axes: int, batch: Shape) -> Array:
    """A view with the components first, and the whole batch as one last axis."""
    item = _item_shape(array, axes)
    if array.shape != batch + item:
        array = np.broadcast_to(array, batch + item)
    return array.reshape(math.prod(batch), *item).transpose(*range(1, axes + 1), 0)
