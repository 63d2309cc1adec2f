"""The base of experiments on performances."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

from django.db.models import Q, QuerySet
from django.urls import reverse

from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.playback import Video
from apps.experiments.experiment import ClipRecord, Experiment, Export, kinds
from apps.experiments.performances.options import find_clip, longest_first, reference_to
from apps.experiments.report import Report, Table
from apps.jobs.models import Status
from dancesite import storage
from workers.motion.exports import csv_lines, npz_bytes
from workers.motion.findings import Numbers, Scale
from workers.motion.motion import Motion
from workers.motion.retiming import Retiming
from workers.motion.storage import frames_of, open_motion, stored_pieces
from workers.plots import Plot
from workers.types import Progress, ignore_progress


@dataclass(frozen=True)
class Findings:
    """What a finished run says. `PerformanceExperiment.report_on` makes the page of it."""

    numbers: Numbers

    @property
    def scale(self) -> Scale:
        return Scale.of(self.numbers)

    def answer(self) -> str:
        raise NotImplementedError

    def notes(self) -> Iterable[str]:
        raise NotImplementedError

    def background(self) -> Iterable[str]:
        return ()

    def scores(self) -> dict[str, str]:
        raise NotImplementedError

    def plots(self) -> Iterable[Plot]:
        raise NotImplementedError

    def tables(self) -> Iterable[Table]:
        return ()


class PerformanceExperiment(Experiment):
    """A run keeps its own copy of what it plays, so its page outlives corrections to the clip."""

    media = (Medium.MOTION,)
    product: ClassVar[str] = ""
    """What the resulting motion is called, on the page and in file names. Empty if there is none."""
    folder: ClassVar[str]
    """What its part of a deposit is called."""
    method: ClassVar[str]
    """How that part was made, for someone who has only the deposit."""
    invitation: ClassVar[str] = ""
    """Offered for a clip that has no such run yet."""
    retiming: Retiming | None = None
    """Set on a deposit's copy of a run, when the clip has another trim or frame rate by now."""

    @classmethod
    def choose_clips(cls, dataset: Dataset, options: dict[str, Any]) -> QuerySet[Clip]:
        chosen = find_clip(dataset, options["clip"]) if options["clip"] else longest_first(dataset).first()
        if chosen is None:
            return dataset.clips.none()
        options["clip"] = reference_to(chosen)
        return dataset.clips.filter(pk=chosen.pk)

    @property
    def clip(self) -> ClipRecord:
        return self.clips[0]

    @cached_property
    def motion(self) -> Motion:
        return self.files.motion(self.clip.content)

    @property
    def chosen(self) -> dict[str, ClipRecord]:
        """Its clips, by the options that name them. A run on a whole dataset has none."""
        return {"clip": self.clip}

    @property
    def first_frame(self) -> int:
        return self.clip.corrections.get("trim", [0])[0]

    def options_as_asked(self) -> dict[str, Any]:
        """With its clips as they are called now."""
        clips = {option: self.present(record) for option, record in self.chosen.items()}
        return super().options_as_asked() | {
            option: reference_to(clip) for option, clip in clips.items() if clip
        }

    def keep(self, name: str, motion: Motion) -> None:
        storage.write_pieces(f"{self.job.folder}/{name}", stored_pieces(motion))

    def opened(self, name: str) -> Motion:
        """A kept motion, for playing a few of its frames; see `open_motion`."""
        return open_motion(partial(storage.read_part, f"{self.job.folder}/{name}"))

    def kept(self, name: str) -> Motion:
        motion = frames_of(self.opened(name), slice(None))
        return self.retiming.motion(motion) if self.retiming else motion

    def keep_result(self, original: Motion, result: Motion, progress: Progress = ignore_progress) -> Numbers:
        """Store what the page plays and offers, and return the error of its BVH."""
        self.keep("original", original)
        self.keep("result", result)
        return rig_errors(result, progress)

    def retime(self, retiming: Retiming) -> None:
        """Bring an unsaved copy of a run to the clip's present trim and frame rate."""
        numbers, self.retiming = self.retimed(retiming), retiming
        self.job.result = numbers | (rig_errors(self.kept("result")) if self.product else {})

    def retimed(self, retiming: Retiming) -> Numbers:
        """Its result with every time in it moved."""
        raise NotImplementedError

    def played(self) -> dict[str, Motion]:
        """What the player shows."""
        # All of a reconstruction is estimated, and marking all of it would say nothing.
        return {
            "Original": self.opened("original"),
            self.product.capitalize(): replace(self.opened("result"), filled=None),
        }

    def video(self) -> Video | None:
        return None

    def stills(self) -> list[float]:
        """The moments of which the page draws the pose."""
        return []

    def annotations(self) -> list[str]:
        """What people have written on the result."""
        return []

    def exports(self) -> dict[str, Export]:
        if not self.product:
            return {}
        return {
            f"{self.product}.csv": lambda: map(str.encode, csv_lines(self.kept("result"))),
            f"{self.product}.npz": lambda: npz_bytes(self.kept("result")),
            f"{self.product}.bvh": lambda: as_bvh(self.kept("result")),
        }

    def report_on(self, findings: Findings, **context: Any) -> Report:
        mean, largest = (
            findings.scale.text(self.job.result["rig"][key]) for key in ("mean_error", "largest_error")
        )
        rig_error = f"{mean} on average and {largest} at most"
        return Report(
            answer=findings.answer(),
            notes=[*map(self.outdated_note, self.outdated), *findings.notes()],
            scores=findings.scores(),
            plots=list(findings.plots()),
            tables=list(findings.tables()),
            background=list(findings.background()),
            actions=self.next_runs(),
            links=self.links(),
            template="experiments/performances/result.html",
            context={"product": self.product, "rig_error": rig_error, **context},
        )

    def outdated_note(self, record: ClipRecord) -> str:
        times = (
            "Its frames and times have been moved to match the clip's, and its scores are of all that it saw."
            if self.retiming and record is self.clip
            else "Its frames and times may not match the clip's."
        )
        return (
            f"“{record.name}” has been trimmed or corrected since it was read as this result has it. {times}"
        )

    def next_runs(self) -> dict[str, str]:
        """The forms of the runs that the clip still lacks."""
        if not (clip := self.present(self.clip)):
            return {}
        done = {result.kind for result in results_of(clip) if not result.corrected_since(clip)}
        new_run = reverse("new-run", args=[clip.dataset_id])
        return {
            kind.invitation: f"{new_run}?kind={name}&clip={clip.pk}"
            for name, kind in performance_kinds().items()
            if kind.invitation and name not in done and len(self.clips) == 1
        }

    def links(self) -> dict[str, str]:
        if not (clip := self.present(self.clip)):
            return {}
        deposit = reverse("clip-deposit", args=[clip.pk], query={"run": self.job.pk})
        return {"Deposit": deposit, "Open the clip": clip.get_absolute_url()}

    def present(self, record: ClipRecord) -> Clip | None:
        """The clip as it is now, unless it has been deleted."""
        return self.job.dataset.clips.filter(checksum=record.checksum, part=record.part).first()

    def corrected_since(self, clip: Clip) -> set[str]:
        """The corrections that one of its clips has gained, lost or changed. Restoring moves no frame."""
        record = next(each for each in self.clips if (each.checksum, each.part) == (clip.checksum, clip.part))
        then, now = record.corrections, clip.corrections
        changed = {name for name in then | now if then.get(name) != now.get(name)} - {"restore_seconds"}
        return changed | ({"reading"} if clip.was_reread_since(self.job.created_at) else set())

    @property
    def outdated(self) -> list[ClipRecord]:
        """Those of its clips that have been corrected since."""
        return [each for each in self.clips if (clip := self.present(each)) and self.corrected_since(clip)]

    @property
    def unchanged_clip(self) -> Clip | None:
        return clip if (clip := self.present(self.clip)) and not self.corrected_since(clip) else None


def rig_errors(motion: Motion, progress: Progress = ignore_progress) -> Numbers:
    """How far the motion's BVH is off."""
    from workers.motion.rig import fit_rig

    mean, largest = fit_rig(motion).errors(progress)
    return {"rig": {"mean_error": mean, "largest_error": largest}}


def as_bvh(motion: Motion) -> Iterable[bytes]:
    from workers.motion.rig import bvh_pieces, fit_rig

    return bvh_pieces(fit_rig(motion))


def performance_kinds() -> dict[str, type[PerformanceExperiment]]:
    return {name: kind for name, kind in kinds().items() if issubclass(kind, PerformanceExperiment)}


def results_of(clip: Clip) -> list[PerformanceExperiment]:
    """The finished runs on a clip, whatever has been corrected since, newest first."""
    classes = performance_kinds()
    with_file = Q(clips__0__checksum=clip.checksum) | Q(clips__1__checksum=clip.checksum)
    runs = clip.dataset.runs.filter(with_file, kind__in=classes, status=Status.DONE).defer("result")
    results = (classes[run.kind](run) for run in runs.order_by("-pk"))
    return [
        each
        for each in results
        if each.chosen and (each.clip.checksum, each.clip.part) == (clip.checksum, clip.part)
    ]
