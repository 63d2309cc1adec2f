"""What a style recipe is to the queue: one pure function of a clip, and one of a fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workers.motion.motion import Motion
from workers.types import FloatArray, IntArray, Progress, ignore_progress

Features = Mapping[str, np.ndarray]
"""One clip's arrays. They survive `np.savez` and `np.load` without pickling."""


@dataclass(frozen=True, eq=False)
class FoldResult:
    probabilities: FloatArray
    """Shape (test clips, classes). A class that training lacked has zero."""
    importance: dict[str, float]
    """Shares that sum to one, by the feature's name in plain words."""

    @property
    def predicted(self) -> IntArray:
        return self.probabilities.argmax(axis=1)


class Recipe(Protocol):
    @property
    def feature_key(self) -> str:
        """Safe in a file name, and equal exactly when `features` gives the same arrays."""

    def features(self, motion: Motion) -> Features:
        """Raises InputError when the clip is too short or lacks a joint."""

    def fit_predict(
        self,
        train: Sequence[Features],
        labels: IntArray,
        test: Sequence[Features],
        *,
        classes: int,
        seed: int = 0,
        progress: Progress = ignore_progress,
    ) -> FoldResult:
        """Learn from `train`, whose `labels` are below `classes`, and judge each clip of `test`."""


def shares(names: Sequence[str], weights: FloatArray) -> dict[str, float]:
    """Weights as shares of their total, largest first, with those of the same name added up."""
    distinct, index = np.unique(names, return_inverse=True)
    totals = np.bincount(index, weights).clip(0)
    totals /= totals.sum() or 1
    return {str(distinct[i]): float(totals[i]) for i in np.argsort(-totals, kind="stable")}
