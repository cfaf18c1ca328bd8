"""Bring angles into one period."""

from math import tau
from typing import Any

import numpy as np


def wrapped(angle: Any, period: float = tau) -> Any:
    """The equal angle in (-period / 2, period / 2]."""
    return angle - period * np.ceil(angle / period - 0.5)
