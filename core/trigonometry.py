"""Small helpers for angles."""

from math import tau
from typing import Any

import numpy as np


def sine_and_cosine(angle: Any) -> tuple[Any, Any]:
    return np.sin(angle), np.cos(angle)


def wrapped(angle: Any, period: float = tau) -> Any:
    """The equal angle in (-period / 2, period / 2]."""
    return angle - period * np.ceil(angle / period - 0.5)
