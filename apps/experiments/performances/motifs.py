"""Runs that divide clips into motifs or key poses, and the names that people give those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django.db import transaction

from apps.datasets.labelling import clean
from apps.experiments.experiment import ClipRecord, Export, experiment_of
from apps.experiments.models import Run
from apps.experiments.performances.experiment import PerformanceExperiment
from dancesite.downloads import csv_bytes
from dancesite.editing import seen_in, text_edits
from workers.errors import InputError
from workers.motion.findings import Numbers
from workers.spans.span import TimedSpan
from workers.spans.subtitles import webvtt_bytes
from workers.steps.motifs import phrases


@dataclass(frozen=True)
class NamedPassage:
    """In the seconds of its clip as the run saw it, at `fps`."""

    clip: ClipRecord
    position: int
    """Of its clip among the run's."""
    fps: float
    start: float
    stop: float
    number: int
    name: str
    mirrored: bool


@dataclass(frozen=True)
class Motif:
    number: int
    given_name: str
    name: str
    key_seconds: float | None
    """When the pose that is most typical of it occurs. A deposit has None if that was trimmed away."""
    key: NamedPassage | None
    """A passage in the clip that has that pose."""
    passages: list[NamedPassage]
    mirror_of: int | None
    """The number of an earlier motif that is the same step to the other side."""


class TimelineExperiment(PerformanceExperiment):
    """Levels count from 1, the coarsest. None stands for the one that the run chose."""

    noun: ClassVar[str]
    """What one of its parts is called, until someone names it."""

    def stored_levels(self) -> list[list[Numbers]]:
        """The parts of the result that hold each motif, with its `name` and `key_seconds`."""
        raise NotImplementedError

    def passages_in(self, stored: Numbers) -> list[phrases.Passage]:
        raise NotImplementedError

    @property
    def rates(self) -> list[float]:
        """The frames a second of each clip."""
        raise NotImplementedError

    def table(self, level: int | None = None) -> list[list[Any]]:
        """The rows of motifs.csv."""
        raise NotImplementedError

    def stored(self, level: int | None) -> list[Numbers]:
        levels = self.stored_levels()
        level = self.job.result.get("level", 1) if level is None else level
        if not 1 <= level <= len(levels):
            raise InputError(f"The run has no level {level}; choose from 1 to {len(levels)}.")
        return levels[level - 1]

    def motifs(self, level: int | None = None) -> list[Motif]:
        motifs = []
        for number, stored in enumerate(self.stored(level), start=1):
            name = stored["name"] or f"{self.noun} {number}"
            passages = [
                NamedPassage(self.clips[clip], clip, self.rates[clip], start, stop, number, name, mirrored)
                for clip, start, stop, mirrored in self.passages_in(stored)
            ]
            key = passages[stored.get("key", 0)] if passages else None
            motifs.append(
                Motif(
                    number,
                    stored["name"],
                    name,
                    stored["key_seconds"],
                    key,
                    passages,
                    stored.get("mirror_of"),
                )
            )
        return motifs

    def passages(self, level: int | None = None) -> list[NamedPassage]:
        """In order of clip and time."""
        passages = (each for motif in self.motifs(level) for each in motif.passages)
        return sorted(passages, key=lambda each: (each.position, each.start))

    def annotations(self) -> list[str]:
        return [motif["name"] for level in self.stored_levels() for motif in level if motif["name"]]

    def settle(self) -> None:
        """Subtitles need the video's own rate, even when the clip has been deleted."""
        self.job.inputs.pop("video_fps", None)
        if self.chosen and (clip := self.present(self.clip)) and "video" in clip.details:
            self.job.inputs["video_fps"] = clip.details["video"]["fps"]

    def exports(self) -> dict[str, Export]:
        subtitles = {"motifs.vtt": self.subtitles} if self.chosen else {}
        return super().exports() | {"motifs.csv": lambda: csv_bytes(self.table())} | subtitles

    def subtitles(self, level: int | None = None, position: int = 0) -> bytes:
        """In the time of the original. A video plays at its own rate, whatever rate the clip was given."""
        record, fps = self.clips[position], self.rates[position]
        clip, first_frame = self.present(record), record.corrections.get("trim", [0])[0]
        original_fps = (
            clip.details.get("video", clip.details)["fps"] if clip else self.job.inputs.get("video_fps", fps)
        )

        def in_original(seconds: float) -> float:
            return round((first_frame + seconds * fps) / original_fps, 3)

        return webvtt_bytes(
            TimedSpan(in_original(each.start), in_original(each.stop), each.name)
            for each in self.passages(level)
            if each.position == position
        )


def timeline_of(run: Run) -> TimelineExperiment:
    experiment = experiment_of(run)
    if not (run.is_done and isinstance(experiment, TimelineExperiment)):
        raise InputError(f"“{run}” has no motifs; choose a finished run of motifs or a reconstruction.")
    return experiment


def passages_of(run: Run, level: int | None = None) -> list[NamedPassage]:
    return timeline_of(run).passages(level)


@transaction.atomic
def name_motifs(run: Run, names: Sequence[str], level: int | None = None) -> None:
    """An empty name brings back the number."""
    lock_result(run)
    stored = timeline_of(run).stored(level)
    if len(names) != len(stored):
        raise InputError(f"The run has {len(stored)} to be named; give a name for each, in order.")
    for motif, name in zip(stored, names, strict=True):
        motif["name"] = clean(name)
    run.save(update_fields=["result"])


@transaction.atomic
def rename_motifs(run: Run, boxes: Mapping[str, str], level: int | None = None) -> None:
    """Only those whose boxes were changed on the page, so that it undoes nothing that was saved elsewhere."""
    lock_result(run)
    motifs = enumerate(timeline_of(run).stored(level), start=1)
    stored = {f"motif_{number}": motif["name"] for number, motif in motifs}
    # The page stays open, and remembers a name as it was typed.
    stored |= {box: typed for box, typed in seen_in(boxes).items() if clean(typed) == stored.get(box)}
    name_motifs(run, list((stored | text_edits(boxes, stored)).values()), level)


def lock_result(run: Run) -> None:
    run.refresh_from_db(fields=["result"], from_queryset=Run.objects.select_for_update())


def level_in(query: Mapping[str, str]) -> int | None:
    if not (text := query.get("level", "")):
        return None
    if not (text.isdecimal() and len(text) < 9):
        raise InputError("Give the level as a whole number, from 1.")
    return int(text)
