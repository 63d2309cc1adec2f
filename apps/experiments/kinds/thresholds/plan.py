from typing import Any

from apps.datasets.models import Medium
from apps.experiments.bundle import fingerprint
from apps.experiments.classification import Classification
from apps.experiments.experiment import Experiment, Headline, experiment_of
from apps.experiments.kinds.thresholds.options import SweepOptions, sweepable_runs
from apps.experiments.kinds.thresholds.report import at_the_aim, promise_at, sweep_report
from apps.experiments.models import Run
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.errors import InputError
from workers.evaluation.thresholds import sweep_tests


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
        trials = source.result.answers(self.options.get("after", ""))
        tests = {name: (trial.guesses, trial.groups) for name, trial in trials.items()}
        return {"classes": source.result.classes} | sweep_tests(tests, seed=self.options["seed"])

    def headline(self, result: Any) -> Headline:
        point = at_the_aim(result)
        summary = {name: point[name] for name in ("test", "accuracy", "coverage")} | {
            "threshold": point["thresholds"][0],
            "calibration_error": result["reliability"][-1]["calibration_error"],
        }
        return Headline(point["accuracy"], promise_at(point), summary)

    def report(self) -> Report:
        return sweep_report(self.job)
