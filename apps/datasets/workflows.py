import math
from collections import Counter
from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from django.db import transaction

from apps.datasets.correcting import correct_file, remember_answers
from apps.datasets.importing.entries import Entry, Verdict
from apps.datasets.importing.sources import Opener
from apps.datasets.importing.storing import Batch, portion
from apps.datasets.importing.survey import Survey
from apps.datasets.models import Correction, Upload
from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from dancesite import storage
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES

BATCHES = 16
SMALLEST_BATCH, LARGEST_BATCH = 4, 500
T = TypeVar("T")


@register
class Import(Workflow[Upload]):
    kind = "import"
    model = Upload
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        (survey,) = yield Stage("Looking through the files", [Call(self.survey)], until=0.03)
        calls = [Call(self.store, entries=batch, medium=survey["medium"]) for batch in survey["batches"]]
        batches = yield Stage("Reading clips", calls, until=1)
        outcomes = sorted(chain(survey["outcomes"], *batches), key=lambda outcome: outcome["path"])
        counts: Counter[str] = Counter()
        for outcome in outcomes:
            counts[outcome["verdict"]] += outcome["clips"]
        return {
            "imported": counts[Verdict.IMPORTED],
            "duplicates": counts[Verdict.DUPLICATE],
            "failed": counts[Verdict.FAILED],
            "skipped": counts[Verdict.SKIPPED],
            "waiting": self.job.clips.waiting().count(),
            "notes": [outcome for outcome in outcomes if outcome["message"]],
        }

    def survey(self) -> dict[str, Any]:
        with Opener() as opener:
            survey = Survey(self.job, opener)
            survey.run()
            return {
                "medium": survey.medium,
                "batches": [[entry.to_json() for entry in batch] for batch in batched(survey.entries)],
                "outcomes": [asdict(outcome) for outcome in survey.outcomes],
            }

    def store(self, entries: list[dict[str, Any]], medium: str) -> list[dict[str, Any]]:
        with Opener() as opener:
            outcomes = Batch(self.job, medium, opener).run(list(map(Entry.from_json, entries)), self.progress)
        return [vars(outcome) for outcome in outcomes]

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


def batched(entries: list[Entry]) -> list[list[Entry]]:
    """A video takes minutes, so each is a step of its own."""
    videos = [[entry] for entry in entries if entry.suffix in VIDEO_SUFFIXES]
    return in_batches([entry for entry in entries if entry.suffix not in VIDEO_SUFFIXES]) + videos


def in_batches(items: list[T]) -> list[list[T]]:
    size = min(max(math.ceil(len(items) / BATCHES), SMALLEST_BATCH), LARGEST_BATCH)
    return [items[start : start + size] for start in range(0, len(items), size)]
