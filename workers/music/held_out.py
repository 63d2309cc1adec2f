"""What the folds of a music run said about the songs that they held out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from workers.evaluation import metrics
from workers.types import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Trial:
    """A row for each stretch that was tested, in one condition and after one span of listening."""

    probabilities: FloatArray
    truth: IntArray
    songs: np.ndarray

    def balanced_accuracy(self) -> float:
        predicted, classes = self.probabilities.argmax(axis=1), self.probabilities.shape[1]
        return metrics.balanced_accuracy(metrics.confusion_matrix(self.truth, predicted, classes))

    def scores(self) -> dict[str, Any]:
        predicted, classes = self.probabilities.argmax(axis=1), self.probabilities.shape[1]
        scores = metrics.score(self.truth, predicted, np.zeros_like(predicted), classes)
        return {
            "accuracy": scores.accuracy.value,
            "balanced_accuracy": scores.balanced_accuracy.value,
            "interval": metrics.interval_by_group(
                self.truth, predicted, self.songs, metrics.balanced_accuracy
            ),
            "per_class": [asdict(each) for each in scores.per_class],
        }


@dataclass(frozen=True, eq=False)
class HeldOut:
    folds: Sequence[Mapping[str, np.ndarray]]
    """Each holds "VARIANT-CONDITION-SPAN" probabilities, and their clips under "positions-CONDITION-SPAN"."""
    classes: IntArray
    songs: np.ndarray
    """Each clip's class and song, by its position."""

    def trial(self, condition: str, span: str, variant: int = 0) -> Trial:
        positions = np.concatenate([fold[f"positions-{condition}-{span}"] for fold in self.folds])
        probabilities = np.vstack([fold[f"{variant}-{condition}-{span}"] for fold in self.folds])
        return Trial(probabilities, self.classes[positions], self.songs[positions])

    def whole_songs(self, folds: int) -> list[list[Any]]:
        """Rows of [position, fold, class, probabilities] from a clip's clean windows, in the first folds."""
        rows = []
        for number, fold in enumerate(self.folds[:folds], start=1):
            positions, windows = fold["positions-clean-windows"], fold["0-clean-windows"]
            for position in np.unique(positions).tolist():
                mean = windows[positions == position].mean(axis=0, dtype=float)
                rows.append([position, number, int(mean.argmax()), mean.round(4).tolist()])
        return rows
