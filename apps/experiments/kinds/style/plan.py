from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from apps.datasets.feature_export import feature_exports
from apps.datasets.models import Dataset, Medium
from apps.experiments.classification import Classification
from apps.experiments.experiment import Export, Headline
from apps.experiments.kinds.style.options import StyleOptions
from apps.experiments.kinds.style.record import design_of, result_of
from apps.experiments.kinds.style.report import style_headline, style_report
from apps.experiments.kinds.style.spans import find_tier, span_records, usual_tier
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.evaluation.design import EVERY_CLIP, default_hold_out, subset_in_words
from workers.evaluation.fields import field_for
from workers.evaluation.folds import Fold
from workers.evaluation.recipe import Recipe
from workers.evaluation.sample import Sample
from workers.style.classifiers import CLASSIFIERS
from workers.style.validation import StyleResult, StyleValidation, evaluate_fold, recipe_of


@register
class Style(Classification):
    kind = "style"
    title = "Style classification"
    question = "Which style is this dancer dancing, and why?"
    media = (Medium.MOTION,)
    options_form = StyleOptions
    rank = 0
    demos = ({"recipe": "paper"}, {"recipe": "default"})

    @classmethod
    def take_clips(
        cls, dataset: Dataset, options: dict[str, Any]
    ) -> tuple[list[dict[str, Any]], dict[str, int]]:
        if not options["spans"]:
            return super().take_clips(dataset, options)
        options["spans"] = find_tier(dataset, options["spans"])
        return span_records(dataset, options["spans"])

    @classmethod
    def set_aside(cls, dataset: Dataset) -> dict[str, int]:
        """A clip needs no label of its own where its spans are learnt from."""
        return super().set_aside(dataset) | ({"unlabelled": 0} if usual_tier(dataset) else {})

    def default_name(self) -> str:
        name = "Default recipe"
        if self.options["recipe"] == "paper":
            name = f"Paper recipe: {CLASSIFIERS[self.options['classifier']].title}"
        if self.options.get("spans"):
            name += f", on “{self.options['spans']}”"
        if self.options.get("body", "all") != "all":
            name += f", from the {self.options['body']}"
        if self.options["dimensions"] == "2":
            name += ", in 2D"
        if self.options["test_on"] not in EVERY_CLIP:
            name += f", tested on {subset_in_words(self.options['test_on'])}"
        return name

    def settle(self) -> None:
        settle_folds(self)

    @property
    def recipes(self) -> Iterable[Recipe]:
        return [recipe_of(self.options)]

    def plan(self) -> Plan:
        until = 0.6 if self.options["recipe"] == "default" else 0.1
        sample, intake = yield from self.reading(range(len(self.clips)), until)
        validation = StyleValidation(sample, design_of(self.options), intake)
        calls = [
            fold_call(self.evaluate, self.options, fold, validation, smaller)
            for fold, smaller in zip(
                validation.folds, validation.smaller_by_fold(recipe_of(self.options)), strict=True
            )
        ]
        return validation.numbers((yield Stage("Training and testing on each fold", calls, until=1)))

    def evaluate(self, **arguments: Any) -> dict[str, Any]:
        return perform_fold(self, **arguments)

    @cached_property
    def result(self) -> StyleResult:
        return result_of(self.job)

    def headline(self, result: Any) -> Headline:
        return style_headline(self.result)

    def report(self) -> Report:
        return style_report(self.job, self.result)

    def exports(self) -> dict[str, Export]:
        return super().exports() | feature_exports(self.files, self.clips, recipe_of(self.options))


def settle_folds(experiment: Classification, *, by_take: bool = False) -> tuple[Sample, list[Fold]]:
    """Fill in what is held out and the dimensions, and raise if no folds can be dealt."""
    options, sample = experiment.options, experiment.run_clips.sample()
    if options["hold_out"] == ["auto"]:
        if options["fold_field"]:
            usual = []
        elif by_take and all(sample.fields.get("take", [""])):
            usual = ["take"]
        else:
            usual = default_hold_out(sample, count=options["folds"], seed=options["seed"])
        experiment.fill_in("hold_out", usual)
    options["hold_out"] = [
        name if name in sample.fields else field_for(name, sample.fields) for name in options["hold_out"]
    ]
    if options["dimensions"] == "auto":
        flat = set(experiment.job.dataset.clips.filter(details__dimensions=2).values_list("pk", flat=True))
        experiment.fill_in("dimensions", "2" if any(clip.id in flat for clip in experiment.clips) else "3")
    return sample, design_of(options).deal(sample)


def fold_call(
    step: Callable[..., Any],
    options: Any,
    fold: Fold,
    validation: StyleValidation,
    smaller: Sequence[list[int]] = (),
) -> Call:
    sides = {"train": fold.train.tolist(), "test": fold.test.tolist()}
    return Call(step, options=options, classes=validation.classes, smaller=list(smaller), **sides)


def perform_fold(
    experiment: Classification,
    options: dict[str, Any],
    classes: list[str],
    train: list[int],
    test: list[int],
    smaller: Sequence[list[int]] = (),
) -> dict[str, Any]:
    clips, fold = experiment.run_clips, Fold(np.array(train), np.array(test))
    labels = [clip.label for clip in clips.records]
    return evaluate_fold(
        recipe_of(options), fold, labels, classes, clips.features, experiment.progress, smaller
    )
