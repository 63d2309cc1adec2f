"""How is this performance built? A genetic search over hidden Markov models of its poses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from apps.datasets.files import DatasetFiles
from apps.datasets.models import Clip, Dataset
from apps.experiments.experiment import Headline
from apps.experiments.kinds.reconstruction.options import ReconstructionOptions, settings_of, without_retired
from apps.experiments.kinds.reconstruction.report import ReconstructionFindings
from apps.experiments.performances.motifs import TimelineExperiment
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from workers.motion.findings import Numbers, Scale
from workers.motion.retiming import Retiming
from workers.plots import Plot
from workers.reconstruction.findings import key_pose_count, retimed, summarise
from workers.reconstruction.plots import search_plots
from workers.reconstruction.schedule import schedule
from workers.reconstruction.settings import ModelSettings, check_length
from workers.steps.motifs.phrases import Passage

if TYPE_CHECKING:
    from workers.reconstruction.procedure import Tasks

DEMO = {"repeats": 2, "population": 10, "generations": 6, "max_states": 8, "max_mixtures": 8}


@lru_cache(maxsize=1)
def prepared(dataset: Dataset, content: str, settings: ModelSettings) -> "Tasks":
    """A worker takes many steps of one search in a row, and prepares the clip once."""
    from workers.reconstruction.procedure import Tasks

    return Tasks(DatasetFiles(dataset).opened(content), settings)


@register
class ReconstructionExperiment(TimelineExperiment):
    kind = "reconstruction"
    title = "Reconstruction"
    question = "Which key poses is this performance built from, and how closely can a model rebuild it?"
    options_form = ReconstructionOptions
    rank = 22
    demos = (DEMO,)
    product = "reconstruction"
    folder = "motifs"
    invitation = "Find its key poses"
    noun = "Key pose"
    method = (
        "A genetic search chose a hidden Markov model of the poses, and each of its states gave a key pose. "
        "The divisions are the model's; any names were given by a person. The reconstruction is the dance as "
        "that model describes it, so every point of it is an estimate."
    )

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        clips = super().choose_clips(dataset, options)
        for clip in clips:
            check_length(clip.details["frames"])
        return clips

    def options_as_asked(self) -> dict[str, Any]:
        return without_retired(super().options_as_asked())

    def default_name(self) -> str:
        return f"{self.options['recipe'].capitalize()} reconstruction of {self.clip.name}"

    def plan(self) -> Plan:
        rounds = schedule(settings_of(self.options))
        try:
            current = next(rounds)
            while True:
                calls = [Call(getattr(self, name), **arguments) for name, arguments in current.tasks]
                current = rounds.send((yield Stage(current.activity, calls, current.until, current.preview)))
        except StopIteration as end:
            return end.value

    @property
    def tasks(self) -> "Tasks":
        return prepared(self.job.dataset, self.clip.content, settings_of(self.options).model)

    def fit(self, candidates: list[Any], seconds: float | None) -> list[Numbers]:
        return self.tasks.fit(candidates, seconds, self.progress)

    def assess(self, candidate: list[Any]) -> Numbers:
        return self.tasks.assess(candidate)

    def sweep(self, candidate: list[Any]) -> list[Numbers]:
        return self.tasks.sweep(candidate)

    def check_fold(self, candidate: list[Any], fold: int) -> Numbers:
        return self.tasks.check_fold(candidate, fold)

    def rebuild(self, candidate: list[Any]) -> Numbers:
        numbers, original = self.tasks.rebuild(candidate), self.tasks.clip
        kept = self.keep_result(original, numbers.pop("motion"))
        return numbers | kept | {"trimmed_seconds": self.first_frame / original.fps}

    def headline(self, result: Any) -> Headline:
        summary = summarise(result)
        error = Scale.of(result).text(result["families"][0]["test"]["joint_error"])
        return Headline(
            summary["held_out_error"], f"{key_pose_count(result)}, {error} held-out error", summary
        )

    def retimed(self, retiming: Retiming) -> Numbers:
        trimmed = (self.first_frame + retiming.later) / retiming.fps
        return retimed(self.job.result, retiming) | {"trimmed_seconds": trimmed}

    def stored_levels(self) -> list[list[Numbers]]:
        return [self.job.result["motifs"]]

    def passages_in(self, stored: Numbers) -> list[Passage]:
        return [Passage(0, start, stop) for start, stop in stored["passages"]]

    @cached_property
    def rates(self) -> list[float]:
        return [self.opened("original").fps]

    def table(self, level: int | None = None) -> list[list[Any]]:
        key_seconds = [motif.key_seconds for motif in self.motifs(level)]
        rows = [
            [each.start, each.stop, each.number, each.name, key_seconds[each.number - 1]]
            for each in self.passages(level)
        ]
        return [["start_seconds", "stop_seconds", "motif", "name", "key_pose_seconds"], *rows]

    def stills(self) -> list[float]:
        return [motif["key_seconds"] for motif in self.job.result["motifs"]]

    def live_plots(self) -> Sequence[Plot]:
        return list(search_plots(self.job.result))

    def report(self) -> Report:
        findings = ReconstructionFindings(self.job.result, self.options["recipe"])
        report = self.report_on(findings, motifs=self.motifs(), seconds=self.clip.seconds)
        return replace(report, featured=2)
