import math
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from django.db import transaction

from apps.datasets import song_checks  # noqa: F401  (registers the job that checks songs)
from apps.datasets.correcting import correct_file, remember_answers
from apps.datasets.dancers import make_clip_of_each
from apps.datasets.files import file_checksum
from apps.datasets.importing.entries import Entry, FileStatus
from apps.datasets.importing.matching import apply_waiting
from apps.datasets.importing.sources import Opener
from apps.datasets.importing.storing import Batch
from apps.datasets.importing.survey import Survey
from apps.datasets.label_sources import label_choices
from apps.datasets.models import Correction, Medium, ReadingCheck, Upload
from apps.datasets.rereading import differences
from apps.datasets.video import tracking_steps, watch_step
from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from dancesite import storage
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES
from workers.types import portion

BATCHES = 16
SMALLEST_BATCH, LARGEST_BATCH = 4, 500
T = TypeVar("T")
Json = dict[str, Any]


@register
class Import(Workflow[Upload]):
    kind = "import"
    model = Upload
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        (survey,) = yield Stage("Looking through the files", [Call(self.survey)], until=0.03)
        if steps := survey.get("tracking"):  # an import that was begun by release 0.1.0 has none
            yield Stage("Tracking the dancers", [Call(self.watch, **step) for step in steps], until=0.8)
        calls = [Call(self.store, entries=batch, medium=survey["medium"]) for batch in survey["batches"]]
        outcomes = list(chain(survey["outcomes"], *(yield Stage("Reading clips", calls, until=0.98))))
        entries = list(chain(*survey["batches"]))
        stated = {entry["path"]: list(entry["stated"]) for entry in entries if entry["stated"]}
        outcomes += (yield Stage("Labelling", [Call(self.label, stated=stated)], until=0.99))[0]
        # The command line's files stay where they are, so there importing again is the way to retry.
        if (paths := interrupted(outcomes)) and not self.job.local_path:
            again = [entry for entry in entries if entry["path"] in paths]
            call = Call(self.store_again, entries=again, medium=survey["medium"], stated=stated)
            (results,) = yield Stage(
                "Trying some files again", [call], until=1, preview=self.report(outcomes)
            )
            outcomes = [outcome for outcome in outcomes if outcome["path"] not in paths] + results
        return self.report(outcomes)

    def report(self, outcomes: list[Json]) -> Json:
        notes: list[Json] = [
            outcome | {"verdict": FileStatus.FAILED}
            if outcome["verdict"] == FileStatus.INTERRUPTED
            else outcome
            for outcome in sorted(outcomes, key=lambda outcome: outcome["path"])
        ]
        counts: Counter[str] = Counter()
        for note in notes:
            counts[note["verdict"]] += note["clips"]
        return {
            "imported": counts[FileStatus.IMPORTED],
            "duplicates": counts[FileStatus.DUPLICATE],
            "failed": counts[FileStatus.FAILED],
            "skipped": counts[FileStatus.SKIPPED],
            "waiting": self.job.clips.waiting().count(),
            "label_choices": list(label_choices(self.job.dataset)),
            "notes": [note for note in notes if note["message"]],
        }

    def survey(self) -> Json:
        with Opener() as opener:
            survey = Survey(self.job, opener)
            survey.run()
            return {
                "medium": survey.medium,
                "batches": [[entry.to_json() for entry in batch] for batch in batched(survey.entries)],
                "outcomes": [asdict(outcome) for outcome in survey.outcomes],
                "tracking": self.tracking(survey.entries, opener) if survey.medium == Medium.MOTION else [],
            }

    def tracking(self, entries: list[Entry], opener: Opener) -> list[Json]:
        """Of long videos that are new. Here and in `watch`, a file's fault is left for `store` to report."""
        steps = []
        for entry in entries:
            if entry.suffix in VIDEO_SUFFIXES:
                with suppress(InputError), opener.as_file(entry.sources[0]) as path:
                    own = tracking_steps(path, checksum := file_checksum(path))
                    if len(own) > 1 and not self.job.dataset.clips.filter(checksum=checksum).exists():
                        steps += [{"entry": entry.to_json(), **step} for step in own]
        return steps

    def watch(self, entry: Json, **step: Any) -> None:
        with (
            suppress(InputError),
            Opener() as opener,
            opener.as_file(Entry.from_json(entry).sources[0]) as path,
        ):
            watch_step(self.job, path, self.progress, **step)

    def store(self, entries: list[Json], medium: str) -> list[Json]:
        with Opener() as opener:
            outcomes = Batch(self.job, medium, opener).run(list(map(Entry.from_json, entries)), self.progress)
        return [vars(outcome) for outcome in outcomes]

    def label(self, stated: dict[str, list[str]]) -> list[Json]:
        return [vars(outcome) for outcome in apply_waiting(self.job.dataset, stated)]

    def store_again(self, entries: list[Json], medium: str, stated: dict[str, list[str]]) -> list[Json]:
        """If the machine fails again so does the job, which thus keeps its files and can be retried."""
        outcomes = self.store(entries, medium) + self.label(stated)
        if reasons := interrupted(outcomes):
            path, reason = min(reasons.items())
            which = f"“{path}”" if len(reasons) == 1 else f"“{path}” and {len(reasons) - 1:,} more"
            raise InputError(f"Everything was read but {which}. {reason}")
        return outcomes

    def record(self, result: Any) -> None:
        self.job.files.all().delete()
        transaction.on_commit(partial(storage.delete_folder, self.job.folder), robust=True)


