"""Reading a batch of originals and storing their clips."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from django.db import DatabaseError, transaction

from apps.datasets.correcting import Changes, answers_to, correct_file
from apps.datasets.files import DatasetFiles, file_checksum
from apps.datasets.importing.entries import Entry, Outcome, Verdict
from apps.datasets.importing.sources import Opener
from apps.datasets.labelling import LABEL, Spellings, Tags, apply_tags, clean, retag
from apps.datasets.media import ClipData, read_clips
from apps.datasets.models import Clip, Dataset, Medium, Upload
from apps.datasets.video import read_video
from dancesite import storage
from workers.errors import InputError
from workers.motion.reading import VIDEO_SUFFIXES
from workers.types import Progress

logger = logging.getLogger(__name__)


class Batch:
    def __init__(self, upload: Upload, medium: str, opener: Opener) -> None:
        self.upload = upload
        self.dataset = upload.dataset
        self.files = DatasetFiles(self.dataset)
        self.medium = medium
        self.opener = opener
        self.corrections = {"fps": upload.fps} if upload.fps else {}
        self.known = set(self.dataset.clips.order_by().values_list("checksum", flat=True))

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.dataset)

    def run(self, entries: Sequence[Entry], progress: Progress) -> list[Outcome]:
        failures, checksums, clips = [], {}, []
        for done, entry in enumerate(entries):
            try:
                checksums[entry], read = self.read(entry, portion(progress, done, len(entries)))
                clips += read
            except (OSError, DatabaseError):
                raise  # our disk or database, not their file: the import can be retried
            except Exception as error:
                failures.append(Outcome(entry.path, Verdict.FAILED, explain(error, entry)))
            progress((done + 1) / len(entries))
        if not self.upload.local_path:
            storage.make_durable({self.files.original(clip.checksum, clip.suffix) for clip in clips})
        if clips:
            self.save(clips)
        return failures + self.outcomes(checksums)

    @transaction.atomic
    def save(self, clips: list[Clip]) -> None:
        dataset = Dataset.objects.select_for_update(no_key=True).get(pk=self.dataset.pk)
        dataset.require_medium(self.medium)  # another import may have found it empty too
        Clip.objects.bulk_create(clips, ignore_conflicts=True)  # another batch may hold the same file
        Dataset.objects.filter(pk=dataset.pk).update(medium=self.medium)
        self.dataset.touch()

    def read(self, entry: Entry, progress: Progress) -> tuple[str, list[Clip]]:
        opened = (
            self.opener.as_bundle(entry.sources) if entry.bundled else self.opener.as_file(entry.sources[0])
        )
        with opened as path:
            checksum = file_checksum(path)
            if checksum in self.known:
                self.restate_rate(checksum)
                return checksum, []
            readings = self.readings(path, checksum, progress)
            storage.write_file(self.files.original(checksum, entry.suffix), path)
        self.known.add(checksum)
        clips = []
        for data, corrections in readings:
            clip = Clip(
                dataset=self.dataset,
                upload=self.upload,
                name=clean(f"{entry.name[:150]} {data.part}"),
                path=entry.path,
                part=data.part,
                checksum=checksum,
                suffix=entry.suffix,
                corrections=corrections,
                questions=data.questions,
                content=self.files.store(data.stored),
                seconds=data.seconds,
                details=data.details,
            )
            inside = self.spellings.settle(data.fields) if data.fields else {}
            apply_tags(clip, entry.guessed | inside | entry.stated)
            clips.append(clip)
        return checksum, clips

    def readings(self, path: Path, checksum: str, progress: Progress) -> list[tuple[ClipData, Changes]]:
        """Each clip in the file, and the corrections that it was read with."""
        if self.medium == Medium.MOTION and path.suffix.lower() in VIDEO_SUFFIXES:
            return [(read_video(self.files, checksum, path, self.corrections, progress), self.corrections)]
        clips = read_clips(path, self.medium, self.corrections, progress)
        readings = {data.part: (data, self.corrections) for data in clips}
        asking = defaultdict(list)
        for data in clips:
            if data.questions:
                asking[data.details["layout"], data.questions].append(data.part)
        for (layout, questions), parts in asking.items():
            if answers := answers_to(questions, self.dataset.answers.get(layout, {})):
                corrections = answers | self.corrections
                again = read_clips(path, self.medium, corrections, parts=parts)
                readings |= {data.part: (data, corrections) for data in again}
        return list(readings.values())

    def restate_rate(self, checksum: str) -> None:
        """Importing a file again with a frame rate gives that rate to the clips that it made before."""
        if self.corrections and self.medium == Medium.MOTION:
            correct_file(self.dataset, self.dataset.clips.filter(checksum=checksum), self.corrections)

    def outcomes(self, checksums: dict[Entry, str]) -> list[Outcome]:
        """Judged from the rows, so that a repeated step counts its own clips as imported."""
        stored = defaultdict(list)
        for clip in self.dataset.clips.filter(checksum__in=checksums.values()).values_list(
            "pk", "checksum", "upload", "path", "name", "label", named=True
        ):
            stored[clip.checksum].append(clip)
        outcomes, seen = [], set()
        restated: dict[int, Tags] = {}
        for entry, checksum in checksums.items():
            clips = stored[checksum]
            if not clips:
                outcomes.append(
                    Outcome(entry.path, Verdict.SKIPPED, "Its clip was deleted during the import.")
                )
                continue
            first = clips[0]
            if (first.upload, first.path) == (self.upload.pk, entry.path) and checksum not in seen:
                seen.add(checksum)
                outcomes.append(Outcome(entry.path, Verdict.IMPORTED, clips=len(clips)))
                continue
            message = f"The same file as “{first.path}”."
            if entry.stated and first.upload != self.upload.pk:
                restated |= {clip.pk: entry.stated for clip in clips}
            elif (entry.guessed | entry.stated).get(LABEL, first.label) != first.label:
                message += f" It keeps the label “{first.label}”." if first.label else " It stays unlabelled."
            outcomes.append(Outcome(entry.path, Verdict.DUPLICATE, message, len(clips)))
        if restated:
            retag(self.dataset, restated)
        return outcomes


def portion(progress: Progress, done: int, total: int) -> Progress:
    return lambda share: progress((done + share) / total)


def explain(error: Exception, entry: Entry) -> str:
    if isinstance(error, InputError):
        return str(error)
    logger.error("reading %r failed", entry.path, exc_info=error)
    return f"The file could not be read ({type(error).__name__}); the log has the details."
