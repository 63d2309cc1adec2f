from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
"""Shape (height, width, 3), RGB."""

Progress = Callable[[float], None]
"""Told the share of the work done, from 0 to 1. It raises when the work has been cancelled."""


def ignore_progress(share: float) -> None:
    """The `Progress` of work that nobody watches."""


def portion(progress: Progress, done: int, total: int) -> Progress:
    """The `Progress` of one among some equal parts of the work."""
    return lambda share: progress((done + share) / total)


def within(progress: Progress, start: float, stop: float) -> Progress:
    """The `Progress` of the part of the work between two shares of it."""
    return lambda share: progress(start + share * (stop - start))
