"""Bring angles into one period."""

from math import tau

import numpy as np

from .inputs import Array


def wrapped(angle: Array | float, period: float = tau) -> Array:
    """The equal angle in (-period / 2, period / 2]."""
    return angle - period * np.ceil(angle / period - 0.5)
