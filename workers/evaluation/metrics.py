"""Scores of a classifier. Classes are indices into the run's list of class names."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workers.types import FloatArray, IntArray

Metric = Callable[[IntArray], float]
"""A score of a confusion matrix."""


@dataclass(frozen=True)
class Score:
    value: float
    """Over all test clips together, so that small folds do not count for more."""
    spread: float
    """The standard deviation of `by_fold`."""
    by_fold: list[float]


@dataclass(frozen=True)
class ClassScore:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    """Plain numbers throughout, so `dataclasses.asdict` gives JSON."""

    accuracy: Score
    balanced_accuracy: Score
    macro_f1: Score
    chance: float
    """The accuracy of always naming the commonest class."""
    balanced_chance: float
    per_class: list[ClassScore]
    confusion: list[list[int]]


def score(truth: IntArray, predicted: IntArray, folds: IntArray, classes: int) -> Scores:
    """Every score of a cross-validation, from each test clip's class, prediction and fold."""
    confusion = confusion_matrix(truth, predicted, classes)
    by_fold = [confusion_matrix(truth[folds == k], predicted[folds == k], classes) for k in np.unique(folds)]

    def spread(metric: Metric) -> Score:
        values = [metric(matrix) for matrix in by_fold]
        return Score(metric(confusion), float(np.std(values)), values)

    support = confusion.sum(axis=1)
    columns = (_precision(confusion), _recall(confusion), _f1(confusion), support)
    return Scores(
        accuracy=spread(accuracy),
        balanced_accuracy=spread(balanced_accuracy),
        macro_f1=spread(macro_f1),
        chance=float(support.max() / support.sum()),
        balanced_chance=1 / int(np.count_nonzero(support)),
        per_class=[ClassScore(*row) for row in zip(*(column.tolist() for column in columns), strict=True)],
        confusion=confusion.tolist(),
    )


def confusion_matrix(truth: IntArray, predicted: IntArray, classes: int) -> IntArray:
    """Counts with a row for each true class and a column for each predicted one."""
    cells = np.ravel_multi_index((truth, predicted), (classes, classes))
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def accuracy(confusion: IntArray) -> float:
    return float(np.trace(confusion) / confusion.sum())


def balanced_accuracy(confusion: IntArray) -> float:
    """Mean recall of the classes that were tested."""
    return float(_recall(confusion)[confusion.any(axis=1)].mean())


def macro_f1(confusion: IntArray) -> float:
    """Mean F1 of the classes that were tested."""
    return float(_f1(confusion)[confusion.any(axis=1)].mean())


def interval_by_group(
    truth: IntArray,
    predicted: IntArray,
    groups: np.ndarray,
    metric: Metric = accuracy,
    *,
    level: float = 0.95,
    draws: int = 1000,
    seed: int = 0,
) -> tuple[float, float]:
    """A bootstrap interval that redraws whole groups (songs, dancers), whose errors go together."""
    classes = int(max(truth.max(), predicted.max())) + 1
    cells = np.ravel_multi_index((truth, predicted), (classes, classes))
    names, members = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(seed)
    values = []
    for _ in range(draws):
        copies = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        counts = np.bincount(cells, copies[members], classes**2).astype(int)
        values.append(metric(counts.reshape(classes, classes)))
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def _recall(confusion: IntArray) -> FloatArray:
    return np.diag(confusion) / np.maximum(confusion.sum(axis=1), 1)


def _precision(confusion: IntArray) -> FloatArray:
    return _recall(confusion.T)


def _f1(confusion: IntArray) -> FloatArray:
    return 2 * np.diag(confusion) / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)
