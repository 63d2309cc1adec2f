"""Reading a batch of originals and storing their clips."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from django.db import DatabaseError, transaction

from apps.datasets.clip_data import ClipData, read_clips
from apps.datasets.correcting import Changes, answers_to, correct_file
from apps.datasets.files import DatasetFiles, file_checksum
from apps.datasets.importing.entries import RATE, Entry, FileReport, FileStatus
from apps.datasets.importing.matching import restate
from apps.datasets.importing.naming import tags_inside
from apps.datasets.importing.sources import Opener
from apps.datasets.labelling import LABEL, Spellings, Tags, apply_tags, clean
from apps.datasets.models import Clip, Dataset, Medium, Upload
from apps.datasets.video import read_video
from dancesite import storage
from workers.errors import NO_MEMORY, InputError, MachineError
from workers.motion.reading import VIDEO_SUFFIXES
from workers.types import Progress, portion

logger = logging.getLogger(__name__)


class Batch:
    def __init__(self, upload: Upload, medium: str, opener: Opener) -> None:
        self.upload = upload
        self.dataset = upload.dataset
        self.files = DatasetFiles(self.dataset)
        self.medium = medium
        self.opener = opener
        self.known = set(self.dataset.clips.order_by().values_list("checksum", flat=True))

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.dataset)

    def run(self, entries: Sequence[Entry], progress: Progress) -> list[FileReport]:
        failures, checksums, clips = [], {}, []
        for done, entry in enumerate(entries):
            try:
                checksums[entry], read = self.read(entry, portion(progress, done, len(entries)))
                clips += read
            except (OSError, DatabaseError):
                raise  # our disk or database, not their file: the import can be retried
            except (MachineError, MemoryError) as error:
                failures.append(FileReport(entry.path, FileStatus.INTERRUPTED, explain(error, entry)))
            except Exception as error:
                failures.append(FileReport(entry.path, FileStatus.FAILED, explain(error, entry)))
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
        stated = dict(entry.stated)
        listed_rate = float(stated.pop(RATE, 0)) if self.medium == Medium.MOTION else 0
        given = {"fps": rate} if (rate := self.upload.fps or listed_rate) else {}
        with opened as path:
            checksum = file_checksum(path)
            if checksum in self.known:
                self.answer_rate(checksum, given)
                return checksum, []
            readings = self.readings(path, checksum, given, progress)
            storage.write_file(self.files.original(checksum, entry.suffix), path)
        self.known.add(checksum)
        clips = []
        for data, corrections in readings:
            clip = Clip(
                dataset=self.dataset,
                upload=self.upload,
                name=clean(f"{(entry.clip_name or entry.name)[:150]} {data.part}"),
                path=entry.path,
                part=data.part,
                checksum=checksum,
                suffix=entry.suffix,
                corrections=corrections,
                questions=data.questions,
                content=self.files.store(data.file),
                seconds=data.seconds,
                details=data.details,
            )
            found = tags_inside(data.part, data.fields)
            apply_tags(clip, entry.guessed | (self.spellings.settle(found) if found else {}) | stated)
            clips.append(clip)
        return checksum, clips

    def readings(
        self, path: Path, checksum: str, given: Changes, progress: Progress
    ) -> list[tuple[ClipData, Changes]]:
        """Each clip in the file, and the corrections that it was read with."""
        if self.medium == Medium.MOTION and path.suffix.lower() in VIDEO_SUFFIXES:
            return [(read_video(self.upload, checksum, path, given, progress), given)]
        clips = read_clips(path, self.medium, given, progress)
        readings = {data.part: (data, given) for data in clips}
        asking = defaultdict(list)
        for data in clips:
            if data.questions:
                asking[data.details["layout"], data.questions].append(data.part)
        for (layout, questions), parts in asking.items():
            if answers := answers_to(questions, self.dataset.answers.get(layout, {})):
                corrections = answers | given
                again = read_clips(path, self.medium, corrections, parts=parts)
                readings |= {data.part: (data, corrections) for data in again}
        return list(readings.values())

    def answer_rate(self, checksum: str, given: Changes) -> None:
        """Importing a file again with a frame rate answers those of its clips that wait for one."""
        if given:
            waiting = self.dataset.clips.filter(checksum=checksum).waiting()
            correct_file(self.dataset, [clip for clip in waiting if "fps" in clip.questions], given)

    def outcomes(self, checksums: dict[Entry, str]) -> list[FileReport]:
        """Judged from the rows, so that a repeated step counts its own clips as imported."""
        stored = defaultdict(list)
        for clip in self.dataset.clips.filter(checksum__in=checksums.values()).values_list(
            "pk", "checksum", "upload", "path", "name", "label", "details__fps", named=True
        ):
            stored[clip.checksum].append(clip)
        outcomes, seen = [], set()
        restated: dict[int, Tags] = {}
        for entry, checksum in checksums.items():
            clips = stored[checksum]
            if not clips:
                outcomes.append(
                    FileReport(entry.path, FileStatus.SKIPPED, "Its clip was deleted during the import.")
                )
                continue
            first = clips[0]
            if (first.upload, first.path) == (self.upload.pk, entry.path) and checksum not in seen:
                seen.add(checksum)
                outcomes.append(FileReport(entry.path, FileStatus.IMPORTED, clips=len(clips)))
                continue
            message = f"The same file as “{first.path}”."
            if entry.stated and first.upload != self.upload.pk:
                restated |= {clip.pk: entry.stated for clip in clips}
            elif (entry.guessed | entry.stated).get(LABEL, first.label) != first.label:
                message += f" It keeps the label “{first.label}”." if first.label else " It stays unlabelled."
            if self.upload.fps and first.details__fps not in (None, self.upload.fps):
                message += (
                    f" It keeps its {first.details__fps:g} frames a second; correct the clip to change that."
                )
            outcomes.append(FileReport(entry.path, FileStatus.DUPLICATE, message, len(clips)))
        restate(self.dataset, restated)
        return outcomes


def explain(error: Exception, entry: Entry) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    logger.error("reading %r failed", entry.path, exc_info=error)
    return f"The file could not be read ({type(error).__name__}); the log has the details."
