"""Which style is this dancer dancing? Cross-validation of a style recipe."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from django import forms
from django.urls import reverse

from apps.datasets.labelling import field_name
from apps.datasets.models import Dataset, Medium
from apps.datasets.summary import summarise
from apps.experiments import classification_report as parts
from apps.experiments.classification import Classification, fields_of, labels_of
from apps.experiments.experiment import ClipRecord, Headline
from apps.experiments.options import Choice, Names, Options, Suggesting
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.errors import InputError
from workers.evaluation import folds as folding
from workers.evaluation.metrics import score
from workers.style.classifiers import CLASSIFIERS
from workers.style.paper import PaperRecipe
from workers.style.recipe import Recipe


class StyleOptions(Options):
    everyday = ("recipe", "classifier", "hold_out")
    only_with = dict.fromkeys(["classifier", "segments"], ("recipe", "paper"))

    recipe = Choice({"paper": "The paper's"}, help_text="How movement is described and learnt.")
    classifier = Choice(
        {name: classifier.title for name, classifier in CLASSIFIERS.items()},
        initial="gb",
        help_text="One of the paper's four, with its settings.",
    )
    hold_out = Names(
        initial=["auto"],
        help_text="Fields that a test clip may not share with any training clip. "
        "“auto” takes dancer and choreography where there are enough of them; “none” takes no field.",
    )
    folds = forms.IntegerField(
        initial=5, min_value=2, max_value=20, help_text="Fewer are used where a class has too few groups."
    )
    fold_field = forms.CharField(
        initial="",
        required=False,
        max_length=50,
        help_text="A field that holds your own folds, or train and test.",
    )
    segments = forms.IntegerField(
        initial=10, min_value=1, max_value=100, help_text="Each part of a clip has a vote."
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        fields = list(summarise(dataset).fields)
        self.fields["hold_out"].widget = Suggesting(["auto", *fields, "none"])
        self.fields["fold_field"].widget = Suggesting(fields)

    def clean_hold_out(self) -> list[str]:
        return [field_name(name) for name in self.cleaned_data["hold_out"] if name.lower() != "none"]

    def clean_fold_field(self) -> str:
        name = field_name(self.cleaned_data["fold_field"])
        if name and self.cleaned_data.get("hold_out") not in ([], ["auto"]):
            raise forms.ValidationError("Give either your own folds or fields to hold out.")
        return name


@register
class Style(Classification):
    kind = "style"
    title = "Style classification"
    question = "Which style is this dancer dancing, and why?"
    media = (Medium.MOTION,)
    options_form = StyleOptions
    demos = ({"recipe": "paper"},)

    @cached_property
    def recipe(self) -> Recipe:
        return PaperRecipe(self.options["classifier"], self.options["segments"])

    def default_name(self) -> str:
        return f"Paper recipe: {CLASSIFIERS[self.options['classifier']].title}"

    def settle(self) -> None:
        if self.options["fold_field"]:
            self.options["hold_out"] = []
        elif self.options["hold_out"] == ["auto"]:
            chosen = folding.default_hold_out(labels_of(self.clips), fields_of(self.clips), **self.dealing)
            self.options["hold_out"] = list(chosen)
        self.make_folds(self.clips)

    @property
    def dealing(self) -> dict[str, int]:
        return {"count": self.options["folds"], "seed": self.options["seed"]}

    def make_folds(self, clips: list[ClipRecord]) -> list[folding.Fold]:
        if self.options["fold_field"]:
            return folding.folds_from_column(labels_of(clips), fields_of(clips), self.options["fold_field"])
        return folding.make_folds(
            labels_of(clips), fields_of(clips), self.options["hold_out"], **self.dealing
        )

    def plan(self) -> Plan:
        unusable = yield from self.extracting(until=0.1)
        usable = np.array([position for position in range(len(self.clips)) if position not in unusable], int)
        clips = [self.clips[position] for position in usable]
        left_out = [f"“{self.clips[position].name}”: {reason}" for position, reason in unusable.items()]
        try:
            folds = self.make_folds(clips)
        except InputError as error:
            raise InputError(f"Too few clips can be used. {left_out[0]}") from error
        classes = sorted(set(labels_of(clips)))
        calls = [
            Call(
                self.test_fold,
                train=usable[fold.train].tolist(),
                test=usable[fold.test].tolist(),
                classes=classes,
            )
            for fold in folds
        ]
        tested = yield Stage(f"Training and testing on {len(folds)} folds", calls, until=1)

        rows = [
            [position, fold, *verdict]
            for fold, outcome in enumerate(tested, start=1)
            for position, *verdict in outcome["predictions"]
        ]
        positions, fold_numbers, predicted, _ = zip(*rows, strict=True)
        truth = [classes.index(self.clips[position].label) for position in positions]
        importance: Counter[str] = Counter()
        for outcome in tested:
            importance.update({name: share / len(folds) for name, share in outcome["importance"]})
        return {
            "classes": classes,
            "scores": asdict(
                score(np.array(truth), np.array(predicted), np.array(fold_numbers), len(classes))
            ),
            "shared": folding.shared_fields(folds, fields_of(clips)),
            "unlearnt": folding.unlearnt_classes(folds, labels_of(clips)),
            "left_out": left_out,
            "importance": importance.most_common(),
            "predictions": rows,
        }

    def test_fold(self, train: list[int], test: list[int], classes: list[str]) -> dict[str, Any]:
        result = self.recipe.fit_predict(
            [self.features(self.clips[position]) for position in train],
            np.array([classes.index(self.clips[position].label) for position in train]),
            [self.features(self.clips[position]) for position in test],
            classes=len(classes),
            seed=self.options["seed"],
            progress=self.progress,
        )
        verdicts = zip(test, result.predicted.tolist(), result.probabilities.round(4).tolist(), strict=True)
        return {"predictions": list(verdicts), "importance": list(result.importance.items())}

    def headline(self, result: Any) -> Headline:
        scores = result["scores"]
        summary = {name: scores[name]["value"] for name in ("accuracy", "balanced_accuracy", "macro_f1")} | {
            "accuracy_spread": scores["accuracy"]["spread"],
            "chance": scores["chance"],
            "folds": len(scores["accuracy"]["by_fold"]),
            "tested": len(result["predictions"]),
            "left_out": len(result["left_out"]),
            "hold_out": self.options["hold_out"],
            "still_shared": list(result["shared"]),
        }
        return Headline(scores["accuracy"]["value"], f"{summary['accuracy']:.1%} accuracy", summary)

    def report(self) -> Report:
        result = self.job.result
        classes, scores = result["classes"], result["scores"]
        held_out = parts.listing(self.options["hold_out"])
        strangers = f"whose {held_out} it had not seen" if held_out else "that it had not seen"
        test_clips = reverse("run-clips", args=[self.job.pk])
        return Report(
            answer=f"Right for {self.job.score:.0%} of clips {strangers}; chance is {scores['chance']:.0%}.",
            notes=list(self.notes()),
            scores={
                "Accuracy": parts.with_spread(scores["accuracy"]),
                "Macro-F1": parts.with_spread(scores["macro_f1"]),
                "Chance": f"{scores['chance']:.1%}",
                "Clips tested": f"{len(result['predictions']):,}",
            },
            links={"Watch its mistakes": test_clips},
            plots=[
                parts.confusion_plot(classes, scores, test_clips),
                parts.importance_plot(result["importance"]),
                parts.folds_plot(scores["accuracy"]["by_fold"], scores["chance"]),
            ],
            tables=[parts.class_table(classes, scores)],
        )

    def notes(self) -> Iterator[str]:
        result, folds = self.job.result, self.job.summary["folds"]
        if self.options["fold_field"]:
            yield f"The folds are your own, from the field “{self.options['fold_field']}”."
        else:
            held_out = parts.listing(self.options["hold_out"]) or "no field, only the test clips themselves"
            yield f"Held out: {held_out}, in {folds} folds. ± is the standard deviation over them."
        yield parts.sharing_note(result["shared"])
        if result["unlearnt"]:
            yield f"Some folds test {parts.listing(result['unlearnt'])} with no clip of it to learn from."
        if result["left_out"]:
            yield f"Clips left out: {len(result['left_out']):,}. The first is {result['left_out'][0]}"
