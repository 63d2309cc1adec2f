"""Cross-validation of a style recipe: its folds, the test of one, and what they say together."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation.design import EVERY_CLIP, Design, person_tells_class, subset_in_words
from workers.evaluation.fields import field_for
from workers.evaluation.metrics import Trial, with_interval
from workers.evaluation.recipe import Example, Features, Recipe
from workers.evaluation.results import (
    Intake,
    Result,
    confusion_plot,
    folds_plot,
    importance_plot,
    sharing_note,
)
from workers.evaluation.sample import Sample
from workers.evaluation.thresholds import Guesses
from workers.names import listing, spoken
from workers.plots import Plot
from workers.style.default_recipe import DefaultRecipe
from workers.style.learning_curve import SHARES, learning_plot, size_of, thinned
from workers.style.paper_recipe import PaperRecipe
from workers.types import IntArray, Progress, ignore_progress

PAPER_OPTIONS = [
    field.name for field in fields(PaperRecipe) if field.name not in ("dimensions", "seed", "body")
]


def recipe_of(options: Mapping[str, Any]) -> DefaultRecipe | PaperRecipe:
    """From a run's options, whose `dimensions` must be settled."""
    dimensions, body = int(options["dimensions"]), options.get("body", "all")
    if options["recipe"] == "default":
        return DefaultRecipe(dimensions, body)
    return PaperRecipe(
        dimensions=dimensions, body=body, **{name: options[name] for name in [*PAPER_OPTIONS, "seed"]}
    )


def evaluate_fold(
    recipe: Recipe,
    fold: folding.Fold,
    labels: Sequence[str],
    classes: Sequence[str],
    features_of: Callable[[int, Recipe], Features],
    progress: Progress = ignore_progress,
    smaller: Sequence[Sequence[int]] = (),
) -> dict[str, Any]:
    """As JSON, with a row of [position, class, probabilities] for each test clip.

    `smaller` holds parts of the training clips. For each, the result counts the right answers that it gives.
    """
    train = [Example(features_of(clip, recipe), classes.index(labels[clip])) for clip in fold.train.tolist()]
    test = [features_of(clip, recipe) for clip in fold.test.tolist()]
    fit = recipe.fit(train, test=test, progress=progress)
    chances = np.array([estimate.probabilities for estimate in fit.estimate(test)])
    chances = np.pad(chances, ((0, 0), (0, len(classes) - chances.shape[1])))
    rows = zip(fold.test.tolist(), chances.argmax(axis=1).tolist(), chances.round(4).tolist(), strict=True)
    outcome = {"predictions": list(rows), "importance": list(fit.importance.items())}
    del fit  # one classifier at a time is enough to hold
    truth, right = [classes.index(labels[clip]) for clip in fold.test.tolist()], []
    for part in smaller:
        fewer = list(compress(train, np.isin(fold.train, part)))
        estimates = recipe.fit(fewer, test=test, progress=lambda _: progress(1)).estimate(test)
        right.append(int(np.equal([each.probabilities.argmax() for each in estimates], truth).sum()))
    return outcome | {"right_with_fewer": right}


