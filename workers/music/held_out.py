"""What the folds of a music run said about the songs that they held out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from workers.evaluation import metrics
from workers.evaluation.thresholds import NO_ANSWER, Guesses
from workers.types import BoolArray, FloatArray, IntArray

if TYPE_CHECKING:
    from workers.music.recipe import TrackVerdicts


def fold_arrays(
    positions: Sequence[int], variants: Sequence[Sequence["TrackVerdicts"]]
) -> dict[str, np.ndarray]:
    """One fold in its stored form, from its test clips' positions and each variant's verdicts on them."""
    arrays = {}
    for test in variants[0][0]:
        name, music = "-".join(test), [track[test].music for track in variants[0]]
        arrays[f"music-{name}"] = np.concatenate(music)
        arrays[f"positions-{name}"] = np.repeat(positions, [len(rows) for rows in music])
        for variant, tracks in enumerate(variants):
            arrays[f"{variant}-{name}"] = np.vstack([track[test].probabilities for track in tracks])
    return arrays


@dataclass(frozen=True, eq=False)
class Trial:
    """A row for each stretch that was tested, in one condition and after one span of listening."""

    probabilities: FloatArray
    truth: IntArray
    songs: np.ndarray
    music: BoolArray

    def guesses(self) -> Guesses:
        """A stretch that was not taken for music goes unanswered, whatever the threshold."""
        guesses = Guesses.of(self.probabilities, self.truth)
        return replace(guesses, confidence=np.where(self.music, guesses.confidence, NO_ANSWER))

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
    """Each as `fold_arrays` gives it."""
    classes: IntArray
    songs: np.ndarray
    """Each clip's class and song, by its position."""

    def trial(self, condition: str, span: str, variant: int = 0) -> Trial:
        probabilities, positions, music = (
            np.concatenate([fold[f"{part}-{condition}-{span}"] for fold in self.folds])
            for part in (variant, "positions", "music")
        )
        return Trial(probabilities, self.classes[positions], self.songs[positions], music)

    def whole_songs(self, folds: int) -> list[list[Any]]:
        """Rows of [position, fold, class, probabilities] from a clip's clean windows, in the first folds."""
        rows = []
        for number, fold in enumerate(self.folds[:folds], start=1):
            positions, windows = fold["positions-clean-windows"], fold["0-clean-windows"]
            for position in np.unique(positions).tolist():
                mean = windows[positions == position].mean(axis=0, dtype=float)
                rows.append([position, number, int(mean.argmax()), mean.round(4).tolist()])
        return rows
