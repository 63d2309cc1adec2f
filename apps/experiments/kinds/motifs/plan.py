"""Which steps is this dance built from, and where does each return?"""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from apps.datasets.models import Clip, Dataset
from apps.datasets.playback import Video, video_of
from apps.experiments.experiment import ClipRecord, Export, Headline
from apps.experiments.kinds.motifs.options import MotifsOptions
from apps.experiments.kinds.motifs.report import report_of
from apps.experiments.performances.motifs import TimelineExperiment
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from dancesite.downloads import csv_bytes
from workers.motion.findings import Numbers
from workers.motion.motion import Motion
from workers.motion.retiming import Retiming
from workers.steps.motifs.findings import Motifs, counted, retimed
from workers.steps.motifs.phrases import Passage


@register
class MotifsExperiment(TimelineExperiment):
    kind = "motifs"
    title = "Motifs"
    question = "Which steps is this dance built from, and where does each return?"
    options_form = MotifsOptions
    rank = 21
    demos = ({},)
    folder = "steps"
    invitation = "Find its motifs"
    noun = "Motif"
    method = (
        "Each moment of the dance was linked to the moments most like it, across tempos and to either side. "
        "A hidden Markov model then divided the dance so that most links stay within a motif. The divisions "
        "are the model's; any names were given by a person. levels.csv adds coarser and finer divisions."
    )

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        is_one = options["clip"] or dataset.clips.ready().count() == 1
        return super().choose_clips(dataset, options) if is_one else dataset.clips.ready()

    @property
    def chosen(self) -> dict[str, ClipRecord]:
        return super().chosen if len(self.clips) == 1 else {}

    def default_name(self) -> str:
        return f"Motifs of {self.clip.name if self.chosen else self.job.dataset.name}"

    def plan(self) -> Plan:
        (numbers,) = yield Stage("Finding where each movement returns", [Call(self.find)], 1)
        return numbers

    def find(self) -> Numbers:
        from workers.steps.motifs.procedure import analyse

        if self.chosen:
            self.keep("original", self.motion)
        return analyse(
            [clip.name for clip in self.clips],
            lambda position: self.files.motion(self.clips[position].content),
            self.options["motifs"],
            self.progress,
        )

    def headline(self, result: Any) -> Headline:
        summary = Motifs(result).summary
        return Headline(
            None, f"{counted(summary['motifs'], 'motif')}, {counted(summary['passages'], 'passage')}", summary
        )

    def stored_levels(self) -> list[list[Numbers]]:
        return self.job.result["levels"]

    def passages_in(self, stored: Numbers) -> list[Passage]:
        return [Passage(*each) for each in stored["passages"]]

    @property
    def rates(self) -> list[float]:
        return self.job.result["fps"]

    def retimed(self, retiming: Retiming) -> Numbers:
        return retimed(self.job.result, retiming)

    def motion_at(self, position: int) -> Motion | None:
        """A run on a whole dataset keeps no copy of it, and so cannot play a clip that has changed."""
        if self.chosen:
            return self.opened("original")
        return self.files.opened(clip.content) if (clip := self.unchanged_at(position)) else None

    def video_at(self, position: int) -> Video | None:
        return video_of(clip) if (clip := self.unchanged_at(position)) else None

    def unchanged_at(self, position: int) -> Clip | None:
        clip = self.present(self.clips[position])
        return clip if clip and not self.corrected_since(clip) else None

    def played(self, position: int = 0) -> dict[str, Motion]:
        if not (position < len(self.clips) and (motion := self.motion_at(position))):
            raise Http404("The clip has been corrected or deleted.")
        return {"Original": motion}

    def video(self) -> Video | None:
        return self.video_at(0)

    def report(self) -> Report:
        return report_of(self)

    def table(self, level: int | None = None) -> list[list[Any]]:
        rows = [
            [each.clip.id, each.clip.name, each.start, each.stop, each.number, each.name, int(each.mirrored)]
            for each in self.passages(level)
        ]
        return [["clip_id", "clip", "start_seconds", "stop_seconds", "motif", "name", "mirrored"], *rows]

    def exports(self) -> dict[str, Export]:
        return super().exports() | {"levels.csv": self.all_levels}

    def all_levels(self) -> bytes:
        tables = {level: self.table(level) for level in range(1, len(self.stored_levels()) + 1)}
        rows = [[level, *row] for level, table in tables.items() for row in table[1:]]
        return csv_bytes([["level", *tables[1][0]], *rows])
