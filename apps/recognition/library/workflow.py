"""The job that judges every file of a library."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files.storage import default_storage
from django.db import DatabaseError, transaction
from django.template.defaultfilters import pluralize

from apps.datasets.clip_data import ClipData, is_suffix_of
from apps.datasets.importing.entries import RATE, Entry
from apps.datasets.importing.manifest import looks_like_manifest
from apps.datasets.importing.sources import (
    Opener,
    Source,
    check_size,
    clean_path,
    given_files,
    is_system_file,
)
from apps.datasets.importing.storing import explain
from apps.datasets.importing.survey import PAPERWORK, gather, likeliest_medium
from apps.datasets.models import NAME_LENGTH, Medium
from apps.datasets.workflows import in_batches
from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from apps.recognition.judging import NO_RATE, judge_each
from apps.recognition.methods import tag_song
from apps.recognition.models import Library, LibraryRow
from apps.recognition.versions import model_for
from dancesite import storage
from workers.errors import InputError
from workers.judgement import Judgement
from workers.motion.reading import VIDEO_SUFFIXES
from workers.types import Progress, portion

MOST_NAMED = 100
"""Of the files that were left out."""
JUDGED_FIELDS = ["judgement", "message", "guess", "named", "confidence", "seconds", "tempi"]
SETTLED_FIELDS = ["dance", "beats_per_minute", "bars_per_minute"]
SAVED_TOGETHER = 20


@register
class TagLibrary(Workflow[Library]):
    kind = "library"
    model = Library
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        earlier = self.job.result  # of a table that is judged again
        (survey,) = yield Stage("Looking through the files", [Call(self.survey)], until=0.02, preview=earlier)
        calls = [Call(self.judge, numbers=batch) for batch in survey["batches"]]
        failed = sum((yield Stage("Judging each file", calls, until=1, preview=survey["counts"])))
        return survey["counts"] | {"failed": failed}

    def survey(self) -> dict[str, Any]:
        job = self.job
        # A table that is judged again has its rows already.
        counts = job.result if job.rows.exists() and not job.files.exists() else self.add_rows()
        numbers = dict(job.rows.values_list("number", "path"))
        filmed = [
            number
            for number, path in numbers.items()
            if not job.is_music and PurePosixPath(path.lower()).suffix in VIDEO_SUFFIXES
        ]
        batches = in_batches(sorted(set(numbers) - set(filmed))) + [[number] for number in filmed]
        return {"counts": counts, "batches": batches}

    def add_rows(self) -> dict[str, Any]:
        job = self.job
        with Opener() as opener:
            spelt, left_out = self.sources(opener)
            entries = [each for each in gather(list(spelt)) if not PAPERWORK.fullmatch(each.file_name)]
            if not job.medium:
                job.use(model_for(job.owner, likeliest_medium(entries, opener), own_model=job.own_model))
        rows: dict[
            tuple[str, int], LibraryRow
        ] = {}  # files that were sent again after a lost answer count once
        for entry in sorted(entries, key=lambda entry: entry.path.casefold()):
            is_table_of_labels = (
                not job.is_music and looks_like_manifest(entry.path) and entry.suffix == ".csv"
            )
            if is_suffix_of(job.medium, entry.suffix) and not is_table_of_labels:
                path = entry.path if entry.bundled else spelt[entry.sources[0]]
                row = LibraryRow(library=job, number=len(rows) + 1, path=path, entry=entry.to_json())
                rows.setdefault((path, entry.size), row)
            else:
                left_out.append(f"{entry.path}: This is not {Medium(job.medium).label.lower()}.")
        if not rows:
            raise InputError(left_out[0] if left_out else "There are no songs or motion files among these.")
        tops = {path.partition("/")[0] if "/" in path else "" for path, _ in rows}
        folder = clean_path(tops.pop() if len(tops) == 1 else "")[:NAME_LENGTH]
        job.name = job.name or folder or f"{len(rows)} file{pluralize(len(rows))}"
        with transaction.atomic():
            job.save(update_fields=["name", "version", "version_name", "medium"])
            LibraryRow.objects.bulk_create(rows.values(), ignore_conflicts=True)
        return {"files": len(rows), "left_out": len(left_out), "notes": left_out[:MOST_NAMED]}

    def sources(self, opener: Opener) -> tuple[dict[Source, str], list[str]]:
        """Each file with its path as its owner's disk spells it, and what is wrong with any ZIP."""
        job, spelt, faults = self.job, {}, []
        sent = dict(job.files.values_list("stored_name", "sent_path"))
        for source in given_files(job, job.local_path):
            if is_system_file(source.path):
                continue
            if source.suffix != ".zip":
                spelt[source] = respelt(source.path, sent.get(source.location, source.location))
                continue
            try:
                members, listed = opener.members(source), opener.archive(source.location).infolist()
                spelt |= {each: respelt(each.path, listed[each.member or 0].filename) for each in members}
            except InputError as error:
                faults.append(f"{source.path}: {error}")
        check_size(list(spelt))
        return spelt, faults

    def judge(self, numbers: list[int]) -> int:
        """Returns how many of the files could not be read."""
        if self.job.version is None:
            raise InputError("The model has been deleted; judge the files again with another.")
        rows = self.job.rows.filter(number__in=numbers)
        waiting = list(rows.filter(message=""))
        with Opener() as opener:
            for done, row in enumerate(waiting):
                self.judge_row(row, opener, portion(self.progress, done, len(waiting)))
                if (done + 1) % SAVED_TOGETHER == 0 or row is waiting[-1]:
                    save_judged(waiting[done - done % SAVED_TOGETHER : done + 1])
                self.progress((done + 1) / len(waiting))
        return rows.filter(judgement__isnull=True).count()

    def judge_row(self, row: LibraryRow, opener: Opener, progress: Progress) -> None:
        job, entry = self.job, Entry.from_json(row.entry)
        assert job.version
        try:
            with self.opened(row, entry, opener) as path:
                if job.is_music:
                    judgement, row.seconds = tag_song(job.version, path, progress, job.dances)
                else:
                    judgement, clips = self.judge_motion(row, path, progress)
                    row.seconds = clips[0].seconds
                    if not job.local_path:
                        storage.write_bytes(row.stored_clip, clips[0].stored)
        except (OSError, DatabaseError) as error:
            if not (job.local_path and isinstance(error, PermissionError | FileNotFoundError)):
                raise  # our disk or database, not their file: the job can be retried
            row.message = f"The file could not be opened ({error.strerror})."
        except Exception as error:
            row.message = explain(error, entry)
        else:
            self.fill(row, judgement)

    def judge_motion(
        self, row: LibraryRow, path: Path, progress: Progress
    ) -> tuple[Judgement, dict[int, ClipData]]:
        """The table's frame rate is for files that state none. Only the command line's is for all."""
        job = self.job
        assert job.version
        row.entry["stated"] = {}
        try:
            return judge_each(path, job.version, {"fps": job.fps if job.local_path else None}, progress)
        except InputError as error:
            if not (job.fps and str(error) == NO_RATE):
                raise
        row.entry["stated"] = {RATE: job.fps}
        return judge_each(path, job.version, {"fps": job.fps}, progress)

    @contextmanager
    def opened(self, row: LibraryRow, entry: Entry, opener: Opener) -> Iterator[Path]:
        """What came in a ZIP or in parts is kept as a file of its own, so that it can be played."""
        if row.stored_name:
            with storage.local_path(row.stored_name) as path:
                yield path
            return
        source = entry.sources[0]
        with opener.as_bundle(entry.sources) if entry.bundled else opener.as_file(source) as path:
            if self.job.local_path:
                pass
            elif entry.bundled or source.member is not None:
                storage.write_file(name := f"{self.job.folder}/{row.number}/original{entry.suffix}", path)
                storage.make_durable([name])
                row.stored_name = name
            else:
                row.stored_name = source.location
            yield path

    def fill(self, row: LibraryRow, judgement: Judgement) -> None:
        assert self.job.version
        row.judgement, row.message = asdict(judgement), judgement.message
        if judgement.label is None:
            return
        answer = judgement.details.get("answer", {})
        row.guess = answer.get("dance") or self.job.version.name_of(judgement.label)
        row.named = [row.guess, *answer.get("or", [])] if judgement.answered else []
        row.confidence = None if answer.get("unknown") else judgement.confidence
        row.tempi = answer.get("tempi", {})

    def record(self, result: Any) -> None:
        kept = set(self.job.rows.values_list("stored_name", flat=True))
        for name in set(self.job.files.values_list("stored_name", flat=True)) - kept:
            transaction.on_commit(partial(default_storage.delete, name), robust=True)
        self.job.files.all().delete()


@transaction.atomic
def save_judged(rows: list[LibraryRow]) -> None:
    """A correction may have been made since the rows were read."""
    stored = LibraryRow.objects.select_for_update().filter(pk__in=[row.pk for row in rows])
    corrections = dict(stored.values_list("pk", "correction"))
    for row in rows:
        row.correction = corrections.get(row.pk, "")
        row.settle()
        fields = ["stored_name", "entry", *JUDGED_FIELDS, *SETTLED_FIELDS]
        LibraryRow.objects.filter(pk=row.pk).update(**{name: getattr(row, name) for name in fields})


def respelt(path: str, original: str) -> str:
    """A cleaned path with the original's own spaces and accents, by which a playlist finds the file."""
    parts, exact = path.split("/"), original.replace("\\", "/").split("/")
    for place in range(1, min(len(parts), len(exact)) + 1):
        name = exact[-place]
        if clean_path(name) == parts[-place] and name.splitlines() == [name] and is_text(name):
            parts[-place] = name
    return "/".join(parts)


def is_text(name: str) -> bool:
    """A file's name on Linux may be bytes that no database takes."""
    return "\0" not in name and name.encode(errors="replace").decode() == name