@dataclass(frozen=True, eq=False)
class StyleValidation:
    sample: Sample
    design: Design
    intake: Intake

    @cached_property
    def classes(self) -> list[str]:
        return self.sample.only(self.intake.usable(self.sample)).classes

    @cached_property
    def folds(self) -> list[folding.Fold]:
        try:
            return folding.among(self.sample, self.intake.usable(self.sample), self.design.deal)
        except InputError as error:
            if left_out := self.intake.left_out(self.sample):
                if len(left_out) == len(self.sample):
                    raise InputError(f"No clip could be used. For example, {left_out[0]}") from error
                raise InputError(f"{error} Some clips could not be used, such as {left_out[0]}") from error
            raise

    @cached_property
    def groups(self) -> IntArray:
        """Each clip's dancer, or whatever is held out first."""
        return next(iter(folding.groupings(self.sample, self.design.hold_out).values()))

    @cached_property
    def smaller(self) -> list[list[IntArray]]:
        """For each earlier point of the learning curve, each fold's training clips."""
        truth, seed = self.sample.truth, self.design.seed
        points = [[thinned(f.train, truth, self.groups, share, seed) for f in self.folds] for share in SHARES]
        sizes = [sum(map(len, trains)) for trains in (*points, [fold.train for fold in self.folds])]
        return list(compress(points, np.diff(sizes) > 0))

    def smaller_by_fold(self, recipe: Recipe) -> list[list[list[int]]]:
        """What `evaluate_fold` takes. The paper's classifiers are too slow to fit again for a curve."""
        points = self.smaller if isinstance(recipe, DefaultRecipe) else []
        return [[trains[fold].tolist() for trains in points] for fold in range(len(self.folds))]

    def caveats(self) -> dict[str, Any]:
        """The part of a result that its notes read."""
        labels = self.sample.labels
        return self.intake.account(self.sample, self.folds) | {
            "unlearnt": folding.unlearnt_classes(self.folds, labels),
            "untested": [
                name for name in folding.untested_classes(self.folds, labels) if name in self.classes
            ],
        }

    def numbers(self, tested: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The result as JSON, from what `evaluate_fold` gave for each fold."""
        rows = [
            [position, fold, *answer]
            for fold, outcome in enumerate(tested, start=1)
            for position, *answer in outcome["predictions"]
        ]
        importance: Counter[str] = Counter()
        for outcome in tested:
            importance.update({name: share / len(tested) for name, share in outcome["importance"]})
        numbers = self.caveats() | {"classes": self.classes, "predictions": rows}
        result = StyleResult(self.sample, numbers, self.design)
        scores = result.trial.scores(np.array([each.fold for each in result.predictions]))
        numbers |= {"scores": scores, "importance": importance.most_common()}
        if len(right := np.sum([outcome.get("right_with_fewer", ()) for outcome in tested], axis=0)):
            trains = [*self.smaller, [fold.train for fold in self.folds]]
            accuracies = [*(right / len(rows)).tolist(), scores["accuracy"]["value"]]
            numbers["learning_curve"] = [
                size_of(each, self.sample.truth, self.groups) | {"accuracy": accuracy}
                for each, accuracy in zip(trains, accuracies, strict=True)
            ]
        return numbers


@dataclass(frozen=True, eq=False, repr=False)
class StyleResult(Result):
    """Scores run from 0 to 1."""

    design: Design

    @property
    def accuracy(self) -> float:
        return self.numbers["scores"]["accuracy"]["value"]

    @property
    def balanced_accuracy(self) -> float:
        return self.numbers["scores"]["balanced_accuracy"]["value"]

    @property
    def macro_f1(self) -> float:
        return self.numbers["scores"]["macro_f1"]["value"]

    @property
    def chance(self) -> float:
        """The accuracy of always naming the commonest class."""
        return self.numbers["scores"]["chance"]

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The accuracy's 95% interval."""
        return self.trial.interval(self.accuracy)

    @cached_property
    def held_out(self) -> list[IntArray]:
        """The groups whose errors go together. A user's own folds may hold dancers out unasked."""
        unshared = [self.dancer] if self.design.fold_field and self.holds_out_dancers else []
        return list(folding.groupings(self.sample, self.design.hold_out or unshared).values())

    @cached_property
    def trial(self) -> Trial:
        tested = self.predictions
        truth = np.searchsorted(self.classes, [each.label for each in tested])
        predicted = np.searchsorted(self.classes, [each.predicted for each in tested])
        confidence = np.array([each.confidence for each in tested])
        guesses = Guesses(predicted, confidence, predicted == truth, len(self.classes))
        return Trial(guesses, truth, np.array([each.position for each in tested]), self.held_out)

    def trials(self, span: str = "") -> dict[str, Trial]:
        return {"Held-out clips": self.trial}

    @property
    def dancer(self) -> str:
        return field_for("dancer", self.sample.fields)

    @property
    def holds_out_dancers(self) -> bool:
        if self.design.fold_field and self.dancer in self.sample.fields:
            return self.dancer not in self.numbers["shared"] and all(self.sample.fields[self.dancer])
        return self.dancer in self.design.hold_out

    @property
    def strangers(self) -> str:
        """What was tested, to follow “right for 90% of”."""
        noun = self.sample.noun
        if self.design.fold_field:
            return f"the test {noun}s"
        held_out = listing(self.design.hold_out)
        new = "new clips" if noun == "clip" else "the spans of new recordings"
        clips = f"{noun}s whose {held_out} it had not seen" if held_out else new
        return clips if self.holds_out_dancers else f"{clips}, by dancers it may have seen"

    def claim(self, accuracy: float, interval: Sequence[float] | None, chance: float) -> str:
        within = f" (95% interval: {interval[0]:.0%} to {interval[1]:.0%})" if interval else ""
        return f"for {accuracy:.0%} of {self.strangers}{within}; chance is {chance:.0%}."

    @property
    def answer(self) -> str:
        return f"Right {self.claim(self.accuracy, self.interval, self.chance)}"

    def scores(self) -> dict[str, str]:
        """The main figures by name, ready to read."""
        return {
            "Accuracy": with_interval(self.accuracy, self.interval),
            "Macro-F1": with_interval(self.macro_f1, self.trial.interval(self.macro_f1, balanced=True)),
            "Chance": f"{self.chance:.1%}",
            f"{self.sample.noun.capitalize()}s tested": f"{len(self.predictions):,}",
        }

    def notes(self) -> Iterator[str]:
        """What was held out, what is still shared, and what became of the clips."""
        numbers, design, labels, fields = self.numbers, self.design, self.sample.labels, self.sample.fields
        noun = self.sample.noun
        if {design.train_on, design.test_on} - {*EVERY_CLIP}:
            trained, tested = map(subset_in_words, (design.train_on, design.test_on))
            yield f"Trained on {trained}, and tested on {tested}."
        if self.dancer in numbers["shared"] and person_tells_class(labels, fields[self.dancer]):
            yield (
                "Nobody here dances every style, so this score may only show that it can tell the people "
                "apart. To know better, hold dancers out, which takes two for each style."
            )
        if design.fold_field:
            yield f"The folds are your own, from the field “{design.fold_field}”."
        elif numbers["folds"] > 1:
            held_out = listing(design.hold_out) or "no field, only the test clips themselves"
            yield (
                f"Held out: {held_out}. The {noun}s were tested in {numbers['folds']} parts, or folds. "
                "The ranges in brackets are 95% intervals, which are wide when few were held out."
            )
        if untested := numbers["untested"]:
            chosen = design.fold_field or design.test_on not in EVERY_CLIP
            cause = "too few test clips" if chosen else f"only one {listing(design.hold_out, 'or') or 'clip'}"
            yield f"Not tested, having {cause}: {listing(map(spoken, untested))}."
        if self.dancer not in fields:
            yield "To test on dancers it has not seen, give the clips a field “dancer” and start a new run."
        for name in design.hold_out:
            by_clip = zip(labels, self.sample.values(name), strict=True)
            if unknown := sum(not value and label not in untested for label, value in by_clip):
                those = f"{noun.capitalize()}s with no {listing([name])}"
                yield f"{those}, which may therefore be shared: {unknown:,}."
        if numbers["shared"] or design.hold_out:
            yield sharing_note(numbers["shared"])
        if unlearnt := listing(map(spoken, numbers["unlearnt"])):
            yield f"Some folds test {unlearnt} with no clip of it to learn from."
        yield from self.clip_notes()

    def plots(self) -> list[Plot]:
        scores = self.numbers["scores"]
        plots = [
            confusion_plot(self.classes, scores["confusion"]),
            importance_plot(self.numbers["importance"]),
            folds_plot(scores["accuracy"]["by_fold"], self.chance),
        ]
        if curve := self.numbers.get("learning_curve"):
            by_dancer = list(self.design.hold_out[:1]) == [self.dancer]
            plots.insert(1, learning_plot(curve, self.chance, self.sample.noun, by_dancer))
        return plots
