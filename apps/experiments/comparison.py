"""Finished runs side by side."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from apps.experiments.experiment import experiment_of
from apps.experiments.models import Run
from apps.experiments.report import Plot

MOST_COMPARED = 6
T = TypeVar("T")


def side_by_side(columns: Sequence[Mapping[str, T]]) -> dict[str, list[T | None]]:
    names = dict.fromkeys(name for column in columns for name in column)
    return {name: [column.get(name) for column in columns] for name in names}


class Comparison:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.experiments = [experiment_of(run) for run in runs]
        self.reports = [experiment.report() for experiment in self.experiments]

    def differing_options(self) -> dict[str, list[str | None]]:
        options = side_by_side(
            [
                {"Dataset": each.job.dataset.name, "Kind": each.title, **each.options_in_words()}
                for each in self.experiments
            ]
        )
        return {
            name: values for name, values in options.items() if any(value != values[0] for value in values)
        }

    def scores(self) -> dict[str, list[str | None]]:
        return side_by_side([report.scores for report in self.reports])

    def plots(self) -> list[list[tuple[str, Plot]]]:
        """A row for each sort of plot, with the name of each run that has it."""
        names = [f"{number}. {run.name}" for number, run in enumerate(self.runs, start=1)]
        by_key = side_by_side([{plot.key: plot for plot in report.plots} for report in self.reports])
        return [
            [(name, plot) for name, plot in zip(names, row, strict=True) if plot] for row in by_key.values()
        ]

    def saw_the_same_clips(self) -> bool:
        seen = [[(clip["content"], clip["label"], clip["fields"]) for clip in run.clips] for run in self.runs]
        return all(clips == seen[0] for clips in seen)
