"""Training a challenger and holding it against the champion, for a model of either medium."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Generic, Protocol, TypeVar

import numpy as np

from workers.evaluation.folds import Fold
from workers.retraining import contest
from workers.retraining.contest import Comparison, compare
from workers.retraining.examples import LEAST_MASS, Examples, Split
from workers.types import FloatArray, IntArray, Progress, ignore_progress

MISLABELLED = 0.2
"""The share of reviewed labels that are taken to be slips."""
HUMILITY = 0.1
"""Spread over every class, so that a model which is sure and wrong can still be corrected."""
ROUNDS = 3
PLENTY = 300
"""With fewer examples than this, feedback counts for less than the original clips or weights."""
MOST_UNHEARD = 1 / 3
"""Of the classes, where there are no original clips to test them on."""

M = TypeVar("M")


class Learner(Protocol[M]):
    def probabilities(self, model: M, features: FloatArray) -> FloatArray:
        """Shape (examples, classes)."""

    def recall(self, model: M) -> Examples | None:
        """Synthetic examples like those that the model first learnt from, if it remembers enough of them."""

    def adapt(self, model: M, examples: Examples, firmness: float) -> M:
        """Moved towards the examples, in the classes that they have. The usual `firmness` is 1."""

    def retrain(self, model: M, examples: Examples) -> M:
        """As `adapt`, where the examples include all that the model first learnt from."""

    def refit(self, model: M, examples: Examples) -> M:
        """The model's recipe, trained on these examples alone."""


@dataclass(frozen=True, eq=False)
class Original:
    """The clips that a model was trained on, with its run's folds as indices into the examples."""

    examples: Examples
    folds: Sequence[Fold]


@dataclass(frozen=True, eq=False)
class Challenge(Generic[M]):
    learner: Learner[M]
    root: M
    """The champion as it was before any feedback."""
    feedback: Examples
    sides: Split
    original: Original | None
    feedback_only: bool = False

    def challenger(self) -> M:
        known = self.original.examples if self.original else self.learner.recall(self.root)
        return self._trained(self.root, known)

    def on_feedback(self, champion: M, challenger: M) -> dict[str, Comparison]:
        strangers, later = self.sides.strangers, self.sides.later
        tests = {"strangers": strangers, "later": later, "feedback": strangers | later}
        comparisons = {}
        for name, chosen in tests.items():
            if len(test := self.feedback[chosen].capped().balanced()):
                comparisons[name] = compare(
                    test, self._guesses(champion, test), self._guesses(challenger, test)
                )
        return comparisons

    def on_original(self, progress: Progress = ignore_progress) -> dict[str, Comparison]:
        """Both have learnt every clip, so each fold is judged by stand-ins that were trained without it."""
        if not (self.original and self.original.folds):
            return {}
        tests, without, with_feedback = [], [], []
        for fold in self.original.folds:
            train, test = self.original.examples[fold.train], self.original.examples[fold.test]
            stand_in = self.learner.refit(self.root, train)
            tests.append(test)
            without.append(self._guesses(stand_in, test))
            with_feedback.append(self._guesses(self._trained(stand_in, train), test))
            progress(len(tests) / len(self.original.folds))
        tested = reduce(add, tests).equalised()
        return {"original": compare(tested, np.concatenate(without), np.concatenate(with_feedback))}

    def objection(self, comparisons: dict[str, Comparison], classes: int) -> str:
        """Why the challenger should not be promoted, in a sentence. Empty where it should."""
        if reason := contest.objection(comparisons, classes):
            return reason
        unheard = self.feedback.capped().balanced().masses(classes) < LEAST_MASS
        if "original" not in comparisons and unheard.mean() > MOST_UNHEARD:
            return "Many classes have too little feedback to show that it is no worse at them."
        return ""

    def _guesses(self, model: M, test: Examples) -> IntArray:
        return self.learner.probabilities(model, test.features).argmax(axis=1)

    def _trained(self, start: M, original: Examples | None) -> M:
        lessons = self.feedback[self.sides.training].capped()
        if self.feedback_only:
            return self.learner.refit(start, lessons)
        scarcity = np.sqrt(max(PLENTY / lessons.weights.sum(), 1))
        model, trusted = start, lessons
        for _ in range(ROUNDS):
            trusted = lessons.weighed(
                credibility(self.learner.probabilities(model, lessons.features), trusted)
            )
            if original is None:
                model = self.learner.adapt(start, trusted.balanced(), firmness=scarcity)
            else:
                model = self.learner.retrain(
                    start, trusted.balanced() + original.equalised().weighed(scarcity)
                )
        return model


def credibility(probabilities: FloatArray, examples: Examples) -> FloatArray:
    """The chance that each label is right, and not a slip that could have been any class."""
    classes = probabilities.shape[1]
    expected = (probabilities + HUMILITY / classes) * examples.masses(classes)
    meant = (1 - MISLABELLED) * expected[np.arange(len(examples)), examples.labels] / expected.sum(axis=1)
    return meant / (meant + MISLABELLED / classes)
