"""What is kept beside a video: its dancers' landmarks, so that it is tracked once, and a copy for browsers.

The tracker is imported where it is used, since it is slow to load and the web process never needs it.
"""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files.storage import default_storage

from apps.datasets.clip_data import ClipData, read_clips
from apps.datasets.files import DatasetFiles
from apps.datasets.models import Medium, Upload
from apps.jobs.models import Job
from dancesite import storage
from workers.motion.video.sightings import Sightings
from workers.motion.video.tracks import tracks_to_npz
from workers.types import Progress, portion

LANDMARKS, WEB_COPY = ".npz", ".web"
"""Their suffixes, after the video's checksum."""
TRACKING_SHARE = 0.85
PIECES_IN_STEP = 4


def tracking_steps(path: Path, checksum: str) -> list[dict[str, Any]]:
    """The arguments of `watch_step`, which any workers may run side by side."""
    from workers.motion.video.pictures import describe
    from workers.motion.video.tracking import piece_count

    footage = describe(path)
    firsts = range(0, piece_count(footage), PIECES_IN_STEP)
    return [{"checksum": checksum, "footage": asdict(footage), "first": first} for first in firsts]


def watch_step(
    job: Job, path: Path, progress: Progress, checksum: str, footage: dict[str, Any], first: int
) -> Sightings:
    """What is seen in some pieces of a video. It is kept with the job, for whichever worker joins them."""
    from workers.motion.video.pictures import Footage
    from workers.motion.video.tracking import watch

    name = f"{sightings_of(job)}/{checksum}-{first}.npz"
    with suppress(FileNotFoundError):
        return Sightings(**storage.read_arrays(name))
    seen = watch(path, Footage(**footage), range(first, first + PIECES_IN_STEP), progress)
    storage.write_arrays(name, vars(seen))
    return seen


def sightings_of(job: Job) -> str:
    return f"{job.folder}/sightings"


def tracked(job: Job, checksum: str, path: Path, progress: Progress) -> bytes:
    """The dancers' landmarks, as a file that reads like the video. Steps that were not run are run here."""
    from workers.motion.video.pictures import Footage
    from workers.motion.video.tracking import tracks_of

    steps = tracking_steps(path, checksum)
    seen = [
        watch_step(job, path, portion(progress, done, len(steps)), **step) for done, step in enumerate(steps)
    ]
    return tracks_to_npz(tracks_of(Footage(**steps[0]["footage"]), seen))


def read_video(
    upload: Upload, checksum: str, path: Path, corrections: dict[str, Any], progress: Progress
) -> ClipData:
    files, needs_copy = DatasetFiles(upload.dataset), needs_web_copy(path)
    tracking = TRACKING_SHARE if needs_copy else 1
    landmarks = files.original(checksum, LANDMARKS)
    if not default_storage.exists(landmarks):
        storage.write_bytes(
            landmarks, tracked(upload, checksum, path, lambda share: progress(tracking * share))
        )
    if needs_copy:
        store_web_copy(
            path,
            files.original(checksum, WEB_COPY),
            lambda share: progress(tracking + (1 - tracking) * share),
        )
    with storage.local_path(landmarks) as stored:
        (data,) = (filmed,) = read_clips(stored, Medium.MOTION, {})
        if corrections:
            (data,) = read_clips(stored, Medium.MOTION, corrections)
    return replace(
        data, details=data.details | {"video": {"fps": filmed.details["fps"], "copied": needs_copy}}
    )


def needs_web_copy(path: Path) -> bool:
    from workers.motion.video.web_copy import plays_in_browsers

    return not plays_in_browsers(path)


def store_web_copy(path: Path, name: str, progress: Progress) -> None:
    from workers.motion.video.web_copy import write_web_copy

    with NamedTemporaryFile(suffix=".mp4") as copy:
        write_web_copy(path, Path(copy.name), progress)
        storage.write_file(name, Path(copy.name))
