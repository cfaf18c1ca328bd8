"""Run a formula over one item or millions, in cache-sized blocks on two threads.

A formula takes its inputs components first, so `m[0, 1]` is one number for a single matrix and
one contiguous row for a block. It returns a flat sequence of components for each output.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from .inputs import Array, ItemError, common_batch

BLOCK = 16384  # a block of matrices and its temporaries fit in a core's L2 cache
THREADS = 2

Components: TypeAlias = Array | Sequence[Array]
Results: TypeAlias = Sequence[Components]
Formula: TypeAlias = Callable[..., Results]


def evaluate(
    formula: Formula,
    inputs: Sequence[tuple[Array, int]],
    shapes: Sequence[tuple[int, ...]],
) -> list[Array]:
    """`inputs` pairs each array with its number of item axes; `shapes` has the output items'."""
    batch = common_batch(*[array.shape[: array.ndim - axes] for array, axes in inputs])
    count = math.prod(batch)
    if count == 1:
        # Without the batch axis the formula works on scalars, which cost a tenth of tiny arrays.
        items = [a.reshape(a.shape[a.ndim - axes :]).astype(np.float64) for a, axes in inputs]
        results = _run(formula, items, 0, batch)
        return [np.array(r).reshape(batch + s) for r, s in zip(results, shapes, strict=True)]

    rows = [_as_rows(array, axes, batch) for array, axes in inputs]
    outputs = [np.empty((count, math.prod(shape))) for shape in shapes]

    def fill(start: int) -> None:
        block = slice(start, start + BLOCK)
        arguments = [np.moveaxis(r[block], 0, -1).astype(np.float64, order="C") for r in rows]
        results = _run(formula, arguments, start, batch)
        for output, components in zip(outputs, results, strict=True):
            output[block] = np.asarray(components).T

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


def _run(formula: Formula, arguments: list[Array], start: int, batch: tuple[int, ...]) -> Results:
    try:
        # Formulas test their results, which is cheaper than testing every input.
        with np.errstate(all="ignore"):
            return formula(*arguments)
    except ItemError as error:
        raise ItemError(error.cause, start + error.position, batch) from None


def _as_rows(array: Array, axes: int, batch: tuple[int, ...]) -> Array:
    item = array.shape[array.ndim - axes :]
    return np.broadcast_to(array, batch + item).reshape(math.prod(batch), *item)
