"""What is kept beside a video: its landmarks, so that it is tracked once, and a copy for browsers."""

from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files.storage import default_storage

from apps.datasets.files import DatasetFiles
from apps.datasets.media import ClipData, read_clips
from apps.datasets.models import Medium
from dancesite import storage
from workers.motion.exports import npz_bytes
from workers.motion.reading import read_motions
from workers.types import Progress

LANDMARKS, WEB_COPY = ".npz", ".web"
"""Their suffixes, after the video's checksum."""
TRACKING_SHARE = 0.85


def read_video(
    files: DatasetFiles, checksum: str, path: Path, corrections: dict[str, Any], progress: Progress
) -> ClipData:
    from workers.motion.video.web_copy import plays_in_browsers, write_web_copy  # PyAV is slow to load

    needs_copy = not plays_in_browsers(path)
    tracking = TRACKING_SHARE if needs_copy else 1
    landmarks = files.original(checksum, LANDMARKS)
    if not default_storage.exists(landmarks):
        (tracked,) = read_motions(path, progress=lambda share: progress(tracking * share))
        storage.write_bytes(landmarks, npz_bytes(tracked.motion))
    if needs_copy:
        with NamedTemporaryFile(suffix=".mp4") as copy:
            write_web_copy(path, Path(copy.name), lambda share: progress(tracking + (1 - tracking) * share))
            storage.write_file(files.original(checksum, WEB_COPY), Path(copy.name))
    with storage.local_path(landmarks) as stored:
        (filmed,) = read_motions(stored)
        (data,) = read_clips(stored, Medium.MOTION, corrections)
    return replace(data, details=data.details | {"video": {"fps": filmed.motion.fps, "copied": needs_copy}})
