"""Reading a file as motion or as sound, into what a clip stores."""

import io
import weakref
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from apps.datasets.models import READING_VERSION, Medium
from workers.audio.decoding import AUDIO_SUFFIXES, spooled, store_sound
from workers.audio.sound import open_stored
from workers.containers import moving_picture, open_container
from workers.errors import InputError
from workers.motion.reading import MOTION_SUFFIXES, VIDEO_SUFFIXES, Corrections, Reading, read_motions
from workers.motion.storage import motion_to_bytes
from workers.types import Progress, ignore_progress


@dataclass(frozen=True)
class ClipData:
    file: IO[bytes]
    """The motion or sound in its stored form. That of a long recording is on disk."""
    seconds: float
    details: dict[str, Any]
    part: str = ""
    questions: tuple[str, ...] = ()
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def stored(self) -> bytes:
        self.file.seek(0)
        return self.file.read()


def medium_by_suffix(suffix: str) -> Medium | None:
    """None for a video, which can give either."""
    if suffix in AUDIO_SUFFIXES:
        return Medium.AUDIO
    return Medium.MOTION if suffix in MOTION_SUFFIXES or suffix == ".zip" else None


def is_suffix_of(medium: str, suffix: str) -> bool:
    return suffix in VIDEO_SUFFIXES or medium_by_suffix(suffix) == medium


def medium_of(source: Path | IO[bytes], suffix: str) -> Medium:
    """A video is motion, unless it has no picture."""
    if suffix.lower() not in VIDEO_SUFFIXES:
        return medium_by_suffix(suffix.lower()) or Medium.MOTION
    with open_container(source) as container:
        return Medium.MOTION if moving_picture(container) else Medium.AUDIO


def read_clips(
    path: Path,
    medium: str,
    corrections: dict[str, Any],
    progress: Progress = ignore_progress,
    parts: Collection[str] | None = None,
) -> list[ClipData]:
    if (own := medium_by_suffix(path.suffix.lower())) and own != medium:
        raise InputError(
            f"This is {own.label.lower()}, not {Medium(medium).label.lower()}; give it a dataset of its own."
        )
    if medium == Medium.AUDIO:
        return [sound_data(path, progress)]
    return [
        motion_data(reading)
        for reading in read_motions(path, Corrections.from_json(corrections), progress, parts)
    ]


def sound_data(path: Path, progress: Progress) -> ClipData:
    with ExitStack() as on_failure:
        file = on_failure.enter_context(spooled())
        store_sound(path, file, progress)
        sound = open_stored(file)
        clip = ClipData(file, sound.seconds, {"rate": sound.rate})
        weakref.finalize(clip, on_failure.pop_all().close)
        return clip


def motion_data(reading: Reading) -> ClipData:
    motion = reading.motion
    details = {
        "frames": motion.frames,
        "fps": motion.fps,
        "dimensions": motion.dimensions,
        "joints": motion.skeleton.joints,
        "skeleton": motion.skeleton.scheme,
        "units": motion.units,
        "people": reading.people,
        "people_names": reading.people_names,
        "layout": reading.layout,
        "history": motion.history,
        "doubt": reading.doubt,
        "calibration_frames": reading.calibration_frames,
        "reading_version": READING_VERSION,
    }
    return ClipData(
        io.BytesIO(motion_to_bytes(motion)),
        motion.seconds,
        details,
        reading.part,
        reading.questions,
        reading.fields,
    )
