"""What style and music recipes share: one pure function of a clip and one of a fold, for any worker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from workers.types import BoolArray, FloatArray, IntArray, Progress, ignore_progress

Features = Mapping[str, np.ndarray]
"""One clip's arrays. They survive `np.savez` and `np.load` without pickling."""


@dataclass(frozen=True, eq=False)
class Example:
    """A clip to learn from."""

    features: Features
    label: int
    """An index into the styles, or into the repertoire's dances."""
    group: str = ""
    """Shared by the versions of one song."""
    weight: float = 1


@dataclass(frozen=True, eq=False)
class Excerpts:
    """What was made of each stretch of one song."""

    probabilities: FloatArray
    """Shape (stretches, classes)."""
    music: BoolArray
    """Where a listener would answer at all, rather than say that it is no music, or none of its dances."""
    named: BoolArray | None = None
    """Shape (stretches, classes), where an answer may name several classes that share music."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """What was made of one test clip."""

    probabilities: FloatArray
    """Shape (classes,), at least as far as the last class that training had."""
    excerpts: Mapping[tuple[str, str], Excerpts] = field(default_factory=dict)
    """Of a song, by condition and span of listening."""


@dataclass(frozen=True, eq=False)
class Fit:
    estimate: Callable[[Sequence[Features]], list[Estimate]]
    importance: dict[str, float] = field(default_factory=dict)
    """Shares that sum to one, by the feature's name in plain words."""


class Recipe(Protocol):
    @property
    def feature_key(self) -> str:
        """Safe in a file name, and equal exactly when `features` gives the same arrays."""

    def features(self, clip: Any, /) -> Features:
        """Of a `Motion` or a `Sound`. Raises InputError when the clip is too short or lacks a joint."""

    def fit(
        self, train: Sequence[Example], *, test: Sequence[Features] = (), progress: Progress = ignore_progress
    ) -> Fit:
        """Of `test`, it reads only which features the clips have, and learns from no others."""


def shares(names: Sequence[str], weights: FloatArray) -> dict[str, float]:
    """Weights as shares of their total, largest first, with those of the same name added up."""
    distinct, index = np.unique(names, return_inverse=True)
    totals = np.bincount(index, weights).clip(0)
    totals /= totals.sum() or 1
    return {str(distinct[i]): float(totals[i]) for i in np.argsort(-totals, kind="stable")}


def labels_of(examples: Sequence[Example]) -> IntArray:
    return np.array([example.label for example in examples])
