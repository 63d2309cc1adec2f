"""The stages in which a video's dancers are tracked before they are judged."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from apps.datasets.models import Medium
from apps.datasets.video import LANDMARKS, sightings_of, tracked, tracking_steps, watch_step
from apps.jobs.workflow import Call, Stage, Workflow
from apps.recognition.models import Prediction
from dancesite import storage
from workers.motion.reading import VIDEO_SUFFIXES

ONLY_VIDEO = "original"
"""In place of a checksum, which tells apart the videos of an import."""


class Tracking(Workflow[Prediction]):
    @property
    def is_filmed(self) -> bool:
        return self.job.medium == Medium.MOTION and self.job.suffix in VIDEO_SUFFIXES

    def tracking_stages(self) -> Generator[Stage, list[Any]]:
        if self.is_filmed:
            (survey,) = yield Stage("Looking through the video", [Call(self.survey_video)], until=0.02)
            if steps := survey.get("tracking"):  # a job that was begun by release 0.1.0 has none
                yield Stage("Tracking the dancers", [Call(self.watch, **step) for step in steps], until=0.85)

    def survey_video(self) -> dict[str, Any]:
        with storage.local_path(self.job.original) as path:
            return {"tracking": tracking_steps(path, ONLY_VIDEO)}

    def watch(self, **step: Any) -> None:
        with storage.local_path(self.job.original) as path:
            watch_step(self.job, path, self.progress, **step)

    @contextmanager
    def readable(self, original: Path) -> Iterator[Path]:
        """The file to judge: for a video, the landmarks that its steps found."""
        if not self.is_filmed:
            yield original
            return
        with NamedTemporaryFile(suffix=LANDMARKS) as landmarks:
            Path(landmarks.name).write_bytes(tracked(self.job, ONLY_VIDEO, original, self.progress))
            yield Path(landmarks.name)
        storage.delete_folder(sightings_of(self.job))
