"""The tempo of each song of a music dataset, and the labels that look wrong. A worker finds both."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction

from apps.datasets.dances import dance_of, hall_role
from apps.datasets.files import DatasetFiles
from apps.datasets.models import Clip, Dataset, SongCheck
from apps.jobs import lifecycle
from apps.jobs.models import Status
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from workers.errors import InputError
from workers.music.labels import check_labels
from workers.music.overview import overview, overview_key
from workers.types import FloatArray

SONGS_IN_STEP = 200


def overview_of(files: DatasetFiles, content: str) -> Mapping[str, np.ndarray]:
    def compute() -> dict[str, FloatArray]:
        with files.recording(content) as sound:
            return overview(sound)

    return files.cached(content, overview_key(), compute)


@register
class CheckSongs(Workflow[SongCheck]):
    kind = "song_check"
    model = SongCheck

    def plan(self) -> Plan:
        (batches,) = yield Stage("Finding new songs", [Call(self.find_new)], until=0.02)
        if batches:
            yield Stage("Measuring tempi", [Call(self.hear, contents=each) for each in batches], until=0.9)
        (songs,) = yield Stage("Checking the labels", [Call(self.compare)], until=1)
        return songs

    def find_new(self) -> list[list[str]]:
        files, contents = (
            DatasetFiles(self.job.dataset),
            self.job.dataset.clips.values_list("content", flat=True),
        )
        new = [content for content in set(contents) if not files.is_cached(content, overview_key())]
        return [new[start : start + SONGS_IN_STEP] for start in range(0, len(new), SONGS_IN_STEP)]

    def hear(self, contents: list[str]) -> None:
        for done, content in enumerate(contents, 1):
            with suppress(InputError):  # deleted since
                overview_of(DatasetFiles(self.job.dataset), content)
            self.progress(done / len(contents))

    def compare(self) -> dict[str, Any]:
        """By each clip's id: the label that it had, its beats a minute, and a likelier label if any."""
        dataset, files, songs, rhythms = self.job.dataset, DatasetFiles(self.job.dataset), {}, []
        for pk, label, content in dataset.clips.values_list("pk", "label", "content"):
            with suppress(InputError):
                if not hall_role(label) and "rhythm" in (arrays := overview_of(files, content)):
                    songs[pk] = label
                    rhythms.append(arrays["rhythm"])
            self.progress(0)
        dances = {label: dance_of(dataset.dances, label) for label in songs.values()}
        findings = check_labels(list(songs.values()), rhythms, dances) if songs else []
        return {
            str(pk): [label, round(finding.beats_per_minute, 1), finding.likelier]
            for (pk, label), finding in zip(songs.items(), findings, strict=True)
        }

    def record(self, result: Any) -> None:
        self.job.dataset.songchecks.filter(pk__lt=self.job.pk).delete()


@dataclass(frozen=True)
class Song:
    clip: Clip
    beats_per_minute: float | None = None
    bars_per_minute: float | None = None
    likelier: str = ""


class SongFindings:
    """Those of the last check. Asking for them queues another if the dataset has changed since."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        state = hashlib.sha256(
            repr((dataset.changed_at, dataset.dances, overview_key())).encode()
        ).hexdigest()
        latest = dataset.songchecks.defer("result").first()
        if not (latest and (latest.state == state or latest.is_active)):
            with transaction.atomic():
                latest = dataset.songchecks.create(
                    kind=CheckSongs.kind, owner_id=dataset.owner_id, state=state
                )
                lifecycle.start(latest)
        self.is_pending = latest.is_active
        self._found = (
            dataset.songchecks.filter(status=Status.DONE).values_list("result", flat=True).first() or {}
        )

    def song(self, clip: Clip) -> Song:
        label, beats, likelier = self._found.get(str(clip.pk), (None, None, ""))
        if label != clip.label:
            return Song(clip)
        metre = dance_of(self.dataset.dances, label).beats_per_bar
        return Song(clip, beats, beats / metre if metre else None, likelier)

    def doubtful(self) -> list[Song]:
        ids = [pk for pk, (_, _, likelier) in self._found.items() if likelier]
        songs = map(self.song, self.dataset.clips.filter(pk__in=ids).defer("details"))
        return [song for song in songs if song.likelier]