@register
class Correct(Workflow[Correction]):
    kind = "correction"
    model = Correction
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        (checksums,) = yield Stage("Finding the files", [Call(self.find_files)], until=0.03)
        calls = [Call(self.correct, checksums=batch) for batch in in_batches(checksums)]
        queue = Queue.COMPUTE if self.job.changes.get("restore_seconds") else self.queue
        failures = list(chain(*(yield Stage("Reading the files again", calls, until=1, queue=queue))))
        return {"files": len(checksums), "failures": failures}

    def find_files(self) -> list[str]:
        return sorted(set(self.job.clips.values_list("checksum", flat=True)))

    def correct(self, checksums: list[str]) -> list[str]:
        """A file that the changes do not suit stays as it was, and its message is returned."""
        failures = []
        for done, checksum in enumerate(checksums):
            clips = list(self.job.clips.filter(checksum=checksum))
            try:
                correct_file(
                    self.job.dataset, clips, self.job.changes, portion(self.progress, done, len(checksums))
                )
            except InputError as error:
                failures.append(f"{clips[0].path}: {error}")
            self.progress((done + 1) / len(checksums))
        return failures

    def record(self, result: Any) -> None:
        if self.job.remember and len(result["failures"]) < result["files"]:
            remember_answers(self.job)
        if self.job.changes.get("fps"):
            apply_waiting(self.job.dataset, {}, unattended=True)  # spans wait for their clip's frame rate


@register
class MakeClipOfEach(Workflow[Correction]):
    kind = "clip_of_each"
    model = Correction
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        yield Stage("Making a clip of each dancer", [Call(self.make)], until=1)
        return {"files": 1, "failures": []}

    def make(self) -> None:
        for clip in self.job.clips.all():
            make_clip_of_each(clip, self.progress)


@register
class CheckReading(Workflow[ReadingCheck]):
    kind = "reading_check"
    model = ReadingCheck
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        (result,) = yield Stage("Reading the file again", [Call(self.compare)], until=1)
        return result

    def compare(self) -> Json:
        try:
            return {"differences": differences(self.job.clip)}
        except InputError as error:
            return {"refusal": str(error)}


def interrupted(outcomes: list[Json]) -> dict[str, str]:
    """Why, by path."""
    return {each["path"]: each["message"] for each in outcomes if each["verdict"] == FileStatus.INTERRUPTED}


def batched(entries: list[Entry]) -> list[list[Entry]]:
    """A video takes minutes, so each is a step of its own."""
    videos = [[entry] for entry in entries if entry.suffix in VIDEO_SUFFIXES]
    return in_batches([entry for entry in entries if entry.suffix not in VIDEO_SUFFIXES]) + videos


def in_batches(items: list[T]) -> list[list[T]]:
    size = min(max(math.ceil(len(items) / BATCHES), SMALLEST_BATCH), LARGEST_BATCH)
    return [items[start : start + size] for start in range(0, len(items), size)]
