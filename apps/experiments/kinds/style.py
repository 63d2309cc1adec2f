"""Which style is this dancer dancing? Cross-validation of a style recipe."""

from collections import Counter
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from django.urls import reverse

from apps.datasets.models import Dataset
from apps.datasets.summary import summarise
from apps.experiments import classification_report as parts
from apps.experiments.experiment import Headline
from apps.experiments.options import Suggesting
from apps.experiments.report import Report
from apps.experiments.style.options import SUBSET_OPTIONS, FoldOptions, RecipeOptions, recipe_of
from apps.experiments.style.sample import EVERY_CLIP, Sample, subset_in_words
from apps.experiments.style.validation import StyleValidation
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.evaluation import folds as folding
from workers.evaluation.metrics import score
from workers.evaluation.thresholds import Guesses
from workers.style.classifiers import CLASSIFIERS
from workers.style.recipe import Recipe


class StyleOptions(RecipeOptions, FoldOptions):
    everyday = ("recipe", "classifier", "hold_out")

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        few = {name: values for name, values in summarise(dataset).fields.items() if len(values) <= 5}
        subsets = ["all", *(f"{name}={value}" for name, values in few.items() for value in values)]
        for name in SUBSET_OPTIONS:
            self.fields[name].widget = Suggesting(subsets)


@register
class Style(StyleValidation):
    kind = "style"
    title = "Style classification"
    question = "Which style is this dancer dancing, and why?"
    options_form = StyleOptions
    rank = 0
    demos = ({"recipe": "paper"}, {"recipe": "default"})

    @cached_property
    def recipe(self) -> Recipe:
        return recipe_of(self.options)

    def default_name(self) -> str:
        name = "Default recipe"
        if self.options["recipe"] == "paper":
            name = f"Paper recipe: {CLASSIFIERS[self.options['classifier']].title}"
        if self.options["dimensions"] == "2":
            name += ", in 2D"
        if self.options["test_on"] not in EVERY_CLIP:
            name += f", tested on {subset_in_words(self.options['test_on'])}"
        return name

    def settle(self) -> None:
        super().settle()
        self.make_folds(Sample(self.clips))

    def make_folds(self, sample: Sample) -> list[folding.Fold]:
        train_on, test_on = sample.subset(self.options["train_on"]), sample.subset(self.options["test_on"])
        if self.options["fold_field"]:
            return folding.restrict(self.whole_folds(sample), sample.labels, train_on, test_on)
        hold_out = self.options["hold_out"]
        return folding.subset_folds(sample.labels, sample.fields, hold_out, train_on, test_on, **self.dealing)

    def plan(self) -> Plan:
        sample, folds = yield from self.sampling(until=0.6 if self.options["recipe"] == "default" else 0.1)
        calls = [Call(self.test_fold, **sample.step_arguments(fold)) for fold in folds]
        tested = yield Stage("Training and testing on each fold", calls, until=1)

        rows = [
            [position, fold, *verdict]
            for fold, outcome in enumerate(tested, start=1)
            for position, *verdict in outcome["predictions"]
        ]
        _, fold_numbers, predicted, _ = zip(*rows, strict=True)
        truth = np.concatenate([sample.truth[fold.test] for fold in folds])
        importance: Counter[str] = Counter()
        for outcome in tested:
            importance.update({name: share / len(folds) for name, share in outcome["importance"]})
        return self.caveats(sample, folds) | {
            "classes": sample.classes,
            "scores": asdict(score(truth, np.array(predicted), np.array(fold_numbers), len(sample.classes))),
            "importance": importance.most_common(),
            "predictions": rows,
        }

    def test_fold(self, train: list[int], test: list[int], classes: list[str]) -> dict[str, Any]:
        result = self.fit_predict(self.recipe, train, test, classes)
        verdicts = zip(test, result.predicted.tolist(), result.probabilities.round(4).tolist(), strict=True)
        return {"predictions": list(verdicts), "importance": list(result.importance.items())}

    def tests_to_sweep(self, span: str) -> dict[str, tuple[Guesses, np.ndarray]]:
        field = next(iter(self.options["hold_out"]), "")
        values = Sample(self.clips).fields.get(field, [""] * len(self.clips))
        by_clip = {clip.id: value or clip.content for clip, value in zip(self.clips, values, strict=True)}
        groups = np.array([by_clip[each.clip.id] for each in self.predictions])
        return {"Held-out clips": (self.guesses(), groups)}

    def headline(self, result: Any) -> Headline:
        scores = result["scores"]
        summary = {name: scores[name]["value"] for name in ("accuracy", "balanced_accuracy", "macro_f1")} | {
            "accuracy_spread": scores["accuracy"]["spread"],
            "chance": scores["chance"],
            "folds": result["folds"],
            "tested": len(result["predictions"]),
            "untested": result["untested"],
            "left_out": len(result["left_out"]),
            "hold_out": self.options["hold_out"],
            "still_shared": list(result["shared"]),
        }
        return Headline(scores["accuracy"]["value"], f"{summary['accuracy']:.1%} accuracy", summary)

    def report(self) -> Report:
        result = self.job.result
        classes, scores = result["classes"], result["scores"]
        test_clips = reverse("run-clips", args=[self.job.pk])
        links = {"Watch its mistakes": test_clips} if self.has_mistakes else {}
        if self.options["recipe"] == "default":
            links = {"Train a model": reverse("train-model", args=[self.job.pk])} | links
        trained, tested = self.options["train_on"], self.options["test_on"]
        subsets = f"Trained on {subset_in_words(trained)}, and tested on {subset_in_words(tested)}."
        return Report(
            answer=f"Right for {self.job.score:.0%} of {self.strangers}; chance is {scores['chance']:.0%}.",
            notes=[*([subsets] if {trained, tested} - {*EVERY_CLIP} else []), *self.notes()],
            scores={
                "Accuracy": parts.with_spread(scores["accuracy"]),
                "Macro-F1": parts.with_spread(scores["macro_f1"]),
                "Chance": f"{scores['chance']:.1%}",
                "Clips tested": f"{len(result['predictions']):,}",
            },
            links=links,
            plots=[
                parts.confusion_plot(classes, scores, test_clips),
                parts.importance_plot(result["importance"]),
                parts.folds_plot(scores["accuracy"]["by_fold"], scores["chance"]),
            ],
            tables=[parts.class_table(classes, scores)],
        )
