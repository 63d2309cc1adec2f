"""When should a model answer? Accuracy against coverage, from the held-out guesses of a finished run."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django import forms
from django.db.models import QuerySet

from apps.datasets.models import Dataset, Medium
from apps.experiments.bundle import fingerprint
from apps.experiments.classification import Classification
from apps.experiments.experiment import Experiment, Headline, experiment_of, kinds
from apps.experiments.models import BULKY_FIELDS, Run
from apps.experiments.options import Choice, Options
from apps.experiments.report import Report
from apps.experiments.thresholds.report import at_the_aim, promise_at, sweep_report
from apps.jobs.models import Status
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.errors import InputError
from workers.evaluation import thresholds

COVERAGES = np.arange(10, 101, 2) / 100
GRID = np.append(np.arange(100) / 100, thresholds.NEVER)
SWEEPS: dict[bool, thresholds.Sweep] = {
    False: thresholds.single_frontier,
    True: lambda guesses: thresholds.per_class_frontier(guesses, GRID),
}
"""By whether each class has a threshold of its own."""


def sweepable_runs(dataset: Dataset) -> QuerySet[Run]:
    classifiers = [kind for kind, experiment in kinds().items() if issubclass(experiment, Classification)]
    runs = Run.objects.filter(dataset=dataset, status=Status.DONE, kind__in=classifiers)
    return runs.filter(result__has_key="predictions").defer(*BULKY_FIELDS).order_by("-pk")


class SweepOptions(Options):
    everyday = ("run", "after")

    run = forms.IntegerField(
        initial=0, min_value=0, max_value=2**31, help_text="A finished run; by default the latest."
    )
    after = Choice(
        {"phrases": "About nine seconds", "windows": "The first window"},
        help_text="How long the model has listened to the music.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset, *args, **kwargs)
        runs = [(run.pk, f"{run.pk}: {run.name}") for run in sweepable_runs(dataset)[:100]]
        self.fields["run"].widget = forms.Select(choices=runs or [(0, "None has finished yet")])
        if dataset.medium != Medium.AUDIO:
            del self.fields["after"]


@register
class Thresholds(Experiment):
    kind = "thresholds"
    title = "Threshold sweep"
    question = "When should a model answer, and when should it say that it is not sure?"
    media = (Medium.MOTION, Medium.AUDIO)
    options_form = SweepOptions
    rank = 50

    @property
    def source(self) -> Run:
        runs = sweepable_runs(self.job.dataset)
        if run := (runs.filter(pk=self.options["run"]) if self.options["run"] else runs).first():
            return run
        raise InputError("A sweep needs a finished style or music run on this dataset; start one first.")

    def settle(self) -> None:
        source = self.repeated_source() if "source" in self.job.inputs else self.source
        self.options["run"], self.job.clips = source.pk, source.clips
        self.job.inputs["source"] = fingerprint(source)

    def repeated_source(self) -> Run:
        """A run's number means another run, or none, in another installation."""
        for run in sweepable_runs(self.job.dataset).iterator():
            if fingerprint(run) == self.job.inputs["source"]:
                return run
        raise InputError("The bundle is that of a sweep; first repeat the run that it swept.")

    def default_name(self) -> str:
        return f"Thresholds for “{self.source.name}”"

    def plan(self) -> Plan:
        (result,) = yield Stage("Sweeping the thresholds", [Call(self.sweep)], until=1)
        return result

    def sweep(self) -> dict[str, Any]:
        source = experiment_of(self.source)
        assert isinstance(source, Classification)
        tests, points = source.tests_to_sweep(self.options.get("after", "")), []
        for test, (guesses, groups) in tests.items():
            for per_class, sweep in SWEEPS.items():
                found = thresholds.operating_points(
                    guesses, groups, sweep, COVERAGES, seed=self.options["seed"]
                )
                if not found:
                    raise InputError("A sweep needs answers for several songs or dancers; add more clips.")
                points += [{"test": test, "per_class": per_class, **asdict(point)} for point in found]
        return {
            "classes": source.job.result["classes"],
            "tests": list(tests),
            "points": points,
            "reliability": [asdict(thresholds.reliability(guesses)) for guesses, _ in tests.values()],
        }

    def headline(self, result: Any) -> Headline:
        point = at_the_aim(result)
        summary = {name: point[name] for name in ("test", "accuracy", "coverage")} | {
            "threshold": point["thresholds"][0],
            "calibration_error": result["reliability"][-1]["calibration_error"],
        }
        return Headline(point["accuracy"], promise_at(point), summary)

    def report(self) -> Report:
        return sweep_report(self.job)
