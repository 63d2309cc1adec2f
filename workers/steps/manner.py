"""The manner of each second of a movement: the style recipe's window descriptors, cut down to what lasts.

A track tells whether two passages go through the same poses in the same order. The manner tells whether they
are the same kind of movement, whatever the phase and the side. `python -m benchmarks.search fit` makes
manner.npz from AIST++ (Li, Yang, Ross and Kanazawa 2021, CC BY 4.0); docs/search.md says from which part.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from workers.npz import from_npz
from workers.style.body import RATE, shots
from workers.style.descriptors import FIRST_VERSION, WINDOW, describe, essential_columns
from workers.types import FloatArray

WEIGHTS = Path(__file__).with_suffix(".npz")
COMPONENTS, SIZE = 300, 96
SHRINKAGE = 0.3


def descriptors(points: FloatArray, cuts: Sequence[int] = ()) -> FloatArray:
    """A row for each second that has begun, from the window around it in its shot. Only the limbs count."""
    middles = np.arange(0, points.shape[2], RATE) + RATE // 2
    owners, rows = np.searchsorted(cuts, middles, "right"), []
    for number, (first, shot) in enumerate(shots(points, cuts)):
        if len(own := middles[owners == number] - first):
            padded = np.pad(shot, ((0, 0), (0, 0), (0, max(WINDOW - shot.shape[2], 0))), "symmetric")
            starts = (own - WINDOW // 2).clip(0, padded.shape[2] - WINDOW)
            rows.append(describe(padded, starts, version=FIRST_VERSION))
    return np.vstack(rows)[:, essential_columns(len(points), FIRST_VERSION)]


def manners(points: FloatArray, cuts: Sequence[int] = ()) -> FloatArray:
    """Shape (seconds, `SIZE`), each row of length 1."""
    mean, projection = _weights(len(points))
    return unit_rows((descriptors(points, cuts) - mean) @ projection)


def unit_rows(rows: FloatArray) -> FloatArray:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def fit_projection(rows: FloatArray, steps: np.ndarray) -> tuple[FloatArray, FloatArray]:
    """The mean, and the directions in which descriptors vary much in all but little within one step.

    `steps` names the step of each row, and is empty where that is not known.
    """
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-6
    standard = (rows - mean) / spread
    variances, axes = np.linalg.eigh(np.cov(standard.T))
    variances = variances[-COMPONENTS:]
    whitening = axes[:, -COMPONENTS:] / np.sqrt(variances)
    groups = (standard[steps == step] @ whitening for step in np.unique(steps) if step)
    within = np.cov(np.vstack([group - group.mean(axis=0) for group in groups]).T)
    variances, axes = np.linalg.eigh(within + SHRINKAGE * np.diag(variances.min() / variances))
    return mean, whitening @ (axes[:, :SIZE] / np.sqrt(variances[:SIZE])) / spread[:, None]


@cache
def _weights(dimensions: int) -> tuple[FloatArray, FloatArray]:
    arrays = from_npz(WEIGHTS.read_bytes())
    return arrays[f"mean_{dimensions}d"], arrays[f"projection_{dimensions}d"].astype(np.float32)
