"""Where do two performances of one piece differ, in pose and in pace?"""

from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from apps.datasets.models import Clip, Dataset
from apps.datasets.playback import video_of
from apps.experiments.experiment import ClipRecord, Export, Headline
from apps.experiments.kinds.comparison.options import ComparisonOptions
from apps.experiments.kinds.comparison.report import ComparisonFindings
from apps.experiments.performances.experiment import PerformanceExperiment
from apps.experiments.performances.options import find_clip, is_named, longest_first, reference_to
from apps.experiments.report import Report
from apps.jobs.workflow import Call, Plan, Stage, register
from dancesite import storage
from dancesite.downloads import csv_bytes
from workers.audio.sound import Sound
from workers.errors import InputError
from workers.motion.findings import Numbers, Scale
from workers.motion.motion import Motion
from workers.motion.retiming import Retiming
from workers.steps.comparison import compare, is_another_dance, retimed, summarise
from workers.steps.lateness import NOTICEABLE_SECONDS, in_words
from workers.steps.music_offset import sound_of_video
from workers.types import within


@register
class ComparisonExperiment(PerformanceExperiment):
    kind = "comparison"
    title = "Two performances"
    question = "Where do two performances of one piece differ, in pose and in pace?"
    options_form = ComparisonOptions
    rank = 22
    demos = ({},)
    product = "aligned"
    folder = "comparison"
    method = (
        "A second performance was matched to this one by dynamic time warping, over the passage that they "
        "share or else from end to end. The aligned positions are "
        "those of the second, and timing.csv says which of its moments matches each of this one's."
    )

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        first = super().choose_clips(dataset, options).first()
        if first is None:
            return dataset.clips.none()
        second = find_clip(dataset, options["other"]) if options["other"] else counterpart(first)
        if second in (None, first):
            raise InputError("A comparison needs two different clips; import or choose another.")
        options["other"] = reference_to(second)
        return dataset.clips.filter(pk__in=[first.pk, second.pk])

    def settle(self) -> None:
        """A run's clips are sorted by name, and the options may name them by ids that hold only here."""
        first, second = (is_named(clip, self.options["clip"]) for clip in self.clips)
        self.job.inputs.setdefault("reference", int(second > first))

    @property
    def clip(self) -> ClipRecord:
        return self.clips[self.job.inputs.get("reference", 0)]

    @property
    def other(self) -> ClipRecord:
        return next(clip for clip in self.clips if clip is not self.clip)

    @property
    def chosen(self) -> dict[str, ClipRecord]:
        return {"clip": self.clip, "other": self.other}

    def default_name(self) -> str:
        return f"{self.clip.name} and {self.other.name}"

    def plan(self) -> Plan:
        (result,) = yield Stage("Aligning the performances", [Call(self.compare)], 1)
        return result

    def compare(self) -> Numbers:
        sounds = self.sound_of(self.clip), self.sound_of(self.other)
        clip, other = (self.files.opened(record.content) for record in (self.clip, self.other))
        comparison = compare(clip, other, sounds=sounds, progress=within(self.progress, 0, 0.7))
        return comparison.numbers | self.keep_result(clip, comparison.motion, within(self.progress, 0.7, 1))

    def sound_of(self, record: ClipRecord) -> Sound | None:
        """What its video's microphone heard, on the clip's clock."""
        clip = self.present(record)
        if not (clip and (video := video_of(clip))) or self.corrected_since(clip):
            return None
        with storage.local_path(self.files.original(clip.checksum, clip.suffix)) as path:
            try:
                sound = sound_of_video(path)
            except InputError:  # a damaged sound track should not cost the comparison
                return None
        if sound is None:
            return None
        start, stop = (
            round(at * sound.rate) for at in (video.start, video.start + clip.seconds * video.pace)
        )
        return Sound(sound.samples[start:stop], round(sound.rate * video.pace))

    def played(self) -> dict[str, Motion]:
        other = self.other.name + " (the other)" * (self.other.name == self.clip.name)
        return {self.clip.name: self.opened("original"), other: self.opened("result")}

    def headline(self, result: Any) -> Headline:
        summary = summarise(result) | {"length_ratio": self.other.seconds / self.clip.seconds}
        if is_another_dance(result):
            return Headline(summary["difference"], "No shared passage", summary)
        late = f", {in_words(delay)}" if abs(delay := result.get("delay") or 0) >= NOTICEABLE_SECONDS else ""
        text = f"{Scale.of(result).text(result['difference'])} apart{late}"
        return Headline(summary["difference"], text, summary)

    def retimed(self, retiming: Retiming) -> Numbers:
        return retimed(self.job.result, retiming)

    def report(self) -> Report:
        findings = ComparisonFindings(self.job.result, self.clip, self.other)
        clips = [self.present(record) for record in (self.clip, self.other)]
        # The videos are the clips' own, so they fit the result only while the clips are as they were.
        pair = (
            findings.pair(clips) if all(clips) and not self.outdated and self.job.result["timing"] else None
        )
        report = self.report_on(findings, overlaid=True, pair=pair, moments=findings.moments())
        featured = len(report.plots) if report.tables else None
        return replace(report, template="experiments/comparison.html", featured=featured)

    def exports(self) -> dict[str, Export]:
        heading = ["seconds", "other_seconds", "relative_time_taken"]
        return super().exports() | {"timing.csv": lambda: csv_bytes([heading, *self.job.result["timing"]])}


def counterpart(clip: Clip) -> Clip | None:
    others = longest_first(clip.dataset).exclude(pk=clip.pk)
    alike = (
        others.having("choreography", clip.fields.get("choreography", "")),
        others.filter(label=clip.label),
        others,
    )
    return next(filter(None, (clips.first() for clips in alike)), None)
