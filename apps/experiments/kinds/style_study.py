"""Which options matter? A grid of style recipes on shared folds."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django import forms

from apps.experiments.classification import Featuriser
from apps.experiments.experiment import Headline
from apps.experiments.options import Choice
from apps.experiments.report import Report
from apps.experiments.style import study_report
from apps.experiments.style.cells import PRESET_TITLES, Cell, grid_cells, preset_cells
from apps.experiments.style.grid import GridBoxes, grid_in_words, parse_grid
from apps.experiments.style.options import FoldOptions, RecipeOptions, recipe_of
from apps.experiments.style.sample import Sample
from apps.experiments.style.validation import StyleValidation
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.evaluation import folds as folding
from workers.evaluation.metrics import score
from workers.names import listing


class StudyOptions(FoldOptions):
    everyday = ("preset", "grid", "hold_out")
    only_with = {"grid": ("preset", "none")}

    preset = Choice(
        {"none": "My own comparison"} | PRESET_TITLES,
        label="Table",
        help_text="The paper's tables show its published values beside yours. "
        "To come close to its folds, “auto” then holds out only the take.",
    )
    grid = forms.CharField(
        initial="recipe=default,paper",
        required=False,
        max_length=1000,
        widget=GridBoxes,
        label="What to compare",
        help_text="Every combination of the values is tested. Options without a value keep their default.",
    )

    @classmethod
    def value_in_words(cls, name: str, value: Any) -> str:
        return grid_in_words(value) if name == "grid" else super().value_in_words(name, value)


@register
class StyleStudy(StyleValidation):
    """Its result has `cells`, each with its place in a table and its scores."""

    kind = "style_study"
    title = "Style study"
    question = "Which recipe and options work best, on the same folds?"
    options_form = StudyOptions
    rank = 1
    demos = ({"grid": "classifier=lr,rf; dimensions=3,2"},)

    @cached_property
    def cells(self) -> list[Cell]:
        if self.options["preset"] == "none":
            return grid_cells(self.options["grid"])
        levels = {clip.fields.get("level", "").casefold() for clip in self.clips}
        return list(preset_cells(self.options["preset"], has_levels=levels >= {"basic", "advanced"}))

    @cached_property
    def variants(self) -> list[dict[str, Any]]:
        """Each cell's full options."""
        variants = [RecipeOptions.from_values(self.job.dataset, cell.options).values() for cell in self.cells]
        for variant in variants:
            if variant["dimensions"] == "auto":
                variant["dimensions"] = self.options["dimensions"]
        return variants

    @property
    def featurisers(self) -> Sequence[Featuriser]:
        return list({recipe.feature_key: recipe for recipe in map(recipe_of, self.variants)}.values())

    def default_name(self) -> str:
        if self.options["preset"] == "none":
            labels = map(RecipeOptions.label_of, parse_grid(self.options["grid"]))
            return f"Study of {listing(labels).lower()}"
        return PRESET_TITLES[self.options["preset"]]

    def usual_hold_out(self, sample: Sample) -> list[str]:
        like_the_paper = self.options["preset"] != "none" and all(sample.fields.get("take", [""]))
        return ["take"] if like_the_paper else super().usual_hold_out(sample)

    def settle(self) -> None:
        super().settle()
        sample = Sample(self.clips)
        folds = self.make_folds(sample)
        for subsets in {(variant["train_on"], variant["test_on"]) for variant in self.variants}:
            folding.restrict(folds, sample.labels, *map(sample.subset, subsets))

    def plan(self) -> Plan:
        sample, folds = yield from self.sampling(until=0.1)
        # A fit is tested on its whole fold, so cells that differ only in their test subset share it.
        fits = [(recipe_of(variant), variant["train_on"]) for variant in self.variants]
        distinct, every_clip = dict(zip(fits, self.variants, strict=True)), sample.subset("all")
        calls = [
            Call(self.test_fold, variant=variant, **sample.step_arguments(fold))
            for variant in distinct.values()
            for fold in folding.restrict(folds, sample.labels, sample.subset(variant["train_on"]), every_clip)
        ]
        guesses = yield Stage(f"Training and testing {len(calls):,} times", calls, until=1)
        predicted = dict(zip(distinct, np.concatenate(guesses).reshape(len(distinct), -1), strict=True))

        tested = np.concatenate([fold.test for fold in folds])
        fold_numbers = np.arange(len(folds)).repeat([len(fold.test) for fold in folds])
        cells = []
        for cell, variant, fit in zip(self.cells, self.variants, fits, strict=True):
            scored = sample.subset(variant["test_on"])[tested]
            scores = score(
                sample.truth[tested[scored]],
                predicted[fit][scored],
                fold_numbers[scored],
                len(sample.classes),
            )
            cells.append(
                {"table": cell.table, "row": cell.row, "column": cell.column, "published": cell.published}
                | {"accuracy": scores.accuracy.value, "spread": scores.accuracy.spread}
                | {"macro_f1": scores.macro_f1.value, "chance": scores.chance}
            )
        return self.caveats(sample, folds) | {"cells": cells, "fits": len(calls)}

    def test_fold(
        self, variant: dict[str, Any], train: list[int], test: list[int], classes: list[str]
    ) -> Any:
        return self.fit_predict(recipe_of(variant), train, test, classes).predicted.tolist()

    def headline(self, result: Any) -> Headline:
        best = max(cell["accuracy"] for cell in result["cells"])
        summary = {"accuracy": best, "hold_out": self.options["hold_out"], "cells": result["cells"]}
        return Headline(best, f"{best:.1%} at best", summary)

    def report(self) -> Report:
        cells = [study_report.Measured(**cell) for cell in self.job.result["cells"]]
        return Report(
            answer=study_report.answer(cells, self.strangers),
            notes=[*self.notes(), study_report.caution(cells)],
            scores={
                "Best accuracy": f"{self.job.score:.1%}",
                "Models trained": f"{self.job.result['fits']:,}",
            },
            plots=study_report.plots(cells),
            tables=study_report.tables(cells),
        )

    def exports(self) -> dict[str, Callable[[], bytes]]:
        cells = [study_report.Measured(**cell) for cell in self.job.result["cells"]]
        return {"cells.csv": lambda: study_report.cells_csv(cells)}
